"""Single cases that no verdict tells of: those with other calls, and with other last words.

Each comes with a line of either run, as `position` and `position_neu`.
"""

import polars as pl

from analyse.laeufe.andere_fragen import abweichende_schritte
from analyse.laeufe.lauf import Lauf
from analyse.laeufe.runden import RUNDE
from analyse.laeufe.tabellen import ANTWORTET, BEANTWORTET


def _mit_neuem(alte: pl.DataFrame, neue: pl.DataFrame) -> pl.DataFrame:
    """Per case, a new round whose `summe` no old round has, and an old round."""
    neue = neue.join(alte, on=["fall", "summe"], how="anti")
    erste, erste_neue = (seite.group_by("fall").agg(pl.min("position")) for seite in (alte, neue))
    return erste.join(erste_neue, on="fall", suffix="_neu")


def _an_orten(faelle: pl.DataFrame, orte: pl.DataFrame) -> pl.DataFrame:
    return faelle.drop("position", "position_neu").join(orte, on="fall", maintain_order="left")


def andere_aufrufe(alt: Lauf, neu: Lauf, faelle: pl.DataFrame) -> pl.DataFrame:
    if faelle.is_empty():
        return faelle
    # A case that is judged step by step in one run is compared so.
    ganz = pl.all_horizontal(
        pl.col("fall").is_in(lauf.gespraeche["fall"].implode()) for lauf in (alt, neu)
    )
    schritte = abweichende_schritte(
        alt.antworten.filter(~ganz), neu.antworten.filter(~ganz), "ist_summe"
    )
    erste = schritte.sort("zug").unique("fall", keep="first").drop("zug", "unterzug")
    gespraeche = (
        lauf.gespraeche.filter(BEANTWORTET)
        .select(*RUNDE, summe="rufsumme")
        .join(lauf.runden.select(*RUNDE, "position"), on=RUNDE)
        for lauf in (alt, neu)
    )
    return _an_orten(faelle, pl.concat([erste, _mit_neuem(*gespraeche)]))


def letzte_antworten(lauf: Lauf, runden: pl.DataFrame) -> pl.DataFrame:
    """Of each of these rounds, the last answer that is no call."""
    antworten = lauf.antworten.select(*RUNDE, "zug", "unterzug", "tat", "position", "merkmale")
    antworten = antworten.join(runden.select(RUNDE), on=RUNDE, how="semi").filter(ANTWORTET)
    letzte = antworten.sort("zug").unique(RUNDE, keep="last")
    return letzte.select(*RUNDE, "position", summe=pl.col("merkmale").hash())


def andere_worte(alt: Lauf, neu: Lauf, faelle: pl.DataFrame) -> pl.DataFrame:
    """Letter case and punctuation aside."""
    if faelle.is_empty():
        return faelle
    gemeint = BEANTWORTET & pl.col("fall").is_in(faelle["fall"].implode())
    letzte = (letzte_antworten(lauf, lauf.runden.filter(gemeint)) for lauf in (alt, neu))
    return _an_orten(faelle, _mit_neuem(*letzte))
