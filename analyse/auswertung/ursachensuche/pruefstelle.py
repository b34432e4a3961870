"""The step at which a case's rounds part, and whether a new answer there is a good one.

With a `soll` of its own, that step decides. Otherwise an answer is good if a good old round went on
like that from there, or if its calls are among those that the round still owes.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import polars as pl
from msgspec import Struct
from msgspec.structs import replace

from analyse.auswertung.vergleich.rundendiff import gleiche_ab
from analyse.begriffe import ZERBROCHEN, Befund
from analyse.erwartung.regeln import Regeln
from analyse.jsonwerte import normalform
from analyse.laeufe.lauf import Lauf
from analyse.protokoll.zeile import Zeile
from analyse.runden.schritt import Schritt, Tat
from analyse.urteil.beurteilung import beurteile_zeile
from analyse.urteil.runde import BeurteilteRunde
from analyse.urteil.schritt import schritt_von
from analyse.urteil.verhalten import Verhalten, ohne_erwartung


class _Form(Struct, frozen=True):
    tat: Tat
    aufrufe: tuple[bytes, ...]
    zerbrochen: bool


def _form(schritt: Schritt, regeln: Regeln, gescheitert: Schritt) -> _Form:
    """A lookup's arguments vary, and matter only where the failed step made that lookup too."""
    genaue = {versuch.name for versuch in gescheitert.versuche}
    aufrufe = (
        v.name
        if regeln.ist_frei(v.name) and v.name not in genaue
        else regeln.vergleichsform(v.aufruf)
        for v in schritt.versuche
    )
    return _Form(schritt.tat, tuple(sorted(map(normalform, aufrufe))), schritt.befund in ZERBROCHEN)


def _getan(runde: BeurteilteRunde, vor: int) -> list[bytes]:
    aufrufe = (aufruf.aufruf for aufruf in runde.gezaehlte if aufruf.index < vor)
    return sorted(normalform(runde.regeln.vergleichsform(aufruf)) for aufruf in aufrufe)


class Pruefstelle:
    """`alt` and `neu` are the steps whose requests are held against each other."""

    def __init__(self, gute: Sequence[BeurteilteRunde], runde: BeurteilteRunde, index: int) -> None:
        self.fall, self.neu = runde.fall, runde.schritte[index]
        self._runde, self._index, getan = runde, index, _getan(runde, index)
        ebenso_weit = [s for r in gute for n, s in enumerate(r.schritte) if _getan(r, n) == getan]
        self.alt = min(
            ebenso_weit or gute[0].schritte,
            key=lambda s: (bool(s.agent) != bool(self.neu.agent), abs(s.zug - self.neu.zug)),
        )
        self._gute = {self._form(s) for s in ebenso_weit if s.befund not in ZERBROCHEN}

    def _form(self, schritt: Schritt) -> _Form:
        return _form(schritt, self._runde.regeln, self.neu)

    def _runde_mit(self, zeile: Zeile) -> BeurteilteRunde:
        """The failed round up to its step, and then this line's answer."""
        damals = self._runde.antworten[self._index]
        erwartung = replace(damals.zeile.erwartung, echter_befund=None)
        ort = {"fall": self.fall, "zug": self.neu.zug, "unter": self.neu.unter}
        anfrage = replace(zeile.anfrage, werkzeuge=damals.zeile.anfrage.werkzeuge)
        zeile = replace(zeile, **ort, anfrage=anfrage, erwartung=erwartung, abgezweigt=True)
        schritt = schritt_von(beurteile_zeile(zeile, damals.optionen), mit_texten=True)
        schritte = [
            *self._runde.schritte[: self._index],
            replace(schritt, ziel=self._runde.rundenziel),
        ]
        return replace(self._runde, schritte=schritte, erfolg=None, antworten=())

    def gelingt(self, zeile: Zeile) -> bool | None:
        """None for a line without an answer."""
        runde = self._runde_mit(zeile)
        if (schritt := runde.schritte[-1]).befund is Befund.ANFRAGEFEHLER:
            return None
        if schritt.befund in ZERBROCHEN or any(aufruf.verboten for aufruf in runde.aufrufe):
            return False
        if schritt.mit_soll:
            return schritt.befund is Befund.GELUNGEN
        endet = not (schritt.versuche or schritt.agent or runde.urteil.unfertig)
        if endet and (runde.abgleich or runde.ziel.worte):
            return runde.urteil.befund is Befund.GELUNGEN
        if (form := self._form(schritt)) == self._form(self.neu):
            return False
        handelt = any(aufruf.index == self._index for aufruf in runde.gezaehlte)
        geschuldet = handelt and runde.abgleich and not any(ist for _, ist in runde.abgleich.rest())
        return form in self._gute or bool(geschuldet)


def _stellen(gute: list[BeurteilteRunde], runde: BeurteilteRunde) -> Iterator[Pruefstelle]:
    """Where the counted calls part, and then where anything does, as a lookup may have misled."""
    if runde.je_zug:
        yield Pruefstelle(gute, runde, runde.urteil.entscheidend)
        return
    alt, neu = gute[0], runde
    if not runde.abgleich:
        fehlende = sorted(Verhalten.von(alt).nachgeschlagene - Verhalten.von(neu).nachgeschlagene)
        alt, neu = (ohne_erwartung(r, fehlende) if fehlende else r for r in (alt, neu))
    yield Pruefstelle(gute, runde, index := gleiche_ab(alt, neu).stelle_neu)
    for frueher, (a, b) in enumerate(zip(alt.schritte, runde.schritte[:index], strict=False)):
        if b.befund is not Befund.ANFRAGEFEHLER and _form(a, alt.regeln, b) != _form(
            b, alt.regeln, b
        ):
            yield Pruefstelle(gute, runde, frueher)
            return


def _runden_je_fall(lauf: Lauf, faelle: Sequence[str]) -> dict[str, list[BeurteilteRunde]]:
    runden = defaultdict(list)
    for runde in lauf.runden_zu(lauf.runden.filter(pl.col("fall").is_in(faelle)), mit_texten=True):
        if runde.urteil.befund is not Befund.ANFRAGEFEHLER:
            runden[runde.fall].append(runde)
    return runden


def pruefstellen(alt: Lauf, neu: Lauf, faelle: Sequence[str]) -> dict[str, list[Pruefstelle]]:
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
        schlechte_runde = next(schlechte, None)
        stellen[fall] = list(_stellen(gute, schlechte_runde)) if gute and schlechte_runde else []
    return stellen
