"""The shapes in which a call is written as JSON, and the strict reading of its arguments."""

from typing import Any

from analyse.begriffe import Aufruf, Bruch, Fragment, Lesung, Rohaufruf
from analyse.fehler import Zeilenfehler
from analyse.grenzen import MAX_AUFRUFE, ZU_VIELE, pruefe_tiefe
from analyse.jsonwerte import als_text, lade_strikt, ursache
from analyse.protokoll.felder import mit_bekannten_namen

NAMENSFELDER = ("name", "tool_name")
ARGUMENTFELDER = ("arguments", "parameters", "args", "argumente")
HUELLEN = ("function", "function_call", "tool_call")
_BEIWERK = ("id", "type", "index", "tool_call_id")
_FELDER = frozenset(NAMENSFELDER + ARGUMENTFELDER + HUELLEN + _BEIWERK)
_MIT_KENNUNG = {"name", "arguments", "id"}
KAPUTT = Fragment(kaputt=True)


class Aufruffehler(Exception):
    """A call is unreadable. `stelle` counts from the start of the text that was being read."""

    def __init__(self, grund: str, stelle: int = 0, fragment: Fragment | None = None) -> None:
        self.grund = grund
        self.stelle = stelle
        self.fragment = fragment

    def mit(self, fragment: Fragment | None) -> "Aufruffehler":
        """The same, with what had been read of the call. Broken syntax says more."""
        return Aufruffehler(self.grund, self.stelle, self.fragment or fragment)


def ohne_huelle(objekt: dict[str, Any]) -> dict[str, Any]:
    """The call inside OpenAI's `{"function": ...}` and its kin."""
    if "name" not in objekt:
        for huelle in HUELLEN:
            if isinstance(kern := objekt.get(huelle), dict):
                return kern
    return objekt


def rohaufruf(objekt: dict[str, Any]) -> Rohaufruf:
    kern = ohne_huelle(objekt)
    name = kern.get("name", kern.get("tool_name"))
    for feld in ARGUMENTFELDER:
        if feld in kern:
            return Rohaufruf(name, kern[feld])
    return Rohaufruf(name, None)


def gespeicherter_aufruf(wert: object) -> Rohaufruf:
    """A call in a file, where a misspelt key must not pass for a call without arguments."""
    if isinstance(wert, Aufruf):
        return Rohaufruf(wert.name, wert.arguments)
    if isinstance(wert, dict):
        # A shortcut: most calls are spelled just so.
        if len(wert) == 2 and "name" in wert and "arguments" in wert:
            return Rohaufruf(wert["name"], wert["arguments"])
        if wert.keys() == _MIT_KENNUNG:
            return Rohaufruf(wert["name"], wert["arguments"], wert["id"] and str(wert["id"]))
        kern = mit_bekannten_namen(ohne_huelle(mit_bekannten_namen(wert, _FELDER)), _FELDER)
        if kern.keys() <= _FELDER or not kern.keys().isdisjoint(ARGUMENTFELDER):
            return rohaufruf(kern)
    elif isinstance(wert, list | tuple) and len(wert) == 2 and isinstance(wert[0], str):
        return Rohaufruf(*wert)
    raise Zeilenfehler(f'expected a call {{"name", "arguments"}}, found {als_text(wert)[:60]}')


def gespeicherte_aufrufe(wert: object) -> tuple[Rohaufruf, ...]:
    if isinstance(wert, list | tuple) and not (wert and isinstance(wert[0], str)):
        return tuple(map(gespeicherter_aufruf, wert))
    return (gespeicherter_aufruf(wert),) if wert else ()


def lies_argumente(wert: Any) -> dict[str, Any]:
    # Twice, because a native call's text may itself hold string-encoded arguments.
    for _ in range(2):
        if not isinstance(wert, str):
            break
        try:
            wert = lade_strikt(wert) if wert.strip() else None
        except ValueError as fehler:
            grund = ursache(fehler)
            stelle = len(wert) if grund.startswith("unterminated") else getattr(fehler, "pos", 0)
            raise Aufruffehler(f"the arguments are not valid JSON: {grund}", stelle) from None
    if wert is None:
        return {}
    if not isinstance(wert, dict):
        raise Aufruffehler("the arguments are not an object")
    pruefe_tiefe(wert)
    return wert


def lies_aufruf(roh: Rohaufruf) -> Aufruf:
    if not (isinstance(roh.name, str) and roh.name):
        raise Aufruffehler("the call has no name")
    return Aufruf(roh.name, lies_argumente(roh.arguments))


def lies_aufrufe(rohe: tuple[Rohaufruf, ...], dialekt: str | None) -> Lesung:
    if len(rohe) > MAX_AUFRUFE:
        raise Zeilenfehler(ZU_VIELE)
    aufrufe, bruch, raeume = [], None, {}
    for nummer, roh in enumerate(rohe):
        try:
            aufrufe.append(lies_aufruf(roh))
            if roh.namensraum:
                raeume[len(aufrufe) - 1] = roh.namensraum
        except Aufruffehler as fehler:
            bruch = bruch or Bruch(fehler.grund, fehler.stelle, nummer)
    return Lesung(tuple(aufrufe), bruch, dialekt, namensraeume=raeume or None)
