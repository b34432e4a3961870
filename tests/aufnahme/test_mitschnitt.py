"""The proxy and the transport, with the real SDKs."""

import asyncio
import gzip
import json
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

import anthropic
import httpx
import httpx2
import openai
import pytest

import aufnahme
from aufnahme.mitschnitt.proxy import zielpfad
from tests.attrappe import RICHTIG as GUT
from tests.attrappe import Attrappe, Erwiderung, fehler
from tests.drahtformate import Skizze, chat
from tests.saetze import RICHTIG, satz, zeilen_von

SCHLUESSEL = "sk-geheim-0123456789"
FRAGE = {"model": "m", "max_tokens": 50, "messages": [{"role": "user", "content": "Grüße"}]}
CHAT = "/v1/chat/completions"


def mit_beiden_sdks(url, **client):
    chats = openai.OpenAI(base_url=f"{url}/v1", api_key=SCHLUESSEL, **client).chat.completions
    nachrichten = anthropic.Anthropic(base_url=url, api_key=SCHLUESSEL, **client).messages
    antworten = []
    for schnittstelle in (chats, nachrichten):
        antworten += [schnittstelle.create(**FRAGE), *schnittstelle.create(**FRAGE, stream=True)]
    return [antwort.to_dict() for antwort in antworten]


def warte_auf_zeilen(anzahl):
    for _ in range(400):
        if len(zeilen := zeilen_von("p")) >= anzahl:
            break
        time.sleep(0.025)
    return zeilen


@pytest.fixture
def proxy(dienst, modell):
    return dienst("proxy", "--url", modell.url, "-o", "p").url


@pytest.mark.parametrize("weg", ["proxy", "transport"])
def test_sdks_are_recorded_and_replayed_with_the_server_off(weg, dienst):
    with Attrappe() as modell:
        modell.sonst = Skizze("Grüße 😀", "Hm.", GUT.aufrufe)
        direkt = mit_beiden_sdks(modell.ursprung)
        if weg == "proxy":
            aufgenommen = mit_beiden_sdks(dienst("proxy", "--url", modell.url, "-o", "p").url)
        else:
            client = httpx2.Client(transport=aufnahme.transport("p"))
            aufgenommen = mit_beiden_sdks(modell.ursprung, http_client=client)
        assert modell.eingaenge[-1].kopf["authorization"] == f"Bearer {SCHLUESSEL}"
        assert [e.koerper for e in modell.eingaenge[:4]] == [
            e.koerper for e in modell.eingaenge[4:]
        ]
    zeilen = warte_auf_zeilen(4)
    assert [(z["befund"], z["ist"], z["fehler"], z["runde"]) for z in zeilen] == [
        ("ohne_soll", [RICHTIG], None, n) for n in range(4)
    ]
    assert "geheim" not in Path("p").read_text()
    assert mit_beiden_sdks(dienst("wiedergabe", "p").url) == aufgenommen == direkt


@pytest.mark.parametrize("bibliothek", [httpx, httpx2])
def test_the_transport_is_sync_and_async_and_unpacks_gzip(bibliothek, modell):
    modell.sonst = Erwiderung(chat(GUT), gepackt=True)
    kopf = {"X-Aufnahme-Fall": "gr%C3%BC%C3%9Fe", "X-Aufnahme-Stufe": "S1"}

    async def frage():
        async with bibliothek.AsyncClient(transport=aufnahme.transport("p", tag="t")) as client:
            return await client.post(modell.ursprung + CHAT, json=FRAGE, headers=kopf)

    with bibliothek.Client(transport=aufnahme.transport("p", tag="t")) as client:
        assert client.get(f"{modell.url}/models").status_code == 200
        assert (
            client.post(modell.ursprung + CHAT, json=FRAGE, headers=kopf).text
            == asyncio.run(frage()).text
            == chat(GUT)
        )
    assert [
        (z["tag"], z["fall"], z["stufe"], z["runde"], z["antwort"]) for z in zeilen_von("p")
    ] == [("t", "grüße", "S1", n, chat(GUT)) for n in (0, 1)]
    assert not [name for name in modell.eingaenge[0].kopf if "aufnahme" in name]


def test_the_transport_records_a_failure_and_passes_it_on(modell):
    modell.sonst = Erwiderung(chat(GUT), reisst=True)
    with pytest.raises(httpx.RemoteProtocolError):
        httpx.Client(transport=aufnahme.transport("p")).post(modell.ursprung + CHAT, json=FRAGE)
    assert [(z["befund"], z["fehler"][:19]) for z in zeilen_von("p")] == [
        ("anfragefehler", "RemoteProtocolError")
    ]


def test_headers_gzip_and_upstream_errors(proxy, modell):
    modell.folge = [
        Erwiderung(chat(GUT), gepackt=True),
        fehler(429, f"slow down, {SCHLUESSEL}", retry_after=3),
    ]
    kopf = {"X-Aufnahme-Fall": "a", "X-Aufnahme-Runde": "7", "X-Eigen": "ja"}
    assert httpx.post(proxy + CHAT, json=FRAGE, headers=kopf).text == chat(GUT)
    absage = httpx.post(f"{proxy}{CHAT}?key={SCHLUESSEL}", json=FRAGE)
    assert (absage.status_code, absage.headers["retry-after"]) == (429, "3")
    assert [name for name in modell.eingaenge[0].kopf if name.startswith("x-")] == ["x-eigen"]
    erste, zweite = zeilen_von("p")
    assert (erste["fall"], erste["runde"], erste["antwort"], zweite["status"]) == (
        "a",
        7,
        chat(GUT),
        429,
    )
    assert "geheim" not in Path("p").read_text()


def test_an_sdks_retry_replaces_the_failed_attempt(proxy, modell, bericht):
    modell.folge = [fehler(503, "x", retry_after_ms=1)]
    openai.OpenAI(base_url=f"{proxy}/v1", api_key="x").chat.completions.create(**FRAGE)
    assert ([z["versuche"] for z in zeilen_von("p")], bericht("p")["befunde"]) == (
        [1, 2],
        {"ohne_soll": 1},
    )


def test_a_stream_passes_as_it_arrives_and_a_hang_up_leaves_its_line(proxy, modell):
    modell.sonst = Erwiderung(chat(GUT, True), halt=(halt := threading.Event()))
    with httpx.stream("POST", proxy + CHAT, json=FRAGE) as antwort:
        assert next(antwort.iter_lines()).startswith("data:")
    (zeile,) = warte_auf_zeilen(1)
    halt.set()
    assert (zeile["befund"], "hung up" in zeile["fehler"], zeile["antwort"][:5]) == (
        "anfragefehler",
        True,
        "data:",
    )


def test_a_broken_upstream_is_broken_for_the_client_too(proxy, modell):
    modell.sonst = Erwiderung(chat(GUT, True), reisst=True)
    with pytest.raises(httpx.TransportError):
        httpx.post(proxy + CHAT, json=FRAGE)
    assert zeilen_von("p")[0]["befund"] == "anfragefehler"


def test_a_conversation_pairs_up_across_runs(dienst, modell, analyse, datei, bericht):
    for name, status in (("alt", "neu"), ("neu", "kunde")):
        modell.sonst = Skizze(aufrufe=(("notiere", f'{{"status": "{status}"}}'),))
        nachrichten = [{"role": "system", "content": name}, *FRAGE["messages"]]
        url = dienst("proxy", "--url", modell.url, "-o", name).url
        httpx.post(url + CHAT, json={"model": name, "messages": nachrichten})
    text = analyse("vergleich", "alt", "neu").out
    assert ("Other calls (1)" in text, 'status: "neu" -> "kunde"' in text) == (
        True,
        True,
    )
    faelle = datei("f", [{"id": "x", "frage": "Grüße", "soll": [RICHTIG]}])
    assert [bericht(name, "--faelle", faelle)["quote"] for name in ("alt", "neu")] == [0, 1]


def test_two_thousand_requests_at_64_in_parallel(proxy, bericht):
    def sende(leitung, nummer):
        koerper = json.dumps(FRAGE | {"stream": nummer % 5 == 0})
        leitung.request("POST", CHAT, koerper, {"content-type": "application/json"})
        antwort = leitung.getresponse()
        return antwort.read() and antwort.status

    def frage(nummer):
        # httpx would take as long to ask as the proxy does to answer.
        with closing(HTTPConnection(proxy.removeprefix("http://"), timeout=60)) as leitung:
            return [sende(leitung, n) for n in range(nummer, 2000, 64)]

    with ThreadPoolExecutor(64) as pool:
        assert [status for liste in pool.map(frage, range(64)) for status in liste] == [200] * 2000
    assert sorted(z["runde"] for z in zeilen_von("p")) == list(range(2000))
    assert bericht("p")["befunde"] == {"ohne_soll": 2000}


@pytest.mark.parametrize(
    ("pfad", "basis", "ziel"),
    [
        (CHAT, "/v1", CHAT),
        ("/chat/completions", "/v1", CHAT),
        (CHAT, "/api/v1", f"/api{CHAT}"),
        ("/api/chat", "", "/api/chat"),
        ("/v1/messages", "/anthropic", "/anthropic/v1/messages"),
    ],
)
def test_paths_stay_below_the_base_url(pfad, basis, ziel):
    assert zielpfad(pfad, basis) == ziel


def test_a_step_joins_the_attempt_that_it_continues(modell):
    weiter = [*FRAGE["messages"], {"role": "assistant"}, {"role": "tool", "content": "ok"}]
    with httpx.Client(transport=aufnahme.transport("p")) as client:
        for nachrichten in (FRAGE["messages"], FRAGE["messages"], weiter):
            client.post(modell.ursprung + CHAT, json={"messages": nachrichten})
    assert [(z["runde"], z["zug"]) for z in zeilen_von("p")] == [(0, 0), (1, 0), (1, 1)]


def test_a_new_process_mends_a_torn_end_and_keeps_an_abandoned_stream(modell):
    skript = f"""
import aufnahme, httpx
client, url = httpx.Client(transport=aufnahme.transport("p.gz")), "{modell.ursprung + CHAT}"
client.post(url, json={{}})
offen = client.send(client.build_request("POST", url, json={{}}), stream=True)
"""
    subprocess.run([sys.executable, "-c", skript], check=True)
    Path("p.gz").write_bytes(Path("p.gz").read_bytes()[:-50])
    subprocess.run([sys.executable, "-c", skript], check=True)
    befunde = [
        json.loads(z)["befund"] for z in gzip.decompress(Path("p.gz").read_bytes()).splitlines()
    ]
    assert befunde == ["ohne_soll", "ohne_soll", "anfragefehler"]


def test_the_proxy_empties_the_file_once_it_listens(aufnahme, analyse, dienst, modell, datei):
    gestern = Path(datei("p", [satz()])).read_text()
    befehl = ["proxy", "--url", modell.url, "-o", "p", "--ueberschreiben"]
    assert aufnahme(*befehl, "--port", modell.server_port).code == 2
    assert Path("p").read_text() == gestern
    prozess = dienst(*befehl)
    assert Path("p").read_text() == ""
    assert httpx.get(f"{prozess.url}/v1/models").status_code == 200
    prozess.terminate()
    assert prozess.wait() == 0
    aus = analyse("vergleich", datei("alt", [satz()]), "p", "--schranke", "fall")
    assert (aus.code, "empty" in aus.err) == (2, True)


def test_a_step_joins_the_round_whose_call_it_repeats(modell):
    modell.folge = [GUT, Skizze("Nein."), fehler(429, "x")]
    frage = [{"role": "user", "content": "?"}]
    with httpx.Client(transport=aufnahme.transport("p"), base_url=modell.url) as client:
        erste, _ = (client.post("/chat/completions", json={"messages": frage}) for _ in range(2))
        weiter = [*frage, erste.json()["choices"][0]["message"], {"role": "tool", "content": "ok"}]
        for _ in range(2):
            client.post("/chat/completions", json={"messages": weiter})
    assert [(z["runde"], z["zug"]) for z in zeilen_von("p")] == [(0, 0), (1, 0), (0, 1), (0, 1)]
