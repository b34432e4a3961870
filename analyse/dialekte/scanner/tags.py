"""Arguments as tagged values. They only look like XML: nothing in them is escaped."""

import re
from collections.abc import Callable
from functools import cached_property
from typing import Any

from analyse.begriffe import Aufruf, Fragment
from analyse.dialekte.form import IM_SATZ, Fund, Text
from analyse.dialekte.scanner.jsonwert import json_argumente, kopf
from analyse.dialekte.scanner.typen import nach_schema
from analyse.grenzen import pruefe_tiefe
from analyse.jsonwerte import lade_strikt, ursache
from analyse.protokoll.aufrufe import KAPUTT, Aufruffehler

ATTRIBUT = r"""\s++name\s*+=\s*+["']?([^"'<>\n]{1,200}?)["']?"""

# From a value's text, its opening tag and the tool's schema, to the value.
Wandler = Callable[[str, re.Match[str], dict[str, Any]], Any]

_HALBES_TAG = re.compile(r"<[^<>\n]{0,40}\Z")
_namenstag = kopf(rf"{ATTRIBUT}\s*+(/?)>\s*+", "expected the tool's name")


def wie_im_schema(roh: str, tag: re.Match[str], schema: dict[str, Any]) -> Any:
    return nach_schema(roh, tag[1], schema)


def auf_eigener_zeile(roh: str, tag: re.Match[str], schema: dict[str, Any]) -> Any:
    """One line break on each side is framing."""
    umbruch = "\r\n" if roh.startswith("\r\n") else "\n"
    return wie_im_schema(roh.removeprefix(umbruch).removesuffix(umbruch), tag, schema)


def als_json(roh: str, tag: re.Match[str]) -> Any:
    """For dialects whose tag says that the value is no string."""
    try:
        wert = lade_strikt(roh)
    except ValueError as fehler:
        raise Aufruffehler(f"invalid JSON: {ursache(fehler)}", tag.end() + len(roh)) from None
    pruefe_tiefe(wert, 2)
    return wert


class Tagleser:
    """Reads the tagged values of one call, up to one of its closing markers, `schluss`.

    `kopf` is the pattern that opens a value, with the key as its first group; `beginn` is its
    fixed start. `aussen` are the closing markers of the wrappers around the call.
    """

    def __init__(
        self,
        beginn: str,
        kopf: str,
        wertende: str,
        *schluss: str,
        aussen: tuple[str, ...] = (),
        wandle: Wandler = wie_im_schema,
    ) -> None:
        self._beginn, self._kopfmuster = beginn, re.escape(beginn) + kopf
        self._wertende, self._schluss, self._wandle = wertende, schluss, wandle
        self._folger = (beginn, *schluss, *aussen)

    @cached_property
    def _kopf(self) -> re.Pattern[str]:
        return re.compile(self._kopfmuster)

    def schluessel(self, tag: re.Match[str]) -> str:
        return tag[1]

    def werkzeug(self, text: Text, name: str) -> str:
        """The tool that an element's name stands for."""
        return name

    def _endet_wert(self, text: Text, stelle: int) -> bool:
        """Whether a closing tag that ends here is the value's own, by what follows it."""
        stelle = text.nach_leerraum(stelle)
        return (
            text.inhalt.startswith(self._folger, stelle)
            or any(text.bricht_ab_in(folger, stelle) for folger in self._folger)
            or _HALBES_TAG.match(text.inhalt, stelle) is not None
        )

    def _pruefe_geschlossen(self, text: Text, von: int, bis: int, ausstehend: set[str]) -> None:
        """Where a further value opens within this one, the closing tag was that one's."""
        inhalt = text.inhalt
        letzter = inhalt.rfind(self._beginn, von, bis)
        if letzter < 0 or inhalt.find(self._wertende, letzter, bis) >= 0:
            return
        naechster = self._kopf.match(inhalt, letzter, bis)
        # A sentence may speak of such a tag, if it is not one that the call still lacks.
        im_satz = IM_SATZ.search(inhalt, max(letzter - 2, von), letzter)
        if naechster and (not im_satz or self.schluessel(naechster) in ausstehend):
            # At the very end, the closing tag may be part of a value that goes on.
            danach = text.nach_leerraum(bis + len(self._wertende))
            fragment = KAPUTT if inhalt.startswith(self._folger, danach) else None
            raise Aufruffehler(
                f"expected {self._wertende} before the next argument", letzter, fragment
            )

    def wert(self, text: Text, stelle: int, ausstehend: set[str]) -> tuple[str, int]:
        """A value's text, and the place after its closing tag."""
        ende = stelle
        while (bis := text.inhalt.find(self._wertende, ende)) >= 0:
            if self._endet_wert(text, ende := bis + len(self._wertende)):
                self._pruefe_geschlossen(text, stelle, bis, ausstehend)
                return text.inhalt[stelle:bis], ende
        raise Aufruffehler(f"a value is never closed by {self._wertende}", len(text.inhalt))

    def lies(self, text: Text, name: str, stelle: int) -> Fund:
        schema = text.werkzeuge.schema(name) if text.werkzeuge else {}
        felder = schema.get("properties")
        ausstehend = set(felder) if isinstance(felder, dict) else set()
        argumente: dict[str, Any] = {}
        schluessel = None
        try:
            while tag := self._kopf.match(text.inhalt, stelle := text.nach_leerraum(stelle)):
                ausstehend.discard(schluessel := self.schluessel(tag))
                roh, stelle = self.wert(text, tag.end(), ausstehend)
                argumente[schluessel], schluessel = self._wandle(roh, tag, schema), None
            offen = not text.inhalt.startswith(self._schluss, stelle)
            return Fund([Aufruf(name, argumente)], text.schliesse(stelle, *self._schluss), offen)
        except Aufruffehler as fehler:
            # Before half a tag, the last value's closing tag may still be a part of it.
            if schluessel is None and not text.inhalt.startswith(self._folger, stelle):
                schluessel = next(reversed(argumente), None)
            raise fehler.mit(Fragment(name, argumente, schluessel)) from None

    def lies_element(self, text: Text, _start: int, stelle: int) -> Fund:
        """A call as an element, from its attribute `name` on. Its body may also be JSON."""
        tag = _namenstag(text, stelle)
        name = self.werkzeug(text, tag[1])
        if tag[2]:
            return Fund([Aufruf(name, {})], tag.end())
        if text.inhalt.startswith("{", tag.end()):
            return json_argumente(text, name, tag.end(), *self._schluss)
        return self.lies(text, name, tag.end())
