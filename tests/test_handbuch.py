"""Runs the commands and examples of the README and docs/, page by page."""

import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
import yaml

from analyse.protokoll.format import Zeilenfelder
from tests.saetze import BEISPIELE, DATEN, WURZEL

README = WURZEL / "README.md"
SEITEN = [README, *sorted((WURZEL / "docs").glob("*.md"))]
UMGEBUNG = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
for name in os.environ.keys() & {"BFCL_DATEN", "TAU_DATEN", "AGENTEN_DATEN"}:
    UMGEBUNG[name] = os.path.abspath(os.environ[name])
ACTIONLINT = os.environ.get("ACTIONLINT") or shutil.which("actionlint")


def _workflow():
    seite = (WURZEL / "docs" / "schranke.md").read_text()
    return re.search(r"^```yaml\n(.*?)^```", seite, re.DOTALL | re.MULTILINE)[1]


def _laeuft_hier(block):
    # .ci/run runs the README's two commands, which set up the environment that this runs in.
    bedarf = re.match(r"# needs (.*)", block)
    return bedarf[1] in UMGEBUNG if bedarf else not block.startswith("python3 -m venv")


def _bloecke(seite):
    alle = re.findall(
        r"^```(sh|python|text)\n(.*?)^```", seite.read_text(), re.DOTALL | re.MULTILINE
    )
    # What a command prints is left out with it, unless that is the README's first.
    davor = ["", *(block for _, block in alle)]
    return [
        (art, block)
        for (art, block), voriger in zip(alle, davor, strict=False)
        if _laeuft_hier(voriger if art == "text" and voriger.startswith("# needs") else block)
    ]


def _fuehre_aus(befehl, erwartet=0):
    with open("ausgabe", "w+") as ausgabe:
        prozess = subprocess.Popen(
            befehl,
            env=os.environ | UMGEBUNG,
            stdout=ausgabe,
            stderr=ausgabe,
            start_new_session=True,
        )
        code = prozess.wait()
        with suppress(ProcessLookupError):
            os.killpg(prozess.pid, signal.SIGKILL)
    text = Path("ausgabe").read_text()
    assert code == erwartet, f"{befehl[-1]}\n{text}"
    return text


def _ungedruckte(gezeigt, gedruckt):
    return [z for z in gezeigt.splitlines() if z != "..." and z not in gedruckt.splitlines()]


@pytest.mark.parametrize("seite", [s for s in SEITEN if _bloecke(s)], ids=lambda seite: seite.name)
def test_commands_run_and_print_what_the_page_shows(seite, stdio_server):
    vorgestartet = shlex.quote(stdio_server("beispiele.simhaven"))
    shutil.copytree(BEISPIELE, "beispiele")
    shutil.copytree(DATEN, "tests/daten")
    bloecke = _bloecke(seite)
    # Output that no command precedes is that of the README's first comparison.
    if bloecke[0][0] == "text":
        bloecke.insert(0, ("sh", "analyse vergleich beispiele/alt.jsonl beispiele/neu.jsonl"))
    gedruckt = ""
    for art, block in bloecke:
        if art == "text":
            assert not _ungedruckte(block, gedruckt)
        elif art == "sh":
            block = block.replace('--mcp "python -m beispiele.simhaven"', f"--mcp {vorgestartet}")
            gedruckt = _fuehre_aus(["bash", "-ec", block])
        else:
            gedruckt = _fuehre_aus([sys.executable, "-c", block])


@pytest.mark.parametrize(
    ("titel", "befehle", "aufnahmen", "code"),
    [
        ("Record an application", 3, "assistent", 1),
        ("Find the cause", 1, "ursache/ursache.jsonl", 0),
        ("Try two models on typed cases", 2, "getippt", 0),
    ],
)
def test_the_readmes_short_ways_run_as_written(titel, befehle, aufnahmen, code):
    """A replay of what the real model said is the server in OPENAI_BASE_URL."""
    shutil.copytree(BEISPIELE, "beispiele")
    abschnitt = README.read_text().partition(f"## {titel}\n")[2].partition("\n## ")[0]
    bloecke = dict(re.findall(r"^```(\w+)\n(.*?)^```", abschnitt, re.DOTALL | re.MULTILINE))
    assert len(bloecke["sh"].splitlines()[1:]) == befehle
    assert bloecke.get("yaml", "") in Path("beispiele/getippt/faelle.yaml").read_text()
    modell = ["aufnahme", "wiedergabe", f"beispiele/{aufnahmen}", "--maskiere", r"Today is [\d-]+"]
    gedruckt = _fuehre_aus([*modell, "--", "bash", "-ec", bloecke["sh"]], code)
    assert not _ungedruckte(bloecke["text"], gedruckt)


def test_the_protocols_page_has_lines_that_are_read_and_every_field(bericht):
    seite = (WURZEL / "docs" / "protokoll.md").read_text()
    zeilen = re.findall(r"^```json\n(.*?)^```", seite, re.DOTALL | re.MULTILINE)
    for zeile, befund in zip(zeilen, ("gelungen", "falsches_werkzeug"), strict=True):
        Path("p").write_text(zeile)
        assert bericht("p")["befunde"] == {befund: 1}
    assert not [feld for feld in Zeilenfelder.__struct_fields__ if f"`{feld}`" not in seite]


@pytest.mark.parametrize("seite", SEITEN, ids=lambda seite: seite.name)
def test_links_lead_somewhere(seite):
    for pfad, anker in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)(?!`)", seite.read_text()):
        ziel = seite.parent / pfad if pfad else seite
        assert ziel.exists()
        titel = re.findall(r"^#+ (.*)", ziel.read_text(), re.MULTILINE) if anker else []
        assert not anker or anker in [
            re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titel
        ]


@pytest.mark.skipif(not ACTIONLINT, reason="needs actionlint on the PATH or in ACTIONLINT")
def test_the_workflow_passes_actionlint():
    Path("modell.yml").write_text(_workflow())
    geprueft = subprocess.run([ACTIONLINT, "modell.yml"], capture_output=True, text=True)
    assert (geprueft.returncode, geprueft.stdout) == (0, "")


def test_the_workflows_gate_fails_the_job_and_leaves_its_reports(monkeypatch):
    shutil.copy(BEISPIELE / "assistent" / "analyse.toml", ".")
    shutil.copy(BEISPIELE / "assistent" / "alt.jsonl", "basis.jsonl")
    shutil.copy(BEISPIELE / "assistent" / "neu.jsonl", ".")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", "zusammenfassung")
    schritte = yaml.safe_load(_workflow())["jobs"]["modell"]["steps"]
    _fuehre_aus(["sh", "-c", "analyse faelle basis.jsonl -o faelle.yaml"])
    for schritt in (s for s in schritte if "analyse vergleich" in s.get("run", "")):
        befehl = ["bash", "-ec", schritt["run"]]
        assert (
            subprocess.run(befehl, env=os.environ | UMGEBUNG, capture_output=True).returncode == 1
        )
    assert Path("zusammenfassung").read_text().startswith("**Gate failed.")
    assert 'failures="2"' in Path("junit.xml").read_text()
