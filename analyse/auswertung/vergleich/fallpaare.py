"""The arithmetic on paired cases: change, causes, transitions and ratios."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from fractions import Fraction

import polars as pl
from msgspec import Struct

from analyse.auswertung.aufwand import beantwortete_runden
from analyse.auswertung.bericht import stufenfolge
from analyse.auswertung.neubewertung import Uebergang
from analyse.auswertung.vergleich.ergebnis import Nachgeholt, Paarquote
from analyse.begriffe import Befund
from analyse.laeufe.andere_fragen import gespraechsfaelle
from analyse.laeufe.lauf import Lauf
from analyse.laeufe.runden import SCHLUESSEL
from analyse.laeufe.tabellen import (
    BEANTWORTET,
    EIGENE,
    GELUNGEN,
    fall_ids,
    gehoert_zu,
    ist,
    nach_faellen,
)


def _als_ganzzahl(name: str) -> pl.Expr:
    return pl.col(name).cast(pl.Int64)


def _differenz(name: str) -> pl.Expr:
    return _als_ganzzahl(f"{name}_neu") * _als_ganzzahl("runden") - _als_ganzzahl(
        name
    ) * _als_ganzzahl("runden_neu")


ALLE = pl.lit("")  # all cases as one group
GEPAART = (pl.col("runden") > 0) & (pl.col("runden_neu") > 0)
# Shares as whole numbers over a common denominator, so that no rounding makes a case move.
NENNER = _als_ganzzahl("runden") * _als_ganzzahl("runden_neu")
GEWINN = _differenz("gelungen")
GEWINN_GELIEFERT = _differenz("geliefert")
GESUNKEN = (GEWINN < 0) | (GEWINN_GELIEFERT < 0)
# The limit explains as much of a case's move as truncations moved the other way, and no more.
DURCH_LIMIT = (-_differenz("geschnitten")).clip(
    pl.min_horizontal(GEWINN, 0), pl.max_horizontal(GEWINN, 0)
)


def stelle_nebeneinander(alt: pl.DataFrame, neu: pl.DataFrame) -> pl.DataFrame:
    """An inner join of two tables of cases, through row numbers to spare memory."""
    rechts = neu.drop("fall").rename(lambda name: f"{name}_neu")
    if alt["fall"].equals(neu["fall"]):
        return alt.hstack(rechts)
    a, b = (seite.select(pl.col("fall").hash()).with_row_index() for seite in (alt, neu))
    stellen = a.join(b, on="fall", maintain_order="left")
    links = alt if stellen.height == alt.height else alt[stellen["index"]]
    return links.hstack(rechts[stellen["index_right"]])


def differenzen(paare: pl.DataFrame) -> Counter[Fraction]:
    """How many cases moved by each share."""
    anzahlen: Counter[Fraction] = Counter()
    for oben, unten, anzahl in paare.select(a=GEWINN, b=NENNER).group_by("a", "b").len().rows():
        anzahlen[Fraction(oben, unten)] += anzahl
    return anzahlen


def _summen(paare: pl.DataFrame, gruppe: pl.Expr, **zaehler: pl.Expr) -> dict[str, list[Fraction]]:
    """Of these shares, over the cases of each group, without rounding."""
    teile = paare.select(gruppe.alias("gruppe"), nenner=NENNER, **zaehler)
    summen: dict[str, list[Fraction]] = defaultdict(lambda: [Fraction()] * len(zaehler))
    for name, unten, *oben in teile.group_by("gruppe", "nenner").sum().rows():
        summen[name] = [s + Fraction(o, unten) for s, o in zip(summen[name], oben, strict=True)]
    return summen


def mittel(paare: pl.DataFrame, zaehler: pl.Expr) -> float:
    return float(_summen(paare, ALLE, zaehler=zaehler)[""][0] / paare.height)


def paarquoten(paare: pl.DataFrame, gruppe: pl.Expr = ALLE) -> dict[str, Paarquote]:
    if paare.is_empty():
        return {}
    alte = _als_ganzzahl("gelungen") * _als_ganzzahl("runden_neu")
    summen = _summen(paare, gruppe, alt=alte, gewinn=GEWINN)
    bewegt = paare.select(gruppe.alias("gruppe"), besser=GEWINN > 0, schlechter=GEWINN < 0)
    anzahlen = bewegt.group_by("gruppe").agg(pl.len(), pl.sum("besser", "schlechter")).rows()
    quoten = {}
    for name, faelle, besser, schlechter in sorted(anzahlen, key=lambda a: stufenfolge(a[0])):
        alt, gewinn = (summe / faelle for summe in summen[name])
        quoten[name] = Paarquote(
            faelle, float(alt), float(alt + gewinn), float(gewinn), besser, schlechter
        )
    return quoten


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
    if saldo.is_empty():
        return saldo.select("fall", "befund", befund_right="befund")
    weg, dazu = (
        saldo.filter(pl.col("seite") * seite > 0)
        .sort("fall", "befund")
        .select(pl.col("fall", "befund").repeat_by(pl.col("seite").abs()).explode())
        .drop_nulls()
        .with_columns(platz=pl.int_range(pl.len()).over("fall"))
        for seite in (-1, 1)
    )
    return weg.join(dazu, on=["fall", "platz"]).select("fall", "befund", "befund_right")


def uebergaenge(alt: pl.DataFrame, neu: pl.DataFrame) -> list[Uebergang]:
    """Rounds whose verdict changed. Within a case equal verdicts cancel, whatever their round."""
    wege = pl.concat(_wege(teil).drop("fall") for teil in _beide(alt, neu, "befund"))
    alle = (Uebergang(*weg) for weg in wege.group_by(pl.all()).len().rows())
    return sorted(alle, key=lambda weg: (-weg.anzahl, weg.alt, weg.neu))


def faelle_je_uebergang(alt: pl.DataFrame, neu: pl.DataFrame) -> dict[tuple[str, str], list[str]]:
    """By the old verdict and the new."""
    namen = alt.select(name="fall", fall=pl.col("fall").hash()).unique()
    wege = pl.concat(map(_wege, _beide(alt, neu, "befund"))).join(namen, on="fall")
    gruppen = wege.group_by("befund", "befund_right").agg(pl.col("name").unique())
    return {(davor, danach): faelle for davor, danach, faelle in gruppen.rows()}


def _messwerte(lauf: Lauf, gespraeche: pl.Series, ohne: list[str]) -> Iterator[pl.DataFrame]:
    """Times, then tokens. A conversation's steps do not pair, so its round counts as one."""
    spalten, runden = ("dauer_s", "tokens_aus"), None
    ganz, nur_eigene = (
        pl.col("fall").is_in(gespraeche.implode()),
        lauf.antworten.select(EIGENE.all()).item(),
    )
    if not gespraeche.is_empty():
        runden = beantwortete_runden(lauf).select("fall", *spalten).filter(ganz)
    zaehlt = (pl.col("wert") > 0) & ~pl.col("fall").is_in(ohne)

    def gemessen(spalte: str) -> pl.DataFrame:
        werte = lauf.antworten.select("fall", "zug", wert=pl.when(BEANTWORTET).then(spalte))
        if not nur_eigene:
            # A step has cost what its attempts and its sub-agents have, too.
            schritte = werte.with_columns(lauf.antworten["runde"]).drop_nulls()
            werte = schritte.group_by("fall", "runde", "zug").agg(pl.sum("wert")).drop("runde")
        if runden is not None:
            ganze = runden.select("fall", zug=0, wert=spalte)
            werte = pl.concat([werte.filter(~ganz), ganze], how="vertical_relaxed")
        return werte.with_columns(wert=pl.when(zaehlt).then("wert"))

    return map(gemessen, spalten)


class Faktor(Struct, frozen=True):
    wert: float | None
    faelle: int  # that it rests on
    mittel: float | None  # geometric, over the cases; it shows what a minority of them did


def _quotienten(alt: pl.DataFrame, neu: pl.DataFrame) -> pl.DataFrame:
    """New over old for each step of a case, each the median of its rounds."""
    davor, danach = (pl.when(pl.col("seite") == seite).then("wert") for seite in (-1, 1))
    return pl.concat(
        teil.with_columns(davor=davor, danach=danach)
        .group_by("fall", "zug")
        .agg(pl.col("davor", "danach").median())
        .select("fall", quotient=pl.col("danach") / pl.col("davor"))
        .drop_nulls()
        for teil in _beide(alt, neu, "zug", "wert")
    )


def _faktor(alt: pl.DataFrame, neu: pl.DataFrame) -> Faktor:
    if not (alt["wert"].count() and neu["wert"].count()):
        return Faktor(None, 0, None)
    quotienten = _quotienten(alt, neu)
    je_fall = quotienten.group_by("fall").agg(pl.col("quotient").log().mean())
    mittel = je_fall.select(pl.mean("quotient").exp().round_sig_figs(12)).item()
    return Faktor(quotienten.select(pl.median("quotient")).item(), je_fall.height, mittel)


def faktoren(alt: Lauf, neu: Lauf, ohne: list[str]) -> Iterator[Faktor]:
    """That of the time, and that of the output tokens."""
    gespraeche = gespraechsfaelle(alt, neu)
    return map(_faktor, _messwerte(alt, gespraeche, ohne), _messwerte(neu, gespraeche, ohne))


def langsamere(alt: Lauf, neu: Lauf, ohne: list[str], grenze: float) -> list[str]:
    """The cases with a step whose ratio of times is above this bound."""
    gespraeche = gespraechsfaelle(alt, neu)
    quotienten = _quotienten(*(next(_messwerte(lauf, gespraeche, ohne)) for lauf in (alt, neu)))
    return fall_ids(neu.runden, gehoert_zu(quotienten.filter(pl.col("quotient") > grenze)))


def nachgeholte_antworten(alt: Lauf, neu: Lauf) -> list[Nachgeholt]:
    vorher = alt.antworten.filter(~GELUNGEN).select(*SCHLUESSEL, vorher="befund")
    paare = neu.antworten.join(vorher, on=SCHLUESSEL)
    anzahlen = pl.len(), GELUNGEN.sum(), ist(Befund.OHNE_SOLL).sum().alias("ohne_soll")
    gruppen = paare.group_by("vorher").agg(anzahlen).sort("vorher")
    return [Nachgeholt(*gruppe) for gruppe in gruppen.rows()]
