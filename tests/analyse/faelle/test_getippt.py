"""Cases as people type them, through the commands."""

from pathlib import Path

import pytest

from tests.gespraeche import BUCHE, ERSTATTE, FERTIG, LIES, app, gespraech
from tests.saetze import aufruf, zeilen_von

ENGLISCH = {
    "f.yaml": "- {Question: 7, expected: buche(nr=1), forbidden: erst*, stage: 1.10}",
    "f.csv": "Input;Expected;Forbidden;Stage\n7;buche(nr=1);erst*;1.10\n",
    "f.jsonl": '{"input": "7", "expected": "buche(nr=1)", "forbidden": "erst*", "stage": "1.10"}',
}


@pytest.mark.parametrize("name", ENGLISCH)
def test_english_names_mean_the_fields(name, analyse, bericht, datei):
    Path(name).write_text(ENGLISCH[name])
    folgen = [BUCHE, FERTIG], [aufruf("buche", nr=2), FERTIG], [BUCHE, ERSTATTE, FERTIG]
    lauf = datei("p", [z for n, folge in enumerate(folgen) for z in app("7", *folge, runde=n)])
    ergebnis = bericht(lauf, "--faelle", name)
    assert ergebnis["befunde"] == {"gelungen": 1, "falsche_argumente": 1, "aufruf_zuviel": 1}
    assert list(ergebnis["stufen"]) == ["1.10"]
    analyse("faelle", datei("q", app("7", LIES, FERTIG)), "-o", name, "--uebernimm", "*")
    assert ("xpected" in (text := Path(name).read_text()), "soll" in text) == (True, False)
    assert bericht("q", "--faelle", name)["befunde"] == {"gelungen": 1}


def test_any_other_field_is_named_once(analyse, datei):
    faelle = [{"frage": frage, "soll": [], "notiz": "x"} for frage in "ab"]
    faelle.append({"zuege": [{"question": "c", "expected": [], "why": "y"}], "owner": "z"})
    fehler = analyse("bericht", datei("p", app("a", FERTIG)), "--faelle", datei("f", faelle)).err
    assert fehler.count("unused, and expect nothing: `notiz`, `why`, `owner`.") == 1


@pytest.mark.parametrize(
    ("felder", "meldung"),
    [
        *((f"soll: {wort}", "write [] to expect no call") for wort in ("none", "None", "nothing")),
        *((f"expected: {wort}", "write []") for wort in ("no tool call", "N/A", "'-'", "false")),
        ("soll_gesamt: [keine]", '`soll_gesamt` is "keine"; write []'),
        ("soll: none, verboten: x", "write []"),
        ("soll: [], expected: f", "`soll` is given twice, as `soll` and `expected`"),
        ("expectd: f", "is `expectd` meant"),
        ("soll: [], forbiden: f", "is `forbiden` meant"),
    ],
)
def test_what_could_silently_expect_nothing_is_refused(felder, meldung, analyse, datei):
    Path("f.yaml").write_text(f"- {{frage: a, {felder}}}")
    aus = analyse("bericht", datei("p", app("a", FERTIG)), "--faelle", "f.yaml")
    assert (aus.code, "f.yaml, line 1: " in aus.err, meldung in aus.err) == (2, True, True)


def test_two_cases_without_an_id_need_different_questions(analyse, datei):
    faelle = datei("f", [{"frage": "a", "soll": []}] * 2)
    fehler = analyse("bericht", datei("p", app("a", FERTIG)), "--faelle", faelle).err
    assert "line 2: duplicate `frage` without an `id`, first on line 1" in fehler


@pytest.mark.parametrize(
    "soll",
    ["lies(...); buche(nr=1)", "[lies, buche]", "[lies( ... ), buche]", "[lies, buche(nr=1)]"],
)
def test_a_name_alone_or_with_dots_takes_any_arguments(soll, bericht, datei):
    Path("f.yaml").write_text(f"- frage: a\n  soll_gesamt: {soll}")
    zeilen = app("a", LIES, BUCHE, FERTIG) + app("a", ERSTATTE, BUCHE, FERTIG, runde=1)
    befunde = bericht(datei("p", zeilen), "--faelle", "f.yaml")["befunde"]
    assert befunde == {"gelungen": 1, "falsches_werkzeug": 1}


def test_accepting_keeps_a_named_lookup_and_adds_those_of_a_mere_lookup(analyse, datei):
    faelle = [{"id": "a", "soll_gesamt": [LIES, BUCHE]}, {"id": "b", "soll_gesamt": []}]
    anderes = aufruf("lies", nr=2)
    zeilen = gespraech(anderes, LIES, ERSTATTE, FERTIG) + gespraech(LIES, anderes, FERTIG, fall="b")
    optionen = "-o", datei("f.jsonl", faelle), "--frei", "lies", "--uebernimm", "*"
    assert "+ lies(...)" in analyse("faelle", datei("p", zeilen), *optionen).out
    beliebig = {"name": "lies", "arguments": {"$beliebig": True}}
    assert [f["soll_gesamt"] for f in zeilen_von("f.jsonl")] == [[LIES, ERSTATTE], [beliebig]]


def test_only_a_benchmarks_own_reference_loses_its_lookups(analyse, bericht, datei):
    soll = {"soll_gesamt": [LIES, BUCHE]}
    lauf = datei("p", gespraech(BUCHE, FERTIG, veroeffentlicht={"gelungen": True}, **soll))
    faelle = "--faelle", datei("f", [{"id": "a", **soll}])
    analyse("bewerte", lauf, "-o", "kopie")
    analyse("bewerte", lauf, "-o", "eigene", *faelle)
    angaben = [lauf], ["kopie"], [lauf, *faelle], ["eigene"]
    assert [bericht(*angabe, "--frei", "lies")["gelungen"] for angabe in angaben] == [1, 1, 0, 0]
