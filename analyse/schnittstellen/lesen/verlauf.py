"""What a request tells about the step before it: the tools' results, or where that step is held.

A history grows with every step, so it is read from its end, and only back to the model's last turn.
"""

from collections.abc import Collection, Iterator, Sequence
from typing import Any, Protocol, TypeVar

from msgspec import Raw, Struct

from analyse.begriffe import Nachricht, Rolle, Werkzeugergebnis
from analyse.schnittstellen.bausteine import Rueckgabe
from analyse.schnittstellen.lesen.anfrage import (
    FORTSETZUNGSFELDER,
    GEDAECHTNISSE,
    GESPRAECHSFELDER,
    wert_bei,
)
from analyse.schnittstellen.lesen.bauplan import FORMEN, INNENFELDER, lies_baustein
from analyse.schnittstellen.lesen.nachrichtenfolge import Nachrichtenfolge

_VORGAENGER = [pfad for g in GEDAECHTNISSE for pfad in g.vorgaenger]
_FAEDEN = [pfad for g in GEDAECHTNISSE for pfad in g.faden]
_KENNFELDER = {feld for form in FORMEN for feld in form.kennfelder}
_VERWEISARTEN = [art for form in FORMEN for art in form.verweisarten]


class Anschluss(Struct, frozen=True):
    """How a request goes on from what the server holds: by an answer's id, or a conversation's."""

    vorgaenger: str | None
    faden: str | None
    fortsetzung: bool = False  # an SDK asks for the rest of an unfinished answer


def anschluss_von(koerper: dict[str, Raw]) -> Anschluss:
    def erste_kennung(pfade: list[tuple[str, ...]]) -> str | None:
        werte = (wert_bei(koerper, pfad) for pfad in pfade)
        return next((wert for wert in werte if isinstance(wert, str)), None)

    fortsetzung = any(wert_bei(koerper, (feld,)) for feld in FORTSETZUNGSFELDER)
    return Anschluss(erste_kennung(_VORGAENGER), erste_kennung(_FAEDEN), fortsetzung)


def letzte_ergebnisse(
    koerper: dict[str, Raw], kennungen: Collection[str | None] = ()
) -> list[Werkzeugergebnis]:
    """The results that follow the model's last turn, in their order.

    Some applications put each result right behind its call. Only the `kennungen` of that turn's
    calls tell this from several turns, and so lead further back.
    """
    ergebnisse: list[Werkzeugergebnis] = []
    fehlende, weiter_zurueck = set(kennungen) - {None}, False
    for nummer, nachricht in enumerate(reversed(Nachrichtenfolge(koerper))):
        if nachricht.rolle is not Rolle.MODELL:
            neue = nachricht.ergebnisse
            if weiter_zurueck and not (neue and all(e.id in fehlende for e in neue)):
                break
            ergebnisse[:0] = neue
        # Words at the very end are the start of an answer, which the application wrote.
        elif nummer or nachricht.aufrufe or not nachricht.text:
            fehlende -= {ergebnis.id for ergebnis in ergebnisse}
            if not (weiter_zurueck := bool(fehlende)):
                break
    return ergebnisse


def letzte_modellnachrichten(
    koerper: dict[str, Raw], fragen: int, zuege: int
) -> Iterator[Nachricht]:
    """Backwards, as far as that many messages of the user and turns of the model reach."""
    danach = None
    for nachricht in reversed(Nachrichtenfolge(koerper)):
        if nachricht.rolle is Rolle.MODELL:
            zuege -= nachricht.rolle is not danach
            yield nachricht
        elif nachricht.rolle is Rolle.NUTZER and nachricht.text:
            fragen -= 1
            if fragen <= 0 and zuege <= 0:
                return
        danach = nachricht.rolle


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


class _MitKennung(Protocol):
    @property
    def id(self) -> str | None: ...


E = TypeVar("E", bound=_MitKennung)


def ordne_zu(
    kennungen: Sequence[str | None], eigene: Sequence[E | None], spaetere: Sequence[E]
) -> list[E | None]:
    """A result for each call, given by its id: the line's own, or else the next request's.

    Ids repeat between steps and are often missing, so they only sort the results within one step.
    """
    nach_kennung = {ergebnis.id: ergebnis for ergebnis in spaetere}
    eindeutig = len(set(kennungen) - {None}) == len(kennungen) and len(nach_kennung) == len(
        spaetere
    )
    if eindeutig and nach_kennung.keys() <= set(kennungen):
        geordnet = list(map(nach_kennung.get, kennungen))
    else:
        geordnet = list(spaetere)
    a, b = dict(enumerate(eigene)), dict(enumerate(geordnet))
    return [a.get(nummer) or b.get(nummer) for nummer in range(len(kennungen))]
