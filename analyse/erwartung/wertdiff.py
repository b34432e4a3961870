"""Where two JSON values differ, in words. deepdiff is slow: use this only for what is shown."""

import json
import unicodedata
from collections.abc import Sequence
from typing import Any

from msgspec import UNSET, Struct

from analyse.jsonwerte import als_text, ist_gleich

_MAX_WERT = 160
_OHNE_WERTE = {
    "geaendert": "differs",
    "fehlt": "absent",
    "zuviel": "added",
    "verboten": "forbidden",
    "war_unlesbar": "now readable",
    "ist_unlesbar": "unreadable",
}


def _ausschnitt(text: str, ab: int = 0) -> str:
    if len(text) <= _MAX_WERT:
        return text
    rest = text[ab + _MAX_WERT :]
    return ("..." if ab else "") + text[ab : ab + _MAX_WERT] + ("..." if rest else "")


def werttext(wert: Any, ganz: bool = False) -> str:
    text = "(absent)" if wert is UNSET else als_text(wert)
    return text if ganz else _ausschnitt(text)


def gleicher_anfang(a: str, b: str) -> int:
    """The number of characters before the first that differs."""
    return next((n for n, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), 0)


def _wie_zu_sehen(text: str) -> str:
    return "".join(z for z in unicodedata.normalize("NFKC", text) if z.isprintable())


def werttexte(alt: Any, neu: Any, ganz: bool = False) -> list[str]:
    """Long values are shown from just before where they part, and look-alikes are spelled out."""
    a, b = werttext(alt, True), werttext(neu, True)
    if a != b and _wie_zu_sehen(a) == _wie_zu_sehen(b):
        a, b = json.dumps(alt), json.dumps(neu)
    gemeinsam = gleicher_anfang(a, b)
    ab = gemeinsam - 20 if gemeinsam > _MAX_WERT // 2 else 0
    return [text if ganz else _ausschnitt(text, ab) for text in (a, b)]


def pfeil(alt: Any, neu: Any, ganz: bool = False) -> str:
    return " -> ".join(werttexte(alt, neu, ganz))


class Unterschied(Struct, dict=True):
    """`art` is geaendert, fehlt, zuviel, verboten, werkzeug, war_unlesbar or ist_unlesbar.

    A side that has no value is left out.
    """

    pfad: str
    art: str
    alt: Any = UNSET
    neu: Any = UNSET
    # The path down to the first key; those below may be data. No field, to stay out of the JSON.
    oberster_pfad = ""

    def als_text(self, ganz: bool = False) -> str:
        if self.art == "werkzeug":
            return f"tool: {self.alt} -> {self.neu}"
        if self.alt is UNSET and self.neu is UNSET:
            return f"{self.pfad}: {_OHNE_WERTE[self.art]}"
        if self.art == "verboten":
            return f"{self.pfad}: forbidden, yet called with {werttext(self.neu, ganz)}"
        if self.art == "war_unlesbar":
            return f"{self.pfad}: (unreadable) -> {werttext(self.neu, ganz)}"
        if self.art == "ist_unlesbar":
            return f"{self.pfad}: {werttext(self.alt, ganz)} -> (unreadable)"
        return f"{self.pfad}: {pfeil(self.alt, self.neu, ganz)}"


def _pfad(wurzel: str, schritte: Sequence[str | int]) -> str:
    teile = (f"[{schritt}]" if isinstance(schritt, int) else f".{schritt}" for schritt in schritte)
    return (wurzel + "".join(teile)).removeprefix(".")


def _unterschied(wurzel: str, art: str, ebene: Any) -> Unterschied:
    alt, neu, schritte = ebene.t1, ebene.t2, list[str | int]()
    # deepdiff's own path refuses keys that it cannot quote.
    while (ebene := ebene.up) is not None:
        schritte.insert(0, (ebene.t1_child_rel or ebene.t2_child_rel).param)
    if art.endswith("_removed"):
        unterschied = Unterschied(_pfad(wurzel, schritte), "fehlt", alt=alt)
    elif art.endswith("_added"):
        unterschied = Unterschied(_pfad(wurzel, schritte), "zuviel", neu=neu)
    else:
        unterschied = Unterschied(_pfad(wurzel, schritte), "geaendert", alt, neu)
    unterschied.oberster_pfad = _pfad(wurzel, schritte[:1])
    return unterschied


def unterschiede(alt: Any, neu: Any, wurzel: str = "") -> list[Unterschied]:
    if ist_gleich(alt, neu):
        return []
    from deepdiff import DeepDiff

    baum = DeepDiff(
        alt,
        neu,
        view="tree",
        threshold_to_diff_deeper=0,
        ignore_private_variables=False,
        zip_ordered_iterables=True,
    )
    alle = (_unterschied(wurzel, art, ebene) for art, ebenen in baum.items() for ebene in ebenen)
    return sorted((u for u in alle if not ist_gleich(u.alt, u.neu)), key=lambda u: u.pfad)
