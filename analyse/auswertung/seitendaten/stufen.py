"""Rates by stage, each with its interval."""

import polars as pl
from msgspec import Struct

from analyse.auswertung import statistik
from analyse.auswertung.bericht import Laufbericht, intervall_der_quote
from analyse.auswertung.vergleich.ergebnis import Paarquote, Vergleich
from analyse.laeufe.lauf import Lauf
from analyse.laeufe.runden import zaehle_je_fall


class Schaetzung(Struct, frozen=True):
    quote: float
    unten: float
    oben: float


class Stufenquoten(Struct, frozen=True):
    """`stufe` is None for all cases together. `aenderung` is that of a comparison."""

    stufe: str | None
    je_lauf: list[Schaetzung]
    aenderung: float | None = None


def _mit_stufen(gesamt: Stufenquoten, stufen: list[Stufenquoten]) -> list[Stufenquoten]:
    return [gesamt, *stufen] if any(zeile.stufe for zeile in stufen) else [gesamt]


def _gepaart(stufe: str | None, paar: Paarquote) -> Stufenquoten:
    seiten = [Schaetzung(q, *statistik.wilson(q, paar.faelle)) for q in (paar.alt, paar.neu)]
    return Stufenquoten(stufe, seiten, paar.aenderung)


def im_vergleich(vergleich: Vergleich) -> list[Stufenquoten]:
    """On the paired cases, so that a change stands beside the rates that it is made of."""
    if not vergleich.gepaart:
        return []
    stufen = [_gepaart(name, paar) for name, paar in vergleich.stufen.items()]
    return _mit_stufen(_gepaart(None, vergleich.gepaart), stufen)


def im_lauf(lauf: Lauf, bericht: Laufbericht) -> list[Stufenquoten]:
    if bericht.quote is None or not bericht.intervall:
        return []
    teile = lauf.runden.with_columns(pl.col("stufe").cast(pl.String))
    runden, stufen = teile.partition_by("stufe", as_dict=True), []
    for name, stufe in bericht.stufen.items():
        if stufe.quote is not None:
            intervall = intervall_der_quote(zaehle_je_fall(runden[name,], "bewertet"), stufe.quote)
            stufen.append(Stufenquoten(name, [Schaetzung(stufe.quote, *intervall)]))
    return _mit_stufen(Stufenquoten(None, [Schaetzung(bericht.quote, *bericht.intervall)]), stufen)
