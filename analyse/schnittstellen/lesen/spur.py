"""A request's history as checksums, which tell the step that it goes on from.

Call ids repeat between rounds or are missing, so only what was said counts.
"""

import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import accumulate, dropwhile, takewhile
from typing import Any

from msgspec import Raw, Struct

from analyse.begriffe import Antwort, Rohaufruf
from analyse.fehler import Zeilenfehler
from analyse.jsonwerte import lade, normalform, pruefsumme
from analyse.schnittstellen.anbieter.responseeintraege import clientaufruf
from analyse.schnittstellen.lesen.anfrage import nachrichten_in
from analyse.schnittstellen.lesen.nachrichten import rolle_von, text_in
from analyse.schnittstellen.lesen.verlauf import verpackte_ergebnisse
from analyse.schnittstellen.schnittstelle import MODELLROLLEN, SYSTEMROLLEN

_ARGUMENTFELDER = ("arguments", "input", "args")
_BEHAELTER = (
    "tool_calls",
    "function",
    "function_call",
    "functionCall",
    "toolUse",
    "content",
    "parts",
)


class Anfang(Struct, frozen=True):
    """The first messages of a history: how many, and their checksum."""

    laenge: int
    summe: int


class _Nachricht(Struct, frozen=True):
    vom_modell: bool
    aufrufe: list[Any]
    worte: list[str]
    ergebnisse: list[str]


def _aufruf(name: Any, argumente: Any) -> Any:
    with suppress(ValueError, Zeilenfehler):
        argumente = lade(argumente) if isinstance(argumente, str) else argumente
    return [name, argumente or {}]


def _aufrufe_in(teil: Any) -> Iterator[Rohaufruf]:
    if isinstance(teil, list):
        aufrufe: list[Any] = []
        for stueck in teil:
            if isinstance(stueck, dict) and stueck.get("type") == "fallback":
                aufrufe.clear()
            aufrufe += _aufrufe_in(stueck)
        yield from aufrufe
    elif not isinstance(teil, dict) or teil.get("type") == "server_tool_use":
        return
    elif "call_id" in teil and (eingebaut := clientaufruf(teil)):
        yield eingebaut
    elif "name" in teil and "role" not in teil:
        argumente = next((teil[f] for f in _ARGUMENTFELDER if teil.get(f) is not None), None)
        kennung = teil.get("call_id") or teil.get("id") or teil.get("toolUseId")
        yield Rohaufruf(teil["name"], argumente, str(kennung) if kennung else None)
    elif isinstance(teil.get("function"), dict) and teil.get("id"):
        for aufruf in _aufrufe_in(teil["function"]):
            yield Rohaufruf(aufruf.name, aufruf.arguments, str(teil["id"]))
    else:
        yield from _aufrufe_in(list(map(teil.get, _BEHAELTER)))


def rohaufrufe_in(nachricht: Any) -> list[Rohaufruf]:
    """The native calls in a message of the model."""
    return list(_aufrufe_in(nachricht))


def _nachricht(wert: Any) -> _Nachricht:
    if rolle_von(wert) not in MODELLROLLEN:
        return _Nachricht(False, [], text_in(wert).split(), verpackte_ergebnisse(wert))
    worte = "" if wert.get("type") == "reasoning" else text_in(wert)
    aufrufe = [_aufruf(aufruf.name, aufruf.arguments) for aufruf in _aufrufe_in(wert)]
    return _Nachricht(True, aufrufe, worte.split(), [])


def _marke(nachrichten: Sequence[_Nachricht]) -> int:
    """Applications often drop the words beside a call."""
    gesagt = [nachricht for nachricht in nachrichten if nachricht.vom_modell]
    aufrufe = [aufruf for nachricht in gesagt for aufruf in nachricht.aufrufe]
    return pruefsumme(aufrufe or [wort for nachricht in gesagt for wort in nachricht.worte])


def antwortmarke(antwort: Antwort) -> int:
    """The checksum that this answer will have in a later request's history."""
    aufrufe = [_aufruf(aufruf.name, aufruf.arguments) for aufruf in antwort.aufrufe]
    return _marke([_Nachricht(True, aufrufe, (antwort.text or "").split(), [])])


class Spur:
    def __init__(self, koerper: dict[str, Raw]) -> None:
        alle = (n for n in nachrichten_in(koerper) if rolle_von(n) not in SYSTEMROLLEN)
        self._nachrichten = list(map(_nachricht, alle))
        texte = map(normalform, self._nachrichten)
        self._summen = list(accumulate(texte, lambda s, text: zlib.crc32(text, s), initial=0))
        self.ganz = Anfang(len(self._nachrichten), self._summen[-1])

    def beginnt_mit(self, anfang: Anfang) -> bool:
        return anfang.laenge <= self.ganz.laenge and self._summen[anfang.laenge] == anfang.summe

    def antwort_auf(self, anfang: Anfang) -> int | None:
        """What the model has said since, if the history begins so."""
        return _marke(self._nachrichten[anfang.laenge :]) if self.beginnt_mit(anfang) else None

    def vor_letztem_zug(self) -> Anfang:
        """The request that the model's last turn answered."""
        bis_zum_zug = list(dropwhile(lambda n: not n.vom_modell, reversed(self._nachrichten)))
        laenge = len(bis_zum_zug) - len(list(takewhile(lambda n: n.vom_modell, bis_zum_zug)))
        return Anfang(laenge, self._summen[laenge])

    def letzte_antwort(self) -> int | None:
        return self.antwort_auf(self.vor_letztem_zug())
