"""A run's truncations: how they showed, where they fell, and how far off the limit is."""

import polars as pl
from msgspec import Struct

from analyse.begriffe import Hinweis
from analyse.laeufe.tabellen import BEANTWORTET, GESCHNITTEN, haeufigkeiten, hat, zaehle


class Schnitte(Struct, frozen=True):
    """Counts of answers. The token figures are those of the answers that were not cut."""

    anzahl: int
    gemeldet: int
    vermutet: int
    wie_formatfehler: int
    orte: dict[str, int]
    tokengrenzen: list[int]
    tokens_median: float | None
    tokens_max: int | None
    schon_falsch: int

    @property
    def zu_gewinnen(self) -> int:
        """The most that a higher limit can win."""
        return self.anzahl - self.schon_falsch


def schnitte(zeilen: pl.DataFrame) -> Schnitte:
    geschnitten = zeilen.select("befund", "hinweise", "form_ok", "schnitt").filter(GESCHNITTEN)
    vermutet = zaehle(geschnitten, hat(Hinweis.LIMIT_VERMUTET))
    fertige = pl.col("tokens_aus").filter(BEANTWORTET & ~GESCHNITTEN)
    median, hoechstens = zeilen.select(a=fertige.median(), b=fertige.max()).row(0)
    grenzen = zeilen["tokengrenze"].drop_nulls().unique().sort()
    return Schnitte(
        geschnitten.height,
        geschnitten.height - vermutet,
        vermutet,
        zaehle(geschnitten, ~pl.col("form_ok")),
        haeufigkeiten(geschnitten["schnitt"]),
        grenzen.filter(grenzen > 0).to_list(),
        median,
        hoechstens,
        zaehle(geschnitten, hat(Hinweis.SCHON_FALSCH)),
    )
