"""Steps that belong to one round although no history, or no single question, says so."""

import json
from itertools import count

import httpx
import pytest

import analyse as api
import aufnahme
from analyse.schnittstellen.anfrage import fallkennung
from tests.attrappe import Erwiderung
from tests.drahtformate import responses
from tests.gespraeche import BUCHE, ERSTATTE, FERTIG, LIES, skizze
from tests.saetze import zeilen_von


def runden(datei="p", **optionen):
    tabelle = api.lies_lauf(datei, je="runde", **optionen)
    return sorted(tabelle.select("fall", "runde", "befund", "zuege").rows())


@pytest.fixture
def client(modell):
    with httpx.Client(base_url=modell.url, transport=aufnahme.transport("p")) as client:
        yield client


@pytest.fixture
def gehalten(client, modell):
    """A conversation on the Responses interface, which yields after each request."""
    nummern = count()

    def fuehre(feld, *schritte, **kopf):
        anschluss = {"conversation": f"conv_{next(nummern)}"} if feld == "conversation" else {}
        for frage, schritt in schritte:
            antwort = json.loads(responses(skizze(schritt))) | {"id": f"resp_{next(nummern)}"}
            modell.folge = [Erwiderung(json.dumps(antwort))]
            ergebnis = [{"type": "function_call_output", "call_id": "c0", "output": "Error: voll"}]
            client.post("/responses", json={"input": frage or ergebnis} | anschluss, headers=kopf)
            anschluss = anschluss if feld == "conversation" else {feld: antwort["id"]}
            yield

    return fuehre


def wie_fruehere_fassungen(zeilen):
    """They put every later step into one case, each as a round of its own."""
    nummern = count()
    return [
        z | {"fall": fallkennung([]), "runde": next(nummern), "zug": 0} if z["zug"] else z
        for z in zeilen
    ]


@pytest.mark.parametrize("feld", ["previous_response_id", "conversation"])
@pytest.mark.parametrize("form", [list, wie_fruehere_fassungen])
def test_steps_that_the_server_holds_join_their_round(feld, form, gehalten, datei):
    gespraeche = [
        gehalten(feld, (frage, LIES), (None, zweiter), (None, FERTIG))
        for frage, zweiter in [("Buche.", BUCHE), ("Erstatte.", ERSTATTE), ("Buche.", ERSTATTE)]
    ]
    list(zip(*gespraeche, strict=True))
    faelle = [{"id": "b", "frage": "Buche.", "soll_gesamt": [BUCHE]}]
    faelle += [{"id": "e", "frage": "Erstatte.", "soll_gesamt": [ERSTATTE]}]
    protokoll, faelle = datei("q", form(zeilen_von("p"))), datei("f", faelle)
    assert runden(protokoll, faelle=faelle, frei="lies") == sorted(
        [
            (fallkennung(["Buche."]), 0, "gelungen", 3),
            (fallkennung(["Buche."]), 1, "falsches_werkzeug", 3),
            (fallkennung(["Erstatte."]), 0, "gelungen", 3),
        ]
    )
    befunde = {befund for *_, befund, _ in runden(protokoll, faelle=faelle, fehlschlag="^Error")}
    assert befunde == {"aufruf_fehlt"}


CHAT = [("Hallo.", "Ja?"), ("Buche.", BUCHE), (None, FERTIG)]


@pytest.fixture
def chatte(client, modell):
    def fuehre(*schritte, **kopf):
        verlauf = []
        for frage, schritt in schritte:
            ergebnis = {"role": "tool", "tool_call_id": "c0", "content": "ok"}
            verlauf.append({"role": "user", "content": frage} if frage else ergebnis)
            modell.folge = [skizze(schritt)]
            antwort = client.post("/chat/completions", json={"messages": verlauf}, headers=kopf)
            verlauf.append(antwort.json()["choices"][0]["message"])

    return fuehre


@pytest.fixture(params=["verlauf", "server"])
def chat(request, chatte, gehalten):
    if request.param == "verlauf":
        return chatte
    return lambda *schritte, **kopf: list(gehalten("previous_response_id", *schritte, **kopf))


def test_a_named_chat_is_one_round(chat, datei):
    for _ in range(2):
        chat(*CHAT, **{"X-Aufnahme-Fall": "a"})
    faelle = datei("f", [{"id": "a", "soll_gesamt": [BUCHE], "worte": ["ja", "erledigt"]}])
    assert runden(faelle=faelle) == [("a", 0, "gelungen", 3), ("a", 1, "gelungen", 3)]


@pytest.mark.filterwarnings("ignore:.*stop early")
def test_a_case_makes_one_round_of_a_chat(chat, datei):
    chat(*CHAT)
    chat(("Hallo.", ERSTATTE), (None, "Erstattet."), *CHAT[1:])
    chat(CHAT[0])
    assert len(runden()) == 5
    faelle = datei("f", [{"id": "a", "frage": ["Hallo.", "Buche."], "soll_gesamt": [BUCHE]}])
    assert [runde[2:] for runde in runden(faelle=faelle)] == [
        ("gelungen", 3),
        ("aufruf_zuviel", 4),
        ("anfragefehler", 1),
    ]


def test_masked_questions_pair_up_and_keep_their_ids(chatte, datei):
    for tag, schritt in [("2027-03-04", BUCHE), ("2027-03-05", ERSTATTE)]:
        chatte((f"Buche am {tag}.", schritt), (None, FERTIG))
    zeilen = zeilen_von("p")
    dateien = datei("alt", zeilen[:2]), datei("neu", zeilen[2:])
    faelle = datei("f", [{"id": "a", "frage": "Buche am 2030-01-01.", "soll_gesamt": [BUCHE]}])
    vergleich = api.vergleiche(*dateien, faelle=faelle, maskiere=r"\d{4}-\d\d-\d\d")
    assert [w.fall for w in vergleich.verschlechtert] == [fallkennung(["Buche am 2027-03-04."])]
    assert (vergleich.nur_alt, vergleich.nur_neu, vergleich.andere_frage) == ([], [], [])
