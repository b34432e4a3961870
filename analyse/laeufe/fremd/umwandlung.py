"""Turns files, or a section of one, into lines in a scratch file. A worker does nothing else."""

import os
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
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
from analyse.importe.nachbarn import Saetze, saetze_von, schaden_an
from analyse.importe.zeilen import OHNE_FRAGE, zeilen_aus
from analyse.jsonwerte import lade, schreibe
from analyse.laeufe.abschnitt import STAPEL
from analyse.laeufe.fremd.ablage import Fassung, Verweis, Verzeichnis, texte_von
from analyse.laeufe.fremd.rundenzaehler import Rundenangabe, rundenangabe
from analyse.laeufe.fremd.saetze import (
    beginnt_wie_ein_log,
    erster_bekannter_satz,
    ist_am_stueck,
    ist_zeile,
    saetze_am_stueck,
)
from analyse.protokoll.format import als_roh, objekt_in, rohe_felder
from analyse.protokoll.quelle import Quelle, dokument_in, oeffne
from analyse.protokoll.satz import Satz, ersatzzeile, ist_leer, lade_satz
from analyse.protokoll.zeile import lies_zeile

_PUFFER = 2**18


class Auftrag(Struct, frozen=True):
    """What all parts of one conversion share."""

    ablageordner: str
    ordner: str | None  # the input, if that is one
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
        if self._auftrag.ordner:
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
            if fund.datei and os.path.abspath(fund.datei) != os.path.abspath(satz.datei):
                fund = Schaden(f"{Path(fund.datei).name}, line {fund.zeile or 1}: {fund.grund}")
            self._lege_ab(ersatzzeile(fund.grund), satz, nummer=fund.zeile or satz.nummer)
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
            if isinstance(fund, Fremdgespraech) and self._auftrag.ordner:
                self._im_ordner(fund, satz, self._auftrag.ordner)
            for werte in zeilen_aus(fund, self._auftrag.ganze, self.verzeichnis.gesehenes):
                self._nimm_zeile(werte, satz, rundenangabe(werte) if werte["angegeben"] else None)
        except FORMFEHLER as fehler:
            grund = schaden_durch(fehler).grund
            self._lege_ab(ersatzzeile(grund), satz, kennung=None, fassung=None)

    def _im_ordner(self, fund: Fremdgespraech, satz: Verweis, ordner: str) -> None:
        self.verzeichnis.beilagen.update(map(os.path.realpath, fund.beilagen))
        aufrufe = sum(len(schritt.werte.get("aufrufe") or ()) for schritt in fund.schritte)
        gefragt = bool(fund.schritte[0].verlauf)
        satz.fassung = Fassung(
            fund.kennung, fund.teil, aufrufe, gefragt, fund.gesamt, fund.bereich, fund.wegmarken
        )
        if fund.agentenordner:
            self.verzeichnis.agentenordner.add(os.path.realpath(fund.agentenordner))
        # Runs are then paired by the names of their files.
        if fund.werte.get("fall") == OHNE_FRAGE:
            fund.werte["fall"] = Path(satz.datei).relative_to(ordner).with_suffix("").as_posix()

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
        if format.lies_datei:
            return self._nimm_alle(iter([Satz(zeile, wert)]), format, datei)
        luecken = self.verzeichnis.luecken.setdefault(reihe := FORMATE.index(format), {})
        if not (beilage := self._beilagen.get((format.name, datei))):
            beilage = self._beilagen[format.name, datei] = format.beilage(datei)
            self.verzeichnis.beilagen.update(map(os.path.realpath, beilage.dateien))
            luecken[beilage.luecke] = None
        self._nimm(format.lies, wert | beilage.felder, Verweis(datei, zeile, format=reihe))

    def _nimm_alle(self, saetze: Saetze, format: Fremdformat, datei: str) -> None:
        lies, pfad = format.lies_datei, Path(os.path.abspath(datei))
        assert lies
        self.verzeichnis.luecken.setdefault(reihe := FORMATE.index(format), {})
        self._nimm(lambda alle: lies(alle, pfad), saetze, Verweis(datei, 1, format=reihe))

    def _nimm_protokollzeile(self, text: bytes, satz: Verweis) -> None:
        """It is checked here, so that no unknown record is ever copied."""
        self._arbeite_auf()
        zeile, runde = lies_zeile(text), None
        werte = rohe_felder(text) | {"tag": zeile.tag or None, "angegeben": sorted(zeile.angegeben)}
        if "runde" in zeile.angegeben:
            runde = Rundenangabe(zeile.fall, zeile.tag, zeile.kopf.id, zeile.runde, not zeile.zug)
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

    def nimm_ganz(self, quelle: Quelle, erster: object) -> None:
        """`erster` is its first known record, if it is made of lines."""
        if (format := format_von(erster)) and format.lies_datei:
            self._nimm_alle(saetze_von(quelle), format, quelle.name)
        elif erster is not None:
            self.nimm_zeilen(quelle, range(quelle.groesse))
        else:
            self._nimm_am_stueck(quelle)

    def _nimm_am_stueck(self, quelle: Quelle) -> None:
        for wert in saetze_am_stueck(quelle):
            if format := format_von(wert):
                self._nimm_satz(wert, format, quelle.name, 1)

    def nimm_haelften(self, teile: list[Verweis]) -> None:
        """They have one key in one format."""
        satz = Verweis(teile[-1].datei, teile[-1].nummer, format=teile[-1].format)
        self._nimm(FORMATE[satz.format or 0].verbinde, list(map(lade, texte_von(teile))), satz)

    def _nimm_geoeffnete(self, datei: str) -> None:
        """Only a file that is known to be a log can be a damaged one."""
        ist_log = False
        try:
            with oeffne(datei) as quelle:
                erster = erster_bekannter_satz(quelle)
                if ist_log := erster is not None or ist_am_stueck(quelle):
                    self.nimm_ganz(quelle, erster)
                    self.verzeichnis.warnungen += quelle.warnungen
                elif beginnt_wie_ein_log(datei):
                    self._nimm_kaputte(quelle)
        except Eingabefehler as fehler:
            if ist_log or beginnt_wie_ein_log(datei):
                self._merke(schaden_an(datei, fehler), Verweis(datei, 1))

    def _nimm_kaputte(self, quelle: Quelle) -> None:
        if isinstance(erster := next(saetze_von(quelle), Schaden("the file is empty")), Schaden):
            self._merke(erster, Verweis(quelle.name, 1))

    def nimm_datei(self, datei: str) -> None:
        """One of a folder."""
        bisher = len(self.verzeichnis.verweise)
        if (dokument := dokument_in(datei)) is None or ist_zeile(dokument):
            self._nimm_geoeffnete(datei)
        elif format := format_von(dokument):
            self._nimm_satz(dokument, format, datei, 1)
        self._arbeite_auf()
        if len(self.verzeichnis.verweise) == bisher:
            self.verzeichnis.leere_dateien.append(datei)


def wandle_abschnitt(auftrag: Auftrag, quelle: Quelle, bereich: range | None) -> Verzeichnis:
    """Without a range, the file is one piece."""
    with Umwandler(auftrag) as umwandler:
        if bereich is None:
            umwandler.nimm_ganz(quelle, erster_bekannter_satz(quelle))
        else:
            umwandler.nimm_zeilen(quelle, bereich)
    return umwandler.verzeichnis


def wandle_dateien(auftrag: Auftrag, dateien: list[str]) -> Verzeichnis:
    with Umwandler(auftrag) as umwandler:
        for datei in dateien:
            umwandler.nimm_datei(datei)
    return umwandler.verzeichnis
