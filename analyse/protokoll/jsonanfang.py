"""What is finished of a call in JSON that breaks off. It is never taken for the call itself."""

import json
import re
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from analyse.begriffe import Aufruf, Fragment
from analyse.jsonwerte import STRIKT, lade
from analyse.protokoll.aufrufe import (
    ARGUMENTFELDER,
    HUELLEN,
    NAMENSFELDER,
    Aufruffehler,
    lies_aufruf,
    rohaufruf,
)

_TRENNER = re.compile(r"\s*+[:,]?\s*+")
_NACH_EINER_ZAHL = re.compile(r"[\s,}\]]")
_OFFENE_KETTE = re.compile(r'"(?:[^"\\\x00-\x1f]++|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*+')
# The start of `true`, of a number's fraction or exponent, or of an escape.
_HALBES_WORT = re.compile(r"\s*+(?:tr?u?|fa?l?s?|nu?l?|[-.]|[eE][+-]?|\\?u[0-9a-fA-F]{0,4}|\\)?\Z")
_MAX_HUELLEN = 3


class _Anfang(Struct, frozen=True):
    """The finished members of an object or a list, and the text from the open one's value on."""

    fertig: dict[Any, Any]
    offen: Any = None
    rest: str = ""


def _wert(text: str, stelle: int) -> tuple[Any, int]:
    """With the place of the next token. A number at the very end could go on."""
    wert, ende = STRIKT.raw_decode(text, stelle)
    if type(wert) in (int, float) and not _NACH_EINER_ZAHL.match(text, ende):
        raise ValueError(wert)
    return wert, trenner.end() if (trenner := _TRENNER.match(text, ende)) else ende


def _anfang(text: str) -> _Anfang:
    """`text` starts with a bracket. A list's members go by their indices."""
    fertig: dict[Any, Any] = {}
    stelle = len(text) - len(text[1:].lstrip())
    while True:
        offen: Any = None
        try:
            offen, stelle = _wert(text, stelle) if text[0] == "{" else (len(fertig), stelle)
            fertig[offen], stelle = _wert(text, stelle)
        except (ValueError, TypeError, RecursionError):
            return _Anfang(fertig, offen if isinstance(offen, str | int) else None, text[stelle:])


def _kettenanfang(rest: str) -> str:
    kette = _OFFENE_KETTE.match(rest)
    return lade(kette[0] + '"') if kette else ""


def ist_kaputt(text: str) -> bool:
    """Whether this starts as JSON and goes wrong before its end, so that no more text mends it."""
    try:
        STRIKT.decode(text)
    except json.JSONDecodeError as fehler:
        offen = fehler.msg.startswith("Unterminated") or _HALBES_WORT.match(text, fehler.pos)
        return text.startswith(("{", "[")) and not offen
    except (ValueError, RecursionError):
        pass
    return False


def argumentanfang(name: str | None, text: str) -> Fragment:
    """From the arguments' text, which may be a string that holds them."""
    if (text := text.lstrip()).startswith('"'):
        text = _kettenanfang(text).lstrip()
    if not text.startswith("{"):
        return Fragment(name)
    anfang = _anfang(text)
    return Fragment(name, anfang.fertig, anfang.offen, kaputt=ist_kaputt(text))


def ganze_aufrufe(objekte: list[Any]) -> tuple[Aufruf, ...]:
    try:
        return tuple(lies_aufruf(rohaufruf(o)) for o in objekte if isinstance(o, dict))
    except Aufruffehler:
        return ()


def hinter(ganze: tuple[Aufruf, ...], fragment: Fragment | None) -> Fragment | None:
    """Where no call has begun behind whole ones, there need be no next."""
    if fragment:
        return replace(fragment, davor=ganze + fragment.davor)
    return Fragment(ganze[-1].name, ganze[-1].arguments, davor=ganze[:-1]) if ganze else None


def aufrufanfang(text: str, name_als_schluessel: bool = False, tiefe: int = 0) -> Fragment | None:
    """From the text of a call object, or of a list of them. None if no call has begun."""
    if not text.startswith(("{", "[")) or tiefe > _MAX_HUELLEN:
        return None
    anfang = _anfang(text)
    if text[0] == "[" or anfang.offen in ("tool_calls", *HUELLEN):
        ganze = list(anfang.fertig.values()) if text[0] == "[" else []
        if name_als_schluessel:
            ganze = list(map(als_aufrufobjekt, ganze))
        fragment = aufrufanfang(anfang.rest, name_als_schluessel, tiefe + 1)
        return hinter(ganze_aufrufe(ganze), fragment)
    if name_als_schluessel and not anfang.fertig and anfang.offen not in NAMENSFELDER:
        return argumentanfang(anfang.offen, anfang.rest)
    roh = rohaufruf(anfang.fertig)
    name = roh.name if isinstance(roh.name, str) else None
    if anfang.offen in ARGUMENTFELDER:
        return argumentanfang(name, anfang.rest)
    argumente = roh.arguments if isinstance(roh.arguments, dict) else None
    if anfang.offen in NAMENSFELDER:
        return Fragment(_kettenanfang(anfang.rest), argumente, name_offen=True)
    return Fragment(name, argumente)


def als_aufrufobjekt(wert: Any) -> Any:
    """From an object whose only key is the name."""
    if isinstance(wert, dict) and len(wert) == 1:
        ((name, argumente),) = wert.items()
        return {"name": name, "arguments": argumente}
    return wert
