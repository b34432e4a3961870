"""Cohere's chat, version 2."""

from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from analyse.begriffe import Antwort, Ende, Verbrauch
from analyse.schnittstellen.aufrufstuecke import Aufrufstueck, aufrufe_aus
from analyse.schnittstellen.bausteine import (
    Verlaufsform,
    als_liste,
    als_objekt,
    denkfeld,
    ohne_huelle,
)
from analyse.schnittstellen.ereignisse import Ereignisse
from analyse.schnittstellen.lesen.serverfehler import OHNE_STOPP
from analyse.schnittstellen.schnittstelle import Adresse, Koerper, Schnittstelle, verbinde
from analyse.schnittstellen.verbrauch import tokens

_ANFAENGE = ("message-start", "content-delta", "tool-plan-delta", "tool-call-start", "message-end")


class _Teil(Struct):
    text: str | None = None
    thinking: str | None = None


class _Nachricht(Struct):
    """A delta has one value where the whole message has a list."""

    content: list[_Teil] | _Teil | str | None = None
    tool_plan: str | None = None
    tool_calls: list[Aufrufstueck] | Aufrufstueck | None = None


class _Ereignis(Struct):
    """A stream's event, its delta, or the whole answer."""

    index: int | None = None
    delta: "_Ereignis | None" = None
    message: _Nachricht | None = None
    finish_reason: str | None = None
    error: str | None = None
    usage: Any = None


def _verbrauch(zahlen: dict[str, Any]) -> Verbrauch:
    """`tokens` is what the model saw, with a template that is not billed."""
    gesehen, berechnet = (
        Verbrauch(tokens(teil, "input_tokens"), tokens(teil, "output_tokens")) if teil else None
        for teil in (zahlen.get("tokens"), zahlen.get("billed_units"))
    )
    cache = tokens(zahlen, "cached_tokens")
    return replace(gesehen or berechnet or Verbrauch(), tokens_cache=cache, berechnet=berechnet)


def _lies(rohe: Ereignisse, erstes: dict[str, Any]) -> Antwort:
    teile: list[_Teil] = []
    stuecke: list[Aufrufstueck] = []
    schluss = _Ereignis()
    for ereignis in rohe.als(_Ereignis):
        inhalt = ereignis.delta or ereignis
        schluss = inhalt if inhalt.finish_reason or inhalt.error else schluss
        if nachricht := inhalt.message:
            gesagt = nachricht.content
            teile.append(_Teil(thinking=nachricht.tool_plan))
            teile += [_Teil(gesagt)] if isinstance(gesagt, str) else als_liste(gesagt)
            for stueck in als_liste(nachricht.tool_calls):
                stueck.index = ereignis.index
                stuecke.append(stueck)
    stopp = schluss.finish_reason
    return Antwort(
        verbinde([teil.text or "" for teil in teile]),
        verbinde([teil.thinking or "" for teil in teile]),
        aufrufe_aus(stuecke, erstes.get("type") in _ANFAENGE, stopp == "MAX_TOKENS"),
        stopp,
        verbrauch=_verbrauch(als_objekt(schluss.usage)),
        fehler=schluss.error or (None if stopp else OHNE_STOPP),
    )


def _erkennt(ereignis: dict[str, Any]) -> bool:
    return ereignis.get("type") in _ANFAENGE or {"finish_reason", "message"} <= ereignis.keys()


def _dokument(teil: Koerper) -> Any:
    """It holds a text or an object."""
    return ohne_huelle(als_objekt(teil.get("document")).get("data"))


_VERLAUF = Verlaufsform(beifelder={"tool_plan": denkfeld("tool_plan")}, dokument=_dokument)

COHERE = Schnittstelle(
    name="Cohere v2",
    erkennt=_erkennt,
    lies=_lies,
    stoppgruende={"complete": Ende.NORMAL, "tool_call": Ende.NORMAL, "timeout": Ende.ABBRUCH},
    grenze=(("max_tokens",),),
    # It is told to be strict by a field of the request.
    werkzeug=lambda funktion: {
        "type": "function",
        "function": {name: wert for name, wert in funktion.items() if name != "strict"},
    },
    verlauf=_VERLAUF,
    adressen=(Adresse("/v2/chat", neben_v1=True, anbieter="Cohere"),),
)
