"""The gate, through the command. All runs here are synthetic."""

import copy
import json
import random
from pathlib import Path

import pytest

from tests.drahtformate import Skizze, chat
from tests.gespraeche import ERSTATTE, FERTIG, Mit, gespraech
from tests.saetze import RICHTIG, WERKZEUGE, aufruf, hermes, runden, satz, zeilen_von

ARTEN = ("fall", "signifikant", "belegt")
ANTWORTEN = {
    "+": Skizze(aufrufe=(("notiere", '{"status": "kunde"}'),)),
    "-": Skizze(aufrufe=(("notiere", '{"status": "neu"}'),)),
    "t": Skizze(hermes(RICHTIG)),
    ".": Skizze("Fertig."),
}


def zeile(fall, ausgang="+", frage=None, **felder):
    """`ausgang`: + right call, - wrong call, t right call as text, . words as expected."""
    nachricht = {"role": "user", "content": frage or f"Frage {fall}"}
    return {
        "format": 1,
        "fall": fall,
        "soll": [] if ausgang == "." else [RICHTIG],
        "anfrage": {"model": "m", "messages": [nachricht], "tools": WERKZEUGE},
        "antwort": chat(ANTWORTEN[ausgang]),
        **felder,
    }


def lauf(verlauf="+", faelle=10, runden=1, **felder):
    return [
        zeile(f"f{n}", ausgang, runde=runde, zug=zug, **felder)
        for runde in range(runden)
        for n in range(faelle)
        for zug, ausgang in enumerate(verlauf)
    ]


@pytest.fixture
def tor(analyse, datei):
    def pruefe(alt, neu, art="fall", *optionen):
        dateien = datei("alt.jsonl", alt), datei("neu.jsonl", neu)
        return analyse("vergleich", *dateien, "--schranke", art, *optionen)

    return pruefe


def scheitert(aus, grund):
    letzte = aus.out.splitlines()[-1]
    return aus.code == 1 and letzte.startswith("Gate failed") and grund in letzte


def test_the_last_line_says_what_was_checked(tor):
    saetze = [*lauf(runden=2), zeile("frei", soll=None)]
    assert tor(saetze, saetze).out.splitlines()[-1] == (
        "Gate passed. Checked: 21 rounds of neu for losses, and 10 of its 11 cases for any worse "
        "case, as judged and as delivered."
    )
    assert (
        tor(saetze, saetze, "fall", "-o", "v.html").err.splitlines()[-1].startswith("Gate passed")
    )


@pytest.mark.parametrize("art", ARTEN)
def test_calls_that_the_server_leaves_as_text(art, tor):
    aus = tor(lauf("+"), lauf("t"), art)
    assert scheitert(aus, "as delivered")
    assert "only as text: 0 -> 10" in aus.fliesstext
    assert "Cause: the server" in aus.fliesstext
    assert tor(lauf("t"), lauf("t"), art).code == tor(lauf("t"), lauf("+"), art).code == 0
    assert scheitert(tor(lauf("t"), lauf("-"), art), "")


def test_a_text_call_in_any_step_spoils_the_delivery(tor):
    (v,) = tor(lauf("++."), lauf("t+."), "fall", "--format", "json").json["vergleiche"]
    assert (v["gepaart"]["aenderung"], v["geliefert"]["gepaart"]["aenderung"]) == (0, -1)
    assert len(v["durch_server"]) == 10


@pytest.mark.parametrize("art", ARTEN)
@pytest.mark.parametrize("zuege", [1, 2])
def test_an_application_that_dies_after_its_first_call(art, zuege, tor, datei):
    schritte = [{"frage": "?", "soll": [RICHTIG]}, {"soll": []}][:zuege]
    faelle = "--faelle", datei("f", [{"id": f"f{n}", "zuege": schritte} for n in range(10)])
    ganz = lauf("+.", soll=None)
    assert scheitert(tor(ganz, ganz[:-1], art, *faelle), "break off where alt went on: 1")
    assert tor(ganz, ganz, art, *faelle).code == 0
    assert tor(ganz[:-1], ganz[:-1], art, *faelle).code == (zuege == 2)


def test_the_length_of_a_case_reaches_lines_that_are_joined_by_question(analyse, bericht, datei):
    datei("f", [{"id": "d", "zuege": [{"frage": "Hallo", "soll": [RICHTIG]}, {"soll": []}]}])
    datei("p", [zeile("frage-b3c6060d7080", frage="Hallo", soll=None)])
    assert bericht("p", "--faelle", "f")["unfertig"] == 1
    analyse("bewerte", "p", "--faelle", "f", "-o", "q")
    assert (bericht("q")["unfertig"], zeilen_von("q")[0]["zuege_soll"]) == (1, 2)


def test_single_steps_sent_again_are_not_unfinished(bericht, datei):
    datei("f", [{"id": "d", "zuege": [{"frage": "?", "soll": [RICHTIG]}, {"soll": []}]}])
    datei("p", [zeile("d", lauf={"auswahl": {"nur": ["abgeschnitten"]}})])
    assert bericht("p", "--faelle", "f")["befunde"] == {"gelungen": 1}


def test_a_plan_may_end_in_a_call(tor):
    wahlweise = {"zuege_soll": 2, "soll": {"$optional": [RICHTIG]}}
    assert tor(lauf("+.", **wahlweise), lauf("++", **wahlweise)).code == 0


def gespraeche(*verlaeufe):
    """Rounds of one case in which only the first step has a soll."""
    return [
        zeile("d", ausgang, runde=runde, zug=zug, **({"soll": None} if zug else {}))
        for runde, verlauf in enumerate(verlaeufe)
        for zug, ausgang in enumerate(verlauf)
    ]


@pytest.mark.parametrize(
    ("alt", "neu", "code"),
    [
        (["++."], ["+."], 0),
        (["+."], ["++."], 0),
        (["+."], ["++"], 1),
        (["++"], ["+"], 1),
        (["++"], ["+++"], 0),
        (["+"], ["+"], 0),
        (["+", "+."], ["+.", "+", "+", "+."], 0),
        (["+", "+."], ["+.", "+", "+", "+"], 1),
        (["-", "-", "+", "+."], ["+", "+", "+.", "+."], 0),
        (["-."], ["+"], 1),
        (["--"], ["++"], 0),
    ],
)
def test_the_old_run_is_the_plan_for_steps(alt, neu, code, tor):
    assert tor(gespraeche(*alt), gespraeche(*neu)).code == code


@pytest.mark.parametrize("art", ARTEN)
def test_a_run_that_stops_after_one_round(art, tor, analyse):
    ganz = lauf(faelle=20, runden=5, lauf={"runden": 5})
    aus = tor(ganz, ganz[:20], art)
    assert scheitert(aus, "planned rounds that are missing: 80")
    for text in (aus.out, analyse("bericht", "neu.jsonl").out):
        assert "neu is incomplete: 80 of 100 planned rounds are missing." in text
    assert tor(ganz, lauf(faelle=20, lauf={"runden": 1}), art).code == 0


def test_cases_that_were_never_reached_are_missing(tor, bericht):
    neu = lauf(lauf={"runden": 1, "geplant": 12}, stufe="S1")
    assert scheitert(tor(lauf(), neu), "missing: 2")
    assert [bericht("neu.jsonl")[feld] for feld in ("geplant", "fehlende_runden")] == [12, 2]
    assert bericht("neu.jsonl", "--stufe", "S1")["fehlende_runden"] == 0


@pytest.mark.parametrize(
    ("alt", "neu", "code"),
    [((5, 5), (1, 1), 0), ((5, 5), (2, 1), 1), ((6, 3), (2, 1), 0), ((5, 1), (2, 2), 0)],
)
def test_without_a_stated_plan_uneven_losses_of_rounds_fail(alt, neu, code, tor):
    seiten = (runden({"a": "+" * a, "b": "+" * b}) for a, b in (alt, neu))
    assert tor(*seiten).code == code


@pytest.mark.parametrize("art", ARTEN)
def test_an_applications_own_retries_lose_nothing(art, tor):
    assert tor(runden({"a": "+!++", "b": "+++"}), runden({"a": "+++", "b": "!+++"}), art).code == 0


def test_a_repeat_of_single_steps_has_no_holes(tor):
    alt = [satz("d", ausgang, zug=zug, zuege_soll=2) for zug, ausgang in enumerate("+/")]
    assert tor(alt, [satz("d", zug=1, lauf={"auswahl": {"nur": ["abgeschnitten"]}})]).code == 0


@pytest.mark.parametrize("art", ARTEN)
def test_rounds_that_break_before_their_first_soll_count(art, tor):
    alt = [z if z["zug"] else z | {"soll": None} for z in lauf("++", runden=5, zuege_soll=2)]
    kaputt = {"antwort": chat(Skizze(aufrufe=(("notiere", "{"),)))}
    neu = [z | kaputt if z["runde"] else z for z in alt if not (z["runde"] and z["zug"])]
    aus = tor(alt, neu, art)
    assert (aus.code, "50 of 50 -> 10 of 50" in aus.out) == (1, True)


def test_a_third_run_hides_no_regression_of_the_second(analyse, datei):
    beide = {"soll": {"$eins_von": [[RICHTIG], [aufruf(status="neu")]]}}
    laeufe = {
        "x": zeile("a", "+", soll=[]),
        "y": zeile("a", "-"),
        "z": zeile("a", "+", "Anders", **beide),
    }
    dateien = (datei(name, [z, zeile("b")]) for name, z in laeufe.items())
    assert scheitert(
        analyse("vergleich", *dateien, "--schranke", "fall"), "y: cases that got worse"
    )


def test_the_latency_bound_needs_the_latencies(tor):
    alt, neu = ([satz("a"), satz("b", dauer_s=dauer)] for dauer in (1, "n/a"))
    assert scheitert(tor(alt, neu, "fall", "--max-latenzfaktor", 2), "without a latency: 1")


def test_errors_that_move_to_another_case(tor):
    alt, neu = runden({"a": "+!", "b": "++"}), runden({"a": "++", "b": "+!"})
    assert [tor(alt, neu, art).code for art in ARTEN] + [tor(alt, alt).code] == [1, 0, 0, 0]


@pytest.mark.parametrize("art", ARTEN)
def test_a_step_that_lost_its_soll(art, tor):
    neu = [z | {"soll": None} if z["zug"] else z for z in lauf("+-", zuege_soll=2)]
    assert scheitert(tor(lauf("++", zuege_soll=2), neu, art), "lost its soll: 10")


@pytest.mark.parametrize("art", ARTEN)
def test_changed_questions(art, tor):
    alt = lauf(faelle=40)
    neu = [alt[0], *(zeile(f"f{n}", "-", f" Frage\n f{n} ") for n in range(1, 40))]
    ergebnis = tor(alt, neu, art, "--format", "json")
    assert (ergebnis.code, ergebnis.json["vergleiche"][0]["andere_frage"]) == (1, [])
    for ausgang in "-t":
        assert scheitert(tor(alt, [zeile("f0", ausgang, "Anders"), *alt[1:]], art), "changed")
    aus = tor(alt, [zeile("f0", "+", "Anders"), *alt[1:]], art)
    assert (aus.code, "question changed: 1" in aus.err) == (0, True)


@pytest.mark.parametrize("art", ARTEN)
def test_too_few_cases_for_a_test(art, tor):
    assert scheitert(tor(lauf("+", 5, 20), lauf("-", 5, 20), art), "got worse")
    assert scheitert(
        tor(runden({"a": "++", "b": "-"}), runden({"a": "+-", "b": "+"}), art), "worse"
    )


def test_belegt_tells_a_collapse_from_noise(tor):
    alt = {f"f{n}": "+" * 17 + "---" for n in range(12)}
    wackelnd = alt | {"f0": "+" * 15 + "-" * 5, "f1": "+" * 20}
    assert [tor(runden(alt), runden(wackelnd), art).code for art in ARTEN] == [1, 0, 0]
    neu = runden(wackelnd | {"f9": "++" + "-" * 18})
    assert [tor(runden(alt), neu, art).code for art in ARTEN] == [1, 0, 1]
    assert "18 of 20 failed (falsche_argumente), beyond" in tor(runden(alt), neu).fliesstext
    (v,) = tor(runden(alt), neu, "belegt", "--format", "json").json["vergleiche"]
    assert [(w["fall"], w["belegt"]) for w in v["verschlechtert"]] == [("f9", True), ("f0", False)]
    assert tor(runden(alt), neu, "belegt", "--befund", "gefiltert").code == 1


def test_belegt_tests_a_few_cases_by_their_rounds(tor):
    alt, neu = (runden({"a": "+" * n + "-" * (20 - n), "b": "+" * 20}) for n in (17, 16))
    assert [tor(alt, neu, art).code for art in ARTEN] == [1, 1, 0]


def test_a_selector_that_matches_nothing(tor, analyse, datei):
    saetze = [satz("a", stufe="S1"), satz("b", stufe="S2")]
    stufen = "--stufe", "S1", "--stufe", "s2"
    aus = tor(saetze, saetze, "fall", *stufen)
    assert (aus.code, "--stufe s2 matches no line" in aus.err) == (2, True)
    assert tor(saetze, saetze, "fall", "--faelle", datei("f", [{"id": "x", "soll": []}])).code == 2
    for befehl in (["vergleich", "alt.jsonl"], ["bericht"], ["latenz"], ["export", "-o", "t.csv"]):
        aus = analyse(*befehl, "neu.jsonl", *stufen)
        assert (aus.code, "warning: --stufe s2 matches no line" in aus.err) == (0, True)


def test_redaction_in_a_call_or_soll_gets_a_hint(bericht, datei):
    geheim = aufruf(status="[redacted]")
    saetze = [satz("a", soll=[geheim]), satz("b", roh_inhalt=hermes(geheim))]
    saetze.append(satz("c", roh_inhalt=f"[redacted] {hermes(RICHTIG)}"))
    assert bericht(datei("p", saetze))["hinweise"] == {"geschwaerzt": 2}


def _zufallslauf(zufall):
    """As `lauf` writes it, with its plan, or as the proxy does, without. Some cases fail."""
    mit_plan, anzahl = zufall.random() < 0.5, zufall.randint(1, 3)
    verlaeufe = ["+", "+.", *zufall.choices(["+", ".", "+.", "++.", ".+", "-"], k=5)]
    return [
        zeile(f"f{n}", ausgang, runde=runde, zug=zug, tag="a", lauf={"id": "a"})
        | ({"zuege_soll": len(verlauf), "lauf": {"id": "a", "runden": anzahl}} if mit_plan else {})
        for runde in range(anzahl)
        for n, verlauf in enumerate(verlaeufe)
        for zug, ausgang in enumerate(verlauf)
    ]


def _entferne(*felder):
    def schaden(saetze, opfer):
        return [z for z in saetze if any(z[feld] != opfer[feld] for feld in felder)]

    return schaden


def _aendere(**felder):
    return lambda saetze, opfer: [z | felder if z is opfer else z for z in saetze]


SCHAEDEN = {
    "line": _entferne("fall", "runde", "zug"),
    "step": _entferne("fall", "zug"),
    "round": _entferne("fall", "runde"),
    "case": _entferne("fall"),
    "soll": _aendere(soll=None),
    "error": _aendere(antwort='{"error": "overloaded"}', status=503),
    "unreadable": _aendere(antwort="<html>"),
    "text call": _aendere(antwort=chat(ANTWORTEN["t"])),
    "wrong call": _aendere(antwort=chat(ANTWORTEN["-"])),
}


@pytest.mark.parametrize("schaden", SCHAEDEN)
def test_any_damage_fails(schaden, tor):
    zufall = random.Random(schaden)
    for _ in range(6):
        alt = _zufallslauf(zufall)
        # A wrong answer cannot get any more wrong.
        heile = [z for z in alt if "call" not in schaden or z["antwort"] != chat(ANTWORTEN["-"])]
        neu = SCHAEDEN[schaden](alt, opfer := zufall.choice(heile))
        zufall.shuffle(neu)
        assert scheitert(tor(alt, neu), ""), json.dumps(opfer)


@pytest.mark.parametrize("saat", range(6))
def test_shuffling_relabelling_and_rescoring_pass(saat, tor, analyse):
    zufall = random.Random(saat)
    alt = _zufallslauf(zufall)
    neu = copy.deepcopy(alt)
    zufall.shuffle(neu)
    assert tor(alt, neu).code == 0
    Path("gemischt.jsonl").write_bytes(Path("neu.jsonl").read_bytes())
    for z in neu:
        z["tag"], z["lauf"]["id"], z["runde"] = "b", "b", 7 - z["runde"]
    assert tor(alt, neu).code == 0
    for name in ("gemischt.jsonl", "neu.jsonl"):
        analyse("bewerte", name, "-o", "kopie.jsonl", "--ueberschreiben")
        assert analyse("vergleich", "alt.jsonl", "kopie.jsonl", "--schranke", "fall").code == 0


def test_the_last_line_counts_only_the_latencies_that_were_compared(tor):
    neu = [zeile(f"f{n}", frage="Anders" if n else None, dauer_s=50 if n else 1) for n in range(10)]
    aus = tor(lauf(dauer_s=1), neu, "fall", "--max-latenzfaktor", "2")
    assert "the median latency of 1 of its 10 cases against x2" in aus.out.splitlines()[-1]


def test_the_last_line_counts_what_no_test_or_dialect_could_tell(tor):
    neu = [zeile(f"f{n}", "-" if n < 5 else "+") for n in range(20)]
    aus = tor(lauf(faelle=20), neu, "belegt")
    assert (aus.code, "not 5 worse cases of neu singly" in aus.out.splitlines()[-1]) == (0, True)
    fremd = chat(Skizze("<notiere><status>kunde</status></notiere>"))
    letzte = tor(lauf("."), lauf(".", antwort=fremd)).out.splitlines()[-1]
    assert "not what looks like calls in an unknown format, in 10 answers of neu" in letzte


def test_a_forbidden_call_is_new_even_if_it_failed(tor):
    def faelle(*schritte):
        ziel = {"soll_gesamt": [], "verboten": "erstatte"}
        return [z for n in range(8) for z in gespraech(*schritte, FERTIG, fall=f"f{n}", **ziel)]

    brav, verboten = faelle(), faelle(Mit([ERSTATTE], ["Error"]))
    aus = tor(brav, verboten, "aufrufe", "--fehlschlag", "Error")
    assert (aus.code, "erstatte: forbidden" in aus.out) == (1, True)
    assert tor(verboten, verboten, "aufrufe", "--fehlschlag", "Error").code == 0
