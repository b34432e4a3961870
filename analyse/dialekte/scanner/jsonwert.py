"""Strict JSON inside a longer text."""

import json
import re
from collections.abc import Callable
from functools import cache, partial
from typing import Any

from analyse.begriffe import Aufruf, Fragment, Rohaufruf
from analyse.dialekte.form import Form, Fund, Text
from analyse.fehler import Zeilenfehler
from analyse.grenzen import ZU_TIEF
from analyse.jsonwerte import STRIKT, ursache
from analyse.protokoll.aufrufe import KAPUTT, Aufruffehler, lies_aufruf, rohaufruf
from analyse.protokoll.jsonanfang import argumentanfang, aufrufanfang, ist_kaputt

Anfangsleser = Callable[[str], Fragment | None]

LISTE = r"(?=\[\s*+(?:[{\]\"']|\Z)|\{)"
ZAUN = r"(?:```(?:json)?\s*+)?"

_KLAMMER = re.compile(r""""(?:[^"\\]++|\\.)*+"?|'(?:[^'\\\n]++|\\.)*+'?|[\[\]{}()]""", re.DOTALL)
_ZAUNENDE = re.compile(r"\s*+```")
_ZWEITES_OBJEKT = re.compile(r"[\s,;]*+(?=\{\s*+\")")
_KONSTANTE = re.compile(r'"(?:[^"\\]++|\\.)*+"|(NaN|Infinity|[\d.]++[eE]\+?\d{3}|\d{309})')
_RAND = 16  # an error this near a window's end may be the window's own doing


def klammerende(inhalt: str, stelle: int) -> int | None:
    """Where the bracket that opens here closes, whatever stands between."""
    tiefe = 0
    for zeichen in _KLAMMER.finditer(inhalt, stelle):
        tiefe += (zeichen[0] in "[{(") - (zeichen[0] in "]})")
        if tiefe == 0:
            return zeichen.end()
    return None


def zu_tief(inhalt: str, stelle: int) -> Exception:
    """Brackets that never close are a broken call at any depth; closed ones are over the limit."""
    if klammerende(inhalt, stelle):
        return Zeilenfehler(ZU_TIEF)
    return Aufruffehler("the brackets never close", len(inhalt))


def _fehlstelle(stueck: str, fehler: ValueError) -> int:
    if isinstance(fehler, json.JSONDecodeError):
        return len(stueck) if fehler.msg.startswith("Unterminated") else fehler.pos
    return next((t.start() for t in _KONSTANTE.finditer(stueck) if t[1]), 0)


def json_wert(inhalt: str, stelle: int) -> tuple[Any, int]:
    """The object or list that starts here, and its end."""
    # A decoding error counts the lines before it, so the decoder gets a window, not the text.
    fenster = 1024
    while True:
        stueck = inhalt[stelle : stelle + fenster]
        try:
            wert, laenge = STRIKT.raw_decode(stueck)
            return wert, stelle + laenge
        except RecursionError:
            raise zu_tief(inhalt, stelle) from None
        except ValueError as fehler:
            laenge = _fehlstelle(stueck, fehler)
            if stelle + fenster >= len(inhalt) or laenge < fenster - _RAND:
                raise Aufruffehler(f"invalid JSON: {ursache(fehler)}", stelle + laenge) from None
            fenster *= 4


def _bei(roh: Rohaufruf, ende: int) -> Aufruf:
    try:
        return lies_aufruf(roh)
    except Aufruffehler as fehler:
        raise Aufruffehler(fehler.grund, ende - 1, KAPUTT) from None


def als_aufrufe(wert: Any, ende: int) -> list[Aufruf]:
    """A call object, or a list of them, that ended at this place."""
    if isinstance(wert, dict) and isinstance(wert.get("tool_calls"), list):
        wert = wert["tool_calls"]
    objekte = wert if isinstance(wert, list) else [wert]
    if not all(isinstance(objekt, dict) for objekt in objekte):
        raise Aufruffehler("a call is not a JSON object", ende - 1, KAPUTT)
    return [_bei(rohaufruf(objekt), ende) for objekt in objekte]


def _ende(text: Text, von: int, bis: int, schluss: tuple[str, ...]) -> int:
    if "```" in text.inhalt[max(von - 16, 0) : von] and (zaun := _ZAUNENDE.match(text.inhalt, bis)):
        bis = zaun.end()
    if schluss:
        return text.schliesse(bis, *schluss)
    if zweites := _ZWEITES_OBJEKT.match(text.inhalt, bis):
        raise Aufruffehler("two JSON values where one belongs", zweites.end(), KAPUTT)
    return text.ohne_ueberschuss(bis)


def fragment_vor(fehler: Aufruffehler, text: Text, von: int, lies: Anfangsleser) -> Aufruffehler:
    """The error in the JSON that starts at `von`, with what `lies` makes of that."""
    stueck = text.inhalt[von : fehler.stelle + _RAND]
    return fehler.mit(KAPUTT if ist_kaputt(stueck) else lies(stueck))


def json_mit_anfang(text: Text, stelle: int, lies: Anfangsleser) -> tuple[Any, int]:
    try:
        return json_wert(text.inhalt, stelle)
    except Aufruffehler as fehler:
        raise fragment_vor(fehler, text, stelle, lies) from None


def json_aufrufe(text: Text, stelle: int, *schluss: str) -> Fund:
    wert, ende = json_mit_anfang(text, stelle, aufrufanfang)
    return Fund(als_aufrufe(wert, ende), _ende(text, stelle, ende, schluss))


def json_argumente(text: Text, name: str, stelle: int, *schluss: str) -> Fund:
    """A call whose name has been read and whose arguments follow as JSON."""
    stelle = text.nach_leerraum(stelle)
    if schluss and text.inhalt.startswith(schluss, stelle):
        return Fund([Aufruf(name, {})], text.schliesse(stelle, *schluss))
    wert, ende = json_mit_anfang(text, stelle, partial(argumentanfang, name))
    return Fund([_bei(Rohaufruf(name, wert), ende)], _ende(text, stelle, ende, schluss))


def json_form(muster: str, *schluss: str) -> Form:
    """A marker, then a call object or a list of them."""
    return Form(muster, lambda text, _start, stelle: json_aufrufe(text, stelle, *schluss))


def kopf(muster: str, grund: str) -> Callable[[Text, int], re.Match[str]]:
    """A reader for the fixed part of a call that stands before its arguments."""
    # Most runs meet one dialect, so the others' patterns are never compiled.
    kompiliert = cache(lambda: re.compile(muster))

    def lies(text: Text, stelle: int) -> re.Match[str]:
        if not (treffer := kompiliert().match(text.inhalt, stelle)):
            raise Aufruffehler(grund, stelle)
        return treffer

    return lies


def namensform(muster: str, bis_argumente: str, *schluss: str) -> Form:
    """A marker, then a pattern whose first group is the name, then the arguments as JSON."""
    lies_kopf = kopf(bis_argumente, "expected a tool's name")

    def lies(text: Text, _start: int, stelle: int) -> Fund:
        name = lies_kopf(text, stelle)
        return json_argumente(text, name[1], name.end(), *schluss)

    return Form(muster, lies)
