import subprocess
import sys

import pytest

from aufnahme.senden import sender
from tests.saetze import RICHTIG, WERKZEUGE


@pytest.fixture
def pausen(monkeypatch):
    """The back-off that the recorder chose, which it then does not wait out."""
    gewaehlt, echte = [], sender._pause
    monkeypatch.setattr(sender, "_pause", lambda *a: gewaehlt.append(echte(*a)) or 0)
    return gewaehlt


@pytest.fixture
def laufbefehl(datei, modell):
    def befehl(*optionen, faelle=1, url=None):
        if isinstance(faelle, int):
            faelle = [
                {"id": f"f{n}", "stufe": f"S{n % 2}", "frage": f"Frage {n}", "soll": [RICHTIG]}
                for n in range(faelle)
            ]
        dateien = datei("faelle", faelle), "--werkzeuge", datei("werkzeuge", [WERKZEUGE])
        ziel = () if "-o" in optionen else ("-o", "p.jsonl")
        return [
            "lauf",
            *dateien,
            "--url",
            url or modell.url,
            "--modell",
            "m",
            *ziel,
            *map(str, optionen),
        ]

    return befehl


@pytest.fixture
def lauf(aufnahme, laufbefehl):
    return lambda *optionen, **weitere: aufnahme(*laufbefehl(*optionen, **weitere))


@pytest.fixture
def prozess():
    """Starts `aufnahme` as a process, for real signals."""
    prozesse = []

    def starte(*argumente):
        befehl = [sys.executable, "-m", "aufnahme", *map(str, argumente)]
        rohr = subprocess.PIPE
        prozesse.append(subprocess.Popen(befehl, stdout=rohr, stderr=rohr, text=True))
        assert prozesse[-1].stderr.readline().startswith("Asking")
        return prozesse[-1]

    yield starte
    for gestartet in prozesse:
        gestartet.kill()
        gestartet.wait()


@pytest.fixture
def simhaven(stdio_server):
    return "--mcp", stdio_server("beispiele.simhaven")
