"""Stopping a recording: nothing new is asked, and what is under way is finished and stored."""

import asyncio
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress


class Angehalten(Exception):
    """Ends a round that would need another request after the stop."""


class Halt:
    """`grund` is the first cause: an error, or KeyboardInterrupt for a signal."""

    def __init__(self, melde: Callable[[str], None]) -> None:
        self.grund: BaseException | None = None
        self._unterwegs = 0
        self._melde, self._gilt = melde, asyncio.Event()

    def setze(self, grund: BaseException) -> None:
        if self.grund:
            return
        self.grund = grund
        self._gilt.set()
        if self._unterwegs:
            self._melde(
                f"Stopping. Waiting for the answers in flight ({self._unterwegs}), "
                "to store them; Ctrl-C ends at once."
            )

    @contextmanager
    def unterwegs(self) -> Iterator[None]:
        """Around a round. Its error stops the recording, but cancels no other round."""
        self._unterwegs += 1
        grund = None
        try:
            yield
        except Angehalten:
            pass
        except Exception as fehler:
            grund = fehler
        finally:
            self._unterwegs -= 1
        if grund:
            self.setze(grund)

    def pruefe(self) -> None:
        if self.grund:
            raise Angehalten

    async def warte(self, sekunden: float) -> None:
        """A sleep that the stop cuts short."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self._gilt.wait(), sekunden)

    @contextmanager
    def bei_signalen(self, arbeit: asyncio.Task[None]) -> Iterator[None]:
        """A signal stops, and cancels `arbeit` if stopping has begun. Neither can tear a line."""
        schleife = asyncio.get_running_loop()

        def unterbrich() -> None:
            if self.grund:
                arbeit.cancel()
            self.setze(KeyboardInterrupt())

        bisher = {nummer: signal.getsignal(nummer) for nummer in (signal.SIGINT, signal.SIGTERM)}
        for nummer in (n for n, behandlung in bisher.items() if behandlung is not signal.SIG_IGN):
            try:
                schleife.add_signal_handler(nummer, unterbrich)
            except NotImplementedError:  # Windows
                signal.signal(nummer, lambda *_: schleife.call_soon_threadsafe(unterbrich))
        try:
            yield
        finally:
            for nummer, behandlung in bisher.items():
                with suppress(NotImplementedError):
                    schleife.remove_signal_handler(nummer)
                signal.signal(nummer, behandlung)
