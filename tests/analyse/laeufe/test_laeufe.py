"""Runs, repeats, dialogues, and reading on several cores."""

import json
from pathlib import Path

import pytest

from analyse.begriffe import Hinweis
from analyse.laeufe import durchgang, prozesse, tabellen
from tests.saetze import BEISPIELE, DATEN, WERKZEUGE, aufruf, hermes, runden, satz, zeilen_von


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
        (dialog("+"), {"unfertig": 1}, "stop early"),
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
    monkeypatch.setattr(prozesse, "PARALLEL_AB", 0)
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
    monkeypatch.setattr(durchgang, "ABSCHNITT", block)
    assert (
        bericht(datei("p", [satz("x" * n) for n in range(1, 12)]))["faelle"]
        == bericht("p")["zeilen"]
        == 11
    )


@pytest.mark.parametrize(("wahl", "fall"), [("m#2", "b"), ("eins", "a"), ("p", "c")])
def test_bewerte_selects_as_bericht_does(wahl, fall, analyse, bericht, datei):
    kennungen = {"a": "eins", "b": "zwei"}
    datei("p.jsonl", [*(satz(f, tag="m", lauf={"id": k}) for f, k in kennungen.items()), satz("c")])
    assert analyse("bewerte", f"p.jsonl:{wahl}", "-o", "q").code == 0
    assert [zeile["fall"] for zeile in zeilen_von("q")] == [fall]
    assert analyse("zeige", f"p.jsonl:{wahl}", fall).code == 0
    assert "there are: m#1, m#2, p" in analyse("bewerte", "p.jsonl:x", "-o", "r").err


def test_tables_in_parts_give_the_results_of_whole_ones(analyse, datei, monkeypatch):
    """With repeats, dialogues, flaky cases and a dialogue that breaks off."""
    for name in ("alt", "neu"):
        zeilen = zeilen_von(BEISPIELE / f"{name}.jsonl")
        datei(name, zeilen + zeilen[:9] if name == "alt" else [z for z in zeilen if not z["zug"]])
    befehl = "vergleich", "alt", "neu", "--schranke", "belegt", "--format", "json"
    ganz = analyse(*befehl).json
    monkeypatch.setattr(tabellen, "TEIL", 20)
    assert analyse(*befehl).json == ganz


ZAEHLER = """
def lies(text, werkzeuge):
    with open("aufrufe", "a") as datei:
        datei.write(".")
"""


@pytest.fixture
def gelesen(analyse):
    """How often a command hands a text to a user's parser."""
    Path("z.py").write_text(ZAEHLER)

    def zaehle(*befehl):
        Path("aufrufe").write_text("")
        assert analyse(*befehl, "--parser", "z.py:lies").code == 0
        return len(Path("aufrufe").read_text())

    return zaehle


def test_a_bad_line_has_no_other_judged_twice(gelesen, datei):
    datei("p", [*(satz(n) for n in range(63)), satz(soll=[{"$tippfehler": 1}])])
    assert gelesen("bericht", "p") == gelesen("bewerte", "p", "-o", "q") == 64


def test_a_changed_soll_has_only_its_own_lines_judged_again(gelesen, datei):
    locker = {"soll": {"$beliebig": True}}
    saetze = [satz(n, tag=f"t{lauf}") for lauf in range(6) for n in range(20)]
    saetze[-1] |= locker
    assert gelesen("vergleich", datei("p", saetze)) == 6 * 20 + 5 + 1  # for the table, and one pair


def test_every_run_meets_the_newest_soll_of_each_step(analyse, datei):
    def lauf(name, **solls):
        return datei(name, [satz(f, "-", soll=s and [aufruf(status=s)]) for f, s in solls.items()])

    dateien = lauf("x", a="kunde", b="neu", c=None), lauf("y", a="neu", b="neu", c="neu")
    ergebnis = analyse("vergleich", *dateien, lauf("z", b="kunde"), "--format", "json").json
    assert [(x["gelungen"], x["bewertet"]) for x in ergebnis["laeufe"]] == [(2, 3), (2, 3), (0, 1)]


def test_copies_and_recordings_in_one_comparison(analyse, datei):
    datei("a", [satz("x", "-", tag="t", lauf={"id": "1"}, befund="gelungen")])
    analyse("bewerte", "a", "-o", "kopie")
    Path("beide").write_text(Path("kopie").read_text() + json.dumps(satz("x", "-", tag="u")))
    ergebnis = analyse("vergleich", "a", "beide", "--format", "json").json
    assert [(v["art"], v["gepaart"]["alt"]) for v in ergebnis["vergleiche"]] == [
        ("neubewertung", 1),
        ("aufnahmen", 0),
    ]


def test_a_verdict_that_no_answer_has_is_named(analyse, datei):
    aus = analyse("export", datei("p", [satz()]), "--befund", "gefiltert", "-o", "t.csv")
    assert (aus.code, aus.err) == (0, "warning: --befund gefiltert matches no answer.\n")


def test_a_line_may_have_any_number_of_hints(bericht, datei):
    alle = set(Hinweis) - {
        Hinweis.AUFRUF_IM_DENKEN,
        Hinweis.ROH_UNVOLLSTAENDIG,
        Hinweis.OHNE_INHALT,
        Hinweis.UNBEKANNTES_FORMAT,
        Hinweis.SCHON_FALSCH,
        Hinweis.ABGEWIESEN,
    }
    text = hermes(aufruf(status=5), aufruf("fremd", x="[redacted]"))
    anfrage = {"tools": WERKZEUGE, "max_tokens": 9}
    zeile = satz(roh_inhalt=text, anfrage=anfrage, tokens_aus=9, aufgelegt=True)
    assert bericht(datei("p", [zeile]))["hinweise"] == dict.fromkeys(alle, 1)


def test_a_place_or_a_plan_beyond_any_column_is_no_traceback(bericht, datei):
    kopf = {"runden": 10**30}
    lauf = bericht(datei("p", [satz(lauf=kopf), satz(lauf=kopf, unter={"nummer": 40_000})]))
    assert (lauf["zeilen"], lauf["uebersprungen"]) == (1, 1)
    assert lauf["fehlende_runden"]
