"""Which lines of a run count, and how they form rounds."""

import polars as pl

from analyse.begriffe import UNAUFFAELLIG, Befund
from analyse.tabelle.rahmen import BEANTWORTET, BEFUND, GELUNGEN, ist

SCHLUESSEL = ("fall", "runde", "zug")
RUNDE = ("fall", "runde")
_GEPLANT = pl.col("zuege_soll").fill_null(1)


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


def bereinigt(zeilen: pl.DataFrame) -> pl.DataFrame:
    """The lines that count. A repeated key is marked `doppelt` and moved to a round of its own."""
    schluessel = zeilen.select(pl.struct(SCHLUESSEL).hash()).to_series()
    if schluessel.n_unique() == zeilen.height:
        return zeilen.with_columns(doppelt=pl.lit(False))
    # Numbers instead of ids keep the windows below small.
    schmal = zeilen.select(
        pl.col("fall").hash(), "runde", "zug", "zuege_soll", "befund", "gespeichert"
    ).with_row_index("stelle")
    frueher = pl.max_horizontal(
        pl.col("anlauf").rank("dense").over(RUNDE),
        pl.col("stelle").cum_count().over(SCHLUESSEL),
    )
    bleiben = _ohne_ersetzte(schmal).select("stelle", frueher=frueher.cast(pl.Int64) - 1)
    if bleiben.height < zeilen.height:
        zeilen = zeilen[bleiben["stelle"]]
    runde, davor = pl.col("runde"), pl.lit(bleiben["frueher"])
    return zeilen.with_columns(
        runde=runde + davor * (runde.max() - runde.min() + 1), doppelt=davor > 0
    )


def _aus_dialogen(zeilen: pl.DataFrame) -> pl.DataFrame:
    # The first failed step decides; without one, the last step that had an expectation.
    zug = pl.col("zug").cast(pl.Int64)
    gut = ist(*UNAUFFAELLIG)
    geordnet = zeilen.sort(gut, ~GELUNGEN, pl.when(gut).then(-zug).otherwise(zug))
    runden = geordnet.group_by(RUNDE).agg(
        pl.col("stufe", "befund", "maengel", "position").first(),
        pl.col("mit_soll").any(),
        unfertig=gut.all() & (pl.len() < _GEPLANT.max()),
    )
    ohne_antwort = pl.lit(Befund.ANFRAGEFEHLER.value, BEFUND)
    return runden.with_columns(befund=pl.when("unfertig").then(ohne_antwort).otherwise("befund"))


def runden_aus(zeilen: pl.DataFrame) -> pl.DataFrame:
    """One row per round, with the verdict and position of the line that decides it.

    A dialogue that stops early without having failed is `unfertig`. Nobody knows how it would have
    ended, so it counts as a request error.
    """
    spalten = (*RUNDE, "stufe", "befund", "maengel", "position", "mit_soll")
    zeilen = zeilen.select(*spalten, "zug", "zuege_soll")
    dialoge = zeilen.filter((pl.col("zug") != 0) | (_GEPLANT > 1))["fall"].unique()
    if dialoge.is_empty():
        return zeilen.select(*spalten, unfertig=pl.lit(False))
    im_dialog = pl.col("fall").is_in(dialoge.implode())
    einzelne = zeilen.filter(~im_dialog).select(*spalten, unfertig=pl.lit(False))
    return pl.concat([einzelne, _aus_dialogen(zeilen.filter(im_dialog))]).sort("position")
