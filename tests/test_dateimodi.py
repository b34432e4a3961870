"""Protocols are private. Every other file follows the umask, or keeps the mode that it had."""

import os
from pathlib import Path

import pytest

from tests.saetze import DATEN

pytestmark = pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes")


@pytest.fixture(autouse=True)
def _umask():
    vorher = os.umask(0o027)
    yield
    os.umask(vorher)


def _modi(schreibe, ziel):
    """Of the new file, and of the one that replaces a wider and a narrower one."""
    for davor in (None, 0o666, 0o600):
        if davor:
            Path(ziel).chmod(davor)
        assert schreibe().code == 0
        yield Path(ziel).stat().st_mode & 0o777


@pytest.mark.parametrize(
    ("befehl", "ziel"),
    [
        ("bericht", "b.md"),
        ("bericht", "b.html"),
        ("bericht", "b.xml"),
        ("export", "t.csv"),
        ("export", "t.parquet"),
        ("faelle", "f.yaml"),
    ],
)
def test_reports_and_exports_can_be_shared(befehl, ziel, analyse, datei):
    lauf = datei("p", [{"fall": "a", "frage": "?", "roh_inhalt": "Ja.", "soll": []}])
    wie = [] if befehl == "faelle" else ["--ueberschreiben"]
    assert list(_modi(lambda: analyse(befehl, lauf, "-o", ziel, *wie), ziel)) == [
        0o640,
        0o666,
        0o600,
    ]


@pytest.mark.parametrize(
    "befehl",
    [("bewerte", DATEN / "alt.jsonl"), ("import", "inspect", DATEN / "inspect" / "roh.eval")],
)
def test_protocols_are_private(befehl, analyse):
    assert set(_modi(lambda: analyse(*befehl, "-o", "p", "--ueberschreiben"), "p")) == {0o600}
