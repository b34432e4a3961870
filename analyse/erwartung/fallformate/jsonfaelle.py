"""Cases as JSON: lines, a list, or pretty-printed objects. An edit rewrites only its own case."""

import json
import re
import textwrap
from collections import Counter
from collections.abc import Iterator
from typing import Any

from analyse.erwartung.fallformate.format import (
    Bearbeitung,
    Ersetzung,
    Fallformat,
    ersetzt,
    mit_feldern,
    mit_zeilenende,
)
from analyse.fehler import Textfehler
from analyse.jsonwerte import ohne_surrogate, ursache
from analyse.protokoll.satz import Satz

_ZWISCHEN_FAELLEN = re.compile(r"[\s,\[\]\ufeff\x1a]*")


def _stellen(text: str) -> list[Ersetzung]:
    stellen: list[Ersetzung] = []
    while (luecke := _ZWISCHEN_FAELLEN.match(text, stellen[-1].bis if stellen else 0)) and (
        von := luecke.end()
    ) < len(text):
        try:
            bis = json.JSONDecoder().raw_decode(text, von)[1]
        except ValueError as fehler:
            raise Textfehler(text.count("\n", 0, von) + 1, ursache(fehler)) from None
        stellen.append(Ersetzung(von, bis, text[von:bis]))
    return stellen


def _lies(text: str) -> list[Satz]:
    """Only to check an edit. Files are read as protocols are, with a message for each fault."""
    return [Satz(nummer, json.loads(s.text)) for nummer, s in enumerate(_stellen(text), 1)]


def doppelte_schluessel(text: str) -> Iterator[tuple[int, str]]:
    """Each key that an object has twice, with the line on which its case starts."""
    doppelte: list[str] = []

    def merke(paare: list[tuple[str, Any]]) -> None:
        if len(dict(paare)) < len(paare):
            doppelte.extend(k for k, n in Counter(k for k, _ in paare).items() if n > 1)

    dekoder, zeile, davor = json.JSONDecoder(object_pairs_hook=merke), 1, 0
    for stelle in _stellen(text):
        zeile, davor = zeile + text.count("\n", davor, stelle.von), stelle.von
        dekoder.decode(stelle.text)
        yield from ((zeile, schluessel) for schluessel in dict.fromkeys(doppelte))
        doppelte.clear()


def _als_json(fall: dict[str, Any], vorbild: str) -> str:
    """On one line, or pretty-printed and indented as the case `vorbild` is."""
    text = ohne_surrogate(
        json.dumps(fall, ensure_ascii=False, indent=2 if "\n" in vorbild else None)
    )
    einzug = vorbild.rpartition("\n")[2][:-1] if "\n" in vorbild else ""
    return text if einzug.strip() else textwrap.indent(text, einzug).lstrip()


def _bearbeite(text: str, bearbeitung: Bearbeitung) -> str:
    stellen, ersetzungen = _stellen(text), []
    for satz, felder in bearbeitung.je_satz().items():
        alt = stellen[satz]
        fall = mit_feldern(json.loads(alt.text), felder)
        ersetzungen.append(Ersetzung(alt.von, alt.bis, _als_json(fall, alt.text)))
    neue = [_als_json(fall, stellen[-1].text if stellen else "") for fall in bearbeitung.neue]
    if not text.rstrip().endswith("]"):
        return mit_zeilenende(ersetzt(text, ersetzungen)) + "".join(f"{fall}\n" for fall in neue)
    ende = stellen[-1].bis if stellen else text.index("[") + 1
    dazu = "".join(f",\n  {fall}" for fall in neue)
    return ersetzt(text, [*ersetzungen, Ersetzung(ende, ende, dazu if stellen else dazu[1:])])


JSON = Fallformat(_lies, _bearbeite)
