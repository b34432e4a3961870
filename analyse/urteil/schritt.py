"""What one answer brings into the verdict on its round.

A result is long, and the judge needs only which rules find it a failure, so only that is kept.
"""

from collections.abc import Collection, Iterator
from typing import Any

from msgspec import Struct

from analyse.begriffe import Befund, Fortgang, Hinweis, Werkzeugergebnis
from analyse.dialekte.netz import namen_in_aufrufsyntax
from analyse.erwartung.regeln import passt_auf
from analyse.erwartung.ziel import lies_ziel
from analyse.jsonwerte import lade
from analyse.protokoll.aufrufe import Aufruffehler, lies_aufruf
from analyse.protokoll.zeile import Zeile
from analyse.schnittstellen.anfrage import gespraech
from analyse.schnittstellen.verlauf import ergebnistext, letzte_ergebnisse
from analyse.urteil.beurteilung import BeurteilteZeile


class Ergebnisvermerk(Struct, frozen=True, array_like=True):
    """A call's result, as the patterns of --fehlschlag that it matches."""

    id: str | None
    fehlschlaege: list[str]


class Versuch(Struct, frozen=True, array_like=True):
    """An attempted call. One that is unreadable has no `arguments`."""

    name: str
    arguments: dict[str, Any] | None
    id: str | None = None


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
    stumm: bool = False  # it is known to have neither words nor a call


class Schritt(Struct, frozen=True):
    """A round that is judged only step by step needs no `beitrag`."""

    zuege_soll: int | None
    befund: Befund
    mit_soll: bool
    nur_im_text: bool
    fortgang: Fortgang | None = None
    zug: int = 0
    ziel: str | None = None
    beitrag: Beitrag | None = None


def eigene_ergebnisse(zeile: Zeile) -> list[Werkzeugergebnis | None]:
    wert = lade(zeile.ergebnisse)
    alle = wert if isinstance(wert, list) else [wert]
    return [None if teil is None else Werkzeugergebnis(ergebnistext(teil)) for teil in alle]


def _native_versuche(beurteilt: BeurteilteZeile) -> Iterator[Versuch]:
    for roh in beurteilt.antwort.aufrufe:
        try:
            yield Versuch(roh.name, lies_aufruf(roh).arguments, roh.id)
        except Aufruffehler:
            yield Versuch(roh.name if isinstance(roh.name, str) else "", None, roh.id)


def versuche_in(beurteilt: BeurteilteZeile) -> list[Versuch]:
    antwort, lesung, werkzeuge = beurteilt.antwort, beurteilt.lesung, beurteilt.anfrage.werkzeuge
    if antwort.aufrufe and (lesung.bruch or len(antwort.aufrufe) != len(lesung.aufrufe)):
        return list(_native_versuche(beurteilt))
    kennungen = [roh.id for roh in antwort.aufrufe] or [None] * len(lesung.aufrufe)
    versuche = [
        Versuch(a.name, a.arguments, k) for a, k in zip(lesung.aufrufe, kennungen, strict=True)
    ]
    if lesung.bruch:
        namen = namen_in_aufrufsyntax((antwort.text or "").replace(lesung.denken, ""))
        verboten = lies_ziel(beurteilt.ziel).verboten if beurteilt.ziel else []
        if werkzeuge:
            namen = {n for n in namen if n in werkzeuge.funktionen or passt_auf(n, verboten)}
        namen -= {versuch.name for versuch in versuche}
        versuche += (Versuch(name, None) for name in sorted(namen))
    return versuche


def _fragenstand(zeile: Zeile) -> Fragenstand | None:
    if not (zeile.erwartung.fragen and zeile.anfrage.koerper):
        return None
    verlauf = gespraech(zeile.anfrage.koerper)
    neu = verlauf.neue_fragen if zeile.zug else len(verlauf.fragen)
    return Fragenstand(neu, zeile.erwartung.fragen)


def beitrag_von(
    beurteilt: BeurteilteZeile, mit_worten: bool = False, kennungen: Collection[str | None] = ()
) -> Beitrag:
    """`kennungen` are those of the calls in the step before, where they are known."""
    zeile, lesung, regeln = beurteilt.zeile, beurteilt.lesung, beurteilt.optionen.regeln
    vorige = letzte_ergebnisse(zeile.anfrage.koerper, kennungen) if zeile.zug else []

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
        not (lesung.worte or lesung.versucht or beurteilt.antwort.text is None),
    )


def schritt_von(beurteilt: BeurteilteZeile) -> Schritt:
    zeile, urteil = beurteilt.zeile, beurteilt.urteil
    return Schritt(
        zeile.erwartung.zuege,
        urteil.befund,
        zeile.erwartung.soll is not None,
        Hinweis.NUR_IM_TEXT in urteil.hinweise,
        zeile.fortgang,
        zeile.zug,
        beurteilt.ziel,
        beitrag_von(beurteilt) if beurteilt.ziel else None,
    )
