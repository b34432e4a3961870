"""BFCL's folders. An input is JSON: the layout, and the entries of each of its four files."""

import shutil

from tests.analyse.importe.test_bfcl import ERLAUBT, FUNKTION
from tests.fuzz.importe import befehl
from tests.fuzz.verformung import als_bytes, im_feld, json_in
from tests.fuzz.ziel import Ziel, ablage

_NAMEN = ["reasoning_content", "input_token_count", "output_token_count", "latency", "error_type"]
_ERGEBNISSE = [
    "[wetter.lies(ort='St. Peter', tage=1)]",
    [{"wetter_lies": '{"ort": "St. Peter"}'}],
    "Error during inference: timeout",
]


def _pruefe(daten):
    if not (eingabe := json_in(daten)) or not isinstance(eingabe["dateien"], dict):
        return
    name = "gorilla_openfunctions_v1_test_simple" if eingabe["v1"] else "BFCL_v4_simple_python"
    pfade = {
        "fragen": f"data/{name}.json",
        "antworten": f"data/possible_answer/{name}.json",
        "ergebnisse": f"result/m/{name}_result.json",
        "scores": f"score/m/{'simple' if eingabe['v1'] else name}_score.json",
    }
    shutil.rmtree(wurzel := ablage("bfcl"), ignore_errors=True)
    for art, pfad in pfade.items():
        if not isinstance(eintraege := eingabe["dateien"].get(art), list):
            return
        (wurzel / pfad).parent.mkdir(parents=True)
        (wurzel / pfad).write_bytes(b"\n".join(map(als_bytes, eintraege)))
    ordner = (wurzel / "result/m", "--daten", wurzel / "data", "--scores", wurzel / "score")
    befehl("import", "bfcl", *ordner, "--max-tokens", 9, "-o", wurzel / "einfuhr")


def _saat():
    for v1 in (False, True):
        frage = "?" if v1 else [[{"role": "user", "content": "?"}]]
        antwort = {"wetter.lies_1": ERLAUBT} if v1 else [{"wetter.lies": ERLAUBT}]
        for ergebnis in _ERGEBNISSE:
            dateien = {
                "fragen": [{"id": "s", "question": frage, "function": [FUNKTION]}],
                "antworten": [{"id": "s", "ground_truth": antwort}],
                "ergebnisse": [{"id": "s", "result": ergebnis, "output_token_count": 9}],
                "scores": [{"accuracy": 0}, {"id": "s", "error_type": "wrong_count"}],
            }
            yield als_bytes({"v1": v1, "dateien": dateien})


BFCL = Ziel(_pruefe, _saat, im_feld("dateien", _NAMEN))
