"""Warnings where two runs are not as comparable as they look."""

from collections.abc import Iterator

from analyse.auswertung.bericht import parser_von
from analyse.auswertung.vergleich.angleichung import Seite
from analyse.auswertung.vergleich.ergebnis import Aenderung


def zu_aenderungen(alt: Seite, neu: Seite, aenderungen: list[Aenderung]) -> Iterator[str]:
    beide = f"{alt.lauf.name} and {neu.lauf.name}"
    if any(aenderung.bereich == "auftakt" for aenderung in aenderungen):
        yield (
            f"{beide} do not share one AUFTAKT (system prompt). Unless that is the change under "
            "test, they are not comparable."
        )
    for fragen in (aenderung for aenderung in aenderungen if aenderung.bereich == "frage"):
        yield f"Cases left out of the test, since their question changed: {fragen.faelle}."
    if any((a.bereich, a.name) == ("lauf", "parallel") for a in aenderungen):
        yield f"{beide} ran at different concurrency; their latencies are not alike."


def zur_beurteilung(alt: Seite, neu: Seite) -> Iterator[str]:
    for seite, andere in ((alt, neu.lauf), (neu, alt.lauf)):
        lauf = seite.lauf
        for parser in sorted(set(parser_von(lauf)) - set(parser_von(andere))):
            yield (
                f"{lauf.name} was read with the parser {parser}, which {andere.name} has not met. "
                "Pass --parser to treat both alike."
            )
        if ersetzte := len(seite.anderes_soll) - len(seite.eigenes_soll):
            gespeichert = lauf.lesart.regeln.wie_gespeichert
            folge = (
                "The stored verdicts ignore it" if gespeichert else "They are judged against that"
            )
            yield f"Cases of {lauf.name} with a newer soll in a later run: {ersetzte}. {folge}."
        if seite.eigenes_soll:
            yield (
                f"Cases whose newer soll names a tool that {lauf.name} did not offer: "
                f"{len(seite.eigenes_soll)}. There each run keeps its own."
            )
