import json
from collections import Counter

import pytest

from analyse.erwartung.falldatei import lies_faelle
from analyse.protokoll.werkzeuge import lies_werkzeuge
from beispiele.simhaven.welt import neue_welt, rufe_auf
from tests.saetze import BEISPIELE, DATEN, zeilen_von

WERFT = "5d0c7a52-91be-4f36-8a1d-2c64e7b09f13"
KURSANFRAGE = zeilen_von(DATEN / "alt.jsonl")[0]["anfrage"]


def test_the_cases_fit_the_tools_and_cover_every_stage():
    werkzeuge = lies_werkzeuge(str(BEISPIELE / "werkzeuge.json"))
    stufen = Counter(
        fall.stufe
        for fall in lies_faelle(str(BEISPIELE / "faelle.jsonl"), werkzeuge, zum_senden=True)
    )
    assert (len(werkzeuge.funktionen), sorted(stufen)) == (11, ["S1", "S2", "S3", "S4", "S5"])
    assert (min(stufen.values()) >= 10, stufen.total() >= 60) == (True, True)


def test_the_courses_own_words():
    assert (BEISPIELE / "auftakt.txt").read_text() == KURSANFRAGE["messages"][0]["content"] + "\n"
    assert (
        neue_welt()["update_contact"].beschreibung
        == KURSANFRAGE["tools"][-1]["function"]["description"]
    )


def test_the_cases_fixed_results_are_the_servers():
    dialoge = [fall for fall in zeilen_von(BEISPIELE / "faelle.jsonl") if "zuege" in fall]
    for zug in (fall["zuege"][0] for fall in dialoge):
        assert zug["ergebnisse"] == [
            rufe_auf(neue_welt(), a["name"], a["arguments"])[0] for a in zug["soll"]
        ]
    assert dialoge


def test_notes_are_replaced_and_stand_is_set():
    welt = neue_welt()
    vorher = json.loads(rufe_auf(welt, "get_contact", {"contact_id": WERFT})[0])
    nachher = json.loads(rufe_auf(welt, "update_contact", {"contact_id": WERFT, "notes": "neu"})[0])
    assert nachher == vorher | {"notes": "neu", "stand": "2027-03-01T09:00"} != vorher


def test_a_booked_slot_is_no_longer_free():
    welt, suche = neue_welt(), {"calendar": "keller", "day": "2027-03-03", "duration_min": 60}
    luecke = json.loads(rufe_auf(welt, "find_free_slot", suche)[0])
    rufe_auf(welt, "create_event", {"calendar": "keller", "title": "x", **luecke})
    assert (luecke["start"], json.loads(rufe_auf(welt, "find_free_slot", suche)[0])["start"]) == (
        "2027-03-03T12:00",
        "2027-03-03T13:00",
    )


@pytest.mark.parametrize(
    ("name", "argumente"),
    [
        ("list_events", {"calendar": "fremd"}),
        ("list_events", {"calendar": "raum", "day": "morgen"}),
        ("move_event", {"event_id": "t-101", "shift_min": "5"}),
        ("move_event", {"event_id": "t-101", "shift_min": 10**20}),
        ("update_contact", {"contact_id": WERFT, "status": "gut"}),
        ("get_contact", {"contact_id": WERFT, "x": 1}),
    ],
)
def test_bad_arguments_are_refused(name, argumente):
    assert rufe_auf(neue_welt(), name, argumente)[1]


@pytest.mark.parametrize("name", ["alt", "neu", "smollm2"])
def test_the_recorded_runs_are_of_these_cases_and_keep_their_verdicts(name, bericht):
    zeilen, faelle = zeilen_von(BEISPIELE / f"{name}.jsonl"), zeilen_von(BEISPIELE / "faelle.jsonl")
    solls = {(f["id"], n): zug["soll"] for f in faelle for n, zug in enumerate(f.get("zuege", [f]))}
    assert all(z["soll"] == solls[z["fall"], z["zug"]] for z in zeilen)
    assert all(
        z["anfrage"]["messages"][0]["content"].startswith(KURSANFRAGE["messages"][0]["content"])
        for z in zeilen
    )
    lauf = bericht(BEISPIELE / f"{name}.jsonl")
    assert (lauf["faelle"], lauf["neu_beurteilt"], lauf["anfragefehler"]) == (len(faelle), 0, 0)
