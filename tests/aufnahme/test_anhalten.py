"""Whatever stops a recording, the answers in flight are stored."""

import json
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest

from tests.attrappe import RICHTIG as GUT
from tests.attrappe import Erwiderung, Schleuse, fehler
from tests.drahtformate import sse
from tests.saetze import RICHTIG, zeilen_von

DIALOGE = [{"id": n, "zuege": [{"frage": "?", "soll": [RICHTIG]}] * 2} for n in range(8)]


def fehlerobjekt(status, **felder):
    return Erwiderung(json.dumps({"error": {"message": "Nein.", **felder}}), status)


@pytest.mark.parametrize("status", [401, 402])
def test_one_refusal_cancels_no_other_request(status, laufbefehl, prozess, modell):
    antworten, absage = Schleuse(), Schleuse(fehler(status, "Nein."))
    modell.folge = [*[antworten] * 15, absage]
    lauf = prozess(*laufbefehl("--parallel", 16, faelle=40))
    absage.erwarte()
    absage.oeffne()
    assert "in flight (15)" in lauf.stderr.readline()
    antworten.oeffne()
    assert "15 of 40 rounds recorded" in lauf.communicate()[0]
    assert (lauf.returncode, len(zeilen_von("p.jsonl")), len(modell.eingaenge)) == (2, 15, 16)


@pytest.mark.parametrize("ende", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_dialogues_and_back_off(ende, laufbefehl, prozess, modell, lauf):
    modell.folge = [fehler(429, "x", retry_after=300), *[schleuse := Schleuse()] * 3]
    laufender = prozess(*laufbefehl("--parallel", 4, faelle=DIALOGE))
    schleuse.erwarte(3)
    laufender.send_signal(ende)
    assert "Stopping" in laufender.stderr.readline()
    schleuse.oeffne()
    assert "p.jsonl: 3." in laufender.communicate(timeout=60)[0]
    assert (laufender.returncode, len(modell.eingaenge)) == (1, 4)
    assert "8 of 8 gelungen" in lauf("--parallel", 4, "--fortsetzen", faelle=DIALOGE).out


def test_errors_after_a_stop_replace_nothing(laufbefehl, prozess, modell):
    Path("p.jsonl").write_text("mine")
    modell.folge = [schleuse := Schleuse(fehler(400, "x")), fehler(401, "x")]
    lauf = prozess(*laufbefehl("--parallel", 2, "--ueberschreiben", faelle=2))
    assert "Stopping" in lauf.stderr.readline()
    schleuse.oeffne()
    assert (lauf.wait(), Path("p.jsonl").read_text()) == (2, "mine")


@pytest.mark.parametrize(("signale", "befund"), [(1, "ohne_soll"), (2, "anfragefehler")])
def test_the_proxy_waits_too(signale, befund, dienst, modell):
    modell.sonst = schleuse = Schleuse()
    proxy = dienst("proxy", "--url", modell.url, "-o", "p")
    with ThreadPoolExecutor() as pool:
        pool.submit(httpx.post, f"{proxy.url}/v1/chat/completions", json={}, timeout=60)
        schleuse.erwarte()
        proxy.terminate()
        assert "Stopping" in proxy.stderr.readline()
        proxy.terminate() if signale == 2 else schleuse.oeffne()
        assert proxy.wait(20) == 0
    schleuse.oeffne()
    assert [z["befund"] for z in zeilen_von("p")] == [befund]


@pytest.mark.parametrize(
    "absage",
    [
        fehlerobjekt(429, type="insufficient_quota", code="credit_balance_exhausted"),
        fehlerobjekt(429, details={"error_code": "enforced_spend_limit_reached"}),
        fehler(400, "Your credit balance is too low to access the API."),
    ],
)
def test_no_credit_stops_the_run(absage, lauf, modell):
    modell.folge, modell.sonst = [GUT], absage
    aus = lauf(faelle=5)
    assert (aus.code, "account's credit" in aus.err, len(modell.eingaenge)) == (2, True, 2)


OLLAMA = {"system_fingerprint": "fp_ollama", "choices": [{"delta": {"content": ""}}]}


@pytest.mark.parametrize(
    ("erste", "befund"),
    [
        (fehler(503, "x", x_should_retry="false"), "anfragefehler"),
        (fehler(409, "x", x_should_retry="true"), "gelungen"),
        (fehler(500, "failed to parse JSON: unexpected end of JSON input"), "formatfehler"),
        (fehler(500, "incomplete GLM tool call", x_should_retry="true"), "formatfehler"),
        (fehler(500, "mismatched arg_key and arg_value counts: 2 keys, 1 values"), "formatfehler"),
        (fehlerobjekt(500, message="tool 'x' not found", type="api_error"), "formatfehler"),
        (Erwiderung(sse([OLLAMA, {"error": "invalid character 'x' after key"}])), "formatfehler"),
        (Erwiderung(sse([OLLAMA])), "anfragefehler"),
        (fehler(400, "invalid character '}' looking for beginning of value"), "anfragefehler"),
        (fehler(400, "tool 'x' not found"), "anfragefehler"),
        (fehler(500, "invalid character '<' looking for beginning of value"), "gelungen"),
        (fehler(500, "error loading model: unexpected end of JSON input"), "gelungen"),
        (fehlerobjekt(500, message="unexpected end of JSON input", code="bad_body"), "gelungen"),
    ],
)
def test_only_what_may_pass_is_asked_again(erste, befund, lauf, modell, pausen):
    modell.folge = [erste]
    lauf()
    assert [z["befund"] for z in zeilen_von("p.jsonl")] == [befund]


def test_lines_say_how_many_rounds_were_planned(lauf, aufnahme, modell, datei):
    lauf("--runden", 3, faelle=2)
    aufnahme("wiederhole", "p.jsonl", "--fall", "f0", "--url", modell.url, "-o", "w")
    assert [zeilen_von(name)[-1]["lauf"]["geplant"] for name in ("p.jsonl", "w")] == [6, 3]
    erste = zeilen_von("p.jsonl")[0]
    del erste["lauf"]["geplant"]
    datei("p.jsonl", [erste])
    assert "6 of 6 gelungen" in lauf("--runden", 3, "--fortsetzen", faelle=2).out
