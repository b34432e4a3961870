"""Joins what a recording without case ids left apart. It works on a temporary copy.

The proxy names a case after the user's messages so far. That parts what belongs together:
- steps whose history the server holds, which version 0.1 put into one case without a question
- the turns of a chat that a case expects as one round
- questions that differ only in masked text
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from itertools import count

from msgspec import Struct

from analyse.begriffe import Ende, Fortgang
from analyse.erwartung.korrektur import Korrekturen
from analyse.erwartung.muster import maskiere
from analyse.jsonwerte import lade, pruefsumme
from analyse.laeufe.abschnitt import Zeilenfund
from analyse.laeufe.auswahl import Laufkennung
from analyse.laeufe.durchgang import Betrieb, Durchgang
from analyse.protokoll.format import NICHTS, objekt_in, rohe_felder, zeilentext
from analyse.protokoll.quelle import Quelle, abschrift
from analyse.schnittstellen.anfrage import ABGELEITET, fallkennung, gespraech, ist_abgeleitet
from analyse.schnittstellen.verlauf import Anschluss, anschluss_von, letzte_modellworte
from analyse.urteil.belege import antwort_von
from analyse.urteil.beurteilung import Etappen

_OHNE_FRAGE = fallkennung([])
_Fragen = tuple[str, ...]


class _Glied(Struct):
    """A line with a derived id, and what ties it to others. Only a first step has `fragen`."""

    position: int
    lauf: Laufkennung
    fall: str
    runde: int
    zug: int
    fragen: list[str]
    anschluss: Anschluss
    beantwortet: bool
    antwort_id: str | None
    # Checksums of the model's words: in this answer, and in its last turn before.
    worte: int
    vorige_worte: int


class _Strang(Struct, eq=False):
    """The steps from one message of the user to the next, by their numbers."""

    fall: str
    runde: int
    fragen: _Fragen  # all so far, masked
    glieder: list[tuple[int, _Glied]]
    davor: "_Strang | None" = None
    fortgesetzt: bool = False
    unfertig: bool = False
    umgezogen: bool = False


class _Gliedsammler(list[_Glied]):
    def nimm(self, fund: Zeilenfund) -> Etappen[list[str]]:
        yield
        zeile, koerper = fund.zeile, fund.zeile.anfrage.koerper
        if ist_abgeleitet(zeile.fall):
            antwort = antwort_von(zeile)
            glied = _Glied(
                fund.position,
                Laufkennung(zeile.tag, zeile.kopf.id),
                zeile.fall,
                zeile.runde,
                zeile.zug,
                [] if zeile.zug else gespraech(koerper).fragen,
                anschluss_von(koerper),
                antwort.ende is not Ende.ABBRUCH,
                antwort.id,
                pruefsumme((antwort.text or "").split()),
                0 if zeile.zug else pruefsumme(letzte_modellworte(koerper).split()),
            )
            self.append(glied)
        return []

    def uebergehe(self, nummer: int, text: bytes) -> None:
        pass

    def buendel(self) -> list[_Glied]:
        return list(self)


def _straenge(glieder: list[_Glied], masken: Sequence[str]) -> list[_Strang]:
    straenge: dict[tuple[str, int], _Strang] = {}
    # By the id of an answer or a conversation, the step that a request goes on from.
    gehalten: dict[str | None, tuple[_Strang, int]] = {}
    for glied in glieder:
        anschluss, zug = glied.anschluss, glied.zug
        davor, voriger_zug = gehalten.get(anschluss.vorgaenger or anschluss.faden, (None, 0))
        if davor and glied.fall == _OHNE_FRAGE:
            strang, zug = davor, voriger_zug + 1
        elif not (strang := straenge.get((glied.fall, glied.runde))):  # type: ignore[assignment]
            # Lines that were joined before have an id that is not their first step's.
            eigene = (
                maskiere(glied.fragen, masken) if fallkennung(glied.fragen) == glied.fall else []
            )
            fragen = (*(davor.fragen if davor else ()), *eigene) if eigene else ()
            strang = straenge[glied.fall, glied.runde] = _Strang(
                glied.fall, glied.runde, fragen, [], davor
            )
        strang.glieder.append((zug, glied))
        if glied.beantwortet:
            gehalten |= dict.fromkeys(
                filter(None, (glied.antwort_id, anschluss.faden)), (strang, zug)
            )
    return list(straenge.values())


def _verkette(straenge: list[_Strang]) -> None:
    """Each goes on from the latest that ended in the words it repeats, or else from the latest."""
    offene: dict[_Fragen, list[_Strang]] = defaultdict(list)
    for strang in (strang for strang in straenge if strang.fragen):
        kandidaten = (s for s in reversed(offene[strang.fragen[:-1]]) if not s.fortgesetzt)
        if not strang.davor and (moegliche := list(kandidaten)):
            worte = strang.glieder[0][1].vorige_worte
            strang.davor = next(
                (s for s in moegliche if s.glieder[-1][1].worte == worte), moegliche[0]
            )
            offene[strang.fragen[:-1]] = [s for s in reversed(moegliche) if s is not strang.davor]
        if strang.davor:
            strang.davor.fortgesetzt = True
        offene[strang.fragen].append(strang)


def _ziehe_zusammen(strang: _Strang, fall: str, begonnene: set[_Fragen]) -> None:
    """Takes over the steps of all turns before it."""
    kette = [strang]
    while kette[0].davor and kette[0].davor.glieder and not kette[0].davor.umgezogen:
        kette.insert(0, kette[0].davor)
    # Where this run has the turn before elsewhere, it was lost here, and the gap must show.
    zug, glieder = 2 if kette[0].fragen[:-1] in begonnene else 0, []
    for teil in kette:
        glieder += [(zug + nummer, glied) for nummer, glied in teil.glieder]
        zug, teil.glieder = max(nummer for nummer, _ in glieder) + 1, []
    strang.fall, strang.glieder, strang.umgezogen = fall, glieder, True


def _vereine_chats(
    straenge: list[_Strang], korrekturen: Korrekturen, masken: Sequence[str]
) -> None:
    chats = {
        tuple(maskiere(k.fragen, masken)): fallkennung(k.fragen)
        for k in korrekturen.values()
        if k.fragen
    }
    nach_anfang: dict[_Fragen, list[str]] = defaultdict(list)
    for fragen, fall in chats.items():
        for laenge in range(1, len(fragen)):
            nach_anfang[fragen[:laenge]].append(fall)
    _verkette(straenge)
    begonnene, runden = {s.fragen for s in straenge if s.fragen}, dict.fromkeys(chats.values(), 0)
    for strang in sorted(straenge, key=lambda strang: -len(strang.fragen)):
        eigener_fall = strang.fall in korrekturen or fallkennung(strang.fragen) in korrekturen
        if strang.glieder and strang.fragen in chats:
            _ziehe_zusammen(strang, chats[strang.fragen], begonnene)
        elif strang.fragen in nach_anfang and not (strang.fortgesetzt or eigener_fall):
            # A chat that broke off. Of those that begin alike, it is the one with fewest rounds.
            _ziehe_zusammen(
                strang, min(nach_anfang[strang.fragen], key=runden.__getitem__), begonnene
            )
            strang.unfertig = True
        if strang.umgezogen:
            runden[strang.fall] += 1


def _umzuege(straenge: list[_Strang]) -> Iterator[tuple[int, dict[str, object]]]:
    """By position, the fields that change. A round that moves takes the next free number."""
    straenge = [strang for strang in straenge if strang.glieder]
    belegt = {(strang.fall, strang.runde) for strang in straenge if not strang.umgezogen}
    nummern: dict[str, Iterator[int]] = defaultdict(count)
    for strang in straenge:
        runde = strang.runde
        if strang.umgezogen:
            runde = next(n for n in nummern[strang.fall] if (strang.fall, n) not in belegt)
        for zug, glied in strang.glieder:
            offen = strang.unfertig and glied is strang.glieder[-1][1]
            if offen or (strang.fall, runde, zug) != (glied.fall, glied.runde, glied.zug):
                ort: dict[str, object] = {"fall": strang.fall, "runde": runde, "zug": zug}
                yield glied.position, ort | ({"fortgang": Fortgang.WEITER} if offen else {})


class Verbund(Struct):
    """For the files of one command. Equal masked questions all get the first id that was met."""

    korrekturen: Korrekturen
    masken: Sequence[str]
    betrieb: Betrieb
    _erste_ids: dict[_Fragen, str] = {}

    def _vereine_maskierte(self, straenge: list[_Strang]) -> None:
        for strang in (s for s in straenge if s.glieder and s.fragen and not s.umgezogen):
            # A turn that the server holds is named after its own message alone.
            eigene = strang.fragen[-len(strang.glieder[0][1].fragen) :]
            if (fall := self._erste_ids.setdefault(eigene, strang.fall)) != strang.fall:
                strang.fall, strang.umgezogen = fall, True

    @property
    def _mit_chats(self) -> bool:
        return any(korrektur.fragen for korrektur in self.korrekturen.values())

    def kennzeichen(self, zum_speichern: bool = False) -> str:
        """How the id of a case begins that there may be something to join for."""
        alle = self._mit_chats or (self.masken and not zum_speichern)
        return ABGELEITET if alle else _OHNE_FRAGE

    def verbinde(
        self, quelle: Quelle, zum_speichern: bool = False
    ) -> AbstractContextManager[Quelle]:
        """Masks change nothing that is stored."""
        laeufe: dict[Laufkennung, list[_Glied]] = defaultdict(list)
        for _, glieder in Durchgang(quelle, _Gliedsammler, self.betrieb):
            for glied in glieder:
                laeufe[glied.lauf].append(glied)
        umzuege: dict[int, dict[str, object]] = {}
        for glieder in laeufe.values():
            straenge = _straenge(glieder, self.masken)
            if self._mit_chats:
                _vereine_chats(straenge, self.korrekturen, self.masken)
            if self.masken and not zum_speichern:
                self._vereine_maskierte(straenge)
            umzuege.update(_umzuege(straenge))

        def schreibe_um(position: int, text: bytes) -> list[bytes]:
            if not (neue := umzuege.get(position)):
                return [text]
            felder = rohe_felder(text)
            bisher = {name: lade(felder.get(name, NICHTS)) for name in neue}
            ursprung = bisher | objekt_in(felder.get("urspruenglich", NICHTS))
            return [zeilentext(felder | neue | {"urspruenglich": ursprung})]

        return abschrift(quelle, schreibe_um) if umzuege else nullcontext(quelle)
