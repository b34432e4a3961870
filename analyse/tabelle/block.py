"""Judges the lines that start in one block of a file. A worker process does nothing else."""

from collections.abc import Iterator
from operator import is_not
from typing import Any, Protocol, TypeVar

from msgspec import Struct

from analyse.fehler import Eingabefehler, Zeilenfehler
from analyse.grenzen import ZU_TIEF
from analyse.protokoll.quelle import Quelle, als_utf8, ist_leer
from analyse.protokoll.zeile import lies_zeile
from analyse.urteil.bewertung import Bewertung, bewerte_alle
from analyse.urteil.regeln import Regeln

MAX_MELDUNGEN = 10
_STAPEL = 64

E = TypeVar("E")
B_co = TypeVar("B_co", covariant=True)


class Arbeit(Protocol[E, B_co]):
    """What to make of each line, and how to bundle a block's worth for the main process."""

    def zeile(self, nummer: int, position: int, text: bytes, bewertung: Bewertung) -> E: ...
    def uebersprungen(self, text: bytes) -> list[E]: ...
    def buendle(self, ergebnisse: list[E]) -> B_co: ...


class Block(Struct):
    """Line numbers count from the block's start."""

    meldungen: list[tuple[int, str]]
    zeilen: int = 0
    gelesen: int = 0
    uebersprungen: int = 0
    umkodiert: int = 0
    abbruch: tuple[int, str] | None = None
    buendel: Any = None

    def ueberspringe(self, nummer: int, grund: str) -> None:
        self.uebersprungen += 1
        if len(self.meldungen) < MAX_MELDUNGEN:
            self.meldungen.append((nummer, grund))


Auftrag = tuple[Quelle, Regeln, Arbeit[Any, Any]]


_Zeile = tuple[int, int, bytes]


def _stapel(auftrag: Auftrag, zeilen: list[_Zeile], block: Block) -> list[Any]:
    _, regeln, arbeit = auftrag
    nummern, positionen, rohe = zip(*zeilen, strict=True)
    texte = list(map(als_utf8, rohe))
    bewertungen = bewerte_alle(list(map(lies_zeile, texte)), regeln)
    ergebnisse = list(map(arbeit.zeile, nummern, positionen, texte, bewertungen))
    block.gelesen += len(zeilen)
    block.umkodiert += sum(map(is_not, texte, rohe))
    return ergebnisse


def _einzeln(auftrag: Auftrag, zeilen: list[_Zeile], block: Block) -> Iterator[Any]:
    """Finds the lines that are at fault in a batch, and keeps the others."""
    for zeile in zeilen:
        try:
            yield from _stapel(auftrag, [zeile], block)
        except (Zeilenfehler, RecursionError) as fehler:
            block.ueberspringe(
                zeile[0], str(fehler) if isinstance(fehler, Zeilenfehler) else ZU_TIEF
            )
            yield from auftrag[2].uebersprungen(zeile[2])
        except Eingabefehler as fehler:
            block.abbruch = (zeile[0], str(fehler))
            return


def bearbeite(auftrag: Auftrag, von: int, bis: int) -> Block:
    quelle, _, arbeit = auftrag
    alle = list(quelle.block(von, min(bis, quelle.groesse)))
    zeilen = [
        (nummer, stelle, roh) for nummer, (stelle, roh) in enumerate(alle, 1) if not ist_leer(roh)
    ]
    block, ergebnisse = Block([], len(alle)), []
    for ab in range(0, len(zeilen), _STAPEL):
        try:
            ergebnisse += _stapel(auftrag, zeilen[ab : ab + _STAPEL], block)
        except (Eingabefehler, RecursionError):
            ergebnisse += _einzeln(auftrag, zeilen[ab : ab + _STAPEL], block)
        if block.abbruch:
            return block
    block.buendel = arbeit.buendle(ergebnisse)
    return block
