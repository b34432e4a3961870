"""Warnings where two runs are not as comparable as they look."""

from collections.abc import Iterator

from analyse.auswertung.vergleich.ausgaenge import ungleich_beurteilte
from analyse.auswertung.vergleich.eingriffe import MAX_PAARE, Aenderungen
from analyse.laeufe.angleichung import Laufpaar, Seite
from analyse.laeufe.lauf import Lauf
from analyse.meldung import Meldung, meldung


def _zur_beurteilung(seite: Seite, anderer: Lauf) -> Iterator[Meldung]:
    lauf = seite.lauf
    for parser in sorted(set(lauf.parser) - set(anderer.parser)):
        yield meldung("anderer_parser", name=lauf.name, parser=parser, anderer=anderer.name)
    if ersetzte := seite.neueres_soll - seite.unerfuellbar:
        gespeichert = lauf.optionen.wie_gespeichert
        yield meldung("neueres_soll", name=lauf.name, anzahl=ersetzte, gespeichert=gespeichert)
    if seite.unerfuellbar:
        yield meldung("soll_unerfuellbar", name=lauf.name, anzahl=seite.unerfuellbar)


def vorbehalte(paar: Laufpaar, aenderungen: Aenderungen) -> Iterator[Meldung]:
    alt, neu = paar.alt.lauf, paar.neu.lauf
    for arten in aenderungen.zu_viele:
        yield meldung("zu_viele_aenderungen", anzahl=arten, geprueft=MAX_PAARE)
    if {"auftakt", "modell"} <= {aenderung.bereich for aenderung in aenderungen.liste}:
        yield meldung("modell_und_auftakt", alt=alt.name, neu=neu.name)
    for fragen in (a for a in aenderungen.liste if a.bereich == "frage"):
        yield meldung("andere_frage", anzahl=fragen.faelle)
    if any((a.bereich, a.name) == ("lauf", "parallel") for a in aenderungen.liste):
        yield meldung("anders_parallel", alt=alt.name, neu=neu.name)
    if not paar.kopien:
        yield from _zur_beurteilung(paar.alt, neu)
        yield from _zur_beurteilung(paar.neu, alt)
        if faelle := ungleich_beurteilte(paar):
            yield meldung("anderer_massstab", faelle, alt=alt.name, neu=neu.name)
    elif paar.optionen.neu_lesen or paar.optionen.korrekturen:
        yield meldung("kopien_wie_gespeichert")
