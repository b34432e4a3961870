"""Google's ADK: a request and its answer as the JSON of ADK's own objects."""

from typing import Any

from analyse.importe.funde import Fremdantwort
from analyse.importe.nachbau import Werkzeuglauf
from analyse.importe.spuren import genai
from analyse.importe.spuren.rohdaten import anfrage_aus, antwort_aus
from analyse.importe.spuren.span import Rohspan
from analyse.protokoll.format import objekt_in
from analyse.schnittstellen.bausteine import als_objekt, ist_geflaggt

_ANFRAGE, _ANTWORT = "gcp.vertex.agent.llm_request", "gcp.vertex.agent.llm_response"
_ERGEBNIS = "gcp.vertex.agent.tool_response"
_EINSCHALTEN = "ADK_CAPTURE_MESSAGE_CONTENT_IN_SPANS=true"


def ist_modellspan(span: Rohspan) -> bool:
    """A tool's span has the same attributes, empty. A request that failed has none."""
    if _ANFRAGE in span.attribute:
        return _ERGEBNIS not in span.attribute and "gen_ai.tool.name" not in span.attribute
    return span.name == "call_llm" and span.fehler is not None


def werkzeuglauf(attribute: dict[str, Any]) -> Werkzeuglauf | None:
    if _ERGEBNIS not in attribute:
        return None
    ergebnis = als_objekt(attribute[_ERGEBNIS]) or objekt_in(str(attribute[_ERGEBNIS]))
    return Werkzeuglauf(
        attribute.get("gen_ai.tool.call.id"),
        attribute.get("gen_ai.tool.name"),
        attribute.get("gcp.vertex.agent.tool_call_args"),
        attribute[_ERGEBNIS],
        ist_geflaggt(ergebnis) or bool(ergebnis.get("error")),
    )


def lies(span: Rohspan) -> Fremdantwort:
    antwort = genai.gelesen(span.attribute, _ANTWORT)
    ausgabe = {} if antwort and antwort.get("partial") else antwort_aus(antwort)
    if ausgabe:
        # The span lasts while the answer's calls run, and fails with them.
        span.fehler = None
    anfrage = anfrage_aus(genai.gelesen(span.attribute, _ANFRAGE))
    return genai.austausch(span, anfrage, ausgabe, "adk", _EINSCHALTEN)
