"""A JSON value for people, so that commands, patches and files read as they were written.

What stands beside a name or a dash is JSON. Below it is a text as it is, or the value's parts.
"""

import json
from typing import Any

from msgspec import Struct

from analyse.fehler import Zeilenfehler
from analyse.grenzen import pruefe_tiefe
from analyse.jsonwerte import als_text

_MAX_ZEILE = 100
# The records of a list are compared best on a line each.
_MAX_EINTRAG = 200


class _Zahl(Struct, frozen=True):
    """As it was written, since a float would make 1.1 of 1.10, and round a long one."""

    text: str


class _Name(str):
    """Equal only to itself, so that an object keeps a key that it has twice."""

    __eq__, __hash__ = object.__eq__, object.__hash__


_lies_woertlich = json.JSONDecoder(
    object_pairs_hook=lambda paare: {_Name(name): wert for name, wert in paare},
    parse_int=_Zahl,
    parse_float=_Zahl,
).decode


def _zeile(wert: Any) -> str:
    if isinstance(wert, dict):
        return "{" + ", ".join([f"{als_text(n)}: {_zeile(teil)}" for n, teil in wert.items()]) + "}"
    if isinstance(wert, list):
        return f"[{', '.join(map(_zeile, wert))}]"
    return wert.text if isinstance(wert, _Zahl) else als_text(wert)


def leseform(wert: Any, platz: int = _MAX_ZEILE) -> str:
    """JSON, if that is short and has no escapes. Anything else starts with a line break."""
    kurz = _zeile(wert)
    if len(kurz) <= platz and "\\" not in kurz:
        return kurz
    if isinstance(wert, dict):
        return "".join(
            f"\n{benannt(f'{als_text(name)[1:-1]}:', teil)}" for name, teil in wert.items()
        )
    if isinstance(wert, list):
        teile = [benannt("-", teil, _MAX_EINTRAG) for teil in wert]
        # Many numbers or words would make a long column.
        flach = not any(teil.startswith(("-\n", "- {", "- [")) for teil in teile)
        return kurz if flach else "\n" + "\n".join(teile)
    return f"\n{wert}" if isinstance(wert, str) and not wert.isspace() else kurz


def benannt(name: str, wert: Any, platz: int = _MAX_ZEILE) -> str:
    text = leseform(wert, platz)
    return name + text.replace("\n", "\n  ") if text.startswith("\n") else f"{name} {text}"


def ergebnisform(text: str) -> str:
    """JSON is decoded and indented, unless it reads well as it is, as a file's lines do."""
    rumpf = text.strip()
    if "\\" not in rumpf and ("\n" in rumpf or not rumpf.startswith(("{", "["))):
        return text
    try:
        pruefe_tiefe(wert := _lies_woertlich(rumpf))
    except (ValueError, RecursionError, Zeilenfehler):
        return text
    return ergebnisform(wert) if isinstance(wert, str) else leseform(wert).removeprefix("\n")
