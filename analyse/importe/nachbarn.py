"""The records of a log that is read as one, and of the files beside it that belong to it."""

import os
import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from analyse.fehler import Eingabefehler, Zeilenfehler
from analyse.importe.funde import Schaden
from analyse.protokoll.quelle import Quelle, dokument_in, oeffne
from analyse.protokoll.satz import Satz, ist_leer, lade_satz

Saetze = Iterator[Satz | Schaden]
_GEPACKT = (".gz", ".zst")


def ungepackt(pfad: Path) -> Path:
    """The name by which its neighbours know it."""
    return pfad.with_suffix("") if pfad.suffix in _GEPACKT else pfad


def wie_gespeichert(pfad: Path) -> Path:
    """A folder may have been compressed file by file."""
    namen = (f"{pfad}{endung}" for endung in ("", *_GEPACKT))
    return Path(next(filter(os.path.isfile, namen), pfad))


def schaden_an(datei: str, fehler: Eingabefehler) -> Schaden:
    """A file could not be opened. The error names it, and perhaps a line."""
    grund = str(fehler).removeprefix(datei)[2:]
    if ort := re.match(r"line (\d+): ", grund):
        return Schaden(grund[ort.end() :], zeile=int(ort[1]), datei=datei)
    return Schaden(grund, datei=datei)


def saetze_von(quelle: Quelle) -> Saetze:
    for nummer, roh in enumerate(quelle.alle_zeilen(), 1):
        try:
            if not ist_leer(roh):
                yield Satz(nummer, lade_satz(quelle.als_utf8(roh)))
        except Zeilenfehler as fehler:
            yield Schaden(str(fehler), zeile=nummer, datei=quelle.name, ohne_json=b'":' not in roh)


def saetze_aus(pfad: Path) -> Saetze:
    try:
        if not os.path.isfile(pfad):
            raise Eingabefehler(f"{pfad}: is named by its log, but missing")
        if (wert := dokument_in(str(pfad))) is not None:
            yield Satz(1, wert)
            return
        with oeffne(str(pfad)) as quelle:
            yield from saetze_von(quelle)
    except Eingabefehler as fehler:
        yield schaden_an(str(pfad), fehler)


@lru_cache(maxsize=8)
def objekt_aus(pfad: Path) -> dict[str, Any]:
    """A file's first record; empty if there is none. Many logs may ask for the same."""
    satz = next(saetze_aus(wie_gespeichert(pfad)), None)
    return satz.wert if isinstance(satz, Satz) and isinstance(satz.wert, dict) else {}


def dateien_in(ordner: Path, muster: str) -> list[Path]:
    """Empty for any name that is no folder, even one that none could have."""
    endungen = ("", *_GEPACKT) if os.path.isdir(ordner) else ()
    return sorted(pfad for endung in endungen for pfad in ordner.glob(muster + endung))


@lru_cache(maxsize=64)
def koepfe_in(ordner: Path, muster: str) -> dict[Path, dict[str, Any]]:
    """The first record of each such file, read once for all the logs in a folder."""
    return {pfad: objekt_aus(pfad) for pfad in dateien_in(ordner, muster)}


def vergiss_nachbarn() -> None:
    """They may have changed since the last conversion."""
    objekt_aus.cache_clear()
    koepfe_in.cache_clear()
