"""Whether undoing some changes mends cases, by requests that had no part in choosing them.

Each case is asked in pairs, with the changes and without. If they do nothing, a pair whose
outcomes differ is a fair coin. We bet on that coin, and a fair bet's capital ever reaches N with a
chance of at most 1 / N, whenever we stop (Ville's inequality).
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from msgspec import Struct, field

from analyse.auswertung.statistik import NIVEAU
from analyse.auswertung.ursachensuche.proben import KEINE, Ablauf, Menge, Probe, Zaehlung

_EINSATZ = 0.8
_MAX_PAARE = 24  # of a case
_AUFGEGEBEN = -3


class Beleg(Struct):
    """A case's fresh answers. It gains a point for a pair that is mended, and loses one if not."""

    mit: Zaehlung = field(default_factory=Zaehlung)
    ohne: Zaehlung = field(default_factory=Zaehlung)
    punkte: int = 0


class _Gegensatz(Struct, frozen=True):
    """A request that still has a change, and the same without it."""

    mit: Probe
    ohne: Probe


class Bestaetiger:
    """The nth suspicion gets 1 / (n (n + 1)) of the level, so that all together keep it."""

    def __init__(self) -> None:
        self._verdachte = 0
        # The nth answer to a request serves the nth pair of each test that needs it.
        self._frische: dict[Probe, list[bool | None]] = defaultdict(list)

    def vergiss(self) -> None:
        """The next suspicions may have been chosen in the light of the answers so far."""
        self._frische.clear()

    def _frage_paare(self, belege: Mapping[_Gegensatz, Beleg]) -> Ablauf[float]:
        """One more for each case. Gives the factor by which the capital changes."""
        if fehlende := [
            probe
            for gegensatz, beleg in belege.items()
            for probe in (gegensatz.mit, gegensatz.ohne)
            if len(self._frische[probe]) <= beleg.mit.gesendet
        ]:
            for probe, gelungen in zip(fehlende, (yield fehlende), strict=True):
                self._frische[probe].append(gelungen)
        faktor = 1.0
        for gegensatz, beleg in belege.items():
            beleg.mit.zaehle(mit := self._frische[gegensatz.mit][beleg.mit.gesendet])
            beleg.ohne.zaehle(ohne := self._frische[gegensatz.ohne][beleg.ohne.gesendet])
            gewinn = 0 if ohne is None or mit is None else ohne - mit
            beleg.punkte += 1 if gewinn > 0 else -1
            faktor *= 1 + _EINSATZ * gewinn
        return faktor

    def _teste(self, gegensaetze: Sequence[_Gegensatz], ziel: float) -> Ablauf[dict[str, Beleg]]:
        """The cases bear it out together, and then each for itself."""
        belege, kapital = {gegensatz: Beleg() for gegensatz in gegensaetze}, 1.0
        while offene := {
            gegensatz: beleg
            for gegensatz, beleg in belege.items()
            if beleg.punkte > _AUFGEGEBEN and beleg.mit.gesendet < _MAX_PAARE
            if kapital < ziel or beleg.punkte < 1
        }:
            faktor = yield from self._frage_paare(offene)
            kapital *= faktor if kapital < ziel else 1
        return {g.mit.fall: b for g, b in belege.items() if b.punkte > 0 and kapital >= ziel}

    def bestaetige(self, mittel: Menge, faelle: Sequence[str]) -> Ablauf[dict[str, Beleg]]:
        """The cases that it mends, and for which each of its changes is needed."""
        self._verdachte += 1
        ziel, belege = self._verdachte * (self._verdachte + 1) / NIVEAU, {}
        for nummer in sorted(mittel):
            gegensaetze = [
                _Gegensatz(Probe(f, mittel - {nummer}), Probe(f, mittel)) for f in faelle
            ]
            faelle = list(belege := (yield from self._teste(gegensaetze, ziel)))
        return belege

    def unterscheiden_sich(self, aenderungen: Mapping[str, Menge]) -> Ablauf[list[str]]:
        """The cases whose old request does better than their new one."""
        self.vergiss()
        gegensaetze = [_Gegensatz(Probe(f, KEINE), Probe(f, m)) for f, m in aenderungen.items()]
        return list((yield from self._teste(gegensaetze, 1 / NIVEAU)))
