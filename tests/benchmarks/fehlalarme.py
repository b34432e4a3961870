"""How often the gates that test fail an unchanged synthetic agent whose server fails at times.

python -m tests.benchmarks.fehlalarme [COMPARISONS]
"""

import json
import math
import random
import sys
import tempfile
from collections import Counter
from pathlib import Path

from analyse.auswertung.fallzeilen import Umfang
from analyse.auswertung.vergleich.gegenueberstellung import stelle_gegenueber
from analyse.auswertung.vergleich.schranke import Anspruch, Pruefling, pruefe
from analyse.begriffe import TESTENDE, Schrankenart
from analyse.laeufe.lader import Lader
from tests.gespraeche import AUSFALL, BUCHE, ERSTATTE, FERTIG, gespraech

# Cases, rounds, and the share of requests that get HTTP 500.
GROESSEN = (
    (6, 20, 0.003),
    (20, 5, 0.003),
    (50, 3, 0.003),
    (200, 2, 0.003),
    (50, 5, 0.03),
    (50, 1, 0.003),
)
NACH_URTEILEN = (Schrankenart.SIGNIFIKANT, Schrankenart.BELEGT)
_FEHLER = {"status": 500, "antwort": '{"error": {"message": "internal"}}', "fehler": None}


def _runde(zufall, chance, fehlerquote, **felder):
    schritte = [BUCHE if zufall.random() < chance else ERSTATTE, FERTIG]
    ende = next((n for n in range(2) if zufall.random() < fehlerquote), None)
    schritte = schritte if ende is None else [*schritte[:ende], AUSFALL]
    zeilen = gespraech(*schritte, soll_gesamt=[BUCHE], **felder)
    return [zeile | _FEHLER if "fehler" in zeile else zeile for zeile in zeilen]


def gleiche_laeufe(zufall, faelle, runden, fehlerquote):
    """Two runs of one agent, which succeeds in about 70 % of its rounds of two steps."""
    chancen = [1 / (1 + math.exp(-zufall.gauss(1.5, 2))) for _ in range(faelle)]
    return [
        [
            zeile
            for runde in range(runden)
            for n, chance in enumerate(chancen)
            for zeile in _runde(zufall, chance, fehlerquote, fall=f"f{n}", runde=runde)
        ]
        for _ in range(2)
    ]


def alarme(ordner, alt, neu, arten=NACH_URTEILEN):
    """Those of these gates that fail. They must rest on the same comparison."""
    dateien = [Path(ordner, name) for name in ("alt", "neu")]
    for datei, zeilen in zip(dateien, (alt, neu), strict=True):
        datei.write_text("".join(json.dumps(z) + "\n" for z in zeilen))
    with Lader() as lader:
        paare = lader.laufpaare(list(map(str, dateien)))
        ergebnis = stelle_gegenueber(paare, Umfang(0), Anspruch(arten[0]))
        pruefling = Pruefling(*paare, *ergebnis.laeufe, *ergebnis.vergleiche)
        return [art.value for art in arten if not pruefe(Anspruch(art), [pruefling]).bestanden]


def main(vergleiche=200):
    with tempfile.TemporaryDirectory() as ordner:
        for groesse in GROESSEN:
            zufall, anzahlen = random.Random(str(groesse)), Counter({a.value: 0 for a in TESTENDE})
            for _ in range(vergleiche):
                laeufe = gleiche_laeufe(zufall, *groesse)
                anzahlen.update(alarme(ordner, *laeufe, (*NACH_URTEILEN, Schrankenart.VERHALTEN)))
            print(groesse, f"of {vergleiche}:", dict(anzahlen), flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
