"""The cases that one run judges by an outcome, and the other by something else."""

import polars as pl

from analyse.laeufe.angleichung import Laufpaar
from analyse.laeufe.tabellen import GEWERTET, NACH_AUSGANG, fall_ids
from analyse.urteil.ausgang import erfolg_fuer


def ungleich_beurteilte(paar: Laufpaar) -> list[str]:
    """A copy may have been made with another field or threshold, too."""
    alt, neu = paar.alt.lauf, paar.neu.lauf
    davor, danach = (set(fall_ids(lauf.gespraeche, NACH_AUSGANG)) for lauf in (alt, neu))
    gleich = erfolg_fuer(alt.erste, alt.optionen) == erfolg_fuer(neu.erste, neu.optionen)
    if not (faelle := davor ^ danach if gleich else davor | danach):
        return []
    faelle &= set(fall_ids(alt.runden, GEWERTET))
    return fall_ids(neu.runden, GEWERTET & pl.col("fall").is_in(faelle))
