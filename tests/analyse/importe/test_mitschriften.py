"""Cassettes and HAR."""

import base64
import gzip
import json
import zlib
from pathlib import Path

import brotli
import pytest
import yaml
import zstandard

from analyse.laeufe.fremd import saetze
from tests import drahtformate
from tests.drahtformate import Skizze, chat
from tests.fremde_logs import FRAGE, RUFT, SCHLUESSEL, har_eintrag, interaktion
from tests.saetze import DATEN, aufruf, zeilen_von

GERUFEN = [aufruf(text="Grüße")]
PFADE = {
    "chat": "/openai/deployments/d/chat/completions",
    "responses": "/v1/responses",
    "anthropic": "/v1/projects/p/publishers/anthropic/models/m:rawPredict",
    "gemini": "/v1beta/models/m:generateContent",
    "ollama": "/api/chat",
}


def kassette(*interaktionen):
    Path("k").write_text(yaml.dump({"interactions": list(interaktionen), "version": 1}))
    return "k"


@pytest.mark.parametrize("strom", [False, True])
@pytest.mark.parametrize("art", PFADE)
def test_every_interface_is_read_also_with_parsed_bodies(art, strom, antworten):
    roh = interaktion(FRAGE, getattr(drahtformate, art)(RUFT, strom), PFADE[art])
    geparst = json.loads(json.dumps(roh))
    geparst["request"]["parsed_body"] = json.loads(geparst["request"].pop("body"))
    if not strom:
        geparst["response"]["parsed_body"] = json.loads(geparst["response"].pop("body")["string"])
    reihen = antworten(kassette(roh, geparst))
    assert [(r["runde"], r["frage"], r["ist"]) for r in reihen] == [
        (n, "Grüße", GERUFEN) for n in (0, 1)
    ]


@pytest.mark.parametrize(
    ("kodierung", "packe"),
    [
        ("gzip", gzip.compress),
        ("br", brotli.compress),
        ("deflate", zlib.compress),
        ("zstd", zstandard.compress),
        ("br", bytes),
    ],
)
def test_a_body_may_be_compressed_or_only_said_to_be(kodierung, packe, antworten):
    eintrag = interaktion(antwort=packe(chat(RUFT).encode()))
    eintrag["response"]["headers"] = {"Content-Encoding": [kodierung]}
    assert antworten(kassette(eintrag))[0]["ist"] == GERUFEN


def test_other_requests_are_left_out_and_a_damaged_one_is_counted(analyse):
    andere = [
        interaktion({"input": "x", "model": "e"}, "{}", "/v1/embeddings"),
        interaktion(FRAGE, '{"input_tokens": 3}', "/v1/messages/count_tokens"),
        interaktion({"channel": "c"}, '{"ok": true}', "/api/messages"),
    ]
    bombe = interaktion(antwort=gzip.compress(bytes(2**27)))
    lauf = kassette(*andere, {"request": {}}, bombe, interaktion(antwort='{"x": 1}'), interaktion())
    ausgang = analyse("bericht", lauf, "--format", "json")
    assert [ausgang.json["laeufe"][0][feld] for feld in ("zeilen", "uebersprungen")] == [1, 3]
    assert "k, entry 5: skipped: a body cannot be unpacked" in ausgang.err
    assert (
        "read as a vcrpy cassette, holds no exchange" in analyse("bericht", kassette(*andere)).err
    )


def test_an_sdks_retry_replaces_its_attempt(antworten):
    lauf = kassette(interaktion(antwort="", status=429), interaktion(x_stainless_retry_count="1"))
    assert [reihe["befund"] for reihe in antworten(lauf)] == ["ohne_soll"]


def test_steps_of_different_cassettes_never_join(antworten):
    weiter = {"messages": [*FRAGE["messages"], {"role": "assistant"}, {"role": "tool"}]}
    Path("o").mkdir()
    for name, eintrag in (("a", interaktion()), ("b", interaktion(weiter))):
        Path(kassette(eintrag)).rename(f"o/{name}")
    assert [(r["runde"], r["zug"]) for r in antworten("o")] == [(0, 0), (1, 1)]


def test_yaml_runs_nothing_and_is_bounded(analyse, monkeypatch):
    text = Path(kassette(interaktion())).read_text()
    Path("k").write_text(text + "x: !!python/object/apply:os.mkdir [gelaufen]\n")
    assert (analyse("bericht", "k").code, Path("gelaufen").exists()) == (0, False)
    stufen = "".join(f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(30))
    Path("k").write_text(f"{text}a0: &a0 x\n{stufen}")
    assert "aliases expand beyond the limit" in analyse("bericht", "k").err
    Path("k").write_text(text + "x: [")
    assert "not valid YAML" in analyse("bericht", "k").err
    monkeypatch.setattr(saetze, "MAX_TEXTDATEI", 10)
    assert "larger than the limit" in analyse("bericht", "k").err


def test_har_bodies_as_proxies_and_browsers_write_them(datei, antworten):
    strom, typ = chat(RUFT, strom=True), {"mimeType": "text/event-stream"}
    eintraege = [
        har_eintrag(typ | {"text": strom.encode().decode("latin-1")}),
        har_eintrag(typ | {"text": strom}),
        har_eintrag({"text": base64.b64encode(chat(RUFT).encode()).decode(), "encoding": "base64"}),
        har_eintrag({"text": chat(Skizze("Ã¼")), "mimeType": "application/json"}),
        har_eintrag(typ),
        har_eintrag({}, status=0),
    ]
    reihen = antworten(datei("h", [{"log": {"entries": eintraege}}]))
    assert [reihe["ist"] for reihe in reihen] == [*[GERUFEN] * 3, [], None, []]
    assert (reihen[3]["roh_inhalt"], reihen[5]["befund"]) == ("Ã¼", "anfragefehler")
    assert {reihe["dauer_s"] for reihe in reihen} == {None}


def test_a_stream_that_chromium_took_for_windows_1252(antworten):
    orte = [r["ist"][0]["arguments"]["ort"] for r in antworten(DATEN / "fehlerfaelle/browser.har")]
    assert orte == ["Straße 5, Köln"] * 3


def test_only_a_misread_stream_is_mended(datei, antworten):
    paare = {"â\u201a¬ Ã\x81 æ—¥ ðŸ\u02dc€": "€ Á 日 😀", "cÅ“ur": "cœur"}
    paare |= {text: text for text in ("Viel Spaß…", "CAFÉ\u2019s", "„groß“ €", "Ã¼ 日", "Ã¼")}
    stroeme = [chat(Skizze("X"), strom=True).replace("X", text) for text in paare]
    eintraege = [har_eintrag({"mimeType": "text/event-stream", "text": text}) for text in stroeme]
    laenge = {"name": "Content-Length", "value": len(stroeme[-1].encode())}
    eintraege[-1]["response"]["headers"] = [laenge]
    reihen = antworten(datei("h", [{"log": {"entries": eintraege}}]))
    assert [reihe["roh_inhalt"] for reihe in reihen] == list(paare.values())


def test_no_header_or_credential_is_kept(datei, analyse):
    kopf = [("Authorization", f"Bearer {SCHLUESSEL}"), ("User-Agent", "mein-programm")]
    url = "https://ich:passwort-0123456789@modell.example/Zq8x0123456789Hy5/v1/chat/completions?key=url-0123456789"
    echo = json.dumps({"error": {"message": f"{SCHLUESSEL} or url-0123456789 is wrong"}})
    eintraege = [
        har_eintrag({"text": echo}, status=401),
        har_eintrag({"text": chat(Skizze(SCHLUESSEL), strom=True)}, url, kopf=kopf),
    ]
    analyse("bewerte", datei("h", [{"log": {"entries": eintraege}}]), "-o", "p")
    assert [zeile["roh_inhalt"] for zeile in zeilen_von("p")] == ["", "[redacted]"]
    text = Path("p").read_text() + analyse("zeige", "h", "Grüße", "--roh").out
    assert not [rest for rest in ("0123456789", "mein-programm", "modell.example") if rest in text]
