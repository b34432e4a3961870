"""What one of Langfuse's observations says of a request or of a tool's run."""

import re
from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from analyse.begriffe import Rohaufruf, Verbrauch
from analyse.importe.funde import Fremdantwort
from analyse.importe.nachbau import Werkzeuglauf, chataufruf, json_oder_text, verbrauchsfelder
from analyse.importe.spuren import genai, konventionen, openinference, openllmetry
from analyse.importe.spuren.formen import OhneInhalt, entpackt, gesagtes
from analyse.importe.spuren.rohdaten import anfrage_aus, antwort_aus
from analyse.importe.spuren.span import Rohspan
from analyse.protokoll.aufrufe import gespeicherte_aufrufe
from analyse.schnittstellen.bausteine import als_liste, als_objekt, ist_geflaggt
from analyse.schnittstellen.lesen.antwort import lies_antwort
from analyse.schnittstellen.lesen.nachrichten import ergebnistext
from analyse.schnittstellen.verbrauch import geschaetzte_kosten, tokens, verbrauch_aus

_EINSCHALTEN = "a tracer that gives Langfuse the messages, and export `input` and `output`"
# The histories of Claude's Agent SDK and of BeeAI end in the model's words, which are no prefill.
_AM_STUECK = re.compile(r"claude\.assistant\.turn|backend\.[\w.]+\.start-\d+")
_EINSTELLUNGEN = {name: name for name in ("temperature", "top_p", "max_tokens")} | dict.fromkeys(
    ("maxTokens", "max_completion_tokens", "max_output_tokens"), "max_tokens"
)


def _verbrauch(eintrag: dict[str, Any]) -> Verbrauch:
    """Details are counted beside `input` and `output`, unless the total shows that they are not."""
    zahlen = als_objekt(entpackt(eintrag.get("usageDetails") or eintrag.get("usage")))
    zahlen = zahlen or {name: eintrag.get(f"{name}Usage") for name in ("input", "output")}

    def summe(*worte: str) -> int | None:
        return tokens(zahlen, "", *(n for n in zahlen if any(wort in n for wort in worte)))

    ein, aus, gesamt = (tokens(zahlen, name) for name in ("input", "output", "total"))
    if ein is None or gesamt != ein + (aus or 0):
        ein, aus = summe("input", "prompt_tokens"), summe("output", "completion_tokens")
    kosten = als_objekt(entpackt(eintrag.get("costDetails"))).get("total")
    return verbrauch_aus(
        ein,
        aus,
        cache=summe("cache_read", "cached"),
        geschrieben=summe("cache_creation", "cache_write"),
        denken=summe("reasoning"),
        kosten=geschaetzte_kosten(
            kosten or eintrag.get("totalCost") or eintrag.get("calculatedTotalCost")
        ),
    )


def _werkzeuge(attribute: dict[str, Any], ausgabe: Any) -> Any:
    """Where the input does not have them. Vercel's are each a JSON text."""
    von_pydantic = als_objekt(entpackt(attribute.get("model_request_parameters")))
    return (
        als_objekt(ausgabe).get("tools")
        or list(map(entpackt, als_liste(entpackt(attribute.get("ai.prompt.tools")))))
        or [*von_pydantic.get("function_tools", ()), *von_pydantic.get("output_tools", ())]
        or openinference.werkzeuge(attribute)
        or openllmetry.werkzeuge(attribute)
    )


def ist_ohne_verlauf(eintrag: dict[str, Any]) -> bool:
    """This is all that LangSmith's tracer for Claude's Agent SDK keeps of a later request."""
    return eintrag.get("input") in ({"content": "role"}, '{"content":"role"}')


def aufrufe_in(antwort: Fremdantwort) -> Sequence[Rohaufruf]:
    if koerper := antwort.werte.get("antwort"):
        return lies_antwort(koerper).aufrufe
    return gespeicherte_aufrufe(antwort.werte.get("aufrufe"))


def _ergaenzt(verlauf: list[Any] | None, davor: Fremdantwort | None) -> list[Any]:
    """With the answer before it, where a tracer has left out the model's calls or all history."""
    if not davor or "anfrage" not in davor.werte:
        return verlauf or []
    bisher, neue = davor.werte["anfrage"]["messages"], []
    if verlauf is not None:
        ohne_aufrufe = [nachricht for nachricht in bisher if not nachricht.get("tool_calls")]
        alte, neue = verlauf[: len(ohne_aufrufe)], verlauf[len(ohne_aufrufe) :]
        if alte != ohne_aufrufe or {nachricht["role"] for nachricht in neue} != {"tool"}:
            return verlauf
    aufrufe = [chataufruf(a.id, a.name, a.arguments) for a in aufrufe_in(davor)]
    gesagt = {"role": "assistant", "content": davor.werte.get("roh_inhalt"), "tool_calls": aufrufe}
    return [*bisher, gesagt, *neue]


def lies(span: Rohspan, eintrag: dict[str, Any], davor: Fremdantwort | None) -> Fremdantwort:
    """Some attributes of the span that it was made from are still there."""
    attribute, roh = span.attribute, eintrag.get("output")
    try:
        anfrage, ausgabe = anfrage_aus(eintrag.get("input")), antwort_aus(roh)
    except OhneInhalt:
        anfrage, ausgabe = {}, {}
    verlauf = anfrage.get("messages") or openinference.verlauf(attribute, {})
    anfrage["messages"] = _ergaenzt(None if ist_ohne_verlauf(eintrag) else verlauf, davor)
    anfrage["tools"] = anfrage.get("tools") or _werkzeuge(attribute, entpackt(roh))
    if not (ausgabe.get("aufrufe") or "antwort" in ausgabe):
        ausgabe = (
            flache | {"finish_reason": ausgabe.get("finish_reason")}
            if (flache := openinference.flache_ausgabe(attribute))
            else ausgabe
        )
    # Any other JSON that Vercel logs is the model's own.
    if "ai.operationId" in attribute and "ohne_inhalt" in ausgabe and "toolName" not in str(roh):
        ausgabe = gesagtes([json_oder_text(roh)])
    einstellungen = als_objekt(entpackt(eintrag.get("modelParameters")))
    for name, ziel in _EINSTELLUNGEN.items():
        if isinstance(wert := einstellungen.get(name), int | float) and wert >= 0:
            anfrage[ziel] = wert
    anfrage["model"] = modell = eintrag.get("model") or eintrag.get("providedModelName")
    stopp = einstellungen.get("finishReason") or attribute.get("llm.finish_reason")
    if stopp := attribute.get("ai.response.finishReason") or stopp:
        attribute["gen_ai.response.finish_reasons"] = stopp
    # Langfuse has made texts of their numbers.
    eigene = {n: w for n, w in attribute.items() if not n.startswith("gen_ai.request.")}
    antwort = genai.austausch(
        replace(span, attribute=eigene), anfrage, ausgabe, "langfuse", _EINSCHALTEN
    )
    antwort.werte |= verbrauchsfelder(_verbrauch(eintrag)) | {"modell": modell}
    if _AM_STUECK.fullmatch(span.name):
        agent = span.eltern if span.name.startswith("claude") else None
        antwort.werte["umfeld"] = {"faden": str(agent or span.spur)}
    return antwort


def werkzeuglauf(span: Rohspan, eintrag: dict[str, Any], namen: set[str]) -> Werkzeuglauf | None:
    """Before Langfuse had the type TOOL, only its name told a tool's span."""
    bekannt = konventionen.werkzeuglauf(span.attribute) or Werkzeuglauf(None, None, None, None)
    benannt = eintrag["type"] == "SPAN" and span.name in namen
    if not (eintrag["type"] == "TOOL" or bekannt.werkzeug or benannt):
        return None
    argumente, ergebnis = entpackt(eintrag.get("input")), eintrag.get("output")
    if als_objekt(argumente).keys() == {"input"} and isinstance(argumente["input"], dict):
        argumente = argumente["input"]
    nachricht = als_objekt(entpackt(ergebnis))
    if "tool_call_id" in nachricht or isinstance(nachricht.get("content"), list):
        ergebnis = ergebnistext(nachricht.get("content"))
    return Werkzeuglauf(
        bekannt.aufruf or span.attribute.get("ai.toolCall.id") or nachricht.get("tool_call_id"),
        bekannt.werkzeug or span.name,
        bekannt.argumente or argumente,
        bekannt.ergebnis or ergebnis,
        bekannt.gescheitert or ist_geflaggt(nachricht),
    )
