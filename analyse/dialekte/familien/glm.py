"""GLM: `<tool_call>NAME`, then a key tag and a value tag per argument."""

from analyse.dialekte.form import NAME, Form, Fund, Text
from analyse.dialekte.scanner.jsonwert import kopf
from analyse.dialekte.scanner.tags import Tagleser

_kopf = kopf(rf"({NAME})\s*+", "expected a tool's name")
_WERTE = Tagleser(
    "<arg_key>", r"([^<>\n]{1,200})</arg_key>\s*+<arg_value>", "</arg_value>", "</tool_call>"
)


def _lies(text: Text, _start: int, stelle: int) -> Fund:
    name = _kopf(text, stelle)
    geht_weiter = text.inhalt.startswith(("<", "{"), name.end()) or text.endet_bei(name.end())
    if geht_weiter or text.bietet(name[1]):
        return _WERTE.lies(text, name[1], name.end())
    return Fund([], stelle)


FORMEN = (
    Form(rf"<tool_call>(?={NAME})", _lies),
    Form(rf"<tool_call>\s*+(?={NAME}\s*+(?:<arg_key>|\{{))", _lies),
    Form(rf"<tool_call>\n(?={NAME}\n</tool_call>)", _lies),
)
