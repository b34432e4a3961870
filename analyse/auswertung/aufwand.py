"""What a round takes: steps, tokens, dollars, seconds. One unknown part makes its sum unknown."""

import polars as pl
from msgspec import Struct

from analyse.auswertung.verbrauch import summe
from analyse.laeufe.lauf import Lauf
from analyse.laeufe.runden import RUNDE, SCHLUESSEL
from analyse.laeufe.tabellen import (
    BEANTWORTET,
    VERBRAUCH,
    leere_spalte,
    nach_faellen,
    zaehle,
)


class Aufwand(Struct, frozen=True, omit_defaults=True):
    """Of one round, or a mean."""

    zuege: float | None
    tokens_ein: float | None
    tokens_aus: float | None
    dauer_s: float | None
    kosten: float | None = None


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


def anfragen(lauf: Lauf) -> pl.DataFrame:
    """All that rounds caused. A side request or a replaced answer adds usage, and is no step."""
    spalten = (*SCHLUESSEL, "befund", *VERBRAUCH)
    schritte = lauf.antworten.select(*spalten, "dauer_s", "erstes_token_s", schritt=BEANTWORTET)
    weitere = (w.select(spalten) for w in (lauf.nebenanfragen_in_runden, lauf.ersetzte) if w.height)
    return pl.concat([schritte, *weitere], how="diagonal", rechunk=False)


def summiere(zeilen: pl.DataFrame) -> pl.DataFrame:
    """Those of `anfragen`, by round. The wait for the first token is a mean, and not a sum."""
    dauer = pl.col("dauer_s").filter("schritt")
    summen = [
        pl.col("schritt").sum().alias("zuege"),
        pl.when(dauer.null_count() == 0, dauer.len() > 0).then(dauer.sum().round(9)),
        pl.col("erstes_token_s").filter("schritt").mean(),
        *(summe(spalte) for spalte in VERBRAUCH if zeilen[spalte].count()),
    ]
    runden = pl.concat(teil.group_by(RUNDE).agg(summen) for teil in nach_faellen(zeilen))
    leere = {s: pl.Float64 if s == "kosten" else pl.Int64 for s in VERBRAUCH if s not in runden}
    return runden.hstack([leere_spalte(s, typ, runden.height) for s, typ in leere.items()])


def je_runde(lauf: Lauf, runden: pl.DataFrame | None = None) -> pl.DataFrame:
    """Of these rounds, or of all."""
    if runden is None:
        return summiere(anfragen(lauf))
    return summiere(anfragen(lauf).join(runden.select(RUNDE), on=RUNDE, how="semi"))


def nebenanfragen(lauf: Lauf) -> Nebenanfragen | None:
    if (alle := lauf.nebenanfragen).is_empty():
        return None
    return Nebenanfragen(alle.height, *alle.select(summe("tokens_ein"), summe("tokens_aus")).row(0))


def beantwortete_runden(lauf: Lauf) -> pl.DataFrame:
    """One that a request error cut short would look cheap."""
    return je_runde(lauf).join(lauf.runden.filter(BEANTWORTET), on=RUNDE, how="semi")


def _mittel(tabelle: pl.DataFrame) -> Aufwand:
    return Aufwand(*tabelle.select(pl.col(Aufwand.__struct_fields__).mean().round(9)).row(0))


def aufwand_je_runde(lauf: Lauf, runden: pl.DataFrame) -> dict[tuple[str, int], Aufwand]:
    tabelle = je_runde(lauf, runden).select(*RUNDE, *Aufwand.__struct_fields__)
    return {(fall, runde): Aufwand(*werte) for fall, runde, *werte in tabelle.iter_rows()}


def ist_mehrzuegig(lauf: Lauf) -> bool:
    return lauf.antworten.height > lauf.runden.height


def gespraeche(lauf: Lauf) -> Gespraechszahlen | None:
    ganze = lauf.gespraeche.filter(~pl.col("je_zug"))
    if ganze.is_empty() or not (ist_mehrzuegig(lauf) or ganze["ziel"].count()):
        return None
    runden = beantwortete_runden(lauf).join(ganze, on=RUNDE, how="semi")
    ueberwunden, offen = (zaehle(ganze, pl.col(name)) for name in ("ueberwunden", "offen"))
    return Gespraechszahlen(ganze.height, _mittel(runden), ueberwunden, offen)
