"""Llama 3, xLAM and most prompted models: call objects, bare, fenced or after `<|python_tag|>`."""

import re
from typing import Any

from analyse.begriffe import Fragment
from analyse.dialekte.form import Dialekt, Form, Fund, Text
from analyse.dialekte.scanner.jsonwert import (
    LISTE,
    als_aufrufe,
    fragment_vor,
    json_wert,
    klammerende,
)
from analyse.protokoll.aufrufe import ARGUMENTFELDER, Aufruffehler, ohne_huelle, rohaufruf
from analyse.protokoll.jsonanfang import aufrufanfang, ganze_aufrufe, hinter

_SCHLUESSEL = r"""(?=\s*+(?:"[\w$ -]{1,64}"|'[\w$ -]{1,64}'|name)\s*+:)"""
_NAECHSTES = re.compile(r"\s*+[;,]\s*+(?=\{)|\s*+(?=\{\s*+\")")
_NAMENSFELD = re.compile(r"""["'{\s](?:tool_)?name["']?\s*+:\s*+["']([^"'\n]{1,200})["']""")
_ARGUMENTFELD = re.compile(rf"""["'\s](?:{"|".join(ARGUMENTFELDER)})["']?\s*+:""")
_ARGUMENTOBJEKT = re.compile(rf"{_ARGUMENTFELD.pattern}\s*+\{{")
_BESCHREIBUNG = re.compile(r"""description["']?\s*+:""")
_WIE_JSON = re.compile(r'[\s\[{,;]*+"')
_VORSCHAU = 1000  # bounded, to keep reading linear


def _hat_aufrufform(objekt: Any) -> bool:
    if not isinstance(objekt, dict):
        return False
    kern, roh = ohne_huelle(objekt), rohaufruf(objekt)
    hat_argumente = not kern.keys().isdisjoint(ARGUMENTFELDER)
    # A tool's definition has a name and `parameters` too.
    ist_schema = isinstance(roh.arguments, dict) and "properties" in roh.arguments
    ist_definition = ist_schema and "description" in kern
    return isinstance(roh.name, str) and hat_argumente and not ist_definition


def _namen(wert: Any) -> list[str]:
    """The names of everything in the value that is shaped like a call."""
    if isinstance(wert, dict) and isinstance(wert.get("tool_calls"), list):
        wert = wert["tool_calls"]
    objekte = wert if isinstance(wert, list) else [wert]
    return [rohaufruf(objekt).name for objekt in objekte if _hat_aufrufform(objekt)]


def _kommt_zu_argumenten(objekt: str, feld: re.Pattern[str]) -> bool:
    """Data has names too, and a tool's definition a description before its `parameters`."""
    argumente = feld.search(objekt)
    return bool(argumente and not _BESCHREIBUNG.search(objekt, 0, argumente.start()))


def _war_versuch(text: Text, von: int, bis: int) -> bool:
    """Whether JSON that broke at `bis` names a tool, before that place or after it."""
    vorschau = text.inhalt[von : bis + _VORSCHAU]
    if not _NAMENSFELD.search(vorschau):
        return False
    objekt = vorschau[: klammerende(vorschau, 0)]
    # A program's own objects have names too, so there it takes the whole shape of a call.
    if von > text.erstes_wort() and (text.im_code(von) or not _WIE_JSON.match(objekt)):
        hat_form = _kommt_zu_argumenten(objekt, _ARGUMENTOBJEKT)
    else:
        hat_form = bool(text.werkzeuge or _ARGUMENTFELD.search(objekt))
    return hat_form and any(map(text.koennte_bieten, _NAMENSFELD.findall(objekt)))


def _gehoert_dazu(text: Text, wert: Any) -> bool:
    """Beside a call, half a call's shape is enough; a record of data is still none."""
    if not isinstance(wert, dict) or "description" in wert:
        return False
    return text.bietet(wert.get("name")) or not wert.keys().isdisjoint(ARGUMENTFELDER)


def _folge(text: Text, stelle: int) -> tuple[list[tuple[Any, int]], Aufruffehler | None]:
    """JSON values joined by semicolons, commas or white space, as far as they parse."""
    werte = []
    try:
        while True:
            werte.append(json_wert(text.inhalt, stelle))
            if not (trenner := _NAECHSTES.match(text.inhalt, werte[-1][1])):
                return werte, None
            stelle = trenner.end()
    except Aufruffehler as fehler:
        return werte, fehler


def _mit_fragment(
    fehler: Aufruffehler, text: Text, stelle: int, werte: list[tuple[Any, int]], markiert: bool
) -> Aufruffehler:
    """For the value that broke behind these."""
    if werte and (trenner := _NAECHSTES.match(text.inhalt, werte[-1][1])):
        stelle = trenner.end()

    def lies(stueck: str) -> Fragment | None:
        davor = ganze_aufrufe([wert for wert, _ in werte if _hat_aufrufform(wert)])
        ist_aufruf = markiert or _kommt_zu_argumenten(stueck, _ARGUMENTFELD)
        return hinter(davor, aufrufanfang(stueck) if ist_aufruf else None)

    return fragment_vor(fehler, text, stelle, lies)


def _lies_markiert(text: Text, _start: int, stelle: int) -> Fund:
    werte, fehler = _folge(text, stelle)
    if fehler:
        raise _mit_fragment(fehler, text, stelle, werte, markiert=True)
    aufrufe = [aufruf for wert, ende in werte for aufruf in als_aufrufe(wert, ende)]
    return Fund(aufrufe, text.ohne_ueberschuss(werte[-1][1]))


def _lies_unmarkiert(text: Text, start: int, _stelle: int) -> Fund:
    werte, fehler = _folge(text, start)
    gelesen = [(wert, ende, _namen(wert)) for wert, ende in werte]
    namen = [name for _, _, namen in gelesen for name in namen]
    bekannt = any(map(text.koennte_bieten, namen))
    ende = werte[-1][1] if werte else start
    if fehler:
        if bekannt or _war_versuch(text, ende, fehler.stelle):
            raise _mit_fragment(fehler, text, start, werte, markiert=False)
        return Fund([], fehler.stelle)
    if not (bekannt or (namen and text.ist_alles(start, ende))):
        return Fund([], ende)
    aufrufe = []
    for wert, wertende, namen in gelesen:
        if namen or _gehoert_dazu(text, wert):
            aufrufe += als_aufrufe(wert, wertende)
    return Fund(aufrufe, text.ohne_ueberschuss(ende))


JSON = Dialekt(
    (
        Form(rf"<\|python_tag\|>\s*+{LISTE}", _lies_markiert),
        Form(rf"\{{{_SCHLUESSEL}", _lies_unmarkiert, markiert=False),
        Form(rf"\[\s*+\{{{_SCHLUESSEL}", _lies_unmarkiert, markiert=False),
    )
)
