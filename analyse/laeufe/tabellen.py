"""A pass's rows as one polars frame, and the expressions that name its parts."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Any, get_type_hints

import polars as pl

from analyse.begriffe import UNENTSCHIEDEN, Befund, Fortgang, Hinweis
from analyse.erwartung.rundenziel import rundenziel_aus
from analyse.laeufe.spalten import Buendel, Kennzahlen, Zusatz
from analyse.protokoll.zeile import Rundenziel
from analyse.runden.schritt import Tat

BEFUND = pl.Enum([befund.value for befund in Befund])
# Python values take ten times the memory of their columns, so they are converted in batches.
_STAPEL = 10_000
TEIL = 60_000
VERBRAUCH = ("tokens_ein", "tokens_cache", "tokens_aus", "tokens_denken", "kosten")


@cache
def ist(*befunde: Befund, spalte: str = "befund") -> pl.Expr:
    return pl.col(spalte).is_in([befund.value for befund in befunde])


@cache
def hat(*hinweise: Hinweis) -> pl.Expr:
    return pl.col("hinweise").cast(pl.String).str.contains(rf"\b(?:{'|'.join(hinweise)})\b")


GELUNGEN = ist(Befund.GELUNGEN)
GESCHNITTEN = ist(Befund.ABGESCHNITTEN)
UNFERTIG = ist(Befund.UNFERTIG)
BEANTWORTET = ~ist(*UNENTSCHIEDEN)  # a round, to its end
# Whole answers that another expectation of the calls would pass.
ANDERE_AUFRUFE = ist(
    Befund.AUFRUF_FEHLT,
    Befund.AUFRUF_ZUVIEL,
    Befund.FALSCHES_WERKZEUG,
    Befund.FALSCHE_ARGUMENTE,
    Befund.FALSCHE_REIHENFOLGE,
)
# The round's own steps: no sub-agent's, and no attempts that were made again.
EIGENE = pl.col("unterzug") == 0
# Its answers that are no call.
ANTWORTET = EIGENE & pl.col("tat").is_in([Tat.SPRICHT.value, Tat.SCHWEIGT.value])
# Of conversations.
NACH_AUSGANG = pl.col("erfolg").is_not_null()
OHNE_AUSGANG = NACH_AUSGANG & ist(Befund.OHNE_SOLL)
MIT_MASSSTAB = pl.col("ziel").is_not_null() | NACH_AUSGANG
MIT_ERWARTUNG = pl.col("mit_soll") | pl.col("ziel").is_not_null()  # of answers
GEWERTET = pl.col("mit_soll") & BEANTWORTET
GINGE_WEITER = (pl.col("fortgang") != Fortgang.BEENDET.value).fill_null(False)


def erwartet(rahmen: pl.DataFrame, bedingung: Callable[[Rundenziel], object]) -> pl.Expr:
    """Whether a line's expectation of its round meets this condition."""
    passende = [z for z in rahmen["ziel"].unique() if z and bedingung(rundenziel_aus(z))]
    return pl.col("ziel").cast(pl.String).is_in(passende).fill_null(False)


def fall_ids(rahmen: pl.DataFrame, bedingung: pl.Expr) -> list[str]:
    if rahmen.is_empty():
        return []
    ids = rahmen.select(pl.col("fall").filter(bedingung).unique(maintain_order=True))
    return ids.to_series().to_list()


def gehoert_zu(faelle: pl.DataFrame) -> pl.Expr:
    """Whether a row is of one of these cases, which go by their hashes."""
    return pl.col("fall").hash().is_in(faelle["fall"].implode())


def zaehle(rahmen: pl.DataFrame, bedingung: pl.Expr) -> int:
    return int(rahmen.select(bedingung.sum()).item() or 0) if rahmen.height else 0


def haeufigkeiten(spalte: pl.Series) -> dict[str, int]:
    """The counts of a column's values, most frequent first."""
    anzahlen = spalte.drop_nulls().value_counts().rows() if spalte.count() else []
    return dict(sorted(anzahlen, key=lambda paar: (-paar[1], paar[0])))


def nach_faellen(rahmen: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """The frame in parts of whole cases, for work whose memory grows with the groups."""
    if (anzahl := rahmen.height // TEIL + 1) == 1:
        return iter([rahmen])
    teil = (rahmen["fall"].hash() % anzahl).cast(pl.UInt16)
    return (rahmen.filter(teil == nummer) for nummer in range(anzahl))


@cache
def _schema(*gruppen: type | None) -> dict[str, Any]:
    typen = {n: t for g in gruppen if g for n, t in get_type_hints(g, include_extras=True).items()}
    return {name: getattr(pl, typ.__metadata__[0], BEFUND) for name, typ in typen.items()}


def leere_spalte(name: str, typ: Any, laenge: int) -> pl.Series:
    """A column that is empty throughout, as many are, then takes no memory."""
    return pl.Series(name, [None], typ).new_from_index(0, laenge)


def _rahmen(spalten: dict[str, list[Any]], schema: dict[str, Any]) -> pl.DataFrame:
    return pl.DataFrame(
        [
            leere_spalte(name, schema[name], len(werte))
            if werte[:1] == [None] and werte.count(None) == len(werte)
            else pl.Series(name, werte, schema[name])
            for name, werte in spalten.items()
        ]
    )


def sammle(buendel: Iterable[tuple[int, Buendel]], zusatz: Zusatz) -> pl.DataFrame:
    schema, teile = _schema(Kennzahlen, zusatz), []
    spalten: dict[str, list[Any]] = {name: [] for name in schema}
    for davor, eines in buendel:
        for (name, spalte), werte in zip(spalten.items(), eines.spalten, strict=False):
            spalte += [davor + nummer for nummer in werte] if name == "zeile" else werte
        if len(spalten["zeile"]) >= _STAPEL:
            teile.append(_rahmen(spalten, schema))
            spalten = {name: [] for name in schema}
    return pl.concat([*teile, _rahmen(spalten, schema)], rechunk=False)
