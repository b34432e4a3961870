"""The formats of case files, by the end of their names."""

import os

from analyse.erwartung.fallformate.csvfaelle import CSV as CSV
from analyse.erwartung.fallformate.format import Fallformat
from analyse.erwartung.fallformate.jsonfaelle import JSON, als_fall, in_huelle
from analyse.erwartung.fallformate.textfaelle import WIE_JSON, fragen_in
from analyse.fehler import Eingabefehler, Textfehler, warne
from analyse.protokoll.dateiname import YAML_ENDUNGEN, endung_von
from analyse.protokoll.quelle import saetze
from analyse.protokoll.satz import Satz
from analyse.protokoll.textdatei import lies_textdatei


def fallformat(datei: str) -> Fallformat:
    if endung_von(datei) in YAML_ENDUNGEN:
        # Loaded only here, since most commands never meet any.
        from analyse.erwartung.fallformate.yamlfaelle import YAML

        return YAML
    return CSV if endung_von(datei) in (".csv", ".tsv") else JSON


def _aus_json(datei: str) -> list[Satz]:
    try:
        alle = saetze(datei, darf_leer_sein=True)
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


def _aus_yaml(datei: str) -> list[Satz]:
    from analyse.erwartung.fallformate.yamlquoten import gekuerzte_texte

    alle = fallformat(datei).lies(text := lies_textdatei(datei).text)
    for zeile, rest in gekuerzte_texte(text):
        # Within a block of text, it is no comment.
        satz = next((satz for satz in reversed(alle) if satz.zeile <= zeile), None)
        if satz and f"{rest} #" not in str(satz.wert):
            warne(f"{datei}, line {zeile}: the text ends before its #, unless it is in quotes.")
    return alle


def _beginnt_wie_json(datei: str) -> bool:
    return os.path.isfile(datei) and bool(WIE_JSON.match(lies_textdatei(datei, leise=True).text))


def fallsaetze(datei: str) -> list[Satz]:
    try:
        if (format := fallformat(datei)) is CSV:
            return CSV.lies(lies_textdatei(datei).text)
        if format is not JSON:
            return _aus_yaml(datei)
        if endung_von(datei) == ".txt" and not _beginnt_wie_json(datei):
            return fragen_in(lies_textdatei(datei).text)
    except Textfehler as fehler:
        raise Eingabefehler(f"{datei}, {fehler}") from None
    return _aus_json(datei)
