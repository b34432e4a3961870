"""The files that the real tools wrote, against what their mock sent."""

import gzip
import json
import random
import shutil
from pathlib import Path

import pytest

from analyse.laeufe import prozesse
from analyse.laeufe.fremd import konvertierung
from analyse.protokoll.fallkennung import fallkennung
from tests.fremde_logs import ERWARTET, PROBEN
from tests.gespraeche import transkript
from tests.saetze import DATEN, zeilen_von

BEFUNDE = {"ok": "ohne_soll", "kaputt": "formatfehler", "schnitt": "abgeschnitten"}
BEFUNDE["fehler"] = "anfragefehler"
OHNE_INHALT = "otel-ohne-inhalt.jsonl"
MIT_INHALT = [name for name in ERWARTET if name != OHNE_INHALT]
GLEICHE = [name for name in MIT_INHALT if ERWARTET[name]["anzahl"] == 9]


def unter_anderem_namen(name, ziel="lauf.dat"):
    if not (dazu := ERWARTET[name].get("dazu")):
        return shutil.copy(PROBEN / name, ziel)
    Path(ziel).mkdir()
    for nummer, datei in enumerate((dazu, name)):
        shutil.copy(PROBEN / datei, Path(ziel, str(nummer)))
    return ziel


@pytest.mark.parametrize("name", MIT_INHALT)
def test_each_file_gives_what_the_mock_sent(name, antworten, analyse):
    gelesene = antworten(lauf := unter_anderem_namen(name))
    for ist, soll in zip(gelesene, ERWARTET[name]["austausche"], strict=True):
        aufrufe = [
            {n: a[n] for n in ("name", "arguments")} for a in soll["aufrufe"] if a["arguments"]
        ]
        fall = soll["gespraech"] if name == "promptfoo.json" else fallkennung([soll["frage"]])
        assert (ist["fall"], ist["runde"], ist["befund"]) == (fall, 0, BEFUNDE[soll["ende"]])
        assert (ist["ist"], ist["roh_inhalt"] or None) == (aufrufe, soll["text"])
        for feld in ("zug", "frage", "finish_reason", "tokens_ein", "tokens_aus"):
            assert ist[feld] == soll[feld]
        assert (ist["dauer_s"] is None) == name.startswith("vcr")
    ausgang = analyse("bewerte", lauf, "-o", "p")
    assert (ausgang.code, ausgang.err.count("warning")) == (0, 1)
    assert [z.get("status") for z in zeilen_von("p") if z["befund"] == "anfragefehler"] == [500]
    ohne_ort = dict.fromkeys(("tag", "zeile"))
    assert [z | ohne_ort for z in antworten("p")] == [z | ohne_ort for z in gelesene]
    assert "Bearer" not in Path("p").read_text()


@pytest.mark.parametrize("name", GLEICHE)
def test_a_cassette_pairs_with_any_log_of_the_same_conversations(name, analyse):
    laeufe = PROBEN / "vcr.yaml", unter_anderem_namen(name)
    ergebnis = analyse("vergleich", *laeufe, "--schranke", "aufrufe", "--format", "json").json
    (v,) = ergebnis["vergleiche"]
    listen = ("nur_alt", "nur_neu", "andere_aufrufe", "andere_frage", "aenderungen", "neue_aufrufe")
    assert {liste: v[liste] for liste in listen} == {liste: [] for liste in listen}
    assert (ergebnis["schranke"]["bestanden"], v["nach_aufrufen"]) == (True, 6)


@pytest.mark.parametrize("alt", ["vcr.yaml", "otel-openai.jsonl"])
def test_what_two_logs_both_have_is_still_compared(alt, analyse):
    text = (PROBEN / "otel-openai.jsonl").read_text().replace('"intValue":"64"', '"intValue":"99"')
    Path("neu").write_text(text.replace("a train.", "a bus.").replace('seats\\":3', 'seats\\":2'))
    (v,) = analyse("vergleich", PROBEN / alt, "neu", "--format", "json").json["vergleiche"]
    namen = ["max_tokens", "book_seat.description", "find_train.description"]
    assert [a["name"] for a in v["aenderungen"]] == namen
    assert [w["unterschiede"][0]["pfad"] for w in v["andere_aufrufe"]] == ["book_seat.seats"]


@pytest.mark.parametrize("name", [OHNE_INHALT, "otel-alt.spans.jsonl"])
def test_a_trace_without_content_tells_what_it_can_and_passes_no_gate(name, analyse, antworten):
    analyse("bewerte", PROBEN / name, "-o", "p")
    for lauf in (PROBEN / name, "p"):
        (bericht,) = (ausgang := analyse("bericht", lauf, "--format", "json")).json["laeufe"]
        assert bericht["befunde"] == {"ohne_soll": 7, "abgeschnitten": 1, "anfragefehler": 1}
        assert (bericht["dauer_s"]["anzahl"], bericht["hinweise"]) == (8, {"ohne_inhalt": 9})
        assert lauf == "p" or "CAPTURE_MESSAGE_CONTENT" in ausgang.err
        assert [r["ist"] for r in antworten(lauf)].count(None) == 8
        for art in ("fall", "signifikant", "belegt", "aufrufe"):
            assert analyse("vergleich", lauf, lauf, "--schranke", art).code == 1
        assert analyse("vergleich", lauf, lauf, "--max-latenzfaktor", 2).code == 0
        assert "no round is fit" in analyse("faelle", lauf, "-o", "f.yaml").err
        Path("g.yaml").write_text("- {id: ohne-inhalt, soll_gesamt: []}")
        assert not any(r["gelungen"] for r in antworten(lauf, je="runde", faelle="g.yaml"))


def test_cases_from_one_log_judge_another(analyse, bericht):
    analyse("faelle", PROBEN / "otel-pydantic-ai.jsonl", "-o", "f.yaml")
    assert bericht(PROBEN / "mitmproxy.har", "--faelle", "f.yaml")["gelungen"] == 4


def test_times_are_those_of_the_whole_answer(antworten):
    def strom(name):
        letzte = antworten(PROBEN / name)[-1]
        return round(letzte["dauer_s"], 3), letzte["erstes_token_s"] and round(
            letzte["erstes_token_s"], 3
        )

    assert strom("litellm.jsonl") == (0.527, 0.406)
    assert strom("otel-openai.jsonl") == (0.076, 0.065)
    assert strom("openinference.jsonl") == (0.06, 0.058)
    assert antworten(PROBEN / "litellm.jsonl")[0]["erstes_token_s"] is None
    assert antworten(PROBEN / "promptfoo.json")[0]["dauer_s"] == 0.152


def test_order_batching_packing_and_cores_change_nothing(antworten, analyse, monkeypatch):
    zeilen = zeilen_von(PROBEN / "otel-pydantic-ai.jsonl")
    random.Random(0).shuffle(zeilen)
    eine = {"resourceSpans": [teil for zeile in zeilen for teil in zeile["resourceSpans"]]}
    Path("eine").write_bytes(gzip.compress(json.dumps(eine, indent=1).encode("utf-16")))
    Path("viele").write_text("".join(json.dumps(zeile) + "\n" for zeile in zeilen) + "kaputt")
    ohne_ort = dict.fromkeys(("tag", "zeile"))
    erwartet = [z | ohne_ort for z in antworten(PROBEN / "otel-pydantic-ai.jsonl")]
    assert [z | ohne_ort for z in antworten("eine")] == erwartet
    monkeypatch.setattr(prozesse, "PARALLEL_AB", 0)
    monkeypatch.setattr(konvertierung, "_ABSCHNITT", 9000)
    fehler = analyse("bewerte", "viele", "-o", "p", "--kerne", 2).err
    assert f"viele, line {len(zeilen) + 1}: skipped" in fehler
    assert [z | ohne_ort for z in antworten("p")] == erwartet


def test_a_folder_is_one_run(analyse):
    Path("o/tief/.git").mkdir(parents=True)
    for name, ziel in (
        ("vcr.yaml", "o/a"),
        ("litellm.jsonl", "o/tief/b"),
        ("vcr.yaml", "o/tief/.git/c"),
    ):
        shutil.copy(PROBEN / name, ziel)
    Path("o/README.md").write_text("# Logs")
    Path("o/bild.png").write_bytes(bytes(range(256)))
    Path("o/leer.yaml").write_text("interactions: []\nversion: 1\n")
    Path("o/zerrissen.har").write_bytes((PROBEN / "mitmproxy.har").read_bytes()[:9000])
    (lauf,) = (ausgang := analyse("bericht", "o/", "--format", "json")).json["laeufe"]
    zahlen = [lauf[name] for name in ("tag", "faelle", "runden", "zeilen", "uebersprungen")]
    assert zahlen == ["o", 7, 14, 18, 1]
    assert "files that hold no exchange: 3, namely README.md, bild.png, leer.yaml." in ausgang.err
    letzte = len(Path("o/zerrissen.har").read_bytes().splitlines())
    assert f"o/zerrissen.har, line {letzte}: skipped" in ausgang.err


def test_protocols_in_a_folder_are_rounds_of_one_run(analyse):
    shutil.copytree(DATEN / "app", "o")
    (lauf,) = (ausgang := analyse("bericht", "o", "--format", "json")).json["laeufe"]
    # The two recordings ask the same under different system prompts.
    assert (lauf["faelle"], lauf["runden"], lauf["zeilen"]) == (12, 12, 24)
    assert "is one run, though its files have 2 tags" in ausgang.err
    assert "repeats" not in ausgang.err


@pytest.mark.parametrize("log", ["roh.eval", "roh.json"])
def test_an_inspect_log_is_judged_with_all_its_turns(log, antworten, analyse):
    lauf = shutil.copy(DATEN / "inspect" / log, "x")
    runden = {(r["fall"], r["runde"]): r for r in antworten(lauf, je="runde")}
    befunde = {fall: runde["befund"] for (fall, nummer), runde in runden.items() if nummer}
    assert (befunde["richtig"], befunde["falsch"]) == ("gelungen", "falsche_argumente")
    assert (befunde["ausfall"], befunde["ohne_ziel"]) == ("anfragefehler", "gescheitert")
    assert (len(runden), runden["ohne_ziel", 0]["zuege"]) == (16, 2 if log == "roh.eval" else 1)
    assert analyse("vergleich", lauf, DATEN / "inspect" / "ohne_roh.eval").code == 0


@pytest.mark.parametrize("name", [n for n in ERWARTET if not n.endswith("yaml")])
def test_a_value_of_the_wrong_type_never_gives_a_traceback(name, analyse):
    text, zufall = (PROBEN / name).read_text(), random.Random(name)
    for _ in range(12):
        saetze = zeilen_von(PROBEN / name) if name.endswith("jsonl") else [json.loads(text)]
        orte = [(saetze, n) for n in range(len(saetze))]
        for behaelter, stelle in orte:
            if isinstance(wert := behaelter[stelle], dict | list):
                orte += [(wert, s) for s in (wert if isinstance(wert, dict) else range(len(wert)))]
        for behaelter, stelle in zufall.sample(orte, 25):
            behaelter[stelle] = zufall.choice(
                [None, 1e300, -1, "x", "\ud800", [], [[1]], {"a": 1}, True]
            )
        Path("x").write_text("".join(json.dumps(satz) + "\n" for satz in saetze))
        assert analyse("bericht", "x").code in (0, 2)


def test_nothing_is_written_over_a_folders_logs_or_among_them(analyse):
    Path("o").mkdir()
    shutil.copy(PROBEN / "vcr.yaml", "o/a.yaml")
    for befehl, ziel in (("bericht", "o/a.yaml"), ("bewerte", "o/neu.jsonl")):
        assert "lies in the input o" in analyse(befehl, "o", "-o", ziel, "--ueberschreiben").err
    assert analyse("bericht", "o", "-o", "o/b.html").code == 0
    assert Path("o/a.yaml").read_bytes() == (PROBEN / "vcr.yaml").read_bytes()


def test_a_transcript_may_have_another_formats_fields(datei, bericht):
    weitere = [
        {"eval": {"model": "j"}},
        {"results": {"results": []}},
        {"interactions": 1, "version": 1},
    ]
    saetze = [transkript("Ja.", id=str(n), **felder) for n, felder in enumerate(weitere)]
    assert bericht(datei("t", saetze))["faelle"] == 3
