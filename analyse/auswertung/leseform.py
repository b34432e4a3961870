"""A JSON value for people, so that commands, patches and files read as they were written.

What stands beside a name or a dash is JSON. Below it is a text as it is, or the value's parts.
"""

from contextlib import suppress
from typing import Any

from analyse.fehler import Zeilenfehler
from analyse.grenzen import pruefe_tiefe
from analyse.jsonwerte import als_text
from analyse.protokoll.format import objekt_in

_MAX_ZEILE = 100
# The records of a list are compared best on a line each.
_MAX_EINTRAG = 200


def leseform(wert: Any, platz: int = _MAX_ZEILE) -> str:
    """JSON, if that is short and has no escapes. Anything else starts with a line break."""
    kurz = als_text(wert)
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
    """A tool may wrap the lines that it printed in a JSON object."""
    with suppress(Zeilenfehler):
        if "\\n" in text and (objekt := objekt_in(text)):
            pruefe_tiefe(objekt)
            return leseform(objekt).removeprefix("\n")
    return text
