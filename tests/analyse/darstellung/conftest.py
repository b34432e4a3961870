"""The HTML report in a real Chromium."""

import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from tests.analyse.darstellung.seite import BILDSCHIRM
from tests.saetze import runden

CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
# Or it would emulate one.
_OHNE_GRAFIKKARTE = ["--disable-gpu", "--disable-software-rasterizer"]


@pytest.fixture(scope="module")
def fenster_im_browser():
    """One for all tests of a file, since opening it takes longer than most of them."""
    if not CHROMIUM:
        pytest.skip("there is no Chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=_OHNE_GRAFIKKARTE)
        yield browser.new_page(offline=True)


@pytest.fixture
def oeffne(fenster_im_browser, analyse):
    """Writes a command's page and opens it. It may fetch nothing, and log no error."""
    seite, abrufe, fehler = fenster_im_browser, set(), []
    seite.set_viewport_size(BILDSCHIRM)
    seite.emulate_media(color_scheme="light")
    horcher = {
        "request": lambda abruf: abrufe.add(abruf.url.partition("#")[0]),
        "pageerror": lambda meldung: fehler.append(meldung),
        "console": lambda meldung: fehler.append(meldung.text),
    }
    for ereignis, horche in horcher.items():
        seite.on(ereignis, horche)
    ort = Path("seite.html").resolve().as_uri()

    def lade(*befehl, bei=""):
        assert analyse(*befehl, "-o", "seite.html", "--ueberschreiben").code in (0, 1)
        if seite.url != "about:blank":
            seite.goto("about:blank")
        seite.goto(f"{ort}#{bei}")
        return seite

    yield lade
    seite.goto("about:blank")
    for ereignis, horche in horcher.items():
        seite.remove_listener(ereignis, horche)
    assert (abrufe, fehler) == ({ort}, [])


@pytest.fixture
def gemischt(datei):
    alt = {"schlechter": "++", "besser": "//", "bleibt": "--", "wackelt": "+-", "panne": "++"}
    neu = {"schlechter": "ww", "besser": "++", "bleibt": "--", "wackelt": "-+", "panne": "+!"}
    zeilen = [runden(lauf) + runden({"gut": "++"}, stufe="S2") for lauf in (alt, neu)]
    return "vergleich", datei("alt.jsonl", zeilen[0]), datei("neu.jsonl", zeilen[1])
