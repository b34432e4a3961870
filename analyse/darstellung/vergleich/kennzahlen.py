"""The table of the runs' figures, side by side."""

from collections.abc import Callable, Iterator, Sequence

from analyse.auswertung.bericht import Laufbericht, stufenfolge
from analyse.auswertung.vergleich.ergebnis import Paarquote, Vergleich
from analyse.darstellung import wortlaut as w
from analyse.darstellung.bloecke import Ansicht, Block, Tabelle
from analyse.darstellung.vergleich.schlagzeile import gleiche_faelle

_MAX_NAME = 16

_ANZAHLEN: dict[str, Callable[[Laufbericht], int]] = {
    "truncations": lambda lauf: lauf.schnitte.anzahl,
    "format errors": lambda lauf: lauf.befunde.get("formatfehler", 0),
    "schema violations": lambda lauf: lauf.hinweise.get("schema_verletzt", 0),
    "request errors": lambda lauf: lauf.anfragefehler,
    "timeouts": lambda lauf: lauf.dauer_s.timeouts,
}


def _stufen(alt: Laufbericht, neu: Laufbericht, vergleich: Vergleich) -> Iterator[list[str]]:
    for stufe in sorted({*alt.stufen, *neu.stufen}, key=stufenfolge):
        staende = (lauf.stufen.get(stufe) for lauf in (alt, neu))
        zellen = (w.von(s.gelungen, s.bewertet) if s else "-" for s in staende)
        paar = vergleich.stufen.get(stufe)
        yield [f"  {stufe or '-'}", *zellen, w.punkte(paar.aenderung) if paar else ""]


def _gepaart(name: str, paar: Paarquote) -> list[str]:
    return [name, w.prozent(paar.alt), w.prozent(paar.neu), w.punkte(paar.aenderung)]


def _quoten(alt: Laufbericht, neu: Laufbericht, vergleich: Vergleich) -> Iterator[list[str]]:
    """The total, then the stages. A change stands only beside the figures that it is made of."""
    gepaart = vergleich.gepaart
    if gepaart and not gleiche_faelle(alt, neu, gepaart):
        yield _gepaart("rate, paired cases", gepaart)
        stufen = [_gepaart(f"  {name or '-'}", paar) for name, paar in vergleich.stufen.items()]
    elif alt.bewertet or neu.bewertet:
        aenderung = w.punkte(gepaart.aenderung) if gepaart else ""
        yield ["gelungen", *(w.von(lauf.gelungen, lauf.bewertet) for lauf in (alt, neu)), aenderung]
        stufen = list(_stufen(alt, neu, vergleich))
    else:
        return
    yield from stufen if {*alt.stufen, *neu.stufen} != {""} else ()


def _weitere(
    laeufe: Sequence[Laufbericht], vergleich: Vergleich, knapp: bool
) -> Iterator[list[str]]:
    for name, zaehle in _ANZAHLEN.items():
        if any(anzahlen := list(map(zaehle, laeufe))) or not knapp:
            yield [name, *(f"{anzahl:,}" for anzahl in anzahlen), ""]
    faktor = f"x{w.faktor(vergleich.latenzfaktor)}" if vergleich.latenzfaktor else ""
    for feld in ("median", "p95") if knapp else ("median", "p95", "max"):
        zeiten = [getattr(lauf.dauer_s, feld) for lauf in laeufe]
        if zeiten != [None, None]:
            yield [f"latency, {feld}", *map(w.sekunden, zeiten), faktor if feld == "median" else ""]


def kennzahlen(
    alt: Laufbericht, neu: Laufbericht, vergleich: Vergleich, ansicht: Ansicht
) -> Iterator[Block]:
    quoten, hoechstens = list(_quoten(alt, neu, vergleich)), ansicht.gezeigte_stufen
    gesamt, stufen = quoten[:1], quoten[1:]
    if hoechstens and len(stufen) > hoechstens:
        # The stages that fell come first, then those that moved most.
        zahlen = {reihe[0]: float(reihe[-1] or 0) for reihe in stufen}
        wichtige = sorted(zahlen, key=lambda s: (zahlen[s] >= 0, -abs(zahlen[s])))[:hoechstens]
        gesamt += (reihe for reihe in stufen if reihe[0] in wichtige)
    else:
        gesamt += stufen
    lang = max(len(alt.name), len(neu.name)) > _MAX_NAME
    namen = ["old", "new"] if lang else [alt.name, neu.name]
    if reihen := [*gesamt, *_weitere((alt, neu), vergleich, ansicht.knapp)]:
        yield Tabelle(["", *namen, "paired change"], reihen)
        yield from w.weitere(len(stufen), hoechstens, "stage")
