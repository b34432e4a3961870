"""What an answer cost: what its data states, or else what the project's prices give."""

from collections.abc import Iterator

from msgspec import Struct

from analyse.erwartung.preise import preis_fuer, tabellenkopf
from analyse.schnittstellen.adressen import modell_in
from analyse.schnittstellen.lesen.anfrage import wert_bei
from analyse.urteil.beurteilung import BeurteilteZeile


class Rechnung(Struct, frozen=True, gc=False):
    kosten: float | None
    warnungen: tuple[str, ...] = ()


def _modellnamen(beurteilt: BeurteilteZeile) -> Iterator[object]:
    """The one that answered comes first, since a router may have fallen back on another."""
    anfrage = beurteilt.zeile.anfrage
    yield beurteilt.antwort.modell
    yield wert_bei(anfrage.koerper, ("model",))
    yield modell_in(anfrage.pfad or "")


def rechnung(beurteilt: BeurteilteZeile) -> Rechnung:
    verbrauch, preise = beurteilt.antwort.verbrauch, beurteilt.optionen.preise
    if verbrauch.kosten is not None or not preise or verbrauch.tokens_ein is None:
        return Rechnung(verbrauch.kosten)
    modell = None
    for modell in (name for name in _modellnamen(beurteilt) if name and isinstance(name, str)):
        if preis := preis_fuer(preise, modell):
            warnungen = (
                f"{tabellenkopf(modell)} has no `{name}`, so those tokens cost as much as `ein`"
                for name in preis.fehlende(verbrauch)
            )
            return Rechnung(preis.kosten(verbrauch), tuple(warnungen))
    grund = f"there is no {tabellenkopf(modell)}" if modell else "the line names no `modell`"
    return Rechnung(None, (f"the cost is unknown, since {grund}",))
