"""What a copy cannot hold leaves a stand-in, which is JSON and counts as the damage did."""

import gzip
import json
from pathlib import Path

import pytest

from analyse.protokoll import entpacken
from tests.gespraeche import BUCHE, transkript
from tests.saetze import satz, zeilen_von

ZEILE = json.dumps(satz()).encode() + b"\n"
LOG = json.dumps(transkript(BUCHE)).encode() + b"\n"
ZERRISSEN = gzip.compress(LOG)[:-30]


@pytest.mark.parametrize(
    ("inhalt", "grund"),
    [
        (LOG + LOG[:-9], "not valid JSON"),
        (gzip.compress(LOG) + ZERRISSEN, "the file is torn"),
        (gzip.compress(ZEILE) + ZERRISSEN, "the file is torn"),
        (b'{"x": "%s"}\n' % (b"x" * 9000) + ZEILE, "the line is longer"),
        (ZEILE + '! unusable: `größe` is "odd"\n'.encode(), '`größe` is "odd"'),
        (ZEILE + b"! the file is torn or damaged from here on\n", "the file is torn"),
        (b"! the line is longer than the limit of 64 MiB\r\n" + ZEILE, "the line is longer"),
    ],
    ids=["log", "torn log", "torn", "long", "old", "old torn", "old long"],
)
def test_a_loss_stays_counted_and_named_in_copies(inhalt, grund, analyse, monkeypatch):
    monkeypatch.setattr(entpacken, "MAX_ZEILE", 5000)
    Path("a").write_bytes(inhalt)
    for von, nach in ("ab", "bc"):
        analyse("bewerte", von, "-o", nach)
        assert len(zeilen_von(Path(nach))) > 1
    for name in "ac":
        aus = analyse("bericht", name, "--format", "json")
        assert aus.json["laeufe"][0]["uebersprungen"] == 1
        assert f"skipped: {grund}" in aus.err


def test_a_copy_that_starts_with_many_stand_ins_is_found_in_a_folder(datei, bericht):
    Path("ordner").mkdir()
    datei("ordner/kopie", [{"unlesbar": "lost"}] * 30 + [satz(unlesbar="a field of one's own")])
    lauf = bericht("ordner")
    assert (lauf["zeilen"], lauf["uebersprungen"]) == (1, 30)
