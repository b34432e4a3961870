"""Tokens and costs in other tools' logs."""

import json
from pathlib import Path

import pytest

from analyse import lies_lauf
from tests.saetze import DATEN, zeilen_von

pytestmark = pytest.mark.filterwarnings("ignore")
LOGS = DATEN / "fremde-logs"


def erste_zeile(inhalt):
    Path("log.json").write_text(json.dumps(inhalt))
    tabelle = lies_lauf("log.json")
    return tabelle.select(
        "tokens_ein", "tokens_cache", "tokens_aus", "tokens_denken", "kosten"
    ).row(0)


@pytest.mark.parametrize("roh", [False, True])
def test_inspect_counts_the_cache_beside_the_input(roh):
    log = json.loads((DATEN / "inspect" / "roh.json").read_text())
    log["samples"] = [next(probe for probe in log["samples"] if probe["id"] == "richtig")]
    ereignis = next(e for e in log["samples"][0]["events"] if e["event"] == "model")
    ereignis["call"] = ereignis["call"] if roh else None
    ereignis["output"]["usage"] = {
        "input_tokens": 10,
        "input_tokens_cache_read": 80,
        "input_tokens_cache_write": 10,
        "output_tokens": 30,
        "reasoning_tokens": 20,
        "total_tokens": 130,
        "total_cost": 0.5,
    }
    assert erste_zeile(log) == ((9, None, 12, None, 0.5) if roh else (100, 80, 30, 20, 0.5))


@pytest.mark.parametrize(("genannt", "kosten"), [(0.0, None), (0.5, 0.5)])
def test_litellms_zero_is_no_price(genannt, kosten):
    satz = zeilen_von(LOGS / "litellm.jsonl")[0] | {"response_cost": genannt}
    satz["response"]["usage"]["prompt_tokens_details"] = {"cached_tokens": 80}
    assert erste_zeile(satz) == (100, 80, 12, None, kosten)
    assert erste_zeile(satz | {"messages": "redacted-by-litellm"}) == (100, 80, 12, None, kosten)


@pytest.mark.parametrize(
    ("antwort", "erwartet"),
    [
        ({}, (100, None, 12, None, None)),
        ({"cached": True, "tokenUsage": {"cached": 112, "total": 112}}, (None,) * 5),
        (
            {
                "cost": 0.5,
                "tokenUsage": {"prompt": 100, "completion": 10, "cached": 80, "total": 130}
                | {"completionDetails": {"reasoning": 20}},
            },
            (100, 80, 30, 20, 0.5),
        ),
    ],
)
def test_promptfoo(antwort, erwartet):
    log = json.loads((LOGS / "promptfoo.json").read_text())
    reihe = next(
        r for r in log["results"]["results"] if r["response"]["tokenUsage"]["total"] == 112
    )
    reihe["response"] |= antwort
    log["results"]["results"] = [reihe]
    assert erste_zeile(log) == erwartet


GENAI = {"gen_ai.operation.name": "chat", "operation.cost": 0.5, "gen_ai.usage.output_tokens": 30}


@pytest.mark.parametrize(
    "attribute",
    [
        GENAI
        | {"gen_ai.usage.input_tokens": 100, "gen_ai.usage.cache_read.input_tokens": 80}
        | {"gen_ai.usage.reasoning.output_tokens": 20},
        # Some tracers pass on Anthropic's count, which lacks the cache.
        GENAI
        | {"gen_ai.usage.prompt_tokens": 20, "gen_ai.usage.cache_read_input_tokens": 80}
        | {"gen_ai.usage.details.reasoning_tokens": 20},
        {"openinference.span.kind": "LLM", "llm.cost.total": 0.5}
        | {"llm.token_count.prompt": 100, "llm.token_count.prompt_details.cache_read": 80}
        | {"llm.token_count.completion": 30, "llm.token_count.completion_details.reasoning": 20},
    ],
)
@pytest.mark.parametrize("kosten", [0.5, 0.0])
def test_traces(attribute, kosten):
    attribute = {name: kosten if "cost" in name else w for name, w in attribute.items()}
    arten = {str: "stringValue", int: "intValue", float: "doubleValue"}
    paare = [{"key": name, "value": {arten[type(w)]: w}} for name, w in attribute.items()]
    span = {"traceId": "t", "spanId": "s", "attributes": paare}
    spur = {"resourceSpans": [{"scopeSpans": [{"spans": [span]}]}]}
    assert erste_zeile(spur) == (100, 80, 30, 20, kosten or None)
