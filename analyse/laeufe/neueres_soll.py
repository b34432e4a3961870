"""Where a later run expects something else of the same question than an earlier one did."""

from collections.abc import Iterator, Sequence
from functools import cache

import polars as pl
from msgspec import Struct

from analyse.erwartung.korrektur import Fallkorrektur, Sollkorrektur, korrigiere
from analyse.erwartung.ziel import rundenziel_aus
from analyse.laeufe.abweichungen import (
    SCHRITT,
    abweichende_schritte,
    mit_anderen_schritten,
    mit_anderer_frage,
)
from analyse.laeufe.lauf import Lauf, zeilen_bei
from analyse.protokoll.zeile import Zeile


class NeuereErwartung(Struct, frozen=True):
    """A line of the earlier run, and what is now expected of its step or its whole round."""

    zeile: Zeile
    korrektur: Fallkorrektur


def _mit_schritten_von(lauf: Lauf, herkunft: int, spaetere: pl.DataFrame | None) -> pl.DataFrame:
    """Per step and wording, the lines of the latest run that has a `soll` for it."""
    eigene = lauf.antworten.select(
        *SCHRITT, "soll_summe", "frage_summe", "zuege_soll", stelle="position", herkunft=herkunft
    ).drop_nulls("soll_summe")
    if spaetere is None:
        return eigene
    fehlende = eigene.join(spaetere, on=[*SCHRITT, "frage_summe"], how="anti", nulls_equal=True)
    return pl.concat([spaetere, fehlende])


def _zur_selben_frage(neueste: pl.DataFrame, antworten: pl.DataFrame) -> pl.DataFrame:
    """Where later runs word a step differently, the newest with these answers' wording."""
    if neueste["herkunft"].n_unique() < 2:
        return neueste
    eigene = antworten.select(*SCHRITT, eigene="frage_summe").unique()
    gleiche = (pl.col("frage_summe") == pl.col("eigene")).fill_null(True)
    passende = (
        neueste.join(eigene, on=SCHRITT, maintain_order="left").filter(gleiche).drop("eigene")
    )
    return passende.filter(pl.col("herkunft") == pl.col("herkunft").max().over(SCHRITT))


def _ueberholte_schritte(antworten: pl.DataFrame, neueste: pl.DataFrame) -> pl.DataFrame:
    """The steps whose newest `soll` is another, each with a line of its own and one that has it."""
    ohne_soll = antworten.select(*SCHRITT, "position", "mit_soll").filter(~pl.col("mit_soll"))
    ergaenzte = ohne_soll.unique(SCHRITT, keep="first").select(*SCHRITT, "position")
    ergaenzte = ergaenzte.join(neueste.select(*SCHRITT, position_neu="position"), on=SCHRITT)
    schritte = pl.concat([abweichende_schritte(antworten, neueste, "soll_summe"), ergaenzte])
    if schritte.is_empty():
        return schritte
    # An expectation belongs to its question.
    schritte = schritte.filter(~pl.col("fall").is_in(mit_anderen_schritten(antworten, neueste)))
    return schritte.group_by(SCHRITT).agg(pl.col("position", "position_neu").min())


def _neuere_schritte(
    lauf: Lauf, neueste: pl.DataFrame, laeufe: Sequence[Lauf]
) -> Iterator[NeuereErwartung]:
    korrekturen, masken = lauf.optionen.korrekturen, lauf.optionen.regeln.maskiere
    orte = neueste.select("herkunft", "stelle", position_neu="position")
    schritte = _ueberholte_schritte(lauf.antworten, neueste).join(orte, on="position_neu")
    for (herkunft,), teil in schritte.sort("position").group_by("herkunft"):
        eigene = zeilen_bei(lauf.quelle, teil["position"])
        spaetere = zeilen_bei(laeufe[herkunft].quelle, teil["stelle"])
        for zeile, neue in zip(eigene, spaetere, strict=True):
            neu = korrigiere(neue, korrekturen, masken).erwartung
            # No `worte` is a newer expectation too, which None would leave open.
            zug = Sollkorrektur(neu.soll, neu.reihenfolge, neu.zuege or 1, neu.worte or [])
            yield NeuereErwartung(zeile, Fallkorrektur({zeile.zug: zug}))


class _Fallziel(Struct, frozen=True):
    """What the latest run that expects anything of a case expects of its whole round."""

    herkunft: int
    ziel: str | None


def _mit_zielen_von(
    lauf: Lauf, herkunft: int, spaetere: dict[str, _Fallziel]
) -> dict[str, _Fallziel]:
    ziele = dict.fromkeys(lauf.antworten.filter("mit_soll")["fall"])
    ziele |= dict(lauf.gespraeche.select("fall", "ziel").drop_nulls().iter_rows())
    return {fall: _Fallziel(herkunft, ziel) for fall, ziel in ziele.items()} | spaetere


def _neuere_ziele(
    lauf: Lauf, neueste: dict[str, _Fallziel], laeufe: Sequence[Lauf]
) -> Iterator[NeuereErwartung]:
    if not neueste:
        return
    eigene = set(lauf.gespraeche.select("fall", "ziel").iter_rows())
    anders_gefragt = cache(lambda herkunft: set(mit_anderer_frage(lauf, laeufe[herkunft])))
    erste = lauf.antworten.select("fall", "position").unique(
        "fall", keep="first", maintain_order=True
    )
    for fall, position in erste.iter_rows():
        neu = neueste.get(fall)
        if (
            neu
            and neu.ziel
            and (fall, neu.ziel) not in eigene
            and fall not in anders_gefragt(neu.herkunft)
        ):
            korrektur = Fallkorrektur(ziel=rundenziel_aus(neu.ziel))
            yield NeuereErwartung(lauf.zeile_bei(position), korrektur)


def neuere_erwartungen(laeufe: Sequence[Lauf]) -> Iterator[tuple[Lauf, list[NeuereErwartung]]]:
    """From the last run but one back, each against one table of the newest expectations so far."""
    schritte: pl.DataFrame | None = None
    ziele: dict[str, _Fallziel] = {}
    mit_zielen = any(lauf.gespraeche["ziel"].count() for lauf in laeufe[1:])
    for herkunft in range(len(laeufe) - 1, 0, -1):
        lauf, spaeterer = laeufe[herkunft - 1], laeufe[herkunft]
        schritte = _mit_schritten_von(spaeterer, herkunft, schritte)
        ziele = _mit_zielen_von(spaeterer, herkunft, ziele) if mit_zielen else {}
        # Positions repeat between files, so the rows' numbers stand in for them.
        neueste = _zur_selben_frage(schritte, lauf.antworten).with_row_index("position")
        yield lauf, [*_neuere_schritte(lauf, neueste, laeufe), *_neuere_ziele(lauf, ziele, laeufe)]
