"""From the list of the HTML report into a case, and back."""

import json

from playwright.sync_api import expect

from tests.analyse.darstellung.seite import namen
from tests.gespraeche import BUCHE, ERSTATTE, FERTIG, LIES, Mit, gespraech
from tests.saetze import runden


def schliesse(seite):
    seite.click("#schliessen")
    seite.wait_for_function("() => !feld('fall').firstChild")


def test_tools_and_texts_are_found_by_run_and_open_on_their_round(oeffne, datei):
    kunden = [{"nr": n, "name": "Müller" if n == 30 else "Meier"} for n in range(60)]
    ziel = {"soll_gesamt": [BUCHE]}
    dateien = [
        datei(f"r{n}", gespraech(BUCHE, **ziel) + gespraech(LIES, fall="b", **ziel))
        for n in range(4)
    ]
    zeilen = gespraech(BUCHE, **ziel) + gespraech(FERTIG, runde=1, **ziel)
    zeilen += gespraech(Mit([ERSTATTE], [json.dumps(kunden)]), FERTIG, runde=2, **ziel)
    zeilen += gespraech(Mit([BUCHE], ['{"ort": "K\\u00d6LN", "ka']), FERTIG, fall="b", **ziel)
    seite = oeffne("vergleich", dateien[0], datei("mitte", zeilen), *dateien[1:])
    for wahl, erwartet in {
        "werkzeug=buche&lauf=r3": "a",
        "erwartet=buche&lauf=r3": "ab",
        "werkzeug=buche&lauf=mitte": "ab",
        "erwartet=lies": "",
        "suche=müller&lauf=r3": "",
        "suche=köln&lauf=mitte": "b",
    }.items():
        seite.evaluate("ziel => gehe(ziel)", f"#{wahl}")
        assert "".join(sorted(namen(seite))) == erwartet, wahl
    for wahl in ("werkzeug=erstatte", "suche=MÜLLER"):
        seite.evaluate("ziel => gehe(ziel)", f"#{wahl}")
        seite.click(".fall a")
        assert "mitte, round 2" in seite.inner_text(".koepfe")
    expect(seite.locator(".treffer")).to_have_text(["Müller"])
    expect(seite.locator(".treffer")).to_be_in_viewport()


def test_a_link_a_reload_and_back_show_the_same(oeffne, gemischt):
    seite = oeffne(*gemischt)

    def gezeigt():
        return seite.input_value("#suche"), namen(seite), seite.locator("dialog").inner_text()

    staende = [gezeigt()]
    for schritt in (
        lambda: seite.select_option("#lauf", "neu") and seite.locator("#lauf").focus(),
        lambda: seite.locator("#suche").press_sequentially("wack"),
        lambda: seite.click(".fall a"),
        lambda: seite.click("#runde-1-1"),
    ):
        schritt()
        staende.append(gezeigt())
        seite.reload()
        assert gezeigt() == staende[-1]
    assert "neu, round 0: wrong arguments" in staende[3][2]
    assert "neu, round 1: succeeded" in staende[4][2]
    schliesse(seite)
    assert gezeigt() == staende[2]
    for stand in staende[1::-1]:
        seite.go_back()
        assert gezeigt() == stand


def test_closing_returns_to_where_the_reader_was(oeffne, datei):
    lauf = datei("p", runden({f"f{n}": "/" for n in range(60)}))
    seite = oeffne("bericht", lauf, bei="suche=f")
    ort = "[scrollY, location.hash]"
    for wahl in (".fall a:text-is('f40')", "a[href='#fall=f0']:visible >> nth=0"):
        seite.locator(wahl).evaluate("e => e.scrollIntoView({block: 'center'})")
        davor = seite.evaluate(ort)
        seite.click(wahl)
        seite.keyboard.press("ArrowRight")
        seite.keyboard.press("ArrowLeft")
        schliesse(seite)
        expect(seite.locator(wahl)).to_be_focused()
        assert seite.evaluate(ort) == davor
