"""LiteLLM's standard logging payload, a record per request."""

import re
from collections.abc import Iterator
from typing import Any

from analyse.fehler import Zeilenfehler
from analyse.geheimnisse import geheime_um
from analyse.importe.funde import Fremdantwort, Fremdfund, als_gesendet, kennzahl, zeitpunkt
from analyse.importe.nachbau import verbrauchsfelder
from analyse.jsonwerte import schreibe
from analyse.schnittstellen.bausteine import als_objekt
from analyse.schnittstellen.lesen.antwort import lies_antwort
from analyse.schnittstellen.verbrauch import geschaetzte_kosten

LUECKE = "Its answers are as LiteLLM rewrote them."
_MODELLANFRAGEN = ("completion", "responses", "anthropic_messages", "generate_content")
_ENTFERNT = re.compile(rb"redacted-by-litellm|\.\.\.truncated by litellm, |\(litellm_truncated ")
_OHNE_INHALT = "LiteLLM removed or cut messages, as it does with turn_off_message_logging."


def erkennt(satz: dict[str, Any]) -> bool:
    return {"call_type", "startTime", "model_parameters"} <= satz.keys()


def _anfrage(satz: dict[str, Any]) -> dict[str, Any]:
    verlauf = satz["messages"]
    verlauf = [{"role": "user", "content": verlauf}] if isinstance(verlauf, str) else verlauf
    parameter = als_gesendet(satz["model_parameters"] or {})
    feld = "input" if "responses" in satz["call_type"] else "messages"
    gesetzte = {name: wert for name, wert in parameter.items() if wert is not None}
    return {"model": satz.get("model"), **gesetzte, feld: verlauf}


def _zeiten(satz: dict[str, Any]) -> dict[str, float]:
    """`response_time` ends at a stream's first token. A cache's time says nothing of the model."""
    beginn, erstes, ende = map(satz.get, ("startTime", "completionStartTime", "endTime"))
    if satz.get("cache_hit") or not all(isinstance(t, int | float) for t in (beginn, ende)):
        return {}
    bis = {"dauer_s": ende, "erstes_token_s": erstes if satz.get("stream") else None}
    return {name: round(zeit - satz["startTime"], 6) for name, zeit in bis.items() if zeit}


def _ohne_internes(antwort: Any) -> Any:
    """LiteLLM's own fields hold the response's headers."""
    if not isinstance(antwort, dict):
        return antwort
    return {name: wert for name, wert in antwort.items() if not name.startswith("_")}


def _ohne_inhalt(koerper: Any) -> dict[str, Any]:
    """What is left of an answer whose texts and arguments were replaced."""
    try:
        antwort = lies_antwort(koerper or {})
    except Zeilenfehler:
        return {}
    zahlen = verbrauchsfelder(antwort.verbrauch)
    return {"finish_reason": antwort.stopp, "modell": antwort.modell, **zahlen}


def lies(satz: dict[str, Any]) -> Iterator[Fremdfund]:
    # A request that LiteLLM only passed through shows its kind by its answer.
    durchgereicht = "pass" in satz["call_type"] and "choices" in als_objekt(satz.get("response"))
    if not (durchgereicht or any(art in satz["call_type"] for art in _MODELLANFRAGEN)):
        return
    werte: dict[str, Any] = {"nachgebaut": "litellm", **_zeiten(satz)}
    # An answer from its own cache counts for what it would have cost.
    werte["kosten"] = geschaetzte_kosten(satz.get("response_cost") or satz.get("saved_cache_cost"))
    if verborgen := not satz.get("messages") or bool(_ENTFERNT.search(schreibe(satz["messages"]))):
        werte["ohne_inhalt"] = True
    else:
        werte["anfrage"] = _anfrage(satz)
    if satz.get("status") == "failure":
        code = str((satz.get("error_information") or {}).get("error_code"))
        werte["status"] = int(code) if code.isdecimal() and int(code) >= 400 else None
        werte["fehler"] = satz.get("error_str") or "the request failed"
    elif not satz.get("response") or _ENTFERNT.search(schreibe(satz["response"])):
        werte |= {"ohne_inhalt": (verborgen := True), **_ohne_inhalt(satz.get("response"))}
    else:
        werte["antwort"] = _ohne_internes(satz["response"])
    umgebung = [satz.get(feld) for feld in ("model_parameters", "api_base", "hidden_params")]
    yield Fremdantwort(
        werte=werte,
        beginn=zeitpunkt(beginn) if isinstance(beginn := satz["startTime"], int | float) else None,
        kennung=kennzahl(kennung) if (kennung := satz.get("litellm_call_id")) else None,
        geheime=geheime_um(einstellungen=umgebung),
        luecke=_OHNE_INHALT if verborgen else "",
    )
