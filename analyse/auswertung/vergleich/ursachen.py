"""Why cases moved: between recordings the limit or the model, between copies reading or `soll`."""

import polars as pl

from analyse.auswertung.vergleich.fallpaare import DURCH_LIMIT, GEWINN, mittel
from analyse.laeufe.abweichungen import abweichende_faelle
from analyse.laeufe.angleichung import Laufpaar


def je_fall(paar: Laufpaar, anderes_soll: list[str]) -> pl.Expr:
    if paar.kopien:
        antworten = paar.alt.lauf.antworten, paar.neu.lauf.antworten
        anders_gelesen = abweichende_faelle(*antworten, "ist_summe") if anderes_soll else []
        ursache = (
            pl.when(~pl.col("fall").is_in(anderes_soll))
            .then(pl.lit("lesung"))
            .when(pl.col("fall").is_in(anders_gelesen))
            .then(pl.lit("lesung+erwartung"))
            .otherwise(pl.lit("erwartung"))
        )
    else:
        ursache = (
            pl.when(DURCH_LIMIT == GEWINN)
            .then(pl.lit("limit"))
            .when(DURCH_LIMIT == 0)
            .then(pl.lit("modell"))
            .otherwise(pl.lit("limit+modell"))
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
    return {name: mittel(paare, teil)[""] for name, teil in teile.items()}
