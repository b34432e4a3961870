"""The formats of case files, by the end of their names."""

from pathlib import Path

from analyse.erwartung.fallformate.csvfaelle import CSV as CSV
from analyse.erwartung.fallformate.format import Fallformat
from analyse.erwartung.fallformate.jsonfaelle import JSON
from analyse.fehler import Eingabefehler, Textfehler
from analyse.protokoll.quelle import saetze
from analyse.protokoll.satz import Satz
from analyse.protokoll.textdatei import lies_textdatei


def endung_von(datei: str) -> str:
    return Path(datei.lower().removesuffix(".gz").removesuffix(".zst")).suffix


def fallformat(datei: str) -> Fallformat:
    if endung_von(datei) in (".yaml", ".yml"):
        # Loaded only here, since most commands never meet any.
        from analyse.erwartung.fallformate.yamlfaelle import YAML

        return YAML
    return CSV if endung_von(datei) in (".csv", ".tsv") else JSON


def fallsaetze(datei: str) -> list[Satz]:
    if (format := fallformat(datei)) is JSON:
        return saetze(datei, darf_leer_sein=True)
    try:
        return format.lies(lies_textdatei(datei).text)
    except Textfehler as fehler:
        raise Eingabefehler(f"{datei}, {fehler}") from None
