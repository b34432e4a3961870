"""Which records of a log tell of the same request."""

from itertools import groupby, pairwise

from analyse.importe.funde import Span
from analyse.laeufe.fremd.ablage import Verweis
from analyse.meldung import Warnung

# What an instrumentation may spend before the SDK's own span begins.
_VORLAUF_S = 0.02


def _umschliesst(aussen: Verweis, innen: Verweis) -> bool:
    vorlauf = innen.rang - aussen.rang
    return vorlauf < _VORLAUF_S and 0 < vorlauf + innen.dauer_s <= aussen.dauer_s


def ohne_kopien(verweise: list[Verweis], warnungen: list[Warnung]) -> list[Verweis]:
    """Takes them sorted by their start. A copy has its original's start and id."""
    einmalige: list[Verweis] = []
    for _, gleichzeitige in groupby(verweise, lambda verweis: verweis.rang):
        einmalige += {s.kennung or id(s): s for s in gleichzeitige}.values()
    if anzahl := len(verweise) - len(einmalige):
        warnungen.append(f"Records that repeat another's id and start, and count once: {anzahl:,}.")
    return einmalige


def ohne_doppelte(verweise: list[Verweis], spans: dict[int, Span]) -> list[Verweis]:
    """A framework and its SDK may both trace a request. The inner span wins if it has content."""
    kennungen = {verweis.kennung for verweis in verweise if verweis.kennung}
    huellen: dict[int | None, int | None] = {
        k: spans[k].eltern for k in kennungen if k in spans and spans[k].eltern in kennungen
    }
    # The SDK's span of a stream may lack its parent.
    for aussen, innen in pairwise(verweise):
        lose = innen.vom_sdk and innen.ohne_inhalt and innen.kennung and aussen.kennung
        if lose and not aussen.ohne_inhalt and _umschliesst(aussen, innen):
            huellen.setdefault(innen.kennung, aussen.kennung)
    ersetzte = {huellen[v.kennung] for v in verweise if v.kennung in huellen and not v.ohne_inhalt}
    doppelte = ersetzte | {innere for innere, huelle in huellen.items() if huelle not in ersetzte}
    return [verweis for verweis in verweise if verweis.kennung not in doppelte]
