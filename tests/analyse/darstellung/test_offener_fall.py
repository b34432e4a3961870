"""An open case in the HTML report."""

import re
import unicodedata
from pathlib import Path

from tests.analyse.darstellung.seite import AGENT, TELEFON, reihen, ueberstand
from tests.drahtformate import Skizze
from tests.gespraeche import AUSFALL, BUCHE, ERSTATTE, FERTIG, LIES, Mit, Nutzer, gespraech
from tests.saetze import aufruf, hermes, runden, satz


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
    erwartet = ["lies(nr=1)", "buche(nr=1)", "No call."]
    assert seite.locator(".soll > :not(h4)").all_inner_texts() == erwartet
    seite.click("#runde-0-0")
    assert seite.locator(".soll > :not(h4)").all_inner_texts() == erwartet
    faelle = datei(
        "f", [{"id": "a", "zuege": [{"frage": "?", "soll": [a]} for a in (LIES, ERSTATTE)]}]
    )
    text = oeffne("bericht", "neu", "--faelle", faelle, bei="fall=a").inner_text("dialog")
    assert re.search(r"erstatte\(nr=1\).*step 1.*step 2.*not recorded", text, re.DOTALL)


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
    assert seite.locator(".beiseite > b").evaluate("e => getComputedStyle(e).opacity < 0.8")
    assert seite.locator(".argument.falsch").inner_text().startswith("notiz")
    assert seite.locator("mark").all_inner_texts() == ["M\\u00fcller", "Mu\\u0308ller"]
    seite.click("#runde-1-1")
    assert "erstatte is forbidden" in seite.locator("dialog").inner_text()


def test_without_an_expectation_the_round_and_argument_that_changed_are_shown(oeffne, datei):
    def lauf(name, *runden_):
        zeilen = [gespraech(aufrufe, FERTIG, runde=n) for n, aufrufe in enumerate(runden_)]
        return datei(name, [zeile for runde in zeilen for zeile in runde])

    eins, zwei = aufruf("buche", nr=1, ort={"a": 1, "b": 2}), aufruf("buche", nr=2, notiz="x")
    ebenso, anders = aufruf("buche", ort={"b": 2, "a": 1.0}, nr=1), aufruf("buche", nr=9, notiz="y")
    dateien = lauf("alt", [eins, zwei]), lauf("neu", [zwei, ebenso], [anders, ebenso])
    for zusatz, markiert in (((), ["nr: 2", "nr: 9"]), (("--ohne-inhalte",), ["nr", "nr"])):
        seite = oeffne("vergleich", *dateien, "--ignoriere", "buche.notiz", *zusatz, bei="fall=a")
        assert seite.locator(".anders").all_inner_texts() == markiert


def test_any_rounds_are_aligned_up_to_a_limit_that_the_page_states(oeffne, datei, monkeypatch):
    def lauf(name, *davor):
        runden_ = ((*davor, aufruf("buche", nr=n, notiz=name), FERTIG) for n in range(2))
        return datei(name, [z for n, r in enumerate(runden_) for z in gespraech(*r, runde=n)])

    befehl = "vergleich", lauf("a", LIES), lauf("b"), lauf("c", LIES, ERSTATTE)
    for wahl in ("0.0-1.1-2.0", "2.1-0.1-1.0"):
        seite = oeffne(*befehl, bei=f"fall=a&runden={wahl}")
        assert [sum("buche" in zelle for zelle in r) for r in reihen(seite)] == [0, 0, 3, 0]
        assert seite.locator(".anders").count() == 6
    monkeypatch.setattr("analyse.auswertung.seitendaten.seite.MAX_AUSRICHTUNGEN", 4)
    for wahl, zusatz, gesagt in (
        ("1.1-2.1", (), 0),
        ("0.0-1.0", (), 1),
        ("0.0-1.0", ["--alle"], 0),
    ):
        seite = oeffne(*befehl, *zusatz, bei=f"fall=a&runden={wahl}")
        assert seite.inner_text("dialog").count("too many different rounds") == gesagt


def test_a_transition_opens_on_the_round_that_made_it(oeffne, datei):
    seite = oeffne("vergleich", datei("a", runden({"a": "--"})), datei("b", runden({"a": "-w"})))
    seite.click(".weg")
    seite.click(".fall a")
    assert "round 1: step 0 · wrong tool" in reihen(seite)[0][1]


def test_nothing_of_a_conversation_is_dropped(oeffne, datei):
    kaputt = Skizze(aufrufe=(("buche", "{nr"),))
    zeilen = gespraech(LIES, Mit(kaputt, ['C:\\tmp "kaputt"']), FERTIG)[1:]
    for nummer, zeile in enumerate(zeilen):
        auftakt = {"role": "system", "content": f"Auftakt {nummer}"}
        zeile["anfrage"]["messages"] = [auftakt, *zeile["anfrage"]["messages"]]
        zeile["zug"] = nummer
    zeilen[0]["anfrage"]["messages"][2]["content"] = "Ich lese."
    seite = oeffne("bericht", datei("p", zeilen), bei="fall=a")
    text = seite.locator("dialog").text_content()
    assert all(t in text for t in ("Auftakt 0", "Auftakt 1", '"lies"', 'C:\\tmp "kaputt"'))
    assert text.count("Buche Nummer 1.") == 1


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
    kaesten = [zelle.bounding_box() for zelle in seite.locator(".schritt").all()]
    assert all(k["width"] > 300 and k["x"] + k["width"] <= 390 for k in kaesten)
    assert "neu, round 0: step 0" in seite.locator("dialog").inner_text()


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


def test_an_outcome_is_the_reason_and_no_reference(oeffne, datei):
    felder = {"soll_gesamt": [aufruf("erstatte")], "veroeffentlicht": {"reward": 0}}
    lauf = datei("p", gespraech(aufruf("buche"), "Gut.", **felder))
    text = oeffne("bericht", lauf, bei="fall=a").locator("body").inner_text()
    assert "Its log's own outcome is a failure (reward: 0)." in text
    assert not [wort for wort in ("erstatte", "Published as", "Expected of") if wort in text]
