"""Everything about one answer, fetched from the file again when someone wants to see it."""

from collections.abc import Sequence
from difflib import get_close_matches
from typing import Any

import polars as pl
from msgspec import Struct

from analyse.auswertung.aufrufdiff import gegen_soll
from analyse.begriffe import Aufruf, Befund, Hinweis, Rohaufruf
from analyse.erwartung.unterschiede import Unterschied
from analyse.fehler import Eingabefehler
from analyse.jsonwerte import lade
from analyse.laeufe.lauf import Lauf, warnungen_von
from analyse.laeufe.tabellen import ist
from analyse.protokoll.zeile import Antwortkoerper
from analyse.schnittstellen.anfrage import eingabe_von, letzte_frage
from analyse.urteil.beurteilung import BeurteilteZeile

_AUSSCHNITT = 34  # characters on each side, so that the excerpt fits a narrow terminal
_MAX_VORSCHLAGSSUCHE = 5000


class Fundstelle(Struct, frozen=True):
    """Why a call is unreadable, with the text just before and from the spot."""

    grund: str
    stelle: int | None = None
    nativer_aufruf: int | None = None
    davor: str | None = None
    danach: str | None = None


class Inhalt(Struct, frozen=True):
    """The part of an answer that --ohne-inhalte leaves out."""

    frage: str | None
    roh_inhalt: str | None
    denken: str
    aufrufe: tuple[Rohaufruf, ...]
    soll: Any
    ist: tuple[Aufruf, ...]
    fehler: str | None


class Einzelheit(Struct, frozen=True):
    lauf: str
    runde: int
    zug: int
    befund: Befund
    hinweise: tuple[Hinweis, ...]
    dialekt: str | None
    finish_reason: str | None
    dauer_s: float | None
    tokens_aus: int | None
    tokengrenze: int | None
    unlesbar: Fundstelle | None
    unterschiede: list[Unterschied]
    inhalt: Inhalt | None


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


class Fallansicht(Struct, frozen=True):
    fall: str
    austausche: list[Schrittansicht]
    warnungen: list[str]


def _fundstelle(beurteilt: BeurteilteZeile) -> Fundstelle | None:
    if not (bruch := beurteilt.urteil.bruch):
        return None
    antwort, nummer, stelle = beurteilt.antwort, bruch.nativer_aufruf, bruch.stelle
    text = antwort.text if nummer is None else antwort.aufrufe[nummer].arguments
    if not (isinstance(text, str) and isinstance(stelle, int)):
        return Fundstelle(bruch.grund, stelle, nummer)
    davor = text[max(stelle - _AUSSCHNITT, 0) : stelle]
    return Fundstelle(bruch.grund, stelle, nummer, davor, text[stelle : stelle + _AUSSCHNITT])


def einzelheit(name: str, beurteilt: BeurteilteZeile) -> Einzelheit:
    zeile, antwort, urteil = beurteilt.zeile, beurteilt.antwort, beurteilt.urteil
    inhalt = Inhalt(
        letzte_frage(zeile.anfrage),
        antwort.text,
        antwort.denken,
        antwort.aufrufe,
        zeile.erwartung.soll,
        urteil.ist,
        antwort.fehler or zeile.fehler,
    )
    beantwortet = urteil.befund is not Befund.ANFRAGEFEHLER
    return Einzelheit(
        name,
        zeile.runde,
        zeile.zug,
        urteil.befund,
        urteil.hinweise,
        urteil.dialekt,
        antwort.stopp,
        zeile.dauer_s,
        antwort.tokens_aus,
        beurteilt.anfrage.tokengrenze,
        _fundstelle(beurteilt),
        gegen_soll(beurteilt.variante, urteil) if beantwortet else [],
        inhalt,
    )


def _schrittansicht(lauf: Lauf, nummer: int, position: int) -> Schrittansicht:
    beurteilt = lauf.beurteile_bei(position)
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


def _fehler_ohne_fall(laeufe: Sequence[Lauf], fall: str) -> Eingabefehler:
    faelle = pl.concat([lauf.antworten["fall"] for lauf in laeufe]).unique(maintain_order=True)
    datei = laeufe[0].quelle.name
    if fall in faelle:
        return Eingabefehler(f"{datei}: no line of {fall} passes the filters")
    aehnliche = get_close_matches(fall, faelle.head(_MAX_VORSCHLAGSSUCHE).to_list())
    beispiele = ", ".join(aehnliche or faelle.head(3))
    return Eingabefehler(f"{datei}: there is no case {fall}; it has, for example: {beispiele}")


def fallansicht(
    laeufe: Sequence[Lauf], fall: str, runde: int | None, befunde: Sequence[Befund]
) -> Fallansicht:
    bedingungen = [pl.col("fall") == fall]
    bedingungen += [pl.col("runde") == runde] if runde is not None else []
    bedingungen += [ist(*befunde)] if befunde else []
    austausche = [
        _schrittansicht(lauf, nummer, position)
        for lauf in laeufe
        for nummer, position in lauf.antworten.filter(bedingungen)
        .sort("runde", "zug")
        .select("zeile", "position")
        .rows()
    ]
    if not austausche:
        raise _fehler_ohne_fall(laeufe, fall)
    return Fallansicht(fall, austausche, warnungen_von(laeufe))
