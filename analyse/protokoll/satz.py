"""A line's bytes as a JSON record, or as the reason why it holds none."""

import codecs
import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from msgspec import Struct

from analyse.fehler import Eingabefehler, Zeilenfehler
from analyse.jsonwerte import lade, ursache

_MAX_GRUND = 300
_ERSATZ = re.compile(rb'\{\s*"unlesbar"\s*:\s*("[^\n]+")\s*\}\s*\Z')
# As copies of earlier releases have it.
_ALTER_ERSATZ = re.compile(rb"! (?:unusable: |(?=the line is longer|the file is torn))(.+)")


def ersatzzeile(grund: str) -> bytes:
    """The stand-in for a record that could not be kept. It is ASCII, to fit any file."""
    lesbar = " ".join(grund.split()).encode(errors="replace").decode()
    return json.dumps({"unlesbar": lesbar[:_MAX_GRUND]}, separators=(",", ":")).encode()


def ersatzgrund(zeile: bytes) -> str | None:
    """The reason that a stand-in gives. None for any other line."""
    if neu := _ERSATZ.match(zeile):
        with suppress(ValueError):
            return str(lade(neu[1]))[:_MAX_GRUND]
    alt = _ALTER_ERSATZ.match(zeile)
    return alt[1].decode(errors="replace").strip()[:_MAX_GRUND] if alt else None


def ist_leer(zeile: bytes) -> bool:
    return len(zeile) < 1024 and not zeile.removeprefix(codecs.BOM_UTF8).strip(b" \t\r\n\x1a")


def lade_satz(zeile: bytes, lies: Callable[[bytes], Any] = lambda b: lade(b.decode())) -> Any:
    """The JSON value on a line of UTF-8."""
    if grund := ersatzgrund(zeile := zeile.removeprefix(codecs.BOM_UTF8)):
        raise Zeilenfehler(grund)
    try:
        return lies(zeile.rstrip(b"\r\n"))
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
