"""Langfuse's traces, whole or as the rows of its API and exports. An observation is a span."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import Any

from analyse.geheimnisse import geheime_um
from analyse.importe.ausgang import ausgangsfelder
from analyse.importe.funde import (
    FORMFEHLER,
    Fremdantwort,
    Fremdfund,
    Haelfte,
    Schaden,
    je_eintrag,
    schaden_durch,
)
from analyse.importe.spuren import beobachtung
from analyse.importe.spuren.formen import entpackt
from analyse.importe.spuren.span import OHNE_MELDUNG, Rohspan, geheime_in, im_baum, mit_span
from analyse.protokoll import felder
from analyse.schnittstellen.bausteine import als_liste, als_objekt

NAME = "Langfuse's traces"
LUECKE = "Many frameworks log no stop reason, and Langfuse estimates tokens that they omit."
_BEHAELTER = ("data", "trace", "traces", "observations", "scores")
_SCHLANGE = re.compile(r"_([a-z])")
# BeeAI makes a generation of each event of a request. The first stands for it.
_NACHKLANG = re.compile(r"backend\.[\w.]+\.(success|finish)-\d+")
_EPOCHE = datetime.fromtimestamp(0, UTC)

Eintrag = dict[str, Any]


def _art(eintrag: Eintrag) -> str | None:
    """The field of a trace in which such a record would stand."""
    namen = eintrag.keys()
    if namen & {"traceId", "trace_id"}:
        if "type" in namen and namen & {"startTime", "start_time"}:
            return "observations" if str(eintrag["type"]).isupper() else None
        return "scores" if "name" in namen and namen & {"dataType", "data_type"} else None
    ist_spur = namen >= {"id", "timestamp"} and namen & {"htmlPath", "html_path", "bookmarked"}
    return "trace" if ist_spur else None


def _eintraege(satz: Eintrag, feld: str = "") -> Iterator[tuple[str, Any]]:
    """In the list of traces, observations and scores are only ids."""
    if art := feld if feld in ("trace", "observations", "scores") else _art(satz):
        eigene = {n: w for n, w in satz.items() if n not in _BEHAELTER}
        yield art, {_SCHLANGE.sub(lambda t: t[1].upper(), n): w for n, w in eigene.items()}
    for name in _BEHAELTER:
        for innen in als_liste(satz.get(name)):
            if isinstance(innen, dict):
                yield from _eintraege(innen, name)
            elif name == "observations" and not isinstance(innen, str):
                yield name, innen


def erkennt(satz: dict[str, Any]) -> bool:
    if _art(satz):
        return True
    innere = (innen for name in _BEHAELTER for innen in als_liste(satz.get(name)))
    return any(_art(i) or ("observations" in i and erkennt(i)) for i in map(als_objekt, innere))


def _nanosekunden(text: Any) -> int | None:
    if not text:
        return None
    zeit = datetime.fromisoformat(text)
    return (zeit.replace(tzinfo=zeit.tzinfo or UTC) - _EPOCHE) // timedelta(microseconds=1) * 1000


def _geheime(eintrag: Eintrag) -> Iterator[str]:
    daten = als_objekt(entpackt(eintrag.get("metadata")))
    for feld in ("attributes", "resourceAttributes"):
        yield from geheime_in(als_objekt(entpackt(daten.get(feld))))
    eigene = {n: entpackt(w) for n, w in daten.items() if n != "attributes"}
    rest = [entpackt(eintrag.get(feld)) for feld in ("input", "output", "modelParameters")]
    yield from (*geheime_in(eigene), *geheime_um(einstellungen=[eigene, *rest]))


def _als_span(eintrag: Eintrag, spur: Eintrag) -> Rohspan:
    daten = als_objekt(entpackt(eintrag.get("metadata")))
    attribute = dict(als_objekt(entpackt(daten.get("attributes"))))
    if sitzung := eintrag.get("sessionId") or spur.get("sessionId"):
        attribute["session.id"] = sitzung
    if eintrag["type"] == "AGENT":
        attribute["openinference.span.kind"] = "AGENT"
    meldung = str(eintrag.get("statusMessage") or OHNE_MELDUNG)
    return Rohspan(
        spur=eintrag["traceId"],
        id=felder.text("id", eintrag["id"]),
        eltern=felder.text("parentObservationId", eintrag.get("parentObservationId")),
        name=str(eintrag.get("name")),
        beginn=_nanosekunden(eintrag["startTime"]),
        ende=_nanosekunden(eintrag.get("endTime")),
        erstes_token=_nanosekunden(eintrag.get("completionStartTime")),
        attribute=attribute,
        fehler=meldung if eintrag.get("level") == "ERROR" else None,
    )


def _ausgang(noten: list[Eintrag], spans: list[Rohspan]) -> dict[str, Any]:
    """The latest score of each name. That of an inner observation is `ITS NAME.NAME`."""
    namen = {span.id: span.name for span in spans}
    innere = {span.id: f"{span.name}." for span in spans if span.eltern in namen and span.eltern}
    werte = {}
    for note in sorted(noten, key=lambda note: str(note.get("timestamp"))):
        name = innere.get(str(note.get("observationId")), "") + str(note.get("name"))
        ist_zahl = note.get("dataType", "NUMERIC") in ("NUMERIC", "BOOLEAN")
        werte[name] = note.get("value") if ist_zahl else note.get("stringValue", note.get("value"))
    return ausgangsfelder(werte)


def _schaden(fehler: Exception, eintrag: Any) -> Schaden:
    kennung = str(als_objekt(eintrag).get("id"))
    wo = (
        f"the observation {kennung}"
        if re.fullmatch(r"[\da-f-]{1,36}", kennung)
        else "an observation"
    )
    return Schaden(f"{wo}: {schaden_durch(fehler).grund}")


def verbinde(eintraege: list[Any]) -> Iterator[Fremdfund]:
    """All of one trace. A download lists an observation twice, once without its content."""
    spur: Eintrag = next((eintrag for art, eintrag in eintraege if art == "trace"), {})
    alle = [eintrag for art, eintrag in eintraege if art == "observations"]
    alle.sort(key=lambda e: any(map(als_objekt(e).get, ("input", "output"))))
    paare, geheime = [], set(_geheime(spur))
    for eintrag in {str(als_objekt(e).get("id", [n])): e for n, e in enumerate(alle)}.values():
        try:
            geheime.update(_geheime(eintrag))
            paare.append((_als_span(eintrag, spur), eintrag))
        except FORMFEHLER as fehler:
            yield _schaden(fehler, eintrag)
    paare.sort(key=lambda paar: paar[0].beginn or 0)
    ausgang = _ausgang([e for art, e in eintraege if art == "scores"], [s for s, _ in paare])
    antworten: dict[str | None, Fremdantwort] = {}  # the latest under each parent
    gerufene, zuletzt_gefragt = set(), 0
    for span, eintrag in paare:
        span.geheime = sorted(geheime)
        if eintrag["type"] != "GENERATION" or _NACHKLANG.fullmatch(span.name):
            continue
        try:
            antwort = beobachtung.lies(span, eintrag, antworten.get(span.eltern))
            antwort.werte["veroeffentlicht"] = ausgang or None
            gerufene |= {str(aufruf.name) for aufruf in beobachtung.aufrufe_in(antwort)}
            antworten[span.eltern] = mit_span(antwort, span)
        except FORMFEHLER as fehler:
            yield _schaden(fehler, eintrag)
            continue
        if "anfrage" in antwort.werte and not beobachtung.ist_ohne_verlauf(eintrag):
            zuletzt_gefragt = span.beginn or 0
        yield antwort
    for span, eintrag in paare:
        try:
            # Before the last request, a history has the result as the model was told it.
            lauf = beobachtung.werkzeuglauf(span, eintrag, gerufene)
            yield from im_baum(span, lauf, (span.beginn or 0) >= zuletzt_gefragt)
        except FORMFEHLER as fehler:
            yield _schaden(fehler, eintrag)


def _als_haelfte(paar: tuple[str, Any]) -> Iterator[Fremdfund]:
    art, eintrag = paar
    yield Haelfte(str(eintrag["id" if art == "trace" else "traceId"]), paar)


def lies(satz: dict[str, Any]) -> Iterator[Fremdfund]:
    """The rows of a trace that is not whole may stand in any page and file."""
    eintraege = list(_eintraege(satz))
    arten = [art for art, _ in eintraege]
    if "data" not in satz and arten.count("trace") == 1 and "observations" in arten:
        return verbinde(eintraege)
    return je_eintrag(eintraege, _als_haelfte, gezaehlt=False)
