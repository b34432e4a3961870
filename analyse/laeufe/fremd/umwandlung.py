"""Turns files, or a section of one, into lines in a scratch file. A worker does nothing else."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from typing import IO, Any

from msgspec import Struct
from msgspec.structs import replace

from analyse.fehler import Eingabefehler, Zeilenfehler
from analyse.importe.formate import FORMATE, Fremdformat, format_von
from analyse.importe.funde import (
    FORMFEHLER,
    Fremdantwort,
    Fremdfund,
    Haelfte,
    Schaden,
    schaden_durch,
)
from analyse.jsonwerte import lade, schreibe
from analyse.laeufe.fremd.entwurf import ORTSFELDER, Platzangabe, eigener_platz, entwirf
from analyse.laeufe.fremd.saetze import (
    beginnt_wie_ein_log,
    erster_bekannter_satz,
    ist_am_stueck,
    saetze_am_stueck,
)
from analyse.protokoll.format import rohe_felder
from analyse.protokoll.quelle import Quelle, ersatzzeile, ist_leer, lade_satz, oeffne
from analyse.protokoll.zeile import lies_zeile


class Stueck(Struct, gc=False, array_like=True):
    """A line, a half or a stand-in for damage: where it is from, and where it lies for now."""

    datei: str
    nummer: int
    ist_eintrag: bool  # the number counts a document's entries, not lines
    ablage: str
    von: int
    laenge: int
    platz: Platzangabe | None = None
    format: int | None = None  # its row in FORMATE
    schluessel: str | None = None  # of a half
    rang: float = 0
    kennung: str | None = None
    innerhalb: str | None = None
    ohne_inhalt: bool = False
    dauer_s: float = 0


class Ausbeute(Struct):
    stuecke: list[Stueck] = []
    zeilen: int = 0
    luecken: dict[int, dict[str, None]] = {}  # by the rows of the formats that were met
    leere_dateien: list[str] = []
    warnungen: list[str] = []


def _mit_schaeden(funde: Iterable[Fremdfund]) -> Iterator[Fremdfund]:
    try:
        yield from funde
    except FORMFEHLER as fehler:
        yield schaden_durch(fehler)


class Umwandler:
    def __init__(self, ordner: str) -> None:
        nummer, self._name = tempfile.mkstemp(dir=ordner)
        self._ablage: IO[bytes] = os.fdopen(nummer, "wb")
        self._laenge, self.ausbeute = 0, Ausbeute()

    def __enter__(self) -> "Umwandler":
        return self

    def __exit__(self, *_: object) -> None:
        self._ablage.close()

    def _lege_ab(self, text: bytes, datei: str, zeile: int, eintrag: int | None = None) -> Stueck:
        stueck = Stueck(datei, eintrag or zeile, bool(eintrag), self._name, self._laenge, len(text))
        self._laenge += self._ablage.write(text)
        self.ausbeute.stuecke.append(stueck)
        return stueck

    def _nimm_antwort(self, antwort: Fremdantwort, datei: str, zeile: int) -> Stueck:
        try:
            text, platz = entwirf(antwort)
        except FORMFEHLER as fehler:
            text, platz = ersatzzeile(schaden_durch(fehler).grund), None
        stueck = self._lege_ab(text, datei, zeile, antwort.eintrag)
        stueck.platz, stueck.rang = platz, antwort.beginn or antwort.rang
        stueck.kennung, stueck.innerhalb = antwort.kennung, antwort.innerhalb
        stueck.ohne_inhalt = bool(antwort.werte.get("ohne_inhalt"))
        stueck.dauer_s = (antwort.kennung and antwort.werte.get("dauer_s")) or 0
        return stueck

    def nimm(self, funde: Iterable[Fremdfund], format: Fremdformat, datei: str, zeile: int) -> None:
        luecken = self.ausbeute.luecken.setdefault(reihe := FORMATE.index(format), {})
        for fund in _mit_schaeden(funde):
            match fund:
                case Fremdantwort():
                    luecken[fund.luecke] = None
                    self._nimm_antwort(fund, datei, zeile).format = reihe
                case Haelfte():
                    stueck = self._lege_ab(schreibe(fund.wert), datei, zeile)
                    stueck.format, stueck.schluessel = reihe, fund.schluessel
                case Schaden():
                    self._lege_ab(ersatzzeile(fund.grund), datei, zeile, fund.eintrag)

    def _nimm_satz(self, satz: Any, format: Fremdformat, datei: str, zeile: int) -> None:
        def funde() -> Iterator[Fremdfund]:
            yield from format.lies(satz)

        self.nimm(funde(), format, datei, zeile)

    def _nimm_zeile(self, text: bytes, datei: str, nummer: int) -> None:
        """Of a protocol. It is checked here, so that no unknown record is ever copied."""
        lies_zeile(text)
        felder: dict[str, Any] = rohe_felder(text)
        platz = eigener_platz({name: lade(felder.pop(name, b"null")) for name in ORTSFELDER})
        stueck = self._lege_ab(schreibe(felder), datei, nummer)
        stueck.platz = platz if platz.runde is not None else replace(platz, runde=0)

    def nimm_zeilen(self, quelle: Quelle, bereich: range) -> None:
        nummer = 0
        for nummer, (_, roh) in enumerate(quelle.zeilen_zwischen(bereich.start, bereich.stop), 1):
            try:
                if ist_leer(roh):
                    continue
                if format := format_von(satz := lade_satz(text := quelle.als_utf8(roh))):
                    self._nimm_satz(satz, format, quelle.name, nummer)
                else:
                    self._nimm_zeile(text, quelle.name, nummer)
            except Zeilenfehler as fehler:
                self._lege_ab(ersatzzeile(str(fehler)), quelle.name, nummer)
        self.ausbeute.zeilen = nummer

    def nimm_am_stueck(self, quelle: Quelle) -> None:
        for satz in saetze_am_stueck(quelle):
            if format := format_von(satz):
                self._nimm_satz(satz, format, quelle.name, 1)

    def nimm_datei(self, datei: str) -> None:
        """One of a folder. Only a file that is known to be a log can be a damaged one."""
        bisher, ist_log = len(self.ausbeute.stuecke), False
        try:
            with oeffne(datei) as quelle:
                if ist_log := ist_am_stueck(quelle):
                    self.nimm_am_stueck(quelle)
                elif ist_log := erster_bekannter_satz(quelle) is not None:
                    self.nimm_zeilen(quelle, range(quelle.groesse))
                elif beginnt_wie_ein_log(datei):
                    self.nimm_zeilen(quelle, range(1))
                self.ausbeute.warnungen += quelle.warnungen if ist_log else ()
        except Eingabefehler as fehler:
            if ist_log or beginnt_wie_ein_log(datei):
                self._lege_ab(ersatzzeile(str(fehler).removeprefix(datei)[2:]), datei, 1)
        if len(self.ausbeute.stuecke) == bisher:
            self.ausbeute.leere_dateien.append(datei)


def wandle_abschnitt(ordner: str, quelle: Quelle, bereich: range | None) -> Ausbeute:
    """Without a range, the file is one piece."""
    with Umwandler(ordner) as umwandler:
        if bereich is None:
            umwandler.nimm_am_stueck(quelle)
        else:
            umwandler.nimm_zeilen(quelle, bereich)
    return umwandler.ausbeute


def wandle_dateien(ordner: str, dateien: list[str]) -> Ausbeute:
    with Umwandler(ordner) as umwandler:
        for datei in dateien:
            umwandler.nimm_datei(datei)
    return umwandler.ausbeute
