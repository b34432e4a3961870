"""Mistral: `[TOOL_CALLS]`, then a list of calls, or a name and its arguments."""

import re

from analyse.dialekte.form import NAME, Dialekt, Form, Fund, Text
from analyse.dialekte.scanner.jsonwert import LISTE, json_argumente, json_form
from analyse.protokoll.aufrufe import Aufruffehler

_KOPF = re.compile(rf"({NAME})(\s*+(?:\[CALL_ID\][\w-]*+\s*+)?\[ARGS\]|(?=\{{))?")


def _lies_mit_namen(text: Text, _start: int, stelle: int) -> Fund:
    kopf = _KOPF.match(text.inhalt, stelle)
    if kopf and kopf[2] is not None:
        return json_argumente(text, kopf[1], kopf.end())
    # A sentence that mentions the marker goes on after a space.
    if kopf and text.inhalt[stelle - 1] == "]":
        raise Aufruffehler("expected [ARGS] after the name", kopf.end())
    return Fund([], stelle)


MISTRAL = Dialekt(
    (
        json_form(rf"\[TOOL_CALLS\]\s*+{LISTE}"),
        Form(rf"\[TOOL_CALLS\]\s*+(?={NAME})", _lies_mit_namen),
    ),
    (r"\[TOOL_CALLS\]",),
)
