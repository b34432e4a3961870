import os
from pathlib import Path

import pytest

import analyse as api
from tests.saetze import zeilen_von

BFCL = Path(os.environ.get("BFCL_DATEN", "")).resolve()
mit_bfcl = pytest.mark.skipif("BFCL_DATEN" not in os.environ, reason="BFCL_DATEN is not set")
# A few of BFCL's possible answers violate its own schemas.
pytestmark = pytest.mark.filterwarnings("ignore:.*violates the schema")

FELDER = {
    "ort": {"type": "string"},
    "tage": {"type": "integer"},
    "filter": {"type": "dict"},
    "felder": {"type": "array", "items": {"type": "string"}},
}
FUNKTION = {
    "name": "wetter.lies",
    "parameters": {"type": "dict", "properties": FELDER, "required": ["ort"]},
}
ERLAUBT = {
    "ort": ["St. Peter", ""],
    "tage": [1, ""],
    "filter": [{"art": ["Wind"], "ab": [3, ""]}, ""],
    "felder": [["Min", "Max"], ""],
}


@pytest.fixture
def importiere(analyse, datei):
    """Synthetic results in BFCL's layout, all to the same question."""

    def lauf(ergebnisse, *optionen, v1=False):
        name = "gorilla_openfunctions_v1_test_simple" if v1 else "BFCL_v4_simple_python"
        for ordner in ("data/possible_answer", "result/m/non_live", "score/m"):
            os.makedirs(ordner, exist_ok=True)
        ids = [f"s_{n}" for n in range(len(ergebnisse))]
        frage = "?" if v1 else [[{"role": "user", "content": "?"}]]
        antwort = {"wetter.lies_1": ERLAUBT} if v1 else [{"wetter.lies": ERLAUBT}]
        datei(
            f"data/{name}.json",
            [{"id": i, "question": frage, "function": FUNKTION if v1 else [FUNKTION]} for i in ids],
        )
        datei(
            f"data/possible_answer/{name}.json", [{"id": i, "ground_truth": antwort} for i in ids]
        )
        zeilen = [
            {"id": i, "result": e, "output_token_count": 9}
            for i, e in zip(ids, ergebnisse, strict=True)
        ]
        datei(f"result/m/non_live/{name}_result.json", zeilen)
        return analyse("import", "bfcl", "result/m", "--daten", "data", "-o", "p", *optionen)

    return lauf


@pytest.mark.parametrize("v1", [False, True])
def test_possible_answers_become_matchers(v1, importiere):
    befunde = {
        "[wetter.lies(ort='st peter')]": "gelungen",
        "[wetter.lies(ort='St Peter', tage=1, filter={'art': 'wind'})]": "gelungen",
        "[wetter.lies(ort='St Peter', felder=['min', 'max'])]": "gelungen",
        "[wetter.lies(ort='St. Peter', felder=[])]": "gelungen",
        "[wetter.lies(ort='St. Peter', felder=['max', 'min'])]": "falsche_argumente",
        "[wetter.lies(ort='St. Peter', filter={'ab': 3})]": "falsche_argumente",
        "[wetter.lies(ort='St. Peter', tage='')]": "falsche_argumente",
        "[wetter.lies(tage=1)]": "falsche_argumente",
        "[wetter_lies(ort='St. Peter')]": "falsches_werkzeug",
        "Error during inference: timeout": "anfragefehler",
    }
    assert importiere(list(befunde), v1=v1).code == 0
    assert [zeile["befund"] for zeile in zeilen_von("p")] == list(befunde.values())


def test_underscores_the_limit_and_unsupported_categories(importiere, datei):
    os.makedirs("result/m/multi_turn")
    datei("result/m/multi_turn/BFCL_v4_multi_turn_base_result.json", [{"id": 1}, {"id": 2}])
    aus = importiere(
        [[{"wetter_lies": '{"ort": "St. Peter"}'}], [{"wetter_lies": '{"o'}]], "--max-tokens", 9
    )
    assert [zeile["befund"] for zeile in zeilen_von("p")] == ["gelungen", "abgeschnitten"]
    assert "multi_turn_base (2)" in aus.err


def test_published_verdicts_are_stored(importiere, analyse, bericht, datei):
    os.makedirs("score/m")
    datei(
        "score/m/simple_score.json",
        [{"accuracy": 0.5}, {"id": 2, "error_type": "ast_decoder:decoder_failed"}],
    )
    importiere(
        ["[wetter.lies(ort='St. Peter')]", "```json\n[wetter.lies(ort='St. Peter')]\n```"],
        "--scores",
        "score",
        v1=True,
    )
    assert (bericht("p", "--wie-gespeichert")["gelungen"], bericht("p")["gelungen"]) == (1, 2)
    assert "s_1 formatfehler -> gelungen" in analyse("bewerte", "p", "-o", "q").fliesstext


def test_a_credential_is_not_imported(importiere):
    importiere(["[wetter.lies(ort='sk-abcdefgh0123456789xyzABCDEFGH')]"])
    assert zeilen_von("p")[0]["ist"][0]["arguments"] == {"ort": "[redacted]"}


def _oeffentlich(analyse, version, modell, *optionen):
    wurzel = BFCL / version
    pfade = (wurzel / "result" / modell, "--daten", wurzel / "data", "--scores", wurzel / "score")
    assert analyse("import", "bfcl", *pfade, "-o", modell, *optionen).code == 0
    return [zeile["gelungen"] for zeile in zeilen_von(modell)], api.lies_lauf(modell)


@mit_bfcl
@pytest.mark.parametrize(
    ("version", "modell", "veroeffentlicht", "mindestens", "geschnitten"),
    [
        ("v4", "openai_gpt-oss-120b", 947, 0.99, 0),
        ("v3", "Qwen_Qwen3-8B-FC", 1140, 0.99, 6),
        ("v3", "Salesforce_Llama-xLAM-2-8b-fc-r", 1047, 0.99, 0),
        ("v3", "meta-llama_Llama-3.1-8B-Instruct-FC", 516, 0.985, 0),
        ("v3", "meta-llama_Llama-3.1-8B-Instruct", 982, 0.985, 0),
    ],
)
def test_agreement_with_published_verdicts(
    version, modell, veroeffentlicht, mindestens, geschnitten, analyse
):
    ihre, tabelle = _oeffentlich(analyse, version, modell, "--max-tokens", 4096)
    assert sum(ihre) == veroeffentlicht
    assert (
        sum(a == b for a, b in zip(ihre, tabelle["gelungen"], strict=True)) / len(ihre)
        >= mindestens
    )
    assert (tabelle["befund"] == "abgeschnitten").sum() == geschnitten


@mit_bfcl
def test_fenced_calls_are_recovered(analyse):
    ihre, tabelle = _oeffentlich(analyse, "v1", "gpt-4o-2024-08-06")
    assert (sum(ihre), len(ihre), tabelle["gelungen"].sum() >= 1100) == (360, 1240, True)


@mit_bfcl
def test_the_two_llama_runs(analyse):
    modelle = ["meta-llama_Llama-3.1-8B-Instruct-FC", "meta-llama_Llama-3.1-8B-Instruct"]
    for modell in modelle:
        _oeffentlich(analyse, "v3", modell)
    gepaart = api.vergleiche(*modelle).gepaart
    assert (480 <= gepaart.verbessert <= 520, 30 <= gepaart.verschlechtert <= 40) == (True, True)
