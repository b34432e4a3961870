"""Sub-agents, attempts, handoffs and side requests, in `zeige` and on the page."""

import json
import re
from pathlib import Path

import pytest

from tests.analyse.darstellung.seite import TELEFON, reihen, ueberstand
from tests.drahtformate import Skizze
from tests.gespraeche import BUCHE, ERSTATTE, FERTIG, LIES, Mit, gespraech
from tests.saetze import aufruf

DELEGIERE = aufruf("delegiere", an="geheimes Büro")


def agent(name, *schritte):
    zeilen = gespraech(*schritte, frage=f"geheimer Auftrag an {name}")
    for zeile in zeilen:
        auftakt = {"role": "system", "content": f"geheimer Auftakt von {name}"}
        zeile["anfrage"]["messages"] = [auftakt, *zeile["anfrage"]["messages"]]
    return zeilen


def unter(zeile, nummer, **ort):
    return zeile | {"zug": 0, "unter": {"nummer": nummer, **ort}}


@pytest.fixture
def verschachtelt():
    """The second call starts an agent that starts another. Then a fourth takes over."""
    erste = Mit([LIES, DELEGIERE], ["geheim gelesen", "geheimes Ergebnis von Büro"])
    (versuch,) = agent("Empfang", Skizze(aufrufe=(("buche", "{geheim"),)))
    buero = agent("Büro", Mit([DELEGIERE], ["geheimes Ergebnis von Kasse"]), "geheim: Büro fertig")
    kasse = agent("Kasse", ERSTATTE, "geheim: Kasse fertig")
    zeilen = [
        unter(versuch, -1, ersetzt=True),
        agent("Empfang", erste)[0]
        | {"ergebnisse": erste.ergebnisse, "ergebnisfehler": [False, True]},
        unter(buero[0], 1, von=0, aufruf=1),
        unter(kasse[0], 2, von=1),
        unter(kasse[1], 3, von=1),
        unter(buero[1], 4, von=0, aufruf=1),
        unter(agent("Titel", "geheimer Titel")[0], 5) | {"nebenanfrage": True},
        agent("Chef", erste, FERTIG)[1],
    ]
    return [zeile | {"verboten": "erstatte"} for zeile in zeilen]


def steht_in_folge(text, *stuecke):
    return re.search(".*".join(map(re.escape, stuecke)), text, re.DOTALL)


@pytest.mark.parametrize(("format", "rand"), [("text", "  | "), ("markdown", "> ")])
def test_zeige_nests_each_agent_between_its_call_and_its_result(
    format, rand, verschachtelt, analyse, datei
):
    text = analyse("zeige", datei("p", verschachtelt), "a", "--format", format).out
    assert steht_in_folge(
        text,
        "\ngeheimer Auftrag an Empfang",
        "Step 0 (an attempt that was made again) is formatfehler",
        "\ngeheim gelesen",
        "\ndelegiere",
        f"\n{rand}geheimer Auftakt von Büro",
        f"\n{rand}geheimer Auftrag an Büro",
        f"\n{rand * 2}geheimer Auftrag an Kasse",
        "Sub-agent's step 0, call, forbidden",
        f"\n{rand * 2}geheim: Kasse fertig",
        f"\n{rand}geheimes Ergebnis von Kasse",
        f"\n{rand}geheim: Büro fertig",
        "Tool result, failed",
        "\ngeheimes Ergebnis von Büro",
        "A new system prompt",
        "von Chef",
        "Side request after step 0, not judged. Line 7",
        "geheimer Titel",
    )
    assert [text.count(f"{was} Empfang") for was in ("Auftrag an", "Auftakt von")] == [1, 1]


def test_the_json_of_zeige_nests_them_too(verschachtelt, analyse, datei):
    fall = json.loads(analyse("zeige", datei("p", verschachtelt), "a", "--format", "json").out)
    versuch, erster, zweiter = fall["runden"][0]["zuege"]
    assert (versuch["unter"]["ersetzt"], "unter" in erster) == (True, False)
    assert (erster["aufrufe"][1]["gescheitert"], zweiter["auftakt"][-4:]) == (True, "Chef")
    buero = erster["aufrufe"][1]["unteragent"]
    assert buero[0]["aufrufe"][0]["unteragent"][0]["aufrufe"][0]["verboten"]
    assert [len(fall["austausche"]), *(a["zeile"] for a in fall["nebenanfragen"])] == [7, 7]


def test_a_sub_agent_shows_under_a_step_with_a_soll_and_without_its_caller(
    verschachtelt, analyse, datei
):
    verschachtelt[1]["soll"] = [LIES, DELEGIERE]
    text = analyse("zeige", datei("p", verschachtelt), "a").out
    assert steht_in_folge(
        text, "step 0: gelungen", "\ngeheim gelesen", "  | geheim: Büro fertig", "result, failed"
    )
    assert "Kasse fertig" in analyse("zeige", datei("q", verschachtelt[3:]), "a").out


def test_the_page_nests_them_and_aligns_by_their_calls(verschachtelt, oeffne, datei):
    alt = agent("Empfang", BUCHE, ERSTATTE, FERTIG)
    befehl = "vergleich", datei("alt", alt), datei("neu", verschachtelt)
    seite = oeffne(*befehl, bei="fall=a")
    buchung, versuch, delegiert, schluss = reihen(seite)
    assert (buchung[1], versuch[0], "attempt that was made again" in versuch[1]) == ("", "", True)
    assert steht_in_folge(
        " ".join(delegiert), "erstatte", "an Büro", "an Kasse", "erstatte", "Result, failed"
    )
    assert "A new system prompt" in schluss[1]
    assert "erstatte forbidden" in seite.inner_text(".unteragent .unteragent")
    seite.set_viewport_size(TELEFON)
    assert ueberstand(seite) == [0, 0]
    assert "Kasse fertig" in oeffne(*befehl, bei="suche=kasse+fertig&fall=a").inner_text("dialog")
    assert seite.locator(".fall").count() == 1

    gefuellte = [list(map(bool, reihe)) for reihe in reihen(seite)]
    seite = oeffne(*befehl, "--ohne-inhalte", "--fehlschlag", "geheim9", bei="fall=a")
    assert "geheim" not in Path("seite.html").read_text()
    assert [list(map(bool, reihe)) for reihe in reihen(seite)] == gefuellte
    assert steht_in_folge(
        seite.inner_text("dialog"), "delegiere the call failed", "erstatte forbidden"
    )


def test_a_failed_step_is_held_against_that_step_and_not_a_sub_agent(analyse, datei):
    def lauf(name, gerufen):
        erste, zweite = gespraech(gerufen, FERTIG)
        fremde = unter(agent("Büro", ERSTATTE)[0], 1, von=0)
        return datei(name, [fremde, erste | {"soll": [BUCHE]}, zweite | {"soll": []}])

    aus = analyse("vergleich", lauf("alt", BUCHE), lauf("neu", LIES), "--format", "json").out
    (wechsel,) = json.loads(aus)["vergleiche"][0]["verschlechtert"]
    assert [(u["alt"], u["neu"]) for u in wechsel["unterschiede"]] == [("buche", "lies")]


@pytest.mark.parametrize("ort", [{"unter": {"nummer": 1, "von": 0}}, {"zug": 1}])
def test_an_id_that_quotes_the_question_is_hidden_though_another_agent_ends(ort, analyse, datei):
    zeilen = [*gespraech(DELEGIERE, frage="Anna Schmidt"), agent("Büro", FERTIG)[0] | ort]
    lauf = datei("p", [z | {"fall": "anna-schmidt", "soll_gesamt": [BUCHE]} for z in zeilen])
    assert "schmidt" not in analyse("bericht", lauf, "--format", "html", "--ohne-inhalte").out
