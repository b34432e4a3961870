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


TEXTE = ["Book boat 1.", "Please put the boat on Sunday morning", "hi", "订船", ""]


def _wirre_anfrage(zufall, bisher):
    """Afresh, the same again, or going on from an earlier exchange with any part of it lost."""
    if not bisher or zufall.random() < 0.3:
        return [agenten.nutzer(zufall.choice(TEXTE[:-1]))]
    davor = zufall.choice(bisher[-4:])
    verlauf = davor.anfrage["messages"][1:]
    if isinstance(davor.antwort, int) or zufall.random() < 0.2:
        return verlauf
    gerufene = davor.antwort.get("tool_calls", ())
    neue = [agenten.ergebnis(aufruf["id"], zufall.choice(TEXTE)) for aufruf in gerufene]
    neue += [agenten.nutzer(zufall.choice(TEXTE[:-1]))] * (not neue or zufall.random() < 0.25)
    return [*verlauf, davor.antwort, *neue][zufall.choice([0, 0, 0, 1, -1]) :]


def wirrer_verkehr(zufall):
    spannen, mit_fall, mit_runde = [], zufall.choice([0, 0.3, 1]), zufall.choice([0, 0.5, 1])
    for nummer in range(zufall.randrange(4, 20)):
        angebot = zufall.choice(["", *["lies transfer_to_x"] * 3])
        name = zufall.choice(["lies", "transfer_to_x"])
        argumente = zufall.choice(['{"a":', *[{"t": zufall.choice(TEXTE), "n": nummer}] * 5])
        aufruf = agenten.ruft((zufall.choice(["c0", f"call_{nummer:012}"]), name, argumente))
        antwort = zufall.choice([500, *[agenten.worte(zufall.choice(TEXTE)), aufruf] * 3])
        kopf = {"fall": zufall.choice("ab")} if zufall.random() < mit_fall else {}
        kopf |= {"runde": zufall.randrange(2)} if zufall.random() < mit_runde else {}
        koerper = agenten.anfrage(zufall.choice("AAB"), _wirre_anfrage(zufall, spannen), angebot)
        spannen.append(agenten.austausch(koerper, antwort, **kopf))
    return agenten.nacheinander(*spannen)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("saat", [*range(30), 924, 1275])
def test_no_answer_of_chaotic_traffic_is_lost_and_no_call_is_in_no_round(saat, datei):
    spannen = wirrer_verkehr(zufall := random.Random(saat))
    lauf = zufall.choice(list(agenten.FORMEN.values()))("lauf.jsonl", spannen)
    faelle = datei("f.jsonl", [{"frage": TEXTE[:2], "verboten": ["lies"]}]) if saat % 2 else None
    antworten = lies_lauf(lauf, faelle=faelle)
    beantwortete = [spanne.antwort for spanne in spannen if isinstance(spanne.antwort, dict)]
    assert (antworten["befund"] != "anfragefehler").sum() == len(beantwortete)
    assert set(antworten.filter("nebenanfrage")["ist"]) <= {"[]"}
    in_runden = lies_lauf(lauf, faelle=faelle, je="runde")["zuege"].sum()
    nebenbei = (antworten.filter("nebenanfrage")["befund"] != "anfragefehler").sum()
    assert in_runden + nebenbei == len(beantwortete)
