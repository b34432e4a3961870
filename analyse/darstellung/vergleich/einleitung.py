"""The first paragraphs of a comparison: the rates, the change, and what makes it less."""

import math
from collections.abc import Iterator

from analyse.auswertung.bericht import Laufbericht
from analyse.auswertung.vergleich.ergebnis import Paarquote, Vergleich
from analyse.begriffe import Hinweis
from analyse.darstellung import wortlaut as w
from analyse.darstellung.bericht import fehlende_runden, unfertige
from analyse.darstellung.bloecke import Absatz, Ansicht, Block
from analyse.darstellung.sprache import FACHLICH
from analyse.darstellung.vergleich import verhalten
from analyse.darstellung.vergleich.eingriffe import ursache
from analyse.darstellung.vergleich.schlagzeile import schlagzeile, zum_soll


def ohne_paare(alt: Laufbericht, neu: Laufbericht) -> str:
    if alt.bewertet or neu.bewertet:
        return "No case has the same question, an answer and {a soll} in both runs."
    return "There is no {soll}, and so no rate."


def gleiche_faelle(alt: Laufbericht, neu: Laufbericht, gepaart: Paarquote) -> bool:
    """Whether the runs' own rates are those of the paired cases."""
    return all(
        lauf.quote is not None and math.isclose(lauf.quote, quote)
        for lauf, quote in ((alt, gepaart.alt), (neu, gepaart.neu))
    )


def _paarsaetze(vergleich: Vergleich, gepaart: Paarquote) -> Iterator[Block]:
    kopf, punkte = schlagzeile(vergleich), w.punkte(gepaart.aenderung)
    faelle = w.anzahl(gepaart.faelle, "other paired case" if vergleich.wie_zuvor else "paired case")
    yield Absatz(f"Change: {punkte} points on {faelle}{kopf.intervall}.", kopf.ton)
    teile = [f"{ursache(n, vergleich)} {w.punkte(t)}" for n, t in vergleich.ursachen.items() if t]
    ursachen = f" By cause: {', '.join(teile)}." if teile and not vergleich.wie_zuvor else ""
    bleiben = vergleich.weiter_gescheitert
    in_beiden = f", {bleiben:,} failing in both" if bleiben else ""
    yield Absatz(
        f"{gepaart.verbessert:,} better, {gepaart.verschlechtert:,} worse{in_beiden}.{ursachen}"
    )
    yield Absatz(kopf.rauschen)
    besser, schlechter = len(vergleich.belegt_besser), len(vergleich.belegt_schlechter)
    if besser or schlechter:
        yield Absatz(f"Single cases beyond noise: {besser:,} better, {schlechter:,} worse.")


_UNZUGESTELLT = {
    Hinweis.NUR_IM_TEXT: (
        "whose calls came only as text",
        "the server, whose tool-call parser missed them",
    ),
    Hinweis.UNBEKANNTES_FORMAT: ("that look like calls", "a format that no dialect reads"),
    Hinweis.AUFGELEGT: ("that were not waited for", "the application's time limit"),
}


def lieferung(alt: Laufbericht, neu: Laufbericht, vergleich: Vergleich) -> Iterator[Absatz]:
    if not vergleich.geliefert:
        return
    saetze, gruende = [], []
    for hinweis, (antworten, grund) in _UNZUGESTELLT.items():
        davor, danach = (lauf.hinweise.get(hinweis, 0) for lauf in (alt, neu))
        if davor or danach:
            saetze.append(f"Answers {antworten}: {davor:,} -> {danach:,}.")
            gruende.append(f"Cause: {grund}.")
    if gepaart := vergleich.geliefert.gepaart:
        saetze.append(
            f"As delivered to an application, the change is {w.punkte(gepaart.aenderung)} points:"
            f" {gepaart.verbessert:,} better, {gepaart.verschlechtert:,} worse."
        )
    yield Absatz(" ".join(saetze + gruende), "schlecht" if vergleich.durch_server else "normal")


def vorbehalte(alt: Laufbericht, neu: Laufbericht, vergleich: Vergleich) -> Iterator[Absatz]:
    """What makes the change less than it seems."""
    if vergleich.durch_soll:
        yield Absatz(f"{zum_soll(vergleich)}.")
    if vergleich.durch_server:
        yield from lieferung(alt, neu, vergleich)


def _nachgeholte(vergleich: Vergleich) -> Iterator[str]:
    for nachgeholt in vergleich.nachgeholt:
        art = "cut" if nachgeholt.befund == "abgeschnitten" else nachgeholt.befund
        anteil = w.von(nachgeholt.gelungen, nachgeholt.gesendet)
        satz = f"{anteil} {art} answers now succeed"
        if nachgeholt.ohne_soll:
            satz += f". Whole, but without a soll of their own: {nachgeholt.ohne_soll:,}"
        yield satz


def _quoten(alt: Laufbericht, neu: Laufbericht, vergleich: Vergleich) -> Iterator[Block]:
    titel, gepaart = f"{vergleich.alt} -> {vergleich.neu}", vergleich.gepaart
    if vergleich.nachgeholt:
        yield from (Absatz(f"{titel}: {satz}", "stark") for satz in _nachgeholte(vergleich))
        return
    staende = " -> ".join(w.von(lauf.gelungen, lauf.bewertet) for lauf in (alt, neu))
    soll = f"; {zum_soll(vergleich)}" if vergleich.durch_soll else ""
    if zuvor := vergleich.wie_zuvor:
        yield Absatz(f"{titel}: {verhalten.geaenderte(zuvor)}", "stark")
        yield Absatz(verhalten.zur_herkunft(zuvor))
    elif gepaart and not gleiche_faelle(alt, neu, gepaart):
        quoten = f"{w.prozent(gepaart.alt)} -> {w.prozent(gepaart.neu)}"
        yield Absatz(f"{titel}: {quoten} gelungen in the paired cases{soll}", "stark")
        yield Absatz(f"Over all their rounds, which are not alike: {staende}.")
    elif gepaart or ((alt.bewertet or neu.bewertet) and not vergleich.ohne_ergebnis):
        quoten = f"{w.prozent(alt.quote)} -> {w.prozent(neu.quote)}"
        yield Absatz(f"{titel}: {staende} gelungen ({quoten}){soll}", "stark")
    else:
        yield Absatz(f"{titel}: {schlagzeile(vergleich).fazit}", "stark")


def einleitung(
    alt: Laufbericht, neu: Laufbericht, vergleich: Vergleich, ansicht: Ansicht
) -> Iterator[Block]:
    yield from _quoten(alt, neu, vergleich)
    yield from (*fehlende_runden(alt), *fehlende_runden(neu))
    yield from (*unfertige(alt, ansicht), *unfertige(neu, ansicht))
    if alt.ohne_antwort or neu.ohne_antwort:
        yield Absatz(
            f"Request errors: {alt.ohne_antwort:,} -> {neu.ohne_antwort:,}. They lower a run's "
            "own rate and stay out of the change.",
            "schlecht",
        )
    if vergleich.getestet:
        yield from _paarsaetze(vergleich, vergleich.getestet)
    elif not vergleich.gepaart:
        yield Absatz(FACHLICH(ohne_paare(alt, neu)))
    # Findings have a list, and without any rate this is the first line.
    test = None if vergleich.ohne_ergebnis else vergleich.verhalten
    if test and not test.merkmale and (alt.bewertet or neu.bewertet):
        yield Absatz(f"{verhalten.befund(test)}.")
    yield from lieferung(alt, neu, vergleich)
