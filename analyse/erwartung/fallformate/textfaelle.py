"""Plain text with a question on each line. It expects nothing, and is never edited."""

import re

from analyse.erwartung.fallfelder import FALLFELDER, feldname
from analyse.fehler import Textfehler
from analyse.protokoll.satz import Satz

WIE_JSON = re.compile(r'\s*+(?:\{|\[\s*+["{\]])')
# The start of YAML, or of a table's header.
_FELD = re.compile(r'(?:- +)?"?(\w+)"?(?:[:,;\t|]|\Z)')


def fragen_in(text: str) -> list[Satz]:
    zeilen = enumerate(map(str.strip, re.split(r"\r|\n", text)), 1)
    fragen = {nummer: zeile for nummer, zeile in zeilen if zeile}
    for nummer, zeile in fragen.items():
        if (feld := _FELD.match(zeile)) and feldname(feld[1]) in FALLFELDER:
            grund = "a .txt has a bare question on each line. For fields, name it .yaml or .csv"
            raise Textfehler(nummer, f"starts with the field `{feld[1]}`, but {grund}")
        if not zeile.startswith(("#", "---")):
            break
    return [Satz(nummer, {"frage": frage}) for nummer, frage in fragen.items()]
