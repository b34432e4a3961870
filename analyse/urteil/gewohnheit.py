"""At which calls an application ends its rounds, as a whole run shows."""

from collections import Counter
from collections.abc import Iterable

from analyse.begriffe import Fortgang
from analyse.urteil.runde import BeurteilteRunde

# By a call to these, pydantic-ai and smolagents hand over their result.
_SCHLUSSWERKZEUGE = ("final_result", "final_answer")


def offenes_ende(runde: BeurteilteRunde) -> str | None:
    """The tool that it ends in, unless a plan or an import says that nothing was to follow."""
    letzter = runde.eigene[-1]
    geplant = runde.je_zug or letzter.zuege_soll or letzter.fortgang is Fortgang.BEENDET
    return letzter.versuche[-1].name if letzter.versuche and not geplant else None


class Gewohnheit:
    """Tells an application that stops at a call from a recording that stopped there."""

    def __init__(self, runden: Iterable[BeurteilteRunde]) -> None:
        self._fortgesetzte, self._enden = set[str](), Counter[str | None]()
        self._ruft_auf = False
        for runde in runden:
            self._ruft_auf |= bool(runde.werkzeuge)
            self._fortgesetzte.update(v.name for s in runde.schritte[:-1] for v in s.versuche)
            self._enden[offenes_ende(runde)] += 1

    def hoert_auf_bei(self, werkzeug: str) -> bool:
        if not self._fortgesetzte or werkzeug.startswith(_SCHLUSSWERKZEUGE):
            return True
        return werkzeug not in self._fortgesetzte and self._enden[werkzeug] > 1

    def endet_bei(self, werkzeug: str) -> bool:
        """The same, unless the run has no call that could tell."""
        return (self._ruft_auf or werkzeug.startswith(_SCHLUSSWERKZEUGE)) and self.hoert_auf_bei(
            werkzeug
        )

    def reisst_ab(self, runde: BeurteilteRunde) -> bool:
        ende = offenes_ende(runde)
        return ende is not None and not self.hoert_auf_bei(ende)
