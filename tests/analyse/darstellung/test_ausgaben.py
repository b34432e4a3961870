"""Model text stays text, and every output fits its medium."""

import os
import subprocess
import sys

import pytest
from markdown_it import MarkdownIt

from tests.saetze import DATEN, aufruf, hermes, satz

BOESE = "[/x][red]\x1b[2J\x9b\u202e<img src=x>|`*a*` ```\n# [l](http://127.0.0.1) @a"
BEFEHLE = [
    ["bericht", "b", "--befund", "aufruf_zuviel"],
    ["vergleich", "a", "b"],
    ["zeige", "b", BOESE],
    ["latenz", "b", "--nach", "stufe"],
    ["bewerte", "b", "-o", "c"],
]


@pytest.fixture
def _boese_laeufe(datei):
    text = hermes(aufruf(status=BOESE, **{BOESE: 1}), aufruf(BOESE)) + BOESE
    datei("a", [satz(BOESE, anfrage={"model": "m"})])
    datei(
        "b",
        [
            satz(
                BOESE,
                stufe=BOESE,
                tag=BOESE,
                roh_inhalt=text,
                gelungen=True,
                anfrage={"model": BOESE},
            )
        ],
    )


@pytest.mark.usefixtures("_boese_laeufe")
@pytest.mark.parametrize("format", ["text", "json", "markdown"])
@pytest.mark.parametrize("befehl", BEFEHLE, ids=lambda befehl: befehl[0])
def test_model_text_steers_nothing(befehl, format, analyse):
    aus = analyse(*befehl, "--format", format)
    assert (aus.code, "[/x][red]" in aus.out) == (0, True)
    assert not {"\x1b", "\x9b", "\u202e"} & set(aus.out + aus.err)
    if format == "markdown":
        seite = MarkdownIt("commonmark").enable("table").render(aus.out)
        assert not [marke for marke in ("<img", "<a ", "<em>", "<h1>") if marke in seite]


@pytest.mark.parametrize("format", ["text", "json", "markdown", "html"])
@pytest.mark.parametrize(
    "befehl", [["bericht", "b", "--befund", "falsche_argumente"], ["vergleich", "a", "b"]], ids=str
)
def test_a_report_without_contents(befehl, format, analyse, datei):
    def anfrage(zusatz, frage=""):
        nachrichten = [
            {"role": "system", "content": f"GEHEIM{zusatz}"},
            {"role": "user", "content": f"GEHEIM{frage}"},
        ]
        return {
            "model": f"GEHEIM{zusatz}",
            "user": f"GEHEIM{zusatz}",
            "messages": nachrichten,
            "tools": [{"name": "notiere", "description": f"GEHEIM{zusatz}"}],
        }

    soll = [aufruf(status={"GEHEIM": "GEHEIM"})]
    datei("a", [satz(f, soll=soll, roh_inhalt=hermes(*soll), anfrage=anfrage(1)) for f in "wxyz"])
    neu = {"soll": soll, "anfrage": anfrage(2), "lauf": {"meta": {"k": "GEHEIM"}}}
    falsch, kaputt = hermes(aufruf(status={"GEHEIM2": 1})), '<tool_call>{"GEHEIM'
    datei(
        "b",
        [
            satz("w", roh_inhalt=falsch, **neu),
            satz("x", roh_inhalt=kaputt, **neu),
            satz("y", "!", fehler="GEHEIM", **neu),
            satz("z", **neu | {"anfrage": anfrage(2, "?")}),
            ["GEHEIM"],
        ],
    )
    assert "GEHEIM" in analyse(*befehl, "--format", format).out
    aus = analyse(*befehl, "--format", format, "--ohne-inhalte").out
    assert ("GEHEIM" in aus, "status" in aus) == (False, True)


@pytest.mark.parametrize("befehl", ["bericht", "vergleich", "latenz"])
def test_output_fits_eighty_columns(befehl, analyse):
    zeilen = analyse(befehl, DATEN / "alt.jsonl", DATEN / "neu.jsonl").out.splitlines()
    assert max(len(zeile) for zeile in zeilen if "aufnahme wiederhole" not in zeile) <= 80


def test_zeige_prints_the_output_verbatim_and_points_at_the_fault(analyse, datei):
    text = (
        "  " + "lang " * 40 + '\n\t<tool_call>{"name": "a", "arguments": {"x": True}}</tool_call>'
    )
    aus = analyse("zeige", datei("p", [satz(roh_inhalt=text, ergebnisse=["fertig"])]), "a").out
    assert text in aus
    assert "--- Tool result\nfertig" in aus
    zeilen = aus.splitlines()
    zeiger = next(n for n, zeile in enumerate(zeilen) if zeile.strip() == "^")
    assert zeilen[zeiger - 1][zeilen[zeiger].index("^") :].startswith("True")
    assert "for example: a" in analyse("zeige", "p", "b").err


def _prozess(*argumente, **optionen):
    befehl = [sys.executable, "-m", "analyse", *map(str, argumente)]
    return subprocess.run(befehl, stderr=subprocess.PIPE, text=True, **optionen)


def test_a_closed_pipe_is_quiet_and_keeps_the_gates_verdict():
    lesend, schreibend = os.pipe()
    os.close(lesend)
    aus = _prozess(
        "vergleich",
        DATEN / "neu.jsonl",
        DATEN / "alt.jsonl",
        "--schranke",
        "fall",
        stdout=schreibend,
    )
    os.close(schreibend)
    assert (aus.returncode, aus.stderr) == (1, "")


def test_an_ascii_terminal():
    aus = _prozess(
        "latenz",
        DATEN / "alt.jsonl",
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONIOENCODING": "ascii"},
    )
    assert ("###" in aus.stdout, "\\u" in aus.stdout) == (True, False)


@pytest.mark.parametrize(
    "befehl",
    [["bewerte", "-o", "x.jsonl"], ["export", "-o", "x.parquet"], ["bericht", "-o", "x.html"]],
    ids=str,
)
def test_a_full_disk_leaves_no_file(befehl):
    resource = pytest.importorskip("resource")
    aus = _prozess(
        *befehl,
        DATEN / "alt.jsonl",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (999, 999)),
    )
    assert (aus.returncode, aus.stderr.count("\n"), os.listdir()) == (2, 1, [])


def test_a_parsers_reason_may_be_content(analyse, datei, tmp_path):
    (tmp_path / "p.py").write_text("import analyse\ndef f(text, _): raise analyse.Unlesbar(text)")
    befehl = "bericht", datei("a", [satz(roh_inhalt="GEHEIM")]), "--befund", "formatfehler"
    assert "GEHEIM" in analyse(*befehl, "--parser", "p.py:f").out
    assert "GEHEIM" not in analyse(*befehl, "--parser", "p.py:f", "--ohne-inhalte").out
