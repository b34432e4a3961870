"""A file's encoding: UTF-16 or -32 by its start, else UTF-8 or Windows-1252 by its lines."""

import json
from collections.abc import Iterable
from itertools import islice

UTF8, _WINDOWS = "utf_8", "cp1252"
_PROBEZEILEN = 21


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
    # Windows-1252 seldom spells a character of UTF-8 by chance, and leaves five bytes unused.
    heil = typische.decode(errors="ignore")
    mehrbytige = len(heil) - len(heil.encode("ascii", "ignore"))
    beschaedigt = mehrbytige > len(typische) - len(heil.encode())
    return UTF8 if beschaedigt or "\ufffd" in typische.decode(_WINDOWS, "replace") else _WINDOWS


def kodierungswarnungen(name: str, kodierung: str) -> list[str]:
    return [f"{name}: is not UTF-8, and was read as Windows-1252."] if kodierung == _WINDOWS else []
