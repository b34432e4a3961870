"""A run: its tables of answers, rounds and cases, and the way back to its lines."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import cached_property

import polars as pl
from msgspec import Struct, convert

from analyse.begriffe import Befund
from analyse.erwartung.regeln import KEINE_REGELN, Regeln, lies_regeln
from analyse.fehler import Eingabefehler
from analyse.laeufe.abschnitt import beurteile_zeilen
from analyse.laeufe.auswahl import Laufname
from analyse.laeufe.gespraeche import Rundenleser, gespraeche_aus
from analyse.laeufe.runden import RUNDE, faelle_aus, runden_aus
from analyse.laeufe.spalten import Kennzahlen as Kennzahlen
from analyse.laeufe.tabellen import (
    BEANTWORTET,
    EIGENE,
    MIT_ERWARTUNG,
    MIT_MASSSTAB,
    NACH_AUSGANG,
    ist,
    zaehle,
)
from analyse.meldung import Warnung
from analyse.protokoll.quelle import Quelle
from analyse.protokoll.zeile import Zeile
from analyse.urteil.beurteilung import BeurteilteZeile
from analyse.urteil.runde import BeurteilteRunde, Rundenurteil
from analyse.urteil.urteilsoptionen import Urteilsoptionen


class Lauf(Struct, frozen=True, dict=True):
    """Its lines can be fetched as long as its loader is open."""

    name: str  # unique among the runs that were loaded together
    namen: Laufname
    angabe: str  # what selects it on a command line
    quelle: Quelle
    optionen: Urteilsoptionen
    erste: Zeile  # stands for all in what a recording shares
    antworten: pl.DataFrame  # `Kennzahlen`
    nebenanfragen: pl.DataFrame  # `Kennzahlen` too; those with an `unterzug` belong to a round
    ersetzte: pl.DataFrame  # the place, verdict and usage of the lines that a retry replaced
    ganz: bool  # no stage was left out
    unerreichte: int  # if one was: the planned rounds, of any stage, that have no line
    uebersprungen: int
    lesewarnungen: list[Warnung]
    verloren: bool  # its recording says that it lost lines
    ungetroffen: list[str] = []  # cases of --faelle that meet none of its lines

    @cached_property
    def nebenanfragen_in_runden(self) -> pl.DataFrame:
        return self.nebenanfragen.filter(~EIGENE)

    @cached_property
    def _rundenleser(self) -> Rundenleser:
        # Some logs count their steps from 1.
        erster_zug = self.antworten.select(pl.col("zug").min().clip(upper_bound=1)).item()
        in_runden = self.nebenanfragen_in_runden
        erfolg = self.antworten.select(pl.col("erfolg").drop_nulls().first()).item()
        return Rundenleser(self.optionen.regeln, erfolg, erster_zug, self._beurteile, in_runden)

    @cached_property
    def gespraeche(self) -> pl.DataFrame:
        return gespraeche_aus(self.antworten, self._rundenleser)

    @cached_property
    def runden(self) -> pl.DataFrame:
        return runden_aus(self.antworten, self.gespraeche)

    @property
    def faelle(self) -> pl.DataFrame:
        return faelle_aus(self.runden)

    @property
    def ueberwundene_fehler(self) -> pl.DataFrame:
        return self.ersetzte.filter(~BEANTWORTET)

    def runden_zu(
        self, zeilen: pl.DataFrame, mit_texten: bool = False
    ) -> Iterator[BeurteilteRunde]:
        """The rounds that these rows name by `fall` and `runde`, sorted by those."""
        antworten = self.antworten.join(zeilen.select(RUNDE), on=RUNDE, how="semi")
        return self._rundenleser.runden(antworten, mit_texten)

    def runde(self, fall: str, nummer: int) -> BeurteilteRunde:
        """With its texts and its judged lines, for whatever is shown."""
        antworten = self.antworten.filter(fall=fall, runde=nummer)
        return next(self._rundenleser.runden(antworten, mit_texten=True))

    def runden_bei(self, positionen: Iterable[int]) -> Iterator[BeurteilteRunde]:
        """The rounds that these lines are part of."""
        gesucht = pl.col("position").is_in(list(positionen))
        return self.runden_zu(self.antworten.select(*RUNDE, "position").filter(gesucht))

    def runde_je_position(self, positionen: Collection[int]) -> dict[int, BeurteilteRunde]:
        """Empty, and nothing is read, where no round is judged as a whole."""
        gefragt = positionen and zaehle(self.gespraeche, MIT_MASSSTAB)
        runden = self.runden_bei(positionen) if gefragt else ()
        return {position: runde for runde in runden for position in runde.positionen}

    def zeile_bei(self, position: int) -> Zeile:
        return next(self.quelle.zeilen([position]))

    def _beurteile(self, positionen: Iterable[int]) -> Iterator[BeurteilteZeile]:
        return beurteile_zeilen(self.quelle.zeilen(positionen), self.optionen)

    def beurteile_bei(self, position: int) -> BeurteilteZeile:
        """For what is shown: the tables keep no texts."""
        return next(self._beurteile([position]))

    def kennzahlen(self, mit_nebenanfragen: bool = False) -> Iterator[Kennzahlen]:
        tabellen = (self.antworten, self.nebenanfragen) if mit_nebenanfragen else (self.antworten,)
        return (convert(w, Kennzahlen) for t in tabellen for w in t.iter_rows(named=True))

    def rundenurteile(self) -> dict[tuple[str, int], Rundenurteil]:
        """By case and round."""
        runden = self.runden.iter_rows(named=True)
        return {(r["fall"], r["runde"]): convert(r, Rundenurteil) for r in runden}

    @cached_property
    def fehlende_runden(self) -> int:
        """Against the plan that the lines state. A repeated round makes up for none."""
        kopf = self.erste.kopf
        if not (kopf.runden or kopf.geplant):
            return 0
        faelle = self.runden.select(pl.col("fall").hash().filter(~pl.col("doppelt"))).to_series()
        in_faellen = (kopf.runden - faelle.unique_counts().cast(pl.Int64)).clip(0).sum()
        # Nobody knows the stage of a case that was never reached.
        return max(int(in_faellen), kopf.geplant - len(faelle) if self.ganz else 0)

    @property
    def geplant(self) -> int | None:
        if not (self.erste.kopf.runden or self.erste.kopf.geplant):
            return None
        return zaehle(self.runden, ~pl.col("doppelt")) + self.fehlende_runden

    @property
    def parser(self) -> list[str]:
        """The users' parsers that this run has met, now or in `bewerte`."""
        if self.optionen.neu_lesen:
            return [self.optionen.parser.name] if self.optionen.parser else []
        namen = set(self.antworten["dialekt"].filter(self.antworten["von_parser"]).unique())
        marke = self.erste.marke
        return sorted(namen | {marke.parser} if marke and marke.parser else namen)

    @property
    def fruehere_regeln(self) -> Regeln:
        """Those that it was last judged with, by `bewerte` or the recorder."""
        marke = self.erste.marke
        with suppress(TypeError, Eingabefehler):
            return lies_regeln(
                **(marke and marke.regeln) or self.erste.kopf.felder.get("regeln", {})
            )
        return KEINE_REGELN

    @cached_property
    def unpruefbare(self) -> list[str]:
        """The cases with a round that expects something, and that redaction left no verdict."""
        offene = self.runden.filter(ist(Befund.OHNE_SOLL))
        if offene.height:
            offene = offene.join(self.gespraeche.filter(NACH_AUSGANG), on=RUNDE, how="anti")
            offene = offene.join(self.antworten.filter(MIT_ERWARTUNG), on=RUNDE, how="semi")
        return offene["fall"].unique().sort().to_list()
