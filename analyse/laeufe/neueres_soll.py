"""Where a later run expects something else of the same question than an earlier one did."""

from collections.abc import Iterator
from functools import cache

import polars as pl
from msgspec import Struct

from analyse.erwartung.korrektur import Fallkorrektur, Sollkorrektur, korrigiere
from analyse.erwartung.rundenziel import rundenziel_aus
from analyse.laeufe.andere_fragen import (
    SCHRITT,
    abweichende_schritte,
    mit_anderen_schritten,
    mit_anderer_frage,
)
from analyse.laeufe.lauf import Lauf
from analyse.protokoll.zeile import Zeile


class NeuereErwartung(Struct, frozen=True):
    """A line of the earlier run, and what is now expected of its step or its whole round."""

    zeile: Zeile
    korrektur: Fallkorrektur


def _ueberholte_schritte(alt: pl.DataFrame, neu: pl.DataFrame) -> pl.DataFrame:
    """The steps whose newer `soll` is another, each with a line of either run."""
    spalten = (*SCHRITT, "position", "soll_summe", "frage_summe", "zuege_soll")
    neu = neu.select(spalten).drop_nulls("soll_summe")
    ohne_soll = alt.select(*SCHRITT, "position", "mit_soll").filter(~pl.col("mit_soll"))
    ergaenzte = ohne_soll.unique(SCHRITT, keep="first").select(*SCHRITT, "position")
    ergaenzte = ergaenzte.join(neu.select(*SCHRITT, position_neu="position"), on=SCHRITT)
    schritte = pl.concat([abweichende_schritte(alt, neu, "soll_summe"), ergaenzte])
    if schritte.is_empty():
        return schritte
    # An expectation belongs to its question.
    schritte = schritte.filter(~pl.col("fall").is_in(mit_anderen_schritten(alt, neu)))
    return schritte.group_by(SCHRITT).agg(pl.col("position", "position_neu").min())


def _neuere_schritte(alt: Lauf, neu: Lauf) -> Iterator[NeuereErwartung]:
    if not neu.antworten["soll_summe"].count():
        return
    korrekturen, masken = neu.optionen.korrekturen, neu.optionen.regeln.maskiere
    schritte = _ueberholte_schritte(alt.antworten, neu.antworten).sort("position")
    eigene = alt.quelle.zeilen(schritte["position"])
    spaetere = neu.quelle.zeilen(schritte["position_neu"])
    for zeile, neue in zip(eigene, spaetere, strict=True):
        heute = korrigiere(neue, korrekturen, masken).erwartung
        # No `worte` is a newer expectation too, which None would leave open.
        zug = Sollkorrektur(heute.soll, heute.reihenfolge, heute.zuege or 1, heute.worte or [])
        yield NeuereErwartung(zeile, Fallkorrektur({zeile.zug: zug}))


def _neuere_ziele(alt: Lauf, neu: Lauf) -> Iterator[NeuereErwartung]:
    ziele = dict(neu.gespraeche.select("fall", "ziel").drop_nulls().iter_rows())
    if not ziele:
        return
    eigene = set(alt.gespraeche.select("fall", "ziel").iter_rows())
    anders_gefragt = cache(lambda: set(mit_anderer_frage(alt, neu)))
    erste = alt.antworten.select("fall", "position").unique(
        "fall", keep="first", maintain_order=True
    )
    for fall, position in erste.iter_rows():
        if fall in ziele and (fall, ziele[fall]) not in eigene and fall not in anders_gefragt():
            korrektur = Fallkorrektur(ziel=rundenziel_aus(ziele[fall]))
            yield NeuereErwartung(alt.zeile_bei(position), korrektur)


def neuere_erwartungen(alt: Lauf, neu: Lauf) -> list[NeuereErwartung]:
    return [*_neuere_schritte(alt, neu), *_neuere_ziele(alt, neu)]
