"""Functionary 3.2: `>>>NAME`, a line break and the arguments. The first `>>>` is the prompt's."""

import re

from analyse.dialekte.form import NAME, Dialekt, Form, Fund, Text
from analyse.dialekte.scanner.jsonwert import json_argumente, kopf

_KOPF = rf"(?={NAME}\r?\n\{{)"
_kopf = kopf(rf"({NAME})\s*+", "expected a tool's name")
# A Python prompt looks alike, but prints its objects with single quotes.
_JSON = re.compile(r'\{\s*+["}]')
_AUFRUFOBJEKT = re.compile(r'\{\s*+"name"\s*+:\s*+"([^"]*+)"')


def _lies(text: Text, start: int, stelle: int) -> Fund:
    name = _kopf(text, stelle)
    markiert = start < stelle and name[1] != "all" and _JSON.match(text.inhalt, name.end())
    # A name above a whole call object is only its heading.
    objekt = _AUFRUFOBJEKT.match(text.inhalt, name.end())
    if (markiert or text.bietet(name[1])) and not (objekt and objekt[1] == name[1]):
        return json_argumente(text, name[1], name.end())
    return Fund([], stelle)


FUNCTIONARY = Dialekt(
    (Form(f">>>{_KOPF}", _lies), Form(_KOPF, _lies, am_anfang=True)), rahmen=(r">>>all\n",)
)
