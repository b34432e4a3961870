"""A round: all that one task caused, as its steps in order, each call with its result.

A sub-agent's steps follow the step that called it, and earlier attempts precede their step.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from analyse.begriffe import Aufruf
from analyse.runden.schritt import Ergebnis, Schritt, Versuch


class Runde(Struct, frozen=True, dict=True):
    fall: str
    nummer: int
    schritte: Sequence[Schritt]

    @cached_property
    def eigene(self) -> list[Schritt]:
        """Without its sub-agents' steps, and without attempts that were made again."""
        # A repeat of single answers may have no others.
        return [schritt for schritt in self.schritte if schritt.unter is None] or [*self.schritte]

    @property
    def positionen(self) -> list[int]:
        return [schritt.position for schritt in self.schritte]

    @property
    def fragen(self) -> list[str]:
        """The user's messages, without what the application put in."""
        return [frage for s in self.eigene for frage in s.fragen[s.eingeschoben :]]

    @property
    def unbeantworteter(self) -> Aufruf | None:
        """The first call for which no result was at hand."""
        return next(
            (
                v.aufruf
                for s in self.eigene
                if s.wartet_vergeblich
                for v in s.versuche
                if not v.ergebnis
            ),
            None,
        )

    @property
    def werkzeuge(self) -> set[str]:
        """All that it attempted to call, however that ended."""
        return {v.name for s in self.schritte for v in (*s.versuche, *s.nebenversuche)}


def ordne_zu(versuche: Sequence[Versuch], ergebnisse: Sequence[Ergebnis]) -> list[Ergebnis | None]:
    """A result for each call of one step: by id, else by the tool's name, else by position."""
    kennungen, namen = [v.id for v in versuche], {v.name for v in versuche}
    nach_kennung = {ergebnis.id: ergebnis for ergebnis in ergebnisse}
    eindeutig = len(set(kennungen) - {None}) == len(kennungen)
    if eindeutig and nach_kennung.keys() <= set(kennungen):
        return list(map(nach_kennung.get, kennungen))
    benannt = all(ergebnis.name in namen for ergebnis in ergebnisse)
    reihen: dict[str | None, list[Ergebnis]] = defaultdict(list)
    for ergebnis in reversed(ergebnisse):
        reihen[ergebnis.name if benannt else None].append(ergebnis)
    eigene = (reihen[versuch.name if benannt else None] for versuch in versuche)
    return [reihe.pop() if reihe else None for reihe in eigene]


def _mit_ergebnis(versuch: Versuch, ergebnis: Ergebnis | None) -> Versuch:
    """What its own line stores comes first, though only the history may have the flag."""
    if ergebnis is None or (versuch.ergebnis and versuch.gescheitert >= ergebnis.gescheitert):
        return versuch
    return replace(versuch, ergebnis=ergebnis)


class _Agent:
    """The calls of the round itself, or of one sub-agent, as their results come in."""

    def __init__(self) -> None:
        self._letzter: Schritt | None = None
        self._nach_kennung: dict[str | None, tuple[Schritt, int]] = {}

    def liefere(self, schritt: Schritt) -> None:
        """Ids may repeat between steps, so the latest step has the first claim."""
        if not ((davor := self._letzter) and schritt.mitgebracht):
            return
        neue = []
        for ergebnis in schritt.mitgebracht:
            frueher, stelle = self._nach_kennung.get(ergebnis.id, (davor, 0))
            if frueher is davor:
                neue.append(ergebnis)
            else:
                # A tool that was still running has ended.
                frueher.versuche[stelle] = replace(frueher.versuche[stelle], ergebnis=ergebnis)
        if not davor.abgezweigt and schritt.zug <= davor.zug + 1:
            davor.versuche[:] = map(_mit_ergebnis, davor.versuche, ordne_zu(davor.versuche, neue))

    def merke(self, schritt: Schritt) -> None:
        self._letzter = schritt
        for stelle, versuch in enumerate(schritt.versuche):
            if versuch.id:
                self._nach_kennung[versuch.id] = schritt, stelle


def mit_ergebnissen(schritte: Iterable[Schritt]) -> list[Schritt]:
    """Gives each call the result that a later request brings. A side request does only that.

    It fills the lists of calls in place, so the steps must be fresh.
    """
    agenten: dict[object, _Agent] = defaultdict(_Agent)
    bleibende = []
    for schritt in schritte:
        agent = agenten[schritt.agent]
        agent.liefere(schritt)
        if not (schritt.nebenanfrage or schritt.ersetzt):
            agent.merke(schritt)
        if not schritt.nebenanfrage:
            bleibende.append(schritt)
    return bleibende
