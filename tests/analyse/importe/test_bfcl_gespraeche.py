"""BFCL's multi-turn results, which every command takes as they are."""

import json
import os
from pathlib import Path

import pytest

import analyse as api

pytestmark = pytest.mark.filterwarnings("ignore")

ECHTE = Path(os.environ.get("AGENTEN_DATEN", ""), "bfcl-multi-turn").resolve()
mit_daten = pytest.mark.skipif("AGENTEN_DATEN" not in os.environ, reason="AGENTEN_DATEN is not set")
ERGEBNISSE, SCORES = (f"BFCL_v4_multi_turn_base_{art}.json" for art in ("result", "score"))
LS, KAPUTT = [{"ls": '{"a": true}'}], [{"ls": '{"a": tr'}]


def schritt(antwort, *ergebnisse, meldung="Successfully decoded model response."):
    werkzeuge = [{"role": "tool", "content": text} for text in ergebnisse]
    log = {"role": "handler_log", "content": meldung}
    return [{"role": "assistant", "content": antwort}, *werkzeuge, log]


def eintrag(nummer, *zuege):
    log = [[{"role": "state_info", "content": {}}]]
    for n, zug in enumerate(zuege):
        frage = {"begin_of_turn_query": [{"role": "user", "content": f"Frage {n}"}]}
        log.append(frage | {f"step_{k}": s for k, s in enumerate(zug)})
    return {
        "id": f"multi_turn_base_{nummer}",
        "result": [[s[0]["content"] for s in zug] for zug in zuege],
        "input_token_count": [[100] * len(zug) for zug in zuege],
        "output_token_count": [[7] * len(zug) for zug in zuege],
        "latency": [[0.5] * len(zug) for zug in zuege],
        "inference_log": log,
    }


EINTRAEGE = [
    eintrag(0, [schritt(LS * 2, "a.txt", "b.txt"), schritt([])], [schritt([])]),
    eintrag(1, [schritt("[ls(a=True)]", "a.txt"), schritt("Da.")], [schritt(KAPUTT)]),
    eintrag(2, [schritt(LS, "a.txt", meldung="Model has been forced to quit after 20 steps.")]),
    {"id": "multi_turn_base_3", "result": "Error during inference: 429"},
]


def schreibe(ordner, scoreordner=None, gescheiterte=(1, 2, 3), summe=(1, 4)):
    scores = [{"accuracy": 0.25, "correct_count": summe[0], "total_count": summe[1]}]
    scores += (
        {"id": f"multi_turn_base_{n}", "valid": False, "error": {"error_type": "multi_turn:x"}}
        for n in gescheiterte
    )
    for pfad, saetze in (
        (Path(ordner, ERGEBNISSE), EINTRAEGE),
        (
            Path(scoreordner or ordner, SCORES),
            scores,
        ),
    ):
        pfad.parent.mkdir(parents=True, exist_ok=True)
        pfad.write_text("\n".join(map(json.dumps, saetze)))
    return ordner


def veroeffentlicht(lauf):
    return api.lies_lauf(lauf, je="runde")["veroeffentlicht"].to_list()


def test_a_conversation_is_one_round_whose_closing_words_are_unknown(analyse):
    spalten = "zug", "frage", "befund", "schritte_ist", "roh_inhalt", "tokens_aus", "dauer_s"
    assert api.lies_lauf(schreibe("a")).select(spalten).rows()[:6] == [
        (0, "Frage 0", "ohne_soll", 2, None, 7, 0.5),
        (1, "Frage 0", "ohne_soll", 0, None, 7, 0.5),
        (2, "Frage 1", "ohne_soll", 0, None, 7, 0.5),
        (0, "Frage 0", "ohne_soll", 1, "[ls(a=True)]", 7, 0.5),
        (1, "Frage 0", "ohne_soll", 0, "Da.", 7, 0.5),
        (2, "Frage 1", "formatfehler", 0, None, 7, 0.5),
    ]
    befunde = api.lies_lauf("a", je="runde")["befund"].to_list()
    assert befunde == ["gelungen", "formatfehler", "zu_lang", "anfragefehler"]
    gezeigt = analyse("zeige", "a", "multi_turn_base_0")
    assert "b.txt" in gezeigt.out
    assert "hold no exchange" not in gezeigt.err


def test_a_question_after_a_broken_call_is_the_users(vergleich):
    alt, neu = (eintrag(0, [schritt(a)], [schritt([])], [schritt([])]) for a in (KAPUTT, []))
    assert vergleich([alt], [neu])["andere_frage"] == []


@pytest.mark.parametrize(("neue_frage", "andere"), [("Nimm", 0), ("Vergiss", 1)])
def test_a_password_that_only_one_run_used_changes_no_question(neue_frage, andere, vergleich):
    anmeldung = schritt([{"login": '{"password": "Geheim123"}'}], "ok")
    alt, neu = (
        json.loads(json.dumps(eintrag(0, zug)).replace("Frage 0", f"{frage} Geheim123"))
        for frage, zug in (("Nimm", [anmeldung, schritt([])]), (neue_frage, [schritt([])]))
    )
    assert len(vergleich([alt], [neu])["andere_frage"]) == andere


def test_the_score_file_is_found_in_both_layouts():
    schreibe("result/m/multi_turn", "score/m/multi_turn")
    for lauf in schreibe("a"), f"a/{ERGEBNISSE}", "result/m":
        assert veroeffentlicht(lauf) == [True, False, False, False]
    assert veroeffentlicht(schreibe("b", "anderswo")) == [None] * 4


@pytest.mark.parametrize(
    ("scores", "grund"),
    [
        ({"gescheiterte": [1]}, "lists 1 of its 3 failures"),
        ({"summe": (0, 3)}, "scores 3 of 4 results"),
        ({"summe": (None, 4)}, "not in its format's layout"),
    ],
)
def test_a_score_file_that_is_not_whole_passes_nothing(scores, grund, analyse):
    assert grund in analyse("bericht", schreibe("a", **scores)).err
    assert veroeffentlicht("a") == [None] * 4


@pytest.mark.parametrize("feld", ["model_result_raw", "model_result"])
def test_nor_does_one_of_results_that_were_generated_again(feld, analyse):
    scores = Path(schreibe("a"), SCORES)
    summe, erste, *rest = map(json.loads, scores.read_text().splitlines())
    for bewertet, erwartet in (EINTRAEGE[1]["result"], True), ([[LS]], None):
        scores.write_text("\n".join(map(json.dumps, [summe, erste | {feld: bewertet}, *rest])))
        assert veroeffentlicht("a")[0] is erwartet
    assert "scores another result of multi_turn_base_1" in analyse("bericht", "a").err


def test_files_of_one_name_go_by_their_folders(analyse):
    dateien = [f"{schreibe(f'result/{name}/multi_turn')}/{ERGEBNISSE}" for name in ("alt", "neu")]
    laeufe = analyse("bericht", *dateien, "--format", "json").json["laeufe"]
    assert [lauf["name"] for lauf in laeufe] == ["alt", "neu"]


@mit_daten
@pytest.mark.parametrize(
    ("lauf", "zahlen"),
    [("main", (2178, 1484, 25, 100)), ("harmony-fixes", (2129, 1399, 0, 124))],
)
def test_the_counts_of_real_runs(lauf, zahlen):
    antworten = api.lies_lauf(ECHTE / lauf)
    kaputte = (antworten["befund"] == "formatfehler").sum()
    gelungene = sum(veroeffentlicht(ECHTE / lauf))
    aufrufe = antworten["schritte_ist"].sum() + kaputte
    assert (antworten.height, aufrufe, kaputte, gelungene) == zahlen


@mit_daten
@pytest.mark.parametrize(
    ("alt", "neu", "zahlen"),
    [
        ("main", "harmony-fixes", (200, 39, 15, 0.0015)),
        ("harmony-fixes", "harmony-fixes-2", (200, 15, 15, 1)),
    ],
)
def test_real_runs_compare_by_their_outcomes(alt, neu, zahlen):
    v = api.vergleiche(ECHTE / alt, ECHTE / neu)
    paar = v.gepaart
    assert (paar.faelle, paar.verbessert, paar.verschlechtert, round(v.p_wert, 4)) == zahlen
    assert (v.luecken.zuege, v.maengel) == ([], [])
