"""An input as the user names it: a file, a folder, or `-` for stdin."""

import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from analyse.fehler import Eingabefehler

STDIN = "-"
YAML_ENDUNGEN = (".yaml", ".yml")


def dateitag(name: str) -> str:
    """The tag of a run that has none."""
    if name == STDIN:
        return "stdin"
    if (pfad := Path(name)).is_dir():
        return pfad.resolve().name
    return (pfad.with_suffix("") if pfad.suffix.lower() in (".gz", ".zst") else pfad).stem


def kuerzestes_ende(pfad: str, andere: Iterable[str]) -> str:
    """Its last part, with as many folders as it takes to tell it from the other paths."""
    teile, *fremde = (re.findall(r"[^/\\]+", einer) for einer in (pfad, *andere))
    anzahl = 1
    while any(f != teile and f[-anzahl:] == teile[-anzahl:] for f in fremde):
        anzahl += 1
    return "/".join(teile[-anzahl:]) or pfad


def endung_von(datei: str) -> str:
    return Path(datei.lower().removesuffix(".gz").removesuffix(".zst")).suffix


def oeffne_strom(name: str) -> IO[bytes]:
    return open(sys.stdin.fileno() if name == STDIN else name, "rb", closefd=name != STDIN)


@contextmanager
def mit_dateiname(name: str) -> Iterator[None]:
    try:
        yield
    except OSError as fehler:
        raise Eingabefehler(f"{name}: cannot be read ({fehler.strerror})") from None
    except Eingabefehler as fehler:
        raise Eingabefehler(f"{name}: {fehler}") from None
