"""DeepSeek V3 and R1 (fenced JSON), V3.1 (plain JSON), V3.2 and later (DSML tags), and GigaChat."""

import re
from typing import Any

from analyse.dialekte.form import NAME, Dialekt, Form, Fund, Text
from analyse.dialekte.scanner.jsonwert import LISTE, ZAUN, json_argumente, json_form, kopf
from analyse.dialekte.scanner.tags import ATTRIBUT, Tagleser, als_json, wie_im_schema

_TRENNER = "<｜tool▁sep｜>"
_DSML = ("｜DSML｜", "｜｜DSML｜｜")  # some servers double the bars
# V3 writes the word `function` where V3.1 has the name, and a name at the text's end may go on.
_V3 = rf"function{_TRENNER}({NAME})(?!\Z)"
_V31 = rf"(?!function{_TRENNER}(?![\s{{<]))({NAME})\s*+{_TRENNER}"
_kopf = kopf(
    rf"\s*+(?:{_V3}|{_V31})\s*+{ZAUN}",
    f"expected a name and {_TRENNER}",
)


def _mit_json(text: Text, _start: int, stelle: int) -> Fund:
    name = _kopf(text, stelle)
    return json_argumente(text, name[1] or name[2], name.end(), "<｜tool▁call▁end｜>")


def _wie_angegeben(roh: str, tag: re.Match[str], schema: dict[str, Any]) -> Any:
    if tag[2] is None:
        return wie_im_schema(roh, tag, schema)
    return roh if tag[2] == "true" else als_json(roh, tag)


def _dsml(praefix: str) -> Form:
    werte = Tagleser(
        f"<{praefix}parameter",
        rf"""{ATTRIBUT}(?:\s++string=["']?(true|false)["']?)?\s*+>""",
        f"</{praefix}parameter>",
        f"</{praefix}invoke>",
        wandle=_wie_angegeben,
    )
    return Form(rf"<{praefix}invoke(?=\s++name)", werte.lies_element)


DEEPSEEK = Dialekt(
    (
        Form(rf"<｜tool▁call▁begin｜>(?={NAME}|\s*+(?:{NAME}\s*+)?{_TRENNER})", _mit_json),
        *(_dsml(marke + luecke) for marke in _DSML for luecke in ("", " ")),
    ),
    ("<｜tool▁calls?▁begin｜>", *(f"<{m} ?(?:function_|tool_)?calls>" for m in _DSML)),
)

_GIGACHAT_3 = (r"<\|function_call\|>", r"function call<\|role_sep\|>")
GIGACHAT = Dialekt(
    (_dsml("｜GCML｜"), *(json_form(rf"{marke}\s*+{LISTE}") for marke in _GIGACHAT_3)),
    ("<｜GCML｜tool_calls>", *_GIGACHAT_3),
)
