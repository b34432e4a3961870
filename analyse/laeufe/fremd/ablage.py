"""Converted lines wait in scratch files until all are sorted. Memory holds only their index."""

import os
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

from msgspec import Struct, field

from analyse.begriffe import Verbrauch
from analyse.importe.funde import Span, Wegmarke
from analyse.importe.zeilen import Gesehenes
from analyse.laeufe.fremd.rundenzaehler import Rundenangabe
from analyse.meldung import Warnung


class Fassung(Struct, frozen=True, gc=False):
    """What tells a whole conversation's forms apart. All its lines share one."""

    kennung: str | None
    teil: object
    aufrufe: int
    gefragt: bool  # it has the user's messages
    gesamt: Verbrauch
    bereich: str | None
    wegmarken: list[Wegmarke]


class Verweis(Struct, gc=False, array_like=True):
    """A line, a half or a stand-in for damage: where it is from, and where it lies for now."""

    datei: str
    nummer: int
    ist_eintrag: bool = False  # `nummer` counts a document's entries, not lines
    format: int | None = None  # its row in FORMATE
    ablage: str = ""
    von: int = 0
    laenge: int = 0
    runde: Rundenangabe | None = None
    schluessel: str | None = None  # of a half
    rang: float = 0
    kennung: int | None = None
    ohne_inhalt: bool = False
    dauer_s: float = 0
    vom_sdk: bool = False
    luecke: Warnung = ""  # of a span, and said only if that is no duplicate
    fassung: Fassung | None = None
    nachtrag: dict[str, Any] | None = None  # fields that only other records could tell

    def trage_nach(self, **felder: Any) -> None:
        self.nachtrag = (self.nachtrag or {}) | felder


class Verzeichnis(Struct):
    """All that was found in a section, in some files, or in the end in the whole input."""

    verweise: list[Verweis] = []
    spans: dict[int, Span] = {}
    zeilen: int = 0
    luecken: dict[int, dict[Warnung, None]] = {}  # by the rows of the formats that were met
    tags: dict[str, None] = {}  # that the lines of a folder had
    leere_dateien: list[str] = []
    beilagen: set[str] = set()  # the real paths of files and folders that belong to a log
    agentenordner: set[str] = set()  # those of folders in which only an agent's log is one
    warnungen: list[Warnung] = []
    gesehenes: Gesehenes = field(default_factory=Gesehenes)

    def ist_beilage(self, datei: str, vom_agenten: bool = False) -> bool:
        pfad = Path(os.path.realpath(datei))
        orte = {str(pfad), *map(str, pfad.parents)}
        return bool(orte & self.beilagen or (orte & self.agentenordner and not vom_agenten))

    def ergaenze(self, teil: "Verzeichnis") -> None:
        self.verweise += teil.verweise
        self.spans |= teil.spans
        self.tags |= teil.tags
        self.zeilen += teil.zeilen
        self.leere_dateien += teil.leere_dateien
        self.beilagen |= teil.beilagen
        self.agentenordner |= teil.agentenordner
        self.warnungen += teil.warnungen
        self.gesehenes.ergaenze(teil.gesehenes)
        for reihe, luecken in teil.luecken.items():
            self.luecken.setdefault(reihe, {}).update(luecken)


def texte_von(verweise: Iterable[Verweis]) -> Iterator[bytes]:
    for ablage, gruppe in groupby(verweise, lambda verweis: verweis.ablage):
        with open(ablage, "rb", buffering=0) as datei:
            for verweis in gruppe:
                datei.seek(verweis.von)
                yield datei.read(verweis.laenge)
