"""Whether paired cases moved by more than noise would explain, together and one by one."""

import polars as pl
from msgspec.structs import replace

from analyse.auswertung import statistik
from analyse.auswertung.statistik import Vierfelder
from analyse.auswertung.vergleich.ergebnis import Paartest, Schrankentests, Vergleichsart
from analyse.auswertung.vergleich.fallpaare import GEPAART, GEWINN, differenzen, paarquoten

_FELDER = ("gelungen", "runden", "gelungen_neu", "runden_neu")


def _belegte_faelle(bewegte: pl.DataFrame) -> pl.DataFrame:
    tafeln = bewegte.group_by(_FELDER).len()
    anzahlen = {Vierfelder(*felder): anzahl for *felder, anzahl in tafeln.rows()}
    belegt = statistik.signifikante_tafeln(anzahlen)
    gewaehlt = tafeln.filter(pl.Series([tafel in belegt for tafel in anzahlen], dtype=pl.Boolean))
    return bewegte.join(gewaehlt, on=_FELDER, how="semi", maintain_order="left")


def _zaehle_unpruefbare(bewegte: pl.DataFrame) -> int:
    """Worse cases with so few rounds that not even a fall from all to none would show."""
    runden = bewegte.filter(GEWINN < 0).group_by("runden", "runden_neu").len().rows()
    return sum(
        anzahl
        for davor, danach, anzahl in runden
        if statistik.fishertest(Vierfelder(davor, davor, 0, danach)) * bewegte.height
        >= statistik.NIVEAU
    )


def paartest(paare: pl.DataFrame, art: Vergleichsart) -> Paartest:
    """Re-scored copies have no noise, and repeats of failures are no sample: they get no test."""
    ergebnis = Paartest(gepaart=paarquoten(paare).get(""))
    if paare.is_empty() or art is not Vergleichsart.AUFNAHMEN:
        return ergebnis
    anzahlen, bewegte = differenzen(paare), paare.select("fall", *_FELDER).filter(GEWINN != 0)
    p_wert, exakt = statistik.vorzeichentest(anzahlen)
    belegte = _belegte_faelle(bewegte)
    return replace(
        ergebnis,
        intervall=statistik.gepaartes_intervall(anzahlen),
        p_wert=p_wert,
        p_exakt=exakt,
        signifikant=p_wert < statistik.NIVEAU,
        zu_wenige=bewegte.height < statistik.MIN_GEAENDERTE,
        belegt_besser=belegte.filter(GEWINN > 0)["fall"].to_list(),
        belegt_schlechter=belegte.filter(GEWINN < 0)["fall"].to_list(),
        noetige_faelle=None if p_wert < statistik.NIVEAU else statistik.noetige_faelle(anzahlen),
        zu_wenige_runden=_zaehle_unpruefbare(bewegte),
    )


def wie_geliefert(paare: pl.DataFrame) -> pl.DataFrame:
    return paare.with_columns(gelungen="geliefert", gelungen_neu="geliefert_neu")


def schrankentests(faelle: pl.DataFrame, art: Vergleichsart) -> Schrankentests:
    paare = faelle.filter(GEPAART)
    geliefert = wie_geliefert(paare)
    mit_fehlern = geliefert.with_columns(
        pl.col(f"runden{seite}") + pl.col(f"alle{seite}") - pl.col(f"antworten{seite}")
        for seite in ("", "_neu")
    )
    return Schrankentests(
        paartest(paare, art),
        None if geliefert.equals(paare) else paartest(geliefert, art),
        None if mit_fehlern.equals(geliefert) else paartest(mit_fehlern, art),
    )
