"""One case in each of several runs: every answer in full, and every round as a transcript."""

from collections.abc import Sequence
from typing import Any

import polars as pl
from msgspec import Struct

from analyse.auswertung.aufwand import Aufwand, aufwand_je_runde
from analyse.auswertung.einzelfall import Einzelheit, einzelheit
from analyse.auswertung.fallnamen import fallnamen, finde_fall
from analyse.auswertung.kuerzung import Ungekuerzt
from analyse.auswertung.transkript import Schrittansicht, Transkript
from analyse.begriffe import OFFENER_AUFRUF, Befund
from analyse.erwartung.erfolg import Rundenausgang
from analyse.erwartung.wertdiff import Unterschied
from analyse.fehler import Eingabefehler
from analyse.jsonwerte import lade
from analyse.laeufe.fallname import Fallname
from analyse.laeufe.lauf import Lauf
from analyse.laeufe.regelwirkung import Regelwirkung, wirkungen_je_lauf
from analyse.laeufe.runden import FOLGE, RUNDE
from analyse.laeufe.tabellen import EIGENE, MIT_MASSSTAB, ist
from analyse.laeufe.warnungen import warnungen_von
from analyse.meldung import Warnung
from analyse.protokoll.antwortbeleg import Antwortkoerper
from analyse.protokoll.zeile import Unterort
from analyse.schnittstellen.lesen.anfrage import prompt_von
from analyse.urteil.aufrufdiff import gegen_ziel
from analyse.urteil.beurteilung import BeurteilteZeile
from analyse.urteil.runde import BeurteilteRunde


class Austausch(Struct, frozen=True):
    """An answer with its request and results. `anfrage` and `antwort` are the bodies."""

    zeile: int
    stufe: str | None
    einzelheit: Einzelheit
    auftakt: str
    parameter: dict[str, Any]
    werkzeuge: list[str]
    ergebnisse: Any
    anfrage: Any
    antwort: Any
    unter: Unterort | None


class Rundenansicht(Struct, frozen=True):
    """`gespraech`: it is not judged step by step. `ziel` is what is expected of the whole."""

    lauf: str
    runde: int
    befund: Befund
    hinweise: list[str]
    gespraech: bool
    ziel: dict[str, Any] | None
    ausgang: Rundenausgang | None  # if that decides
    unterschiede: list[Unterschied]
    aufwand: Aufwand
    zuege: list[Schrittansicht]


class Fallansicht(Struct, frozen=True):
    fall: str
    austausche: list[Austausch]
    runden: list[Rundenansicht]
    nebenanfragen: list[Austausch]  # those of these rounds
    fallnamen: dict[str, Fallname]
    regeln: dict[str, list[Regelwirkung]]  # by run
    warnungen: list[Warnung]


def _austausch(lauf: Lauf, nummer: int, beurteilt: BeurteilteZeile) -> Austausch:
    zeile, werkzeuge = beurteilt.zeile, beurteilt.anfrage.werkzeuge
    eingabe = prompt_von(zeile.anfrage)
    return Austausch(
        nummer,
        zeile.stufe,
        einzelheit(lauf.name, beurteilt),
        eingabe.auftakt or "",
        eingabe.parameter,
        list(werkzeuge.funktionen) if werkzeuge else [],
        lade(zeile.ergebnisse),
        zeile.anfrage.werte() or None,
        zeile.beleg.inhalt if isinstance(zeile.beleg, Antwortkoerper) else None,
        zeile.unter,
    )


def _rundenansicht(name: str, runde: BeurteilteRunde, aufwand: Aufwand) -> Rundenansicht:
    return Rundenansicht(
        name,
        runde.nummer,
        runde.urteil.befund,
        [OFFENER_AUFRUF] if runde.offen else [],
        runde.ist_gespraech,
        lade(runde.rundenziel) if runde.rundenziel else None,
        runde.ausgang,
        gegen_ziel(runde),
        aufwand,
        Transkript(runde, Ungekuerzt()).schritte(),
    )


def _gewaehlte_antworten(
    lauf: Lauf, fall: str, runde: int | None, befunde: Sequence[Befund]
) -> pl.DataFrame:
    """A verdict selects the answers that have it, and all of a conversation that has it."""
    antworten = lauf.antworten.filter(
        pl.col("fall") == fall, runde is None or pl.col("runde") == runde
    )
    if not befunde:
        return antworten
    ganze = lauf.gespraeche.filter(pl.col("fall") == fall, MIT_MASSSTAB, ist(*befunde))
    return antworten.filter(ist(*befunde) | pl.col("runde").is_in(ganze["runde"].implode()))


def _nebenanfragen(lauf: Lauf, antworten: pl.DataFrame) -> list[Austausch]:
    zeilen = lauf.nebenanfragen.filter(~EIGENE).join(antworten, on=RUNDE, how="semi")
    orte = zeilen.sort("runde", *FOLGE).select("zeile", "position").iter_rows()
    return [_austausch(lauf, nummer, lauf.beurteile_bei(position)) for nummer, position in orte]


def fallansicht(
    laeufe: Sequence[Lauf], angabe: str, runde: int | None, befunde: Sequence[Befund]
) -> Fallansicht:
    fall, warnungen = finde_fall(laeufe, angabe), warnungen_von(laeufe)
    austausche, runden, nebenanfragen = [], [], []
    for lauf in laeufe:
        antworten = _gewaehlte_antworten(lauf, fall, runde, befunde)
        nummern = dict(antworten.select("position", "zeile").iter_rows())
        aufwand = aufwand_je_runde(lauf, antworten.select(RUNDE))
        for nummer in antworten["runde"].unique().sort():
            ganze = lauf.runde(fall, nummer)
            austausche += [
                _austausch(lauf, nummern[position], antwort)
                for position, antwort in zip(ganze.positionen, ganze.antworten, strict=True)
                if position in nummern
            ]
            runden.append(_rundenansicht(lauf.name, ganze, aufwand[fall, nummer]))
        nebenanfragen += _nebenanfragen(lauf, antworten)
        if fall not in lauf.antworten["fall"]:
            warnungen.append(f"{lauf.name} has no case {angabe}.")
    if not austausche:
        raise Eingabefehler(f"{laeufe[0].quelle.name}: no line of {angabe} passes the filters")
    namen, regeln = fallnamen(laeufe, [fall]), wirkungen_je_lauf(laeufe)
    return Fallansicht(fall, austausche, runden, nebenanfragen, namen, regeln, warnungen)
