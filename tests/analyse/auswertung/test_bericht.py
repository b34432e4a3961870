import csv
import gzip

import polars as pl
import pytest

from tests.drahtformate import Skizze, chat
from tests.saetze import DATEN, RICHTIG, WERKZEUGE, aufruf, hermes, runden, satz


def test_the_courses_latency_leaves_out_the_timeout(analyse, bericht):
    dauer = bericht(DATEN / "kursformat.jsonl")["dauer_s"]
    assert [dauer[n] for n in ("min", "median", "max", "timeouts")] == [2.28, 6.42, 25.42, 1]
    text = analyse("bericht", DATEN / "kursformat.jsonl").fliesstext
    for satzteil in (
        "max 25.42 s (and 1 timeout)",
        "11.1 times",
        "really truncations: 2",
        "changed 3 of 17",
    ):
        assert satzteil in text


def test_stored_verdicts_on_request(bericht):
    assert bericht(DATEN / "kursformat.jsonl")["gelungen"] == 7
    assert bericht(DATEN / "kursformat.jsonl", "--wie-gespeichert")["gelungen"] == 8


def test_repeating_cases_does_not_narrow_the_interval(bericht, datei):
    einmal, oft = (bericht(datei("p", runden({"a": "+" * n, "b": "-" * n}))) for n in (1, 50))
    assert einmal["intervall"] == oft["intervall"]


def test_rate_flaky_cases_and_pass_k(bericht, datei):
    lauf = bericht(datei("p", [*runden({"a": "++", "b": "+-", "c": "!!"}), satz("d", soll=None)]))
    assert (lauf["bewertet"], lauf["gelungen"], lauf["quote"], lauf["anfragefehler"]) == (
        6,
        3,
        0.5,
        2,
    )
    assert (lauf["wackelnd"], lauf["pass_k"]) == (["b"], {"1": 0.75, "2": 0.5})


def test_what_fails_most(bericht, datei):
    maengel = bericht(datei("p", runden({"a": "--", "b": "w"})))["maengel"]
    assert [(m["art"], m["argument"], m["stattdessen"], m["anzahlen"]) for m in maengel] == [
        ("falsch", "status", None, [2]),
        ("verwechselt", None, "suche", [1]),
    ]


def test_cuts_and_advice(bericht, datei):
    skizzen = [
        Skizze(denken="Hm", am_limit=True, tokens=50),
        Skizze(aufrufe=(("notiere", "{"),), tokens=50),
        Skizze(hermes(RICHTIG), tokens=20),
        Skizze(denken=hermes(RICHTIG), tokens=30),
        Skizze(hermes(aufruf(status=1)), tokens=10),
    ]
    anfrage = {"max_tokens": 50, "tools": WERKZEUGE}
    saetze = [
        satz(n, anfrage=anfrage, antwort=chat(s), dauer_s=1 if n else 9)
        for n, s in enumerate(skizzen)
    ]
    lauf = bericht(datei("p", saetze))
    assert lauf["schnitte"] == {
        "anzahl": 2,
        "gemeldet": 1,
        "vermutet": 1,
        "wie_formatfehler": 1,
        "orte": {"aufruf": 1, "denken": 1},
        "tokengrenzen": [50],
        "tokens_median": 20,
        "tokens_max": 30,
        "schon_falsch": 0,
    }
    assert " ".join(rat["art"] for rat in lauf["rat"]) == (
        "abgeschnitten nur_im_text aufruf_im_denken schema_verletzt argument schnitt_latenz "
        "kaltstart"
    )
    assert lauf["rat"][0]["befehl"].startswith(
        "aufnahme wiederhole p --nur abgeschnitten --max-tokens 2048"
    )


@pytest.mark.parametrize(
    ("zeiten", "logarithmisch"),
    [([1.0], False), ([0, 0], False), ([1, 2, 9], False), ([0, 0.02, 25.42], True)],
)
def test_histograms_share_their_bins_and_lose_nothing(zeiten, logarithmisch, analyse, datei):
    dateien = (
        datei("a", [satz(n, dauer_s=z) for n, z in enumerate(zeiten)]),
        datei("b", [satz(dauer_s=zeiten[-1])]),
    )
    bild = analyse("latenz", *dateien, "--format", "json").json["histogramm"]
    assert bild["logarithmisch"] == logarithmisch
    assert [sum(reihe["anzahlen"]) for reihe in bild["reihen"]] == [len(zeiten), 1]
    assert bild["reihen"][0]["anzahlen"][bild["reihen"][1]["anzahlen"].index(1)]
    assert "█" in analyse("latenz", *dateien).out


def test_histograms_by_verdict(analyse):
    bild = analyse("latenz", DATEN / "alt.jsonl", "--nach", "befund", "--format", "json").json[
        "histogramm"
    ]
    assert (bild["reihen"][0]["name"], sum(bild["reihen"][0]["anzahlen"])) == (
        "alt abgeschnitten",
        12,
    )


def test_a_verdict_filter_lists_cases_and_keeps_the_rate(analyse, datei):
    text = analyse(
        "bericht",
        datei("p", runden({"a": "+", "b": "+-", "c": "w"})),
        "--befund",
        "falsche_argumente",
    ).fliesstext
    assert "2 of 4 gelungen" in text
    assert 'Cases (1) b: falsche_argumente notiere.status: "kunde" -> "neu"' in text


def test_export(analyse, datei):
    formeln = ["=1+1", "+1", "-1", "@A1", "\t=1", " =1"]
    datei("p", [satz(formel, roh_inhalt=formel) for formel in formeln])
    assert (
        analyse("export", "p", "-o", "t.parquet").code
        == analyse("export", "p", "-o", "t.csv.gz").code
        == 0
    )
    assert pl.read_parquet("t.parquet")["roh_inhalt"].to_list() == formeln
    with gzip.open("t.csv.gz", "rt", newline="") as tabelle:
        zellen = [(reihe["fall"], reihe["roh_inhalt"]) for reihe in csv.DictReader(tabelle)]
    assert zellen == [(f"'{formel}",) * 2 for formel in formeln]
    assert analyse("export", "p", "-o", "t.xlsx").code == 2
