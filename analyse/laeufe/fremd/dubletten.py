"""What only all answers of a log together tell: which are the same request, and which one case."""

from collections import defaultdict
from itertools import groupby, pairwise

from msgspec.structs import replace

from analyse.importe.formate import FORMATE
from analyse.importe.funde import Span
from analyse.laeufe.fremd.ablage import Verweis
from analyse.laeufe.fremd.einordnung import Einordnung, Platz
from analyse.meldung import Warnung

# What an instrumentation may spend before the SDK's own span begins.
_VORLAUF_S = 0.02
_GLEICHE_ID = (
    "Records with the same id begin with different questions, and still count as rounds of one "
    "case. If they are not, give each an id of its own."
)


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


def _nach_faellen(verweise: list[Verweis]) -> dict[str, list[int]]:
    """A request that has only results is of the case whose call they answer."""
    nach_fall: dict[str, list[int]] = defaultdict(list)
    mit_losen = any(s.platz and s.platz.marken and s.platz.marken.lose for s in verweise)
    fall_des_aufrufs: dict[str | None, str] = {}
    for nummer, verweis in enumerate(verweise):
        # Its earlier steps had no call yet that shows a word of the question to be a password.
        if verweis.platz and (fall := verweis.platz.ungeschwaerzt) and fall in nach_fall:
            verweis.platz = replace(verweis.platz, fall=fall)
        if verweis.platz and (marken := verweis.platz.marken) and mit_losen:
            if marken.lose and (fall := fall_des_aufrufs.get(marken.ergebnis_zu)):
                verweis.platz = replace(verweis.platz, fall=fall)
            fall_des_aufrufs[marken.aufruf] = verweis.platz.fall
        if verweis.platz:
            nach_fall[verweis.platz.fall].append(nummer)
    return nach_fall


def plaetze_von(
    verweise: list[Verweis], im_ordner: bool, warnungen: list[Warnung]
) -> list[Platz | None]:
    """Case by case, so that the index holds only one."""
    plaetze: list[Platz | None] = [None] * len(verweise)
    mehrdeutig = False
    for nummern in _nach_faellen(verweise).values():
        einordnung, fragen = Einordnung(im_ordner), dict[str | None, int]()
        for nummer in nummern:
            if angabe := (verweis := verweise[nummer]).platz:
                fuer_sich = verweis.format is not None and FORMATE[verweis.format].abgeschlossen
                plaetze[nummer] = einordnung.platz(angabe, verweis.datei, fuer_sich)
                if angabe.frage:
                    mehrdeutig |= fragen.setdefault(angabe.tag, angabe.frage) != angabe.frage
    warnungen += [_GLEICHE_ID] if mehrdeutig else ()
    return plaetze
