"""What only all answers of a log together tell: which are the same request, and which one case."""

from collections import defaultdict
from itertools import groupby, pairwise

from msgspec.structs import replace

from analyse.importe.formate import FORMATE
from analyse.laeufe.fremd.einordnung import Einordnung, Platz
from analyse.laeufe.fremd.umwandlung import Stueck

# What an instrumentation may spend before the SDK's own span begins.
_VORLAUF_S = 0.02
_GLEICHE_ID = (
    "Records with the same id begin with different questions, and still count as rounds of one "
    "case. If they are not, give each an id of its own."
)


def _umschliesst(aussen: Stueck, innen: Stueck) -> bool:
    vorlauf = innen.rang - aussen.rang
    return vorlauf < _VORLAUF_S and 0 < vorlauf + innen.dauer_s <= aussen.dauer_s


def ohne_kopien(stuecke: list[Stueck], warnungen: list[str]) -> list[Stueck]:
    """Takes them sorted by their start. A copy has its original's start and id."""
    einmalige: list[Stueck] = []
    for _, gleichzeitige in groupby(stuecke, lambda stueck: stueck.rang):
        einmalige += {s.kennung or id(s): s for s in gleichzeitige}.values()
    if anzahl := len(stuecke) - len(einmalige):
        warnungen.append(f"Records that repeat another's id and start, and count once: {anzahl:,}.")
    return einmalige


def ohne_doppelte(stuecke: list[Stueck]) -> list[Stueck]:
    """A framework and its SDK may both trace a request. The inner span wins if it has content."""
    kennungen = {stueck.kennung for stueck in stuecke} - {None}
    # The SDK's span of a stream may lack its parent.
    for aussen, innen in pairwise(stuecke) if kennungen else ():
        lose = innen.vom_sdk and innen.ohne_inhalt and innen.innerhalb not in kennungen
        if lose and not aussen.ohne_inhalt and _umschliesst(aussen, innen):
            innen.innerhalb = aussen.kennung
    if not (aeussere := {stueck.innerhalb for stueck in stuecke} & kennungen):
        return stuecke
    ersetzte = {stueck.innerhalb for stueck in stuecke if not stueck.ohne_inhalt} & aeussere
    bleibende = aeussere - ersetzte
    return [s for s in stuecke if s.kennung not in ersetzte and s.innerhalb not in bleibende]


def _nach_faellen(stuecke: list[Stueck]) -> dict[str, list[int]]:
    """A request that has only results is of the case whose call they answer."""
    nach_fall: dict[str, list[int]] = defaultdict(list)
    mit_losen = any(s.platz and s.platz.marken and s.platz.marken.lose for s in stuecke)
    fall_des_aufrufs: dict[str | None, str] = {}
    for nummer, stueck in enumerate(stuecke):
        # Its earlier steps had no call yet that shows a word of the question to be a password.
        if stueck.platz and (fall := stueck.platz.ungeschwaerzt) and fall in nach_fall:
            stueck.platz = replace(stueck.platz, fall=fall)
        if stueck.platz and (marken := stueck.platz.marken) and mit_losen:
            if marken.lose and (fall := fall_des_aufrufs.get(marken.ergebnis_zu)):
                stueck.platz = replace(stueck.platz, fall=fall)
            fall_des_aufrufs[marken.aufruf] = stueck.platz.fall
        if stueck.platz:
            nach_fall[stueck.platz.fall].append(nummer)
    return nach_fall


def plaetze_von(stuecke: list[Stueck], im_ordner: bool, warnungen: list[str]) -> list[Platz | None]:
    """Case by case, so that the index holds only one."""
    plaetze: list[Platz | None] = [None] * len(stuecke)
    mehrdeutig = False
    for nummern in _nach_faellen(stuecke).values():
        einordnung, fragen = Einordnung(im_ordner), dict[str | None, int]()
        for nummer in nummern:
            if angabe := (stueck := stuecke[nummer]).platz:
                fuer_sich = stueck.format is not None and FORMATE[stueck.format].abgeschlossen
                plaetze[nummer] = einordnung.platz(angabe, stueck.datei, fuer_sich)
                if angabe.frage:
                    mehrdeutig |= fragen.setdefault(angabe.tag, angabe.frage) != angabe.frage
    warnungen += [_GLEICHE_ID] if mehrdeutig else ()
    return plaetze
