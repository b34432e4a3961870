"""Warnings where two runs are not as comparable as they look."""

from collections.abc import Iterator

from analyse.auswertung.vergleich.eingriffe import MAX_PAARE, Aenderungen
from analyse.laeufe.angleichung import Laufpaar, Seite
from analyse.laeufe.lauf import Lauf


def _zur_beurteilung(seite: Seite, anderer: Lauf) -> Iterator[str]:
    lauf = seite.lauf
    for parser in sorted(set(lauf.parser) - set(anderer.parser)):
        yield (
            f"{lauf.name} was read with the parser {parser}, which {anderer.name} has not met. "
            "Pass --parser to treat both alike."
        )
    if ersetzte := seite.neueres_soll - seite.unerfuellbar:
        gespeichert = lauf.optionen.wie_gespeichert
        folge = "The stored verdicts ignore it" if gespeichert else "They are judged against that"
        yield f"Cases of {lauf.name} with a newer soll in a later run: {ersetzte}. {folge}."
    if seite.unerfuellbar:
        yield (
            f"Cases whose newer soll names a tool that {lauf.name} did not offer: "
            f"{seite.unerfuellbar}. There each run keeps its own."
        )


def vorbehalte(paar: Laufpaar, aenderungen: Aenderungen) -> Iterator[str]:
    beide = f"{paar.alt.lauf.name} and {paar.neu.lauf.name}"
    for arten in aenderungen.zu_viele:
        yield (
            f"The requests differ in {arten} ways; only the {MAX_PAARE} most frequent were "
            "examined."
        )
    if {"auftakt", "modell"} <= {aenderung.bereich for aenderung in aenderungen.liste}:
        yield (
            f"{beide} differ in both the model and the AUFTAKT (system prompt), so the effects "
            "of the two cannot be told apart."
        )
    for fragen in (a for a in aenderungen.liste if a.bereich == "frage"):
        yield f"Cases left out of the test, since their question changed: {fragen.faelle}."
    if any((a.bereich, a.name) == ("lauf", "parallel") for a in aenderungen.liste):
        yield f"{beide} ran at different concurrency; their latencies are not alike."
    if not paar.kopien:
        yield from _zur_beurteilung(paar.alt, paar.neu.lauf)
        yield from _zur_beurteilung(paar.neu, paar.alt.lauf)
    elif paar.optionen.neu_lesen or paar.optionen.korrekturen:
        yield "Re-scored copies are compared as stored, without --parser, --dialekt or --faelle."
