"""The terms in which an interface says what the entries of a history and their parts are.

A reader takes one object. It returns words as text, the values below, calls, and any inner parts,
which are read in their turn.
"""

from collections.abc import Callable
from typing import Any

from msgspec import Struct

from analyse.begriffe import Rohaufruf, Rolle

Koerper = dict[str, Any]
Leser = Callable[[Koerper], list[Any]]

# Without native tools, results travel as a user's message behind this mark.
ERGEBNISMARKE = "<tool_response>"


class Gedanke(Struct, gc=False):
    inhalt: Any


class Medium(Struct, gc=False):
    roh: Koerper


class Unbekanntes(Struct, gc=False):
    roh: Any
    mit_text: bool = False  # which follows it


class Widerruf(Struct, gc=False):
    """The calls before it in its message are never run."""


class Rueckgabe(Struct, gc=False):
    """A result of a tool that the application ran."""

    roh: Koerper
    inhalt: Any
    kennung: Any = None
    name: Any = None
    gescheitert: bool = False


class VomAnbieter(Struct, gc=False):
    """A call that the provider ran or asks approval for, what that returned, or both."""

    roh: Koerper
    aufruf: Rohaufruf | None = None
    ergebnis: Any = None


class Bauart(Struct, frozen=True):
    """Without `lies`, it is as good as its text. `rolle` holds for an entry that states none."""

    lies: Leser | None = None
    rolle: Rolle = Rolle.MODELL


class Verlaufsform(Struct, frozen=True, kw_only=True):
    """Gateways and logs mix the shapes, so each holds for all interfaces and is listed once."""

    rollen: dict[str, Bauart] = {}
    arten: dict[str, Bauart] = {}  # by `type`; one that begins with _ is the end of many
    ergebnisarten: tuple[str, ...] = ()  # the ends of those that may hold a result
    schluessel: dict[str, Leser] = {}  # for parts of no known type, by the field that is set
    beifelder: dict[str, Leser] = {}  # what a message with a role may have beside its content
    textfelder: tuple[str, ...] = ()  # of which the first that is there has the content
    medienfelder: tuple[str, ...] = ()
    medienschluessel: tuple[str, ...] = ()  # these tell a medium only as its one field
    kennfelder: tuple[str, ...] = ()  # the ids of entries and calls
    verweisarten: tuple[str, ...] = ()  # entries that are nothing but their id
    # The text in a part of a result, if it has one that is not in `text`.
    dokument: Callable[[Koerper], Any] = lambda teil: None
    # Makes entries of what may stand in their place.
    eintraege: Callable[[list[Any]], list[Any]] | None = None


def als_liste(wert: Any) -> list[Any]:
    return wert if isinstance(wert, list) else [] if wert is None else [wert]


def als_objekt(wert: Any) -> Koerper:
    return wert if isinstance(wert, dict) else {}


def als_kennung(wert: Any) -> str | None:
    return str(wert) if wert else None


def ohne_huelle(wert: Any) -> Any:
    """Where only objects are taken, a text travels as {"result": text}."""
    if isinstance(wert, dict) and len(wert) == 1:
        return next((wert[n] for n in ("result", "output", "content") if n in wert), wert)
    return wert


def ist_geflaggt(ergebnis: Koerper) -> bool:
    geflaggt = ergebnis.get("is_error") is True or ergebnis.get("isError") is True
    return geflaggt or ergebnis.get("status") in ("failed", "error")


def denkfeld(feld: str) -> Leser:
    return lambda baustein: [Gedanke(baustein.get(feld))]


def anbieterergebnis(baustein: Koerper) -> list[Any]:
    return [VomAnbieter(baustein, ergebnis=baustein)]
