"""Qwen3-Coder, Qwen3.5, Nemotron 3, Seed-OSS: `<function=NAME>` with a tag per argument."""

from analyse.dialekte.form import NAME, Dialekt, Form, Fund, Text
from analyse.dialekte.scanner.jsonwert import kopf
from analyse.dialekte.scanner.tags import Tagleser, Wandler, auf_eigener_zeile, wie_im_schema

_HUELLEN = ("tool_call", "seed:tool_call", "zyphra_tool_call")
_HUELLE = f"<(?:{'|'.join(_HUELLEN)})>"
_kopf = kopf(rf"({NAME})>", "expected a tool's name")


def _formen(wandle: Wandler) -> tuple[Form, ...]:
    werte = Tagleser(
        "<parameter=",
        r"([^<>\n]{1,200})>",
        "</parameter>",
        "</function>",
        aussen=tuple(f"</{huelle}>" for huelle in _HUELLEN),
        wandle=wandle,
    )

    def lies(text: Text, _start: int, stelle: int) -> Fund:
        name = _kopf(text, stelle)
        return werte.lies(text, name[1], name.end())

    return (
        Form(rf"{_HUELLE}\s*+<function=(?!{NAME}>\s*+\{{)", lies),
        Form(rf"<function=(?={NAME}>\s*+(?:<param|</function>))", lies),
    )


QWEN_XML = Dialekt(_formen(auf_eigener_zeile), (_HUELLE,))
# MiMo's line breaks around a value are data, which its text does not show.
MIMO = Dialekt((), ("<tool_call>",), nur_erzwungen=_formen(wie_im_schema))
