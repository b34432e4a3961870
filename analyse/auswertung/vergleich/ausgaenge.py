"""The cases that an outcome decides in one run, and an expectation in the other."""

import polars as pl

from analyse.laeufe.angleichung import Laufpaar
from analyse.laeufe.tabellen import GEWERTET, NACH_AUSGANG, fall_ids


def ungleich_beurteilte(paar: Laufpaar) -> list[str]:
    """Not among copies, which are meant to differ in how they are judged."""
    alt, neu = paar.alt.lauf, paar.neu.lauf
    davor, danach = (set(fall_ids(lauf.gespraeche, NACH_AUSGANG)) for lauf in (alt, neu))
    if paar.kopien or davor == danach:
        return []
    faelle = (davor ^ danach) & set(fall_ids(alt.runden, GEWERTET))
    return fall_ids(neu.runden, GEWERTET & pl.col("fall").is_in(faelle))
