"""The clouds' paths and servers that hold the history: recorded, replayed and sent again."""

import json
import warnings
from pathlib import Path

import anthropic
import httpx
import httpx2
import openai
import pytest
import zstandard

from aufnahme import transport, wiedergabe
from tests import drahtformate as d
from tests.attrappe import RICHTIG as GUT
from tests.attrappe import Erwiderung
from tests.drahtformate import Skizze
from tests.saetze import RICHTIG, satz, zeilen_von

FRAGE = {"messages": [{"role": "user", "content": "Why?"}], "max_tokens": 50}
ORT = "/v1/projects/p/locations/l"
ARN = "arn%3Aaws%3Abedrock%3Aeu%3A1%3Aprofile%2Fm"
AZURE = "/openai/deployments/m/chat/completions"
PFADE = [
    f"{ORT}/publishers/anthropic/models/m:streamRawPredict",
    f"{ORT}/endpoints/1:generateContent",
    "/v1beta/tunedModels/m:generateContent",
    f"/model/{ARN}/invoke",
    "/model/m%3A0/converse",
    "/v2/chat",
    "/v1beta/interactions",
]


@pytest.fixture
def client():
    with httpx.Client(transport=transport(str(Path("p").resolve()))) as geoeffnet:
        yield geoeffnet


@pytest.mark.filterwarnings("ignore:kassette")
def test_every_path_is_recorded_replayed_and_imported(client, modell, analyse):
    anfrage = FRAGE | {"model": "m"}
    antworten = [client.post(modell.ursprung + pfad, json=anfrage).text for pfad in PFADE]
    assert [z["ist"] for z in zeilen_von("p")] == [[RICHTIG]] * len(PFADE)
    eintraege = [
        {
            "request": {"method": "POST", "uri": f"http://x{pfad}", "body": json.dumps(anfrage)},
            "response": {"status_code": 200, "content": antwort},
        }
        for pfad, antwort in zip(
            [*PFADE, "/model/m/converse-stream"], [*antworten, ""], strict=True
        )
    ]
    Path("kassette").write_text(json.dumps({"interactions": eintraege}))
    assert "binary" in analyse("bericht", "kassette").err
    for lauf in ("p", "kassette"):
        abspieler = httpx.Client(transport=wiedergabe(lauf))
        assert [abspieler.post(f"http://x{p}", json=anfrage).text for p in PFADE] == antworten


def test_the_sdks_of_vertex_and_azure(modell, aufnahme):
    gemeinsam = {"http_client": httpx2.Client(transport=transport(str(Path("p").resolve())))}
    vertex = anthropic.AnthropicVertex(
        region="l", project_id="p", access_token="geheim-01234", base_url=modell.url, **gemeinsam
    )
    azure = openai.AzureOpenAI(
        azure_endpoint=modell.ursprung, api_key="geheim-56789", api_version="7", **gemeinsam
    )
    vertex.messages.create(model="m", **FRAGE)
    azure.chat.completions.create(model="m", extra_query={"code": "geheim-13579"}, **FRAGE)
    assert "geheim" not in Path("p").read_text()
    aufnahme("wiederhole", "p", "--url", modell.ursprung, "--modell", "n", "-o", "q")
    assert [(e.pfad, e.koerper.get("model")) for e in modell.eingaenge[2:]] == [
        (f"{ORT}/publishers/anthropic/models/n:rawPredict", None),
        ("/openai/deployments/n/chat/completions?api-version=7", "n"),
    ]


def test_a_replay_tells_deployments_apart(client, modell):
    client.post(modell.ursprung + AZURE, json=FRAGE)
    abspieler = httpx.Client(transport=wiedergabe("p"))
    pfade = AZURE, "/v1/chat/completions", AZURE.replace("/m/", "/n/")
    assert [abspieler.post(f"http://x{p}", json=FRAGE).status_code for p in pfade] == [
        200,
        200,
        404,
    ]


def test_a_signed_request_goes_on_unchanged_and_leaves_no_credential(client, modell):
    kopf = {
        "authorization": "AWS4-HMAC-SHA256 Credential=GEHEIM012345/2027/eu/bedrock/aws4_request, "
        "SignedHeaders=accept-encoding;x-aufnahme-fall, Signature=geheim6789ab",
        "x-amz-security-token": "geheim-0123456789",
        "accept-encoding": "gzip, br",
        "x-aufnahme-fall": "a",
    }
    modell.sonst = Erwiderung('{"message": "GEHEIM012345 geheim6789ab geheim-0123456789"}', 403)
    client.post(f"{modell.ursprung}/model/m/converse", json=FRAGE, headers=kopf)
    assert kopf.items() <= modell.eingaenge[0].kopf.items()
    assert (zeilen_von("p")[0]["status"], "geheim" in Path("p").read_text().lower()) == (403, False)


def test_the_proxy_unpacks_zstd_and_warns_of_a_websocket(dienst, modell):
    proxy = dienst("proxy", "--url", modell.ursprung, "-o", "p")
    gepackt = {"content": zstandard.compress(json.dumps(FRAGE).encode())}
    gepackt["headers"] = {"content-encoding": "zstd"}
    antwort = httpx.post(f"{proxy.url}/api/chat", **gepackt)
    assert zeilen_von("p")[0]["anfrage"] == FRAGE == modell.eingaenge[0].koerper
    abspieler = httpx.Client(transport=wiedergabe("p"))
    assert abspieler.post("http://x/api/chat", **gepackt).text == antwort.text
    httpx.get(f"{proxy.url}/v1/realtime", headers={"connection": "upgrade", "upgrade": "websocket"})
    assert "WebSocket" in proxy.stderr.readline()


@pytest.mark.parametrize(
    ("pfad", "anfrage", "warnung"),
    [
        ("/v1/responses/resp_1", None, "background"),
        ("/model/m/invoke-with-response-stream", FRAGE, "binary"),
        ("/model/m/invoke", {"prompt": "?"}, "form of its own"),
        ("/v1/messages/batches", {}, "batch"),
        ("/geheim-0123456789/ask", FRAGE, "ends in ask"),
        ("/v1/threads/t/messages", {"role": "user", "content": "?"}, None),
        ("/model/m/invoke", {"inputText": "?"}, None),
        (f"{ORT}/publishers/anthropic/models/count-tokens:rawPredict", FRAGE, None),
        ("/crm/interactions", {"customer": 1}, None),
        ("/v1/models", None, None),
    ],
)
def test_what_is_not_recorded_gets_one_warning(pfad, anfrage, warnung, client, modell):
    with warnings.catch_warnings(record=True, action="always") as gewarnt:
        for _ in range(2):
            methode = "GET" if anfrage is None else "POST"
            assert client.request(methode, modell.ursprung + pfad, json=anfrage).status_code == 200
    texte = [str(w.message) for w in gewarnt if "not recorded" in str(w.message)]
    assert [warnung in text and "geheim" not in text for text in texte] == [True] * bool(warnung)
    assert not Path("p").exists() or zeilen_von("p") == []


@pytest.mark.parametrize(
    ("pfad", "basis", "name", "erwartet"),
    [
        (AZURE, "/openai", "n", "/openai/deployments/n/chat/completions?api-version=7"),
        (
            AZURE,
            "/openai/deployments/m?api-version=8",
            "n",
            AZURE.replace("/m/", "/n/") + "?api-version=8",
        ),
        (
            AZURE,
            "/openai/deployments/o",
            "n",
            "/openai/deployments/o/chat/completions?api-version=7",
        ),
        (AZURE, "/v1", "n", "/v1/chat/completions"),
        (PFADE[0], "/v1", "n", f"{ORT}/publishers/anthropic/models/n:streamRawPredict"),
        (
            PFADE[0],
            "/v1/projects/q",
            "n",
            "/v1/projects/q/locations/l/publishers/anthropic/models/n:streamRawPredict",
        ),
        (
            PFADE[1],
            "/v1",
            "publishers/google/models/n",
            f"{ORT}/publishers/google/models/n:generateContent",
        ),
        (PFADE[2], "/v1beta", "models/n", "/v1beta/models/n:generateContent"),
        (PFADE[4], "", "arn:aws:bedrock:eu:1:profile/m", f"/model/{ARN}/converse"),
        (PFADE[5], "/v2", "n", "/v2/chat"),
    ],
)
def test_a_repeat_finds_the_model_below_any_base_url(
    pfad, basis, name, erwartet, aufnahme, modell, datei
):
    abfrage = "api-version=7" if pfad == AZURE else None
    quelle = datei("a", [satz(pfad=pfad, abfrage=abfrage, anfrage=FRAGE)])
    aufnahme("wiederhole", quelle, "--url", modell.ursprung + basis, "--modell", name, "-o", "q")
    assert [eingang.pfad for eingang in modell.eingaenge] == [erwartet]


ERGEBNISSE = {
    "responses": {"type": "function_call_output", "call_id": "c0", "output": "ok"},
    "interactions": {"type": "function_result", "call_id": "c0", "result": "ok"},
    "messages": {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c0"}]},
}
ANSCHLUESSE = [
    ("responses", lambda davor: {"previous_response_id": davor}),
    ("responses", lambda davor: {"conversation": {"id": "alt-"}}),
    ("interactions", lambda davor: {"previous_interaction_id": davor}),
    ("messages", lambda davor: {"thread": davor and {"previous_message_id": davor}}),
]


def nimm_gehaltenen_chat_auf(client, modell, art, anschluss, strom):
    """A question, a result, and a second question."""
    feld, schreibe = ("messages", d.anthropic) if art == "messages" else ("input", getattr(d, art))
    fragen = [
        [{"role": "user", "content": f}] if art == "messages" else f for f in ("Why?", "And?")
    ]
    schritte = [(fragen[0], GUT), ([ERGEBNISSE[art]], Skizze("So.")), (fragen[1], Skizze("No."))]
    for n, (eingabe, skizze) in enumerate(schritte):
        koerper = schreibe(skizze, strom).replace(
            '"object": "response"', '"object": "response", "id": "i"'
        )
        modell.folge = [
            Erwiderung(koerper.replace('"id": "a"', '"id": "i"').replace('"i"', f'"alt-{n}"'))
        ]
        anfrage = {"model": "m", feld: eingabe, **anschluss(f"alt-{n - 1}" if n else None)}
        client.post(f"{modell.url}/{art}", json=anfrage)
    modell.folge, modell.eingaenge = [skizze for _, skizze in schritte], []


@pytest.mark.parametrize("strom", [False, True])
@pytest.mark.parametrize(("art", "anschluss"), ANSCHLUESSE)
def test_a_repeat_writes_out_what_the_old_server_held(
    art, anschluss, strom, client, modell, aufnahme
):
    nimm_gehaltenen_chat_auf(client, modell, art, anschluss, strom)
    assert aufnahme("wiederhole", "p", "--url", modell.url, "-o", "q").code == 0
    letzte = modell.eingaenge[2].koerper
    assert "alt-" not in str(modell.eingaenge)
    stellen = [str(letzte).find(t) for t in ("Why?", "kunde", str(ERGEBNISSE[art]), "So.", "And?")]
    assert 0 < stellen[0] < stellen[1] < stellen[2] < stellen[3] < stellen[4]


def test_such_a_repeat_is_compared_as_the_same_chat(client, modell, aufnahme, analyse, datei):
    nimm_gehaltenen_chat_auf(client, modell, *ANSCHLUESSE[0], False)
    aufnahme("wiederhole", "p", "--url", modell.url, "-o", "q")
    faelle = datei("f.jsonl", [{"id": "c", "frage": ["Why?", "And?"], "soll_gesamt": [RICHTIG]}])
    for optionen in (("--schranke", "aufrufe"), ("--faelle", faelle, "--schranke", "fall")):
        aus = analyse("vergleich", "p", "q", *optionen, "--format", "json")
        assert (aus.code, aus.json["vergleiche"][0]["aenderungen"]) == (0, []), aus.out


def test_a_step_whose_history_is_lost_is_not_sent(client, modell, aufnahme, datei):
    nimm_gehaltenen_chat_auf(client, modell, *ANSCHLUESSE[0], False)
    aus = aufnahme("wiederhole", datei("a", zeilen_von("p")[1:]), "--url", modell.url, "-o", "q")
    assert (aus.code, "line 1: it goes on from an answer" in aus.err) == (2, True)
    assert modell.eingaenge == []
