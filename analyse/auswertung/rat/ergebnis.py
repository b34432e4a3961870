"""A piece of advice, and the failed rounds that it is drawn from."""

from collections.abc import Iterator
from functools import cached_property

import polars as pl
from msgspec import Struct
from msgspec.structs import replace

from analyse.begriffe import Hinweis
from analyse.erwartung.aufrufpaare import Paar
from analyse.laeufe.lauf import Lauf
from analyse.laeufe.tabellen import GELUNGEN, zaehle
from analyse.urteil.beurteilung import BeurteilteZeile

MAX_PROBEN = 200
PROBEN_JE_MANGEL = 20


class Rat(Struct, frozen=True):
    """`anzahl` counts what was observed, and `anteil` the most that mending it can add to the rate.

    `art` and `abart` choose the wording in `darstellung/ratstexte.py`, and `werte` fill it in.
    `fall` is an example. Only `probe` and `befehl` hold anything but names and figures.
    """

    art: str
    abart: str = ""
    werte: dict[str, str | float] = {}
    befehl: str | None = None
    anzahl: int = 0
    anteil: float | None = None
    fall: str | None = None
    probe: str | None = None
    faelle: pl.Series | None = None  # of all that `anzahl` counts; None where that is estimated

    @property
    def ist_zweifel(self) -> bool:
        """Whether it puts the verdicts in doubt, and with them all other advice."""
        return self.art == Hinweis.UNBEKANNTES_FORMAT


class Probe(Struct, frozen=True):
    """A failed round, with its calls that did not match."""

    position: int
    beurteilt: BeurteilteZeile
    paare: list[Paar]


def stichprobe(runden: pl.DataFrame, hoechstens: int) -> pl.DataFrame:
    """Evenly spread."""
    return runden.gather_every(-(-runden.height // hoechstens) or 1)


class Lage:
    """A run, as advice looks at it."""

    def __init__(self, lauf: Lauf) -> None:
        self.lauf = lauf
        self.bewertet = zaehle(lauf.runden, pl.col("mit_soll"))

    @cached_property
    def gescheitert(self) -> pl.DataFrame:
        """The failed rounds, each with the answer that decided it."""
        runden = self.lauf.runden.select("fall", "position", "befund", "maengel", "mit_soll")
        runden = runden.filter("mit_soll", ~GELUNGEN).drop("mit_soll")
        antworten = self.lauf.antworten.select("position", "hinweise", "ruft_auf", "soll_worte")
        return runden.join(antworten, on="position", maintain_order="left")

    def proben(self, runden: pl.DataFrame, hoechstens: int) -> Iterator[Probe]:
        """The tables hold no values, so some of these rounds are read again."""
        positionen = stichprobe(runden, hoechstens)["position"].to_list()
        ganze = self.lauf.runde_je_position(positionen)
        for position in positionen:
            beurteilt = self.lauf.beurteile_bei(position)
            abgleich = ganze[position].abgleich if position in ganze else None
            yield Probe(position, beurteilt, (abgleich or beurteilt.variante).rest())

    def anteil(self, runden: int) -> float | None:
        return runden / self.bewertet if self.bewertet else None

    def fall_bei(self, position: int) -> str:
        fall = pl.col("fall").filter(pl.col("position") == position).first()
        return str(self.lauf.antworten.select(fall).item())

    def belege(self, rat: Rat, runden: pl.DataFrame) -> Rat:
        """With these failed rounds as its evidence, and the first as its example."""
        faelle, anteil = runden["fall"], self.anteil(runden.height)
        return replace(rat, anzahl=len(faelle), anteil=anteil, fall=faelle[0], faelle=faelle)
