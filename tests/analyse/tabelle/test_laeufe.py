"""Runs, repeats, dialogues, and reading on several cores."""

from pathlib import Path

import pytest

from analyse.tabelle import durchgang
from tests.saetze import DATEN, runden, satz


def dialog(ausgaenge, zuege=2, **felder):
    return [
        satz("d", ausgang, zug=zug, zuege_soll=zuege, **felder)
        for zug, ausgang in enumerate(ausgaenge)
    ]


@pytest.mark.parametrize(
    ("saetze", "befunde", "warnung"),
    [
        ([satz("a", "!"), satz("a", "!"), satz("a")], {"gelungen": 1}, ""),
        ([satz("a", "!"), satz("a", "!")], {"anfragefehler": 1}, ""),
        ([satz("a"), satz("a", "!")], {"gelungen": 1, "anfragefehler": 1}, "line 2: repeats"),
        (
            [satz("a"), satz("a", runde=1), satz("a", "-")],
            {"gelungen": 2, "falsche_argumente": 1},
            "line 3: repeats",
        ),
        (dialog("++"), {"gelungen": 1}, ""),
        (dialog("+/"), {"abgeschnitten": 1}, ""),
        (dialog("-/"), {"falsche_argumente": 1}, ""),
        (dialog("+"), {"anfragefehler": 1}, "stop early"),
        (dialog("+") + dialog("++"), {"gelungen": 1}, ""),
        (dialog("+!") + dialog("-"), {"falsche_argumente": 1}, ""),
        (dialog("++", 3) + dialog("+!", 3) + dialog("+++", 3), {"gelungen": 1}, ""),
        (dialog("+!") + dialog("++")[1:], {"gelungen": 1}, ""),
        (dialog("-") + dialog("++"), {"gelungen": 1, "falsche_argumente": 1}, "repeats"),
    ],
)
def test_how_lines_become_rounds(saetze, befunde, warnung, analyse, datei):
    aus = analyse("bericht", datei("p", saetze), "--format", "json")
    assert aus.json["laeufe"][0]["befunde"] == befunde
    assert warnung in aus.err if warnung else not aus.err


def test_runs_are_told_apart_by_tag_and_recording(analyse, bericht, datei):
    saetze = [
        satz(tag="m:7b", lauf={"id": "eins"}),
        satz("a", "-", tag="m:7b", lauf={"id": "zwei"}),
        satz(),
    ]
    laeufe = analyse("bericht", datei("p.jsonl", saetze), "--format", "json").json["laeufe"]
    assert [(lauf["tag"], lauf["name"]) for lauf in laeufe] == [
        ("m:7b", "m:7b#1"),
        ("m:7b", "m:7b#2"),
        ("p", "p"),
    ]
    assert (
        bericht("p.jsonl:m:7b#2")["gelungen"]
        == bericht("p.jsonl", "--tag", "zwei")["gelungen"]
        == 0
    )
    assert "there are: m:7b#1, m:7b#2, p" in analyse("bericht", "p.jsonl:x").err


def test_a_stage_filter(analyse, bericht, datei):
    datei("p", runden({"a": "+"}, stufe="S1") + runden({"b": "--"}, stufe="S2"))
    assert bericht("p", "--stufe", "S2")["bewertet"] == 2
    assert analyse("bericht", "p", "--stufe", "S9").code == 2


def test_several_cores_give_the_results_of_one(analyse, monkeypatch):
    monkeypatch.setattr(durchgang, "PARALLEL_AB", 0)
    alt, neu = ((DATEN / f"{name}.jsonl").read_bytes() for name in ("alt", "neu"))
    Path("p").write_bytes((alt + b"kaputt\n" + neu) * 30)
    for befehl in (
        ["bericht", "p"],
        ["vergleich", "p"],
        ["bewerte", "p", "-o", "q", "--ueberschreiben"],
    ):
        ausgaben = []
        for kerne in (1, 2):
            aus = analyse(*befehl, "--format", "json", "--kerne", kerne)
            ausgaben.append((aus, Path("q").exists() and Path("q").read_bytes()))
        assert ausgaben[0] == ausgaben[1]
        assert "p, line 466: skipped" in aus.err


@pytest.mark.parametrize("block", [1, 7, 200, 201])
def test_blocks_lose_and_repeat_no_line(block, bericht, datei, monkeypatch):
    monkeypatch.setattr(durchgang, "BLOCK", block)
    assert (
        bericht(datei("p", [satz("x" * n) for n in range(1, 12)]))["faelle"]
        == bericht("p")["zeilen"]
        == 11
    )
