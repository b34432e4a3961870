"""A request's history as checksums, which tell the step that it goes on from.

Call ids repeat between rounds or are missing, so only what was said counts.
"""

import zlib
from collections.abc import Sequence
from contextlib import suppress
from itertools import accumulate, dropwhile, takewhile
from typing import Any

from msgspec import Raw, Struct

from analyse.begriffe import Antwort, Rolle
from analyse.fehler import Zeilenfehler
from analyse.jsonwerte import als_text, lade, normalform, pruefsumme
from analyse.schnittstellen.bausteine import Rueckgabe
from analyse.schnittstellen.lesen.anfrage import nachrichten_in
from analyse.schnittstellen.lesen.bauplan import rolle_von, stuecke_in
from analyse.schnittstellen.lesen.nachrichten import lies_nachricht, text_in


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


def _nachricht(wert: Any) -> _Nachricht:
    nachricht = lies_nachricht(wert)
    aufrufe = [_aufruf(aufruf.name, aufruf.arguments) for aufruf in nachricht.aufrufe]
    # Histories may differ in no more than a document's id.
    mit_huelle = (
        s.inhalt for s in stuecke_in(wert) if isinstance(s, Rueckgabe) and not text_in(s.inhalt)
    )
    ergebnisse = [
        *(e.text for e in nachricht.ergebnisse),
        *(als_text(i) for i in mit_huelle if i and isinstance(i, list)),
    ]
    return _Nachricht(nachricht.rolle is Rolle.MODELL, aufrufe, nachricht.text.split(), ergebnisse)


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
        alle = (n for n in nachrichten_in(koerper) if rolle_von(n) is not Rolle.SYSTEM)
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
