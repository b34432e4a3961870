import subprocess
import sys

import pytest

import analyse
from tests.saetze import DATEN, RICHTIG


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
    assert not geladen & {"polars", "deepdiff", "plotext", "httpx", "mcp", "jinja2"}
