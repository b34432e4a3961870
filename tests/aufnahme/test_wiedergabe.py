import http.client
import json
import time

import httpx
import pytest

from aufnahme.server import MAX_KOERPER
from tests.attrappe import RICHTIG as GUT
from tests.attrappe import Erwiderung
from tests.drahtformate import chat
from tests.saetze import DATEN, satz, zeilen_von

CHAT = "/v1/chat/completions"


def test_every_recording_comes_back_byte_for_byte(dienst):
    url = dienst("wiedergabe", DATEN / "antworten.jsonl").url
    with httpx.Client(base_url=url) as client:
        for zeile in zeilen_von(DATEN / "antworten.jsonl"):
            antwort = client.post(
                zeile["pfad"], content=json.dumps(zeile["anfrage"], sort_keys=True)
            )
            assert (antwort.status_code, antwort.content) == (
                zeile["status"],
                zeile["antwort"].encode(),
            )
            assert ("event-stream" in antwort.headers["content-type"]) == (
                "\n\n" in zeile["antwort"]
            )


def test_bytes_that_are_not_utf8_survive(lauf, modell, dienst):
    koerper = chat(GUT).encode().replace(b'"content": ""', b'"content": "\xc3"')
    modell.sonst = Erwiderung(koerper)
    lauf()
    assert (
        httpx.post(
            dienst("wiedergabe", "p.jsonl").url + CHAT, json=modell.eingaenge[0].koerper
        ).content
        == koerper
    )


def test_successive_rounds_and_a_miss(dienst, datei):
    alle = zeilen_von(DATEN / "alt.jsonl")
    erste = next(zeile for zeile in alle if zeile["fall"] == "fall05")
    zweite = erste | {"runde": 2, "antwort": chat(GUT)}
    url = dienst("wiedergabe", datei("p", [zweite, *alle])).url + CHAT
    anfrage = erste["anfrage"] | {"temperature": 0.0}
    assert [httpx.post(url, json=anfrage).text for _ in range(3)] == [
        z["antwort"] for z in (erste, zweite, erste)
    ]
    verfehlt = httpx.post(url, json=anfrage | {"max_tokens": 41})
    assert verfehlt.status_code == 404
    assert verfehlt.json()["error"]["message"].endswith(
        "fall05, step 0; recorded -> sent: max_tokens: 40 -> 41"
    )
    assert httpx.post(url, content="[").status_code == 400


def test_the_recorded_pace(dienst, datei):
    url = dienst(
        "wiedergabe",
        datei("p", [satz(anfrage={"a": 1}, antwort=chat(GUT, True), dauer_s=0.5)]),
        "--echtzeit",
    ).url
    start = time.monotonic()
    assert httpx.post(url + CHAT, json={"a": 1}).text == chat(GUT, True)
    assert time.monotonic() - start >= 0.49


@pytest.mark.parametrize("befehl", ["wiedergabe", "proxy"])
def test_the_guards(befehl, dienst, modell):
    argumente = (
        [DATEN / "alt.jsonl"] if befehl == "wiedergabe" else ["--url", modell.url, "-o", "p"]
    )
    url = dienst(befehl, *argumente).url
    assert url.startswith("http://127.0.0.1:")
    koepfe = [
        {"Host": "fremd.example"},
        {"Origin": "https://fremd.example"},
        {"Origin": "null"},
        {"Origin": "http://localhost:3000"},
    ]
    assert [httpx.get(f"{url}/v1/models", headers=kopf).status_code for kopf in koepfe] == [
        403,
        403,
        403,
        200,
    ]
    assert httpx.post(url + CHAT, content=iter([b" " * (MAX_KOERPER + 1)])).status_code == 413
    verbindung = http.client.HTTPConnection(url.removeprefix("http://"))
    verbindung.request("POST", "/v1/%2e%2e/chat/completions", "{}")
    assert verbindung.getresponse().status in (400, 404)
    assert modell.eingaenge == []


def test_a_port_in_use(aufnahme, modell):
    aus = aufnahme("wiedergabe", DATEN / "alt.jsonl", "--port", modell.server_port)
    assert (aus.code, "cannot listen" in aus.err) == (2, True)
