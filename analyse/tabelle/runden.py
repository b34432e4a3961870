"""Which lines of a run count, and how they form rounds."""

from typing import Any

import msgspec
import polars as pl

from analyse.begriffe import UNAUFFAELLIG, Hinweis
from analyse.tabelle.rahmen import BEANTWORTET, BEFUND, hat, ist, nach_faellen
from analyse.urteil.runde import Schritt, beurteile_runde

SCHLUESSEL = ("fall", "runde", "zug")
RUNDE = ("fall", "runde")
_GEPLANT = pl.col("zuege_soll").fill_null(1)
_URTEIL: dict[str, Any] = {
    "befund": BEFUND,
    "entscheidend": pl.Int32,
    **dict.fromkeys(("mit_soll", "unfertig", "geliefert"), pl.Boolean),
}


def _maske(zeilen: pl.DataFrame, stellen: pl.Series) -> pl.Series:
    return pl.repeat(False, zeilen.height, eager=True).scatter(stellen, True)


def _ohne_ersetzte(zeilen: pl.DataFrame) -> pl.DataFrame:
    """Drops abandoned attempts at a dialogue, then request errors that were made good."""
    beginn = pl.col("zug") == pl.col("zug").min().over(RUNDE)
    zeilen = zeilen.with_columns(beginn=beginn, damals=pl.coalesce("gespeichert", "befund"))
    zeilen = zeilen.with_columns(anlauf=pl.col("beginn").cum_sum().over(RUNDE).clip(1))
    anlauf = (*RUNDE, "anlauf")
    unfertig = (pl.len() < _GEPLANT.max()) & ist(*UNAUFFAELLIG, spalte="damals").all()
    aufgegeben = (unfertig | ~BEANTWORTET.last()).over(anlauf)
    ueberholt = pl.col("anlauf") < pl.col("anlauf").max().over(RUNDE)
    zeilen = zeilen.filter(~(ueberholt & aufgegeben))
    return zeilen.filter(BEANTWORTET | pl.struct(SCHLUESSEL).is_last_distinct())


def _bleibende(zeilen: pl.DataFrame) -> pl.DataFrame:
    """Where the lines that count stand, and how many earlier ones share their key."""
    if zeilen.select(pl.struct(SCHLUESSEL).hash().n_unique()).item() == zeilen.height:
        return zeilen.select("stelle", frueher=pl.lit(0, pl.UInt32))
    platz = pl.max_horizontal(
        pl.col("anlauf").rank("dense").over(RUNDE), pl.col("stelle").cum_count().over(SCHLUESSEL)
    )
    return _ohne_ersetzte(zeilen).select("stelle", frueher=(platz - 1).cast(pl.UInt32))


def bereinige(zeilen: pl.DataFrame) -> pl.DataFrame:
    """The lines that count. A repeated key is marked `doppelt` and moved to a round of its own.

    Uses up its argument, column by column, so that the table never exists twice.
    """
    schmal = zeilen.select(*SCHLUESSEL, "zuege_soll", "befund", "gespeichert")
    bleiben = pl.concat(map(_bleibende, nach_faellen(schmal.with_row_index("stelle")))).sort(
        "stelle"
    )
    del schmal
    if bleiben.height < zeilen.height:
        maske = _maske(zeilen, bleiben["stelle"])
        zeilen = pl.DataFrame([zeilen.drop_in_place(name).filter(maske) for name in zeilen.columns])
    if not bleiben["frueher"].max():
        return zeilen.with_columns(doppelt=pl.lit(False))
    runde, davor = pl.col("runde"), pl.lit(bleiben["frueher"])
    return zeilen.with_columns(
        runde=runde + davor * (runde.max() - runde.min() + 1), doppelt=davor > 0
    )


def _urteile(schritte: pl.DataFrame) -> pl.DataFrame:
    """A run has few different courses of a round, so each is judged once."""
    runden = (
        schritte.sort("zug", maintain_order=True)
        .select(*RUNDE, "stelle", verlauf=pl.struct(Schritt.__struct_fields__))
        .group_by(RUNDE)
        .agg("stelle", "verlauf")
        .select("stelle", "verlauf", art=pl.col("verlauf").hash())
    )
    arten = runden.unique("art")
    verlaeufe = msgspec.convert(arten["verlauf"].to_list(), list[list[Schritt]])
    urteile = pl.DataFrame(msgspec.to_builtins(list(map(beurteile_runde, verlaeufe))), _URTEIL)
    return (
        runden.join(urteile.with_columns(arten["art"]), on="art")
        .with_columns(pl.col("stelle").list.get("entscheidend"))
        .drop("verlauf", "art", "entscheidend")
    )


def runden_aus(zeilen: pl.DataFrame) -> pl.DataFrame:
    """One row per round, with its verdict and the position of the line that decides it."""
    schritte = zeilen.with_columns(nur_im_text=hat(Hinweis.NUR_IM_TEXT))
    schritte = schritte.select(*RUNDE, *Schritt.__struct_fields__).with_row_index("stelle")
    urteile = pl.concat(map(_urteile, nach_faellen(schritte))).sort("stelle")
    runden = zeilen.select(*RUNDE, "stufe", "maengel", "position", "doppelt")
    if urteile.height < runden.height:
        runden = runden.filter(_maske(zeilen, urteile["stelle"]))
    return runden.hstack(urteile.drop("stelle"))


def fehlende_runden(runden: pl.DataFrame, je_fall: int) -> int:
    """How many rounds the cases that are there lack. A repeat makes up for none."""
    erste = runden.select(pl.col("fall").hash().filter(~pl.col("doppelt")))
    anzahlen = erste.to_series().unique_counts().cast(pl.Int64)
    return int((je_fall - anzahlen).clip(0).sum())
