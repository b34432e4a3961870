"""What a turn costs `bericht` in short and in long conversations that a log holds whole.

Both files of a kind have as many turns in all, and the time to start is subtracted.
"""

import argparse
import json
from pathlib import Path

from tests.benchmarks.erzeuger import WERKZEUGE
from tests.benchmarks.messung import miss, programm

LAENGEN = (30, 300)
NAME = WERKZEUGE[0]["function"]["name"]
ERGEBNIS = json.dumps(
    {"treffer": [{"nr": n, "text": "Ein Eintrag im Kalender"} for n in range(10)]}
)


def nachrichten(nummer, zuege):
    """Two calls and an answer for each message of the user."""
    yield {"role": "system", "content": "Du hilfst im Büro. " * 50}
    for zug in range(zuege):
        if zug % 3 == 0:
            yield {"role": "user", "content": f"Auftrag {nummer}, Teil {zug}: Was steht an?"}
        if zug % 3 == 2:
            yield {"role": "assistant", "content": "Das ist erledigt."}
            continue
        funktion = {"name": NAME, "arguments": json.dumps({"nr": zug})}
        yield {"role": "assistant", "tool_calls": [{"id": f"c{zug}", "function": funktion}]}
        yield {"role": "tool", "tool_call_id": f"c{zug}", "content": ERGEBNIS}


def ohne_id(nummer, zuege):
    return {"messages": list(nachrichten(nummer, zuege)), "tools": WERKZEUGE}


def mit_id(nummer, zuege):
    return ohne_id(nummer, zuege) | {"id": nummer, "soll_gesamt": [], "verboten": "loesche*"}


def tau_bench(nummer, zuege):
    kopf = {"task_id": nummer, "reward": 1, "info": {"task": {"actions": []}}}
    return kopf | {"traj": list(nachrichten(nummer, zuege))}


def inspect(nummer, zuege):
    vorrat, ereignisse = list(nachrichten(nummer, zuege)), []
    for stelle, nachricht in enumerate(vorrat):
        for aufruf in nachricht.get("tool_calls", ()):
            aufruf |= {"function": NAME, "arguments": json.loads(aufruf["function"]["arguments"])}
        if nachricht["role"] == "assistant":
            ausgabe = {"output": {"choices": [{"message": nachricht}]}}
            ereignisse.append({"event": "model", "input_refs": [[0, stelle]]} | ausgabe)
        elif nachricht["role"] == "tool":
            ereignisse.append(
                {"event": "tool", "id": nachricht["tool_call_id"], "result": ERGEBNIS}
            )
    probe = {"id": nummer, "target": "[]", "events": ereignisse}
    return {"eval": {"model": "m"}, "samples": [probe | {"events_data": {"messages": vorrat}}]}


def main():
    leser = argparse.ArgumentParser(description=__doc__)
    leser.add_argument("ordner", type=Path, help="for the files, which take 150 MB")
    leser.add_argument("--zuege", type=int, default=30_000, help="in each file")
    angaben = leser.parse_args()
    angaben.ordner.mkdir(parents=True, exist_ok=True)
    print(f"{'CPU ms per turn':16}", *(f"{n:>5} turns" for n in LAENGEN))
    for art in (mit_id, ohne_id, tau_bench, inspect):
        befehle = {}
        for zuege in (1, *LAENGEN):
            saetze = (art(n, zuege) for n in range(angaben.zuege // zuege if zuege > 1 else 1))
            pfad = angaben.ordner / f"{art.__name__}-{zuege}.jsonl"
            pfad.write_text("".join(json.dumps(satz) + "\n" for satz in saetze))
            befehle[zuege] = programm("analyse", "bericht", pfad, "--kerne", 1)
        start, *messungen = miss(befehle).values()
        kurz, lang = ((m.cpu_s - start.cpu_s) * 1000 / angaben.zuege for m in messungen)
        print(f"{art.__name__:16} {kurz:11.3f} {lang:11.3f} {lang / kurz:7.2f} x", flush=True)


if __name__ == "__main__":
    main()
