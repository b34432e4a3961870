"""Gemini's generateContent."""

from typing import Any

from msgspec import Struct

from analyse.begriffe import Antwort, Ende, Rohaufruf
from analyse.fehler import Zeilenfehler
from analyse.schnittstellen.ereignisse import Ereignisse
from analyse.schnittstellen.schnittstelle import Schnittstelle, verbunden


class _Aufruf(Struct, rename="camel"):
    name: str | None = None
    args: Any = None
    id: str | None = None
    partial_args: Any = None
    will_continue: bool | None = None


class _Teil(Struct, rename="camel"):
    text: str | None = None
    thought: bool | None = None
    function_call: _Aufruf | None = None


class _Inhalt(Struct):
    parts: list[_Teil] | None = None


class _Kandidat(Struct, rename="camel"):
    index: int | None = None
    content: _Inhalt | None = None
    finish_reason: str | None = None


class _Verbrauch(Struct, rename="camel"):
    prompt_token_count: int | None = None
    candidates_token_count: int | None = None
    thoughts_token_count: int | None = None


class _Sperre(Struct, rename="camel"):
    block_reason: str | None = None


class _Ereignis(Struct, rename="camel"):
    candidates: list[_Kandidat] | None = None
    prompt_feedback: _Sperre | None = None
    usage_metadata: _Verbrauch | None = None
    model_version: str | None = None


def _lies(rohe: Ereignisse, erstes: dict[str, Any]) -> Antwort:
    if "usage_metadata" in erstes or "model_version" in erstes:
        raise Zeilenfehler("this is a dump of Gemini's SDK and of no known shape; record the body")
    teile: list[_Teil] = []
    stopp = sperre = modell = None
    verbrauch = _Verbrauch()
    for ereignis in rohe.als(_Ereignis):
        verbrauch, modell = ereignis.usage_metadata or verbrauch, ereignis.model_version or modell
        sperre = (ereignis.prompt_feedback or _Sperre()).block_reason or sperre
        for kandidat in [k for k in ereignis.candidates or () if not k.index][:1]:
            teile += (kandidat.content or _Inhalt()).parts or ()
            stopp = kandidat.finish_reason or stopp
    aufrufe = [teil.function_call for teil in teile if teil.function_call]
    if any(aufruf.partial_args or aufruf.will_continue for aufruf in aufrufe):
        raise Zeilenfehler("Vertex's streamed arguments (partialArgs) are not supported")
    zaehler = (verbrauch.candidates_token_count, verbrauch.thoughts_token_count)
    return Antwort(
        verbunden([teil.text for teil in teile if teil.text and not teil.thought]),
        verbunden([teil.text for teil in teile if teil.text and teil.thought]),
        tuple(Rohaufruf(aufruf.name, aufruf.args, aufruf.id) for aufruf in aufrufe),
        sperre or stopp,
        Ende.FILTER if sperre else Ende.NORMAL,
        verbrauch.prompt_token_count,
        None if zaehler == (None, None) else sum(n or 0 for n in zaehler),
        modell,
        None if sperre or stopp else "the answer ended without a stop reason",
    )


_STOPPGRUENDE = {
    Ende.LIMIT: "max_tokens continuation",
    Ende.FILTER: "safety recitation language blocklist prohibited_content spii image_safety"
    " image_prohibited_content image_recitation escalation model_armor jailbreak",
    Ende.VERWORFEN: "malformed_function_call unexpected_tool_call malformed_response"
    " too_many_tool_calls",
    Ende.ABBRUCH: "missing_thought_signature pup_limited_disabled no_image image_other other"
    " finish_reason_unspecified",
}

GEMINI = Schnittstelle(
    "Gemini",
    lambda ereignis: "candidates" in ereignis or "promptFeedback" in ereignis,
    _lies,
    {grund: ende for ende, gruende in _STOPPGRUENDE.items() for grund in gruende.split()},
    grenze=(("generationConfig", "maxOutputTokens"), ("generation_config", "max_output_tokens")),
    auftakt=("systemInstruction", "system_instruction"),
    gespraech=("contents",),
)
