"""`bewerte` on a folder of protocols. All runs here are synthetic."""

import gzip
import os
import shutil
from pathlib import Path

import pytest

from tests.gespraeche import BUCHE, FERTIG, app
from tests.saetze import DATEN, runden, satz, zeilen_von

DATEIEN = ["o/a.jsonl", "o/b.jsonl.gz", "o/ohne.jsonl", "o/x/lauf.jsonl", "o/y/lauf.jsonl"]


@pytest.fixture(autouse=True)
def _ordner(datei):
    os.makedirs("o/x")
    os.makedirs("o/y")
    plan = {"id": "1", "runden": 1, "geplant": 3}
    datei("o/a.jsonl", runden({"f": "+", "g": "+"}, tag="t", lauf=plan, befund="formatfehler"))
    datei("b", [*runden({"f": "-", "g": "+"}, tag="t", lauf=plan), "zerrissen"])
    Path("o/b.jsonl.gz").write_bytes(gzip.compress(Path("b").read_bytes()))
    datei("o/ohne.jsonl", runden({"f": "++"}))
    datei("o/x/lauf.jsonl", [satz(tag="eins"), satz(tag="zwei"), *app("Buche.", BUCHE, FERTIG)])
    datei("o/y/lauf.jsonl", app("Buche.", BUCHE, FERTIG))
    datei("o/faelle.jsonl", [{"fall": "f", "frage": "?"}])


def laeufe(analyse, *angaben):
    felder = ("name", "zeilen", "runden", "befunde", "uebersprungen", "fehlende_runden")
    alle = analyse("bericht", *angaben, "--format", "json").json["laeufe"]
    return [[lauf[feld] for feld in felder] for lauf in alle]


def test_the_copy_has_the_runs_of_the_single_files(analyse):
    aus = analyse("bewerte", "o", "-o", "k.jsonl.gz", "--format", "json")
    assert aus.json["tags"] == ["a.jsonl", "b.jsonl.gz", "ohne", "eins", "zwei", "x", "y"]
    assert [(u["datei"], u["zeile"]) for u in aus.json["umwertungen"]] == [
        ("a.jsonl", 1),
        ("a.jsonl", 2),
    ]
    assert "hold no exchange: 1, namely faelle.jsonl" in aus.err
    analyse("bewerte", "k.jsonl.gz", "-o", "noch_einmal")
    einzeln = laeufe(analyse, *DATEIEN)
    assert laeufe(analyse, "k.jsonl.gz") == laeufe(analyse, "noch_einmal") == einzeln


def test_a_run_and_its_copy_are_known_as_such(analyse):
    analyse("bewerte", "o:ohne", "-o", "k")
    assert [zeile["tag"] for zeile in zeilen_von("k")] == ["ohne", "ohne"]
    (paar,) = analyse("vergleich", "o/ohne.jsonl", "k", "--format", "json").json["vergleiche"]
    assert paar["art"] == "neubewertung"


def test_later_damage_may_be_of_any_run(analyse):
    analyse("bewerte", "o", "-o", "k")
    Path("k").write_text(Path("k").read_text() + "{\n")
    assert [lauf[4] for lauf in laeufe(analyse, "k")] == [1, 2, 1, 1, 1, 1, 1]


def test_no_input_is_replaced(analyse, datei):
    os.symlink(os.path.abspath(datei("draussen", [satz()])), "o/verlinkt.jsonl")
    for ziel in ("o/k.jsonl", "o/x/lauf.jsonl", "draussen"):
        assert analyse("bewerte", "o", "-o", ziel, "--ueberschreiben").code == 2
    assert zeilen_von("draussen") == [satz()]


def test_with_another_tools_log_it_is_one_run(analyse):
    shutil.copy(DATEN / "fremde-logs" / "mitmproxy.har", "o/y")
    assert "is one run" in analyse("bewerte", "o", "-o", "k").err
    assert len(laeufe(analyse, "k")) == 1
