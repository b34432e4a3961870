"""Replay in the caller's process."""

import asyncio
import socket

import httpx
import httpx2
import pytest

import aufnahme
from tests.drahtformate import Skizze, chat

URL = "http://127.0.0.1:9/v1/chat/completions"


def verlaeufe(kennung, ergebnis="ok"):
    aufruf = {"name": "f", "arguments": '{"id": 1}'}
    return {
        "chat": {
            "messages": [
                {"role": "assistant", "tool_calls": [{"id": kennung, "function": aufruf}]},
                {"role": "tool", "tool_call_id": kennung, "content": ergebnis},
            ]
        },
        "anthropic": {
            "messages": [
                {"role": "assistant", "content": [{"type": "tool_use", "id": kennung}]},
                {"content": [{"type": "tool_result", "tool_use_id": kennung, "content": ergebnis}]},
            ]
        },
        "responses": {
            "input": [
                {"type": "function_call", "id": kennung, "call_id": kennung, **aufruf},
                {"type": "function_call_output", "call_id": kennung, "output": ergebnis},
            ]
        },
        "gemini": {
            "contents": [
                {"role": "model", "parts": [{"functionCall": {"id": kennung, "name": "f"}}]},
                {"parts": [{"functionResponse": {"id": kennung, "response": ergebnis}}]},
            ]
        },
    }


@pytest.fixture
def aufgenommen(datei, monkeypatch):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("a connection"))

    def transport(*anfragen, **optionen):
        zeilen = (
            {"fall": "a", "runde": n, "anfrage": anfrage, "antwort": chat(Skizze(f"Nr. {n}"))}
            for n, anfrage in enumerate(anfragen)
        )
        return aufnahme.wiedergabe(datei("p", zeilen), **optionen)

    return transport


@pytest.mark.parametrize("art", verlaeufe(""))
def test_call_ids_never_decide_but_ids_in_data_do(aufgenommen, art):
    client = httpx.Client(transport=aufgenommen(verlaeufe("alt", {"id": 1})[art]))
    assert client.post(URL, json=verlaeufe("neu", {"id": 1})[art]).status_code == 200
    assert client.post(URL, json=verlaeufe("alt", {"id": 2})[art]).status_code == 404


def test_masks_cover_dates_and_ids_and_a_changed_prompt_shows_its_difference(aufgenommen):
    def anfrage(auftakt, nummer):
        verlauf = verlaeufe("k", f'{{"order": "ord-{nummer}"}}')["chat"]["messages"]
        return {"messages": [{"role": "system", "content": auftakt}, *verlauf]}

    transport = aufgenommen(anfrage("Kurz. 2026-01-01", 1), maskiere=[r"[\d-]{10}", r"ord-\d+"])
    client = httpx2.Client(transport=transport)
    assert client.post(URL, json=anfrage("Kurz. 2027-02-02", 99)).status_code == 200
    fehler = client.post(URL, json=anfrage("Lang. 2027-02-02", 99)).json()["error"]
    assert fehler["unterschiede"] == ['messages[0].content: "Kurz. [masked]" -> "Lang. [masked]"']


@pytest.mark.parametrize("bibliothek", [httpx, httpx2])
def test_sync_and_async_clients_share_the_rounds(aufgenommen, bibliothek):
    transport = aufgenommen(*[{"messages": []}] * 2)

    async def frage():
        async with bibliothek.AsyncClient(transport=transport) as client:
            return await client.post(URL, json={"messages": []})

    with bibliothek.Client(transport=transport) as client:
        assert "Nr. 0" in client.post(URL, json={"messages": []}).text
    assert "Nr. 1" in asyncio.run(frage()).text


def test_a_line_without_a_path_answers_where_its_body_belongs(aufgenommen):
    anfrage = {"messages": [], "tools": [{"name": "f", "input_schema": {}}]}
    client = httpx.Client(transport=aufgenommen(anfrage), base_url="http://127.0.0.1:9/v1")
    pfade = ("/messages", "/chat/completions", "/responses")
    assert [client.post(pfad, json=anfrage).status_code for pfad in pfade] == [200, 200, 404]
