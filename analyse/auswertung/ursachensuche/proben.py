"""Asking one case with some changes undone, again where answers vary.

A procedure is a generator. It yields the trials that it wants, and is sent whether each
succeeded, or None where the server gave no answer.
"""

from collections import defaultdict
from collections.abc import Generator, Iterable, Sequence
from typing import TypeVar

from msgspec import Struct

T = TypeVar("T")

# Changes by their numbers.
Menge = frozenset[int]
KEINE: Menge = frozenset()

_VORSPRUNG = 2
_MAX_PROBEN = 8


class Probe(Struct, frozen=True):
    fall: str
    ohne: Menge


Ablauf = Generator[list[Probe], Sequence[bool | None], T]


class Zaehlung(Struct):
    gelungen: int = 0
    beantwortet: int = 0
    gesendet: int = 0

    def zaehle(self, gelungen: bool | None) -> None:
        self.gesendet += 1
        self.beantwortet += gelungen is not None
        self.gelungen += bool(gelungen)

    @property
    def vorsprung(self) -> int:
        return 2 * self.gelungen - self.beantwortet


def zugleich(ablaeufe: Iterable[Ablauf[T]]) -> Ablauf[list[T]]:
    """Runs them side by side, so that their trials can be sent together."""
    offene = dict(enumerate(ablaeufe))
    fertige: dict[int, T] = {}
    antworten: dict[int, list[bool | None]] = {}
    while offene:
        wuensche = {}
        for nummer, ablauf in list(offene.items()):
            try:
                wuensche[nummer] = ablauf.send(antworten[nummer]) if antworten else next(ablauf)
            except StopIteration as ende:
                fertige[nummer] = ende.value
                del offene[nummer]
        if wuensche:
            alle = iter((yield [probe for proben in wuensche.values() for probe in proben]))
            antworten = {n: [next(alle) for _ in proben] for n, proben in wuensche.items()}
    return [fertige[nummer] for nummer in sorted(fertige)]


class Abstimmung:
    """Remembers every answer, so that no question is paid for twice."""

    def __init__(self) -> None:
        self.zaehlungen: dict[Probe, Zaehlung] = defaultdict(Zaehlung)

    def vergiss(self, fall: str, ausser: Sequence[Menge]) -> None:
        for probe in [p for p in self.zaehlungen if p.fall == fall and p.ohne not in ausser]:
            del self.zaehlungen[probe]

    def gelingt(self, fall: str, ohne: Menge, vermutet: bool | None = None) -> Ablauf[bool]:
        """Asks until one outcome leads by two. A first answer that is as presumed is enough."""
        zaehlung = self.zaehlungen[probe := Probe(fall, ohne)]
        while abs(zaehlung.vorsprung) < _VORSPRUNG and zaehlung.gesendet < _MAX_PROBEN:
            if zaehlung.beantwortet == 1 and bool(zaehlung.gelungen) is vermutet:
                break
            if zaehlung.gesendet - zaehlung.beantwortet >= _VORSPRUNG:
                break
            [gelungen] = yield [probe]
            zaehlung.zaehle(gelungen)
        return zaehlung.vorsprung > 0
