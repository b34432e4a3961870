"""Transcripts and tau-bench's results, which every command takes as they are."""

import json
import os
from pathlib import Path

import pytest

import analyse as api
from analyse.protokoll.fallkennung import fallkennung
from tests.gespraeche import BUCHE, ERSTATTE, FERTIG, LIES, Mit, Nutzer, gespraech, transkript
from tests.saetze import zeilen_von

pytestmark = pytest.mark.filterwarnings("ignore")

TAU = Path(os.environ.get("TAU_DATEN", ""), "gpt-4o-airline.json").resolve()
NACHFRAGEN = ["get_*", "search_*", "list_*", "calculate", "think", "transfer_to_human_agents"]
CHAT = (LIES, "Welche?", Nutzer("Die 1."), Mit([ERSTATTE, BUCHE], ["Error", "ok"]), FERTIG)


def runden(datei, *spalten, **optionen):
    return api.lies_lauf(datei, je="runde", **optionen).select(*spalten).rows()


@pytest.mark.parametrize("feld", ["id", "ID", "conversation_id", "dialogId", "ticket_id"])
def test_a_transcript_with_an_id_is_one_round(feld, datei):
    saetze = [transkript(*schritte, user_id="u", **{feld: 7}) for schritte in (CHAT, [FERTIG])]
    faelle = datei("faelle", [{"id": 7, "soll_gesamt": [BUCHE]}])
    regeln = {"faelle": faelle, "frei": "lies", "fehlschlag": "^Error"}
    assert runden(datei("t", saetze), "fall", "runde", "zuege", "befund", **regeln) == [
        ("7", 0, 4, "gelungen"),
        ("7", 1, 1, "aufruf_fehlt"),
    ]


def test_one_without_an_id_pairs_with_the_proxys_recording(vergleich):
    aufgenommen = gespraech(BUCHE, FERTIG, fall=fallkennung(["Buche Nummer 1."]))
    v = vergleich(aufgenommen, [transkript(ERSTATTE, FERTIG)])
    assert (v["nur_alt"], v["nur_neu"], len(v["andere_aufrufe"])) == ([], [], 1)


@pytest.mark.parametrize(
    ("sauber", "getippt"), [('"assistant"', '" Assistant"'), ("tool_calls", "toolCalls")]
)
def test_another_spelling_hides_no_call(sauber, getippt):
    satz = transkript(ERSTATTE, FERTIG, verboten="erstatte")
    Path("t").write_text(json.dumps(satz).replace(sauber, getippt, 1))
    assert runden("t", "befund", "zuege") == [("aufruf_zuviel", 2)]


def test_a_records_own_expectation_is_never_passed_over(analyse, datei):
    saetze = [
        transkript(BUCHE, id="a", soll=[ERSTATTE]),
        transkript(BUCHE, FERTIG, id="b", soll=[BUCHE]),
        transkript(ERSTATTE, FERTIG, id="c", verbotten="erstatte"),
    ]
    aus = analyse("bericht", datei("t", saetze), "--format", "json")
    assert aus.json["laeufe"][0]["befunde"] == {"falsches_werkzeug": 1}
    assert ("takes `soll_gesamt`" in aus.err, "is `verbotten` meant" in aus.err) == (True, True)


@pytest.mark.parametrize("zweite", ["Buche Nummer 1.", "Hallo."])
def test_an_id_that_different_questions_share_gets_a_warning(zweite, analyse, datei):
    saetze = [transkript(FERTIG, prompt_id=1), transkript(FERTIG, prompt_id=1)]
    saetze[1]["messages"][0]["content"] = zweite
    assert ("different questions" in analyse("bericht", datei("t", saetze)).err) == (
        zweite == "Hallo."
    )


def test_anthropics_blocks_are_calls_and_results(datei):
    nachrichten = [
        {"role": "user", "content": "Buche."},
        {
            "role": "assistant",
            "content": [{"type": "tool_use", "id": "t", "name": "buche", "input": {"nr": 1}}],
        },
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "t", "content": "No"}]},
        {"role": "assistant", "content": [{"type": "text", "text": FERTIG}]},
    ]
    name = datei("t", [{"messages": nachrichten, "soll_gesamt": [BUCHE], "worte": "erledigt"}])
    assert runden(name, "befund") == [("gelungen",)]
    assert runden(name, "befund", fehlschlag="No") == [("aufruf_fehlt",)]


@pytest.mark.parametrize(
    "ergebnis",
    [
        {"role": "tool", "tool_call_id": "b", "content": "No", "is_error": True},
        {"role": "tool", "tool_call_id": "b", "content": "No", "status": "error"},
        {
            "role": "user",
            "content": [
                {"type": "tool_result", "tool_use_id": "b", "content": "No", "is_error": True}
            ],
        },
    ],
)
def test_a_flagged_result_keeps_its_text_and_flag(ergebnis, analyse, datei):
    aufrufe = [{"id": name, "function": {"name": name, "arguments": "{}"}} for name in "ab"]
    nachrichten = [
        {"role": "user", "content": "Los"},
        {"role": "assistant", "tool_calls": aufrufe},
        {"role": "tool", "tool_call_id": "a", "content": "ok", "status": "success"},
        ergebnis,
        {"role": "assistant", "content": FERTIG},
    ]
    analyse("bewerte", datei("t", [{"messages": nachrichten}]), "-o", "p")
    assert [(z.get("ergebnisse"), z.get("ergebnisfehler")) for z in zeilen_von("p")] == [
        (["ok", "No"], [False, True]),
        (None, None),
    ]


@pytest.mark.parametrize(
    ("nachrichten", "grund"),
    [
        ([{"role": "user", "content": "?"}], "no message of the role assistant"),
        ([{"role": "planner", "content": "{}"}], 'the role "planner" is none of'),
        (["Hallo"], "a message with a `role`"),
        ([{"role": "assistant", "tool_calls": [5]}], "`tool_calls` must be a list of calls"),
        ([{"role": "assistant", "content": [{"toolUse": {}}]}], "unknown part"),
    ],
)
def test_a_damaged_record_is_named_by_its_own_line(nachrichten, grund, analyse, datei):
    saetze = [transkript(*CHAT, id="a"), {"id": "b", "messages": nachrichten}]
    aus = analyse("bericht", datei("t", saetze), "--format", "json")
    assert "t, line 2: skipped" in aus.err
    assert grund in aus.err
    assert aus.json["laeufe"][0]["uebersprungen"] == 1


def test_bewerte_makes_a_protocol_of_it_without_credentials(analyse, datei):
    ergebnis = json.dumps({"access_token": "tok-4f9a8b7c6d5e"})
    analyse("bewerte", datei("t", [transkript(Mit([LIES], [ergebnis]), FERTIG, id="a")]), "-o", "p")
    assert [(z["fall"], z["zug"], z["ist"]) for z in zeilen_von("p")] == [
        ("a", 0, [LIES]),
        ("a", 1, []),
    ]
    assert "4f9a8b7c6d5e" not in Path("p").read_text()


def versuch(nummer, lohn, *schritte):
    aufgabe = {"actions": [{"name": "buche", "kwargs": {"nr": 1}}], "outputs": ["1200"]}
    verlauf = transkript(*schritte)["messages"]
    verlauf[0]["content"] += "!" * nummer
    kopf = {"task_id": 3, "trial": nummer, "reward": lohn}
    return kopf | {"traj": verlauf, "info": {"task": aufgabe}}


def test_synthetic_tau_bench_results(vergleich):
    gut, stumm = versuch(0, 1.0, BUCHE, "Macht 1,200."), versuch(1, 0.0, BUCHE, FERTIG)
    absturz = {"task_id": 3, "trial": 2, "reward": 0.0, "traj": [], "info": {"error": "429"}}
    Path("tau.json").write_text(json.dumps([gut, stumm, absturz], indent=2))
    assert runden("tau.json", "fall", "runde", "befund", "veroeffentlicht", erfolg="soll") == [
        ("3", 0, "gelungen", True),
        ("3", 1, "falsche_worte", False),
        ("3", 2, "anfragefehler", False),
    ]
    v = vergleich([gut], [stumm])
    assert (v["andere_frage"], len(v["verschlechtert"])) == ([], 1)


@pytest.mark.skipif("TAU_DATEN" not in os.environ, reason="TAU_DATEN is not set")
def test_agreement_with_tau_benchs_rewards():
    def abweichende(**weitere):
        regeln = {"frei": NACHFRAGEN, "fehlschlag": "^Error", "erfolg": "soll", **weitere}
        alle = runden(TAU, "fall", "runde", "gelungen", "veroeffentlicht", **regeln)
        assert len(alle) == 100
        return [(fall, runde) for fall, runde, unser, ihr in alle if unser != ihr]

    assert abweichende() == [("2", 1), ("5", 1)]
    ignoriert = ["*.flights.*.origin", "*.flights.*.destination"]
    assert abweichende(ignoriere=ignoriert) == [("2", 1)]
