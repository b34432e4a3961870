"""The step at which a case's rounds part, and whether a new answer there is a good one.

With a `soll` of its own, that step decides. Otherwise an answer is good if a good old round went on
like that from there, or if, unlike the failed one, it only looks up or makes calls that are owed.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

import polars as pl
from msgspec import Struct
from msgspec.structs import replace

from analyse.auswertung.vergleich.rundendiff import gleiche_ab
from analyse.begriffe import UNENTSCHIEDEN, ZERBROCHEN, Befund
from analyse.erwartung.muster import maskiere
from analyse.erwartung.regeln import Regeln
from analyse.jsonwerte import normalform
from analyse.laeufe.lauf import Lauf
from analyse.protokoll.zeile import Zeile
from analyse.runden.rahmen import Rahmen, rahmen_von
from analyse.runden.schritt import Schritt, Tat
from analyse.urteil.beurteilung import beurteile_zeile
from analyse.urteil.runde import BeurteilteRunde
from analyse.urteil.schritt import schritt_von
from analyse.urteil.verhalten import Verhalten, ohne_erwartung

_MAX_FRUEHERE = 2


class _Form(Struct, frozen=True):
    tat: Tat
    aufrufe: tuple[bytes, ...]
    worte: str | None
    zerbrochen: bool


def _form(schritt: Schritt, regeln: Regeln, gescheitert: Schritt) -> _Form:
    """A lookup's arguments and a sub-agent's words vary, and matter only if they are at issue."""
    genaue = {versuch.name for versuch in gescheitert.versuche}
    aufrufe = (
        v.name
        if regeln.ist_frei(v.name) and v.name not in genaue
        else regeln.vergleichsform(v.aufruf)
        for v in schritt.versuche
    )
    am_wort = gescheitert.agent and not (genaue or schritt.versuche)
    worte = maskiere(schritt.worte, regeln.maskiere) if am_wort else None
    return _Form(
        schritt.tat, tuple(sorted(map(normalform, aufrufe))), worte, schritt.befund in ZERBROCHEN
    )


def _getan(runde: BeurteilteRunde, vor: int) -> Counter[bytes]:
    aufrufe = (aufruf.aufruf for aufruf in runde.gezaehlte if aufruf.index < vor)
    return Counter(runde.regeln.vergleichsschluessel(aufruf) for aufruf in aufrufe)


def _rufer(runde: BeurteilteRunde, schritt: Schritt) -> tuple[str, ...]:
    """For a sub-agent's step, the tool whose call caused it."""
    if not schritt.agent:
        return ()
    zug, nummer, stelle = schritt.agent
    rufer = (
        s for s in runde.schritte if (s.zug, s.unter.nummer if s.unter else 0) == (zug, nummer)
    )
    return tuple(versuch.name for s in rufer for versuch in s.versuche[stelle : stelle + 1])


class _Amt(Struct, frozen=True):
    """An agent at one of its steps. `weg` are the tools whose calls brought it in."""

    schritt: Schritt
    rahmen: Rahmen
    weg: tuple[str, ...]


def _agenten(runde: BeurteilteRunde) -> Iterator[tuple[str, ...]]:
    """Who takes each step. Its prompt cannot tell, since that may be what has changed."""
    letzte: dict[object, _Amt] = {}
    for schritt, antwort in zip(runde.schritte, runde.antworten, strict=True):
        werkzeuge = tuple(antwort.anfrage.werkzeuge.funktionen if antwort.anfrage.werkzeuge else ())
        rahmen = rahmen_von(schritt.auftakt, werkzeuge, runde.regeln.maskiere)
        davor = letzte.get(schritt.agent) or _Amt(schritt, rahmen, _rufer(runde, schritt))
        uebergaben = () if rahmen == davor.rahmen else (v.name for v in davor.schritt.versuche)
        letzte[schritt.agent] = _Amt(schritt, rahmen, (*davor.weg, *uebergaben))
        yield letzte[schritt.agent].weg


class Pruefstelle:
    """`neu` is a step of the failed round, and `alt` one of the same agent in a good round."""

    def __init__(self, gute: Sequence[BeurteilteRunde], runde: BeurteilteRunde, index: int) -> None:
        self.fall, self.neu = runde.fall, runde.schritte[index]
        self._runde, self._index, self._getan = runde, index, _getan(runde, index)
        agent = list(_agenten(runde))[index]
        seine = [(r, n) for r in gute for n, wer in enumerate(_agenten(r)) if wer == agent]
        ebenso_weit = [(r, n) for r, n in seine if _getan(r, n) == self._getan]
        schritte = (r.schritte[n] for r, n in ebenso_weit or seine)
        self.alt = min(schritte, key=lambda s: abs(s.zug - self.neu.zug), default=None)
        self._gute = {self._form(r.schritte[n]) for r, n in ebenso_weit}
        self._enden = [_getan(r, len(r.schritte)) for r in gute]

    def _form(self, schritt: Schritt) -> _Form:
        return _form(schritt, self._runde.regeln, self.neu)

    @property
    def weicht_ab(self) -> bool:
        return (
            self.neu.befund is not Befund.ANFRAGEFEHLER and self._form(self.neu) not in self._gute
        )

    def _ist_harmlos(self, runde: BeurteilteRunde) -> bool:
        """Whether its last step only looks up, or makes calls that are still owed."""
        if not (letzter := runde.schritte[-1]).versuche or letzter.befund in ZERBROCHEN:
            return False
        if runde.abgleich:
            return not any(ist for _, ist in runde.abgleich.rest())
        return any(_getan(runde, self._index + 1) <= ende for ende in self._enden)

    def _runde_bis(self, schritt: Schritt) -> BeurteilteRunde:
        """The failed round with this for its step, and nothing after it."""
        letzter = replace(schritt, ziel=self._runde.rundenziel, abgezweigt=True)
        schritte = [*self._runde.schritte[: self._index], letzter]
        return replace(self._runde, schritte=schritte, erfolg=None, antworten=())

    def _schritt_aus(self, zeile: Zeile) -> Schritt:
        damals = self._runde.antworten[self._index]
        erwartung = replace(damals.zeile.erwartung, echter_befund=None)
        ort = {"fall": self.fall, "zug": self.neu.zug, "unter": self.neu.unter}
        anfrage = replace(zeile.anfrage, werkzeuge=damals.zeile.anfrage.werkzeuge)
        zeile = replace(zeile, **ort, anfrage=anfrage, erwartung=erwartung)
        return schritt_von(beurteile_zeile(zeile, damals.optionen), mit_texten=True)

    def gelingt(self, zeile: Zeile) -> bool | None:
        """None for a line without an answer."""
        runde = self._runde_bis(schritt := self._schritt_aus(zeile))
        if schritt.befund is Befund.ANFRAGEFEHLER:
            return None
        if schritt.befund in ZERBROCHEN or any(aufruf.verboten for aufruf in runde.aufrufe):
            return False
        if schritt.mit_soll:
            return schritt.befund is Befund.GELUNGEN
        endet = not (schritt.versuche or schritt.agent or runde.urteil.befund is Befund.UNFERTIG)
        if endet and (runde.abgleich or runde.ziel.worte):
            return runde.urteil.befund is Befund.GELUNGEN
        if (form := self._form(schritt)) == self._form(self.neu):
            return False
        anders_harmlos = self._ist_harmlos(runde) and not self._ist_harmlos(
            self._runde_bis(self.neu)
        )
        return form in self._gute or anders_harmlos


class Fallstellen(Struct, frozen=True):
    """Where the counted calls part, and other steps before it, which may have misled that one."""

    eigene: Pruefstelle
    fruehere: list[Pruefstelle]


def _trennung(alt: BeurteilteRunde, neu: BeurteilteRunde) -> int:
    if neu.je_zug:
        return neu.urteil.entscheidend
    if not neu.abgleich:
        fehlende = sorted(Verhalten.von(alt).nachgeschlagene - Verhalten.von(neu).nachgeschlagene)
        alt, neu = (ohne_erwartung(r, fehlende) if fehlende else r for r in (alt, neu))
    return gleiche_ab(alt, neu).stelle_neu


def _stellen(gute: list[BeurteilteRunde], schlechte: list[BeurteilteRunde]) -> Fallstellen:
    """In a round that fails as most do."""
    arten = defaultdict(list)
    for runde in schlechte:
        schritt = runde.schritte[index := _trennung(gute[0], runde)]
        arten[index, runde.urteil.befund, *(v.name for v in schritt.versuche)].append(runde)
    index = _trennung(gute[0], runde := max(arten.values(), key=len)[0])
    davor = (Pruefstelle(gute, runde, n) for n in range(0 if runde.je_zug else index))
    fruehere = islice(
        (stelle for stelle in davor if stelle.alt and stelle.weicht_ab), _MAX_FRUEHERE
    )
    return Fallstellen(Pruefstelle(gute, runde, index), list(fruehere))


def _runden_je_fall(lauf: Lauf, faelle: Sequence[str]) -> dict[str, list[BeurteilteRunde]]:
    runden = defaultdict(list)
    for runde in lauf.runden_zu(lauf.runden.filter(pl.col("fall").is_in(faelle)), mit_texten=True):
        if runde.urteil.befund not in UNENTSCHIEDEN:
            runden[runde.fall].append(runde)
    return runden


def pruefstellen(alt: Lauf, neu: Lauf, faelle: Sequence[str]) -> dict[str, Fallstellen]:
    """A case has none if its new rounds only lack an answer, or its old ones are all broken."""
    davor, danach = _runden_je_fall(alt, faelle), _runden_je_fall(neu, faelle)
    stellen = {}
    for fall in faelle:
        if any(runde.urteil.mit_soll for runde in davor[fall]):
            gute = [runde for runde in davor[fall] if runde.urteil.befund is Befund.GELUNGEN]
            schlechte = (r for r in danach[fall] if r.urteil.befund is not Befund.GELUNGEN)
        else:
            gute = [runde for runde in davor[fall] if runde.urteil.befund is Befund.OHNE_SOLL]
            fruehere = list(map(Verhalten.von, gute))
            schlechte = (r for r in danach[fall] if not Verhalten.von(r).kam_vor(fruehere))
        if gute and (gescheiterte := list(schlechte)):
            stellen[fall] = _stellen(gute, gescheiterte)
    return stellen
