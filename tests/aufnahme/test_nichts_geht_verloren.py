"""No paid answer is lost, and a recording that loses one says so."""

import resource
import subprocess
import sys
import threading
from pathlib import Path

import httpx
import openai
import pytest

from tests.attrappe import RICHTIG as GUT
from tests.attrappe import Erwiderung, Schleuse, fehler
from tests.drahtformate import Skizze, chat
from tests.saetze import RICHTIG, zeilen_von

CHAT = "/v1/chat/completions"
FRAGE = {"model": "m", "messages": [{"role": "user", "content": "?"}]}
FALSCH = Skizze(aufrufe=(("notiere", '{"status": "neu"}'),))


def beende(prozess):
    prozess.terminate()
    return prozess.wait(20)


def test_a_run_without_an_answer_replaces_nothing(lauf, modell):
    lauf(faelle=5)
    bezahlt, modell.sonst = Path("p.jsonl").read_bytes(), fehler(400, "bad field")
    aus = lauf("--ueberschreiben", faelle=5)
    assert (aus.code, Path("p.jsonl").read_bytes()) == (1, bezahlt)
    assert ("stays as it was" in aus.out, "bad field" in aus.err) == (True, True)
    modell.folge = [modell.sonst, GUT]
    lauf("--ueberschreiben", faelle=3)
    befunde = [zeile["befund"] for zeile in zeilen_von("p.jsonl")]
    assert befunde == ["anfragefehler", "gelungen", "anfragefehler"]


@pytest.mark.parametrize("strom", [False, True])
def test_the_proxy_keeps_an_answer_that_comes_too_late(strom, dienst, modell, analyse, datei):
    for ziel, wartet in (("alt", 30), ("neu", 0.4)):
        proxy, halt = dienst("proxy", "--url", modell.url, "-o", ziel), threading.Event()
        modell.sonst = Erwiderung(chat(GUT, strom), halt=halt if ziel == "neu" else None)
        try:
            httpx.post(proxy.url + CHAT, json=FRAGE, timeout=wartet)
        except httpx.ReadTimeout:
            httpx.get(proxy.url + "/v1/models")  # by now it has seen the hang-up
        halt.set()
        assert beende(proxy) == 0
    (zeile,) = zeilen_von("neu")
    assert (zeile["antwort"], zeile["ist"]) == (chat(GUT, strom), [RICHTIG])
    faelle = "--faelle", datei("f", [{"frage": "?", "soll": [RICHTIG]}])
    aus = analyse("vergleich", "alt", "neu", *faelle, "--schranke", "fall")
    assert (aus.code, "not waited for: 0 -> 1" in aus.fliesstext) == (1, True)


@pytest.mark.parametrize("zug", [0, 1])
def test_a_retry_takes_the_place_of_the_late_answer(zug, dienst, modell, bericht, datei):
    proxy, spaet = dienst("proxy", "--url", modell.url, "-o", "p"), Schleuse(FALSCH)
    modell.folge = [GUT, Skizze("Fertig.")]
    modell.folge.insert(zug, spaet)
    sdk = openai.OpenAI(base_url=proxy.url + "/v1", api_key="x", timeout=1).chat.completions
    gesagt = sdk.create(**FRAGE).choices[0].message.to_dict()
    ergebnis = {"role": "tool", "tool_call_id": "c0", "content": "ok"}
    sdk.create(model="m", messages=[*FRAGE["messages"], gesagt, ergebnis])
    spaet.oeffne()
    beende(proxy)
    assert [z.get("aufgelegt") for z in zeilen_von("p")] == [None, None, True]
    ergebnis = bericht("p", "--faelle", datei("f", [{"frage": "?", "soll_gesamt": [RICHTIG]}]))
    assert (ergebnis["befunde"], ergebnis["hinweise"]) == ({"gelungen": 1}, {})


def test_a_conversation_that_was_given_up_is_not_the_models_fault(bericht, datei):
    zeile = {"fall": "a", "antwort": chat(FALSCH), "soll_gesamt": [RICHTIG], "aufgelegt": True}
    assert bericht(datei("p", [zeile]))["befunde"] == {"anfragefehler": 1}


@pytest.mark.parametrize("ziel", ["neu.jsonl", "neu.jsonl.gz", "neu.jsonl.zst"])
def test_a_proxy_whose_disk_fills_says_so_in_its_file(
    ziel, dienst, modell, analyse, bericht, datei
):
    proxy = dienst("proxy", "--url", modell.url, "-o", ziel)
    httpx.post(proxy.url + CHAT, json=FRAGE)
    Path("alt").write_bytes(ganz := Path(ziel).read_bytes())
    resource.prlimit(proxy.pid, resource.RLIMIT_FSIZE, (len(ganz), len(ganz)))
    modell.sonst = FALSCH
    assert httpx.post(proxy.url + CHAT, json=FRAGE).text == chat(FALSCH)
    # Even a proxy that is killed has said it.
    proxy.kill()
    faelle = "--faelle", datei("f", [{"frage": "?", "soll": [RICHTIG]}])
    assert bericht(ziel, *faelle)["befunde"] == {"gelungen": 1}
    analyse("bewerte", ziel, "-o", "kopie")
    for neu in (ziel, "kopie"):
        for schranke in (("--schranke", "belegt"), ("--max-latenzfaktor", 1000)):
            aus = analyse("vergleich", "alt", neu, *faelle, *schranke)
            assert (aus.code, "its recorder lost lines" in aus.out) == (1, True)


ANWENDUNG = """
import os, resource, sys, aufnahme, httpx
client = httpx.Client(transport=aufnahme.transport("p"))
for platz in map(int, sys.argv[2:]):
    resource.setrlimit(resource.RLIMIT_FSIZE, (os.path.getsize("p") + platz, -1))
    client.post(sys.argv[1], json={}).raise_for_status()
"""


def test_a_disk_that_is_full_from_the_start_marks_the_earlier_lines(modell, bericht):
    for platz in ("9999", "0"):
        befehl = [sys.executable, "-c", ANWENDUNG, modell.ursprung + CHAT, platz]
        subprocess.run(befehl, check=True, capture_output=True)
    assert bericht("p", "--alle")["verloren"]


@pytest.mark.parametrize("plaetze", [(9999, 9999, 30), (0, 9999, 9999)])
def test_a_transport_whose_disk_fills_says_so_too(plaetze, modell, bericht):
    befehl = [sys.executable, "-c", ANWENDUNG, modell.ursprung + CHAT, *map(str, plaetze)]
    meldung = subprocess.run(befehl, check=True, capture_output=True, text=True).stderr
    assert "a request was not recorded" in meldung
    assert (bericht("p")["verloren"], bericht("p")["zeilen"]) == (True, 2)
