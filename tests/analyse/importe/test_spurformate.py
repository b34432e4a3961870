"""Jaeger and Tempo, ADK and OpenLLMetry, and requests that are traced several times."""

import base64
import json
import os
from pathlib import Path

import pytest

import analyse
from tests.fremde_logs import PROBEN, SCHLUESSEL, genai, kopie, span, spur, text
from tests.fuzz.spursaat import ADK, FRAGE, KIEL, OPENLLMETRY, WERKZEUG, jaeger, tempo
from tests.saetze import DATEN

pytestmark = pytest.mark.filterwarnings("ignore")

FEHLERFAELLE = DATEN / "fehlerfaelle"
ECHTE = Path(os.environ.get("AGENTEN_DATEN", ""), "spuren").resolve()
WETTER = [{"name": "wetter", "arguments": KIEL}]
HUELLEN = [spur, tempo, jaeger, lambda *spans: {"trace": spur(*spans)}]
LEER = {"gen_ai.operation.name": "generate_content"}


def kette(*werte):
    """Each span within the one before."""
    return [span(n, w, 20 - 2 * n, parentSpanId=f"s{n - 1}") for n, w in enumerate(werte, 1)]


@pytest.mark.parametrize("huelle", HUELLEN)
@pytest.mark.parametrize("werte", [ADK, OPENLLMETRY])
def test_each_convention_is_read_in_each_envelope(huelle, werte, datei):
    [zeile] = kopie(datei("s", [huelle(span(1, werte, 2))]))
    assert zeile["anfrage"]["messages"] == [FRAGE]
    assert zeile["anfrage"]["tools"][0]["function"]["name"] == "wetter"
    assert [(a["name"], json.loads(a["arguments"])) for a in zeile["aufrufe"]] == [("wetter", KIEL)]
    assert (zeile["zeit"], zeile["dauer_s"]) == ("2027-01-15T08:00:01.000Z", 2)


def test_a_request_traced_three_times_counts_once_and_asks_for_no_capture(datei):
    log = datei("s", [jaeger(*kette(ADK, LEER, {}, OPENLLMETRY))])
    with pytest.warns() as warnungen:
        [reihe] = analyse.lies_lauf(log).to_dicts()
    assert (reihe["finish_reason"], reihe["dauer_s"]) == ("tool_calls", 12)
    assert not any("Record with" in str(warnung.message) for warnung in warnungen)


def test_an_inner_span_without_content_still_has_the_stop_reason(datei):
    innen = {"llm.request.type": "chat", "gen_ai.response.finish_reasons": '["length"]'}
    [zeile] = kopie(datei("s", [spur(*kette(ADK, LEER, innen))]))
    assert (zeile["finish_reason"], zeile["aufrufe"][0]["name"]) == ("length", "wetter")
    assert zeile["dauer_s"] == 14


@pytest.mark.parametrize("dazwischen", [WERKZEUG, {"gen_ai.operation.name": "invoke_agent"}])
def test_a_request_within_a_tool_or_an_agent_is_another(dazwischen, datei):
    assert len(kopie(datei("s", [spur(*kette(ADK, dazwischen, ADK))]))) == 2


def test_a_span_around_several_requests_is_none_of_them(datei):
    spans = [span(1, ADK, 9), *(span(n, LEER, parentSpanId="s1") for n in (2, 3))]
    assert [zeile["ohne_inhalt"] for zeile in kopie(datei("s", [spur(*spans)]))] == [True, True]


def test_adks_span_has_neither_the_time_nor_the_error_of_its_tool(datei):
    spans = kette(ADK, WERKZEUG)
    spans[0]["status"] = {"code": 2, "message": "Nebel"}
    [zeile] = kopie(datei("s", [jaeger(*spans)]))
    assert (zeile["dauer_s"], zeile.get("fehler"), zeile["ergebnisfehler"]) == (1, None, [True])


def test_a_failure_without_output_asks_for_no_capture(datei):
    verworfen = {"gen_ai.response.finish_reasons": ["malformed_function_call"]}
    spans = [span(1, {}, name="call_llm", status={"code": 2, "message": "Error code: 429"})]
    spans.append(span(2, genai([text("user", "Los")], **verworfen)))
    with pytest.warns(UserWarning, match="read as") as warnungen:
        reihen = analyse.lies_lauf(datei("s", [spur(*spans)]))
    assert reihen["befund"].to_list() == ["anfragefehler", "formatfehler"]
    assert not any("Record with" in str(warnung.message) for warnung in warnungen)


def test_ids_in_base64_are_those_in_hex(datei):
    def mit(schreibe):
        return span(1, ADK, traceId=schreibe(b"t" * 16), spanId=schreibe(b"s" * 8))

    saetze = [tempo(mit(bytes.hex)), tempo(mit(lambda roh: base64.b64encode(roh).decode()))]
    assert len(kopie(datei("s", saetze))) == 1


def test_a_damaged_span_costs_only_itself(datei):
    satz = jaeger(span(1, ADK), span(2, ADK), span(3, ADK | {"gcp.vertex.agent.llm_response": "{"}))
    satz["data"][0]["spans"][0]["tags"] = 7
    assert sorted("aufrufe" in zeile for zeile in kopie(datei("s", [satz]))) == [False, False, True]


@pytest.mark.parametrize(
    ("werte", "prozess"),
    [
        ({"llm.headers": f"{{'Authorization': 'Bearer {SCHLUESSEL}'}}"}, {}),
        ({"http.request.header.x-api-key": SCHLUESSEL}, {}),
        ({"http.url": f"https://modell.example/v1?key={SCHLUESSEL}"}, {}),
        ({}, {"app.api_key": SCHLUESSEL}),
    ],
)
def test_a_credential_of_any_span_is_removed_where_it_is_repeated(werte, prozess, datei):
    ergebnis = {"gcp.vertex.agent.tool_response": json.dumps({"error": f"nicht {SCHLUESSEL}"})}
    spans = [span(0, werte), *kette(ADK, WERKZEUG | ergebnis)]
    spans.append(span(9, OPENLLMETRY | {"gen_ai.completion.0.content": f"Also {SCHLUESSEL}"}))
    zeilen = kopie(datei("s", [jaeger(*spans, prozess=prozess)]))
    assert zeilen[0]["ergebnisfehler"]
    assert SCHLUESSEL not in json.dumps(zeilen)


def _flach(**mehr):
    werte = {"input_messages.0.message.role": "user", "input_messages.0.message.content": "Los"}
    werte["output_messages.0.message.contents.0.message_content.type"] = "neu"
    return {f"llm.{name}": wert for name, wert in werte.items()} | mehr


@pytest.mark.parametrize(
    "einer",
    [
        span(
            1,
            genai(
                [text("user", "Los")],
                {"role": "assistant", "parts": [{"type": "neu", "content": "x"}]},
            ),
        ),
        span(1, _flach(**{"openinference.span.kind": "LLM"})),
        span(1, _flach(), droppedAttributesCount=1),
        span(1, ADK | {"gcp.vertex.agent.llm_response": '{"content": {"parts": [{"neu": 1}]}}'}),
        span(1, OPENLLMETRY, droppedAttributesCount=1),
    ],
)
def test_an_unknown_part_or_a_dropped_attribute_is_no_empty_answer(einer, datei):
    [zeile] = kopie(datei("s", [spur(einer)]))
    assert zeile["ohne_inhalt"]
    assert "roh_inhalt" not in zeile


def test_words_that_look_like_parts_stay_words(datei):
    worte = '[{"type": "tool_use", "id": "k", "name": "wetter", "input": {}}]'
    werte = {n: w for n, w in OPENLLMETRY.items() if "tool_calls" not in n}
    [zeile] = kopie(datei("s", [spur(span(1, werte | {"gen_ai.completion.0.content": worte}))]))
    assert (zeile["roh_inhalt"], zeile["aufrufe"]) == (worte, [])


def test_dropped_attributes_do_not_blame_the_model(antworten):
    faelle = FEHLERFAELLE / "attribute-verworfen.faelle.jsonl"
    [reihe] = antworten(FEHLERFAELLE / "attribute-verworfen.jsonl", faelle=faelle)
    assert (reihe["befund"], reihe["hinweise"]) == ("ohne_soll", ["ohne_inhalt"])


@pytest.mark.parametrize(("name", "unbekannte"), [("spur_pydantic", 0), ("spur_otel", 4)])
def test_a_trace_has_the_calls_of_the_traffic_or_does_not_know(name, unbekannte, antworten):
    direkt = {r["fall"]: r["ist"] for r in antworten(FEHLERFAELLE / "spur_direkt.jsonl")}
    reihen = antworten(log := FEHLERFAELLE / f"{name}.jsonl")
    bekannte = [reihe for reihe in reihen if "ohne_inhalt" not in reihe["hinweise"]]
    assert [r["ist"] for r in bekannte] == [direkt[r["fall"]] for r in bekannte]
    assert len(reihen) - len(bekannte) == unbekannte
    fremde = [a["name"] for zeile in kopie(log) for a in zeile.get("anbieteraufrufe", ())]
    assert fremde == ["web_search"] * 2


@pytest.mark.parametrize(("version", "unbekannte"), [("0.47", 2), ("0.62", 0)])
def test_what_openllmetry_wrote(version, unbekannte, antworten):
    """Chat, streamed, cut and refused; Responses; and Anthropic, whose SDK has spans too."""
    reihen = antworten(log := PROBEN / f"openllmetry-{version}.json")
    assert [r["ist"] for r in reihen] == [WETTER, []] * 2 + [[], []] + [WETTER, []] * 2
    assert [r["befund"] for r in reihen[4:6]] == ["abgeschnitten", "anfragefehler"]
    bekannte = [r for r in reihen if "ohne_inhalt" not in r["hinweise"]]
    assert len(reihen) - len(bekannte) == unbekannte
    assert {r["runde"] for r in bekannte} == {0}
    assert "geheim-wert" not in json.dumps(kopie(log))


@pytest.mark.skipif("AGENTEN_DATEN" not in os.environ, reason="AGENTEN_DATEN is not set")
@pytest.mark.parametrize(
    ("name", "tokens"),
    [("helm", [(1820, 13), (1956, 117)]), ("tempo_export_with_batches", [(2256, 13), (2392, 116)])],
)
def test_public_exports(name, tokens, antworten):
    reihen = antworten(ECHTE / f"{name}.json")
    assert [(r["tokens_ein"], r["tokens_aus"]) for r in reihen] == tokens
    assert [(r["runde"], r["zug"], r["finish_reason"], r["ist"]) for r in reihen] == [
        (0, 0, "tool_calls", [{"name": "helm_list_releases", "arguments": {}}]),
        (0, 1, "stop", []),
    ]
