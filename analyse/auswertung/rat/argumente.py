"""Advice on arguments: how they miss the expectation, and whose side the schema takes."""

from collections.abc import Iterator
from typing import Any

import polars as pl
from msgspec import UNSET, Struct
from msgspec.structs import replace

from analyse.auswertung.maengel import runden_je_mangel
from analyse.auswertung.rat.ergebnis import PROBEN_JE_MANGEL, Lage, Probe, Rat
from analyse.auswertung.rat.werte import abweichung
from analyse.begriffe import Aufruf, Mangel
from analyse.erwartung.aufrufpaare import je_argument
from analyse.erwartung.matcher import passt
from analyse.erwartung.wertdiff import pfeil, unterschiede
from analyse.jsonwerte import schreibe
from analyse.protokoll.werkzeuge import Werkzeuge
from analyse.urteil.schema import verstoesse


class _Fehlgriff(Struct, frozen=True):
    position: int
    soll: Any
    ist: Any
    gegen_schema: bool


def _ist_woertlich(soll: Any) -> bool:
    return soll is UNSET or b'"$' not in schreibe(soll)


def _als_text(ort: str, soll: Any, ist: Any) -> str:
    """Of a list or an object, the first part that differs, which an excerpt might not reach."""
    verschachtelt = isinstance(soll, list | dict) and type(soll) is type(ist)
    teile = unterschiede(soll, ist, ort) if verschachtelt and _ist_woertlich(soll) else []
    return teile[0].als_text() if teile else f"{ort}: {pfeil(soll, ist)}"


def _verbietet(werkzeuge: Werkzeuge | None, aufruf: Aufruf, name: str, wert: Any) -> bool:
    """Whether the schema refuses this value for the argument, or for UNSET, its absence."""
    if not (werkzeuge and aufruf.name in werkzeuge.funktionen):
        return False
    argumente = {n: w for n, w in (aufruf.arguments | {name: wert}).items() if w is not UNSET}
    alle = verstoesse(Aufruf(aufruf.name, argumente), werkzeuge)
    return any((verstoss.ort or (verstoss.fehlt,))[0] == name for verstoss in alle)


def _fehlgriffe(probe: Probe, mangel: Mangel) -> Iterator[tuple[str, _Fehlgriff]]:
    """Each with its `abart`."""
    name, werkzeuge = mangel.detail or "", probe.beurteilt.anfrage.werkzeuge
    for soll, aufruf in probe.paare:
        if not (
            soll and aufruf and aufruf.name == mangel.werkzeug and passt(soll.name, aufruf.name)
        ):
            continue
        erwartet = (je_argument(soll) or {}).get(name, UNSET)
        gegeben = aufruf.arguments.get(name, UNSET)
        art = "zuviel" if erwartet is UNSET else "fehlt" if gegeben is UNSET else "falsch"
        if art != mangel.art or passt(erwartet, gegeben):
            continue
        felder = werkzeuge.schema(aufruf.name).get("properties") if werkzeuge else None
        if _ist_woertlich(erwartet) and _verbietet(werkzeuge, aufruf, name, erwartet):
            art = "pflicht" if art == "zuviel" else "soll"
        elif art == "zuviel" and isinstance(felder, dict) and name not in felder:
            art = "unbekannt"
        elif art == "falsch":
            art = abweichung(erwartet, gegeben)
        verboten = _verbietet(werkzeuge, aufruf, name, gegeben)
        yield art, _Fehlgriff(probe.position, erwartet, gegeben, verboten)


def _zum_argument(lage: Lage, mangel: Mangel, runden: pl.DataFrame) -> Iterator[Rat]:
    je_art: dict[str, list[_Fehlgriff]] = {}
    for probe in lage.proben(runden, PROBEN_JE_MANGEL):
        for art, fehlgriff in _fehlgriffe(probe, mangel):
            je_art.setdefault(art, []).append(fehlgriff)
    if not je_art:
        return
    art = max(je_art, key=lambda art: len(je_art[art]))
    ort, beispiel = f"{mangel.werkzeug}.{mangel.detail}", je_art[art][0]
    rat = Rat(
        "argument",
        art,
        {"ort": ort, "gemischt": len(je_art) > 1, "gegen_schema": beispiel.gegen_schema},
        probe=_als_text(ort, beispiel.soll, beispiel.ist),
    )
    yield replace(lage.belege(rat, runden), fall=lage.fall_bei(beispiel.position))


def zu_argumenten(lage: Lage, hoechstens: int) -> Iterator[Rat]:
    arten = ["falsch", "fehlt", "zuviel"]
    for mangel, runden in runden_je_mangel(lage.gescheitert, arten, hoechstens):
        yield from _zum_argument(lage, mangel, runden)
