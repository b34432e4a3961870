"""What a file seems to be that is no protocol and no log, for the message that refuses it."""

import os
import re

from analyse.fehler import Eingabefehler
from analyse.geheimnisse import ohne_geheimes
from analyse.importe.nachbarn import saetze_von
from analyse.jsonwerte import als_text
from analyse.protokoll.entpacken import ZIP
from analyse.protokoll.quelle import Quelle, oeffne
from analyse.protokoll.satz import Satz

ANDERE_LOGS = (
    "docs/import.md lists the formats that are read, and under `Any other log` has an example of "
    "ten lines that turns one into transcripts."
)
_PROBE, _MAX_NAMEN, _MAX_ZEILEN = 4096, 12, 5
_NACH_ANFANG = {
    rb"SQLite format": "an SQLite database",
    rb"%PDF": "a PDF",
    rb"ARROW1|\xff{4}": "an Arrow table; save it as Parquet",
    rb"\x80[\x02-\x05]": "a Python pickle",
    rb"BZh|\xfd7zXZ|7z\xbc|(?s:.{257})ustar": "an archive; unpack it, and name the folder",
    rb"(?s:.*?)\x00": "binary data",
    rb"\W{,4}<[!?a-zA-Z]": "HTML or XML",
    rb"\W{,4}[{\[]\s*[\"'{\[]": "JSON that is not valid",
}
_KOPFZEILE = re.compile(r'"?\w[\w .-]{,40}"?(?:([,;\t])"?[\w .-]{,40}"?)+\r?\n')


def _namen(namen: list[str]) -> str:
    genannte = (als_text(name[:40]) for name in ohne_geheimes(namen[:_MAX_NAMEN]))
    return ", ".join(genannte) + (", ..." if namen[_MAX_NAMEN:] else "")


def _anschein(quelle: Quelle) -> str:
    with open(quelle.pfad, "rb") as datei:
        if (kopf := datei.read(_PROBE)).startswith(ZIP):
            return "a ZIP archive; unpack it, and name the folder"
    for _, satz in zip(range(_MAX_ZEILEN), saetze_von(quelle), strict=False):
        if isinstance(satz, Satz) and satz.wert and isinstance(satz.wert, dict):
            art = "a Parquet table with the columns" if quelle.tabelle else "JSON with the keys"
            return f"{art} {_namen(list(satz.wert))}"
    for muster, art in _NACH_ANFANG.items():
        if re.match(muster, kopf):
            return art
    if spalten := _KOPFZEILE.match(kopf.decode("utf-8-sig", "replace")):
        namen = [name.strip('" \r\n') for name in spalten[0].split(spalten[1])]
        return f"a spreadsheet, saved as CSV, with the columns {_namen(namen)}"
    return "plain text"


def zum_unbekannten(quelle: Quelle) -> str:
    return f"It seems to be {_anschein(quelle)}. {ANDERE_LOGS}"


def zum_ordner(dateien: list[str]) -> str:
    """Its largest file is the likeliest log."""
    if groesste := max(dateien, key=os.path.getsize, default=None):
        try:
            with oeffne(groesste) as quelle:
                return f"{groesste} seems to be {_anschein(quelle)}. {ANDERE_LOGS}"
        except Eingabefehler as fehler:
            return f"{fehler}."
    return ANDERE_LOGS
