"""What a gate holds each case against: the old run, or a better showing that is known of it.

An expectation that changed excuses nothing. The comparison's own figures stay like for like.
"""

import polars as pl

from analyse.begriffe import TESTENDE, Befund, Schrankenart
from analyse.erwartung.herkunft import begann_danach
from analyse.laeufe.angleichung import Laufpaar
from analyse.laeufe.fallabdeckung import getroffene
from analyse.laeufe.tabellen import BEFUND

_ZAEHLER = ("alle", "antworten", "runden", "gelungen", "geliefert")


def _damals_besser(paar: Laufpaar, alte: pl.DataFrame) -> pl.DataFrame:
    """The cases that did better under the expectation of their time, with those counts."""
    quote = (pl.col("gelungen") / pl.col("runden")).fill_nan(0)
    heute = alte.select("fall", heute=quote).filter(pl.col("heute") < 1)
    damals = paar.faelle_damals(heute["fall"]).join(heute, on="fall")
    return damals.filter(quote > pl.col("heute")).select("fall", "befund", *_ZAEHLER)


def _angenommene(paar: Laufpaar, art: Schrankenart) -> list[str]:
    """The cases that `herkunft` shows to have been met.

    A test needs two samples. An old run that is later than the accepted one is such a sample, and
    to take it for flawless would make a drop of every flaky case.
    """
    beginn = paar.alt.lauf.erste.zeit if art in TESTENDE else None
    return [
        fall
        for fall, korrektur in getroffene(paar.neu.lauf)
        if korrektur.herkunft and not begann_danach(beginn, korrektur.herkunft)
    ]


def am_massstab(paar: Laufpaar, geteilte: pl.DataFrame, art: Schrankenart) -> pl.DataFrame:
    """The shared cases side by side, with the old counts raised, and the accepted new ones.

    In a case that is `gesetzt`, the old counts are not observed, but stand for its `herkunft`.
    """
    if paar.kopien or not paar.alt.lauf.optionen.korrekturen:
        return geteilte
    faelle = geteilte.update(_damals_besser(paar, geteilte), on="fall")
    angenommen = pl.col("fall").is_in(_angenommene(paar, art))
    neue = paar.neu.lauf.faelle.filter(angenommen).join(geteilte, on="fall", how="anti")
    neue = neue.rename(lambda name: name if name == "fall" else f"{name}_neu")
    nie_gezeigt = angenommen & (pl.col("gelungen").fill_null(0) == 0)
    # All that `herkunft` shows is one success. A test takes only none at all for a drop from that.
    wie_damals = (pl.col("gelungen_neu") > 0) & (art in TESTENDE)
    return pl.concat([faelle, neue], how="diagonal").with_columns(
        *(
            pl.when(~nie_gezeigt)
            .then(name)
            .when(wie_damals)
            .then(f"{name}_neu")
            .otherwise("alle_neu")
            for name in _ZAEHLER
        ),
        gesetzt=nie_gezeigt,
        befund=pl.when(nie_gezeigt).then(pl.lit(Befund.GELUNGEN.value, BEFUND)).otherwise("befund"),
    )
