"""What `bericht` takes on folders of coding agents' logs: 500 conversations of 40 steps each.

They are synthetic. Their texts are pieces of Python's standard library.
"""

import argparse
import random
import sys
import sysconfig
from pathlib import Path

from tests import agentenlogs as logs
from tests.benchmarks.messung import drucke, miss, programm

FORMEN = {"mini_im_text": ".traj.json", "claude_code": ".jsonl", "codex": ".jsonl", "atif": ".json"}
LADE = """
import json, pathlib, sys
for pfad in pathlib.Path(sys.argv[1]).iterdir():
    for text in open(pfad) if pfad.suffix == ".jsonl" else [pfad.read_text()]:
        json.loads(text)
"""


def skripte(anzahl, zuege):
    module = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    quelltext, zufall = "".join(modul.read_text() for modul in module), random.Random(0)

    def stueck(mittel):
        von = zufall.randrange(len(quelltext))
        return quelltext[von : von + 1 + int(zufall.expovariate(1 / mittel))].replace("```", "")

    def zug():
        befehl = logs.Befehl(f"python -c {stueck(250)!r}", stueck(2600), zufall.random() < 0.08)
        befehl.code = int(befehl.code)
        return logs.Zug("I will look at this part, and then run the tests again. " * 5, [befehl])

    for n in range(anzahl):
        yield logs.Skript(f"Task {n}: {stueck(3000)}", [zug() for _ in range(zuege)], f"t{n}")


def main():
    leser = argparse.ArgumentParser(description=__doc__)
    leser.add_argument("ordner", type=Path, help="for the files, which take 400 MB")
    angaben = leser.parse_args()
    for form, endung in FORMEN.items():
        if not (ordner := angaben.ordner / form).exists():
            for skript in skripte(500, 40):
                logs.speichere(ordner / f"{skript.name}{endung}", getattr(logs, form)(skript))
        groesse = sum(pfad.stat().st_size for pfad in ordner.iterdir()) / 1e6
        befehle = {
            "json.loads": [sys.executable, "-c", LADE, str(ordner)],
            "bericht": programm("analyse", "bericht", ordner),
        }
        drucke(f"{form}, {groesse:.0f} MB", miss(befehle), "json.loads")


if __name__ == "__main__":
    main()
