"""The rounds that need more than their steps' verdicts, each taken to the judge as a whole.

Those are the rounds with an expectation of the whole or without any `soll`, and those with a
sub-agent, a second attempt or a failed call.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any

import msgspec
import polars as pl
from msgspec import Struct
from msgspec.structs import replace

from analyse.erwartung.regeln import Regeln
from analyse.erwartung.rundenziel import lies_ziel
from analyse.jsonwerte import leser_fuer, ohne_surrogate, schreibe
from analyse.laeufe.runden import FOLGE, RUNDE, URTEIL
from analyse.laeufe.tabellen import EIGENE, nach_faellen
from analyse.runden.runde import mit_ergebnissen
from analyse.runden.schritt import Schritt
from analyse.urteil.beurteilung import BeurteilteZeile
from analyse.urteil.merkmale import als_codes, merkmale_der_ergebnisse
from analyse.urteil.runde import BeurteilteRunde
from analyse.urteil.schritt import hat_luecke, hat_nur_teilergebnisse, schritte_aus

_SPALTEN: dict[str, Any] = {
    "fall": pl.String,
    "runde": pl.Int64,
    "ziel": pl.Categorical,
    "erfolg": pl.Categorical,  # the outcome that decides it, or that it lacks
    "ohne_schwelle": pl.Boolean,
    "je_zug": pl.Boolean,
    "offen": pl.Boolean,
    "abgezweigt": pl.Boolean,
    "ueberwunden": pl.UInt32,
    "gescheiterte": pl.UInt32,  # calls whose result is flagged, or matches --fehlschlag
    "rufsumme": pl.UInt64,  # equal for the same counted calls, in any order
    "werkzeuge": pl.Categorical,  # as JSON: all that it attempted to call
    "fehlschlaege": pl.Categorical,  # as JSON: the pattern for each call that one set aside
    "merkmale": pl.Binary,  # those of its results, as codes
    "maengel": pl.Categorical,
    **URTEIL,
}


_lies_schritt = leser_fuer(Schritt)


def _schritt(text: str, position: int, ziel: str | None) -> Schritt:
    return replace(_lies_schritt(text), position=position, ziel=ziel)


def _genuegen(schritte: list[Schritt]) -> bool:
    """A line alone cannot know all that its round will ask of it."""
    mit_worten = any(lies_ziel(ziel).worte for ziel in {s.ziel for s in schritte} if ziel)
    letzte: dict[object, Schritt] = {}
    for schritt in schritte:
        voriger, letzte[schritt.agent] = letzte.get(schritt.agent), schritt
        if hat_nur_teilergebnisse(schritt, voriger) or (mit_worten and schritt.worte is None):
            return False
        if not schritt.agent and hat_luecke(schritt, voriger):
            return False
    return True


class Rundenleser(Struct, frozen=True):
    """Takes a round from its rows where those will do, and else from its lines."""

    regeln: Regeln
    erfolg: str | None
    erster_zug: int
    beurteile: Callable[[Iterable[int]], Iterator[BeurteilteZeile]]
    nebenanfragen: pl.DataFrame  # those within rounds, which may bring results

    def _aus_zeilen(
        self, fall: str, nummer: int, antworten: dict[int, BeurteilteZeile]
    ) -> BeurteilteRunde:
        schritte = schritte_aus(antworten.items(), self.erster_zug)
        gezeigte = [antworten[schritt.position] for schritt in schritte]
        return BeurteilteRunde(
            fall, nummer, schritte, self.regeln, self.erfolg, self.erster_zug, gezeigte
        )

    def runden(self, antworten: pl.DataFrame, mit_texten: bool) -> Iterator[BeurteilteRunde]:
        """From the rows of whole rounds."""
        alle = antworten.select(spalten := (*RUNDE, *FOLGE, "schritt", "ziel"))
        if self.nebenanfragen.height:
            alle = pl.concat([alle, self.nebenanfragen.select(spalten).join(alle, RUNDE, "semi")])
        alle = alle.sort(*RUNDE, *FOLGE).select(*RUNDE, "schritt", "position", "ziel")
        # In one go, so that the lines of short rounds are judged together too.
        vorab = self.beurteile(alle["position"]) if mit_texten else None
        for (fall, nummer), gruppe in groupby(alle.iter_rows(), itemgetter(0, 1)):
            zeilen = [werte[2:] for werte in gruppe]
            if not mit_texten and all(text for text, _, _ in zeilen):
                schritte = [_schritt(*werte) for werte in zeilen]
                if _genuegen(schritte):
                    schritte = mit_ergebnissen(schritte)
                    yield BeurteilteRunde(
                        fall, nummer, schritte, self.regeln, self.erfolg, self.erster_zug
                    )
                    continue
            positionen = [position for _, position, _ in zeilen]
            beurteilte = zip(positionen, vorab or self.beurteile(positionen), strict=False)
            yield self._aus_zeilen(fall, nummer, dict(beurteilte))


def _rufsumme(runde: BeurteilteRunde) -> int:
    unlesbar = runde.endet_unlesbar or runde.hohler_aufruf is not None
    return hash((*runde.vergleichsformen, unlesbar)) % 2**64


def _werte(runde: BeurteilteRunde) -> dict[str, Any]:
    beiseite = [r.muster for a in runde.aufrufe for r in a.beiseite if r.option == "fehlschlag"]
    ergebnisse = [aufruf.versuch.ergebnis for aufruf in runde.aufrufe]
    maengel = runde.maengel
    return {
        "fall": runde.fall,
        "runde": runde.nummer,
        "ziel": runde.rundenziel,
        "erfolg": runde.ausgang and ohne_surrogate(runde.ausgang.erfolg),
        "ohne_schwelle": runde.ausgang is not None and runde.ausgang.ohne_schwelle,
        "je_zug": runde.je_zug,
        "offen": runde.offen,
        "abgezweigt": runde.abzweig is not None,
        "ueberwunden": runde.ueberwunden,
        "gescheiterte": sum(e.ist_fehlschlag for e in ergebnisse if e),
        "rufsumme": _rufsumme(runde),
        "werkzeuge": schreibe(sorted(runde.werkzeuge)).decode(),
        "fehlschlaege": schreibe(beiseite).decode() if beiseite else None,
        "merkmale": als_codes(dict.fromkeys(merkmale_der_ergebnisse(runde))),
        "maengel": schreibe(maengel).decode() if maengel else None,
        **msgspec.to_builtins(runde.urteil),
    }


def gespraeche_aus(antworten: pl.DataFrame, leser: Rundenleser) -> pl.DataFrame:
    verlangt = pl.col("ziel").is_not_null() | ~EIGENE | pl.col("mit_fehlerflagge")
    teile = [pl.DataFrame(schema=_SPALTEN)]
    if antworten.select((verlangt | ~pl.col("mit_soll")).any()).item():
        gemeint = (verlangt.any() | ~pl.col("mit_soll").any()).over(RUNDE)
        for teil in nach_faellen(antworten):
            runden = leser.runden(teil.filter(gemeint), mit_texten=False)
            teile.append(pl.DataFrame(map(_werte, runden), _SPALTEN))
    return pl.concat(teile)
