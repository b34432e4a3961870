"""The lists of cases that changed, each with its cause and its diff."""

from functools import cache

import polars as pl

from analyse.auswertung.aufrufdiff import zwischen
from analyse.auswertung.fallzeilen import Stand, Umfang
from analyse.auswertung.vergleich.ergebnis import Fallwechsel
from analyse.auswertung.vergleich.fallpaare import GEWINN
from analyse.erwartung.unterschiede import Unterschied
from analyse.laeufe.lauf import Lauf
from analyse.laeufe.tabellen import GELUNGEN


def _gegenstuecke(schlechter: Lauf, besser: Lauf, positionen: pl.Series) -> dict[int, int]:
    """For failed answers, the other run's answer to the same step: a successful one, if any."""
    gesucht = pl.col("position").is_in(positionen.implode())
    hier = schlechter.antworten.select("fall", "zug", "position").filter(gesucht)
    dort = besser.antworten.select("fall", "zug", dort="position", gut=GELUNGEN)
    dort = dort.filter(pl.col("fall").is_in(hier["fall"].implode()))
    paare = hier.join(dort, on=["fall", "zug"]).sort("gut", "dort", descending=[False, True])
    return dict(paare.select("position", "dort").iter_rows())


def _diffs(alt: Lauf, neu: Lauf, faelle: pl.DataFrame) -> list[list[Unterschied]]:
    in_neu = _gegenstuecke(alt, neu, faelle.filter(GEWINN > 0)["position"])
    in_alt = _gegenstuecke(neu, alt, faelle.filter(GEWINN < 0)["position_neu"])
    return [
        zwischen(
            alt.beurteile_bei(in_alt.get(b, a)).urteil, neu.beurteile_bei(in_neu.get(a, b)).urteil
        )
        for a, b in faelle.select("position", "position_neu").iter_rows()
    ]


def fallwechsel(alt: Lauf, neu: Lauf, faelle: pl.DataFrame, umfang: Umfang) -> list[Fallwechsel]:
    erklaerte = faelle if umfang.erklaert is None else faelle.head(umfang.erklaert)
    diffs = iter(_diffs(alt, neu, erklaerte) if erklaerte.height else ())
    # Long lists share their few distinct values, which halves their memory.
    stand, wort = cache(Stand), cache(lambda text: text)
    return [
        Fallwechsel(
            fall=paar["fall"],
            stufe=wort(paar["stufe_neu"]),
            alt=stand(paar["gelungen"], paar["runden"], paar["befund"]),
            neu=stand(paar["gelungen_neu"], paar["runden_neu"], paar["befund_neu"]),
            ursache=wort(paar["ursache"]),
            unterschiede=next(diffs, None),
            belegt=paar["belegt"],
        )
        for paar in faelle.iter_rows(named=True)
    ]
