import math
import random
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from scipy import stats

from analyse.auswertung import statistik


@pytest.mark.parametrize(("gut", "alle"), [(0, 5), (3, 12), (12, 12), (700, 1000)])
def test_the_rates_interval_is_wilsons(gut, alle):
    erwartet = stats.binomtest(gut, alle).proportion_ci(method="wilson")
    assert statistik.wilson(gut / alle, alle) == pytest.approx(tuple(erwartet))


@pytest.mark.parametrize(
    ("besser", "schlechter"), [(3, 0), (5, 5), (9, 2), (600, 520), (50_400, 49_600)]
)
def test_one_round_gives_exact_mcnemar(besser, schlechter):
    p, exakt = statistik.vorzeichentest(
        {Fraction(1): besser, Fraction(-1): schlechter, Fraction(0): 9}
    )
    assert exakt
    assert p == pytest.approx(stats.binomtest(besser, besser + schlechter).pvalue)


def test_unequal_rounds_match_scipys_permutation_test():
    zufall = random.Random(6)
    for _ in range(20):
        differenzen = [
            Fraction(zufall.randint(0, 3), 3) - Fraction(zufall.randint(0, 2), 2) for _ in range(10)
        ]
        sechstel = np.array([int(6 * d) for d in differenzen])
        erwartet = stats.permutation_test((sechstel,), np.sum, permutation_type="samples").pvalue
        assert statistik.vorzeichentest(Counter(differenzen))[0] == pytest.approx(erwartet)


def test_the_approximation_is_close_and_says_what_it_is(monkeypatch):
    differenzen = {Fraction(n, 3): 100 + 4 * n for n in range(-3, 4)}
    exakt = statistik.vorzeichentest(differenzen)
    monkeypatch.setattr(statistik, "_MAX_SCHRITTE", 0)
    assert statistik.vorzeichentest(differenzen) == (pytest.approx(exakt[0], abs=0.002), False)


@pytest.mark.parametrize(("faelle", "runden"), [(20, 5), (50, 1), (50, 3), (100, 5)])
def test_shifting_cases_raise_at_most_five_percent_false_alarms(faelle, runden):
    zufall, versuche, alarme, verfehlt = np.random.default_rng(7), 1500, 0, 0
    for _ in range(versuche):
        logits = zufall.normal(1.5, 2, faelle) + zufall.normal(0, 1.5, (2, faelle))
        alt, neu = zufall.binomial(runden, 1 / (1 + np.exp(-logits)))
        differenzen = {Fraction(int(d), runden): n for d, n in Counter(neu - alt).items()}
        alarme += statistik.vorzeichentest(differenzen)[0] < statistik.NIVEAU
        unten, oben = statistik.gepaartes_intervall(differenzen)
        verfehlt += not unten <= 0 <= oben
    assert 0 < alarme / versuche <= 0.05
    assert verfehlt / versuche <= 0.05


def test_a_cases_rounds_get_fishers_exact_test():
    zufall = random.Random(3)
    for _ in range(200):
        davor, danach = zufall.randint(1, 30), zufall.randint(1, 30)
        alt, neu = zufall.randint(0, davor), zufall.randint(0, danach)
        erwartet = stats.fisher_exact([[alt, davor - alt], [neu, danach - neu]]).pvalue
        tafel = statistik.Vierfelder(alt, davor, neu, danach)
        assert statistik.fishertest(tafel) == pytest.approx(erwartet, abs=1e-11)


def test_holms_correction_steps_down():
    # Their p values are 1e-11, 0.008 and 1.
    sicher, knapp, zufaellig = (
        statistik.Vierfelder(*felder) for felder in ((20, 20, 0, 20), (5, 5, 0, 5), (1, 1, 0, 1))
    )
    assert statistik.signifikante_tafeln({sicher: 9, knapp: 1, zufaellig: 5}) == {sicher, knapp}
    assert statistik.signifikante_tafeln({sicher: 9, knapp: 1, zufaellig: 6}) == {sicher}


@pytest.mark.parametrize(("faelle", "runden"), [(6, 20), (20, 5), (20, 20), (50, 10), (200, 3)])
def test_belegt_raises_at_most_five_percent_false_alarms(faelle, runden):
    zufall, versuche, alarme = np.random.default_rng(11), 1000, 0
    for _ in range(versuche):
        chancen = 1 / (1 + np.exp(-zufall.normal(1.5, 2, faelle)))
        paare = zufall.binomial(runden, chancen, (2, faelle)).T.tolist()
        differenzen = Counter(Fraction(neu - alt, runden) for alt, neu in paare)
        gesunken = sum(neu - alt for alt, neu in paare) < 0
        tafeln = Counter(statistik.Vierfelder(a, runden, n, runden) for a, n in paare if a != n)
        alarme += (gesunken and statistik.vorzeichentest(differenzen)[0] < statistik.NIVEAU) or any(
            tafel.gelungen_neu < tafel.gelungen for tafel in statistik.signifikante_tafeln(tafeln)
        )
    assert 0 < alarme / versuche <= 0.05


def test_no_change_still_has_an_interval():
    unten, oben = statistik.gepaartes_intervall({Fraction(0): 10})
    assert -unten == oben == pytest.approx(1.96 * math.sqrt(2) / 12, abs=1e-4)


def test_pass_k():
    assert statistik.pass_hoch(2, {(3, 3): 1, (2, 3): 2, (1, 3): 1}) == pytest.approx(
        (1 + 2 / 3) / 4
    )


@pytest.mark.parametrize(
    "anteile",
    [
        {1: 0.10, 0: 0.90},
        {1: 0.20, -1: 0.10, 0: 0.70},
        {1: 0.05, -1: 0.25, 0: 0.70},
        {1: 0.50, 0: 0.50},
        {Fraction(1, 3): 0.30, Fraction(-1, 3): 0.20, 1: 0.05, 0: 0.45},
    ],
)
def test_the_needed_cases_find_such_a_change_about_four_times_in_five(anteile):
    werte, zufall = list(map(Fraction, anteile)), random.Random(7)
    noetig = statistik.noetige_faelle({Fraction(d): round(20 * p) for d, p in anteile.items()})

    def guete(faelle):
        proben = (zufall.choices(range(len(werte)), anteile.values(), k=faelle) for _ in range(400))
        gezaehlt = ({werte[i]: n for i, n in Counter(probe).items()} for probe in proben)
        return sum(statistik.vorzeichentest(probe)[0] < 0.05 for probe in gezaehlt) / 400

    assert 0.74 <= guete(noetig) <= 0.95
    assert guete(noetig // 2) < 0.65


def test_the_best_of_equal_runs_is_seldom_said_to_beat_another():
    zufall, siege = random.Random(8), 0
    for _ in range(400):
        chancen = [zufall.random() for _ in range(60)]
        laeufe = sorted(([zufall.random() < c for c in chancen] for _ in range(6)), key=sum)
        p_werte = {
            str(nummer): statistik.vorzeichentest(
                Counter(Fraction(b - a) for a, b in zip(lauf, laeufe[-1], strict=True))
            )[0]
            for nummer, lauf in enumerate(laeufe[:-1])
        }
        siege += min(statistik.holm(p_werte, 15).values()) < 0.05
    assert siege <= 20
