"""Arguments as tagged values. They only look like XML: nothing in them is escaped."""

import re
from collections.abc import Callable
from typing import Any

from analyse.begriffe import Aufruf
from analyse.dialekte.form import ZUGENDE, Fund, Text
from analyse.dialekte.scanner.typen import nach_schema
from analyse.protokoll.aufrufe import Aufruffehler

ATTRIBUT = r"""\s++name\s*+=\s*+["']?([^"'<>\n]{1,200}?)["']?"""

Wandler = Callable[[str, re.Match[str], dict[str, Any]], Any]


def wie_im_schema(roh: str, kopf: re.Match[str], schema: dict[str, Any]) -> Any:
    return nach_schema(roh, kopf[1], schema)


class Tagleser:
    """Reads the tagged values of one call, up to its closing marker.

    `kopf` is the pattern that opens a value, with the key as its first group; `beginn` is its
    fixed start. `aussen` are the closing markers of the wrappers around the call.
    """

    def __init__(
        self,
        beginn: str,
        kopf: str,
        wertende: str,
        schluss: str,
        aussen: tuple[str, ...] = (),
        wandle: Wandler = wie_im_schema,
    ) -> None:
        self._kopf = re.compile(re.escape(beginn) + kopf)
        self._wertende, self._schluss, self._wandle = wertende, schluss, wandle
        folger = "|".join(map(re.escape, (beginn, schluss, *aussen)))
        # The text may also end after the value, or part of the way into the next tag.
        ende = rf"(?:(?:{ZUGENDE})\s*+){{0,8}}\Z|<[^<>\n]{{0,40}}\Z"
        self._grenze = re.compile(rf"{re.escape(wertende)}(?=\s*+(?:{folger}|{ende}))")

    def _wert(self, text: Text, stelle: int) -> tuple[str, int]:
        if ende := self._grenze.search(text.inhalt, stelle):
            return text.inhalt[stelle : ende.start()], ende.end()
        raise Aufruffehler(f"a value is never closed by {self._wertende}", len(text.inhalt))

    def lies(self, text: Text, name: str, stelle: int) -> Fund:
        schema = text.werkzeuge.schema(name) if text.werkzeuge else {}
        argumente = {}
        while kopf := self._kopf.match(text.inhalt, stelle := text.nach_leerraum(stelle)):
            roh, stelle = self._wert(text, kopf.end())
            argumente[kopf[1]] = self._wandle(roh, kopf, schema)
        offen = not text.inhalt.startswith(self._schluss, stelle)
        return Fund([Aufruf(name, argumente)], text.schliesse(stelle, self._schluss), offen)
