"""Expectations that name a credential, against lines that have only its placeholder."""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from analyse.erwartung.matcher import VERDECKT, matcher_in, mit_blaettern
from analyse.erwartung.soll import Erwartet, Soll
from analyse.geheimnisse import werte_hinter
from analyse.jsonwerte import schreibe
from analyse.protokoll.platzhalter import UNBEKANNTER, hat_platzhalter


def ersatz_fuer(im_fall: Sequence[str], gestellt: Sequence[str]) -> dict[str, str] | None:
    """What the line's questions have in place of the case's credentials or placeholders.

    None, if they differ in more than those.
    """
    ersatz: dict[str, str] = {}
    for frage, gestellte in zip(im_fall, gestellt, strict=False):
        frage, gestellte = frage.strip(), gestellte.strip()
        if (werte := werte_hinter(gestellte, frage)) is not None:
            ersatz |= {wert: platzhalter for platzhalter, wert in werte.items()}
        elif (werte := werte_hinter(frage, gestellte)) is not None:
            ersatz |= werte
        else:
            return None
    return ersatz


def im_zweifel(soll: Soll, fremd: bool) -> Soll:
    """Loosened to take a placeholder wherever the value behind it might have matched.

    A recorder redacts its own expectation as it does the calls, so there only matchers are in
    doubt. One that is `fremd` came to the line later, and so are its plain values.
    """

    def gelockert(blatt: Any) -> Any:
        unbekannt = UNBEKANNTER.encode() in schreibe(blatt)
        offen = (fremd or matcher_in(blatt)[0]) and not hat_platzhalter(blatt)
        return {VERDECKT: blatt} if offen or unbekannt else blatt

    def aufruf(erwartet: Erwartet) -> Erwartet:
        return Erwartet(erwartet.name, mit_blaettern(erwartet.arguments, gelockert))

    return tuple(replace(v, aufrufe=v.aufrufe and tuple(map(aufruf, v.aufrufe))) for v in soll)
