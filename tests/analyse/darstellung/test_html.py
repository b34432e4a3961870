"""The HTML report in a real Chromium."""

import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from tests.saetze import DATEN, aufruf, hermes, satz

CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="there is no Chromium")


@pytest.fixture
def oeffne():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        seite, abrufe, fehler = browser.new_context(offline=True).new_page(), [], []
        seite.on("request", lambda abruf: abrufe.append(abruf.url))
        seite.on("pageerror", fehler.append)
        seite.on("console", lambda meldung: fehler.append(meldung.text))

        def lade(name):
            seite.goto(Path(name).resolve().as_uri())
            return seite

        yield lade
        browser.close()
    assert (len(abrufe), fehler) == (1, [])


def test_headline_charts_filters_and_outputs_side_by_side(analyse, oeffne):
    analyse("vergleich", DATEN / "alt.jsonl", DATEN / "neu.jsonl", "-o", "v.html")
    seite = oeffne("v.html")
    assert "2 of 24 -> 8 of 24" in seite.locator(".stark").first.inner_text()
    assert (seite.locator("svg").count(), seite.locator(".fall").count()) == (2, 12)
    seite.select_option("#wechsel", "Better")
    seite.select_option("#stufe", "S2")
    assert seite.locator(".fall td:first-child").all_inner_texts() == ["fall05", "fall07"]
    seite.locator(".fall").first.click()
    alt, neu = seite.locator(".seiten > div").all()
    assert ("unreadable" in alt.inner_text(), '"status": "kunde"' in neu.inner_text()) == (
        True,
        True,
    )
    assert alt.bounding_box()["y"] == neu.bounding_box()["y"]


def test_model_text_stays_text(analyse, datei, oeffne):
    boese = "</script><!--<script><img src=x onerror=\"document.title='x'\">{{ 7*7 }}"
    datei("p", [satz(boese, tag=boese, stufe=boese, roh_inhalt=hermes(aufruf(boese)) + boese)])
    analyse("bericht", "p", "-o", "b.html")
    seite = oeffne("b.html")
    seite.locator(".fall").click()
    assert (seite.locator("img").count(), seite.title()) == (0, boese)
    assert boese in seite.locator(".seiten").inner_text()


def test_ten_thousand_cases_make_one_page_of_rows(analyse, datei, oeffne):
    datei("a", [satz(f"f{n}") for n in range(10_000)])
    datei("b", [satz(f"f{n}", "+" if n % 50 else "-") for n in range(10_000)])
    analyse("vergleich", "a", "b", "-o", "v.html")
    seite = oeffne("v.html")
    assert seite.locator(".fall").count() == 100
    seite.fill("#suche", "f9999")
    seite.locator(".fall").click()
    assert "kunde" in seite.locator(".seiten").inner_text()
