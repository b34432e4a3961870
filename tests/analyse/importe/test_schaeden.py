"""A damaged record costs only itself, and its warning names place and cause."""

import json

import pytest

import analyse
from tests.drahtformate import chat
from tests.fremde_logs import PROBEN, RUFT, genai, har_eintrag, ruft, span, spur, text
from tests.gespraeche import BUCHE, transkript
from tests.saetze import zeilen_von

LITELLM = zeilen_von(PROBEN / "litellm.jsonl")[0]
SPAN = span(0, genai([text("user", "Los")], ruft("buche")))
TAU = {"task_id": 3, "reward": 1, "traj": transkript(BUCHE)["messages"]}


def meldung(**felder):
    eintrag = {"spanId": "s", "eventName": "gen_ai.choice", **felder}
    return {"resourceLogs": [{"scopeLogs": [{"logRecords": [eintrag]}]}]}


def gelesen(lauf):
    with pytest.warns(UserWarning, match=lauf) as warnungen:
        zeilen = analyse.lies_lauf(lauf)["zeile"].to_list()
    return zeilen, "\n".join(str(warnung.message) for warnung in warnungen)


@pytest.mark.parametrize(
    ("heil", "defekt", "grund"),
    [
        (LITELLM, LITELLM | {"startTime": 1.8e18}, "its time is no date"),
        (LITELLM, LITELLM | {"startTime": float("nan")}, "its time is no date"),
        (spur(SPAN), spur(SPAN | {"startTimeUnixNano": str(10**27)}), "its time is no date"),
        (spur(SPAN), meldung(timeUnixNano=10**27), "its time is no date"),
        (spur(SPAN), meldung(attributes=[{"key": None}]), "not in its format's layout"),
        (
            TAU | {"info": {"task": {"actions": [], "outputs": ["12"]}}},
            TAU | {"info": {"task": {"actions": [], "outputs": "12"}}},
            "`outputs` must be a list",
        ),
    ],
)
def test_a_damaged_line_is_skipped(heil, defekt, grund, datei):
    zeilen, warnungen = gelesen(datei("log", [heil, defekt]))
    assert zeilen == [1]
    assert f"log, line 2: skipped: {grund}" in warnungen


def test_an_archives_placeholder_for_a_time_is_no_time(datei, antworten):
    eintrag = har_eintrag({"text": chat(RUFT)}) | {"startedDateTime": "0001-01-01T00:00:00+01:00"}
    (reihe,) = antworten(datei("log", [{"log": {"entries": [eintrag]}}]))
    assert (reihe["befund"], reihe["zeit"]) == ("ohne_soll", None)


def test_a_row_of_promptfoo_in_no_column_costs_no_other(datei):
    satz = json.loads((PROBEN / "promptfoo.json").read_bytes())
    erste = satz["results"]["results"][0]
    satz["results"]["results"] = [erste, erste | {"promptIdx": "x"}]
    zeilen, warnungen = gelesen(datei("log", [satz]))
    assert zeilen == [1]
    assert "log, entry 2: skipped" in warnungen
