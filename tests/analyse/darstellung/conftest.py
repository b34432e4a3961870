"""The HTML report in a real Chromium."""

import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from tests.analyse.darstellung.seite import BILDSCHIRM
from tests.saetze import runden

CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("there is no Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def oeffne(browser, analyse):
    """Writes a command's page and opens it. It may fetch nothing, and log no error."""
    kontext, abrufe, fehler = browser.new_context(offline=True, viewport=BILDSCHIRM), set(), []
    seite = kontext.new_page()
    seite.on("request", lambda abruf: abrufe.add(abruf.url.partition("#")[0]))
    seite.on("pageerror", fehler.append)
    seite.on("console", lambda meldung: fehler.append(meldung.text))
    ort = Path("seite.html").resolve().as_uri()

    def lade(*befehl, bei=""):
        assert analyse(*befehl, "-o", "seite.html", "--ueberschreiben").code in (0, 1)
        seite.goto("about:blank")
        seite.goto(f"{ort}#{bei}")
        return seite

    yield lade
    kontext.close()
    assert (abrufe, fehler) == ({ort}, [])


@pytest.fixture
def gemischt(datei):
    alt = {"schlechter": "++", "besser": "//", "bleibt": "--", "wackelt": "+-", "panne": "++"}
    neu = {"schlechter": "ww", "besser": "++", "bleibt": "--", "wackelt": "-+", "panne": "+!"}
    zeilen = [runden(lauf) + runden({"gut": "++"}, stufe="S2") for lauf in (alt, neu)]
    return "vergleich", datei("alt.jsonl", zeilen[0]), datei("neu.jsonl", zeilen[1])
