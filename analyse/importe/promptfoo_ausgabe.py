"""The model's answer in an `output` of promptfoo, whose providers each flatten it in their way."""

import re
from contextlib import suppress
from typing import Any

from msgspec import Struct

from analyse.begriffe import Antwort, Rohaufruf, Werkzeugergebnis
from analyse.importe.nachbau import aufrufliste, chataufruf, ergebnisfelder, json_oder_text
from analyse.jsonwerte import lade
from analyse.protokoll.format import objekt_in
from analyse.schnittstellen.bausteine import als_liste, als_objekt, ist_geflaggt
from analyse.schnittstellen.lesen.antwort import ankuendigung
from analyse.schnittstellen.lesen.nachrichten import ergebnistext, lies_nachricht

_UNGETRENNT = (
    "Some answers cannot be told from the reasoning before them, and are not judged; "
    "set showThinking: false."
)
_OHNE_AUFRUF = "promptfoo did not keep the calls of some answers, so those are not judged."
_DENKT = "Thinking: "
_BREITESTE_LUECKE = 3
# Anthropic's and Bedrock's blocks. One without a signature takes the rest, to be scanned only once.
_SIGNIERT = re.compile(
    r"(?:\A|(?<=\n\n))(?:(?:Thinking: |<thinking>\n)(?P<gedanke>.*?)"
    r"(?:(?:\n</thinking>\n)?\nSignature: \S*\s*|(?P<offen>\Z))|Redacted Thinking: \S+\s*)",
    re.DOTALL,
)
_GERUFEN = re.compile(r"Called function (\S+) with arguments: (.*)")
# These tell the parts of a message from a list that the model wrote as JSON.
_TEILARTEN = ("text", "thinking")
_TEILFELDER = ("inlineData", "executableCode", "codeExecutionResult")


class Ausgabe(Struct, frozen=True):
    """A line's fields, and what cannot be told."""

    felder: dict[str, Any]
    luecke: str = ""


class _Geteiltes(Struct, frozen=True):
    denken: str
    rest: Any  # None, if it is unknown where the reasoning ends


def _ohne_denken(text: str, anbieter: str) -> _Geteiltes:
    """Without a signature, only a blank line stands between reasoning and answer."""
    if bloecke := [fund for fund in _SIGNIERT.finditer(text) if fund["offen"] is None]:
        rest = _SIGNIERT.sub(lambda fund: "" if fund["offen"] is None else fund[0], text)
        return _Geteiltes("".join(fund["gedanke"] or "" for fund in bloecke), rest)
    if not text.startswith(_DENKT) or anbieter.startswith("anthropic"):
        return _Geteiltes("", text)
    # A server may send its reasoning in two fields, and then it stands there twice.
    erstes, _, rest = text.removeprefix(_DENKT).partition(f"\n\n{_DENKT}")
    if rest.startswith(f"{erstes}\n\n"):
        return _Geteiltes(erstes, rest[len(erstes) + 2 :])
    if not (fugen := list(re.finditer(r"\n\n+", text))):
        nur_gedacht = anbieter.startswith(("ollama", "bedrock"))
        return _Geteiltes(erstes, "") if nur_gedacht else _Geteiltes("", text)
    # A model's own line breaks there make a gap wider than any in prose or code.
    fuge, *andere = [fuge for fuge in fugen if len(fuge[0]) > _BREITESTE_LUECKE] or fugen
    if andere:
        return _Geteiltes(text.removeprefix(_DENKT), None)
    return _Geteiltes(text[len(_DENKT) : fuge.start()], text[fuge.end() :])


def _aufruf(wert: Any) -> dict[str, Any] | None:
    """As Chat Completions has it, from the shape of any interface, or from a line of text."""
    if isinstance(wert, str) and (gerufen := _GERUFEN.fullmatch(wert)):
        return chataufruf(None, gerufen[1], gerufen[2])
    teil = objekt_in(wert) if isinstance(wert, str) else als_objekt(wert)
    if isinstance(funktion := teil.get("function", teil.get("functionCall")), dict):
        argumente = funktion.get("arguments", funktion.get("args"))
        return chataufruf(teil.get("id"), funktion.get("name"), argumente)
    if teil.get("type") in ("tool_use", "function_call"):
        argumente = teil.get("input", teil.get("arguments"))
        return chataufruf(teil.get("call_id", teil.get("id")), teil.get("name"), argumente)
    return (
        teil if teil.get("type") == "custom" and "name" in als_objekt(teil.get("custom")) else None
    )


def _ist_teil(wert: Any) -> bool:
    teil = als_objekt(wert)
    return teil.get("type") in _TEILARTEN or not teil.keys().isdisjoint(_TEILFELDER)


def _nachricht(ausgabe: Any) -> dict[str, Any]:
    """The output is text, JSON, calls, parts, or the whole message where it has words and calls."""
    if (objekt := als_objekt(ausgabe)).get("tool_calls") or objekt.get("function_call"):
        return objekt
    if objekt.keys() == {"name", "arguments"} and isinstance(objekt["arguments"], str):
        return {"function_call": objekt}
    teile = ausgabe.split("\n") if isinstance(ausgabe, str) else als_liste(ausgabe)
    aufrufe = list(map(_aufruf, teile))
    if not (any(aufrufe) or (isinstance(ausgabe, list) and any(map(_ist_teil, teile)))):
        return {"content": json_oder_text(ausgabe)}
    rest = [teil for teil, aufruf in zip(teile, aufrufe, strict=True) if not aufruf]
    inhalt = "\n".join(rest).strip() if isinstance(ausgabe, str) else rest
    return {"content": inhalt, "tool_calls": list(filter(None, aufrufe))}


def lies_ausgabe(antwort: dict[str, Any], anbieter: str | None) -> Ausgabe:
    """`anbieter` is the provider's id, if that may have put reasoning into the text."""
    if (ausgabe := antwort.get("output")) is None:
        return Ausgabe({"ohne_inhalt": True})
    geteilt = _Geteiltes("", ausgabe)
    if anbieter and isinstance(ausgabe, str):
        geteilt = _ohne_denken(ausgabe, anbieter)
    if geteilt.rest is None:
        return Ausgabe({"ohne_inhalt": True, "denken": geteilt.denken}, _UNGETRENNT)
    ausgabe, angekuendigt = geteilt.rest, ankuendigung(Antwort(stopp=antwort.get("finishReason")))
    with suppress(ValueError):
        ausgabe = lade(ausgabe) if angekuendigt and isinstance(ausgabe, str) else ausgabe
    nachricht = lies_nachricht(_nachricht(ausgabe) | {"role": "assistant"}, streng=True)
    # Calls that promptfoo ran itself. Their results may stand in place of the model's words.
    gelaufene = als_liste(als_objekt(antwort.get("metadata")).get("toolCalls"))
    gelaufene = [] if nachricht.aufrufe else [a for a in gelaufene if "input" in als_objekt(a)]
    aufrufe = [
        *nachricht.aufrufe,
        *(Rohaufruf(a["name"], a["input"], a.get("id")) for a in gelaufene),
    ]
    if angekuendigt and not aufrufe:
        return Ausgabe({"ohne_inhalt": True}, _OHNE_AUFRUF)
    ergebnisse = [
        Werkzeugergebnis(ergebnistext(a.get("output")), gescheitert=ist_geflaggt(a))
        for a in gelaufene
    ]
    felder = {
        "roh_inhalt": "" if gelaufene and angekuendigt else nachricht.text,
        "denken": geteilt.denken or nachricht.denken or None,
        "aufrufe": aufrufliste(aufrufe),
    }
    return Ausgabe(felder | ergebnisfelder(ergebnisse))
