"""The test of two runs' behaviour, and the narrower one of whether their rounds still agree."""

import math

import numpy as np
import polars as pl

from analyse.auswertung.statistik import MIN_GEAENDERTE, NIVEAU
from analyse.auswertung.verhalten.austausch import Austausch, Maxtest
from analyse.auswertung.verhalten.befunde import befunde
from analyse.auswertung.verhalten.ergebnis import Verhaltenstest
from analyse.auswertung.verhalten.tafel import Tafel, tafel
from analyse.auswertung.verhalten.teile import Codes, bloecke, teile, waehle_merkmale
from analyse.laeufe.lauf import Lauf
from analyse.laeufe.tabellen import BEANTWORTET


def _teste(runden: Tafel, merkmale: Codes) -> Maxtest:
    austausch = Austausch(len(merkmale))
    for teil in teile(runden):
        for block in bloecke(teil, merkmale, runden.gepaart):
            austausch.nimm(block)
    return austausch.ergebnis()


def _schwelle(anzahlen: pl.DataFrame, je_fall_gespiegelt: bool = False) -> float:
    """The p of a change in every round of the first few cases, from their counts of rounds.

    Its mirror image is as extreme: that of all cases at once, or that of each by itself.
    """
    p_wert = 1.0 if je_fall_gespiegelt else 2.0
    for alte, neue in anzahlen.head(MIN_GEAENDERTE).iter_rows():
        gespiegelt = je_fall_gespiegelt and alte == neue
        p_wert *= (1 + gespiegelt) / math.comb(alte + neue, min(alte, neue, MIN_GEAENDERTE))
    return min(p_wert, 1.0)


def verhaltenstest(alt: Lauf, neu: Lauf, faelle: pl.DataFrame) -> Verhaltenstest:
    """`faelle` are those that both runs ask alike, side by side.

    Where those are a handful among many, as in two days' logs, whole cases are exchanged.
    """
    anzahlen = faelle.select("antworten", "antworten_neu").filter(pl.min_horizontal(pl.all()) > 0)
    ids, gepaart = faelle["fall"], True
    if (anzahl := anzahlen.height) < MIN_GEAENDERTE:
        a, b = (
            lauf.runden.filter(BEANTWORTET)
            .join(anderer.runden, on="fall", how="anti")["fall"]
            .unique()
            for lauf, anderer in ((alt, neu), (neu, alt))
        )
        if min(len(a), len(b)) > faelle.height:
            ids, gepaart, anzahl = pl.concat([a, b]), False, len(a) + len(b)
            anzahlen = pl.DataFrame({"alt": len(a), "neu": len(b)})
    if not anzahl:
        return Verhaltenstest(1.0, False, [], 0, zu_wenige=True, gepaart=True)
    merkmale = waehle_merkmale(runden := tafel(alt, neu, ids, gepaart))
    p_wert = float((test := _teste(runden, merkmale)).p_werte.min())
    if (schwelle := _schwelle(anzahlen)) >= NIVEAU:
        # The draw of the exchanges must not give less than is possible.
        return Verhaltenstest(max(p_wert, schwelle), False, [], anzahl, True, gepaart)
    gefunden = list(befunde((alt, neu), runden, merkmale, test))
    return Verhaltenstest(p_wert, p_wert < NIVEAU, gefunden, anzahl, False, gepaart)


def einigkeitstest(alt: Lauf, neu: Lauf, faelle: pl.DataFrame) -> float | None:
    """The p of "rounds agree less across the runs than within"; None with too few rounds."""
    if _schwelle(faelle.select("antworten", "antworten_neu"), je_fall_gespiegelt=True) >= NIVEAU:
        return None
    return float(_teste(tafel(alt, neu, faelle["fall"]), np.empty(0, np.uint32)).p_werte[-1])
