"""What a run used in tokens and dollars: with sub-agents, side requests and replaced answers."""

from functools import cache

import polars as pl
from msgspec import Struct

from analyse.laeufe.lauf import Lauf
from analyse.laeufe.runden import RUNDE
from analyse.laeufe.tabellen import BEANTWORTET, VERBRAUCH

# Servers leave these out where they are 0, so only their whole can be missing.
GANZES_VON = {"tokens_cache": "tokens_ein", "tokens_denken": "tokens_aus"}
# A failed request has used nothing, unless it says so.
BERECHNET = BEANTWORTET | pl.col("tokens_ein").is_not_null() | pl.col("kosten").is_not_null()


class Teilsumme(Struct, frozen=True):
    """What is known of a total, and how many answers lack the figure."""

    mindestens: float
    ohne_angabe: int


class Laufverbrauch(Struct, frozen=True, kw_only=True):
    """A total with an unknown part is None, and in `teilsummen` if it has a known part too."""

    tokens_ein: int | None
    tokens_aus: int | None
    tokens_cache: int | None
    tokens_denken: int | None
    kosten: float | None
    kosten_je_erfolg: float | None
    teilsummen: dict[str, Teilsumme]


def _werte(spalte: str) -> pl.Expr:
    return pl.col(spalte).filter(BERECHNET)


def _bekanntes(spalte: str) -> pl.Expr:
    werte = _werte(spalte)
    return werte.sum().round(12) if spalte == "kosten" else werte.cast(pl.Int64).sum()


def _fehlende(spalte: str) -> pl.Expr:
    return _werte(GANZES_VON.get(spalte, spalte)).null_count()


@cache
def summe(spalte: str) -> pl.Expr:
    """One unknown part makes it unknown."""
    bekannt = (_fehlende(spalte) == 0) & (_werte(spalte).count() > 0)
    return pl.when(bekannt).then(_bekanntes(spalte)).alias(spalte)


def _alle(lauf: Lauf) -> pl.DataFrame:
    tabellen = lauf.antworten, lauf.nebenanfragen, lauf.ersetzte
    return pl.concat([t.select(lauf.ersetzte.columns) for t in tabellen], rechunk=False)


def ohne_kosten(lauf: Lauf) -> pl.DataFrame:
    return _alle(lauf).filter(BERECHNET, pl.col("kosten").is_null())


def laufverbrauch(lauf: Lauf, gelungen: int) -> Laufverbrauch:
    alle, summen, teilsummen = _alle(lauf), dict.fromkeys(VERBRAUCH), {}
    for spalte in (spalte for spalte in VERBRAUCH if alle[spalte].count()):
        bekanntes, fehlende = alle.select(a=_bekanntes(spalte), b=_fehlende(spalte)).row(0)
        if fehlende:
            teilsummen[spalte] = Teilsumme(bekanntes, fehlende)
        else:
            summen[spalte] = bekanntes
    je_erfolg = None
    if summen["kosten"] is not None and gelungen:
        # A round without a verdict could not have been a success.
        ohne_urteil = lauf.runden.select(RUNDE).filter(~lauf.runden["mit_soll"])
        bewertete = alle.join(ohne_urteil, on=RUNDE, how="anti")
        je_erfolg = bewertete.select(_bekanntes("kosten")).item() / gelungen
    return Laufverbrauch(**summen, kosten_je_erfolg=je_erfolg, teilsummen=teilsummen)
