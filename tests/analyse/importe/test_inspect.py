import json
from pathlib import Path

import pytest

from tests.saetze import DATEN, aufruf, zeilen_von

LOGS = DATEN / "inspect"
BEFUNDE = {
    "richtig": "gelungen",
    "falsch": "falsche_argumente",
    "repariert": "formatfehler",
    "geschnitten": "abgeschnitten",
    "lang": "gelungen",
    "worte": "gelungen",
    "ohne_ziel": "ohne_soll",
    "ausfall": "anfragefehler",
}


def befunde():
    return {(zeile["fall"], zeile["runde"]): zeile["befund"] for zeile in zeilen_von("p")}


@pytest.mark.parametrize("log", ["roh.eval", "roh.json"])
def test_the_raw_response_is_judged(log, analyse):
    assert analyse("import", "inspect", LOGS / log, "-o", "p").code == 0
    assert befunde() == {
        (fall, runde): befund for fall, befund in BEFUNDE.items() for runde in (0, 1)
    }
    assert not [
        rest for rest in ("attachment://", "extra_headers") if rest in Path("p").read_text()
    ]


def test_without_raw_responses_the_repair_is_named(analyse):
    aus = analyse("import", "inspect", LOGS / "ohne_roh.eval", "-o", "p")
    assert "may have repaired" in aus.err
    assert {fall: b for (fall, _), b in befunde().items()} == BEFUNDE | {"repariert": "gelungen"}


def test_logs_with_and_without_raw_responses_differ_in_no_setting(analyse):
    for log in ("roh", "ohne_roh"):
        analyse("import", "inspect", LOGS / f"{log}.eval", "-o", log)
    (v,) = analyse("vergleich", "ohne_roh", "roh", "--format", "json").json["vergleiche"]
    assert (v["aenderungen"], v["andere_frage"], v["gepaart"]["verschlechtert"]) == ([], [], 1)


def test_cases_supply_expectations_and_steps(analyse, datei):
    faelle = datei(
        "f", [{"id": "ohne_ziel", "zuege": [{"soll": [aufruf(notiz="e")]}, {"soll": []}]}]
    )
    analyse("import", "inspect", LOGS / "roh.eval", "--faelle", faelle, "-o", "p")
    zeilen = [z for z in zeilen_von("p") if (z["fall"], z["runde"]) == ("ohne_ziel", 0)]
    assert [(z["zug"], z["befund"], z.get("ergebnisse")) for z in zeilen] == [
        (0, "gelungen", ["stored"]),
        (1, "gelungen", None),
    ]


def test_a_conversation_takes_all_of_a_samples_answers(analyse, bericht, datei):
    faelle = datei("f", [{"id": "ohne_ziel", "soll_gesamt": [aufruf(notiz="e")]}])
    analyse("import", "inspect", LOGS / "roh.eval", "--faelle", faelle, "-o", "p")
    zeilen = [z for z in zeilen_von("p") if z["fall"] == "ohne_ziel"]
    assert ([z["zug"] for z in zeilen], bericht(datei("q", zeilen))["gelungen"]) == ([0, 1] * 2, 2)


@pytest.mark.parametrize(
    "inhalt",
    [b"", b"[]", b'{"eval": 1}', b'{"a": 1}\n{"a": 2}', (LOGS / "roh.eval").read_bytes()[:9000]],
    ids=len,
)
def test_anything_else_is_refused(inhalt, analyse):
    Path("log").write_bytes(inhalt)
    aus = analyse("import", "inspect", "log", "-o", "p")
    assert (aus.code, "Inspect log" in aus.err, Path("p").exists()) == (2, True, False)


def _abgewandelt(analyse, datei, aendere):
    log = json.loads((LOGS / "roh.json").read_text())
    log["samples"] = [probe := next(p for p in log["samples"] if p["id"] == "richtig")]
    aendere(probe, next(e for e in probe["events"] if e["event"] == "model"))
    analyse("import", "inspect", datei("log.json", [log]), "-o", "p")
    return befunde()["richtig", 0]


@pytest.mark.parametrize(
    ("aendere", "befund"),
    [
        (
            lambda p, e: e["call"]["response"]["choices"][0].update(finish_reason="abort"),
            "anfragefehler",
        ),
        (lambda p, e: p.update(target='[{"name": "Alice"}]'), "ohne_soll"),
        (lambda p, e: p.update(target='[{"name": "Alice", "alter": 3}]'), "ohne_soll"),
        (
            lambda p, e: p["events"].insert(0, e | {"role": "nutzer", "call": None, "output": {}}),
            "gelungen",
        ),
    ],
)
def test_aborts_other_targets_and_other_roles(aendere, befund, analyse, datei):
    assert _abgewandelt(analyse, datei, aendere) == befund
