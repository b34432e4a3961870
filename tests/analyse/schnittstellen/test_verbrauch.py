"""Tokens and stated costs, on every interface."""

import json

import pytest

from analyse import beurteile, lies_lauf
from tests.drahtformate import sse
from tests.saetze import RICHTIG, satz

SPALTEN = ("tokens_ein", "tokens_cache", "tokens_aus", "tokens_denken", "kosten")
# The cache's prices differ, so that the cost shows where each token went.
PREISE = "[preise.m]\nein = 1e6\naus = 1e7\ncache = 1e5\ncache_schreiben = 2e6\n"


def chat(zahlen):
    wahl = {"message": {"content": "Hi"}, "finish_reason": "stop"}
    stueck = {"choices": [{"delta": {"content": "Hi"}, "finish_reason": "stop"}], "usage": None}
    strom = sse([stueck, {"choices": [], "usage": zahlen}]) + "data: [DONE]\n\n"
    return {"choices": [wahl], "usage": zahlen}, strom


def responses(zahlen):
    ganz = {"object": "response", "status": "completed", "output": [], "usage": zahlen}
    return ganz, sse([{"type": "response.completed", "response": ganz}])


def anthropic(zahlen):
    """The last delta repeats only some of the counts."""
    ganz = {"type": "message", "content": [], "stop_reason": "end_turn", "usage": zahlen}
    frueh = {n: w for n, w in zahlen.items() if "input" in n} | {"output_tokens": 1}
    spaet = {n: None if "cache" in n else w for n, w in zahlen.items()}
    beginn = {"type": "message_start", "message": ganz | {"stop_reason": None, "usage": frueh}}
    ende = {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": spaet}
    return ganz, sse([beginn, ende, {"type": "message_stop"}])


def gemini(zahlen):
    ende = {"candidates": [{"finishReason": "STOP"}]}
    beginn = {"candidates": [{"content": {"parts": [{"text": "Hi"}]}}], "usageMetadata": zahlen}
    rest = {"usageMetadata": {"trafficType": "ON_DEMAND"}}
    return ende | {"usageMetadata": zahlen}, sse([beginn, ende | rest])


def interactions(zahlen):
    ganz = {"object": "interaction", "id": "i", "status": "completed", "steps": [], "usage": zahlen}
    return ganz, sse([{"event_type": "interaction.completed", "interaction": ganz}])


def bedrock(zahlen):
    ende = {"stopReason": "end_turn"}
    strom = [{"messageStart": {}}, {"messageStop": ende}, {"metadata": {"usage": zahlen}}]
    return ende | {"output": {"message": {"content": []}}, "usage": zahlen}, strom


def cohere(zahlen):
    ende = {"finish_reason": "COMPLETE", "usage": zahlen}
    return ende | {"message": {}}, sse([{"type": "message-end", "delta": ende}])


def ollama(zahlen):
    ende = {"message": {"content": "Hi"}, "done": True, "done_reason": "stop", **zahlen}
    return ende, "\n".join(map(json.dumps, [{"message": {"content": ""}, "done": False}, ende]))


CHAT = {"prompt_tokens": 100, "completion_tokens": 30}
GECACHT = {"cached_tokens": 80, "cache_write_tokens": 10}
DENKEN = {"reasoning_tokens": 20}
ANTHROPIC = {"input_tokens": 10, "output_tokens": 30}
DANEBEN = CHAT | {"completion_tokens": 10, "total_tokens": 130}
VERDICHTET = ANTHROPIC | {
    "iterations": [
        {"type": "compaction", "input_tokens": 600, "output_tokens": 9},
        {"type": "message", **ANTHROPIC},
    ]
}
VOLL = (100, 80, 30, 20, 10 + 8 + 20 + 300)
FAELLE = [
    (chat, CHAT, (100, None, 30, None, 400)),
    (chat, CHAT | {"prompt_tokens_details": GECACHT, "completion_tokens_details": DENKEN}, VOLL),
    (chat, DANEBEN | {"completion_tokens_details": DENKEN}, (100, None, 30, 20, 400)),
    (chat, DANEBEN, (100, None, 30, 20, 400)),
    (chat, CHAT | {"prompt_cache_hit_tokens": 80}, (100, 80, 30, None, 328)),
    (
        chat,
        CHAT | {"prompt_tokens": 10, "prompt_tokens_details": GECACHT, "total_tokens": 130},
        (100, 80, 30, None, 338),
    ),
    (chat, CHAT | {"cost": 0.25}, (100, None, 30, None, 0.25)),
    (chat, CHAT | {"cost": 0}, (100, None, 30, None, 0)),
    (chat, CHAT | {"cost": {"odd": 1}}, (100, None, 30, None, 400)),
    (chat, CHAT | {"cost_in_usd_ticks": 5 * 10**9}, (100, None, 30, None, 0.5)),
    *(
        (
            chat,
            CHAT | {"cost": 1, "is_byok": eigener, "cost_details": {"upstream_inference_cost": 2}},
            (100, None, 30, None, kosten),
        )
        for eigener, kosten in ((True, 3), (False, 1))
    ),
    (chat, {"prompt_tokens": 0, "completion_tokens": 0}, (None,) * 5),
    (chat, {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 9}, (None,) * 5),
    (chat, {"prompt_tokens": 0, "completion_tokens": 30}, (None, None, 30, None, None)),
    (chat, CHAT | {"prompt_tokens_details": {"cached_tokens": -1}}, (100, None, 30, None, 400)),
    (anthropic, {"input_tokens": 0, "output_tokens": 0}, (None,) * 5),
    (gemini, {"promptTokenCount": 0, "candidatesTokenCount": 0}, (None,) * 5),
    (interactions, {"total_input_tokens": 0, "total_output_tokens": 0}, (None,) * 5),
    (bedrock, {"inputTokens": 0, "outputTokens": 0}, (None,) * 5),
    (cohere, {"tokens": {"input_tokens": 0, "output_tokens": 0}}, (None,) * 5),
    (ollama, {"prompt_eval_count": 0, "eval_count": 0}, (None,) * 5),
    (chat, {"prompt_tokens": "many", "completion_tokens": 30}, (None, None, 30, None, None)),
    (chat, {"prompt_tokens": 10**400, "completion_tokens": 30}, (None, None, 30, None, None)),
    (
        responses,
        {"input_tokens": 100, "output_tokens": 30, "total_tokens": 130}
        | {"input_tokens_details": GECACHT, "output_tokens_details": DENKEN},
        VOLL,
    ),
    (
        anthropic,
        ANTHROPIC
        | {"cache_read_input_tokens": 80, "cache_creation_input_tokens": 10}
        | {"output_tokens_details": {"thinking_tokens": 20}},
        VOLL,
    ),
    (anthropic, VERDICHTET, (610, None, 39, None, 1000)),
    (
        gemini,
        {"promptTokenCount": 90, "toolUsePromptTokenCount": 10, "cachedContentTokenCount": 80}
        | {"candidatesTokenCount": 10, "thoughtsTokenCount": 20},
        (100, 80, 30, 20, 328),
    ),
    (gemini, {"promptTokenCount": 90, "totalTokenCount": 90}, (90, None, 0, None, 90)),
    (
        interactions,
        {"total_input_tokens": 90, "total_tool_use_tokens": 10, "total_cached_tokens": 80}
        | {"total_output_tokens": 10, "total_thought_tokens": 20},
        (100, 80, 30, 20, 328),
    ),
    (
        bedrock,
        {"inputTokens": 10, "cacheReadInputTokens": 80, "cacheWriteInputTokens": 10}
        | {"outputTokens": 30},
        (100, 80, 30, None, 338),
    ),
    (
        cohere,
        {"tokens": {"input_tokens": 100.0, "output_tokens": 30.0}, "cached_tokens": 80.0}
        | {"billed_units": {"input_tokens": 7.0, "output_tokens": 20.0}},
        (100, 80, 30, None, 207),
    ),
    (
        ollama,
        {"prompt_eval_count": 100, "prompt_eval_cached_count": 80, "eval_count": 30},
        (100, 80, 30, None, 328),
    ),
]


@pytest.mark.parametrize(("schnittstelle", "zahlen", "erwartet"), FAELLE)
def test_plain_and_streamed_answers_give_their_usage(
    schnittstelle, zahlen, erwartet, datei, tmp_path
):
    (tmp_path / "analyse.toml").write_text(PREISE)
    zeilen = [
        satz(f"f{nummer}", antwort=koerper, anfrage={"model": "m"})
        for nummer, koerper in enumerate(schnittstelle(zahlen))
    ]
    for je in ("antwort", "runde"):
        assert lies_lauf(datei("lauf", zeilen), je=je).select(SPALTEN).rows() == [erwartet] * 2


@pytest.mark.parametrize(
    ("koerper", "grenze", "geschnitten"),
    [
        # Servers differ in whether reasoning beside the output counts against the limit.
        (chat(DANEBEN)[0], 10, True),
        (chat(DANEBEN)[0], 30, True),
        (chat(DANEBEN)[0], 20, False),
        (anthropic(VERDICHTET)[0], 30, True),
        (anthropic(VERDICHTET)[0], 39, False),
    ],
)
def test_a_cut_is_inferred_from_what_the_limit_counts(koerper, grenze, geschnitten):
    urteil = beurteile(koerper, [RICHTIG], tokengrenze=grenze)
    assert (urteil.befund == "abgeschnitten") == geschnitten
