"""The gate without an old run: each run must be whole, and reach a rate."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction

import polars as pl
from msgspec.structs import replace

from analyse.auswertung.schranke.ergebnis import Pruefumfang, Schranke, Zaehlweise
from analyse.auswertung.schranke.gruende import (
    bei,
    unbeurteilbares,
    ungeprueftes,
    unklares,
    unvollstaendiges,
    vorbehalte_zu,
)
from analyse.auswertung.schranke.verbote import neue_verbotene
from analyse.begriffe import ZERBROCHEN
from analyse.laeufe.lauf import Lauf
from analyse.laeufe.tabellen import (
    BEANTWORTET,
    GELUNGEN,
    NACH_AUSGANG,
    OHNE_AUSGANG,
    UNFERTIG,
    fall_ids,
    ist,
    zaehle,
)
from analyse.meldung import Meldung, meldung
from analyse.urteil.gewohnheit import Gewohnheit

_MIT_SOLL = pl.col("mit_soll")
_VOR_DEM_ENDE = pl.col("zug") + 1 < pl.col("zuege_soll")
_ERFOLG = {Zaehlweise.BEURTEILT: GELUNGEN, Zaehlweise.GELIEFERT: pl.col("geliefert")}


def _abgerissene(lauf: Lauf) -> list[str]:
    """The rest of such a conversation may have held any call."""
    offene = lauf.gespraeche.filter("offen", GELUNGEN, ~NACH_AUSGANG)
    if offene.is_empty():
        return []
    gewohnheit = Gewohnheit(lauf.runden_zu(lauf.runden))
    return list(dict.fromkeys(r.fall for r in lauf.runden_zu(offene) if gewohnheit.reisst_ab(r)))


def _verluste(lauf: Lauf) -> Iterator[Meldung]:
    if lauf.erste.kopf.nur:
        yield meldung("nur_auswahl")
    yield from unvollstaendiges(lauf)
    # Any of them may be of the chosen stages.
    if lauf.unerreichte and not lauf.fehlende_runden:
        yield meldung("fehlende_runden", anzahl=lauf.unerreichte)
    if lauf.uebersprungen:
        yield meldung("unlesbare", anzahl=lauf.uebersprungen)
    nie_beantwortet = _MIT_SOLL & ~(BEANTWORTET | UNFERTIG).any().over("fall")
    yield from bei("ohne_antwort", fall_ids(lauf.runden, nie_beantwortet))
    # Such a round has no `soll`, and so would leave the rate instead of lowering it.
    zerbrochene = fall_ids(lauf.antworten, ist(*ZERBROCHEN) & _VOR_DEM_ENDE)
    yield from bei(
        "vor_dem_soll", fall_ids(lauf.runden, ~_MIT_SOLL & pl.col("fall").is_in(zerbrochene))
    )
    yield from bei("abgerissen", _abgerissene(lauf))
    yield from unklares(lauf)


def _unter_der_quote(lauf: Lauf, mindestquote: Fraction) -> Iterator[Meldung]:
    """Under the first way of counting that shows it."""
    runden = zaehle(lauf.runden, _MIT_SOLL)
    noetig = math.ceil(mindestquote * runden)
    for zaehlweise, erfolg in _ERFOLG.items():
        if (gelungen := zaehle(lauf.runden, _MIT_SOLL & erfolg)) < noetig:
            faelle = fall_ids(lauf.runden, _MIT_SOLL & ~erfolg)
            if mindestquote == 1:
                yield from bei("gescheitert", faelle, zaehlweise=zaehlweise)
            else:
                zahlen = {"gelungen": gelungen, "runden": runden, "noetig": noetig}
                yield meldung("unter_quote", faelle, zaehlweise=zaehlweise, **zahlen)
            return


def _ohne_soll(lauf: Lauf) -> list[str]:
    """The cases with a round that expects nothing, unless another reason says why."""
    erklaerte = {*lauf.unpruefbare, *fall_ids(lauf.gespraeche, OHNE_AUSGANG)}
    return [fall for fall in fall_ids(lauf.runden, ~_MIT_SOLL & ~UNFERTIG) if fall not in erklaerte]


def _gruende(lauf: Lauf, mindestquote: Fraction) -> Iterator[Meldung]:
    yield from _unter_der_quote(lauf, mindestquote)
    yield from bei("verbotene", list(neue_verbotene(None, lauf)), neu=False)
    if not zaehle(lauf.runden, _MIT_SOLL | UNFERTIG):
        yield meldung("nichts_beurteilt")
    elif mindestquote == 1:
        faelle = _ohne_soll(lauf)
        # A file of cases says what the cases are. An application may do more than those.
        if lauf.optionen.korrekturen:
            eigene = set(fall_ids(lauf.antworten, pl.col("aus_faellen") | _MIT_SOLL))
            faelle = [fall for fall in faelle if fall in eigene]
        yield from bei("erwartet_nichts", faelle)
    yield from _verluste(lauf)
    yield from unbeurteilbares(lauf)
    yield from ungeprueftes(lauf)


def _umfang(lauf: Lauf, mindestquote: Fraction) -> Pruefumfang:
    faelle, beurteilte = lauf.runden["fall"].n_unique(), len(fall_ids(lauf.runden, _MIT_SOLL))
    return Pruefumfang(lauf.runden.height, faelle, beurteilte, mindestquote=float(mindestquote))


def _vorbehalte(lauf: Lauf) -> Iterator[Meldung]:
    yield from bei("nicht_ohne_soll", _ohne_soll(lauf), name=lauf.name)
    yield from vorbehalte_zu(lauf)


def pruefe_quote(laeufe: Sequence[Lauf], mindestquote: Fraction) -> Schranke:
    gruende = [replace(g, lauf=lauf.name) for lauf in laeufe for g in _gruende(lauf, mindestquote)]
    geprueft = {lauf.name: _umfang(lauf, mindestquote) for lauf in laeufe}
    vorbehalte = [vorbehalt for lauf in laeufe for vorbehalt in _vorbehalte(lauf)]
    return Schranke(not gruende, gruende, geprueft, vorbehalte)
