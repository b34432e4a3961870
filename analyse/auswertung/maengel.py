"""Failures counted by tool and argument."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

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


class _Anzahl(Struct, frozen=True):
    runden: int = 0
    faelle: int = 0


def _zaehle(runden: pl.DataFrame) -> dict[Mangel, _Anzahl]:
    if not runden["maengel"].count():
        return {}
    gescheiterte = runden.select(pl.col("fall").hash(), "maengel").drop_nulls()
    faelle: dict[Mangel, list[int]] = defaultdict(list)
    for liste, ids in gescheiterte.group_by("maengel").agg("fall").iter_rows():
        for mangel in _maengel_in(liste):
            faelle[mangel] += ids
    return {mangel: _Anzahl(len(ids), len(set(ids))) for mangel, ids in faelle.items()}


def haeufungen(*runden: pl.DataFrame) -> list[Haeufung]:
    """For one run the most frequent first; for two, the largest change first."""
    je_lauf = [_zaehle(tabelle) for tabelle in runden]
    alle = []
    for m in sorted({mangel for anzahlen in je_lauf for mangel in anzahlen}):
        argument, anderes = (None, m.detail) if m.art == "verwechselt" else (m.detail or None, None)
        anzahlen = [gezaehlt.get(m, _Anzahl()) for gezaehlt in je_lauf]
        je_runde, je_fall = [a.runden for a in anzahlen], [a.faelle for a in anzahlen]
        alle.append(Haeufung(m.werkzeug, m.art, argument, anderes, je_runde, je_fall))
    return sorted(alle, key=lambda haeufung: gewicht(haeufung.anzahlen), reverse=True)


def faelle_je_haeufung(runden: pl.DataFrame, alle: Sequence[Haeufung]) -> list[list[str]]:
    faelle: dict[Mangel, list[str]] = defaultdict(list)
    for liste, ids in runden.drop_nulls("maengel").group_by("maengel").agg("fall").iter_rows():
        for mangel in _maengel_in(liste):
            faelle[mangel] += ids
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
