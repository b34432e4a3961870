"""OTLP/JSON, the envelope of traces and their logs. Tempo has it under older names."""

import base64
from collections.abc import Iterator
from typing import Any

from analyse.importe.funde import Fremdfund, Haelfte, je_eintrag, kennzahl, zeitpunkt
from analyse.importe.spuren.konventionen import lies_spans
from analyse.importe.spuren.span import ERSTES_TOKEN, OHNE_MELDUNG, Rohspan, geheime_in, sekunden
from analyse.protokoll import felder
from analyse.schnittstellen.bausteine import als_liste, als_objekt

NAME = "OTLP/JSON traces"
_SIGNALE = ("resourceSpans", "resourceLogs", "resourceMetrics")
_BEREICHE = ("scopeSpans", "instrumentationLibrarySpans")
_GESCHEITERT = (2, "STATUS_CODE_ERROR")


def _ausgepackt(satz: dict[str, Any]) -> dict[str, Any]:
    """The APIs of Tempo and Jaeger put it into a field."""
    innere = (als_objekt(satz.get(feld)) for feld in ("trace", "result"))
    return next((innen for innen in innere if innen.keys() & {"resourceSpans", "batches"}), satz)


def erkennt(satz: dict[str, Any]) -> bool:
    stapel = map(als_objekt, als_liste((satz := _ausgepackt(satz)).get("batches")))
    return not satz.keys().isdisjoint(_SIGNALE) or any(s.keys() & _BEREICHE for s in stapel)


def _wert(huelle: dict[str, Any]) -> Any:
    for art, wert in huelle.items():
        if art == "intValue":
            return int(wert)
        if art == "arrayValue":
            return list(map(_wert, wert.get("values", ())))
        return _attribute(wert.get("values")) if art == "kvlistValue" else wert
    return None


def _attribute(paare: list[dict[str, Any]] | None) -> dict[str, Any]:
    # Nearly all values are text, which spares the call.
    return {
        paar["key"]: (huelle := paar.get("value", {})).get("stringValue") or _wert(huelle)
        for paar in paare or ()
    }


def _kennung(eintrag: dict[str, Any], feld: str) -> str | None:
    """In hex, though Tempo's API has base64. Grafana gives a root a parent of zeros."""
    text = felder.text(feld, eintrag.get(feld)) or ""
    text = base64.b64decode(text).hex() if text.endswith("=") else text
    return None if len(text) >= 16 and not text.strip("0") else text or None


def _als_span(roh: dict[str, Any], geheime: list[str]) -> Rohspan:
    attribute, status = _attribute(roh.get("attributes")), roh.get("status") or {}
    ereignisse, fehler = roh.get("events") or (), None
    if status.get("code") in _GESCHEITERT or "error.type" in attribute:
        ausnahmen = (_attribute(e.get("attributes")).get("exception.message") for e in ereignisse)
        meldungen = (status.get("message"), *ausnahmen, attribute.get("error.type"))
        fehler = str(next(filter(None, meldungen), OHNE_MELDUNG))
    erste = (e.get("timeUnixNano") for e in ereignisse if e.get("name") == ERSTES_TOKEN)
    return Rohspan(
        spur=_kennung(roh, "traceId"),
        id=_kennung(roh, "spanId"),
        eltern=_kennung(roh, "parentSpanId"),
        name=str(roh.get("name")),
        beginn=int(roh.get("startTimeUnixNano") or 0) or None,
        ende=int(roh.get("endTimeUnixNano") or 0),
        erstes_token=int(next(erste, 0) or 0),
        attribute=attribute,
        fehler=fehler,
        verworfen=bool(int(roh.get("droppedAttributesCount") or 0)),
        geheime=geheime,
    )


def _spans(satz: dict[str, Any]) -> Iterator[tuple[Any, list[str]]]:
    """Each with the credentials among its resource's attributes."""
    for quelle in satz.get("resourceSpans") or satz.get("batches") or ():
        geheime = list(geheime_in(_attribute(als_objekt(quelle.get("resource")).get("attributes"))))
        for bereich in next(filter(None, map(quelle.get, _BEREICHE)), ()):
            yield from ((span, geheime) for span in bereich.get("spans") or ())


def _meldungen(satz: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for quelle in satz.get("resourceLogs") or ():
        for bereich in quelle.get("scopeLogs") or ():
            yield from bereich.get("logRecords") or ()


def _lies_meldung(meldung: dict[str, Any]) -> Iterator[Fremdfund]:
    attribute = _attribute(meldung.get("attributes"))
    name = str(meldung.get("eventName") or attribute.get("event.name"))
    if name.startswith("gen_ai.") and (span := _kennung(meldung, "spanId")):
        genau = meldung.get("timeUnixNano") or meldung.get("observedTimeUnixNano")
        zeit, spur = zeitpunkt(sekunden(genau)), _kennung(meldung, "traceId")
        inhalt = _wert(meldung.get("body") or {})
        werte = {"name": name, "zeit": zeit or 0, "attribute": attribute, "inhalt": inhalt}
        yield Haelfte(f"{spur}/{span}", werte | {"kennung": kennzahl(spur, span), "genau": genau})


def lies(satz: dict[str, Any]) -> Iterator[Fremdfund]:
    yield from lies_spans(_spans(_ausgepackt(satz)), lambda paar: _als_span(*paar))
    yield from je_eintrag(_meldungen(satz), _lies_meldung, gezaehlt=False)
