"""Rates by stage. Each is made from one table of cases, and carries those."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import polars as pl
from msgspec import Struct

from analyse.auswertung import statistik
from analyse.auswertung.bericht import Laufbericht, intervall_der_quote, stufenfolge
from analyse.auswertung.vergleich.fallpaare import GEWINN, paarquoten, stelle_nebeneinander
from analyse.auswertung.vergleich.reihe import Glied, glieder_von
from analyse.laeufe.lauf import Lauf
from analyse.laeufe.runden import zaehle_je_fall
from analyse.laeufe.tabellen import GELUNGEN, fall_ids


class Schaetzung(Struct, frozen=True):
    quote: float
    unten: float
    oben: float
    gelungene: list[str]  # the cases with a success


class Bewegung(Struct, frozen=True):
    aenderung: float
    besser: list[str]
    schlechter: list[str]


class Stufenquoten(Struct, frozen=True):
    """`stufe` is None for all cases together. `bewegungen` lead from each run to the next."""

    stufe: str | None
    faelle: list[str]
    je_lauf: list[Schaetzung]
    bewegungen: list[Bewegung] = []

    @property
    def bewegt(self) -> bool:
        return any(bewegung.besser or bewegung.schlechter for bewegung in self.bewegungen)


def _je_stufe(stufen: pl.Series) -> Iterator[tuple[str | None, pl.Series]]:
    """The rows of all, and then those of each stage, if any has a name."""
    zeilen = stufen.cast(pl.String).to_frame("stufe").with_row_index()
    if zeilen.height:
        yield None, zeilen["index"]
    teile = {n: t["index"] for (n,), t in zeilen.partition_by("stufe", as_dict=True).items()}
    yield from ((name, teile[name]) for name in sorted(teile, key=stufenfolge) if any(teile))


def _schaetzung(quote: float, faelle: pl.DataFrame, spalte: str = "gelungen") -> Schaetzung:
    gelungene = fall_ids(faelle, pl.col(spalte) > 0)
    return Schaetzung(quote, *statistik.wilson(quote, faelle.height), gelungene)


def _bewegung(paare: pl.DataFrame, aenderung: float) -> Bewegung:
    return Bewegung(aenderung, fall_ids(paare, GEWINN > 0), fall_ids(paare, GEWINN < 0))


def gepaarte(paare: pl.DataFrame) -> Iterator[Stufenquoten]:
    """On the paired cases, so that a change stands beside the rates that it is made of."""
    quoten = paarquoten(paare, pl.col("stufe_neu"))
    for stufe, zeilen in _je_stufe(paare["stufe_neu"]):
        teil, quote = paare[zeilen], paarquoten(paare)[""] if stufe is None else quoten[stufe]
        seiten = [_schaetzung(quote.alt, teil), _schaetzung(quote.neu, teil, "gelungen_neu")]
        bewegung = _bewegung(teil, quote.aenderung)
        yield Stufenquoten(stufe, teil["fall"].to_list(), seiten, [bewegung])


def in_reihe(laeufe: Sequence[Lauf]) -> Iterator[Stufenquoten]:
    """On the cases that all runs share, in the stages that the last run gives them."""
    alle = glieder_von(laeufe)
    for stufe, zeilen in _je_stufe(alle[-1].faelle["stufe"]):
        glieder = [Glied(glied.lauf, glied.faelle[zeilen]) for glied in alle]
        bewegungen = [
            _bewegung(stelle_nebeneinander(a.faelle, b.faelle), round(b.quote - a.quote, 12))
            for a, b in pairwise(glieder if stufe is None else ())
        ]
        quoten = [_schaetzung(glied.quote, glied.faelle) for glied in glieder]
        yield Stufenquoten(stufe, glieder[0].faelle["fall"].to_list(), quoten, bewegungen)


def im_lauf(lauf: Lauf, bericht: Laufbericht) -> list[Stufenquoten]:
    runden, alle = lauf.runden.filter("mit_soll"), []
    for stufe, zeilen in _je_stufe(runden["stufe"]):
        teil, quote = runden[zeilen], (bericht if stufe is None else bericht.stufen[stufe]).quote
        intervall = intervall_der_quote(zaehle_je_fall(teil, "bewertet"), quote or 0)
        schaetzung = Schaetzung(quote or 0, *intervall, fall_ids(teil, GELUNGEN))
        alle.append(Stufenquoten(stufe, teil["fall"].unique().to_list(), [schaetzung]))
    return alle
