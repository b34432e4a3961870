"""What is amiss with a run, whatever is done with it."""

from collections.abc import Iterator, Sequence
from functools import partial

import polars as pl

from analyse.laeufe.lauf import Lauf
from analyse.laeufe.regelwirkung import regelwarnungen
from analyse.laeufe.tabellen import OHNE_AUSGANG, UNFERTIG, fall_ids, zaehle
from analyse.meldung import Warnung, meldung


def laufwarnungen(lauf: Lauf) -> Iterator[Warnung]:
    yield from lauf.lesewarnungen
    zum_lauf = partial(meldung, datei=lauf.quelle.name, tag=lauf.namen.tag)
    doppelte = lauf.antworten.select("zeile", "fall", "doppelt").filter("doppelt")
    if doppelte.height:
        yield zum_lauf("doppelte_runde", doppelte["fall"].to_list(), zeile=doppelte["zeile"][0])
    if unfertige := zaehle(lauf.runden, UNFERTIG):
        yield zum_lauf("endet_frueh", anzahl=unfertige)
    if lauf.unpruefbare:
        yield zum_lauf("erwartet_geschwaerztes", lauf.unpruefbare)
    if (runden := lauf.gespraeche.filter(OHNE_AUSGANG)).height:
        yield zum_lauf("ausgang_fehlt", runden["fall"].to_list(), erfolg=runden["erfolg"][0])
    if (runden := lauf.gespraeche.filter("ohne_schwelle")).height:
        yield zum_lauf("schwelle_fehlt", runden["fall"].to_list(), erfolg=runden["erfolg"][0])
    if unklare := fall_ids(lauf.antworten, pl.col("unklar")):
        yield zum_lauf("mehrdeutig", unklare)
    if abgezweigte := zaehle(lauf.gespraeche, pl.col("abgezweigt")):
        yield zum_lauf("abgezweigt", anzahl=abgezweigte)


def warnungen_von(laeufe: Sequence[Lauf]) -> list[Warnung]:
    """All warnings about these runs, each once."""
    eigene = (warnung for lauf in laeufe for warnung in laufwarnungen(lauf))
    return list(dict.fromkeys([*eigene, *regelwarnungen(laeufe)]))
