"""The one writer: appends whole lines, each as it completes, and keeps other recorders out."""

import mmap
import os
import zlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import IO, Any, Self

import portalocker

from analyse.fehler import Eingabefehler
from analyse.jsonwerte import lade
from analyse.protokoll.ausgabedatei import PRIVAT, packer
from analyse.protokoll.entpacken import GZIP, KOPF, ZSTD, ist_schlicht, schlichte_zeilen, zstd
from analyse.protokoll.satz import ersatzgrund

# On Windows a lock on the protocol itself would keep its readers out too.
SPERRT_DANEBEN = os.name == "nt"
_STUECK = 2**16
_ZEILENANFANG = b'{"format":'


class Abbruch(Exception):
    """The recording cannot go on now. Its lines so far are whole, and it can be resumed."""


def _ende_der_ganzen_pakete(datei: IO[bytes], ist_gzip: bool) -> int:
    """The readers tell that a file is torn, but not where."""

    def entpacker() -> Any:
        return zlib.decompressobj(31) if ist_gzip else zstd.ZstdDecompressor()

    ende, paket = 0, entpacker()
    try:
        while rest := datei.read(1024):
            while rest:
                paket.decompress(rest)
                if not paket.eof:
                    break
                rest, paket = paket.unused_data, entpacker()
                ende = datei.tell() - len(rest)
    except (zlib.error, zstd.ZstdError):
        raise Eingabefehler(f"{datei.name}: the compressed data is damaged") from None
    return ende


def _rueckwaerts(datei: IO[bytes], trenner: bytes = b"\n") -> Iterator[bytes]:
    """A file's pieces without their separators. The first is what follows the last of those."""
    stelle, rest = datei.seek(0, os.SEEK_END), b""
    while laenge := min(stelle, _STUECK + len(rest)):
        stelle = datei.seek(stelle - laenge)
        rest, *ganze = (datei.read(laenge) + rest).split(trenner)
        yield from reversed(ganze)
    yield rest


def _ist_abgerissen(zeile: bytes) -> bool:
    """Whether this is the start of a line of ours and not its end."""
    try:
        lade(zeile)
    except (ValueError, Eingabefehler):
        return bool(zeile) and _ZEILENANFANG.startswith(zeile[: len(_ZEILENANFANG)])
    return False


class Schreiber:
    """`allein` holds the file against all other writers; otherwise appenders may share it."""

    def __init__(self, pfad: Path, allein: bool = True, geduld_s: float = 0) -> None:
        self.pfad, self._allein, self._packe = pfad, allein, packer(pfad)
        self._neu = not pfad.exists()
        modus = os.O_RDWR | os.O_APPEND | os.O_CREAT | getattr(os, "O_BINARY", 0)
        try:
            self._nummer = os.open(pfad, modus, PRIVAT)
        except OSError as fehler:
            raise Eingabefehler(f"{pfad}: cannot be written ({fehler.strerror})") from None
        art = (portalocker.LOCK_EX if allein else portalocker.LOCK_SH) | portalocker.LOCK_NB
        ort = f"{pfad}.lock" if SPERRT_DANEBEN else pfad
        self._sperre = portalocker.Lock(ort, timeout=geduld_s, check_interval=0.01, flags=art)
        try:
            self._sperre.acquire()
        except portalocker.LockException:
            os.close(self._nummer)
            raise Eingabefehler(f"{pfad}: another recorder is writing to it") from None
        self._ersetzen = self._geordnet = False
        # Request errors that wait for an answer, since by themselves they are to replace nothing.
        self.zurueckgehalten: list[bytes] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        # A run that never started must not be in the way of its corrected command.
        unbenutzt = self._neu and self._allein and not (self._geordnet or self.groesse)
        # Windows removes no open file. The lock stays, lest another recorder's file be removed.
        os.close(self._nummer)
        if unbenutzt:
            with suppress(OSError):
                self.pfad.unlink()
        self._sperre.release()

    @property
    def groesse(self) -> int:
        return os.fstat(self._nummer).st_size

    def ersetze_inhalt(self) -> None:
        """Waits for `ordne_ende` or the first answer: a run that only fails destroys nothing."""
        self._ersetzen = True

    def pruefe_anhaengbar(self) -> None:
        """New lines must be in the same form as those that are there."""
        with self.pfad.open("rb") as datei:
            kopf = datei.read(KOPF)
        magie = self._packe(b"")[:2]
        if kopf and not (kopf.startswith(magie) if magie else ist_schlicht(kopf)):
            raise Eingabefehler(
                f"{self.pfad}: is not JSON Lines as its name says, so nothing can be added"
            )

    def ganze_laenge(self) -> int:
        """The size without a last line that a crash has torn."""
        with self.pfad.open("rb") as datei:
            kopf = datei.peek(4)
            if kopf.startswith((GZIP, ZSTD)):
                return _ende_der_ganzen_pakete(datei, kopf.startswith(GZIP))
            letzte = next(_rueckwaerts(datei))
        return self.groesse - (len(letzte) if _ist_abgerissen(letzte) else 0)

    def ordne_ende(self) -> None:
        if self._ersetzen:
            os.ftruncate(self._nummer, 0)
            self.pfad.chmod(PRIVAT)
        elif self._allein and (laenge := self.ganze_laenge()) < self.groesse:
            os.ftruncate(self._nummer, laenge)
        with self.pfad.open("rb") as datei:
            if not datei.peek(4).startswith((GZIP, ZSTD)) and next(_rueckwaerts(datei)):
                os.write(self._nummer, b"\n")
        self._geordnet = True

    def _haenge_an(self, daten: bytes) -> None:
        davor = self.groesse
        try:
            while daten:
                daten = daten[os.write(self._nummer, daten) :]
        except BaseException:
            if self._allein:
                os.ftruncate(self._nummer, davor)
            raise

    def schreibe(self, zeile: bytes, beantwortet: bool = True) -> None:
        if self._ersetzen and not (beantwortet or self._geordnet) and self.groesse:
            self.zurueckgehalten.append(zeile)
            return
        zeilen, self.zurueckgehalten = [*self.zurueckgehalten, zeile], []
        try:
            if not self._geordnet:
                self.ordne_ende()
            self._haenge_an(b"".join(self._packe(text + b"\n") for text in zeilen))
        except OSError as fehler:
            raise Abbruch(f"{self.pfad}: cannot be written ({fehler.strerror})") from None

    def letzte_ganze_zeile(self) -> bytes:
        return next((z for z in self.zeilen() if not (_ist_abgerissen(z) or ersatzgrund(z))), b"")

    def zeilen(self) -> Iterator[bytes]:
        """The latest first. A compressed line is a packet of its own, and is found by its head."""
        kopf = self._packe(b"")[:4]
        with self.pfad.open("rb") as datei:
            for stueck in filter(None, _rueckwaerts(datei, kopf or b"\n")):
                with suppress(Eingabefehler):
                    zeilen = schlichte_zeilen(BytesIO(kopf + stueck)) if kopf else [stueck]
                    yield from map(bytes.rstrip, zeilen)

    def ersetze_zeilen(self, neue: Mapping[bytes, bytes]) -> None:
        """In place, which a full disk allows if none grows, and only `allein`. Raises OSError."""
        if not neue:
            return
        gepackte = {self._packe(alt + b"\n"): self._packe(neu + b"\n") for alt, neu in neue.items()}
        with self.pfad.open("r+b") as datei:
            with mmap.mmap(datei.fileno(), 0, access=mmap.ACCESS_READ) as inhalt:
                stellen = sorted((inhalt.rfind(alt), alt) for alt in gepackte)
                ab = von = stellen[0][0]
                if von < 0:
                    raise OSError("a line is no longer there")
                teile = list[bytes]()
                for stelle, alt in stellen:
                    teile += inhalt[ab:stelle], gepackte[alt]
                    ab = stelle + len(alt)
                rest, platz = b"".join([*teile, inhalt[ab:]]), len(inhalt) - von
            # First the room, so that a full disk leaves the lines as they were. What is spare holds
            # blank lines, so that a kill between these steps leaves at worst a torn end.
            leere = self._packe(b"\n") * abs(len(rest) - platz)
            self._haenge_an(leere[: max(len(rest) - platz, 0)])
            datei.seek(von)
            datei.write(rest + leere[: max(platz - len(rest), 0)])
            datei.truncate(von + len(rest))
