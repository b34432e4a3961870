"""Whether a file is UTF-8 or Windows-1252. The wide encodings are found by `entpacken`."""

import math
from collections.abc import Iterable
from itertools import islice

from analyse.protokoll import entpacken

UTF8, _WINDOWS = "utf_8", "cp1252"
_PROBEZEILEN = 21


def finde_kodierung(zeilen: Iterable[bytes]) -> str:
    from charset_normalizer import from_bytes

    # The typical line decides, so that a stray byte in another costs only that one.
    erste = islice((zeile for zeile in zeilen if not zeile.isascii()), _PROBEZEILEN)
    proben = sorted(erste, key=lambda zeile: zeile.decode(errors="ignore").encode() == zeile)
    if not proben:
        return UTF8
    passende = from_bytes(
        proben[len(proben) // 2],
        steps=1,
        chunk_size=entpacken.KOPF,
        threshold=math.inf,
        cp_isolation=[UTF8, _WINDOWS],
    )
    # However odd a model's text looks, what fits UTF-8 is UTF-8. So is what would be sheer chaos.
    nur_windows = [passend.could_be_from_charset for passend in passende] == [[_WINDOWS]]
    return _WINDOWS if nur_windows and passende[0].chaos < 1 else UTF8


def kodierungswarnungen(name: str, kodierung: str) -> list[str]:
    return [f"{name}: is not UTF-8, and was read as Windows-1252."] if kodierung == _WINDOWS else []
