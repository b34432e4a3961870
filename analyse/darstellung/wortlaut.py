"""How figures, differences and long lists are put into words."""

from collections.abc import Iterator, Mapping, Sequence

from analyse.auswertung.latenz import Verteilung
from analyse.auswertung.maengel import Haeufung
from analyse.darstellung.bloecke import Absatz, Block

_MAENGEL = {
    "falsch": "wrong",
    "fehlt": "missing",
    "zuviel": "not expected",
    "nicht_aufgerufen": "not called",
    "unerwartet": "called unasked",
    "abgeschnitten": "cut off",
    "formatfehler": "unreadable",
}


def anzahl(n: int, einzahl: str, mehrzahl: str | None = None) -> str:
    return f"{n:,} {einzahl if n == 1 else mehrzahl or einzahl + 's'}"


def von(teil: int, ganzes: int) -> str:
    return f"{teil:,} of {ganzes:,}"


def prozent(anteil: float | None) -> str:
    if anteil is None:
        return "-"
    # Rounding must not turn "nearly all" into "all".
    gerundet = min(max(anteil, 0.001), 0.999) if 0 < anteil < 1 else anteil
    return f"{100 * gerundet:.1f} %"


def punkte(differenz: float) -> str:
    return f"{100 * differenz:+.1g}" if 0 < abs(differenz) < 0.0005 else f"{100 * differenz:+.1f}"


def sekunden(dauer: float | None) -> str:
    if dauer is None:
        return "-"
    return f"{dauer:.2f} s" if dauer >= 0.1 or not dauer else f"{1000 * dauer:.3g} ms"


def aufzaehlung(anzahlen: Mapping[str, int]) -> str:
    return ", ".join(f"{name} {n:,}" for name, n in anzahlen.items())


def latenzsatz(zeiten: Verteilung) -> str:
    timeouts = f" (and {anzahl(zeiten.timeouts, 'timeout')})" if zeiten.timeouts else ""
    if not zeiten.anzahl:
        return f"no answer has a duration{timeouts}"
    return (
        f"min {sekunden(zeiten.min)}, median {sekunden(zeiten.median)}, "
        f"p95 {sekunden(zeiten.p95)}, max {sekunden(zeiten.max)}{timeouts}"
    )


def mangel(haeufung: Haeufung) -> str:
    if haeufung.stattdessen:
        return f"{haeufung.stattdessen} called instead of {haeufung.werkzeug}"
    ort = f"{haeufung.werkzeug}.{haeufung.argument}" if haeufung.argument else haeufung.werkzeug
    return f"{ort} {_MAENGEL[haeufung.art]}"


def weitere(gesamt: int, gezeigt: int | None) -> Iterator[Block]:
    if gezeigt is not None and gesamt > gezeigt:
        yield Absatz(f"... and {gesamt - gezeigt:,} more; --alle lists them.", "leise")


def namen(faelle: Sequence[str], gezeigt: int | None) -> str:
    rest = len(faelle) - len(faelle[:gezeigt])
    return ", ".join(faelle[:gezeigt]) + (f" and {rest:,} more (--alle)" if rest else "")
