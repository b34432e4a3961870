"""Synthetic traces in each envelope and convention, as seeds and for the tests of their readers."""

import json

from tests.fremde_logs import span, spur

FRAGE = {"role": "user", "content": "Wie ist das Wetter?"}
SCHEMA = {"type": "object", "properties": {"ort": {"type": "string"}}}
KIEL = {"ort": "Kiel"}
AUFRUF = {
    "id": "k1",
    "type": "function",
    "function": {"name": "wetter", "arguments": json.dumps(KIEL)},
}
RUFT = {"role": "assistant", "content": None, "tool_calls": [AUFRUF]}
_GEMINI = {"role": "model", "parts": [{"function_call": {"name": "wetter", "args": KIEL}}]}
_BLOCK = {"type": "tool_use", "id": "k1", "name": "wetter", "input": KIEL}
_VERCEL = [{"toolCallId": "k1", "toolName": "wetter", "input": json.dumps(KIEL)}]
_BEDROCK = [{"toolUse": {"toolUseId": "k1", "name": "wetter", "input": KIEL}}]
_GELESEN = {"type": "tool_call", "id": "k1", "name": "wetter", "args": KIEL}
_EINTRAG = {"type": "function_call", "call_id": "k1", **AUFRUF["function"]}
# The same call, as each framework gives it to Langfuse.
AUSGABEN = {
    "openai": RUFT,
    "chat": {"choices": [{"message": RUFT, "finish_reason": "tool_calls"}]},
    "response": {"object": "response", "status": "completed", "output": [_EINTRAG]},
    "items": [{"type": "reasoning", "summary": []}, _EINTRAG],
    "anthropic": {"type": "message", "content": [_BLOCK], "stop_reason": "tool_use"},
    "langchain": {
        "role": "assistant",
        "content": "",
        "additional_kwargs": {"tool_calls": [AUFRUF]},
    },
    "langchain-blocks": {"type": "ai", "content": [_BLOCK], "tool_calls": [_GELESEN]},
    "adk": {"content": _GEMINI, "finish_reason": "STOP"},
    "gemini-sdk": {"candidates": [{"content": _GEMINI, "finish_reason": "STOP"}]},
    "otel": [{"role": "assistant", "parts": [{"type": "tool_call", **AUFRUF["function"]}]}],
    "choice": {"index": 0, "message": RUFT},
    "openllmetry": [{"role": "assistant", "tool_calls": [{"id": "k1", **AUFRUF["function"]}]}],
    "vercel": _VERCEL,
    "vercel-text": {"role": "assistant", "content": "Moment", "tool_calls": json.dumps(_VERCEL)},
    "strands": {"message": json.dumps(_BEDROCK), "finish_reason": "tool_use"},
    "koog": [{"role": "assistant", "content": [AUFRUF]}],
}
ADK = {
    "gcp.vertex.agent.llm_request": json.dumps(
        {
            "config": {"tools": [{"function_declarations": [{"name": "wetter"}]}]},
            "contents": [{"role": "user", "parts": [{"text": FRAGE["content"]}]}],
        }
    ),
    "gcp.vertex.agent.llm_response": json.dumps(AUSGABEN["adk"]),
    "gen_ai.response.finish_reasons": '["stop"]',
}
OPENLLMETRY = {
    "llm.request.type": "chat",
    "llm.headers": "None",
    "llm.request.functions.0.name": "wetter",
    "llm.request.functions.0.parameters": json.dumps(SCHEMA),
    **{f"gen_ai.prompt.0.{name}": wert for name, wert in FRAGE.items()},
    **{f"gen_ai.completion.0.tool_calls.0.{name}": w for name, w in AUFRUF["function"].items()},
    "gen_ai.completion.0.role": "assistant",
    "gen_ai.completion.0.finish_reason": "tool_calls",
    "gen_ai.usage.prompt_tokens": 10,
}
WERKZEUG = {"gen_ai.tool.name": "wetter", "gcp.vertex.agent.tool_response": '{"error": "Nebel"}'}


def tempo(*spans):
    return {"batches": [{"instrumentationLibrarySpans": [{"spans": list(spans)}]}]}


def jaeger(*spans, prozess=None):
    """Takes OTLP's, with plain values."""

    def tags(paare):
        return [{"key": p["key"], "value": next(iter(p["value"].values()))} for p in paare]

    def eigener(s):
        beginn, ende = (int(s[f"{name}TimeUnixNano"]) // 1000 for name in ("start", "end"))
        eltern = [{"refType": "CHILD_OF", "spanID": e} for e in [s.get("parentSpanId")] if e]
        fehler = (
            {"error": True, "otel.status_description": s["status"]["message"]}
            if "status" in s
            else {}
        )
        return {
            "traceID": s["traceId"],
            "spanID": s["spanId"],
            "operationName": s.get("name"),
            "references": eltern,
            "startTime": beginn,
            "duration": ende - beginn,
            "tags": tags(s["attributes"]) + [{"key": n, "value": w} for n, w in fehler.items()],
            "processID": "p",
        }

    prozesse = {"p": {"tags": [{"key": n, "value": w} for n, w in (prozess or {}).items()]}}
    return {"data": [{"traceID": "t", "spans": list(map(eigener, spans)), "processes": prozesse}]}


def beobachtung(nummer, eingabe=None, ausgabe=None, art="GENERATION", eltern=0, **felder):
    return {
        "id": f"{nummer:x}",
        "traceId": "t",
        "type": art,
        "name": "wetter" if art == "TOOL" else "frage",
        "parentObservationId": None if eltern is None else f"{eltern:x}",
        "startTime": f"2027-01-15T08:00:{nummer:02}.000Z",
        "endTime": f"2027-01-15T08:00:{nummer:02}.500Z",
        "input": eingabe,
        "output": ausgabe,
        **felder,
    }


def note(name, wert, **felder):
    return {"traceId": "t", "name": name, "value": wert, "dataType": "NUMERIC", **felder}


def langfuse(*beobachtungen, **felder):
    kopf = {"id": "t", "timestamp": "2027-01-15T08:00:00.000Z", "bookmarked": False, **felder}
    return {"trace": kopf, "observations": list(beobachtungen)}


def saetze():
    spans = [
        span(1, ADK, 5),
        span(2, OPENLLMETRY, parentSpanId="s1"),
        span(4, WERKZEUG, parentSpanId="s1"),
    ]
    yield from ([huelle(*spans)] for huelle in (spur, tempo, jaeger))
    verbrauch = {"usageDetails": {"input": 5, "input_cache_read": 4}, "costDetails": {"total": 0.1}}
    werkzeug = beobachtung(2, KIEL, "Nebel", "TOOL", level="ERROR", metadata={"attributes": {}})
    for ausgabe in AUSGABEN.values():
        frage = beobachtung(1, [FRAGE], ausgabe, **verbrauch)
        yield [langfuse(frage, werkzeug, scores=[note("success", 1)], sessionId="s")]
    verlauf = {
        "messages": [FRAGE, RUFT, {"role": "tool", "tool_call_id": "k1", "content": "Nebel"}]
    }
    yield [
        {"data": [beobachtung(1, "Los", RUFT), werkzeug]},
        beobachtung(3, verlauf, "Gut"),
        note("x", 1),
    ]
    yield [beobachtung(1, FRAGE, RUFT), beobachtung(2, {"content": "role"}, "Gut")]
