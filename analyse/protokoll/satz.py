"""A line's bytes as a JSON record, or as the reason why it holds none."""

import codecs
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from msgspec import Struct

from analyse.fehler import Eingabefehler, Zeilenfehler
from analyse.jsonwerte import lade, ursache
from analyse.protokoll import entpacken

# Starts the stand-in for a record that a copy could not take over.
_ERSATZ = b"! unusable: "


def ersatzzeile(grund: str) -> bytes:
    return _ERSATZ + " ".join(grund.split()).encode(errors="replace")


def ist_leer(zeile: bytes) -> bool:
    return len(zeile) < 1024 and not zeile.removeprefix(codecs.BOM_UTF8).strip(b" \t\r\n\x1a")


def lade_satz(zeile: bytes, lies: Callable[[bytes], Any] = lambda b: lade(b.decode())) -> Any:
    """The JSON value on a line of UTF-8."""
    try:
        return lies(zeile.removeprefix(codecs.BOM_UTF8).rstrip(b"\r\n"))
    except ValueError as fehler:
        for platzhalter in (entpacken.ZU_LANGE_ZEILE, entpacken.ABGERISSEN):
            if zeile.rstrip().endswith(platzhalter):
                raise Zeilenfehler(platzhalter[2:].decode()) from None
        if zeile.startswith(_ERSATZ):
            grund = zeile.removeprefix(_ERSATZ).decode(errors="replace").strip()
            raise Zeilenfehler(grund[:300]) from None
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
