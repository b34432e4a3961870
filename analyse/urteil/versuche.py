"""The calls that a line shows to have been attempted, readable or not."""

import re
from collections.abc import Iterator

from analyse.begriffe import Lesung, Rohaufruf, Rolle
from analyse.dialekte.form import NAME
from analyse.dialekte.netz import namen_in_aufrufsyntax
from analyse.erwartung.regeln import passt_auf
from analyse.erwartung.rundenziel import lies_ziel
from analyse.fehler import Zeilenfehler
from analyse.protokoll.aufrufe import Aufruffehler, lies_aufruf
from analyse.runden.schritt import Versuch
from analyse.runden.verlaufsende import rueckwaerts
from analyse.schnittstellen.lesen.nachrichtenfolge import Nachrichtenfolge
from analyse.urteil.beurteilung import BeurteilteZeile


def nativer_versuch(roh: Rohaufruf) -> Versuch:
    try:
        return Versuch(roh.name, lies_aufruf(roh).arguments, roh.id)
    except (Aufruffehler, Zeilenfehler):
        return Versuch(roh.name if isinstance(roh.name, str) else "", None, roh.id)


def _im_text(text: str, lesung: Lesung, beurteilt: BeurteilteZeile) -> list[Versuch]:
    versuche = [Versuch(aufruf.name, aufruf.arguments) for aufruf in lesung.aufrufe]
    if lesung.bruch:
        namen = namen_in_aufrufsyntax(text.replace(lesung.denken, ""))
        verboten = lies_ziel(beurteilt.ziel).verboten if beurteilt.ziel else []
        if werkzeuge := beurteilt.anfrage.werkzeuge:
            namen = {n for n in namen if n in werkzeuge.funktionen or passt_auf(n, verboten)}
        namen -= {versuch.name for versuch in versuche}
        versuche += (Versuch(name, None) for name in sorted(namen))
    return versuche


def versuche_in(beurteilt: BeurteilteZeile) -> list[Versuch]:
    """Those that the answer is judged by."""
    antwort, lesung = beurteilt.antwort, beurteilt.lesung
    if not antwort.aufrufe and beurteilt.zeile.abgewiesen and not lesung.aufrufe:
        return []
    if not antwort.aufrufe:
        return _im_text(antwort.text or "", lesung, beurteilt)
    if lesung.bruch or len(antwort.aufrufe) != len(lesung.aufrufe):
        return list(map(nativer_versuch, antwort.aufrufe))
    paare = zip(lesung.aufrufe, antwort.aufrufe, strict=True)
    return [Versuch(aufruf.name, aufruf.arguments, roh.id) for aufruf, roh in paare]


def nebenversuche_in(beurteilt: BeurteilteZeile) -> Iterator[Versuch]:
    """Those that only `verboten` looks at: the provider's, and unjudged ones in the text."""
    antwort, werkzeuge = beurteilt.antwort, beurteilt.anfrage.werkzeuge
    yield from map(nativer_versuch, antwort.anbieteraufrufe)
    if antwort.aufrufe and antwort.text:
        yield from _im_text(antwort.text, beurteilt.lies(antwort.text), beurteilt)
    if werkzeuge and (verdacht := beurteilt.lesung.verdacht):
        # A name that follows a word and a blank is part of a sentence.
        worte = re.findall(rf"(?<=\w ){NAME}|({NAME})", verdacht)
        namen = (wort.removeprefix("functions.") for wort in worte)
        yield from (Versuch(name, None) for name in namen if name in werkzeuge.funktionen)


def versuche_im_verlauf(
    beurteilt: BeurteilteZeile, folge: Nachrichtenfolge, zuege: int
) -> Iterator[Versuch]:
    """In the part of its history that is its round's, which holds at least `zuege` answers."""
    fragen, ab = beurteilt.zeile.erwartung.fragen or 1, len(folge)
    for ende in rueckwaerts(folge):
        ab = min(ab, ende.laenge)
        # What comes with a result is no new question.
        fragen -= 0 if ende.ergebnisse and not beurteilt.zeile.erwartung.zuege else len(ende.fragen)
        if fragen <= 0 and zuege <= 0:
            break
        ab, zuege = ende.stelle, zuege - 1
    for nachricht in map(folge.__getitem__, range(ab, len(folge))):
        if nachricht.rolle is Rolle.MODELL:
            yield from map(nativer_versuch, (*nachricht.aufrufe, *nachricht.anbieteraufrufe))
            if text := nachricht.text:
                yield from _im_text(text, beurteilt.lies(text), beurteilt)
