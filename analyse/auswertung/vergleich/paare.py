"""The arithmetic on paired cases: change, causes, transitions and ratios."""

from collections import Counter
from fractions import Fraction

import polars as pl

from analyse.auswertung.bericht import natuerlich
from analyse.auswertung.neubewertung import Uebergang
from analyse.auswertung.vergleich.ergebnis import Nachgeholt, Paarquote
from analyse.tabelle.lauf import Lauf
from analyse.tabelle.rahmen import BEANTWORTET, GELUNGEN
from analyse.tabelle.runden import SCHLUESSEL


def _ganz(name: str) -> pl.Expr:
    return pl.col(name).cast(pl.Int64)


def _differenz(name: str) -> pl.Expr:
    return _ganz(f"{name}_neu") * _ganz("runden") - _ganz(name) * _ganz("runden_neu")


# Shares as whole numbers over a common denominator, so that no rounding makes a case move.
NENNER = _ganz("runden") * _ganz("runden_neu")
GEWINN = _differenz("gelungen")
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


def uebergaenge(alt: pl.DataFrame, neu: pl.DataFrame) -> list[Uebergang]:
    """Rounds whose verdict changed. Within a case equal verdicts cancel, whatever their round."""
    saldo = (
        pl.concat(
            runden.lazy().select(pl.col("fall").hash(), "befund", saldo=pl.lit(zeichen, pl.Int32))
            for runden, zeichen in ((alt, -1), (neu, 1))
        )
        .group_by("fall", "befund")
        .sum()
        .filter(pl.col("saldo") != 0)
        .sort("fall", "befund")
        .collect(engine="in-memory")
    )
    weg, dazu = (
        saldo.filter(pl.col("saldo") * zeichen > 0)
        .select(pl.col("fall", "befund").repeat_by(pl.col("saldo").abs()).explode())
        .drop_nulls()
        .with_columns(platz=pl.int_range(pl.len()).over("fall"))
        for zeichen in (-1, 1)
    )
    wege = weg.join(dazu, on=["fall", "platz"]).group_by("befund", "befund_right").len().rows()
    return [Uebergang(*weg) for weg in sorted(wege, key=lambda weg: (-weg[2], weg))]


def faktor(alt: Lauf, neu: Lauf, spalte: str, ohne: list[str]) -> float | None:
    """The median over the cases' steps of new over old, each the median of its rounds."""
    a, b = (
        lauf.zeilen.lazy()
        .filter(BEANTWORTET, pl.col(spalte) > 0, ~pl.col("fall").is_in(ohne))
        .group_by(pl.struct("fall", "zug").hash())
        .agg(wert=pl.col(spalte).median())
        for lauf in (alt, neu)
    )
    quotient = (pl.col("wert_right") / pl.col("wert")).median()
    wert: float | None = a.join(b, on="fall").select(quotient).collect(engine="in-memory").item()
    return wert


def nachgeholt(alt: Lauf, neu: Lauf) -> list[Nachgeholt]:
    vorher = alt.zeilen.filter(~GELUNGEN).select(*SCHLUESSEL, vorher="befund")
    paare = neu.zeilen.join(vorher, on=SCHLUESSEL)
    gruppen = paare.group_by("vorher").agg(pl.len(), GELUNGEN.sum()).sort("vorher")
    return [Nachgeholt(*gruppe) for gruppe in gruppen.rows()]
