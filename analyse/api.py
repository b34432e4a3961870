"""The Python API, for notebooks and tests. It runs in the caller's process alone."""

import os
import warnings
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from analyse.begriffe import Aufruf, Befund, Urteil
from analyse.dialekte.eigener import Parserfunktion, Unlesbar
from analyse.fehler import Eingabefehler
from analyse.jsonwerte import lade, schreibe
from analyse.protokoll.zeile import zeile_aus
from analyse.urteil.bewertung import bewerte
from analyse.urteil.regeln import lade_regeln

if TYPE_CHECKING:
    import polars as pl

    from analyse.auswertung.vergleich.ergebnis import Vergleich

__all__ = ["Aufruf", "Befund", "Eingabefehler", "Unlesbar", "Urteil"]

Pfad = str | os.PathLike[str]


def _name(pfad: Pfad | None) -> str | None:
    return None if pfad is None else os.fspath(pfad)


def _warne(warnungen: Iterable[str]) -> None:
    for warnung in warnungen:
        warnings.warn(warnung, stacklevel=3)


def beurteile(
    antwort: str | dict[str, Any],
    soll: Any = None,
    *,
    werkzeuge: list[dict[str, Any]] | None = None,
    finish_reason: str | None = None,
    tokengrenze: int | None = None,
    reihenfolge: bool = False,
    parser: str | Parserfunktion | None = None,
    dialekt: str | None = None,
) -> Urteil:
    """Judges one answer: the model's text as a string, or a whole response body as a dict."""
    satz = {
        "fall": "-",
        "roh_inhalt" if isinstance(antwort, str) else "antwort": antwort,
        "soll": soll,
        "werkzeuge": werkzeuge,
        "finish_reason": finish_reason,
        "tokengrenze": tokengrenze,
        "reihenfolge": reihenfolge,
    }
    try:
        zeile = zeile_aus(lade(schreibe(satz)))
    except TypeError as fehler:
        raise Eingabefehler(f"only JSON values can be judged: {fehler}") from None
    return bewerte(zeile, lade_regeln(parser, dialekt=dialekt)).urteil


def lies_lauf(
    lauf: Pfad,
    *,
    parser: str | Parserfunktion | None = None,
    faelle: Pfad | None = None,
    werkzeuge: Pfad | None = None,
    dialekt: str | None = None,
    wie_gespeichert: bool = False,
) -> "pl.DataFrame":
    """A protocol, or `DATEI:TAG`, as a table with a row per answer."""
    from analyse.auswertung.export import flache_tabelle
    from analyse.tabelle.lauf import Lesart, lies_laeufe, warnungen_von
    from analyse.tabelle.reihe import INHALTE

    regeln = lade_regeln(parser, _name(faelle), _name(werkzeuge), dialekt, wie_gespeichert)
    laeufe = lies_laeufe([os.fspath(lauf)], Lesart(regeln, INHALTE))
    _warne(warnungen_von(laeufe))
    return flache_tabelle(laeufe)


def vergleiche(
    alt: Pfad,
    neu: Pfad,
    *,
    parser: str | Parserfunktion | None = None,
    faelle: Pfad | None = None,
    werkzeuge: Pfad | None = None,
    dialekt: str | None = None,
    wie_gespeichert: bool = False,
) -> "Vergleich":
    """Compares two runs. The result has the fields of an entry of `vergleiche` in the JSON."""
    from analyse.auswertung.faelle import ERKLAERT_FUER_PROGRAMME, Umfang
    from analyse.auswertung.vergleich.gesamt import stelle_gegenueber
    from analyse.tabelle.lauf import Lesart, ein_lauf
    from analyse.tabelle.reihe import SUMMEN

    regeln = lade_regeln(parser, _name(faelle), _name(werkzeuge), dialekt, wie_gespeichert)
    laeufe = [ein_lauf(os.fspath(lauf), Lesart(regeln, SUMMEN)) for lauf in (alt, neu)]
    ergebnis = stelle_gegenueber(laeufe, Umfang(ERKLAERT_FUER_PROGRAMME))
    _warne(ergebnis.warnungen)
    return ergebnis.vergleiche[0]
