"""What a round takes in one run and in the other, and whether that moved.

Each case gives the mean of its rounds, so their number does not matter. The ratio is that of the
means over the cases, as a bill's would be, so a few dear cases count for what they cost.
"""

import math
from collections.abc import Iterator, Sequence

import polars as pl
from msgspec import Struct

from analyse.auswertung.aufwand import Aufwand, anfragen, ist_mehrzuegig, summiere
from analyse.auswertung.verbrauch import BERECHNET, GANZES_VON, ohne_kosten
from analyse.laeufe.lauf import Lauf
from analyse.laeufe.runden import RUNDE, SCHLUESSEL
from analyse.laeufe.tabellen import (
    BEANTWORTET,
    EIGENE,
    VERBRAUCH,
    fall_ids,
    gehoert_zu,
    nach_faellen,
)

GROESSEN = ("zuege", *VERBRAUCH, "dauer_s", "erstes_token_s")
# Stricter than the rate's, since a comparison has several such figures.
NIVEAU = 0.01
MERKLICH = 1.05
# Few rounds can show nothing beyond noise, and a ratio like this must not go unsaid there.
AUFFAELLIG = 1.5


class Wertpaar(Struct, frozen=True):
    """Means per round, over the `faelle` that have it in both runs, or else over each run's."""

    faelle: int
    alt: float | None
    neu: float | None
    faktor: float | None = None
    signifikant: bool = False
    bewegt: bool = False


class Aufwandspaar(Struct, frozen=True):
    faelle: int
    alt: Aufwand
    neu: Aufwand


def _runden(lauf: Lauf, schritte: pl.DataFrame | None) -> pl.DataFrame:
    """Without those that a request error cut short, which would look cheap."""
    zeilen = anfragen(lauf)
    if schritte is not None:
        zeilen = zeilen.join(schritte, on=SCHLUESSEL, how="semi")
    if ist_mehrzuegig(lauf) or lauf.nebenanfragen.height or lauf.ersetzte.height:
        runden = summiere(zeilen).join(lauf.runden.filter(BEANTWORTET), on=RUNDE, how="semi")
    else:
        # Each answer is a round. A column that is empty throughout then still takes no memory.
        bekannte = [name for name in GROESSEN[1:] if zeilen[name].count()]
        runden = zeilen.select("fall", "befund", *bekannte, zuege=1).filter(BEANTWORTET)
    return runden.with_columns(pl.col("fall").hash())


def _werte(lauf: Lauf, runden: pl.DataFrame, name: str, zaehlt: pl.Expr) -> pl.DataFrame:
    if name not in runden.columns or not runden[name].count():
        return pl.DataFrame(schema={"fall": pl.UInt64, "wert": pl.Float64})
    wert = pl.col(name).cast(pl.Float64)
    if GANZES_VON.get(name) in runden.columns:
        wert = pl.when(pl.col(GANZES_VON[name]).is_not_null()).then(wert.fill_null(0))
    if name in VERBRAUCH and lauf.nebenanfragen.height:
        # Side requests that belong to no round are shared by all.
        wert += (
            lauf.nebenanfragen.filter(EIGENE, BERECHNET)[name].cast(pl.Float64).sum()
            / runden.height
        )
    return runden.select("fall", wert=wert).filter(pl.col("wert").is_not_null(), zaehlt)


def _faelle(alt: pl.DataFrame, neu: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """Each case's means, their relative difference, and its variance if rounds changed sides."""
    beide = pl.concat([alt.with_columns(ist_neu=False), neu.with_columns(ist_neu=True)])
    seiten = {
        "alt": pl.when(~pl.col("ist_neu")).then("wert"),
        "neu": pl.when("ist_neu").then("wert"),
    }
    mitte = (pl.col("alt") * pl.col("n_alt") + pl.col("neu") * pl.col("n_neu")) / pl.col("n")
    for teil in nach_faellen(beide):
        faelle = (
            teil.with_columns(**seiten)
            .group_by("fall")
            .agg(
                pl.mean("alt", "neu"),
                pl.col("alt", "neu").count().name.prefix("n_"),
                n=pl.len(),
                varianz=pl.var("wert"),
            )
        )
        yield faelle.drop_nulls(["alt", "neu"]).select(
            "fall",
            "alt",
            "neu",
            differenz=((pl.col("neu") - pl.col("alt")) / mitte).fill_nan(0),
            varianz=(
                pl.col("varianz") * (1 / pl.col("n_alt") + 1 / pl.col("n_neu")) / mitte**2
            ).fill_nan(0),
        )


def _gerundet(wert: float) -> float:
    """The last digits of a sum depend on the order of its terms, and no bound may fail on those."""
    return float(f"{wert:.12g}")


def _wertpaar(alt: pl.DataFrame, neu: pl.DataFrame) -> Wertpaar:
    faelle = pl.concat(_faelle(alt, neu)) if alt.height and neu.height else pl.DataFrame()
    if faelle.is_empty():
        a, b = (w.group_by("fall").mean().select(pl.mean("wert")).item() for w in (alt, neu))
        return Wertpaar(0, a and _gerundet(a), b and _gerundet(b), bewegt=bool(a) != bool(b))
    davor, danach, differenz, varianz = faelle.drop("fall").sum().row(0)
    faktor = danach / davor if davor else math.inf if danach else 1.0
    p_wert = math.erfc(abs(differenz) / math.sqrt(2 * varianz)) if varianz else 1.0
    # Most cases may have moved one way, and a few large ones the mean the other.
    signifikant = p_wert < NIVEAU and differenz * (danach - davor) > 0
    schwelle = MERKLICH if signifikant else AUFFAELLIG
    return Wertpaar(
        faelle.height,
        _gerundet(davor / faelle.height),
        _gerundet(danach / faelle.height),
        None if faktor == math.inf else _gerundet(faktor),
        signifikant,
        bewegt=not 1 / schwelle < faktor < schwelle,
    )


def _messungen(
    alt: Lauf, neu: Lauf, ohne: Sequence[str], auswahl: bool, namen: Sequence[str]
) -> Iterator[tuple[pl.DataFrame, pl.DataFrame]]:
    """Where one run is an `auswahl` of the other's steps, only of those."""
    a, b = (
        _runden(lauf, anderer.antworten.select(SCHLUESSEL) if auswahl else None)
        for lauf, anderer in ((alt, neu), (neu, alt))
    )
    zaehlt = ~pl.col("fall").is_in(pl.Series(ohne, dtype=pl.String).hash().implode())
    return ((_werte(alt, a, name, zaehlt), _werte(neu, b, name, zaehlt)) for name in namen)


def groessen(alt: Lauf, neu: Lauf, ohne: Sequence[str], auswahl: bool) -> dict[str, Wertpaar]:
    """Those that either run knows."""
    namen = GROESSEN if ist_mehrzuegig(alt) or ist_mehrzuegig(neu) else GROESSEN[1:]
    alle = zip(namen, _messungen(alt, neu, ohne, auswahl, namen), strict=True)
    return {name: _wertpaar(a, b) for name, (a, b) in alle if a.height or b.height}


def teurere(alt: Lauf, neu: Lauf, ohne: Sequence[str], auswahl: bool, grenze: float) -> list[str]:
    """The cases whose ratio of costs is above this bound."""
    faelle = pl.concat(_faelle(*next(_messungen(alt, neu, ohne, auswahl, ["kosten"]))))
    darueber = (pl.col("neu") / pl.col("alt")).fill_nan(1).round_sig_figs(12) > grenze
    return fall_ids(neu.runden, gehoert_zu(faelle.filter(darueber)))


def kostenfaktor(alt: Lauf, neu: Lauf, paare: dict[str, Wertpaar]) -> float | None:
    """Unknown if any answer's cost is, since that may be the dear one."""
    if "kosten" not in paare or ohne_kosten(alt).height or ohne_kosten(neu).height:
        return None
    return paare["kosten"].faktor


def aufwandspaar(paare: dict[str, Wertpaar]) -> Aufwandspaar | None:
    if not ((zuege := paare.get("zuege")) and zuege.faelle):
        return None
    felder = Aufwand.__struct_fields__
    beide = [p if (p := paare.get(n)) and p.faelle else Wertpaar(0, None, None) for n in felder]
    alt, neu = Aufwand(*(paar.alt for paar in beide)), Aufwand(*(paar.neu for paar in beide))
    return Aufwandspaar(zuege.faelle, alt, neu)
