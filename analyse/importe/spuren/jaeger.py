"""Jaeger's JSON, as its page downloads it and its API gives it. Times are in microseconds."""

from collections.abc import Iterator
from typing import Any

from analyse.importe.funde import Fremdfund, je_eintrag, liste
from analyse.importe.spuren.konventionen import lies_spans
from analyse.importe.spuren.span import ERSTES_TOKEN, OHNE_MELDUNG, Rohspan, geheime_in
from analyse.protokoll import felder
from analyse.schnittstellen.bausteine import als_liste, als_objekt

NAME = "Jaeger's traces"


def _spuren(satz: dict[str, Any]) -> list[Any]:
    return als_liste(satz.get("data", satz))


def erkennt(satz: dict[str, Any]) -> bool:
    return any(als_objekt(spur).keys() >= {"traceID", "spans"} for spur in _spuren(satz))


def _tags(paare: Any) -> dict[str, Any]:
    return {paar["key"]: paar.get("value") for paar in paare or ()}


def _als_span(roh: dict[str, Any], prozesse: Any) -> Rohspan:
    attribute, beginn = _tags(roh.get("tags")), int(roh["startTime"]) * 1000
    ereignisse = [(_tags(e.get("fields")), e.get("timestamp")) for e in roh.get("logs") or ()]
    meldungen = [attribute.get("otel.status_description")]
    meldungen += [*(e.get("exception.message") for e, _ in ereignisse), attribute.get("error.type")]
    gescheitert = attribute.get("error") in (True, "true") or "error.type" in attribute
    gescheitert |= attribute.get("otel.status_code") == "ERROR"
    eltern = (r["spanID"] for r in roh.get("references") or () if r.get("refType") == "CHILD_OF")
    erste = (int(zeit) * 1000 for e, zeit in ereignisse if e.get("event") == ERSTES_TOKEN)
    prozess = roh.get("process") or als_objekt(prozesse).get(roh.get("processID", "")) or {}
    return Rohspan(
        spur=roh["traceID"],
        id=felder.text("spanID", roh["spanID"]),
        eltern=felder.text("spanID", next(eltern, roh.get("parentSpanID"))),
        name=str(roh.get("operationName")),
        beginn=beginn,
        ende=beginn + int(roh["duration"]) * 1000 if "duration" in roh else None,
        erstes_token=next(erste, None),
        attribute=attribute,
        fehler=str(next(filter(None, meldungen), OHNE_MELDUNG)) if gescheitert else None,
        verworfen=bool(attribute.get("otel.dropped_attributes_count")),
        geheime=list(geheime_in(_tags(prozess.get("tags")))),
    )


def _lies_spur(spur: dict[str, Any]) -> Iterator[Fremdfund]:
    spans = liste("spans", spur["spans"])
    return lies_spans(spans, lambda roh: _als_span(roh, spur.get("processes")))


def lies(satz: dict[str, Any]) -> Iterator[Fremdfund]:
    return je_eintrag(_spuren(satz), _lies_spur, gezaehlt=False)
