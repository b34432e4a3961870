"""`proxy` and `wiedergabe` around a command."""

import json
import os
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.attrappe import RICHTIG, Attrappe, Schleuse, fehler
from tests.drahtformate import Skizze

ANWENDUNG = shlex.join([sys.executable, "-IS", str(Path(__file__).with_name("anwendung.py"))])
FRAGE = f"{ANWENDUNG} OPENAI_BASE_URL /chat/completions"


def zeilen():
    return [json.loads(zeile) for zeile in Path("p").read_text().splitlines()]


@pytest.fixture
def proxy(aufnahme, modell, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", modell.url)
    return lambda skript, *mehr: aufnahme("proxy", "-o", "p", *mehr, "--", "sh", "-c", skript)


def test_two_providers_keep_their_servers_and_keys(proxy, modell, monkeypatch):
    with Attrappe() as anderes:
        mit_zugang = anderes.ursprung.replace("//", "//ich:geheim-wort@") + "/a?t=geheim-frage"
        monkeypatch.setenv("ANTHROPIC_BASE_URL", mit_zugang)
        zweite = f"{ANWENDUNG} ANTHROPIC_API_URL /v1/messages x-api-key=zwei"
        ausgang = proxy(f"{FRAGE} x-api-key=eins; {zweite}")
    assert (ausgang.code, ausgang.out) == (0, "")
    assert [[(e.pfad, e.kopf["x-api-key"]) for e in m.eingaenge] for m in (modell, anderes)] == [
        [("/v1/chat/completions", "eins")],
        [("/a/v1/messages?t=geheim-frage", "zwei")],
    ]
    assert [zeile["lauf"]["url"] for zeile in zeilen()] == [modell.url, f"{anderes.ursprung}/a"]
    assert "geheim" not in ausgang.err + Path("p").read_text()


@pytest.mark.parametrize("kopf", ["", "x-aufnahme-fall=f x-aufnahme-runde=0"])
def test_each_start_is_a_round_and_never_a_retry(proxy, modell, bericht, kopf):
    modell.folge = [Skizze(text="Ha", am_limit=True)]
    assert proxy(f"{FRAGE} {kopf}", "--runden", 2).code == 0
    assert [zeile["runde"] for zeile in zeilen()] == [0, 1]
    assert sum(bericht("p")["befunde"].values()) == 2


def test_a_failed_round_is_the_last_and_gives_its_exit_code(proxy):
    assert proxy(f"{FRAGE}; exit 7", "--runden", 3).code == 7
    assert len(zeilen()) == 1


def test_neither_errors_nor_earlier_lines_are_a_success(proxy, modell):
    modell.folge = [RICHTIG, fehler(401, "wrong key")]
    ausgang = proxy(FRAGE, "--runden", 3)
    assert (ausgang.code, len(zeilen())) == (1, 2)
    assert "no request was answered. The last error: HTTP 401" in ausgang.err
    ausgang = proxy(":", "--anhaengen")
    assert ausgang.code == 1
    assert "nothing was recorded" in ausgang.err


def test_a_url_that_nothing_went_to_is_an_error(proxy, modell, monkeypatch):
    with Attrappe() as anderes:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", anderes.ursprung)
        ausgang = proxy(f"{ANWENDUNG} ANTHROPIC_BASE_URL /v1/messages", "--url", modell.url)
    assert ausgang.code == 1
    assert "no request went to --url" in ausgang.err


def test_a_refused_key_stays_here_and_fails_the_recording(proxy, modell, monkeypatch):
    monkeypatch.setattr("aufnahme.endpunkt.liegt_hier", lambda _: False)
    zweite = f"{ANWENDUNG} ANTHROPIC_BASE_URL /v1/messages x-api-key=sk-ant-api03-abcdefgh"
    ausgang = proxy(f"{FRAGE}; {zweite}", "--url", modell.url)
    assert (ausgang.code, len(modell.eingaenge)) == (1, 1)
    assert "a key that Anthropic issued is not sent" in ausgang.err


@pytest.mark.parametrize(("wort", "code"), [("gibtsnicht", 127), ("KEY=geheim", 127), ("./p", 126)])
def test_a_command_that_cannot_start_destroys_nothing(aufnahme, modell, wort, code):
    Path("p").write_text("alt")
    ausgang = aufnahme("proxy", "--url", modell.url, "-o", "p", "--ueberschreiben", "--", wort)
    assert (ausgang.code, Path("p").read_text()) == (code, "alt")
    assert "geheim" not in ausgang.err


def test_a_replay_fails_on_a_miss_that_the_application_ignores(proxy, aufnahme, modell):
    proxy(FRAGE)
    for skript, code, meldung in [
        (f"{FRAGE}; {ANWENDUNG} OPENAI_BASE_URL /embeddings", 0, "never recorded"),
        (f"{FRAGE}; {ANWENDUNG} ANTHROPIC_BASE_URL /v1/messages", 1, "1 of 2 requests"),
        (":", 1, "no request for a model came"),
    ]:
        ausgang = aufnahme("wiedergabe", "p", "--", "sh", "-c", skript)
        assert (ausgang.code, meldung in ausgang.err) == (code, True)
    assert len(modell.eingaenge) == 1


def _starte(modell, skript, *davor, **stroeme):
    proxy = [sys.executable, "-m", "aufnahme", "proxy", "--url", modell.url, "-o", "p"]
    befehl = [*davor, *proxy, "--", "sh", "-c", skript]
    return subprocess.Popen(befehl, stdout=subprocess.PIPE, start_new_session=True, **stroeme)


def test_sigterm_ends_all_that_was_started_and_the_answer_is_stored(modell):
    modell.sonst = schleuse = Schleuse()
    os.mkfifo("lebt")
    with _starte(modell, f"exec 3>lebt; {FRAGE}; :") as prozess, open("lebt") as lebt:
        schleuse.erwarte()
        prozess.terminate()
        lebt.read()
        schleuse.oeffne()
    assert prozess.returncode == 128 + signal.SIGTERM
    assert [zeile["status"] for zeile in zeilen()] == [200]


def test_the_command_does_not_outlive_a_killed_proxy(modell):
    with _starte(modell, "echo; sleep 30; echo verwaist") as prozess:
        prozess.stdout.readline()
        prozess.kill()
        assert prozess.stdout.read() == b""


def test_in_a_terminal_the_command_reads_and_gets_ctrl_c_once(modell):
    tastatur, terminal = os.openpty()
    zaehler = "trap 'echo INT' INT; trap 'echo TERM; exit 3' TERM"
    skript = f"{zaehler}; read a; echo $a; while :; do read a; done"
    # A session's leader gets the first terminal that it opens as its own.
    im_terminal = "sh", "-c", f'exec "$@" <{os.ttyname(terminal)}', "sh"
    with _starte(modell, skript, *im_terminal) as prozess:
        for taste, echo in (b"wort\n", b"wort\n"), (b"\x03", b"INT\n"):
            os.write(tastatur, taste)
            assert prozess.stdout.readline() == echo
        prozess.terminate()
        assert prozess.stdout.read() == b"TERM\n"
    assert prozess.returncode == 3
    os.close(tastatur)
    os.close(terminal)
