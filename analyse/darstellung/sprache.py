"""Sentences from their patterns, in the words of whoever reads them.

A pattern is a format string. Beside its values it may hold
- a term in braces, `{a soll}`, which the page puts into plain English
- `{n:#case}` for a count with its noun
- `{x:?...}` for words that stand only if `x` is set
- `{tipp:?...}` for advice on options, which the recipient of a page cannot use
"""

from string import Formatter
from typing import Any

from analyse.auswertung.mehrzahl import mit_nomen

_SCHLICHT = {
    "soll": "expectation",
    "a soll": "an expectation",
    "--faelle": "the file of cases",
}


class Sprache(Formatter):
    def __init__(self, begriffe: dict[str, str], mit_tipps: bool) -> None:
        self._begriffe, self.mit_tipps = begriffe, mit_tipps

    def __call__(self, muster: str, /, **werte: Any) -> str:
        return self.vformat(muster, (), {**self._begriffe, "tipp": self.mit_tipps, **werte})

    def format_field(self, value: Any, format_spec: str) -> str:
        if format_spec.startswith("?"):
            return format_spec[1:] if value else ""
        if format_spec.startswith("#"):
            return mit_nomen(value, format_spec[1:])
        return format(value, format_spec)


FACHLICH = Sprache({begriff: begriff for begriff in _SCHLICHT}, mit_tipps=True)
SCHLICHT = Sprache(_SCHLICHT, mit_tipps=False)
