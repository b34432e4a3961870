"""No line is longer than the analyser reads. All sizes are scaled down by 64."""

import httpx
import pytest

import aufnahme
from analyse.laeufe import neubewertung
from analyse.protokoll import entpacken, format
from aufnahme import austausch, beobachtung
from tests.attrappe import RICHTIG as GUT
from tests.drahtformate import Skizze
from tests.saetze import RICHTIG, zeilen_von

MASSSTAB = 64
MIB = 2**20 // MASSSTAB


@pytest.fixture(autouse=True)
def _verkleinert(monkeypatch):
    monkeypatch.setattr(austausch, "MAX_ANTWORT", austausch.MAX_ANTWORT // MASSSTAB)
    for modul in (beobachtung, entpacken, format, neubewertung):
        monkeypatch.setattr(modul, "MAX_ZEILE", modul.MAX_ZEILE // MASSSTAB)


def test_copies_go_before_the_answer_does(lauf, modell, bericht, analyse):
    modell.sonst = Skizze("x" * 36 * MIB, aufrufe=GUT.aufrufe)
    assert lauf().code == 0
    assert bericht("p.jsonl")["befunde"] == {"gelungen": 1}
    assert zeilen_von("p.jsonl")[0].keys() & {"roh_inhalt", "antwort"} == {"antwort"}
    analyse("bewerte", "p.jsonl", "-o", "q.jsonl")
    assert bericht("q.jsonl")["befunde"] == {"gelungen": 1}


def test_an_answer_that_escaping_doubles_names_the_limit(lauf, modell, bericht):
    modell.sonst = Skizze('"' * 17 * MIB)
    aus = lauf()
    assert (aus.code, "limit of 64 MiB" in aus.err) == (1, True)
    assert bericht("p.jsonl")["befunde"] == {"anfragefehler": 1}


def test_tool_results_go_before_the_answer_does(lauf, modell, bericht):
    modell.sonst = Skizze("x" * 33 * MIB, aufrufe=GUT.aufrufe)
    aus = lauf(
        faelle=[{"id": "a", "frage": "?", "soll": [RICHTIG], "ergebnisse": ["y" * 33 * MIB]}]
    )
    assert (aus.code, "limit of 64 MiB" in aus.err) == (1, True)
    assert bericht("p.jsonl")["befunde"] == {"gelungen": 1}


def test_a_huge_request_leaves_a_line_and_the_application_its_answer(modell, bericht):
    client = httpx.Client(transport=aufnahme.transport("p"), timeout=60)
    antwort = client.post(f"{modell.url}/chat/completions", json={"prompt": "x" * 65 * MIB})
    assert (antwort.status_code, bericht("p")["befunde"]) == (200, {"anfragefehler": 1})
    assert "limit of 64 MiB" in zeilen_von("p")[0]["fehler"]
