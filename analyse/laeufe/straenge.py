"""A recording's lines as strands: the steps from one message of the user to the next.

Where the server holds the history, a step belongs to the strand of the answer that it names.
"""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct

from analyse.begriffe import Ende
from analyse.erwartung.muster import maskiere
from analyse.jsonwerte import pruefsumme
from analyse.laeufe.abschnitt import Zeilenfund
from analyse.laeufe.auswahl import Laufkennung
from analyse.meldung import Warnung
from analyse.protokoll.platzhalter import ohne_nummern
from analyse.schnittstellen.lesen.anfrage import fallkennung, gespraech, ist_abgeleitet
from analyse.schnittstellen.lesen.spur import Anfang, Spur, antwortmarke
from analyse.schnittstellen.lesen.verlauf import Anschluss, anschluss_von
from analyse.urteil.belege import antwort_von
from analyse.urteil.beurteilung import Etappen

OHNE_FRAGE = fallkennung([])
Fragen = tuple[str, ...]


class _Wechsel(Struct, frozen=True):
    """A request's history and the answer to it, as checksums."""

    anfang: Anfang
    antwort: int | None


class Glied(Struct):
    """A line, and what ties it to others. Only a first step has `fragen` and a turn `davor`."""

    position: int
    lauf: Laufkennung
    geplant: int  # the rounds that its run plans in all, if it is a repeat
    fall: str
    runde: int
    zug: int
    fragen: list[str]
    benannt_nach: list[str]  # those of them that a derived id would stem from
    modellzuege: int  # in its history
    erwartet: int  # a checksum
    anschluss: Anschluss
    beantwortet: bool
    ruft_auf: bool
    antwort_id: str | None
    wechsel: _Wechsel
    davor: _Wechsel


class Schrittplatz(NamedTuple):
    """A line as a step of its strand, which may not be the step that it names."""

    zug: int
    glied: Glied


class Strang(Struct, eq=False):
    """The steps from one message of the user to the next, by their numbers."""

    fall: str
    runde: int
    fragen: Fragen  # all so far, masked
    glieder: list[Schrittplatz]
    davor: "Strang | None" = None
    fortgesetzt: bool = False
    unfertig: bool = False
    umgezogen: bool = False

    @property
    def erstes(self) -> Glied:
        return self.glieder[0].glied

    @property
    def letztes(self) -> Glied:
        return self.glieder[-1].glied


class Gliedsammler(list[Glied]):
    def __init__(self, masken: Sequence[str]) -> None:
        self._masken = masken

    def nimm(self, fund: Zeilenfund) -> Etappen[list[Warnung]]:
        yield
        zeile, koerper = fund.zeile, fund.zeile.anfrage.koerper
        # What `lauf` has named is in its place.
        if ist_abgeleitet(zeile.fall) or not zeile.kopf.runden:
            antwort, erwartung = antwort_von(zeile), zeile.erwartung
            anfang = {} if zeile.zug else koerper
            # Only the last step of a turn and the first of the next need their history.
            verlauf, spur = gespraech(anfang), Spur(anfang if antwort.aufrufe else koerper)
            glied = Glied(
                position=fund.position,
                lauf=Laufkennung(zeile.tag, zeile.kopf.id),
                geplant=0 if zeile.kopf.runden else zeile.kopf.geplant,
                fall=zeile.fall,
                runde=zeile.runde,
                zug=zeile.zug,
                fragen=verlauf.fragen,
                benannt_nach=verlauf.fragen[zeile.anfrage.alte_fragen :],
                modellzuege=verlauf.zuege,
                erwartet=pruefsumme(maskiere(erwartung.felder(), self._masken)),
                anschluss=anschluss_von(koerper),
                beantwortet=antwort.ende is not Ende.ABBRUCH,
                ruft_auf=bool(antwort.aufrufe),
                antwort_id=antwort.id,
                wechsel=_Wechsel(spur.ganz, antwortmarke(antwort)),
                davor=_Wechsel(spur.vor_letztem_zug(), spur.letzte_antwort()),
            )
            self.append(glied)
        return []

    def uebergehe(self, nummer: int, text: bytes) -> None:
        pass

    def buendel(self) -> list[Glied]:
        return list(self)


def vergleichbar(fragen: list[str], masken: Sequence[str]) -> Fragen:
    return tuple(map(ohne_nummern, maskiere(fragen, masken)))


def _neuer_strang(glied: Glied, davor: Strang | None, masken: Sequence[str]) -> Strang:
    # Lines that were joined before have an id that is not their first step's.
    unverbunden = fallkennung(glied.benannt_nach) == glied.fall
    eigene = vergleichbar(glied.fragen, masken) if unverbunden else ()
    fragen = (*(davor.fragen if davor else ()), *eigene) if eigene else ()
    return Strang(glied.fall, glied.runde, fragen, [], davor)


def straenge_aus(glieder: list[Glied], masken: Sequence[str]) -> list[Strang]:
    straenge: dict[tuple[str, int], Strang] = {}
    # By the id of an answer or a conversation, the step that a request goes on from.
    gehalten: dict[str | None, tuple[Strang, int]] = {}
    for glied in glieder:
        anschluss, zug = glied.anschluss, glied.zug
        davor, voriger_zug = gehalten.get(anschluss.vorgaenger or anschluss.faden, (None, 0))
        benannt = davor and not (zug or ist_abgeleitet(glied.fall)) and glied.fall == davor.fall
        if davor and (glied.fall == OHNE_FRAGE or benannt):
            strang, zug = davor, voriger_zug + 1
            if any(nummer >= zug and anderes.beantwortet for nummer, anderes in davor.glieder):
                # A second branch. It lacks the steps before it, which then shows.
                strang = Strang(davor.fall, davor.runde, (), [], umgezogen=True)
                straenge["", glied.position] = strang
        elif (glied.fall, glied.runde) in straenge:
            strang = straenge[glied.fall, glied.runde]
        else:
            strang = straenge[glied.fall, glied.runde] = _neuer_strang(glied, davor, masken)
        strang.glieder.append(Schrittplatz(zug, glied))
        if glied.beantwortet:
            gehalten |= dict.fromkeys(
                filter(None, (glied.antwort_id, anschluss.faden)), (strang, zug)
            )
    return list(straenge.values())
