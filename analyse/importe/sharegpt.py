"""ShareGPT's records and LLaMA-Factory's typed parts: transcripts with their words in `value`."""

import re
from typing import Any

from analyse.importe.nachbau import chataufruf, json_oder_text
from analyse.jsonwerte import lade_strikt
from analyse.protokoll.aufrufe import rohaufruf
from analyse.schnittstellen.bausteine import als_liste, als_objekt

_FELDER = ("conversations", "conversation")
_RUFT = ("function_call", "function-call", "tool_call")
_ROLLEN = {
    "human": "user",
    **dict.fromkeys(("gpt", "chatgpt", "bing", "bard", "bot", *_RUFT), "assistant"),
    **dict.fromkeys(("observation", "function_response", "function-response"), "tool"),
    "tool_response": "tool",
}
_DENKEN = re.compile(r"\s*<think>(.*?)</think>", re.DOTALL)
_NAME = re.compile(r'"name"\s*:\s*"([^"]*)"')


def _feld(satz: dict[str, Any]) -> str | None:
    return next((name for name in satz if name.strip().lower() in _FELDER), None)


def erkennt(satz: dict[str, Any]) -> bool:
    eintraege = satz[name] if (name := _feld(satz)) else None
    return isinstance(eintraege, list) or str(eintraege)[:1] == "["


def _aufrufe(wert: Any) -> list[dict[str, Any]]:
    """A text that holds no call is still an attempt at one, and as unreadable."""
    try:
        gelesen = als_liste(lade_strikt(wert) if isinstance(wert, str) else wert)
    except ValueError:
        return [chataufruf(None, name[1] if (name := _NAME.search(wert)) else None, wert)]
    rohe = [rohaufruf(als_objekt(aufruf)) for aufruf in gelesen or [None]]
    return [chataufruf(None, roh.name, roh.arguments if roh.name else wert) for roh in rohe]


def _mit_rolle(eintrag: dict[str, Any]) -> dict[str, Any]:
    sprecher = str(eintrag.get("role") or eintrag.get("from")).strip().lower()
    if sprecher not in _ROLLEN and "value" not in eintrag and "from" not in eintrag:
        return eintrag
    nachricht = {name: wert for name, wert in eintrag.items() if name not in ("from", "value")}
    nachricht["role"] = _ROLLEN.get(sprecher, sprecher)
    inhalt = eintrag.get("value", eintrag.get("content"))
    if sprecher not in _RUFT:
        return nachricht | {"content": inhalt} if "value" in eintrag else nachricht
    if isinstance(inhalt, str) and (denken := _DENKEN.match(inhalt)):
        nachricht["reasoning_content"], inhalt = denken[1].strip(), inhalt[denken.end() :]
    if isinstance(inhalt, str) and "<tool_call>" in inhalt:
        return nachricht | {"content": inhalt}
    return nachricht | {"content": "", "tool_calls": _aufrufe(inhalt)}


def als_transkript(satz: dict[str, Any]) -> dict[str, Any]:
    name = _feld(satz)
    return {"messages" if feld == name else feld: wert for feld, wert in satz.items()}


def _mit_inhalt(nachricht: dict[str, Any]) -> dict[str, Any]:
    teile = nachricht.get("content")
    if not (isinstance(teile, list) and any("value" in als_objekt(teil) for teil in teile)):
        return nachricht
    inhalt, gedanken, aufrufe = [], [], []
    for teil in teile:
        art = teil.get("type") if "value" in als_objekt(teil) else None
        if art == "tool_call":
            aufrufe += _aufrufe(teil["value"])
        elif art == "reasoning":
            gedanken.append(teil["value"])
        elif art == "text":
            inhalt.append({"type": "text", "text": json_oder_text(teil["value"])})
        else:
            inhalt.append(teil)
    beifelder = {"reasoning_content": "".join(gedanken), "tool_calls": aufrufe}
    return nachricht | {"content": inhalt} | {n: wert for n, wert in beifelder.items() if wert}


def in_chatform(eintrag: Any) -> Any:
    """A message of any other form stays as it is."""
    return _mit_inhalt(_mit_rolle(eintrag)) if isinstance(eintrag, dict) else eintrag
