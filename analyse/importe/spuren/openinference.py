"""OpenInference: the bodies where a span has them, and else its flat copies of the messages."""

from contextlib import suppress
from typing import Any

from analyse.begriffe import Verbrauch
from analyse.fehler import Zeilenfehler
from analyse.geheimnisse import geheime_um
from analyse.importe.funde import Fremdantwort, als_gesendet
from analyse.importe.nachbau import (
    Werkzeuglauf,
    aus_json,
    chataufruf,
    verbrauchsfelder,
)
from analyse.importe.spuren.formen import gesagtes, nummerierte, stuecke_von
from analyse.importe.spuren.span import UNBEKANNT, Rohspan
from analyse.protokoll.format import objekt_in
from analyse.schnittstellen.bausteine import ist_geflaggt
from analyse.schnittstellen.lesen.anfrage import GESPRAECHSFELDER
from analyse.schnittstellen.lesen.antwort import lies_antwort
from analyse.schnittstellen.verbrauch import geschaetzte_kosten, tokens, verbrauch_aus

# A framework's own, and not what was sent.
_UNZUVERLAESSIG = ("_", "model_name", "stream")
_VERBORGEN = "__REDACTED__"
_ANGABEN = {"llm.model_name": "modell", "llm.finish_reason": "finish_reason"}
_NUR_KOPIEN = "Some spans have no raw bodies, so arguments are as their instrumentation read them."
_OHNE_INHALT = (
    "Spans without content tell only truncations, errors and latency. Record without "
    "hide_inputs, hide_outputs and the other OPENINFERENCE_HIDE_ settings."
)


def ist_modellspan(span: Rohspan) -> bool:
    """Python's SDK drops the oldest attributes first, and the kind is among them."""
    if (art := span.attribute.get("openinference.span.kind")) or not span.verworfen:
        return art == "LLM"
    return any(name.startswith(("llm.input_m", "llm.output_m")) for name in span.attribute)


def _langchainfelder(nachricht: Any) -> dict[str, Any]:
    """LangChain writes a message's fields bare, or under one of two names."""
    felder = isinstance(nachricht, dict) and (
        nachricht.get("kwargs") or nachricht.get("data") or nachricht
    )
    return felder if isinstance(felder, dict) and "tool_call_id" in felder else {}


def werkzeuglauf(attribute: dict[str, Any]) -> Werkzeuglauf | None:
    if attribute.get("openinference.span.kind") != "TOOL":
        return None
    nachricht = _langchainfelder(objekt_in(ausgabe := attribute.get("output.value") or ""))
    return Werkzeuglauf(
        attribute.get("tool.id") or attribute.get("tool_call.id") or nachricht.get("tool_call_id"),
        attribute.get("tool.name"),
        attribute.get("input.value"),
        nachricht.get("content", ausgabe),
        ist_geflaggt(nachricht),
    )


def _teil(flach: dict[str, Any]) -> dict[str, Any]:
    art, text = flach.get("message_content.type", "text"), flach.get("message_content.text")
    if art == "reasoning" or (art == "text" and text is not None):
        return {"type": art, "text": text}
    return {"source": flach}


def _nachricht(flach: dict[str, Any]) -> dict[str, Any]:
    # A call among the contents repeats one of `tool_calls`.
    flache = nummerierte(flach, "message.contents")
    teile = [_teil(t) for t in flache if t.get("message_content.type") != "tool_use"]
    nur_text = all(teil.get("type") == "text" for teil in teile)
    inhalt = "".join(teil["text"] for teil in teile) if nur_text else teile
    nachricht = {
        "role": flach.get("message.role"),
        "content": flach.get("message.content") or inhalt,
    }
    if "message.tool_call_id" in flach:
        nachricht |= {"role": "tool", "tool_call_id": flach["message.tool_call_id"]}
    felder = ("tool_call.id", "tool_call.function.name", "tool_call.function.arguments")
    aufrufe = [chataufruf(*map(a.get, felder)) for a in nummerierte(flach, "message.tool_calls")]
    if name := flach.get("message.function_call_name"):
        aufrufe.append(chataufruf(None, name, flach.get("message.function_call_arguments_json")))
    return nachricht | {"tool_calls": aufrufe} if aufrufe else nachricht


def _nachrichten(attribute: dict[str, Any], name: str) -> list[dict[str, Any]]:
    nachrichten = list(map(_nachricht, nummerierte(attribute, name)))
    return [] if any(n["content"] == _VERBORGEN for n in nachrichten) else nachrichten


def werkzeuge(attribute: dict[str, Any]) -> list[Any]:
    return [aus_json(w["tool.json_schema"]) for w in nummerierte(attribute, "llm.tools")]


def flache_ausgabe(attribute: dict[str, Any]) -> dict[str, Any]:
    nachrichten = _nachrichten(attribute, "llm.output_messages")
    stuecke = [s for n in nachrichten for s in stuecke_von(n | {"role": "assistant"})]
    return gesagtes(stuecke) if nachrichten else {}


def _gesendet(argumente: dict[str, Any]) -> dict[str, Any] | None:
    """A framework's span has the framework's own objects in place of a request."""
    verlauf = next((argumente[feld] for feld in GESPRAECHSFELDER if feld in argumente), None)
    erste = verlauf[0] if isinstance(verlauf, list) and verlauf else verlauf
    echt = isinstance(erste, str) or (
        isinstance(erste, dict) and ("role" in erste or "call_id" in erste)
    )
    return als_gesendet(argumente) if echt and "model" in argumente else None


def verlauf(attribute: dict[str, Any], argumente: dict[str, Any]) -> list[dict[str, Any]]:
    """The flat copies lack a result's status, which LangChain's own messages have."""
    nachrichten = _nachrichten(attribute, "llm.input_messages")
    eigene = next(iter(argumente.get("messages") or ()), None)
    for nachricht, eigen in zip(
        nachrichten, eigene if isinstance(eigene, list) else (), strict=False
    ):
        if ist_geflaggt(_langchainfelder(eigen)):
            nachricht["is_error"] = True
    return nachrichten


def _nachgebaut(
    attribute: dict[str, Any], argumente: dict[str, Any], einstellungen: dict[str, Any]
) -> dict[str, Any] | None:
    if not (nachrichten := verlauf(attribute, argumente)):
        return None
    parameter = als_gesendet(einstellungen)
    angebot = werkzeuge(attribute)
    gesetzte = {
        n: w for n, w in parameter.items() if w is not None and not n.startswith(_UNZUVERLAESSIG)
    }
    return gesetzte | {"messages": nachrichten} | ({"tools": angebot} if angebot else {})


def _von_langchain(ausgabe: dict[str, Any]) -> dict[str, Any]:
    """Its flat copies leave a broken call out, and have a streamed one repaired."""
    if "generations" not in ausgabe:
        return {}
    nachricht = (ausgabe["generations"][0][0].get("message") or {}).get("kwargs") or {}
    gelesene = [*nachricht.get("tool_calls", ()), *nachricht.get("invalid_tool_calls", ())]
    aufrufe = nachricht.get("tool_call_chunks") or gelesene
    felder: dict[str, Any] = {
        "aufrufe": [{"name": a["name"], "arguments": a["args"], "id": a.get("id")} for a in aufrufe]
    }
    abbruch = (nachricht.get("response_metadata") or {}).get("incomplete_details")
    return felder | {"finish_reason": abbruch["reason"]} if abbruch else felder


def _ausgabe(attribute: dict[str, Any]) -> dict[str, Any]:
    ausgabe = objekt_in(koerper := attribute.get("output.value") or "")
    with suppress(Zeilenfehler):
        if ausgabe:
            lies_antwort(koerper)
            return {"antwort": koerper}
    return (flache := flache_ausgabe(attribute)) and flache | _von_langchain(ausgabe)


def _verbrauch(attribute: dict[str, Any]) -> Verbrauch:
    return verbrauch_aus(
        tokens(attribute, "llm.token_count.prompt"),
        tokens(attribute, "llm.token_count.completion"),
        cache=tokens(attribute, "llm.token_count.prompt_details.cache_read"),
        geschrieben=tokens(attribute, "llm.token_count.prompt_details.cache_write"),
        denken=tokens(attribute, "llm.token_count.completion_details.reasoning"),
        gesamt=tokens(attribute, "llm.token_count.total"),
    )


def lies(span: Rohspan) -> Fremdantwort:
    attribute, gescheitert = span.attribute, span.fehler is not None
    argumente = objekt_in(attribute.get("input.value") or "")
    einstellungen = objekt_in(attribute.get("llm.invocation_parameters") or "")
    werte, gesendet = _ausgabe(attribute), _gesendet(argumente)
    if span.verworfen and "antwort" not in werte:
        werte = {}
    vollstaendig = (bool(werte) or gescheitert) and (gesendet or not span.verworfen)
    luecke = UNBEKANNT if "ohne_inhalt" in werte else _NUR_KOPIEN if "aufrufe" in werte else ""
    if "antwort" not in werte:
        werte = {n: attribute[lang] for lang, n in _ANGABEN.items() if lang in attribute} | werte
        werte |= verbrauchsfelder(_verbrauch(attribute))
    werte["kosten"] = geschaetzte_kosten(attribute.get("llm.cost.total"))
    werte["anfrage"] = gesendet or _nachgebaut(attribute, argumente, einstellungen)
    werte["nachgebaut"] = None if gesendet else "openinference"
    if not (vollstaendig and werte["anfrage"]):
        werte["ohne_inhalt"], luecke = True, _OHNE_INHALT
    return Fremdantwort(
        werte=werte, geheime=geheime_um(einstellungen=[einstellungen, argumente]), luecke=luecke
    )
