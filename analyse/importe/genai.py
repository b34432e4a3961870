"""OpenTelemetry's GenAI conventions: messages in a span's attributes, or in its log records."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from msgspec import Raw, Struct

from analyse.begriffe import Verbrauch
from analyse.fehler import Zeilenfehler
from analyse.importe.funde import Fremdantwort
from analyse.importe.nachbau import (
    Werkzeuglauf,
    antwortfelder,
    aus_json,
    chataufruf,
    chatergebnis,
    json_oder_text,
    verbrauchsfelder,
)
from analyse.jsonwerte import schreibe
from analyse.meldung import meldung
from analyse.protokoll.werkzeuge import werkzeuge_aus
from analyse.schnittstellen.bausteine import ist_geflaggt
from analyse.schnittstellen.verbrauch import geschaetzte_kosten, tokens, verbrauch_aus

_OPERATIONEN = ("chat", "text_completion", "generate_content")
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
_AUFTAKT = "gen_ai.system_instructions"
_WAHL = "gen_ai.choice"
_ROLLEN = {f"gen_ai.{rolle}.message": rolle for rolle in ("system", "user", "assistant", "tool")}
_DENKEN = ("reasoning", "thinking")
_LUECKE = "It has no raw bodies, so arguments are as its instrumentation read them."
_OHNE_WERKZEUGE = meldung("ohne_werkzeuge")
_OHNE_INHALT = (
    "Spans without content tell only truncations, errors and latency. Record with "
    "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=span_only (older packages: true; "
    "pydantic-ai: include_content=True). If the content is in a file of log records, name a "
    "folder with both files."
)


class Ereignis(Struct, frozen=True):
    """A log record of the older convention."""

    name: str
    inhalt: dict[str, Any]


class _OhneInhalt(Exception):
    """A message is there only as its outline."""


def ist_modellspan(attribute: dict[str, Any]) -> bool:
    """An agent's and a tool's spans repeat what these have."""
    return attribute.get("gen_ai.operation.name") in _OPERATIONEN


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


def _in_chatform(nachricht: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """A tool's result is a message of its own, whichever role carried it."""
    texte, gedanken, aufrufe, medien, rolle = [], [], [], [], nachricht["role"]
    for teil in nachricht["parts"]:
        if (art := teil["type"]) == "text":
            if "content" not in teil:
                raise _OhneInhalt
            texte.append(teil["content"])
        elif art == "tool_call":
            aufrufe.append(chataufruf(teil.get("id"), teil["name"], teil.get("arguments")))
        elif art == "tool_call_response":
            ergebnis = json_oder_text(teil.get("response", teil.get("result")))
            yield chatergebnis(teil.get("id"), ergebnis, ist_geflaggt(teil))
        elif art in _DENKEN:
            gedanken.append(teil.get("content") or "")
        elif rolle == "user":
            medien.append({"source": teil})
    if texte or aufrufe or gedanken or medien or not nachricht["parts"]:
        text = "".join(texte)
        neue = {
            "role": rolle,
            "content": [{"type": "text", "text": text}, *medien] if medien else text,
        }
        if gedanken:
            neue["reasoning_content"] = "".join(gedanken)
        yield neue | {"tool_calls": aufrufe} if aufrufe else neue


def _aus_ereignis(ereignis: Ereignis) -> dict[str, Any]:
    inhalt, rolle = ereignis.inhalt.get("message", ereignis.inhalt), _ROLLEN.get(ereignis.name)
    aufrufe = [(aufruf.get("id"), aufruf["function"]) for aufruf in inhalt.get("tool_calls") or ()]
    if rolle == "user" and "content" not in inhalt:
        raise _OhneInhalt
    nachricht = {"role": inhalt.get("role", rolle), "content": inhalt.get("content", "")}
    if rolle == "tool":
        nachricht = chatergebnis(inhalt.get("id"), nachricht["content"], ist_geflaggt(inhalt))
    if aufrufe:
        nachricht["tool_calls"] = [chataufruf(k, f["name"], f.get("arguments")) for k, f in aufrufe]
    return nachricht


def _gelesen(attribute: dict[str, Any], name: str) -> Any:
    try:
        return aus_json(attribute.get(name)) or []
    except ValueError:
        grund = "perhaps cut by OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT"
        raise Zeilenfehler(f"{name} is not valid JSON, {grund}") from None


def _verlauf(attribute: dict[str, Any], ereignisse: list[Ereignis]) -> list[dict[str, Any]]:
    if _EINGABE not in attribute:
        return [_aus_ereignis(ereignis) for ereignis in ereignisse if ereignis.name in _ROLLEN]
    teile = _gelesen(attribute, _AUFTAKT)
    nachrichten = [{"role": "system", "parts": teile}] if teile else []
    nachrichten += _gelesen(attribute, _EINGABE)
    return [neue for nachricht in nachrichten for neue in _in_chatform(nachricht)]


def _hat_wahlen(attribute: dict[str, Any]) -> bool:
    return bool(attribute.get("gen_ai.request.choice.count", 1) > 1)


def _ausgabe(attribute: dict[str, Any], ereignisse: list[Ereignis]) -> dict[str, Any]:
    """Of several choices, the first. Empty if the span does not have it."""
    if nachrichten := _gelesen(attribute, _AUSGABE):
        # Responses' items come as messages of their own.
        wahlen = _hat_wahlen(attribute)
        teile = [teil for n in nachrichten[: 1 if wahlen else None] for teil in n["parts"]]
        *_, nachricht = {}, *_in_chatform({"role": "assistant", "parts": teile})
        nachricht = nachricht if nachricht.get("role") == "assistant" else {}
        return antwortfelder(nachricht) | {"finish_reason": nachrichten[-1].get("finish_reason")}
    for wahl in (e for e in ereignisse if e.name == _WAHL and not e.inhalt.get("index")):
        stopp = wahl.inhalt.get("finish_reason")
        return antwortfelder(_aus_ereignis(wahl)) | {"finish_reason": stopp}
    return {}


def _werkzeugliste(definitionen: Any) -> Raw | None:
    werkzeuge = werkzeuge_aus(aus_json(definitionen))
    return Raw(schreibe(werkzeuge.in_chatform())) if werkzeuge else None


_gemerkte_werkzeugliste = lru_cache(maxsize=32)(_werkzeugliste)


def _anfrage(attribute: dict[str, Any], verlauf: list[dict[str, Any]]) -> dict[str, Any]:
    anfrage = {name: attribute[lang] for lang, name in _PARAMETER.items() if lang in attribute}
    if definitionen := attribute.get("gen_ai.tool.definitions"):
        lies = _gemerkte_werkzeugliste if isinstance(definitionen, str) else _werkzeugliste
        anfrage |= {"tools": werkzeuge} if (werkzeuge := lies(definitionen)) else {}
    return anfrage | {"messages": verlauf}


def _stoppgrund(attribute: dict[str, Any], ereignisse: list[Ereignis], sonst: Any) -> Any:
    """The span's counts before the message's, which says `tool_call` of a cut call too."""
    gruende = attribute.get("gen_ai.response.finish_reasons") or [
        ereignis.inhalt.get("finish_reason") for ereignis in ereignisse if ereignis.name == _WAHL
    ]
    gruende = [gruende] if isinstance(gruende, str) else gruende
    # Responses has one for each item of its answer.
    gruende = gruende[:1] if _hat_wahlen(attribute) or ereignisse[1:] else gruende
    grund = "length" if "length" in gruende else next(reversed(gruende), None)
    grund = grund or sonst or attribute.get("anthropic.message.stop_reason")
    return "tool_calls" if grund == "tool_call" else grund


def _verbrauch(attribute: dict[str, Any]) -> Verbrauch:
    """The convention's name comes first, then older ones and those of single tracers."""

    def erste(*namen: str) -> int | None:
        vorhandene = (lang for name in namen if (lang := f"gen_ai.usage.{name}") in attribute)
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


def lies(attribute: dict[str, Any], ereignisse: list[Ereignis], gescheitert: bool) -> Fremdantwort:
    werte = {name: attribute[lang] for lang, name in _ZAHLEN.items() if lang in attribute}
    werte |= verbrauchsfelder(_verbrauch(attribute))
    try:
        verlauf = _verlauf(attribute, ereignisse)
        werte |= (ausgabe := _ausgabe(attribute, ereignisse) if verlauf else {})
    except _OhneInhalt:
        verlauf, ausgabe = [], {}
    werte["finish_reason"] = _stoppgrund(attribute, ereignisse, werte.get("finish_reason"))
    werte["nachgebaut"] = "otel" if _EINGABE in attribute else "otel-logs"
    if verlauf:
        werte["anfrage"] = _anfrage(attribute, verlauf)
    if not (verlauf and (ausgabe or gescheitert)):
        return Fremdantwort(werte=werte | {"ohne_inhalt": True}, luecke=_OHNE_INHALT)
    return Fremdantwort(werte=werte, luecke=_LUECKE if _EINGABE in attribute else _OHNE_WERKZEUGE)
