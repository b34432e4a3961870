"""Turns files, or a section of one, into lines in a scratch file. A worker does nothing else."""

import os
import tempfile
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import groupby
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
from analyse.laeufe.abschnitt import im_gleichschritt
from analyse.laeufe.fremd.entwurf import ORTSFELDER, Entwurf, Platzangabe, eigener_platz, entwirf
from analyse.laeufe.fremd.saetze import (
    beginnt_wie_ein_log,
    erster_bekannter_satz,
    ist_am_stueck,
    saetze_am_stueck,
)
from analyse.protokoll.format import rohe_felder
from analyse.protokoll.quelle import Quelle, oeffne
from analyse.protokoll.satz import ersatzzeile, ist_leer, lade_satz
from analyse.protokoll.zeile import lies_zeile
from analyse.urteil.beurteilung import Etappen

_PUFFER = 2**18


class Stueck(Struct, gc=False, array_like=True):
    """A line, a half or a stand-in for damage: where it is from, and where it lies for now."""

    datei: str
    nummer: int
    ablage: str
    von: int = 0
    laenge: int = 0
    ist_eintrag: bool = False  # `nummer` counts a document's entries, not lines
    platz: Platzangabe | None = None
    format: int | None = None  # its row in FORMATE
    schluessel: str | None = None  # of a half
    rang: float = 0
    kennung: str | None = None
    innerhalb: str | None = None
    ohne_inhalt: bool = False
    dauer_s: float = 0
    vom_sdk: bool = False


class Ausbeute(Struct):
    stuecke: list[Stueck] = []
    zeilen: int = 0
    luecken: dict[int, dict[str, None]] = {}  # by the rows of the formats that were met
    leere_dateien: list[str] = []
    warnungen: list[str] = []


def texte_von(stuecke: Iterable[Stueck]) -> Iterator[bytes]:
    for ablage, gruppe in groupby(stuecke, lambda stueck: stueck.ablage):
        with open(ablage, "rb", buffering=0) as datei:
            for stueck in gruppe:
                datei.seek(stueck.von)
                yield datei.read(stueck.laenge)


class _Fund(Struct, frozen=True, gc=False):
    """Without a format, it is a protocol's line that has been drafted, or damage to a whole one."""

    inhalt: Fremdfund | Entwurf
    format: Fremdformat | None
    datei: str
    zeile: int


def _funde(
    lies: Callable[[], Iterable[Fremdfund]], format: Fremdformat, datei: str, zeile: int
) -> Iterator[_Fund]:
    try:
        yield from (_Fund(fund, format, datei, zeile) for fund in lies())
    except FORMFEHLER as fehler:
        yield _Fund(schaden_durch(fehler), format, datei, zeile)


def _aus_protokoll(text: bytes) -> Entwurf:
    """It is checked here, so that no unknown record is ever copied."""
    lies_zeile(text)
    felder: dict[str, Any] = rohe_felder(text)
    platz = eigener_platz({name: lade(felder.pop(name, b"null")) for name in ORTSFELDER})
    return Entwurf(schreibe(felder), replace(platz, runde=platz.runde or 0))


class Umwandler:
    def __init__(self, ordner: str) -> None:
        nummer, self._name = tempfile.mkstemp(dir=ordner)
        self._ablage: IO[bytes] = os.fdopen(nummer, "wb", _PUFFER)
        self._laenge, self.ausbeute = 0, Ausbeute()

    def __enter__(self) -> "Umwandler":
        return self

    def __exit__(self, *_: object) -> None:
        self._ablage.close()

    def _entwirf(self, inhalt: Fremdfund | Entwurf, stueck: Stueck) -> Etappen[Entwurf]:
        if isinstance(inhalt, Entwurf):
            return inhalt
        if isinstance(inhalt, Haelfte):
            stueck.schluessel = inhalt.schluessel
            return Entwurf(schreibe(inhalt.wert))
        if inhalt.eintrag:
            stueck.nummer, stueck.ist_eintrag = inhalt.eintrag, True
        if isinstance(inhalt, Schaden):
            return Entwurf(ersatzzeile(inhalt.grund))
        stueck.rang = inhalt.beginn or inhalt.rang
        stueck.ohne_inhalt = bool(inhalt.werte.get("ohne_inhalt"))
        if inhalt.kennung:
            stueck.kennung, stueck.innerhalb = inhalt.kennung, inhalt.innerhalb
            stueck.dauer_s, stueck.vom_sdk = inhalt.werte.get("dauer_s") or 0, inhalt.vom_sdk
        try:
            return (yield from entwirf(inhalt))
        except FORMFEHLER as fehler:
            return Entwurf(ersatzzeile(schaden_durch(fehler).grund))

    def _lege_ab(self, fund: _Fund) -> Etappen[None]:
        # Listed before its first stage, so that the order stays.
        self.ausbeute.stuecke.append(stueck := Stueck(fund.datei, fund.zeile, self._name))
        if fund.format:
            stueck.format = FORMATE.index(fund.format)
            luecke = fund.inhalt.luecke if isinstance(fund.inhalt, Fremdantwort) else ""
            self.ausbeute.luecken.setdefault(stueck.format, {})[luecke] = None
        entwurf = yield from self._entwirf(fund.inhalt, stueck)
        stueck.von, stueck.laenge, stueck.platz = self._laenge, len(entwurf.text), entwurf.platz
        self._laenge += self._ablage.write(entwurf.text)

    def _nimm(self, funde: Iterable[_Fund]) -> None:
        im_gleichschritt(map(self._lege_ab, funde))

    def _im_satz(self, satz: Any, format: Fremdformat, datei: str, zeile: int) -> Iterator[_Fund]:
        self.ausbeute.luecken.setdefault(FORMATE.index(format), {})
        return _funde(partial(format.lies, satz), format, datei, zeile)

    def _in_zeilen(self, quelle: Quelle, bereich: range) -> Iterator[_Fund]:
        for nummer, (_, roh) in enumerate(quelle.zeilen_zwischen(bereich.start, bereich.stop), 1):
            self.ausbeute.zeilen = nummer
            try:
                if ist_leer(roh):
                    continue
                if format := format_von(satz := lade_satz(text := quelle.als_utf8(roh))):
                    yield from self._im_satz(satz, format, quelle.name, nummer)
                else:
                    yield _Fund(_aus_protokoll(text), None, quelle.name, nummer)
            except Zeilenfehler as fehler:
                yield _Fund(Schaden(str(fehler)), None, quelle.name, nummer)

    def nimm_zeilen(self, quelle: Quelle, bereich: range) -> None:
        self._nimm(self._in_zeilen(quelle, bereich))

    def nimm_am_stueck(self, quelle: Quelle) -> None:
        for satz in saetze_am_stueck(quelle):
            if format := format_von(satz):
                self._nimm(self._im_satz(satz, format, quelle.name, 1))

    def nimm_haelften(self, gruppen: Iterable[list[Stueck]]) -> None:
        """Each group has one key in one format."""

        def verbunden(teile: list[Stueck]) -> Iterator[_Fund]:
            format, werte = FORMATE[teile[0].format or 0], list(map(lade, texte_von(teile)))
            return _funde(
                partial(format.verbinde, werte), format, teile[-1].datei, teile[-1].nummer
            )

        self._nimm(fund for teile in gruppen for fund in verbunden(teile))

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
                self._nimm([_Fund(Schaden(str(fehler).removeprefix(datei)[2:]), None, datei, 1)])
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
