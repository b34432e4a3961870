"""The document of `zeige`: a conversation as a transcript, and any other round answer by answer."""

import json
from collections.abc import Iterator

from analyse.auswertung.fallansicht import (
    Aufrufansicht,
    Fallansicht,
    Rundenansicht,
    Schrittansicht,
    Zugansicht,
)
from analyse.begriffe import ZERBROCHEN
from analyse.darstellung import wortlaut as w
from analyse.darstellung.bloecke import Absatz, Ansicht, Block, Eintrag, Roh, Titel
from analyse.darstellung.einzelfall import ausgaben, eckdaten, kurze_gruende
from analyse.jsonwerte import als_text


def _anfrage(schritt: Schrittansicht, davor: Schrittansicht | None) -> Iterator[Block]:
    """What is the same as in the exchange before is not repeated."""
    if schritt.parameter and not (davor and davor.parameter == schritt.parameter):
        yield Roh("Parameters", als_text(schritt.parameter))
    if schritt.werkzeuge and not (davor and davor.werkzeuge == schritt.werkzeuge):
        yield Roh("Tools", ", ".join(schritt.werkzeuge))
    if schritt.auftakt and not (davor and davor.auftakt == schritt.auftakt):
        yield Roh("System prompt", schritt.auftakt)


def _koerper(schritt: Schrittansicht) -> Iterator[Block]:
    for titel, koerper in (
        ("Request body", schritt.anfrage),
        ("Response body", schritt.antwort),
    ):
        if isinstance(koerper, str):
            yield Roh(titel, koerper)
        elif koerper is not None:
            yield Roh(titel, json.dumps(koerper, ensure_ascii=False, indent=2))


def _ergebnisse(schritt: Schrittansicht, zug: Zugansicht) -> list[object]:
    if schritt.ergebnisse:
        return schritt.ergebnisse if isinstance(schritt.ergebnisse, list) else [schritt.ergebnisse]
    return [aufruf.ergebnis for aufruf in zug.aufrufe if aufruf.ergebnis is not None]


def _antwort(schritt: Schrittansicht, zug: Zugansicht) -> Iterator[Block]:
    e = schritt.einzelheit
    if e.inhalt:
        yield from [Roh("Question", e.inhalt.frage)] if e.inhalt.frage else ()
        yield from ausgaben(e.inhalt)
    if gruende := kurze_gruende(e, ganz=True):
        yield Eintrag("What is wrong (soll -> ist)", tuple(gruende))
    for ergebnis in _ergebnisse(schritt, zug):
        yield Roh("Tool result", ergebnis if isinstance(ergebnis, str) else als_text(ergebnis))


def _aufruf(zug: int, aufruf: Aufrufansicht) -> Iterator[Block]:
    vermerke = ["forbidden"] if aufruf.verboten else []
    if not (aufruf.zaehlt or aufruf.verboten):
        grund = " ".join(aufruf.beiseite) or "its answer is broken or has another run's history"
        vermerke = [f"not counted: {grund}"]
    argumente = "(unreadable)" if aufruf.arguments is None else als_text(aufruf.arguments)
    yield Roh(", ".join([f"Step {zug}, call", *vermerke]), f"{aufruf.name} {argumente}")
    yield Roh("Tool result", "(none recorded)" if aufruf.ergebnis is None else aufruf.ergebnis)


def _gespraechszug(schritt: Schrittansicht, zug: Zugansicht) -> Iterator[Block]:
    e = schritt.einzelheit
    yield from (Roh("User", frage) for frage in zug.fragen)
    if e.inhalt and e.inhalt.denken:
        yield Roh(f"Step {zug.zug}, reasoning", e.inhalt.denken)
    if e.befund in ZERBROCHEN and e.inhalt:
        yield Absatz(
            f"Step {zug.zug} is {e.befund}. Line {schritt.zeile}: {eckdaten(e)}", "schlecht"
        )
        yield from (
            roh for roh in ausgaben(e.inhalt) if roh.titel not in ("Reasoning", "soll", "ist")
        )
    elif zug.worte or not zug.aufrufe:
        yield Roh(f"Step {zug.zug}, model", zug.worte or "(empty)")
    if gruende := kurze_gruende(e, ganz=True):
        yield Eintrag("What is wrong", tuple(gruende))
    if e.hinweise and e.befund not in ZERBROCHEN:
        yield Absatz(f"Hints on step {zug.zug}: {' '.join(e.hinweise)}", "leise")
    for aufruf in zug.aufrufe:
        yield from _aufruf(zug.zug, aufruf)


def _ziel(runde: Rundenansicht) -> Iterator[Block]:
    if runde.ziel:
        felder = (
            f"{name}: {als_text(wert)}" for name, wert in runde.ziel.items() if wert is not False
        )
        yield Roh("Expected of the round", "\n".join(felder))
    if runde.unterschiede:
        gruende = tuple(unterschied.als_text(ganz=True) for unterschied in runde.unterschiede)
        yield Eintrag(f"What is wrong with the round (soll -> ist): {runde.befund}", gruende)


def dokument(fall: Fallansicht, ansicht: Ansicht) -> Iterator[Block]:
    dialog = any(schritt.einzelheit.zug for schritt in fall.austausche)
    stufe = fall.austausche[0].stufe
    name = ansicht.name(fall.fall) + (f" ({stufe})" if stufe else "")
    schritte = {
        (s.einzelheit.lauf, s.einzelheit.runde, s.einzelheit.zug): s for s in fall.austausche
    }
    davor = None
    for runde in fall.runden:
        titel = f"{name} in {runde.lauf}, round {runde.runde}"
        if runde.gespraech:
            yield Titel(f"{titel}: {runde.befund}")
            yield Absatz(
                "; ".join([w.aufwand(runde.aufwand), *(f"hint: {h}" for h in runde.hinweise)])
            )
        for zug in runde.zuege:
            if not (schritt := schritte.get((runde.lauf, runde.runde, zug.zug))):
                continue
            if not runde.gespraech:
                e = schritt.einzelheit
                yield Titel(f"{titel}{f', step {e.zug}' if dialog else ''}: {e.befund}")
                yield Absatz(f"Line {schritt.zeile}: {eckdaten(e)}")
            yield from _anfrage(schritt, davor)
            yield from (_gespraechszug if runde.gespraech else _antwort)(schritt, zug)
            yield from _koerper(schritt) if ansicht.mit_koerpern else ()
            davor = schritt
        yield from _ziel(runde)
    if fall.regeln or fall.fall in ansicht.namen:
        yield Titel("Notes")
        yield from [Absatz(f"The case's id is {fall.fall}.")] if fall.fall in ansicht.namen else ()
    for lauf, wirkungen in fall.regeln.items():
        yield from w.regelsatz(lauf, wirkungen)
