"""Llama 3.2 and 4, LFM2, Olmo 3: Python calls, with or without a marker."""

import re

from analyse.dialekte.form import NAME, Dialekt, Form, Fund, Text
from analyse.dialekte.scanner.jsonwert import klammerende
from analyse.dialekte.scanner.python import AUFRUF, Pythonleser, python_aufrufe
from analyse.protokoll.aufrufe import Aufruffehler

_ERSTER = re.compile(rf"\[?\s*+({NAME})\((\s*+(?:[\w\-]++\s*+=|\)))?")
_WEITERER = re.compile(rf"[\s,;]*+{NAME}\(")
_NAECHSTE_LISTE = re.compile(rf"[\s,;]*+(?=\[\s*+{NAME}\()")
_LINKZIEL = re.compile(r"\([^\s()]++(?: \"[^\"\n]*+\")?\)|\[[\w .-]++\]|:\s++(?:https?:|[./#])")
# What only an expression has behind a call: a loop, a condition, an operator or an index.
_AUSDRUCK = re.compile(r"\s++(?:for|if|and|or|in|is|async)\s|\s*+[-+*/%<>|&:\[]|\.\w")
_INDEX = re.compile(r"[\w)\]]")
_VORSCHAU = 1000  # bounded, to keep reading linear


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


def _ist_link(text: Text, ende: int) -> bool:
    return _LINKZIEL.match(text.inhalt, ende) is not None


def _ist_code_oder_link(text: Text, start: int) -> bool:
    """Whether brackets that are no list of calls belong to a program or to Markdown."""
    vorschau = text.inhalt[start : start + _VORSCHAU]
    ende = klammerende(vorschau, 0)
    if ende and _ist_link(text, start + ende):
        return True
    if start <= text.erstes_wort() and (ende is None or text.endet_bei(start + ende)):
        return False
    erster = klammerende(vorschau, vorschau.find("("))
    ist_index = start > 0 and _INDEX.match(text.inhalt, start - 1)
    return bool(text.im_code(start) or ist_index or (erster and _AUSDRUCK.match(vorschau, erster)))


def _liste(text: Text, start: int, _stelle: int) -> Fund:
    leser = Pythonleser(text, start)
    aufrufe = []
    try:
        aufrufe += leser.aufrufe()
        while trenner := _NAECHSTE_LISTE.match(text.inhalt, leser.stelle):
            leser.stelle = trenner.end()
            aufrufe += leser.aufrufe()
    except Aufruffehler as fehler:
        versuch = _war_versuch(text, start) or _ist_nur_eine_liste(text, start)
        if versuch and not _ist_code_oder_link(text, start):
            raise
        return Fund([], fehler.stelle)
    bekannt = any(text.koennte_bieten(aufruf.name) for aufruf in aufrufe)
    if (bekannt or text.ist_alles(start, leser.stelle)) and not _ist_link(text, leser.stelle):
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


PYTHONIC = Dialekt(
    (
        _lies_markiert("<|python_start|>", "<|python_end|>"),
        _lies_markiert("<|tool_call_start|>", "<|tool_call_end|>"),
        _lies_markiert("<function_calls>", "</function_calls>"),
        _lies_markiert("<tool_call>", "</tool_call>"),
        Form(rf"\[(?=\s*+{NAME}\()", _liste, markiert=False),
        Form(rf"{NAME}\(", _ohne_klammern, markiert=False, am_anfang=True),
    ),
    (r"<\|python_start\|>", r"<\|tool_call_start\|>", "<function_calls>"),
)
