"""Finds values in a text, however deep in JSON strings, so that replacing them keeps it valid."""

import json
import re
from array import array
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, cached_property, partial
from typing import Any

from msgspec import Struct

from analyse.jsonwerte import lade, schreibe

_SURROGATPAAR = r"u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}"
_ESCAPE = re.compile(rf'\\(?:{_SURROGATPAAR}|u[0-9a-fA-F]{{4}}|["\\/bfnrt])')
_ZEICHEN = re.compile(rf"{_ESCAPE.pattern}|.", re.DOTALL)
# The closing quote may be missing, since an answer may be cut.
_LITERAL = re.compile(r'"((?:[^"\\\n]++|\\.)*+)"?')
_SKALAR = re.compile(r'(?:"\s*:|[,\[=])\s*(-?\d[\d.]*|true|false|null)(?=\s*[,}\])])')
_HALBES_ESCAPE = re.compile(r"\\+(?:u[0-9a-fA-F]{,3})?\Z")
_MASKIERTER_BUCHSTABE = re.compile(r"\\u00[3-7]")
_UMFELD = 64
# A shorter value is found only as a word of its own.
KURZ = 8
_KODIERBAR = re.compile(r"[^A-Za-z0-9]")
_MAX_TIEFE = 7  # of the messages and their parts in a line


class Stelle(Struct, frozen=True):
    von: int
    bis: int
    ersatz: str
    wert: str = ""  # the one that was searched for


@cache
def _zeichen(escape: str) -> str:
    return str(json.loads(f'"{escape}"'))


def _auch_kodiert(treffer: re.Match[str]) -> str:
    """Encoders differ in what they percent-encode and in the case of the digits."""
    kodiert = "".join(f"%{byte:02x}" for byte in treffer[0].encode(errors="replace"))
    woertlich = "[ +]" if treffer[0] == " " else re.escape(treffer[0])
    return f"(?:(?i:{kodiert})|{woertlich})"


def _muster(wert: str) -> str:
    muster = _KODIERBAR.sub(_auch_kodiert, wert)
    return rf"(?<![\w\\-]){muster}(?![\w-])" if len(wert) < KURZ else muster


class Suche:
    def __init__(self, ersatz: Mapping[str, str]) -> None:
        self.werte, self._ersatz = sorted(ersatz, key=len, reverse=True), ersatz
        # Letters and digits are what no encoder changes.
        self._spuren = [sorted(_KODIERBAR.split(w), key=len, reverse=True) for w in self.werte]

    def ahnt(self, text: str) -> bool:
        for spur in self._spuren:
            if spur[0] in text and all(map(text.__contains__, spur)):
                return True
        return bool(self.werte) and "u00" in text and bool(_MASKIERTER_BUCHSTABE.search(text))

    @cached_property
    def _suchmuster(self) -> re.Pattern[str]:
        # The empty groups tell which value it was.
        return re.compile("|".join(f"{_muster(wert)}()" for wert in self.werte))

    def _woertliche_stellen(self, text: str, ab: int, ende: int) -> Iterator[Stelle]:
        """What stands outside of strings, or in prose whose quotes only look like one."""
        for treffer in self._suchmuster.finditer(text, ab, ende):
            (von, bis), wert = treffer.span(), self.werte[(treffer.lastindex or 1) - 1]
            nahe = max(von - _UMFELD, ab)
            skalare = _SKALAR.finditer(text, max(von - _UMFELD, 0), bis + _UMFELD)
            if skalar := next((s for s in skalare if s.start(1) <= von and bis <= s.end(1)), None):
                # A bare number has to become a string.
                stelle = Stelle(*skalar.span(1), json.dumps(self._ersatz[wert]), wert)
            else:
                davor = _HALBES_ESCAPE.search(text, nahe, von)
                stelle = Stelle(davor.start() if davor else von, bis, self._ersatz[wert], wert)
            if von >= ab:
                yield stelle
                ab = stelle.bis

    def _innerhalb(self, text: str, von: int, bis: int) -> Iterator[Stelle]:
        stellen = list(self.stellen(_ESCAPE.sub(lambda e: _zeichen(e[0]), text[von:bis])))
        if stellen:
            orte = array("I", map(re.Match.start, _ZEICHEN.finditer(text, von, bis)))
            orte.append(bis)
            for stelle in stellen:
                ersatz = json.dumps(stelle.ersatz)[1:-1]
                yield Stelle(orte[stelle.von], orte[stelle.bis], ersatz, stelle.wert)

    def stellen(self, text: str) -> Iterator[Stelle]:
        """In order, and without overlaps."""
        if not self.ahnt(text):
            return
        ab = 0
        for literal in _LITERAL.finditer(text):
            for stelle in self._innerhalb(text, *literal.span(1)) if self.ahnt(literal[1]) else ():
                yield from self._woertliche_stellen(text, ab, stelle.von)
                yield stelle
                ab = stelle.bis
        yield from self._woertliche_stellen(text, ab, len(text))

    def ersetze_in(self, wert: Any, tiefe: int = 0) -> Any:
        """A text or any JSON value. JSON within a text stays valid."""
        if isinstance(wert, str):
            return ersetze(wert, self.stellen(wert)) if self.ahnt(wert) else wert
        if wert is None or not self.werte:
            return wert
        weiter = partial(self.ersetze_in, tiefe=tiefe + 1)
        if isinstance(wert, dict) and tiefe < _MAX_TIEFE:
            return {weiter(name): weiter(teil) for name, teil in wert.items()}
        if isinstance(wert, list) and tiefe < _MAX_TIEFE:
            return [weiter(teil) if self.ahnt(schreibe(teil).decode()) else teil for teil in wert]
        stellen = list(self.stellen(text := schreibe([wert]).decode()))
        return lade(ersetze(text, stellen))[0] if stellen else wert


def ersetze(text: str, stellen: Iterable[Stelle]) -> str:
    teile, ab = list[str](), 0
    for stelle in stellen:
        teile += text[ab : stelle.von], stelle.ersatz
        ab = stelle.bis
    return "".join([*teile, text[ab:]])
