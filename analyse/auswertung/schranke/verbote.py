"""The forbidden tools that the new run tried in a case where the old run, if any, did not."""

from collections import defaultdict

import polars as pl

from analyse.erwartung.regeln import passt_auf
from analyse.erwartung.rundenziel import lies_ziel, zieltext
from analyse.jsonwerte import lade
from analyse.laeufe.lauf import Lauf


def _alle_verbote(alt: Lauf | None, neu: Lauf) -> set[str]:
    ziele = {zieltext(fall.ziel) for fall in neu.optionen.korrekturen.values() if fall.ziel}
    ziele.update(*(lauf.gespraeche["ziel"].drop_nulls().unique() for lauf in (alt, neu) if lauf))
    return {muster for ziel in ziele for muster in lies_ziel(ziel).verboten}


def neue_verbotene(alt: Lauf | None, neu: Lauf) -> dict[str, list[str]]:
    """By case. A conversation that belongs to none is held against what any case forbids."""
    if not (alle := _alle_verbote(alt, neu)):
        return {}
    mit_fall = set(neu.antworten.select(pl.col("fall").filter("aus_faellen"))["fall"])
    runden = neu.gespraeche.select("fall", "ziel", "werkzeuge").unique().sort("fall")
    versuchte: dict[str, set[str]] = defaultdict(set)
    for fall, ziel, werkzeuge in runden.iter_rows():
        verbote = lies_ziel(ziel).verboten if ziel else () if fall in mit_fall else alle
        for name in (name for name in lade(werkzeuge) if passt_auf(name, verbote)):
            versuchte[fall].add(name)
    betroffen = pl.col("fall").is_in(list(versuchte))
    for runde in alt.runden_zu(alt.runden.filter(betroffen)) if alt else ():
        versuchte[runde.fall] -= runde.werkzeuge
    return {fall: sorted(namen) for fall, namen in versuchte.items() if namen}
