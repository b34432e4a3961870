"""Messages in the shapes of frameworks and tracers. What an interface knows is left to it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from analyse.begriffe import Rohaufruf, Rolle
from analyse.fehler import Zeilenfehler
from analyse.importe.funde import FORMFEHLER
from analyse.importe.nachbau import chataufruf, chatergebnis, json_oder_text
from analyse.jsonwerte import lade
from analyse.schnittstellen.bausteine import (
    Gedanke,
    Medium,
    Rueckgabe,
    Unbekanntes,
    VomAnbieter,
    als_kennung,
    als_liste,
    als_objekt,
    ist_geflaggt,
)
from analyse.schnittstellen.lesen.bauplan import rolle_von, stuecke_in
from analyse.schnittstellen.lesen.nachrichten import ergebnistext, text_in

_ROLLEN = {
    **dict.fromkeys(("ai", "AIMessageChunk", "model"), "assistant"),
    "human": "user",
    "system": "system",
    "tool": "tool",
}
_TEILFELDER = {"type", "text", "toolUse", "toolResult", "reasoningContent"}
_AUFRUFLISTE = re.compile("(?:invalid_)?tool_?calls", re.IGNORECASE)
_BEIWERK = ("role", "type", "id", "name", "index", "finish_reason")
_DENKEN = ("reasoning", "thinking", "Microsoft.Extensions.AI.TextReasoningContent")


class OhneInhalt(Zeilenfehler):
    """A message is there only as its outline."""


def entpackt(wert: Any) -> Any:
    """An object or a list, where a text holds one."""
    try:
        return lade(wert) if isinstance(wert, str) and wert.lstrip()[:1] in ("{", "[") else wert
    except ValueError:
        return wert


def nummerierte(attribute: dict[str, Any], name: str) -> list[dict[str, Any]]:
    """From `name.0.a`, `name.0.b`, `name.1.a` to a list of objects."""
    eintraege: dict[int, dict[str, Any]] = {}
    for lang, wert in attribute.items():
        if lang.startswith(f"{name}."):
            nummer, _, rest = lang[len(name) + 1 :].partition(".")
            if nummer.isdecimal():
                eintraege.setdefault(int(nummer), {})[rest] = wert
    return [eintraege[nummer] for nummer in sorted(eintraege)]


def _vercel(teil: dict[str, Any]) -> Any:
    kennung, name = als_kennung(teil.get("toolCallId")), teil["toolName"]
    if teil.get("type", "tool-call") == "tool-call":
        aufruf = Rohaufruf(name, teil.get("input", teil.get("args")), kennung)
        return VomAnbieter(teil, aufruf) if teil.get("providerExecuted") else aufruf
    if teil["type"] != "tool-result":
        return Unbekanntes(teil)
    huelle = als_objekt(inhalt := teil.get("output", teil.get("result")))
    gescheitert = ist_geflaggt(teil) or str(huelle.get("type")).startswith("error")
    inhalt = huelle.get("value", inhalt) if "output" in teil else inhalt
    return Rueckgabe(teil, inhalt, kennung, name, gescheitert)


def _teil(teil: Any) -> list[Any]:
    """OpenTelemetry's and Vercel's parts, and else those of the interfaces."""
    if not isinstance(teil, dict):
        return [teil if isinstance(teil, str) else Unbekanntes(teil)]
    if (art := teil.get("type")) == "text":
        if len(teil) == 1:
            raise OhneInhalt("a part of the type text has no words")
        worte = teil.get("content", teil.get("text"))
        return [worte if isinstance(worte, str) else Unbekanntes(teil)]
    if art in ("tool_call", "server_tool_call"):
        argumente = teil.get("arguments", teil.get("args", teil.get("server_tool_call")))
        aufruf = Rohaufruf(teil["name"], argumente, als_kennung(teil.get("id")))
        return [VomAnbieter(teil, aufruf) if teil.get("builtin") or art != "tool_call" else aufruf]
    if art in ("tool_call_response", "server_tool_call_response"):
        if teil.get("builtin") or art != "tool_call_response":
            return [VomAnbieter(teil, ergebnis=teil)]
        inhalt = json_oder_text(teil.get("response", teil.get("result")))
        return [Rueckgabe(teil, inhalt, als_kennung(teil.get("id")), None, ist_geflaggt(teil))]
    if art in _DENKEN and teil.get("content"):
        return [Gedanke(teil["content"])]
    if "toolName" in teil:
        return [_vercel(teil)]
    stuecke = _aufrufe([teil]) if art == "function" else stuecke_in(teil)
    bekannt = stuecke or art == "redacted_thinking"
    return stuecke if bekannt and Unbekanntes not in map(type, stuecke) else [Unbekanntes(teil)]


def _aufrufe(eintraege: list[Any]) -> list[Any]:
    return [
        stueck
        for eintrag in eintraege
        for stueck in (
            _teil(eintrag)
            if "toolName" in eintrag or "input" in eintrag
            else stuecke_in({"role": "assistant", "tool_calls": [eintrag]})
        )
    ]


def _aufrufe_daneben(nachricht: dict[str, Any]) -> list[Any]:
    """LangChain has them as they came, and again as it read or failed to read them."""
    rohe = als_objekt(nachricht.get("additional_kwargs"))
    gelesene = [
        aufruf
        for feld in sorted(filter(_AUFRUFLISTE.fullmatch, nachricht), reverse=True)
        for aufruf in als_liste(entpackt(nachricht[feld]) or None)
    ]
    alter = als_objekt(nachricht.get("function_call") or rohe.get("function_call"))
    return _aufrufe(rohe.get("tool_calls") or gelesene or ([alter] if any(alter.values()) else []))


def mit_teilen(nachricht: dict[str, Any]) -> dict[str, Any]:
    """Flat attributes have parts as their JSON text. Not for an answer, whose words stay words."""
    inhalt = nachricht.get("content")
    if isinstance(inhalt, str) and inhalt.startswith("[{") and not nachricht.get("tool_call_id"):
        teile = als_liste(entpackt(inhalt))
        if all(als_objekt(teil).keys() & _TEILFELDER for teil in teile):
            with suppress(*FORMFEHLER):
                if any(not isinstance(s, Unbekanntes) for teil in teile for s in _teil(teil)):
                    return nachricht | {"content": teile}
    return nachricht


def _teile_in(inhalt: Any) -> list[Any]:
    """Langfuse unpacks any text that is JSON, such as a structured answer."""
    if inhalt is None or isinstance(inhalt, list) or "type" in als_objekt(inhalt):
        return als_liste(inhalt)
    return [json_oder_text(inhalt)]


def _rolle(nachricht: dict[str, Any]) -> Any:
    rolle = nachricht.get("role") or _ROLLEN.get(str(nachricht.get("type")))
    return "tool" if nachricht.get("tool_call_id") else _ROLLEN.get(rolle or "", rolle)


def _hat_anderes(nachricht: dict[str, Any]) -> bool:
    """Whether one that seems empty has parts or words in a field that we do not know."""
    ohne_inhalt = nachricht.keys().isdisjoint(("content", "parts"))
    return any(
        isinstance(wert, list) or (ohne_inhalt and name not in _BEIWERK)
        for name, wert in nachricht.items()
        if wert and name not in ("content", "parts")
    )


def stuecke_von(nachricht: dict[str, Any]) -> list[Any]:
    """Words, calls and `bausteine`, of a message or of an item that stands for one."""
    if not (rolle := _rolle(nachricht)):
        return _teil(nachricht)
    inhalt = nachricht.get("content")
    teile = als_liste(nachricht["parts"]) if "parts" in nachricht else _teile_in(inhalt)
    if rolle in ("tool", "function") and "parts" not in nachricht:
        kennung = nachricht.get("tool_call_id") or nachricht.get("id")
        # Koog's calls, and the results of Vercel and Strands, are parts of such a message.
        stuecke = [] if kennung else [s for teil in teile for s in _teil(teil)]
        if any(isinstance(s, Rueckgabe) or getattr(s, "id", None) for s in stuecke):
            return stuecke
        return [Rueckgabe(nachricht, inhalt, als_kennung(kennung), None, ist_geflaggt(nachricht))]
    stuecke = [stueck for teil in teile for stueck in _teil(teil)]
    if len(nachricht) > 2 or not teile:
        daneben = _aufrufe_daneben(nachricht)
        doppelte = {getattr(aufruf, "id", None) for aufruf in daneben}
        stuecke = [s for s in stuecke if not (isinstance(s, Rohaufruf) and s.id in doppelte)]
        gedanke, absage = nachricht.get("reasoning_content"), nachricht.get("refusal")
        stuecke += [*daneben, *([Gedanke(gedanke)] if gedanke else ())]
        stuecke += [str(absage)] if absage and not inhalt else ()
    return stuecke if any(stuecke) or not _hat_anderes(nachricht) else [Unbekanntes(nachricht)]


def _als_teil(stueck: Any) -> Any:
    """What is unknown stays, as a medium does: it tells questions apart, and is no words."""
    if isinstance(stueck, VomAnbieter) and (aufruf := stueck.aufruf):
        return {"type": "server_tool_use", "name": aufruf.name, "input": aufruf.arguments}
    if isinstance(stueck, VomAnbieter):
        return {"type": "server_tool_result", "content": stueck.ergebnis}
    return stueck.roh if isinstance(stueck, Medium) else {"source": getattr(stueck, "roh", None)}


def in_chatform(nachricht: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """A tool's result is a message of its own, whichever role carried it."""
    texte, gedanken, aufrufe, andere = [], [], [], []
    for stueck in (stuecke := stuecke_von(nachricht)):
        if isinstance(stueck, str):
            texte.append(stueck)
        elif isinstance(stueck, Rohaufruf):
            aufrufe.append(chataufruf(stueck.id, stueck.name, stueck.arguments))
        elif isinstance(stueck, Rueckgabe):
            yield chatergebnis(stueck.kennung, ergebnistext(stueck.inhalt), stueck.gescheitert)
        elif isinstance(stueck, Gedanke):
            gedanken.append(text_in(stueck.inhalt))
        else:
            andere.append(_als_teil(stueck))
    if texte or aufrufe or gedanken or andere or not stuecke:
        text, sonst = (
            "".join(texte),
            "user" if rolle_von(nachricht) is Rolle.NUTZER else "assistant",
        )
        neue: dict[str, Any] = {
            "role": "assistant" if aufrufe else _rolle(nachricht) or sonst,
            "content": [{"type": "text", "text": text}, *andere] if andere else text,
        }
        if gedanken:
            neue["reasoning_content"] = "".join(gedanken)
        yield neue | {"tool_calls": aufrufe} if aufrufe else neue


def _als_feld(aufruf: Rohaufruf) -> dict[str, Any]:
    argumente = json_oder_text({} if aufruf.arguments is None else aufruf.arguments)
    return {"name": aufruf.name, "arguments": argumente, "id": aufruf.id}


def gesagtes(stuecke: list[Any]) -> dict[str, Any]:
    """A line's fields for an answer. With a part that is unknown or emptied, it is not judged."""
    alle = (stueck for stueck in stuecke if isinstance(stueck, Rohaufruf))
    aufrufe = [aufruf for aufruf in alle if aufruf.name or aufruf.arguments not in (None, "", "{}")]
    bekannte = [s for s in stuecke if isinstance(s, str | Gedanke | VomAnbieter)]
    fremde = [s.aufruf for s in stuecke if isinstance(s, VomAnbieter) and s.aufruf]
    felder = {
        "roh_inhalt": "".join(s for s in stuecke if isinstance(s, str)),
        "denken": "".join(text_in(s.inhalt) for s in stuecke if isinstance(s, Gedanke)) or None,
        "aufrufe": list(map(_als_feld, aufrufe)),
        "anbieteraufrufe": list(map(_als_feld, fremde)) or None,
    }
    return felder if len(aufrufe) + len(bekannte) == len(stuecke) else lueckenhaft(felder)


def lueckenhaft(felder: dict[str, Any]) -> dict[str, Any]:
    """What is known of an answer that had more. Nothing must not pass for an empty answer."""
    leer = not (felder.get("roh_inhalt") or felder.get("aufrufe"))
    return felder | {"ohne_inhalt": True} | ({"roh_inhalt": None, "aufrufe": None} if leer else {})
