"""promptfoo, batches and LiteLLM, beyond their samples."""

import json
from pathlib import Path

import pytest

from analyse.protokoll.fallkennung import fallkennung
from tests.drahtformate import anthropic, chat
from tests.fremde_logs import FRAGE, PROBEN, RUFT, SCHLUESSEL
from tests.saetze import DATEN, aufruf, zeilen_von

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


def test_promptfoo_gives_the_verdicts_of_the_same_answers_recorded(antworten):
    faelle = DATEN / "fehlerfaelle/promptfoo_faelle.jsonl"
    gelesen, direkt = (
        {r["fall"]: (r["befund"], r["ist"], r["hinweise"]) for r in antworten(lauf, faelle=faelle)}
        for lauf in (faelle.with_name("promptfoo.json"), faelle.with_name("promptfoo_direkt.jsonl"))
    )
    assert gelesen == direkt


BLOCK = json.dumps({"type": "tool_use", "name": "notiere", "input": {"text": "Grüße"}})
GELAUFEN = {"toolCalls": [{"name": "notiere", "input": {"text": "Grüße"}, "output": "ok"}]}
ANGEKUENDIGT = {"finishReason": "tool_calls"}
GEMINI = [{"text": "x", "thought": True}, {"text": "Hm."}]
AUSGABEN = [
    (reihe("Thinking: a\n\nJa."), "Ja.", []),
    (reihe("Thinking: a\n\nb\n\n\n\nJa.\n\nDoch."), "Ja.\n\nDoch.", []),
    (reihe("Thinking: a\n\nJa, gern.\n\nDoch."), None, None),
    (reihe("Thinking: a\n\nThinking: a\n\nJa.\n\nDoch."), "Ja.\n\nDoch.", []),
    (reihe("Thinking: a", anbieter="ollama:chat:m"), "", []),
    (reihe("Thinking: of you"), "Thinking: of you", []),
    (reihe("Thinking: a\n\nb", anbieter="ohne"), "Thinking: a\n\nb", []),
    (reihe("Thinking: a\n\nb", anbieter="anthropic:m"), "Thinking: a\n\nb", []),
    (reihe("Redacted Thinking: Zz==\n\nJa.\n\nThinking: a\n\nb\nSignature: s"), "Ja.\n\n", []),
    (reihe(f"<thinking>\na\n</thinking>\n\nSignature: s\n\n{BLOCK}"), "", GERUFEN),
    (reihe('Hm.\n\nCalled function notiere with arguments: {"text": "Grüße"}'), "Hm.", GERUFEN),
    (
        reihe([*GEMINI, {"functionCall": {"name": "notiere", "args": {"text": "Grüße"}}}]),
        "Hm.",
        GERUFEN,
    ),
    (reihe([{"type": "thinking", "thinking": "x"}, {"type": "text", "text": "Ja."}]), "Ja.", []),
    (reihe([{"text": "eins"}, 2]), '[{"text":"eins"},2]', []),
    (reihe(json.dumps(NATIV), **ANGEKUENDIGT), "", GERUFEN),
    (reihe("MCP Tool Result (notiere): ok", metadata=GELAUFEN, **ANGEKUENDIGT), "", GERUFEN),
    (reihe("Notiert.", metadata=GELAUFEN), "Notiert.", GERUFEN),
    (reihe("a callback's result", **ANGEKUENDIGT), None, None),
    (reihe("Thinking: a\n\n", **ANGEKUENDIGT), None, None),
    (reihe([{"id": "c", "type": "neu", "neu": {}}], **ANGEKUENDIGT), None, None),
]


def test_what_promptfoos_providers_do_to_an_answer_is_undone_or_unknown(datei, antworten, analyse):
    reihen = [r | {"testCase": {"description": str(n)}} for n, (r, *_) in enumerate(AUSGABEN)]
    reihen.append(reihe([*NATIV, {"type": "neu", "wert": "x"}]))
    ohne = {"id": "ohne", "config": {"showThinking": False}}
    lauf = datei("r", ergebnisse(*reihen, providers=[ohne]))
    gelesene = sorted(antworten(lauf), key=lambda r: int(r["fall"]))
    assert [(r["roh_inhalt"], r["ist"]) for r in gelesene] == [fall[1:] for fall in AUSGABEN]
    warnungen = analyse("bericht", lauf).err
    assert all(w in warnungen for w in ("be told from", "did not keep the calls", "unknown part"))


@pytest.mark.parametrize("feld", ["messages", "response"])
def test_what_litellm_cut_is_unknown_and_what_it_passed_through_is_read(
    feld, datei, antworten, analyse
):
    satz = zeilen_von(PROBEN / "litellm.jsonl")[0]
    rest = f"{satz[feld]!s:.20}...truncated by litellm, this logger does not support large content"
    analyse("bewerte", datei("l", [satz | {feld: rest}]), "-o", "p")
    assert zeilen_von("p")[0]["ohne_inhalt"]
    assert antworten(datei("l", [satz | {"call_type": "pass_through_endpoint"}]))[0]["ist"]


def test_each_provider_and_prompt_is_a_run_and_they_pair(datei, analyse):
    spalten = [(a, v) for a in "ab" for v in ("{{f}}", "Bitte: {{f}}")]
    reihen = [reihe(NATIV, n, a, v, frage) for n, (a, v) in enumerate(spalten) for frage in "xy"]
    reihen[-1]["response"]["output"] = "Nein"
    (log,) = ergebnisse(*reversed(reihen))
    log["results"]["prompts"] = [{"raw": vorlage} for _, vorlage in spalten]
    ausgang = analyse("vergleich", datei("r", [log]), "--format", "json")
    namen = [lauf["name"] for lauf in ausgang.json["laeufe"]]
    assert namen == ["a/prompt1", "a/prompt2", "b/prompt1", "b/prompt2"]
    paare = ausgang.json["vergleiche"]
    assert [(a["name"], a["neu"]) for a in paare[0]["aenderungen"]] == [("prompt", "Bitte: {{f}}")]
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
