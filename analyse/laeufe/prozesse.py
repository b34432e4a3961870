"""Pieces of work on one core or many, with their results in order."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from typing import Any, TypeVar

from msgspec import Struct

from analyse.fehler import Eingabefehler
from analyse.speicher import sammle_selten

# Below this many bytes of a protocol, starting a process takes longer than the work it would save.
PARALLEL_AB = 12 * 2**20
A = TypeVar("A")
E = TypeVar("E")


class Parallelitaet(Struct, frozen=True):
    """How a pass runs. `fortschritt` gets the file's name, the bytes done and the total."""

    kerne: int = 1
    fortschritt: Callable[[str, int, int], None] = lambda *_: None


# Sent to each worker once, since it may hold a whole file of cases.
_arbeit_des_prozesses: list[Callable[[Any], Any]] = []


def _ende_mit_eltern() -> None:
    if eltern := multiprocessing.parent_process():
        eltern.join()
        os._exit(1)


def _starte_prozess(arbeit: Callable[[Any], Any]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_ende_mit_eltern, daemon=True).start()
    sammle_selten()
    _arbeit_des_prozesses.append(arbeit)


def _im_prozess(aufgabe: Any) -> Any:
    return _arbeit_des_prozesses[0](aufgabe)


def _gib_ab(pool: ProcessPoolExecutor, aufgabe: Any) -> Future[Any]:
    """Submitting may start a process, which must not die of Ctrl-C before it can ignore it."""
    if not hasattr(signal, "pthread_sigmask"):
        return pool.submit(_im_prozess, aufgabe)
    vorher = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        return pool.submit(_im_prozess, aufgabe)
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, vorher)


def _in_prozessen(arbeit: Callable[[A], E], aufgaben: Sequence[A], kerne: int) -> Iterator[E]:
    # Not fork: polars runs threads.
    kontext = multiprocessing.get_context("spawn")
    pool = ProcessPoolExecutor(kerne, kontext, _starte_prozess, (arbeit,))
    laufende: deque[Future[E]] = deque()
    try:
        for aufgabe in aufgaben:
            laufende.append(_gib_ab(pool, aufgabe))
            # A short queue keeps memory flat when the consumer is slower than the workers.
            if len(laufende) >= 2 * kerne + 4:
                yield laufende.popleft().result()
        while laufende:
            yield laufende.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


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
    ergebnisse = _in_prozessen(arbeit, aufgaben, kerne) if parallel else map(arbeit, aufgaben)
    try:
        for fertige, ergebnis in enumerate(ergebnisse, 1):
            yield ergebnis
            parallelitaet.fortschritt(name, groesse * fertige // len(aufgaben), groesse)
    except BrokenExecutor:
        grund = "a worker process died, perhaps for lack of memory; try --kerne 1"
        raise Eingabefehler(f"{name}: {grund}") from None
