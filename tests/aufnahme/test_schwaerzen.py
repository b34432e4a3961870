"""Credentials go from what is stored. Nothing else changes, and nothing that is sent."""

import json
from pathlib import Path

import httpx
import pytest

import aufnahme
from tests import drahtformate as d
from tests.attrappe import Erwiderung
from tests.drahtformate import Skizze
from tests.saetze import RICHTIG, aufruf, hermes, satz, zeilen_von

TOKEN = "ya29.Qx7geheim4Zk81"
ERGEBNIS = json.dumps({"access_token": TOKEN, "key": "PROJ-4711a9", "next_token": "Seite2x9k"})
CHAT = "/v1/chat/completions"


def notiz(**argumente):
    return Skizze(aufrufe=(("notiere", json.dumps(argumente)),))


def frage(text, **felder):
    return {"messages": [{"role": "user", "content": text}], **felder}


@pytest.fixture
def sende(modell):
    with httpx.Client(transport=aufnahme.transport("p"), base_url=modell.ursprung) as client:
        yield lambda anfrage, pfad=CHAT, **kopf: client.post(pfad, json=anfrage, headers=kopf)


@pytest.mark.parametrize("schreibe", [*d.MIT_AUFRUFEN, d.completions])
@pytest.mark.parametrize("zeilenende", ["\n", "\r\n"])
def test_a_key_in_pieces_goes_from_every_stream(schreibe, zeilenende, sende, modell, analyse):
    def skizze(wert):
        aufrufe = () if schreibe is d.completions else notiz(text=wert).aufrufe * 2
        return Skizze(f"Grüße {wert} und {wert}.", f"Hm, {wert}", aufrufe)

    gesendet = schreibe(skizze(TOKEN), True).replace("\n", zeilenende)
    modell.folge = [Erwiderung(gesendet), Erwiderung(schreibe(skizze("[redacted]"), True))]
    assert sende({}, authorization=f"Bearer {TOKEN}").text == gesendet
    sende({})
    geschwaerzt, vorbild = zeilen_von("p")
    for feld in ("roh_inhalt", "ist", "befund"):
        assert geschwaerzt[feld] == vorbild[feld]
    assert not [von for von in range(len(TOKEN) - 4) if TOKEN[von : von + 5] in str(geschwaerzt)]
    assert analyse("bewerte", "p", "-o", "neu").code == 0
    assert "geheim" not in Path("neu").read_text()


def test_interleaved_calls_keep_their_own_arguments(sende, modell):
    stuecke = [f'{{"a": "{TOKEN[:9]}', f'{{"b": "{TOKEN[:4]}', f'{TOKEN[9:]}"}}', f'{TOKEN[4:]}"}}']
    aufrufe = [
        {"index": n % 2, "function": {"name": "f", "arguments": s}} for n, s in enumerate(stuecke)
    ]
    wahlen = [*({"delta": {"tool_calls": [a]}} for a in aufrufe), {"finish_reason": "stop"}]
    modell.sonst = Erwiderung(d.sse([{"choices": [wahl]} for wahl in wahlen]))
    sende({}, authorization=TOKEN)
    (zeile,) = zeilen_von("p")
    assert zeile["ist"] == [aufruf("f", a="[redacted]"), aufruf("f", b="[redacted]")]
    assert "Zk81" not in zeile["antwort"]


@pytest.mark.parametrize("strom", [False, True])
@pytest.mark.parametrize(
    ("schluessel", "wert", "gespeichert"),
    [
        ("12345678", 12345678, "[redacted]"),
        ("12345678", "PIN: 12345678, ja", "PIN: [redacted], ja"),
        ('ge"heim\\/&1\\', '<ge"heim\\/&1\\>', "<[redacted]>"),
        ("notgeheim", "\notgeheim notgeheim", "[redacted] [redacted]"),
        ('geheim😀"wort', '<geheim😀"wort>', "<[redacted]>"),
    ],
)
def test_json_within_strings_stays_valid(schluessel, wert, gespeichert, strom, sende, modell):
    for skizze in (notiz(text=wert), Skizze(hermes(aufruf(text=wert)))):
        modell.sonst = Erwiderung(d.chat(skizze, strom).replace("&", "\\u0026"))
        sende({"api_key": schluessel})
    assert [z["ist"] for z in zeilen_von("p")] == [[aufruf(text=gespeichert)]] * 2


def test_ordinary_values_stay_and_session_cookies_go(sende, modell, dienst):
    gewoehnlich = "Deutschland calendar Europe/Berlin 2026-12-25 Ethereum"
    modell.sonst = Skizze(f"{gewoehnlich} geheim-sitzung 9f8e7d6c5b4a3210")
    anfrage = frage(gewoehnlich, metadata={"key": "calendar", "token": "Ethereum"})
    kekse = (
        "land=Deutschland; tz=Europe/Berlin; tag=2026-12-25; sid=geheim-sitzung; u=9f8e7d6c5b4a3210"
    )
    sende(anfrage, cookie=kekse, **{"x-cache-key": "calendar"})
    (zeile,) = zeilen_von("p")
    assert (zeile["anfrage"], zeile["roh_inhalt"]) == (
        anfrage,
        f"{gewoehnlich} [redacted] [redacted]",
    )
    url = dienst("wiedergabe", "p").url + CHAT
    assert httpx.post(url, json=anfrage, headers={"cookie": kekse}).text == zeile["antwort"]


def test_a_protocol_that_lost_ordinary_values_is_still_replayed(dienst, datei):
    def anfrage(land, art):
        nachrichten = [{"role": "user", "content": land}, {"role": "tool", "content": ERGEBNIS}]
        return {"messages": nachrichten, "metadata": {"key": art}}

    alt = datei("alt", [satz(anfrage=anfrage("[redacted]", "[redacted]"), antwort=d.chat(notiz()))])
    url, kopf = dienst("wiedergabe", alt).url + CHAT, {"cookie": "land=Deutschland"}
    antworten = [
        httpx.post(url, json=anfrage(land, "calendar"), headers=kopf)
        for land in ("Deutschland", "das Ausland")
    ]
    assert [antwort.status_code for antwort in antworten] == [200, 404]


@pytest.mark.parametrize(
    "anfrage",
    [
        {"messages": [{"role": "tool", "content": ERGEBNIS}]},
        {"messages": [{"role": "tool", "content": f"Angemeldet: {json.loads(ERGEBNIS)}"}]},
        {"messages": [{"role": "user", "content": [{"type": "tool_result", "content": ERGEBNIS}]}]},
        {"input": [{"type": "function_call_output", "output": json.dumps([ERGEBNIS])}]},
        {"contents": [{"parts": [{"functionResponse": {"response": json.loads(ERGEBNIS)}}]}]},
        frage(f"<tool_response>\n{ERGEBNIS}\n</tool_response>"),
    ],
)
def test_a_tools_token_goes_from_an_applications_lines(anfrage, sende, modell):
    modell.sonst = notiz(text=TOKEN)
    assert TOKEN in sende(anfrage).text
    sende(frage("Weiter.", previous_response_id="r"))
    assert modell.eingaenge[0].koerper == anfrage
    assert [z["ist"] for z in zeilen_von("p")] == [[aufruf(text="[redacted]")]] * 2
    text = Path("p").read_text()
    assert ("geheim" in text, "PROJ-4711a9" in text, "Seite2x9k" in text) == (False, True, True)


def test_a_dialogue_goes_by_what_was_said(lauf, modell, dienst, aufnahme):
    zuege = [
        {"frage": "?", "soll": [RICHTIG], "ergebnisse": [ERGEBNIS]},
        {"soll": [aufruf(text={"$regex": "ya29.*"})], "ergebnisse": ["ok"]},
        {"soll": []},
    ]
    faelle = [{"id": "d", "zuege": zuege}]
    modell.folge = [notiz(status="kunde"), notiz(text=TOKEN), Skizze(f"Mit {TOKEN}.")]
    lauf("--strom", faelle=faelle)
    assert str(modell.eingaenge[2].koerper).count(TOKEN) == 2
    assert (len(zeilen_von("p.jsonl")), "geheim" in Path("p.jsonl").read_text()) == (3, False)
    url = dienst("wiedergabe", "p.jsonl").url
    assert httpx.post(url + CHAT, json=modell.eingaenge[2].koerper).status_code == 200
    assert aufnahme("wiederhole", "p.jsonl", "--url", f"{url}/v1", "-o", "w").code == 0


def test_cases_that_expect_a_credential_run_against_their_replay(lauf, modell, dienst, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", TOKEN)
    erster = {"frage": TOKEN, "soll": [aufruf(text=TOKEN)], "ergebnisse": ["ok"]}
    faelle = [{"id": "d", "zuege": [erster, {"soll": []}]}]
    modell.folge = [notiz(text=TOKEN), Skizze("Fertig.")]
    lauf(faelle=faelle)
    url = dienst("wiedergabe", "p.jsonl").url
    assert "1 of 1 gelungen" in lauf("-o", "neu", faelle=faelle, url=f"{url}/v1").out


def test_two_credentials_are_not_taken_for_each_other(lauf, modell, analyse, bericht, datei):
    anderes = "rt.Hh28geheim7Lm03"
    ergebnis = json.dumps({"access_token": TOKEN, "refresh_token": anderes})
    zuege = [
        {"frage": "?", "soll": [RICHTIG], "ergebnisse": [ergebnis]},
        {"soll": [aufruf(status=TOKEN)], "ergebnisse": ["ok"]},
        {"soll": []},
    ]
    modell.folge = [notiz(status="kunde"), notiz(status=anderes)]
    for optionen in ((), ("--fortsetzen",)):
        assert "0 of 1 gelungen" in lauf(*optionen, faelle=[{"id": "d", "zuege": zuege}]).out
    assert (len(modell.eingaenge), "geheim" in Path("p.jsonl").read_text()) == (2, False)
    assert bericht("p.jsonl")["befunde"] == {"falsche_argumente": 1}
    korrektur = datei("f", [{"id": "d", "zuege": [{}, {"soll": {"$beliebig": True}}]}])
    analyse("bewerte", "p.jsonl", "--faelle", korrektur, "-o", "q")
    assert bericht("q")["unfertig"] == 1


def test_a_credential_that_only_the_recorder_knew_is_replayed(sende, dienst):
    sende({"messages": [{"role": "tool", "content": ERGEBNIS}]})
    gesendet = sende(frage(f"Nimm {TOKEN} dafür.")).text
    url = dienst("wiedergabe", "p").url + CHAT
    assert httpx.post(url, json=frage(f"Nimm {TOKEN} dafür.")).text == gesendet
    assert httpx.post(url, json=frage(f"Nimm {TOKEN} hierfür.")).status_code == 404
