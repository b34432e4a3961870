"""Llama 3.2 and 4, LFM2, Olmo 3: Python calls, with or without a marker."""

import re

from analyse.dialekte.form import NAME, Form, Fund, Text
from analyse.dialekte.scanner.jsonwert import klammerende
from analyse.dialekte.scanner.python import AUFRUF, Pythonleser, python_aufrufe
from analyse.protokoll.aufrufe import Aufruffehler

_ERSTER = re.compile(rf"\[?\s*+({NAME})\((\s*+(?:[\w\-]++\s*+=|\)))?")
_WEITERER = re.compile(rf"[\s,;]*+{NAME}\(")
_NAECHSTE_LISTE = re.compile(rf"[\s,;]*+(?=\[\s*+{NAME}\()")


def _lies_markiert(anfang: str, schluss: str) -> Form:
    muster = rf"{re.escape(anfang)}\s*+{AUFRUF}"
    return Form(muster, lambda text, _start, stelle: python_aufrufe(text, stelle, schluss))


def _war_versuch(text: Text, start: int) -> bool:
    if not (erster := _ERSTER.match(text.inhalt, start)):
        return False
    return text.bietet(erster[1]) or (text.werkzeuge is None and erster[2] is not None)


def _nach_aufrufen(text: Text, stelle: int) -> int | None:
    """The end of a row of calls, whatever their arguments; None if one never closes."""
    while weiterer := _WEITERER.match(text.inhalt, stelle):
        if (ende := klammerende(text.inhalt, weiterer.end() - 1)) is None:
            return None
        stelle = ende
    return stelle


def _ist_nur_eine_liste(text: Text, start: int) -> bool:
    """`[math.pow(2, 5)]` as the whole answer is no answer in words."""
    if start > text.erstes_wort() or (ende := _nach_aufrufen(text, start + 1)) is None:
        return False
    ende = text.nach_leerraum(ende)
    return text.inhalt.startswith("]", ende) and text.endet_bei(ende + 1)


def _liste(text: Text, start: int, _stelle: int) -> Fund:
    leser = Pythonleser(text, start)
    aufrufe = []
    try:
        aufrufe += leser.aufrufe()
        while trenner := _NAECHSTE_LISTE.match(text.inhalt, leser.stelle):
            leser.stelle = trenner.end()
            aufrufe += leser.aufrufe()
    except Aufruffehler as fehler:
        if _war_versuch(text, start) or _ist_nur_eine_liste(text, start):
            raise
        return Fund([], fehler.stelle)
    bekannt = any(text.koennte_bieten(aufruf.name) for aufruf in aufrufe)
    if bekannt or text.ist_alles(start, leser.stelle):
        return Fund(aufrufe, text.ohne_ueberschuss(leser.stelle))
    return Fund([], leser.stelle)


def _fuellt_antwort(text: Text, stelle: int) -> bool:
    """Whether nothing but calls follow, broken or not."""
    ende = _nach_aufrufen(text, stelle)
    return ende is None or text.endet_bei(ende) or text.inhalt.startswith((")", "]"), ende)


def _ohne_klammern(text: Text, start: int, _stelle: int) -> Fund:
    leser = Pythonleser(text, start)
    try:
        aufrufe = leser.aufrufe()
        if _war_versuch(text, start):
            text.ohne_ueberschuss(leser.stelle)
    except Aufruffehler as fehler:
        if _war_versuch(text, start) and _fuellt_antwort(text, start):
            raise
        return Fund([], fehler.stelle)
    ganz = text.endet_bei(leser.stelle + text.inhalt.startswith(";", leser.stelle))
    return Fund(aufrufe if ganz else [], leser.stelle)


FORMEN = (
    _lies_markiert("<|python_start|>", "<|python_end|>"),
    _lies_markiert("<|tool_call_start|>", "<|tool_call_end|>"),
    _lies_markiert("<function_calls>", "</function_calls>"),
    _lies_markiert("<tool_call>", "</tool_call>"),
    Form(rf"\[(?=\s*+{NAME}\()", _liste, markiert=False),
    Form(rf"{NAME}\(", _ohne_klammern, markiert=False, am_anfang=True),
)
