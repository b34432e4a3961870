"""Python calls with keyword arguments and literal values.

Python's own parser cannot serve: it rejects hyphens in names and keys such as `from`, and it
cannot say where a call ends inside prose.
"""

import re
import unicodedata
from typing import Any

from analyse.begriffe import Aufruf
from analyse.dialekte.form import NAME, Fund, Text
from analyse.dialekte.scanner.literal import Literalleser
from analyse.protokoll.aufrufe import KAPUTT, Aufruffehler
from analyse.protokoll.jsonanfang import hinter

AUFRUF = rf"(?=(?:\[\s*+)?{NAME}\()"

_KOPF = re.compile(rf"(?:default_api\.)?({NAME})\(")
_NAECHSTER = re.compile(rf"[\s,;]*+(?={NAME}\()")
_DRUCK = re.compile(rf"print\((?=\s*+{NAME}\()")
_SCHLUESSELWORT = re.compile(r"([\w$@][\w.\-$]*+)\s*+=(?!=)")
_ANFUEHRUNG = re.compile(r"""([rRuU]?)("{3}|'{3}|"|')""")
_RUMPF = {
    **{z: re.compile(rf"(?:[^{z}\\\n]++|\\.)*+", re.DOTALL) for z in "\"'"},
    **{z * 3: re.compile(rf"(?:[^{z}\\]++|\\.|{z}(?!{z}{z}))*+", re.DOTALL) for z in "\"'"},
}
_ESCAPE = re.compile(r"\\(x\w{0,2}|u\w{0,4}|U\w{0,8}|[0-7]{1,3}|N\{[^}]{1,99}\}|.)", re.DOTALL)
_EINFACH = dict(zip("\n\\'\"abfnrtv", ["", *"\\'\"\a\b\f\n\r\t\v"], strict=True))


def _zeichen(escape: re.Match[str]) -> str:
    folge = escape[1]
    if laenge := {"x": 3, "u": 5, "U": 9}.get(folge[0]):
        if len(folge) != laenge:
            raise ValueError(folge)
        return chr(int(folge[1:], 16))
    if folge[0] in "01234567":
        return chr(int(folge, 8))
    if folge.startswith("N{"):
        return unicodedata.lookup(folge[2:-1])
    return _EINFACH.get(folge, escape[0])


def _ohne_escapes(rumpf: str) -> str:
    text = _ESCAPE.sub(_zeichen, rumpf)
    # Models write emoji as JSON does, in two halves.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")


class Pythonleser(Literalleser):
    komma_am_ende = True

    def __init__(self, text: Text, stelle: int) -> None:
        super().__init__(text, stelle)
        self._ganze: list[Aufruf] = []

    def zeichenkette(self) -> str | None:
        if not (anfang := self.passend(_ANFUEHRUNG)):
            return None
        treffer = _RUMPF[anfang[2]].match(self.inhalt, self.stelle)
        rumpf = treffer[0] if treffer else ""
        self.stelle += len(rumpf)
        if not self.inhalt.startswith(anfang[2], self.stelle):
            raise self.fehler("unterminated string")
        self.stelle += len(anfang[2])
        try:
            return rumpf if "\\" not in rumpf or anfang[1] in ("r", "R") else _ohne_escapes(rumpf)
        except (ValueError, KeyError, OverflowError):
            raise self.fehler("invalid escape in a string") from None

    def schluessel(self, tiefe: int) -> str:
        wert = self.wert(tiefe + 1)
        if type(wert) not in (str, int, float):
            raise self.fehler("a key must be text or a number")
        return str(wert)

    def sonstiger_wert(self, tiefe: int) -> Any:
        if not self.nimm("("):
            return super().sonstiger_wert(tiefe)
        if self.nimm(")"):
            return []
        erster = self.wert(tiefe + 1)
        if self.nimm(")"):
            return erster
        self.verlange(",")
        return [erster, *[self.wert(tiefe + 1) for _ in self.elemente(")")]]

    def _schluesselwort(self, bisherige: dict[str, Any]) -> str:
        if not (wort := self.passend(_SCHLUESSELWORT)):
            raise self.fehler("expected a keyword argument")
        if wort[1] in bisherige:
            raise Aufruffehler("a keyword argument is repeated", wort.start(), KAPUTT)
        return wort[1]

    def aufruf(self) -> Aufruf:
        gedruckt = self.passend(_DRUCK)
        if not (kopf := self.passend(_KOPF)):
            raise self.fehler("expected a call")
        aufruf = Aufruf(kopf[1], self.argumente(kopf[1], ")", self._schluesselwort))
        self._ganze.append(aufruf)
        if gedruckt:
            self.verlange(")")
        return aufruf

    def _aufrufe(self) -> list[Aufruf]:
        if self.nimm("["):
            return [self.aufruf() for _ in self.elemente("]")]
        aufrufe = [self.aufruf()]
        while trenner := _NAECHSTER.match(self.inhalt, self.stelle):
            self.stelle = trenner.end()
            aufrufe.append(self.aufruf())
        return aufrufe

    def aufrufe(self) -> list[Aufruf]:
        """A list of calls, or calls that follow each other without brackets."""
        try:
            return self._aufrufe()
        except Aufruffehler as fehler:
            # Gemma's `print(` is no call.
            gedruckt = fehler.fragment and fehler.fragment.name == "print"
            fehler.fragment = hinter(tuple(self._ganze), None if gedruckt else fehler.fragment)
            raise


def python_aufrufe(text: Text, stelle: int, *schluss: str) -> Fund:
    leser = Pythonleser(text, stelle)
    aufrufe = leser.aufrufe()
    return Fund(aufrufe, text.schliesse(leser.stelle, *schluss))


def python_liste(inhalt: str) -> list[Any] | None:
    text = Text(inhalt, None)
    leser = Pythonleser(text, 0)
    try:
        wert = leser.wert(2)
    except Aufruffehler:
        return None
    return wert if isinstance(wert, list) and not inhalt[leser.stelle :].strip() else None
