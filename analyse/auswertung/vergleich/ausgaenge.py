"""The cases that one run judges by an outcome, and the other by something else."""

import polars as pl

from analyse.erwartung.erfolg import felder_in, massgebliche
from analyse.laeufe.angleichung import Laufpaar
from analyse.laeufe.lauf import Lauf
from analyse.laeufe.tabellen import GEWERTET, NACH_AUSGANG, fall_ids
from analyse.urteil.ausgang import erfolg_fuer


def _erfolge(lauf: Lauf) -> set[str]:
    """The fields that may decide its rounds, with any threshold."""
    position = lauf.antworten.select(pl.col("position").filter(NACH_AUSGANG).first()).item()
    zeile = lauf.zeile_bei(position)
    gewaehlt = erfolg_fuer(zeile, lauf.optionen)
    return {gewaehlt} if gewaehlt else set(massgebliche(felder_in(zeile.veroeffentlicht)))


def ungleich_beurteilte(paar: Laufpaar) -> list[str]:
    """A log may have another score, and a copy may have been made with another threshold."""
    alt, neu = paar.alt.lauf, paar.neu.lauf
    davor, danach = (set(fall_ids(lauf.gespraeche, NACH_AUSGANG)) for lauf in (alt, neu))
    gleich = not (davor and danach) or _erfolge(alt) & _erfolge(neu)
    if not (faelle := davor ^ danach if gleich else davor | danach):
        return []
    faelle &= set(fall_ids(alt.runden, GEWERTET))
    return fall_ids(neu.runden, GEWERTET & pl.col("fall").is_in(faelle))
