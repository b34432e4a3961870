"""Advice as entries of a list."""

from collections.abc import Iterator

from analyse.auswertung.bericht import Laufbericht
from analyse.auswertung.rat.ergebnis import Rat
from analyse.darstellung import wortlaut as w
from analyse.darstellung.bloecke import Ansicht, Block, Eintrag, Titel
from analyse.darstellung.ratstexte import ratstext


def eintrag(rat: Rat, ansicht: Ansicht) -> Eintrag:
    text = ratstext(rat)
    einsatz = f"At stake: {100 * rat.anteil:.1f} points. " if rat.anteil else ""
    beispiel = f"Example: {ansicht.name(rat.fall)}." if rat.fall else ""
    # On one screen, what to try says enough of the cause, unless the verdicts are in doubt.
    mit_ursache = not (ansicht.knapp and rat.anteil) or rat.ist_zweifel
    ursache = [f"Likely cause: {text.ursache}"] if mit_ursache else []
    saetze = (einsatz + beispiel, *ursache, f"Try: {text.versuch}")
    return Eintrag(text.beobachtung, (rat.probe,) if rat.probe else (), saetze, rat.befehl)


def zweifel(laeufe: list[Laufbericht], ansicht: Ansicht) -> Iterator[Block]:
    """For runs whose advice is not shown: a comparison is no surer than their verdicts."""
    je_lauf = {lauf.name: rat for lauf in laeufe for rat in lauf.rat if rat.ist_zweifel}
    if je_lauf:
        yield Titel(f"Verdicts in doubt in {w.aufgezaehlt(list(je_lauf), ansicht.gezeigt)}")
        yield eintrag(je_lauf.popitem()[1], ansicht)


def ratschlaege(lauf: Laufbericht, ansicht: Ansicht, gezeigt: int | None) -> Iterator[Block]:
    if lauf.rat:
        yield Titel(f"What to try next in {lauf.name}")
        yield from (eintrag(rat, ansicht) for rat in lauf.rat[:gezeigt])
        yield from w.weitere(len(lauf.rat), gezeigt)
