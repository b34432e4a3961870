"""A span, whichever envelope held it, and what it tells under any convention."""

import re
from collections.abc import Iterator
from functools import lru_cache
from sys import intern
from typing import Any

from msgspec import Struct

from analyse.geheimnisse import geheime_um, klingt_geheim, schwaerze
from analyse.importe.funde import (
    Fremdantwort,
    Span,
    Werkzeugende,
    argumentsumme,
    kennzahl,
    zeitpunkt,
)
from analyse.importe.nachbau import Werkzeuglauf, json_oder_text
from analyse.protokoll.format import objekt_in
from analyse.schnittstellen.bausteine import als_liste, als_objekt

ERSTES_TOKEN = "First Token Stream Event"
OHNE_MELDUNG = "the span failed"
VERWORFEN = (
    "The tracer dropped attributes, so some answers are unknown. Raise "
    "OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT."
)
UNBEKANNT = (
    "Some answers have a part of no known shape, or may have had a call of a kind that their "
    "tracer leaves out. They count as not logged."
)
# The HTTP status stands only in the message of an SDK's exception.
_STATUS = re.compile(r"(?:Error code|status_code)[:=] ?([45]\d\d)\b")


class Rohspan(Struct, kw_only=True):
    """Times are in nanoseconds since 1970."""

    spur: Any = None
    id: str | None = None
    eltern: str | None = None
    name: str = ""
    beginn: int | None = None
    ende: int | None = None
    erstes_token: int | None = None
    attribute: dict[str, Any] = {}
    fehler: str | None = None
    verworfen: bool = False  # some attributes, past the tracer's limit
    geheime: list[str] = []  # the credentials that its trace has around its content


def sekunden(nanosekunden: Any, seit: Any = 0) -> float | None:
    """To the microsecond, as far as all envelopes agree."""
    if not nanosekunden or seit is None or (dauer := int(nanosekunden) - int(seit)) < 0:
        return None
    return dauer // 1000 / 1e6


@lru_cache(maxsize=4096)
def _ist_heikel(name: str) -> bool:
    ende = name.rpartition(".")[2]
    return "header" in name or ende in ("url", "full", "api_base") or klingt_geheim(ende)


def geheime_in(attribute: dict[str, Any]) -> Iterator[str]:
    """Attributes are not stored, but an error or a tool's result may repeat one."""
    for name in filter(_ist_heikel, attribute):
        for wert in als_liste(attribute[name]):
            # OpenLLMetry prints all headers as one Python value.
            alle = als_objekt(wert) or objekt_in(str(wert).replace("'", '"'))
            einzelne = alle or {name.rpartition(".")[2]: wert}
            paare = [(kopf, str(inhalt)) for kopf, inhalt in einzelne.items()]
            url = wert if isinstance(wert, str) and "://" in wert else ""
            yield from geheime_um(url, paare if "header" in name else (), einstellungen=einzelne)


def _kennung(span: Rohspan, name: str | None) -> int | None:
    return kennzahl(span.spur, name) if name else None


def _werkzeugende(span: Rohspan, lauf: Werkzeuglauf, immer: bool) -> Werkzeugende | None:
    gescheitert = lauf.gescheitert or span.fehler is not None
    if not (gescheitert or (immer and lauf.ergebnis is not None)):
        return None
    text = json_oder_text(
        (lauf.ergebnis or span.fehler or OHNE_MELDUNG) if gescheitert else lauf.ergebnis
    )
    werte = schwaerze({"aufrufe": [lauf.argumente], "fehler": text}, span.geheime).felder()
    return Werkzeugende(argumentsumme(lauf.argumente), werte["fehler"], gescheitert)


def im_baum(span: Rohspan, lauf: Werkzeuglauf | None, mit_ergebnis: bool = False) -> Iterator[Span]:
    """Results wait in memory, so only a failure's is kept unasked."""
    kennung, eltern = _kennung(span, span.id), _kennung(span, span.eltern)
    beginn, attribute = sekunden(span.beginn) or 0, span.attribute
    if kennung and lauf and (lauf.aufruf or lauf.werkzeug):
        aufruf, name = (intern(str(w)) if w else None for w in (lauf.aufruf, lauf.werkzeug))
        yield Span(kennung, eltern, aufruf, name, beginn, _werkzeugende(span, lauf, mit_ergebnis))
    elif kennung and eltern:
        art = attribute.get("openinference.span.kind") or attribute.get("gen_ai.operation.name")
        agent = art in ("AGENT", "invoke_agent") or span.name.startswith("agent_run")
        yield Span(kennung, eltern, agent=agent)


def _umfeld(span: Rohspan) -> dict[str, str]:
    """What the span itself tells. The call that it ran in takes the whole tree."""
    namen = ("gen_ai.conversation.id", "session.id", "gcp.vertex.agent.session_id")
    angaben = {
        "spur": span.eltern and span.spur,
        "gespraech": next(filter(None, map(span.attribute.get, namen)), None),
    }
    return {name: str(wert) for name, wert in angaben.items() if wert}


def mit_span(antwort: Fremdantwort, span: Rohspan) -> Fremdantwort:
    werte = antwort.werte
    antwort.beginn, antwort.kennung = zeitpunkt(sekunden(span.beginn)), _kennung(span, span.id)
    antwort.vom_sdk = span.name.startswith("anthropic.")
    antwort.geheime = [*antwort.geheime, *span.geheime]
    werte["umfeld"] = (_umfeld(span) | werte.get("umfeld", {})) or None
    werte["dauer_s"] = sekunden(span.ende, span.beginn)
    if span.erstes_token:
        werte["erstes_token_s"] = sekunden(span.erstes_token, span.beginn)
    if werte.get("anfrage") and span.name.endswith(".stream"):
        werte["anfrage"]["stream"] = True
    if span.verworfen and werte.get("ohne_inhalt"):
        antwort.luecke = VERWORFEN
    if span.fehler is not None:
        code = _STATUS.search(span.fehler)
        werte |= {"fehler": span.fehler, "status": code and int(code[1])}
        # What had arrived before the error is no whole answer.
        werte |= {"finish_reason": None, "antwort": None}
    return antwort
