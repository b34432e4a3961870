"""Seeded traffic of many rounds of one case at once, on every interface that has calls."""

import json
import random
from collections import defaultdict

import pytest

from analyse.geheimnisse.ersetzung import Geheimnisse
from aufnahme.austausch import Httpanfrage
from aufnahme.beobachtung import Aufnahmekopf
from aufnahme.mitschnitt.mitschnitt import Mitschnitt
from tests import drahtformate
from tests.drahtformate import Skizze

FRAGE = {"role": "user", "content": "Buche."}
WERKZEUG = {"role": "tool", "content": "ok"}
# The path, the field of the history, the model's turn in an answer, and a result.
SCHNITTSTELLEN = {
    "chat": ("/v1/chat/completions", "messages", lambda a: [a["choices"][0]["message"]], WERKZEUG),
    "ollama": ("/api/chat", "messages", lambda a: [a["message"] | {"role": "assistant"}], WERKZEUG),
    "responses": (
        "/v1/responses",
        "input",
        lambda a: [teil for teil in a["output"] if teil["type"] != "message"],
        {"type": "function_call_output", "call_id": "c0", "output": "ok"},
    ),
    "anthropic": (
        "/v1/messages",
        "messages",
        lambda a: [{"role": "assistant", "content": a["content"]}],
        {"role": "user", "content": [{"type": "tool_result", "content": "ok"}]},
    ),
    "gemini": (
        "/v1beta/models/m:generateContent",
        "contents",
        lambda a: [a["candidates"][0]["content"] | {"role": "model"}],
        {"role": "user", "parts": [{"functionResponse": {"response": {"result": "ok"}}}]},
    ),
}


def gespraech(mitschnitt, name, nummern, zufall):
    """Pauses wherever another round may get in. Call ids are the same in all rounds."""
    pfad, feld, modellzug, ergebnis = SCHNITTSTELLEN[name]
    verlauf = [FRAGE]
    for nummer in nummern:
        for versuch, status in enumerate([500] * (zufall.random() < 0.2) + [200]):
            kopf = [("x-stainless-retry-count", str(versuch))]
            laufend = mitschnitt.beginne(
                Httpanfrage("POST", "", pfad, kopf, json.dumps({feld: verlauf}).encode())
            )
            yield
            antwort = getattr(drahtformate, name)(Skizze(aufrufe=(("f", f'{{"n": {nummer}}}'),)))
            laufend.austausch.beginne_antwort(status, "application/json")
            laufend.austausch.nimm(antwort.encode() if status == 200 else b"")
            mitschnitt.beende(laufend)
            yield
        verlauf += [*modellzug(json.loads(antwort)), ergebnis]


@pytest.mark.parametrize("name", SCHNITTSTELLEN)
@pytest.mark.parametrize("seed", range(5))
def test_every_round_keeps_its_own_steps(name, seed):
    zufall, texte = random.Random(seed), []
    mitschnitt = Mitschnitt(
        Aufnahmekopf("t", {}), lambda z: texte.append(z.text), Geheimnisse(), None
    )
    plaene = [zufall.choices(range(3), k=zufall.randint(1, 5)) for _ in range(12)]
    unterwegs = [gespraech(mitschnitt, name, plan, zufall) for plan in plaene]
    while unterwegs:
        if next(dran := zufall.choice(unterwegs), "fertig"):
            unterwegs.remove(dran)
    runden = defaultdict(list)
    for zeile in (zeile for zeile in map(json.loads, texte) if zeile["status"] == 200):
        assert zeile["zug"] == len(runden[zeile["runde"]])
        runden[zeile["runde"]].append(zeile["ist"][0]["arguments"]["n"])
    assert sorted(runden.values()) == sorted(plaene)
