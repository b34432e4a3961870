"""OTLP/JSON, the envelope of traces and their logs. A convention says what a span's names mean."""

import re
from collections.abc import Iterator
from sys import intern
from typing import Any

from analyse.geheimnisse import geheime_um, schwaerze
from analyse.importe import genai, openinference
from analyse.importe.funde import (
    Fremdantwort,
    Fremdfund,
    Haelfte,
    Span,
    Werkzeugfehler,
    argumentsumme,
    je_eintrag,
    kennzahl,
    zeitpunkt,
)
from analyse.importe.nachbau import Werkzeuglauf, json_oder_text
from analyse.jsonwerte import normalform
from analyse.protokoll import felder

_SIGNALE = ("resourceSpans", "resourceLogs", "resourceMetrics")
_GESCHEITERT = (2, "STATUS_CODE_ERROR")
# The HTTP status stands only in the message of an SDK's exception.
_STATUS = re.compile(r"(?:Error code|status_code)[:=] ?([45]\d\d)\b")


def erkennt(satz: dict[str, Any]) -> bool:
    return not satz.keys().isdisjoint(_SIGNALE)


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


def _eintraege(satz: dict[str, Any], signal: str, feld: str) -> Iterator[dict[str, Any]]:
    for quelle in satz.get(f"resource{signal}") or ():
        for bereich in quelle.get(f"scope{signal}") or ():
            yield from bereich.get(feld) or ()


def _sekunden(nanosekunden: Any, seit: Any = 0) -> float | None:
    if not nanosekunden or seit is None or (dauer := int(nanosekunden) - int(seit)) < 0:
        return None
    return round(dauer / 1e9, 6)


def _ist_gescheitert(span: dict[str, Any], attribute: dict[str, Any]) -> bool:
    return (span.get("status") or {}).get("code") in _GESCHEITERT or "error.type" in attribute


def _meldung(span: dict[str, Any], attribute: dict[str, Any]) -> str:
    status = span.get("status") or {}
    ausnahmen = (_attribute(e.get("attributes")) for e in span.get("events") or ())
    meldungen = (status.get("message"), *(a.get("exception.message") for a in ausnahmen))
    return str(next(filter(None, meldungen), attribute.get("error.type", "the span failed")))


def _fehler(span: dict[str, Any], attribute: dict[str, Any]) -> dict[str, Any]:
    if not _ist_gescheitert(span, attribute):
        return {}
    code = _STATUS.search(meldung := _meldung(span, attribute))
    # What had arrived before the error is no whole answer.
    return {
        "fehler": meldung,
        "status": code and int(code[1]),
        "finish_reason": None,
        "antwort": None,
    }


def _kopfzeilen(attribute: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for name, werte in attribute.items():
        if kopf := name.partition(".header.")[2]:
            yield from ((kopf, str(w)) for w in (werte if isinstance(werte, list) else [werte]))


def _kennung(eintrag: dict[str, Any], feld: str = "spanId") -> int | None:
    span = felder.text(feld, eintrag.get(feld))
    return kennzahl(eintrag.get("traceId"), span) if span else None


def _umfeld(span: dict[str, Any], attribute: dict[str, Any]) -> dict[str, str] | None:
    """What the span itself tells. The call that it ran in takes the whole tree."""
    angaben = {
        "spur": span.get("parentSpanId") and span.get("traceId"),
        "gespraech": attribute.get("gen_ai.conversation.id") or attribute.get("session.id"),
    }
    return {name: str(wert) for name, wert in angaben.items() if wert} or None


def _werkzeugfehler(
    span: dict[str, Any], attribute: dict[str, Any], lauf: Werkzeuglauf
) -> Werkzeugfehler | None:
    if not (lauf.gescheitert or _ist_gescheitert(span, attribute)):
        return None
    text = json_oder_text(lauf.ergebnis or _meldung(span, attribute))
    text = schwaerze({"aufrufe": [lauf.argumente], "fehler": text}).felder()["fehler"]
    return Werkzeugfehler(argumentsumme(lauf.argumente), text)


def _im_baum(span: dict[str, Any], attribute: dict[str, Any]) -> Iterator[Span]:
    kennung, eltern = _kennung(span), _kennung(span, "parentSpanId")
    lauf = openinference.werkzeuglauf(attribute) or genai.werkzeuglauf(attribute)
    if kennung and lauf and (lauf.aufruf or lauf.werkzeug):
        aufruf, name = (intern(str(w)) if w else None for w in (lauf.aufruf, lauf.werkzeug))
        beginn = _sekunden(span.get("startTimeUnixNano")) or 0
        yield Span(kennung, eltern, aufruf, name, beginn, _werkzeugfehler(span, attribute, lauf))
    elif kennung and eltern:
        yield Span(kennung, eltern)


def _mit_span(antwort: Fremdantwort, span: dict[str, Any], attribute: dict[str, Any]) -> Fremdfund:
    beginn = span.get("startTimeUnixNano")
    antwort.beginn = zeitpunkt(_sekunden(beginn))
    antwort.kennung = _kennung(span)
    antwort.werte["umfeld"] = _umfeld(span, attribute)
    antwort.werte["dauer_s"] = _sekunden(span.get("endTimeUnixNano"), beginn)
    for ereignis in span.get("events") or ():
        if ereignis.get("name") == openinference.ERSTES_TOKEN:
            antwort.werte["erstes_token_s"] = _sekunden(ereignis.get("timeUnixNano"), beginn)
    name, anfrage = str(span.get("name")), antwort.werte.get("anfrage")
    antwort.vom_sdk = name.startswith("anthropic.")
    if anfrage and name.endswith(".stream"):
        anfrage["stream"] = True
    if fehler := _fehler(span, attribute):
        antwort.werte |= fehler
        antwort.geheime = [*antwort.geheime, *geheime_um(kopfzeilen=_kopfzeilen(attribute))]
    return antwort


def _schluessel(eintrag: dict[str, Any], span: str = "spanId") -> str:
    return f"{eintrag.get('traceId')}/{eintrag[span]}"


def _lies_span(span: dict[str, Any]) -> Iterator[Fremdfund]:
    attribute = _attribute(span.get("attributes"))
    gescheitert = _ist_gescheitert(span, attribute)
    yield from _im_baum(span, attribute)
    if openinference.ist_modellspan(attribute):
        yield _mit_span(openinference.lies(attribute, gescheitert), span, attribute)
    elif genai.ist_modellspan(attribute):
        if genai.hat_inhalt(attribute):
            yield _mit_span(genai.lies(attribute, [], gescheitert), span, attribute)
        elif gescheitert and genai.wartet_auf_agent(attribute) and span.get("parentSpanId"):
            yield Haelfte(_schluessel(span, "parentSpanId"), {"span": span})
        else:
            yield Haelfte(_schluessel(span), {"span": span})
    elif gescheitert and (verlauf := genai.aus_agentenspan(attribute)):
        yield Haelfte(
            _schluessel(span), {"name": "", "zeit": 0, "attribute": verlauf, "inhalt": None}
        )


def _lies_meldung(meldung: dict[str, Any]) -> Iterator[Fremdfund]:
    attribute = _attribute(meldung.get("attributes"))
    name = str(meldung.get("eventName") or attribute.get("event.name"))
    if name.startswith("gen_ai.") and meldung.get("spanId"):
        genau = meldung.get("timeUnixNano") or meldung.get("observedTimeUnixNano")
        zeit = zeitpunkt(_sekunden(genau))
        inhalt = _wert(meldung.get("body") or {})
        werte = {"name": name, "zeit": zeit or 0, "attribute": attribute, "inhalt": inhalt}
        yield Haelfte(_schluessel(meldung), werte | {"kennung": _kennung(meldung), "genau": genau})


def lies(satz: dict[str, Any]) -> Iterator[Fremdfund]:
    yield from je_eintrag(_eintraege(satz, "Spans", "spans"), _lies_span, gezaehlt=False)
    if "resourceLogs" in satz:
        meldungen = _eintraege(satz, "Logs", "logRecords")
        yield from je_eintrag(meldungen, _lies_meldung, gezaehlt=False)


def verbinde(haelften: list[dict[str, Any]]) -> Iterator[Fremdfund]:
    """A span without content, and the log records that have it. Either may be missing."""
    # An exporter that tries again writes a record twice, down to its nanosecond.
    einmal = {normalform(h) if h.get("genau") else n: h for n, h in enumerate(haelften)}
    haelften = list(einmal.values())
    meldungen = sorted((h for h in haelften if "span" not in h), key=lambda m: m["zeit"])
    gemeldete = {name: wert for m in meldungen for name, wert in m["attribute"].items()}
    ereignisse = [genai.Ereignis(m["name"], m["inhalt"] or {}) for m in meldungen]
    for span in (spans := [haelfte["span"] for haelfte in haelften if "span" in haelfte]):
        attribute = gemeldete | _attribute(span.get("attributes"))
        antwort = genai.lies(attribute, ereignisse, _ist_gescheitert(span, attribute))
        yield _mit_span(antwort, span, attribute)
    if not spans and (genai.ist_modellspan(gemeldete) or any(map(genai.ist_nachricht, ereignisse))):
        antwort = genai.lies(gemeldete, ereignisse, "error.type" in gemeldete)
        antwort.werte |= _fehler({}, gemeldete)
        antwort.beginn, antwort.kennung = meldungen[0]["zeit"], meldungen[0]["kennung"]
        antwort.luecke = "Log records without their spans have no times, and may lack errors."
        yield antwort
