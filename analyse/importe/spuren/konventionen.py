"""The one way from spans to finds, by whichever convention each of them keeps to."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from msgspec import convert

from analyse.importe.funde import FORMFEHLER, Fremdfund, Haelfte, je_eintrag, schaden_durch
from analyse.importe.nachbau import Werkzeuglauf
from analyse.importe.spuren import adk, genai, openinference, openllmetry
from analyse.importe.spuren.span import Rohspan, geheime_in, im_baum, mit_span
from analyse.jsonwerte import normalform

T = TypeVar("T")


def werkzeuglauf(attribute: dict[str, Any]) -> Werkzeuglauf | None:
    for konvention in (adk, openinference, openllmetry, genai):
        if lauf := konvention.werkzeuglauf(attribute):
            return lauf  # type: ignore[no-any-return]
    return None


def _lies_span(span: Rohspan) -> Iterator[Fremdfund]:
    attribute, gescheitert = span.attribute, span.fehler is not None
    yield from im_baum(span, werkzeuglauf(attribute))
    if openinference.ist_modellspan(span):
        yield mit_span(openinference.lies(span), span)
    elif genai.ist_modellspan(attribute) and genai.hat_inhalt(attribute):
        yield mit_span(genai.lies(span, []), span)
    elif adk.ist_modellspan(span):
        yield mit_span(adk.lies(span), span)
    elif openllmetry.ist_modellspan(span):
        yield mit_span(openllmetry.lies(span), span)
    elif genai.ist_modellspan(attribute):
        beim_agenten = gescheitert and genai.wartet_auf_agent(attribute) and span.eltern
        yield Haelfte(f"{span.spur}/{beim_agenten or span.id}", {"span": span})
    elif gescheitert and (verlauf := genai.aus_agentenspan(attribute)):
        meldung = {"name": "", "zeit": 0, "attribute": verlauf, "inhalt": None}
        yield Haelfte(f"{span.spur}/{span.id}", meldung)


def lies_spans(eintraege: Iterable[T], als_span: Callable[[T], Rohspan]) -> Iterator[Fremdfund]:
    """Those of one record. Each gets the credentials of all that share its trace."""
    spans: list[Rohspan] = []
    geheime: dict[Any, set[str]] = defaultdict(set)
    for eintrag in eintraege:
        try:
            span = als_span(eintrag)
            geheime[span.spur].update(span.geheime, geheime_in(span.attribute))
            spans.append(span)
        except FORMFEHLER as fehler:
            yield schaden_durch(fehler)
    for span in spans:
        span.geheime = sorted(geheime[span.spur])
    yield from je_eintrag(spans, _lies_span, gezaehlt=False)


def verbinde(haelften: list[dict[str, Any]]) -> Iterator[Fremdfund]:
    """A span without content, and the log records that have it. Either may be missing."""
    # An exporter that tries again writes a record twice, down to its nanosecond.
    einmal = {normalform(h) if h.get("genau") else n: h for n, h in enumerate(haelften)}
    haelften = list(einmal.values())
    meldungen = sorted((h for h in haelften if "span" not in h), key=lambda m: m["zeit"])
    gemeldete = {name: wert for m in meldungen for name, wert in m["attribute"].items()}
    ereignisse = [genai.Ereignis(m["name"], m["inhalt"] or {}) for m in meldungen]
    for span in (spans := [convert(h["span"], Rohspan) for h in haelften if "span" in h]):
        span.attribute = gemeldete | span.attribute
        if span.fehler is None and "error.type" in gemeldete:
            span.fehler = str(gemeldete["error.type"])
        yield mit_span(genai.lies(span, ereignisse), span)
    if not spans and (genai.ist_modellspan(gemeldete) or any(map(genai.ist_nachricht, ereignisse))):
        fehler = str(gemeldete["error.type"]) if "error.type" in gemeldete else None
        span = Rohspan(attribute=gemeldete, fehler=fehler, geheime=list(geheime_in(gemeldete)))
        antwort = mit_span(genai.lies(span, ereignisse), span)
        antwort.beginn, antwort.kennung = meldungen[0]["zeit"], meldungen[0]["kennung"]
        antwort.luecke = "Log records without their spans have no times, and may lack errors."
        yield antwort
