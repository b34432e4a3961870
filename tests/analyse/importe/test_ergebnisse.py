"""promptfoo, batches and LiteLLM, beyond their samples."""

import json
from pathlib import Path

from analyse.protokoll.fallkennung import fallkennung
from tests.drahtformate import anthropic, chat
from tests.fremde_logs import FRAGE, PROBEN, RUFT, SCHLUESSEL
from tests.saetze import aufruf, zeilen_von

GERUFEN = [aufruf(text="Grüße")]
NATIV = json.loads(chat(RUFT))["choices"][0]["message"]["tool_calls"]


def reihe(ausgabe=NATIV, spalte=0, anbieter="a", vorlage="{{f}}", frage="x", name=None, **antwort):
    return {
        "promptIdx": spalte,
        "provider": {"id": anbieter},
        "prompt": {"raw": vorlage.replace("{{f}}", frage), "label": vorlage},
        "vars": {"f": frage},
        "testCase": {"description": name},
        "latencyMs": 5,
        "response": {"output": ausgabe, **antwort},
    }


def ergebnisse(*reihen, **konfiguration):
    return [{"evalId": "e", "config": konfiguration, "results": {"results": list(reihen)}}]


def test_promptfoos_output_has_many_shapes(datei, antworten):
    block = json.dumps({"type": "tool_use", "name": "notiere", "input": {"text": "Grüße"}})
    reihen = [
        reihe({"content": "Hm.", "tool_calls": NATIV}),
        reihe(f"Thinking: x\nSignature: s\n\nHm.\n\n{block}"),
        reihe("anders", raw=json.loads(chat(RUFT))),
        reihe("Worte") | {"error": "an assertion failed", "failureReason": 1},
        reihe({"a": 1}, cached=True),
    ]
    gelesene = antworten(datei("r", ergebnisse(*reihen)))
    assert [(r["roh_inhalt"], r["ist"]) for r in gelesene] == [
        *[("Hm.", GERUFEN)] * 2,
        ("", GERUFEN),
        ("Worte", []),
        ('{"a":1}', []),
    ]
    assert [(r["runde"], r["dauer_s"]) for r in gelesene[3:]] == [(3, 0.005), (4, None)]


def test_each_provider_and_prompt_is_a_run_and_they_pair(datei, analyse):
    spalten = [(a, v) for a in "ab" for v in ("{{f}}", "Bitte: {{f}}")]
    reihen = [reihe(NATIV, n, a, v, frage) for n, (a, v) in enumerate(spalten) for frage in "xy"]
    reihen[-1]["response"]["output"] = "Nein"
    ausgang = analyse("vergleich", datei("r", ergebnisse(*reversed(reihen))), "--format", "json")
    namen = [lauf["name"] for lauf in ausgang.json["laeufe"]]
    assert namen == ["a/prompt1", "a/prompt2", "b/prompt1", "b/prompt2"]
    paare = ausgang.json["vergleiche"]
    assert not any(v["nur_alt"] or v["andere_frage"] for v in paare)
    assert [[w["fall"] for w in v["andere_aufrufe"]] for v in paare] == [[], [], [fallkennung("y")]]


def test_tests_that_share_a_description_stay_apart(datei, antworten, analyse):
    reihen = [reihe(frage=frage, name="n") for frage in "xyx"]
    reihen.append(reihe(None, name="m", error=f"bad key {SCHLUESSEL}"))
    lauf = datei(
        "r", ergebnisse(*reihen, providers=[{"id": "a", "config": {"apiKey": SCHLUESSEL}}])
    )
    gelesene = antworten(lauf)
    assert [r["runde"] for r in gelesene] == [0, 0, 1, 0]
    assert gelesene[3]["fehler"] == "bad key [redacted]"


def test_batch_results_join_their_requests_in_any_order(datei, antworten, analyse):
    Path("o").mkdir()
    anfragen = [{"custom_id": k, "url": "/v1/chat/completions", "body": FRAGE} for k in "abcd"]
    datei("o/ein", [*anfragen, *({"custom_id": k, "params": FRAGE} for k in "efg")])
    fehler = {"type": "error", "error": {"type": "overloaded_error", "message": "Voll"}}
    aus = [
        {"custom_id": "g", "result": {"type": "expired"}},
        {"custom_id": "f", "result": {"type": "errored", "error": fehler}},
        {"custom_id": "e", "result": {"type": "succeeded", "message": json.loads(anthropic(RUFT))}},
        {"custom_id": "c", "response": None, "error": {"code": "batch_expired", "message": "Spät"}},
        {
            "custom_id": "b",
            "response": {"status_code": 400, "body": {"error": {"message": "Nein"}}},
        },
        {
            "custom_id": "a",
            "response": {"status_code": 200, "body": json.loads(chat(RUFT))},
            "error": None,
        },
    ]
    datei("o/aus", aus)
    assert {r["fall"]: r["fehler"] or (r["frage"], r["ist"]) for r in antworten("o")} == {
        **dict.fromkeys("ae", ("Grüße", GERUFEN)),
        "b": "HTTP 400: Nein",
        "c": "Spät (batch_expired)",
        "d": "the batch has no result for this request",
        "f": "the request is errored: Voll (overloaded_error)",
        "g": "the request is expired",
    }
    assert [(r["fall"], r["frage"]) for r in antworten("o/aus")] == [(k, None) for k in "gfecba"]
    assert "put both files into one folder" in analyse("bericht", "o/aus").err
    datei("o/noch", [{"custom_id": "a", "body": {"messages": []}}])
    assert "different requests have this `custom_id`" in analyse("bericht", "o").err


def test_litellm_without_content_from_its_cache_and_with_embeddings(datei, antworten, analyse):
    saetze = zeilen_von(PROBEN / "litellm.jsonl")
    saetze[0] |= {
        "cache_hit": True,
        "model_parameters": {"api_key": SCHLUESSEL, "default_headers": {"a": "kopf"}},
    }
    saetze[2]["response"]["_hidden_params"] = {"additional_headers": {"a": "kopf"}}
    saetze[1]["call_type"] = "aembedding"
    saetze[3]["messages"] = [{"role": "user", "content": "redacted-by-litellm"}]
    saetze[3]["response"]["choices"][0]["message"]["content"] = "redacted-by-litellm"
    reihen = antworten(lauf := datei("l", saetze[:4]))
    assert [(r["befund"], r["dauer_s"] is None, r["ist"] is None) for r in reihen] == [
        ("ohne_soll", True, False),
        ("formatfehler", False, False),
        ("abgeschnitten", False, True),
    ]
    assert "turn_off_message_logging" in analyse("bewerte", lauf, "-o", "p").err
    assert not [rest for rest in (SCHLUESSEL, "kopf") if rest in Path("p").read_text()]
