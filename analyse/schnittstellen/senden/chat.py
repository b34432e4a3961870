"""Holding a conversation on Chat Completions.

A stream's deltas are joined into the message that a plain answer would have held.
"""

from collections.abc import Sequence
from typing import Any

from analyse.begriffe import Antwort, Aufruf, Rohaufruf
from analyse.jsonwerte import als_text
from analyse.schnittstellen.anbieter.chat import CHAT, CHATPFAD
from analyse.schnittstellen.aufrufstuecke import stuecke_je_aufruf
from analyse.schnittstellen.ereignisse import Ereignisse
from analyse.schnittstellen.schnittstelle import Koerper, verbinde
from analyse.schnittstellen.senden.sendeform import Ausgefuehrt, Modellzug, Sendeform

_TEXTFELDER = {"content", "refusal", "reasoning", "reasoning_content", "arguments", "input"}
_TEXTFELDER |= {"text", "thinking", "summary"}
_KENNFELDER = ("role", "id", "type", "format")
_GESTUECKELTE_BLOECKE = ("text", "thinking", "reasoning.text", "reasoning.summary")


def _setzt_fort(davor: Any, block: Any) -> bool:
    if not (isinstance(davor, dict) and isinstance(block, dict)):
        return False
    # A signature closes the text that it signs.
    if davor.get("signature") and any(map(block.get, _TEXTFELDER)):
        return False
    return block.get("type") in _GESTUECKELTE_BLOECKE and all(
        davor.get(feld) == block[feld] or davor.get(feld) is None
        for feld in ("type", "index", "id")
        if block.get(feld) is not None
    )


def _vereine_bloecke(stuecke: list[Any]) -> list[Any]:
    gruppen: list[list[Any]] = []
    for stueck in filter(None, stuecke):
        # Mistral thinks in blocks and then goes on in plain text.
        for block in stueck if isinstance(stueck, list) else [{"type": "text", "text": stueck}]:
            if not (gruppen and _setzt_fort(gruppen[-1][-1], block)):
                gruppen.append([])
            gruppen[-1].append(block)
    return [_vereine(gruppe) for gruppe in gruppen]


def _vereine(stuecke: list[Any], feld: str = "") -> Any:
    """One value from what successive deltas said about it."""
    if len(stuecke := [stueck for stueck in stuecke if stueck is not None]) < 2:
        return stuecke[0] if stuecke else None
    if all(isinstance(stueck, dict) for stueck in stuecke):
        namen = dict.fromkeys(name for stueck in stuecke for name in stueck)
        return {name: _vereine([stueck.get(name) for stueck in stuecke], name) for name in namen}
    if any(isinstance(stueck, list) for stueck in stuecke):
        return _vereine_bloecke(stuecke)
    if feld not in _KENNFELDER and all(isinstance(stueck, str) for stueck in stuecke):
        # An unknown field that every delta repeats is a label, not a text in pieces.
        return verbinde(stuecke if feld in _TEXTFELDER or len(set(stuecke)) > 1 else stuecke[:1])
    return next(filter(None, reversed(stuecke)), stuecke[-1])


def _aufrufe_in(nachricht: Koerper) -> list[dict[str, Any]]:
    alte_form = nachricht.get("function_call")
    return nachricht.get("tool_calls") or ([{"function": alte_form}] if alte_form else [])


def _ohne_aufrufe(zug: Koerper) -> Koerper:
    return {n: wert for n, wert in zug.items() if n not in ("tool_calls", "function_call")}


def _erste_wahlen(koerper: str) -> list[dict[str, Any]]:
    alle = (ereignis.get("choices") or () for ereignis in Ereignisse(koerper))
    return [w for wahlen in alle for w in [w for w in wahlen if not int(w.get("index") or 0)][:1]]


def _nachrichten_in(wahl: dict[str, Any]) -> list[Koerper]:
    if wahl.get("delta") is not None:
        return [wahl["delta"]]
    return wahl.get("messages") or [wahl.get("message") or {}]


def _aus_deltas(stuecke: list[dict[str, Any]], gelesen: Rohaufruf) -> dict[str, Any]:
    """Name, id and arguments are as the reader has sorted them out."""
    aufruf = {name: wert for name, wert in _vereine(stuecke).items() if name != "index"}
    if any((aufruf.get("function") or {}).values()):
        aufruf["function"] |= {"name": gelesen.name, "arguments": gelesen.arguments}
    else:
        aufruf["custom"]["name"] = gelesen.name
    return aufruf | ({"id": gelesen.id} if gelesen.id else {})


def _zug(koerper: str, antwort: Antwort) -> Modellzug:
    """`antwort` is what was read from `koerper`. Its calls and the turn's correspond one to one."""
    wahlen = _erste_wahlen(koerper)
    strom = any(wahl.get("delta") is not None for wahl in wahlen)
    alle = [nachricht for wahl in wahlen for nachricht in _nachrichten_in(wahl)]
    stuecke = [nachricht for nachricht in alle if not nachricht.get("tool_call_id")]
    erledigte = [n["tool_call_id"] for n in alle if n.get("tool_call_id")]
    gruppen = stuecke_je_aufruf([a for stueck in stuecke for a in _aufrufe_in(stueck)], strom)
    gruppen = [gruppe for gruppe in gruppen if gruppe[0].get("id") not in erledigte]
    aufrufe = [gruppe[0] for gruppe in gruppen]
    if strom:
        aufrufe = [_aus_deltas(*paar) for paar in zip(gruppen, antwort.aufrufe, strict=True)]
    zug = {"role": "assistant", "content": None} | (
        _vereine([_ohne_aufrufe(stueck) for stueck in stuecke]) or {}
    )
    zug["role"] = zug["role"] or "assistant"
    # Servers refuse an empty list of calls, and a turn with neither calls nor content.
    if aufrufe:
        return [zug | {"tool_calls": [a | {"type": a.get("type") or "function"} for a in aufrufe]}]
    return [zug | {"content": zug["content"] or antwort.text}]


def _nativ(aufruf: Aufruf) -> Koerper:
    funktion = {"name": aufruf.name, "arguments": als_text(aufruf.arguments)}
    return {"id": None, "type": "function", "function": funktion}


def _mit_ergebnissen(zug: Modellzug, alle: Sequence[Ausgefuehrt]) -> list[Koerper]:
    nachricht, ergebnisse = zug[0], []
    if "tool_calls" not in nachricht:
        nachricht |= {"content": "", "tool_calls": [_nativ(a.aufruf) for a in alle]}
    for aufruf, ausgefuehrt in zip(nachricht["tool_calls"], alle, strict=True):
        aufruf["id"] = aufruf.get("id") or ausgefuehrt.ersatzkennung
        text = ausgefuehrt.ergebnis.text
        ergebnisse.append({"role": "tool", "tool_call_id": aufruf["id"], "content": text})
    return [nachricht, *ergebnisse]


SENDEFORM = Sendeform(
    schnittstelle=CHAT,
    pfad=CHATPFAD,
    felder={
        "temperatur": "temperature",
        "seed": "seed",
        "max_tokens": "max_tokens",
        "max_completion_tokens": "max_completion_tokens",
    },
    im_strom={"stream_options": {"include_usage": True}},
    zug=_zug,
    mit_ergebnissen=_mit_ergebnissen,
)
