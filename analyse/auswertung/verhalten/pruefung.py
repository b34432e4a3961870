"""The test of two runs' behaviour."""

import polars as pl

from analyse.auswertung.statistik import MIN_GEAENDERTE, NIVEAU, kleinstes_p
from analyse.auswertung.verhalten.austausch import Austausch, Maxtest
from analyse.auswertung.verhalten.befunde import befunde
from analyse.auswertung.verhalten.ergebnis import Verhaltenstest
from analyse.auswertung.verhalten.tafel import VERLAEUFE, Tafel, tafel
from analyse.auswertung.verhalten.teile import Codes, bloecke, teile, waehle_merkmale
from analyse.laeufe.lauf import Lauf
from analyse.laeufe.tabellen import BEANTWORTET
from analyse.urteil.merkmale import ARTEN, ARTSTELLE, Merkmalsart


def _teste(runden: Tafel, merkmale: Codes) -> Maxtest:
    austausch = Austausch(len(merkmale), len(VERLAEUFE))
    for teil in teile(runden):
        for block in bloecke(teil, merkmale, runden.gepaart):
            austausch.nimm(block)
    return austausch.ergebnis()


def verhaltenstest(alt: Lauf, neu: Lauf, faelle: pl.DataFrame) -> Verhaltenstest:
    """`faelle` are those that both runs have, side by side.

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
        return Verhaltenstest(1.0, False, [], 0, True, 1.0, gepaart)
    merkmale = waehle_merkmale(runden := tafel(alt, neu, ids, gepaart))
    if any(lauf.antworten["mit_fehlerflagge"].has_nulls() for lauf in (alt, neu)):
        # A log that flags no failed call would seem to have none.
        merkmale = merkmale[merkmale >> ARTSTELLE != ARTEN.index(Merkmalsart.FEHLSCHLAG)]
    p_werte = (test := _teste(runden, merkmale)).p_werte
    if zu_wenige := (kleinstes := kleinstes_p(anzahlen.iter_rows())) >= NIVEAU:
        # The draw of the exchanges must not give less than is possible.
        p_werte = p_werte.clip(kleinstes)
    gefunden = [] if zu_wenige else befunde((alt, neu), runden, merkmale, test)
    p_wert, p_abweichung = float(p_werte.min()), float(p_werte[len(merkmale)])
    return Verhaltenstest(
        p_wert, p_wert < NIVEAU, gefunden, anzahl, zu_wenige, p_abweichung, gepaart
    )
