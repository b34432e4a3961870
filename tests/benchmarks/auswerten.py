"""Speed and memory of the analyser on synthetic protocols."""

import argparse
import json
import sys
from pathlib import Path

from tests.benchmarks.erzeuger import protokoll, saetze
from tests.benchmarks.messung import drucke, miss, programm
from tests.saetze import BEISPIELE

SCHLEIFE = "import json, sys\nfor zeile in open(sys.argv[1], encoding='utf-8'): json.loads(zeile)"


def befehle(ordner, anzahl, voll):
    alt, neu = (protokoll(ordner, anzahl, tag, voll) for tag in ("alt", "neu"))
    return {
        "json.loads loop": [sys.executable, "-c", SCHLEIFE, alt],
        "bericht": programm("analyse", "bericht", alt),
        "bewerte": programm("analyse", "bewerte", alt, "-o", ordner / "ziel.jsonl"),
        "vergleich": programm("analyse", "vergleich", alt, neu),
    }


def start():
    vergleich = programm("analyse", "vergleich", BEISPIELE / "alt.jsonl", BEISPIELE / "neu.jsonl")
    hilfen = {f"{name} --help": programm(name, "--help") for name in ("analyse", "aufnahme")}
    drucke("Start", miss(hilfen | {"the README's comparison": vergleich}))


def reihe(ordner):
    """Runs of 500 cases, of which the last has one changed `soll`."""
    zeilen, dateien = list(saetze(500, "alt", voll=True)), []
    for nummer in range(40):
        if nummer == 39:
            zeilen[0]["soll"] = {"$beliebig": True}
        dateien.append(ordner / f"reihe-{nummer}.jsonl")
        kopf = {"tag": f"t{nummer}", "lauf": {"id": str(nummer)}}
        dateien[-1].write_text("".join(json.dumps(zeile | kopf) + "\n" for zeile in zeilen))
    alle = {f"{n} runs": programm("analyse", "vergleich", *dateien[-n:]) for n in (4, 40)}
    drucke("A series", miss(alle), "4 runs")


def main():
    leser = argparse.ArgumentParser(description=__doc__)
    leser.add_argument("ordner", type=Path, help="for the files; a million lines take 25 GB")
    optionen = leser.parse_args()
    optionen.ordner.mkdir(parents=True, exist_ok=True)
    start()
    reihe(optionen.ordner)
    for anzahl, voll in ((100_000, True), (100_000, False), (1_000_000, True)):
        alle = befehle(optionen.ordner, anzahl, voll)
        titel = f"{anzahl:,} lines of {alle['json.loads loop'][-1].stat().st_size // anzahl} bytes"
        drucke(titel, miss(alle), "json.loads loop")


if __name__ == "__main__":
    main()
