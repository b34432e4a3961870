"""MiniMax M2 and Claude-style prompts: an `invoke` tag per call, a tag per argument."""

from analyse.dialekte.form import Form, Fund, Text
from analyse.dialekte.scanner.jsonwert import kopf
from analyse.dialekte.scanner.tags import ATTRIBUT, Tagleser

_kopf = kopf(rf"{ATTRIBUT}\s*+>", "expected the tool's name")
_WERTE = Tagleser(
    "<parameter",
    rf"{ATTRIBUT}\s*+>",
    "</parameter>",
    "</invoke>",
    aussen=("</function_calls>", "</minimax:tool_call>"),
)


def _lies(text: Text, _start: int, stelle: int) -> Fund:
    name = _kopf(text, stelle)
    return _WERTE.lies(text, name[1], name.end())


FORMEN = (
    Form(r"<(?:function_calls|minimax:tool_call)>\s*+<invoke(?=[\s>])", _lies),
    Form(r"<invoke(?=\s++name\s*+=[^<>\n]{1,200}+(?:>\s*+(?:[<{]|\Z)|\Z))", _lies),
)
