"""Whether paired cases moved by more than noise would explain, together and one by one."""

from collections.abc import Iterator

import polars as pl
from msgspec.structs import replace

from analyse.auswertung import statistik
from analyse.auswertung.schranke.ergebnis import Zaehlweise
from analyse.auswertung.statistik import Vierfelder
from analyse.auswertung.vergleich.ergebnis import Paartest, Schrankentest, Vergleichsart
from analyse.auswertung.vergleich.fallpaare import GEWINN, differenzen, paarquoten
from analyse.laeufe.tabellen import zaehle

_FELDER = ("gelungen", "runden", "gelungen_neu", "runden_neu")
_WIE_ZUVOR = pl.col("wie_zuvor")


def _belegte_faelle(bewegte: pl.DataFrame) -> pl.DataFrame:
    if bewegte.is_empty():
        return bewegte
    tafeln = bewegte.group_by(_FELDER).len()
    anzahlen = {Vierfelder(*felder): anzahl for *felder, anzahl in tafeln.rows()}
    belegt = statistik.signifikante_tafeln(anzahlen)
    gewaehlt = tafeln.filter(pl.Series([tafel in belegt for tafel in anzahlen], dtype=pl.Boolean))
    return bewegte.join(gewaehlt, on=_FELDER, how="semi", maintain_order="left")


def _mit_zu_wenigen_runden(bewegte: pl.DataFrame) -> pl.DataFrame:
    """Worse cases with so few rounds that not even a fall from all to none would show."""
    if (schlechtere := bewegte.filter(GEWINN < 0)).is_empty():
        return schlechtere
    runden = schlechtere.select("runden", "runden_neu").unique()
    p_werte = [statistik.fishertest(Vierfelder(alt, alt, 0, neu)) for alt, neu in runden.rows()]
    zu_wenige = pl.Series(p_werte, dtype=pl.Float64) * bewegte.height >= statistik.NIVEAU
    return schlechtere.join(
        runden.filter(zu_wenige), on=runden.columns, how="semi", maintain_order="left"
    )


def _paartest(paare: pl.DataFrame, art: Vergleichsart) -> Paartest:
    """Re-scored copies have no noise, and repeats of failures are no sample: they get no test."""
    ergebnis = Paartest(gepaart=(gepaart := paarquoten(paare).get("")), getestet=gepaart)
    if zaehle(paare, _WIE_ZUVOR):
        paare = paare.filter(~_WIE_ZUVOR)
        ergebnis = replace(ergebnis, getestet=paarquoten(paare).get(""))
    if paare.is_empty() or art is not Vergleichsart.AUFNAHMEN:
        return ergebnis
    anzahlen, bewegte = differenzen(paare), paare.filter(GEWINN != 0)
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
        zu_wenige_runden=_mit_zu_wenigen_runden(bewegte).height,
    )


def _gezaehlt(paare: pl.DataFrame, zaehlweise: Zaehlweise) -> pl.DataFrame:
    paare = paare.with_columns(wie_zuvor=pl.any_horizontal("aus_alt", "aus_neu").fill_null(False))
    if zaehlweise is not Zaehlweise.BEURTEILT:
        paare = paare.with_columns(gelungen="geliefert", gelungen_neu="geliefert_neu")
    if zaehlweise is Zaehlweise.MIT_FEHLERN:
        # No run is free of errors by construction. So those count, alone, in a case made from it.
        fehler = {s: pl.col(f"alle{s}") - pl.col(f"antworten{s}") for s in ("", "_neu")}
        allein = _WIE_ZUVOR & (pl.sum_horizontal(fehler.values()) > 0)
        paare = paare.with_columns(
            *(pl.col(f"runden{seite}") + anzahl for seite, anzahl in fehler.items()),
            *(
                pl.when(allein).then(f"runden{s}").otherwise(f"gelungen{s}").alias(f"gelungen{s}")
                for s in fehler
            ),
            _WIE_ZUVOR & ~allein,
        )
    return paare.select("fall", *_FELDER, _WIE_ZUVOR)


class Paartests:
    """The tests of one pair of runs. The comparison and its gate share those of equal counts."""

    def __init__(self, art: Vergleichsart) -> None:
        self._art = art
        self._bekannte: list[tuple[pl.DataFrame, Paartest]] = []

    def teste(self, paare: pl.DataFrame, zaehlweise: Zaehlweise) -> Paartest:
        gezaehlt = _gezaehlt(paare, zaehlweise)
        for anzahlen, test in self._bekannte:
            if anzahlen.equals(gezaehlt):
                return test
        self._bekannte.append((gezaehlt, test := _paartest(gezaehlt, self._art)))
        return test

    def der_schranke(
        self, paare: pl.DataFrame, beobachtete: pl.DataFrame
    ) -> Iterator[Schrankentest]:
        """Each way of counting that fails further rounds."""
        voriger, gesetzt = None, "gesetzt" in paare and paare["gesetzt"].any()
        for zaehlweise in Zaehlweise:
            if (test := self.teste(paare, zaehlweise)) is not voriger:
                bewegte = _gezaehlt(paare, zaehlweise).filter(GEWINN != 0)
                schlechtere = bewegte.filter(GEWINN < 0)["fall"].to_list()
                bewegte = bewegte.filter(~_WIE_ZUVOR)
                ohne_zuvor = bewegte.filter(GEWINN < 0)["fall"].to_list()
                zu_wenige = _mit_zu_wenigen_runden(bewegte)["fall"] if test.zu_wenige_runden else ()
                beleg = self.teste(beobachtete, zaehlweise) if gesetzt else test
                yield Schrankentest(
                    zaehlweise, test, beleg, schlechtere, ohne_zuvor, list(zu_wenige)
                )
            voriger = test
