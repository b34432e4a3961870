"""Opening an Inspect log without inspect-ai."""

import sys
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from analyse.fehler import Eingabefehler, Zeilenfehler
from analyse.jsonwerte import lade
from analyse.protokoll.entpacken import zstd

# Inspect compresses its members with Zstandard.
if sys.version_info >= (3, 14):
    import zipfile
else:
    from backports.zstd import zipfile

# A sample holds its whole transcript, so this lies well above the limit for a line.
MAX_EINTRAG = 2**30
_ANHANG = "attachment://"
_DEFEKT = (
    ValueError,
    Zeilenfehler,
    EOFError,
    RuntimeError,
    zipfile.BadZipFile,
    zstd.ZstdError,
    zlib.error,
)


def _eintrag(archiv: zipfile.ZipFile, name: str) -> Any:
    if archiv.getinfo(name).file_size > MAX_EINTRAG:
        raise ValueError(f"{name} is larger than the limit of {MAX_EINTRAG // 2**20} MiB")
    return lade(archiv.read(name))


def _aus_archiv(pfad: Path) -> Iterator[Any]:
    with zipfile.ZipFile(pfad) as archiv:
        # A sample that was written again stands twice; the name then finds the later one.
        namen = dict.fromkeys(archiv.namelist())
        kopf = next(
            (name for name in ("header.json", "_journal/start.json") if name in namen), None
        )
        yield _eintrag(archiv, kopf) if kopf else None
        for name in sorted(namen):
            if name.startswith("samples/") and name.endswith(".json"):
                yield _eintrag(archiv, name)


def kopf_und_proben(pfad: Path, name: str) -> Iterator[Any]:
    """First the log's header, then each sample. `name` is what the user calls the file."""
    try:
        if zipfile.is_zipfile(pfad):
            yield from _aus_archiv(pfad)
        else:
            yield (log := lade(pfad.read_bytes()))
            yield from log.get("samples") or ()
    except OSError as fehler:
        raise Eingabefehler(f"{name}: cannot be read ({fehler.strerror})") from None
    except _DEFEKT as fehler:
        raise Eingabefehler(f"{name}: not a readable Inspect log ({fehler})") from None


def mit_anhaengen(wert: Any, anhaenge: dict[str, str]) -> Any:
    """The value with each reference to a long string replaced by that string."""
    if isinstance(wert, str):
        return anhaenge.get(wert.removeprefix(_ANHANG), wert) if wert.startswith(_ANHANG) else wert
    if isinstance(wert, list):
        return [mit_anhaengen(teil, anhaenge) for teil in wert]
    if isinstance(wert, dict):
        return {name: mit_anhaengen(teil, anhaenge) for name, teil in wert.items()}
    return wert


def aus_vorrat(bereiche: list[list[int]], vorrat: list[Any]) -> list[Any]:
    """Messages that several events share are stored once and referred to by ranges."""
    return [nachricht for von, bis in bereiche for nachricht in vorrat[von:bis]]
