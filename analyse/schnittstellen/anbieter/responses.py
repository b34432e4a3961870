"""OpenAI's Responses."""

from typing import Any

from msgspec import Struct, to_builtins
from msgspec.structs import replace

from analyse.begriffe import Antwort, Ende, Verbrauch
from analyse.schnittstellen.anbieter.responseeintraege import (
    VERLAUF,
    Eintrag,
    als_rohaufruf,
    anbieteraufrufe,
    mit_gestreamten,
    offene_aufrufe,
    text_von,
)
from analyse.schnittstellen.aufrufstuecke import argumenttext
from analyse.schnittstellen.bausteine import als_objekt
from analyse.schnittstellen.ereignisse import Ereignisse
from analyse.schnittstellen.lesen.serverfehler import OHNE_STOPP, fehlertext
from analyse.schnittstellen.schnittstelle import (
    Adresse,
    Gedaechtnis,
    Koerper,
    Nachladung,
    Schnittstelle,
    fuer_azure,
    ist_system,
    verbinde,
)
from analyse.schnittstellen.verbrauch import genannte_kosten, tokens, verbrauch_aus


class _Abbruch(Struct):
    reason: str | None = None


class _Response(Struct):
    id: Any = None
    status: str | None = None
    incomplete_details: _Abbruch | None = None
    error: dict[str, Any] | str | None = None
    output: list[Eintrag] | None = None
    usage: Any = None
    model: str | None = None


class _Ereignis(Struct):
    type: str = ""
    response: _Response | None = None
    item: Eintrag | None = None
    item_id: str | None = None
    delta: Any = None


_SCHLUSS = ("response.completed", "response.incomplete", "response.failed")
_RICHTLINIEN = ("bio_policy", "misalignment_policy_violation")
_DELTAS = {
    "response.output_text.delta": "message",
    "response.refusal.delta": "message",
    "response.reasoning_text.delta": "reasoning",
    "response.reasoning_summary_text.delta": "reasoning",
    "response.function_call_arguments.delta": "function_call",
    "response.custom_tool_call_input.delta": "custom_tool_call",
}


def _aus_deltas(ereignisse: list[_Ereignis], am_limit: bool) -> list[Eintrag]:
    eintraege: dict[str | None, Eintrag] = {}
    stuecke: dict[str | None, list[str]] = {}
    offene: dict[str | None, str | None] = {}  # by the id of a call, that of its item
    for ereignis in ereignisse:
        if eintrag := ereignis.item:
            kennung = eintrag.id or eintrag.call_id
            if eintrag.call_id and ereignis.type.endswith(".added"):
                offene[eintrag.call_id] = kennung
            elif kennung not in eintraege:
                # Some gateways give an item a new id in every event.
                kennung = offene.pop(eintrag.call_id, kennung)
            eintraege[kennung] = eintrag
            if eintrag.arguments or eintrag.input:
                stuecke.pop(kennung, None)
        elif ereignis.type in _DELTAS and isinstance(ereignis.delta, str):
            eintraege.setdefault(ereignis.item_id, Eintrag(_DELTAS[ereignis.type]))
            stuecke.setdefault(ereignis.item_id, []).append(ereignis.delta)
    for kennung, teile in stuecke.items():
        if (eintrag := eintraege[kennung]).type == "function_call":
            eintrag.arguments = argumenttext(teile, am_limit)
        elif eintrag.type == "custom_tool_call":
            eintrag.input = verbinde(teile)
        else:
            eintrag.content = verbinde(teile)
    return list(eintraege.values())


def _response(rohe: Ereignisse, erstes: dict[str, Any]) -> _Response:
    if erstes.get("object") == "response":
        return rohe.als(_Response)[0]
    ereignisse = rohe.als(_Ereignis)
    letzte = [e.response for e in ereignisse if e.type in _SCHLUSS and e.response]
    response = letzte[-1] if letzte else _Response(error=OHNE_STOPP)
    gestreamte = _aus_deltas(ereignisse, response.status == "incomplete")
    schluss = response.output
    return replace(response, output=mit_gestreamten(schluss, gestreamte) if schluss else gestreamte)


def _verbrauch(zahlen: dict[str, Any]) -> Verbrauch:
    return verbrauch_aus(
        tokens(zahlen, "input_tokens"),
        tokens(zahlen, "output_tokens"),
        cache=tokens(zahlen.get("input_tokens_details"), "cached_tokens"),
        geschrieben=tokens(zahlen.get("input_tokens_details"), "cache_write_tokens"),
        denken=tokens(zahlen.get("output_tokens_details"), "reasoning_tokens"),
        gesamt=tokens(zahlen, "total_tokens"),
        kosten=genannte_kosten(zahlen),
    )


def _lies(rohe: Ereignisse, erstes: dict[str, Any]) -> Antwort:
    response, fehler = _response(rohe, erstes), None
    eintraege = response.output or []
    stopp = (response.incomplete_details or _Abbruch()).reason or response.status
    if isinstance(response.error, dict) and response.error.get("code") in _RICHTLINIEN:
        stopp = response.error["code"]
    elif response.error:
        fehler = fehlertext(response.error)
    return Antwort(
        "".join(text_von(e.content) for e in eintraege if e.type == "message"),
        "".join(text_von(e.content or e.summary) for e in eintraege if e.type == "reasoning"),
        tuple(map(als_rohaufruf, offene_aufrufe(eintraege))),
        stopp,
        Ende.ABBRUCH if response.status == "incomplete" else Ende.NORMAL,
        _verbrauch(als_objekt(response.usage)),
        response.model,
        fehler,
        response.id if isinstance(response.id, str) else None,
        anbieteraufrufe=tuple(anbieteraufrufe(eintraege)),
    )


def uebertragbarer_zug(rohe: Ereignisse) -> list[Koerper]:
    """Reasoning, the provider's own calls and the items' ids mean nothing to another server."""
    eintraege = _response(rohe, next(rohe.umrisse())).output or []
    text = "".join(text_von(e.content) for e in eintraege if e.type == "message")
    aufrufe = to_builtins([replace(e, id=None) for e in offene_aufrufe(eintraege)])
    return [*([{"role": "assistant", "content": text}] if text else []), *aufrufe]


def _eintraege(eingabe: Any) -> list[Any]:
    return eingabe if isinstance(eingabe, list) else [{"role": "user", "content": eingabe}]


def _werkzeug(funktion: Koerper) -> Koerper:
    """Unlike Chat Completions, this interface is strict by default, and requires `parameters`."""
    schema = funktion.get("parameters") or {"type": "object"}
    return {"type": "function", "strict": False, **funktion, "parameters": schema}


def _erkennt(ereignis: dict[str, Any]) -> bool:
    return ereignis.get("object") == "response" or str(ereignis.get("type")).startswith("response.")


def _mit_auftakt(anfrage: Koerper, auftakt: str) -> Koerper:
    """A list of further tools has the system's role too, and is no prompt."""
    if isinstance(eintraege := anfrage.get("input"), list):
        uebrige = [e for e in eintraege if not ist_system(e) or e.get("type") == "additional_tools"]
        anfrage = anfrage | {"input": uebrige}
    return anfrage | {"instructions": auftakt}


RESPONSES = Schnittstelle(
    name="Responses",
    erkennt=_erkennt,
    lies=_lies,
    stoppgruende={
        "completed": Ende.NORMAL,
        **dict.fromkeys(_RICHTLINIEN, Ende.FILTER),
        **dict.fromkeys(("failed", "cancelled", "queued", "in_progress"), Ende.ABBRUCH),
        **dict.fromkeys(("max_messages", "steered", "reasoning_deadline_exceeded"), Ende.ABBRUCH),
    },
    grenze=(("max_output_tokens",),),
    auftakt=("instructions",),
    gespraech=("input",),
    mit_auftakt=_mit_auftakt,
    werkzeug=_werkzeug,
    nachgeladen=(
        Nachladung("additional_tools", ("tools",)),
        Nachladung("tool_search_output", ("tools",)),
        Nachladung("configuration_update", ("tools", "add", "definition")),
        Nachladung("configuration_update", ("tools", "replace", "definition")),
    ),
    gedaechtnis=Gedaechtnis(
        (("previous_response_id",),),
        (("conversation",), ("conversation", "id")),
        _eintraege,
        uebertragbarer_zug,
    ),
    verlauf=VERLAUF,
    adressen=(
        Adresse("(?<=/openai)/responses", kopfzeilen=fuer_azure, anbieter="OpenAI"),
        Adresse("/responses", anbieter="OpenAI"),
    ),
    ueblicher_pfad=lambda anfrage: "/v1/responses" if "input" in anfrage else None,
)
