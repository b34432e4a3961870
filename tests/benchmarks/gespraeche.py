"""Speed and memory of `bericht` on synthetic conversations, of 12 steps and of 120."""

import argparse
import json
import random
import sys
from pathlib import Path

from tests.benchmarks.auswerten import SCHLEIFE
from tests.benchmarks.erzeuger import AUFTAKT, WERKZEUGE, WORTE
from tests.benchmarks.messung import drucke, miss, programm
from tests.drahtformate import Skizze, chat
from tests.saetze import aufruf

REGELN = ("--frei", "get_*", "--fehlschlag", "^Error")


def _zeilen(nummer, zuege, zufall):
    """Every fourth step writes, a tenth of those wrongly. Results stand only in the history."""
    aufrufe = [
        aufruf("move_event", event_id=f"t-{nummer}-{zug}", shift_min=zug)
        if zug % 4 == 2
        else aufruf("get_contact", contact_id=f"k-{nummer}-{zug}")
        for zug in range(zuege - 1)
    ]
    erwartet = {"soll_gesamt": aufrufe[2::4], "verboten": ["delete_*"], "worte": "erledigt"}
    verlauf = [
        {"role": "system", "content": AUFTAKT},
        {"role": "user", "content": f"Bitte erledige Auftrag {nummer}."},
    ]
    for zug, gerufen in enumerate([*aufrufe, None]):
        skizze = Skizze("Das ist erledigt.")
        if gerufen:
            argumente = gerufen["arguments"] | ({"x": 1} if zufall.random() < 0.1 else {})
            skizze = Skizze(aufrufe=((gerufen["name"], json.dumps(argumente)),))
        antwort = chat(skizze)
        yield {
            "format": 1,
            "fall": f"fall-{nummer:05}",
            "zug": zug,
            **erwartet,
            "dauer_s": round(zufall.lognormvariate(0.5, 0.6), 3),
            "anfrage": {"model": "m", "messages": verlauf, "tools": WERKZEUGE},
            "antwort": antwort,
        }
        ergebnis = json.dumps({"notiz": " ".join(zufall.choices(WORTE, k=12))})
        verlauf = [
            *verlauf,
            json.loads(antwort)["choices"][0]["message"],
            {"role": "tool", "tool_call_id": "c0", "content": ergebnis},
        ]


def protokoll(ordner, anzahl, zuege):
    pfad, zufall = ordner / f"gespraeche-{anzahl}-{zuege}.jsonl", random.Random(0)
    if not pfad.exists():
        with (entwurf := pfad.with_suffix(".teil")).open("w", encoding="utf-8") as datei:
            for nummer in range(anzahl):
                zeilen = _zeilen(nummer, zuege, zufall)
                datei.writelines(json.dumps(z, ensure_ascii=False) + "\n" for z in zeilen)
        entwurf.rename(pfad)
    return pfad


def main():
    leser = argparse.ArgumentParser(description=__doc__)
    leser.add_argument("ordner", type=Path, help="for the files, which take 5 GB")
    ordner = leser.parse_args().ordner
    ordner.mkdir(parents=True, exist_ok=True)
    for anzahl, zuege in ((10_000, 12), (1000, 12), (1000, 120)):
        pfad = protokoll(ordner, anzahl, zuege)
        befehle = {
            "json.loads loop": [sys.executable, "-c", SCHLEIFE, pfad],
            "bericht": programm("analyse", "bericht", pfad),
            "bericht with two rules": programm("analyse", "bericht", pfad, *REGELN),
        }
        titel = f"{anzahl:,} conversations of {zuege} steps, {pfad.stat().st_size / 1e6:,.0f} MB"
        drucke(titel, miss(befehle), "json.loads loop")


if __name__ == "__main__":
    main()
