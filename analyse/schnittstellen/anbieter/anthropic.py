"""Anthropic's Messages."""

from typing import Any

from msgspec import UNSET, Struct, to_builtins

from analyse.begriffe import Antwort, Ende, Rohaufruf, Rolle, Verbrauch
from analyse.protokoll.format import als_roh, objekt_in
from analyse.schnittstellen.anbieter.bedrock import MODELLPFAD
from analyse.schnittstellen.aufrufstuecke import argumenttext
from analyse.schnittstellen.bausteine import (
    Bauart,
    Gedanke,
    Rueckgabe,
    Verlaufsform,
    VomAnbieter,
    Widerruf,
    als_kennung,
    als_liste,
    als_objekt,
    anbieterergebnis,
    ist_geflaggt,
)
from analyse.schnittstellen.ereignisse import Ereignisse
from analyse.schnittstellen.lesen.serverfehler import OHNE_STOPP
from analyse.schnittstellen.schnittstelle import (
    Adresse,
    Gedaechtnis,
    Koerper,
    Nachladung,
    Schnittstelle,
    bearer,
    verbinde,
)
from analyse.schnittstellen.verbrauch import genannte_kosten, letzter_stand, tokens

_VERSION = "2026-10-21"
_EINGABE = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")


class _Block(Struct, omit_defaults=True):
    type: str = ""
    text: str | None = None
    thinking: str | None = None
    id: str | None = None
    name: str | None = None
    toolset_name: str | None = None
    input: Any = None
    signature: str | None = None
    data: Any = None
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


def _ergaenze(block: _Block, deltas: list[_Block], am_limit: bool) -> None:
    for feld in ("text", "thinking", "signature"):
        stuecke = [stueck for teil in (block, *deltas) if (stueck := getattr(teil, feld))]
        setattr(block, feld, verbinde(stuecke) or getattr(block, feld))
    argumente = argumenttext([delta.partial_json or "" for delta in deltas], am_limit)
    block.input = argumente or block.input


def _bloecke(ereignisse: list[_Ereignis]) -> list[_Block]:
    """Without the calls of a model that another has taken over from, which are never run."""
    bloecke = [block for e in ereignisse for block in e.content or ()]
    # A fallback takes the index of the block that it cuts off.
    deltas: dict[int, list[_Block]] = {}
    gestreamte: list[tuple[_Block, list[_Block]]] = []
    for e in ereignisse:
        delta = e.delta if e.type == "content_block_delta" else None
        if e.content_block or (delta and e.index not in deltas):
            deltas[e.index] = []
            gestreamte.append((e.content_block or _Block(), deltas[e.index]))
        if delta:
            deltas[e.index].append(delta)
    am_limit = any(e.delta and e.delta.stop_reason == "max_tokens" for e in ereignisse)
    for block, teile in gestreamte:
        _ergaenze(block, teile, am_limit)
        bloecke.append(block)
    wechsel = max((n for n, block in enumerate(bloecke) if block.type == "fallback"), default=0)
    return [block for n, block in enumerate(bloecke) if n >= wechsel or block.type != "tool_use"]


def _ereignisse(rohe: Ereignisse) -> list[_Ereignis]:
    return [e.message if isinstance(e.message, _Ereignis) else e for e in rohe.als(_Ereignis)]


def verbrauch(zahlen: dict[str, Any]) -> Verbrauch:
    """Compactions, advisors and declined models are only in `iterations`, and not at the top."""
    teile = list(map(als_objekt, als_liste(zahlen.get("iterations"))))
    if not any(teil.get("type") in ("message", "fallback_message") for teil in teile):
        teile.append(zahlen)

    def summe(*namen: str) -> int | None:
        anzahlen = [n for teil in teile if (n := tokens(teil, *namen)) is not None]
        return sum(anzahlen) if anzahlen else None

    eigene = tokens(zahlen, "output_tokens")
    return Verbrauch(
        None if summe("input_tokens") is None else summe(*_EINGABE),
        summe("output_tokens"),
        summe("cache_read_input_tokens"),
        summe("cache_creation_input_tokens"),
        tokens(zahlen.get("output_tokens_details"), "thinking_tokens"),
        genannte_kosten(zahlen),
        am_limit=None if eigene is None else (eigene,),
    )


def _lies(rohe: Ereignisse, erstes: dict[str, Any]) -> Antwort:
    bloecke = _bloecke(ereignisse := _ereignisse(rohe))
    stopp = modell = None
    for e in ereignisse:
        stopp = e.stop_reason or (e.delta.stop_reason if e.delta else None) or stopp
        modell = e.model or modell
    return Antwort(
        "".join(block.text or "" for block in bloecke),
        "".join(block.thinking or "" for block in bloecke),
        tuple(
            Rohaufruf(b.name, b.input, b.id, b.toolset_name or UNSET)
            for b in bloecke
            if b.type == "tool_use"
        ),
        stopp,
        verbrauch=verbrauch(letzter_stand(e.usage for e in ereignisse)),
        modell=modell,
        fehler=None if stopp or erstes.get("type") == "message" else OHNE_STOPP,
        id=next((e.id for e in ereignisse if isinstance(e.id, str)), None),
        anbieteraufrufe=tuple(
            Rohaufruf(b.name, b.input) for b in bloecke if b.type.endswith("_tool_use")
        ),
    )


def _zug(rohe: Ereignisse) -> list[Koerper]:
    arten = ("text", "thinking", "redacted_thinking", "tool_use")
    bloecke = [b for b in _bloecke(_ereignisse(rohe)) if b.type in arten and b.text != ""]
    for block in (block for block in bloecke if block.type == "tool_use"):
        block.input = objekt_in(als_roh(block.input))
    return [{"role": "assistant", "content": to_builtins(bloecke)}] if bloecke else []


def _werkzeug(funktion: dict[str, Any]) -> dict[str, Any]:
    uebrige = {name: wert for name, wert in funktion.items() if name != "parameters"}
    return uebrige | {"input_schema": funktion.get("parameters") or {"type": "object"}}


def _kopfzeilen(schluessel: str | None) -> dict[str, str]:
    eigene = {"x-api-key": schluessel} if schluessel else {}
    return bearer(schluessel) | eigene | {"anthropic-version": _VERSION}


def _ueblicher_pfad(anfrage: Koerper) -> str | None:
    werkzeuge = map(als_objekt, als_liste(anfrage.get("tools")))
    return "/v1/messages" if any("input_schema" in werkzeug for werkzeug in werkzeuge) else None


def _aufruf(block: Koerper) -> Rohaufruf:
    kennung, satz = als_kennung(block.get("id")), block.get("toolset_name")
    return Rohaufruf(block.get("name"), block.get("input"), kennung, satz or UNSET)


def _rueckgabe(block: Koerper) -> list[Any]:
    inhalt, kennung = block.get("content"), block.get("tool_use_id")
    return [Rueckgabe(block, inhalt, kennung, gescheitert=ist_geflaggt(block))]


def _dokument(teil: Koerper) -> Any:
    quelle = als_objekt(teil.get("source"))
    return (
        quelle.get("data") if (teil["type"], quelle.get("type")) == ("document", "text") else None
    )


_VERLAUF = Verlaufsform(
    arten={
        "tool_use": Bauart(lambda block: [_aufruf(block)]),
        "tool_result": Bauart(_rueckgabe, Rolle.WERKZEUG),
        "_tool_use": Bauart(lambda block: [VomAnbieter(block, _aufruf(block))]),
        "_result": Bauart(anbieterergebnis),
        # A user may bring one along, as a part of the question.
        "search_result": Bauart(lambda block: [*anbieterergebnis(block), block.get("content")]),
        "thinking": Bauart(lambda block: [Gedanke(block.get("thinking") or block.get("text"))]),
        "redacted_thinking": Bauart(lambda block: []),
        "fallback": Bauart(lambda block: [Widerruf()]),
    },
    ergebnisarten=("_result",),
    medienfelder=("source",),
    kennfelder=("tool_use_id",),
    dokument=_dokument,
)

ANTHROPIC = Schnittstelle(
    name="Anthropic Messages",
    erkennt=lambda ereignis: (
        ereignis.get("type") in ("message", "message_start", "content_block_start")
    ),
    lies=_lies,
    stoppgruende={
        **dict.fromkeys(("end_turn", "tool_use", "stop_sequence"), Ende.NORMAL),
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
    ueblicher_pfad=_ueblicher_pfad,
    nachgeladen=(
        Nachladung("tool_addition", ("content", "tool", "definition"), als_teil=True),
        # A compaction keeps those of the messages that it replaces.
        Nachladung(
            "tool_addition", ("content", "tool_changes", "tool", "definition"), als_teil=True
        ),
    ),
    gedaechtnis=Gedaechtnis(
        (("thread", "previous_message_id"),), (), als_liste, _zug, ("system", "tools")
    ),
    verlauf=_VERLAUF,
    adressen=(
        Adresse("/messages", eigenes_v1=True, kopfzeilen=_kopfzeilen, anbieter="Anthropic"),
        # Vertex and Bedrock take the requests of other models there too, such as embeddings.
        Adresse("/models/(?P<modell>[^/:]+):(?:streamR|r)awPredict", verlangt=("messages",)),
        Adresse(f"{MODELLPFAD}/invoke", ("messages",), neben_v1=True, kodiert_modell=True),
    ),
)
