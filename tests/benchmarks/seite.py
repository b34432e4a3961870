"""How long the HTML report of 10,000 cases takes to write, to open and to search."""

import json
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.benchmarks.erzeuger import saetze

FAELLE = 10_000


def _lauf(ordner, tag, runden):
    pfad = ordner / f"seite-{runden}-{tag}.jsonl"
    with pfad.open("w") as datei:
        for runde in range(runden):
            for nummer, satz in enumerate(saetze(FAELLE, tag, voll=True)):
                print(json.dumps(satz | {"fall": f"fall{nummer}", "runde": runde}), file=datei)
    return pfad


def _gestoppt(handlung, *argumente):
    beginn = time.perf_counter()
    handlung(*argumente)
    return time.perf_counter() - beginn


def _im_browser(browser, pfad):
    seite = browser.new_page()
    # A screenshot needs the page to have been painted.
    offen = _gestoppt(seite.goto, pfad.resolve().as_uri()) + _gestoppt(seite.screenshot)
    suche = _gestoppt(seite.fill, "#suche", "auftrag 77")
    ausgelassen = " ".join(seite.locator("#ausgelassen").all_inner_texts())
    seite.close()
    return offen, suche, ausgelassen


def main(ordner):
    ordner.mkdir(exist_ok=True)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for runden in (1, 5):
            pfad, laeufe = ordner / "seite.html", [_lauf(ordner, t, runden) for t in ("alt", "neu")]
            befehl = [sys.executable, "-m", "analyse", "vergleich", *laeufe, "-o", pfad]
            schreiben = _gestoppt(subprocess.check_call, [*befehl, "--ueberschreiben"])
            offen, suche, ausgelassen = zip(
                *(_im_browser(browser, pfad) for _ in range(5)), strict=True
            )
            print(
                f"{runden} rounds: {pfad.stat().st_size / 1e6:.0f} MB, "
                f"written in {schreiben:.1f} s, "
                f"open in {statistics.median(offen):.2f} s (at most {max(offen):.2f}), "
                f"first search {statistics.median(suche):.2f} s. {ausgelassen[0]}"
            )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
