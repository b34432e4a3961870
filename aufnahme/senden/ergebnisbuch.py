"""The results that a case's recorded rounds hold, and which of them a new round may be given.

A result holds only after the very writes that came before it. Any call may be a write unless it
is known as a lookup, or --fehlschlag sets it aside.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from copy import copy

from msgspec import Struct

from analyse.begriffe import Aufruf, Werkzeugergebnis
from analyse.erwartung.regeln import Regeln
from analyse.jsonwerte import normalform

_WORT = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_LESEND = re.compile(
    "get|list|search|find|look|lookup|read|fetch|describe|show|view|grep|glob|lies|suche|finde"
)
# As in get_or_create_user and fetch_next.
_ZWEIFELHAFT = {"and", "or", "und", "oder", "next", "new", "replace"}

# The writes so far, each as the rules compare it.
_Stand = tuple[bytes, ...]


def schlaegt_nach(werkzeug: str, regeln: Regeln) -> bool:
    """By --frei, and without any by the first word of its name."""
    if regeln.frei:
        return regeln.ist_frei(werkzeug)
    erstes, *weitere = map(str.lower, _WORT.findall(re.split(r"__|\.", werkzeug)[-1]) or [""])
    return bool(_LESEND.fullmatch(erstes)) and _ZWEIFELHAFT.isdisjoint(weitere)


class Eintrag(Struct, frozen=True):
    """A recorded call. Those of a request's history are at step -1, before any message."""

    aufruf: Aufruf
    ergebnis: Werkzeugergebnis | None
    schreibt: bool
    uebergibt: bool = False  # in place of a result, the application began another history
    zug: int = -1
    stelle: int = 0  # in its answer
    gestellt: int = 0  # the user's messages so far


def _form(aufruf: Aufruf, regeln: Regeln) -> bytes:
    return normalform(regeln.vergleichsform(aufruf))


class Geschichte:
    """One recorded round's calls. `beginn` are the writes in its first request's history."""

    def __init__(self, eintraege: Iterable[Eintrag], regeln: Regeln) -> None:
        self.eintraege: dict[tuple[_Stand, bytes], list[Eintrag]] = {}
        self.antworten: dict[int, list[bytes]] = {}
        self.schreibende: set[int] = set()  # steps
        stand: _Stand = ()
        self.beginn = stand
        for eintrag in eintraege:
            form = _form(eintrag.aufruf, regeln)
            if eintrag.ergebnis or eintrag.uebergibt:
                self.eintraege.setdefault((stand, form), []).append(eintrag)
            if eintrag.schreibt:
                stand += (form,)
                self.schreibende.add(eintrag.zug)
            if eintrag.zug < 0:
                self.beginn = stand
            else:
                self.antworten.setdefault(eintrag.zug, []).append(form)


class Fund(Struct, frozen=True):
    geschichte: Geschichte
    eintrag: Eintrag


class Ergebnisbuch:
    """For one new round. It goes by the first history, and by others where they agree so far."""

    def __init__(self, geschichten: Sequence[Geschichte], regeln: Regeln) -> None:
        self._regeln, self._stand = regeln, geschichten[0].beginn
        self._geschichten = [g for g in geschichten if g.beginn == self._stand]
        self._gegeben = Counter[tuple[_Stand, bytes, int]]()

    def _in(self, geschichte: Geschichte, form: bytes, gestellt: int) -> Eintrag | None:
        """Repeats get their results in order, and then the last. A user may change things too."""
        if not (alle := geschichte.eintraege.get((self._stand, form))):
            return None
        damals = max((e.gestellt for e in alle if e.gestellt <= gestellt), default=alle[0].gestellt)
        reihe = [eintrag for eintrag in alle if eintrag.gestellt == damals]
        wieder = len(reihe) if damals < gestellt else self._gegeben[self._stand, form, gestellt]
        return reihe[min(wieder, len(reihe) - 1)]

    def _nimm(self, form: bytes, gestellt: int) -> Fund | None:
        alle = {g: self._in(g, form, gestellt) for g in self._geschichten}
        if not (eintrag := next(filter(None, alle.values()), None)):
            return None
        einige = [g for g, eigener in alle.items() if eigener and _gleich(eigener, eintrag)]
        self._geschichten = einige + [g for g, eigener in alle.items() if not eigener]
        self._gegeben[self._stand, form, gestellt] += 1
        self._stand += (form,) if eintrag.schreibt else ()
        return Fund(einige[0], eintrag)

    def _gehen_auf(self, formen: Iterable[bytes], gestellt: int) -> bool:
        probe = copy(self)
        probe._gegeben = self._gegeben.copy()
        return all(probe._nimm(form, gestellt) for form in formen)

    def _reihenfolgen(self, aufrufe: Sequence[Aufruf], formen: list[bytes]) -> Iterator[list[int]]:
        """As they came, or as a recorded answer had them. A known lookup keeps its place."""
        yield (stellen := list(range(len(formen))))
        lose = [stelle for stelle in stellen if not self._regeln.ist_frei(aufrufe[stelle].name)]
        for antwort in (a for g in self._geschichten for a in g.antworten.values()):
            if all(formen[stelle] in antwort for stelle in lose):
                geordnete = iter(sorted(lose, key=lambda stelle: antwort.index(formen[stelle])))
                yield [next(geordnete) if stelle in lose else stelle for stelle in stellen]

    def schlage_nach(self, aufrufe: Sequence[Aufruf], gestellt: int) -> list[Fund | None]:
        """For the calls of one answer. After one without a result, nobody knows the state."""
        formen = [_form(aufruf, self._regeln) for aufruf in aufrufe]
        funde: list[Fund | None] = [None] * len(formen)
        folgen = self._reihenfolgen(aufrufe, formen)
        ganze = (f for f in folgen if self._gehen_auf(map(formen.__getitem__, f), gestellt))
        for stelle in next(ganze, range(len(formen))):
            funde[stelle] = self._nimm(formen[stelle], gestellt)
            if not funde[stelle]:
                break
        return funde


def _gleich(a: Eintrag, b: Eintrag) -> bool:
    return len({e and (e.text, e.gescheitert) for e in (a.ergebnis, b.ergebnis)}) == 1
