"""Any saved form of JSON records (compressed, UTF-16, a list, pretty-printed) as plain lines.

Line numbers stay as they were. What cannot be kept leaves a stand-in, so that it is counted.
"""

import codecs
import gzip
import io
import json
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any, AnyStr

from analyse.fehler import Eingabefehler, Zeilenfehler
from analyse.grenzen import MAX_ZEILE, ZU_LANG, ZU_TIEF
from analyse.jsonwerte import ursache
from analyse.protokoll.kodierung import breite_kodierung
from analyse.protokoll.satz import ersatzzeile

if sys.version_info >= (3, 14):
    from compression import zstd as zstd
else:
    from backports import zstd as zstd

GZIP = b"\x1f\x8b"
ZSTD = b"\x28\xb5\x2f\xfd"
ZIP = b"PK\x03\x04"
KOPF = 2**16
ZU_LANGE_ZEILE = ersatzzeile(ZU_LANG) + b"\n"
_ABGERISSEN = ersatzzeile("the file is torn or damaged from here on")

_LESER: dict[bytes, Callable[[Any], Any]] = {GZIP: gzip.open, ZSTD: zstd.open}
_DOKUMENT = re.compile(rb"\s*(?:\[\s*[{\"\]]|\{[^\n]*(?<![}\s])\s*?\n\s*[\"}\]]|\{[^\n]*\[\s*\n)")
_KLARTEXT = (b'{"', b"{\n", b"[{", b"data:", b"event:")
_ZWISCHENRAUM = re.compile(r"[\s,]*")


def _ist_dokument(kopf: bytes) -> bool:
    return _DOKUMENT.match(kopf.removeprefix(codecs.BOM_UTF8)) is not None


def _nur_cr(kopf: bytes) -> bool:
    return b"\r" in kopf[:-1] and b"\n" not in kopf


def ist_schlicht(kopf: bytes) -> bool:
    """Whether a file that starts like this can be read line by line as it is."""
    gepackt = kopf.startswith((GZIP, ZSTD))
    return not (gepackt or breite_kodierung(kopf) or _ist_dokument(kopf) or _nur_cr(kopf))


def begrenzte_zeile(datei: IO[AnyStr], umbruch: AnyStr) -> AnyStr | None:
    """The next line, which is empty at the end. None, if it is too long to hold."""
    zeile = datei.readline(MAX_ZEILE + 1)
    if len(zeile) <= MAX_ZEILE or zeile.endswith(umbruch):
        return zeile
    while zeile and not zeile.endswith(umbruch):
        zeile = datei.readline(KOPF)
    return None


class _Dokument:
    """Walks over the records of a JSON list or of pretty-printed objects, a few at a time."""

    def __init__(self, datei: IO[str]) -> None:
        self._datei, self._stelle, self.nummer = datei, 0, 1
        self._text = datei.read(KOPF).removeprefix(codecs.BOM_UTF8.decode("latin-1"))

    def _lies_nach(self) -> bool:
        rest = self._text[self._stelle :]
        if len(rest) > MAX_ZEILE:
            raise Eingabefehler(f"line {self.nummer}: not valid JSON, or {ZU_LANG}")
        if mehr := self._datei.read(max(KOPF, len(rest))):
            self._text, self._stelle = rest + mehr, 0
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


def _aus_dokument(datei: IO[str]) -> Iterator[str]:
    dokument, geschrieben, in_liste = _Dokument(datei), 0, False
    while zeichen := dokument.naechstes_zeichen():
        if zeichen == ("]" if in_liste else "["):
            in_liste = not in_liste
            dokument.nimm(1)
            continue
        # Blank lines put each record on the line where it began.
        while (geschrieben := geschrieben + 1) < dokument.nummer:
            yield "\n"
        yield dokument.satz().replace("\r", "").replace("\n", "") + "\n"
    if in_liste:
        raise Eingabefehler(f"line {dokument.nummer}: the JSON list is never closed")


def _zeilen(strom: io.BufferedIOBase) -> Iterator[bytes]:
    kopf = b""
    with suppress(EOFError):
        while len(kopf) < KOPF and (stueck := strom.read1(KOPF)):
            kopf += stueck
    strom.seek(0)
    if breit := breite_kodierung(kopf):
        kopf = kopf.decode(breit, "ignore").encode()
    # Latin-1 passes bytes on one to one, so a narrow encoding is still there to be found.
    ein, aus = (breit, "utf-8") if breit else ("latin-1", "latin-1")
    umbruch = None if _nur_cr(kopf) else "\n"
    with io.TextIOWrapper(strom, ein, "surrogatepass", umbruch) as text:  # type: ignore[type-var]
        zeilen = iter(lambda: begrenzte_zeile(text, "\n"), "")
        for zeile in _aus_dokument(text) if _ist_dokument(kopf) else zeilen:
            yield zeile.encode(aus, "backslashreplace") if zeile else ZU_LANGE_ZEILE


@contextmanager
def _ausgepackt(datei: io.BufferedIOBase) -> Iterator[io.BufferedIOBase]:
    """By content, since a name may lie. `xopen` believes the name."""
    datei.seek(0)
    magie = datei.read(len(ZSTD))
    datei.seek(0)
    try:
        yield next((lies(datei) for m, lies in _LESER.items() if magie.startswith(m)), datei)
    except (EOFError, zlib.error, gzip.BadGzipFile, zstd.ZstdError) as fehler:
        raise Eingabefehler(f"the compressed data is damaged ({fehler})") from None


def schlichte_zeilen(datei: io.BufferedIOBase) -> Iterator[bytes]:
    """One record per line, in an ASCII-compatible encoding. The file must be seekable."""
    with _ausgepackt(datei) as strom:
        try:
            yield from _zeilen(strom)
        except EOFError:
            yield _ABGERISSEN
        except UnicodeDecodeError as fehler:
            if fehler.reason != "truncated data":
                raise Eingabefehler("starts like UTF-16 or UTF-32 text but is not") from None
            yield _ABGERISSEN


def entpackt(daten: bytes, hoechstens: int) -> bytes:
    """A whole file's content, whether it was compressed or not."""
    with _ausgepackt(io.BytesIO(daten)) as strom:
        daten = strom.read(hoechstens + 1)
    if len(daten) > hoechstens:
        raise Eingabefehler(f"is larger than the limit of {hoechstens // 2**20} MiB")
    return daten


def entpackter_koerper(daten: bytes, kodierung: str) -> bytes:
    """A recorder may have unpacked an HTTP body and left its `content-encoding` standing."""
    import brotli

    try:
        if daten.startswith((GZIP, ZSTD)) or daten.lstrip().startswith(_KLARTEXT):
            return entpackt(daten, MAX_ZEILE)
        if kodierung.lower() == "br":
            daten = brotli.Decompressor().process(daten, output_buffer_limit=MAX_ZEILE + 1)
        elif kodierung.lower() == "deflate":
            daten = zlib.decompressobj().decompress(daten, MAX_ZEILE + 1)
        return entpackt(daten, MAX_ZEILE)
    except (brotli.error, zlib.error, Eingabefehler) as fehler:
        raise Zeilenfehler(f"a body cannot be unpacked: {fehler}") from None
