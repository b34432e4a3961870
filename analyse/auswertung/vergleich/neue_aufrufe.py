"""What `--schranke aufrufe` checks: rounds whose calls no old round of their case has made."""

from collections import defaultdict

import polars as pl

from analyse.laeufe.lauf import Lauf
from analyse.urteil.verhalten import Verhalten


def _verhalten_je_fall(lauf: Lauf) -> dict[str, dict[Verhalten, int]]:
    """Each with the position of the first round that showed it."""
    alle: dict[str, dict[Verhalten, int]] = defaultdict(dict)
    for runde in lauf.runden_zu(lauf.runden):
        alle[runde.fall].setdefault(Verhalten.von(runde), runde.positionen[0])
    return alle


def neue_aufrufe(alt: Lauf, neu: Lauf, faelle: pl.DataFrame) -> pl.DataFrame:
    """Those of the shared cases that have such a round, with a line of it and of an old one."""
    davor, danach, orte = _verhalten_je_fall(alt), _verhalten_je_fall(neu), []
    for fall in faelle["fall"]:
        if neue := [ort for v, ort in danach[fall].items() if not v.kam_vor(davor[fall])]:
            vorbild = min(davor[fall], key=lambda v: (v.abgebrochen, v.zerbrochen))
            orte.append((fall, davor[fall][vorbild], neue[0]))
    spalten = faelle.select("fall", "position", "position_neu").schema
    return faelle.drop("position", "position_neu").join(
        pl.DataFrame(orte, spalten, orient="row"), on="fall", maintain_order="left"
    )
