"""The short forms of one answer, which several documents use."""

from collections.abc import Iterator

from rich.cells import cell_len

from analyse.auswertung.einzelfall import Einzelheit, Fundstelle, Inhalt
from analyse.auswertung.leseform import benannt
from analyse.darstellung import wortlaut as w
from analyse.darstellung.bloecke import Roh
from analyse.darstellung.zeichen import als_eine_zeile
from analyse.erwartung.wertdiff import werttext
from analyse.jsonwerte import als_text


def _fundstelle(stelle: Fundstelle) -> list[str]:
    wo = "" if stelle.stelle is None else f" at character {stelle.stelle}"
    if stelle.nativer_aufruf is not None:
        wo += f" of call {stelle.nativer_aufruf + 1}"
    zeilen = [f"unreadable{wo}: {stelle.grund}"]
    if stelle.davor is not None:
        davor = als_eine_zeile(stelle.davor)
        zeilen += [davor + als_eine_zeile(stelle.danach or ""), " " * cell_len(davor) + "^"]
    return zeilen


def kurze_gruende(einzelheit: Einzelheit, ganz: bool = False) -> list[str]:
    zeilen = _fundstelle(einzelheit.unlesbar) if einzelheit.unlesbar else []
    if einzelheit.inhalt and einzelheit.inhalt.fehler:
        zeilen.append(f"error: {werttext(einzelheit.inhalt.fehler, ganz)}")
    if (falsches := einzelheit.schon_falsch) is not None:
        gruende = [u.als_text(ganz) for u in falsches]
        sonst = "the syntax" if einzelheit.unlesbar else "the order of the calls"
        return [*(f"wrong before the cut: {grund}" for grund in gruende or [sonst]), *zeilen]
    return zeilen + [u.als_text(ganz) for u in einzelheit.unterschiede]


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
    if inhalt.roh_inhalt or not inhalt.aufrufe:
        fehlt = "(not recorded)" if inhalt.roh_inhalt is None else "(empty)"
        yield Roh("Raw output", inhalt.roh_inhalt or fehlt)
    for aufruf in inhalt.aufrufe:
        roh = aufruf.arguments if isinstance(aufruf.arguments, str) else als_text(aufruf.arguments)
        yield Roh("Native call, as sent", f"{aufruf.name} {roh}")


def soll_und_ist(inhalt: Inhalt) -> Iterator[Roh]:
    """Both are JSON, to be compared, unless a call has a text of several lines."""
    yield Roh("soll", "(none)" if inhalt.soll is None else _als_zeilen(inhalt.soll))
    if "\\n" in (ist := _als_zeilen(inhalt.ist)):
        ist = "\n".join(benannt(aufruf.name, aufruf.arguments) for aufruf in inhalt.ist)
    yield Roh("ist", ist)
