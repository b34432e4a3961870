"""Runs as a flat table for other tools, with a row per answer or per round."""

from collections.abc import Sequence

import polars as pl

from analyse.auswertung.aufwand import je_runde
from analyse.begriffe import OFFENER_AUFRUF, Befund, Hinweis
from analyse.jsonwerte import als_text, ohne_surrogate
from analyse.laeufe.lauf import Lauf
from analyse.laeufe.runden import RUNDE
from analyse.laeufe.tabellen import EIGENE, GELUNGEN, hat, ist

_SPALTEN = (
    *("tag", "lauf", "zeile", "fall", "stufe", "runde", "zug", "befund", "gelungen", "hinweise"),
    *("dialekt", "form_ok", "treffer", "schritte_soll", "schritte_ist", "finish_reason"),
    *("schnitt", "dauer_s", "erstes_token_s", "tokens_ein", "tokens_aus", "tokengrenze"),
    *("modell", "zeit", "frage", "soll", "ist", "roh_inhalt", "fehler"),
    *("unterzug", "nebenanfrage", "tokens_cache", "tokens_denken", "kosten"),
)


_RUNDENSPALTEN = (
    *("tag", "lauf", "fall", "stufe", "runde", "befund", "gelungen", "hinweise", "zuege"),
    *("tokens_ein", "tokens_aus", "dauer_s"),
    *("ueberwunden", "veroeffentlicht", "frage", "ziel", "aufrufe", "gescheiterte"),
    *("tokens_cache", "tokens_denken", "kosten"),
)
_HINWEISE = [pl.when(hat(hinweis)).then(pl.lit(hinweis.value)) for hinweis in Hinweis]


def _je_antwort(lauf: Lauf) -> pl.DataFrame:
    antworten = lauf.antworten
    if lauf.nebenanfragen.height:
        neben = lauf.nebenanfragen.with_columns(pl.when(~EIGENE).then(pl.col(*RUNDE, "zug")))
        antworten = pl.concat([antworten, neben]).sort("position")
    return antworten.with_columns(hinweise=pl.concat_list(_HINWEISE))


def _je_runde(lauf: Lauf) -> pl.DataFrame:
    aus_antworten = (
        lauf.antworten.sort("zug", "unterzug")
        .group_by(RUNDE)
        .agg(
            pl.col("lauf", "frage").first(),
            pl.col("veroeffentlicht").max(),
            pl.col("mit_fehlerflagge").has_nulls().alias("ohne_flaggen"),
            pl.col("hinweise").cast(pl.String).str.join(" "),
        )
    )
    aufrufe = pl.DataFrame(
        (
            (v.fall, v.nummer, ohne_surrogate(als_text([a.aufruf for a in v.gezaehlte])))
            for v in lauf.runden_zu(lauf.runden)
            if not v.ohne_inhalt
        ),
        {"fall": pl.String, "runde": pl.Int64, "aufrufe": pl.String},
        orient="row",
    )
    runden = lauf.runden
    gespraeche = lauf.gespraeche.select(*RUNDE, "ziel", "offen", "ueberwunden", "gescheiterte")
    for tabelle in (aus_antworten, je_runde(lauf), aufrufe, gespraeche):
        runden = runden.join(tabelle, on=RUNDE, how="left", maintain_order="left")
    return runden.with_columns(
        pl.col("ueberwunden").fill_null(0),
        pl.when(~pl.col("ohne_flaggen")).then(pl.col("gescheiterte").fill_null(0)),
        hinweise=pl.concat_list(*_HINWEISE, pl.when("offen").then(pl.lit(OFFENER_AUFRUF))),
    )


def flache_tabelle(
    laeufe: Sequence[Lauf], befunde: Sequence[Befund] = (), je: str = "antwort"
) -> pl.DataFrame:
    """The runs must have been read with their `Inhalte`."""
    zeilen, spalten = (_je_runde, _RUNDENSPALTEN) if je == "runde" else (_je_antwort, _SPALTEN)
    return pl.concat(
        zeilen(lauf)
        .filter(ist(*befunde or Befund))
        .with_columns(
            tag=pl.lit(lauf.namen.tag),
            gelungen=pl.when("mit_soll").then(GELUNGEN),
            hinweise=pl.col("hinweise").list.drop_nulls(),
        )
        .select(spalten)
        .with_columns(pl.col(pl.Categorical).cast(pl.String), pl.col("befund").cast(pl.String))
        for lauf in laeufe
    )
