"""`lauf` on Chat Completions, Responses and Anthropic's Messages. The answers are synthetic."""

import json

import pytest

import analyse as api
from tests.attrappe import Erwiderung, fehler
from tests.drahtformate import Skizze, sse
from tests.gespraeche import FERTIG, skizze
from tests.saetze import RICHTIG, WERKZEUGE, aufruf, hermes, werkzeug, zeilen_von
from tests.sdktypen import passt

ALLE = ("chat", "responses", "anthropic")
NEUE = ALLE[1:]
STROM = pytest.mark.parametrize("strom", [(), ("--strom",)], ids=["plain", "streamed"])
DIALOG = {
    "id": "d",
    "zuege": [
        {"frage": "?", "soll": [RICHTIG], "ergebnisse": ["ok"]},
        {"soll": []},
        {"frage": "Danke.", "soll": []},
    ],
}
GESPRAECH = {"id": "g", "frage": "!", "soll_gesamt": [RICHTIG], "ergebnisse": {"*": "ok"}}
ARGUMENTE = '{ "status":"kunde"}'

GEDANKE = {"type": "reasoning", "id": "rs", "summary": [], "encrypted_content": "R0VIRUlN"}
WORTE = {
    "type": "message",
    "id": "m",
    "role": "assistant",
    "status": "completed",
    "phase": "commentary",
    "content": [{"type": "output_text", "text": "Gleich.", "annotations": []}],
}
AUFRUF = {"type": "function_call", "id": "fc", "call_id": "c", "name": "notiere"}
AUFRUF |= {"arguments": ARGUMENTE, "status": "completed"}

ZITAT = {"type": "char_location", "cited_text": "a", "document_index": 0, "document_title": None}
ZITAT |= {"start_char_index": 0, "end_char_index": 1}
BLOECKE = [
    {"type": "thinking", "thinking": "Hm.", "signature": "U0lH"},
    {"type": "redacted_thinking", "data": "R0VIRUlN"},
    {"type": "text", "text": "Gleich.", "citations": [ZITAT]},
    {"type": "tool_use", "id": "c", "name": "notiere", "input": {"status": "kunde"}},
]
BLOECKE[-1]["caller"] = {"type": "direct"}
GESTREAMTE = [
    (
        BLOECKE[0] | {"thinking": "", "signature": ""},
        [{"thinking": "H"}, {"thinking": "m."}, {"signature": "U0lH"}],
    ),
    (BLOECKE[1], []),
    ({"type": "text", "text": ""}, [{"text": "Glei"}, {"citation": ZITAT}, {"text": "ch."}]),
    ({"type": "text", "text": ""}, [{"text": "\n"}]),
    (BLOECKE[3] | {"input": {}}, [{"partial_json": t} for t in ("", '{ "status":', '"kunde"}')]),
]


def response(ausgabe, fertige=None):
    ganz = {"object": "response", "status": "completed", "output": ausgabe}
    if fertige is None:
        return Erwiderung(json.dumps(ganz))
    ereignisse = [{"type": "response.output_item.done", "item": eintrag} for eintrag in fertige]
    return Erwiderung(sse([*ereignisse, {"type": "response.completed", "response": ganz}]))


def nachricht(bloecke, stopp="tool_use"):
    return Erwiderung(json.dumps({"type": "message", "content": bloecke, "stop_reason": stopp}))


def nachrichtenstrom(bloecke, unfertig=None):
    ereignisse = [{"type": "message_start", "message": {"type": "message", "content": []}}]
    for n, (anfang, deltas) in enumerate(bloecke):
        ereignisse.append({"type": "content_block_start", "index": n, "content_block": anfang})
        ereignisse += ({"type": "content_block_delta", "index": n, "delta": d} for d in deltas)
        ereignisse.append({"type": "content_block_stop", "index": n, "incomplete": n == unfertig})
    ende = {"type": "message_delta", "delta": {"stop_reason": "tool_use"}}
    return Erwiderung(sse([*ereignisse, ende]))


def verlauf(eingang):
    return eingang.koerper.get("input") or eingang.koerper["messages"]


@STROM
@pytest.mark.parametrize("art", ALLE)
def test_dialogues_and_conversations_succeed(art, strom, lauf, modell):
    schritte = [RICHTIG, FERTIG, "Gern.", [aufruf("suche"), RICHTIG], FERTIG]
    modell.folge = list(map(skizze, schritte))
    aus = lauf("--schnittstelle", art, "--frei", "suche", *strom, faelle=[DIALOG, GESPRAECH])
    assert (aus.code, "2 of 2 gelungen" in aus.out) == (0, True)
    ende = {"chat": "chat/completions", "responses": "responses", "anthropic": "messages"}[art]
    assert {(e.pfad, e.koerper.get("stream")) for e in modell.eingaenge} == {
        (f"/v1/{ende}", bool(strom) or None)
    }
    runden = api.lies_lauf("p.jsonl", je="runde", frei="suche").select("befund", "zuege")
    assert runden.rows() == [("gelungen", 3), ("gelungen", 2)]


@STROM
def test_a_responses_turn_goes_back_as_it_came(strom, lauf, modell):
    from openai.types.responses.response_create_params import ResponseCreateParams

    zug = [GEDANKE, WORTE, AUFRUF]
    modell.folge = [response(zug, zug if strom else None), response([WORTE]), response([WORTE])]
    optionen = "--max-tokens", 9, "--temperatur", 0, *strom
    lauf("--schnittstelle", "responses", *optionen, faelle=[DIALOG | {"auftakt": "Sei kurz."}])
    letzte = modell.eingaenge[2].koerper
    assert letzte["input"] == [
        {"role": "user", "content": "?"},
        *zug,
        {"type": "function_call_output", "call_id": "c", "output": "ok"},
        WORTE,
        {"role": "user", "content": "Danke."},
    ]
    felder = ("instructions", "store", "max_output_tokens")
    assert list(map(letzte.get, felder)) == ["Sei kurz.", False, 9]
    assert passt(letzte, ResponseCreateParams)
    assert not passt(letzte | {"tools": WERKZEUGE}, ResponseCreateParams)


@pytest.mark.parametrize(
    ("schluss", "fertige"),
    [([], [GEDANKE, AUFRUF]), ([GEDANKE], [GEDANKE, AUFRUF]), ([GEDANKE, AUFRUF], [AUFRUF])],
)
def test_a_stream_that_lists_its_items_only_once_in_full(schluss, fertige, lauf, modell):
    modell.folge, modell.sonst = [response(schluss, fertige)], Skizze(FERTIG)
    lauf("--schnittstelle", "responses", faelle=[GESPRAECH])
    assert verlauf(modell.eingaenge[1])[1:-1] == [GEDANKE, AUFRUF]


@STROM
def test_an_anthropic_turn_goes_back_as_it_came(strom, lauf, modell):
    from anthropic.types.message_create_params import MessageCreateParams

    erste = nachrichtenstrom(GESTREAMTE) if strom else nachricht(BLOECKE)
    modell.folge = [erste, Skizze(FERTIG, "So."), Skizze("Gern.")]
    lauf("--schnittstelle", "anthropic", *strom, faelle=[DIALOG | {"auftakt": "Sei kurz."}])
    letzte = modell.eingaenge[2]
    assert verlauf(letzte)[1:3] == [
        {"role": "assistant", "content": BLOECKE},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c", "content": "ok"}]},
    ]
    assert (letzte.koerper["system"], letzte.koerper["max_tokens"]) == ("Sei kurz.", 4096)
    assert "anthropic-version" in letzte.kopf
    assert passt(letzte.koerper, MessageCreateParams)
    assert not passt(letzte.koerper | {"tools": WERKZEUGE}, MessageCreateParams)


def test_what_a_fallback_cut_off_is_not_sent_back(lauf, modell):
    halb = (BLOECKE[3] | {"id": "halb", "input": {}}, [{"partial_json": '{"st'}])
    strom = nachrichtenstrom([halb, ({"type": "fallback"}, []), GESTREAMTE[-1]], unfertig=0)
    modell.folge, modell.sonst = [strom], Skizze(FERTIG)
    lauf("--schnittstelle", "anthropic", faelle=[GESPRAECH])
    assert verlauf(modell.eingaenge[1])[1]["content"] == [{"type": "fallback"}, BLOECKE[3]]


def test_an_empty_turn_is_not_sent_to_anthropic(lauf, modell):
    modell.folge = [nachricht([{"type": "text", "text": ""}], "end_turn")]
    lauf("--schnittstelle", "anthropic", faelle=[{"zuege": [{"frage": "a"}, {"frage": "b"}]}])
    assert [n["content"] for n in verlauf(modell.eingaenge[1])] == ["a", "b"]


@pytest.mark.parametrize("art", NEUE)
def test_a_call_in_text_goes_back_as_a_native_one(art, lauf, modell):
    modell.folge = [Skizze(hermes(RICHTIG)), Skizze(FERTIG)]
    lauf("--schnittstelle", art, faelle=[GESPRAECH])
    gesendet = json.dumps(verlauf(modell.eingaenge[1]))
    assert ("<tool_call>" in gesendet, gesendet.count("z000a0000")) == (False, 2)
    assert api.lies_lauf("p.jsonl", je="runde")["befund"].to_list() == ["gelungen"]


@pytest.mark.parametrize("art", ALLE)
def test_tools_in_the_prompt_survive_a_repeat(art, lauf, aufnahme, modell, datei, tmp_path):
    modell.folge, modell.sonst = [Skizze(hermes(RICHTIG))], Skizze(FERTIG)
    aus = lauf("--schnittstelle", art, "--werkzeuge-im-prompt", faelle=[GESPRAECH])
    assert "1 of 1 gelungen" in aus.out
    assert verlauf(modell.eingaenge[1])[-1]["content"].startswith("<tool_response>")
    (tmp_path / "auftakt").write_text("Sei kurz.")
    andere = "--werkzeuge", datei("neue", [werkzeug("anderes")])
    for name, optionen in {"notiere": (), "anderes": andere}.items():
        aufnahme(
            "wiederhole",
            "p.jsonl",
            "--url",
            modell.url,
            "-o",
            name,
            "--auftakt",
            "auftakt",
            *optionen,
        )
        koerper = modell.eingaenge[-1].koerper
        system = (
            koerper.get("system")
            or koerper.get("instructions")
            or verlauf(modell.eingaenge[-1])[0]["content"]
        )
        assert (system.startswith("Sei kurz.\n\n# Tools"), name in system) == (True, True)
        assert "tools" not in koerper


def test_a_failed_call_is_flagged_to_anthropic(simhaven, aufnahme, modell, datei):
    modell.folge = list(map(skizze, [aufruf("delete_event", event_id="x"), FERTIG]))
    optionen = "--url", modell.url, "--modell", "m", "--schnittstelle", "anthropic", "-o", "p"
    aufnahme("lauf", datei("f", [{"frage": "?"}]), *simhaven, *optionen)
    assert verlauf(modell.eingaenge[1])[-1]["content"][0]["is_error"] is True


@pytest.mark.parametrize(
    ("art", "ende", "pfad"),
    [
        ("anthropic", "", "/v1/messages"),
        ("anthropic", "/v1/", "/v1/messages"),
        ("anthropic", "/anthropic", "/anthropic/v1/messages"),
        ("responses", "/openai?api-version=1", "/openai/responses?api-version=1"),
        (None, "/v1/messages", "/v1/messages"),
        (None, "/v1/responses/", "/v1/responses"),
    ],
)
def test_base_urls_as_people_give_them(art, ende, pfad, lauf, modell):
    assert lauf(*(("--schnittstelle", art) if art else ()), url=modell.ursprung + ende).code == 0
    assert modell.eingaenge[0].pfad == pfad


def test_a_server_of_another_interface_is_not_blamed_on_the_url_alone(lauf, modell):
    modell.sonst = fehler(404, "Not found")
    assert "speaks Chat Completions (`lauf` has --schnittstelle" in lauf().err


@pytest.mark.parametrize("art", NEUE)
def test_a_seed_that_a_server_would_ignore_is_refused(art, lauf, modell):
    aus = lauf("--schnittstelle", art, "--seed", 1)
    assert (aus.code, "has no `seed`" in aus.err, modell.eingaenge) == (2, True, [])


@pytest.mark.parametrize("art", ALLE)
def test_each_interface_gets_its_own_providers_key(art, lauf, aufnahme, modell, monkeypatch):
    for name in ("OPENAI", "ANTHROPIC"):
        monkeypatch.setenv(f"{name}_API_KEY", f"geheim-von-{name}")
    name = "ANTHROPIC" if art == "anthropic" else "OPENAI"
    ausgaenge = [lauf("--schnittstelle", art)]
    monkeypatch.setenv(f"{name}_BASE_URL", modell.url)
    ausgaenge.append(aufnahme("wiederhole", "p.jsonl", "-o", "q"))
    assert [aus.err.splitlines()[0] for aus in ausgaenge] == [
        f"Asking {modell.url} with the key in {name}_API_KEY."
    ] * 2
    assert [e.kopf["authorization"] for e in modell.eingaenge] == [f"Bearer geheim-von-{name}"] * 2
    assert "geheim-von" not in json.dumps(zeilen_von("p.jsonl") + zeilen_von("q"))


def test_anthropic_does_not_get_the_key_of_openai(lauf, modell, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "geheim-von-openai")
    modell.sonst = fehler(401, "no key")
    assert "ANTHROPIC_API_KEY" in lauf("--schnittstelle", "anthropic").err
    assert "geheim" not in str(modell.eingaenge[0].kopf)


def test_another_interface_is_one_change_and_cannot_be_resumed(lauf, analyse):
    lauf()
    assert "schnittstelle" in lauf("--schnittstelle", "responses", "--fortsetzen").err
    lauf("--schnittstelle", "responses", "-o", "q")
    vergleich = analyse("vergleich", "p.jsonl", "q", "--format", "json").json["vergleiche"][0]
    assert [aenderung["name"] for aenderung in vergleich["aenderungen"]] == ["store", "pfad"]
