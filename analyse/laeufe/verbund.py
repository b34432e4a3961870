"""Joins what a recording without case ids left apart. It works on a temporary copy.

The proxy names a case after the user's messages so far. That parts what belongs together:
- steps whose history the server holds, which older recordings keep in cases or rounds apart
- the turns of a chat that a case expects as one round
- questions that differ only in masked text
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from enum import Flag, auto
from functools import partial
from itertools import count

from msgspec import Struct

from analyse.begriffe import Fortgang
from analyse.erwartung.korrektur import Korrekturen, fuer_geschwaerzte_fragen
from analyse.jsonwerte import lade
from analyse.laeufe.auswahl import Laufkennung
from analyse.laeufe.durchgang import Durchgang
from analyse.laeufe.prozesse import Parallelitaet
from analyse.laeufe.straenge import (
    OHNE_FRAGE,
    Fragen,
    Glied,
    Gliedsammler,
    Schrittplatz,
    Strang,
    straenge_aus,
    vergleichbar,
)
from analyse.protokoll.format import NICHTS, objekt_in, rohe_felder, zeilentext
from analyse.protokoll.platzhalter import ANFANG, hat_platzhalter
from analyse.protokoll.quelle import Quelle, abschrift
from analyse.schnittstellen.lesen.anfrage import ABGELEITET, fallkennung, ist_abgeleitet

_Maskenschluessel = tuple[Fragen, str | None]  # with the id of a case that must stay apart


class Verbundwunsch(Flag):
    """What a command needs beyond that."""

    ALLE_CHATS = auto()  # each chat as one round, even if no case expects it so
    GANZE_IDS = auto()  # "yes" in one chat that the server holds is not "yes" in another
    FALLNAMEN = auto()  # an application's lines under the ids that `lauf` gives their cases


KEIN_WUNSCH = Verbundwunsch(0)


def _passung(strang: Strang, davor: Strang) -> tuple[bool, bool]:
    wiederholt, gesagt = strang.erstes.davor, davor.letztes.wechsel
    return wiederholt == gesagt, wiederholt.antwort == gesagt.antwort


def _verkette(straenge: list[Strang]) -> None:
    """Each goes on from the one whose history it repeats, or whose last words, or the latest."""
    offene: dict[Fragen, list[Strang]] = defaultdict(list)
    mit_fragen = [strang for strang in straenge if strang.fragen]
    # A turn that only failed leaves its predecessor to the one that was asked in its place.
    for strang in sorted(mit_fragen, key=lambda s: not any(g.beantwortet for _, g in s.glieder)):
        kandidaten = (s for s in reversed(offene[strang.fragen[:-1]]) if not s.fortgesetzt)
        if not strang.davor and (moegliche := list(kandidaten)):
            strang.davor = max(moegliche, key=partial(_passung, strang))
            offene[strang.fragen[:-1]] = [s for s in reversed(moegliche) if s is not strang.davor]
        if strang.davor:
            strang.davor.fortgesetzt = True
        offene[strang.fragen].append(strang)


def _ziehe_zusammen(strang: Strang, fall: str, begonnene: set[Fragen]) -> None:
    """Takes over the steps of all turns before it."""
    kette = [strang]
    while kette[0].davor and kette[0].davor.glieder and not kette[0].davor.umgezogen:
        kette.insert(0, kette[0].davor)
    # Where this run has the turn before elsewhere, it was lost here, and the gap must show.
    zug = 2 if kette[0].fragen[:-1] in begonnene else 0
    glieder: list[Schrittplatz] = []
    vorlauf = kette[0].erstes.modellzuege - zug
    for teil in kette:
        # So must steps that only a later turn's history still has.
        if glieder and glieder[-1].glied.ruft_auf:
            zug = max(zug, teil.erstes.modellzuege - vorlauf)
        glieder += [Schrittplatz(zug + nummer, glied) for nummer, glied in teil.glieder]
        zug, teil.glieder = max(nummer for nummer, _ in glieder) + 1, []
    strang.fall, strang.glieder, strang.umgezogen = fall, glieder, True


def _hat_fall(strang: Strang, korrekturen: Korrekturen) -> bool:
    return strang.fall in korrekturen or fallkennung(strang.fragen) in korrekturen


def _vereine_chats(
    straenge: list[Strang], korrekturen: Korrekturen, masken: Sequence[str], alle: bool
) -> None:
    chats = {
        vergleichbar(k.fragen, masken): fallkennung(k.fragen)
        for k in korrekturen.values()
        if k.fragen
    }
    nach_anfang: dict[Fragen, list[str]] = defaultdict(list)
    for fragen, fall in chats.items():
        for laenge in range(1, len(fragen)):
            nach_anfang[fragen[:laenge]].append(fall)
    _verkette(straenge)
    for strang in (s for s in straenge if alle and s.fragen[1:] and not s.fortgesetzt):
        if not (_hat_fall(strang, korrekturen) or strang.fragen in nach_anfang):
            chats.setdefault(strang.fragen, fallkennung(strang.fragen))
    begonnene, runden = {s.fragen for s in straenge if s.fragen}, dict.fromkeys(chats.values(), 0)
    for strang in sorted(straenge, key=lambda strang: -len(strang.fragen)):
        eigener_fall = _hat_fall(strang, korrekturen)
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


def _benenne_nach_verlauf(straenge: list[Strang], korrekturen: Korrekturen) -> None:
    """A turn that the server holds gets the id that it would have with its whole history."""
    for strang in (s for s in straenge if s.glieder and s.fragen and not s.umgezogen):
        gehalten = len(strang.erstes.benannt_nach) < len(strang.fragen)
        if gehalten and strang.fall not in korrekturen:
            strang.fall, strang.umgezogen = fallkennung(strang.fragen), True


def _benenne_nach_faellen(straenge: list[Strang], korrekturen: Korrekturen) -> None:
    """Not the parts of a dialogue, whose steps count from the start in each."""
    for strang in (strang for strang in straenge if strang.glieder):
        korrektur = korrekturen.get(strang.fall) or korrekturen.get(fallkennung(strang.fragen))
        name = korrektur.name if korrektur and ist_abgeleitet(strang.fall) else None
        if name and korrektur and korrekturen[name].zuege == korrektur.zuege:
            strang.fall, strang.umgezogen = name, True


def _umzuege(straenge: list[Strang]) -> Iterator[tuple[int, dict[str, object]]]:
    """By position, the fields that change. A round that moves takes the next free number."""
    straenge = [strang for strang in straenge if strang.glieder]
    belegt = {(strang.fall, strang.runde) for strang in straenge if not strang.umgezogen}
    nummern: dict[str, Iterator[int]] = defaultdict(count)
    for strang in straenge:
        runde = strang.runde
        if strang.umgezogen:
            runde = next(n for n in nummern[strang.fall] if (strang.fall, n) not in belegt)
        for zug, glied in strang.glieder:
            offen = strang.unfertig and glied is strang.letztes
            if offen or (strang.fall, runde, zug) != (glied.fall, glied.runde, glied.zug):
                ort: dict[str, object] = {"fall": strang.fall, "runde": runde, "zug": zug}
                yield glied.position, ort | ({"fortgang": Fortgang.WEITER} if offen else {})


def _neuer_plan(glieder: list[Glied], straenge: list[Strang]) -> dict[int, int]:
    """A repeat plans a round for each turn of a chat. By position, what is left when they join."""
    vorher = len({(glied.fall, glied.runde) for glied in glieder})
    vereinte = vorher - sum(bool(strang.glieder) for strang in straenge)
    return {g.position: g.geplant - vereinte for g in glieder if 0 < vereinte < g.geplant}


def _schreibe_um(
    umzuege: dict[int, dict[str, object]], plan: dict[int, int], position: int, text: bytes
) -> bytes:
    if position not in umzuege and position not in plan:
        return text
    felder, neue = rohe_felder(text), umzuege.get(position, {})
    if position in plan:
        neue = neue | {"lauf": objekt_in(felder["lauf"]) | {"geplant": plan[position]}}
    bisher = {name: lade(felder.get(name, NICHTS)) for name in neue}
    ursprung = bisher | objekt_in(felder.get("urspruenglich", NICHTS))
    return zeilentext(felder | neue | {"urspruenglich": ursprung})


class Verbund(Struct):
    """For the files of one command. Equal masked questions all get the first id that was met."""

    korrekturen: Korrekturen
    masken: Sequence[str]
    parallelitaet: Parallelitaet
    wuensche: Verbundwunsch = KEIN_WUNSCH
    _erste_ids: dict[_Maskenschluessel, str] = {}

    def _vereine_maskierte(self, straenge: list[Strang]) -> None:
        """Questions stay apart where their cases, or their own lines, expect different things."""
        gruppen: dict[_Maskenschluessel, list[Strang]] = defaultdict(list)
        for strang in (s for s in straenge if s.glieder and s.fragen and not s.umgezogen):
            # A turn that the server holds is named after its own message alone.
            eigene = strang.fragen[-len(strang.erstes.benannt_nach) :]
            gemeinsame = self.korrekturen.get(fallkennung(eigene))
            mehrdeutig = gemeinsame and gemeinsame.name is None and strang.fall in self.korrekturen
            gruppen[eigene, strang.fall if mehrdeutig else None].append(strang)
        for schluessel, gruppe in gruppen.items():
            if len({strang.erstes.erwartet for strang in gruppe}) > 1:
                continue
            fall = self._erste_ids.setdefault(schluessel, gruppe[0].fall)
            for strang in (strang for strang in gruppe if strang.fall != fall):
                strang.fall, strang.umgezogen = fall, True

    @property
    def _mit_chats(self) -> bool:
        return Verbundwunsch.ALLE_CHATS in self.wuensche or any(
            k.fragen for k in self.korrekturen.values()
        )

    def kennzeichen(self, zum_speichern: bool = False) -> str:
        """How the id of a case begins that there may be something to join for."""
        alle = Verbundwunsch.FALLNAMEN in self.wuensche or self._mit_chats
        alle = alle or bool(self.masken and not zum_speichern)
        return ABGELEITET if alle else OHNE_FRAGE

    def _glieder(self, quelle: Quelle) -> Iterable[list[Glied]]:
        laeufe: dict[Laufkennung, list[Glied]] = defaultdict(list)
        for _, glieder in Durchgang(quelle, partial(Gliedsammler, self.masken), self.parallelitaet):
            for glied in glieder:
                laeufe[glied.lauf].append(glied)
        return laeufe.values()

    def finde_geschwaerzte_faelle(self, quelle: Quelle) -> None:
        """Adds to the cases, which all that judges by them shares."""
        faelle = self.korrekturen
        geschwaerzt = hat_platzhalter([fall.gefragt for fall in faelle.values()])
        if faelle and (geschwaerzt or quelle.enthaelt(ANFANG)) and quelle.enthaelt(ABGELEITET):
            straenge = (s for g in self._glieder(quelle) for s in straenge_aus(g, self.masken))
            gestellte = {strang.fragen for strang in straenge if strang.fragen}
            faelle |= fuer_geschwaerzte_fragen(gestellte, faelle, self.masken)

    def verbinde(
        self, quelle: Quelle, zum_speichern: bool = False
    ) -> AbstractContextManager[Quelle]:
        """Masks change nothing that is stored."""
        umzuege: dict[int, dict[str, object]] = {}
        plan: dict[int, int] = {}
        for glieder in self._glieder(quelle):
            straenge = straenge_aus(glieder, self.masken)
            if self._mit_chats:
                alle = Verbundwunsch.ALLE_CHATS in self.wuensche
                _vereine_chats(straenge, self.korrekturen, self.masken, alle)
            if Verbundwunsch.GANZE_IDS in self.wuensche:
                _benenne_nach_verlauf(straenge, self.korrekturen)
            if Verbundwunsch.FALLNAMEN in self.wuensche:
                _benenne_nach_faellen(straenge, self.korrekturen)
            if self.masken and not zum_speichern:
                self._vereine_maskierte(straenge)
            umzuege.update(_umzuege(straenge))
            plan |= _neuer_plan(glieder, straenge)

        schreibe_um = partial(_schreibe_um, umzuege, plan)
        return abschrift(quelle, schreibe_um) if umzuege else nullcontext(quelle)
