"""Traces: their conventions, and how their steps find their rounds."""

import json
import random
import subprocess
import sys
from pathlib import Path

import pytest

from tests.drahtformate import Skizze
from tests.fremde_logs import (
    PROBEN,
    RUFT,
    SCHLUESSEL,
    attribute,
    ergebnis,
    genai,
    ruft,
    span,
    spur,
    text,
)
from tests.saetze import aufruf, zeilen_von

FRAGE, FERTIG = text("user", "Los"), text("assistant", "Fertig")
GESCHEITERT = {"status": {"code": 2, "message": "Error code: 429"}}
ANWENDUNG = """
import os, sys
os.environ["OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"] = "span_only"
import openai
from opentelemetry.exporter.otlp.json.file import FileSpanExporter
from opentelemetry.instrumentation.genai.openai import OpenAIInstrumentor
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor

anbieter = TracerProvider()
anbieter.add_span_processor(BatchSpanProcessor(FileSpanExporter("spur")))
OpenAIInstrumentor().instrument(tracer_provider=anbieter)
chats = openai.OpenAI(base_url=sys.argv[1], api_key="x").chat.completions
verlauf = [{"role": "user", "content": "Grüße"}]
with anbieter.get_tracer("app").start_as_current_span("auftrag"):
    nachricht = chats.create(model="m", messages=verlauf).choices[0].message
    verlauf += [nachricht.to_dict(), {"role": "tool", "tool_call_id": "c0", "content": "ok"}]
    list(chats.create(model="m", messages=verlauf, stream=True))
anbieter.shutdown()
"""


def test_the_real_instrumentations_trace_pairs_with_the_proxys_recording(
    modell, dienst, analyse, antworten
):
    modell.folge = [RUFT, Skizze("Fertig.")]
    proxy = dienst("proxy", "--url", modell.url, "-o", "p")
    subprocess.run([sys.executable, "-c", ANWENDUNG, f"{proxy.url}/v1"], check=True)
    proxy.terminate()
    proxy.wait()
    felder = ("fall", "runde", "zug", "ist", "roh_inhalt", "finish_reason", "tokens_aus")
    aus_spur, vom_proxy = ([[r[f] for f in felder] for r in antworten(n)] for n in ("spur", "p"))
    assert aus_spur == vom_proxy
    assert [reihe[2:5] for reihe in aus_spur] == [
        [0, [aufruf(text="Grüße")], ""],
        [1, [], "Fertig."],
    ]
    assert analyse("vergleich", "p", "spur", "--schranke", "aufrufe").code == 0


@pytest.fixture
def orte(datei, antworten):
    return lambda *spans: [(r["runde"], r["zug"]) for r in antworten(datei("s", [spur(*spans)]))]


@pytest.mark.parametrize("saat", range(5))
def test_concurrent_rounds_of_one_question_never_mix(saat, datei, antworten):
    """Their second answers are equal, so only the whole history tells the third steps apart."""
    zufall, runden = random.Random(saat), []
    for n in range(6):
        verlauf = [
            FRAGE,
            ruft("a", nr=n),
            ergebnis("ok"),
            ruft("b"),
            ergebnis("ok"),
            ruft("c", nr=n),
        ]
        runden.append([genai(verlauf[:bis], verlauf[bis]) for bis in (1, 3, 5)])
    reihenfolge = zufall.sample(range(6), 18, counts=[3] * 6)
    spans = [span(zeit, runden[n].pop(0)) for zeit, n in enumerate(reihenfolge)]
    zufall.shuffle(spans)
    gelesene = antworten(datei("s", [spur(*spans)]), je="runde")
    nummern = [[a["arguments"].get("nr") for a in json.loads(r["aufrufe"])] for r in gelesene]
    assert sorted(nummern) == [[n, None, n] for n in range(6)]


def test_a_retry_a_branch_and_a_trimmed_history(orte):
    erster, weiter = genai([FRAGE], ruft("a")), [FRAGE, ruft("a"), ergebnis("ok")]
    zweiter, ausfall = genai(weiter, ruft("b")), span(1, genai(weiter), **GESCHEITERT)
    assert orte(span(0, erster), ausfall, span(2, zweiter)) == [(0, 0), (0, 1)]
    assert orte(span(0, erster), span(1, zweiter), span(2, zweiter)) == [(0, 0), (0, 1), (1, 1)]
    gekuerzt = genai([FRAGE, ruft("b"), ergebnis("ok")], FERTIG)
    assert orte(span(0, erster), span(1, zweiter), span(2, gekuerzt)) == [(0, 0), (0, 1), (0, 2)]


def test_steps_that_the_server_holds_join_by_their_call(datei, antworten):
    spans = [
        span(0, genai([FRAGE], ruft("a", "k1"))),
        span(1, genai([text("user", "Anders")], ruft("a", "k2"))),
        span(2, genai([ergebnis("ok", "k1")], ruft("b", "k3"))),
        span(3, genai([ergebnis("ok", "k3")], FERTIG)),
    ]
    runden = antworten(datei("s", [spur(*spans)]), je="runde")
    assert {r["frage"]: r["zuege"] for r in runden} == {"Los": 3, "Anders": 1}


def test_a_request_that_is_traced_twice_counts_once(orte):
    ganz, leer = genai([FRAGE], FERTIG), genai()
    for aussen, innen in ((ganz, leer), (leer, ganz), (ganz, ganz)):
        assert orte(span(0, aussen), span(0.1, innen, 0.5, parentSpanId="s0")) == [(0, 0)]
    assert orte(span(0, ganz), span(0.001, leer, 0.5, name="anthropic.messages")) == [(0, 0)]
    assert len(orte(span(0, ganz), span(0.001, leer, 0.5))) == 2


def test_results_in_another_order_go_by_their_ids(datei, antworten):
    beide = {"role": "assistant", "parts": ruft("a", "1")["parts"] + ruft("b", "2")["parts"]}
    verlauf = [FRAGE, beide, ergebnis("Error", "2"), ergebnis("ok", "1")]
    lauf = datei("s", [spur(span(0, genai([FRAGE], beide)), span(1, genai(verlauf, FERTIG)))])
    assert json.loads(antworten(lauf, je="runde", fehlschlag="Error")[0]["aufrufe"]) == [
        aufruf("a")
    ]


def test_content_in_one_log_record_and_a_stop_reason_per_item(datei, antworten):
    inhalt = {"gen_ai.input.messages": [FRAGE], "gen_ai.output.messages": [FERTIG, ruft("a", nr=1)]}
    name = "gen_ai.client.inference.operation.details"
    meldung = {"traceId": "t", "spanId": "s0", "eventName": name, "attributes": attribute(inhalt)}
    logs = {"resourceLogs": [{"scopeLogs": [{"logRecords": [meldung]}]}]}
    werte = genai(**{"gen_ai.response.finish_reasons": ["stop", "length"]})
    (reihe,) = antworten(datei("s", [logs, spur(span(0, werte))]))
    gelesen = [reihe[feld] for feld in ("frage", "roh_inhalt", "ist", "finish_reason", "dauer_s")]
    assert gelesen == ["Los", "Fertig", [aufruf("a", nr=1)], "length", 1.0]


def test_a_missing_answer_is_never_no_call(datei, antworten, analyse):
    weiter = [FRAGE, ruft("a"), ergebnis("ok")]
    umriss = [{"role": "user", "parts": [{"type": "text"}]}]
    spans = (
        span(0, genai([FRAGE], ruft("a"))),
        span(1, genai(weiter)),
        span(2, genai(umriss, ruft("b"))),
    )
    lauf, faelle = (
        datei("s", [spur(*spans)]),
        datei("f", [{"id": "x", "frage": "Los", "soll_gesamt": "a()"}]),
    )
    assert [reihe["ist"] for reihe in antworten(lauf)] == [[aufruf("a")], None, None]
    runden = antworten(lauf, je="runde", faelle=faelle)
    assert [runde["befund"] for runde in runden] == ["unfertig", "ohne_soll"]
    assert (
        "content was not logged: 2" in analyse("vergleich", lauf, lauf, "--schranke", "aufrufe").out
    )


def test_a_damaged_span_costs_only_itself(datei, analyse):
    gekappt = genai([FRAGE], FERTIG) | {"gen_ai.output.messages": '[{"role": "assis'}
    saetze = [
        spur(span(0, genai([FRAGE], FERTIG))),
        spur(span(1, gekappt), span(2, genai([FRAGE], FERTIG))),
    ]
    ausgang = analyse("bericht", datei("s", saetze), "--format", "json")
    assert [ausgang.json["laeufe"][0][feld] for feld in ("zeilen", "uebersprungen")] == [2, 1]
    assert "s, line 2: skipped: gen_ai.output.messages is not valid JSON" in ausgang.err


def _flach(**mehr):
    return {
        "openinference.span.kind": "LLM",
        "llm.input_messages.0.message.role": "user",
        "llm.input_messages.0.message.content": "Los",
        "llm.output_messages.0.message.role": "assistant",
        **mehr,
    }


def test_openinference_without_bodies_gives_its_flat_copies(datei, antworten):
    vorn = "llm.output_messages.0.message.tool_calls"
    aufrufe = {f"{vorn}.{n}.tool_call.function.name": f"f{n}" for n in (10, 2)}
    kaputt = {"invalid_tool_calls": [{"name": "f", "args": "{x}"}]}
    repariert = {
        "tool_calls": [{"name": "f", "args": {}}],
        "tool_call_chunks": [{"name": "f", "args": "{"}],
    }
    von_langchain = [
        {"output.value": json.dumps({"generations": [[{"message": {"kwargs": nachricht}}]]})}
        for nachricht in (kaputt, repariert)
    ]
    verborgen = {"llm.output_messages.0.message.content": "__REDACTED__"}
    spans = (span(n, _flach(**mehr)) for n, mehr in enumerate([aufrufe, *von_langchain, verborgen]))
    assert [(r["befund"], r["ist"]) for r in antworten(datei("s", [spur(*spans)]))] == [
        ("ohne_soll", [aufruf("f2"), aufruf("f10")]),
        ("formatfehler", []),
        ("formatfehler", []),
        ("ohne_soll", None),
    ]


def test_no_credential_of_a_trace_is_kept(datei, analyse):
    argumente = {"model": "m", "input": "Los", "extra_headers": {"x-api-key": "im-kopf-0123456789"}}
    meldung = "401 for https://m.example/v1?key=AIzaSyA1b2C3d4E5f6G7 with sk-abcdefgh0123456789xyz"
    spans = [
        span(
            0,
            _flach(**{"input.value": json.dumps(argumente)}),
            status={"code": 2, "message": meldung},
        ),
        span(1, genai([FRAGE, ruft("a"), ergebnis({"password": "Pa55-0123456789"})], FERTIG)),
    ]
    analyse("bewerte", datei("s", [spur(*spans)]), "-o", "p")
    assert len(zeilen := zeilen_von("p")) == 2
    assert not [rest for rest in ("0123456789", "AIza", "x-api-key") if rest in str(zeilen)]


@pytest.mark.parametrize(
    "namen", [["litellm.jsonl"], ["otel-alt.spans.jsonl", "otel-alt.logs.jsonl"]]
)
def test_a_record_that_was_written_twice_counts_once(namen, antworten, analyse):
    Path("einmal").write_text(inhalt := "".join((PROBEN / name).read_text() for name in namen))
    Path("zweimal").write_text(2 * inhalt)
    einmal, zweimal = (
        [(r["fall"], r["runde"], r["ist"]) for r in antworten(n)] for n in ("einmal", "zweimal")
    )
    assert zweimal == einmal
    assert "count once: 9" in analyse("bericht", "zweimal").err


def test_call_ids_choose_among_rounds_that_said_the_same(orte):
    erste = [span(n, genai([FRAGE], ruft("a", k))) for n, k in enumerate("xy")]
    zweite = [
        span(2 + n, genai([FRAGE, ruft("a", k), ergebnis(k, k)], FERTIG))
        for n, k in enumerate("xy")
    ]
    assert orte(*erste, *zweite) == [(0, 0), (1, 0), (0, 1), (1, 1)]


@pytest.mark.parametrize(
    ("werte", "meldung"),
    [
        (genai([FRAGE]), "Incorrect API key provided: {}."),
        (genai([FRAGE]) | {"http.request.header.x-api-key": [SCHLUESSEL]}, "{} is wrong"),
        (_flach(**{"input.value": json.dumps({"extra_headers": {"api-key": SCHLUESSEL}})}), "{}?"),
    ],
)
def test_a_key_that_an_error_quotes_is_removed(werte, meldung, datei, antworten):
    status = {"code": 2, "message": meldung.format(SCHLUESSEL)}
    (reihe,) = antworten(datei("s", [spur(span(0, werte, status=status))]))
    assert reihe["fehler"] == meldung.format("[redacted]")


def test_a_tracers_empty_arguments_for_a_cut_call_are_no_other_call(datei, analyse):
    def lauf(name, argumente):
        werkzeug = {"name": "f", "parameters": {"type": "object", "required": ["x"]}}
        mehr = {"gen_ai.response.finish_reasons": ["length"], "gen_ai.tool.definitions": [werkzeug]}
        antwort = {
            "role": "assistant",
            "parts": [{"type": "tool_call", "name": "f", "arguments": argumente}],
        }
        return datei(name, [spur(span(0, genai([FRAGE], antwort, **mehr)))])

    ausgang = analyse("vergleich", lauf("a", '{"x'), lauf("b", {}), "--schranke", "aufrufe")
    assert (ausgang.code, "Other calls" in ausgang.out) == (0, False)


def test_replay_refuses_requests_that_were_put_together(aufnahme):
    ausgang = aufnahme("wiedergabe", PROBEN / "otel-openai.jsonl", "--port", 0)
    assert (ausgang.code, "as it was sent" in ausgang.err) == (2, True)
