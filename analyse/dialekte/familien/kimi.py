"""Kimi K2 and its kin: special tokens around the name, then the arguments as JSON."""

import re

from analyse.dialekte.form import NAME, Dialekt, Form, Fund, Text
from analyse.dialekte.scanner.jsonwert import json_argumente, kopf, namensform
from analyse.protokoll.aufrufe import Aufruffehler

_ARGUMENTE = r"<\|tool_call_argument_begin\|>"
_kopf = kopf(rf"([^\s<]*+)\s*+{_ARGUMENTE}", "expected an id and <|tool_call_argument_begin|>")
_KENNUNG = re.compile(rf"functions\.({NAME})(?::\d++)?|({NAME}):\d++")


def _lies_kimi(text: Text, _start: int, stelle: int) -> Fund:
    """The tool's name stands only inside the call's id."""
    kennung = _kopf(text, stelle)
    if not (name := _KENNUNG.fullmatch(kennung[1])):
        raise Aufruffehler("the call's id names no tool", stelle)
    return json_argumente(text, name[1] or name[2], kennung.end(), "<|tool_call_end|>")


def _plamo(name: str) -> str:
    return rf"<\|plamo:{name}:plamo\|>"


KIMI = Dialekt(
    (Form(rf"<\|tool_call_begin\|>\s*+(?=functions\.|[^\s<]*+\s*+{_ARGUMENTE})", _lies_kimi),),
    (r"<\|tool_call(?:s_section)?_begin\|>",),
)
SOLAR = Dialekt(
    (
        namensform(
            r"<\|tool_call:begin\|>\s*+[^\s<]{0,200}+\s*+<\|tool_call:name\|>\s*+",
            rf"({NAME})\s*+<\|tool_call:args\|>",
            "<|tool_call:end|>",
        ),
    ),
    (r"<\|tool_call(?:s|:begin|:name)\|>",),
    (r"<\|begin\|>assistant",),
)
PLAMO = Dialekt(
    (
        namensform(
            rf"{_plamo('begin_tool_name')}\s*+(?={NAME}\s*+(?:<|\Z))",
            rf"({NAME})\s*+{_plamo('end_tool_name')}\s*+{_plamo('begin_tool_arguments')}\s*+"
            r"(?:<\|plamo:constrain\|>\s*+json\s*+)?(?:<\|plamo:msg\|>)?",
            "<|plamo:end_tool_arguments:plamo|>",
        ),
    ),
    (_plamo("begin_tool_(?:requests?|name)"),),
    (r"<\|plamo:constrain\|>json",),
)
