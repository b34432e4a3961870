"""Which records of a log tell of the same request."""

from collections import defaultdict
from collections.abc import Container
from itertools import pairwise

from analyse.importe.funde import Span
from analyse.laeufe.fremd.ablage import Verweis, texte_von
from analyse.laeufe.fremd.spuren import vorfahren
from analyse.meldung import Warnung
from analyse.protokoll.format import objekt_in

# What an instrumentation may spend before the SDK's own span begins.
_VORLAUF_S = 0.02
_UNSCHAERFE_S = 0.0011  # Langfuse keeps only milliseconds
_ZAHLEN = ("finish_reason", "tokens_", "kosten")


def _umschliesst(aussen: Verweis, innen: Verweis) -> bool:
    vorlauf = innen.rang - aussen.rang
    return vorlauf < _VORLAUF_S and 0 < vorlauf + innen.dauer_s <= aussen.dauer_s


def ohne_kopien(verweise: list[Verweis], warnungen: list[Warnung]) -> list[Verweis]:
    """Takes them sorted by their start. A copy has its original's id, and its start."""
    einmalige: list[Verweis] = []
    stellen: dict[int | None, int] = {}
    for verweis in verweise:
        stelle = stellen.get(verweis.kennung) if verweis.kennung else None
        if stelle is None or verweis.rang - einmalige[stelle].rang > _UNSCHAERFE_S:
            stellen[verweis.kennung] = len(einmalige)
            einmalige.append(verweis)
        elif einmalige[stelle].ohne_inhalt or not verweis.ohne_inhalt:
            einmalige[stelle] = verweis
    if anzahl := len(verweise) - len(einmalige):
        warnungen.append(f"Records that repeat another's id and start, and count once: {anzahl:,}.")
    return einmalige


def _huellen(kennung: int, modellspans: Container[int], spans: dict[int, Span]) -> list[int]:
    """The requests' spans around it, from the nearest. A tool or an agent in between asks anew."""
    huellen = []
    for obere in vorfahren(kennung, spans):
        if obere in modellspans:
            huellen.append(obere)
        elif (span := spans.get(obere)) and (span.agent or span.aufruf or span.werkzeug):
            break
    return [] if kennung in huellen else huellen


def _vertritt(aussen: Verweis, innere: list[Verweis]) -> bool:
    """It alone has content, and is one request. The inner span still has the server's figures."""
    if aussen.ohne_inhalt or not all(innen.ohne_inhalt for innen in innere):
        return False
    eigene, *zeilen = map(objekt_in, texte_von([aussen, *innere]))
    if (beantwortete := [zeile for zeile in zeilen if "fehler" not in zeile])[1:]:
        return False
    if beantwortete and "fehler" not in eigene:
        # An SDK's span may end before its stream, and is one attempt of several.
        zahlen = _ZAHLEN if innere[0].vom_sdk or innere[1:] else (*_ZAHLEN, "dauer_s")
        aussen.nachtrag = {n: w for n, w in beantwortete[0].items() if n.startswith(zahlen)}
        aussen.dauer_s = aussen.nachtrag.get("dauer_s", aussen.dauer_s)
    return True


def ohne_doppelte(verweise: list[Verweis], spans: dict[int, Span]) -> list[Verweis]:
    """A framework, a tracer and an SDK may all trace a request. The innermost with content wins."""
    modellspans = {verweis.kennung: verweis for verweis in verweise if verweis.kennung}
    huellen = {k: obere for k in modellspans if (obere := _huellen(k, modellspans, spans))}
    # The SDK's span of a stream may lack its parent.
    for aussen, innen in pairwise(verweise):
        lose = innen.vom_sdk and innen.ohne_inhalt and not aussen.ohne_inhalt
        if lose and innen.kennung and aussen.kennung and _umschliesst(aussen, innen):
            huellen.setdefault(innen.kennung, [aussen.kennung, *huellen.get(aussen.kennung, ())])
    darin: dict[int, list[Verweis]] = defaultdict(list)
    doppelte: set[int | None] = set()
    for kennung in sorted(modellspans, key=lambda k: -len(huellen.get(k, ()))):
        bleibende = [modellspans[kennung]]
        if (innere := darin.pop(kennung, None)) and _vertritt(bleibende[0], innere):
            doppelte.update(innen.kennung for innen in innere)
        elif innere:
            doppelte.add(kennung)
            bleibende = innere
        if kennung in huellen:
            darin[huellen[kennung][0]] += bleibende
    return [verweis for verweis in verweise if verweis.kennung not in doppelte]
