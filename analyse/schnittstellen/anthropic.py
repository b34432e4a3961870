"""Anthropic's Messages."""

from typing import Any

from msgspec import Struct

from analyse.begriffe import Antwort, Ende, Rohaufruf
from analyse.schnittstellen.ereignisse import Ereignisse
from analyse.schnittstellen.schnittstelle import (
    Schnittstelle,
    bearer,
    tokens,
    verbinde,
)
from analyse.schnittstellen.serverfehler import OHNE_STOPP

_VERSION = "2026-10-21"
_EINGABE = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")


class _Block(Struct):
    type: str = ""
    text: str | None = None
    thinking: str | None = None
    id: str | None = None
    name: str | None = None
    input: Any = None
    partial_json: str | None = None
    stop_reason: str | None = None


class _Ereignis(Struct):
    """A stream's event, or the whole message."""

    type: str = ""
    id: Any = None
    index: int = 0
    message: "_Ereignis | str | None" = None
    content: list[_Block] | None = None
    content_block: _Block | None = None
    delta: _Block | None = None
    stop_reason: str | None = None
    usage: Any = None
    model: str | None = None


def _bloecke(ereignisse: list[_Ereignis]) -> list[_Block]:
    bloecke: dict[int, _Block] = {}
    deltas: dict[int, list[_Block]] = {}
    for ereignis in ereignisse:
        if ereignis.content_block:
            bloecke[ereignis.index] = ereignis.content_block
        elif ereignis.type == "content_block_delta" and ereignis.delta:
            deltas.setdefault(ereignis.index, []).append(ereignis.delta)
    for index, teile in deltas.items():
        block = bloecke.setdefault(index, _Block())
        block.text = verbinde([teil.text or "" for teil in (block, *teile)])
        block.thinking = verbinde([teil.thinking or "" for teil in (block, *teile)])
        block.input = verbinde([teil.partial_json or "" for teil in teile]) or block.input
    return list(bloecke.values())


def _lies(rohe: Ereignisse, erstes: dict[str, Any]) -> Antwort:
    ereignisse = rohe.als(_Ereignis)
    ereignisse = [e.message if isinstance(e.message, _Ereignis) else e for e in ereignisse]
    bloecke = [block for e in ereignisse for block in e.content or ()] + _bloecke(ereignisse)
    stopp = modell = tokens_ein = tokens_aus = None
    for e in ereignisse:
        stopp = e.stop_reason or (e.delta.stop_reason if e.delta else None) or stopp
        modell = e.model or modell
        if (anzahl := tokens(e.usage, "output_tokens")) is not None:
            tokens_aus = anzahl
        if tokens(e.usage, "input_tokens") is not None:
            tokens_ein = tokens(e.usage, *_EINGABE)
    return Antwort(
        "".join(block.text or "" for block in bloecke),
        "".join(block.thinking or "" for block in bloecke),
        tuple(Rohaufruf(b.name, b.input, b.id) for b in bloecke if b.type == "tool_use"),
        stopp,
        tokens_ein=tokens_ein,
        tokens_aus=tokens_aus,
        modell=modell,
        fehler=None if stopp or erstes.get("type") == "message" else OHNE_STOPP,
        id=next((e.id for e in ereignisse if isinstance(e.id, str)), None),
    )


def _werkzeug(funktion: dict[str, Any]) -> dict[str, Any]:
    uebrige = {name: wert for name, wert in funktion.items() if name != "parameters"}
    return uebrige | {"input_schema": funktion.get("parameters") or {"type": "object"}}


def _kopfzeilen(schluessel: str | None) -> dict[str, str]:
    eigene = {"x-api-key": schluessel} if schluessel else {}
    return bearer(schluessel) | eigene | {"anthropic-version": _VERSION}


ANTHROPIC = Schnittstelle(
    name="Anthropic Messages",
    erkennt=lambda ereignis: (
        ereignis.get("type") in ("message", "message_start", "content_block_start")
    ),
    lies=_lies,
    stoppgruende={
        "max_tokens": Ende.LIMIT,
        "model_context_window_exceeded": Ende.LIMIT,
        "refusal": Ende.FILTER,
        "schema_enforcement_failed": Ende.VERWORFEN,
        **dict.fromkeys(("pause_turn", "server_timeout", "compaction"), Ende.ABBRUCH),
    },
    grenze=(("max_tokens",),),
    auftakt=("system",),
    mit_auftakt=lambda anfrage, auftakt: anfrage | {"system": auftakt},
    werkzeug=_werkzeug,
    vorgaenger=(("thread", "previous_message_id"),),
    pfade="/messages",
    eigenes_v1=True,
    kopfzeilen=_kopfzeilen,
)
