"""Langfuse's traces: synthetic ones in each shape, and those that ten frameworks wrote."""

import json
import os
import re
from pathlib import Path

import pytest

from analyse.erwartung.erfolg import ausgang_in
from tests.fremde_logs import SCHLUESSEL, kopie, span, spur
from tests.fuzz.spursaat import (
    AUFRUF,
    AUSGABEN,
    FRAGE,
    KIEL,
    OPENLLMETRY,
    RUFT,
    beobachtung,
    langfuse,
    note,
)

pytestmark = pytest.mark.filterwarnings("ignore")

ECHTE = Path(os.environ.get("AGENTEN_DATEN", ""), "langfuse").resolve()
ERGEBNIS = {"role": "tool", "tool_call_id": "k1", "content": "Nebel"}
SCHLEIFE = [
    beobachtung(0, art="SPAN", eltern=None),
    beobachtung(1, [FRAGE], RUFT),
    beobachtung(2, KIEL, "Boom", "TOOL", level="ERROR"),
    beobachtung(3, [FRAGE, RUFT, ERGEBNIS], "Es ist neblig."),
]


@pytest.fixture
def zeilen(datei):
    return lambda *beobachtungen, **felder: kopie(datei("l", [langfuse(*beobachtungen, **felder)]))


@pytest.mark.parametrize("form", AUSGABEN)
def test_each_frameworks_call_is_read_parsed_or_as_text(form, zeilen):
    ausgaben = AUSGABEN[form], json.dumps(AUSGABEN[form])
    erste, zweite = zeilen(*(beobachtung(n, [FRAGE], a) for n, a in enumerate(ausgaben, 1)))
    assert erste["aufrufe"] == zweite["aufrufe"]
    assert "ohne_inhalt" not in erste
    assert [(a["name"], json.loads(a["arguments"])) for a in erste["aufrufe"]] == [("wetter", KIEL)]


@pytest.mark.parametrize(
    "ergebnis",
    [
        ERGEBNIS,
        {"role": "wetter", "content": "Nebel"},
        {"type": "function_call_output", "call_id": "k1", "output": "Nebel"},
        {"role": "user", "parts": [{"function_response": {"response": {"result": "Nebel"}}}]},
        {
            "role": "tool",
            "content": [
                {
                    "type": "tool-result",
                    "toolName": "wetter",
                    "output": {"type": "text", "value": "Nebel"},
                }
            ],
        },
        {"role": "tool", "content": '[{"toolResult": {"toolUseId": "k1", "content": "Nebel"}}]'},
    ],
)
def test_each_frameworks_result_is_read_and_a_definition_is_none(ergebnis, zeilen):
    definition = {"role": "tool", "content": {"type": "function", "function": {"name": "wetter"}}}
    [zeile] = zeilen(beobachtung(1, [FRAGE, RUFT, ergebnis, definition], "Gut"))
    *_, letzte = zeile["anfrage"]["messages"]
    assert (letzte["role"], letzte["content"]) == ("tool", "Nebel")
    assert zeile["anfrage"]["tools"] == [definition["content"]]


@pytest.mark.parametrize(
    ("eingabe", "ausgabe"),
    [
        ([FRAGE], None),
        ([FRAGE], "None"),
        ([FRAGE], "ChatCompletion(id='c', choices=[])"),
        ([FRAGE], {"schritt": {"werkzeug": "wetter"}}),
        ([FRAGE], {"role": "assistant", "content": [{"type": "neu", "text": "x"}]}),
        ([FRAGE], {"role": "assistant", "content": "", "blocks": [{"tool": "wetter"}]}),
        ({"ort": "Kiel"}, RUFT),
        ([{"type": "constructor", "kwargs": {"content": "Los"}}], RUFT),
        ("system: Hilf.\nuser: Los", "Gut"),
    ],
)
def test_what_is_missing_or_of_no_known_shape_is_not_judged(eingabe, ausgabe, zeilen):
    assert zeilen(beobachtung(1, eingabe, ausgabe))[0]["ohne_inhalt"]


@pytest.mark.parametrize("feld", ["invalid_tool_calls", "toolCalls"])
def test_a_frameworks_broken_call_stays_broken(feld, zeilen):
    kaputt = {"role": "assistant", feld: [{"name": "wetter", "args": '{"ort'}]}
    assert zeilen(beobachtung(1, [FRAGE], kaputt))[0]["aufrufe"][0]["arguments"] == '{"ort'


def _als_export(zeile):
    zeile = {re.sub("[A-Z]", lambda t: f"_{t[0].lower()}", n): w for n, w in zeile.items()}
    return zeile | {n: zeile[n].replace("T", " ")[:-1] for n in zeile if n.endswith("_time")}


@pytest.mark.parametrize("form", ["download", "api", "list", "pages", "lines", "export"])
def test_each_way_to_get_a_trace_gives_the_same(form, datei):
    noten = [note("success", 1)]
    kopf = langfuse(sessionId="g", scores=noten)["trace"]
    leere = [b | {"input": None, "output": None} for b in SCHLEIFE]
    einzelne = [*noten, *reversed(SCHLEIFE), kopf | {"scores": ["n"], "observations": ["1"]}]
    saetze = {
        "download": [{"trace": kopf | {"observations": leere}, "observations": SCHLEIFE}],
        "api": [kopf | {"observations": SCHLEIFE}],
        "list": [{"data": [kopf | {"observations": SCHLEIFE}, kopf | {"id": "u", "scores": []}]}],
        "pages": [{"data": einzelne[:3], "meta": {}}, {"data": einzelne[3:], "meta": {}}],
        "lines": einzelne,
        "export": list(map(_als_export, einzelne)),
    }
    erste, zweite = kopie(datei("l", saetze[form]))
    assert (erste["ergebnisse"], erste["ergebnisfehler"]) == (["Nebel"], [True])
    assert (zweite["zug"], zweite["zeit"], zweite["dauer_s"]) == (
        1,
        "2027-01-15T08:00:03.000Z",
        0.5,
    )
    assert zweite["umfeld"] == {"spur": "t", "gespraech": "g"}
    assert zweite["veroeffentlicht"] == {"success": 1}


def test_only_the_innermost_generations_count_and_a_tools_are_its_sub_agents(zeilen):
    ganzer = beobachtung(0, [FRAGE], "Es ist neblig.", eltern=None)
    innen = beobachtung(4, "Schau nach", "Nebel", eltern=2, startTime=SCHLEIFE[2]["endTime"])
    alle = zeilen(ganzer, *SCHLEIFE[1:], innen)
    assert [zeile["umfeld"].get("werkzeug") for zeile in alle] == [None, "wetter", None]


def test_results_without_ids_find_their_calls_by_the_arguments(zeilen):
    ulm = AUFRUF | {"id": "k2", "function": {"name": "wetter", "arguments": '{"ort": "Ulm"}'}}
    alle = zeilen(
        SCHLEIFE[1],
        beobachtung(2, {"content": "role"}, RUFT | {"tool_calls": [ulm]}),
        beobachtung(3, {"input": KIEL}, None, "TOOL", level="ERROR", statusMessage="Boom"),
        beobachtung(4, {"ort": "Ulm"}, "Sonne", "SPAN", name="wetter"),
    )
    ergebnisse = [(zeile["ergebnisse"], zeile.get("ergebnisfehler")) for zeile in alle]
    assert ergebnisse == [(["Boom"], [True]), (["Sonne"], None)]


@pytest.mark.parametrize(
    ("zahlen", "soll"),
    [
        (
            {"input": 2, "input_cache_read": 8, "output": 1, "output_reasoning": 4, "total": 15},
            (10, 5, 8),
        ),
        ({"input": 10, "prompt_details.cache_read": 8, "output": 5, "total": 15}, (10, 5, 8)),
        ({"input": 2, "cache_read_input_tokens": 8, "output": 5}, (10, 5, 8)),
        ({"input": 10, "total": 10}, (10, None, None)),
    ],
)
def test_tokens_include_the_cache_and_the_reasoning(zahlen, soll, zeilen):
    [zeile] = zeilen(SCHLEIFE[1] | {"usageDetails": zahlen, "totalCost": 0})
    assert tuple(zeile.get(f"tokens_{name}") for name in ("ein", "aus", "cache")) == soll
    assert "kosten" not in zeile


def test_a_score_decides_only_if_it_is_named_or_usual_and_of_the_whole(zeilen):
    noten = [note("toxicity", 0), note("success", 0, observationId="2")]
    noten.append(note("urteil", 0, dataType="CATEGORICAL", stringValue="correct"))
    werte = zeilen(*SCHLEIFE, scores=noten)[0]["veroeffentlicht"]
    assert werte == {"toxicity": 0, "wetter.success": 0, "urteil": True}
    assert ausgang_in(roh := json.dumps(werte).encode(), None) is None
    assert ausgang_in(roh, "toxicity<0.5").gelungen


def test_a_failed_generation_is_a_request_error(zeilen):
    [zeile] = zeilen(beobachtung(1, [FRAGE], level="ERROR", statusMessage="Error code: 429"))
    assert (zeile["status"], zeile.get("ohne_inhalt")) == (429, None)


def test_a_damaged_observation_costs_only_itself(zeilen):
    kaputte = [7, beobachtung(5, startTime="gestern"), beobachtung(6, [FRAGE], {"tool_calls": [1]})]
    assert sorted("anfrage" in z for z in zeilen(*kaputte, *SCHLEIFE)) == [False] * 3 + [True] * 2


@pytest.mark.parametrize(
    "felder",
    [
        {"metadata": json.dumps({"api_key": SCHLUESSEL})},
        {"metadata": {"resourceAttributes": {"app.secret": SCHLUESSEL}}},
        {"metadata": {"attributes": {"ai.request.headers.Authorization": f"Bearer {SCHLUESSEL}"}}},
        {"input": {"config": {"http_options": {"headers": {"x-goog-api-key": SCHLUESSEL}}}}},
        {"output": json.dumps({"access_token": SCHLUESSEL})},
    ],
)
def test_a_credential_of_any_observation_is_removed_where_it_is_repeated(felder, zeilen):
    sagt = beobachtung(1, [FRAGE], RUFT | {"content": f"Also {SCHLUESSEL}"})
    alle = zeilen(SCHLEIFE[0] | felder, sagt, beobachtung(2, KIEL, f"Mit {SCHLUESSEL}", "TOOL"))
    assert alle[0]["ergebnisse"]
    assert SCHLUESSEL not in json.dumps(alle)


def test_a_span_that_also_went_to_langfuse_counts_once(datei):
    einer = span(1, OPENLLMETRY, spanId="1", startTimeUnixNano="1800000001000700000")
    assert len(kopie(datei("l", [langfuse(SCHLEIFE[1]), spur(einer)]))) == 1


# Each answer's tokens and calls, as read off the files.
ERWARTET = {
    "agno": [(163, 20, "duckduckgo_search"), (663, 225)],
    "beeai": [(1195, None), (1988, None), (2359, None)],
    "claude-agent": [
        (19, 29),
        (5, 53, "mcp__weather__get_weather"),
        (5, 56, "mcp__weather__get_weather"),
        (5, 94),
    ],
    "crewai": [(190, 164)],
    "google-adk": [(28, 3, "say_hello"), (39, 6)],
    "langgraph": [(60, 15, "Web-Search"), (108, 51)],
    "microsoft-agent": [(77, 86, "get_weather"), (216, 20)],
    "openai-agents": [(55, 15, "get_weather"), (85, 29)],
    "pydantic-ai": [
        (265, 73, *(f"get_{art}_suggestion" for art in ("pun", "dad_joke", "one_liner"))),
        (417, 53),
        (502, 14),
        (131, 69, "final_result"),
    ],
    "vercel": [(62, 85, "getWeather")],
}


@pytest.mark.skipif("AGENTEN_DATEN" not in os.environ, reason="AGENTEN_DATEN is not set")
@pytest.mark.parametrize("name", ERWARTET)
def test_public_traces(name, antworten):
    reihen = antworten(next(ECHTE.glob(f"{name}*")))
    gelesen = [
        (r["tokens_ein"], r["tokens_aus"], *(a["name"] for a in r["ist"] or ())) for r in reihen
    ]
    assert gelesen == ERWARTET[name]
    assert all(r["hinweise"] == ["ohne_inhalt"] * (name == "beeai") and r["kosten"] for r in reihen)
    if name != "pydantic-ai":
        assert [(r["runde"], r["zug"]) for r in reihen] == [(0, n) for n in range(len(reihen))]
