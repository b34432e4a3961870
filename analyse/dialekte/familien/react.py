"""ReAct prompts: `Action: NAME`, then `Action Input:` and the arguments."""

import re

from analyse.dialekte.form import NAME, Dialekt, Form, Fund, Text
from analyse.dialekte.scanner.jsonwert import ZAUN, json_argumente, kopf
from analyse.protokoll.aufrufe import Aufruffehler

_kopf = kopf(rf"({NAME})(\s*+Action Input:\s*+{ZAUN})?", "expected a tool's name")
_BEOBACHTUNG = re.compile(r"\s*+Observation:")
_KEIN_WERKZEUG = ("none", "null")


def _lies(text: Text, _start: int, stelle: int) -> Fund:
    name = _kopf(text, stelle)
    if not text.bietet(name[1]) and (not name[2] or name[1].lower() in _KEIN_WERKZEUG):
        return Fund([], stelle)
    if not name[2]:
        raise Aufruffehler("expected Action Input: after the name", name.end())
    fund = json_argumente(text, name[1], name.end())
    if _BEOBACHTUNG.match(text.inhalt, fund.ende):
        # The turn ends here. What the model does with a result that it invented is no call.
        return Fund(fund.aufrufe, text.suche("</think>", fund.ende))
    return fund


REACT = Dialekt(
    (Form(rf"Action:[ \t]*+(?={NAME}(?:\s*+Action Input:|[ \t\r]*+(?:\n|\Z)))", _lies),)
)
