"""Conversations compared, gated, shown and exported."""

import csv
import re
from pathlib import Path

import pytest

import analyse as api
from analyse.protokoll.fallkennung import fallkennung
from tests.gespraeche import BUCHE, ERSTATTE, FERTIG, LIES, Mit, Nutzer, gespraech
from tests.saetze import DATEN, aufruf

APP = (DATEN / "app" / "alt.jsonl", DATEN / "app" / "neu.jsonl")
BUCHUNG = {"soll_gesamt": [BUCHE]}


def test_a_later_cancellation_is_no_change_and_a_new_lookup_is_one(analyse):
    ergebnis = analyse("vergleich", *APP, "--format", "json").json
    (wechsel,) = ergebnis["vergleiche"][0]["andere_aufrufe"]
    assert wechsel["fall"] == fallkennung(["Hello!"])
    assert [u["pfad"] for u in wechsel["unterschiede"]] == ["get_order"]
    assert api.vergleiche(*APP, frei=["get_*"]).andere_aufrufe == []


def test_calls_are_aligned_whatever_their_steps(vergleich):
    alt = gespraech(ERSTATTE, BUCHE, FERTIG, soll_gesamt=[ERSTATTE, BUCHE])
    neu = gespraech(
        LIES, ERSTATTE, LIES, aufruf("buche", nr=2), FERTIG, soll_gesamt=[ERSTATTE, BUCHE]
    )
    v = vergleich(alt, neu, "--frei", "lies")
    (wechsel,) = v["verschlechtert"]
    assert [(u["pfad"], u["alt"], u["neu"]) for u in wechsel["unterschiede"]] == [
        ("buche.nr", 1, 2)
    ]
    g = wechsel["gespraech"]
    assert (g["zug_alt"], g["zug_neu"]) == (1, 3)
    assert [tuple(paar.values()) for paar in g["aufrufe"]] == [
        ("erstatte", 0, 1, True),
        ("buche", 1, 3, False),
    ]
    assert v["aufwand"] == {
        "faelle": 1,
        "alt": {"zuege": 3, "tokens_ein": 9, "tokens_aus": 21, "dauer_s": 3},
        "neu": {"zuege": 5, "tokens_ein": 15, "tokens_aus": 35, "dauer_s": 5},
    }


@pytest.mark.parametrize(
    ("argumente", "regel", "andere"),
    [
        ({"nr": 1, "notiz": "am 4."}, (), 1),
        ({"nr": 1, "notiz": "am 4."}, ("--maskiere", r"\d"), 0),
        ({"nr": 1}, ("--ignoriere", "buche.notiz"), 0),
        ({"nr": 2}, ("--ignoriere", "buche.notiz"), 1),
    ],
)
def test_rules_reach_the_diff_without_an_expectation(argumente, regel, andere, vergleich):
    alt = gespraech(aufruf("buche", nr=1, notiz="am 3."), FERTIG)
    neu = gespraech(aufruf("buche", **argumente), FERTIG)
    assert len(vergleich(alt, neu, *regel)["andere_aufrufe"]) == andere


def test_a_looser_expectation_is_no_progress(vergleich):
    alt = gespraech(BUCHE, ERSTATTE, FERTIG, **BUCHUNG)
    neu = gespraech(BUCHE, ERSTATTE, FERTIG, soll_gesamt={"$mindestens": [BUCHE]})
    v = vergleich(alt, neu)
    assert (v["verbessert"], v["anderes_soll"], v["gepaart"]["alt"]) == ([], ["a"], 1)


def test_a_simulated_users_words_are_no_changed_question(vergleich):
    alt = gespraech(BUCHE, FERTIG, frage="Hallo.", aufgabe="Buche 1.", **BUCHUNG)
    neu = gespraech(FERTIG, frage="Guten Tag.", aufgabe="Buche 1.", **BUCHUNG)
    v = vergleich(alt, neu)
    assert (v["andere_frage"], len(v["verschlechtert"])) == ([], 1)


VOLL = BUCHUNG | {"verboten": ["erstatte"], "worte": "erledigt", "max_zuege": 9}
CHAT = (LIES, "Welche?", Nutzer("Die 1."), BUCHE, FERTIG)


@pytest.mark.parametrize(
    ("neu", "code"),
    [
        (gespraech(*CHAT, **VOLL), 0),
        (gespraech(*CHAT[1:], **VOLL), 0),
        (gespraech(LIES, LIES, *CHAT, **VOLL), 0),
        (gespraech(ERSTATTE, *CHAT, **VOLL), 1),
        (gespraech(*CHAT, **VOLL)[:-1], 1),
        (gespraech(*CHAT, **VOLL)[1:], 1),
        (gespraech(BUCHE, FERTIG, **VOLL), 1),
        (gespraech(*CHAT), 1),
        *((gespraech(*CHAT, **VOLL | {feld: None}), 1) for feld in VOLL),
        *((gespraech(*CHAT, **VOLL | {feld: []}), 1) for feld in ("verboten", "worte")),
    ],
)
def test_the_gate_takes_other_steps_but_no_loss(neu, code, analyse, datei):
    andere = gespraech(BUCHE, FERTIG, fall="b", **BUCHUNG)
    dateien = datei("alt", gespraech(*CHAT, **VOLL) + andere), datei("neu", neu + andere)
    assert analyse("vergleich", *dateien, "--frei", "lies", "--schranke", "fall").code == code


ABSAGE = {"soll_gesamt": [], "verboten": "erstatte"}


@pytest.mark.parametrize(
    ("alt", "neu", "code"),
    [
        (gespraech("Nein.", **ABSAGE), gespraech(LIES, **ABSAGE), 1),
        (gespraech("Nein.", **ABSAGE), gespraech(LIES, "Nein.", **ABSAGE), 0),
        (gespraech("Nein.", **BUCHUNG), gespraech(BUCHE, **BUCHUNG), 0),
        (gespraech("Nein.", soll=[], worte="nein"), gespraech("Ja.", soll=[]), 1),
    ],
)
def test_the_gate_where_the_old_round_was_one_answer(alt, neu, code, analyse, datei):
    dateien = datei("alt", alt), datei("neu", neu)
    assert analyse("vergleich", *dateien, "--frei", "lies", "--schranke", "fall").code == code


def test_the_gate_takes_cases_beside_a_copy(analyse, datei):
    analyse("bewerte", datei("alt", gespraech(BUCHE, soll=[BUCHE])), "-o", "neu")
    faelle = datei("f", [{"id": "a", "soll": [BUCHE]}])
    assert analyse("vergleich", "alt", "neu", "--faelle", faelle, "--schranke", "fall").code == 0


@pytest.mark.parametrize("in_faellen", [True, False])
def test_a_mask_does_not_merge_cases_that_expect_different_things(in_faellen, vergleich, datei):
    faelle = [
        {"id": n, "frage": f"Buche {n}.", "soll_gesamt": [aufruf("buche", nr=n)]} for n in (1, 2)
    ]

    def lauf(*nummern):
        return [
            zeile | ({} if in_faellen else {"soll_gesamt": fall["soll_gesamt"]})
            for fall, nr in zip(faelle, nummern, strict=True)
            for zeile in gespraech(
                aufruf("buche", nr=nr),
                FERTIG,
                frage=fall["frage"],
                fall=fallkennung([fall["frage"]]),
            )
        ]

    optionen = ("--faelle", datei("f", faelle)) if in_faellen else ()
    v = vergleich(lauf(1, 2), lauf(1, 1), "--maskiere", r"\d", *optionen)
    assert (v["gepaart"]["alt"], v["gepaart"]["neu"]) == (1, 0.5)


def test_cases_with_one_question_and_a_ban_on_nothing_get_a_warning(analyse, datei):
    faelle = [{"id": n, "frage": "?", "verboten": f"{n}*"} for n in "xy"]
    zeilen = gespraech(FERTIG, frage="?", fall=fallkennung(["?"]))
    aus = analyse("bericht", datei("p", zeilen), "--faelle", datei("f", faelle))
    assert "the cases x and y have the same `frage`" in aus.err
    assert "`verboten` has y*, which fits no offered tool" in aus.err


def test_zeige_gives_a_transcript_for_each_run(analyse, datei):
    alt = gespraech(Mit([LIES], ["Platz 7"]), BUCHE, FERTIG, **BUCHUNG)
    neu = gespraech(Mit([BUCHE], ["Error: voll"]), "Leider \x1b[31mnicht.", **BUCHUNG)
    befehl = ("zeige", datei("alt", alt), datei("neu", neu), "a", "--frei", "lies")
    befehl += ("--fehlschlag", "^Error")
    text = analyse(*befehl).fliesstext
    folge = ["Buche Nummer 1.", "Platz 7", FERTIG, "aufruf_fehlt", "Error: voll", "Leider"]
    assert re.search(".*".join(map(re.escape, folge)), text)
    assert "\x1b" not in text
    runden = analyse(*befehl, "--format", "json").json["runden"]
    assert [(r["lauf"], r["befund"]) for r in runden] == [
        ("alt", "gelungen"),
        ("neu", "aufruf_fehlt"),
    ]
    assert runden[1]["zuege"][0]["aufrufe"][0]["beiseite"] == ["--fehlschlag '^Error'"]


def test_zeige_finds_a_case_by_its_question_unless_several_fit(analyse):
    assert "cancel_order" in analyse("zeige", *APP, "cancel order a-200").out
    aus = analyse("zeige", *APP, "cancel")
    assert (aus.code, "Cancel my order." in aus.err) == (2, True)


@pytest.mark.parametrize("format_", ["text", "markdown", "html", "json"])
def test_a_hash_is_shown_as_its_question_or_name(format_, analyse, datei):
    def gezeigt(*optionen):
        return analyse("vergleich", *APP, "--format", format_, *optionen).out

    assert "Hello" in gezeigt()
    assert "Hello" not in gezeigt("--ohne-inhalte")
    faelle = datei("faelle", [{"id": "begruessung", "frage": "Hello!", "soll_gesamt": []}])
    benannt = gezeigt("--ohne-inhalte", "--faelle", faelle)
    assert "begruessung" in benannt
    assert "Hello" not in benannt


@pytest.mark.parametrize("format_", ["text", "markdown", "html", "json"])
def test_ohne_inhalte_leaves_nothing_of_a_conversation(format_, analyse, datei):
    def lauf(name, wert):
        ruf = aufruf("buche", notiz=f"geheim{wert}")
        erwartung = {"soll_gesamt": [aufruf("buche", notiz="geheim1")], "worte": "geheim1"}
        ort = {"frage": "geheim?", "fall": fallkennung(["geheim?"])}
        zeilen = gespraech(Mit([ruf], ["geheim"]), "geheim1", **ort, **erwartung)
        return datei(name, zeilen + gespraech(f"geheim{wert}", fall="b", worte="geheim1"))

    for befehl in (["vergleich", lauf("alt", 1)], ["bericht", "--befund", "falsche_worte"]):
        aufruf_ = (*befehl, lauf("neu", 2), "--format", format_, "--maskiere", "geheim9")
        assert "geheim1" in analyse(*aufruf_).out
        aus = analyse(*aufruf_, "--ohne-inhalte")
        assert (aus.code, "geheim" in aus.out) == (0, False)


def test_export_gives_a_row_per_round(analyse, datei):
    zeilen = gespraech(LIES, BUCHE, FERTIG, **BUCHUNG) + gespraech(FERTIG, runde=1, **BUCHUNG)
    zeilen += gespraech(BUCHE, fall="b", soll=[BUCHE]) + gespraech(FERTIG, fall="c")
    analyse("export", datei("p", zeilen), "--je", "runde", "--frei", "lies", "-o", "r.csv")
    reihen = csv.DictReader(Path("r.csv").read_text(encoding="utf-8-sig").splitlines())
    assert [[r[n] for n in ("fall", "runde", "befund", "gelungen", "zuege")] for r in reihen] == [
        ["a", "0", "gelungen", "true", "3"],
        ["a", "1", "aufruf_fehlt", "false", "1"],
        ["b", "0", "gelungen", "true", "1"],
        ["c", "0", "ohne_soll", "", "1"],
    ]
