"""One synthetic answer in every interface's wire format, plain and streamed."""

import json
from dataclasses import dataclass


@dataclass(frozen=True)
class Skizze:
    """`aufrufe` are pairs of a name and the arguments' text."""

    text: str = ""
    denken: str = ""
    aufrufe: tuple = ()
    am_limit: bool = False
    tokens: int = 7


def _stuecke(text):
    return [text[von : von + 5] for von in range(0, len(text), 5)]


def _objekt(argumente):
    try:
        return json.loads(argumente)
    except ValueError:
        return {}


def _json(wert):
    return json.dumps(wert, ensure_ascii=False)


def sse(ereignisse):
    kopf = (f"event: {e['type']}\n" if "type" in e else "" for e in ereignisse)
    return "".join(f"{k}data: {_json(e)}\n\n" for k, e in zip(kopf, ereignisse, strict=True))


def chat(s, strom=False):
    stopp = "length" if s.am_limit else "tool_calls" if s.aufrufe else "stop"
    huelle = {"id": "c", "created": 1, "model": "m"}
    verbrauch = {"prompt_tokens": 3, "completion_tokens": s.tokens, "total_tokens": 3 + s.tokens}
    aufrufe = [
        {"id": f"c{n}", "type": "function", "function": {"name": name, "arguments": argumente}}
        for n, (name, argumente) in enumerate(s.aufrufe)
    ]
    if not strom:
        nachricht = {"role": "assistant", "content": s.text, "reasoning_content": s.denken}
        wahl = {"index": 0, "message": nachricht | {"tool_calls": aufrufe}, "finish_reason": stopp}
        return _json(huelle | {"object": "chat.completion", "choices": [wahl], "usage": verbrauch})
    deltas = [{"role": "assistant"}, *({"reasoning": t} for t in _stuecke(s.denken))]
    deltas += ({"content": t} for t in _stuecke(s.text))
    for n, (name, argumente) in enumerate(s.aufrufe):
        teile = [aufrufe[n] | {"function": {"name": name, "arguments": ""}}]
        teile += ({"function": {"arguments": t}} for t in _stuecke(argumente))
        deltas += ({"tool_calls": [{"index": n, **teil}]} for teil in teile)
    wahlen = [
        *({"delta": d, "finish_reason": None} for d in deltas),
        {"delta": {}, "finish_reason": stopp},
    ]
    huelle["object"] = "chat.completion.chunk"
    ereignisse = [huelle | {"choices": [{"index": 0, **wahl}]} for wahl in wahlen]
    return sse([*ereignisse, huelle | {"choices": [], "usage": verbrauch}]) + "data: [DONE]\n\n"


def completions(s, strom=False):
    ende = {"choices": [{"text": "", "finish_reason": "length" if s.am_limit else "stop"}]}
    ende["usage"] = {"completion_tokens": s.tokens}
    if strom:
        return sse([*({"choices": [{"text": t}]} for t in _stuecke(s.text)), ende])
    ende["choices"][0]["text"] = s.text
    return _json(ende)


def responses(s, strom=False):
    eintraege = [
        {"type": "reasoning", "id": "r", "summary": [{"type": "summary_text", "text": s.denken}]},
        {"type": "message", "id": "m", "content": [{"type": "output_text", "text": s.text}]},
        {"type": "web_search_call", "id": "w"},
        *(
            {
                "type": "function_call",
                "id": f"f{n}",
                "call_id": f"c{n}",
                "name": name,
                "arguments": a,
            }
            for n, (name, a) in enumerate(s.aufrufe)
        ),
    ]
    status = "incomplete" if s.am_limit else "completed"
    ganz = {"object": "response", "status": status, "error": None, "output": eintraege}
    ganz["incomplete_details"] = {"reason": "max_output_tokens"} if s.am_limit else None
    ganz["usage"] = {"input_tokens": 3, "output_tokens": s.tokens}
    if not strom:
        return _json(ganz)
    deltas = (
        {"type": "response.output_text.delta", "item_id": "m", "delta": t} for t in _stuecke(s.text)
    )
    anfang = {
        "type": "response.created",
        "response": {"object": "response", "status": "in_progress"},
    }
    return sse([anfang, *deltas, {"type": f"response.{status}", "response": ganz}])


def anthropic(s, strom=False):
    stopp = "max_tokens" if s.am_limit else "tool_use" if s.aufrufe else "end_turn"
    bloecke = [
        (
            {"type": "thinking", "thinking": "", "signature": ""},
            "thinking_delta",
            "thinking",
            s.denken,
        ),
        ({"type": "text", "text": ""}, "text_delta", "text", s.text),
        *(
            (
                {"type": "tool_use", "id": f"c{n}", "name": name, "input": {}},
                "input_json_delta",
                "partial_json",
                a,
            )
            for n, (name, a) in enumerate(s.aufrufe)
        ),
    ]
    huelle = {"id": "a", "type": "message", "role": "assistant", "model": "m", "content": []}
    huelle["usage"] = {
        "input_tokens": 1,
        "cache_read_input_tokens": 2,
        "output_tokens": 1 if strom else s.tokens,
    }
    if not strom:
        inhalt = [
            b | ({"input": _objekt(t)} if "input" in b else {feld: t}) for b, _, feld, t in bloecke
        ]
        return _json(huelle | {"content": inhalt, "stop_reason": stopp})
    ereignisse = [{"type": "message_start", "message": huelle}, {"type": "ping"}]
    for n, (block, art, feld, text) in enumerate(bloecke):
        ereignisse.append({"type": "content_block_start", "index": n, "content_block": block})
        ereignisse += (
            {"type": "content_block_delta", "index": n, "delta": {"type": art, feld: t}}
            for t in _stuecke(text)
        )
        ereignisse.append({"type": "content_block_stop", "index": n})
    ende = {
        "type": "message_delta",
        "delta": {"stop_reason": stopp},
        "usage": {"output_tokens": s.tokens},
    }
    return sse([*ereignisse, ende, {"type": "message_stop"}])


def ollama(s, strom=False):
    aufrufe = [{"function": {"name": name, "arguments": _objekt(a)}} for name, a in s.aufrufe]
    ende = {"done": True, "done_reason": "length" if s.am_limit else "stop", "eval_count": s.tokens}
    if not strom:
        return _json(
            {"message": {"content": s.text, "thinking": s.denken, "tool_calls": aufrufe}} | ende
        )
    teile = [
        {"thinking": s.denken},
        *({"content": t} for t in _stuecke(s.text)),
        *({"tool_calls": [a]} for a in aufrufe),
    ]
    zeilen = [
        *({"message": teil, "done": False} for teil in teile),
        {"message": {"content": ""}} | ende,
    ]
    return "".join(_json(zeile) + "\n" for zeile in zeilen)


def gemini(s, strom=False):
    teile = [{"text": s.denken, "thought": True}, *({"text": t} for t in _stuecke(s.text))]
    teile += ({"functionCall": {"name": name, "args": _objekt(a)}} for name, a in s.aufrufe)
    kandidat = {
        "content": {"parts": [] if strom else teile},
        "finishReason": "MAX_TOKENS" if s.am_limit else "STOP",
    }
    ende = {
        "candidates": [kandidat],
        "usageMetadata": {"candidatesTokenCount": s.tokens - 2, "thoughtsTokenCount": 2},
    }
    return (
        sse([*({"candidates": [{"content": {"parts": [t]}}]} for t in teile), ende])
        if strom
        else _json(ende)
    )


def bedrock(s, strom=False):
    """The stream is the events as boto3 decodes them, one on a line."""
    stopp = {"stopReason": "max_tokens" if s.am_limit else "tool_use" if s.aufrufe else "end_turn"}
    verbrauch = {"inputTokens": 1, "cacheReadInputTokens": 2, "outputTokens": s.tokens}
    zahlen = {"usage": verbrauch | {"totalTokens": 3 + s.tokens}, "metrics": {"latencyMs": 1}}
    aufrufe = [({"toolUseId": "w", "name": "nova_grounding", "type": "server_tool_use"}, "{}")]
    aufrufe += (({"toolUseId": f"c{n}", "name": name}, a) for n, (name, a) in enumerate(s.aufrufe))
    if not strom:
        inhalt = [{"reasoningContent": {"reasoningText": {"text": s.denken}}}, {"text": s.text}]
        inhalt += ({"toolUse": kopf | {"input": _objekt(a)}} for kopf, a in aufrufe)
        return _json(
            {"output": {"message": {"role": "assistant", "content": inhalt}}} | stopp | zahlen
        )
    bloecke = [
        (None, [{"reasoningContent": {"text": t}} for t in _stuecke(s.denken)]),
        (None, [{"text": t} for t in _stuecke(s.text)]),
        *((kopf, [{"toolUse": {"input": t}} for t in _stuecke(a)]) for kopf, a in aufrufe),
    ]
    ereignisse = [{"messageStart": {"role": "assistant"}}]
    for n, (kopf, deltas) in enumerate(bloecke):
        ort = {"contentBlockIndex": n}
        ereignisse += [{"contentBlockStart": ort | {"start": {"toolUse": kopf}}}] if kopf else []
        ereignisse += ({"contentBlockDelta": ort | {"delta": delta}} for delta in deltas)
        ereignisse.append({"contentBlockStop": ort})
    ereignisse += [{"messageStop": stopp}, {"metadata": zahlen}]
    return "".join(_json(ereignis) + "\n" for ereignis in ereignisse)


def cohere(s, strom=False):
    stopp = "MAX_TOKENS" if s.am_limit else "TOOL_CALL" if s.aufrufe else "COMPLETE"
    verbrauch = {"tokens": {"input_tokens": 3.0, "output_tokens": s.tokens}}
    ende = {"finish_reason": stopp, "usage": verbrauch}
    aufrufe = json.loads(chat(s))["choices"][0]["message"]["tool_calls"]
    nachricht = {"role": "assistant", "content": [], "tool_plan": "", "tool_calls": []}
    if not strom:
        nachricht |= {"content": [{"type": "text", "text": s.text}], "tool_plan": s.denken}
        return _json({"id": "k", "message": nachricht | {"tool_calls": aufrufe}} | ende)
    teile = [("message-start", None, nachricht)]
    teile += (("tool-plan-delta", None, {"tool_plan": t}) for t in _stuecke(s.denken))
    teile += [("content-start", 0, {"content": {"type": "text", "text": ""}})]
    teile += (("content-delta", 0, {"content": {"text": t}}) for t in _stuecke(s.text))
    for n, (name, a) in enumerate(s.aufrufe):
        kopf = aufrufe[n] | {"function": {"name": name, "arguments": ""}}
        teile.append(("tool-call-start", n, {"tool_calls": kopf}))
        teile += (
            ("tool-call-delta", n, {"tool_calls": {"function": {"arguments": t}}})
            for t in _stuecke(a)
        )
    ereignisse = [{"type": art, "index": n, "delta": {"message": m}} for art, n, m in teile]
    return sse([*ereignisse, {"type": "message-end", "delta": ende}]) + "data: [DONE]\n\n"


def interactions(s, strom=False):
    status = "incomplete" if s.am_limit else "requires_action" if s.aufrufe else "completed"
    verbrauch = {"total_input_tokens": 3, "total_output_tokens": s.tokens - 2}
    ende = {"id": "i", "status": status, "usage": verbrauch | {"total_thought_tokens": 2}}
    aufrufe = [
        ({"type": "function_call", "id": f"c{n}", "name": name, "arguments": {}}, a)
        for n, (name, a) in enumerate(s.aufrufe)
    ]

    def teil(text):
        return {"type": "text", "text": text}

    if not strom:
        schritte = [
            {"type": "thought", "summary": [teil(s.denken)], "signature": "U0lH"},
            {"type": "model_output", "content": [teil(s.text)]},
            *(kopf | {"arguments": _objekt(a)} for kopf, a in aufrufe),
        ]
        return _json(ende | {"steps": schritte})
    gedanken = [{"type": "thought_summary", "content": teil(t)} for t in _stuecke(s.denken)]
    schritte = [
        ({"type": "thought"}, [*gedanken, {"type": "thought_signature", "signature": "U0lH"}]),
        ({"type": "model_output"}, list(map(teil, _stuecke(s.text)))),
        *(
            (kopf, [{"type": "arguments_delta", "arguments": t} for t in _stuecke(a)])
            for kopf, a in aufrufe
        ),
    ]
    anfang = {"id": "i", "status": "in_progress"}
    ereignisse = [{"event_type": "interaction.created", "interaction": anfang}]
    for n, (schritt, deltas) in enumerate(schritte):
        ereignisse.append({"event_type": "step.start", "index": n, "step": schritt})
        ereignisse += ({"event_type": "step.delta", "index": n, "delta": d} for d in deltas)
        ereignisse.append({"event_type": "step.stop", "index": n})
    ereignisse.append({"event_type": "interaction.completed", "interaction": ende})
    return sse(ereignisse) + "data: [DONE]\n\n"


MIT_AUFRUFEN = (chat, responses, anthropic, ollama, gemini, bedrock, cohere, interactions)
