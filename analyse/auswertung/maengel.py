"""Failures counted by tool and argument."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import Any

import polars as pl
from msgspec import Struct

from analyse.begriffe import Mangel
from analyse.jsonwerte import lade, ohne_surrogate
from analyse.laeufe.tabellen import haeufigkeiten


class Haeufung(Struct, frozen=True):
    """Per run, `anzahlen` has the rounds with this fault, and `faelle` the cases."""

    werkzeug: str
    art: str
    argument: str | None
    stattdessen: str | None
    anzahlen: list[int]
    faelle: list[int]


def _maengel_in(liste: str) -> Iterator[Mangel]:
    for werkzeug, art, detail in lade(liste):
        yield Mangel(ohne_surrogate(werkzeug), art, ohne_surrogate(detail or ""))


def _faelle_je_mangel(runden: pl.DataFrame, fall: pl.Expr) -> dict[Mangel, list[Any]]:
    """A case is listed for each of its rounds that has the fault."""
    faelle: dict[Mangel, list[Any]] = defaultdict(list)
    gescheiterte = runden.select(fall, "maengel").drop_nulls()
    for liste, ids in gescheiterte.group_by("maengel").agg("fall").iter_rows():
        for mangel in _maengel_in(liste):
            faelle[mangel] += ids
    return faelle


def haeufungen(*runden: pl.DataFrame) -> list[Haeufung]:
    """For one run the most frequent first; for two, the largest change first."""
    je_lauf = [_faelle_je_mangel(tabelle, pl.col("fall").hash()) for tabelle in runden]
    alle = []
    for m in sorted({mangel for faelle in je_lauf for mangel in faelle}):
        argument, anderes = (None, m.detail) if m.art == "verwechselt" else (m.detail or None, None)
        je_runde, je_fall = [len(f[m]) for f in je_lauf], [len(set(f[m])) for f in je_lauf]
        alle.append(Haeufung(m.werkzeug, m.art, argument, anderes, je_runde, je_fall))
    return sorted(alle, key=lambda haeufung: gewicht(haeufung.anzahlen), reverse=True)


def faelle_je_haeufung(runden: pl.DataFrame, alle: Sequence[Haeufung]) -> list[list[str]]:
    faelle = _faelle_je_mangel(runden, pl.col("fall"))
    return [faelle[Mangel(h.werkzeug, h.art, h.argument or h.stattdessen or "")] for h in alle]


def gewicht(anzahlen: Sequence[int]) -> tuple[int, int]:
    return abs(anzahlen[-1] - anzahlen[0]), max(anzahlen)


def mit_mangel(runden: pl.DataFrame, art: str) -> pl.Expr:
    """Which of these rounds have a fault of this kind."""
    listen = runden["maengel"].drop_nulls().unique()
    mit = [liste for liste in listen if any(mangel.art == art for mangel in _maengel_in(liste))]
    return pl.col("maengel").is_in(mit)


def runden_je_mangel(
    runden: pl.DataFrame, arten: Collection[str], hoechstens: int
) -> Iterator[tuple[Mangel, pl.DataFrame]]:
    """The most frequent faults of these kinds, each with the rounds that have it."""
    listen: dict[Mangel, dict[str, int]] = defaultdict(dict)
    for liste, anzahl in haeufigkeiten(runden["maengel"]).items():
        for mangel in (m for m in _maengel_in(liste) if m.art in arten):
            listen[mangel][liste] = anzahl
    for mangel in sorted(listen, key=lambda m: (-sum(listen[m].values()), m))[:hoechstens]:
        yield mangel, runden.filter(pl.col("maengel").is_in(list(listen[mangel])))
