"""One pass over a protocol, section by section, on one core or many with the same result."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from typing import Any, Generic

from msgspec import Struct

from analyse.fehler import Eingabefehler
from analyse.laeufe.abschnitt import Abschnitt, B_co, Ertrag, Sammler, Zeilenabbruch, bearbeite
from analyse.protokoll.quelle import Quelle
from analyse.speicher import sammle_selten

ABSCHNITT = 2 * 2**20
# Below this, starting a process takes longer than the work it would save.
PARALLEL_AB = 12 * 2**20
_EINZELNE_JE_ABSCHNITT = 256
_MAX_MELDUNGEN = 10


class Betrieb(Struct, frozen=True):
    """How a pass runs. `fortschritt` gets the file's name, the bytes done and the total."""

    kerne: int = 1
    fortschritt: Callable[[str, int, int], None] = lambda *_: None


class _Auftrag(Struct, frozen=True):
    quelle: Quelle
    neuer_sammler: Callable[[], Sammler[Any]]

    def erledige(self, abschnitt: Abschnitt) -> Ertrag:
        return bearbeite(self.quelle, abschnitt, self.neuer_sammler())


# Sent to each worker once, since it may hold a whole file of cases.
_auftrag_des_prozesses: list[_Auftrag] = []


def _ende_mit_eltern() -> None:
    if eltern := multiprocessing.parent_process():
        eltern.join()
        os._exit(1)


def _starte_prozess(auftrag: _Auftrag) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_ende_mit_eltern, daemon=True).start()
    sammle_selten()
    _auftrag_des_prozesses.append(auftrag)


def _im_prozess(abschnitt: Abschnitt) -> Ertrag:
    return _auftrag_des_prozesses[0].erledige(abschnitt)


def _gib_ab(pool: ProcessPoolExecutor, abschnitt: Abschnitt) -> Future[Ertrag]:
    """Submitting may start a process, which must not die of Ctrl-C before it can ignore it."""
    if not hasattr(signal, "pthread_sigmask"):
        return pool.submit(_im_prozess, abschnitt)
    vorher = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        return pool.submit(_im_prozess, abschnitt)
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, vorher)


def _verteile(auftrag: _Auftrag, abschnitte: Sequence[Abschnitt], kerne: int) -> Iterator[Ertrag]:
    # Not fork: polars runs threads.
    kontext = multiprocessing.get_context("spawn")
    pool = ProcessPoolExecutor(kerne, kontext, _starte_prozess, (auftrag,))
    laufende: deque[Future[Ertrag]] = deque()
    try:
        for abschnitt in abschnitte:
            laufende.append(_gib_ab(pool, abschnitt))
            # A short queue keeps memory flat when the consumer is slower than the workers.
            if len(laufende) >= 2 * kerne + 4:
                yield laufende.popleft().result()
        while laufende:
            yield laufende.popleft().result()
    except BrokenExecutor:
        grund = "a worker process died, perhaps for lack of memory; try --kerne 1"
        raise Eingabefehler(f"{auftrag.quelle.name}: {grund}") from None
    finally:
        pool.shutdown(cancel_futures=True)


class Durchgang(Generic[B_co]):
    """Iterate for the number of lines before each section and its bundle; then read the rest.

    With `stellen`, positions and their line numbers, it visits only those lines.
    """

    def __init__(
        self,
        quelle: Quelle,
        neuer_sammler: Callable[[], Sammler[B_co]],
        betrieb: Betrieb,
        stellen: dict[int, int] | None = None,
    ) -> None:
        self._auftrag, self._betrieb = _Auftrag(quelle, neuer_sammler), betrieb
        self._name, self._groesse = quelle.name, quelle.groesse
        self._positionen, self._nummern = list(stellen or ()), list((stellen or {}).values())
        self._gruende: list[str] = []
        self._warnungen: dict[str, str] = {}
        self.uebersprungen = 0

    def _abschnitte(self) -> Sequence[Abschnitt]:
        if einzelne := self._positionen:
            n = _EINZELNE_JE_ABSCHNITT
            return [einzelne[von : von + n] for von in range(0, len(einzelne), n)]
        return [range(von, von + ABSCHNITT) for von in range(0, self._groesse, ABSCHNITT)]

    def _ort(self, nummer: int) -> str:
        zeile = (
            self._nummern[nummer - 1]
            if self._nummern
            else self._auftrag.quelle.zeilennummer(nummer)
        )
        return f"{self._name}, line {zeile}"

    def _verbuche(self, ertrag: Ertrag, davor: int) -> None:
        self.uebersprungen += len(ertrag.uebersprungen)
        for zeile, grund in sorted(ertrag.uebersprungen.items())[
            : _MAX_MELDUNGEN - len(self._gruende)
        ]:
            self._gruende.append(f"{self._ort(davor + zeile)}: skipped: {grund}")
        for text, zeile in ertrag.warnungen.items():
            if len(self._warnungen) < _MAX_MELDUNGEN:
                self._warnungen.setdefault(text, f"{self._ort(davor + zeile)}: {text}")

    def __iter__(self) -> Iterator[tuple[int, B_co]]:
        abschnitte, davor, gelesen = self._abschnitte(), 0, 0
        kerne = min(self._betrieb.kerne, len(abschnitte) // 2)
        gesamt = len(abschnitte) * ABSCHNITT
        if kerne > 1 and gesamt >= PARALLEL_AB:
            ertraege = _verteile(self._auftrag, abschnitte, kerne)
        else:
            ertraege = map(self._auftrag.erledige, abschnitte)
        try:
            for fertige, ertrag in enumerate(ertraege, 1):
                self._verbuche(ertrag, davor)
                yield davor, ertrag.buendel
                davor, gelesen = davor + ertrag.zeilen, gelesen + ertrag.gelesen
                self._betrieb.fortschritt(self._name, fertige * ABSCHNITT, gesamt)
        except Zeilenabbruch as abbruch:
            zeile, grund = abbruch.args
            raise Eingabefehler(f"{self._ort(davor + zeile)}: {grund}") from None
        if not gelesen and self._gruende:
            grund = self._gruende[0].replace(": skipped:", ":", 1)
            raise Eingabefehler(f"{grund}. No line of this file is usable.")
        if not gelesen:
            raise Eingabefehler(f"{self._name}: the file is empty")

    def warnungen(self) -> list[str]:
        weitere = self.uebersprungen - len(self._gruende)
        rest = [f"{self._name}: lines skipped beyond those named: {weitere}"] if weitere else []
        return [*self._auftrag.quelle.warnungen, *self._gruende, *rest, *self._warnungen.values()]
