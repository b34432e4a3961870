"""An input as a plain file of lines that can be read in blocks and revisited by position."""

import atexit
import codecs
import hashlib
import os
import re
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from msgspec import Struct

from analyse.fehler import Eingabefehler, Zeilenfehler
from analyse.jsonwerte import lade, ursache
from analyse.protokoll import entpacken

STDIN = "-"
_UTF8_FOLGE = re.compile(rb"[\xc2\xc3][\x80-\xbf]|[\xe0-\xf4][\x80-\xbf]{2}")


class Quelle(Struct, frozen=True):
    """`name` is what the user typed; `pfad` is that file, or its unpacked temporary copy."""

    name: str
    pfad: str
    groesse: int

    def block(self, von: int, bis: int) -> Iterator[tuple[int, bytes]]:
        """Every line that starts in this range of bytes, with its position."""
        with open(self.pfad, "rb", buffering=2**18) as datei:
            if von:
                datei.seek(von - 1)
                if not datei.readline(bis - von + 1).endswith(b"\n"):
                    return
            position = datei.tell()
            while position < bis and (zeile := entpacken.begrenzte_zeile(datei)):
                yield position, zeile
                position = datei.tell() if zeile.startswith(b"!") else position + len(zeile)

    def zeile_bei(self, position: int) -> bytes:
        with open(self.pfad, "rb") as datei:
            datei.seek(position)
            return als_utf8(entpacken.begrenzte_zeile(datei))

    def hash(self) -> str:
        """SHA-256 of the unpacked content."""
        with open(self.pfad, "rb") as datei:
            return hashlib.file_digest(datei, "sha256").hexdigest()


def _loesche(pfad: str) -> None:
    with suppress(OSError):
        os.unlink(pfad)


def _entpackt(name: str, datei: IO[bytes]) -> Quelle:
    with tempfile.NamedTemporaryFile(prefix="analyse-", suffix=".jsonl", delete=False) as kopie:
        atexit.register(_loesche, kopie.name)
        kopie.writelines(entpacken.schlichte_zeilen(datei))
        return Quelle(name, kopie.name, kopie.tell())


@contextmanager
def _lesend(name: str) -> Iterator[IO[bytes]]:
    try:
        if name == STDIN:
            yield sys.stdin.buffer
        else:
            with open(name, "rb") as datei:
                yield datei
    except OSError as fehler:
        raise Eingabefehler(f"{name}: cannot be read ({fehler.strerror})") from None
    except Eingabefehler as fehler:
        raise Eingabefehler(f"{name}: {fehler}") from None


def zerlege(angabe: str) -> tuple[str, str | None]:
    """`DATEI:TAG` as its parts. Both may contain colons, so the file system decides."""
    datei = angabe
    while datei != STDIN and not os.path.exists(datei):
        datei, doppelpunkt, _ = datei.rpartition(":")
        if not doppelpunkt:
            return angabe, None
    return datei, angabe[len(datei) + 1 :] or None


def dateitag(name: str) -> str:
    """The tag of a run that has none."""
    if name == STDIN:
        return "stdin"
    pfad = Path(name)
    return (pfad.with_suffix("") if pfad.suffix.lower() in (".gz", ".zst") else pfad).stem


def oeffne(name: str) -> Quelle:
    with _lesend(name) as datei:
        if name != STDIN and Path(name).is_file():
            if entpacken.ist_schlicht(datei.read(entpacken.KOPF)):
                return Quelle(name, os.path.realpath(name), os.fstat(datei.fileno()).st_size)
            datei.seek(0)
        return _entpackt(name, datei)


def als_utf8(zeile: bytes) -> bytes:
    """The line in UTF-8. Returns the same object unless it was Windows-1252."""
    try:
        if not zeile.isascii():
            zeile.decode()
        return zeile
    except UnicodeDecodeError:
        # Beside proper UTF-8, a stray byte is damage and not another encoding.
        if not _UTF8_FOLGE.search(zeile):
            with suppress(UnicodeDecodeError):
                return zeile.decode("cp1252").encode()
        raise Zeilenfehler("the line is neither UTF-8 nor Windows-1252 text") from None


def ist_leer(zeile: bytes) -> bool:
    return len(zeile) < 1024 and not zeile.removeprefix(codecs.BOM_UTF8).strip(b" \t\r\n\x1a")


def lade_satz(zeile: bytes) -> Any:
    """The JSON value on a line of UTF-8."""
    for platzhalter in (entpacken.ZU_LANGE_ZEILE, entpacken.ABGERISSEN):
        if zeile.rstrip().endswith(platzhalter):
            raise Zeilenfehler(platzhalter[2:].decode())
    try:
        return lade(zeile.removeprefix(codecs.BOM_UTF8).rstrip(b"\r\n").decode())
    except ValueError as fehler:
        spalte = f" at column {fehler.pos + 1}" if hasattr(fehler, "pos") else ""
        raise Zeilenfehler(f"not valid JSON ({ursache(fehler)}{spalte})") from None


@contextmanager
def in_zeile(name: str, nummer: int) -> Iterator[None]:
    """Turns a record's fault into a fatal one that names file and line."""
    try:
        yield
    except Zeilenfehler as fehler:
        raise Eingabefehler(f"{name}, line {nummer}: {fehler}") from None


def saetze(name: str) -> list[tuple[int, Any]]:
    """All records of a small file with their line numbers. Any damage is fatal."""
    with _lesend(name) as datei:
        zeilen = list(entpacken.schlichte_zeilen(datei))
    gelesen = []
    for nummer, zeile in enumerate(zeilen, 1):
        if not ist_leer(zeile):
            with in_zeile(name, nummer):
                gelesen.append((nummer, lade_satz(als_utf8(zeile))))
    if not gelesen:
        raise Eingabefehler(f"{name}: the file is empty")
    return gelesen


def lies_textdatei(name: str) -> str:
    with _lesend(name) as datei:
        daten = datei.read()
        try:
            kodierung = entpacken.breite_kodierung(daten)
            text = daten.decode(kodierung) if kodierung else als_utf8(daten).decode("utf-8-sig")
        except UnicodeError:
            raise Eingabefehler("is not text") from None
    return text.replace("\r\n", "\n")
