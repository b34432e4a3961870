"""The temporary copy of a log: what its lines state of their place, and what they repeat."""

import json
import shutil
from pathlib import Path

import pytest

from analyse.begriffe import Verlaeufe
from analyse.protokoll.fallkennung import fallkennung
from tests.fremde_logs import PROBEN, interaktion, kopie
from tests.gespraeche import BUCHE, FERTIG, LIES, Mit, Nutzer, transkript
from tests.saetze import DATEN, zeilen_von

CHAT = (LIES, "Welche?", Nutzer("Die 1."), BUCHE, FERTIG)
ERSTE = "Buche Nummer 1."
FEST = ["runde", "zug"]


def orte(zeilen):
    return [(z["fall"], z.get("runde"), z["zug"], z["angegeben"]) for z in zeilen]


def mit_auftakt(satz):
    return satz | {"messages": [{"role": "system", "content": "Hilf."}, *satz["messages"]]}


def test_only_what_a_log_states_is_stated(datei):
    saetze = [transkript(*CHAT), transkript(FERTIG, id="a"), transkript(LIES, FERTIG, id="a")]
    eine, beide = fallkennung([ERSTE]), fallkennung([ERSTE, "Die 1."])
    zeilen = kopie(datei("t", [*saetze, *2 * [transkript(BUCHE, soll=[BUCHE])]]))
    assert orte(zeilen) == [
        *[(fall, None, zug, []) for fall in (eine, beide) for zug in (0, 1)],
        *[("a", 0, 0, FEST), ("a", 1, 0, FEST), ("a", 1, 1, FEST)],
        *[(eine, 0, 0, FEST), (eine, 1, 0, FEST)],
    ]
    assert len({zeile["umfeld"]["faden"] for zeile in zeilen[:4]}) == 1


def test_an_exchange_tells_its_retries_and_in_a_folder_its_file(datei):
    Path("o").mkdir()
    for name in "ab":
        datei(f"o/{name}", [{"interactions": [interaktion(x_stainless_retry_count="1")]}])
    shutil.copy(PROBEN / "otel-ohne-inhalt.jsonl", "o/c")
    a, b, *ohne_inhalt = kopie("o")
    assert (orte([a]), a["versuche"]) == ([(fallkennung(["Grüße"]), None, 0, [])], 2)
    assert a["umfeld"]["datei"] != b["umfeld"]["datei"]
    assert orte(ohne_inhalt) == [("ohne-inhalt", runde, 0, FEST) for runde in range(9)]


def test_a_later_step_has_only_what_is_new(datei):
    lauf = datei("t", [mit_auftakt(transkript(*CHAT, id="a"))])
    kurze, ganze = kopie(lauf), kopie(lauf, ganze=Verlaeufe.ALLE)
    assert [[n["role"] for n in zeile["anfrage"]["messages"]] for zeile in kurze] == [
        ["system", "user"],
        ["system"],  # the line before has its call and its result
        ["system", "assistant", "user"],
        ["system"],
    ]
    assert [len(zeile["anfrage"]["messages"]) for zeile in ganze] == [2, 4, 6, 8]
    assert [zeile.pop("frage", None) for zeile in kurze] == [None, ERSTE, "Die 1.", "Die 1."]
    for zeile in (*kurze, *ganze):
        del zeile["anfrage"]["messages"]
    assert kurze == ganze


def test_a_later_case_of_a_chat_has_all_that_came_before(analyse, datei):
    lauf = datei("t", [transkript(*CHAT)])
    assert [len(zeile["anfrage"]["messages"]) for zeile in kopie(lauf)] == [1, 2, 3, 2]
    anderer = datei("u", [transkript(*CHAT[:3], LIES, FERTIG)])
    namen = analyse("vergleich", lauf, anderer, "--format", "json").json["fallnamen"]
    assert namen[fallkennung([ERSTE, "Die 1."])]["frage"] == f"{ERSTE} / Die 1."
    seite = analyse("bericht", lauf, "--format", "html").out
    verlauf, _ = json.JSONDecoder().raw_decode(seite.partition('"vorgeschichte":')[2])
    assert [e["rolle"] for e in verlauf] == ["user", "assistant", "tool", "assistant", "user"]


def test_a_copy_grows_as_its_conversation_does(datei):
    def je_zug(zuege):
        zeilen = kopie(datei("t", [transkript(*[LIES] * zuege, id="a")]))
        return len(json.dumps(zeilen)) / zuege

    assert je_zug(300) < 1.1 * je_zug(30)


@pytest.mark.parametrize("befehl", ["bewerte t -o p", "zeige t a --format json"])
def test_what_is_written_or_shown_has_whole_requests(befehl, analyse, datei):
    datei("t", [transkript(*CHAT, id="a")])
    ausgang = analyse(*befehl.split())
    text = Path("p").read_text() if Path("p").exists() else ausgang.out
    assert text.count(ERSTE) >= 4


def test_an_inspect_sample_without_raw_requests_is_held_whole():
    zweite = [zeile for zeile in kopie(DATEN / "inspect" / "ohne_roh.eval") if zeile["zug"]]
    rollen = {tuple(n["role"] for n in zeile["anfrage"]["messages"]) for zeile in zweite}
    assert rollen == {("system",)}


def test_a_credential_that_only_a_later_step_shows_is_in_none(datei):
    anmeldung = {"name": "buche", "arguments": {"password": "Sommer-2027x"}}
    satz = transkript(LIES, anmeldung, FERTIG)
    satz["messages"][0]["content"] = "Nimm Sommer-2027x."
    zeilen = kopie(datei("t", [satz]))
    assert "Sommer" not in json.dumps(zeilen)
    assert {zeile["fall"] for zeile in zeilen} == {fallkennung(["Nimm [redacted]."])}


def test_a_folders_protocols_keep_what_they_state(datei):
    Path("o").mkdir()
    vom_proxy = zeilen_von(DATEN / "app" / "alt.jsonl")[0]
    for name in "ab":
        datei(f"o/{name}", [{"fall": "x", "tag": name, "roh_inhalt": "Ja."}, vom_proxy])
    feste, geratene = (zeilen := kopie("o"))[::2], zeilen[1::2]
    assert [(z["runde"], z["angegeben"]) for z in feste] == [(0, FEST), (1, FEST)]
    assert [z["angegeben"] for z in geratene] == [[], []]
    assert len({zeile["umfeld"]["datei"] for zeile in geratene}) == 2
    assert not [zeile for zeile in zeilen if "tag" in zeile or "lauf" in zeile]


@pytest.mark.parametrize("umweg", [False, True])
def test_messages_of_the_model_in_a_row_are_steps_of_one_round(umweg, analyse, antworten, datei):
    satz = transkript(*CHAT)
    for stelle in (5, 1):
        satz["messages"].insert(stelle, {"role": "assistant", "content": "Moment."})
    analyse("bewerte", datei("t", [satz]), "-o", "p")
    runden = antworten("p" if umweg else "t", je="runde")
    assert {runde["fall"]: runde["zuege"] for runde in runden} == {
        fallkennung([ERSTE]): 3,
        fallkennung([ERSTE, "Die 1."]): 3,
    }


def test_a_case_that_names_the_questions_credential_is_met(datei, bericht):
    anmeldung = {"name": "buche", "arguments": {"password": "Sommer-2027x"}}
    satz = transkript(LIES, anmeldung, FERTIG, id="a")
    satz["messages"][0]["content"] = frage = "Nimm Sommer-2027x."
    faelle = datei("f", [{"id": "a", "frage": frage, "soll_gesamt": [LIES, anmeldung]}])
    assert bericht(datei("t", [satz]), "--faelle", faelle)["gelungen"] == 1


@pytest.mark.parametrize(("ort", "erfunden"), [("Uelzen", False), ("Husum", True)])
def test_a_value_from_an_early_result_is_not_invented(ort, erfunden, datei, bericht):
    schritte = (Mit([LIES], ["In Uelzen."]), LIES, {"name": "buche", "arguments": {"ort": ort}})
    saetze = [transkript(*schritte, FERTIG, id=n, soll_gesamt=[]) for n in range(6)]
    rat = bericht(datei("t", saetze), "--frei", "lies")["rat"]
    assert ("erfunden" in [eintrag["art"] for eintrag in rat]) == erfunden


def test_an_id_that_quotes_an_early_question_is_hidden(analyse, datei):
    lauf = datei("t", [transkript(*CHAT, id="buche-nummer-1", soll_gesamt=[])])
    assert "buche-nummer" not in analyse("bericht", lauf, "--ohne-inhalte", "--format", "json").out


def test_a_repeat_sends_whole_requests(aufnahme, modell, datei):
    lauf = datei("t", [transkript(*CHAT, id="a", model="m")])
    aufnahme("wiederhole", lauf, "--url", modell.url, "-o", "p")
    assert sorted(len(zeile["anfrage"]["messages"]) for zeile in zeilen_von("p")) == [1, 3, 5, 7]
