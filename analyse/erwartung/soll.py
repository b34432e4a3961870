"""The expectation of one answer, as the lists of calls that would satisfy it."""

import math
from itertools import chain, product
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from analyse.erwartung.matcher import matcher_in, pruefe
from analyse.fehler import Sollfehler, Zeilenfehler
from analyse.grenzen import MAX_AUFRUFE, ZU_VIELE, pruefe_tiefe
from analyse.jsonwerte import als_text
from analyse.protokoll.aufrufe import Aufruffehler, gespeicherter_aufruf, lies_argumente

MAX_VARIANTEN = 256
BELIEBIG = {"$beliebig": True}


class Erwartet(Struct, frozen=True, gc=False):
    """An expected call. Either part may be or contain a matcher."""

    name: Any
    arguments: Any

    @property
    def anzeige(self) -> str:
        return self.name if isinstance(self.name, str) else als_text(self.name)


Aufrufliste = tuple[Erwartet, ...]


class Variante(Struct, frozen=True, gc=False):
    """One way to satisfy a `soll`. Without `aufrufe`, any call at all will do."""

    aufrufe: Aufrufliste | None
    geordnet: bool = False
    weitere: bool = False  # other calls may come beside these


# Matchers on whole calls unfold into variants.
Soll = tuple[Variante, ...]


def _lies_erwartung(wert: Any) -> Erwartet:
    roh = gespeicherter_aufruf(wert)
    if not ((isinstance(roh.name, str) and roh.name) or matcher_in(roh.name)[0]):
        raise Sollfehler(': a call has no name; write it as {"name": ..., "arguments": ...}')
    try:
        ist_objekt = isinstance(roh.arguments, dict)
        argumente = roh.arguments if ist_objekt else lies_argumente(roh.arguments)
    except Aufruffehler as fehler:
        raise Sollfehler(f": {fehler.grund}") from None
    pruefe(argumente if type(roh.name) is str else [roh.name, argumente])
    return Erwartet(roh.name, argumente)


def _matcher(wert: Any) -> tuple[str, Any]:
    if not (isinstance(wert, dict) and len(wert) == 1 and next(iter(wert)).startswith("$")):
        return "", None
    pruefe_tiefe(wert)
    pruefe(wert)
    return next(iter(wert.items()))


def _statt_aufruf(wert: Any) -> list[Aufrufliste]:
    name, angabe = _matcher(wert)
    if not name:
        return [(_lies_erwartung(wert),)]
    if name == "$beliebig":
        return [(Erwartet(BELIEBIG, BELIEBIG),)]
    if name == "$optional":
        return [*_statt_aufruf(angabe), ()]
    if name == "$eins_von":
        return [variante for teil in angabe for variante in _statt_aufruf(teil)]
    if name == "$woertlich":
        roh = gespeicherter_aufruf(angabe)
        return [(_lies_erwartung([roh.name, {name: roh.arguments or {}}]),)]
    if name == "$mindestens" and isinstance(angabe, dict):
        roh = gespeicherter_aufruf(angabe)
        return [
            (_lies_erwartung([roh.name, BELIEBIG if roh.arguments is None else roh.arguments]),)
        ]
    raise Sollfehler(f": {name} cannot stand for a call")


def _aus_liste(aufrufe: list[Any], geordnet: bool) -> list[Variante]:
    if len(aufrufe) > MAX_AUFRUFE:
        raise Zeilenfehler(ZU_VIELE)
    stellen = [_statt_aufruf(aufruf) for aufruf in aufrufe]
    if math.prod(map(len, stellen)) > MAX_VARIANTEN:
        raise Sollfehler(f" has more alternatives than the limit of {MAX_VARIANTEN}")
    return [Variante(tuple(chain.from_iterable(wahl)), geordnet) for wahl in product(*stellen)]


def _varianten(wert: Any, geordnet: bool) -> list[Variante]:
    name, angabe = _matcher(wert)
    if name == "$beliebig":
        return [Variante(None)]
    if name == "$eins_von":
        return [variante for teil in angabe for variante in _varianten(teil, geordnet)]
    if name == "$optional":
        return [*_varianten(angabe, geordnet), Variante(())]
    if name == "$woertlich" and isinstance(angabe, list):
        return _aus_liste([{name: aufruf} for aufruf in angabe], geordnet)
    if name == "$mindestens" and isinstance(angabe, list):
        return [replace(variante, weitere=True) for variante in _aus_liste(angabe, geordnet)]
    liste = angabe if name == "$menge" else wert
    ist_liste = isinstance(liste, list) and not (liste and isinstance(liste[0], str))
    return _aus_liste(liste if ist_liste else [liste], geordnet and name != "$menge")


def _ist_schlicht(aufruf: Any) -> bool:
    return type(aufruf) is dict and "name" in aufruf


def lies_soll(wert: Any, reihenfolge: bool = False) -> Soll | None:
    if wert is None:
        return None
    # A shortcut: most lists have no matcher for a whole call.
    if type(wert) is list and 0 < len(wert) <= MAX_AUFRUFE and all(map(_ist_schlicht, wert)):
        return (Variante(tuple(map(_lies_erwartung, wert)), reihenfolge),)
    if not (varianten := _varianten(wert, reihenfolge)):
        raise Sollfehler(": $eins_von lists no alternative")
    return tuple(varianten)
