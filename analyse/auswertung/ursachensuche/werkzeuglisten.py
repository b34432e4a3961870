"""Two lists of tools as they were sent, and the new one with some changes undone."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from msgspec import UNSET

from analyse.auswertung.ursachensuche.einzelaenderung import (
    Art,
    Einzelaenderung,
    Wahl,
    gewaehlt,
    mit_wert,
)
from analyse.jsonwerte import schreibe
from analyse.protokoll.werkzeuge import werkzeuge_aus
from analyse.schnittstellen.bausteine import Koerper, als_liste, als_objekt

_HUELLEN = ("function", "custom", "toolSpec")
_GRUPPEN = ("functionDeclarations", "function_declarations", "tools")
_ANGEBOTEN = "offered"


def _name(eintrag: Koerper) -> str:
    """One that the provider runs may have only a type, and a group only its field."""
    innen = next(filter(None, (als_objekt(eintrag.get(feld)) for feld in _HUELLEN)), eintrag)
    return str(innen.get("name") or eintrag.get("type") or next(iter(eintrag), ""))


def _benannte(liste: Any) -> Iterator[tuple[str, Koerper]]:
    gesehen = Counter[str]()
    for eintrag in map(als_objekt, als_liste(liste)):
        gesehen[name := _name(eintrag)] += 1
        yield name if gesehen[name] == 1 else f"{name}#{gesehen[name]}", eintrag


def _schema(name: str, alt: Koerper, neu: Koerper) -> Einzelaenderung:
    """In the terms of a comparison, where those show the difference."""
    a, b = (w.funktionen.get(name) if (w := werkzeuge_aus([f])) else None for f in (alt, neu))
    return Einzelaenderung(Art.SCHEMA, name, *((a, b) if a and b and a != b else (alt, neu)))


def _eintrag(name: str, alt: Koerper, neu: Koerper, zurueck: Wahl) -> Koerper:
    for feld in (
        feld for feld in _HUELLEN if als_objekt(alt.get(feld)) and als_objekt(neu.get(feld))
    ):
        return neu | {feld: _eintrag(name, alt[feld], neu[feld], zurueck)}
    for feld in (feld for feld in _GRUPPEN if feld in alt and feld in neu):
        return neu | {feld: werkzeugliste(alt[feld], neu[feld], zurueck)}
    davor, danach = alt.get("description", UNSET), neu.get("description", UNSET)
    beschreibung = gewaehlt(Art.BESCHREIBUNG, f"{name}.description", davor, danach, zurueck)
    a, b = (mit_wert(seite, ["description"], UNSET) for seite in (alt, neu))
    # The order of a schema's keys reaches the prompt.
    altes_schema = schreibe(a) != schreibe(b) and zurueck(_schema(name, a, b))
    return mit_wert(alt if altes_schema else neu, ["description"], beschreibung)


def werkzeugliste(alte: Any, neue: Any, zurueck: Wahl) -> list[Koerper]:
    alt, neu = dict(_benannte(alte)), dict(_benannte(neue))
    a, b = ([name for name in seite if name in alt and name in neu] for seite in (alt, neu))
    umgestellt = Einzelaenderung(Art.REIHENFOLGE, "order of tools", " ".join(a), " ".join(b))
    geteilte, liste = iter(a if a != b and zurueck(umgestellt) else b), []
    for name in neu:
        if name in alt:
            naechstes = next(geteilte)
            liste.append(_eintrag(naechstes, alt[naechstes], neu[naechstes], zurueck))
        elif not zurueck(Einzelaenderung(Art.WERKZEUG, name, neu=_ANGEBOTEN)):
            liste.append(neu[name])
    for stelle, name in enumerate(alt):
        if name not in neu and zurueck(Einzelaenderung(Art.WERKZEUG, name, alt=_ANGEBOTEN)):
            liste.insert(stelle, alt[name])
    return liste
