import json
import re
import signal
import subprocess
import sys
from dataclasses import dataclass

import pytest

from analyse.befehle.konsole import starte
from analyse.befehle.programm import app as analyse_app
from aufnahme.befehle.programm import app as aufnahme_app
from tests.attrappe import Attrappe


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
    for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY"):
        monkeypatch.delenv(name, raising=False)


def _befehl(app, name, monkeypatch, capsys):
    def rufe(*argumente):
        monkeypatch.setattr(sys, "argv", [name, *map(str, argumente)])
        vorher = signal.getsignal(signal.SIGTERM)
        with pytest.raises(SystemExit) as ende:
            starte(app, name)
        signal.signal(signal.SIGTERM, vorher)
        return Ausgang(ende.value.code, *capsys.readouterr())

    return rufe


@pytest.fixture
def analyse(monkeypatch, capsys):
    return _befehl(analyse_app, "analyse", monkeypatch, capsys)


@pytest.fixture
def aufnahme(monkeypatch, capsys):
    return _befehl(aufnahme_app, "aufnahme", monkeypatch, capsys)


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
