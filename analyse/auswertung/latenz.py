"""How long answers took. Request errors are left out, since they are no answers."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import polars as pl
from msgspec import Struct

from analyse.begriffe import Befund
from analyse.fehler import Eingabefehler
from analyse.laeufe.lauf import Lauf
from analyse.laeufe.tabellen import BEANTWORTET, GESCHNITTEN, ist, zaehle
from analyse.laeufe.warnungen import warnungen_von
from analyse.meldung import Warnung

KLASSEN = 16
# With a wider spread, equal bins would put nearly everything into the first.
LOGARITHMISCH_AB = 10
MAX_REIHEN = 40


class Verteilung(Struct, frozen=True):
    """`spanne` is the maximum over the minimum."""

    anzahl: int = 0
    min: float | None = None
    median: float | None = None
    p95: float | None = None
    max: float | None = None
    spanne: float | None = None
    timeouts: int = 0


class Serie(Struct, frozen=True):
    """By bin, all answers and the cut ones among them."""

    name: str
    anzahlen: list[int]
    dauer_s: Verteilung
    geschnitten: list[int]


class Histogramm(Struct, frozen=True):
    kanten: list[float]
    logarithmisch: bool
    reihen: list[Serie]


class Latenz(Struct, frozen=True):
    """`groesse` is the time that is drawn, and that each series then has as its `dauer_s`."""

    histogramm: Histogramm
    warnungen: list[Warnung]
    groesse: str


def _zeiten(zeilen: pl.DataFrame, spalte: str, welche: pl.Expr = BEANTWORTET) -> pl.Series:
    return zeilen.select(pl.col(spalte).filter(welche).drop_nulls()).to_series()


def verteilung(zeilen: pl.DataFrame, spalte: str = "dauer_s") -> Verteilung:
    zeiten: Any = _zeiten(zeilen, spalte)  # polars cannot type a column's figures
    timeouts = zaehle(zeilen, pl.col("timeout") & ~BEANTWORTET)
    if zeiten.is_empty():
        return Verteilung(timeouts=timeouts)
    kleinste, groesste = zeiten.min(), zeiten.max()
    median, p95 = zeiten.median(), zeiten.quantile(0.95, "linear")
    spanne = groesste / kleinste if kleinste else None
    return Verteilung(
        len(zeiten), kleinste, round(median, 9), round(p95, 9), groesste, spanne, timeouts
    )


def _kanten(zeiten: pl.Series) -> tuple[list[float], bool]:
    wert = pl.first()
    unten, positiv, oben = (
        zeiten.to_frame().select(a=wert.min(), b=wert.filter(wert > 0).min(), c=wert.max()).row(0)
    )
    anteile = [k / KLASSEN for k in range(KLASSEN + 1)]
    if positiv and oben >= LOGARITHMISCH_AB * positiv:
        von, bis = math.log(positiv), math.log(oben)
        return [positiv, *(math.exp(von + (bis - von) * a) for a in anteile[1:-1]), oben], True
    if oben == unten:
        unten, oben = unten / 2, oben * 1.5 or 1.0
    return [unten + (oben - unten) * a for a in anteile], False


def _anzahlen(zeiten: pl.Series, kanten: list[float]) -> list[int]:
    if zeiten.is_empty():
        return [0] * KLASSEN
    darunter = zeiten.sort().search_sorted(pl.Series(kanten[1:-1]), side="left").to_list()
    return [bis - von for von, bis in pairwise([0, *darunter, len(zeiten)])]


def faelle_je_klasse(
    zeilen: pl.DataFrame, histogramm: Histogramm, welche: pl.Expr
) -> list[list[str]]:
    """The cases that have such an answer in each bin."""
    zeilen = zeilen.select("fall", "befund", "dauer_s").filter(BEANTWORTET, welche).drop_nulls()
    klassen = pl.Series(histogramm.kanten[1:-1]).search_sorted(zeilen["dauer_s"], side="right")
    return [zeilen["fall"].filter(klassen == k).unique().to_list() for k in range(KLASSEN)]


def histogramm(gruppen: Sequence[tuple[str, pl.DataFrame]]) -> Histogramm | None:
    """One series per group of lines, all on the same bins."""
    zeiten = [_zeiten(zeilen, "dauer_s") for _, zeilen in gruppen]
    if not any(map(len, zeiten)):
        return None
    kanten, logarithmisch = _kanten(pl.concat(zeiten))
    reihen = [
        Serie(
            name,
            _anzahlen(werte, kanten),
            verteilung(zeilen),
            _anzahlen(_zeiten(zeilen, "dauer_s", GESCHNITTEN), kanten),
        )
        for (name, zeilen), werte in zip(gruppen, zeiten, strict=True)
    ]
    return Histogramm(kanten, logarithmisch, reihen)


def _gruppen(
    lauf: Lauf, nach: str | None, befunde: Sequence[Befund], groesse: str
) -> list[tuple[str, pl.DataFrame]]:
    zeilen = lauf.antworten.select("stufe", "befund", "timeout", dauer_s=groesse)
    zeilen = zeilen.filter(ist(*befunde)) if befunde else zeilen
    if not nach:
        return [(lauf.name, zeilen)]
    teile = zeilen.sort(nach).partition_by(nach, maintain_order=True)
    return [(f"{lauf.name} {teil[nach][0] or '-'}", teil) for teil in teile]


def latenz(
    laeufe: Sequence[Lauf], nach: str | None, befunde: Sequence[Befund], groesse: str
) -> Latenz:
    gruppen = [gruppe for lauf in laeufe for gruppe in _gruppen(lauf, nach, befunde, groesse)]
    if len(gruppen) > MAX_REIHEN:
        raise Eingabefehler(f"that makes {len(gruppen)} histograms; narrow it to {MAX_REIHEN}")
    if not (bild := histogramm(gruppen)):
        dateien = ", ".join(dict.fromkeys(lauf.quelle.name for lauf in laeufe))
        rat = "" if groesse == "dauer_s" else "; only a stream has one, as with `lauf --strom`"
        raise Eingabefehler(f"{dateien}: no selected answer has a `{groesse}`{rat}")
    return Latenz(bild, warnungen_von(laeufe), groesse)
