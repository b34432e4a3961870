from pathlib import Path

import pytest

from tests.attrappe import RICHTIG as GUT
from tests.attrappe import Erwiderung, fehler
from tests.drahtformate import Skizze
from tests.saetze import BEISPIELE, DATEN, runden, satz, zeilen_von

ALT = DATEN / "alt.jsonl"


def test_only_the_cut_requests_are_sent_again(aufnahme, analyse, modell):
    neue = {
        z["anfrage"]["messages"][1]["content"]: z["antwort"]
        for z in zeilen_von(DATEN / "neu.jsonl")
    }

    modell.sonst = lambda eingang: Erwiderung(neue[eingang.koerper["messages"][1]["content"]])
    aus = aufnahme(
        "wiederhole",
        ALT,
        "--nur",
        "abgeschnitten",
        "--max-tokens",
        2048,
        "--url",
        modell.url,
        "-o",
        "p",
    )
    assert (aus.code, [e.koerper["max_tokens"] for e in modell.eingaenge]) == (0, [2048] * 12)
    assert "6 of 12 cut answers now succeed" in analyse("vergleich", ALT, "p").out
    (v,) = analyse("vergleich", ALT, "p", "--format", "json").json["vergleiche"]
    assert (v["p_wert"], [a["name"] for a in v["aenderungen"]]) == (None, ["max_tokens"])


def test_a_case_is_named_as_reports_show_it(aufnahme, modell):
    befehl = "wiederhole", BEISPIELE / "assistent" / "alt.jsonl", "--url", modell.url, "--fall"
    aufnahme(*befehl, '"Cancel the event t-105."', "-o", "p")
    gefragt = {e.koerper["messages"][1]["content"] for e in modell.eingaenge}
    assert gefragt == {"Cancel the event t-105."}
    zeile = zeilen_von("p")[0]
    assert zeile["lauf"]["auswahl"] == {"fall": [zeile["fall"]]}
    aus = aufnahme(*befehl, "keiner", "-o", "q")
    assert (aus.code, "there is no case keiner" in aus.err) == (2, True)


def test_cut_answers_that_were_wrong_already_can_stay_out(aufnahme, modell):
    befehl = "wiederhole", BEISPIELE / "alt.jsonl", "--ohne-schon-falsche", "--url", modell.url
    assert "needs --nur abgeschnitten" in aufnahme(*befehl, "-o", "p").err
    befehl += "--nur", "abgeschnitten", "-o", "p"
    assert "wrong before the cut" in aufnahme(*befehl, "--fall", "s4-mail").err
    assert (aufnahme(*befehl).code, len(modell.eingaenge)) == (0, 32)


def test_a_repeat_of_one_round_is_not_held_against_the_others(aufnahme, analyse, modell, datei):
    modell.sonst = Skizze("Nein.")
    aufnahme(
        "wiederhole",
        datei("a", runden({"x": "+/"}, anfrage={"messages": []})),
        "--nur",
        "abgeschnitten",
        "--url",
        modell.url,
        "-o",
        "p",
    )
    assert (
        analyse("vergleich", "a", "p", "--format", "json").json["vergleiche"][0]["verschlechtert"]
        == []
    )


@pytest.mark.parametrize(
    ("pfad", "anfrage", "neuer_pfad", "erwartet"),
    [
        (
            "/api/v1/chat/completions",
            {"messages": [{"role": "system", "content": "alt"}], "max_completion_tokens": 1},
            "/v1/chat/completions",
            {
                "model": "n",
                "messages": [{"role": "system", "content": "neu"}],
                "max_completion_tokens": 9,
            },
        ),
        (
            "/v1/messages",
            {"messages": [], "max_tokens": 1},
            "/v1/messages",
            {"model": "n", "messages": [], "system": "neu", "max_tokens": 9},
        ),
        (
            "/v1/responses",
            {"input": "?"},
            "/v1/responses",
            {"model": "n", "input": "?", "instructions": "neu", "max_output_tokens": 9},
        ),
        (
            "/api/chat",
            {"messages": [], "options": {"seed": 1}},
            "/api/chat",
            {
                "model": "n",
                "messages": [{"role": "system", "content": "neu"}],
                "options": {"seed": 1, "num_predict": 9},
            },
        ),
        (
            "/v1beta/models/m:generateContent",
            {"contents": []},
            "/v1/models/n:generateContent",
            {
                "contents": [],
                "systemInstruction": {"parts": [{"text": "neu"}]},
                "generationConfig": {"maxOutputTokens": 9},
            },
        ),
    ],
)
def test_changes_go_where_each_interface_has_them(
    pfad, anfrage, neuer_pfad, erwartet, aufnahme, modell, datei
):
    Path("auftakt").write_text("neu\n")
    quelle = datei("a", [satz("x", "-", pfad=pfad, anfrage=anfrage, runde=3, stufe="S2")])
    aufnahme(
        "wiederhole",
        quelle,
        "--modell",
        "n",
        "--max-tokens",
        9,
        "--auftakt",
        "auftakt",
        "--url",
        modell.url,
        "-o",
        "p",
    )
    assert (modell.eingaenge[0].pfad, modell.eingaenge[0].koerper) == (neuer_pfad, erwartet)
    assert [(z["fall"], z["runde"], z["stufe"], z["befund"]) for z in zeilen_von("p")] == [
        ("x", 3, "S2", "gelungen")
    ]


def test_dialogues_say_that_they_reuse_history_and_resume(aufnahme, modell, datei, bericht):
    quelle = datei("a", [satz("d", zug=n, zuege_soll=2, anfrage={"messages": [n]}) for n in (0, 1)])
    befehl = ["wiederhole", quelle, "--url", modell.url, "-o", "p"]
    modell.folge = [GUT, fehler(400, "x")]
    aus = aufnahme(*befehl)
    assert (aus.code, "reuse the old run's history" in aus.err) == (1, True)
    assert aufnahme(*befehl, "--fortsetzen", "--modell", "n").code == 2
    assert aufnahme(*befehl, "--fortsetzen").code == 0
    assert bericht("p")["befunde"] == {"gelungen": 1}


def test_lines_without_requests_are_refused(aufnahme, modell):
    aus = aufnahme("wiederhole", DATEN / "kursformat.jsonl", "--url", modell.url, "-o", "p")
    assert (aus.code, "line 1: there is no `anfrage`" in aus.err) == (2, True)


def test_a_dialogue_without_more_steps_is_not_sent_for_ever(aufnahme, modell, datei):
    quelle = datei("a", [satz("d", "-", zuege_soll=2, anfrage={"messages": []})])
    for _ in range(2):
        aus = aufnahme("wiederhole", quelle, "--url", modell.url, "-o", "p", "--fortsetzen")
        assert (aus.code, "unfertig 1" in aus.out, len(modell.eingaenge)) == (0, True, 1)
