"""Any saved form of JSON records (compressed, UTF-16, a list, pretty-printed) as plain lines."""

import codecs
import gzip
import io
import json
import re
import zlib
from collections.abc import Iterator
from typing import IO, Any

from analyse.fehler import Eingabefehler
from analyse.grenzen import MAX_ZEILE, ZU_LANG, ZU_TIEF
from analyse.jsonwerte import ursache

GZIP = b"\x1f\x8b"
ZSTD = b"\x28\xb5\x2f\xfd"
KOPF = 2**16
# Stand-ins keep the line numbers right and let the reader count what is missing.
ZU_LANGE_ZEILE = b"! " + ZU_LANG.encode()
ABGERISSEN = b"! the compressed file is torn or damaged from here on"

_DOKUMENT = re.compile(rb"\s*(?:\[\s*[{\]]|\{[^\n]*(?<![}\s])\s*?\n\s*[\"}\]]|\{[^\n]*\[\s*\n)")
_ZWISCHENRAUM = re.compile(r"[\s,]*")


def breite_kodierung(kopf: bytes) -> str | None:
    """The wide encoding that the first bytes announce, if any."""
    name = json.detect_encoding(kopf[:4])
    return None if name.startswith("utf-8") else name


def _ist_dokument(kopf: bytes) -> bool:
    return _DOKUMENT.match(kopf.removeprefix(codecs.BOM_UTF8)) is not None


def _nur_cr(kopf: bytes) -> bool:
    return b"\r" in kopf[:-1] and b"\n" not in kopf


def ist_schlicht(kopf: bytes) -> bool:
    """Whether a file that starts like this can be read line by line as it is."""
    gepackt = kopf.startswith((GZIP, ZSTD))
    return not (gepackt or breite_kodierung(kopf) or _ist_dokument(kopf) or _nur_cr(kopf))


class _Strom(io.RawIOBase):
    """Pieces of bytes as a readable file."""

    def __init__(self, stuecke: Iterator[bytes]) -> None:
        self._stuecke = stuecke
        self._rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, puffer: Any) -> int:
        gefuellt = 0
        while gefuellt < len(puffer):
            if not self._rest:
                if (stueck := next(self._stuecke, None)) is None:
                    break
                self._rest = memoryview(stueck)
            n = min(len(puffer) - gefuellt, len(self._rest))
            puffer[gefuellt : gefuellt + n] = self._rest[:n]
            self._rest, gefuellt = self._rest[n:], gefuellt + n
        return gefuellt


def _gepuffert(stuecke: Iterator[bytes]) -> "io.BufferedReader[_Strom]":
    return io.BufferedReader(_Strom(stuecke), KOPF)


def _stuecke(datei: IO[bytes]) -> Iterator[bytes]:
    while stueck := datei.read(KOPF):
        yield stueck


def _aus_gzip(datei: IO[bytes]) -> Iterator[bytes]:
    try:
        with gzip.GzipFile(fileobj=datei) as strom:
            while stueck := strom.read1(KOPF):
                yield stueck
    except EOFError:
        yield ABGERISSEN
    except (zlib.error, gzip.BadGzipFile) as fehler:
        raise Eingabefehler(f"the gzip data is damaged ({fehler})") from None


def _aus_zstd(datei: IO[bytes]) -> Iterator[bytes]:
    import zstandard

    entpacker, rahmen = zstandard.ZstdDecompressor(), None
    try:
        # Small reads bound what one step can expand to.
        while gepackt := datei.read(1024):
            while gepackt:
                rahmen = rahmen or entpacker.decompressobj()
                yield rahmen.decompress(gepackt)
                gepackt, rahmen = (rahmen.unused_data, None) if rahmen.eof else (b"", rahmen)
    except zstandard.ZstdError as fehler:
        raise Eingabefehler(f"the Zstandard data is damaged ({fehler})") from None
    if rahmen:
        yield ABGERISSEN


def _als_utf8(datei: IO[bytes], kodierung: str) -> Iterator[bytes]:
    dekoder = codecs.getincrementaldecoder(kodierung)("surrogatepass")
    try:
        for stueck in _stuecke(datei):
            yield dekoder.decode(stueck).encode(errors="backslashreplace")
    except UnicodeError:
        raise Eingabefehler(f"starts like {kodierung} text but is not") from None


def begrenzte_zeile(datei: IO[bytes]) -> bytes:
    """The next line, or a stand-in if it is too long to hold. Empty at the end."""
    zeile = datei.readline(MAX_ZEILE + 1)
    if len(zeile) <= MAX_ZEILE or zeile.endswith(b"\n"):
        return zeile
    while zeile and not zeile.endswith(b"\n"):
        zeile = datei.readline(KOPF)
    return ZU_LANGE_ZEILE + b"\n"


class _Dokument:
    """Walks over the records of a JSON list or of pretty-printed objects, a few at a time."""

    def __init__(self, datei: IO[bytes]) -> None:
        # Latin-1 maps bytes one to one, so the line reader still sees the real encoding.
        self._datei = datei
        self._text = datei.read(KOPF).removeprefix(codecs.BOM_UTF8).decode("latin-1")
        self._stelle = 0
        self.nummer = 1

    def _lies_nach(self) -> bool:
        rest = self._text[self._stelle :]
        if len(rest) > MAX_ZEILE:
            raise Eingabefehler(f"line {self.nummer}: not valid JSON, or {ZU_LANG}")
        if mehr := self._datei.read(max(KOPF, len(rest))):
            self._text, self._stelle = rest + mehr.decode("latin-1"), 0
        return bool(mehr)

    def nimm(self, laenge: int) -> str:
        stueck = self._text[self._stelle : self._stelle + laenge]
        self._stelle += laenge
        self.nummer += stueck.count("\n")
        return stueck

    def naechstes_zeichen(self) -> str:
        while True:
            if luecke := _ZWISCHENRAUM.match(self._text, self._stelle):
                self.nimm(len(luecke[0]))
            if self._stelle < len(self._text) or not self._lies_nach():
                return self._text[self._stelle : self._stelle + 1]

    def satz(self) -> str:
        while True:
            try:
                ende = json.JSONDecoder().raw_decode(self._text, self._stelle)[1]
                return self.nimm(ende - self._stelle)
            except RecursionError:
                raise Eingabefehler(f"line {self.nummer}: {ZU_TIEF}") from None
            except ValueError as fehler:
                if not self._lies_nach():
                    self.nimm(getattr(fehler, "pos", self._stelle) - self._stelle)
                    grund = f"line {self.nummer}: not valid JSON ({ursache(fehler)})"
                    raise Eingabefehler(grund) from None


def _aus_dokument(datei: IO[bytes]) -> Iterator[bytes]:
    dokument, geschrieben, in_liste = _Dokument(datei), 0, False
    while zeichen := dokument.naechstes_zeichen():
        if zeichen == ("]" if in_liste else "["):
            in_liste = not in_liste
            dokument.nimm(1)
            continue
        # Blank lines put each record on the line where it began.
        while (geschrieben := geschrieben + 1) < dokument.nummer:
            yield b"\n"
        yield dokument.satz().replace("\r", "").replace("\n", "").encode("latin-1") + b"\n"
    if in_liste:
        raise Eingabefehler(f"line {dokument.nummer}: the JSON list is never closed")


def schlichte_zeilen(datei: IO[bytes]) -> Iterator[bytes]:
    """One record per line, in an ASCII-compatible encoding."""
    strom = _gepuffert(_stuecke(datei))
    if strom.peek().startswith(GZIP):
        strom = _gepuffert(_aus_gzip(strom))
    elif strom.peek().startswith(ZSTD):
        strom = _gepuffert(_aus_zstd(strom))
    if kodierung := breite_kodierung(strom.peek()):
        strom = _gepuffert(_als_utf8(strom, kodierung))
    if _nur_cr(strom.peek()):
        strom = _gepuffert(stueck.replace(b"\r", b"\n") for stueck in _stuecke(strom))
    if _ist_dokument(strom.peek()):
        return _aus_dokument(strom)
    return iter(lambda: begrenzte_zeile(strom), b"")
