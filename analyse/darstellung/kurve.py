"""The rates of a series as a curve in characters."""

import math
from collections.abc import Iterator

from analyse.darstellung.bloecke import Kurve

_ZEILEN = 6
_MAX_MARKEN = 12


def spanne(quoten: list[float]) -> range:
    """The ticks in percent: round, and one to a row."""
    unten, oben = 100 * min(quoten), 100 * max(quoten)
    for schritt in (1, 2, 5, 10, 20):
        von = min(math.floor(unten / schritt) * schritt, 100 - (_ZEILEN - 1) * schritt)
        if von + (_ZEILEN - 1) * schritt >= oben:
            break
    return range(von, von + _ZEILEN * schritt, schritt)


def zeichne_kurve(kurve: Kurve, breite: int) -> Iterator[str]:
    import plotext

    nummern = list(range(1, len(kurve.quoten) + 1))
    prozente, marken = [100 * quote for quote in kurve.quoten], spanne(kurve.quoten)
    plotext.terminal.limit(False, False)
    bild = plotext.figure
    bild.clear()
    bild.plot_size(breite, _ZEILEN + 3)
    bild.draw(bild.signal(nummern, prozente, marker="·").lines())
    bild.draw(bild.signal(nummern, prozente, marker="o"))
    bild.draw(bild.signal([kurve.bester + 1], [prozente[kurve.bester]], marker="*"))
    beschriftet = nummern[:: math.ceil(len(nummern) / _MAX_MARKEN)]
    bild.ruler("x").ticks(beschriftet, list(map(str, beschriftet)))
    bild.ruler("y").lim(marken[0], marken[-1])
    bild.ruler("y").ticks(list(marken), [f"{marke} %" for marke in marken])
    for zeile in bild.build().string(colorless=True).splitlines():
        yield zeile.rstrip()
