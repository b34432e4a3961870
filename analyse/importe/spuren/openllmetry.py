"""OpenLLMetry's numbered attributes. Its current versions keep to the GenAI conventions."""

from typing import Any

from analyse.importe.funde import Fremdantwort
from analyse.importe.nachbau import Werkzeuglauf, aus_json
from analyse.importe.spuren import genai
from analyse.importe.spuren.formen import (
    gesagtes,
    in_chatform,
    mit_teilen,
    nummerierte,
    stuecke_von,
)
from analyse.importe.spuren.span import Rohspan
from analyse.schnittstellen.bausteine import Gedanke

_EINSCHALTEN = "TRACELOOP_TRACE_CONTENT=true"
_OHNE_SCHRITTE = (
    "This version of OpenLLMetry leaves calls and results out of a Response's history, so a later "
    "step looks like a first. Such answers count as not logged; version 0.62 has them."
)
_KENNZEICHEN = {f"gen_ai.{w}.0.{f}" for w in ("prompt", "completion") for f in ("role", "content")}


def ist_modellspan(span: Rohspan) -> bool:
    """Embeddings have prompts too. A span that names its operation may have log records."""
    attribute = span.attribute
    art = attribute.get("llm.request.type") or attribute.get("gen_ai.operation.name")
    if attribute.keys().isdisjoint(_KENNZEICHEN):
        return art in ("chat", "completion") and "gen_ai.operation.name" not in attribute
    return art in (None, "completion", *genai.OPERATIONEN)


def werkzeuglauf(attribute: dict[str, Any]) -> Werkzeuglauf | None:
    if attribute.get("traceloop.span.kind") != "tool" or "gen_ai.tool.name" in attribute:
        return None
    name, ein, aus = (attribute.get(f"traceloop.entity.{n}") for n in ("name", "input", "output"))
    return Werkzeuglauf(None, name, ein, aus)


def _nachricht(flach: dict[str, Any]) -> dict[str, Any]:
    aufrufe = [
        {name.removeprefix("function."): wert for name, wert in aufruf.items()}
        for aufruf in nummerierte(flach, "tool_calls")
    ]
    alter = {name: flach.get(f"function_call.{name}") for name in ("name", "arguments")}
    # A content of None is written as its JSON.
    leer = {"content": None} if aufrufe and flach.get("content") == "null" else {}
    return {"role": "user"} | flach | leer | {"tool_calls": aufrufe, "function_call": alter}


def _ausgabe(attribute: dict[str, Any]) -> dict[str, Any]:
    """Of several choices, the first. Reasoning comes as one of them."""
    wahlen = nummerierte(attribute, "gen_ai.completion")
    gedanken = [Gedanke(wahl.get("content")) for wahl in wahlen if wahl.get("role") == "thinking"]
    if not (wahl := next((w for w in wahlen if w.get("role") != "thinking"), None)):
        return {}
    stuecke = stuecke_von(_nachricht(wahl) | {"role": "assistant"})
    stopp = next(filter(None, (w.get("finish_reason") for w in (wahl, *wahlen))), None)
    return gesagtes([*gedanken, *stuecke]) | {"finish_reason": stopp}


def werkzeuge(attribute: dict[str, Any]) -> list[dict[str, Any]]:
    return [
        {**funktion, "parameters": aus_json(schema), "input_schema": None}
        for funktion in nummerierte(attribute, "llm.request.functions")
        for schema in [funktion.get("parameters") or funktion.get("input_schema")]
    ]


def lies(span: Rohspan) -> Fremdantwort:
    flache = nummerierte(span.attribute, "gen_ai.prompt")
    verlauf = [neue for flach in flache for neue in in_chatform(mit_teilen(_nachricht(flach)))]
    anfrage = {"messages": verlauf, "tools": werkzeuge(span.attribute)}
    ausgabe = {} if span.verworfen else _ausgabe(span.attribute)
    antwort = genai.austausch(span, anfrage, ausgabe, "openllmetry", _EINSCHALTEN)
    ohne_ergebnisse = verlauf and all(nachricht["role"] != "tool" for nachricht in verlauf)
    if span.name == "openai.response" and anfrage["tools"] and ohne_ergebnisse:
        antwort.werte["ohne_inhalt"], antwort.luecke = True, _OHNE_SCHRITTE
    return antwort
