"""Histograms in characters.

They are set cell by cell: plotext rounds each bar by itself, which makes equal bins look unequal.
"""

from collections.abc import Iterator

from analyse.auswertung.latenz import Histogramm, Serie
from analyse.darstellung import wortlaut as w
from analyse.darstellung.achsen import hoechste_anzahl, lage, zeitmarken

_HOEHE = 6
_RAND = 7  # the labels left of the axis, and the axis
_ACHTEL = " ▁▂▃▄▅▆▇█"
_GESCHNITTEN = "▒"
# The shade has no lower blocks, and a whole cell of it would overstate a few answers.
_GESCHNITTENE_ACHTEL = str.maketrans(_ACHTEL[1:], f"...::{_GESCHNITTEN * 3}")


def beschriftung(histogramm: Histogramm, reihe: Serie) -> tuple[str, str]:
    skala = "logarithmic" if histogramm.logarithmisch else "linear"
    schnitte = f", {anzahl:,} of them cut" if (anzahl := sum(reihe.geschnitten)) else ""
    titel = f"{reihe.name}: {w.anzahl(reihe.dauer_s.anzahl, 'answer')}{schnitte}; {skala} bins"
    return titel, w.latenzsatz(reihe.dauer_s)


def _kurz(anzahl: int, platz: int) -> str:
    """Empty for 0, and a plus where no spelling fits."""
    formen = [str(anzahl)]
    if anzahl >= 1000:
        formen += f"{anzahl / 1e3:.1f}k", f"{anzahl / 1e3:.0f}k", f"{anzahl / 1e6:.1f}M".lstrip("0")
    return next((form for form in formen if len(form) <= platz), "+") if anzahl else ""


def _saeule(anzahl: int, geschnitten: int, spitze: int, breite: int) -> list[str]:
    """From the bottom: the cut answers, the others, and the count."""
    achtel = max(round(8 * _HOEHE * anzahl / spitze), 1) if anzahl else 0
    zellen = [_ACHTEL[min(achtel - unten, 8)] for unten in range(0, achtel, 8)]
    schattiert = len(zellen) if geschnitten == anzahl else round(_HOEHE * geschnitten / spitze)
    if 0 < geschnitten < anzahl:
        schattiert = min(max(schattiert, 1), len(zellen) - 1)
    zellen[:schattiert] = "".join(zellen[:schattiert]).translate(_GESCHNITTENE_ACHTEL)
    zeilen = [*(zelle * breite for zelle in zellen), _kurz(anzahl, breite).center(breite)]
    return zeilen + [" " * breite] * (_HOEHE + 1 - len(zeilen))


def _setze(zeile: list[str], spalte: int, text: str) -> bool:
    """Unless it would touch what is there."""
    spalte = min(max(spalte, 0), len(zeile) - len(text))
    if frei := not "".join(zeile[max(spalte - 1, 0) : spalte + len(text) + 1]).strip():
        zeile[spalte : spalte + len(text)] = text
    return frei


def _zeitachse(histogramm: Histogramm, reihe: Serie, spalten: int) -> Iterator[str]:
    def spalte(anteil: float) -> int:
        return _RAND + min(int(anteil * spalten), spalten - 1)

    achse = [*"0└".rjust(_RAND), *"─" * spalten]
    zeiten = [" "] * len(achse)
    for anteil, text in zeitmarken(histogramm).items():
        if _setze(zeiten, spalte(anteil) - (len(text) - 1) // 2, text):
            achse[spalte(anteil)] = "┬"
    yield from map("".join, (achse, zeiten))
    median, p95 = (
        spalte(lage(histogramm, t or 0)) for t in (reihe.dauer_s.median, reihe.dauer_s.p95)
    )
    yield "median▲".rjust(median + 1) + "▲p95".rjust(p95 - median + 3)[p95 == median :]


def zeichne(histogramm: Histogramm, reihe: Serie, breite: int) -> Iterator[str]:
    if not any(reihe.anzahlen):
        return
    spitze, klassen = hoechste_anzahl(histogramm), len(reihe.anzahlen)
    # One column of each bin is the gap; three at the right end are for the last mark's label.
    balken = max((breite - _RAND - 3) // klassen - 1, 1)
    saeulen = [
        _saeule(anzahl, geschnitten, spitze, balken)
        for anzahl, geschnitten in zip(reihe.anzahlen, reihe.geschnitten, strict=True)
    ]
    marken = {_HOEHE - 1: spitze, _HOEHE // 2 - 1: spitze // 2}
    for hoehe in reversed(range(_HOEHE + 1)):
        zellen = " ".join(saeule[hoehe] for saeule in saeulen)
        rand = f"{_kurz(marken[hoehe], _RAND - 1)}┤" if hoehe in marken else "│"
        if hoehe < _HOEHE or zellen.strip():
            yield (rand.rjust(_RAND) + zellen).rstrip()
    yield from (zeile.rstrip() for zeile in _zeitachse(histogramm, reihe, klassen * (balken + 1)))
    if any(reihe.geschnitten):
        zellen = " ".join(_kurz(anzahl, balken).center(balken) for anzahl in reihe.geschnitten)
        yield (f"{_GESCHNITTEN} cut".ljust(_RAND) + zellen).rstrip()
