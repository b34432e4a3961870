"""One change between two requests, which can be undone by itself."""

from collections.abc import Callable, Sequence
from enum import StrEnum, auto
from typing import Any

from msgspec import UNSET, Struct

from analyse.auswertung.vergleich.ergebnis import Aenderung
from analyse.jsonwerte import ist_gleich, schreibe
from analyse.schnittstellen.bausteine import Koerper


class Art(StrEnum):
    MODELL = auto()
    PARAMETER = auto()
    SATZ = auto()
    UMSTELLUNG = auto()  # of a sentence
    LEERRAUM = auto()
    WERKZEUG = auto()
    BESCHREIBUNG = auto()
    SCHEMA = auto()
    REIHENFOLGE = auto()  # of the tools
    REST = auto()  # all else, such as the messages and results


_BEREICHE = {Art.MODELL: "modell", Art.PARAMETER: "parameter", Art.REST: "anfrage"}
_BEREICHE |= dict.fromkeys((Art.SATZ, Art.UMSTELLUNG, Art.LEERRAUM), "auftakt")


class Einzelaenderung(Struct, frozen=True):
    """Cases share a change of the same `kern`, which by default is both its values."""

    art: Art
    name: str
    alt: Any = UNSET
    neu: Any = UNSET
    kern: Any = None

    @property
    def aenderung(self) -> Aenderung:
        return Aenderung(_BEREICHE.get(self.art, "werkzeug"), self.name, self.alt, self.neu)

    @property
    def schluessel(self) -> bytes:
        return schreibe([self.art, self.aenderung if self.kern is None else self.kern])


# Is told of each change, and says whether to undo it.
Wahl = Callable[[Einzelaenderung], bool]


def gewaehlt(art: Art, name: str, alt: Any, neu: Any, zurueck: Wahl) -> Any:
    return neu if ist_gleich(alt, neu) or not zurueck(Einzelaenderung(art, name, alt, neu)) else alt


def mit_wert(koerper: Koerper, pfad: Sequence[str], wert: Any) -> Koerper:
    """UNSET takes the field away, and an object that held nothing else."""
    if pfad[1:]:
        wert = mit_wert(koerper.get(pfad[0]) or {}, pfad[1:], wert) or UNSET
    return {name: w for name, w in (koerper | {pfad[0]: wert}).items() if w is not UNSET}
