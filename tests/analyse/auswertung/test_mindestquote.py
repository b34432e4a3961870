"""The gate on a run by itself, through the command. All runs here are synthetic."""

from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.analyse.auswertung.test_schranke import lauf, scheitert, zeile
from tests.gespraeche import BUCHE, ERSTATTE, FERTIG, app, gespraech
from tests.saetze import RICHTIG, runden, satz

NEUN = runden({f"f{n}": "+" for n in range(9)})
NEUN_VON_ZEHN = [*NEUN, satz("falsch", "-")]


@pytest.fixture
def tor(analyse, datei):
    return lambda saetze, *optionen: analyse("bericht", datei("neu.jsonl", saetze), *optionen)


def test_every_case_must_succeed(tor):
    aus = tor(NEUN, "--schranke")
    assert (aus.code, aus.out.splitlines()[-1]) == (
        0,
        "Gate passed. Checked: 9 rounds of neu for losses, and 9 of its 9 cases for any failure, "
        "as judged and as delivered.",
    )
    aus = tor(runden({"gut": "++", "wackelt": "+-"}), "--schranke")
    assert scheitert(aus, "neu: cases that fail: 1.")
    assert "wackelt: falsche_argumente" in aus.out


@pytest.mark.parametrize(
    ("code", "quoten"),
    [
        (0, ["0.9", ",9", "90", "90 %", "1%"]),
        (1, ["0.90000000000000001", "90,1%", "1"]),
        (2, ["1.5", "9", "101", "-1", "nan", "", "90%%"]),
    ],
)
def test_a_rate_as_typed(code, quoten, tor):
    assert {tor(NEUN_VON_ZEHN, f"--mindestquote={quote}").code for quote in quoten} == {code}


def test_no_rounding_decides(tor):
    saetze = runden({"a": "+" * 7 + "-" * 93})  # 0.07 * 100 > 7
    assert tor(saetze, "--schranke", "--mindestquote", "0.07").code == 0
    aus = tor(saetze, "--mindestquote", "0.071")
    assert scheitert(aus, "7 of 100 rounds succeeded, and the rate takes 8")


@pytest.mark.parametrize(
    ("saetze", "grund"),
    [
        (lauf("t"), "as delivered to the application, 0 of 10 rounds"),
        (runden({"a": "+!!"}), "1 of 3 rounds"),
        ([*NEUN, satz("weg", "!")], "without any answer: 1"),
        ([satz(soll=None)], "no case has a verdict"),
        ([*NEUN, "zerrissen"], "unreadable lines: 1"),
        ([*NEUN, satz(verloren=True)], "lost lines"),
        ([*NEUN, satz(unklar=True)], "any of several rounds"),
        ([*NEUN, satz(zuege_soll=2)], "unfinished rounds: 1"),
        ([*NEUN, {"fall": "leer", "ohne_inhalt": True, "roh_inhalt": ""}], "was not logged"),
        ([satz(lauf={"id": "x", "runden": 1, "geplant": 3})], "rounds that are missing: 2"),
        ([satz(lauf={"auswahl": {"nur": ["abgeschnitten"]}})], "only selected answers"),
        (
            [
                *gespraech(BUCHE, FERTIG, soll_gesamt=[BUCHE]),
                *gespraech(BUCHE, fall="b", soll_gesamt=[BUCHE]),
            ],
            "break off at a call without a result: 1",
        ),
    ],
)
def test_what_no_rate_excuses(saetze, grund, tor):
    assert scheitert(tor(saetze, "--mindestquote", "50"), grund)


def test_an_application_may_always_end_in_its_call(tor):
    assert tor(gespraech(BUCHE, soll_gesamt=[BUCHE]), "--schranke").code == 0


def test_a_stage_of_an_interrupted_run(tor):
    def plan(geplant):
        kopf = {"id": "x", "runden": 1, "geplant": geplant}
        return [satz("a", stufe="A", lauf=kopf), satz("b", "-", stufe="B", lauf=kopf)]

    assert tor(plan(2), "--schranke", "--stufe", "A").code == 0
    assert scheitert(tor(plan(3), "--schranke", "--stufe", "A"), "missing: 1")
    assert tor(plan(2), "--schranke", "--stufe", "A", "--stufe", "C").code == 2


def test_a_case_without_an_expectation(tor):
    saetze = [*NEUN, satz("offen", soll=None)]
    assert scheitert(tor(saetze, "--schranke"), "for lack of a soll: 1")
    aus = tor(saetze, "--mindestquote", "0.99")
    assert aus.code == 0
    assert aus.out.endswith("not the rounds of neu without a soll, in 1 case.\n")


def test_the_cases_of_a_file(tor, datei):
    fall = {"frage": "Buche.", "soll_gesamt": [BUCHE], "verboten": "erstatte"}
    gut, faelle = app("Buche.", BUCHE, FERTIG), ("--faelle", datei("f", [fall]))
    assert tor(gut + app("Anderes.", BUCHE, FERTIG), "--schranke", *faelle).code == 0
    aus = tor(gut + app("Anderes.", ERSTATTE, FERTIG), "--mindestquote", "0", *faelle)
    assert scheitert(aus, "cases with a call of a forbidden tool: 1")
    assert tor(app("Anderes.", FERTIG), "--schranke", *faelle).code == 2
    datei("f", [fall, {"id": "nie", "soll": [RICHTIG]}])
    assert scheitert(tor(gut, "--mindestquote", "0", *faelle), "meet no line: 1")


def test_each_run_must_pass(tor):
    saetze = [*lauf(tag="gut"), zeile("f0", "-", tag="schlecht")]
    assert scheitert(tor(saetze, "--mindestquote", "50"), "failed. schlecht: 0 of 1")
    assert tor(saetze, "--schranke", "--tag", "gut").code == 0


@pytest.mark.parametrize("format", ["json", "markdown", "html", "junit"])
def test_every_format_has_the_gate(format, tor):
    aus = tor(NEUN_VON_ZEHN, "--mindestquote", "95", "--format", format, "--ohne-inhalte")
    assert aus.code == 1
    assert "9 of 10 rounds succeeded" in aus.out
    assert "a rate below 95 %" in aus.out
    assert aus.err.splitlines()[-1].startswith("Gate failed")


def test_a_failure_within_the_rate_fails_no_test(tor):
    assert tor(runden({"a": "++-!"}), "--mindestquote", "50", "-o", "j.xml").code == 0
    wurzel = ElementTree.fromstring(Path("j.xml").read_text())
    assert [wurzel.get(name) for name in ("failures", "errors", "skipped")] == ["0", "0", "2"]


@pytest.mark.parametrize("wert", ["fall", "0.9"])
def test_a_value_out_of_habit(wert, tor):
    aus = tor(NEUN, "--schranke", wert)
    assert (aus.code, f"leave out `{wert}`" in aus.err) == (2, True)
