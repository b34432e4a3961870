"""Three or more runs, and runs that agree against the expectation."""

import pytest

from tests.saetze import WERKZEUGE, aufruf, hermes, runden, satz

QUOTEN = (21, 43, 61, 80, 76, 55)


@pytest.fixture
def reihe(datei):
    return [
        datei(f"c{k}", [satz(f"f{n}", "+" if n < quote else "-", tag=f"c{k}") for n in range(100)])
        for k, quote in enumerate(QUOTEN)
    ]


def als_json(analyse, *argumente):
    return analyse("vergleich", *argumente, "--format", "json").json


def test_the_best_run_and_those_that_cannot_be_told_from_it(analyse, reihe):
    ergebnis = als_json(analyse, *reihe)
    glieder = ergebnis["reihe"]["glieder"]
    assert ergebnis["bester"] == "c3"
    assert [g["aenderung"] for g in glieder] == [None, 0.22, 0.18, 0.19, -0.04, -0.21]
    assert [g["name"] for g in glieder if g["gleichauf"]] == ["c4"]
    assert glieder[4]["p_wert"] == 2 / 2**4
    # Of fifteen pairs, three have a smaller p against the best.
    assert glieder[2]["p_bester"] == pytest.approx(12 * 2 / 2**19)
    verlernt = ergebnis["reihe"]["verlernt"]
    assert [v["fall"] for v in verlernt] == [f"f{n}" for n in range(55, 80)]
    assert verlernt[0]["verlauf"] == [False, False, True, True, True, False]
    assert als_json(analyse, *reihe[:2])["bester"] is None


def test_a_lead_that_is_significant_alone_is_not_after_the_correction(analyse, datei):
    laeufe = [
        datei(f"c{k}", [satz(n, "+" if n < gut else "-") for n in range(10)])
        for k, gut in enumerate((2, 2, 8))
    ]
    ergebnis = als_json(analyse, *laeufe)
    assert ergebnis["vergleiche"][1]["signifikant"]
    assert [g["gleichauf"] for g in ergebnis["reihe"]["glieder"]] == [True, True, False]


def test_the_best_is_judged_on_the_cases_that_all_share(analyse, datei):
    leichte = {f"l{n}": "+" for n in range(9)}
    laeufe = {"a": "-", "b": "+", **leichte}, {"a": "+", "b": "+", "c": "-"}, {"a": "-", "b": "-"}
    ergebnis = als_json(analyse, *(datei(f"c{k}", runden(r)) for k, r in enumerate(laeufe)))
    assert (ergebnis["bester"], ergebnis["reihe"]["faelle"]) == ("c1", 2)


@pytest.mark.parametrize("folge", ["+", "++"])
def test_no_run_is_best_for_breaking_off_where_it_would_fail(folge, analyse, datei):
    def lauf(schwere, **letzte):
        zeilen = runden({f"f{n}": folge for n in range(20)})
        for nummer in range(1, schwere + 1):
            zeilen[nummer * len(folge) - 1] |= letzte
        return zeilen

    falsch = {"soll": [aufruf(x=1)]}
    laeufe = lauf(19, zuege_soll=2), lauf(10, **falsch), lauf(11, **falsch)
    ergebnis = als_json(analyse, *(datei(f"c{k}", zeilen) for k, zeilen in enumerate(laeufe)))
    assert ergebnis["bester"] == "c1"
    assert ergebnis["reihe"]["glieder"][0]["gleichauf"]


@pytest.mark.parametrize(
    ("letzter", "vorbehalt"),
    [
        (
            runden({"a": "+", "b": "!"}),
            "This leaves out 1 of the 2 cases of c0; c2 has a verdict on 1.",
        ),
        (
            [satz("a"), satz("b", roh_inhalt=hermes(aufruf(x=1)), soll=[aufruf(x=1)])],
            "In c2, +50.0 points rest on a changed soll, in 1 case.",
        ),
        (
            [satz("a"), satz("b", anfrage={"tools": WERKZEUGE})],
            "The best run has 1 answer whose calls came only as text.",
        ),
    ],
)
def test_the_last_line_keeps_the_caveats(letzter, vorbehalt, analyse, datei):
    laeufe = runden({"a": "+", "b": "-"}), runden({"a": "+", "b": "-"}), letzter
    ausgang = analyse("vergleich", *(datei(f"c{k}", lauf) for k, lauf in enumerate(laeufe)))
    assert ausgang.fliesstext.endswith(vorbehalt)


def test_a_changed_limit_is_named(analyse, datei):
    laeufe = (datei(f"c{n}", [satz(anfrage={"max_tokens": n})]) for n in (40, 80, 160))
    assert "The runs differ in: token limit." in analyse("vergleich", *laeufe).out


def test_against_the_run_before_the_gate_sees_the_drop(analyse, reihe):
    assert analyse("vergleich", *reihe, "--schranke", "signifikant").code == 0
    ausgang = analyse("vergleich", *reihe, "--schranke", "signifikant", "--gegen", "vorher")
    assert ausgang.code == 1
    assert ausgang.out.splitlines()[-1].startswith("Gate failed. c5: a significant drop of 21.0")
    ergebnis = als_json(analyse, *reihe, "--gegen", "vorher", "--schranke", "fall")
    assert [v["alt"] for v in ergebnis["vergleiche"]] == reihe[:-1]
    assert [a["befehl"].split()[2] for a in ergebnis["schranke"]["abhilfen"]] == ["c4", "c5"]


def test_against_the_run_before_errors_are_held_against_that_run(analyse, datei):
    folgen = {"a": "+!", "b": "++"}, {"a": "++", "b": "++"}, {"a": "+!", "b": "++"}
    laeufe = [datei(f"c{k}", runden(folge)) for k, folge in enumerate(folgen)]
    befehl = "vergleich", *laeufe, "--schranke", "fall"
    assert [analyse(*befehl, "--gegen", gegen).code for gegen in ("erster", "vorher")] == [0, 1]


def test_a_copy_in_a_series_gets_no_test(analyse, datei):
    a, b = datei("a", runden({"x": "-", "y": "-"})), datei("b", runden({"x": "+", "y": "-"}))
    analyse("bewerte", b, "-o", "c")
    ergebnis = als_json(analyse, a, b, "c", "--gegen", "vorher")
    assert [v["art"] for v in ergebnis["vergleiche"]] == ["aufnahmen", "neubewertung"]
    assert [g["p_wert"] for g in ergebnis["reihe"]["glieder"]] == [None, 1.0, None]
    assert als_json(analyse, b, "c")["einig"] == []


def test_runs_that_agree_on_another_answer(analyse, datei):
    alt = runden({"einig": "--", "uneins": "--", "machbar": "-+", "schnitt": "//"})
    neu = runden({"einig": "w-", "uneins": "ww", "machbar": "--", "schnitt": "//"})
    (einig,) = als_json(analyse, datei("alt", alt), datei("neu", neu))["einig"]
    assert (einig["fall"], einig["laeufe"]) == ("einig", ["alt", "neu"])
    assert [(u["alt"], u["neu"]) for u in einig["unterschiede"]] == [("kunde", "neu")]


@pytest.mark.parametrize(
    ("alt", "neu", "titel"),
    [
        ({"modell": "gpt-4o"}, {"modell": "gpt-4o-mini"}, "Is the soll wrong?"),
        ({"anfrage": {"model": "a"}}, {"anfrage": {"model": "b"}}, "Is the soll wrong?"),
        ({"modell": "a"}, {"modell": "a"}, None),
        ({"modell": "a"}, {"modell": "a-FC"}, None),
        ({"modell": "a"}, {"modell": "a:latest"}, None),
        ({"modell": "gpt-4o-2024-08-06"}, {"anfrage": {"model": "openai/GPT-4o"}}, None),
        ({"modell": "a"}, {}, "may be of one model"),
        ({}, {}, "may be of one model"),
    ],
)
def test_only_different_models_put_the_soll_in_doubt(alt, neu, titel, analyse, datei):
    laeufe = datei("alt", [satz("a", "-", **alt)]), datei("neu", [satz("a", "-", **neu)])
    text = analyse("vergleich", *laeufe).fliesstext
    gezeigte = [t for t in ("Is the soll wrong?", "may be of one model") if t in text]
    assert gezeigte == ([titel] if titel else [])


def test_conversations_agree_by_their_counted_calls(analyse, datei):
    def lauf(name, zweiter):
        ziel = {"soll": None, "soll_gesamt": [aufruf(status="anders")]}
        return datei(name, [satz("a", "-", **ziel), satz("b", zweiter, **ziel)])

    einig = als_json(analyse, lauf("alt", "-"), lauf("neu", "+"))["einig"]
    assert [eintrag["fall"] for eintrag in einig] == ["a"]
