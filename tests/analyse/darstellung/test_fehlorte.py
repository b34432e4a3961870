"""An open case shows where it went wrong, and blames no step without evidence."""

from playwright.sync_api import expect

from tests.analyse.darstellung.seite import AGENT
from tests.gespraeche import BUCHE, ERSTATTE, FERTIG, LIES, Mit, Nutzer, gespraech
from tests.saetze import aufruf, satz

ZWEITE = aufruf("buche", nr=2)
KLEIN, GROSS = (aufruf("erstatte", nr=nr) for nr in (55, 550))
MARKEN = """wahl => [...document.querySelectorAll(wahl)].map(marke => {
    const [schritt, spalte] = marke.closest('.schritt').dataset.ort.split('.');
    return `${['alt', 'neu'][spalte]} ${schritt}: ${marke.innerText}`;
})"""


def zeige(seite, fall):
    seite.evaluate("ziel => gehe(ziel, true)", f"#fall={fall}")


def vergleich(datei, faelle):
    """Each case has the steps of its old and its new round, and perhaps fields for step 0."""
    laeufe = [
        [
            zeile | dict(*angaben[2:]) if zeile["zug"] == 0 else zeile
            for fall, angaben in faelle.items()
            for zeile in gespraech(*angaben[n], FERTIG, fall=fall)
        ]
        for n in range(2)
    ]
    return "vergleich", datei("alt", laeufe[0]), datei("neu", laeufe[1])


def test_the_head_leads_to_the_step_that_was_cut(oeffne):
    seite = oeffne("vergleich", *AGENT, "--frei", "search_*", bei="fall=chat&schritt=9")
    text = seite.inner_text("dialog")
    assert ("do not have the step" in text, "was not expected, and" in text) == (True, False)
    seite.click(".koepfe .schlecht a >> nth=0")
    seite.reload()
    expect(seite.locator(".ziel:focus > h4")).to_have_text(
        "neu, round 0: step 2 · cut off decides the verdict"
    )
    expect(seite.locator(".ziel > h4")).to_be_in_viewport()
    zeige(seite, "chat&schritt=1")
    assert seite.locator(".ziel").count() == 2
    assert seite.inner_text(".ziel:focus").startswith("neu, round 0: step 1")


def test_the_head_names_what_the_verdict_rests_on(oeffne, datei):
    fehlschlag, beide = Mit([BUCHE], ["Error"]), {"soll_gesamt": [BUCHE, ZWEITE]}
    faelle = {
        "versucht": ([BUCHE], [LIES, fehlschlag, fehlschlag], {"soll_gesamt": [BUCHE]}),
        "anderer": ([BUCHE, ZWEITE], [fehlschlag, BUCHE], beide),
        "folge": ([BUCHE, ZWEITE], [LIES, ZWEITE, BUCHE], beide | {"reihenfolge": True}),
        "lang": ([BUCHE], [LIES, LIES, BUCHE], {"soll_gesamt": [BUCHE], "max_zuege": 2}),
        "verbot": ([BUCHE], [BUCHE, ERSTATTE], {"verboten": "erstatte"}),
        "statt": ([BUCHE], [ERSTATTE], {"soll_gesamt": [BUCHE]}),
        "kurz": ([BUCHE, FERTIG, Nutzer("Und 2."), ZWEITE], [BUCHE], beide),
    }
    befehl = *vergleich(datei, faelle), "--frei", "lies", "--fehlschlag", "^Error"
    seite = oeffne(*befehl, "--ohne-inhalte")
    trennung = "Its calls part from those of alt at step {}.".format
    for fall, (saetze, schuld) in {
        "versucht": (
            [
                "buche was tried 2 times and failed: step 1: buche step 2: buche",
                trennung(1),
                "As expected in alt: step 0: buche",
            ],
            [],
        ),
        "anderer": (
            [
                "The verdict names no step. The round ends with step 2.",
                "Failed calls: step 0: buche",
                trennung(2),
                "As expected in alt: step 1: buche",
            ],
            [],
        ),
        "folge": (["Step 1: wrong order"], ["neu 1"]),
        "lang": (["Step 2: too many steps"], ["neu 2"]),
        "verbot": (["Step 1: extra call", trennung(1)], ["neu 1"]),
        "statt": (["Step 0: erstatte was not expected, and buche is missing"], ["neu 0"]),
        "kurz": (
            [
                "The verdict names no step. The round ends with step 1.",
                "It has ended where alt goes on with step 2.",
            ],
            [],
        ),
    }.items():
        zeige(seite, fall)
        kopf = seite.locator(".koepfe .schlecht > p:not(.leise)").all_inner_texts()
        assert kopf[: len(saetze)] == saetze, fall
        assert [m.partition(":")[0] for m in seite.evaluate(MARKEN, ".schuld")] == schuld


def test_an_unfinished_round_misses_nothing_and_counts_in_no_figure(oeffne, datei):
    laeufe = [
        datei(name, [satz(f, a, zug=n, zuege_soll=2) for f in lauf for n, a in enumerate(lauf[f])])
        for name, lauf in {"alt": {"a": "++", "b": "++"}, "neu": {"a": "+", "b": "+w"}}.items()
    ]
    seite = oeffne("vergleich", *laeufe)
    assert seite.inner_text(".quoten").endswith("in the paired cases")
    seite.click("a:text('1 of 2 rounds are unfinished')")
    seite.click(".fall a:text-is('a')")
    assert not seite.locator("dialog .marke.gut").count()
    zeige(seite, "b")
    assert "alt 1: another tool in neu" in seite.evaluate(MARKEN, ".aufruf > .marke")


def test_each_kind_of_changed_call_is_marked(oeffne, datei):
    spaeter = [BUCHE, KLEIN], [BUCHE, "Moment.", GROSS]
    werte = ["alt 1: other arguments in neu", "alt 1: nr: 55"]
    werte += ["neu 2: other arguments in alt", "neu 2: nr: 550"]
    faelle = {
        "dazu": ([BUCHE], [LIES, BUCHE]),
        "weg": ([LIES, BUCHE, LIES], [BUCHE, LIES]),
        "doppelt": ([BUCHE], [BUCHE, BUCHE]),
        "folge": ([LIES, BUCHE], [BUCHE, LIES]),
        "werkzeug": ([BUCHE], [ERSTATTE]),
        "zugleich": ([[LIES, BUCHE]], [BUCHE, LIES]),
        "wert": spaeter,
        "beliebig": (*spaeter, {"soll_gesamt": ["buche", "erstatte"]}),
        "dialog": (*spaeter, {"soll": [BUCHE]}),
    }
    seite = oeffne(*vergleich(datei, faelle))
    for fall, marken in {
        "dazu": ["neu 0: not in alt"],
        "weg": ["alt 0: not in neu"],
        "doppelt": ["neu 1: repeated, unlike in alt"],
        "folge": ["neu 0: later in alt", "alt 1: earlier in neu"],
        "werkzeug": ["alt 0: another tool in neu", "neu 0: another tool in alt"],
        "zugleich": [],
        "wert": werte,
        "beliebig": werte,
        "dialog": werte,
    }.items():
        zeige(seite, fall)
        assert seite.evaluate(MARKEN, ".aufruf > .marke, .anders") == marken, fall
        assert not seite.locator(".schuld").count()
    assert seite.evaluate(MARKEN, "h4 > .marke") == [
        "alt 1: the calls part here",
        "neu 2: the calls part here",
    ]
