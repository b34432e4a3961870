"""Kimi K2: the tool's name stands only inside the call's id."""

import re

from analyse.dialekte.form import NAME, Form, Fund, Text
from analyse.dialekte.scanner.jsonwert import json_argumente, kopf
from analyse.protokoll.aufrufe import Aufruffehler

_ARGUMENTE = r"<\|tool_call_argument_begin\|>"
_kopf = kopf(rf"([^\s<]*+)\s*+{_ARGUMENTE}", "expected an id and <|tool_call_argument_begin|>")
_KENNUNG = re.compile(rf"functions\.({NAME})(?::\d++)?|({NAME}):\d++")


def _lies(text: Text, _start: int, stelle: int) -> Fund:
    kennung = _kopf(text, stelle)
    if not (name := _KENNUNG.fullmatch(kennung[1])):
        raise Aufruffehler("the call's id names no tool", stelle)
    return json_argumente(text, name[1] or name[2], kennung.end(), "<|tool_call_end|>")


FORMEN = (Form(rf"<\|tool_call_begin\|>\s*+(?=functions\.|[^\s<]*+\s*+{_ARGUMENTE})", _lies),)
