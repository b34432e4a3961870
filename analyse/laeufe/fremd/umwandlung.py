"""Turns files, or a section of one, into lines in a scratch file. A worker does nothing else."""

import os
import tempfile
from collections.abc import Callable, Iterable
from typing import IO, Any

from msgspec import Struct
from msgspec.structs import replace

from analyse.begriffe import Verlaeufe
from analyse.fehler import Eingabefehler, Zeilenfehler
from analyse.importe.formate import FORMATE, Fremdformat, format_von
from analyse.importe.funde import (
    FORMFEHLER,
    Beilage,
    Fremdantwort,
    Fremdfund,
    Fremdgespraech,
    Haelfte,
    Schaden,
    Span,
    kennzahl,
    schaden_durch,
)
from analyse.importe.zeilen import zeilen_aus
from analyse.jsonwerte import lade, schreibe
from analyse.laeufe.abschnitt import STAPEL
from analyse.laeufe.fremd.ablage import Verweis, Verzeichnis, texte_von
from analyse.laeufe.fremd.rundenzaehler import Rundenangabe, rundenangabe
from analyse.laeufe.fremd.saetze import (
    beginnt_wie_ein_log,
    erster_bekannter_satz,
    ist_am_stueck,
    saetze_am_stueck,
)
from analyse.protokoll.format import als_roh, objekt_in, rohe_felder
from analyse.protokoll.quelle import Quelle, oeffne
from analyse.protokoll.satz import ersatzzeile, ist_leer, lade_satz
from analyse.protokoll.zeile import lies_zeile

_PUFFER = 2**18


class Auftrag(Struct, frozen=True):
    """What all parts of one conversion share."""

    ablageordner: str
    im_ordner: bool
    ganze: Verlaeufe


class Umwandler:
    def __init__(self, auftrag: Auftrag) -> None:
        nummer, self._name = tempfile.mkstemp(dir=auftrag.ablageordner)
        self._ablage: IO[bytes] = os.fdopen(nummer, "wb", _PUFFER)
        self._auftrag, self._laenge, self.verzeichnis = auftrag, 0, Verzeichnis()
        self._wartende: list[tuple[Fremdfund, Verweis]] = []
        self._beilagen: dict[tuple[str, str], Beilage] = {}

    def __enter__(self) -> "Umwandler":
        return self

    def __exit__(self, *_: object) -> None:
        self._arbeite_auf()
        self._ablage.close()

    def _lege_ab(self, text: bytes, satz: Verweis, **weiteres: Any) -> None:
        """`satz` tells only where its record is from."""
        verweis = replace(satz, ablage=self._name, von=self._laenge, laenge=len(text), **weiteres)
        self.verzeichnis.verweise.append(verweis)
        self._laenge += self._ablage.write(text)

    def _nimm_zeile(self, werte: dict[str, Any], satz: Verweis, runde: Rundenangabe | None) -> None:
        if self._auftrag.im_ordner:
            werte.pop("lauf", None)
            if tag := werte.pop("tag", None):
                self.verzeichnis.tags[str(tag)] = None
            if not runde and (satz.format is None or FORMATE[satz.format].abgeschlossen):
                datei = {"datei": f"{kennzahl(satz.datei):x}"}
                werte["umfeld"] = objekt_in(als_roh(werte.get("umfeld"))) | datei
        self._lege_ab(schreibe(werte), satz, runde=runde)

    def _nimm_fund(self, fund: Fremdfund, satz: Verweis) -> None:
        if isinstance(fund, Span):
            self.verzeichnis.spans[fund.kennung] = fund
            return
        if isinstance(fund, Haelfte):
            self._lege_ab(schreibe(fund.wert), satz, schluessel=fund.schluessel)
            return
        satz = replace(satz, nummer=fund.eintrag or satz.nummer, ist_eintrag=bool(fund.eintrag))
        if isinstance(fund, Schaden):
            self._lege_ab(ersatzzeile(fund.grund), satz)
            return
        if isinstance(fund, Fremdantwort) and fund.kennung:
            satz.luecke = fund.luecke
        else:
            self.verzeichnis.luecken.setdefault(satz.format or 0, {})[fund.luecke] = None
        if isinstance(fund, Fremdantwort):
            satz.rang, satz.kennung = fund.beginn or fund.rang, fund.kennung
            satz.ohne_inhalt, satz.vom_sdk = bool(fund.werte.get("ohne_inhalt")), fund.vom_sdk
            satz.dauer_s = (fund.kennung and fund.werte.get("dauer_s")) or 0
        try:
            for werte in zeilen_aus(fund, self._auftrag.ganze):
                self._nimm_zeile(werte, satz, rundenangabe(werte) if werte["angegeben"] else None)
        except FORMFEHLER as fehler:
            self._lege_ab(ersatzzeile(schaden_durch(fehler).grund), satz, kennung=None)

    def _arbeite_auf(self) -> None:
        wartende, self._wartende = self._wartende, []
        for fund, satz in wartende:
            self._nimm_fund(fund, satz)

    def _merke(self, fund: Fremdfund, satz: Verweis) -> None:
        """Small finds are read and then converted in batches, as lines are judged."""
        self._wartende.append((fund, satz))
        if len(self._wartende) >= STAPEL or isinstance(fund, Fremdgespraech):
            self._arbeite_auf()

    def _nimm(self, lies: Callable[[Any], Iterable[Fremdfund]], wert: Any, satz: Verweis) -> None:
        try:
            for fund in lies(wert):
                self._merke(fund, satz)
        except FORMFEHLER as fehler:
            self._merke(schaden_durch(fehler), satz)

    def _nimm_satz(self, wert: Any, format: Fremdformat, datei: str, zeile: int) -> None:
        luecken = self.verzeichnis.luecken.setdefault(reihe := FORMATE.index(format), {})
        if not (beilage := self._beilagen.get((format.name, datei))):
            beilage = self._beilagen[format.name, datei] = format.beilage(datei)
            self.verzeichnis.beilagen.update(map(os.path.realpath, beilage.dateien))
            luecken[beilage.luecke] = None
        self._nimm(format.lies, wert | beilage.felder, Verweis(datei, zeile, format=reihe))

    def _nimm_protokollzeile(self, text: bytes, satz: Verweis) -> None:
        """It is checked here, so that no unknown record is ever copied."""
        self._arbeite_auf()
        zeile, runde = lies_zeile(text), None
        werte = rohe_felder(text) | {"tag": zeile.tag or None, "angegeben": sorted(zeile.angegeben)}
        if "runde" in zeile.angegeben:
            runde = Rundenangabe(zeile.fall, zeile.tag, zeile.kopf.id, zeile.runde, zeile.zug)
        self._nimm_zeile(werte, satz, runde)

    def nimm_zeilen(self, quelle: Quelle, bereich: range) -> None:
        for nummer, (_, roh) in enumerate(quelle.zeilen_zwischen(bereich.start, bereich.stop), 1):
            self.verzeichnis.zeilen = nummer
            try:
                if ist_leer(roh):
                    continue
                if format := format_von(wert := lade_satz(text := quelle.als_utf8(roh))):
                    self._nimm_satz(wert, format, quelle.name, nummer)
                else:
                    self._nimm_protokollzeile(text, Verweis(quelle.name, nummer))
            except Zeilenfehler as fehler:
                self._merke(Schaden(str(fehler)), Verweis(quelle.name, nummer))

    def nimm_am_stueck(self, quelle: Quelle) -> None:
        for wert in saetze_am_stueck(quelle):
            if format := format_von(wert):
                self._nimm_satz(wert, format, quelle.name, 1)

    def nimm_haelften(self, teile: list[Verweis]) -> None:
        """They have one key in one format."""
        satz = Verweis(teile[-1].datei, teile[-1].nummer, format=teile[-1].format)
        self._nimm(FORMATE[satz.format or 0].verbinde, list(map(lade, texte_von(teile))), satz)

    def nimm_datei(self, datei: str) -> None:
        """One of a folder. Only a file that is known to be a log can be a damaged one."""
        bisher, ist_log = len(self.verzeichnis.verweise), False
        try:
            with oeffne(datei) as quelle:
                if ist_log := ist_am_stueck(quelle):
                    self.nimm_am_stueck(quelle)
                elif ist_log := erster_bekannter_satz(quelle) is not None:
                    self.nimm_zeilen(quelle, range(quelle.groesse))
                elif beginnt_wie_ein_log(datei):
                    self.nimm_zeilen(quelle, range(1))
                self.verzeichnis.warnungen += quelle.warnungen if ist_log else ()
        except Eingabefehler as fehler:
            if ist_log or beginnt_wie_ein_log(datei):
                self._merke(Schaden(str(fehler).removeprefix(datei)[2:]), Verweis(datei, 1))
        self._arbeite_auf()
        if len(self.verzeichnis.verweise) == bisher:
            self.verzeichnis.leere_dateien.append(datei)


def wandle_abschnitt(auftrag: Auftrag, quelle: Quelle, bereich: range | None) -> Verzeichnis:
    """Without a range, the file is one piece."""
    with Umwandler(auftrag) as umwandler:
        if bereich is None:
            umwandler.nimm_am_stueck(quelle)
        else:
            umwandler.nimm_zeilen(quelle, bereich)
    return umwandler.verzeichnis


def wandle_dateien(auftrag: Auftrag, dateien: list[str]) -> Verzeichnis:
    with Umwandler(auftrag) as umwandler:
        for datei in dateien:
            umwandler.nimm_datei(datei)
    return umwandler.verzeichnis
