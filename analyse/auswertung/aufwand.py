"""What a round takes: steps, tokens and seconds. One unknown part makes its sum unknown."""

from collections.abc import Sequence

import polars as pl
from msgspec import Struct

from analyse.laeufe.lauf import Lauf
from analyse.laeufe.runden import RUNDE
from analyse.laeufe.tabellen import BEANTWORTET, EIGENE, nach_faellen, zaehle

_SUMMEN = ("tokens_ein", "tokens_aus", "dauer_s")
GROESSEN = ("zuege", *_SUMMEN)


class Aufwand(Struct, frozen=True):
    """Of one round, or a mean."""

    zuege: float | None
    tokens_ein: float | None
    tokens_aus: float | None
    dauer_s: float | None


class Aufwandspaar(Struct, frozen=True):
    """Means over the cases that have the figure in both runs, equally weighted."""

    faelle: int
    alt: Aufwand
    neu: Aufwand


class Gespraechszahlen(Struct, frozen=True):
    """The rounds without a step's `soll`. `ueberwunden` are broken answers before the last."""

    runden: int
    mittel: Aufwand
    ueberwunden: int
    offen: int


class Nebenanfragen(Struct, frozen=True):
    """All of a run's, whether or not they could be put with a round."""

    anzahl: int
    tokens_ein: int | None
    tokens_aus: int | None


def _summe(spalte: str) -> pl.Expr:
    werte = pl.col(spalte).filter(BEANTWORTET)
    summe = werte.sum().round(9) if spalte == "dauer_s" else werte.cast(pl.Int64).sum()
    return pl.when(werte.null_count() == 0, werte.len() > 0).then(summe).alias(spalte)


def je_runde(lauf: Lauf, runden: pl.DataFrame | None = None) -> pl.DataFrame:
    """Of these rounds, or of all. A side request adds its tokens, and is no step."""
    spalten = (*RUNDE, "befund", "nebenanfrage", *_SUMMEN)
    neben = lauf.nebenanfragen.filter(~EIGENE).select(spalten).with_columns(dauer_s=0.0)
    antworten = pl.concat([lauf.antworten.select(spalten), neben], rechunk=False)
    if runden is not None:
        antworten = antworten.join(runden.select(RUNDE), on=RUNDE, how="semi")
    zuege = (BEANTWORTET & ~pl.col("nebenanfrage")).sum().alias("zuege")
    teile = nach_faellen(antworten)
    return pl.concat(teil.group_by(RUNDE).agg(zuege, *map(_summe, _SUMMEN)) for teil in teile)


def nebenanfragen(lauf: Lauf) -> Nebenanfragen | None:
    if (alle := lauf.nebenanfragen).is_empty():
        return None
    return Nebenanfragen(alle.height, *alle.select(map(_summe, _SUMMEN[:2])).row(0))


def beantwortete_runden(lauf: Lauf) -> pl.DataFrame:
    """One that a request error cut short would look cheap."""
    return je_runde(lauf).join(lauf.runden.filter(BEANTWORTET), on=RUNDE, how="semi")


def _mittel(tabelle: pl.DataFrame) -> Aufwand:
    return Aufwand(*tabelle.select(pl.col(GROESSEN).mean().round(9)).row(0))


def aufwand_je_runde(lauf: Lauf, runden: pl.DataFrame) -> dict[tuple[str, int], Aufwand]:
    tabelle = je_runde(lauf, runden)
    return {(fall, runde): Aufwand(*werte) for fall, runde, *werte in tabelle.iter_rows()}


def _mehrzuegig(lauf: Lauf) -> bool:
    return lauf.antworten.height > lauf.runden.height


def gespraeche(lauf: Lauf) -> Gespraechszahlen | None:
    ganze = lauf.gespraeche.filter(~pl.col("je_zug"))
    if ganze.is_empty() or not (_mehrzuegig(lauf) or ganze["ziel"].count()):
        return None
    runden = beantwortete_runden(lauf).join(ganze, on=RUNDE, how="semi")
    ueberwunden, offen = (zaehle(ganze, pl.col(name)) for name in ("ueberwunden", "offen"))
    return Gespraechszahlen(ganze.height, _mittel(runden), ueberwunden, offen)


def aufwandspaar(alt: Lauf, neu: Lauf, ohne: Sequence[str]) -> Aufwandspaar | None:
    if not (_mehrzuegig(alt) or _mehrzuegig(neu)):
        return None
    a, b = (
        beantwortete_runden(lauf).group_by("fall").agg(pl.col(GROESSEN).mean())
        for lauf in (alt, neu)
    )
    paare = a.join(b, on="fall", suffix="_neu").filter(~pl.col("fall").is_in(ohne))

    def seite(eigene: str, andere: str) -> Aufwand:
        bekannte = {g: pl.when(pl.col(g + andere).is_not_null()).then(g + eigene) for g in GROESSEN}
        return _mittel(paare.select(**bekannte))

    return (
        Aufwandspaar(paare.height, seite("", "_neu"), seite("_neu", "")) if paare.height else None
    )
