"""One pass over a protocol, block by block, on one core or many with the same result."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from typing import Any, Generic, TypeVar

from msgspec import Struct

from analyse.fehler import Eingabefehler
from analyse.protokoll.quelle import Quelle
from analyse.speicher import sammle_selten
from analyse.tabelle.block import MAX_MELDUNGEN, Arbeit, Auftrag, Block, bearbeite
from analyse.urteil.regeln import Regeln

BLOCK = 2 * 2**20
# Below this, starting a process takes longer than the work it would save.
PARALLEL_AB = 12 * 2**20

B_co = TypeVar("B_co", covariant=True)


class Betrieb(Struct, frozen=True):
    """How a pass runs. `fortschritt` gets the file's name, the bytes done and the total."""

    kerne: int = 1
    fortschritt: Callable[[str, int, int], None] | None = None


_auftrag_des_prozesses: list[Auftrag] = []


def _ende_mit_eltern() -> None:
    if eltern := multiprocessing.parent_process():
        eltern.join()
        os._exit(1)


def _starte_prozess(auftrag: Auftrag) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_ende_mit_eltern, daemon=True).start()
    sammle_selten()
    _auftrag_des_prozesses.append(auftrag)


def _im_prozess(von: int) -> Block:
    return bearbeite(_auftrag_des_prozesses[0], von, von + BLOCK)


def _gib_ab(pool: ProcessPoolExecutor, von: int) -> Future[Block]:
    """Submitting may start a process, which must not die of Ctrl-C before it can ignore it."""
    if not hasattr(signal, "pthread_sigmask"):
        return pool.submit(_im_prozess, von)
    vorher = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        return pool.submit(_im_prozess, von)
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, vorher)


def _parallel(auftrag: Auftrag, anfaenge: range, kerne: int) -> Iterator[Block]:
    # Not fork: polars runs threads.
    kontext = multiprocessing.get_context("spawn")
    pool = ProcessPoolExecutor(kerne, kontext, _starte_prozess, (auftrag,))
    laufende: deque[Future[Block]] = deque()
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

    def _bloecke(self) -> Iterator[Block]:
        anfaenge = range(0, self._quelle.groesse, BLOCK)
        kerne = min(self._betrieb.kerne, len(anfaenge) // 2)
        if kerne > 1 and self._quelle.groesse >= PARALLEL_AB:
            return _parallel(self._auftrag, anfaenge, kerne)
        return (bearbeite(self._auftrag, von, von + BLOCK) for von in anfaenge)

    def __iter__(self) -> Iterator[tuple[int, B_co]]:
        name, groesse, davor = self._quelle.name, self._quelle.groesse, 0
        for nummer, block in enumerate(self._bloecke(), 1):
            if block.abbruch:
                raise Eingabefehler(f"{name}, line {davor + block.abbruch[0]}: {block.abbruch[1]}")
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
