"""Works on the lines of one section of a file. A worker process does nothing else.

A line that is unusable costs only itself; any other fault of the input ends the pass.
"""

from typing import Any, Protocol, TypeVar

from msgspec import Struct

from analyse.fehler import Eingabefehler, Zeilenfehler
from analyse.grenzen import ZU_TIEF
from analyse.protokoll.quelle import Quelle, ist_leer
from analyse.protokoll.zeile import Zeile, lies_zeile

MAX_MELDUNGEN = 10
B_co = TypeVar("B_co", covariant=True)
# A range of bytes, or the positions of single lines.
Abschnitt = range | list[int]


class Fund(Struct, frozen=True, gc=False):
    """A line where it was found. `nummer` counts from its section's start."""

    nummer: int
    position: int
    text: bytes
    zeile: Zeile


class Sammler(Protocol[B_co]):
    """Takes a section's lines in order, and bundles what it made of them for the main process."""

    def nimm(self, fund: Fund) -> list[str]:
        """Gives back any warnings about the line."""

    def uebergehe(self, text: bytes) -> None: ...
    def buendel(self) -> B_co: ...


class Meldung(Struct, frozen=True):
    zeile: int
    text: str


class Ertrag(Struct):
    """Of each kind of message, only the first few are kept."""

    buendel: Any = None
    zeilen: int = 0
    gelesen: int = 0
    uebersprungen: int = 0
    gruende: list[Meldung] = []
    warnungen: dict[str, int] = {}  # each with its first line
    abbruch: Meldung | None = None


def bearbeite(quelle: Quelle, abschnitt: Abschnitt, sammler: Sammler[Any]) -> Ertrag:
    if isinstance(abschnitt, range):
        zeilen = quelle.zeilen_zwischen(abschnitt.start, abschnitt.stop)
    else:
        zeilen = quelle.zeilen_bei(abschnitt)
    ertrag = Ertrag()
    for nummer, (position, roh) in enumerate(zeilen, 1):
        ertrag.zeilen = nummer
        if ist_leer(roh):
            continue
        try:
            text = quelle.als_utf8(roh)
            for warnung in sammler.nimm(Fund(nummer, position, text, lies_zeile(text))):
                if len(ertrag.warnungen) < MAX_MELDUNGEN:
                    ertrag.warnungen.setdefault(warnung, nummer)
            ertrag.gelesen += 1
        except (Zeilenfehler, RecursionError) as fehler:
            grund = str(fehler) if isinstance(fehler, Zeilenfehler) else ZU_TIEF
            ertrag.gruende += [Meldung(nummer, grund)] * (ertrag.uebersprungen < MAX_MELDUNGEN)
            ertrag.uebersprungen += 1
            sammler.uebergehe(roh)
        except Eingabefehler as fehler:
            return Ertrag(abbruch=Meldung(nummer, str(fehler)))
    ertrag.buendel = sammler.buendel()
    return ertrag
