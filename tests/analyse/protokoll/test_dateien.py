"""Files as people save them, damaged files, and the limits."""

import gzip
import json
import random
import subprocess
import sys
import unicodedata
from pathlib import Path

import pytest
import yaml
import zstandard

from analyse.erwartung.falldatei import lies_faelle
from analyse.protokoll import entpacken
from analyse.protokoll.werkzeuge import lies_werkzeuge
from tests.saetze import DATEN, RICHTIG, WERKZEUGE, aufruf, hermes, satz, zeilen_von


def _zeilen(saetze, **optionen):
    return "".join(json.dumps(s, ensure_ascii=False, **optionen) + "\n" for s in saetze)


FORMEN = {
    "bom": lambda s: _zeilen(s).encode("utf-8-sig"),
    "bom on every line": lambda s: b"".join(_zeilen([z]).encode("utf-8-sig") for z in s),
    "crlf": lambda s: _zeilen(s).replace("\n", "\r\n").encode(),
    "cr": lambda s: _zeilen(s).replace("\n", "\r").encode(),
    "utf-16": lambda s: _zeilen(s).replace("\n", "\r\n").encode("utf-16"),
    "utf-16 without bom": lambda s: _zeilen(s).encode("utf-16-be"),
    "cp1252": lambda s: _zeilen(s).encode("cp1252"),
    "blank lines": lambda s: ("\n" + _zeilen(s).replace("\n", "\n \n")).encode(),
    "no last newline": lambda s: _zeilen(s).strip().encode(),
    "list": lambda s: json.dumps(s, ensure_ascii=False).encode(),
    "pretty list": lambda s: json.dumps(s, indent=2, ensure_ascii=False).encode("cp1252"),
    "pretty objects": lambda s: _zeilen(s, indent=4).encode("utf-16"),
    "gzip": lambda s: gzip.compress(_zeilen(s).encode()),
    "zstd frames": lambda s: b"".join(zstandard.compress(_zeilen([z]).encode()) for z in s),
    "upper keys": lambda s: _zeilen([{n.upper(): w for n, w in z.items()} for z in s]).encode(),
}


@pytest.mark.filterwarnings("ignore:.*Windows-1252")
@pytest.mark.parametrize("form", FORMEN)
def test_every_saved_form_gives_the_same_result(form, bericht, datei):
    protokoll = zeilen_von(DATEN / "neu.jsonl")
    faelle = [
        {"id": "ä", "frage": "Übergabe?", "soll": [aufruf(status="ü")]},
        {"id": 2, "soll": []},
    ]
    werkzeuge = [*WERKZEUGE, {"name": "größe"}]
    ergebnisse = []
    for speichere in (lambda s: _zeilen(s).encode(), FORMEN[form]):
        for name, saetze in (("p", protokoll), ("f", faelle), ("w", werkzeuge)):
            Path(name).write_bytes(speichere(saetze))
        ergebnisse.append((bericht("p"), lies_faelle("f"), lies_werkzeuge("w").in_chatform()))
    assert ergebnisse[0] == ergebnisse[1]
    assert ergebnisse[0][0]["gelungen"] == 8


@pytest.mark.parametrize("text", ["«Café»…", "Übergabe", "5 € für „gut“", "äöü ÄÖÜ ß"])
def test_windows_1252_is_read_and_named(text, analyse):
    saetze = [*(satz(n, x="y" * 1000) for n in range(100)), satz(roh_inhalt=hermes(aufruf(x=text)))]
    Path("p").write_bytes(_zeilen([*saetze[:-1], saetze[-1] | {"stufe": text}]).encode("cp1252"))
    Path("f").write_bytes(_zeilen([{"id": "a", "soll": [aufruf(x=text)]}]).encode("cp1252"))
    aus = analyse("bericht", "p", "--faelle", "f", "--format", "json")
    assert aus.json["laeufe"][0]["stufen"][text]["gelungen"] == 1
    assert [f"warning: {name}: is not UTF-8" in aus.err for name in "pf"] == [True, True]


def test_valid_utf8_is_never_read_as_anything_else():
    zufall = random.Random(1)
    for _ in range(300):
        frage = "".join(zufall.choices("äöüéМова中文😀→✓§±¤©°¶÷Ã¼ab ", k=zufall.randint(1, 12)))
        Path("f").write_bytes(_zeilen([{"id": 1, "frage": frage}]).encode())
        assert lies_faelle("f")[0].zuege[0].frage == frage


def test_windows_1252_that_once_looks_like_utf8(bericht):
    Path("p").write_bytes(_zeilen([satz(t, stufe=t) for t in ("ß…", "ä", "ö")]).encode("cp1252"))
    assert set(bericht("p")["stufen"]) == {"ß…", "ä", "ö"}


def test_utf16_that_is_torn_within_a_character(bericht):
    Path("p").write_bytes(_zeilen([satz(fall) for fall in "abc"]).encode("utf-16")[:-31])
    assert (bericht("p")["zeilen"], bericht("p")["uebersprungen"]) == (2, 1)


def test_nan_is_an_empty_cell_in_any_field(bericht, datei):
    leere = ("werkzeuge", "anfrage", "lauf", "ergebnisse", "bewertung", "stufe", "ist")
    assert bericht(datei("p", [satz(**dict.fromkeys(leere, float("nan")))]))["gelungen"] == 1


@pytest.mark.parametrize("stelle", [0, 1])
@pytest.mark.parametrize("text", ["Мова", "Übergabe"])
def test_a_stray_byte_costs_only_its_line(text, stelle, analyse):
    zeilen = [_zeilen([satz(n, stufe=text)]).encode() for n in range(3)]
    zeilen[stelle] = zeilen[stelle].replace(b"stop", b"st\xf6p")
    Path("p").write_bytes(b"".join(zeilen))
    aus = analyse("bericht", "p", "--format", "json")
    (lauf,) = aus.json["laeufe"]
    assert (list(lauf["stufen"]), lauf["zeilen"]) == ([text], 2)
    assert f"line {stelle + 1}: skipped" in aus.err


@pytest.mark.parametrize(
    "feld", [{"dauer_s": "n/a"}, {"dauer_s": "1,234"}, {"dauer_s": -1}, {"tokens_aus": []}], ids=str
)
def test_an_unreadable_side_figure_costs_only_itself(feld, analyse, datei):
    aus = analyse("bericht", datei("p", [satz("a"), satz("b", "-", **feld)]), "--format", "json")
    (lauf,) = aus.json["laeufe"]
    assert (lauf["quote"], lauf["dauer_s"]["anzahl"]) == (0.5, 2 - ("dauer_s" in feld))
    assert f"p, line 2: `{next(iter(feld))}`" in aus.err


def test_standard_input():
    befehl = [sys.executable, "-m", "analyse", "bericht", "-", "--format", "json"]
    aus = subprocess.run(
        befehl, input=gzip.compress((DATEN / "alt.jsonl").read_bytes()), capture_output=True
    )
    assert json.loads(aus.stdout)["laeufe"][0]["zeilen"] == 24


def test_tool_lists_in_every_shape(datei):
    funktionen = [w["function"] for w in WERKZEUGE]

    def mit(feld):
        return [
            {"name": f["name"], "description": f["name"], feld: f["parameters"]} for f in funktionen
        ]

    for form in (
        mit("input_schema"),
        {"tools": mit("inputSchema")},
        {"result": {"tools": mit("inputSchema")}},
        [{"functionDeclarations": funktionen}],
    ):
        assert lies_werkzeuge(datei("w.json", [form])).in_chatform() == WERKZEUGE
        Path("w.yaml").write_text(yaml.safe_dump(form))
        assert lies_werkzeuge("w.yaml").in_chatform() == WERKZEUGE


def test_values_written_as_text(bericht, datei):
    saetze = [
        satz(
            7, dauer_s="6,42", runde="1", stufe=3.0, reihenfolge="FALSE", soll=json.dumps([RICHTIG])
        ),
        satz("b", "/", dauer_s=float("nan"), finish_reason="Length", stufe=3),
    ]
    lauf = bericht(datei("p", saetze))
    assert (lauf["befunde"], lauf["dauer_s"]["max"]) == ({"abgeschnitten": 1, "gelungen": 1}, 6.42)
    assert list(lauf["stufen"]) == ["3"]


@pytest.mark.parametrize("format", ["text", "json", "markdown"])
def test_lone_surrogates_pass_through_every_command(format, analyse, datei):
    kaputt = "\ud83d"
    anfrage = {
        "messages": [{"role": "user", "content": kaputt}],
        "tools": WERKZEUGE,
        "x": float("nan"),
    }
    text = hermes(aufruf(kaputt, **{kaputt: kaputt})) + kaputt
    datei("a", [satz("a", stufe=kaputt, tag=kaputt, anfrage=anfrage), satz(kaputt, tag=kaputt)])
    datei("b", [satz("a", roh_inhalt=text, anfrage=anfrage, fremd=float("inf")), satz(kaputt, "-")])
    for befehl in (
        ["bericht", "b"],
        ["vergleich", "a", "b"],
        ["zeige", "b", "a"],
        ["bewerte", "b", "-o", "c"],
    ):
        assert analyse(*befehl, "--format", format).code == 0
    assert (zeilen_von("c")[0]["roh_inhalt"], zeilen_von("c")[0]["fremd"]) == (text, float("inf"))
    assert (
        analyse("export", "b", "-o", "b.csv").code
        == analyse("vergleich", "a", "b", "-o", "v.html").code
        == 0
    )


def _tief(n):
    return json.loads("[" * n + "]" * n)


@pytest.mark.parametrize(
    ("zeile", "grund"),
    [
        (b'{"fall": "b", "roh_in', "not valid JSON"),
        (b"[1]", "expected a JSON object"),
        (b'{"roh_inhalt": "x"}', "no `fall`"),
        (b'{"fall": "b"}', "no trace of an answer"),
        ('{"fall": "Grüße", "roh_inhalt": "'.encode() + b'\xff"}', "file's encoding"),
        ('{"fall": "Мова", "roh_inhalt": "'.encode() + b'\xff"}', "file's encoding"),
        (satz(runde="1,234"), "ambiguous"),
        (satz(runde=1.5), "whole number"),
        (satz(reihenfolge="vielleicht"), "true or false"),
        (satz(SOLL=[]), "twice"),
        (satz(soll=[aufruf(x={"$tetx": "a"})]), "not a matcher"),
        (satz(antwort='{"was": 1}'), "no known shape"),
        (satz(soll=[aufruf(x=_tief(101))]), "limit of 100"),
        (satz(roh_inhalt=hermes(aufruf(x=_tief(101)))), "limit of 100"),
        (satz(roh_inhalt=f"[f(x={_tief(101)})]"), "limit of 100"),
        (b'{"fall": "b", "x": ' + b"[" * 1_000_000 + b"]" * 1_000_000 + b"}", "limit of 100"),
        (satz(roh_inhalt=hermes(RICHTIG) * 2001), "limit of 2000"),
    ],
    ids=lambda wert: wert if isinstance(wert, str) else "",
)
def test_a_bad_line_is_skipped_named_counted_and_kept(zeile, grund, analyse):
    roh = zeile if isinstance(zeile, bytes) else json.dumps(zeile).encode()
    Path("p.jsonl").write_bytes(json.dumps(satz("gut")).encode() + b"\n\n" + roh)
    aus = analyse("bericht", "p.jsonl", "--format", "json")
    assert (aus.code, aus.json["laeufe"][0]["zeilen"], aus.json["laeufe"][0]["uebersprungen"]) == (
        0,
        1,
        1,
    )
    assert "p.jsonl, line 3" in aus.err
    assert grund in aus.err
    analyse("bewerte", "p.jsonl", "-o", "q.jsonl")
    assert Path("q.jsonl").read_bytes().endswith(roh + b"\n")


def test_a_request_parameter_too_deep_to_diff_is_compared_as_text(analyse, datei):
    alt = datei("alt", [satz(anfrage={"seed": 1, "x": []})])
    neu = datei("neu", [satz(anfrage={"seed": 2, "x": _tief(150)})])
    [vergleich] = analyse("vergleich", alt, neu, "--format", "json").json["vergleiche"]
    danach = {aenderung["name"]: aenderung["neu"] for aenderung in vergleich["aenderungen"]}
    assert (danach["seed"], json.loads(danach["x"])) == (2, _tief(150))
    assert analyse("zeige", neu, "a").code == 0


def test_a_case_that_is_not_found_may_be_on_a_skipped_line(analyse, datei):
    assert "skipped" not in analyse("zeige", datei("heil", [satz("a")]), "b").err
    assert "skipped" in analyse("zeige", datei("p", [satz("a"), satz("b", runde=1.5)]), "b").err


def test_endless_brackets_at_the_limit_are_a_cut(bericht, datei):
    texte = ['<tool_call>{"name": "a", "arguments": {"x": ' + "[" * 50_000, "[a(x=" + "[" * 50_000]
    assert bericht(datei("p", [satz(t[:5], "/", roh_inhalt=t) for t in texte]))["befunde"] == {
        "abgeschnitten": 2
    }


@pytest.mark.parametrize("packe", [bytes, gzip.compress, zstandard.compress])
def test_an_overlong_line_is_refused_also_after_unpacking(packe, analyse, monkeypatch):
    monkeypatch.setattr(entpacken, "MAX_ZEILE", 1000)
    Path("p").write_bytes(
        packe(_zeilen([satz("a"), satz("b", x="x" * 200_000), satz("c", "-")]).encode())
    )
    aus = analyse("zeige", "p", "c")
    assert "p, line 2: skipped: the line is longer than the limit" in aus.err
    assert "Line 3" in aus.out


@pytest.mark.parametrize("packe", [gzip.compress, zstandard.compress])
def test_a_torn_compressed_file_keeps_its_whole_lines(packe, bericht):
    Path("p").write_bytes(b"".join(packe(_zeilen([satz(fall)]).encode()) for fall in "abc")[:-30])
    assert (bericht("p")["zeilen"], bericht("p")["uebersprungen"]) == (2, 1)


@pytest.mark.parametrize(
    ("inhalt", "grund"),
    [
        (None, "cannot be read"),
        (b"", "empty"),
        (b"\n\n", "empty"),
        (b"fall,stufe\na,S1\n", "line 1"),
        (bytes(range(256)), "p.jsonl"),
        (b"\x1f\x8bkaputt und mehr", "damaged"),
        (b'[\n{"fall": "a", "roh_inhalt": ""},\n{"fall": }]', "line 3"),
        (json.dumps(WERKZEUGE).encode(), "not a protocol line"),
        (_zeilen([satz(), satz(format=2, runde="x")]).encode(), "line 2: protocol format 2"),
    ],
)
def test_an_unusable_file_gets_one_message(inhalt, grund, analyse):
    if inhalt is not None:
        Path("p.jsonl").write_bytes(inhalt)
    aus = analyse("bericht", "p.jsonl")
    assert (aus.code, aus.out, aus.err.count("\n")) == (2, "", 1)
    assert "p.jsonl" in aus.err
    assert grund in aus.err


def test_a_clipped_course_text_is_known_in_decomposed_form_too(bericht):
    text = (DATEN / "kursformat.jsonl").read_text()
    Path("p").write_text(unicodedata.normalize("NFD", text))
    assert bericht("p")["befunde"] == bericht(DATEN / "kursformat.jsonl")["befunde"]
