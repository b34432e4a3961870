"""OpenTelemetry's GenAI conventions: messages in a span's attributes, or in its log records."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from msgspec import Raw, Struct

from analyse.begriffe import Ende, Verbrauch
from analyse.fehler import Zeilenfehler
from analyse.importe.funde import Fremdantwort
from analyse.importe.nachbau import Werkzeuglauf, aus_json, json_oder_text, verbrauchsfelder
from analyse.importe.spuren.formen import (
    OhneInhalt,
    entpackt,
    gesagtes,
    in_chatform,
    lueckenhaft,
    stuecke_von,
)
from analyse.importe.spuren.span import UNBEKANNT, Rohspan
from analyse.jsonwerte import schreibe
from analyse.meldung import meldung
from analyse.protokoll.werkzeuge import CLIENTWERKZEUGE, werkzeuge_aus
from analyse.schnittstellen.bausteine import als_liste, als_objekt
from analyse.schnittstellen.lesen.antwort import ende_von
from analyse.schnittstellen.verbrauch import geschaetzte_kosten, tokens, verbrauch_aus

OPERATIONEN = ("chat", "text_completion", "generate_content")
_EINSTELLUNGEN = (
    "model max_tokens temperature top_p top_k seed stream frequency_penalty presence_penalty"
)
_PARAMETER = {f"gen_ai.request.{name}": name for name in _EINSTELLUNGEN.split()}
_ZAHLEN = {
    "gen_ai.response.model": "modell",
    "gen_ai.response.time_to_first_chunk": "erstes_token_s",
    "gen_ai.request.max_tokens": "tokengrenze",
}
_EINGABE, _AUSGABE = "gen_ai.input.messages", "gen_ai.output.messages"
_AUFTAKT, _WERKZEUGE = "gen_ai.system_instructions", "gen_ai.tool.definitions"
_STOPPGRUENDE: dict[Any, Any] = {
    "tool_call": "tool_calls",
    "tool-calls": "tool_calls",
    "content-filter": "content_filter",
}
_OHNE_AUSGABE = (Ende.VERWORFEN, Ende.FILTER)
_WAHL = "gen_ai.choice"
_ROLLEN = {f"gen_ai.{rolle}.message": rolle for rolle in ("system", "user", "assistant", "tool")}
_LUECKE = "It has no raw bodies, so arguments are as its instrumentation read them."
_OHNE_WERKZEUGE = meldung("ohne_werkzeuge")
_OHNE_INHALT = "Spans without content tell only truncations, errors and latency. Record with {}."
_EINSCHALTEN = (
    "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=span_only (older packages: true; "
    "pydantic-ai: include_content=True; OpenLLMetry: TRACELOOP_TRACE_CONTENT=true). If the content "
    "is in a file of log records, name a folder with both files"
)


class Ereignis(Struct, frozen=True):
    """A log record of the older convention."""

    name: str
    inhalt: dict[str, Any]


def ist_modellspan(attribute: dict[str, Any]) -> bool:
    """An agent's and a tool's spans repeat what these have."""
    return attribute.get("gen_ai.operation.name") in OPERATIONEN


def werkzeuglauf(attribute: dict[str, Any]) -> Werkzeuglauf | None:
    """Older versions of pydantic-ai name no operation."""
    if attribute.get("gen_ai.operation.name", "execute_tool") != "execute_tool":
        return None
    return Werkzeuglauf(
        attribute.get("gen_ai.tool.call.id"),
        attribute.get("gen_ai.tool.name"),
        attribute.get("gen_ai.tool.call.arguments"),
        attribute.get("gen_ai.tool.call.result"),
    )


def hat_inhalt(attribute: dict[str, Any]) -> bool:
    return _EINGABE in attribute


def wartet_auf_agent(attribute: dict[str, Any]) -> bool:
    """A request of pydantic-ai that failed has its messages only in the agent's span above it."""
    return "model_request_parameters" in attribute and not hat_inhalt(attribute)


def aus_agentenspan(attribute: dict[str, Any]) -> dict[str, Any]:
    """What the agent had when it failed, under the names that its request would have."""
    if not (verlauf := attribute.get("pydantic_ai.all_messages")):
        return {}
    return {_EINGABE: verlauf, _AUFTAKT: attribute.get(_AUFTAKT)}


def ist_nachricht(ereignis: Ereignis) -> bool:
    return ereignis.name == _WAHL or ereignis.name in _ROLLEN


def _aus_ereignis(ereignis: Ereignis) -> dict[str, Any]:
    inhalt, rolle = ereignis.inhalt.get("message", ereignis.inhalt), _ROLLEN.get(ereignis.name)
    if rolle == "user" and "content" not in inhalt:
        raise OhneInhalt
    return {"role": rolle or "assistant", **inhalt}


def gelesen(attribute: dict[str, Any], name: str) -> Any:
    try:
        return aus_json(attribute.get(name)) or []
    except ValueError:
        grund = "perhaps cut by OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT"
        raise Zeilenfehler(f"{name} is not valid JSON, {grund}") from None


@lru_cache(maxsize=32)
def _arten(definitionen: str) -> dict[Any, Any]:
    """The types of the tools that are no functions, by their names."""
    alle = map(als_objekt, als_liste(entpackt(definitionen)))
    return {w.get("name"): w.get("type") for w in alle if w.get("type") not in (None, "function")}


def _besondere(attribute: dict[str, Any]) -> dict[Any, Any]:
    return _arten(json_oder_text(attribute.get(_WERKZEUGE, "")))


def _mit_freitext(nachricht: dict[str, Any], attribute: dict[str, Any]) -> dict[str, Any]:
    """A custom tool takes a text, which the interfaces' readers give as `input`."""
    for teil in nachricht["parts"]:
        if teil["type"] == "tool_call" and _besondere(attribute).get(teil["name"]) == "custom":
            teil["arguments"] = {"input": json_oder_text(teil.get("arguments") or "")}
    return nachricht


def _verschweigt_aufrufe(attribute: dict[str, Any], verlauf: list[dict[str, Any]]) -> bool:
    """Tracers leave out calls of Responses' built-in tools, unless the history shows one."""
    eingebaute = [name for name, art in _besondere(attribute).items() if art in CLIENTWERKZEUGE]
    gerufene = (a["function"]["name"] for n in verlauf for a in n.get("tool_calls", ()))
    return bool(eingebaute) and not any(name in eingebaute for name in gerufene)


def _verlauf(attribute: dict[str, Any], ereignisse: list[Ereignis]) -> list[dict[str, Any]]:
    if _EINGABE not in attribute:
        return [n for e in ereignisse if e.name in _ROLLEN for n in in_chatform(_aus_ereignis(e))]
    teile = entpackt(attribute.get(_AUFTAKT))
    nachrichten = [{"role": "system", "parts": teile}] if teile else []
    nachrichten += gelesen(attribute, _EINGABE)
    return [
        neue
        for nachricht in nachrichten
        for neue in in_chatform(_mit_freitext(nachricht, attribute))
    ]


def _hat_wahlen(attribute: dict[str, Any]) -> bool:
    return bool(attribute.get("gen_ai.request.choice.count", 1) > 1)


def _ausgabe(attribute: dict[str, Any], ereignisse: list[Ereignis]) -> dict[str, Any]:
    """Of several choices, the first. Empty if the span does not have it."""
    if nachrichten := gelesen(attribute, _AUSGABE):
        # Responses' items come as messages of their own.
        wahlen = _hat_wahlen(attribute)
        eigene = (_mit_freitext(n, attribute) for n in nachrichten[: 1 if wahlen else None])
        stuecke = [stueck for nachricht in eigene for stueck in stuecke_von(nachricht)]
        return gesagtes(stuecke) | {"finish_reason": nachrichten[-1].get("finish_reason")}
    for wahl in (e for e in ereignisse if e.name == _WAHL and not e.inhalt.get("index")):
        stopp = wahl.inhalt.get("finish_reason")
        return gesagtes(stuecke_von(_aus_ereignis(wahl))) | {"finish_reason": stopp}
    return {}


def _werkzeugliste(definitionen: Any) -> Raw | None:
    werkzeuge = werkzeuge_aus(aus_json(definitionen))
    return Raw(schreibe(werkzeuge.in_chatform())) if werkzeuge else None


_gemerkte_werkzeugliste = lru_cache(maxsize=32)(_werkzeugliste)


def _anfrage(attribute: dict[str, Any], eigene: dict[str, Any]) -> dict[str, Any]:
    anfrage = {name: attribute[lang] for lang, name in _PARAMETER.items() if lang in attribute}
    definitionen = eigene.get("tools") or attribute.get(_WERKZEUGE)
    lies = _gemerkte_werkzeugliste if isinstance(definitionen, str) else _werkzeugliste
    alle = eigene | anfrage | {"tools": lies(definitionen) if definitionen else None}
    return {name: wert for name, wert in alle.items() if wert is not None}


def _stoppgrund(attribute: dict[str, Any], ereignisse: Sequence[Ereignis], sonst: Any) -> Any:
    """The span's counts before the message's, which says `tool_call` of a cut call too."""
    gruende = attribute.get("gen_ai.response.finish_reasons") or [
        ereignis.inhalt.get("finish_reason") for ereignis in ereignisse if ereignis.name == _WAHL
    ]
    # Jaeger and Tempo have a list as its JSON text.
    gruende = als_liste(entpackt(gruende))
    # Responses has one for each item of its answer.
    gruende = gruende[:1] if _hat_wahlen(attribute) or ereignisse[1:] else gruende
    grund = "length" if "length" in gruende else next(reversed(gruende), None)
    grund = grund or sonst or attribute.get("anthropic.message.stop_reason")
    return _STOPPGRUENDE.get(grund, grund)


def _verbrauch(attribute: dict[str, Any]) -> Verbrauch:
    """The convention's name comes first, then older ones and those of single tracers."""

    def erste(*namen: str) -> int | None:
        vorhandene = (
            w for n in namen for v in ("gen_ai", "llm") if (w := f"{v}.usage.{n}") in attribute
        )
        return tokens(attribute, next(vorhandene, ""))

    return verbrauch_aus(
        erste("input_tokens", "prompt_tokens"),
        erste("output_tokens", "completion_tokens"),
        cache=erste("cache_read.input_tokens", "cache_read_input_tokens"),
        geschrieben=erste(
            "cache_creation.input_tokens", "cache_write.input_tokens", "cache_creation_input_tokens"
        ),
        denken=erste("reasoning.output_tokens", "reasoning_tokens", "details.reasoning_tokens"),
        gesamt=erste("total_tokens"),
        kosten=geschaetzte_kosten(
            attribute.get("operation.cost", attribute.get("gen_ai.usage.cost"))
        ),
    )


def austausch(
    span: Rohspan,
    anfrage: dict[str, Any],
    ausgabe: dict[str, Any],
    herkunft: str,
    einschalten: str,
    ereignisse: Sequence[Ereignis] = (),
) -> Fremdantwort:
    """With the figures, which other conventions name alike. Either content may be empty."""
    attribute = span.attribute
    werte = {name: attribute[lang] for lang, name in _ZAHLEN.items() if lang in attribute}
    werte |= verbrauchsfelder(_verbrauch(attribute)) | ausgabe | {"nachgebaut": herkunft}
    werte["finish_reason"] = _stoppgrund(attribute, ereignisse, werte.get("finish_reason"))
    if verlauf := anfrage.get("messages"):
        werte["anfrage"] = _anfrage(attribute, anfrage)
    # A server sends nothing with these, so it is not for want of a capture.
    stumm = span.fehler is not None or ende_von(werte["finish_reason"]) in _OHNE_AUSGABE
    if not (verlauf and (ausgabe or stumm)):
        luecke = "" if stumm else _OHNE_INHALT.format(einschalten)
        return Fremdantwort(werte=werte | {"ohne_inhalt": True}, luecke=luecke)
    return Fremdantwort(werte=werte, luecke=UNBEKANNT if "ohne_inhalt" in werte else _LUECKE)


def lies(span: Rohspan, ereignisse: list[Ereignis]) -> Fremdantwort:
    attribute = span.attribute
    try:
        verlauf = _verlauf(attribute, ereignisse)
        ausgabe = _ausgabe(attribute, ereignisse) if verlauf else {}
    except OhneInhalt:
        verlauf, ausgabe = [], {}
    if ausgabe and not ausgabe["aufrufe"] and _verschweigt_aufrufe(attribute, verlauf):
        ausgabe = lueckenhaft(ausgabe)
    herkunft = "otel" if _EINGABE in attribute else "otel-logs"
    antwort = austausch(span, {"messages": verlauf}, ausgabe, herkunft, _EINSCHALTEN, ereignisse)
    if antwort.luecke == _LUECKE and _EINGABE not in attribute:
        antwort.luecke = _OHNE_WERKZEUGE
    return antwort
