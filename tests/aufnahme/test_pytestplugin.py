"""The plugin, in pytest runs of their own, with the real SDKs."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from analyse.erwartung.regeln import lies_regeln
from analyse.jsonwerte import schreibe
from analyse.protokoll.zeile import lies_zeile
from analyse.urteil.zusicherung import abweichung
from tests.attrappe import Attrappe, fehler
from tests.drahtformate import Skizze
from tests.gespraeche import BUCHE, FERTIG, LIES, Mit, Nutzer, gespraech

KOPF = """
import asyncio, os, uuid
import httpx2, pytest

URL, KEY = os.environ["URL"], "sk-geheim-0123456789"
FRAGE = {"model": "m", "max_tokens": 50, "messages": [{"role": "user", "content": "Notiere"}]}
"""
# Each test imports its own SDK, since a worker takes seconds to load one.
SDKS = """
@pytest.mark.parametrize("strom", [False, True])
def test_openai(wiedergabe, strom):
    import openai

    sdk = openai.OpenAI(base_url=URL, api_key=KEY, http_client=httpx2.Client(transport=wiedergabe))
    assert list(sdk.chat.completions.create(**FRAGE, stream=strom))
    wiedergabe.erwarte('notiere(status="kunde")')

def test_anthropic(wiedergabe):
    import anthropic

    client = httpx2.Client(transport=wiedergabe)
    sdk = anthropic.Anthropic(base_url=URL[:-3], api_key=KEY, http_client=client)
    with sdk.messages.stream(**FRAGE) as strom:
        assert strom.get_final_message().content[-1].input == {"status": "kunde"}
    wiedergabe.erwarte('notiere(status="kunde")')

@pytest.mark.wiedergabe(maskiere="[0-9a-f]{32}")
def test_pydantic_ai(wiedergabe):
    from pydantic_ai import Agent
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.providers.openai import OpenAIProvider

    client = httpx2.AsyncClient(transport=wiedergabe)
    anbieter = OpenAIProvider(base_url=URL, api_key=KEY, http_client=client)
    agent = Agent(OpenAIChatModel("m", provider=anbieter))

    @agent.tool_plain
    def notiere(status: str) -> str:
        return uuid.uuid4().hex

    assert asyncio.run(agent.run("Notiere")).output == "Erledigt."
    wiedergabe.erwarte('notiere(status="kunde")', worte="erledigt")
"""
SCHLICHT = """
def frage(wiedergabe, **mehr):
    return httpx2.Client(transport=wiedergabe).post(URL + "/chat/completions", json=FRAGE | mehr)

def test_a(wiedergabe):
    assert frage(wiedergabe).status_code == 200
"""


# The second plugin ends each run with several full garbage collections.
OPTIONEN = ("-q", "-p", "no:cacheprovider", "-p", "no:unraisableexception")


def eigener_prozess(url, *optionen):
    befehl = [sys.executable, "-m", "pytest", *OPTIONEN, *optionen]
    umgebung = {n: w for n, w in os.environ.items() if not n.startswith("PYTEST")} | {"URL": url}
    return subprocess.run(befehl, env=umgebung, capture_output=True, text=True).stdout


@pytest.fixture
def pytest_lauf(monkeypatch, capsys):
    """In this process, which has loaded the SDKs and the analyser already."""
    monkeypatch.setattr(sys, "path", sys.path.copy())
    # Cached bytecode may miss an edit within the same second.
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def laufe(url, *optionen):
        monkeypatch.setenv("URL", url)
        pytest.main([*OPTIONEN, *optionen])
        sys.modules.pop("test_app", None)
        return capsys.readouterr().out

    return laufe


def aufnahmen():
    return {pfad.name: pfad.read_text() for pfad in Path("aufnahmen", "test_app").iterdir()}


def test_the_real_sdks_record_and_then_replay_under_xdist_without_a_model(pytest_lauf):
    Path("test_app.py").write_text(KOPF + SDKS)
    with Attrappe() as modell:
        zuerst = modell.sonst
        modell.sonst = lambda e: Skizze("Erledigt.") if e.koerper["messages"][1:] else zuerst
        assert "4 passed" in pytest_lauf(modell.url, "--aufnehmen")
    assert len(dateien := aufnahmen()) == 4
    assert "sk-geheim" not in str(dateien)
    assert "4 passed" in eigener_prozess(modell.url, "-n", "2")
    assert aufnahmen() == dateien


def test_a_miss_and_a_wrong_call_fail_with_their_difference(modell, pytest_lauf):
    Path("test_app.py").write_text(KOPF + SCHLICHT)
    pytest_lauf(modell.url, "--aufnehmen")
    weitere = """
geteilt = pytest.mark.wiedergabe("aufnahmen/test_app/test_a.jsonl")

@geteilt
def test_verschluckt(wiedergabe):
    frage(wiedergabe, model="anders")

@geteilt
def test_falsch(wiedergabe):
    frage(wiedergabe)
    wiedergabe.erwarte('notiere(status="neu")')

@geteilt
def test_je_seit_der_letzten_pruefung(wiedergabe):
    for _ in range(2):
        frage(wiedergabe)
        wiedergabe.erwarte('notiere(status="kunde")')
        wiedergabe.erwarte(verboten="x*", max_zuege=1)

def test_ohne_aufnahme(wiedergabe):
    frage(wiedergabe)

def test_einbettung(wiedergabe):
    httpx2.Client(transport=wiedergabe).post(URL + "/embeddings", json={})

def test_leer(wiedergabe):
    wiedergabe.erwarte("", worte="ok")

def test_ohne_anfrage(wiedergabe):
    wiedergabe.erwarte([])
"""
    Path("test_app.py").write_text(KOPF + SCHLICHT + weitere)
    text = pytest_lauf(modell.url)
    assert "6 failed, 2 passed in" in text
    assert 'model: "m" -> "anders"' in text
    assert 'notiere.status: "neu" -> "kunde"' in text
    assert "run pytest --aufnehmen" in text
    assert "no request has reached the model" in text
    assert "/v1/embeddings is no request for a model's answer" in text
    assert "pass calls, or [] for none" in text
    assert len(modell.eingaenge) == 1


def test_a_recording_is_replaced_only_on_request_and_never_by_an_outage(modell, pytest_lauf):
    Path("test_app.py").write_text(KOPF + SCHLICHT)
    pytest_lauf(modell.url, "--aufnehmen")
    erste, modell.sonst = aufnahmen(), fehler(401, "no key")
    assert "1 passed" in pytest_lauf(modell.url, "--aufnehmen")
    Path("test_app.py").write_text(KOPF + SCHLICHT.replace(" == 200", ""))
    assert "test_a.jsonl was not written: HTTP 401" in pytest_lauf(modell.url, "--neu-aufnehmen")
    assert aufnahmen() == erste
    modell.sonst = Skizze("Neu.")
    assert "1 passed" in pytest_lauf(modell.url, "--neu-aufnehmen")
    (zeile,) = aufnahmen()["test_a.jsonl"].splitlines()
    assert "Neu." in zeile


def test_other_test_runs_import_nothing_more():
    probe = (
        "import sys, pytest; vorher = set(sys.modules); import aufnahme.pytestplugin; "
        "print(*sorted(set(sys.modules) - vorher))"
    )
    neue = subprocess.run([sys.executable, "-c", probe], capture_output=True, text=True).stdout
    assert neue.split() == ["aufnahme", "aufnahme.pytestplugin"]


@pytest.mark.parametrize(
    ("zeilen", "befund"),
    [
        (gespraech(Mit([BUCHE], ["Error"]), LIES, FERTIG) + gespraech(BUCHE, fall="b"), None),
        (gespraech(BUCHE, FERTIG) + gespraech(BUCHE, FERTIG, runde=1), "aufruf_zuviel"),
        (
            gespraech(Skizze("I", am_limit=True)) + gespraech(BUCHE, fall="b", frage="b"),
            "abgeschnitten",
        ),
        (gespraech(Skizze("I", am_limit=True), Nutzer("Weiter"), BUCHE, FERTIG), None),
        (gespraech(Skizze("I", am_limit=True)) + gespraech(BUCHE, runde=1), None),
    ],
)
def test_a_tests_conversations_count_together(zeilen, befund):
    gelesene = [lies_zeile(schreibe(zeile)) for zeile in zeilen]
    meldung = abweichung(gelesene, {"soll_gesamt": [BUCHE]}, lies_regeln("lies", "Error"))
    assert (meldung and meldung.split()[0]) == befund


HALBE = {
    "crash": "raise RuntimeError",
    "skip": "self.skipTest('later')",
    "subtest": "with self.subTest(): raise RuntimeError",
    "skipped subtest": "with self.subTest(): self.skipTest('later')",
    "pytest's subtest": "with self.subtests.test(): raise RuntimeError",
}
UNITTEST = """
import unittest

class Test(unittest.TestCase):
    @pytest.fixture(autouse=True)
    def _mit(self, wiedergabe, subtests):
        self.client, self.subtests = httpx2.Client(transport=wiedergabe), subtests

    def test_a(self):
        self.client.post(URL + "/chat/completions", json=FRAGE)
        %s
"""


@pytest.mark.parametrize("ende", HALBE.values(), ids=HALBE)
def test_half_a_test_replaces_no_recording(ende, pytest_lauf, modell):
    Path("test_app.py").write_text(KOPF + UNITTEST % "with self.subTest(): pass")
    assert "1 passed" in pytest_lauf(modell.url, "--aufnehmen")
    ganz = aufnahmen()
    Path("test_app.py").write_text(KOPF + UNITTEST % ende)
    pytest_lauf(modell.url, "--neu-aufnehmen")
    assert (len(modell.eingaenge), aufnahmen()) == (2, ganz)


ANMELDUNG = """
@pytest.mark.wiedergabe(frei="log*")
@pytest.mark.parametrize("passwort", ["Tr0ub4dor-x9", "[redacted]", "Falsch-1234"], ids=list("abc"))
def test_a(wiedergabe, passwort):
    frage = {"messages": [{"role": "user", "content": "Nimm Tr0ub4dor-x9"}]}
    httpx2.Client(transport=wiedergabe).post(URL + "/chat/completions", json=frage)
    wiedergabe.erwarte(f'login(password="{passwort}")')
"""


def test_a_value_that_no_replay_could_check_fails_while_recording_too(pytest_lauf, modell):
    Path("test_app.py").write_text(KOPF + ANMELDUNG.replace("Nimm Tr0ub4dor-x9", "Denk dir eins"))
    modell.sonst = Skizze(aufrufe=(("login", '{"password": "Tr0ub4dor-x9"}'),))
    for optionen in (("--aufnehmen",), ()):
        assert "2 failed, 1 passed" in pytest_lauf(modell.url, *optionen)


def test_a_free_call_that_a_test_names_is_checked_with_its_credential(pytest_lauf, modell):
    Path("test_app.py").write_text(KOPF + ANMELDUNG)
    modell.sonst = Skizze(aufrufe=(("login", '{"password": "Tr0ub4dor-x9"}'),))
    for optionen in (("--aufnehmen",), ()):
        text = pytest_lauf(modell.url, *optionen, "--tb=line", "-rN")
        assert ("1 failed, 2 passed" in text, '"Falsch-1234" -> "[redacted]"' in text) == (
            True,
            True,
        )
        assert "Tr0ub4dor" not in text + str(list(aufnahmen().values()))
