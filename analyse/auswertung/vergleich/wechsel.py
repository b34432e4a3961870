"""The lists of cases that changed, each with its cause and its diff."""

from functools import cache

import polars as pl

from analyse.auswertung.faelle import Stand, Umfang
from analyse.auswertung.unterschiede import Unterschied, zwischen
from analyse.auswertung.vergleich.ergebnis import Fallwechsel
from analyse.auswertung.vergleich.paare import GEWINN
from analyse.tabelle.lauf import Lauf
from analyse.tabelle.rahmen import GELUNGEN

_SPALTEN = ("gelungen", "runden", "befund")


def _zeilen_je_fall(lauf: Lauf, faelle: pl.Series) -> dict[str, list[tuple[int, int, bool]]]:
    zeilen = lauf.zeilen.select("fall", "position", "zug", GELUNGEN)
    je_fall: dict[str, list[tuple[int, int, bool]]] = {}
    for fall, position, zug, gut in zeilen.filter(pl.col("fall").is_in(faelle.implode())).rows():
        je_fall.setdefault(fall, []).append((position, zug, gut))
    return je_fall


def _am_selben_zug(
    position: int, hier: list[tuple[int, int, bool]], dort: list[tuple[int, int, bool]]
) -> int | None:
    """The other run's answer to the same step, a successful one if there is any."""
    zug = next(zug for stelle, zug, _ in hier if stelle == position)
    return min(((not gut, p) for p, z, gut in dort if z == zug), default=(True, None))[1]


def _diffs(alt: Lauf, neu: Lauf, faelle: pl.DataFrame, mit_werten: bool) -> list[list[Unterschied]]:
    in_alt, in_neu = (_zeilen_je_fall(lauf, faelle["fall"]) for lauf in (alt, neu))
    diffs = []
    for fall, a, b, gewinn in faelle.select("fall", "position", "position_neu", GEWINN).rows():
        if gewinn > 0 and (partner := _am_selben_zug(a, in_alt[fall], in_neu[fall])) is not None:
            b = partner
        if gewinn < 0 and (partner := _am_selben_zug(b, in_neu[fall], in_alt[fall])) is not None:
            a = partner
        davor, danach = alt.bewertung_bei(a).urteil, neu.bewertung_bei(b).urteil
        diffs.append(zwischen(davor, danach, mit_werten))
    return diffs


def fallwechsel(alt: Lauf, neu: Lauf, faelle: pl.DataFrame, umfang: Umfang) -> list[Fallwechsel]:
    erklaerte = faelle if umfang.erklaert is None else faelle.head(umfang.erklaert)
    diffs = iter(_diffs(alt, neu, erklaerte, umfang.inhalte) if erklaerte.height else ())
    reihen = faelle.select(
        "fall", "stufe_neu", "ursache", *_SPALTEN, *(f"{s}_neu" for s in _SPALTEN), "belegt"
    )
    # Long lists share their few distinct values.
    stand, wort = cache(Stand), cache(str)
    return [
        Fallwechsel(
            r[0],
            wort(r[1]),
            stand(*r[3:6]),
            stand(*r[6:9]),
            r[2] and wort(r[2]),
            next(diffs, None),
            r[9],
        )
        for r in reihen.iter_rows()
    ]
