"""Runs the user's command as if a shell had: with its streams, its signals and its exit code."""

import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Self

from aufnahme.variablen import mit_basisurls

NICHT_STARTBAR, NICHT_GEFUNDEN, DURCH_SIGNAL = 126, 127, 128

# Leads the command's process group, and ends that when its input closes: when we were killed.
_WAECHTER = """
import os, signal
for nummer in signal.SIGINT, signal.SIGTERM: signal.signal(nummer, signal.SIG_IGN)
os.write(1, b"!")
os.read(0, 1)
os.killpg(0, signal.SIGKILL)
"""


class Kommandofehler(Exception):
    """The command did not do what it was run for."""

    def __init__(self, grund: str, code: int = 1) -> None:
        super().__init__(grund)
        self.code = code


def _vordergrund() -> int | None:
    """The process group that gets the terminal's Ctrl-C. None without a terminal."""
    with suppress(OSError), open("/dev/tty", "rb", buffering=0) as terminal:
        return os.tcgetpgrp(terminal.fileno())
    return None


def _signalname(nummer: int) -> str:
    return next((s.name for s in signal.Signals if s == nummer), f"signal {nummer}")


class Kommando:
    """In a terminal it shares our process group, so that it can read there and be suspended.

    Elsewhere it gets its own. A signal then reaches it once, and what it has started too.
    """

    def __init__(self, worte: Sequence[str]) -> None:
        # On Windows this also finds npm.cmd, which starting `npm` would not.
        if not (programm := shutil.which(worte[0])):
            if os.path.dirname(worte[0]) and os.path.exists(worte[0]):
                raise Kommandofehler(f"{worte[0]}: is not executable", NICHT_STARTBAR)
            # What is no single word may be a variable with a key.
            if any(zeichen in worte[0] for zeichen in "= "):
                grund = "no shell reads the command: use `env NAME=VALUE ...` or `sh -c '...'`"
                raise Kommandofehler(grund, NICHT_GEFUNDEN)
            raise Kommandofehler(f"{worte[0]}: command not found", NICHT_GEFUNDEN)
        self._worte = [programm, *worte[1:]]
        self._umgebung = dict(os.environ)  # before polars adds its own
        self._prozess: subprocess.Popen[bytes] | None = None
        self._waechter: subprocess.Popen[bytes] | None = None
        self.signal: int | None = None  # the last that we were sent

    def __enter__(self) -> Self:
        if sys.platform != "win32" and _vordergrund() is None:
            rohr, aufruf = subprocess.PIPE, [sys.executable, "-I", "-S", "-c", _WAECHTER]
            self._waechter = subprocess.Popen(aufruf, stdin=rohr, stdout=rohr, process_group=0)
            assert self._waechter.stdout
            self._waechter.stdout.read(1)
        return self

    def __exit__(self, *_: object) -> None:
        """What it has left running would talk to a server that is gone."""
        self._sende(signal.SIGTERM)
        if self._waechter:
            self._waechter.kill()
            self._waechter.communicate()

    def _sende(self, nummer: int) -> None:
        with suppress(OSError):
            if self._waechter:
                os.killpg(self._waechter.pid, nummer)
            elif self._prozess:
                self._prozess.send_signal(nummer)

    @property
    def laeuft(self) -> bool:
        return self._prozess is not None and self._prozess.returncode is None

    def gib_weiter(self, nummer: int) -> None:
        self.signal = nummer
        if sys.platform == "win32":
            return  # all of its signals go to the whole console
        if nummer != signal.SIGINT or _vordergrund() != os.getpgrp():
            self._sende(nummer)

    def starte(self, urls: Mapping[str, str]) -> None:
        gruppe = self._waechter.pid if self._waechter else None
        if frueher := self.signal:
            raise Kommandofehler(f"stopped by {_signalname(frueher)}", DURCH_SIGNAL + frueher)
        try:
            # Our own files are not inheritable. Those of `<(...)` or of make are to stay open.
            self._prozess = subprocess.Popen(
                self._worte,
                env=mit_basisurls(self._umgebung, urls),
                process_group=gruppe,
                close_fds=False,
            )
        except OSError as fehler:
            grund = f"{self._worte[0]}: cannot be started ({fehler.strerror})"
            raise Kommandofehler(grund, NICHT_STARTBAR) from None
        # One that came while the process was being made has missed it.
        if self.signal:
            self._sende(self.signal)

    def warte(self) -> None:
        assert self._prozess
        if (code := self._prozess.wait()) < 0:
            raise Kommandofehler(f"{_signalname(-code)} ended the command", DURCH_SIGNAL - code)
        if code:
            raise Kommandofehler(f"the command ended with exit code {code}", code)
