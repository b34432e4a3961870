"""Steps that belong to one round although no history, or no single question, says so."""

import json
import random
from itertools import count

import httpx
import pytest

import analyse as api
import aufnahme
from analyse.protokoll.fallkennung import fallkennung
from tests.attrappe import Erwiderung
from tests.drahtformate import Skizze, responses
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


class Chat:
    """An application that sends its history. Every answer's first call has the same id."""

    def __init__(self, client, modell, **kopf):
        self.verlauf, self._client, self._modell, self._kopf = [], client, modell, kopf

    def __call__(self, frage, schritt):
        ergebnis = {"role": "tool", "tool_call_id": "c0", "content": "ok"}
        self.verlauf.append({"role": "user", "content": frage} if frage else ergebnis)
        self._modell.folge = [skizze(schritt)]
        anfrage = {"messages": self.verlauf}
        antwort = self._client.post("/chat/completions", json=anfrage, headers=self._kopf)
        self.verlauf.append(antwort.json()["choices"][0]["message"])
        return self


@pytest.fixture
def chatte(client, modell):
    def fuehre(*schritte, **kopf):
        chat = Chat(client, modell, **kopf)
        for frage, schritt in schritte:
            chat(frage, schritt)
        return chat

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
        ("unfertig", 1),
    ]


BENANNT = {"X-Aufnahme-Fall": "a"}
BUCHUNG = {"id": "a", "frage": ["Hallo.", "Buche."], "soll_gesamt": [BUCHE]}


def befunde(datei, fall=BUCHUNG, protokoll="p"):
    return [runde[2] for runde in runden(protokoll, faelle=datei("f", [fall]), frei="lies")]


@pytest.mark.filterwarnings("ignore")
def test_a_named_chat_that_ends_early_is_unfinished(chat, datei):
    chat(("Hallo.", BUCHE), (None, FERTIG), **BENANNT)
    assert befunde(datei) == ["unfertig"]


def test_the_gate_sees_a_shorter_chat_without_a_plan(chat, analyse, datei):
    chat(("Hallo.", BUCHE), (None, FERTIG), ("Danke.", "Gern."), **BENANNT)
    dateien = "p", datei("neu", zeilen_von("p")[:2])
    faelle = datei("f", [BUCHUNG | {"frage": None}])
    aus = analyse("vergleich", *dateien, "--faelle", faelle, "--schranke", "fall")
    assert (aus.code, "break off" in aus.out) == (1, True)


@pytest.mark.filterwarnings("ignore")
def test_steps_that_only_a_later_history_has_are_missed(chatte, datei):
    chatte(("Hallo.", LIES), (None, ERSTATTE), (None, "Ja?"), *CHAT[1:])
    zeilen = zeilen_von("p")
    assert befunde(datei, protokoll=datei("q", [zeilen[0], *zeilen[3:]])) == ["unfertig"]


@pytest.mark.parametrize("kopf", [{}, BENANNT])
@pytest.mark.parametrize("seed", range(4))
def test_rounds_that_run_at_once_stay_apart(kopf, seed, chatte, datei):
    zufall = random.Random(seed)
    plaene = [
        [("Hallo.", erster), (None, "OK."), ("Buche.", zweiter), (None, FERTIG)]
        for erster, zweiter in [(BUCHE, BUCHE), (LIES, LIES), (ERSTATTE, LIES)]
    ]
    unterwegs = [(chatte(**kopf), iter(plan)) for plan in plaene] * 4
    for chat, plan in zufall.sample(unterwegs, len(unterwegs)):
        chat(*next(plan))
    assert sorted(befunde(datei)) == ["aufruf_fehlt", "aufruf_zuviel", "falsches_werkzeug"]


EINE_FRAGE = BUCHUNG | {"frage": "Buche."}


def test_asking_again_after_a_broken_answer_stays_in_the_round(chatte, datei):
    chat = chatte(("Buche.", LIES), (None, Skizze(aufrufe=(("buche", "{"),))))
    del chat.verlauf[-2:]
    chat(None, BUCHE)(None, FERTIG)
    assert befunde(datei, EINE_FRAGE) == ["gelungen"]


def test_a_trimmed_history_stays_in_the_round(chatte, datei):
    chat = chatte(("Hallo.", BUCHE), (None, "Ja?"), ("Lies.", LIES), (None, "Gut."), **BENANNT)
    del chat.verlauf[:4]
    chat("Erstatte.", ERSTATTE)(None, FERTIG)
    assert befunde(datei) == ["aufruf_zuviel"]


@pytest.mark.filterwarnings("ignore")
def test_a_second_branch_joins_no_other_round(chatte, datei):
    chatte(("Buche.", "Nein."))
    chat = chatte(("Buche.", LIES), (None, "Nein."))
    del chat.verlauf[-2:]
    chat(None, BUCHE)(None, FERTIG)
    assert befunde(datei, EINE_FRAGE) == ["aufruf_fehlt", "aufruf_fehlt", "unfertig"]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("form", [list, wie_fruehere_fassungen])
def test_nor_does_one_that_the_server_holds(form, gehalten, client, modell, datei):
    list(gehalten("previous_response_id", ("Buche.", LIES), (None, "Nein.")))
    modell.folge = [skizze(BUCHE)]
    client.post("/responses", json=zeilen_von("p")[1]["anfrage"])
    protokoll = datei("q", form(zeilen_von("p")))
    assert befunde(datei, EINE_FRAGE, protokoll) == ["aufruf_fehlt", "unfertig"]


def test_named_steps_of_an_older_recording_join_too(gehalten, datei):
    list(gehalten("previous_response_id", ("Buche.", LIES), *CHAT[2:], **BENANNT))
    zeilen = [zeile | {"runde": n, "zug": 0} for n, zeile in enumerate(zeilen_von("p"))]
    assert [runde[:2] + runde[3:] for runde in runden(datei("q", zeilen))] == [("a", 0, 2)]


def test_masked_questions_pair_up_and_keep_their_ids(chatte, datei):
    for tag, schritt in [("2027-03-04", BUCHE), ("2027-03-05", ERSTATTE)]:
        chatte((f"Buche am {tag}.", schritt), (None, FERTIG))
    zeilen = zeilen_von("p")
    dateien = datei("alt", zeilen[:2]), datei("neu", zeilen[2:])
    faelle = datei("f", [{"id": "a", "frage": "Buche am 2030-01-01.", "soll_gesamt": [BUCHE]}])
    vergleich = api.vergleiche(*dateien, faelle=faelle, maskiere=r"\d{4}-\d\d-\d\d")
    assert [w.fall for w in vergleich.verschlechtert] == [fallkennung(["Buche am 2027-03-04."])]
    assert (vergleich.nur_alt, vergleich.nur_neu, vergleich.andere_frage) == ([], [], [])
