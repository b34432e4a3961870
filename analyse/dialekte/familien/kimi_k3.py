"""Kimi K3: sections between `<|open|>` and `<|close|>`, with the types in their attributes."""

import re
from typing import Any

from analyse.dialekte.form import Dialekt, Form, Fund, Text
from analyse.dialekte.scanner.jsonwert import kopf
from analyse.dialekte.scanner.tags import Tagleser, als_json
from analyse.dialekte.scanner.typen import nach_schema

_ATTRIBUT = r'\s++\w++="[^"]{0,400}+"'
_ATTRIBUTE = rf"(?:{_ATTRIBUT}){{1,8}}+\s*+<\|sep\|>"


def _mit(name: str) -> str:
    """Looks ahead for an attribute, since their order is free."""
    return rf'(?=(?:{_ATTRIBUT}){{0,8}}?\s++{name}="([^"]{{1,400}}+)")'


def _ohne_escapes(attribut: str) -> str:
    return attribut.replace("&quot;", '"').replace("&amp;", "&")


def _wandle(roh: str, tag: re.Match[str], schema: dict[str, Any]) -> Any:
    if tag[2] is None:
        return nach_schema(roh, _ohne_escapes(tag[1]), schema)
    return roh if tag[2] == "string" else als_json(roh, tag)


class _Argumente(Tagleser):
    def schluessel(self, tag: re.Match[str]) -> str:
        return _ohne_escapes(tag[1])


_kopf = kopf(_mit("tool") + _ATTRIBUTE, "expected the tool's name")
_WERTE = _Argumente(
    "<|open|>argument",
    rf"{_mit('key')}(?:{_mit('type')}|){_ATTRIBUTE}",
    "<|close|>argument<|sep|>",
    "<|close|>call<|sep|>",
    aussen=("<|close|>tools<|sep|>",),
    wandle=_wandle,
)


def _lies(text: Text, _start: int, stelle: int) -> Fund:
    name = _kopf(text, stelle)
    return _WERTE.lies(text, _ohne_escapes(name[1]), name.end())


KIMI_K3 = Dialekt(
    (Form(r'<\|open\|>call(?=\s++\w++="|<\|sep\|>\s*+[<{])', _lies),),
    (r"<\|open\|>tools<\|sep\|>",),
    (r"<\|(?:open|close)\|>(?:think|response|tools|message)<\|sep\|>",),
)
