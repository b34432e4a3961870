"""What a run is called, and how a user selects it.

A run is one tag and one recording id in one file. It answers to its tag, which the file's name
stands in for, to its recording id, and to `TAG#2` where a file has the tag more than once.
"""

import os
from collections import Counter
from collections.abc import Collection, Sequence
from typing import TypeVar

from msgspec import Struct

from analyse.begriffe import Befund
from analyse.fehler import Eingabefehler
from analyse.protokoll.dateiname import STDIN, dateitag, kuerzestes_ende

MAX_LAEUFE = 200
L = TypeVar("L")


class Auswahl(Struct, frozen=True):
    """`befunde` selects nothing here; it is only checked to match something."""

    tags: Sequence[str] | None = None
    stufen: Sequence[str] | None = None
    befunde: Sequence[Befund] | None = None
    streng: bool = False  # under a gate, a selector that matches nothing is an error


class Laufangabe(Struct, frozen=True):
    datei: str
    tag: str | None


class Laufkennung(Struct, frozen=True):
    """As the lines have it; either part may be empty."""

    tag: str
    id: str


class Laufname(Struct, frozen=True):
    kennung: Laufkennung
    tag: str
    in_datei: str  # the tag, made unique within its file


def zerlege(angabe: str) -> Laufangabe:
    """`DATEI:TAG` as its parts. Both may contain colons, so the file system decides."""
    datei = angabe
    while datei != STDIN and not os.path.exists(datei):
        datei, doppelpunkt, _ = datei.rpartition(":")
        if not doppelpunkt:
            return Laufangabe(angabe, None)
    return Laufangabe(datei, angabe[len(datei) + 1 :] or None)


def nummeriere(namen: Sequence[str]) -> list[str]:
    anzahl, gesehen, eindeutige = Counter(namen), Counter[str](), []
    for name in namen:
        gesehen[name] += 1
        eindeutige.append(f"{name}#{gesehen[name]}" if anzahl[name] > 1 else name)
    return eindeutige


def benenne(datei: str, kennungen: Sequence[Laufkennung]) -> list[Laufname]:
    """Takes a file's runs in the order of their first lines."""
    if len(kennungen) > MAX_LAEUFE:
        raise Eingabefehler(f"{datei}: holds more runs than the limit of {MAX_LAEUFE}")
    tags = [kennung.tag or dateitag(datei) for kennung in kennungen]
    # A local model's run is tagged with its path, which a name must not pass on to others.
    namen = [kuerzestes_ende(tag, tags) if os.path.isabs(tag) else tag for tag in tags]
    return list(map(Laufname, kennungen, tags, nummeriere(namen)))


def waehle(laeufe: Collection[tuple[Laufname, L]], tag: str, ort: str) -> list[L]:
    gewaehlt = [lauf for n, lauf in laeufe if tag in (n.tag, n.in_datei, n.kennung.id)]
    if not gewaehlt:
        vorhanden = ", ".join(name.in_datei for name, _ in laeufe)
        raise Eingabefehler(f"{ort}: no run is tagged {tag}; there are: {vorhanden}")
    return gewaehlt
