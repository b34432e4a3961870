"""The table of the runs' figures, side by side."""

from collections.abc import Iterable, Iterator

from analyse.auswertung.bericht import Laufbericht, Stufe, stufenfolge
from analyse.auswertung.vergleich.ergebnis import Paarquote, Vergleich
from analyse.darstellung import wortlaut as w
from analyse.darstellung.bloecke import Ansicht, Block, Tabelle
from analyse.darstellung.kennzahlen import betrieb, kosten, wandel
from analyse.darstellung.vergleich.einleitung import gleiche_faelle

_MAX_NAME = 16


def _zeile(name: str, zellen: Iterable[str], paar: Paarquote | None) -> list[str]:
    return [name, *zellen, w.punkte(paar.aenderung) if paar else ""]


def _gepaart(name: str, paar: Paarquote) -> list[str]:
    return _zeile(name, map(w.prozent, (paar.alt, paar.neu)), paar)


def _gezaehlt(name: str, paar: Paarquote | None, *staende: Laufbericht | Stufe | None) -> list[str]:
    return _zeile(name, (w.von(s.gelungen, s.bewertet) if s else "-" for s in staende), paar)


def _wichtige(stufen: list[str], vergleich: Vergleich, hoechstens: int | None) -> list[str]:
    """The stages that fell, then those that moved most."""
    wie = {s: paar.aenderung if (paar := vergleich.stufen.get(s)) else 0 for s in stufen}
    wichtige = set(sorted(stufen, key=lambda s: (wie[s] >= 0, -abs(wie[s])))[:hoechstens])
    return [stufe for stufe in stufen if stufe in wichtige]


def _weitere(
    alt: Laufbericht, neu: Laufbericht, vergleich: Vergleich, knapp: bool
) -> Iterator[list[str]]:
    # Where every round is one answer, the rows on the answers' latency say as much.
    for zahl in wandel(vergleich, ohne=None if "zuege" in vergleich.groessen else "dauer_s"):
        if zahl.bewegt or not knapp:
            yield [zahl.name, zahl.alt, zahl.neu, zahl.faktor]
    for a, b in zip(kosten(alt) + betrieb(alt), kosten(neu) + betrieb(neu), strict=True):
        bekannt, wichtig = a.wert is not None or b.wert is not None, a.wichtig or b.wichtig
        if (wichtig and (a.wert or b.wert)) if knapp or a.selten else bekannt:
            yield [a.name, a.text, b.text, a.wandel(vergleich)]


def kennzahlen(
    alt: Laufbericht, neu: Laufbericht, vergleich: Vergleich, ansicht: Ansicht
) -> Iterator[Block]:
    """A change stands only beside the figures that it is made of."""
    gepaart, reihen, stufen = vergleich.gepaart, [], {}
    alle = sorted({*alt.stufen, *neu.stufen}, key=stufenfolge)
    if vergleich.wie_zuvor and not vergleich.getestet:
        reihen = [_gezaehlt("rounds as accepted", None, alt, neu)]
    elif gepaart and not gleiche_faelle(alt, neu, gepaart):
        reihen = [_gepaart("rate, paired cases", gepaart)]
        stufen = {s: _gepaart(f"  {s or '-'}", paar) for s, paar in vergleich.stufen.items()}
    elif alt.bewertet or neu.bewertet:
        reihen = [_gezaehlt("gelungen", gepaart, alt, neu)]
        for s in alle:
            staende = alt.stufen.get(s), neu.stufen.get(s)
            stufen[s] = _gezaehlt(f"  {s or '-'}", vergleich.stufen.get(s), *staende)
    namen = list(stufen) if alle != [""] else []
    reihen += (stufen[s] for s in _wichtige(namen, vergleich, ansicht.gezeigte_stufen))
    reihen += _weitere(alt, neu, vergleich, ansicht.knapp)
    lang = max(len(alt.name), len(neu.name)) > _MAX_NAME
    kopf = ["old", "new"] if lang else [alt.name, neu.name]
    if reihen:
        yield Tabelle(["", *kopf, "paired change"], reihen)
        yield from w.weitere(len(namen), ansicht.gezeigte_stufen, "stage")
