"""Finds values in a text, however deep in JSON strings, so that replacing them keeps it valid."""

import json
import re
from array import array
from collections.abc import Iterable, Iterator
from functools import cache, cached_property

from msgspec import Struct

_ESCAPE = re.compile(r'\\(?:u[0-9a-fA-F]{4}|["\\/bfnrt])')
_ZEICHEN = re.compile(rf"{_ESCAPE.pattern}|.", re.DOTALL)
_UNICODE = re.compile(r"\\u[0-9a-fA-F]{4}")
# The closing quote may be missing, since an answer may be cut.
_LITERAL = r'"(?P<inhalt>(?:[^"\\\n]++|\\.)*+)"?'
_SKALAR = re.compile(r'(?:"\s*:|[,\[=])\s*(-?\d[\d.]*|true|false|null)(?=\s*[,}\])])')
_UMFELD = 64


class Stelle(Struct, frozen=True):
    von: int
    bis: int
    ersatz: str


@cache
def _zeichen(escape: str) -> str:
    return str(json.loads(f'"{escape}"'))


def _ohne_escapes(text: str) -> str:
    """Crude, but the same at any depth of nesting."""
    return _UNICODE.sub(lambda treffer: _zeichen(treffer[0]), text).replace("\\", "")


class Suche:
    def __init__(self, werte: Iterable[str], marke: str, als_wort: bool = False) -> None:
        self.werte = sorted(werte, key=len, reverse=True)
        self._marke, self._als_wort = marke, als_wort
        self._spuren = {_ohne_escapes(wert) for wert in self.werte}

    @cached_property
    def _muster(self) -> re.Pattern[str]:
        werte = "|".join(re.escape(wert.replace('"', "'")) for wert in self.werte)
        if self._als_wort:
            werte = rf"(?<![\w\\-])(?:{werte})(?![\w-])"
        return re.compile(f"{werte}|{_LITERAL}")

    def _ausserhalb(self, text: str, von: int, bis: int) -> Stelle:
        """A bare number has to become a string."""
        for skalar in _SKALAR.finditer(text, max(von - _UMFELD, 0), bis + _UMFELD):
            if skalar.start(1) <= von and bis <= skalar.end(1):
                return Stelle(*skalar.span(1), f'"{self._marke}"')
        return Stelle(von, bis, self._marke)

    def _innerhalb(self, text: str, von: int, bis: int) -> Iterator[Stelle]:
        stellen = list(self.stellen(_ESCAPE.sub(lambda e: _zeichen(e[0]), text[von:bis])))
        if stellen:
            orte = array("I", map(re.Match.start, _ZEICHEN.finditer(text, von, bis)))
            orte.append(bis)
            for stelle in stellen:
                yield Stelle(orte[stelle.von], orte[stelle.bis], json.dumps(stelle.ersatz)[1:-1])

    def stellen(self, text: str) -> Iterator[Stelle]:
        """In order, and without overlaps."""
        glatt = _ohne_escapes(text) if self.werte else ""
        if not any(spur in glatt for spur in self._spuren):
            return
        # A quote within a value must not be taken for the end of a string.
        maskiert = text
        for wert in self.werte:
            maskiert = maskiert.replace(wert, wert.replace('"', "'"))
        for treffer in self._muster.finditer(maskiert):
            if treffer["inhalt"] is None:
                yield self._ausserhalb(text, *treffer.span())
            else:
                yield from self._innerhalb(text, *treffer.span("inhalt"))


def ersetze(text: str, stellen: Iterable[Stelle]) -> str:
    teile, ab = list[str](), 0
    for stelle in stellen:
        teile += text[ab : stelle.von], stelle.ersatz
        ab = stelle.bis
    return "".join([*teile, text[ab:]])
