"""The tables of renderers: a result's type chooses its document, and the format how that is set."""

from collections.abc import Callable, Iterable
from typing import Any

from msgspec.structs import replace

from analyse.auswertung.bericht import Bericht
from analyse.auswertung.faelle.pflege import Fallpflege
from analyse.auswertung.fallansicht import Fallansicht
from analyse.auswertung.latenz import Latenz
from analyse.auswertung.neubewertung import Neubewertung
from analyse.auswertung.seitendaten.seite import Seitendaten
from analyse.auswertung.ursachensuche.ergebnis import Ursachenbericht
from analyse.auswertung.vergleich.ergebnis import Gegenueberstellung
from analyse.darstellung import bericht, fallansicht, fallpflege, neubewertung, ursachensuche
from analyse.darstellung.bloecke import Ansicht, Block
from analyse.darstellung.fuer_programme import als_json
from analyse.darstellung.markdown import als_markdown
from analyse.darstellung.ohne_inhalte import ohne_inhalte
from analyse.darstellung.text import Textsatz
from analyse.darstellung.vergleich import dokument as vergleich
from analyse.darstellung.wortlaut import anzeigenamen

Ergebnis = (
    Bericht
    | Gegenueberstellung
    | Fallansicht
    | Latenz
    | Neubewertung
    | Fallpflege
    | Ursachenbericht
)

MAX_ZEILEN = 60
_EINTRAEGE = (10, 5, 3, 2, 1)

_DOKUMENTE: dict[type, Callable[[Any, Ansicht], Iterable[Block]]] = {
    Bericht: bericht.dokument,
    Gegenueberstellung: vergleich.dokument,
    Fallansicht: fallansicht.dokument,
    Latenz: bericht.latenzdokument,
    Neubewertung: neubewertung.dokument,
    Fallpflege: fallpflege.dokument,
    Ursachenbericht: ursachensuche.dokument,
}


def _als_text(ergebnis: Ergebnis, bloecke: Iterable[Block], ansicht: Ansicht) -> Iterable[str]:
    """A report's lists get as many entries as the screen has room for."""
    satz = Textsatz(ansicht.breite, ansicht.farbe)
    if not (ansicht.knapp and isinstance(ergebnis, Bericht | Gegenueberstellung)):
        return satz.zeilen(bloecke)
    for eintraege in _EINTRAEGE:
        bloecke = _DOKUMENTE[type(ergebnis)](ergebnis, replace(ansicht, eintraege=eintraege))
        zeilen = list(satz.zeilen(bloecke))
        if sum(1 + max(len(zeile) - 2, 0) // ansicht.breite for zeile in zeilen) <= MAX_ZEILEN:
            break
    return zeilen


def _als_junit(ergebnis: Bericht | Gegenueberstellung, ansicht: Ansicht) -> str:
    # Loaded only here, since no other format needs the XML library.
    from analyse.darstellung.junit import als_junit

    return als_junit(ergebnis, ansicht)


_FORMATE: dict[str, Callable[[Any, Iterable[Block], Ansicht], Iterable[str]]] = {
    "text": _als_text,
    "json": lambda ergebnis, *_: [als_json(ergebnis), "\n"],
    "markdown": lambda ergebnis, bloecke, _: als_markdown(
        bloecke, ergebnis.warnungen, begrenzt=isinstance(ergebnis, Bericht | Gegenueberstellung)
    ),
    "junit": lambda ergebnis, _, ansicht: [_als_junit(ergebnis, ansicht)],
}


def _als_html(seite: Seitendaten, ansicht: Ansicht) -> str:
    # Loaded only here, since no other format needs templates.
    from analyse.darstellung.seite.html import als_html

    return als_html(seite, replace(ansicht, namen=anzeigenamen(seite.ergebnis.fallnamen)))


def setze(ergebnis: Ergebnis | Seitendaten, ansicht: Ansicht) -> Iterable[str]:
    ergebnis = ohne_inhalte(ergebnis, ansicht.decknamen) if ansicht.ohne_inhalte else ergebnis
    if isinstance(ergebnis, Seitendaten):
        return [_als_html(ergebnis, ansicht)]
    if not isinstance(ergebnis, Latenz):
        ansicht = replace(ansicht, namen=anzeigenamen(ergebnis.fallnamen))
    bloecke = _DOKUMENTE[type(ergebnis)](ergebnis, ansicht)
    return _FORMATE[ansicht.format](ergebnis, bloecke, ansicht)
