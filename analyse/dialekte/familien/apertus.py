"""Apertus: a JSON list with one object per call, whose only key is the name."""

from typing import Any

from analyse.dialekte.form import Dialekt, Form, Fund, Text
from analyse.dialekte.scanner.jsonwert import LISTE, als_aufrufe, json_wert

_MARKE = r"<\|tools_prefix\|>"


def _als_aufrufobjekt(wert: Any) -> Any:
    if isinstance(wert, dict) and len(wert) == 1:
        ((name, argumente),) = wert.items()
        return {"name": name, "arguments": argumente}
    return wert


def _lies(text: Text, _start: int, stelle: int) -> Fund:
    wert, ende = json_wert(text.inhalt, stelle)
    objekte = list(map(_als_aufrufobjekt, wert if isinstance(wert, list) else [wert]))
    return Fund(als_aufrufe(objekte, ende), text.schliesse(ende, "<|tools_suffix|>"))


APERTUS = Dialekt((Form(rf"{_MARKE}\s*+{LISTE}", _lies),), (_MARKE,))
