"""Speed and memory of `bericht` on synthetic traces and cassettes, made from the sample files."""

import argparse
import json
import re
import sys
from pathlib import Path

from tests.benchmarks.auswerten import SCHLEIFE
from tests.benchmarks.erzeuger import WERKZEUGE
from tests.benchmarks.messung import drucke, miss, programm
from tests.saetze import DATEN

PROBEN = DATEN / "fremde-logs"
YAMLSCHLEIFE = """
import sys, pathlib, yaml
for pfad in pathlib.Path(sys.argv[1]).iterdir():
    yaml.load(pfad.read_bytes(), yaml.CSafeLoader)
"""
_FRAGE = re.compile(r"(What is the|Book 2|Is it raining|Find a train from|How warm|Compare the)")


def _mit_eigenen_fragen(text, nummer):
    return _FRAGE.sub(rf"No{nummer} \1", text)


def _mit_elf_werkzeugen(zeile):
    satz = json.loads(zeile)
    for attribut in satz["resourceSpans"][0]["scopeSpans"][0]["spans"][0]["attributes"]:
        if attribut["key"] == "gen_ai.tool.definitions":
            eigene = json.loads(attribut["value"]["stringValue"])
            weitere = [w["function"] | {"type": "function"} for w in WERKZEUGE[len(eigene) :]]
            attribut["value"]["stringValue"] = json.dumps(eigene + weitere)
    return json.dumps(satz, separators=(",", ":")) + "\n"


def spur(pfad, vorlage, groesse):
    """Each copy of the sample has questions, ids and times of its own."""
    if not pfad.exists():
        with (entwurf := pfad.with_suffix(".teil")).open("w", encoding="utf-8") as datei:
            for nummer in range(groesse // len(vorlage)):
                text = _mit_eigenen_fragen(vorlage, nummer)
                text = re.sub(r'(?i)(spanId":")\w{8}', rf"\g<1>{nummer:08x}", text)
                datei.write(re.sub(r'(UnixNano":")\d{7}', rf"\g<1>{1500000 + nummer}", text))
        entwurf.rename(pfad)
    return pfad


def kassetten(ordner, anzahl):
    ordner.mkdir(exist_ok=True)
    vorlage = (PROBEN / "vcr.yaml").read_text()
    for nummer in range(anzahl):
        (ordner / f"{nummer}.yaml").write_text(_mit_eigenen_fragen(vorlage, nummer))
    return ordner


def main():
    leser = argparse.ArgumentParser(description=__doc__)
    leser.add_argument("ordner", type=Path, help="for the files, which take 3 GB")
    leser.add_argument("--mb", type=int, default=1000, help="of each trace")
    angaben = leser.parse_args()
    (ordner := angaben.ordner).mkdir(parents=True, exist_ok=True)
    genai = (PROBEN / "otel-openai.jsonl").read_text()
    vorlagen = {
        "genai-3-tools": genai,
        "genai-11-tools": "".join(map(_mit_elf_werkzeugen, genai.splitlines())),
        "pydantic-ai": (PROBEN / "otel-pydantic-ai.jsonl").read_text(),
    }
    for name, vorlage in vorlagen.items():
        pfad = spur(ordner / f"{name}-{angaben.mb}.jsonl", vorlage, angaben.mb * 10**6)
        befehle = {
            "json.loads loop": [sys.executable, "-c", SCHLEIFE, pfad],
            "bericht": programm("analyse", "bericht", pfad),
        }
        drucke(f"{name}, {pfad.stat().st_size / 1e6:,.0f} MB", miss(befehle), "json.loads loop")
    pfad = kassetten(ordner / "kassetten", 1000)
    befehle = {
        "C loader": [sys.executable, "-c", YAMLSCHLEIFE, pfad],
        "bericht": programm("analyse", "bericht", pfad),
    }
    drucke("1,000 cassettes", miss(befehle), "C loader")


if __name__ == "__main__":
    main()
