import os
from pathlib import Path

import pytest

from tests.saetze import DATEN, RICHTIG, WERKZEUGE, aufruf, hermes, runden, satz, zeilen_von

KURS = DATEN / "kursformat.jsonl"
PARSER = """
from analyse import Unlesbar

def gut(text, werkzeuge):
    print("noise")
    return [("notiere", {"status": text[4:]})] if text.startswith("RUF ") else None

def schlecht(text, werkzeuge):
    raise Unlesbar("never")

def stuerzt(text, werkzeuge):
    return text.startswith("RUF") and 1 / 0 or None

def wirr(text, werkzeuge):
    return 5
"""


@pytest.fixture(autouse=True)
def _parser():
    Path("p.py").write_text(PARSER)


def ohne_marke(pfad):
    return [{n: w for n, w in zeile.items() if n != "bewertung"} for zeile in zeilen_von(pfad)]


@pytest.mark.parametrize("name", ["kursformat", "antworten", "dialekte"])
def test_nothing_is_lost_and_twice_is_once(name, analyse):
    analyse("bewerte", DATEN / f"{name}.jsonl", "-o", "eins")
    assert "0 of" in analyse("bewerte", "eins", "-o", "zwei").out
    assert ohne_marke("eins") == ohne_marke("zwei")
    for vorher, nachher in zip(
        zeilen_von(DATEN / f"{name}.jsonl"), zeilen_von("eins"), strict=True
    ):
        wiederhergestellt = nachher | nachher.get("urspruenglich", {})
        bleibend = vorher.keys() - {"treffer", "schritte_ist", "gelungen"}
        assert {n: wiederhergestellt[n] for n in bleibend} == {n: vorher[n] for n in bleibend}
        assert ("format" in nachher) == ("format" in vorher)
    assert os.stat("eins").st_mode & 0o777 == 0o600


@pytest.mark.parametrize("name", ["kursformat", "dialekte"])
@pytest.mark.parametrize("gut", ["p.py:gut", "eingebaut"])
def test_a_bad_parser_then_a_good_one_is_the_good_one_alone(name, gut, analyse):
    quelle = DATEN / f"{name}.jsonl"
    analyse("bewerte", quelle, "--parser", "p.py:schlecht", "-o", "schlecht")
    analyse("bewerte", "schlecht", "--parser", gut, "-o", "danach")
    analyse("bewerte", quelle, "--parser", gut, "-o", "allein")
    assert ohne_marke("danach") == ohne_marke("allein") != ohne_marke("schlecht")


def test_a_parsers_reading_stands_and_its_copy_gets_no_test(analyse, bericht, datei):
    for name in ("a", "b"):
        datei(name, [satz(n, roh_inhalt="RUF kunde", tag="t", zeit=name) for n in range(8)])
    assert analyse("bewerte", "a", "--parser", "p.py:gut", "-o", "kopie", "--format", "json").json[
        "parser"
    ] == {"p.py:gut": 8}
    Path("p.py").unlink()
    assert bericht("kopie")["gelungen"] == 8
    assert "the parser p.py:gut read 8 answers" in analyse("bericht", "kopie").fliesstext
    kopie = analyse("vergleich", "a", "kopie", "--format", "json").json["vergleiche"][0]
    assert (kopie["p_wert"], kopie["ursachen"]) == (None, {"erwartung": 0, "lesung": 1})
    fremd = analyse("vergleich", "b", "kopie", "--format", "json")
    assert fremd.json["vergleiche"][0]["p_wert"] == 2 / 2**8
    assert "has not met" in fremd.err


def test_a_course_run_against_its_copy_shows_the_rescoring(analyse):
    geaendert = analyse("bewerte", KURS, "-o", "kopie", "--format", "json").json["umwertungen"]
    assert [(u["zeile"], u["neu"]) for u in geaendert] == [
        (9, "gelungen"),
        (13, "abgeschnitten"),
        (16, "keine_antwort"),
    ]
    aus = analyse("vergleich", KURS, "kopie", "--schranke", "signifikant", "--format", "json")
    (vergleich,) = aus.json["vergleiche"]
    assert [w["fall"] for w in vergleich["verbessert"]] == ["alter-parser"]
    assert (len(vergleich["verschlechtert"]), vergleich["p_wert"], aus.code) == (2, None, 1)


def test_a_corrected_expectation_keeps_the_first_original(analyse, datei):
    datei("a", runden({"x": "-"}, tag="t"))
    for von, nach, status in (("a", "b", "neu"), ("b", "c", "anders")):
        faelle = datei("f", [{"id": "x", "stufe": "S2", "soll": [aufruf(status=status)]}])
        analyse("bewerte", von, "--faelle", faelle, "-o", nach)
    assert (zeilen_von("c")[0]["urspruenglich"], zeilen_von("c")[0]["stufe"]) == (
        {"soll": [RICHTIG]},
        "S2",
    )
    assert (
        analyse("vergleich", "a", "b", "--format", "json").json["vergleiche"][0]["ursachen"][
            "erwartung"
        ]
        == 1
    )
    assert (
        analyse("vergleich", "a", "c", "--format", "json").json["vergleiche"][0]["art"]
        == "neubewertung"
    )


def test_given_tools_stay_with_the_line(analyse, bericht, datei):
    text = "<function=notiere><parameter=status>7</parameter></function>"
    datei("a", [satz(roh_inhalt=text, soll=[aufruf(status="7")])])
    analyse("bewerte", "a", "--werkzeuge", datei("w", [WERKZEUGE]), "-o", "b.zst")
    assert (bericht("a")["gelungen"], bericht("b.zst")["gelungen"]) == (0, 1)
    assert Path("b.zst").read_bytes().startswith(b"\x28\xb5")


@pytest.mark.parametrize(
    ("parser", "meldung"),
    [
        ("p.py:stuerzt", "a, line 2: the parser raised ZeroDivisionError at p.py, line 12"),
        ("p.py:wirr", "must return a list"),
        ("p.py:fehlt", "has no function fehlt"),
        ("q.py:f", "not a Python file"),
    ],
)
def test_a_faulty_parser_is_reported_and_nothing_is_written(parser, meldung, analyse, datei):
    aus = analyse(
        "bewerte", datei("a", [satz(), satz("b", roh_inhalt="RUF")]), "--parser", parser, "-o", "b"
    )
    assert (aus.code, meldung in aus.err) == (2, True)
    assert set(os.listdir()) <= {"a", "p.py", "__pycache__"}


def test_inputs_and_existing_files_are_safe(analyse, datei):
    datei("a", [satz()])
    Path("b").write_text("mine")
    os.link("a", "c")
    assert "--ueberschreiben" in analyse("bewerte", "a", "-o", "b").err
    assert "never changed" in analyse("bewerte", "a", "-o", "c", "--ueberschreiben").err
    assert "never changed" in analyse("bericht", "a", "-o", "a", "--ueberschreiben").err
    assert (Path("b").read_text(), zeilen_von("a")) == ("mine", [satz()])


def test_prose_does_not_overturn_a_course_lines_native_call(bericht, datei):
    zeile = zeilen_von(KURS)[0] | {"roh_inhalt": 'Etwa {"name": "Ute", "parameters": {}}.'}
    assert bericht(datei("a", [zeile]))["befunde"] == {"gelungen": 1}


def test_a_stored_reading_of_one_is_not_todays_true(bericht, datei):
    zeile = {
        "fall": "a",
        "soll": [aufruf(x=True, y=2)],
        "roh_inhalt": hermes(aufruf(x=True)),
        "finish_reason": "length",
        "ist": [aufruf(x=1)],
        "form_ok": True,
        "gelungen": False,
    }
    assert bericht(datei("a", [zeile]))["befunde"] == {"abgeschnitten": 1}
    assert bericht("a", "--wie-gespeichert")["befunde"] == {"falsche_argumente": 1}


@pytest.mark.parametrize("ort", [{"nebenanfrage": True}, {"unter": {"nummer": 1, "von": 0}}])
def test_a_changed_line_that_is_no_step_of_its_round_is_listed(ort, analyse, datei):
    fall = "0123456789abcdef"
    datei("p", [satz(fall), satz(fall, befund="formatfehler", **ort)])
    ergebnis = analyse("bewerte", "p", "-o", "k", "--format", "json").json
    assert [(u["fall"], u["zeile"]) for u in ergebnis["umwertungen"]] == [(fall, 2)]
