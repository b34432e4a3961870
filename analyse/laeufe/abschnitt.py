"""Works on the lines of one section of a file. A worker process does nothing else.

A line that is unusable costs only itself; any other fault of the input ends the pass.
"""

from collections import deque
from collections.abc import Iterator
from itertools import islice, zip_longest
from typing import Any, Protocol, TypeVar

from msgspec import Struct

from analyse.fehler import Eingabefehler, Zeilenfehler
from analyse.grenzen import ZU_TIEF
from analyse.meldung import Warnung
from analyse.protokoll.quelle import Quelle
from analyse.protokoll.satz import ist_leer
from analyse.protokoll.zeile import Zeile, lies_zeile
from analyse.urteil.beurteilung import BeurteilteZeile, Etappen, beurteile_in_etappen
from analyse.urteil.urteilsoptionen import Urteilsoptionen

STAPEL = 64
B_co = TypeVar("B_co", covariant=True)
# A range of bytes, or the positions of single lines.
Abschnitt = range | list[int]


class Zeilenfund(Struct, frozen=True, gc=False):
    """A line where it was found. `nummer` counts from its section's start."""

    nummer: int
    position: int
    text: bytes
    gespeichert: Zeile
    zeile: Zeile  # in its place


class Sammler(Protocol[B_co]):
    """Takes a section's lines in order, and bundles what it made of them for the main process."""

    def nimm(self, fund: Zeilenfund) -> Etappen[list[Warnung]]:
        """Gives back any warnings about the line."""

    def uebergehe(self, nummer: int, text: bytes) -> None: ...
    def buendel(self) -> B_co: ...


class Zeilenabbruch(Exception):
    """A fault that ends the pass. Its arguments are the line's number and the cause."""


class Abschnittsbericht(Struct):
    zeilen: int
    gelesen: int = 0
    uebersprungen: dict[int, str] = {}  # why, by line
    warnungen: dict[Warnung, int] = {}  # each with its first line
    buendel: Any = None


def _bearbeite_zeile(
    quelle: Quelle,
    nummer: int,
    position: int,
    roh: bytes,
    sammler: Sammler[Any],
    bericht: Abschnittsbericht,
) -> Etappen[None]:
    try:
        text = quelle.als_utf8(roh)
        gespeichert = lies_zeile(text)
        fund = Zeilenfund(
            nummer, position, text, gespeichert, quelle.am_platz(position, gespeichert)
        )
        yield
        for warnung in (yield from sammler.nimm(fund)):
            bericht.warnungen.setdefault(warnung, nummer)
        bericht.gelesen += 1
    except (Zeilenfehler, RecursionError) as fehler:
        bericht.uebersprungen[nummer] = str(fehler) if isinstance(fehler, Zeilenfehler) else ZU_TIEF
        sammler.uebergehe(nummer, roh)
    except Eingabefehler as fehler:
        raise Zeilenabbruch(nummer, str(fehler)) from None


def im_gleichschritt(arbeiten: Iterator[Etappen[None]]) -> None:
    """Lines go through each stage together.

    That keeps the stage's code in the processor's cache, and takes a quarter less time.
    """
    while stapel := list(islice(arbeiten, STAPEL)):
        deque(zip_longest(*stapel), maxlen=0)


def beurteile_zeilen(
    zeilen: Iterator[Zeile], optionen: Urteilsoptionen
) -> Iterator[BeurteilteZeile]:
    """For lines that a pass has taken before."""

    def beurteile(zeile: Zeile) -> Etappen[None]:
        beurteilte[id(zeile)] = yield from beurteile_in_etappen(zeile, optionen)

    while stapel := list(islice(zeilen, STAPEL)):
        beurteilte: dict[int, BeurteilteZeile] = {}
        im_gleichschritt(map(beurteile, stapel))
        yield from (beurteilte[id(zeile)] for zeile in stapel)


def bearbeite(quelle: Quelle, abschnitt: Abschnitt, sammler: Sammler[Any]) -> Abschnittsbericht:
    if isinstance(abschnitt, range):
        zeilen = list(quelle.zeilen_zwischen(abschnitt.start, abschnitt.stop))
    else:
        zeilen = list(quelle.zeilen_bei(abschnitt))
    bericht = Abschnittsbericht(len(zeilen))
    arbeiten = (
        _bearbeite_zeile(quelle, nummer, position, roh, sammler, bericht)
        for nummer, (position, roh) in enumerate(zeilen, 1)
        if not ist_leer(roh)
    )
    im_gleichschritt(arbeiten)
    bericht.buendel = sammler.buendel()
    return bericht
