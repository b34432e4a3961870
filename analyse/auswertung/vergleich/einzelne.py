"""Single cases that no verdict tells of: those with other calls, and with other last words.

Each comes with a line of either run, as `position` and `position_neu`.
"""

import polars as pl

from analyse.auswertung.vergleich.fallpaare import GEPAART, GEWINN
from analyse.auswertung.verhalten.ergebnis import Merkmalswechsel
from analyse.laeufe.andere_fragen import abweichende_schritte
from analyse.laeufe.lauf import Lauf
from analyse.laeufe.runden import RUNDE
from analyse.laeufe.tabellen import ANTWORTET, BEANTWORTET
from analyse.urteil.merkmale import Merkmalsart


def _mit_neuem(alte: pl.DataFrame, neue: pl.DataFrame) -> pl.DataFrame:
    """Per case, a new round whose `summe` no old round has, and an old round."""
    neue = neue.join(alte, on=["fall", "summe"], how="anti")
    erste, erste_neue = (seite.group_by("fall").agg(pl.min("position")) for seite in (alte, neue))
    return erste.join(erste_neue, on="fall", suffix="_neu")


def _an_orten(
    faelle: pl.DataFrame, orte: pl.DataFrame, befunde: list[Merkmalswechsel]
) -> pl.DataFrame:
    """Those that show the strongest findings come first, since they make the best examples."""
    faelle = faelle.drop("position", "position_neu").join(orte, on="fall", maintain_order="left")
    ohne = [~pl.col("fall").is_in(befund.faelle) for befund in befunde]
    return faelle.sort(ohne, maintain_order=True) if ohne else faelle


def andere_aufrufe(
    alt: Lauf, neu: Lauf, faelle: pl.DataFrame, befunde: list[Merkmalswechsel]
) -> pl.DataFrame:
    if faelle.is_empty():
        return faelle
    # A case that is judged step by step in one run is compared so.
    ganz = pl.all_horizontal(
        pl.col("fall").is_in(lauf.gespraeche["fall"].implode()) for lauf in (alt, neu)
    )
    schritte = abweichende_schritte(
        alt.antworten.filter(~ganz), neu.antworten.filter(~ganz), "ist_summe"
    )
    erste = schritte.sort("zug").unique("fall", keep="first").drop("zug", "unterzug")
    gespraeche = (
        lauf.gespraeche.filter(BEANTWORTET)
        .select(*RUNDE, summe="rufsumme")
        .join(lauf.runden.select(*RUNDE, "position"), on=RUNDE)
        for lauf in (alt, neu)
    )
    return _an_orten(faelle, pl.concat([erste, _mit_neuem(*gespraeche)]), befunde)


def _letzte_antworten(lauf: Lauf, runden: pl.DataFrame) -> pl.DataFrame:
    """Of each of these rounds, the last answer that is no call."""
    antworten = lauf.antworten.select(*RUNDE, "zug", "unterzug", "tat", "position", "merkmale")
    antworten = antworten.join(runden.select(RUNDE), on=RUNDE, how="semi").filter(ANTWORTET)
    letzte = antworten.sort("zug").unique(RUNDE, keep="last")
    return letzte.select(*RUNDE, "position", summe=pl.col("merkmale").hash())


def andere_worte(
    alt: Lauf, neu: Lauf, faelle: pl.DataFrame, befunde: list[Merkmalswechsel]
) -> pl.DataFrame:
    """Letter case and punctuation aside. Beside a verdict, words matter only as a finding."""
    im_befund = [fall for b in befunde if b.art is Merkmalsart.WORT for fall in b.faelle]
    faelle = faelle.filter(~GEPAART | ((GEWINN == 0) & pl.col("fall").is_in(im_befund)))
    if faelle.is_empty():
        return faelle
    gemeint = BEANTWORTET & pl.col("fall").is_in(faelle["fall"].implode())
    letzte = (_letzte_antworten(lauf, lauf.runden.filter(gemeint)) for lauf in (alt, neu))
    return _an_orten(faelle, _mit_neuem(*letzte), befunde)
