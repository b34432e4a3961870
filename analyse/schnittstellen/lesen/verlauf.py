"""The ids in a request: of a step that the server holds, and of the calls in its history."""

from typing import Any

from msgspec import Raw, Struct

from analyse.schnittstellen.bausteine import Rueckgabe
from analyse.schnittstellen.lesen.anfrage import (
    ANSCHLUSSFELDER,
    FORTSETZUNGSFELDER,
    GEDAECHTNISSE,
    GESPRAECHSFELDER,
    wert_bei,
)
from analyse.schnittstellen.lesen.bauplan import FORMEN, INNENFELDER, lies_baustein

_VORGAENGER = [pfad for g in GEDAECHTNISSE for pfad in g.vorgaenger]
_FAEDEN = [pfad for g in GEDAECHTNISSE for pfad in g.faden]
_ANSCHLUSSFELDER = {*ANSCHLUSSFELDER, *FORTSETZUNGSFELDER}
_KENNFELDER = {feld for form in FORMEN for feld in form.kennfelder}
_VERWEISARTEN = [art for form in FORMEN for art in form.verweisarten]


class Anschluss(Struct, frozen=True):
    """How a request goes on from what the server holds: by an answer's id, or a conversation's."""

    vorgaenger: str | None
    faden: str | None
    fortsetzung: bool = False  # an SDK asks for the rest of an unfinished answer


_OHNE_ANSCHLUSS = Anschluss(None, None)


def anschluss_von(koerper: dict[str, Raw]) -> Anschluss:
    if _ANSCHLUSSFELDER.isdisjoint(koerper):
        return _OHNE_ANSCHLUSS

    def erste_kennung(pfade: list[tuple[str, ...]]) -> str | None:
        werte = (wert_bei(koerper, pfad) for pfad in pfade)
        return next((wert for wert in werte if isinstance(wert, str)), None)

    fortsetzung = any(wert_bei(koerper, (feld,)) for feld in FORTSETZUNGSFELDER)
    return Anschluss(erste_kennung(_VORGAENGER), erste_kennung(_FAEDEN), fortsetzung)


def _ohne_kennungen(teil: Any) -> Any:
    if isinstance(teil, list):
        return list(map(_ohne_kennungen, teil))
    if not isinstance(teil, dict) or teil.get("type") in _VERWEISARTEN:
        return teil
    ergebnisse = [stueck.inhalt for stueck in lies_baustein(teil) if isinstance(stueck, Rueckgabe)]
    return {
        name: _ohne_kennungen(wert) if name in INNENFELDER and wert not in ergebnisse else wert
        for name, wert in teil.items()
        if name not in _KENNFELDER
    }


def ohne_aufrufkennungen(anfrage: dict[str, Any]) -> dict[str, Any]:
    """Frameworks make up their own. An id within arguments or a result is data, and stays."""
    verlaeufe = (feld for feld in GESPRAECHSFELDER if feld in anfrage)
    return anfrage | {feld: _ohne_kennungen(anfrage[feld]) for feld in verlaeufe}
