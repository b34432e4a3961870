"""A request and an answer as a framework logged them: an SDK's arguments, and its own objects."""

import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from analyse.begriffe import Antwort
from analyse.fehler import Zeilenfehler
from analyse.importe.nachbau import json_oder_text
from analyse.importe.spuren.formen import entpackt, gesagtes, in_chatform, mit_teilen, stuecke_von
from analyse.schnittstellen.bausteine import (
    Gedanke,
    Unbekanntes,
    VomAnbieter,
    als_liste,
    als_objekt,
)
from analyse.schnittstellen.lesen.anfrage import AUFTAKTFELDER, GESPRAECHSFELDER
from analyse.schnittstellen.lesen.antwort import lies_antwort
from analyse.schnittstellen.lesen.nachrichten import text_in

# A history or an answer printed as one text has lost its calls.
_GEDRUCKT = re.compile(
    r"None$|(system|developer|user|assistant): |(role|content|id)=|[A-Z]\w+\(\w+=|\[?\{'\w+': "
)
_DEFINITION = {"function", "input_schema", "parameters", "functionDeclarations"}
_NACHRICHT = {"role", "parts", "tool_calls", "additional_kwargs"}


def _ist_definition(nachricht: dict[str, Any]) -> bool:
    """Langfuse's handler for LangChain lists the tools as messages."""
    frei = nachricht.get("role") == "tool" and nachricht.keys() == {"role", "content"}
    return frei and not _DEFINITION.isdisjoint(als_objekt(nachricht["content"]))


def _in_chatform(verlauf: Iterable[dict[str, Any]]) -> list[dict[str, Any]]:
    """LangChain for JavaScript gives a result the name of its tool as a role."""
    nachrichten: list[dict[str, Any]] = []
    gerufene = set()
    for eintrag in verlauf:
        if str(eintrag.get("role")) in gerufene:
            eintrag = eintrag | {"role": "tool"}
        nachrichten += (neue := list(in_chatform(mit_teilen(eintrag))))
        gerufene |= {str(a["function"]["name"]) for n in neue for a in n.get("tool_calls", ())}
    # Entries of no known type pass for the model's.
    return nachrichten if any(n["role"] != "assistant" for n in nachrichten) else []


def anfrage_aus(eingabe: Any) -> dict[str, Any]:
    """In the form of Chat Completions. Without `messages` where their shape is unknown."""
    felder = als_objekt(eingabe := entpackt(eingabe))
    felder = felder | als_objekt(felder.get("kwargs")) | als_objekt(felder.get("config"))
    verlauf = als_liste(next((felder[f] for f in GESPRAECHSFELDER if f in felder), eingabe))
    if len(verlauf) == 1 and isinstance(text := verlauf[0], str) and not _GEDRUCKT.match(text):
        verlauf = [{"role": "user", "content": text}]
    bekannt = all(als_objekt(eintrag).keys() & {"role", "type", "parts"} for eintrag in verlauf)
    verlauf = verlauf if bekannt else []
    definitionen = [eintrag["content"] for eintrag in verlauf if _ist_definition(eintrag)]
    nachrichten = _in_chatform(eintrag for eintrag in verlauf if not _ist_definition(eintrag))
    if nachrichten and (auftakt := next(filter(None, map(felder.get, AUFTAKTFELDER)), None)):
        nachrichten.insert(0, {"role": "system", "content": text_in(auftakt)})
    return {
        "messages": nachrichten,
        "tools": felder.get("tools") or felder.get("functions") or definitionen,
        "max_tokens": felder.get("max_tokens") or felder.get("max_output_tokens"),
    }


def _aus_koerper(antwort: Antwort) -> dict[str, Any]:
    fremde = (VomAnbieter({}, aufruf) for aufruf in antwort.anbieteraufrufe)
    stuecke = [antwort.text or "", Gedanke(antwort.denken), *antwort.aufrufe, *fremde]
    return gesagtes(stuecke) | {"finish_reason": antwort.stopp}


def _stuecke(eintrag: Any) -> list[Any]:
    """Within what ADK, Gemini's SDK and OpenTelemetry's `gen_ai.choice` put around a message."""
    felder = als_objekt(eintrag)
    if "parts" in als_objekt(felder.get("content")):
        felder = felder["content"]
    elif "message" in felder and felder.keys() & {"index", "finish_reason"}:
        innen = felder["message"]
        felder = innen if isinstance(innen, dict) else mit_teilen({"role": "", "content": innen})
    elif felder.get("role") == "tool" or felder.get("finish_reason") == "tool_calls":
        # Koog has its calls there.
        felder = felder if felder.get("tool_calls") else mit_teilen(felder)
    if felder.keys() & _NACHRICHT:
        return stuecke_von(felder | {"role": "assistant"})
    return stuecke_von(felder) if felder.keys() & {"type", "toolName"} else [Unbekanntes(eintrag)]


def antwort_aus(ausgabe: Any) -> dict[str, Any]:
    """A line's fields; none if it was not logged. A body stays one if it has its tokens."""
    if isinstance(wert := entpackt(ausgabe), str | int | float):
        text = json_oder_text(wert)
        return {} if not text or _GEDRUCKT.match(text) else gesagtes([text])
    if not wert:
        return {}
    with suppress(Zeilenfehler):
        if isinstance(wert, dict) and "parts" not in als_objekt(wert.get("content")):
            antwort = lies_antwort(wert)
            ganz = antwort.verbrauch.tokens_ein or antwort.fehler
            return {"antwort": ausgabe} if ganz else _aus_koerper(antwort)
    eintraege = als_liste(als_objekt(wert).get("candidates"))[:1] or als_liste(wert)
    letzter = als_objekt(eintraege[-1])
    letzter = als_objekt(letzter.get("response_metadata")) | letzter
    stopp = letzter.get("finish_reason") or letzter.get("stop_reason") or letzter.get("error_code")
    # Gemini sends no content with a refusal or a call that it could not read.
    stumm = stopp and not letzter.keys() & {"content", "message", *_NACHRICHT}
    stuecke = [] if stumm else [stueck for eintrag in eintraege for stueck in _stuecke(eintrag)]
    return gesagtes(stuecke) | {"finish_reason": stopp}
