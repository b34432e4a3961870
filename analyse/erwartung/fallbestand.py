"""A file of cases that is about to be edited. An edit is read back before anything is written."""

import os
import tempfile
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from analyse.erwartung.falldatei import Fall, faelle_aus_saetzen
from analyse.erwartung.fallfelder import feldname
from analyse.erwartung.fallformate import CSV, fallformat, fallsaetze
from analyse.erwartung.fallformate.format import Bearbeitung, Fallformat, mit_feldern
from analyse.fehler import Eingabefehler
from analyse.jsonwerte import normalform
from analyse.protokoll.ausgabedatei import schreibe_datei
from analyse.protokoll.dateiname import endung_von
from analyse.protokoll.satz import Satz
from analyse.protokoll.textdatei import Textdatei, lies_textdatei

ENDUNGEN = (".yaml", ".yml", ".csv", ".tsv", ".jsonl", ".json")
# A protocol's line has a `fall` too, and must never be taken for a case and rewritten.
_ANTWORTFELDER = {"anfrage", "antwort", "roh_inhalt", "ist", "aufrufe", "messages"}
_ANFAENGE = {".tsv": "id\tfrage\n", ".json": "[\n]\n"}


class Fallbestand(Struct, frozen=True):
    """Empty where there is no file yet."""

    datei: str = ""
    saetze: list[Satz] = []
    faelle: list[Fall] = []

    def hat_zuege(self, nummer: int) -> bool:
        werte = self.saetze[nummer].wert
        return any(feldname(name) == "zuege" and wert for name, wert in werte.items())

    def _vorlage(self, ziel: Path) -> Textdatei | None:
        """The text to edit, if the result is to have the same format."""
        endungen = {endung_von(name).replace(".yml", ".yaml") for name in (self.datei, ziel.name)}
        gleich = self.datei and len(endungen) == 1
        return lies_textdatei(self.datei, leise=True) if gleich else None

    def _werte_nach(self, bearbeitung: Bearbeitung) -> list[Any]:
        werte = [satz.wert for satz in self.saetze]
        for satz, felder in bearbeitung.je_satz().items():
            werte[satz] = mit_feldern(werte[satz], felder)
        return werte + bearbeitung.neue

    def faelle_nach(self, ziel: Path, bearbeitung: Bearbeitung) -> list[Fall]:
        saetze = [Satz(n, wert) for n, wert in enumerate(self._werte_nach(bearbeitung), 1)]
        return faelle_aus_saetzen(str(ziel), saetze)

    def schreibe(self, ziel: Path, bearbeitung: Bearbeitung) -> None:
        werte, format = self._werte_nach(bearbeitung), fallformat(ziel.name)
        faelle = self.faelle_nach(ziel, bearbeitung)
        if not (vorlage := self._vorlage(ziel)):
            benannte = [{feldname(name): teil for name, teil in wert.items()} for wert in werte]
            bearbeitung = replace(bearbeitung, aenderungen=[], neue=benannte)
            vorlage = Textdatei(_ANFAENGE.get(endung_von(ziel.name), ""))
        try:
            daten = _als_bytes(format, vorlage, format.bearbeite(vorlage.text, bearbeitung))
            treu = normalform(_zurueckgelesen(format, daten)) == normalform(faelle)
        except (Eingabefehler, RecursionError):
            treu = False
        if not treu:
            raise Eingabefehler(
                f"{ziel}: nothing was written, since it would not read back as meant. An anchor "
                "or alias may tie this value to another case, or the format cannot hold it."
            )
        schreibe_datei(Path(os.path.realpath(ziel)), [daten], ueberschreiben=True, privat=False)


def _als_bytes(format: Fallformat, vorlage: Textdatei, text: str) -> bytes:
    if format is CSV and vorlage.ist_utf8 and vorlage.text.isascii() and not text.isascii():
        # Spreadsheets take a file for UTF-8 only by this mark.
        vorlage = replace(vorlage, bom=True)
    return vorlage.als_bytes(text)


def _zurueckgelesen(format: Fallformat, daten: bytes) -> list[Fall]:
    """From a file, since its encoding and its line breaks may change a text too."""
    with tempfile.TemporaryDirectory(prefix="analyse-") as ordner:
        (probe := Path(ordner, "probe")).write_bytes(daten)
        return faelle_aus_saetzen("", format.lies(lies_textdatei(str(probe), leise=True).text))


def lies_bestand(datei: str) -> Fallbestand:
    saetze = fallsaetze(datei)
    for satz in saetze:
        if isinstance(satz.wert, dict) and _ANTWORTFELDER & set(map(feldname, satz.wert)):
            raise Eingabefehler(f"{datei}, line {satz.zeile}: is a run's line, not a case")
    return Fallbestand(datei, saetze, faelle_aus_saetzen(datei, saetze))
