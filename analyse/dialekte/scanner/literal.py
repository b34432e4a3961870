"""Nested values in a syntax other than JSON: the brackets and commas that all of them share."""

import math
import re
from collections.abc import Callable, Iterator
from typing import Any

from analyse.begriffe import Fragment
from analyse.dialekte.form import Text
from analyse.dialekte.scanner.jsonwert import zu_tief
from analyse.grenzen import MAX_TIEFE
from analyse.protokoll.aufrufe import KAPUTT, Aufruffehler

_WORT = re.compile(r"(?:[Tt]rue|[Ff]alse|None|null)\b")
_WOERTER = {"true": True, "false": False, "none": None, "null": None}
_ZAHL = re.compile(r"[+-]? ?(?:\d[\d_]*+\.?[\d_]*+|\.\d[\d_]*+)(?:[eE][+-]?\d++)?")


class Literalleser:
    """A cursor. A subclass says how strings and keys are written."""

    komma_am_ende = False

    def __init__(self, text: Text, stelle: int) -> None:
        self.text = text
        self.inhalt = text.inhalt
        self.stelle = self._start = stelle

    def zeichenkette(self) -> str | None:
        raise NotImplementedError

    def schluessel(self, tiefe: int) -> str:
        raise NotImplementedError

    def fehler(self, grund: str) -> Aufruffehler:
        am_ende = self.stelle >= self.text.letztes_stueck
        return Aufruffehler(grund, self.stelle, None if am_ende else KAPUTT)

    def nimm(self, zeichen: str) -> bool:
        self.stelle = self.text.nach_leerraum(self.stelle)
        if gefunden := self.inhalt.startswith(zeichen, self.stelle):
            self.stelle += len(zeichen)
        return gefunden

    def verlange(self, zeichen: str) -> None:
        if not self.nimm(zeichen):
            raise self.fehler(f"expected '{zeichen}'")

    def passend(self, muster: re.Pattern[str]) -> re.Match[str] | None:
        self.stelle = self.text.nach_leerraum(self.stelle)
        if treffer := muster.match(self.inhalt, self.stelle):
            self.stelle = treffer.end()
        return treffer

    def elemente(self, schluss: str) -> Iterator[None]:
        """Stops once before each element of a comma-separated sequence."""
        if self.nimm(schluss):
            return
        while True:
            yield
            if self.nimm(schluss):
                return
            if not self.nimm(","):
                raise self.fehler(f"expected ',' or '{schluss}'")
            if self.komma_am_ende and self.nimm(schluss):
                return

    def argumente(
        self, name: str, schluss: str, lies_schluessel: Callable[[dict[str, Any]], str]
    ) -> dict[str, Any]:
        """A call's, behind its opening bracket. `lies_schluessel` gets those before."""
        werte: dict[str, Any] = {}
        offen = None
        try:
            for _ in self.elemente(schluss):
                offen = None
                offen = lies_schluessel(werte)
                # Of a key that comes again, the earlier value must not pass for the finished one.
                werte.pop(offen, None)
                werte[offen] = self.wert(2)
        except Aufruffehler as fehler:
            # Before the comma, a number could go on, and '' could open a longer string.
            if offen is not None and werte.get(offen) and not isinstance(werte[offen], int | float):
                offen = None
            fertige = {
                schluessel: wert for schluessel, wert in werte.items() if schluessel != offen
            }
            begonnen = fertige if werte or offen else None
            raise fehler.mit(Fragment(name, begonnen, offen)) from None
        return werte

    def objekt(self, tiefe: int) -> dict[str, Any]:
        paare = {}
        for _ in self.elemente("}"):
            name = self.schluessel(tiefe)
            self.verlange(":")
            paare[name] = self.wert(tiefe + 1)
        return paare

    def wert(self, tiefe: int) -> Any:
        if (kette := self.zeichenkette()) is not None:
            return kette
        if tiefe > MAX_TIEFE and self.inhalt.startswith(("[", "{", "("), self.stelle):
            raise zu_tief(self.inhalt, self._start)
        if self.nimm("["):
            return [self.wert(tiefe + 1) for _ in self.elemente("]")]
        if self.nimm("{"):
            return self.objekt(tiefe)
        return self.sonstiger_wert(tiefe)

    def sonstiger_wert(self, tiefe: int) -> Any:
        if wort := self.passend(_WORT):
            return _WOERTER[wort[0].lower()]
        if not (zahl := self.passend(_ZAHL)):
            raise self.fehler("expected a literal value")
        ziffern = zahl[0].replace(" ", "")
        try:
            if ziffern.lstrip("+-").replace("_", "").isdecimal():
                return int(ziffern, 0)
            if math.isfinite(wert := float(ziffern)):
                return wert
        except ValueError:
            pass
        raise Aufruffehler("not a valid number", zahl.start())
