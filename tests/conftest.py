import compileall
import gc
import json
import os
import re
import shlex
import signal
import subprocess
import sys
import tempfile
from dataclasses import dataclass

import pytest
from typer.main import get_command

from analyse.befehle.konsole import starte
from analyse.befehle.programm import app as analyse_app
from analyse.speicher import sammle_selten
from aufnahme.befehle.programm import app as aufnahme_app
from aufnahme.variablen import ANBIETER
from tests.attrappe import Attrappe
from tests.saetze import WURZEL

# An app would build its table of options again for each call.
_BEFEHLE = {"analyse": get_command(analyse_app), "aufnahme": get_command(aufnahme_app)}


def pytest_configure():
    sammle_selten()
    # A shell's background job ignores Ctrl-C, and the processes of the tests would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # Under PYTHONDONTWRITEBYTECODE, each process that a test starts would compile them again.
    # Nor may those write bytecode themselves: under a limit on file size, they leave it torn.
    for paket in ("analyse", "aufnahme"):
        compileall.compile_dir(WURZEL / paket, quiet=2)


def pytest_collection():
    """On the tests' small tables, threads only wait for each other and for other workers.

    The processes that tests start keep all threads.
    """
    with pytest.MonkeyPatch.context() as umgebung:
        umgebung.setenv("POLARS_MAX_THREADS", "1")
        umgebung.setenv("OPENBLAS_NUM_THREADS", "1")
        import numpy  # noqa: F401
        import polars

        polars.thread_pool_size()  # starts the pool


def pytest_collection_modifyitems(items):
    # The longest tests come first, so that no worker is left alone with one at the end.
    items.sort(key=lambda test: test.path.name != "test_handbuch.py")
    # The SDKs' classes stay to the end, and would be walked by every full collection.
    gc.freeze()


@dataclass
class Ausgang:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code in (0, 1), self.err
        return json.loads(self.out)

    @property
    def fliesstext(self):
        return " ".join(self.out.split())


@pytest.fixture(autouse=True)
def _abgeschirmt(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in (name for a in ANBIETER for name in (*a.schluessel, *a.variablen)):
        monkeypatch.delenv(name, raising=False)


def _befehl(name, monkeypatch, capsys):
    def rufe(*argumente):
        monkeypatch.setattr(sys, "argv", [name, *map(str, argumente)])
        vorher = signal.getsignal(signal.SIGTERM)
        with pytest.raises(SystemExit) as ende:
            starte(_BEFEHLE[name], name)
        signal.signal(signal.SIGTERM, vorher)
        return Ausgang(ende.value.code, *capsys.readouterr())

    return rufe


@pytest.fixture
def analyse(monkeypatch, capsys):
    return _befehl("analyse", monkeypatch, capsys)


@pytest.fixture
def aufnahme(monkeypatch, capsys):
    return _befehl("aufnahme", monkeypatch, capsys)


@pytest.fixture
def datei(tmp_path):
    def schreibe(name, saetze):
        (tmp_path / name).write_text("".join(json.dumps(satz) + "\n" for satz in saetze))
        return name

    return schreibe


@pytest.fixture
def bericht(analyse):
    return lambda *argumente: analyse("bericht", *argumente, "--format", "json").json["laeufe"][0]


@pytest.fixture
def vergleich(analyse, datei):
    def vergleiche(alt, neu, *optionen):
        dateien = datei("alt.jsonl", alt), datei("neu.jsonl", neu)
        return analyse("vergleich", *dateien, *optionen, "--format", "json").json["vergleiche"][0]

    return vergleiche


@pytest.fixture
def modell():
    with Attrappe() as attrappe:
        yield attrappe


@pytest.fixture
def dienst():
    """Starts `aufnahme proxy` or `wiedergabe` as a process; gives it back with its `url`."""
    prozesse = []

    def starte_dienst(*argumente):
        befehl = [sys.executable, "-m", "aufnahme", *map(str, argumente), "--port", "0"]
        prozesse.append(prozess := subprocess.Popen(befehl, stderr=subprocess.PIPE, text=True))
        meldung = next((zeile for zeile in prozess.stderr if "Listening" in zeile), "")
        prozess.url = re.search(r"http://[\d.]+:\d+", meldung)[0]
        return prozess

    yield starte_dienst
    for prozess in prozesse:
        prozess.terminate()
        assert "Traceback" not in prozess.communicate(timeout=20)[1]


@pytest.fixture(scope="session")
def stdio_server():
    """Gives the command line that runs a module as an MCP server, without the time to load it."""
    skript, rohr = str(WURZEL / "tests" / "vorstart.py"), subprocess.PIPE
    umgebung = os.environ | {"PYTHONPATH": str(WURZEL)}
    # pytest's own folders can be too long for a socket's address.
    with tempfile.TemporaryDirectory() as ordner:
        befehl = [sys.executable, skript, os.path.join(ordner, "socket")]
        with subprocess.Popen(befehl, env=umgebung, stdin=rohr, stdout=rohr) as vorlage:
            assert vorlage.stdout.readline() == b"ready\n"
            yield lambda modul: shlex.join([*befehl, modul])
            vorlage.kill()
