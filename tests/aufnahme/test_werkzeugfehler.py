"""MCP servers that crash, hang, demand a token or return odd things."""

import json
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.attrappe import Schleuse, freier_port
from tests.drahtformate import Skizze
from tests.saetze import aufruf, werkzeug, zeilen_von

SERVER = [sys.executable, str(Path(__file__).with_name("launischer_server.py"))]
TOKEN = "geheim-0123456789"
ANMELDUNG = ("--mcp-kopfzeile", f"Authorization: Bearer {TOKEN}")


def warte_bis(bedingung):
    assert any(bedingung() or time.sleep(0.02) for _ in range(1500))


def dialog(kennung, name="tu", **argumente):
    """The question tells the model which call to make."""
    soll = aufruf(name, **argumente)
    return {"id": kennung, "zuege": [{"frage": json.dumps(soll), "soll": [soll]}, {"soll": []}]}


def gehorche(eingang):
    letzte = eingang.koerper["messages"][-1]
    if letzte["role"] == "tool":
        return Skizze("Fertig.")
    soll = json.loads(letzte["content"])
    return Skizze(aufrufe=((soll["name"], json.dumps(soll["arguments"])),))


@pytest.fixture
def befehl(modell, datei, stdio_server):
    modell.sonst, lokal = gehorche, stdio_server("tests.aufnahme.launischer_server")

    def mit_faellen(*faelle, mcp=None):
        ziel = ("--url", modell.url, "--modell", "m", "-o", "p")
        return ["lauf", datei("f", faelle), "--mcp", mcp or lokal, *ziel]

    return mit_faellen


@pytest.fixture
def entfernt():
    port = freier_port()

    def lauscht():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen([*SERVER, str(port), TOKEN]) as server:
        warte_bis(lauscht)
        server.url = f"http://127.0.0.1:{port}/mcp"
        yield server
        server.kill()


def test_the_answer_is_kept_and_resuming_gets_past_it(befehl, aufnahme, analyse, modell, bericht):
    faelle = [
        dialog("absturz", was="absturz"),
        dialog("haengt", was="warten"),
        dialog("schema", "zaehle"),
        dialog("gut"),
    ]
    aus = aufnahme(*befehl(*faelle), "--timeout", 3)
    assert (aus.code, "without all their tool results: 3" in aus.err) == (1, True)
    *kaputte, erste, zweite = zeilen_von("p")
    assert [(z["befund"], z["ergebnisse"]) for z in kaputte] == [("gelungen", [None])] * 3
    for zeile, grund in zip(kaputte, ("closed", "within 3 s", "outputSchema"), strict=True):
        assert grund in zeile["fehler"]
    assert (erste["ergebnisse"], zweite["befund"]) == (["ok"], "gelungen")
    assert "tool failure" in analyse("zeige", "p", "absturz").out
    assert bericht("p")["befunde"] == {"gelungen": 1, "unfertig": 3}
    aus = aufnahme(*befehl(*faelle), "--fortsetzen")
    assert (aus.code, "unfertig 3" in aus.out, len(modell.eingaenge)) == (0, True, 5)


@pytest.mark.parametrize("signale", [1, 2])
def test_ctrl_c_while_a_tool_runs(signale, befehl, prozess, aufnahme, modell):
    lauf = prozess(*befehl(dialog("d", was="warten")))
    warte_bis(Path("aufgerufen").exists)
    lauf.send_signal(signal.SIGINT)
    assert "Stopping" in lauf.stderr.readline()
    lauf.send_signal(signal.SIGINT) if signale == 2 else Path("weiter").touch()
    assert ("Traceback" in lauf.stderr.read(), lauf.wait(), len(modell.eingaenge)) == (False, 1, 1)
    assert [z["ergebnisse"] for z in zeilen_von("p")] == [["ok" if signale == 1 else None]]
    Path("weiter").touch()
    assert "1 of 1 gelungen" in aufnahme(*befehl(dialog("d", was="warten")), "--fortsetzen").out


def test_images_and_silent_errors(befehl, aufnahme):
    aufnahme(*befehl(dialog("a", was="bild"), dialog("b", was="stumm")), "--parallel", 2)
    assert {z["fall"]: z["ergebnisse"] for z in zeilen_von("p") if not z["zug"]} == {
        "a": ["[image: image/png, 3000 bytes]"],
        "b": ["Error: the tool failed and gave no message."],
    }
    geflaggte = {z["fall"]: z["ergebnisfehler"] for z in zeilen_von("p") if "ergebnisfehler" in z}
    assert geflaggte == {"b": [True]}


def test_tools_get_what_was_said_and_variables_are_not_stored(
    befehl, aufnahme, modell, monkeypatch
):
    umgebung = {
        "DB_PASSWORD": "postgres",
        "STRIPE_KEY": "rk_live_geheim51Hx",
        "DATABASE_URL": "mysql://ich:ganz%20geheim@db/kunden",
        "SORT_KEY": "nachname",
    }
    for name, wert in umgebung.items():
        monkeypatch.setenv(name, wert)
    lauf = befehl(dialog("postgres-1", x="postgres", zeige=list(umgebung)))
    lauf += (f"--mcp-env={name}" for name in umgebung)
    assert "1 of 1 gelungen" in aufnahme(*lauf).out
    assert json.loads(Path("aufgerufen").read_text())["x"] == "postgres"
    _, zug, ergebnis = modell.eingaenge[1].koerper["messages"]
    assert ("postgres" in str(zug), ergebnis["content"]) == (True, " ".join(umgebung.values()))
    assert zeilen_von("p")[0]["ergebnisse"] == [
        "[redacted] [redacted-2] mysql://ich:[redacted-3]@db/kunden nachname"
    ]
    assert not [wort for wort in ("geheim", "postgres") if wort in Path("p").read_text()]
    assert (aufnahme(*lauf, "--fortsetzen").code, len(modell.eingaenge)) == (0, 2)


def test_a_remote_server_gets_its_header(entfernt, befehl, aufnahme):
    werkzeuge = ["werkzeuge", "--mcp", entfernt.url, "-o", "w"]
    aus = aufnahme(*werkzeuge, "--mcp-kopfzeile", "Authorization: Bearer geheim-falsch")
    assert (aus.code, "401 Unauthorized" in aus.err, "geheim" in aus.err) == (2, True, False)
    assert aufnahme(*werkzeuge, *ANMELDUNG).code == 0
    assert aufnahme(*befehl(dialog("d", x=TOKEN), mcp=entfernt.url), *ANMELDUNG).code == 0
    assert "geheim" not in Path("p").read_text()


@pytest.mark.parametrize(
    "optionen",
    [ANMELDUNG, ("--mcp", "server", *ANMELDUNG), ("--mcp", "server", "--mcp-kopfzeile", TOKEN)],
)
def test_a_misplaced_header_is_refused_and_not_repeated(optionen, lauf):
    aus = lauf(*optionen)
    assert (aus.code, "--mcp-kopfzeile" in aus.err, "geheim" in aus.err) == (2, True, False)


def test_a_remote_server_that_dies_costs_few_answers_and_loses_none(
    entfernt, befehl, prozess, modell
):
    modell.folge = [gehorche, schleuse := Schleuse(Skizze("Fertig."))]
    lauf = prozess(*befehl(*(dialog(n) for n in range(30)), mcp=entfernt.url), *ANMELDUNG)
    schleuse.erwarte()
    entfernt.kill()
    entfernt.wait()
    schleuse.oeffne()
    meldungen = lauf.communicate()[1]
    assert (lauf.returncode, "is gone" in meldungen, "without an answer: 29" in meldungen) == (
        1,
        True,
        True,
    )
    assert len(zeilen_von("p")) == len(modell.eingaenge) == 12


@pytest.mark.parametrize("optionen", [(), ("--werkzeuge-im-prompt",)])
def test_forbidden_tool_names_are_named(optionen, aufnahme, modell, datei):
    dateien = (
        datei("f", [{"id": "a", "frage": "?"}]),
        "--werkzeuge",
        datei("w", [werkzeug("db.lies")]),
    )
    aus = aufnahme("lauf", *dateien, "--url", modell.url, "--modell", "m", "-o", "p", *optionen)
    assert (aus.code, "db.lies" in aus.err) == (0, not optionen)
