"""Bedrock's Converse. A stream is read only where an SDK has turned its events into JSON."""

import re
from typing import Any

from msgspec import Struct

from analyse.begriffe import Antwort, Ende, Rohaufruf, Verbrauch
from analyse.jsonwerte import als_text
from analyse.schnittstellen.bausteine import (
    Gedanke,
    Rueckgabe,
    Verlaufsform,
    VomAnbieter,
    als_kennung,
    als_objekt,
    ist_geflaggt,
)
from analyse.schnittstellen.ereignisse import Ereignisse
from analyse.schnittstellen.lesen.serverfehler import OHNE_STOPP, fehlertext
from analyse.schnittstellen.schnittstelle import Adresse, Koerper, Schnittstelle, verbinde
from analyse.schnittstellen.verbrauch import letzter_stand, tokens

BINAERER_STROM = "Bedrock's streams are binary and cannot be read; ask without streaming"
# A model may be named by its ARN, which has slashes.
MODELLPFAD = "/model/(?P<modell>arn(?::|%3[Aa]).+|[^/]+)"
BINAERE_PFADE = re.compile(f"{MODELLPFAD}/(?:converse-stream|invoke-with-[a-z]+-stream)/?$")

_EINGABE = ("inputTokens", "cacheReadInputTokens", "cacheWriteInputTokens")
_KENNZEICHEN = ("stopReason", "messageStart", "contentBlockStart", "contentBlockDelta")


class _Aufruf(Struct, rename="camel"):
    tool_use_id: str | None = None
    name: str | None = None
    input: Any = None
    type: str | None = None


class _Gedanke(Struct, rename="camel"):
    text: str | None = None
    reasoning_text: "_Gedanke | None" = None


class _Block(Struct, rename="camel"):
    text: str | None = None
    tool_use: _Aufruf | None = None
    reasoning_content: _Gedanke | None = None
    citations_content: "_Nachricht | None" = None


class _Nachricht(Struct):
    content: list[_Block] | None = None


class _Ausgabe(Struct):
    message: _Nachricht | None = None


class _Stueck(Struct, rename="camel"):
    content_block_index: int = 0
    start: _Block | None = None
    delta: _Block | None = None


class _Ereignis(Struct, rename="camel"):
    """A stream's event, or the whole answer."""

    output: _Ausgabe | None = None
    stop_reason: str | None = None
    usage: Any = None
    content_block_start: _Stueck | None = None
    content_block_delta: _Stueck | None = None
    message_stop: "_Ereignis | None" = None
    metadata: "_Ereignis | None" = None


def ist_binaerer_strom(koerper: str) -> bool:
    return ":message-type" in koerper[:300]


def _bloecke(ereignisse: list[_Ereignis]) -> list[_Block]:
    """A call's later pieces go into its first."""
    bloecke: list[_Block] = []
    stuecke: dict[int, list[_Aufruf]] = {}
    for e in ereignisse:
        bloecke += (e.output and e.output.message and e.output.message.content) or ()
        stueck = e.content_block_start or e.content_block_delta
        if stueck and (block := stueck.start or stueck.delta):
            if not (block.tool_use and stueck.content_block_index in stuecke):
                bloecke.append(block)
            if block.tool_use:
                stuecke.setdefault(stueck.content_block_index, []).append(block.tool_use)
    for teile in stuecke.values():
        teile[0].input = verbinde([teil.input for teil in teile if isinstance(teil.input, str)])
    return bloecke


def _text(bloecke: list[_Block] | None) -> str:
    return verbinde(
        [
            _text(block.citations_content.content) if block.citations_content else block.text or ""
            for block in bloecke or ()
        ]
    )


def _ausnahme(rohe: Ereignisse) -> str | None:
    alle = (paar for ereignis in rohe for paar in ereignis.items())
    return next((f"{fehlertext(wert)} ({n})" for n, wert in alle if n.endswith("Exception")), None)


def _lies(rohe: Ereignisse, erstes: dict[str, Any]) -> Antwort:
    ereignisse = [e.message_stop or e.metadata or e for e in rohe.als(_Ereignis)]
    bloecke = _bloecke(ereignisse)
    stopp = next((e.stop_reason for e in ereignisse if e.stop_reason), None)
    zahlen = letzter_stand(e.usage for e in ereignisse)
    gedanken = (block.reasoning_content for block in bloecke if block.reasoning_content)
    aufrufe = [block.tool_use for block in bloecke if block.tool_use]
    return Antwort(
        _text(bloecke),
        verbinde([(gedanke.reasoning_text or gedanke).text or "" for gedanke in gedanken]),
        tuple(
            Rohaufruf(a.name, a.input, a.tool_use_id)
            for a in aufrufe
            if a.type != "server_tool_use"
        ),
        stopp,
        verbrauch=Verbrauch(
            tokens(zahlen, *_EINGABE),
            tokens(zahlen, "outputTokens"),
            tokens(zahlen, "cacheReadInputTokens"),
            tokens(zahlen, "cacheWriteInputTokens"),
        ),
        fehler=None if stopp else _ausnahme(rohe) or OHNE_STOPP,
        anbieteraufrufe=tuple(
            Rohaufruf(a.name, a.input) for a in aufrufe if a.type == "server_tool_use"
        ),
    )


def _werkzeug(funktion: Koerper) -> Koerper:
    # An empty description is refused.
    felder = {name: funktion[name] for name in ("name", "description") if funktion.get(name)}
    felder |= {"strict": funktion["strict"]} if funktion.get("strict") else {}
    schema = funktion.get("parameters") or {"type": "object"}
    return {"toolSpec": felder | {"inputSchema": {"json": schema}}}


def _aufruf(block: Koerper) -> list[Any]:
    teil = als_objekt(block["toolUse"])
    aufruf = Rohaufruf(teil.get("name"), teil.get("input"), als_kennung(teil.get("toolUseId")))
    return [VomAnbieter(block, aufruf) if teil.get("type") == "server_tool_use" else aufruf]


def _rueckgabe(block: Koerper) -> list[Any]:
    """Its blocks hold a text or any JSON."""
    inhalt = (teil := als_objekt(block["toolResult"])).get("content")
    if isinstance(inhalt, list) and all(isinstance(stueck, dict) for stueck in inhalt):
        werte = [stueck[feld] for stueck in inhalt for feld in ("text", "json") if feld in stueck]
        inhalt = "\n".join(wert if isinstance(wert, str) else als_text(wert) for wert in werte)
    return [Rueckgabe(block, inhalt, teil.get("toolUseId"), gescheitert=ist_geflaggt(teil))]


_VERLAUF = Verlaufsform(
    schluessel={
        "toolUse": _aufruf,
        "toolResult": _rueckgabe,
        "cachePoint": lambda baustein: [],
        "reasoningContent": lambda b: [
            Gedanke(als_objekt(b["reasoningContent"]).get("reasoningText"))
        ],
    },
    textfelder=("guardContent", "citationsContent"),
    medienschluessel=("image", "audio", "video", "document"),
    kennfelder=("toolUseId",),
)

BEDROCK = Schnittstelle(
    name="Bedrock Converse",
    erkennt=lambda ereignis: not ereignis.keys().isdisjoint(_KENNZEICHEN),
    lies=_lies,
    stoppgruende={
        **dict.fromkeys(("guardrail_intervened", "content_filtered"), Ende.FILTER),
        **dict.fromkeys(("malformed_tool_use", "malformed_model_output"), Ende.VERWORFEN),
    },
    grenze=(("inferenceConfig", "maxTokens"),),
    auftakt=("system",),
    mit_auftakt=lambda anfrage, auftakt: anfrage | {"system": [{"text": auftakt}]},
    werkzeugort=("toolConfig", "tools"),
    werkzeug=_werkzeug,
    verlauf=_VERLAUF,
    adressen=(Adresse(f"{MODELLPFAD}/converse", neben_v1=True, kodiert_modell=True),),
)
