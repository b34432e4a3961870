"""Whether an agent acts differently beyond noise. Only tau-bench's and BFCL's runs are real."""

import json
import os
import random
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import analyse as api
from analyse.auswertung.verhalten.austausch import Austausch, Block
from tests.benchmarks import verhalten as simulation
from tests.drahtformate import Skizze
from tests.gespraeche import AUSFALL, BUCHE, ERSTATTE, FERTIG, LIES, Mit, gespraech, transkript
from tests.saetze import aufruf, hermes, runden

pytestmark = pytest.mark.filterwarnings("ignore")
TAU = Path(os.environ.get("TAU_DATEN", ""), "gpt-4o-airline.json").resolve()
BFCL = Path(os.environ.get("AGENTEN_DATEN", ""), "bfcl-multi-turn").resolve()
mit_tau = pytest.mark.skipif("TAU_DATEN" not in os.environ, reason="TAU_DATEN is not set")
GEWOHNT = (LIES, BUCHE, FERTIG)
ABSAGE = "Sorry, I cannot help."


def lauf(*schritte, faelle=range(8), runden=1, sonst=None, **felder):
    """With `sonst`, four further cases take those steps."""
    plaene = dict.fromkeys(faelle, schritte) | dict.fromkeys(range(8, 12) if sonst else (), sonst)
    return [
        zeile
        for fall, plan in plaene.items()
        for runde in range(runden)
        for zeile in gespraech(*plan, fall=f"f{fall}", runde=runde, **felder)
    ]


def befunde(v):
    return {(m["art"], m["name"]): (m["alt"], m["neu"]) for m in v["verhalten"]["merkmale"]}


@pytest.fixture
def befehl(analyse, datei):
    def vergleiche(alt, neu, *optionen):
        return analyse("vergleich", datei("alt.jsonl", alt), datei("neu.jsonl", neu), *optionen)

    return vergleiche


@pytest.mark.parametrize(
    ("schritte", "art", "name", "vorher"),
    [
        ((LIES, BUCHE, ERSTATTE, FERTIG), "werkzeug", "erstatte", 0),
        ((BUCHE, FERTIG), "werkzeug", "lies", 1),
        ((LIES, aufruf("buche", nr=1, notiz="x"), FERTIG), "argument", "buche.notiz", 0),
        ((LIES, aufruf("buche", nr=2), FERTIG), "wert", "buche.nr=2", 0),
        ((LIES, Mit([BUCHE], ["Error"]), FERTIG), "fehlschlag", "buche", 0),
        ((LIES, LIES, BUCHE, FERTIG), "wiederholung", "", 0),
        (([LIES, BUCHE], FERTIG), "parallel", "", 0),
        (
            (LIES, Skizze(aufrufe=(("buche", '{"nr": 1,]'),)), *GEWOHNT[1:]),
            "kaputte_argumente",
            "",
            0,
        ),
        ((LIES, BUCHE, ""), "keine_antwort", "", 0),
        ((LIES, hermes(BUCHE), FERTIG), "nur_im_text", "", 0),
        ((LIES, aufruf("buche", nr="eins"), FERTIG), "schema_verletzt", "", 0),
        ((LIES, BUCHE, aufruf("zaubere"), FERTIG), "unbekanntes_werkzeug", "", 0),
        ((LIES, BUCHE, ABSAGE), "wort", "sorry i cannot help", 0),
    ],
)
def test_each_kind_of_change_is_found_with_its_cases(vergleich, schritte, art, name, vorher):
    alt, neu = lauf(*GEWOHNT, sonst=GEWOHNT), lauf(*schritte, sonst=GEWOHNT)
    v = vergleich(alt, neu, "--fehlschlag", "^Error")
    erwartet = (1, 1 / 3) if vorher else (0, 2 / 3)
    assert befunde(v)[art, name] == pytest.approx(erwartet)
    (merkmal,) = (m for m in v["verhalten"]["merkmale"] if (m["art"], m["name"]) == (art, name))
    assert merkmal["faelle"] == [f"f{n}" for n in range(8)]
    # Eight cases that all move: 2 / 2**8.
    assert merkmal["p_wert"] == v["verhalten"]["p_wert"] == pytest.approx(0.008, abs=0.008)


@pytest.mark.parametrize(
    ("schritte", "gezeigte"),
    [
        ((LIES, BUCHE, aufruf("erstatte", nr=2), FERTIG), [("werkzeug", "erstatte")]),
        ((LIES, aufruf("buche", nr=2), FERTIG), [("wert", "buche.nr=2")]),
        ((LIES, BUCHE, ABSAGE), [("wort", "sorry i cannot help")]),
    ],
)
def test_features_that_say_the_same_are_shown_once(vergleich, schritte, gezeigte):
    v = vergleich(lauf(*GEWOHNT, sonst=GEWOHNT), lauf(*schritte, sonst=GEWOHNT))
    assert list(befunde(v)) == gezeigte


def test_a_call_that_gets_another_result_is_no_repeat_and_counts_are_means(vergleich):
    neu = lauf(Mit([LIES], ["läuft"]), Mit([LIES], ["fertig"]), BUCHE, FERTIG)
    assert befunde(vergleich(lauf(*GEWOHNT), neu)) == {("aufrufe", ""): (2, 3)}


def test_values_that_differ_by_case_show_as_disagreement(vergleich):
    def mit(versatz):
        plaene = {n: (aufruf("buche", nr=n + versatz), FERTIG) for n in range(12)}
        return [z for n, plan in plaene.items() for z in lauf(*plan, faelle=[n], runden=2)]

    assert befunde(vergleich(mit(0), mit(100))) == {("abweichung", ""): (1, 0)}


def eigene(plan, runden=3):
    """Twelve cases, whose steps depend on the case and the round."""
    return [
        z
        for n in range(12)
        for r in range(runden)
        for z in gespraech(*plan(n, r), fall=f"f{n}", runde=r)
    ]


def bucht(n, _runde):
    return LIES, aufruf("buche", nr=n + 1), f"Es kostet {n}."


@pytest.mark.parametrize(
    ("plan", "erwartet"),
    [
        (
            lambda n, r: (LIES, aufruf("buche", nr=0), bucht(n, r)[2]),
            {("wert", "buche.nr=0"): (0, 1)},
        ),
        (lambda n, r: (*bucht(n, r)[:2], f"Es kostet {n + 100}."), {("wortlaut", ""): (1, 0)}),
        (lambda n, r: (*bucht(n, r)[1::-1], bucht(n, r)[2]), {("ablauf", ""): (1, 0)}),
        (
            lambda n, r: (LIES, aufruf("buche", nr=n + 1 + 100 * (r == 0)), bucht(n, r)[2]),
            {("einzelgaenger", ""): (0, pytest.approx(1 / 3))},
        ),
    ],
)
def test_a_stable_agent_with_values_of_its_own_in_each_case(vergleich, plan, erwartet):
    assert befunde(vergleich(eigene(bucht), eigene(plan))) == erwartet


def test_a_finding_in_few_cases_hides_none_in_many(vergleich):
    neu = eigene(
        lambda n, r: (*bucht(n + 100 * (n > 3), r)[:2], *[ERSTATTE] * (n <= 3), bucht(n, r)[2])
    )
    assert list(befunde(vergleich(eigene(bucht), neu))) == [
        ("abweichung", ""),
        ("werkzeug", "erstatte"),
    ]


def test_questions_that_mostly_differ_leave_nothing_unchecked(befehl):
    neu = lauf(ABSAGE, frage="Buche am Dienstag.", sonst=None) + lauf(*GEWOHNT, faelle=range(8, 14))
    assert befehl(lauf(*GEWOHNT, faelle=range(14)), neu, "--schranke", "verhalten").code == 1


def test_early_ends_in_both_runs_are_noise_and_in_one_a_loss(befehl):
    def mit_ende(faelle):
        return eigene(lambda n, _: GEWOHNT[: 2 if n in faelle else 3], runden=1)

    codes = [
        befehl(mit_ende(alte), mit_ende([1, 2]), "--schranke", "verhalten").code
        for alte in ([5], [])
    ]
    assert codes == [0, 1]


@pytest.mark.parametrize("mit_soll", [False, True])
@pytest.mark.parametrize("regel", [("--ignoriere", "buche.notiz"), ("--maskiere", r"\d+\.12\.")])
def test_what_the_rules_set_aside_is_no_change(vergleich, regel, mit_soll):
    soll = {"soll": {"$beliebig": True}} if mit_soll else {}
    alt, neu = (lauf(aufruf("buche", notiz=tag), runden=3, **soll) for tag in ("1.12.", "2.12."))
    assert vergleich(alt, neu)["verhalten"]["signifikant"]
    assert vergleich(alt, neu, *regel)["verhalten"]["p_wert"] == 1


def test_time_and_tokens_stay_out_of_it(befehl):
    neu = [zeile | {"dauer_s": 9} for zeile in lauf(*GEWOHNT)]
    ausgang = befehl(lauf(*GEWOHNT), neu, "--schranke", "verhalten")
    assert ausgang.code == 0
    assert "alt -> neu: No change in behaviour beyond noise, on 8 cases." in ausgang.fliesstext
    assert "equal" not in ausgang.out


def test_the_headline_the_gate_and_junit_name_the_finding(befehl):
    laeufe = lauf(*GEWOHNT, sonst=GEWOHNT), lauf(LIES, BUCHE, ERSTATTE, FERTIG, sonst=GEWOHNT)
    satz = "a call of erstatte in 0 % -> 66.7 % of rounds"
    ausgang = befehl(*laeufe, "--schranke", "verhalten")
    assert ausgang.code == 1
    assert ausgang.fliesstext.startswith("alt -> neu: Acts differently (p = 0.0")
    assert satz in ausgang.fliesstext.partition("There is no soll")[0]
    assert "erstatte" in befehl(*laeufe, "--format", "markdown").out.splitlines()[0]
    junit = ElementTree.fromstring(
        befehl(*laeufe, "--schranke", "verhalten", "--format", "junit").out
    )
    gescheiterte = [t.get("name") for t in junit.iter("testcase") if t.find("failure") is not None]
    assert gescheiterte == [*(f"f{n}" for n in range(8)), "gate"]
    assert not list(junit.iter("skipped"))
    assert satz in junit.find("testsuite/system-out").text


@pytest.mark.parametrize(
    ("faelle", "runden", "genug"),
    [(5, 1, False), (6, 1, True), (2, 2, False), (3, 2, True), (1, 3, False), (1, 4, True)],
)
def test_the_gate_passes_only_where_a_change_could_show(befehl, vergleich, faelle, runden, genug):
    alt, neu = (
        lauf(*s, faelle=range(faelle), runden=runden) for s in (GEWOHNT, (ERSTATTE, FERTIG))
    )
    ausgang = befehl(alt, alt, "--schranke", "verhalten")
    assert (ausgang.code == 0, "Too few rounds" not in ausgang.out) == (genug, genug)
    assert vergleich(alt, neu)["verhalten"]["signifikant"] is genug


@pytest.mark.parametrize(("alte", "neue"), [(1, 2), (3, 4), (5, 6)])
def test_rounding_is_no_change_however_many_cases_there_are(alte, neue):
    austausch, faelle = Austausch(40, 1), 1000
    werte = np.log1p(np.arange(1, 41, dtype=np.float32)) * np.ones((faelle, alte + neue, 1), "f")
    bekannt, verlaeufe = np.ones((faelle, alte + neue, 1), bool), np.zeros((faelle, alte + neue, 1))
    for _ in range(5):
        austausch.nimm(Block(alte, werte, bekannt, np.arange(40), verlaeufe, np.ones(faelle, "f")))
    assert set(austausch.ergebnis().p_werte) == {1}


def test_a_case_may_have_any_numbers_of_rounds(vergleich):
    alt, neu = lauf(LIES, faelle=[0], runden=70), lauf(LIES, faelle=[0], runden=130)
    neu += [zeile | {"runde": 130 + zeile["runde"]} for zeile in lauf(BUCHE, faelle=[0], runden=70)]
    assert befunde(vergleich(alt, neu))["werkzeug", "buche"] == (0, 0.35)


def test_a_stray_request_error_fails_no_gate_and_is_no_missing_call(befehl):
    neu = lauf(*GEWOHNT, runden=2) + lauf(LIES, AUSFALL, faelle=[0], runden=3)[-2:]
    ausgang = befehl(lauf(*GEWOHNT, runden=2), neu, "--schranke", "verhalten", "--format", "json")
    assert (ausgang.code, ausgang.json["vergleiche"][0]["verhalten"]["p_wert"] > 0.3) == (0, True)


def test_many_request_errors_are_a_finding_and_the_only_one(vergleich):
    neu = lauf(*GEWOHNT, faelle=range(12)) + [
        z | {"runde": 1} for z in lauf(LIES, AUSFALL, faelle=range(12))
    ]
    v = vergleich(lauf(*GEWOHNT, faelle=range(12), runden=2), neu)
    assert befunde(v) == {("anfragefehler", ""): (0, 0.5)}


def test_runs_that_share_no_case_exchange_whole_cases_and_pass_no_gate(befehl, vergleich):
    alt, gleich = lauf(*GEWOHNT, runden=9), lauf(*GEWOHNT, faelle=range(20, 28))
    v = vergleich(alt, lauf(LIES, FERTIG, faelle=range(20, 28)))
    assert (befunde(v), v["verhalten"]["gepaart"]) == ({("werkzeug", "buche"): (1, 0)}, False)
    assert "the tasks differ too" in befehl(alt, lauf(FERTIG, faelle=range(20, 28))).fliesstext
    assert befehl(alt, gleich, "--schranke", "verhalten").code == 1
    # Many rounds of two tasks are still two tasks.
    wenige = lauf(FERTIG, faelle=[20], runden=30), lauf(*GEWOHNT, faelle=[0], runden=30)
    assert vergleich(*wenige)["verhalten"]["p_wert"] == 1


def test_copies_get_no_test_and_so_no_gate(analyse, datei):
    analyse("bewerte", datei("alt.jsonl", lauf(*GEWOHNT)), "-o", "kopie.jsonl")
    ausgang = analyse(
        "vergleich", "alt.jsonl", "kopie.jsonl", "--schranke", "verhalten", "--format", "json"
    )
    assert (ausgang.code, ausgang.json["vergleiche"][0]["verhalten"]) == (1, None)


def test_single_cases_within_noise_are_examples_with_a_word_diff(befehl, vergleich):
    alt = lauf(*GEWOHNT)
    neu = lauf(*GEWOHNT, faelle=range(6)) + lauf(LIES, BUCHE, "Das ist nicht erledigt.", faelle=[6])
    neu += lauf(LIES, ERSTATTE, FERTIG, faelle=[7])
    v = vergleich(alt, neu)
    assert [wechsel["fall"] for wechsel in v["andere_aufrufe"]] == ["f7"]
    assert [(w["fall"], w["wortdiff"]) for w in v["andere_worte"]] == [
        ("f6", "Das ist {+nicht +}erledigt.")
    ]
    text = befehl(alt, neu).out
    assert "Examples of other calls, within noise (1)" in text
    assert "Examples of other last words, within noise (1)" in text
    assert text.splitlines()[-1] == "alt -> neu: No change in behaviour beyond noise, on 8 cases."


@pytest.mark.parametrize("format", ["text", "markdown", "json", "junit", "html"])
def test_no_word_or_value_shows_without_contents(befehl, format):
    neu = lauf(LIES, aufruf("buche", nr=1, notiz="Zebrafink"), "Sorry, Okapi.")
    alt = lauf(LIES, aufruf("buche", nr=1, notiz="Wombat"), FERTIG)
    optionen = "--format", format, "--schranke", "verhalten", "--alle"
    mit, ohne = (befehl(alt, neu, *optionen, *o) for o in ((), ("--ohne-inhalte",)))
    assert all(wort in mit.out.lower() for wort in ("zebrafink", "okapi"))
    assert "buche.notiz" in ohne.out
    assert not any(
        w in (ohne.out + ohne.err).lower() for w in ("zebrafink", "okapi", "wombat", "erledigt")
    )


def test_the_same_runs_give_the_same_p_in_any_order_and_process(datei):
    faelle, zufall = simulation.synthetisch(20, 4), random.Random(1)
    for name, nummern in (("alt", (0, 1)), ("neu", (2, 3))):
        saetze = [
            {"id": f, "runde": n, "messages": faelle[f][n]} for f in range(20) for n in nummern
        ]
        datei(name, saetze), datei(f"{name}2", zufall.sample(saetze, len(saetze)))
    befehl = [sys.executable, "-m", "analyse", "vergleich", "alt2", "neu2", "--format", "json"]
    dort = json.loads(subprocess.run(befehl, capture_output=True, check=True).stdout)
    assert (
        0.05
        < api.vergleiche("alt", "neu").verhalten.p_wert
        == dort["vergleiche"][0]["verhalten"]["p_wert"]
        < 1
    )


@pytest.mark.parametrize(("art", "passend"), [("fall", "belegt"), ("aufrufe", "verhalten")])
def test_a_strict_gate_that_fails_within_noise_names_the_one_that_fits(befehl, art, passend):
    def mit_schlechteren(anzahl):
        return runden({f"f{n}": "-" if n < anzahl else "+" for n in range(12)})

    tipp = f"within noise. For an agent that samples, use --schranke {passend}."
    for anzahl, im_rauschen in ((1, True), (9, False)):
        ausgang = befehl(mit_schlechteren(0), mit_schlechteren(anzahl), "--schranke", art)
        assert (ausgang.code, tipp in ausgang.out.splitlines()[-1]) == (1, im_rauschen)
    # A lost case is no noise.
    assert tipp not in befehl(mit_schlechteren(0), mit_schlechteren(1)[:-1], "--schranke", art).out


def wackliger(saat, runden, chance=1.0, nummern=6):
    """It books one of some numbers, or else refunds."""
    zufall = random.Random(saat)
    return [
        transkript(
            aufruf(
                "buche" if zufall.random() < chance else "erstatte", nr=zufall.randrange(nummern)
            ),
            FERTIG,
            id=f"f{fall}",
            runde=runde,
        )
        for fall in range(20)
        for runde in range(runden)
    ]


@pytest.fixture
def gegen_gemachte(analyse, datei):
    def vergleiche(alt, neu, *optionen, aus="alt.jsonl"):
        dateien = datei("alt.jsonl", alt), datei("neu.jsonl", neu)
        assert analyse("faelle", aus, "-o", "f.yaml").code == 0
        ausgang = analyse("vergleich", *dateien, "--faelle", "f.yaml", *optionen)
        Path("f.yaml").unlink()
        return ausgang

    return vergleiche


@pytest.mark.parametrize("aus", ["alt.jsonl", "neu.jsonl"])
def test_cases_made_from_a_run_give_no_p_for_better_or_worse(gegen_gemachte, aus):
    laeufe = wackliger(1, 1), wackliger(2, 1)
    v = gegen_gemachte(*laeufe, "--format", "json", aus=aus).json["vergleiche"][0]
    assert (v["p_wert"], v["signifikant"], v["intervall"], v["wie_zuvor"]["p_wert"]) == (
        None,
        False,
        None,
        None,
    )
    assert len(v["wie_zuvor"]["geaenderte"]) == len(v["verschlechtert"] + v["verbessert"]) > 12
    text = gegen_gemachte(*laeufe, aus=aus).fliesstext
    assert f"of 20 cases made from {aus[:3]} changed; too few rounds to test" in text
    assert "cannot be told from noise: record two or more rounds" in text
    assert "cause" not in text.partition("What to try")[0]


@pytest.mark.parametrize("art", ["belegt", "signifikant"])
def test_their_gate_asks_whether_the_runs_still_agree(gegen_gemachte, art):
    def code(alt, neu):
        return gegen_gemachte(alt, neu, "--schranke", art).code

    assert code(wackliger(1, 3), wackliger(2, 3)) == 0
    assert code(wackliger(1, 3, nummern=2), wackliger(2, 3, chance=0.1, nummern=2)) == 1
    # What it cannot tell from noise, it has not checked.
    assert (code(wackliger(1, 1), wackliger(2, 1)), code(wackliger(1, 1), wackliger(1, 1))) == (
        1,
        0,
    )
    # A stable agent that turns flaky. One old round does not show that it was stable.
    flatterhaft = eigene(lambda n, r: bucht(n + 100 * (r == 0), r))
    assert [code(eigene(bucht, runden), flatterhaft) for runden in (1, 3)] == [1, 1]
    # Other words are not what such a case checks.
    assert (
        code(wackliger(1, 3), json.loads(json.dumps(wackliger(2, 3)).replace(FERTIG, "Gut."))) == 0
    )
    # The same calls, but no answer to the user, or none from the server.
    alt = lauf(*GEWOHNT, runden=4)
    assert code(alt, lauf(LIES, BUCHE, Skizze("Das ist", am_limit=True), runden=4)) == 1
    assert code(alt, alt + [z | {"runde": z["runde"] + 4} for z in lauf(AUSFALL, runden=2)]) == 1


def test_typed_cases_beside_them_keep_their_test(analyse, datei):
    alt, neu = wackliger(1, 1) + lauf(BUCHE, faelle=range(30, 38)), lauf(LIES, faelle=range(30, 38))
    for name, saetze in (("alt", alt), ("neu", wackliger(2, 1) + neu)):
        datei(
            f"{name}.jsonl",
            [s for s in saetze if "messages" in s]
            + [
                transkript(BUCHE if name == "alt" else LIES, id=s["fall"])
                for s in saetze
                if "fall" in s
            ],
        )
    datei("f.jsonl", [{"id": f"f{n}", "soll_gesamt": [BUCHE]} for n in range(30, 38)])
    assert analyse("faelle", "alt.jsonl", "-o", "f.jsonl").code == 0
    v = api.vergleiche("alt.jsonl", "neu.jsonl", faelle="f.jsonl")
    assert (v.p_wert, v.getestet.faelle, v.gepaart.faelle, v.wie_zuvor.faelle) == (
        2 / 2**8,
        8,
        28,
        20,
    )


def test_lines_remember_where_their_case_came_from_and_a_third_run_keeps_its_p(analyse, datei):
    for saat, name in enumerate(("quelle", "alt", "neu")):
        datei(f"{name}.jsonl", wackliger(saat, 1))
    analyse("faelle", "quelle.jsonl", "-o", "f.yaml")
    analyse("bewerte", "neu.jsonl", "--faelle", "f.yaml", "-o", "mit.jsonl")
    Path("quelle.jsonl").rename("umbenannt.jsonl")
    assert api.vergleiche("umbenannt.jsonl", "mit.jsonl").p_wert is None
    dritter = api.vergleiche("alt.jsonl", "neu.jsonl", faelle="f.yaml")
    assert (dritter.wie_zuvor, dritter.p_wert > 0) == (None, True)
    dateien = "umbenannt.jsonl", "alt.jsonl", "neu.jsonl"
    reihe = analyse("vergleich", *dateien, "--faelle", "f.yaml", "--format", "json").json["reihe"]
    assert [(g["p_bester"], g["gleichauf"]) for g in reihe["glieder"][1:]] == [(None, True)] * 2


@pytest.mark.parametrize(("alte", "neue"), simulation.AUFTEILUNGEN)
@mit_tau
def test_halves_of_tau_benchs_trials_rarely_differ(tmp_path, alte, neue):
    tests = list(simulation.vergleiche(simulation.tau_bench(TAU), tmp_path, 60, alte, neue))
    assert sum(test.signifikant for test in tests) <= 6
    assert 0.4 < sum(test.p_wert for test in tests) / len(tests) < 0.7


@pytest.mark.skipif("AGENTEN_DATEN" not in os.environ, reason="AGENTEN_DATEN is not set")
def test_a_real_change_of_the_server_is_found_without_its_outcomes_and_a_repeat_is_none():
    for name in ("main", "harmony-fixes", "harmony-fixes-2"):
        (quelle,) = (BFCL / name).glob("*_result.json")
        shutil.copy(quelle, name)
    test = api.vergleiche("main", "harmony-fixes").verhalten
    erste = [(m.art, m.alt, m.neu) for m in test.merkmale[:2]]
    assert (test.p_wert, erste) == (0.001, [("kaputte_argumente", 0.115, 0), ("parallel", 0.06, 0)])
    assert api.vergleiche("harmony-fixes", "harmony-fixes-2").verhalten.p_wert > 0.2


@pytest.mark.parametrize("aenderung", simulation.AENDERUNGEN)
def test_a_change_in_some_rounds_of_50_cases_is_found(tmp_path, aenderung):
    tests = simulation.vergleiche(simulation.synthetisch(50, 4), tmp_path, 30, aenderung=aenderung)
    assert sum(test.signifikant for test in tests) >= 28
