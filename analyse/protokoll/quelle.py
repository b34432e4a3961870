"""An input as a plain file of lines that can be read in sections and revisited by position.

A file has one encoding. A line that does not fit it is damaged, and is never read as another.
"""

import codecs
import hashlib
import math
import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import IO, Any

from msgspec import Struct
from msgspec.structs import replace

from analyse.fehler import Eingabefehler, Zeilenfehler, warne
from analyse.grenzen import MAX_TEXTDATEI, MAX_ZEILE
from analyse.jsonwerte import lade, ursache
from analyse.protokoll import entpacken

STDIN = "-"
_UTF8, _WINDOWS = "utf_8", "cp1252"
_PUFFER = 2**18
_PROBEZEILEN = 21
# Starts the stand-in for a record that a copy could not take over.
_ERSATZ = b"! unusable: "


def _naechste_zeile(datei: IO[bytes]) -> bytes:
    zeile = entpacken.begrenzte_zeile(datei, b"\n")
    return entpacken.ZU_LANGE_ZEILE + b"\n" if zeile is None else zeile


class Quelle(Struct, frozen=True, dict=True):
    """`name` is what the user typed; `pfad` is that file, or its unpacked temporary copy."""

    name: str
    pfad: str
    groesse: int
    kodierung: str = _UTF8
    # Of a copy with other lines than its original: that, and the line that each of its own is from.
    original: "Quelle | None" = None
    herkunft: tuple[int, ...] = ()
    vorbehalte: tuple[str, ...] = ()
    # Where that is not a line of the file `name`: for each, the words before its number.
    orte: tuple[str, ...] = ()

    def zeilennummer(self, nummer: int) -> int:
        """As the user's file has it."""
        return self.herkunft[nummer - 1] if self.herkunft else nummer

    def ort(self, nummer: int) -> str:
        davor = self.orte[nummer - 1] if self.orte else f"{self.name}, line"
        return f"{davor} {self.zeilennummer(nummer)}"

    def zeilen_zwischen(self, von: int, bis: int) -> Iterator[tuple[int, bytes]]:
        """Every line that starts in this range of bytes, with its position."""
        with open(self.pfad, "rb", _PUFFER) as datei:
            if von:
                datei.seek(von - 1)
                if not datei.readline(bis - von + 1).endswith(b"\n"):
                    return
            position, bis = datei.tell(), min(bis, self.groesse)
            while position < bis and (zeile := _naechste_zeile(datei)):
                yield position, zeile
                position = datei.tell() if zeile.startswith(b"!") else position + len(zeile)

    def zeilen_bei(self, positionen: Iterable[int]) -> Iterator[tuple[int, bytes]]:
        with open(self.pfad, "rb") as datei:
            for position in positionen:
                yield datei.seek(position), _naechste_zeile(datei)

    def als_utf8(self, zeile: bytes) -> bytes:
        try:
            text = zeile.decode(self.kodierung)
        except UnicodeError:
            raise Zeilenfehler("the line has bytes that do not fit the file's encoding") from None
        return zeile if self.kodierung == _UTF8 else text.encode()

    @property
    def warnungen(self) -> list[str]:
        eigene = self.original.warnungen if self.original else _warnungen(self.name, self.kodierung)
        return [*eigene, *self.vorbehalte]

    @cached_property
    def hash(self) -> str:
        """SHA-256 of the unpacked content."""
        if self.original:
            return self.original.hash
        with open(self.pfad, "rb") as datei:
            return hashlib.file_digest(datei, "sha256").hexdigest()

    def enthaelt(self, *texte: str) -> bool:
        with open(self.pfad, "rb") as datei:
            bloecke = iter(lambda: datei.read(2**22) + datei.readline(MAX_ZEILE), b"")
            return any(text.encode() in block for block in bloecke for text in texte)


def dateitag(name: str) -> str:
    """The tag of a run that has none."""
    if name == STDIN:
        return "stdin"
    if (pfad := Path(name)).is_dir():
        return pfad.resolve().name
    return (pfad.with_suffix("") if pfad.suffix.lower() in (".gz", ".zst") else pfad).stem


def _kodierung(zeilen: Iterable[bytes]) -> str:
    from charset_normalizer import from_bytes

    # The typical line decides, so that a stray byte in another costs only that one.
    erste = islice((zeile for zeile in zeilen if not zeile.isascii()), _PROBEZEILEN)
    proben = sorted(erste, key=lambda zeile: zeile.decode(errors="ignore").encode() == zeile)
    if not proben:
        return _UTF8
    passende = from_bytes(
        proben[len(proben) // 2],
        steps=1,
        chunk_size=entpacken.KOPF,
        threshold=math.inf,
        cp_isolation=[_UTF8, _WINDOWS],
    )
    # However odd a model's text looks, what fits UTF-8 is UTF-8. So is what would be sheer chaos.
    nur_windows = [passend.could_be_from_charset for passend in passende] == [[_WINDOWS]]
    return _WINDOWS if nur_windows and passende[0].chaos < 1 else _UTF8


def _warnungen(name: str, kodierung: str) -> list[str]:
    return [f"{name}: is not UTF-8, and was read as Windows-1252."] if kodierung == _WINDOWS else []


@contextmanager
def _mit_dateiname(name: str) -> Iterator[None]:
    try:
        yield
    except OSError as fehler:
        raise Eingabefehler(f"{name}: cannot be read ({fehler.strerror})") from None
    except Eingabefehler as fehler:
        raise Eingabefehler(f"{name}: {fehler}") from None


@contextmanager
def oeffne(name: str) -> Iterator[Quelle]:
    """Any temporary copy lasts as long as the block."""
    with ExitStack() as kopien:

        def kopie() -> str:
            ordner = kopien.enter_context(tempfile.TemporaryDirectory(prefix="analyse-"))
            return os.path.join(ordner, "kopie")

        with _mit_dateiname(name):
            pfad = os.path.realpath(name)
            if name == STDIN or not os.path.isfile(name):
                with _oeffne_strom(name) as strom, open(pfad := kopie(), "wb") as ziel:
                    shutil.copyfileobj(strom, ziel)
            with open(pfad, "rb") as datei:
                kopf = datei.read(entpacken.KOPF)
                if not ((archiv := kopf.startswith(entpacken.ZIP)) or entpacken.ist_schlicht(kopf)):
                    with open(pfad := kopie(), "wb") as ziel:
                        ziel.writelines(entpacken.schlichte_zeilen(datei))
            with open(pfad, "rb", _PUFFER) as zeilen:
                alle = iter(lambda: _naechste_zeile(zeilen), b"")
                kodierung = _UTF8 if archiv else _kodierung(alle)
        yield Quelle(name, pfad, os.path.getsize(pfad), kodierung)


@contextmanager
def abschrift(original: Quelle, schreibe_um: Callable[[int, bytes], bytes]) -> Iterator[Quelle]:
    """A temporary copy in which each line is what `schreibe_um` makes of its position and text."""
    with tempfile.TemporaryDirectory(prefix="analyse-") as ordner:
        with open(pfad := os.path.join(ordner, "kopie"), "wb") as ziel:
            for position, roh in original.zeilen_zwischen(0, original.groesse):
                try:
                    neue = roh if ist_leer(roh) else schreibe_um(position, original.als_utf8(roh))
                except Zeilenfehler as fehler:
                    neue = ersatzzeile(str(fehler))
                ziel.write(neue.rstrip(b"\r\n") + b"\n")
        groesse = os.path.getsize(pfad)
        yield replace(
            original, pfad=pfad, groesse=groesse, kodierung=_UTF8, original=original, vorbehalte=()
        )


def _oeffne_strom(name: str) -> IO[bytes]:
    return open(sys.stdin.fileno() if name == STDIN else name, "rb", closefd=name != STDIN)


def ersatzzeile(grund: str) -> bytes:
    return _ERSATZ + " ".join(grund.split()).encode(errors="replace")


def ist_leer(zeile: bytes) -> bool:
    return len(zeile) < 1024 and not zeile.removeprefix(codecs.BOM_UTF8).strip(b" \t\r\n\x1a")


def lade_satz(zeile: bytes) -> Any:
    """The JSON value on a line of UTF-8."""
    for platzhalter in (entpacken.ZU_LANGE_ZEILE, entpacken.ABGERISSEN):
        if zeile.rstrip().endswith(platzhalter):
            raise Zeilenfehler(platzhalter[2:].decode())
    if zeile.startswith(_ERSATZ):
        raise Zeilenfehler(zeile.removeprefix(_ERSATZ).decode(errors="replace").strip()[:300])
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


class Satz(Struct, frozen=True):
    """A record, and the line on which it starts."""

    zeile: int
    wert: Any


def saetze(name: str, darf_leer_sein: bool = False) -> list[Satz]:
    """All records of a small file. Any damage is fatal."""
    gelesen = []
    with oeffne(name) as quelle:
        warne(*quelle.warnungen)
        for nummer, (_, zeile) in enumerate(quelle.zeilen_zwischen(0, quelle.groesse), 1):
            if not ist_leer(zeile):
                with in_zeile(name, nummer):
                    gelesen.append(Satz(nummer, lade_satz(quelle.als_utf8(zeile))))
    if not (gelesen or darf_leer_sein):
        raise Eingabefehler(f"{name}: the file is empty")
    return gelesen


class Textdatei(Struct, frozen=True):
    """A small file's text with plain line breaks, and how it was saved."""

    text: str
    kodierung: str = _UTF8
    bom: bool = False
    umbruch: str = "\n"

    @property
    def ist_utf8(self) -> bool:
        return self.kodierung == _UTF8

    def als_bytes(self, text: str) -> bytes:
        """Another text, saved the same way if that encoding can hold it."""
        text = text.replace("\n", self.umbruch)
        try:
            return ("\ufeff" * self.bom + text).encode(self.kodierung)
        except UnicodeError:
            return text.encode("utf-8-sig", "backslashreplace")


def lies_textdatei(name: str, leise: bool = False) -> Textdatei:
    with _mit_dateiname(name), _oeffne_strom(name) as datei:
        daten = entpacken.entpackt(datei.read(MAX_TEXTDATEI + 1), MAX_TEXTDATEI)
        kodierung = entpacken.breite_kodierung(daten) or _kodierung([daten])
        warne(*() if leise else _warnungen(name, kodierung))
        try:
            text = daten.decode(kodierung)
        except UnicodeError:
            raise Eingabefehler("is neither Unicode nor Windows-1252 text") from None
    umbruch = "\r\n" if "\r\n" in text else "\n"
    schlicht = text.removeprefix("\ufeff").replace("\r\n", "\n")
    return Textdatei(schlicht, kodierung, text.startswith("\ufeff"), umbruch)
