import json
import os
import socket
from pathlib import Path

import pytest

from tests.attrappe import RICHTIG as GUT
from tests.attrappe import Erwiderung, fehler
from tests.drahtformate import Skizze, chat
from tests.saetze import DATEN, RICHTIG, WERKZEUGE, aufruf, hermes, zeilen_von

KURSFELDER = set(zeilen_von(DATEN / "kursformat.jsonl")[0]) - {"erwartet", "warum"}
SCHLUESSEL = "sk-ganz/geheim+0123456789"


def zeilen():
    return zeilen_von("p.jsonl")


def test_recorded_answers_are_stored_unchanged_and_judged(lauf, modell, bericht):
    echte = [
        z for z in zeilen_von(DATEN / "antworten.jsonl") if z["pfad"].endswith("chat/completions")
    ]
    modell.folge = [Erwiderung(z["antwort"], z["status"]) for z in echte]
    assert lauf(faelle=len(echte)).code == 1
    assert [(z["antwort"], z["status"]) for z in zeilen()] == [
        (z["antwort"], z["status"]) for z in echte
    ]
    assert all(z.keys() >= KURSFELDER for z in zeilen())
    assert bericht("p.jsonl")["neu_beurteilt"] == 0
    assert os.stat("p.jsonl").st_mode & 0o777 == 0o600


def test_the_options_reach_the_request(lauf, modell):
    Path("auftakt").write_text("Übergabe\r\n", encoding="utf-16")
    optionen = (
        "--auftakt auftakt --temperatur 0 --seed 7 --max-completion-tokens 9 --strom --aufwaermen 2"
    )
    optionen += ' --extra top_k=5 --extra stop=["x"] --extra user=ich'
    optionen += " --meta stand=3 --tag t --stufe S1 --runden 2"
    aus = lauf(*optionen.split(), "--kopfzeile", "X-Ort: hier", faelle=3)
    assert (aus.code, "2 of 2 gelungen" in aus.out, len(modell.eingaenge)) == (0, True, 4)
    assert (
        modell.eingaenge[-1].koerper
        == zeilen()[0]["anfrage"]
        == {
            "model": "m",
            "temperature": 0,
            "seed": 7,
            "max_completion_tokens": 9,
            "stream": True,
            "stream_options": {"include_usage": True},
            "top_k": 5,
            "stop": ["x"],
            "user": "ich",
            "messages": [
                {"role": "system", "content": "Übergabe"},
                {"role": "user", "content": "Frage 1"},
            ],
            "tools": WERKZEUGE,
        }
    )
    assert modell.eingaenge[0].kopf["x-ort"] == "hier"
    assert [(z["tag"], z["fall"], z["runde"], z["lauf"]["meta"]) for z in zeilen()] == [
        ("t", "f1", n, {"stand": "3"}) for n in (0, 1)
    ]
    assert 0 < zeilen()[0]["erstes_token_s"] <= zeilen()[0]["dauer_s"]


def test_concurrency_is_bounded(lauf, modell):
    modell.sonst = Erwiderung(chat(GUT), warten=0.1)
    lauf("--parallel", 4, faelle=16)
    assert 1 < modell.hoechstens_zugleich <= 5  # the server counts a moment longer than it answers
    assert len({z["fall"] for z in zeilen()}) == 16


def test_passing_faults_are_retried(lauf, modell, pausen):
    abgerissen = Erwiderung(chat(GUT, True), reisst=True)
    modell.folge = [fehler(429, "x", retry_after=7), fehler(408, "x"), fehler(503, "x"), abgerissen]
    assert lauf("--versuche", 5).code == 0
    assert [(z["befund"], z["versuche"]) for z in zeilen()] == [("gelungen", 5)]
    assert pausen[0] == 7
    assert pausen[1] < pausen[2] < pausen[3]


def test_waiting_is_not_latency(lauf, modell):
    modell.folge = [fehler(429, "x", retry_after=2)]
    lauf()
    assert zeilen()[0]["dauer_s"] < 2


@pytest.mark.parametrize(
    ("erwiderung", "befund", "anfragen"),
    [
        (fehler(500, "Failed to parse input at pos 5"), "formatfehler", 1),
        (fehler(400, "context too long"), "anfragefehler", 1),
        (fehler(500, "kaputt"), "anfragefehler", 4),
        (Erwiderung(chat(GUT), warten=3), "anfragefehler", 1),
    ],
)
def test_lasting_faults_are_results(erwiderung, befund, anfragen, lauf, modell, pausen):
    modell.sonst = erwiderung
    assert lauf("--timeout", 1).code == (befund == "anfragefehler")
    assert ([z["befund"] for z in zeilen()], len(modell.eingaenge)) == ([befund], anfragen)


@pytest.mark.parametrize(
    ("erwiderung", "rat"),
    [
        (fehler(401, "bad key"), "check the key"),
        (fehler(404, "The model `m` does not exist"), "model's name"),
        (fehler(404, "Not Found"), "--url"),
        (Erwiderung('{"error": "Unexpected endpoint or method."}'), "--url"),
        (Erwiderung("<html>Welcome</html>"), "--url"),
        (Erwiderung(status=307, kopf={"location": "/anderswo"}), "--url"),
    ],
)
def test_a_wrong_key_model_or_url_stops_at_once(erwiderung, rat, lauf, modell):
    modell.sonst = erwiderung
    aus = lauf(faelle=5)
    assert (aus.code, rat in aus.err, len(modell.eingaenge), Path("p.jsonl").exists()) == (
        2,
        True,
        1,
        False,
    )


def test_a_server_that_is_not_there_destroys_nothing(lauf):
    Path("p.jsonl").write_text("mine")
    with socket.socket() as stumm:
        stumm.bind(("127.0.0.1", 0))
        aus = lauf("--ueberschreiben", url=f"http://127.0.0.1:{stumm.getsockname()[1]}/v1")
    assert (aus.code, "is running" in aus.err, Path("p.jsonl").read_text()) == (2, True, "mine")


def test_cases_are_checked_before_the_first_request(lauf, modell):
    solls = [
        [RICHTIG],
        [RICHTIG],
        [aufruf("fremd")],
        [aufruf(farbe=1)],
        [aufruf(status={"$regex": "("})],
    ]
    faelle = [{"id": max(n, 1), "frage": "?", "soll": soll} for n, soll in enumerate(solls)]
    faelle += [
        {"id": "x", "soll": []},
        {"id": "y", "frage": "?", "sol": []},
        {"id": "z", "zuege": [{"frage": "?"}, {}]},
    ]
    aus = lauf(faelle=faelle)
    gruende = [
        "duplicate id",
        "unknown tool",
        "unknown argument",
        "$regex",
        "no `frage`",
        "`sol`",
        "--mcp",
    ]
    for nummer, (meldung, grund) in enumerate(
        zip(aus.err.splitlines()[1:], gruende, strict=True), 2
    ):
        assert f"faelle, line {nummer}" in meldung
        assert grund in meldung
    assert (aus.code, modell.eingaenge) == (2, [])


@pytest.mark.parametrize("status", [200, 400, 401])
@pytest.mark.parametrize("weg", ["variable", "query", "userinfo", "header", "body"])
def test_no_key_is_stored_or_printed(weg, status, lauf, modell, monkeypatch):
    kodiert = SCHLUESSEL.replace("/", "%2F").replace("+", "%2B")
    url, optionen = {
        "variable": (None, ["--meta", f"notiz={SCHLUESSEL}"]),
        "query": (f"{modell.url}?api-key={kodiert}", []),
        "userinfo": (modell.url.replace("//", f"//ich:{kodiert}@"), []),
        "header": (None, ["--kopfzeile", f"X-Api-Key: {SCHLUESSEL}"]),
        "body": (None, ["--extra", f"api_key={SCHLUESSEL}"]),
    }[weg]
    if weg == "variable":
        monkeypatch.setenv("OPENAI_API_KEY", SCHLUESSEL)

    def echo(eingang):
        text = f"{SCHLUESSEL} {eingang.pfad} {eingang.kopf}"
        koerper = chat(Skizze(text)) if status == 200 else json.dumps({"error": text})
        return Erwiderung(koerper.replace("/", "\\/"), status)

    modell.sonst = echo
    aus = lauf(*optionen, url=url)
    alles = (
        aus.out
        + aus.err
        + lauf("--help").out
        + (Path("p.jsonl").read_text() if status != 401 else "")
    )
    assert "[redacted]" in alles
    assert "geheim" not in alles
    assert modell.eingaenge[0].kopf.get("authorization", "Bearer geheim").split()[1] not in alles


def test_a_placeholder_key_does_not_corrupt_answers(lauf, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "kunde")
    lauf()
    assert zeilen()[0]["befund"] == "gelungen"


DIALOG = {
    "id": "d",
    "zuege": [
        {"frage": "?", "soll": [RICHTIG, aufruf("suche")], "ergebnisse": ["notiert", {"n": 1}]},
        {"soll": []},
    ],
}


@pytest.mark.parametrize(
    "erste",
    [Skizze(aufrufe=(("suche", ""), *GUT.aufrufe)), Skizze(hermes(aufruf("suche"), RICHTIG))],
)
def test_fixed_results_go_back_to_their_calls(erste, lauf, modell):
    modell.folge = [erste, Skizze("Fertig.")]
    assert "1 of 1 gelungen" in lauf(faelle=[DIALOG]).out
    _, zug, *ergebnisse = modell.eingaenge[1].koerper["messages"]
    assert (
        [e["content"] for e in ergebnisse] == zeilen()[0]["ergebnisse"] == ['{"n": 1}', "notiert"]
    )
    assert [e["tool_call_id"] for e in ergebnisse] == [a["id"] for a in zug["tool_calls"]]


def test_a_dialogue_stops_at_its_first_failed_step(lauf):
    assert lauf(faelle=[DIALOG]).code == 0
    assert [(z["befund"], z["zuege_soll"]) for z in zeilen()] == [("aufruf_fehlt", 2)]


def test_schemas_in_the_prompt(lauf, modell):
    modell.folge = [Skizze(hermes(RICHTIG, aufruf("suche"))), Skizze("Fertig.")]
    lauf("--werkzeuge-im-prompt", faelle=[DIALOG])
    anfrage = modell.eingaenge[1].koerper
    assert "tools" not in anfrage
    assert '"name": "notiere"' in anfrage["messages"][0]["content"]
    assert [n["role"] for n in anfrage["messages"]] == ["system", "user", "assistant", "user"]
    assert [(z["befund"], z["hinweise"], z["werkzeuge"]) for z in zeilen()] == [
        ("gelungen", [], WERKZEUGE)
    ] * 2


def test_keys_are_found_at_any_depth_and_ordinary_values_stay(lauf):
    extra = [
        'quellen=[{"parameters": {"authentication": {"key": "geheim-eins"}}}]',
        "clientSecret=geheim-zwei",
        'metadata={"project_key": "Simhaven"}',
    ]
    lauf(
        *(f"--extra={feld}" for feld in extra),
        "--meta",
        "server=https://u:geheim-drei@127.0.0.1/v1",
    )
    assert ("geheim" in Path("p.jsonl").read_text(), "Simhaven" in Path("p.jsonl").read_text()) == (
        False,
        True,
    )


def test_an_error_that_mentions_a_key_is_one_cases_error(lauf, modell):
    modell.folge = [fehler(400, "cannot process: How do I rotate my API key?")]
    aus = lauf(faelle=2)
    assert (aus.code, len(zeilen()), "cannot process" in aus.err) == (1, 2, True)
