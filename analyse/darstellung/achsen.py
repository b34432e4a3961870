"""The axes of a histogram, whatever draws it: round ticks, and where a value lies."""

import math

from analyse.auswertung.latenz import Histogramm

_MAX_MARKEN = 7


def lage(histogramm: Histogramm, dauer: float) -> float:
    """From 0 at the first bin's left edge to 1 at the last one's right."""
    von, bis = histogramm.kanten[0], histogramm.kanten[-1]
    dauer = min(max(dauer, von), bis)
    if histogramm.logarithmisch:
        return (math.log(dauer) - math.log(von)) / (math.log(bis) - math.log(von))
    return (dauer - von) / (bis - von)


def _runde_werte(histogramm: Histogramm) -> list[float]:
    von, bis = histogramm.kanten[0], histogramm.kanten[-1]
    if histogramm.logarithmisch:
        potenzen = range(math.floor(math.log10(von)), math.floor(math.log10(bis)) + 1)
        for faktoren in ((1, 2, 3, 5), (1, 2, 5), (1, 3), (1,)):
            werte = [
                w for p in potenzen for f in faktoren if von <= (w := float(f"{f}e{p}")) <= bis
            ]
            if len(werte) <= _MAX_MARKEN:
                break
        return werte[:: math.ceil(len(werte) / _MAX_MARKEN)]
    schritt = aufgerundet((bis - von) / _MAX_MARKEN, (1, 2, 5, 10))
    return [n * schritt for n in range(math.ceil(von / schritt), math.floor(bis / schritt) + 1)]


def aufgerundet(wert: float, faktoren: tuple[int, ...]) -> float:
    """To the next of these multiples of a power of ten."""
    potenz = math.floor(math.log10(wert))
    return min(rund for faktor in faktoren if (rund := float(f"{faktor}e{potenz}")) >= wert)


def zeitmarken(histogramm: Histogramm) -> dict[float, str]:
    """Labels by their `lage`."""
    return {
        lage(histogramm, wert): f"{1000 * wert:g} ms" if 0 < wert < 0.1 else f"{wert:g} s"
        for wert in _runde_werte(histogramm)
    }


def hoechste_anzahl(histogramm: Histogramm) -> int:
    """The top of the one vertical scale. Half of it is a whole number too."""
    spitze = max(max(reihe.anzahlen) for reihe in histogramm.reihen)
    return int(aufgerundet(spitze, (2, 4, 6, 8, 10) if spitze < 10 else (1, 2, 3, 4, 5, 6, 8, 10)))
