"""Gives each foreign answer its round and step, as the proxy would have done while it happened.

The proxy searches the few rounds under way. Here a whole file is open at once, so each step that
may go on waits in an index, under what a later request could have kept of it.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable

from msgspec import Struct

from analyse.laeufe.fremd.entwurf import Platzangabe, Verlaufsmarken


class Platz(Struct, gc=False):
    runde: int
    zug: int
    gezaehlt: int = 0  # its step, as its own history has it
    fortgesetzt: bool = False


def _neuester(plaetze: list[Platz]) -> Platz | None:
    """A step stands under several keys, and leaves the others only when it is met there."""
    while plaetze and plaetze[-1].fortgesetzt:
        plaetze.pop()
    return plaetze[-1] if plaetze else None


class Einordnung:
    """Takes the answers of one case in the order in which they began."""

    def __init__(self, im_ordner: bool) -> None:
        self._im_ordner = im_ordner
        self._runden = Counter[str | None]()
        self._umbenannte: dict[Hashable, int] = {}
        self._wartende: dict[Hashable, list[Platz]] = defaultdict(list)
        self._gescheiterte: dict[Hashable, Platz] = {}

    def _neue_runde(self, tag: str | None) -> int:
        self._runden[tag] += 1
        return self._runden[tag] - 1

    def _nach_angabe(self, angabe: Platzangabe, datei: str) -> Platz:
        if angabe.runde is None:
            tag = None if self._im_ordner else angabe.tag
            return Platz(self._runden[tag] - 1 if angabe.zug else self._neue_runde(tag), angabe.zug)
        if not self._im_ordner:
            return Platz(angabe.runde, angabe.zug)
        # Each file of a folder counts its rounds from the start.
        eigene = (datei, angabe.tag, str(angabe.lauf), angabe.runde)
        if eigene not in self._umbenannte:
            self._umbenannte[eigene] = self._neue_runde(None)
        return Platz(self._umbenannte[eigene], angabe.zug)

    def _voriger(self, marken: Verlaufsmarken, gezaehlt: int, bereich: str) -> Platz | None:
        """Applications may repair the model's turn, trim the history, or rewrite all of it."""
        verlauf, antwort = marken.voriger_verlauf, marken.vorige_antwort
        for genau in ("alles", verlauf, antwort, marken.ergebnis_zu), ("beides", verlauf, antwort):
            if (bereich, *genau) in self._wartende:
                # If that step has been taken further already, this is a second branch.
                return _neuester(self._wartende[bereich, *genau])
        for schluessel in ("verlauf", verlauf), ("antwort", antwort), ("zug", gezaehlt - 1):
            platz = _neuester(self._wartende.get((bereich, *schluessel), []))
            if platz and platz.gezaehlt + 1 >= gezaehlt:
                return platz
        return None

    def _nach_verlauf(self, marken: Verlaufsmarken, gezaehlt: int, bereich: str) -> Platz:
        voriger = self._voriger(marken, gezaehlt, bereich) if gezaehlt else None
        if marken.lose and not gezaehlt:
            voriger = _neuester(self._wartende.get((bereich, "aufruf", marken.ergebnis_zu), []))
            gezaehlt = voriger.gezaehlt + 1 if voriger else 1
        # A retry takes its failed attempt's place. Only an SDK's word tells one of a first step.
        ist_wiederholung = marken.erneut or (gezaehlt and not voriger)
        if ist_wiederholung and (platz := self._gescheiterte.pop((bereich, marken.verlauf), None)):
            return platz
        if not voriger:
            return Platz(self._neue_runde(None), gezaehlt, gezaehlt)
        voriger.fortgesetzt = True
        return Platz(voriger.runde, voriger.zug + 1, gezaehlt)

    def platz(self, angabe: Platzangabe, datei: str, abgeschlossen: bool) -> Platz:
        if not (marken := angabe.marken):
            return self._nach_angabe(angabe, datei)
        platz = self._nach_verlauf(marken, angabe.zug, bereich := datei if abgeschlossen else "")
        if marken.antwort is None:
            self._gescheiterte[bereich, marken.verlauf] = platz
            return platz
        for schluessel in (
            ("alles", marken.verlauf, marken.antwort, marken.aufruf),
            ("beides", marken.verlauf, marken.antwort),
            ("verlauf", marken.verlauf),
            ("antwort", marken.antwort),
            ("zug", angabe.zug),
            ("aufruf", marken.aufruf),
        ):
            self._wartende[bereich, *schluessel].append(platz)
        return platz
