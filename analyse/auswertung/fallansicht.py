"""One case in each of several runs: every answer in full, and every round as a transcript."""

from collections.abc import Sequence
from typing import Any

import polars as pl
from msgspec import Struct

from analyse.auswertung.aufwand import Aufwand, aufwand_je_runde
from analyse.auswertung.einzelfall import Einzelheit, einzelheit
from analyse.auswertung.fallnamen import fallnamen, finde_fall
from analyse.begriffe import OFFENER_AUFRUF, Befund
from analyse.erwartung.wertdiff import Unterschied
from analyse.fehler import Eingabefehler
from analyse.jsonwerte import lade
from analyse.laeufe.fallname import Fallname
from analyse.laeufe.lauf import Lauf
from analyse.laeufe.regelwirkung import Regelwirkung, warnungen_von, wirkungen_je_lauf
from analyse.laeufe.runden import RUNDE
from analyse.laeufe.tabellen import ist
from analyse.meldung import Warnung
from analyse.protokoll.antwortbeleg import Antwortkoerper
from analyse.schnittstellen.lesen.anfrage import eingabe_von
from analyse.urteil.aufrufdiff import gegen_ziel
from analyse.urteil.beurteilung import BeurteilteZeile
from analyse.urteil.runde import BeurteilteRunde
from analyse.urteil.rundenaufrufe import Rundenaufruf


class Schrittansicht(Struct, frozen=True):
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


class Aufrufansicht(Struct, frozen=True):
    """`arguments` is None if it is unreadable. `beiseite` are the rules that set it aside."""

    name: str
    arguments: dict[str, Any] | None
    ergebnis: str | None
    zaehlt: bool
    verboten: bool
    beiseite: list[str]


class Zugansicht(Struct, frozen=True):
    """`fragen` are the user's messages since the step before."""

    zug: int
    fragen: list[str]
    worte: str
    aufrufe: list[Aufrufansicht]


class Rundenansicht(Struct, frozen=True):
    """`gespraech`: it is not judged step by step. `ziel` is what is expected of the whole."""

    lauf: str
    runde: int
    befund: Befund
    hinweise: list[str]
    gespraech: bool
    ziel: dict[str, Any] | None
    unterschiede: list[Unterschied]
    aufwand: Aufwand
    zuege: list[Zugansicht]


class Fallansicht(Struct, frozen=True):
    fall: str
    austausche: list[Schrittansicht]
    runden: list[Rundenansicht]
    fallnamen: dict[str, Fallname]
    regeln: dict[str, list[Regelwirkung]]  # by run
    warnungen: list[Warnung]


def _schrittansicht(lauf: Lauf, nummer: int, beurteilt: BeurteilteZeile) -> Schrittansicht:
    zeile, werkzeuge = beurteilt.zeile, beurteilt.anfrage.werkzeuge
    eingabe = eingabe_von(zeile.anfrage)
    return Schrittansicht(
        nummer,
        zeile.stufe,
        einzelheit(lauf.name, beurteilt),
        eingabe.auftakt or "",
        eingabe.parameter,
        list(werkzeuge.funktionen) if werkzeuge else [],
        lade(zeile.ergebnisse),
        zeile.anfrage.werte() or None,
        zeile.beleg.inhalt if isinstance(zeile.beleg, Antwortkoerper) else None,
    )


def _aufrufansicht(aufruf: Rundenaufruf) -> Aufrufansicht:
    ergebnis = aufruf.versuch.ergebnis
    return Aufrufansicht(
        aufruf.versuch.name,
        aufruf.versuch.arguments,
        ergebnis.text if ergebnis else None,
        aufruf.zaehlt,
        aufruf.verboten,
        list(map(str, aufruf.beiseite)),
    )


def _zugansicht(runde: BeurteilteRunde, index: int) -> Zugansicht:
    schritt, aufrufe = runde.schritte[index], (a for a in runde.aufrufe if a.index == index)
    return Zugansicht(
        schritt.zug, schritt.fragen, schritt.worte or "", list(map(_aufrufansicht, aufrufe))
    )


def _rundenansicht(name: str, runde: BeurteilteRunde, aufwand: Aufwand) -> Rundenansicht:
    return Rundenansicht(
        name,
        runde.nummer,
        runde.urteil.befund,
        [OFFENER_AUFRUF] if runde.offen else [],
        runde.ist_gespraech,
        lade(runde.rundenziel) if runde.rundenziel else None,
        gegen_ziel(runde),
        aufwand,
        [_zugansicht(runde, index) for index in range(len(runde.schritte))],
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
    ganze = lauf.gespraeche.filter(
        pl.col("fall") == fall, pl.col("ziel").is_not_null(), ist(*befunde)
    )
    return antworten.filter(ist(*befunde) | pl.col("runde").is_in(ganze["runde"].implode()))


def fallansicht(
    laeufe: Sequence[Lauf], angabe: str, runde: int | None, befunde: Sequence[Befund]
) -> Fallansicht:
    fall, warnungen = finde_fall(laeufe, angabe), warnungen_von(laeufe)
    austausche, runden = [], []
    for lauf in laeufe:
        antworten = _gewaehlte_antworten(lauf, fall, runde, befunde)
        nummern = dict(antworten.select("position", "zeile").iter_rows())
        aufwand = aufwand_je_runde(lauf, antworten.select(RUNDE))
        for nummer in antworten["runde"].unique().sort():
            ganze = lauf.runde(fall, nummer)
            austausche += [
                _schrittansicht(lauf, nummern[position], antwort)
                for position, antwort in zip(ganze.positionen, ganze.antworten, strict=True)
                if position in nummern
            ]
            runden.append(_rundenansicht(lauf.name, ganze, aufwand[fall, nummer]))
        if fall not in lauf.antworten["fall"]:
            warnungen.append(f"{lauf.name} has no case {angabe}.")
    if not austausche:
        raise Eingabefehler(f"{laeufe[0].quelle.name}: no line of {angabe} passes the filters")
    regeln = wirkungen_je_lauf(laeufe)
    return Fallansicht(fall, austausche, runden, fallnamen(laeufe, [fall]), regeln, warnungen)
