"""How figures, differences and long lists are put into words."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from msgspec import UNSET

from analyse.auswertung.latenz import Verteilung
from analyse.auswertung.maengel import Haeufung
from analyse.auswertung.unterschiede import Unterschied
from analyse.darstellung.bloecke import Absatz, Block
from analyse.jsonwerte import als_text

_MAX_WERT = 160
_OHNE_WERTE = {
    "geaendert": "differs",
    "fehlt": "absent",
    "zuviel": "added",
    "war_unlesbar": "now readable",
    "ist_unlesbar": "unreadable",
}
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


def wert(inhalt: Any, ganz: bool = False, ab: int = 0) -> str:
    text = "(absent)" if inhalt is UNSET else als_text(inhalt)
    if ganz or len(text) <= _MAX_WERT:
        return text
    rest = text[ab + _MAX_WERT :]
    return ("..." if ab else "") + text[ab : ab + _MAX_WERT] + ("..." if rest else "")


def pfeil(alt: Any, neu: Any, ganz: bool = False) -> str:
    """Long values are shown from just before the place where they part."""
    a, b = wert(alt, True), wert(neu, True)
    gemeinsam = next((n for n, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), 0)
    ab = gemeinsam - 20 if gemeinsam > _MAX_WERT // 2 else 0
    return f"{wert(alt, ganz, ab)} -> {wert(neu, ganz, ab)}"


def unterschied(u: Unterschied, ganz: bool = False) -> str:
    if u.art == "werkzeug":
        return f"tool: {u.alt} -> {u.neu}"
    if u.alt is UNSET and u.neu is UNSET:
        return f"{u.pfad}: {_OHNE_WERTE[u.art]}"
    if u.art == "war_unlesbar":
        return f"{u.pfad}: (unreadable) -> {wert(u.neu, ganz)}"
    if u.art == "ist_unlesbar":
        return f"{u.pfad}: {wert(u.alt, ganz)} -> (unreadable)"
    return f"{u.pfad}: {pfeil(u.alt, u.neu, ganz)}"


def weitere(gesamt: int, gezeigt: int | None) -> Iterator[Block]:
    if gezeigt is not None and gesamt > gezeigt:
        yield Absatz(f"... and {gesamt - gezeigt:,} more; --alle lists them.", "leise")


def namen(faelle: Sequence[str], gezeigt: int | None) -> str:
    rest = len(faelle) - len(faelle[:gezeigt])
    return ", ".join(faelle[:gezeigt]) + (f" and {rest:,} more (--alle)" if rest else "")
