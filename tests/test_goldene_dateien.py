"""Every command's JSON on the example runs, as programs rely on it.

After an intended change, `GOLD_ERNEUERN=1 pytest tests/test_goldene_dateien.py` writes the files
anew. Their diff may add fields and correct wrong results, nothing else.
"""

import hashlib
import json
import os
from pathlib import Path

import pytest

from tests.saetze import BEISPIELE, DATEN, zeilen_von

PARSER = "--parser beispiele/pfeilparser.py:lies"
BEFEHLE = {
    "bericht": "bericht beispiele/alt.jsonl beispiele/smollm2.jsonl",
    "bericht_befund": "bericht beispiele/neu.jsonl --stufe S2 --befund falsche_argumente",
    "bericht_ohne_inhalte": "bericht beispiele/alt.jsonl --stufe S1 --befund abgeschnitten "
    "--ohne-inhalte",
    "bericht_kurs": "bericht daten/kursformat.jsonl --wie-gespeichert",
    "vergleich": "vergleich beispiele/alt.jsonl beispiele/neu.jsonl --schranke fall",
    "vergleich_drei": "vergleich beispiele/neu.jsonl beispiele/alt.jsonl beispiele/smollm2.jsonl "
    "--stufe S3 --faelle beispiele/faelle.jsonl",
    "vergleich_ohne_inhalte": "vergleich daten/alt.jsonl daten/neu.jsonl --ohne-inhalte",
    "vergleich_kopien": "vergleich beispiele/pfeil_synthetisch.jsonl gelesen.jsonl",
    "zeige": "zeige beispiele/alt.jsonl s3-luecke-buchen --runde 0",
    "latenz": "latenz beispiele/alt.jsonl beispiele/neu.jsonl --nach stufe",
    "bewerte": "bewerte daten/kursformat.jsonl -o ziel.jsonl",
}
# These write files that are too large to keep, so their checksums stand in.
SCHREIBENDE = (
    "bewerte beispiele/alt.jsonl --faelle beispiele/faelle.jsonl -o alt.jsonl",
    "bewerte daten/kursformat.jsonl --werkzeuge beispiele/werkzeuge.json -o kurs.jsonl",
    "import inspect daten/inspect/roh.eval -o roh.jsonl",
    "import inspect daten/inspect/ohne_roh.eval -o ohne_roh.jsonl",
    "export beispiele/alt.jsonl daten/antworten.jsonl daten/dialekte.jsonl -o tabelle.csv",
)


@pytest.fixture(autouse=True)
def _dateien(analyse):
    Path("beispiele").symlink_to(BEISPIELE)
    Path("daten").symlink_to(DATEN)
    analyse(*f"bewerte beispiele/pfeil_synthetisch.jsonl {PARSER} -o gelesen.jsonl".split())


def _gerundet(text):
    """The last digits of a sum depend on the order of its terms."""
    return json.loads(text, parse_float=lambda zahl: float(f"{float(zahl):.10g}"))


def _pruefe(name, wert):
    pfad = DATEN / "gold" / f"{name}.json"
    if os.environ.get("GOLD_ERNEUERN"):
        pfad.write_text(json.dumps(wert, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
    assert wert == json.loads(pfad.read_bytes())


@pytest.mark.parametrize("name", BEFEHLE)
def test_the_json_is_as_pinned(name, analyse):
    _pruefe(name, _gerundet(analyse(*BEFEHLE[name].split(), "--format", "json").out))


def test_written_files_are_as_pinned(analyse):
    summen = {}
    for befehl in SCHREIBENDE:
        assert analyse(*befehl.split()).code == 0
        inhalt = (ziel := Path(befehl.split()[-1])).read_bytes()
        if ziel.suffix == ".jsonl":
            inhalt = json.dumps(zeilen_von(ziel), sort_keys=True).encode()
        summen[befehl] = hashlib.sha256(inhalt).hexdigest()
    _pruefe("dateien", summen)
