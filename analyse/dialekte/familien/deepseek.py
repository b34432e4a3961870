"""DeepSeek V3 and R1 (fenced JSON), V3.1 (plain JSON), V3.2 and later (DSML tags)."""

import re
from typing import Any

from analyse.dialekte.form import NAME, Form, Fund, Text
from analyse.dialekte.scanner.jsonwert import ZAUN, json_argumente, kopf
from analyse.dialekte.scanner.tags import ATTRIBUT, Tagleser, wie_im_schema
from analyse.grenzen import pruefe_tiefe
from analyse.jsonwerte import lade_strikt, ursache
from analyse.protokoll.aufrufe import Aufruffehler

_TRENNER = "<｜tool▁sep｜>"
_kopf = kopf(
    rf"\s*+(?:function{_TRENNER}({NAME})|({NAME})\s*+{_TRENNER})\s*+{ZAUN}",
    f"expected a name and {_TRENNER}",
)
_invoke = kopf(rf"{ATTRIBUT}\s*+>\s*+", "expected the tool's name")


def _mit_json(text: Text, _start: int, stelle: int) -> Fund:
    name = _kopf(text, stelle)
    return json_argumente(text, name[1] or name[2], name.end(), "<｜tool▁call▁end｜>")


def _wie_angegeben(roh: str, tag: re.Match[str], schema: dict[str, Any]) -> Any:
    if tag[2] is None:
        return wie_im_schema(roh, tag, schema)
    try:
        wert = roh if tag[2] == "true" else lade_strikt(roh)
    except ValueError as fehler:
        raise Aufruffehler(f"invalid JSON: {ursache(fehler)}", tag.end() + len(roh)) from None
    pruefe_tiefe(wert, 2)
    return wert


def _dsml(praefix: str) -> Form:
    schluss = f"</{praefix}invoke>"
    tag = rf"""{ATTRIBUT}(?:\s++string=["']?(true|false)["']?)?\s*+>"""
    werte = Tagleser(
        f"<{praefix}parameter", tag, f"</{praefix}parameter>", schluss, wandle=_wie_angegeben
    )

    def lies(text: Text, _start: int, stelle: int) -> Fund:
        name = _invoke(text, stelle)
        if text.inhalt.startswith("{", name.end()):
            return json_argumente(text, name[1], name.end(), schluss)
        return werte.lies(text, name[1], name.end())

    return Form(rf"<{praefix}invoke(?=\s++name)", lies)


FORMEN = (
    Form(rf"<｜tool▁call▁begin｜>(?={NAME}|\s*+(?:{NAME}\s*+)?{_TRENNER})", _mit_json),
    _dsml("｜DSML｜"),
    _dsml("｜DSML｜ "),
)
