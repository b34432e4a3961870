"""Why cases moved."""

import polars as pl

from analyse.auswertung.vergleich.paare import DURCH_LIMIT, GEWINN, anteile, mittel


def zwischen_aufnahmen() -> pl.Expr:
    ursache = (
        pl.when(DURCH_LIMIT == GEWINN)
        .then(pl.lit("limit"))
        .when(DURCH_LIMIT == 0)
        .then(pl.lit("modell"))
        .otherwise(pl.lit("limit+modell"))
    )
    return pl.when(GEWINN != 0).then(ursache.cast(pl.Categorical))


def zwischen_kopien(anderes_soll: list[str], anders_gelesen: list[str]) -> pl.Expr:
    ursache = (
        pl.when(~pl.col("fall").is_in(anderes_soll))
        .then(pl.lit("lesung"))
        .when(pl.col("fall").is_in(anders_gelesen))
        .then(pl.lit("lesung+erwartung"))
        .otherwise(pl.lit("erwartung"))
    )
    return pl.when(GEWINN != 0).then(ursache.cast(pl.Categorical))


def aufteilung(paare: pl.DataFrame, kopien: bool) -> dict[str, float]:
    """The paired change by cause. The parts add up to it."""
    if paare.is_empty():
        return {}
    teile = {"limit": DURCH_LIMIT, "modell": GEWINN - DURCH_LIMIT}
    if kopien:
        namen = sorted({"lesung", "erwartung", *paare["ursache"].drop_nulls().unique()})
        teile = {n: pl.when(pl.col("ursache") == n).then(GEWINN).otherwise(0) for n in namen}
    return {name: mittel(anteile(paare, teil), paare.height) for name, teil in teile.items()}
