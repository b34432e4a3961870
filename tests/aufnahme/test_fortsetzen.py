import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from aufnahme import schreiber
from tests.attrappe import RICHTIG as GUT
from tests.attrappe import fehler
from tests.saetze import RICHTIG, zeilen_von


@pytest.fixture
def haengender_lauf(laufbefehl, modell):
    """A recorder process that has two lines and waits for its third answer."""
    wartet, frei = threading.Event(), threading.Event()
    modell.folge = [GUT, GUT, lambda _: (wartet.set(), frei.wait(30), GUT)[-1]]
    prozess = subprocess.Popen(
        [sys.executable, "-m", "aufnahme", *laufbefehl(faelle=5)], stderr=subprocess.PIPE, text=True
    )
    assert wartet.wait(30)
    yield prozess
    frei.set()
    prozess.kill()
    prozess.communicate()


@pytest.mark.parametrize(
    ("ende", "code"), [(signal.SIGINT, 1), (signal.SIGTERM, 1), (signal.SIGKILL, -9)]
)
def test_only_what_is_missing_is_recorded(ende, code, haengender_lauf, lauf, modell):
    haengender_lauf.send_signal(ende)
    if any("Stopping" in zeile for zeile in haengender_lauf.stderr):
        haengender_lauf.send_signal(ende)
    assert "Traceback" not in haengender_lauf.stderr.read()
    assert (haengender_lauf.wait(), len(zeilen_von("p.jsonl"))) == (code, 2)
    assert "5 of 5 gelungen" in lauf("--fortsetzen", faelle=5).out
    zeilen = zeilen_von("p.jsonl")
    assert ([z["fall"] for z in zeilen], len(modell.eingaenge)) == ([f"f{n}" for n in range(5)], 6)
    assert len({z["lauf"]["id"] for z in zeilen}) == 1


def test_a_lock_beside_the_file_keeps_a_second_recorder_out_too(lauf, monkeypatch):
    monkeypatch.setattr(schreiber, "SPERRT_DANEBEN", True)
    with schreiber.Schreiber(Path("p.jsonl")):
        assert "another recorder" in lauf().err
    assert lauf().code == 0


@pytest.mark.skipif(not os.path.isdir("/proc/self/fd"), reason="needs the list of open files")
def test_an_unused_file_is_removed_where_open_ones_cannot_be(monkeypatch):
    def wie_unter_windows(pfad):
        if pfad.resolve() in (Path(os.path.realpath(d)) for d in Path("/proc/self/fd").iterdir()):
            raise PermissionError
        os.unlink(pfad)

    monkeypatch.setattr(schreiber, "SPERRT_DANEBEN", True)
    monkeypatch.setattr(Path, "unlink", wie_unter_windows)
    with schreiber.Schreiber(Path("p.jsonl")):
        assert Path("p.jsonl").exists()
    assert not Path("p.jsonl").exists()


def test_a_second_recorder_is_refused(haengender_lauf, lauf):
    for option in ("--fortsetzen", "--ueberschreiben", "--anhaengen"):
        assert "another recorder" in lauf(option, faelle=5).err
    assert len(zeilen_von("p.jsonl")) == 2


def test_a_full_disk_leaves_whole_lines(laufbefehl, lauf):
    resource = pytest.importorskip("resource")
    aus = subprocess.run(
        [sys.executable, "-m", "aufnahme", *laufbefehl(faelle=5)],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000)),
    )
    assert (aus.returncode, "cannot be written" in aus.stderr, "Traceback" in aus.stderr) == (
        1,
        True,
        False,
    )
    assert 0 < len(zeilen_von("p.jsonl")) < 5
    assert (lauf("--fortsetzen", faelle=5).code, len(zeilen_von("p.jsonl"))) == (0, 5)


@pytest.mark.parametrize("faelle", [1, 3])
@pytest.mark.parametrize("name", ["p.jsonl", "p.jsonl.gz", "p.jsonl.zst"])
def test_a_torn_last_line_is_recorded_again(name, faelle, lauf, bericht):
    lauf("-o", name, faelle=faelle)
    Path(name).write_bytes(Path(name).read_bytes()[:-40])
    assert lauf("-o", name, "--fortsetzen", faelle=faelle).code == 0
    assert [bericht(name)[feld] for feld in ("zeilen", "gelungen", "uebersprungen")] == [
        faelle,
        faelle,
        0,
    ]


def test_request_errors_and_unfinished_dialogues(lauf, modell, analyse):
    faelle = [
        {"id": "d", "zuege": [{"frage": "?", "soll": [RICHTIG]}] * 2},
        {"id": "e", "frage": "?", "soll": [RICHTIG]},
    ]
    modell.folge = [GUT, fehler(400, "x"), fehler(400, "x")]
    assert lauf(faelle=faelle).code == 1
    assert lauf("--fortsetzen", faelle=faelle).code == 0
    assert [(z["fall"], z["zug"]) for z in zeilen_von("p.jsonl")[3:]] == [
        ("d", 0),
        ("d", 1),
        ("e", 0),
    ]
    aus = analyse("bericht", "p.jsonl", "--format", "json")
    assert (aus.json["laeufe"][0]["befunde"], aus.err) == ({"gelungen": 2}, "")


@pytest.mark.parametrize(
    ("optionen", "faelle", "grund"),
    [
        (["--max-tokens", 5], 1, "max_tokens"),
        (["--meta", "a=b"], 1, "meta"),
        (["--tag", "t"], 1, "tag"),
        ([], 2, "faelle"),
    ],
)
def test_other_settings_are_refused(optionen, faelle, grund, lauf):
    lauf()
    vorher = Path("p.jsonl").read_bytes()
    aus = lauf("--fortsetzen", *optionen, faelle=faelle)
    assert (aus.code, grund in aus.err, Path("p.jsonl").read_bytes()) == (2, True, vorher)


def test_an_existing_file_needs_a_decision(lauf):
    lauf()
    assert "--fortsetzen or --anhaengen or --ueberschreiben" in lauf().err
    lauf("--anhaengen", "--tag", "zwei")
    assert [z["tag"] for z in zeilen_von("p.jsonl")] == ["p", "zwei"]
    lauf("--ueberschreiben", "--tag", "drei")
    assert [z["tag"] for z in zeilen_von("p.jsonl")] == ["drei"]


def test_one_forbidden_case_does_not_block_resuming(lauf, modell):
    modell.folge = [GUT, fehler(403, "moderation"), fehler(400, "x"), fehler(403, "moderation")]
    lauf("--ueberschreiben", faelle=3)
    assert "2 of 3 gelungen" in lauf("--ueberschreiben", "--fortsetzen", faelle=3).out


def test_an_appended_run_resumes_before_its_first_line(lauf):
    lauf()
    for _ in range(2):
        assert lauf("--anhaengen", "--tag", "zwei", "--fortsetzen").code == 0
    assert [z["tag"] for z in zeilen_von("p.jsonl")] == ["p", "zwei"]
