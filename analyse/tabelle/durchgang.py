"""One pass over a protocol, block by block, on one core or many with the same result."""

import gc
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from typing import Any, Generic, Protocol, TypeVar

from msgspec import Struct

from analyse.fehler import Eingabefehler, Zeilenfehler
from analyse.grenzen import ZU_TIEF
from analyse.protokoll.quelle import Quelle, als_utf8, ist_leer
from analyse.protokoll.zeile import lies_zeile
from analyse.urteil.bewertung import Bewertung, bewerte
from analyse.urteil.regeln import Regeln

BLOCK = 2 * 2**20
# Below this, starting a process takes longer than the work it would save.
PARALLEL_AB = 12 * 2**20
MAX_MELDUNGEN = 10
# Judging makes no reference cycles, so looking for them every 700 objects is wasted.
SELTEN_AUFRAEUMEN = 100_000

E = TypeVar("E")
B_co = TypeVar("B_co", covariant=True)


class Arbeit(Protocol[E, B_co]):
    """What to make of each line, and how to bundle a block's worth for the main process."""

    def zeile(self, nummer: int, position: int, text: bytes, bewertung: Bewertung) -> E: ...
    def uebersprungen(self, text: bytes) -> E | None: ...
    def buendle(self, ergebnisse: list[E]) -> B_co: ...


class Betrieb(Struct, frozen=True):
    """How a pass runs. `fortschritt` gets the file's name, the bytes done and the total."""

    kerne: int = 1
    fortschritt: Callable[[str, int, int], None] | None = None


class _Block(Struct):
    """Line numbers count from the block's start."""

    meldungen: list[tuple[int, str]]
    zeilen: int = 0
    gelesen: int = 0
    uebersprungen: int = 0
    umkodiert: int = 0
    abbruch: str | None = None
    buendel: Any = None

    def ueberspringe(self, grund: str) -> None:
        self.uebersprungen += 1
        if len(self.meldungen) < MAX_MELDUNGEN:
            self.meldungen.append((self.zeilen, grund))


_Auftrag = tuple[Quelle, Regeln, Arbeit[Any, Any]]


def _bearbeite(auftrag: _Auftrag, von: int) -> _Block:
    quelle, regeln, arbeit = auftrag
    block, ergebnisse = _Block([]), []
    for position, roh in quelle.block(von, min(von + BLOCK, quelle.groesse)):
        block.zeilen += 1
        if ist_leer(roh):
            continue
        try:
            text = als_utf8(roh)
            bewertung = bewerte(lies_zeile(text), regeln)
            ergebnisse.append(arbeit.zeile(block.zeilen, position, text, bewertung))
            block.gelesen += 1
            block.umkodiert += text is not roh
        except (Zeilenfehler, RecursionError) as fehler:
            block.ueberspringe(str(fehler) if isinstance(fehler, Zeilenfehler) else ZU_TIEF)
            if (ersatz := arbeit.uebersprungen(roh)) is not None:
                ergebnisse.append(ersatz)
        except Eingabefehler as fehler:
            block.abbruch = str(fehler)
            return block
    block.buendel = arbeit.buendle(ergebnisse)
    return block


_auftrag_des_prozesses: list[_Auftrag] = []


def _ende_mit_eltern() -> None:
    if eltern := multiprocessing.parent_process():
        eltern.join()
        os._exit(1)


def _starte_prozess(auftrag: _Auftrag) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_ende_mit_eltern, daemon=True).start()
    gc.set_threshold(SELTEN_AUFRAEUMEN)
    _auftrag_des_prozesses.append(auftrag)


def _im_prozess(von: int) -> _Block:
    return _bearbeite(_auftrag_des_prozesses[0], von)


def _gib_ab(pool: ProcessPoolExecutor, von: int) -> Future[_Block]:
    """Submitting may start a process, which must not die of Ctrl-C before it can ignore it."""
    if not hasattr(signal, "pthread_sigmask"):
        return pool.submit(_im_prozess, von)
    vorher = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        return pool.submit(_im_prozess, von)
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, vorher)


def _parallel(auftrag: _Auftrag, anfaenge: range, kerne: int) -> Iterator[_Block]:
    # Not fork: polars runs threads.
    kontext = multiprocessing.get_context("spawn")
    pool = ProcessPoolExecutor(kerne, kontext, _starte_prozess, (auftrag,))
    laufende: deque[Future[_Block]] = deque()
    try:
        for von in anfaenge:
            laufende.append(_gib_ab(pool, von))
            # A short queue keeps memory flat when the consumer is slower than the workers.
            if len(laufende) >= 2 * kerne + 4:
                yield laufende.popleft().result()
        while laufende:
            yield laufende.popleft().result()
    except BrokenExecutor:
        grund = "a worker process died, perhaps for lack of memory; try --kerne 1"
        raise Eingabefehler(f"{auftrag[0].name}: {grund}") from None
    finally:
        pool.shutdown(cancel_futures=True)


class Durchgang(Generic[B_co]):
    """Iterate for each block's bundle and the number of lines before it; then read the counts."""

    def __init__(
        self, quelle: Quelle, regeln: Regeln, arbeit: Arbeit[Any, B_co], betrieb: Betrieb
    ) -> None:
        self._quelle, self._auftrag, self._betrieb = quelle, (quelle, regeln, arbeit), betrieb
        self._meldungen: list[tuple[int, str]] = []
        self._umkodiert = 0
        self.gelesen = self.uebersprungen = 0

    def _bloecke(self) -> Iterator[_Block]:
        anfaenge = range(0, self._quelle.groesse, BLOCK)
        kerne = min(self._betrieb.kerne, len(anfaenge) // 2)
        if kerne > 1 and self._quelle.groesse >= PARALLEL_AB:
            return _parallel(self._auftrag, anfaenge, kerne)
        return (_bearbeite(self._auftrag, von) for von in anfaenge)

    def __iter__(self) -> Iterator[tuple[int, B_co]]:
        name, groesse, davor = self._quelle.name, self._quelle.groesse, 0
        for nummer, block in enumerate(self._bloecke(), 1):
            if block.abbruch:
                raise Eingabefehler(f"{name}, line {davor + block.zeilen}: {block.abbruch}")
            self._meldungen += ((davor + zeile, grund) for zeile, grund in block.meldungen)
            del self._meldungen[MAX_MELDUNGEN:]
            self.gelesen += block.gelesen
            self.uebersprungen += block.uebersprungen
            self._umkodiert += block.umkodiert
            yield davor, block.buendel
            davor += block.zeilen
            if self._betrieb.fortschritt:
                self._betrieb.fortschritt(name, min(nummer * BLOCK, groesse), groesse)
        if self._meldungen and not self.gelesen:
            zeile, grund = self._meldungen[0]
            raise Eingabefehler(f"{name}, line {zeile}: {grund}. No line of this file is usable.")
        if not self.gelesen:
            raise Eingabefehler(f"{name}: the file is empty")

    def warnungen(self) -> list[str]:
        name = self._quelle.name
        texte = [f"{name}, line {zeile}: skipped: {grund}" for zeile, grund in self._meldungen]
        if weitere := self.uebersprungen - len(texte):
            texte.append(f"{name}: lines skipped beyond those named: {weitere}")
        if self._umkodiert:
            texte.append(f"{name}: lines not in UTF-8, read as Windows-1252: {self._umkodiert}")
        return texte
