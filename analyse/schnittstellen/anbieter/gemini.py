"""Gemini's generateContent."""

from itertools import product
from typing import Any

from msgspec import Struct, field

from analyse.begriffe import Antwort, Ende, Rohaufruf, Verbrauch
from analyse.fehler import Zeilenfehler
from analyse.schnittstellen.bausteine import (
    Bauart,
    Gedanke,
    Rueckgabe,
    Unbekanntes,
    Verlaufsform,
    als_kennung,
    als_liste,
    als_objekt,
    ohne_huelle,
)
from analyse.schnittstellen.ereignisse import Ereignisse
from analyse.schnittstellen.schnittstelle import (
    Adresse,
    Koerper,
    Schnittstelle,
    nach_grund,
    verbinde,
)
from analyse.schnittstellen.verbrauch import letzter_stand, tokens

_AUS_DEM_SDK = "this is a dump of Gemini's SDK and of no known shape; record the body"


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
    wie_im_sdk: Any = field(default=None, name="function_call")


class _Inhalt(Struct):
    parts: list[_Teil] | None = None


class _Kandidat(Struct, rename="camel"):
    index: int | None = None
    content: _Inhalt | None = None
    finish_reason: str | None = None


class _Sperre(Struct, rename="camel"):
    block_reason: str | None = None


class _Ereignis(Struct, rename="camel"):
    candidates: list[_Kandidat] | None = None
    prompt_feedback: _Sperre | None = None
    usage_metadata: Any = None
    model_version: str | None = None


def _verbrauch(zahlen: dict[str, Any]) -> Verbrauch:
    ein = tokens(zahlen, "promptTokenCount", "toolUsePromptTokenCount")
    aus = tokens(zahlen, "candidatesTokenCount", "thoughtsTokenCount")
    # A count of 0 is left out, as for an empty answer.
    if aus is None and ein and ein == tokens(zahlen, "totalTokenCount"):
        aus = 0
    cache, denken = tokens(zahlen, "cachedContentTokenCount"), tokens(zahlen, "thoughtsTokenCount")
    return Verbrauch(ein, aus, cache, tokens_denken=denken)


def _lies(rohe: Ereignisse, erstes: dict[str, Any]) -> Antwort:
    if "usage_metadata" in erstes or "model_version" in erstes:
        raise Zeilenfehler(_AUS_DEM_SDK)
    teile: list[_Teil] = []
    stopp = sperre = modell = None
    for ereignis in (ereignisse := rohe.als(_Ereignis)):
        modell = ereignis.model_version or modell
        sperre = (ereignis.prompt_feedback or _Sperre()).block_reason or sperre
        for kandidat in [k for k in ereignis.candidates or () if not k.index][:1]:
            teile += (kandidat.content or _Inhalt()).parts or ()
            stopp = kandidat.finish_reason or stopp
    if any(teil.wie_im_sdk for teil in teile):
        raise Zeilenfehler(_AUS_DEM_SDK)
    aufrufe = [teil.function_call for teil in teile if teil.function_call]
    if any(aufruf.partial_args or aufruf.will_continue for aufruf in aufrufe):
        raise Zeilenfehler("Vertex's streamed arguments (partialArgs) are not supported")
    return Antwort(
        verbinde([teil.text for teil in teile if teil.text and not teil.thought]),
        verbinde([teil.text for teil in teile if teil.text and teil.thought]),
        tuple(Rohaufruf(aufruf.name, aufruf.args, aufruf.id) for aufruf in aufrufe),
        sperre or stopp,
        Ende.FILTER if sperre else Ende.NORMAL,
        _verbrauch(letzter_stand(e.usage_metadata for e in ereignisse)),
        modell,
        None if sperre or stopp else "the answer ended without a stop reason",
    )


def _mit_auftakt(anfrage: Koerper, auftakt: str) -> Koerper:
    uebrige = {name: wert for name, wert in anfrage.items() if name != "system_instruction"}
    return uebrige | {"systemInstruction": {"parts": [{"text": auftakt}]}}


def _werkzeug(funktion: Koerper) -> Koerper:
    # `parameters` takes only a part of JSON Schema, in OpenAPI's spelling.
    schema = funktion.get("parameters")
    openapi = not schema or str(schema.get("type")).isupper()
    felder = {"name": "name", "description": "description"}
    felder["parameters"] = "parameters" if openapi else "parametersJsonSchema"
    return {ziel: funktion[name] for name, ziel in felder.items() if name in funktion}


def google_schluessel(schluessel: str | None) -> dict[str, str]:
    return {"x-goog-api-key": schluessel} if schluessel else {}


_STOPPGRUENDE = {
    Ende.LIMIT: "max_tokens continuation",
    Ende.FILTER: "safety recitation language blocklist prohibited_content spii image_safety"
    " image_prohibited_content image_recitation escalation model_armor jailbreak",
    Ende.VERWORFEN: "malformed_function_call unexpected_tool_call malformed_response"
    " too_many_tool_calls",
    Ende.ABBRUCH: "missing_thought_signature pup_limited_disabled no_image image_other other"
    " finish_reason_unspecified",
}


def _aufruf(teil: Koerper) -> list[Any]:
    aufruf = als_objekt(teil.get("functionCall") or teil.get("function_call"))
    return [Rohaufruf(aufruf.get("name"), aufruf.get("args"), als_kennung(aufruf.get("id")))]


def _rueckgabe(teil: Koerper) -> list[Any]:
    antwort = als_objekt(teil.get("functionResponse") or teil.get("function_response"))
    wert = antwort.get("response")
    gescheitert = bool(als_objekt(wert).get("error"))
    return [Rueckgabe(teil, ohne_huelle(wert), antwort.get("id"), antwort.get("name"), gescheitert)]


_FUNKTIONSTEILE = {
    **dict.fromkeys(("functionCall", "function_call"), _aufruf),
    **dict.fromkeys(("functionResponse", "function_response"), _rueckgabe),
}


def _neben_anderem_inhalt(nachricht: Koerper) -> list[Any]:
    """There, `parts` may repeat the words, and may have calls and results of their own."""
    if nachricht.keys().isdisjoint(("content", "text")):
        return []
    teile = map(als_objekt, als_liste(nachricht["parts"]))
    return [
        Unbekanntes(nachricht["parts"]),
        *(t for t in teile if any(map(t.get, _FUNKTIONSTEILE))),
    ]


_VERLAUF = Verlaufsform(
    rollen={"model": Bauart()},
    beifelder={"parts": _neben_anderem_inhalt},
    schluessel={
        **_FUNKTIONSTEILE,
        # A call may carry this flag too, and stays a call.
        "thought": lambda t: [Gedanke(t["text"])] if t.get("text") else [t | {"thought": None}],
    },
    textfelder=("parts",),
    medienfelder=("inlineData", "inline_data", "fileData", "file_data"),
)

GEMINI = Schnittstelle(
    name="Gemini",
    erkennt=lambda ereignis: "candidates" in ereignis or "promptFeedback" in ereignis,
    lies=_lies,
    stoppgruende=nach_grund(_STOPPGRUENDE),
    grenze=tuple(
        product(("generation_config", "generationConfig"), ("max_output_tokens", "maxOutputTokens"))
    ),
    auftakt=("systemInstruction", "system_instruction"),
    gespraech=("contents",),
    mit_auftakt=_mit_auftakt,
    werkzeug=_werkzeug,
    werkzeugliste=lambda funktionen: [{"functionDeclarations": funktionen}],
    fortsetzung=("continuationToken", "continuation_token"),
    verlauf=_VERLAUF,
    adressen=(
        Adresse(
            "/(?:models|tunedModels|endpoints)/(?P<modell>[^/:]+):(?:streamG|g)enerateContent",
            abfrage=lambda pfad: "alt=sse" if ":stream" in pfad else "",
            kopfzeilen=google_schluessel,
            anbieter="Gemini",
        ),
    ),
)
