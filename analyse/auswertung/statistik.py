"""Intervals and the test. Cases are the sample: the rounds of one case are not independent."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from fractions import Fraction
from itertools import islice
from statistics import NormalDist
from typing import TypeVar

from msgspec import Struct

K = TypeVar("K")

NIVEAU = 0.05
# Even if all changed cases move the same way, p is 2 / 2**n.
MIN_GEAENDERTE = 6

_Z = NormalDist().inv_cdf(1 - NIVEAU / 2)
# The chance with which a test of the size that we name finds the change.
GUETE = 0.8
_MAX_SCHRITTE = 1_500_000  # about a quarter of a second


def wilson(quote: float, faelle: float) -> tuple[float, float]:
    mitte = quote + _Z**2 / (2 * faelle)
    weite = _Z * math.sqrt(quote * (1 - quote) / faelle + _Z**2 / (4 * faelle**2))
    teiler = 1 + _Z**2 / faelle
    unten, oben = (mitte - weite) / teiler, (mitte + weite) / teiler
    return (0.0 if quote == 0 else unten), (1.0 if quote == 1 else oben)


def gepaartes_intervall(differenzen: Mapping[Fraction, int]) -> tuple[float, float]:
    """Bonett and Price's interval for a mean of differences, given with their counts.

    One invented gain and one invented loss keep it honest where few cases changed, or none.
    """
    n = sum(differenzen.values()) + 2
    mittel = float(sum(d * anzahl for d, anzahl in differenzen.items())) / n
    quadrate = (float(sum(d * d * anzahl for d, anzahl in differenzen.items())) + 2) / n
    weite = _Z * math.sqrt((quadrate - mittel**2) / n)
    return max(mittel - weite, -1.0), min(mittel + weite, 1.0)


def _muenzwuerfe(n: int) -> list[float]:
    if n <= 1000:
        return [math.comb(n, k) / 2**n for k in range(n + 1)]
    basis = math.lgamma(n + 1) - n * math.log(2)
    return [math.exp(basis - math.lgamma(k + 1) - math.lgamma(n - k + 1)) for k in range(n + 1)]


def _verteilung(betraege: dict[int, int]) -> dict[int, float] | None:
    """The chance of each sum under random signs; None if that would take long."""
    summen, schritte = {0: 1.0}, 0
    for betrag, n in sorted(betraege.items()):
        if (schritte := schritte + len(summen) * (n + 1)) > _MAX_SCHRITTE:
            return None
        weiter: dict[int, float] = defaultdict(float)
        for k, chance in enumerate(_muenzwuerfe(n)):
            versatz = betrag * (2 * k - n)
            for summe, bisher in summen.items() if chance else ():
                weiter[summe + versatz] += bisher * chance
        summen = weiter
    return summen


def vorzeichentest(differenzen: Mapping[Fraction, int]) -> tuple[float, bool]:
    """The two-sided sign-flip test's p value, and whether it is exact."""
    nenner = math.lcm(*(d.denominator for d in differenzen))
    betraege: dict[int, int] = defaultdict(int)
    for d, anzahl in differenzen.items():
        if d:
            betraege[int(abs(d) * nenner)] += anzahl
    beobachtet = abs(int(sum(d * nenner * anzahl for d, anzahl in differenzen.items())))
    if not beobachtet:
        return 1.0, True
    if (summen := _verteilung(betraege)) is not None:
        return min(math.fsum(p for s, p in summen.items() if abs(s) >= beobachtet), 1.0), True
    streuung = math.sqrt(sum((b / nenner) ** 2 * anzahl for b, anzahl in betraege.items()))
    # Possible sums lie two steps apart; half of that is the continuity correction.
    abstand = (beobachtet - math.gcd(*betraege)) / nenner
    return math.erfc(abstand / streuung / math.sqrt(2)), False


def noetige_faelle(differenzen: Mapping[Fraction, int]) -> int | None:
    """Roughly how many cases that move as these do give a significant result, four times in five.

    This is Connor's formula for paired shares, with a continuity correction for the exact test.
    """
    n = sum(differenzen.values())
    if not (mittel := abs(float(sum(d * anzahl for d, anzahl in differenzen.items()))) / n):
        return None
    quadrate = float(sum(d * d * anzahl for d, anzahl in differenzen.items())) / n
    streuung = math.sqrt(max(quadrate - mittel**2, 0))
    faelle = ((_Z * math.sqrt(quadrate) + NormalDist().inv_cdf(GUETE) * streuung) / mittel) ** 2
    faelle += 2 * float(min(abs(d) for d in differenzen if d)) / mittel
    return max(int(float(f"{faelle:.2g}") + 0.5), MIN_GEAENDERTE)


def holm(
    p_werte: Mapping[K, float], vergleiche: int, anzahlen: Mapping[K, int] | None = None
) -> dict[K, float]:
    """Corrected p values for some of so many comparisons, as if the others' were all larger.

    With `anzahlen`, each p value stands for that many comparisons.
    """
    korrigiert, bisher, offene = {}, 0.0, vergleiche
    for name in sorted(p_werte, key=p_werte.__getitem__):
        korrigiert[name] = bisher = max(bisher, min(p_werte[name] * offene, 1.0))
        offene -= anzahlen[name] if anzahlen else 1
    return korrigiert


class Vierfelder(Struct, frozen=True):
    """One case's successes and rounds in two runs."""

    gelungen: int
    runden: int
    gelungen_neu: int
    runden_neu: int


def _log_ueber(n: int, k: int) -> float:
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)


def fishertest(tafel: Vierfelder) -> float:
    """The two-sided p value: the chance of all splits of the successes no likelier than this."""
    davor, danach, gelungen = tafel.runden, tafel.runden_neu, tafel.gelungen + tafel.gelungen_neu
    alle = _log_ueber(davor + danach, gelungen)
    chancen = {
        k: math.exp(_log_ueber(davor, k) + _log_ueber(danach, gelungen - k) - alle)
        for k in range(max(gelungen - danach, 0), min(gelungen, davor) + 1)
    }
    # Rounding must neither part equally likely splits nor turn 0.05 into less.
    grenze = chancen[tafel.gelungen] * (1 + 1e-7)
    return round(math.fsum(chance for chance in chancen.values() if chance <= grenze), 12)


def signifikante_tafeln(tafeln: Mapping[Vierfelder, int]) -> set[Vierfelder]:
    """The tables that Holm's procedure finds significant, given with their numbers of cases."""
    p_werte = {tafel: fishertest(tafel) for tafel in tafeln}
    korrigiert = holm(p_werte, sum(tafeln.values()), tafeln)
    return {tafel for tafel, p_wert in korrigiert.items() if p_wert < NIVEAU}


def kleinstes_p(runden: Iterable[tuple[int, int]], je_fall_gespiegelt: bool = False) -> float:
    """That of a change in every round of the first few cases, from their old and new counts.

    Its mirror image is as extreme: that of all cases at once, or that of each by itself.
    """
    p_wert = 1.0 if je_fall_gespiegelt else 2.0
    for alte, neue in islice(runden, MIN_GEAENDERTE):
        gespiegelt = je_fall_gespiegelt and alte == neue
        p_wert *= (1 + gespiegelt) / math.comb(alte + neue, min(alte, neue, MIN_GEAENDERTE))
    return min(p_wert, 1.0)


def pass_hoch(k: int, faelle: Mapping[tuple[int, int], int]) -> float:
    """The chance that k tries all succeed, from counts of cases by (successes, rounds)."""
    chancen = (n * (math.comb(gut, k) / math.comb(alle, k)) for (gut, alle), n in faelle.items())
    return math.fsum(chancen) / sum(faelle.values())
