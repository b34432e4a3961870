import gzip
import subprocess
import sys
import tempfile

import pytest

import analyse
from tests.saetze import DATEN, RICHTIG, aufruf


def test_a_run_as_a_table():
    tabelle = analyse.lies_lauf(DATEN / "alt.jsonl")
    assert (tabelle.height, tabelle["gelungen"].sum(), tabelle["tokengrenze"].max()) == (24, 2, 40)
    assert tabelle.row(0, named=True)["frage"] == "Zeig mir die Termine im Kalender brandt."


def test_two_runs():
    vergleich = analyse.vergleiche(DATEN / "alt.jsonl", DATEN / "neu.jsonl")
    assert ([w.fall for w in vergleich.verbessert], vergleich.p_wert) == (
        ["fall04", "fall05", "fall07"],
        0.25,
    )


def test_a_parser_may_be_a_function():
    urteil = analyse.beurteile(
        "x", [RICHTIG], parser=lambda text, werkzeuge: [analyse.Aufruf(**RICHTIG)]
    )
    assert (urteil.gelungen, urteil.ist[0].name) == (True, "notiere")


def test_skipped_lines_warn_and_bad_files_raise(tmp_path):
    (tmp_path / "p").write_bytes((DATEN / "alt.jsonl").read_bytes() + b"{")
    with pytest.warns(UserWarning, match="line 25"):
        analyse.lies_lauf("p")
    with pytest.raises(analyse.Eingabefehler, match="fehlt"):
        analyse.lies_lauf("fehlt")


@pytest.mark.parametrize("programm", ["analyse", "aufnahme"])
def test_help_loads_nothing_heavy(programm):
    befehl = [sys.executable, "-X", "importtime", "-m", programm, "--help"]
    geladen = {
        zeile.split()[-1]
        for zeile in subprocess.run(befehl, capture_output=True, text=True).stderr.splitlines()
    }
    assert "typer" in geladen
    assert not geladen & {"polars", "deepdiff", "plotext", "httpx2", "mcp", "jinja2"}


def test_a_mended_parser_is_loaded_again(tmp_path):
    for status, gelungen in (("neuer", False), ("kunde", True)):
        (tmp_path / "p.py").write_text(f"f = lambda *_: [('notiere', {{'status': '{status}'}})]")
        assert analyse.beurteile("x", [RICHTIG], parser="p.py:f").gelungen is gelungen


def test_no_unpacked_copy_outlives_a_call(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(ablage := tmp_path / "ablage"))
    ablage.mkdir()
    (tmp_path / "p.gz").write_bytes(gzip.compress((DATEN / "alt.jsonl").read_bytes()))
    assert analyse.lies_lauf("p.gz").height == 24
    assert analyse.vergleiche("p.gz", DATEN / "neu.jsonl").verbessert[0].unterschiede
    with pytest.raises(analyse.Eingabefehler):
        analyse.lies_lauf("p.gz:fehlt")
    assert not list(ablage.iterdir())


def test_nan_is_not_null(datei):
    ruf = {"function": {"name": "a", "arguments": {"x": float("nan")}}}
    antwort = {"message": {"tool_calls": [ruf]}, "done": True, "done_reason": "stop"}
    soll = [aufruf("a", x=None)]
    tabelle = analyse.lies_lauf(datei("p", [{"fall": "a", "antwort": antwort, "soll": soll}]))
    assert analyse.beurteile(antwort, soll).befund == tabelle["befund"][0] == "falsche_argumente"
    assert not analyse.beurteile("x", soll, parser=lambda *_: [ruf]).gelungen
