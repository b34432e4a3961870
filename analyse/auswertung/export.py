"""Runs as a flat table for other tools, with a row per answer."""

from collections.abc import Sequence

import polars as pl

from analyse.begriffe import Befund, Hinweis
from analyse.laeufe.lauf import Lauf
from analyse.laeufe.tabellen import GELUNGEN, hat, ist

_SPALTEN = (
    *("tag", "lauf", "zeile", "fall", "stufe", "runde", "zug", "befund", "gelungen", "hinweise"),
    *("dialekt", "form_ok", "treffer", "schritte_soll", "schritte_ist", "finish_reason"),
    *("schnitt", "dauer_s", "erstes_token_s", "tokens_ein", "tokens_aus", "tokengrenze"),
    *("modell", "zeit", "frage", "soll", "ist", "roh_inhalt", "fehler"),
)


def flache_tabelle(laeufe: Sequence[Lauf], befunde: Sequence[Befund] = ()) -> pl.DataFrame:
    """The runs must have been read with their `Inhalte`."""
    hinweise = pl.concat_list(pl.when(hat(h)).then(pl.lit(h.value)) for h in Hinweis)
    return pl.concat(
        lauf.antworten.filter(ist(*befunde or Befund))
        .with_columns(
            tag=pl.lit(lauf.namen.tag),
            gelungen=pl.when("mit_soll").then(GELUNGEN),
            hinweise=hinweise.list.drop_nulls(),
        )
        .select(_SPALTEN)
        .with_columns(pl.col(pl.Categorical).cast(pl.String), pl.col("befund").cast(pl.String))
        for lauf in laeufe
    )
