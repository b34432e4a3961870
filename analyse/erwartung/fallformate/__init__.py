"""The formats of case files, by the end of their names."""

import os

from analyse.erwartung.fallformate.csvfaelle import CSV as CSV
from analyse.erwartung.fallformate.format import Fallformat
from analyse.erwartung.fallformate.jsonfaelle import JSON, als_fall, in_huelle, pruefe_schluessel
from analyse.erwartung.fallformate.textfaelle import WIE_JSON, fragen_in
from analyse.fehler import Eingabefehler, Textfehler
from analyse.protokoll.dateiname import YAML_ENDUNGEN, endung_von
from analyse.protokoll.quelle import saetze
from analyse.protokoll.satz import Satz, lade_satz
from analyse.protokoll.textdatei import lies_textdatei


def fallformat(datei: str) -> Fallformat:
    if endung_von(datei) in YAML_ENDUNGEN:
        # Loaded only here, since most commands never meet any.
        from analyse.erwartung.fallformate.yamlfaelle import YAML

        return YAML
    return CSV if endung_von(datei) in (".csv", ".tsv") else JSON


def _aus_json(datei: str) -> list[Satz]:
    def lies(zeile: bytes) -> object:
        # Within a key around their list, the cases have lines of their own to name.
        if in_huelle(wert := lade_satz(zeile)) is None or not os.path.isfile(datei):
            pruefe_schluessel(zeile.decode("utf-8-sig"))
        return wert

    try:
        alle = saetze(datei, darf_leer_sein=True, lies=lies)
    except Eingabefehler as fehler:
        if "not valid JSON" not in str(fehler) or endung_von(datei) in (".json", ".jsonl", ".txt"):
            raise
        raise Eingabefehler(f"{fehler}; for another format, name it .yaml, .csv or .txt") from None
    if len(alle) == 1 and (faelle := in_huelle(alle[0].wert)) is not None:
        # A pipe cannot be read again for the cases' own lines.
        if os.path.isfile(datei):
            return JSON.lies(lies_textdatei(datei, leise=True).text)
        alle = [Satz(alle[0].zeile, fall) for fall in faelle]
    return [Satz(satz.zeile, als_fall(satz.wert)) for satz in alle]


def _beginnt_wie_json(datei: str) -> bool:
    return os.path.isfile(datei) and bool(WIE_JSON.match(lies_textdatei(datei, leise=True).text))


def fallsaetze(datei: str) -> list[Satz]:
    try:
        if (format := fallformat(datei)) is not JSON:
            return format.lies(lies_textdatei(datei).text)
        if endung_von(datei) == ".txt" and not _beginnt_wie_json(datei):
            return fragen_in(lies_textdatei(datei).text)
        return _aus_json(datei)
    except Textfehler as fehler:
        raise Eingabefehler(f"{datei}, {fehler}") from None
