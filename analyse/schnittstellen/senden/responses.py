"""Holding a conversation on Responses. The server keeps nothing, so every request is whole."""

from collections.abc import Sequence

from analyse.begriffe import Antwort
from analyse.jsonwerte import als_text
from analyse.schnittstellen.anbieter.responses import RESPONSES, uebertragbarer_zug
from analyse.schnittstellen.bausteine import als_liste, als_objekt
from analyse.schnittstellen.ereignisse import Ereignisse
from analyse.schnittstellen.schnittstelle import Koerper
from analyse.schnittstellen.senden.sendeform import Ausgefuehrt, Modellzug, Sendeform


def _aufrufe_in(zug: Modellzug) -> list[Koerper]:
    return [eintrag for eintrag in zug if eintrag.get("type") == "function_call"]


def _zug(koerper: str, antwort: Antwort) -> Modellzug:
    """A stream has its items twice, and gateways may leave either list short of some."""
    ereignisse = list(rohe := Ereignisse(koerper))
    fertige = [e.get("item") for e in ereignisse if e.get("type") == "response.output_item.done"]
    ausgaben = (als_objekt(e.get("response", e)).get("output") for e in reversed(ereignisse))
    schluss = als_liste(next(filter(None, ausgaben), None))
    gelesene = [(a.id, a.name, a.arguments) for a in antwort.aufrufe]
    ganze = [
        zug
        for zug in (list(map(als_objekt, liste)) for liste in (fertige, schluss) if liste)
        if [(a.get("call_id"), a.get("name"), a.get("arguments")) for a in _aufrufe_in(zug)]
        == gelesene
    ]
    return max(ganze, key=len) if ganze else uebertragbarer_zug(rohe)


def _mit_ergebnissen(zug: Modellzug, alle: Sequence[Ausgefuehrt]) -> list[Koerper]:
    if len(_aufrufe_in(zug)) != len(alle):
        zug = [eintrag for eintrag in zug if eintrag.get("type") == "reasoning"] + [
            {
                "type": "function_call",
                "name": a.aufruf.name,
                "arguments": als_text(a.aufruf.arguments),
            }
            for a in alle
        ]
    ergebnisse = []
    for aufruf, ausgefuehrt in zip(_aufrufe_in(zug), alle, strict=True):
        aufruf["call_id"] = aufruf.get("call_id") or ausgefuehrt.ersatzkennung
        text = ausgefuehrt.ergebnis.text
        ergebnisse.append(
            {"type": "function_call_output", "call_id": aufruf["call_id"], "output": text}
        )
    return zug + ergebnisse


SENDEFORM = Sendeform(
    schnittstelle=RESPONSES,
    pfad="/responses",
    felder={
        "temperatur": "temperature",
        "max_tokens": "max_output_tokens",
        "max_completion_tokens": "max_output_tokens",
    },
    vorgaben={"store": False},
    zug=_zug,
    mit_ergebnissen=_mit_ergebnissen,
)
