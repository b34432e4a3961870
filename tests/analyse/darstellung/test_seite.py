"""The HTML report's summary, list and address, as a reviewer meets them."""

import re

import pytest
from playwright.sync_api import expect

from analyse.begriffe import OFFENER_AUFRUF, Befund, Hinweis
from analyse.darstellung.seite import bedeutungen
from analyse.erwartung.matcher import MASKIERT, MATCHER, VERDECKT
from tests.analyse.darstellung.seite import (
    AGENT,
    BILDSCHIRM,
    PAAR,
    TELEFON,
    namen,
    reihen,
    ueberstand,
)
from tests.gespraeche import BUCHE, ERSTATTE, gespraech
from tests.saetze import BEISPIELE, DATEN, aufruf, hermes, runden, satz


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


def test_without_a_rate_the_findings_lead_and_each_leads_to_its_cases(oeffne, datei):
    def lauf(name, erstattet, worte):
        plaene = {f"f{n}": [BUCHE, *[ERSTATTE] * (n < erstattet), worte] for n in range(12)}
        return datei(
            name, [z for fall, plan in plaene.items() for z in gespraech(*plan, fall=fall)]
        )

    alt = lauf("alt", 0, "Erledigt.")
    seite = oeffne("vergleich", alt, lauf("neu", 8, "Erledigt."))
    assert seite.inner_text(".urteil h2") == "Acts differently sure"
    seite.get_by_text("a call of erstatte in 0 % → 66.7 % of rounds").get_by_text("8 cases").click()
    expect(seite.locator(".fall td > a")).to_have_text([f"f{n}" for n in range(8)])
    seite = oeffne("vergleich", alt, lauf("neu", 1, "Erledigt."))
    assert seite.inner_text(".urteil h2") == "No change beyond noise no rate"
    assert "1 case with other calls: examples, within noise." in seite.inner_text(".urteil")
    seite = oeffne("vergleich", alt, lauf("neu", 0, "Erledigt. <b>Nicht</b>"))
    assert seite.locator(".urteil ins").all_inner_texts() == [" <b>Nicht</b>"] * 3


def test_nothing_is_green_above_a_run_with_gaps(oeffne, datei):
    def lauf(name, folge):
        return datei(name, runden({f"f{n}": folge for n in range(9)}))

    alt, zweiter = lauf("alt", "--"), lauf("zweiter", "--")
    seite = oeffne("vergleich", alt, zweiter, lauf("mit_fehlern", "+!"))
    assert seite.locator(".urteil.gut").count() == 0
    with open(zerrissen := lauf("zerrissen", "++"), "a") as ende:
        ende.write('{"fall": "f9", "ro\n')
    seite = oeffne("vergleich", alt, zerrissen)
    assert seite.inner_text(".urteil h2") == "Better, but with losses sure"


def test_a_repeat_lists_what_was_sent_again_first(oeffne, datei):
    alt = datei("alt", runden({"gut": "+", "geheilt": "/", "bleibt": "/"}))
    ausgaenge, kopf = {"geheilt": "+", "bleibt": "-"}, {"auswahl": {"nur": ["abgeschnitten"]}}
    seite = oeffne("vergleich", alt, datei("neu", runden(ausgaenge, lauf=kopf)))
    assert namen(seite) == ["geheilt", "bleibt", "gut"]
    seite = oeffne("vergleich", alt, datei("neu", runden(ausgaenge)))
    assert namen(seite) == ["gut", "geheilt", "bleibt"]


def test_a_tiny_latency_ratio_is_not_rounded_to_nothing(oeffne, analyse, datei):
    paar = [datei(name, [satz(dauer_s=dauer)]) for name, dauer in (("alt", 4), ("neu", 0.002))]
    assert "\N{MULTIPLICATION SIGN}0.0005 " in oeffne("vergleich", *paar).inner_text("body")
    assert set(re.findall(r"x0\.\d+", analyse("vergleich", *paar).out)) == {"x0.0005"}


def test_a_click_lists_the_cases_of_a_figure(oeffne, datei):
    """`test_verweise.py` holds every link against its figure."""
    alt = datei("alt", runden({"weg": "++", "langsam": "++", "schlechter": "++", "teils": "+/"}))
    neu = runden({"schlechter": "--", "teils": "++"}) + runden({"langsam": "++"}, dauer_s=9)
    seite = oeffne("vergleich", alt, datei("neu", neu), "--max-latenzfaktor", "1.5")
    for wahl, erwartet in {
        ".schranke a:has-text('cases lost')": {"weg"},
        ".schranke a:text('1 case above that bound')": {"langsam"},
        ".quoten a >> nth=0": {"langsam", "schlechter", "teils"},
        ".histogramm.alt rect.achtung": {"teils"},
        ".rat a:has-text('in 2 rounds')": {"schlechter"},
        "a:text('better')": {"teils"},
    }.items():
        seite.click(wahl)
        assert set(namen(seite)) == erwartet, wahl
        assert 0 <= seite.locator("#listentitel").bounding_box()["y"] < BILDSCHIRM["height"]


def test_terms_and_matchers_are_explained_without_hovering(oeffne, datei):
    lauf = [satz(soll=[aufruf(status={"$eins_von": ["kunde", "gast"]})])]
    seite = oeffne("vergleich", datei("alt", lauf), datei("neu", lauf), "--schranke", "fall")
    for wort, meint in {
        "Gate": "passes or fails",
        "paired": "both runs",
        "as delivered": "text",
    }.items():
        seite.get_by_role("button", name=wort, exact=True).press("Enter")
        assert meint in seite.inner_text(":popover-open")
        seite.mouse.click(1, 1)
        expect(seite.locator(":popover-open")).to_have_count(0)
    seite.click(".fall a")
    assert re.findall(r"\$\w+ accepts .*", seite.inner_text("dialog")) == [
        "$eins_von accepts one of these values."
    ]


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


def test_an_address_that_fits_nothing_says_so(oeffne, gemischt):
    seite = oeffne(*gemischt, bei="fall=nirgends&wechsel=constructor&runden=9.9&zeilen=x")
    assert "does not have that case" in seite.locator("dialog").inner_text()
    assert (seite.inner_text("#anzahl"), seite.input_value("#wechsel")) == (
        "0 of 6 cases",
        "constructor",
    )


def test_brackets_in_a_prompt_are_not_taken_for_a_change(oeffne, datei):
    dateien = (
        datei(wort, [satz(frage="?", auftakt=f"Score lies in [-1, 1]. {wort} ask the user first.")])
        for wort in ("Always", "Never")
    )
    markiert = oeffne("vergleich", *dateien).locator(".eingriff :is(del, ins)")
    assert markiert.all_text_contents() == ["Always ", "Never "]


def test_a_report_of_many_runs_hides_no_failure_stage_or_choice(oeffne, datei):
    zeile = {"roh_inhalt": hermes(aufruf(status="C:\\tmp"))}
    dateien = [datei(f"r{n}", [satz(stufe="X")]) for n in range(4)]
    dateien.append(datei("r4", [satz(stufe="Y", **zeile), satz("b", stufe="Z")]))
    seite = oeffne("bericht", *dateien, "--stufe", "X", "--stufe", "Y", bei="suche=c:%5Ctmp")
    assert "about the stages X, Y alone" in seite.inner_text("main")
    assert "wrong arguments" in seite.inner_text(".fall")
    seite.click(".stufe:has-text('X')")
    seite.click(".fall a")
    assert "r4, round 0: step 0 · wrong arguments" in reihen(seite)[0][-1]


def test_a_series_draws_its_best_run_and_lets_one_choose_the_pair(oeffne, datei):
    folgen = {"v1": "--+", "v2": "+++", "v3": "+-+", "v4": "--+"}
    dateien = [datei(name, runden(dict(zip("abc", f, strict=True)))) for name, f in folgen.items()]
    seite = oeffne("vergleich", *dateien, "--gegen", "vorher", bei="wechsel=Worse")
    assert seite.locator(".urteil h2").first.inner_text() == "Best: v2 not sure"
    hoehen = [
        punkt.bounding_box()["y"] for punkt in seite.locator(".kurve circle:not(.flaeche)").all()
    ]
    assert hoehen[1] < hoehen[2] < hoehen[0] == hoehen[3]
    assert namen(seite) == ["a"]
    seite.select_option("#paar", index=1)
    assert (namen(seite), seite.locator(".paar:visible .quoten a").all_inner_texts()) == (
        ["b"],
        ["100.0 %", "66.7 %"],
    )
    seite.click("header a")
    assert seite.locator("#tabelle th").last.inner_text() == "v2 → v3"
    seite.click("a:text('learnt and lost again')")
    seite.click(".fall a")
    assert seite.locator(".rundenwahl b").all_inner_texts() == list(folgen)


def test_a_series_names_its_pair_and_its_runs_on_a_phone(oeffne, datei):
    lang = "qwen2.5-coder-32b-instruct-q4_k_m-checkpoint-"
    folgen = {f"{lang}{n}": folge for n, folge in enumerate(("--+", "+++", "+++", "+-+"))}
    dateien = [
        datei(
            f"{name}.jsonl",
            [satz(f, a, stufe=f.upper()) for f, a in zip("abc", folge, strict=True)],
        )
        for name, folge in folgen.items()
    ]
    seite = oeffne("vergleich", *dateien)
    seite.set_viewport_size(TELEFON)
    assert seite.inner_text(".paar:visible .gegner").startswith(
        f"{lang}3 against {lang}0, the first"
    )
    kurz = "…-checkpoint-"
    for tafel, anfang in {".laeufe": lang, ".tafel": kurz}.items():
        zellen = seite.locator(f"{tafel} th[scope]")
        assert zellen.all_inner_texts() == [f"{n + 1} {anfang}{n}" for n in range(4)]
        assert zellen.evaluate_all(
            "z => z.every(e => e.clientWidth >= Math.max(e.scrollWidth, 100))"
        )
    assert ueberstand(seite) == [0, 0]
    seite.click(".laeufe a:text('-33.3')")
    assert namen(seite) == ["b"]
    seite.click(".fall a")
    assert seite.inner_text("#falltitel").endswith(f"Still failing {kurz}0 → {kurz}3")
    assert f"{kurz}2, round 0" in seite.inner_text("dialog")


def test_the_keyboard_is_enough(oeffne, gemischt):
    seite = oeffne(*gemischt)
    tasten = seite.keyboard
    tasten.press("Tab")
    tasten.press("Enter")
    for _ in range(8):
        tasten.press("Tab")
    tasten.press("Enter")
    assert seite.inner_text("#falltitel").startswith("schlechter")
    tasten.press("ArrowRight")
    zweiter = namen(seite)[1]
    assert seite.inner_text("#falltitel").startswith(zweiter)
    tasten.press("Escape")
    seite.wait_for_url(lambda ort: "fall" not in ort.partition("#")[2])
    assert seite.evaluate("document.activeElement.textContent") == zweiter


def test_every_verdict_hint_and_matcher_has_its_meaning():
    assert set(bedeutungen.BEFUNDE) == set(Befund)
    assert set(bedeutungen.HINWEISE) == {*Hinweis, OFFENER_AUFRUF}
    assert set(bedeutungen.MATCHER) == set(MATCHER) - {MASKIERT, VERDECKT}


def test_no_text_names_an_option(oeffne, datei):
    faelle = datei("faelle", [{"id": "nirgends", "frage": "?", "soll": []}])
    regeln = ("--frei", "get_*", "--maskiere", "nichts", "--faelle", faelle)
    fremde = [pfad for pfad in (DATEN / "fremde-logs").iterdir() if pfad.name.startswith("prom")]
    for befehl in (
        ("vergleich", *PAAR, BEISPIELE / "smollm2.jsonl", *regeln),
        ("vergleich", *AGENT, "--schranke", "fall", "--befund", "zu_lang"),
        ("bericht", PAAR[0], datei("p", runden({"a": "!-/"})), *fremde),
        ("bericht", PAAR[0], "--stufe", "S1", "--stufe", "S9"),
        ("bericht", datei("ohne", [satz(soll=None)])),
    ):
        text = "".join(oeffne(*befehl).locator("main > :not(#liste), ul").all_text_contents())
        assert not re.findall(r".{0,60}(?:--[a-z]+|\bsoll\b|`).{0,20}", text)


def test_a_large_page_lists_all_cases_and_says_what_it_left_out(oeffne, datei, monkeypatch):
    monkeypatch.setattr("analyse.auswertung.seitendaten.seite.MAX_BYTES", 300_000)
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


def test_the_five_stages_of_the_example_series_show_without_scrolling(oeffne):
    seite = oeffne("vergleich", *PAAR, BEISPIELE / "smollm2.jsonl")
    assert seite.locator(".tafel th.zahl").all_inner_texts()[2:] == ["S1", "S2", "S3", "S4", "S5"]
    assert seite.locator(".tafel .rollbar").evaluate("e => e.scrollWidth - e.clientWidth") == 0
