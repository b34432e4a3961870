"""Field values as people and spreadsheets write them. What is ambiguous is refused."""

import math
import re
from collections.abc import Collection
from typing import Any

from analyse.fehler import Zeilenfehler
from analyse.jsonwerte import als_text, lade

_WAHRHEIT = {
    **dict.fromkeys(("true", "yes", "ja", "wahr", "1"), True),
    **dict.fromkeys(("false", "no", "nein", "falsch", "0"), False),
}
_LEER = {"", "null", "none", "nan"}
_ZAHL = re.compile(r"[+-]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[+-]?\d+)?")
_WIE_TAUSENDER = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")
MAX_GANZZAHL = 2**31 - 1


def _ablehnung(name: str, wert: object, erwartet: str) -> Zeilenfehler:
    return Zeilenfehler(f"`{name}` must be {erwartet}, not {als_text(wert)[:60]}")


def ist_nan(wert: object) -> bool:
    return isinstance(wert, float) and math.isnan(wert)


def fehlt(wert: object) -> bool:
    return (
        wert is None or ist_nan(wert) or (isinstance(wert, str) and wert.strip().lower() in _LEER)
    )


def mit_bekannten_namen(satz: object, bekannt: Collection[str]) -> dict[str, Any]:
    """The record with its known keys in their proper spelling."""
    if not isinstance(satz, dict):
        raise Zeilenfehler(f"expected a JSON object, found {als_text(satz)[:60]}")
    felder: dict[str, Any] = {}
    for name, wert in satz.items():
        klein = name.strip().lower()
        name = klein if klein in bekannt else name
        if name in felder:
            raise Zeilenfehler(f"`{name}` is given twice, in different letter case")
        felder[name] = wert
    return felder


def text(name: str, wert: object) -> str | None:
    if wert is None or isinstance(wert, str):
        return wert
    if ist_nan(wert):
        return None
    if isinstance(wert, float):
        return str(int(wert) if wert.is_integer() else wert)
    if type(wert) is int:
        return str(wert)
    raise _ablehnung(name, wert, "text")


def _aus_text(name: str, wert: str, tausender: str) -> float:
    wert = wert.strip().lower()
    if not _ZAHL.fullmatch(wert):
        raise _ablehnung(name, wert, "a number")
    if (treffer := _WIE_TAUSENDER.fullmatch(wert)) and treffer[1] in tausender:
        raise Zeilenfehler(
            f'`{name}` is ambiguous: "{wert}" may have decimals or thousands; write a JSON number'
        )
    return float(wert.replace(",", "."))


def _menge(name: str, wert: object, einheit: str) -> float | None:
    if fehlt(wert):
        return None
    zahl = _aus_text(name, wert, tausender=",") if isinstance(wert, str) else wert
    if isinstance(zahl, bool) or not isinstance(zahl, int | float) or not 0 <= zahl <= MAX_GANZZAHL:
        raise _ablehnung(name, wert, f"a number of {einheit}")
    return float(zahl)


def sekunden(name: str, wert: object) -> float | None:
    return _menge(name, wert, "seconds")


def dollar(name: str, wert: object) -> float | None:
    return _menge(name, wert, "dollars")


def ganzzahl(name: str, wert: object) -> int | None:
    if fehlt(wert):
        return None
    zahl = _aus_text(name, wert, tausender=".,") if isinstance(wert, str) else wert
    ist_zahl = not isinstance(zahl, bool)
    if not (ist_zahl and isinstance(zahl, int | float) and abs(zahl) <= MAX_GANZZAHL) or zahl % 1:
        raise _ablehnung(name, wert, "a whole number")
    return int(zahl)


def wahrheit(name: str, wert: object) -> bool | None:
    if fehlt(wert):
        return None
    if (wort := str(wert).strip().lower().removesuffix(".0")) not in _WAHRHEIT:
        raise _ablehnung(name, wert, "true or false")
    return _WAHRHEIT[wort]


def struktur(name: str, wert: object) -> Any:
    """A list or an object, also where it was saved as JSON text."""
    if fehlt(wert):
        return None
    try:
        gelesen = lade(wert) if isinstance(wert, str) else wert
    except ValueError:
        gelesen = None
    if not isinstance(gelesen, list | dict):
        raise _ablehnung(name, wert, "a JSON list or object")
    return gelesen


def wert_oder_text(name: str, wert: object) -> Any:
    """Any value. Text that starts like a JSON list or object was saved as one."""
    if isinstance(wert, str) and wert.lstrip().startswith(("{", '["', "[{", "[]")):
        return struktur(name, wert)
    return None if wert == "" or ist_nan(wert) else wert
