"""What a trace's tree tells about its requests: where they ran, and which calls failed."""

import json
import random
from pathlib import Path

import pytest

from tests.fremde_logs import PROBEN, ergebnis, genai, kopie, ruft, span, spur, text

FRAGE, FERTIG = text("user", "Los"), text("assistant", "Fertig")
GESCHEITERT = {"status": {"code": 2, "message": "Boom"}}
WERKZEUGSPANS = {
    "genai": lambda name, kennung: {
        "gen_ai.operation.name": "execute_tool",
        "gen_ai.tool.name": name,
        "gen_ai.tool.call.id": kennung,
    },
    "pydantic-ai": lambda name, kennung: {"gen_ai.tool.name": name, "gen_ai.tool.call.id": kennung},
    "openinference": lambda name, kennung: {
        "openinference.span.kind": "TOOL",
        "tool.name": name,
        "tool.id": kennung,
    },
    "langchain": lambda name, kennung: {
        "openinference.span.kind": "TOOL",
        "tool.name": name,
        "output.value": json.dumps({"type": "tool", "data": {"tool_call_id": kennung}}),
    },
}
werkzeug = WERKZEUGSPANS["genai"]


def unter(eltern, nummer, werte, **felder):
    return span(nummer, werte, parentSpanId=f"s{eltern}", **felder)


@pytest.fixture
def fehler(datei):
    def lies(*spans):
        zeilen = kopie(datei("s", [spur(*spans)]))
        return [(zeile.get("ergebnisse"), zeile.get("ergebnisfehler")) for zeile in zeilen]

    return lies


@pytest.mark.parametrize("konvention", WERKZEUGSPANS)
def test_a_request_knows_the_nearest_call_around_it(konvention, datei):
    werkzeug = WERKZEUGSPANS[konvention]
    spans = [
        span(0, {}),
        unter(0, 1, genai([FRAGE], ruft("a", "k1"), **{"gen_ai.conversation.id": "g"})),
        unter(0, 2, werkzeug("a", "k1")),
        unter(2, 3, {"gen_ai.operation.name": "invoke_agent"}),
        unter(3, 4, genai([text("user", "Innen")], ruft("b", "k2"), **{"session.id": 7})),
        unter(3, 5, werkzeug("b", "k2")),
        unter(5, 6, genai([text("user", "Ganz innen")], FERTIG)),
        unter(2, 7, genai([FRAGE], FERTIG), traceId="u"),
        span(8, genai([FRAGE], FERTIG)),
    ]
    random.Random(konvention).shuffle(spans)
    Path("o").mkdir()
    for nummer in range(3):
        datei(f"o/{nummer}", [spur(einer) for einer in spans[nummer::3]])
    assert [zeile.get("umfeld") for zeile in kopie("o")] == [
        {"spur": "t", "gespraech": "g"},
        {"spur": "t", "gespraech": "7", "aufruf": "k1", "werkzeug": "a"},
        {"spur": "t", "aufruf": "k2", "werkzeug": "b"},
        {"spur": "u"},
        None,
    ]


def test_a_span_that_is_its_own_ancestor_does_no_harm(fehler):
    spans = unter(1, 0, {}), unter(0, 1, {}), unter(0, 2, genai([FRAGE], FERTIG))
    assert len(fehler(*spans, unter(0, 3, werkzeug("a", "c"), **GESCHEITERT))) == 1


def test_a_failed_span_flags_its_call_with_what_the_model_was_told(fehler):
    weiter = [FRAGE, ruft("a"), ergebnis("Try again")]
    assert fehler(
        unter(0, 1, genai([FRAGE], ruft("a"))),
        unter(0, 2, werkzeug("a", "c"), **GESCHEITERT),
        unter(2, 3, genai([text("user", "Innen")], ruft("a"))),
        unter(2, 4, werkzeug("a", "c")),
        unter(0, 5, genai(weiter, ruft("a"))),
        unter(0, 6, werkzeug("a", "c"), **GESCHEITERT),
    ) == [(["Try again"], [True]), (None, None), (["Boom"], [True])]


def test_a_tool_that_succeeds_at_its_second_attempt_did_not_fail(fehler):
    versuche = unter(0, 2, werkzeug("a", "c"), **GESCHEITERT), unter(0, 3, werkzeug("a", "c"))
    assert fehler(unter(0, 1, genai([FRAGE], ruft("a"))), *versuche) == [(None, None)]


def test_a_span_without_an_id_goes_by_its_tool_and_arguments(fehler):
    teile = [ruft("a", "1", nr=1), ruft("a", "2", nr=2), ruft("b", "3")]
    antwort = {"role": "assistant", "parts": [teil["parts"][0] for teil in teile]}
    ohne = {"openinference.span.kind": "TOOL", "tool.name": "a", "input.value": '{"nr": 2}'}
    assert fehler(
        unter(0, 1, genai([FRAGE], antwort)),
        unter(0, 2, ohne, **GESCHEITERT),
        unter(0, 3, ohne | {"input.value": '{"nr": 1}'}),
        unter(0, 4, ohne | {"tool.name": "b"}, **GESCHEITERT),
    ) == [([None, "Boom", "Boom"], [False, True, True])]


@pytest.mark.parametrize("frage", ["Los", "My password is Pa55-0123456789."])
def test_a_failed_spans_text_holds_no_credential(frage, fehler):
    meldung = "Pa55-0123456789?" if "Pa55" in frage else "Bad key sk-abcdefgh0123456789xyz"
    gescheitert = unter(0, 2, werkzeug("a", "c"), status={"code": 2, "message": meldung})
    ((texte, flaggen),) = fehler(unter(0, 1, genai([text("user", frage)], ruft("a"))), gescheitert)
    assert (flaggen, "0123456789" in texte[0]) == ([True], False)


def test_pydantic_ais_rejected_calls_are_flagged():
    zeilen = kopie(PROBEN / "otel-pydantic-ai.jsonl")
    gescheiterte = [zeile["aufrufe"][0]["id"] for zeile in zeilen if "ergebnisfehler" in zeile]
    assert gescheiterte == ["call_5_0", "call_7_0"]


def test_a_flag_among_the_messages_stays_in_the_history(datei):
    geflaggt = ergebnis("No")
    geflaggt["parts"][0]["is_error"] = True
    nachricht = {"lc": 1, "kwargs": {"tool_call_id": "c", "content": "No", "status": "error"}}
    von_langchain = {
        "openinference.span.kind": "LLM",
        "input.value": json.dumps({"messages": [[nachricht]]}),
        "llm.input_messages.0.message.tool_call_id": "c",
        "llm.input_messages.0.message.content": "No",
        "llm.output_messages.0.message.content": "Fertig",
    }
    lauf = datei("s", [spur(span(0, genai([geflaggt], FERTIG)), span(1, von_langchain))])
    assert [zeile["anfrage"]["messages"] for zeile in kopie(lauf)] == 2 * [
        [{"role": "tool", "tool_call_id": "c", "content": "No", "is_error": True}]
    ]
