"""Histograms in characters. The counts arrive binned: plotext's own bins differ per series."""

from collections.abc import Iterator
from itertools import pairwise

from analyse.auswertung.latenz import Histogramm, Serie
from analyse.darstellung import wortlaut as w

_HOEHE = 9
_JEDE_KANTE = 4


def marken(histogramm: Histogramm) -> dict[int, str]:
    """Labels for some of the bins' edges, by edge number."""
    return dict(list(enumerate(map(w.sekunden, histogramm.kanten)))[::_JEDE_KANTE])


def beschriftung(histogramm: Histogramm, reihe: Serie) -> tuple[str, str]:
    skala = "logarithmic" if histogramm.logarithmisch else "linear"
    titel = f"{reihe.name}: {w.anzahl(reihe.dauer_s.anzahl, 'answer')}, {skala} bins"
    return titel, w.latenzsatz(reihe.dauer_s)


def zeichne(histogramm: Histogramm, reihe: Serie, breite: int) -> Iterator[str]:
    if not (spitze := max(reihe.anzahlen)):
        return
    import plotext

    plotext.terminal.limit(False, False)
    bild = plotext.figure
    bild.clear()
    bild.plot_size(breite, _HOEHE)
    mitten, hoehen = zip(*((k + 0.5, n) for k, n in enumerate(reihe.anzahlen) if n), strict=True)
    # A bar's width is a share of the smallest gap between bars.
    luecke = min((b - a for a, b in pairwise(mitten)), default=1)
    bild.draw(bild.bar(list(mitten), list(hoehen), width=0.55 / luecke))
    beschriftet = marken(histogramm)
    bild.ruler("x").lim(0, len(reihe.anzahlen))
    bild.ruler("x").ticks(list(beschriftet), list(beschriftet.values()))
    # Equally wide labels keep the bins of all series above each other.
    stellen = len(str(max(max(r.anzahlen) for r in histogramm.reihen)))
    bild.ruler("y").lim(0, spitze)
    bild.ruler("y").ticks([0, spitze], [str(n).rjust(stellen) for n in (0, spitze)])
    for zeile in bild.build().string(colorless=True).splitlines():
        yield zeile.rstrip()
