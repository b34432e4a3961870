"""OpenAI's Responses."""

from typing import Any

from msgspec import Struct

from analyse.begriffe import Antwort, Ende, Rohaufruf
from analyse.schnittstellen.ereignisse import Ereignisse
from analyse.schnittstellen.schnittstelle import (
    Koerper,
    Schnittstelle,
    ist_system,
    tokens,
    verbinde,
)
from analyse.schnittstellen.serverfehler import OHNE_STOPP, fehlertext


class _Teil(Struct):
    text: str | None = None
    refusal: str | None = None


class _Eintrag(Struct):
    type: str = ""
    id: str | None = None
    call_id: str | None = None
    name: str | None = None
    arguments: Any = None
    input: Any = None
    content: list[_Teil] | str | None = None
    summary: list[_Teil] | None = None


class _Abbruch(Struct):
    reason: str | None = None


class _Response(Struct):
    id: Any = None
    status: str | None = None
    incomplete_details: _Abbruch | None = None
    error: dict[str, Any] | str | None = None
    output: list[_Eintrag] | None = None
    usage: Any = None
    model: str | None = None


class _Ereignis(Struct):
    type: str = ""
    response: _Response | None = None
    item: _Eintrag | None = None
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
}


def _aus_deltas(ereignisse: list[_Ereignis]) -> list[_Eintrag]:
    eintraege: dict[str | None, _Eintrag] = {}
    stuecke: dict[str | None, list[str]] = {}
    for ereignis in ereignisse:
        if ereignis.item:
            eintraege[ereignis.item.id or ereignis.item.call_id] = ereignis.item
        elif ereignis.type in _DELTAS and isinstance(ereignis.delta, str):
            eintraege.setdefault(ereignis.item_id, _Eintrag(_DELTAS[ereignis.type]))
            stuecke.setdefault(ereignis.item_id, []).append(ereignis.delta)
    for kennung, teile in stuecke.items():
        eintraege[kennung].arguments = eintraege[kennung].content = verbinde(teile)
    return list(eintraege.values())


def _text(teile: list[_Teil] | str | None) -> str:
    if isinstance(teile, str):
        return teile
    return "".join(teil.text or teil.refusal or "" for teil in teile or ())


def _aufruf(eintrag: _Eintrag) -> Rohaufruf:
    freitext = eintrag.type == "custom_tool_call"
    argumente = {"input": eintrag.input} if freitext else eintrag.arguments
    return Rohaufruf(eintrag.name, argumente, eintrag.call_id)


def _lies(rohe: Ereignisse, erstes: dict[str, Any]) -> Antwort:
    if erstes.get("object") == "response":
        response, fehler = rohe.als(_Response)[0], None
        eintraege = response.output or []
    else:
        ereignisse = rohe.als(_Ereignis)
        letzte = [e.response for e in ereignisse if e.type in _SCHLUSS and e.response]
        response, fehler = (letzte[-1], None) if letzte else (_Response(), OHNE_STOPP)
        eintraege = response.output or _aus_deltas(ereignisse)
    stopp = (response.incomplete_details or _Abbruch()).reason or response.status
    if isinstance(response.error, dict) and response.error.get("code") in _RICHTLINIEN:
        stopp = response.error["code"]
    elif response.error:
        fehler = fehlertext(response.error)
    return Antwort(
        "".join(_text(e.content) for e in eintraege if e.type == "message"),
        "".join(_text(e.content or e.summary) for e in eintraege if e.type == "reasoning"),
        tuple(_aufruf(e) for e in eintraege if e.type in ("function_call", "custom_tool_call")),
        stopp,
        Ende.ABBRUCH if response.status == "incomplete" else Ende.NORMAL,
        tokens(response.usage, "input_tokens"),
        tokens(response.usage, "output_tokens"),
        response.model,
        fehler,
        response.id if isinstance(response.id, str) else None,
    )


def _erkennt(ereignis: dict[str, Any]) -> bool:
    return ereignis.get("object") == "response" or str(ereignis.get("type")).startswith("response.")


def _mit_auftakt(anfrage: Koerper, auftakt: str) -> Koerper:
    if isinstance(eintraege := anfrage.get("input"), list):
        anfrage = anfrage | {"input": [eintrag for eintrag in eintraege if not ist_system(eintrag)]}
    return anfrage | {"instructions": auftakt}


RESPONSES = Schnittstelle(
    name="Responses",
    erkennt=_erkennt,
    lies=_lies,
    stoppgruende={
        "max_output_tokens": Ende.LIMIT,
        **dict.fromkeys(_RICHTLINIEN, Ende.FILTER),
        **dict.fromkeys(("failed", "cancelled", "queued", "in_progress"), Ende.ABBRUCH),
        **dict.fromkeys(("max_messages", "steered", "reasoning_deadline_exceeded"), Ende.ABBRUCH),
    },
    grenze=(("max_output_tokens",),),
    auftakt=("instructions",),
    gespraech=("input",),
    mit_auftakt=_mit_auftakt,
    # Unlike Chat Completions, this interface is strict unless told otherwise.
    werkzeug=lambda funktion: {"type": "function", "strict": False, **funktion},
    vorgaenger=(("previous_response_id",),),
    faden=(("conversation",), ("conversation", "id")),
    pfade="/responses",
)
