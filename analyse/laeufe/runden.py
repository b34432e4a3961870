"""Which lines of a run count, and how they add up to rounds and cases.

A later line replaces an earlier request error of its step, and a restarted dialogue its unfinished
attempt. Any other repeat is one more round.
"""

from typing import Any

import msgspec
import polars as pl

from analyse.begriffe import UNAUFFAELLIG, Hinweis
from analyse.laeufe.tabellen import (
    BEANTWORTET,
    BEFUND,
    GELUNGEN,
    GESCHNITTEN,
    GEWERTET,
    hat,
    ist,
    nach_faellen,
)
from analyse.urteil.runde import Schritt, beurteile_runde

SCHLUESSEL = ("fall", "runde", "zug")
RUNDE = ("fall", "runde")
_GEPLANT = pl.col("zuege_soll").fill_null(1)
# A dialogue may fail before it reaches its first `soll`. Other rounds show that its case has one.
_ZAEHLT = pl.col("mit_soll") | (~ist(*UNAUFFAELLIG) & pl.col("mit_soll").any().over("fall"))
_URTEIL: dict[str, Any] = {
    "befund": BEFUND,
    "entscheidend": pl.Int32,
    **dict.fromkeys(("mit_soll", "unfertig", "geliefert"), pl.Boolean),
}


def _maske(antworten: pl.DataFrame, stellen: pl.Series) -> pl.Series:
    return pl.repeat(False, antworten.height, eager=True).scatter(stellen, True)


def _ohne_ersetzte(antworten: pl.DataFrame) -> pl.DataFrame:
    """Drops abandoned attempts at a dialogue, then request errors that were made good."""
    beginn = pl.col("zug") == pl.col("zug").min().over(RUNDE)
    antworten = antworten.with_columns(beginn=beginn, damals=pl.coalesce("gespeichert", "befund"))
    antworten = antworten.with_columns(anlauf=pl.col("beginn").cum_sum().over(RUNDE).clip(1))
    anlauf = (*RUNDE, "anlauf")
    unfertig = (pl.len() < _GEPLANT.max()) & ist(*UNAUFFAELLIG, spalte="damals").all()
    aufgegeben = (unfertig | ~BEANTWORTET.last()).over(anlauf)
    ueberholt = pl.col("anlauf") < pl.col("anlauf").max().over(RUNDE)
    antworten = antworten.filter(~(ueberholt & aufgegeben))
    return antworten.filter(BEANTWORTET | pl.struct(SCHLUESSEL).is_last_distinct())


def _zaehlende_stellen(antworten: pl.DataFrame) -> pl.DataFrame:
    """Where the lines that count stand, and how many earlier ones share their key."""
    if antworten.select(pl.struct(SCHLUESSEL).hash().n_unique()).item() == antworten.height:
        return antworten.select("stelle", frueher=pl.lit(0, pl.UInt32))
    platz = pl.max_horizontal(
        pl.col("anlauf").rank("dense").over(RUNDE), pl.col("stelle").cum_count().over(SCHLUESSEL)
    )
    return _ohne_ersetzte(antworten).select("stelle", frueher=(platz - 1).cast(pl.UInt32))


def bereinige(antworten: pl.DataFrame) -> pl.DataFrame:
    """The lines that count. A repeated key is marked `doppelt` and moved to a round of its own.

    Uses up its argument, column by column, so that the table never exists twice.
    """
    schmal = antworten.select(*SCHLUESSEL, "zuege_soll", "befund", "gespeichert")
    bleiben = pl.concat(
        map(_zaehlende_stellen, nach_faellen(schmal.with_row_index("stelle")))
    ).sort("stelle")
    del schmal
    if bleiben.height < antworten.height:
        maske = _maske(antworten, bleiben["stelle"])
        antworten = pl.DataFrame(
            [antworten.drop_in_place(name).filter(maske) for name in antworten.columns]
        )
    if not bleiben["frueher"].max():
        return antworten.with_columns(doppelt=pl.lit(False))
    runde, davor = pl.col("runde"), pl.lit(bleiben["frueher"])
    return antworten.with_columns(
        runde=runde + davor * (runde.max() - runde.min() + 1), doppelt=davor > 0
    )


def _urteile(schritte: pl.DataFrame) -> pl.DataFrame:
    """A run has few different courses of a round, so each is judged once."""
    runden = (
        schritte.sort("zug", maintain_order=True)
        .select(*RUNDE, "stelle", verlauf=pl.struct(Schritt.__struct_fields__))
        .group_by(RUNDE)
        .agg("stelle", "verlauf")
        .select("fall", "stelle", "verlauf", art=pl.col("verlauf").hash())
    )
    arten = runden.unique("art")
    verlaeufe = msgspec.convert(arten["verlauf"].to_list(), list[list[Schritt]])
    urteile = pl.DataFrame(msgspec.to_builtins(list(map(beurteile_runde, verlaeufe))), _URTEIL)
    return (
        runden.join(urteile.with_columns(arten["art"]), on="art")
        .with_columns(pl.col("stelle").list.get("entscheidend"), mit_soll=_ZAEHLT)
        .drop("fall", "verlauf", "art")
    )


def runden_aus(antworten: pl.DataFrame) -> pl.DataFrame:
    """One row per round, with its verdict and the position of the line that decides it."""
    schritte = antworten.with_columns(nur_im_text=hat(Hinweis.NUR_IM_TEXT))
    schritte = schritte.select(*SCHLUESSEL, *Schritt.__struct_fields__).with_row_index("stelle")
    urteile = pl.concat(map(_urteile, nach_faellen(schritte))).sort("stelle")
    runden = antworten.select(*RUNDE, "stufe", "maengel", "position", "doppelt")
    if urteile.height < runden.height:
        runden = runden.filter(_maske(antworten, urteile["stelle"]))
    return runden.hstack(urteile.drop("stelle"))


def faelle_aus(runden: pl.DataFrame) -> pl.DataFrame:
    """Per case: counts of rounds, and the verdict and position of the round that stands for it."""
    # Packed into one number, so that a plain minimum picks the round.
    rang = (
        pl.when(BEANTWORTET & ~ist(*UNAUFFAELLIG))
        .then(0)
        .when(BEANTWORTET)
        .then(1)
        .otherwise(2)
        .cast(pl.UInt64)
    )
    zaehler = runden.with_row_index("stelle").select(
        "stelle",
        pl.col("fall").hash(),
        vertreter=rang * 2**32 + pl.col("stelle"),
        bewertet="mit_soll",
        runden=GEWERTET,
        gelungen=GELUNGEN & GEWERTET,
        geschnitten=GESCHNITTEN & GEWERTET,
        geliefert=pl.col("geliefert") & GEWERTET,
        antworten=BEANTWORTET,
    )
    summen = pl.col("stelle", "vertreter").min(), pl.col(pl.Boolean).sum(), pl.len().alias("alle")
    faelle = pl.concat(
        teil.group_by("fall").agg(summen).drop("fall") for teil in nach_faellen(zaehler)
    ).sort("stelle")
    vertreter = runden.select("fall", "stufe", "befund", "maengel", "position")[
        faelle["vertreter"] % 2**32
    ]
    return faelle.drop("stelle", "vertreter").hstack(vertreter)
