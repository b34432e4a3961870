"""The results that a case's recorded rounds hold, and which of them a new round may be given.

A result holds only after the very writes that came before it. Any call may be a write unless --frei
names it or --fehlschlag sets it aside. A name proves nothing: get_ticket may draw one.
"""

from collections.abc import Iterable, Iterator, Sequence
from copy import copy

from msgspec import Struct

from analyse.begriffe import Aufruf
from analyse.erwartung.regeln import Regeln
from analyse.jsonwerte import normalform
from analyse.runden.schritt import Ergebnis

# The writes so far, each as the rules compare it.
_Stand = tuple[bytes, ...]


class Eintrag(Struct, frozen=True):
    """A recorded call. Those of a request's history are at step -1, before any message."""

    aufruf: Aufruf
    ergebnis: Ergebnis | None
    schreibt: bool
    uebergibt: bool = False  # in place of a result, the application began another history
    zug: int = -1
    stelle: int = 0  # in its answer
    gestellt: int = 0  # the user's messages so far


class _Ruf(Struct, frozen=True):
    """A call as it was made, and as the rules compare it."""

    genau: bytes
    form: bytes

    @classmethod
    def von(cls, aufruf: Aufruf, regeln: Regeln) -> "_Ruf":
        return cls(normalform(aufruf), regeln.vergleichsschluessel(aufruf))


class _Buchung(Struct, frozen=True):
    """After a failure of the same call, `noetige` are the calls that were made to overcome it."""

    eintrag: Eintrag
    genau: bytes
    noetige: frozenset[bytes]


class Geschichte:
    """One recorded round's calls. `beginn` and `ende` are the writes before it and after it."""

    def __init__(self, eintraege: Iterable[Eintrag], regeln: Regeln) -> None:
        self.buchungen: dict[tuple[_Stand, bytes], list[_Buchung]] = {}
        self.antworten: dict[int, list[bytes]] = {}
        self.schreibende: set[int] = set()  # steps
        self.beginn: _Stand = ()
        self.ende: _Stand = ()
        seit_fehlschlag: dict[bytes, set[bytes]] = {}
        for eintrag in eintraege:
            ruf = _Ruf.von(eintrag.aufruf, regeln)
            buchung = _Buchung(eintrag, ruf.genau, frozenset(seit_fehlschlag.pop(ruf.form, ())))
            if eintrag.ergebnis or eintrag.uebergibt:
                self.buchungen.setdefault((self.ende, ruf.form), []).append(buchung)
            for formen in seit_fehlschlag.values():
                formen.add(ruf.form)
            if eintrag.schreibt:
                self.ende, seit_fehlschlag = (*self.ende, ruf.form), {}
                self.schreibende.add(eintrag.zug)
            elif eintrag.ergebnis and eintrag.ergebnis.ist_fehlschlag:
                seit_fehlschlag[ruf.form] = set()
            if eintrag.zug < 0:
                self.beginn = self.ende
            else:
                self.antworten.setdefault(eintrag.zug, []).append(ruf.form)


class Fund(Struct, frozen=True):
    geschichte: Geschichte
    eintrag: Eintrag


class Ergebnisbuch:
    """For one new round. It goes by the histories that have given all its results so far."""

    def __init__(self, geschichten: Sequence[Geschichte], regeln: Regeln) -> None:
        self._regeln, self.geschrieben = regeln, geschichten[0].beginn
        self._geschichten = [g for g in geschichten if g.beginn == self.geschrieben]
        self._gegeben: list[tuple[_Ruf, int]] = []  # since the last write, with `gestellt`

    def _in(self, geschichte: Geschichte, ruf: _Ruf, gestellt: int) -> Eintrag | None:
        """Repeats get their results in order, and the last once more, so that no poll is endless.

        A user may change things too, so a lookup holds only until the next message.
        """
        alle = geschichte.buchungen.get((self.geschrieben, ruf.form), ())
        gueltige = [b for b in alle if b.eintrag.schreibt or b.eintrag.gestellt == gestellt]
        genaue = [buchung for buchung in gueltige if buchung.genau == ruf.genau]
        gleiche = (
            r == ruf if genaue else r.form == ruf.form for r, g in self._gegeben if g == gestellt
        )
        reihe, stelle = genaue or gueltige, sum(gleiche)
        if not reihe or stelle > len(reihe):
            return None
        gemachte = {frueherer.form for frueherer, _ in self._gegeben}
        ueberwundene = (n for n, b in enumerate(reihe) if b.noetige and b.noetige <= gemachte)
        buchung = reihe[min(max([stelle, *ueberwundene]), len(reihe) - 1)]
        return buchung.eintrag if buchung.noetige <= gemachte else None

    def _nimm(self, ruf: _Ruf, gestellt: int) -> Fund | None:
        alle = {g: eigener for g in self._geschichten if (eigener := self._in(g, ruf, gestellt))}
        if not (eintrag := next(iter(alle.values()), None)):
            return None
        self._geschichten = [g for g, eigener in alle.items() if _gleich(eigener, eintrag)]
        self._gegeben = [] if eintrag.schreibt else [*self._gegeben, (ruf, gestellt)]
        self.geschrieben += (ruf.form,) if eintrag.schreibt else ()
        return Fund(self._geschichten[0], eintrag)

    def _gehen_auf(self, rufe: Iterable[_Ruf], gestellt: int) -> bool:
        probe = copy(self)
        return all(probe._nimm(ruf, gestellt) for ruf in rufe)

    def _reihenfolgen(self, aufrufe: Sequence[Aufruf], rufe: list[_Ruf]) -> Iterator[list[int]]:
        """As they came, or with the writes as a recorded answer had them."""
        yield (stellen := list(range(len(rufe))))
        # A lookup must not pass a write, and without --frei either of two tools may be one.
        if not self._regeln.frei and len({aufruf.name for aufruf in aufrufe}) > 1:
            return
        lose = [s for s in stellen if not self._regeln.ist_frei(aufrufe[s].name)]
        for antwort in (a for g in self._geschichten for a in g.antworten.values()):
            if all(rufe[stelle].form in antwort for stelle in lose):
                geordnete = iter(sorted(lose, key=lambda s: antwort.index(rufe[s].form)))
                yield [next(geordnete) if stelle in lose else stelle for stelle in stellen]

    def schlage_nach(self, aufrufe: Sequence[Aufruf], gestellt: int) -> list[Fund | None]:
        """For the calls of one answer. After one without a result, nobody knows the state."""
        rufe = [_Ruf.von(aufruf, self._regeln) for aufruf in aufrufe]
        funde: list[Fund | None] = [None] * len(rufe)
        folgen = self._reihenfolgen(aufrufe, rufe)
        ganze = (f for f in folgen if self._gehen_auf(map(rufe.__getitem__, f), gestellt))
        for stelle in next(ganze, range(len(rufe))):
            funde[stelle] = self._nimm(rufe[stelle], gestellt)
            if not funde[stelle]:
                break
        return funde


def _gleich(a: Eintrag, b: Eintrag) -> bool:
    return len({e and (e.text, e.gescheitert) for e in (a.ergebnis, b.ergebnis)}) == 1
