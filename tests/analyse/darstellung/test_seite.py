"""The HTML report, as a reviewer meets it in a real Chromium."""

import csv
import os
import re
import shutil
import unicodedata
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from analyse.begriffe import OFFENER_AUFRUF, Befund, Hinweis
from analyse.darstellung.seite import sprache
from tests.drahtformate import Skizze
from tests.gespraeche import AUSFALL, BUCHE, ERSTATTE, FERTIG, LIES, Mit, Nutzer, gespraech
from tests.saetze import BEISPIELE, DATEN, aufruf, hermes, runden, satz

CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
PAAR = (BEISPIELE / "alt.jsonl", BEISPIELE / "neu.jsonl")
AGENT = (BEISPIELE / "agent" / "alt.jsonl", BEISPIELE / "agent" / "neu.jsonl")
TELEFON, BILDSCHIRM = {"width": 390, "height": 844}, {"width": 1280, "height": 800}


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


def namen(seite):
    return seite.locator(".fall td > a").all_inner_texts()


def reihen(seite):
    """The open case's rows of steps, as the text of each cell."""
    return seite.locator(".reihe:has(.zug)").evaluate_all(
        "reihen => reihen.map(reihe => [...reihe.children].map(zelle => zelle.innerText))"
    )


def ueberstand(seite):
    return seite.evaluate(
        "[document.documentElement, feld('fall')].map(e => e.scrollWidth - e.clientWidth)"
    )


@pytest.fixture
def gemischt(datei):
    alt = {"schlechter": "++", "besser": "//", "bleibt": "--", "wackelt": "+-", "panne": "++"}
    neu = {"schlechter": "ww", "besser": "++", "bleibt": "--", "wackelt": "-+", "panne": "+!"}
    zeilen = [runden(lauf) + runden({"gut": "++"}, stufe="S2") for lauf in (alt, neu)]
    return "vergleich", datei("alt.jsonl", zeilen[0]), datei("neu.jsonl", zeilen[1])


@pytest.mark.parametrize("fenster", [BILDSCHIRM, TELEFON], ids=["desk", "phone"])
def test_the_first_screen_has_verdict_certainty_change_and_gate(fenster, oeffne):
    seite = oeffne("vergleich", *PAAR, "--schranke", "fall")
    seite.set_viewport_size(fenster)
    for wahl, text in {
        ".urteil h2": "Better sure",
        ".quoten": "8.3 % → 30.0 %",
        ".eingriff": "max_tokens 40 → 256",
        ".schranke h2": "Gate passed",
    }.items():
        kasten = seite.locator(wahl).bounding_box()
        assert text in seite.locator(wahl).inner_text()
        assert kasten["y"] + kasten["height"] <= fenster["height"]
    assert ueberstand(seite) == [0, 0]


@pytest.mark.parametrize(
    ("alt", "neu", "worte"),
    [
        ("-" * 6, "+" * 6, "Better sure"),
        ("+" * 6, "-" * 6, "Worse sure"),
        ("-+", "++", "Looks better not sure"),
        ("+-", "-+", "No change overall not sure"),
        ("-" * 6 + "+", "+" * 6 + "!", "Better, but with losses sure"),
    ],
)
def test_the_headline_claims_no_more_than_is_shown(alt, neu, worte, oeffne, datei):
    dateien = [
        datei(name, runden({f"f{n}": ausgang for n, ausgang in enumerate(folge)}))
        for name, folge in (("alt", alt), ("neu", neu))
    ]
    seite = oeffne("vergleich", *dateien)
    assert seite.locator(".urteil h2").inner_text() == worte
    assert seite.locator(".urteil.gut").count() == (worte == "Better sure")


def test_figures_lead_to_their_cases(oeffne, analyse):
    for name, lauf in zip(("alt", "neu"), PAAR, strict=True):
        analyse("export", lauf, "--je", "runde", "-o", f"{name}.csv")
    analyse("export", PAAR[0], "-o", "antworten.csv")
    alt, neu, antworten = (
        list(csv.DictReader(Path(f"{name}.csv").read_text("utf-8-sig").splitlines()))
        for name in ("alt", "neu", "antworten")
    )

    def mit(zeilen, **werte):
        return {z["fall"] for z in zeilen if werte.items() <= z.items()}

    seite, geschnitten = oeffne("vergleich", *PAAR), mit(alt, befund="abgeschnitten")
    gute = mit(neu, befund="gelungen")
    seite.click("#zahlen summary")
    for wahl, erwartet in {
        "a:text('better')": gute - mit(alt, befund="gelungen"),
        "a:text('still failing')": mit(alt) - gute,
        ".quoten a >> nth=1": gute,
        ".stufe:has-text('S3')": mit(neu, stufe="S3"),
        ".weg:has-text('wrong tool')": geschnitten & mit(neu, befund="falsches_werkzeug"),
        "a:text('p95 5.50 s')": {z["fall"] for z in antworten if float(z["dauer_s"]) >= 5.5},
        "tr:has-text('schon_falsch') a": {
            z["fall"] for z in antworten if "schon_falsch" in z["hinweise"]
        },
    }.items():
        seite.click(wahl)
        assert set(namen(seite)) == erwartet != set(), wahl
        assert 0 <= seite.locator("#listentitel").bounding_box()["y"] < 100

    gefunden = []
    for balken in seite.locator(".histogramm.alt a").all():
        balken.click()
        gefunden.append(set(namen(seite)))
    zeiten = sorted(antworten, key=lambda z: float(z["dauer_s"]))
    anzahlen = map(int, seite.locator(".histogramm.alt a text").all_text_contents())
    assert gefunden == [{zeiten.pop(0)["fall"] for _ in range(anzahl)} for anzahl in anzahlen]
    assert not zeiten


def test_filters_narrow_the_list_together(oeffne, gemischt):
    seite = oeffne(*gemischt)
    assert namen(seite)[0] == "schlechter"
    for wahl, erwartet in [
        ({"wechsel": "Worse"}, ["schlechter"]),
        ({"wechsel": "Better"}, ["besser"]),
        ({"wechsel": "Still failing"}, ["bleibt"]),
        ({"wechsel": "Flaky"}, ["wackelt"]),
        ({"stufe": "S2"}, ["gut"]),
        ({"befund": "abgeschnitten"}, ["besser"]),
        ({"befund": "abgeschnitten", "lauf": "neu"}, []),
        ({"befund": "anfragefehler", "lauf": "neu"}, ["panne"]),
        ({"werkzeug": "suche"}, ["schlechter"]),
    ]:
        for name, wert in wahl.items():
            seite.select_option(f"#{name}", wert)
        assert namen(seite) == erwartet, wahl
        seite.click("#alle")
    seite.fill("#suche", "readtimeout")
    assert namen(seite) == ["panne"]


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
        lambda: seite.click("#schliessen"),
    ):
        schritt()
        staende.append(gezeigt())
        seite.reload()
        assert gezeigt() == staende[-1]
    assert "neu, round 0: wrong arguments" in staende[3][2]
    assert "neu, round 1: succeeded" in staende[4][2]
    for stand in reversed(staende[:-1]):
        seite.go_back()
        assert gezeigt() == stand


def test_an_address_that_fits_nothing_says_so(oeffne, gemischt):
    seite = oeffne(*gemischt, bei="fall=nirgends&wechsel=constructor&runden=9.9&zeilen=x")
    assert "does not have that case" in seite.locator("dialog").inner_text()
    assert (seite.inner_text("#anzahl"), seite.input_value("#wechsel")) == (
        "0 of 6 cases",
        "constructor",
    )


def test_a_failed_request_shows_in_the_list_and_with_its_error(oeffne, gemischt):
    seite = oeffne(*gemischt)
    assert "succeeded, request failed" in seite.locator(".fall:has-text('panne')").inner_text()
    seite.click(".urteil a:has-text('without an answer')")
    seite.click(".fall a")
    assert "ReadTimeout" in reihen(seite)[0][1]


def test_a_dialogue_is_aligned_by_step_and_names_those_never_reached(oeffne, datei):
    def dialog(*schritte):
        zeilen = gespraech(*schritte, zuege_soll=3)
        return [z | {"soll": s} for z, s in zip(zeilen, ([LIES], [BUCHE], []), strict=False)]

    alt = datei("alt", dialog(Mit([LIES], ["Nummer 1 ist frei."]), BUCHE, FERTIG))
    seite = oeffne("vergleich", alt, datei("neu", dialog(BUCHE)), bei="fall=a")
    erste, zweite, dritte = reihen(seite)
    assert "Nummer 1 ist frei." in erste[0]
    assert "step 0 · wrong tool" in erste[1]
    assert re.search(r"step 1\s+Never reached", zweite[1])
    assert (FERTIG in dritte[0], "Never reached" in dritte[1]) == (True, True)
    assert "lies(nr=1)" in seite.locator(".soll").first.inner_text()


def test_conversations_are_aligned_by_their_calls_with_each_fault_marked(oeffne, datei):
    ziel = {"soll_gesamt": [aufruf("buche", nr=2**60, notiz="Müller")], "verboten": "erstatte"}
    falsch = aufruf("buche", nr=2**60, notiz=unicodedata.normalize("NFD", "Müller"))
    alt = gespraech(ziel["soll_gesamt"], FERTIG, Nutzer("Danke."), "Gern.", **ziel)
    neu = gespraech(LIES, falsch, **ziel) + gespraech(ERSTATTE, runde=1, **ziel)
    befehl = "vergleich", datei("alt", alt), datei("neu", neu), "--frei", "lies"
    seite = oeffne(*befehl, bei="fall=a")
    nachschlag, buchung, schluss, _ = reihen(seite)
    assert (nachschlag[0], "free call, not counted" in nachschlag[1]) == ("", True)
    assert all(f"nr: {2**60}" in zelle for zelle in buchung)
    assert schluss[1] == "Ended after step 1."
    assert seite.locator(".beiseite").evaluate("e => getComputedStyle(e).opacity < 0.8")
    assert seite.locator(".argument.falsch").inner_text().startswith("notiz")
    assert seite.locator("mark").all_inner_texts() == ["M\\u00fcller", "Mu\\u0308ller"]
    seite.click("#runde-1-1")
    assert "erstatte is forbidden" in seite.locator("dialog").inner_text()


def test_without_an_expectation_arguments_are_held_against_the_other_run(oeffne, datei):
    alt, neu = (
        datei(name, gespraech(aufruf("buche", nr=1, notiz=name), FERTIG)) for name in ("alt", "neu")
    )
    seite = oeffne("vergleich", alt, neu, bei="fall=a")
    assert seite.locator(".anders").all_inner_texts() == ['notiz: "alt"', 'notiz: "neu"']


def test_a_series_draws_its_best_run_and_lets_one_choose_the_pair(oeffne, datei):
    folgen = {"v1": "--+", "v2": "+++", "v3": "+-+", "v4": "--+"}
    dateien = [datei(name, runden(dict(zip("abc", f, strict=True)))) for name, f in folgen.items()]
    seite = oeffne("vergleich", *dateien, "--gegen", "vorher", bei="wechsel=Worse")
    assert seite.locator(".urteil h2").first.inner_text() == "Best: v2 not sure"
    hoehen = [punkt.bounding_box()["y"] for punkt in seite.locator(".kurve circle").all()]
    assert hoehen[1] < hoehen[2] < hoehen[0] == hoehen[3]
    assert namen(seite) == ["a"]
    seite.select_option("#paar", index=1)
    assert (namen(seite), seite.locator(".paar:visible .quoten a").all_inner_texts()) == (
        ["b"],
        ["100.0 %", "66.7 %"],
    )
    seite.click("a:text('learnt and lost again')")
    seite.click(".fall a")
    assert seite.locator(".rundenwahl b").all_inner_texts() == list(folgen)


def test_the_keyboard_is_enough(oeffne, gemischt):
    seite = oeffne(*gemischt)
    tasten = seite.keyboard
    tasten.press("Tab")
    tasten.press("Enter")
    for _ in range(7):
        tasten.press("Tab")
    tasten.press("Enter")
    assert seite.inner_text("#falltitel").startswith("schlechter")
    tasten.press("ArrowRight")
    zweiter = namen(seite)[1]
    assert seite.inner_text("#falltitel").startswith(zweiter)
    tasten.press("Escape")
    seite.wait_for_function("!location.hash.includes('fall')")
    assert seite.evaluate("document.activeElement.textContent") == zweiter


def test_a_phone_in_the_dark_shows_both_runs(oeffne):
    seite = oeffne("vergleich", *AGENT, bei="fall=absagen")
    farben = "['color', 'backgroundColor'].map(n => getComputedStyle(document.body)[n])"
    hell = seite.evaluate(farben)
    seite.set_viewport_size(TELEFON)
    seite.emulate_media(color_scheme="dark")
    rot = [[int(re.search(r"\d+", f)[0]) for f in paar] for paar in (hell, seite.evaluate(farben))]
    assert rot[0][0] < 50 < 200 < rot[0][1]
    assert rot[1][1] < 50 < 200 < rot[1][0]
    assert ueberstand(seite) == [0, 0]
    kaesten = [zelle.bounding_box() for zelle in seite.locator(".zug").all()]
    assert all(k["width"] > 300 and k["x"] + k["width"] <= 390 for k in kaesten)
    assert "neu, round 0: step 0" in seite.locator("dialog").inner_text()


def test_every_verdict_and_hint_has_its_meaning():
    assert set(sprache.BEFUNDE) == set(Befund)
    assert set(sprache.HINWEISE) == {*Hinweis, OFFENER_AUFRUF}


def test_no_text_names_an_option(oeffne, datei):
    faelle = datei("faelle", [{"id": "nirgends", "frage": "?", "soll": []}])
    regeln = ("--frei", "get_*", "--maskiere", "nichts", "--faelle", faelle)
    fremde = [pfad for pfad in (DATEN / "fremde-logs").iterdir() if pfad.name.startswith("prom")]
    for befehl in (
        ("vergleich", *PAAR, BEISPIELE / "smollm2.jsonl", *regeln),
        ("vergleich", *AGENT, "--schranke", "fall", "--befund", "zu_lang"),
        (
            "bericht",
            PAAR[0],
            datei("p", runden({"a": "!-/"})),
            *fremde,
            "--stufe",
            "S9",
            "--stufe",
            "",
        ),
        ("bericht", datei("ohne", [satz(soll=None)])),
    ):
        text = "".join(oeffne(*befehl).locator("main > :not(#liste), ul").all_text_contents())
        assert not re.findall(r".{0,60}(?:--[a-z]+|\bsoll\b).{0,20}", text)


@pytest.mark.parametrize(
    ("satz_", "schlicht"),
    [
        ("v was read by p. Pass --parser to treat both alike.", "v was read by p."),
        ("x: it hides errors; run it with --log-model-api.", "x: it hides errors."),
        ("There are no tool definitions (--werkzeuge).", "There are no tool definitions."),
        ("not 2 cases of --faelle that fail", "not 2 cases of the file of cases that fail"),
        ("--frei get_* matched nothing.", "The rule for the free tool get_* matched nothing."),
    ],
)
def test_a_warning_keeps_its_fact_and_loses_its_option(satz_, schlicht):
    assert sprache.schlicht(satz_) == schlicht


def test_model_text_stays_text(oeffne, datei):
    boese = "</script><!--<script><img src=x onerror=\"document.title='x'\">{{ 7*7 }}&#%"
    roh = hermes(aufruf(boese, **{boese: boese})) + boese + "\u202e\ud800\x00"
    felder = {"stufe": boese, "roh_inhalt": roh, "frage": boese, "ergebnisse": [boese]}
    alt = datei("alt", [satz(boese, tag="__proto__", stufe=boese, frage=boese, auftakt="x" * 50)])
    neu = datei("neu", [satz(boese, tag=boese, auftakt=boese, **felder)])
    seite = oeffne("vergleich", alt, neu, "--schranke", "fall")
    seite.click(".schranke a")
    seite.select_option("#werkzeug", boese)
    seite.click(".fall a")
    seite.reload()
    assert (seite.locator("img").count(), seite.title()) == (0, f"__proto__ → {boese}")
    assert f"{boese}\\u202e\\ud800\\u0000" in seite.locator("dialog").inner_text()


def test_a_large_page_lists_all_cases_and_says_what_it_left_out(oeffne, datei, monkeypatch):
    monkeypatch.setattr("analyse.auswertung.mappe.mappe.MAX_BYTES", 200_000)
    datei("a", [satz(f"f{n}") for n in range(10_000)])
    lang = satz("f9999", "-", roh_inhalt="Anfang" + "x" * 50_000 + "Ende")
    datei("b", [*(satz(f"f{n}", "+" if n % 50 else "-") for n in range(9999)), lang])
    seite = oeffne("vergleich", "a", "b")
    assert (len(namen(seite)), seite.inner_text("#anzahl")) == (100, "10,000 of 10,000 cases")
    assert re.search(r"of 9,\d{3} of 10,000 cases are left out", seite.inner_text("#ausgelassen"))
    seite.click("#mehr")
    assert len(namen(seite)) == 200
    for fall, muster in {"f9999": r"Anfangx+\[... 40,010 char.*xEnde", "f9998": "left out"}.items():
        seite.fill("#suche", fall)
        seite.click(".fall a")
        assert re.search(muster, seite.locator("dialog").inner_text())
        seite.click("#schliessen")


def test_without_contents_nothing_of_a_conversation_is_in_the_file(oeffne, analyse, datei):
    def lauf(name):
        ziel = {"soll_gesamt": [aufruf("buche", notiz="geheim")], "worte": "geheim"}
        ruf = aufruf("buche", notiz={f"geheim{name}": "geheim"})
        kaputt = Skizze("<think>geheim</think>geheim", aufrufe=(("geheim", '{"geheim'),))
        schritte = Mit([ruf], ["geheim"]), kaputt, "geheim", Nutzer("geheim!"), AUSFALL
        zeilen = gespraech(*schritte, frage="geheim?", **ziel)
        zeilen[-1]["fehler"] = "geheim"
        for zeile in zeilen:
            auftakt = {"role": "system", "content": f"geheim{name}"}
            zeile["anfrage"]["messages"] = [auftakt, *zeile["anfrage"]["messages"]]
        mit_vorgeschichte = zeilen[2] | {"fall": "b", "zug": 0}
        geschnitten = satz("c", "/", roh_inhalt='<tool_call>{"name": "geheim", "argu')
        return datei(
            name, [*zeilen, mit_vorgeschichte, geschnitten, *gespraech(ruf, fall="d", **ziel)]
        )

    befehl = "vergleich", lauf("alt"), lauf("neu"), "--fehlschlag", "geheim9"
    assert analyse(*befehl, "--format", "html").out.count("geheim") > 40
    seite = oeffne(*befehl, "--ohne-inhalte")
    assert "geheim" not in Path("seite.html").read_text()
    for fall in "abcd":
        seite.click(f".fall a:text-is('{fall}')")
        assert "left out of this file" in (text := seite.locator("dialog").inner_text())
        seite.click("#schliessen")
    assert "buche.notiz differs" in text
