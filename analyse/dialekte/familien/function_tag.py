"""Llama 3.1 with custom tools, Functionary: `<function=NAME>` around the arguments."""

from analyse.dialekte.form import NAME, Form, Fund, Text
from analyse.dialekte.scanner.jsonwert import json_argumente, kopf

_kopf = kopf(rf"({NAME})>", "expected a tool's name")


def _lies(text: Text, _start: int, stelle: int) -> Fund:
    name = _kopf(text, stelle)
    return json_argumente(text, name[1], name.end(), "</function>")


FORMEN = (Form(rf"<function=(?={NAME}(?:>\s*+)?\{{)", _lies),)
