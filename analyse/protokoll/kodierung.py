"""A file's encoding: UTF-16 or -32 by its start, else UTF-8 or Windows-1252 by its lines."""

import json
from collections.abc import Iterable
from itertools import islice
from math import inf

UTF8, _WINDOWS = "utf_8", "cp1252"
_PROBEZEILEN = 21
_PROBE = 2**16


def breite_kodierung(kopf: bytes) -> str | None:
    """It must be known before a file can be split into lines at all."""
    name = json.detect_encoding(kopf[:4])
    return None if name.startswith("utf-8") else name


def _ist_utf8(zeile: bytes) -> bool:
    return zeile.decode(errors="ignore").encode() == zeile


def finde_kodierung(zeilen: Iterable[bytes]) -> str:
    """The typical line decides, so that a stray byte in another costs only that one."""
    proben = sorted(islice((z for z in zeilen if not z.isascii()), _PROBEZEILEN), key=_ist_utf8)
    if not proben or _ist_utf8(typische := proben[len(proben) // 2]):
        return UTF8
    from charset_normalizer import from_bytes

    # What would be sheer chaos as Windows-1252 is damaged UTF-8.
    lesbar = from_bytes(
        typische, steps=1, chunk_size=_PROBE, threshold=inf, cp_isolation=[_WINDOWS]
    )
    return _WINDOWS if lesbar and lesbar[0].chaos < 1 else UTF8


def kodierungswarnungen(name: str, kodierung: str) -> list[str]:
    return [f"{name}: is not UTF-8, and was read as Windows-1252."] if kodierung == _WINDOWS else []
