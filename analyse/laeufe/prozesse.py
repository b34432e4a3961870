"""Pieces of work on one core or many, with their results in order."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor, as_completed
from contextlib import contextmanager
from typing import Any, TypeVar

from msgspec import Struct

from analyse.fehler import Eingabefehler
from analyse.speicher import sammle_selten

# Below this many bytes of a protocol, starting a process takes longer than the work it would save.
PARALLEL_AB = 12 * 2**20
A = TypeVar("A")
E = TypeVar("E")


# Sent to each worker once, since it may hold a whole file of cases.
_arbeit: Callable[[Any], Any]
_treffpunkt: threading.Barrier


def _ende_mit_eltern() -> None:
    if eltern := multiprocessing.parent_process():
        eltern.join()
        os._exit(1)


def _starte_prozess(treffpunkt: threading.Barrier) -> None:
    global _treffpunkt
    _treffpunkt = treffpunkt
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_ende_mit_eltern, daemon=True).start()
    sammle_selten()


def _uebernimm(arbeit: Callable[[Any], Any]) -> None:
    """Each waits for the others, so that none takes it twice."""
    global _arbeit
    _arbeit = arbeit
    _treffpunkt.wait()


def _im_prozess(aufgabe: Any) -> Any:
    return _arbeit(aufgabe)


class _Prozesse:
    def __init__(self, kerne: int) -> None:
        # Not fork: polars runs threads.
        kontext, self.kerne = multiprocessing.get_context("spawn"), kerne
        self._treffpunkt = kontext.Barrier(kerne)
        self._pool = ProcessPoolExecutor(kerne, kontext, _starte_prozess, (self._treffpunkt,))

    def _gib_ab(self, funktion: Callable[[Any], Any], wert: Any) -> Future[Any]:
        """Submitting may start a process, which must not die of Ctrl-C before it can ignore it."""
        if not hasattr(signal, "pthread_sigmask"):
            return self._pool.submit(funktion, wert)
        vorher = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            return self._pool.submit(funktion, wert)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, vorher)

    def erledige(self, arbeit: Callable[[A], E], aufgaben: Sequence[A]) -> Iterator[E]:
        for uebernahme in as_completed(
            [self._gib_ab(_uebernimm, arbeit) for _ in range(self.kerne)]
        ):
            uebernahme.result()
        laufende: deque[Future[E]] = deque()
        for aufgabe in aufgaben:
            laufende.append(self._gib_ab(_im_prozess, aufgabe))
            # A short queue keeps memory flat when the consumer is slower than the workers.
            if len(laufende) >= 2 * self.kerne + 4:
                yield laufende.popleft().result()
        while laufende:
            yield laufende.popleft().result()

    def beende(self) -> None:
        self._treffpunkt.abort()
        self._pool.shutdown(cancel_futures=True)


class Parallelitaet(Struct):
    """How a pass runs. `fortschritt` gets the file's name, the bytes done and the total."""

    kerne: int = 1
    fortschritt: Callable[[str, int, int], None] = lambda *_: None
    _prozesse: _Prozesse | None = None
    _behalten: bool = False

    def _beende(self) -> None:
        if self._prozesse:
            self._prozesse.beende()
        self._prozesse = None

    @contextmanager
    def mit_denselben_prozessen(self) -> Iterator[None]:
        """For passes that follow each other, since starting takes as long as 2,000 lines."""
        self._behalten = self.kerne > 1
        try:
            yield
        finally:
            self._behalten = False
            self._beende()

    def erledige(self, arbeit: Callable[[A], E], aufgaben: Sequence[A], kerne: int) -> Iterator[E]:
        if not self._prozesse or self._prozesse.kerne < kerne:
            self._beende()
            self._prozesse = _Prozesse(kerne)
        try:
            yield from self._prozesse.erledige(arbeit, aufgaben)
        finally:
            if not self._behalten:
                self._beende()


def verteile(
    arbeit: Callable[[A], E],
    aufgaben: Sequence[A],
    parallelitaet: Parallelitaet,
    name: str,
    groesse: int,
) -> Iterator[E]:
    """`groesse` is the work in all, as bytes of a protocol."""
    kerne = min(parallelitaet.kerne, len(aufgaben) // 2)
    parallel = kerne > 1 and groesse >= PARALLEL_AB
    ergebnisse = (
        parallelitaet.erledige(arbeit, aufgaben, kerne) if parallel else map(arbeit, aufgaben)
    )
    try:
        for fertige, ergebnis in enumerate(ergebnisse, 1):
            yield ergebnis
            parallelitaet.fortschritt(name, groesse * fertige // len(aufgaben), groesse)
    except BrokenExecutor:
        grund = "a worker process died, perhaps for lack of memory; try --kerne 1"
        raise Eingabefehler(f"{name}: {grund}") from None
