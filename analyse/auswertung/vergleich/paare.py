"""The arithmetic on paired cases: change, causes, transitions and ratios."""

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction

import polars as pl

from analyse.auswertung.bericht import natuerlich
from analyse.auswertung.neubewertung import Uebergang
from analyse.auswertung.vergleich.ergebnis import Nachgeholt, Paarquote
from analyse.tabelle.lauf import Lauf
from analyse.tabelle.rahmen import BEANTWORTET, GELUNGEN, nach_faellen
from analyse.tabelle.runden import SCHLUESSEL


def _ganz(name: str) -> pl.Expr:
    return pl.col(name).cast(pl.Int64)


def _differenz(name: str) -> pl.Expr:
    return _ganz(f"{name}_neu") * _ganz("runden") - _ganz(name) * _ganz("runden_neu")


# Shares as whole numbers over a common denominator, so that no rounding makes a case move.
NENNER = _ganz("runden") * _ganz("runden_neu")
GEWINN = _differenz("gelungen")
GEWINN_GELIEFERT = _differenz("geliefert")
# The limit explains as much of a case's move as truncations moved the other way, and no more.
DURCH_LIMIT = (-_differenz("geschnitten")).clip(
    pl.min_horizontal(GEWINN, 0), pl.max_horizontal(GEWINN, 0)
)


def anteile(paare: pl.DataFrame, zaehler: pl.Expr, nenner: pl.Expr = NENNER) -> Counter[Fraction]:
    """How many cases have each value of this fraction."""
    gezaehlt: Counter[Fraction] = Counter()
    for oben, unten, anzahl in paare.select(a=zaehler, b=nenner).group_by("a", "b").len().rows():
        gezaehlt[Fraction(oben, unten)] += anzahl
    return gezaehlt


def mittel(werte: Counter[Fraction], faelle: int) -> float:
    return float(sum(wert * anzahl for wert, anzahl in werte.items()) / faelle)


def paarquote(paare: pl.DataFrame) -> Paarquote:
    differenzen, n = anteile(paare, GEWINN), paare.height
    return Paarquote(
        n,
        mittel(anteile(paare, _ganz("gelungen"), _ganz("runden")), n),
        mittel(anteile(paare, _ganz("gelungen_neu"), _ganz("runden_neu")), n),
        mittel(differenzen, n),
        sum(anzahl for wert, anzahl in differenzen.items() if wert > 0),
        sum(anzahl for wert, anzahl in differenzen.items() if wert < 0),
    )


def je_stufe(paare: pl.DataFrame) -> dict[str, Paarquote]:
    stufen = (
        paare.group_by("stufe_neu")
        .agg(
            pl.len(),
            alt=(pl.col("gelungen") / pl.col("runden")).mean().round(12),
            neu=(pl.col("gelungen_neu") / pl.col("runden_neu")).mean().round(12),
            aenderung=(GEWINN / NENNER).mean().round(12),
            verbessert=(GEWINN > 0).sum(),
            verschlechtert=(GEWINN < 0).sum(),
        )
        .rows()
    )
    return {
        stufe: Paarquote(*werte) for stufe, *werte in sorted(stufen, key=lambda s: natuerlich(s[0]))
    }


def _beide(alt: pl.DataFrame, neu: pl.DataFrame, *spalten: str) -> Iterator[pl.DataFrame]:
    """Both runs' rows in parts of whole cases; `seite` is -1 for the old and 1 for the new."""
    seiten = (
        rahmen.select(pl.col("fall").hash(), *spalten, seite=pl.lit(seite, pl.Int8))
        for rahmen, seite in ((alt, -1), (neu, 1))
    )
    return nach_faellen(pl.concat(seiten))


def _wege(runden: pl.DataFrame) -> pl.DataFrame:
    saldo = (
        runden.group_by("fall", "befund").agg(pl.col("seite").sum()).filter(pl.col("seite") != 0)
    )
    weg, dazu = (
        saldo.filter(pl.col("seite") * seite > 0)
        .sort("fall", "befund")
        .select(pl.col("fall", "befund").repeat_by(pl.col("seite").abs()).explode())
        .drop_nulls()
        .with_columns(platz=pl.int_range(pl.len()).over("fall"))
        for seite in (-1, 1)
    )
    return weg.join(dazu, on=["fall", "platz"]).select("befund", "befund_right")


def uebergaenge(alt: pl.DataFrame, neu: pl.DataFrame) -> list[Uebergang]:
    """Rounds whose verdict changed. Within a case equal verdicts cancel, whatever their round."""
    wege = pl.concat(map(_wege, _beide(alt, neu, "befund"))).group_by(pl.all()).len().rows()
    return [Uebergang(*weg) for weg in sorted(wege, key=lambda weg: (-weg[2], weg))]


def faktor(alt: Lauf, neu: Lauf, spalte: str, ohne: list[str]) -> float | None:
    """The median over the cases' steps of new over old, each the median of its rounds."""
    zaehlt = BEANTWORTET & (pl.col(spalte) > 0) & ~pl.col("fall").is_in(ohne)
    a, b = (
        lauf.zeilen.select("fall", "zug", wert=pl.when(zaehlt).then(spalte)) for lauf in (alt, neu)
    )
    davor, danach = (pl.when(pl.col("seite") == seite).then("wert") for seite in (-1, 1))
    quotienten = pl.concat(
        teil.with_columns(davor=davor, danach=danach)
        .group_by("fall", "zug")
        .agg(pl.col("davor", "danach").median())
        .select(pl.col("danach") / pl.col("davor"))
        for teil in _beide(a, b, "zug", "wert")
    )
    wert: float | None = quotienten.median().item()
    return wert


def nachgeholt(alt: Lauf, neu: Lauf) -> list[Nachgeholt]:
    vorher = alt.zeilen.filter(~GELUNGEN).select(*SCHLUESSEL, vorher="befund")
    paare = neu.zeilen.join(vorher, on=SCHLUESSEL)
    gruppen = paare.group_by("vorher").agg(pl.len(), GELUNGEN.sum()).sort("vorher")
    return [Nachgeholt(*gruppe) for gruppe in gruppen.rows()]
