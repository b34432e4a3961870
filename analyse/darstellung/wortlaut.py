"""How figures, differences and long lists are put into words."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from analyse.auswertung.aufwand import Aufwand
from analyse.auswertung.fallzeilen import Stand
from analyse.auswertung.latenz import Verteilung
from analyse.auswertung.maengel import Haeufung
from analyse.darstellung.bloecke import Absatz, Ansicht, Block
from analyse.darstellung.sprache import anzahl as anzahl
from analyse.erwartung.regeln import Regel
from analyse.laeufe.fallname import Fallname
from analyse.laeufe.regelwirkung import Regelwirkung

_MAENGEL = {
    "falsch": "wrong",
    "fehlt": "missing",
    "zuviel": "not expected",
    "nicht_aufgerufen": "not called",
    "unerwartet": "called unasked",
    "verboten": "called although forbidden",
    "abgeschnitten": "cut off",
    "formatfehler": "unreadable",
}
_REGELEINHEITEN = {
    "frei": "call",
    "fehlschlag": "call",
    "ignoriere": "argument",
    "maskiere": "text",
}
_MAX_FRAGE = 64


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


def faktor(verhaeltnis: float) -> str:
    return f"{verhaeltnis:.2f}" if verhaeltnis >= 0.1 else f"{verhaeltnis:.2g}"


def p_wert(p: float | None, gleich: str = "") -> str:
    return "-" if p is None else "< 0.0001" if p < 0.0001 else f"{gleich}{p:.3g}"


def sekunden(dauer: float | None) -> str:
    if dauer is None:
        return "-"
    return f"{dauer:.2f} s" if dauer >= 0.1 or not dauer else f"{1000 * dauer:.3g} ms"


def dollar(betrag: float) -> str:
    """With at least three digits, since one answer may cost a fraction of a cent."""
    stellen = 2 if not 0 < betrag < 1 else min(2 - math.floor(math.log10(betrag)), 12)
    ganze, _, rest = f"{betrag:,.{stellen}f}".partition(".")
    return f"${ganze}.{rest.rstrip('0'):0<2}"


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


def stand(fall: Stand) -> str:
    """The verdict of a case with several rounds is that of the first one that failed."""
    if fall.runden <= 1 or fall.gelungen == fall.runden:
        return fall.befund
    return f"{von(fall.runden - fall.gelungen, fall.runden)} failed ({fall.befund})"


def weitere(gesamt: int, gezeigt: int | None, was: str = "") -> Iterator[Block]:
    if gezeigt is not None and (rest := gesamt - gezeigt) > 0:
        mehr = anzahl(rest, f"more {was}") if was else f"{rest:,} more"
        yield Absatz(f"... and {mehr}; --alle lists them.", "leise")


def aufgezaehlt(woerter: Sequence[str], gezeigt: int | None) -> str:
    rest = len(woerter[gezeigt:]) if gezeigt else 0
    return ", ".join(woerter[:gezeigt]) + (f" and {rest:,} more (--alle)" if rest else "")


def namen(faelle: Sequence[str], ansicht: Ansicht) -> str:
    return aufgezaehlt(list(map(ansicht.name, faelle)), ansicht.gezeigt and max(ansicht.gezeigt, 2))


def _kurze_frage(frage: str) -> str:
    """Its end stays, since the turns of one chat differ only there."""
    if len(frage := " ".join(frage.split())) > _MAX_FRAGE:
        frage = f"{frage[: _MAX_FRAGE * 5 // 8].rstrip()} ... {frage[-_MAX_FRAGE // 4 :].lstrip()}"
    return f'"{frage}"'


def _rolle(name: Fallname) -> str:
    merkmale = " ".join(name.mit or name.ohne)
    return merkmale and f" ({'with' if name.mit else 'without'} {merkmale})"


def anzeigenamen(fallnamen: Mapping[str, Fallname]) -> dict[str, str]:
    """Cases that would look alike keep their ids too."""
    alle = {
        fall: (n.name or _kurze_frage(n.frage or "")) + _rolle(n)
        for fall, n in fallnamen.items()
        if n.name or n.frage
    }
    gleiche = Counter(alle.values())
    return {fall: f"{name} [{fall}]" if gleiche[name] > 1 else name for fall, name in alle.items()}


def menge(wert: float) -> str:
    return (
        f"{wert:,.0f}"
        if wert >= 100 or wert == int(wert)
        else f"{wert:.2f}".rstrip("0").rstrip(".")
    )


def aufwand(*seiten: Aufwand) -> str:
    """Of one run, or from the old to the new. What is unknown is left out."""
    teile, pfeil = [], " -> "
    for feld, einheit in (
        ("zuege", "step" if [seite.zuege for seite in seiten] == [1] else "steps"),
        ("tokens_ein", "tokens in"),
        ("tokens_aus", "tokens out"),
    ):
        if None not in (werte := [getattr(seite, feld) for seite in seiten]):
            teile.append(f"{pfeil.join(map(menge, werte))} {einheit}")
    if None not in (kosten := [seite.kosten for seite in seiten]):
        teile.append(pfeil.join(dollar(betrag or 0) for betrag in kosten))
    if all(seite.dauer_s is not None for seite in seiten):
        teile.append(pfeil.join(sekunden(seite.dauer_s) for seite in seiten))
    return ", ".join(teile)


def regelwirkung(wirkung: Regelwirkung) -> str:
    im_soll = f" (and {wirkung.im_soll:,} expected)" if wirkung.im_soll else ""
    return anzahl(wirkung.anzahl, _REGELEINHEITEN[wirkung.option]) + im_soll


def regelsatz(lauf: str, wirkungen: Sequence[Regelwirkung]) -> Iterator[Block]:
    if teile := [f"{Regel(w.option, w.muster)} {regelwirkung(w)}" for w in wirkungen]:
        yield Absatz(f"Rules in force, and what they met in {lauf}: {'; '.join(teile)}.")
