"""A file's rows as one polars frame, and the expressions that name its parts."""

from collections.abc import Iterator, Sequence
from typing import Any

import polars as pl

from analyse.begriffe import Befund, Hinweis
from analyse.tabelle.durchgang import Durchgang
from analyse.tabelle.reihe import HINWEISBITS

BEFUND = pl.Enum([befund.value for befund in Befund])
_TYPEN: dict[str, Any] = {
    "text": pl.String,
    "wort": pl.Categorical,
    "ganz": pl.Int32,
    "gross": pl.Int64,
    "zahl": pl.Float64,
    "wahrheit": pl.Boolean,
    "bits": pl.UInt8,
    "befund": pl.UInt8,
    "summe": pl.UInt32,
    "position": pl.UInt64,
}
# Python values cost ten times their columns, so they are converted in small batches.
_STAPEL = 10_000
_TEIL = 60_000


def ist(*befunde: Befund, spalte: str = "befund") -> pl.Expr:
    if len(befunde) == 1:
        return pl.col(spalte) == befunde[0].value
    return pl.col(spalte).is_in([befund.value for befund in befunde])


def hat(hinweis: Hinweis) -> pl.Expr:
    return (pl.col("hinweise") & HINWEISBITS[hinweis]) > 0


GELUNGEN = ist(Befund.GELUNGEN)
GESCHNITTEN = ist(Befund.ABGESCHNITTEN)
BEANTWORTET = ~ist(Befund.ANFRAGEFEHLER)


def zaehle(rahmen: pl.DataFrame, bedingung: pl.Expr) -> int:
    return int(rahmen.select(bedingung.sum()).item() or 0)


def haeufigkeiten(spalte: pl.Series) -> dict[str, int]:
    """The counts of a column's values, most frequent first."""
    anzahlen = spalte.drop_nulls().value_counts().rows()
    return dict(sorted(anzahlen, key=lambda paar: (-paar[1], paar[0])))


def nach_faellen(rahmen: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """The frame in parts of whole cases, for work whose memory grows with the groups."""
    anzahl = rahmen.height // _TEIL + 1
    teil = (rahmen["fall"].hash() % anzahl).cast(pl.UInt16)
    return (rahmen.filter(teil == nummer) for nummer in range(anzahl))


def _als_rahmen(spalten: list[list[Any]], arten: dict[str, str]) -> pl.DataFrame:
    paare = zip(arten.items(), spalten, strict=True)
    rahmen = pl.DataFrame([pl.Series(name, werte, _TYPEN[art]) for (name, art), werte in paare])
    namen = pl.Series(list(Befund), dtype=BEFUND)
    return rahmen.with_columns(
        namen.gather(rahmen[name]).alias(name) for name, art in arten.items() if art == "befund"
    )


def sammle(durchgang: Durchgang[list[Sequence[Any]]], arten: dict[str, str]) -> pl.DataFrame:
    teile = []
    spalten: list[list[Any]] = [[] for _ in arten]
    for davor, buendel in durchgang:
        if buendel:
            buendel[0] = [davor + nummer for nummer in buendel[0]]
        for spalte, werte in zip(spalten, buendel, strict=False):
            spalte += werte
        if len(spalten[0]) >= _STAPEL:
            teile.append(_als_rahmen(spalten, arten))
            spalten = [[] for _ in arten]
    return pl.concat([*teile, _als_rahmen(spalten, arten)], rechunk=False)
