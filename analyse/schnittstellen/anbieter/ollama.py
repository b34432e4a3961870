"""Ollama's own interface."""

from typing import Any

from msgspec import Struct
from msgspec.structs import asdict

from analyse.begriffe import Antwort, Ende, Verbrauch
from analyse.protokoll.aufrufe import rohaufruf
from analyse.schnittstellen.bausteine import (
    Verlaufsform,
    denkfeld,
)
from analyse.schnittstellen.ereignisse import Ereignisse
from analyse.schnittstellen.lesen.serverfehler import OHNE_STOPP
from analyse.schnittstellen.schnittstelle import (
    Adresse,
    Koerper,
    Schnittstelle,
    mit_systemnachricht,
    verbinde,
)
from analyse.schnittstellen.verbrauch import tokens


class _Nachricht(Struct):
    content: str | None = None
    thinking: str | None = None
    tool_calls: list[dict[str, Any]] | None = None


class _Ereignis(Struct):
    message: _Nachricht | None = None
    response: str | None = None
    thinking: str | None = None
    tool_calls: list[dict[str, Any]] | None = None
    done: bool = False
    done_reason: str | None = None
    prompt_eval_count: Any = None
    prompt_eval_cached_count: Any = None
    eval_count: Any = None
    model: str | None = None


def _lies(rohe: Ereignisse, erstes: dict[str, Any]) -> Antwort:
    ereignisse = rohe.als(_Ereignis)
    nachrichten = [
        e.message or _Nachricht(e.response, e.thinking, e.tool_calls) for e in ereignisse
    ]
    zahlen = asdict(letztes := ereignisse[-1])
    return Antwort(
        verbinde([nachricht.content or "" for nachricht in nachrichten]),
        verbinde([nachricht.thinking or "" for nachricht in nachrichten]),
        tuple(rohaufruf(aufruf) for n in nachrichten for aufruf in n.tool_calls or ()),
        letztes.done_reason,
        verbrauch=Verbrauch(
            tokens(zahlen, "prompt_eval_count"),
            tokens(zahlen, "eval_count"),
            tokens(zahlen, "prompt_eval_cached_count"),
        ),
        modell=letztes.model,
        fehler=None if letztes.done and letztes.done_reason else OHNE_STOPP,
    )


def _mit_auftakt(anfrage: Koerper, auftakt: str) -> Koerper:
    ist_chat = "messages" in anfrage
    return mit_systemnachricht(anfrage, auftakt) if ist_chat else anfrage | {"system": auftakt}


OLLAMA = Schnittstelle(
    name="Ollama",
    erkennt=lambda ereignis: (
        "done" in ereignis and ("message" in ereignis or "response" in ereignis)
    ),
    lies=_lies,
    stoppgruende={"length": Ende.LIMIT, "load": Ende.ABBRUCH, "unload": Ende.ABBRUCH},
    grenze=(("options", "num_predict"),),
    mit_auftakt=_mit_auftakt,
    verlauf=Verlaufsform(beifelder={"thinking": denkfeld("thinking")}),
    adressen=(Adresse("/api/(?:chat|generate)", neben_v1=True, anbieter="Ollama"),),
)
