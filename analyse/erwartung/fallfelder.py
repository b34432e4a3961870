"""The names of a case's fields, as people type them."""

from collections.abc import Collection, Iterator
from difflib import get_close_matches
from typing import Any

from analyse.fehler import Zeilenfehler
from analyse.jsonwerte import als_text

RUNDENFELDER = ("soll_gesamt", "verboten", "max_zuege")
ZUGFELDER = ("frage", "soll", "reihenfolge", "ergebnisse", "worte", *RUNDENFELDER)
FALLFELDER = ("id", "fall", "stufe", "herkunft", "auftakt", "zuege", *ZUGFELDER)
# Their values are text, whatever they look like.
TEXTFELDER = ("id", "fall", "stufe", "herkunft", "auftakt", "frage", "worte", "verboten")
_ENGLISCH = {
    "question": "frage",
    "input": "frage",
    "expected": "soll",
    "forbidden": "verboten",
    "system": "auftakt",
    "stage": "stufe",
}
# How near a typo must come to each spelling of a field that expects something.
_NAEHE = {"soll": 0.75, "expected": 0.8, "forbidden": 0.8} | dict.fromkeys(RUNDENFELDER, 0.85)


def feldname(name: object) -> str:
    schlicht = str(name).strip().lower().replace(" ", "_")
    return _ENGLISCH.get(schlicht, schlicht)


def ist_huelle(name: object) -> bool:
    """Whether a list under this key, if it is a file's only one, is the list of cases."""
    return isinstance(name, str) and name.isidentifier() and feldname(name) not in FALLFELDER


def pruefe_schreibweise(namen: Collection[str], gemeinte: Collection[str] = RUNDENFELDER) -> None:
    """A mistyped field would otherwise be an unknown one, and expect nothing."""
    for name, naehe in _NAEHE.items():
        fehlt = feldname(name) in gemeinte and feldname(name) not in namen
        if fehlt and (fast := get_close_matches(name, namen, 1, naehe)):
            raise Zeilenfehler(f"there is no `{name}`; is `{fast[0]}` meant to be it?")


def mit_feldnamen(satz: object) -> dict[str, Any]:
    """A case or a step, with each field under its own name."""
    if not isinstance(satz, dict):
        raise Zeilenfehler(
            f"expected a question or an object of fields, found {als_text(satz)[:60]}"
        )
    getippt: dict[str, str] = {}
    for name in satz:
        if (anderer := getippt.setdefault(feldname(name), name)) != name:
            raise Zeilenfehler(f"`{feldname(name)}` is given twice, as `{anderer}` and `{name}`")
    pruefe_schreibweise(getippt, ZUGFELDER)
    return {feld: satz[name] for feld, name in getippt.items()}


def ungenutzte(satz: dict[str, Any], bekannte: Collection[str] = FALLFELDER) -> Iterator[str]:
    """The fields of a case and its steps that have no meaning."""
    for name, wert in satz.items():
        if feldname(name) not in bekannte:
            yield name
        elif feldname(name) == "zuege" and isinstance(wert, list):
            yield from (name for zug in wert for name in ungenutzte(zug, ZUGFELDER))
