"""Cases in which different models agree on another answer than the expected one."""

from collections.abc import Sequence

import polars as pl

from analyse.auswertung.fallzeilen import einzelheiten_bei
from analyse.auswertung.vergleich.ergebnis import Einigkeit
from analyse.jsonwerte import ohne_surrogate
from analyse.laeufe.angleichung import sind_kopien
from analyse.laeufe.lauf import Lauf
from analyse.laeufe.runden import RUNDE
from analyse.laeufe.tabellen import ANDERE_AUFRUFE, GELUNGEN, gehoert_zu, zaehle
from analyse.schnittstellen.lesen.anfrage import prompt_von

# A router's prefix, the date of a snapshot, or BFCL's mark for native calls.
_BEIWERK = r"^.*/|[-@:](?:\d{4}-?\d\d-?\d\d|latest|fc)$"


def _modell(lauf: Lauf) -> pl.Expr:
    """As the server reports it, or else as it was asked for."""
    verlangt = prompt_von(lauf.erste.anfrage).parameter.get("model")
    sonst = pl.lit(ohne_surrogate(verlangt) if isinstance(verlangt, str) else None, pl.String)
    name = pl.coalesce(pl.col("modell").cast(pl.String).replace("", None), sonst)
    return name.str.to_lowercase().str.replace_all(_BEIWERK, "").replace("", None)


def _andere_antworten(lauf: Lauf, nummer: int) -> pl.DataFrame:
    """Per failed round, a checksum of its step and what the model called there or over all."""
    runden = lauf.runden.select(*RUNDE, "position", "befund").filter(ANDERE_AUFRUFE)
    summe = pl.struct("zug", "unterzug", "ist_summe").hash()
    schritte = lauf.antworten.select("position", summe=summe, modell=_modell(lauf))
    ganze = lauf.gespraeche.drop_nulls("ziel").select(*RUNDE, summe="rufsumme")
    runden = runden.join(schritte, on="position").update(ganze, on=RUNDE)
    return runden.select(
        pl.col("fall").hash(), "summe", "position", "modell", lauf=pl.lit(nummer, pl.UInt32)
    )


def _aufnahmen(laeufe: Sequence[Lauf]) -> list[Lauf]:
    """A copy always agrees with its source."""
    aufnahmen: list[Lauf] = []
    for lauf in reversed(laeufe):
        if not any(sind_kopien(lauf.erste, lauf.quelle, a.erste, a.quelle) for a in aufnahmen):
            aufnahmen.insert(0, lauf)
    return aufnahmen


def einigkeiten(laeufe: Sequence[Lauf], erklaert: int | None) -> list[Einigkeit]:
    """Only where no run ever met the expectation, since that would show it can be met.

    One model repeats its mistakes. A run whose model is unknown may be of any.
    """
    if len(laeufe := _aufnahmen(laeufe)) < 2:
        return []
    erfuellt = pl.concat(
        lauf.runden.select(pl.col("fall").hash().filter(GELUNGEN)) for lauf in laeufe
    )
    nie_erfuellt = ANDERE_AUFRUFE & ~gehoert_zu(erfuellt)
    if sum(zaehle(lauf.runden, nie_erfuellt) > 0 for lauf in laeufe) < 2:
        return []
    alle = pl.concat(_andere_antworten(lauf, nummer) for nummer, lauf in enumerate(laeufe))
    einige = (
        alle.join(erfuellt, on="fall", how="anti")
        .sort("lauf", "position")
        .unique(["fall", "summe", "lauf"], keep="first", maintain_order=True)
        .group_by("fall", "summe", maintain_order=True)
        .agg(
            "lauf",
            pl.last("position"),
            modelle=pl.col("modell").drop_nulls().n_unique(),
            unbekannte=pl.col("modell").null_count(),
        )
        .filter(pl.col("modelle") + pl.col("unbekannte") > 1)
        .sort("modelle", pl.col("lauf").list.len(), descending=True, maintain_order=True)
        .unique("fall", keep="first", maintain_order=True)
        .with_columns(letzter=pl.col("lauf").list.last())
        .with_row_index()
    )
    gefunden = {}
    for (letzter,), teil in einige.group_by("letzter"):
        lauf = laeufe[letzter]
        teil = teil.drop("fall").join(lauf.antworten.select("position", "fall"), on="position")
        gezeigte = teil if erklaert is None else teil.filter(pl.col("index") < erklaert)
        genaue = einzelheiten_bei(lauf, gezeigte["position"].to_list())
        spalten = teil.select("index", "fall", "lauf", "position", "modelle")
        for nummer, fall, nummern, ort, modelle in spalten.rows():
            unterschiede = genaue[ort].unterschiede if ort in genaue else None
            namen = [laeufe[n].name for n in nummern]
            gefunden[nummer] = Einigkeit(fall, namen, unterschiede, modelle)
    return [gefunden[nummer] for nummer in sorted(gefunden)]
