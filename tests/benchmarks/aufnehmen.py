"""The recorder's CPU and throughput, and the proxy's delay, against a local stand-in server."""

import http.client
import json
import re
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from tests.attrappe import RICHTIG, Attrappe, Erwiderung
from tests.benchmarks.erzeuger import WERKZEUGE
from tests.benchmarks.messung import miss_einmal, programm
from tests.drahtformate import chat
from tests.saetze import BEISPIELE

ANFRAGEN, PARALLEL, ANTWORTZEIT_S = 3200, 32, 0.2


def lauf(ordner, modell, *optionen):
    faelle = ordner / "faelle.jsonl"
    faelle.write_text(
        "".join(json.dumps({"id": n, "frage": f"{n}?", "soll": []}) + "\n" for n in range(ANFRAGEN))
    )
    eingaben = (
        faelle,
        "--werkzeuge",
        BEISPIELE / "werkzeuge.json",
        "--url",
        modell.url,
        "--modell",
        "m",
    )
    ausgabe = ("-o", ordner / "p.jsonl", "--parallel", PARALLEL)
    messung = miss_einmal(programm("aufnahme", "lauf", *eingaben, *ausgabe, *optionen))
    ideal = ANFRAGEN / PARALLEL * ANTWORTZEIT_S
    print(
        f"lauf {' '.join(optionen):8}{1000 * messung.cpu_s / ANFRAGEN:.2f} ms CPU per request, "
        f"{100 * ideal / messung.wand_s:.0f} % of the ideal throughput (start-up included)"
    )


def median_ms(ursprung, strom):
    koerper = json.dumps(
        {"messages": [{"role": "user", "content": "?"}], "tools": WERKZEUGE, "stream": strom}
    )
    verbindung, zeiten = http.client.HTTPConnection(ursprung.removeprefix("http://")), []
    for _ in range(1000):
        start = time.perf_counter()
        verbindung.request("POST", "/v1/chat/completions", koerper.encode())
        verbindung.getresponse().read()
        zeiten.append(1000 * (time.perf_counter() - start))
    return statistics.median(zeiten)


def proxy(ordner, modell):
    befehl = programm(
        "aufnahme", "proxy", "--url", modell.url, "--port", 0, "-o", ordner / "q.jsonl"
    )
    with subprocess.Popen(
        befehl, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    ) as prozess:
        adresse = re.search(r"http://[\d.:]+", prozess.stderr.readline())[0]
        for strom in (False, True):
            mehr = median_ms(adresse, strom) - median_ms(modell.ursprung, strom)
            print(f"proxy, {'streamed' if strom else 'plain'}: adds {mehr:.2f} ms at the median")
        prozess.terminate()


def main():
    with tempfile.TemporaryDirectory() as name, Attrappe() as modell:
        proxy(Path(name), modell)
        for optionen in ((), ("--strom",)):
            modell.sonst = Erwiderung(chat(RICHTIG, bool(optionen)), warten=ANTWORTZEIT_S)
            lauf(Path(name), modell, *optionen)


if __name__ == "__main__":
    main()
