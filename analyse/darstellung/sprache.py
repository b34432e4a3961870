"""Sentences from their patterns, in the words of whoever reads them.

A pattern is a format string. Beside its values it may hold
- a term in braces, `{a soll}`, which the page puts into plain English
- `{n:#case}` for a count with its noun, and `{x:gross}` for a capital
- `{x:?...}` for words that stand only if `x` is set, and `{x:!...}` only if it is not
- `{tipp:?...}` for advice on options and fields, which the recipient of a page cannot use
"""

from string import Formatter
from typing import Any

_SCHLICHT = {
    "soll": "expectation",
    "a soll": "an expectation",
    "`soll`": "expectation",
    "--faelle": "the file of cases",
    "--stufe": "the chosen stage",
    "--befund": "the chosen verdict",
    "--erfolg": "the chosen outcome",
    "--frei": "the rule for the free tool",
    "--fehlschlag": "the rule for the failed result",
    "--ignoriere": "the rule for the ignored argument",
    "--maskiere": "the rule for the masked text",
    "--werkzeuge-im-prompt": "tools in the prompt",
    "--parser, --dialekt or --faelle": "being read or judged anew",
    "->": "→",
}


def anzahl(n: int, einzahl: str, mehrzahl: str | None = None) -> str:
    return f"{n:,} {einzahl if n == 1 else mehrzahl or einzahl + 's'}"


class Sprache(Formatter):
    def __init__(self, begriffe: dict[str, str], mit_tipps: bool) -> None:
        self._begriffe, self._mit_tipps = begriffe, mit_tipps

    def __call__(self, muster: str, /, **werte: Any) -> str:
        return self.vformat(muster, (), {**self._begriffe, "tipp": self._mit_tipps, **werte})

    def begriff(self, wort: str) -> str:
        """For a value that may be a term."""
        return self._begriffe.get(wort, wort)

    def format_field(self, value: Any, format_spec: str) -> str:
        if format_spec.startswith(("?", "!")):
            return format_spec[1:] if format_spec[0] == ("?" if value else "!") else ""
        if format_spec.startswith("#"):
            return anzahl(value, format_spec[1:])
        if format_spec == "gross":
            return f"{value[:1].upper()}{value[1:]}"
        return format(value, format_spec)


FACHLICH = Sprache({begriff: begriff for begriff in _SCHLICHT}, mit_tipps=True)
SCHLICHT = Sprache(_SCHLICHT, mit_tipps=False)
