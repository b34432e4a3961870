"""What one answer brings into the verdict on its round.

A result is long, and the judge needs only which rules find it a failure, so only that is kept.
"""

from collections.abc import Collection, Iterator, Sequence
from enum import StrEnum, auto

from msgspec import Struct

from analyse.begriffe import UNZUGESTELLT, Befund, Fortgang, Werkzeugergebnis
from analyse.jsonwerte import lade
from analyse.protokoll.zeile import Zeile
from analyse.schnittstellen.lesen.anfrage import gespraech
from analyse.schnittstellen.lesen.nachrichten import ergebnistext
from analyse.schnittstellen.lesen.verlauf import letzte_ergebnisse
from analyse.urteil.beurteilung import BeurteilteZeile
from analyse.urteil.versuche import Versuch, nebenversuche_in, versuche_im_verlauf, versuche_in


class Tat(StrEnum):
    """What kind of answer it is. One that is unreadable may have acted."""

    HANDELT = auto()
    SCHLAEGT_NACH = auto()
    SPRICHT = auto()
    SCHWEIGT = auto()


class Ergebnisvermerk(Struct, frozen=True, array_like=True):
    """A call's result, as the patterns of --fehlschlag that it matches."""

    id: str | None
    fehlschlaege: list[str]


class Fragenstand(Struct, frozen=True, array_like=True):
    """The user's messages: those that a step adds to its round, and all that the round plans."""

    neu: int
    geplant: int


class Beitrag(Struct, frozen=True, array_like=True):
    """What an answer did. `vorige` are the results that its request has for the step before."""

    versuche: list[Versuch]
    ergebnisse: list[Ergebnisvermerk | None]
    vorige: list[Ergebnisvermerk]
    lesbar: bool
    worte: str | None  # only where somebody asks for them
    abgezweigt: bool
    fragen: Fragenstand | None  # only where a chat is planned
    ohne_inhalt: bool = False
    wortlos: bool = False  # it is known to have no words
    nebenversuche: list[Versuch] = []  # that count only if they are forbidden
    aufgelegt: bool = False
    fremdes_soll: bool = False


class Schritt(Struct, frozen=True):
    """A round that is judged only step by step needs no `beitrag`."""

    zuege_soll: int | None
    befund: Befund
    mit_soll: bool
    unzugestellt: bool
    fortgang: Fortgang | None = None
    tat: Tat = Tat.HANDELT
    zug: int = 0
    ziel: str | None = None
    beitrag: Beitrag | None = None


class Vorlauf(Struct, frozen=True):
    """What only the round knows of the steps before a line."""

    kennungen: Collection[str | None] = ()  # of the calls in the step before
    zuege: int | None = None  # their number, if some were not recorded and only its history tells


_UNBEKANNT = Vorlauf()


def eigene_ergebnisse(zeile: Zeile) -> list[Werkzeugergebnis | None]:
    wert = lade(zeile.ergebnisse)
    alle = wert if isinstance(wert, list) else [wert]
    return [None if teil is None else Werkzeugergebnis(ergebnistext(teil)) for teil in alle]


def _fragenstand(zeile: Zeile) -> Fragenstand | None:
    if not (zeile.erwartung.fragen and zeile.anfrage.koerper):
        return None
    verlauf = gespraech(zeile.anfrage.koerper)
    neu = verlauf.neue_fragen if zeile.zug else len(verlauf.fragen)
    return Fragenstand(neu, zeile.erwartung.fragen)


def tat_von(beurteilt: BeurteilteZeile) -> Tat:
    lesung, regeln = beurteilt.lesung, beurteilt.optionen.regeln
    if lesung.bruch is not None:
        return Tat.HANDELT
    if ist := beurteilt.urteil.ist:
        return Tat.SCHLAEGT_NACH if all(regeln.ist_frei(a.name) for a in ist) else Tat.HANDELT
    return Tat.SPRICHT if beurteilt.antwort.text is None or lesung.worte else Tat.SCHWEIGT


def beitrag_von(
    beurteilt: BeurteilteZeile, mit_worten: bool = False, davor: Vorlauf = _UNBEKANNT
) -> Beitrag:
    zeile, lesung, regeln = beurteilt.zeile, beurteilt.lesung, beurteilt.optionen.regeln
    vorige = letzte_ergebnisse(zeile.anfrage.koerper, davor.kennungen) if zeile.zug else []
    nebenversuche = list(nebenversuche_in(beurteilt))
    if davor.zuege is not None or not zeile.zug:
        nebenversuche += versuche_im_verlauf(beurteilt, davor.zuege or 0)
    text = beurteilt.antwort.text

    def vermerk(ergebnis: Werkzeugergebnis) -> Ergebnisvermerk:
        return Ergebnisvermerk(ergebnis.id, regeln.fehlschlaege(ergebnis.text))

    return Beitrag(
        versuche_in(beurteilt),
        [vermerk(ergebnis) if ergebnis else None for ergebnis in eigene_ergebnisse(zeile)],
        list(map(vermerk, vorige)),
        lesung.bruch is None,
        beurteilt.worte if mit_worten or beurteilt.erwartet_worte else None,
        zeile.abgezweigt,
        _fragenstand(zeile),
        zeile.ohne_inhalt,
        text is not None and not (text.strip() if beurteilt.antwort.aufrufe else lesung.worte),
        nebenversuche,
        zeile.aufgelegt,
        zeile.erwartung.fremd,
    )


def verstummte(schritte: Sequence[Schritt]) -> Iterator[int]:
    """The empty answers that leave the user's message with nothing but lookups."""
    gehandelt = False
    for index, schritt in enumerate(schritte):
        if schritt.tat is Tat.SCHWEIGT and not gehandelt:
            yield index
        if schritt.tat is not Tat.SCHLAEGT_NACH:
            gehandelt = schritt.tat is Tat.HANDELT


def schritt_von(beurteilt: BeurteilteZeile) -> Schritt:
    zeile, urteil = beurteilt.zeile, beurteilt.urteil
    return Schritt(
        zeile.erwartung.zuege,
        urteil.befund,
        zeile.erwartung.soll is not None,
        any(hinweis in UNZUGESTELLT for hinweis in urteil.hinweise),
        zeile.fortgang,
        tat_von(beurteilt),
        zeile.zug,
        beurteilt.ziel,
        beitrag_von(beurteilt) if beurteilt.ziel else None,
    )
