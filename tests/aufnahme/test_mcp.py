import json
import shlex
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from aufnahme.senden import werkzeugserver
from tests.attrappe import freier_port
from tests.drahtformate import Skizze
from tests.saetze import BEISPIELE, WURZEL, aufruf, zeilen_von

LOESCHE = ("delete_event", '{"event_id": "t-101"}')


@pytest.fixture
def ueber_http():
    port = freier_port()
    befehl = [sys.executable, "-m", "beispiele.simhaven", "--port", str(port)]
    with subprocess.Popen(befehl, cwd=WURZEL, stderr=subprocess.DEVNULL) as prozess:
        while prozess.poll() is None:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.05)
        yield "--mcp", f"http://127.0.0.1:{port}/mcp"
        prozess.kill()


@pytest.fixture
def eigener_prozess(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(WURZEL))
    befehl = f"{shlex.quote(sys.executable)} -m beispiele.simhaven"
    return "--mcp", befehl, "--mcp-env", "PYTHONPATH"


@pytest.fixture
def server(request):
    return request.getfixturevalue(request.param)


@pytest.mark.parametrize("server", ["eigener_prozess", "ueber_http"], indirect=True)
def test_the_example_tools_are_the_servers(server, aufnahme):
    assert aufnahme("werkzeuge", *server, "-o", "w.json").code == 0
    assert Path("w.json").read_bytes() == (BEISPIELE / "werkzeuge.json").read_bytes()
    Path("anderes").touch()
    assert Path("w.json").stat().st_mode == Path("anderes").stat().st_mode


@pytest.mark.parametrize("server", ["simhaven", "ueber_http"], indirect=True)
def test_state_lasts_for_a_round_and_no_longer(server, aufnahme, modell, datei):
    zug = {"frage": "?", "soll": [aufruf("delete_event", event_id="t-101")]}
    modell.sonst = Skizze(aufrufe=(LOESCHE,))
    faelle = datei("f", [{"id": "d", "zuege": [zug, zug]}])
    aufnahme(
        "lauf",
        faelle,
        *server,
        "--url",
        modell.url,
        "--modell",
        "m",
        "--runden",
        3,
        "--parallel",
        2,
        "-o",
        "p",
    )
    ergebnisse = sorted((z["zug"], z["ergebnisse"][0][:10]) for z in zeilen_von("p"))
    assert ergebnisse == [(0, '{"deleted"')] * 3 + [(1, "There is n")] * 3


def test_wrong_calls_are_executed_and_cut_or_unreadable_ones_are_not(
    simhaven, aufnahme, modell, datei
):
    kaputt = (LOESCHE, ("delete_event", "{"))
    modell.folge = [
        Skizze(aufrufe=kaputt),
        Skizze(aufrufe=kaputt, am_limit=True),
        Skizze(aufrufe=(("delete_event", "{}"),), am_limit=True),
        Skizze(aufrufe=(LOESCHE, ("fremd", "{}"))),
    ]
    faelle = datei("f", [{"id": n, "zuege": [{"frage": "?"}]} for n in range(4)])
    aufnahme("lauf", faelle, *simhaven, "--url", modell.url, "--modell", "m", "-o", "p")
    *nichts, (geloescht, absage) = (z["ergebnisse"] for z in zeilen_von("p"))
    assert (nichts, "deleted" in json.loads(geloescht), absage) == (
        [[]] * 3,
        True,
        "There is no tool fremd.",
    )


@pytest.mark.parametrize(
    "befehl", ["gibt-es-nicht", f"{sys.executable} -c 'raise SystemExit(\"kaputt\")'", "'"]
)
def test_a_server_that_fails_gets_one_message(befehl, lauf, modell):
    aus = lauf("--mcp", befehl)
    assert (aus.code, aus.err.count("\n") - aus.err.count("Asking"), modell.eingaenge) == (2, 1, [])


def test_an_open_call_at_the_limit_is_not_executed_even_if_it_passes(
    simhaven, aufnahme, modell, datei
):
    modell.sonst = Skizze(
        "<function=delete_event><parameter=event_id>t-101</parameter>", am_limit=True
    )
    faelle = datei("f", [{"id": "a", "frage": "?", "soll": {"$beliebig": True}}])
    aufnahme("lauf", faelle, *simhaven, "--url", modell.url, "--modell", "m", "-o", "p")
    assert [(z["befund"], z["ergebnisse"]) for z in zeilen_von("p")] == [("gelungen", [])]


def test_a_failing_servers_arguments_keep_their_keys(lauf):
    echo = f"{sys.executable} -c 'import sys; sys.exit(str(sys.argv))'"
    aus = lauf(
        "--mcp", f"{echo} http://u:geheim-eins@127.0.0.1 'Authorization: Bearer geheim-zwei'"
    )
    assert ("[redacted]" in aus.err, "geheim" in aus.err) == (True, False)


@pytest.mark.parametrize("server", ["ueber_http"], indirect=True)
def test_a_server_on_this_machine_is_not_reached_through_a_proxy(
    server, aufnahme, modell, monkeypatch
):
    for name in ("HTTP_PROXY", "ALL_PROXY"):
        monkeypatch.setenv(name, modell.ursprung)
    for name in ("NO_PROXY", "no_proxy", "http_proxy"):
        monkeypatch.delenv(name, raising=False)
    kopf = "--mcp-kopfzeile", "Authorization: Bearer geheim-0123"
    aus = aufnahme("werkzeuge", *server, *kopf, "-o", "w.json")
    assert (aus.code, modell.eingaenge) == (0, [])


def test_without_the_extra_one_line_says_so(lauf, modell, monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp", None)
    aus = lauf("--mcp", "server")
    assert (aus.code, aus.err.count("\n"), "[mcp]" in aus.err, modell.eingaenge) == (2, 1, True, [])


@pytest.mark.parametrize(
    ("zeile", "woerter"),
    [
        (r'"C:\Program Files\s.exe" C:\daten\ ""', [r"C:\Program Files\s.exe", "C:\\daten\\", ""]),
        (r"""'C:\a b\s.exe' --ort="D:\c d" """, [r"C:\a b\s.exe", r"--ort=D:\c d"]),
        (r"C:\O'Neil\py.exe C:\O'Neil\s.py", [r"C:\O'Neil\py.exe", r"C:\O'Neil\s.py"]),
        ("""s '{"a": 1}'""", ["s", '{"a": 1}']),
    ],
)
def test_a_command_line_on_windows(zeile, woerter, monkeypatch):
    monkeypatch.setattr(werkzeugserver, "UNTER_WINDOWS", True)
    assert werkzeugserver._woerter(zeile) == woerter


def test_an_unusable_proxy_is_one_line_here_too(aufnahme, monkeypatch):
    monkeypatch.setenv("https_proxy", "socks4://u:geheim@127.0.0.1:9")
    monkeypatch.setenv("no_proxy", "")
    aus = aufnahme("werkzeuge", "--mcp", "https://werkzeuge.invalid/mcp", "-o", "w.json")
    assert (aus.code, aus.err.count("\n"), "geheim" in aus.err) == (2, 1, False)
    assert "failed: HTTPS_PROXY must be" in aus.err
