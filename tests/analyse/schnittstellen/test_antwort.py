import json
import random
import re

import pytest

from analyse import Eingabefehler
from analyse.protokoll.format import felder_aus
from analyse.protokoll.zeile import zeile_aus
from analyse.schnittstellen.lesen.antwort import lies_antwort
from analyse.urteil.beurteilung import beurteile_zeile
from tests import drahtformate as d
from tests.analyse.dialekte.schreibweisen import zufaellige_aufrufe
from tests.drahtformate import Skizze
from tests.saetze import RICHTIG, WERKZEUGE, aufruf, hermes

ALS_OBJEKT = (d.anthropic, d.bedrock, d.interactions)
GANZ = Skizze("Grüße\u2028😀", "Hm.", (("notiere", '{"status": "kunde"}'),))


def urteil(antwort, soll=(RICHTIG,), **felder):
    werte = felder_aus({"fall": "a", "antwort": antwort, "soll": list(soll), **felder})
    return beurteile_zeile(zeile_aus(werte)).urteil


@pytest.mark.parametrize("strom", [False, True])
@pytest.mark.parametrize("schreibe", d.MIT_AUFRUFEN)
def test_text_reasoning_calls_and_tokens(schreibe, strom):
    antwort = lies_antwort(schreibe(GANZ, strom))
    assert (antwort.text, antwort.denken, antwort.verbrauch.tokens_aus) == (
        GANZ.text,
        GANZ.denken,
        7,
    )
    assert urteil(schreibe(GANZ, strom)).befund == "gelungen"


@pytest.mark.parametrize("schreibe", [*d.MIT_AUFRUFEN, d.completions])
def test_a_stream_gets_the_verdict_of_the_plain_answer(schreibe):
    zufall, gesehen = random.Random(4), set()
    for _ in range(200):
        soll, _ = zufaellige_aufrufe(zufall)
        paare = [
            (a["name"], json.dumps(a["arguments"])) for a in zufall.choice([soll, soll, [RICHTIG]])
        ]
        if am_limit := zufall.random() < 0.4:
            paare[-1] = (paare[-1][0], '{"te')
        nativ = schreibe is not d.completions and zufall.random() < 0.7
        text = hermes(*soll)[: 25 if am_limit else None]
        skizze = (
            Skizze("", "Hm.", tuple(paare), am_limit) if nativ else Skizze(text, am_limit=am_limit)
        )
        glatt, strom = (urteil(schreibe(skizze, s), soll).befund for s in (False, True))
        # Where arguments are an object, a plain answer keeps no trace of where it was cut.
        if not (schreibe in ALS_OBJEKT and am_limit and nativ and glatt != "abgeschnitten"):
            assert glatt == strom, skizze
        gesehen.add(glatt)
    assert {"gelungen", "abgeschnitten"} <= gesehen


@pytest.mark.parametrize("schreibe", [*d.MIT_AUFRUFEN, d.completions])
def test_a_stream_torn_before_its_stop_reason_is_a_request_error(schreibe):
    koerper = schreibe(Skizze(hermes(RICHTIG), am_limit=True), True)
    ende = min(
        koerper.find(wort) % len(koerper)
        for wort in ("length", "max_tokens", "MAX_", "max_output", "incomplete")
    )
    assert {urteil(koerper[:bis]).befund for bis in range(0, ende, 3)} == {"anfragefehler"}


def _chat(nachricht=None, stopp="stop", **wahl):
    return {"choices": [{"message": nachricht or {"content": "x"}, "finish_reason": stopp, **wahl}]}


def _gemini(stopp):
    return {"candidates": [{"finishReason": stopp}]}


@pytest.mark.parametrize(
    ("koerper", "status", "befund"),
    [
        (_chat(stopp="content_filter"), 200, "gefiltert"),
        (_chat(stopp="abort"), 200, "anfragefehler"),
        (_chat(stopp="error", error={"message": "x"}), 200, "anfragefehler"),
        (_chat(stopp="LENGTH"), 200, "abgeschnitten"),
        (_chat(stopp="tool_calls", native_finish_reason="MAX_TOKENS"), 200, "abgeschnitten"),
        (_chat(stopp="ganz_neu"), 200, "aufruf_fehlt"),
        (_chat({"function_call": RICHTIG}, "function_call"), 200, "gelungen"),
        (
            _chat({"tool_calls": [{"function": {"name": "", "arguments": "{}"}}]}),
            200,
            "formatfehler",
        ),
        ({"choices": []}, 200, "anfragefehler"),
        ({"error": "Unexpected endpoint"}, 200, "anfragefehler"),
        ({"object": "error", "message": "x", "code": 400}, 200, "anfragefehler"),
        ("<html>Bad Gateway</html>", 502, "anfragefehler"),
        ("", 200, "anfragefehler"),
        ('{"choices": [{"mess', 200, "anfragefehler"),
        ({"error": {"message": "Failed to parse input at pos 3"}}, 500, "formatfehler"),
        ({"error": "error parsing tool call: raw='{'"}, 500, "formatfehler"),
        ({"error": {"message": "x", "code": "tool_use_failed"}}, 400, "formatfehler"),
        (
            {"error": {"message": "Failed to parse tool call arguments as JSON"}},
            500,
            "anfragefehler",
        ),
        (
            {"object": "response", "status": "failed", "error": {"code": "bio_policy"}},
            200,
            "gefiltert",
        ),
        (
            {"object": "response", "status": "failed", "error": {"code": "server"}},
            200,
            "anfragefehler",
        ),
        ({"object": "response", "status": "queued"}, 200, "anfragefehler"),
        (
            {
                "object": "response",
                "status": "incomplete",
                "incomplete_details": {"reason": "content_filter"},
            },
            200,
            "gefiltert",
        ),
        ({"type": "message", "stop_reason": "refusal"}, 200, "gefiltert"),
        ({"type": "message", "stop_reason": "schema_enforcement_failed"}, 200, "formatfehler"),
        ({"type": "message", "stop_reason": "model_context_window_exceeded"}, 200, "abgeschnitten"),
        ({"message": {}, "done": True, "done_reason": "load"}, 200, "anfragefehler"),
        (_gemini("MAX_TOKENS"), 200, "abgeschnitten"),
        (_gemini("SAFETY"), 200, "gefiltert"),
        (_gemini("MALFORMED_FUNCTION_CALL"), 200, "formatfehler"),
        ({"promptFeedback": {"blockReason": "OTHER"}}, 200, "gefiltert"),
        (
            d.chat(GANZ, True).replace("data: [DONE]", 'data: {"error": {"message": "x"}}'),
            200,
            "anfragefehler",
        ),
        (d.chat(GANZ, True).replace('"reasoning": ', "kaputt"), 200, "anfragefehler"),
        (
            ": OPENROUTER PROCESSING\r\n\r\n" + d.chat(GANZ, True).replace("\n", "\r\n"),
            200,
            "gelungen",
        ),
        (d.chat(GANZ, True).replace(', "choices"', ',\ndata: "choices"'), 200, "gelungen"),
        (d.chat(GANZ, True).replace("\n\n", "\n"), 200, "gelungen"),
    ],
)
def test_stop_reasons_errors_and_quirks(koerper, status, befund):
    assert urteil(koerper, status=status).befund == befund


@pytest.mark.parametrize(
    "teile",
    [
        [
            {"id": "a", "function": {"name": "f", "arguments": '{"x"'}},
            {"function": {"arguments": ": 1}"}},
            {"id": "b", "function": {"name": "f", "arguments": '{"x": 2}'}},
        ],
        [
            {"index": 0, "id": i, "function": {"name": "f", "arguments": f'{{"x": {n}}}'}}
            for n, i in ((1, "a"), (2, "b"))
        ],
        [{"function": {"name": "f", "arguments": f'{{"x": {n}}}'}} for n in (1, 2)],
        [
            {"index": n % 2, "function": {"name": "f", "arguments": t}}
            for n, t in enumerate(['{"x"', '{"x"', ":1}", ":2}"])
        ],
    ],
)
def test_streamed_calls_without_index_or_id(teile):
    ereignisse = [{"choices": [{"delta": {"tool_calls": [teil]}}]} for teil in teile]
    koerper = d.sse([*ereignisse, {"choices": [{"delta": {}, "finish_reason": "stop"}]}])
    assert urteil(koerper, [aufruf("f", x=1), aufruf("f", x=2)]).befund == "gelungen"


@pytest.mark.parametrize(
    "anfrage",
    [
        {"max_tokens": 7, "tools": WERKZEUGE},
        {"max_completion_tokens": 8, "max_tokens": 99, "functions": [WERKZEUGE[0]["function"]]},
        {"max_output_tokens": 7, "tools": [{"type": "web_search"}, WERKZEUGE[0]["function"]]},
        {
            "options": {"num_predict": 7},
            "tools": [{"name": "notiere", "input_schema": {"required": ["status"]}}],
        },
        {
            "generationConfig": {"maxOutputTokens": 7},
            "tools": [
                {
                    "functionDeclarations": [
                        {
                            "name": "notiere",
                            "parameters": {"type": "OBJECT", "required": ["status"]},
                        }
                    ]
                }
            ],
        },
    ],
)
def test_the_requests_limit_and_tools_reveal_a_hidden_cut(anfrage):
    ergebnis = urteil(d.chat(Skizze(aufrufe=(("notiere", "{}"),))), anfrage=anfrage)
    assert (ergebnis.befund, ergebnis.hinweise) == (
        "abgeschnitten",
        ("limit_vermutet", "schema_verletzt"),
    )


@pytest.mark.parametrize(
    "koerper", ['{"output": "x"}', "<html></html>", '{"choices": 5}', "[1]", 'data: {"x": 1}\n\n']
)
def test_a_body_of_no_known_shape_gets_no_verdict(koerper):
    with pytest.raises(Eingabefehler, match="no known shape"):
        urteil(koerper, status=200)


@pytest.mark.parametrize(
    "koerper", ['{"choices": [{"\udcec": 1}]}', '{"choices": [{"index": "\udcec"}]}']
)
def test_fuzzing_found_lone_surrogates_outside_the_text(koerper):
    with pytest.raises(Eingabefehler, match="no known shape"):
        urteil(koerper)


@pytest.mark.parametrize("strom", [False, True])
@pytest.mark.parametrize("schreibe", d.MIT_AUFRUFEN)
def test_an_unreadable_token_count_costs_only_itself(schreibe, strom):
    koerper = schreibe(Skizze(aufrufe=GANZ.aufrufe, tokens=7777), strom)
    koerper = re.sub(r"777\d", '"n/a"', koerper)
    assert '"n/a"' in koerper
    assert urteil(koerper).gelungen


@pytest.mark.parametrize(
    ("fehler", "timeouts"),
    [
        ("ReadTimeout", 1),
        ("Request timed out.", 1),
        ("HTTP 504: Gateway", 1),
        ("HTTP 408: too slow", 1),
        ("Unknown parameter: timeout", 0),
        ("HTTP 400: no such option: 'timeout'", 0),
    ],
)
def test_only_timeouts_count_as_timeouts(fehler, timeouts, bericht, datei):
    assert bericht(datei("p", [{"fall": "a", "fehler": fehler}]))["dauer_s"]["timeouts"] == timeouts


@pytest.mark.parametrize(
    "koerper",
    [
        {"choices": [{"message": {"content": [{"type": "tool_use", "name": "f", "input": {}}]}}]},
        {
            "candidates": [
                {"content": {"parts": [{"text": "Gut."}, {"function_call": {"name": "f"}}]}}
            ]
        },
    ],
)
def test_a_call_in_another_interfaces_shape_does_not_pass_for_words(koerper):
    with pytest.raises(Eingabefehler, match="no known shape"):
        lies_antwort(koerper)
