"""The document of `zeige`, and the short forms of one answer that other documents use."""

import json
from collections.abc import Iterator

from rich.cells import cell_len

from analyse.auswertung.einzelfall import Austausch, Einzelheit, Fallansicht, Fundstelle, Inhalt
from analyse.darstellung import wortlaut as w
from analyse.darstellung.bloecke import Absatz, Block, Eintrag, Roh, Titel
from analyse.darstellung.zeichen import einzeilig
from analyse.jsonwerte import als_text


def _fundstelle(stelle: Fundstelle) -> list[str]:
    wo = "" if stelle.stelle is None else f" at character {stelle.stelle}"
    if stelle.nativer_aufruf is not None:
        wo += f" of call {stelle.nativer_aufruf + 1}"
    zeilen = [f"unreadable{wo}: {stelle.grund}"]
    if stelle.davor is not None:
        davor = einzeilig(stelle.davor)
        zeilen += [davor + einzeilig(stelle.danach or ""), " " * cell_len(davor) + "^"]
    return zeilen


def kurze_gruende(einzelheit: Einzelheit, ganz: bool = False) -> list[str]:
    zeilen = _fundstelle(einzelheit.unlesbar) if einzelheit.unlesbar else []
    if einzelheit.inhalt and einzelheit.inhalt.fehler:
        zeilen.append(f"error: {w.wert(einzelheit.inhalt.fehler, ganz)}")
    return zeilen + [w.unterschied(u, ganz) for u in einzelheit.unterschiede]


def eckdaten(e: Einzelheit) -> str:
    grenze = f" of {e.tokengrenze}" if e.tokengrenze else ""
    teile = (
        f"finish_reason {e.finish_reason or '-'}",
        e.dauer_s is not None and w.sekunden(e.dauer_s),
        e.tokens_aus is not None and f"{e.tokens_aus}{grenze} tokens",
        e.dialekt and f"read as {e.dialekt}",
        e.hinweise and f"hints: {' '.join(e.hinweise)}",
    )
    return ", ".join(teil for teil in teile if teil)


def _als_zeilen(wert: object) -> str:
    return (
        "\n".join(map(als_text, wert))
        if wert and isinstance(wert, list | tuple)
        else als_text(wert)
    )


def ausgaben(inhalt: Inhalt) -> Iterator[Roh]:
    if inhalt.denken:
        yield Roh("Reasoning", inhalt.denken)
    if inhalt.roh_inhalt or not inhalt.aufrufe:
        fehlt = "(not recorded)" if inhalt.roh_inhalt is None else "(empty)"
        yield Roh("Raw output", inhalt.roh_inhalt or fehlt)
    for aufruf in inhalt.aufrufe:
        roh = aufruf.arguments if isinstance(aufruf.arguments, str) else als_text(aufruf.arguments)
        yield Roh("Native call, as sent", f"{aufruf.name} {roh}")
    yield Roh("soll", "(none)" if inhalt.soll is None else _als_zeilen(inhalt.soll))
    yield Roh("ist", _als_zeilen(inhalt.ist))


def _anfrage(austausch: Austausch, davor: Austausch | None) -> Iterator[Block]:
    """What is the same as in the exchange before is not repeated."""
    if austausch.parameter and not (davor and davor.parameter == austausch.parameter):
        yield Roh("Parameters", als_text(austausch.parameter))
    if austausch.werkzeuge and not (davor and davor.werkzeuge == austausch.werkzeuge):
        yield Roh("Tools", ", ".join(austausch.werkzeuge))
    if austausch.auftakt and not (davor and davor.auftakt == austausch.auftakt):
        yield Roh("System prompt", austausch.auftakt)
    if (inhalt := austausch.einzelheit.inhalt) and inhalt.frage:
        yield Roh("Question", inhalt.frage)


def _koerper(austausch: Austausch) -> Iterator[Block]:
    for titel, koerper in (
        ("Request body", austausch.anfrage),
        ("Response body", austausch.antwort),
    ):
        if isinstance(koerper, str):
            yield Roh(titel, koerper)
        elif koerper is not None:
            yield Roh(titel, json.dumps(koerper, ensure_ascii=False, indent=2))


def dokument(ansicht: Fallansicht, mit_koerpern: bool) -> Iterator[Block]:
    dialog = any(austausch.einzelheit.zug for austausch in ansicht.austausche)
    for davor, austausch in zip([None, *ansicht.austausche], ansicht.austausche, strict=False):
        e = austausch.einzelheit
        stufe = f" ({austausch.stufe})" if austausch.stufe else ""
        zug = f", step {e.zug}" if dialog else ""
        yield Titel(f"{ansicht.fall}{stufe} in {e.lauf}, round {e.runde}{zug}: {e.befund}")
        yield Absatz(f"Line {austausch.zeile}: {eckdaten(e)}")
        yield from _anfrage(austausch, davor)
        yield from ausgaben(e.inhalt) if e.inhalt else ()
        if gruende := kurze_gruende(e, ganz=True):
            yield Eintrag("What is wrong (soll -> ist)", tuple(gruende))
        ergebnisse = austausch.ergebnisse or []
        for ergebnis in ergebnisse if isinstance(ergebnisse, list) else [ergebnisse]:
            yield Roh("Tool result", ergebnis if isinstance(ergebnis, str) else als_text(ergebnis))
        yield from _koerper(austausch) if mit_koerpern else ()
