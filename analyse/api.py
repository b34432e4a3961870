"""The Python API, for notebooks and tests. It runs in the caller's process alone."""

import os
from typing import TYPE_CHECKING, Any

from analyse.begriffe import Aufruf, Befund, Urteil
from analyse.dialekte.eigener import Parserfunktion, Unlesbar
from analyse.fehler import Eingabefehler, warne
from analyse.jsonwerte import als_json_wert
from analyse.laeufe.vorbereitung import Pfad, lade_optionen
from analyse.protokoll.format import felder_aus
from analyse.protokoll.zeile import zeile_aus
from analyse.urteil.beurteilung import beurteile_zeile

if TYPE_CHECKING:
    import polars as pl

    from analyse.auswertung.vergleich.ergebnis import Vergleich

__all__ = ["Aufruf", "Befund", "Eingabefehler", "Unlesbar", "Urteil"]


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
    werte = {
        "fall": "-",
        "roh_inhalt" if isinstance(antwort, str) else "antwort": antwort,
        "soll": soll,
        "werkzeuge": werkzeuge,
        "finish_reason": finish_reason,
        "tokengrenze": tokengrenze,
        "reihenfolge": reihenfolge,
    }
    try:
        zeile = zeile_aus(felder_aus(als_json_wert(werte)))
    except (TypeError, RecursionError) as fehler:
        raise Eingabefehler(f"only JSON values can be judged: {fehler}") from None
    beurteilt = beurteile_zeile(zeile, lade_optionen(parser, dialekt=dialekt))
    warne(*beurteilt.warnungen())
    return beurteilt.urteil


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
    from analyse.laeufe.lader import Lader
    from analyse.laeufe.lauf import warnungen_von
    from analyse.laeufe.spalten import Inhalte

    with Lader(lade_optionen(parser, faelle, werkzeuge, dialekt, wie_gespeichert)) as lader:
        laeufe = lader.laeufe([os.fspath(lauf)], zusatz=Inhalte)
    warne(*warnungen_von(laeufe))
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
    from analyse.auswertung.fallzeilen import ERKLAERT_FUER_PROGRAMME, Umfang
    from analyse.auswertung.vergleich.gegenueberstellung import stelle_gegenueber
    from analyse.laeufe.lader import Lader

    with Lader(lade_optionen(parser, faelle, werkzeuge, dialekt, wie_gespeichert)) as lader:
        paare = lader.laufpaare([os.fspath(alt), os.fspath(neu)], je_einer=True)
        ergebnis = stelle_gegenueber(paare, Umfang(ERKLAERT_FUER_PROGRAMME))
    warne(*ergebnis.warnungen)
    return ergebnis.vergleiche[0]
