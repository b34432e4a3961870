"""GLM and its kin: the name behind the marker, then a key tag and a value tag per argument."""

import re
from functools import lru_cache
from typing import Any

from analyse.dialekte.familien.hermes import HERMES
from analyse.dialekte.form import NAME, Dialekt, Form, Fund, Text
from analyse.dialekte.scanner.jsonwert import LISTE, json_argumente, json_form, kopf
from analyse.dialekte.scanner.tags import Tagleser
from analyse.dialekte.scanner.typen import nach_schema

_ZUSATZ = r":[\w-]{1,40}+"
_kopf = kopf(rf"({NAME})\s*+(<tool_sep(?:{_ZUSATZ})?>\s*+)?", "expected a tool's name")
_zusatz = kopf(rf"<tool_call({_ZUSATZ}|)", "expected <tool_call>")


def _wandle(roh: str, tag: re.Match[str], schema: dict[str, Any]) -> Any:
    # K2 Horizon may state the type, which counts where the schema has none.
    return nach_schema(roh, tag[1], schema, sonst=tag[2])


@lru_cache(maxsize=32)
def _werte(aufruf: str, schluessel: str, wert: str) -> Tagleser:
    """The reader for these three names of tags."""
    typ = r"(?:<ifm\|arg_type>([^<>]{0,40})</ifm\|arg_type>\s*+)?"
    tag = rf"([^<>\n]{{1,200}})</{re.escape(schluessel)}>\s*+{typ}<{re.escape(wert)}>"
    return Tagleser(f"<{schluessel}>", tag, f"</{wert}>", f"</{aufruf}>", wandle=_wandle)


def _lies_mit(werte: Tagleser, text: Text, stelle: int) -> Fund:
    name = _kopf(text, stelle)
    geht_weiter = text.inhalt.startswith(("<", "{"), name.end()) or text.endet_bei(name.end())
    if geht_weiter or name[2] or text.bietet(name[1]):
        return werte.lies(text, name[1], name.end())
    return Fund([], stelle)


def _formen(aufruf: str, schluessel: str, wert: str) -> tuple[Form, ...]:
    def lies(text: Text, _start: int, stelle: int) -> Fund:
        return _lies_mit(_werte(aufruf, schluessel, wert), text, stelle)

    marke, erstes_tag = re.escape(aufruf), re.escape(schluessel)
    # After white space, a word may be part of a sentence about the marker.
    danach = rf"(?:(?={NAME})|\s++(?={NAME}\s*+<{erstes_tag}>)|\n(?={NAME}\n</{marke}>))"
    return (Form(f"<{marke}>{danach}", lies),)


def _lies_hunyuan(text: Text, start: int, stelle: int) -> Fund:
    zusatz = _zusatz(text, start)[1]
    werte = _werte(f"tool_call{zusatz}", f"arg_key{zusatz}", f"arg_value{zusatz}")
    return _lies_mit(werte, text, stelle)


def _lies_xing(text: Text, _start: int, stelle: int) -> Fund:
    name = _kopf(text, stelle)
    if text.inhalt.startswith("{", name.end()):
        return json_argumente(text, name[1], name.end(), "</tool_call>")
    return _werte("tool_call", "param_key", "param_value").lies(text, name[1], name.end())


GLM = Dialekt(_formen("tool_call", "arg_key", "arg_value"), ("<tool_call>",))
IQUEST = Dialekt(_formen("iquest_tool_call", "arg_key", "arg_value"), ("<iquest_tool_call>",))
K2_HORIZON = Dialekt(
    (
        *_formen("ifm|tool_call", "ifm|arg_key", "ifm|arg_value"),
        json_form(rf"<ifm\|tool_call>\s*+{LISTE}", "</ifm|tool_call>"),
    ),
    (r"<ifm\|tool_calls?>",),
)
HUNYUAN = Dialekt(
    (
        Form(rf"<tool_call{_ZUSATZ}>(?:(?={NAME})|\s++(?={NAME}\s*+<))", _lies_hunyuan),
        Form(rf"<tool_call>\s*+(?={NAME}\s*+<tool_sep>)", _lies_hunyuan),
        json_form(rf"<tool_calls>\s*+{LISTE}", "</tool_calls>"),  # A13B
    ),
    (f"<tool_calls?(?:{_ZUSATZ})?>",),
    nur_erzwungen=GLM.formen,
)
XING = Dialekt(
    (Form(rf"<tool_call>\s*+(?={NAME}\s*+(?:<param_key>|\{{))", _lies_xing),),
    ("<tool_call>",),
    nur_erzwungen=HERMES.formen + GLM.formen,
)
