"""Failures counted by tool and argument."""

from collections import Counter
from collections.abc import Sequence

import polars as pl
from msgspec import Struct

from analyse.jsonwerte import lade, ohne_surrogate


class Haeufung(Struct, frozen=True):
    """`anzahlen` has, per run, the number of rounds with this fault."""

    werkzeug: str
    art: str
    argument: str | None
    stattdessen: str | None
    anzahlen: list[int]


def _zaehle(runden: pl.DataFrame) -> Counter[tuple[str, str, str]]:
    anzahlen: Counter[tuple[str, str, str]] = Counter()
    for liste, anzahl in runden["maengel"].drop_nulls().value_counts().iter_rows():
        for werkzeug, art, detail in lade(liste):
            anzahlen[ohne_surrogate(werkzeug), art, ohne_surrogate(detail or "")] += anzahl
    return anzahlen


def haeufungen(*runden: pl.DataFrame) -> list[Haeufung]:
    """For one run the most frequent first; for two, the largest change first."""
    je_lauf = [_zaehle(tabelle) for tabelle in runden]
    alle = []
    for mangel in sorted({mangel for anzahlen in je_lauf for mangel in anzahlen}):
        werkzeug, art, detail = mangel
        argument, stattdessen = (None, detail) if art == "verwechselt" else (detail or None, None)
        alle.append(Haeufung(werkzeug, art, argument, stattdessen, [n[mangel] for n in je_lauf]))
    return sorted(alle, key=lambda haeufung: _gewicht(haeufung.anzahlen), reverse=True)


def _gewicht(anzahlen: Sequence[int]) -> tuple[int, int]:
    return abs(anzahlen[-1] - anzahlen[0]), max(anzahlen)
