"""Whatever an agent does and however it is recorded, its tasks come out as its rounds."""

import json
import random
from collections import Counter

import httpx
import pytest

from analyse import lies_lauf
from tests import agenten
from tests.attrappe import Erwiderung

pytestmark = pytest.mark.filterwarnings("ignore:.*read as")


def erzeuge(saat):
    zufall = random.Random(saat)
    fragen = [f"Book boat {zufall.choice('ABCDEFGH')}-{nummer} for me." for nummer in range(6)]
    gestellte, eigene_ids = fragen * zufall.choice([1, 1, 3]), zufall.random() < 0.5
    if zufall.random() < 0.5:
        gestellte.sort()
    aufgaben = [agenten.Aufgabe(zufall, frage, eigene_ids) for frage in gestellte]
    ablaeufe = [aufgabe.ablauf(einzig=len(aufgaben) == len(fragen)) for aufgabe in aufgaben]
    return aufgaben, agenten.verschraenkt(zufall, ablaeufe, zufall.choice([1, 3, 6]))


def _runde(frage, aufrufe, antworten):
    return frage, antworten, *sorted(json.dumps(aufruf, sort_keys=True) for aufruf in aufrufe)


def pruefe(datei, aufgaben):
    runden, antworten = lies_lauf(datei, je="runde"), lies_lauf(datei)
    gelesene = runden.select("frage", "aufrufe", "zuege").rows()
    assert Counter(_runde(frage, json.loads(a), n) for frage, a, n in gelesene) == Counter(
        _runde(aufgabe.frage, aufgabe.aufrufe, aufgabe.antworten) for aufgabe in aufgaben
    )
    assert runden["fall"].n_unique() == len({aufgabe.frage for aufgabe in aufgaben})
    assert set(runden["befund"]) == {"ohne_soll"}
    nebenanfragen = antworten.filter("nebenanfrage")
    assert nebenanfragen.height == sum(aufgabe.nebenanfragen for aufgabe in aufgaben)
    # No call is in no round.
    assert set(nebenanfragen["ist"]) <= {"[]"}
    ohne_runde = nebenanfragen.filter(nebenanfragen["fall"].is_null())["tokens_ein"].sum()
    assert runden["tokens_ein"].sum() + ohne_runde == agenten.TOKENS * antworten.height


@pytest.mark.parametrize("form", agenten.FORMEN)
@pytest.mark.parametrize("saat", range(6))
def test_the_rounds_are_those_that_were_generated(saat, form):
    aufgaben, spannen = erzeuge(saat)
    pruefe(agenten.FORMEN[form]("lauf.jsonl", spannen), aufgaben)


def test_so_they_are_through_the_proxy_and_in_a_copy(dienst, modell, analyse, datei):
    aufgaben, spannen = erzeuge(100)
    antworten = []
    modell.sonst = lambda _: Erwiderung(json.dumps(antworten[-1][1]), antworten[-1][0])
    proxy = dienst("proxy", "--url", modell.url, "-o", "p.jsonl")
    with httpx.Client() as client:
        agenten.sende(client, f"{proxy.url}/v1/chat/completions", spannen, antworten)
    proxy.terminate()
    proxy.wait(20)
    pruefe("p.jsonl", aufgaben)
    assert analyse("bewerte", "p.jsonl", "-o", "kopie.jsonl").code == 0
    pruefe("kopie.jsonl", aufgaben)
    faelle = datei("f.jsonl", [{"frage": aufgaben[0].frage, "stufe": "S1", "verboten": ["buche"]}])
    assert analyse("bewerte", "kopie.jsonl", "--faelle", faelle, "-o", "fest.jsonl").code == 0
    spalten = "fall", "runde", "zug", "unterzug", "nebenanfrage"
    assert lies_lauf("fest.jsonl").select(spalten).equals(lies_lauf("p.jsonl").select(spalten))
