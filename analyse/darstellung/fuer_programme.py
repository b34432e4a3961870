"""A result as docs/api.md describes it, where reasons, warnings and advice are text."""

from collections.abc import Callable
from typing import Any, TypeVar

from msgspec import UNSET, Struct
from msgspec.structs import asdict, replace

from analyse.auswertung.rat.ergebnis import Rat
from analyse.auswertung.schranke.ergebnis import Schranke
from analyse.auswertung.vergleich.ergebnis import Aenderung
from analyse.darstellung.meldungen import in_worten
from analyse.darstellung.ratstexte import ratstext
from analyse.darstellung.schranke import geprueft, grund
from analyse.darstellung.zeichen import json_ohne_steuerzeichen
from analyse.jsonwerte import schreibe

_Teil = TypeVar("_Teil", bound=Struct)


def _schranke(schranke: Schranke) -> dict[str, Any]:
    return {
        "bestanden": schranke.bestanden,
        "gruende": list(map(grund, schranke.gruende)),
        "geprueft": geprueft(schranke),
        "art": schranke.art,
        "abhilfen": schranke.abhilfen,
        "passender": schranke.passender,
    }


def _rat(rat: Rat) -> dict[str, Any]:
    felder = ("befehl", "anzahl", "anteil", "fall", "probe")
    return {"art": rat.art, **asdict(ratstext(rat)), **{f: getattr(rat, f) for f in felder}}


def _aenderung(aenderung: Aenderung) -> Aenderung:
    von = "" if aenderung.fall is None else f" of {aenderung.fall}"
    return replace(aenderung, name=aenderung.name + von, fall=UNSET)


_FELDER: dict[str, Callable[[Any], Any]] = {
    "warnungen": lambda alle: list(map(in_worten, alle)),
    "rat": lambda alle: list(map(_rat, alle)),
    "aenderungen": lambda alle: list(map(_aenderung, alle)),
    "fragliche": lambda alle: list(map(_aenderung, alle)),
    # A comparison's are figures by name.
    "ursachen": lambda alle: alle if isinstance(alle, dict) else list(map(fuer_programme, alle)),
    "sproede": lambda alle: list(map(fuer_programme, alle)),
    "laeufe": lambda alle: list(map(fuer_programme, alle)),
    "vergleiche": lambda alle: list(map(fuer_programme, alle)),
    "schranke": lambda schranke: schranke and _schranke(schranke),
    "schrankentests": lambda _: UNSET,
    "verluste": lambda _: UNSET,
    "unverglichen": lambda _: UNSET,
    "ursachenbefehl": lambda _: UNSET,
}


def fuer_programme(teil: _Teil) -> _Teil:
    felder = _FELDER.keys() & teil.__struct_fields__
    return replace(teil, **{feld: _FELDER[feld](getattr(teil, feld)) for feld in felder})


def als_json(ergebnis: Struct) -> str:
    return json_ohne_steuerzeichen(schreibe(fuer_programme(ergebnis)).decode())
