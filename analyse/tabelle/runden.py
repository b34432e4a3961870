"""Which lines of a run count, and how they form rounds."""

import polars as pl

from analyse.begriffe import UNAUFFAELLIG, Befund
from analyse.tabelle.rahmen import BEANTWORTET, BEFUND, GELUNGEN, ist, nach_faellen

SCHLUESSEL = ("fall", "runde", "zug")
RUNDE = ("fall", "runde")
_GEPLANT = pl.col("zuege_soll").fill_null(1)
_RUNDENSPALTEN = (*RUNDE, "stufe", "befund", "maengel", "position")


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


def _entscheidende(zeilen: pl.DataFrame) -> pl.DataFrame:
    # The first failed step decides; without one, the last step that had an expectation.
    zug, gut = pl.col("zug").cast(pl.Int64), ist(*UNAUFFAELLIG)
    geordnet = zeilen.sort(gut, ~GELUNGEN, pl.when(gut).then(-zug).otherwise(zug))
    runden = geordnet.with_columns(gut=gut, geplant=_GEPLANT).group_by(RUNDE)
    return runden.agg(
        pl.col("stelle").first(),
        pl.col("mit_soll").any(),
        unfertig=pl.col("gut").all() & (pl.len() < pl.col("geplant").max()),
    ).drop(RUNDE)


def runden_aus(zeilen: pl.DataFrame) -> pl.DataFrame:
    """One row per round, with the verdict and position of the line that decides it.

    A dialogue that stops early without having failed is `unfertig`. Nobody knows how it would have
    ended, so it counts as a request error.
    """
    if not zeilen.select(((pl.col("zug") != 0) | (_GEPLANT > 1)).any()).item():
        return zeilen.select(*_RUNDENSPALTEN, "mit_soll", unfertig=pl.lit(False))
    schmal = zeilen.select(*SCHLUESSEL, "zuege_soll", "befund", "mit_soll").with_row_index("stelle")
    gewaehlt = pl.concat(map(_entscheidende, nach_faellen(schmal))).sort("stelle")
    maske = _maske(zeilen, gewaehlt["stelle"])
    runden = zeilen.select(_RUNDENSPALTEN).filter(maske).hstack(gewaehlt.drop("stelle"))
    ohne_antwort = pl.lit(Befund.ANFRAGEFEHLER.value, BEFUND)
    return runden.with_columns(befund=pl.when("unfertig").then(ohne_antwort).otherwise("befund"))
