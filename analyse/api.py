"""The Python API, for notebooks and tests. It runs in the caller's process alone."""

import os
from typing import TYPE_CHECKING, Any, Literal, TypedDict, Unpack

from analyse.begriffe import Aufruf, Befund, Urteil
from analyse.darstellung.meldungen import in_worten
from analyse.dialekte.eigener import Parserfunktion, Unlesbar
from analyse.erwartung.aufruftext import soll_aus
from analyse.erwartung.projektdatei import lies_vorgaben
from analyse.erwartung.regeln import Angabe, lies_regeln
from analyse.fehler import Eingabefehler, warne
from analyse.jsonwerte import als_json_wert
from analyse.laeufe.optionen import Pfad, lade_optionen
from analyse.protokoll.format import felder_aus
from analyse.protokoll.zeile import zeile_aus
from analyse.urteil.beurteilung import beurteile_zeile
from analyse.urteil.urteilsoptionen import Urteilsoptionen

if TYPE_CHECKING:
    import polars as pl

    from analyse.auswertung.vergleich.ergebnis import Vergleich

__all__ = ["Aufruf", "Befund", "Eingabefehler", "Unlesbar", "Urteil"]


class _Regelangaben(TypedDict, total=False):
    frei: Angabe
    fehlschlag: Angabe
    ignoriere: Angabe
    maskiere: Angabe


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
    worte: Any = None,
    **regeln: Unpack[_Regelangaben],
) -> Urteil:
    """Judges one answer: the model's text as a string, or a whole response body as a dict."""
    if worte is not None and soll is None:
        raise Eingabefehler("`worte` needs a `soll` beside it; [] expects no call")
    werte = {
        "fall": "this answer",  # as warnings name it
        "roh_inhalt" if isinstance(antwort, str) else "antwort": antwort,
        "soll": soll,
        "worte": worte,
        "werkzeuge": werkzeuge,
        "finish_reason": finish_reason,
        "tokengrenze": tokengrenze,
        "reihenfolge": reihenfolge,
    }
    try:
        werte = als_json_wert(werte)
        zeile = zeile_aus(felder_aus(werte | {"soll": soll_aus("soll", werte["soll"])}))
    except (TypeError, RecursionError) as fehler:
        raise Eingabefehler(f"only JSON values can be judged: {fehler}") from None
    beurteilt = beurteile_zeile(
        zeile, lade_optionen(parser, dialekt=dialekt, regeln=lies_regeln(**regeln))
    )
    warne(*map(in_worten, beurteilt.warnungen()))
    return beurteilt.urteil


def _optionen(
    parser: str | Parserfunktion | None,
    faelle: Pfad | None,
    werkzeuge: Pfad | None,
    dialekt: str | None,
    wie_gespeichert: bool,
    erfolg: str | None,
    regeln: _Regelangaben,
) -> Urteilsoptionen:
    """With the project's defaults, so that a notebook gets the figures that the commands print."""
    vorgaben = lies_vorgaben()
    return lade_optionen(
        parser,
        faelle if wie_gespeichert else vorgaben.wert("faelle", faelle),
        vorgaben.wert("werkzeuge", werkzeuge),
        dialekt,
        wie_gespeichert,
        vorgaben.regeln(**regeln),
        preise=vorgaben.preise,
        erfolg=vorgaben.wert("erfolg", erfolg),
    )


def lies_lauf(
    lauf: Pfad,
    *,
    je: Literal["antwort", "runde"] = "antwort",
    parser: str | Parserfunktion | None = None,
    faelle: Pfad | None = None,
    werkzeuge: Pfad | None = None,
    dialekt: str | None = None,
    wie_gespeichert: bool = False,
    erfolg: str | None = None,
    **regeln: Unpack[_Regelangaben],
) -> "pl.DataFrame":
    """A protocol, or `DATEI:TAG`, as a table with a row per answer or per round."""
    from analyse.auswertung.export import flache_tabelle
    from analyse.laeufe.lader import Lader
    from analyse.laeufe.spalten import Inhalte
    from analyse.laeufe.warnungen import warnungen_von

    if je not in ("antwort", "runde"):
        raise Eingabefehler(f"`je` must be antwort or runde, not {je}")
    optionen = _optionen(parser, faelle, werkzeuge, dialekt, wie_gespeichert, erfolg, regeln)
    with Lader(optionen) as lader:
        laeufe = lader.laeufe([os.fspath(lauf)], zusatz=Inhalte)
        warne(*map(in_worten, warnungen_von(laeufe)))
        return flache_tabelle(laeufe, je=je)


def vergleiche(
    alt: Pfad,
    neu: Pfad,
    *,
    parser: str | Parserfunktion | None = None,
    faelle: Pfad | None = None,
    werkzeuge: Pfad | None = None,
    dialekt: str | None = None,
    wie_gespeichert: bool = False,
    erfolg: str | None = None,
    **regeln: Unpack[_Regelangaben],
) -> "Vergleich":
    """Compares two runs. The result has the fields of an entry of `vergleiche` in the JSON."""
    from analyse.auswertung.fallzeilen import ERKLAERT_FUER_PROGRAMME, Umfang
    from analyse.auswertung.vergleich.gegenueberstellung import stelle_gegenueber
    from analyse.darstellung.fuer_programme import fuer_programme
    from analyse.laeufe.lader import Lader

    optionen = _optionen(parser, faelle, werkzeuge, dialekt, wie_gespeichert, erfolg, regeln)
    with Lader(optionen) as lader:
        paare = lader.laufpaare([os.fspath(alt), os.fspath(neu)], je_einer=True)
        ergebnis = stelle_gegenueber(paare, Umfang(ERKLAERT_FUER_PROGRAMME))
    warne(*map(in_worten, ergebnis.warnungen))
    return fuer_programme(ergebnis.vergleiche[0])
