"""Everything about one answer, fetched from the file again when someone wants to see it."""

from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from analyse.begriffe import Aufruf, Befund, Hinweis, Rohaufruf
from analyse.erwartung.rundenziel import rundenziel_aus
from analyse.erwartung.wertdiff import Unterschied
from analyse.schnittstellen.lesen.anfrage import letzte_frage
from analyse.urteil.aufrufdiff import gegen_soll, gegen_ziel, vor_dem_schnitt
from analyse.urteil.beurteilung import BeurteilteZeile
from analyse.urteil.runde import BeurteilteRunde

_AUSSCHNITT = 34  # characters on each side, so that the excerpt fits a narrow terminal


class Fundstelle(Struct, frozen=True):
    """Why a call is unreadable, with the text just before and from the spot."""

    grund: str
    stelle: int | None = None
    nativer_aufruf: int | None = None
    davor: str | None = None
    danach: str | None = None


class Inhalt(Struct, frozen=True):
    """The part of an answer that --ohne-inhalte leaves out."""

    frage: str | None
    roh_inhalt: str | None
    denken: str
    aufrufe: tuple[Rohaufruf, ...]
    soll: Any
    ist: tuple[Aufruf, ...]
    fehler: str | None


class Einzelheit(Struct, frozen=True):
    lauf: str
    runde: int
    zug: int
    befund: Befund
    hinweise: tuple[Hinweis, ...]
    dialekt: str | None
    finish_reason: str | None
    dauer_s: float | None
    tokens_aus: int | None
    tokengrenze: int | None
    unlesbar: Fundstelle | None
    unterschiede: list[Unterschied]
    inhalt: Inhalt | None
    schon_falsch: list[Unterschied] | None


def fundstelle(beurteilt: BeurteilteZeile) -> Fundstelle | None:
    if not (bruch := beurteilt.urteil.bruch):
        return None
    antwort, nummer, stelle = beurteilt.antwort, bruch.nativer_aufruf, bruch.stelle
    text = antwort.text if nummer is None else antwort.aufrufe[nummer].arguments
    if not (isinstance(text, str) and isinstance(stelle, int)):
        return Fundstelle(bruch.grund, stelle, nummer)
    davor = text[max(stelle - _AUSSCHNITT, 0) : stelle]
    return Fundstelle(bruch.grund, stelle, nummer, davor, text[stelle : stelle + _AUSSCHNITT])


def einzelheit(name: str, beurteilt: BeurteilteZeile) -> Einzelheit:
    zeile, antwort, urteil = beurteilt.zeile, beurteilt.antwort, beurteilt.urteil
    inhalt = Inhalt(
        letzte_frage(zeile.anfrage),
        antwort.text,
        antwort.denken,
        antwort.aufrufe,
        zeile.erwartung.soll,
        urteil.ist,
        antwort.fehler or zeile.fehler,
    )
    beantwortet = urteil.befund is not Befund.ANFRAGEFEHLER
    return Einzelheit(
        name,
        zeile.runde,
        zeile.zug,
        urteil.befund,
        urteil.hinweise,
        urteil.dialekt,
        antwort.stopp,
        zeile.dauer_s,
        antwort.verbrauch.tokens_aus,
        beurteilt.anfrage.tokengrenze,
        fundstelle(beurteilt),
        gegen_soll(beurteilt) if beantwortet else [],
        inhalt,
        vor_dem_schnitt(beurteilt),
    )


def mit_rundenurteil(einzeln: Einzelheit, runde: BeurteilteRunde) -> Einzelheit:
    """The answer that stands for a round that is judged as a whole, with what that says."""
    if not (runde.rundenziel or runde.ausgang):
        return einzeln
    inhalt = einzeln.inhalt
    if inhalt and runde.als_ganzes:
        gezaehlte = tuple(aufruf.aufruf for aufruf in runde.gezaehlte)
        soll = rundenziel_aus(runde.rundenziel).soll_gesamt if runde.rundenziel else None
        inhalt = replace(inhalt, soll=soll, ist=gezaehlte)
    unterschiede = [*gegen_ziel(runde), *einzeln.unterschiede]
    return replace(einzeln, befund=runde.urteil.befund, unterschiede=unterschiede, inhalt=inhalt)
