"""The texts of a request's system prompt, each where it stands, on whichever interface."""

from collections.abc import Callable
from typing import Any

from msgspec import UNSET

from analyse.schnittstellen.bausteine import Koerper, als_objekt
from analyse.schnittstellen.lesen.anfrage import AUFTAKTFELDER, GESPRAECHSFELDER
from analyse.schnittstellen.schnittstelle import ist_system

_INHALT = ("content", "parts", "text")


def _ersetzt(wert: Any, ersatz: Callable[[str], str]) -> Any:
    """Servers refuse a part or a message that is left empty, so that is UNSET."""
    if wert and isinstance(wert, str):
        return ersatz(wert) or UNSET
    if wert and isinstance(wert, list):
        return [neu for teil in wert if (neu := _ersetzt(teil, ersatz)) is not UNSET] or UNSET
    if feld := next(filter(als_objekt(wert).get, _INHALT), None):
        return UNSET if (innen := _ersetzt(wert[feld], ersatz)) is UNSET else wert | {feld: innen}
    return wert


def mit_systemtexten(anfrage: Koerper, ersatz: Callable[[str], str]) -> Koerper:
    neue = {feld: _ersetzt(anfrage[feld], ersatz) for feld in AUFTAKTFELDER if feld in anfrage}
    for feld in (feld for feld in GESPRAECHSFELDER if isinstance(anfrage.get(feld), list)):
        eintraege = (_ersetzt(e, ersatz) if ist_system(e) else e for e in anfrage[feld])
        neue[feld] = [eintrag for eintrag in eintraege if eintrag is not UNSET]
    return {feld: wert for feld, wert in (anfrage | neue).items() if wert is not UNSET}


def systemtexte(anfrage: Koerper) -> list[str]:
    """In the order in which `mit_systemtexten` replaces them."""
    alle: list[str] = []

    def merke(text: str) -> str:
        alle.append(text)
        return text

    mit_systemtexten(anfrage, merke)
    return alle
