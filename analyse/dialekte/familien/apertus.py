"""Apertus: a JSON list with one object per call, whose only key is the name."""

from functools import partial

from analyse.dialekte.form import Dialekt, Form, Fund, Text
from analyse.dialekte.scanner.jsonwert import LISTE, als_aufrufe, json_mit_anfang
from analyse.protokoll.jsonanfang import als_aufrufobjekt, aufrufanfang

_MARKE = r"<\|tools_prefix\|>"


def _lies(text: Text, _start: int, stelle: int) -> Fund:
    wert, ende = json_mit_anfang(text, stelle, partial(aufrufanfang, name_als_schluessel=True))
    objekte = list(map(als_aufrufobjekt, wert if isinstance(wert, list) else [wert]))
    return Fund(als_aufrufe(objekte, ende), text.schliesse(ende, "<|tools_suffix|>"))


APERTUS = Dialekt((Form(rf"{_MARKE}\s*+{LISTE}", _lies),), (_MARKE,))
