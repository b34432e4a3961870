"""Qwen3-Coder, Qwen3.5, Nemotron 3, Seed-OSS: `<function=NAME>` with a tag per argument."""

import re
from typing import Any

from analyse.dialekte.form import NAME, Form, Fund, Text
from analyse.dialekte.scanner.jsonwert import kopf
from analyse.dialekte.scanner.tags import Tagleser, wie_im_schema


def _ohne_rahmen(roh: str, tag: re.Match[str], schema: dict[str, Any]) -> Any:
    umbruch = "\r\n" if roh.startswith("\r\n") else "\n"
    return wie_im_schema(roh.removeprefix(umbruch).removesuffix(umbruch), tag, schema)


_kopf = kopf(rf"({NAME})>", "expected a tool's name")
_WERTE = Tagleser(
    "<parameter=",
    r"([^<>\n]{1,200})>",
    "</parameter>",
    "</function>",
    aussen=("</tool_call>", "</seed:tool_call>"),
    wandle=_ohne_rahmen,
)


def _lies(text: Text, _start: int, stelle: int) -> Fund:
    name = _kopf(text, stelle)
    return _WERTE.lies(text, name[1], name.end())


FORMEN = (
    Form(rf"<(?:seed:)?tool_call>\s*+<function=(?!{NAME}>\s*+\{{)", _lies),
    Form(rf"<function=(?={NAME}>\s*+(?:<param|</function>))", _lies),
)
