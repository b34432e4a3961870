"""How often the test of behaviour finds a change: in an unchanged agent, and in a changed one.

python -m tests.benchmarks.verhalten TAU_BENCH_FILE [TRIALS]

The agents are tau-bench's, and a synthetic one that samples its lookups, values and words.
The last line gives the test's time.
"""

import json
import random
import sys
import tempfile
import time
from pathlib import Path

import polars as pl
from msgspec.structs import replace

from analyse.auswertung.vergleich.fallpaare import stelle_nebeneinander
from analyse.auswertung.verhalten.pruefung import verhaltenstest
from analyse.laeufe.lader import Lader
from analyse.laeufe.spalten import Summen

AUFTEILUNGEN = ((1, 1), (2, 2), (3, 1))
_WOERTER = "your booking is done the flight seat was changed and confirmed for today thanks"
_NACHSCHLAGEN = ("get_reservation_details", "search_flights", "list_airports", "calculate")


def ruft(name, ergebnis="ok", /, **argumente):
    funktion = {"name": name, "arguments": json.dumps(argumente)}
    return [
        {"role": "assistant", "tool_calls": [{"id": "c", "function": funktion}]},
        {"role": "tool", "tool_call_id": "c", "content": ergebnis},
    ]


def synthetische_runde(zufall, fall):
    neigung = random.Random(fall)
    nachrichten = [{"role": "user", "content": f"Task {fall}"}]
    if zufall.random() < 0.8:
        nachrichten += ruft("get_user_details", user=fall)
    for name in _NACHSCHLAGEN:
        chance = neigung.random()
        while zufall.random() < chance * 0.7:
            nachrichten += ruft(name, str(zufall.random()), query=zufall.randrange(99))
    if zufall.random() < neigung.random():
        nachrichten += ruft("book", cabin=zufall.choice(["economy", "business"]), user=fall)
    worte = " ".join(zufall.sample(_WOERTER.split(), 6))
    return [*nachrichten, {"role": "assistant", "content": worte}]


def mit_schreiben(nachrichten):
    return [*nachrichten[:1], *ruft("close_account", reason="asked"), *nachrichten[1:]]


def mit_absage(nachrichten):
    return [nachrichten[0], {"role": "assistant", "content": "Sorry, I cannot help with that."}]


def ohne_nachschlagen(nachrichten):
    stellen = [
        n for n, m in enumerate(nachrichten) if "get_user_details" in str(m.get("tool_calls"))
    ]
    return [m for n, m in enumerate(nachrichten) if n not in stellen and n - 1 not in stellen]


# Each with the share of rounds that it meets.
AENDERUNGEN = {mit_schreiben: 0.2, mit_absage: 0.2, ohne_nachschlagen: 0.5}


def synthetisch(faelle=50, runden=8):
    zufall = random.Random(0)
    return [[synthetische_runde(zufall, fall) for _ in range(runden)] for fall in range(faelle)]


def tau_bench(datei):
    faelle = {}
    for satz in json.loads(Path(datei).read_text()):
        nachrichten = [n for n in satz["traj"] if n["role"] != "system"]
        faelle.setdefault(satz["task_id"], []).append(nachrichten)
    return list(faelle.values())


def _auswahl(lauf, runden):
    """Read once, a run serves many comparisons."""
    runden = pl.DataFrame(runden, ["fall", "runde"], orient="row")

    def gewaehlte(tabelle):
        return tabelle.join(runden, on=runden.columns, how="semi", maintain_order="left")

    teil = replace(lauf, antworten=gewaehlte(lauf.antworten))
    vars(teil).update(gespraeche=gewaehlte(lauf.gespraeche), runden=gewaehlte(lauf.runden))
    return teil


def vergleiche(faelle, ordner, versuche, alte=2, neue=2, aenderung=None):
    """Each time, every case's rounds are dealt at random to two runs."""
    anzahl, zufall = len(faelle[0]), random.Random(f"{alte} {neue}")
    saetze = (
        {"id": fall, "runde": nummer, "aufgabe": "the same", "messages": nachrichten}
        for fall, runden in enumerate(faelle)
        for nummer, nachrichten in enumerate([*runden, *map(aenderung, runden * bool(aenderung))])
    )
    (datei := Path(ordner, "vorrat.jsonl")).write_text("\n".join(map(json.dumps, saetze)))
    with Lader() as lader:
        vorrat = lader.lauf(str(datei), zusatz=Summen)
        for _ in range(versuche):
            a, b = [], []
            for fall in map(str, range(len(faelle))):
                gezogene = zufall.sample(range(anzahl), alte + neue)
                a += ((fall, nummer) for nummer in gezogene[:alte])
                for nummer in gezogene[alte:]:
                    b.append(
                        (fall, nummer + anzahl * (zufall.random() < AENDERUNGEN.get(aenderung, 0)))
                    )
            alt, neu = _auswahl(vorrat, a), _auswahl(vorrat, b)
            yield verhaltenstest(alt, neu, stelle_nebeneinander(alt.faelle, neu.faelle))


def main(tau, versuche=1000):
    # The file may have only 25 of the tasks. Each copy of one is dealt by itself.
    echte = tau_bench(tau)
    with tempfile.TemporaryDirectory() as ordner:
        for name, faelle in (("tau-bench", echte), ("synthetic", synthetisch())):
            for alte, neue in AUFTEILUNGEN:
                tests = vergleiche(faelle, ordner, int(versuche), alte, neue)
                alarme = sum(test.signifikant for test in tests)
                print(f"{name}, {alte} against {neue}: {alarme} false alarms in {versuche}")
            for aenderung in AENDERUNGEN:
                tests = vergleiche((faelle * 2)[:50], ordner, 100, aenderung=aenderung)
                funde = sum(test.signifikant for test in tests)
                print(f"{name}, {aenderung.__name__}: found in {funde} of 100", flush=True)
        tests = vergleiche(synthetisch(1000, 10), ordner, 6, 5, 5, mit_schreiben)
        # The first test also reads the file.
        zeiten = [time.perf_counter() for _ in tests]
        print(f"1,000 cases of 5 rounds: {(zeiten[-1] - zeiten[0]) / 5:.2f} s")


if __name__ == "__main__":
    main(*sys.argv[1:])
