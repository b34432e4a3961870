"""`analyse faelle`, and the gates on what it wrote."""

import json
import shlex
from pathlib import Path

import pytest
import yaml

from analyse.protokoll.fallkennung import fallkennung
from tests.drahtformate import Skizze, responses
from tests.gespraeche import AUSFALL, BUCHE, ERSTATTE, FERTIG, LIES, Mit, Nutzer, app, gespraech
from tests.saetze import BEISPIELE, DATEN, aufruf, runden, zeilen_von

GESCHNITTEN = Skizze(aufrufe=(("buche", '{"nr'),), am_limit=True)


def faelle():
    alle = yaml.safe_load(Path("f.yaml").read_text())
    return [{name: wert for name, wert in fall.items() if name != "herkunft"} for fall in alle]


@pytest.fixture
def nimm(analyse, datei):
    return lambda zeilen, *mehr: analyse("faelle", datei("p", zeilen), "-o", "f.yaml", *mehr)


@pytest.mark.parametrize("ziel", ["f.yaml", "f.csv", "f.jsonl"])
@pytest.mark.parametrize("lauf", [DATEN / "app" / "alt.jsonl", BEISPIELE / "agent" / "alt.jsonl"])
def test_a_run_passes_the_gate_on_its_own_cases(analyse, bericht, lauf, ziel):
    assert analyse("faelle", lauf, "-o", ziel).code == 0
    assert bericht(lauf, "--faelle", ziel)["befunde"] == {"gelungen": 6}
    assert analyse("vergleich", lauf, lauf, "--faelle", ziel, "--schranke", "fall").code == 0
    vorher = Path(ziel).read_bytes()
    assert "0 added, 0 changed" in analyse("faelle", lauf, "-o", ziel, "--uebernimm", "*").out
    assert Path(ziel).read_bytes() == vorher


def test_rules_decide_what_is_expected_and_what_differs(nimm):
    mit_notiz = [aufruf("buche", nr=1, notiz=notiz) for notiz in "ab"]
    zeilen = [
        *app("Büche am 1.!", LIES, Mit([ERSTATTE], ["Error"]), mit_notiz[0], FERTIG),
        *app("Büche am 2.!", mit_notiz[1], FERTIG),
        *app("Büche am 3.!", FERTIG),
    ]
    regeln = [
        "--frei",
        "lies",
        "--fehlschlag",
        "Error",
        "--ignoriere",
        "buche.notiz",
        "--maskiere",
        "\\d",
    ]
    assert "does not pass" not in nimm(zeilen, *regeln).out
    soll = {"$eins_von": [[BUCHE], []]}
    assert faelle() == [{"id": "bueche-am-1", "frage": "Büche am 1.!", "soll_gesamt": soll}]


def test_order_is_no_difference_and_arguments_are_never_matchers(nimm):
    heikel = aufruf("buche", nr={"$beliebig": True})
    nimm(app("a", LIES, heikel, FERTIG) + app("a", [heikel, LIES], FERTIG, runde=1))
    woertlich = aufruf("buche", nr={"$woertlich": {"$beliebig": True}})
    assert faelle()[0]["soll_gesamt"] == [LIES, woertlich]


@pytest.mark.parametrize(
    ("schritte", "grund"),
    [
        ((LIES, GESCHNITTEN), "abgeschnitten"),
        ((Skizze("Ich", am_limit=True),), "abgeschnitten"),
        ((Skizze(aufrufe=(("buche", "{,}"),)),), "formatfehler"),
        ((LIES, AUSFALL), "anfragefehler"),
        ((LIES,), "unfinished"),
        ((LIES, ERSTATTE), "unfinished"),
        (("",), "keine_antwort"),
        (("<erstatte><nr>1</nr></erstatte>",), "unbekanntes_format"),
    ],
)
def test_a_round_that_is_not_whole_becomes_no_expectation(nimm, schritte, grund):
    gut = app("a", LIES, BUCHE, FERTIG)
    ausgang = nimm(gut + app("a", *schritte, runde=1) + app("b", *schritte, runde=1)[:-1])
    assert faelle() == [{"id": "a", "frage": "a", "soll_gesamt": [LIES, BUCHE]}]
    assert f"Rounds left out: {grund}" in ausgang.out


def test_a_lost_step_or_a_plan_cut_short_becomes_none(nimm):
    ohne_mitte = app("a", LIES, BUCHE, FERTIG)[::2]
    geplant = gespraech(FERTIG, fall="b", zuege_soll=2)
    ausgang = nimm(ohne_mitte + geplant)
    assert (ausgang.code, Path("f.yaml").exists()) == (2, False)
    assert "unfinished 2" in ausgang.err


def test_an_application_may_stop_at_a_call(nimm):
    assert "end in a call without a result: 1" in nimm(app("a", BUCHE) + app("b", FERTIG)).out
    nimm(app("c", LIES, aufruf("final_result", x=1)))
    assert [fall["id"] for fall in faelle()] == ["a", "b", "c"]


def test_a_chat_is_one_case_beside_its_first_question_alone(nimm, bericht):
    zeilen = app("Hallo", FERTIG, Nutzer("Buche"), BUCHE, FERTIG, Nutzer("Danke"), FERTIG)
    nimm(zeilen + app("Hallo", LIES, FERTIG, runde=1) + app("Hallo?", FERTIG))
    assert faelle() == [
        {"id": "danke", "frage": ["Hallo", "Buche", "Danke"], "soll_gesamt": [BUCHE]},
        {"id": "hallo", "frage": "Hallo", "soll_gesamt": [LIES]},
        {"id": "hallo-2", "frage": "Hallo?", "soll_gesamt": []},
    ]
    assert bericht("p", "--faelle", "f.yaml")["befunde"] == {"gelungen": 3}


def test_only_named_cases_change_and_new_ones_are_added(nimm):
    nimm(app("a", BUCHE, FERTIG) + app("b", BUCHE, FERTIG) + app("c", BUCHE, FERTIG))
    neu = [zeile for frage in "abcd" for zeile in app(frage, ERSTATTE, FERTIG)]
    ausgang = nimm(neu, "--uebernimm", "a", "--variante", "b")
    erwartet = [[ERSTATTE], {"$eins_von": [[BUCHE], [ERSTATTE]]}, [BUCHE], [ERSTATTE]]
    assert [fall["soll_gesamt"] for fall in faelle()] == erwartet
    assert "a - buche(nr=1) + erstatte(nr=1) b = buche(nr=1) + erstatte(nr=1)" in ausgang.fliesstext
    assert "p does not pass: c (falsches_werkzeug)" in ausgang.out
    nimm(neu, "--uebernimm", "b")
    assert faelle()[1]["soll_gesamt"] == [ERSTATTE]


def test_accepting_keeps_the_matchers_that_still_fit(nimm):
    Path("f.yaml").write_text("""- {id: a, soll_gesamt: 'buche(nr=1, notiz={"$text": "X"})'}""")
    nimm(gespraech(aufruf("buche", nr=2, notiz="x"), FERTIG), "--uebernimm", "a")
    assert faelle()[0]["soll_gesamt"] == [aufruf("buche", nr=2, notiz={"$text": "X"})]


def test_a_single_answers_soll_stays_one(nimm):
    Path("f.yaml").write_text("- {id: a, frage: x, soll: buche(nr=1)}")
    nimm(gespraech(LIES, BUCHE, FERTIG), "--uebernimm", "a", "--frei", "lies")
    assert faelle() == [{"id": "a", "frage": "x", "soll": [LIES]}]


@pytest.mark.parametrize(
    ("fall", "schritte", "grund"),
    [
        ("soll_gesamt: []", (GESCHNITTEN,), "no round of it is whole (abgeschnitten)"),
        ("verboten: buche", (BUCHE, FERTIG), "with a forbidden call"),
        ("verboten: buche\n  soll: []", (BUCHE,), "with a forbidden call"),
        ("zuege: [{soll: []}]", (BUCHE,), "edited by hand"),
    ],
)
def test_what_cannot_be_accepted_is_said_and_stays(nimm, fall, schritte, grund):
    Path("f.yaml").write_text(text := f"- id: a\n  {fall}\n")
    ausgang = nimm(gespraech(*schritte), "--uebernimm", "a")
    assert (ausgang.code, Path("f.yaml").read_text()) == (1, text)
    assert grund in ausgang.fliesstext


def test_nothing_is_written_on_a_wrong_name_or_over_a_run(nimm, analyse, datei):
    nimm(app("hallo", FERTIG))
    ausgang = nimm(app("neu", FERTIG), "--uebernimm", "halo")
    assert (ausgang.code, len(faelle())) == (2, 1)
    assert "is hallo meant?" in ausgang.err
    lauf = datei("anderer.jsonl", app("x", FERTIG))
    assert "is a run's line" in analyse("faelle", "p", "-o", lauf).err
    assert "also an input" in analyse("faelle", lauf, "-o", lauf, "--ueberschreiben").err
    assert zeilen_von(lauf) == app("x", FERTIG)


def test_a_failed_gate_prints_the_command_that_makes_it_pass(nimm, analyse, datei):
    regeln = "--frei", "l*", "--fehlschlag", "^it's -bad"
    nimm(alt := app("a", BUCHE, FERTIG) + app("b", FERTIG), *regeln)
    laeufe = datei("alt", alt), datei("ne u", app("a", LIES, ERSTATTE, FERTIG) + app("b", FERTIG))
    schranke = "vergleich", *laeufe, "--faelle", "f.yaml", "--schranke", "fall", *regeln
    *_, befehl, _, _fazit, letzte = (ausgang := analyse(*schranke)).out.splitlines()
    assert (ausgang.code, letzte[:11]) == (1, "Gate failed")
    assert "analyse faelle" not in analyse(*schranke, "--ohne-inhalte").out
    assert analyse(*shlex.split(befehl)[1:]).code == 0
    assert faelle()[0]["soll_gesamt"] == [ERSTATTE]
    assert analyse(*schranke).code == 0


def test_a_case_that_meets_no_line_is_named_with_the_nearest_question(analyse, datei):
    lauf = datei("p", app("Buche Nummer 1.", FERTIG) + app("Hallo", FERTIG) + app("Hm", FERTIG))
    text = (
        "- {id: b, frage: Buche Nummer 1, soll: []}\n- id: h\n  soll: []\n  frage: |\n    Hallo\n"
    )
    Path("f.yaml").write_text(text)
    befehle = ["bericht"], ["export", "-o", "e.csv"], ["bewerte", "-o", "k"], ["vergleich", lauf]
    for befehl in befehle:
        fehler = analyse(*befehl, lauf, "--faelle", "f.yaml").err
        assert fehler.count("meets no line") == 1
        assert "The case b " in fehler
        assert '"Buche Nummer 1" -> "Buche Nummer 1."' in fehler
    schranke = analyse("vergleich", lauf, lauf, "--faelle", "f.yaml", "--schranke", "fall")
    assert (schranke.code, "--faelle that meet no line: 1" in schranke.out) == (1, True)


ALS_TEXT = '<tool_call>{"name": "buche", "arguments": {"nr": 1}}</tool_call>'


@pytest.mark.parametrize(
    ("alte", "neue", "code"),
    [
        ([(LIES, BUCHE, ERSTATTE, FERTIG)], [([ERSTATTE, BUCHE], "Anders.")], 0),
        ([(BUCHE, FERTIG), (FERTIG,)], [(FERTIG,), (FERTIG,)], 0),
        ([(BUCHE, FERTIG), (BUCHE, FERTIG)], [(BUCHE, FERTIG), (FERTIG,)], 1),
        ([(BUCHE, FERTIG)], [(BUCHE, BUCHE, FERTIG)], 1),
        ([(BUCHE, FERTIG)], [(aufruf("buche", nr="1"), FERTIG)], 1),
        ([(BUCHE, FERTIG)], [(aufruf("buche", nr=1.0), FERTIG)], 0),
        ([(BUCHE,)], [(ALS_TEXT,)], 1),
        ([(ALS_TEXT,)], [(BUCHE,)], 0),
        ([(FERTIG,)], [(Skizze("Ich", am_limit=True),)], 1),
        ([(BUCHE, Skizze("Ich", am_limit=True))], [(BUCHE, FERTIG)], 0),
        ([(BUCHE, FERTIG), (GESCHNITTEN,)], [(BUCHE, FERTIG), (FERTIG,)], 1),
        ([(BUCHE, FERTIG), (AUSFALL,)], [(BUCHE, FERTIG), (FERTIG,)], 1),
        ([(BUCHE, FERTIG), (AUSFALL,)], [(BUCHE, FERTIG), (ERSTATTE, AUSFALL)], 1),
        ([(BUCHE, FERTIG)], [(BUCHE, AUSFALL)], 1),
        ([(BUCHE, FERTIG)], [(BUCHE,)], 1),
    ],
)
def test_the_gate_on_calls_needs_no_soll(analyse, datei, alte, neue, code):
    alt, neu = (
        datei(name, [z for n, schritte in enumerate(alle) for z in app("a", *schritte, runde=n)])
        for name, alle in (("alt", alte), ("neu", neue))
    )
    assert analyse("vergleich", alt, neu, "--schranke", "aufrufe", "--frei", "lies").code == code
    assert analyse("vergleich", alt, alt, "--schranke", "aufrufe").code == 0


def test_the_gate_on_calls_sees_new_and_lost_cases_and_those_with_a_soll(analyse, datei):
    def schranke(alt, neu):
        laeufe = datei("alt", alt), datei("neu", neu)
        return analyse("vergleich", *laeufe, "--schranke", "aufrufe", "--befund", "zu_lang")

    eins, zwei = app("a", FERTIG), app("a", FERTIG) + app("b", FERTIG)
    assert "cases that alt has no round of: 1" in schranke(eins, zwei).out
    assert "cases lost" in schranke(zwei, eins).out
    assert schranke(runden({"a": "-"}), runden({"a": "w"})).code == 1
    assert schranke(runden({"a": "-+"}), runden({"a": "+-"})).code == 0


def test_another_gate_without_any_soll_says_what_to_do(analyse, datei):
    lauf = datei("p", app("a", FERTIG))
    text = analyse("vergleich", lauf, lauf, "--schranke", "fall").fliesstext
    assert "--schranke verhalten, or for stable runs --schranke aufrufe" in text
    assert "analyse faelle p -o faelle.yaml" in text


def test_a_question_alone_takes_the_whole_conversation(nimm):
    Path("f.yaml").write_text("- {id: a, frage: Bu\u0308\xa0che}")
    zeilen = app("Bü che", LIES, BUCHE, FERTIG)
    assert "expect nothing until --uebernimm names them ('*' is all): a" in nimm(zeilen).fliesstext
    nimm(zeilen, "--uebernimm", "a", "--frei", "lies")
    assert faelle()[0]["soll_gesamt"] == [BUCHE]


def test_masks_that_merge_different_calls_are_named(nimm):
    ausgang = nimm(app("Nr 1", BUCHE, FERTIG) + app("Nr 2", ERSTATTE, FERTIG), "--maskiere", "\\d")
    assert "are one case that allows them all: nr-1" in ausgang.fliesstext


def test_a_turn_that_was_asked_again_stays_in_its_chat(nimm):
    gescheitert = app("Hallo", FERTIG, Nutzer("Buche"), AUSFALL)
    nimm(gescheitert + app("Hallo", FERTIG, Nutzer("Buche"), BUCHE, FERTIG, runde=1)[1:])
    assert faelle() == [{"id": "buche", "frage": ["Hallo", "Buche"], "soll_gesamt": [BUCHE]}]


def test_the_gate_says_which_cases_cannot_get_worse(analyse, datei):
    datei("f", [{"frage": "a", "soll_gesamt": []}])
    laeufe = datei("alt", app("a", BUCHE, FERTIG)), datei("neu", app("a", ERSTATTE, FERTIG))
    text = analyse("vergleich", *laeufe, "--faelle", "f", "--schranke", "fall").out
    assert text.endswith("; not 1 failing case of --faelle that alt did not pass either.\n")


def test_an_applications_run_pairs_with_one_under_its_cases_ids(nimm, analyse, datei):
    nimm(app("Buche!", BUCHE, FERTIG) + app("Hallo", FERTIG, Nutzer("Danke"), FERTIG))
    gefragt = gespraech(FERTIG, fall="buche", frage="Buche!")
    gefragt += gespraech(FERTIG, Nutzer("Danke"), FERTIG, fall="danke", frage="Hallo")
    ausgang = analyse(
        "vergleich", "p", datei("q", gefragt), "--faelle", "f.yaml", "--format", "json"
    )
    (v,) = ausgang.json["vergleiche"]
    assert (v["gepaart"]["faelle"], [w["fall"] for w in v["verschlechtert"]]) == (2, ["buche"])


def test_the_gate_on_calls_tells_chats_apart_that_the_server_holds(analyse, datei):
    def lauf(name, nummern):
        zeilen = []
        for runde, (frage, nummer) in enumerate(zip(("eins", "zwei"), nummern, strict=True)):
            erste = json.loads(responses(Skizze("Sicher?"))) | {"id": frage}
            zweite = responses(Skizze(aufrufe=(("buche", f'{{"nr": {nummer}}}'),)))
            danach = {"input": "ja", "previous_response_id": frage}
            zeilen += [
                {"fall": fallkennung([frage]), "anfrage": {"input": frage}, "antwort": erste},
                {"fall": fallkennung(["ja"]), "runde": runde, "anfrage": danach, "antwort": zweite},
            ]
        return datei(name, zeilen)

    alt, neu = lauf("alt", (1, 2)), lauf("neu", (2, 1))
    assert analyse("vergleich", alt, neu, "--schranke", "aufrufe").code == 1
    assert analyse("vergleich", alt, alt, "--schranke", "aufrufe").code == 0


def test_the_gate_on_calls_does_not_pass_two_outages(analyse, datei):
    lauf = datei("p", app("a", AUSFALL))
    assert (
        "no case could be compared" in analyse("vergleich", lauf, lauf, "--schranke", "aufrufe").out
    )
