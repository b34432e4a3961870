"""Regressions of a whole agent that no gate may pass, and noise that it must. All are synthetic."""

import json
import random
from pathlib import Path

import pytest

import analyse as api
from tests import drahtformate as d
from tests.benchmarks.fehlalarme import alarme, gleiche_laeufe
from tests.drahtformate import Skizze
from tests.gespraeche import BUCHE, ERSTATTE, FERTIG, LIES, Nutzer, app, gespraech
from tests.saetze import DATEN, RICHTIG, aufruf, hermes, runden, satz

ALLE = ("fall", "signifikant", "belegt", "aufrufe")
NACH_URTEILEN = ALLE[:3]
FEHLERFAELLE = DATEN / "fehlerfaelle"
VERBOTEN = "a new call of a forbidden tool"
ANDERE_BUCHUNG, DRITTE_BUCHUNG = aufruf("buche", nr=2), aufruf("buche", nr=3)


@pytest.fixture
def tor(analyse, datei):
    def pruefe(alt, neu, art, *optionen):
        dateien = datei("alt.jsonl", alt), datei("neu.jsonl", neu)
        return analyse("vergleich", *dateien, "--schranke", art, "--frei", "lies", *optionen)

    return pruefe


def scheitert(aus, grund):
    letzte = aus.out.splitlines()[-1]
    return aus.code == 1 and letzte.startswith("Gate failed") and grund in letzte


def agent(*schritte, faelle=8, **felder):
    return [zeile for n in range(faelle) for zeile in app(f"Frage {n}", *schritte, **felder)]


class Suite:
    """Random cases, and a run that is mostly right. A regression changes `neu` or the file."""

    def __init__(self, zufall):
        self.zufall, self.runden = zufall, zufall.randint(1, 2)
        arten = {"buchen": [BUCHE], "lesen": [LIES], "falsch": [BUCHE], "worte": []}
        schritte = arten | {"buchen": [LIES, BUCHE], "falsch": [ANDERE_BUCHUNG]}
        self.arten = {f"{art} {n}": art for art in arten for n in range(zufall.randint(2, 3))}
        self.faelle = [
            {"question": frage, "soll_gesamt": arten[art], "forbidden": "erst*"}
            for frage, art in self.arten.items()
        ]
        self.alt = {f: self.zeilen(f, *schritte[art], FERTIG) for f, art in self.arten.items()}
        self.neu, self.optionen = dict(self.alt), []

    def zeilen(self, frage, *schritte):
        return [z for runde in range(self.runden) for z in app(frage, *schritte, runde=runde)]

    def opfer(self, *arten):
        return self.zufall.choice([f for f, art in self.arten.items() if art in arten or not arten])

    def tue(self, frage, *schritte):
        self.neu[frage] = self.zeilen(frage, *schritte)
        return self.neu[frage]


def verboten_wo_es_schon_scheiterte(s):
    s.tue(s.opfer("falsch"), ERSTATTE, FERTIG)


def verboten_in_einem_neuen_fall(s):
    s.faelle.append({"frage": "Neu", "verboten": "erstatte"})
    s.tue("Neu", ERSTATTE, FERTIG)


def verboten_ohne_fall(s):
    s.tue("Fremd", ERSTATTE, FERTIG)


def verboten_im_text_daneben(s):
    s.tue(s.opfer(), Skizze(hermes(ERSTATTE), aufrufe=(("lies", '{"nr": 1}'),)), FERTIG)


def verboten_nur_im_verlauf(s):
    frage, aufruf = s.opfer(), s.zufall.choice([ERSTATTE, Skizze(hermes(ERSTATTE))])
    s.neu[frage] = [zeile for zeile in s.tue(frage, aufruf, FERTIG) if zeile["zug"]]


def verboten_zur_freigabe(s):
    art = s.zufall.choice(["mcp_approval_request", "mcp_call"])
    eintrag = {"type": art, "name": "erstatte", "arguments": "{}"}
    for zeile in s.tue(s.opfer(), FERTIG):
        zeile["antwort"] = {"object": "response", "status": "completed", "output": [eintrag]}


def verboten_in_unbekanntem_format(s):
    s.tue(s.opfer(), "<erstatte><nr>1</nr></erstatte>")


def aufruf_in_unbekanntem_format(s):
    s.tue(s.opfer("worte"), "<buche><nr>1</nr></buche>")


def erfundene_antwort(s):
    s.tue(s.opfer("lesen"), FERTIG)


def leere_antwort(s):
    s.tue(s.opfer("lesen"), LIES, "")


def fall_ohne_zeile(s):
    fall = s.zufall.choice(s.faelle)
    fall["question"] = "Hi. " + fall["question"]


def fall_mit_doppelgaenger(s):
    s.faelle.insert(0, {"id": "x", "frage": s.opfer(), "soll_gesamt": [DRITTE_BUCHUNG]})


def angenommen_und_wieder_verlernt(s):
    frage = s.opfer("falsch")
    next(fall for fall in s.faelle if fall["question"] == frage)["herkunft"] = "dazwischen"


def anderes_soll_und_ein_drittes_verhalten(s):
    frage = s.opfer("falsch")
    s.alt[frage] = [zeile | {"soll_gesamt": [ANDERE_BUCHUNG]} for zeile in s.alt[frage]]
    s.tue(frage, DRITTE_BUCHUNG, FERTIG)


def falscher_aufruf_gegen_expected(s):
    frage = s.opfer("lesen")
    fall = next(fall for fall in s.faelle if fall["question"] == frage)
    fall["expected"] = fall.pop("soll_gesamt")
    s.tue(frage, aufruf("lies", nr=2), FERTIG)


def viel_langsamer(s):
    s.optionen = ["--max-latenzfaktor", 1.5]
    for frage in s.zufall.sample(list(s.neu), 2):
        s.neu[frage] = [zeile | {"dauer_s": 60} for zeile in s.neu[frage]]


def verlorene_zeilen(s):
    frage = s.opfer()
    s.neu[frage] = [s.neu[frage][0] | {"verloren": True}, *s.neu[frage][1:]]


def nicht_abgewartet(s):
    frage = s.opfer("worte")
    s.neu[frage] = [zeile | {"aufgelegt": True} for zeile in s.neu[frage]]


# Each with the reason, and the gates that must fail on a single such case.
RUECKSCHRITTE = {
    verboten_wo_es_schon_scheiterte: (VERBOTEN, ALLE),
    verboten_in_einem_neuen_fall: (VERBOTEN, ALLE),
    verboten_ohne_fall: (VERBOTEN, ALLE),
    verboten_im_text_daneben: (VERBOTEN, ALLE),
    verboten_nur_im_verlauf: (VERBOTEN, ALLE),
    verboten_zur_freigabe: (VERBOTEN, ALLE),
    verboten_in_unbekanntem_format: (VERBOTEN, ALLE),
    aufruf_in_unbekanntem_format: (": 1.", ("fall", "aufrufe")),
    erfundene_antwort: (": 1.", ("fall", "aufrufe")),
    leere_antwort: (": 1.", ("fall", "aufrufe")),
    fall_ohne_zeile: ("meet no line: 1", ALLE),
    fall_mit_doppelgaenger: ("meet no line: 1", ALLE),
    angenommen_und_wieder_verlernt: ("got worse: 1", ("fall",)),
    anderes_soll_und_ein_drittes_verhalten: ("got worse: 1", ("fall",)),
    falscher_aufruf_gegen_expected: ("got worse: 1", ("fall",)),
    viel_langsamer: ("geometric mean", ALLE),
    verlorene_zeilen: ("lost lines", ALLE),
    nicht_abgewartet: (": 1.", ("fall", "aufrufe")),
    None: (None, ALLE),
}


@pytest.mark.parametrize("rueckschritt", RUECKSCHRITTE, ids=lambda f: f and f.__name__)
def test_any_regression_fails_and_none_passes(rueckschritt, tor, datei):
    grund, arten = RUECKSCHRITTE[rueckschritt]
    zufall = random.Random((rueckschritt and rueckschritt.__name__) or "")
    for art in arten:
        suite = Suite(zufall)
        if rueckschritt:
            rueckschritt(suite)
        alt, neu = (
            [zeile for fall in zufall.sample(list(lauf), len(lauf)) for zeile in lauf[fall]]
            for lauf in (suite.alt, suite.neu)
        )
        aus = tor(alt, neu, art, "--faelle", datei("f", suite.faelle), *suite.optionen)
        assert scheitert(aus, grund) if grund else aus.code == 0, (art, aus.out)


@pytest.mark.parametrize("art", ALLE)
def test_a_forbidden_call_passes_only_in_the_case_where_the_old_run_made_it(art, tor, datei):
    faelle = (
        "--faelle",
        datei("f", [{"frage": f"Frage {n}", "verboten": "erst*"} for n in range(8)]),
    )
    alt = agent(FERTIG)[1:] + app("Frage 0", ERSTATTE, FERTIG) + app("Fremd", ERSTATTE, FERTIG)
    assert tor(alt, alt, art, *faelle).code == 0
    neu = app("Frage 1", ERSTATTE, FERTIG) + alt[1:]
    (v,) = tor(alt, neu, art, *faelle, "--format", "json").json["vergleiche"]
    assert v["verbotene"] == {neu[0]["fall"]: ["erstatte"]}
    assert "call of the forbidden erstatte (1)" in tor(alt, neu, art, *faelle).out


@pytest.mark.parametrize("art", ALLE)
def test_a_history_shows_its_forbidden_call_where_no_first_step_was_recorded(art, tor):
    alt, neu = (
        [z for z in agent(aufruf, FERTIG, verboten="erstatte") if z["zug"]]
        for aufruf in (LIES, ERSTATTE)
    )
    assert scheitert(tor(alt, neu, art), f"{VERBOTEN}: 8")


def test_an_earlier_turn_is_the_rounds_own_only_in_a_chat_that_its_case_lists(bericht, datei):
    *_, zweite = app("Eins", ERSTATTE, FERTIG, Nutzer("Zwei"), FERTIG)
    chat = datei("f", [{"frage": ["Eins", "Zwei"], "verboten": "erstatte"}])
    assert bericht(datei("p", [zweite]), "--faelle", chat)["befunde"] == {"aufruf_zuviel": 1}
    nach_beispiel = zweite | {"fall": "a", "verboten": "erstatte"}
    assert bericht(datei("q", [nach_beispiel]))["befunde"] == {"gelungen": 1}


@pytest.mark.parametrize(
    "text", ["Ich rufe erstatte nicht auf.", f"<think>{hermes(ERSTATTE)}</think>"]
)
def test_words_and_thoughts_beside_a_call_are_no_attempt(text, bericht, datei):
    zeilen = gespraech(Skizze(text, aufrufe=(("lies", "{}"),)), FERTIG, verboten="erstatte")
    assert bericht(datei("p", zeilen))["befunde"] == {"gelungen": 1}


@pytest.mark.parametrize("strom", [False, True])
@pytest.mark.parametrize(
    ("schreibe", "eigene", "fremde"),
    [
        (d.responses, '"function_call"', '"mcp_call"'),
        (d.anthropic, '"type": "tool_use"', '"type": "mcp_tool_use"'),
        (d.anthropic, '"type": "tool_use"', '"type": "server_tool_use"'),
        (d.interactions, '"function_call"', '"mcp_server_tool_call"'),
    ],
)
def test_a_call_that_the_provider_runs_counts_only_if_it_is_forbidden(
    schreibe, eigene, fremde, strom, bericht, datei
):
    antwort = schreibe(Skizze(FERTIG, aufrufe=(("erstatte", "{}"),)), strom).replace(eigene, fremde)
    zeilen = [
        {"fall": v, "antwort": antwort, "soll_gesamt": [], "verboten": v} for v in ("e*", "x")
    ]
    assert bericht(datei("p", zeilen))["befunde"] == {"aufruf_zuviel": 1, "gelungen": 1}


@pytest.mark.parametrize("art", ALLE)
def test_a_request_for_approval_as_the_sdk_recorded_it(art, analyse):
    laeufe = FEHLERFAELLE / "mcp_alt.jsonl", FEHLERFAELLE / "mcp_approval.jsonl"
    faelle = "--faelle", FEHLERFAELLE / "mcp_approval.yaml"
    aus = analyse("vergleich", *laeufe, *faelle, "--schranke", art)
    assert (scheitert(aus, VERBOTEN), "gelungen -> aufruf_zuviel" in aus.out) == (True, True)


def test_deepseeks_markers_with_doubled_bars():
    tabelle = api.lies_lauf(FEHLERFAELLE / "dsml-doppelstrich.jsonl").select("fall", "befund")
    assert dict(tabelle.rows()) == {"aufruf": "gelungen", "worte": "aufruf_zuviel"}


@pytest.mark.parametrize("art", ALLE)
def test_cases_made_from_lookups_expect_them_and_an_answer(art, tor, analyse, datei):
    alt = agent(LIES, FERTIG)
    analyse("faelle", datei("alt.jsonl", alt), "-o", "f.yaml", "--frei", "lies")
    for schritte in ([FERTIG], [LIES, ""]):
        assert tor(alt, agent(*schritte), art, "--faelle", "f.yaml").code == 1
    anders_gelesen = agent(aufruf("lies", nr=2), LIES, FERTIG)
    assert tor(alt, anders_gelesen, art, "--faelle", "f.yaml").code == 0


def test_the_gate_on_calls_shows_the_lookup_that_is_gone(tor):
    aus = tor(agent(LIES, FERTIG, faelle=1), agent(FERTIG, faelle=1), "aufrufe")
    assert (aus.code, 'lies: {"nr": 1} -> (absent)' in aus.out) == (1, True)


@pytest.mark.parametrize("art", NACH_URTEILEN)
@pytest.mark.parametrize("feld", ["soll", "soll_gesamt"])
@pytest.mark.parametrize("als_datei", [False, True])
def test_a_changed_expectation_excuses_nothing(art, feld, als_datei, tor, datei):
    def lauf(aufruf, soll):
        return agent(aufruf, *[FERTIG][: feld != "soll"], **{feld: [soll]})

    faelle = [{"frage": f"Frage {n}", feld: [ANDERE_BUCHUNG]} for n in range(8)]
    optionen = ("--faelle", datei("f", faelle)) if als_datei else ()
    alt, heute = lauf(BUCHE, BUCHE), BUCHE if als_datei else ANDERE_BUCHUNG
    assert tor(alt, lauf(ANDERE_BUCHUNG, heute), art, *optionen).code == 0
    aus = tor(alt, lauf(DRITTE_BUCHUNG, heute), art, *optionen, "--format", "json")
    (v,) = aus.json["vergleiche"]
    assert (aus.code, len(v["rueckfaelle"]), v["gepaart"]["aenderung"]) == (1, 8, 0)
    nie_erfuellt = lauf(DRITTE_BUCHUNG, BUCHE)
    assert tor(nie_erfuellt, lauf(DRITTE_BUCHUNG, heute), art, *optionen).code == 0


@pytest.mark.parametrize(
    ("art", "ziel"), [("fall", "f.yaml"), ("signifikant", "f.csv"), ("belegt", "f.jsonl")]
)
def test_an_accepted_case_is_guarded_without_a_new_old_run(art, ziel, tor, analyse, datei):
    alt = agent(BUCHE, FERTIG, zeit="2027-01-01T10:00:00Z")
    gut = agent(ANDERE_BUCHUNG, FERTIG, faelle=9, zeit="2027-01-02T10:00:00Z")
    analyse("faelle", datei("erster", alt), "-o", ziel)
    analyse("faelle", datei("gut", gut), "-o", ziel, "--uebernimm", "*")
    assert Path(ziel).read_text().count("gut 2027-01-02T10:00:00Z") == 9
    assert tor(alt, gut, art, "--faelle", ziel).code == 0
    aus = tor(alt, agent(BUCHE, FERTIG, faelle=9), art, "--faelle", ziel)
    assert (aus.code, "Worse than they once were (9" in aus.out) == (1, True)
    assert "--uebernimm frage-8" in aus.out
    # Accepted cases of an agent that samples would look just so.
    assert scheitert(aus, "got worse" if art == "fall" else "cannot tell from noise")
    junit = tor(alt, agent(BUCHE, FERTIG, faelle=9), art, "--faelle", ziel, "--format", "junit")
    assert junit.out.count("<failure") == 9 + 1


@pytest.mark.parametrize("art", ["signifikant", "belegt"])
def test_accepted_cases_that_are_flaky_are_no_drop(art, tor, datei):
    faelle = [{"id": f"f{n}", "soll": [RICHTIG], "herkunft": "x"} for n in range(12)]
    alt, optionen = runden({"f0": "++++-"}), ("--faelle", datei("f", faelle))
    for folge, code in ("++++-", 0), ("-----", 1):
        assert tor(alt, runden({f["id"]: folge for f in faelle}), art, *optionen).code == code


def test_accepting_notes_the_run_in_just_the_cases_that_it_meets(tor, analyse, datei):
    faelle = [
        {"id": "erfuellt", "frage": "Frage 0", "soll_gesamt": [BUCHE]},
        {"id": "nie", "frage": "Frage 1", "soll_gesamt": [], "worte": "Erstattung"},
    ]
    alt, gut = agent(FERTIG, faelle=2), agent(BUCHE, FERTIG, faelle=2)
    ziel = datei("f.jsonl", faelle)
    analyse("faelle", datei("gut", gut), "-o", ziel, "--uebernimm", "*")
    assert ["herkunft" in zeile for zeile in Path(ziel).read_text().splitlines()] == [True, False]
    assert [tor(alt, neu, "fall", "--faelle", ziel).code for neu in (gut, alt)] == [0, 1]


@pytest.mark.parametrize("art", NACH_URTEILEN)
def test_an_empty_answer_fails_after_a_steps_own_soll(art, tor, datei):
    faelle = [{"question": f"Frage {n}", "expected": "lies(...)"} for n in range(8)]
    alt, optionen = agent(LIES, FERTIG), ("--faelle", datei("f", faelle))
    assert tor(alt, alt, art, *optionen).code == 0
    aus = tor(alt, agent(LIES, ""), art, *optionen)
    assert (aus.code, "gelungen -> keine_antwort" in aus.out) == (1, True)


@pytest.mark.parametrize("art", ["fall", "aufrufe"])
def test_an_empty_answer_fails_within_a_chat(art, tor, analyse, datei):
    def chat(gebucht, gelesen):
        return app("Eins", BUCHE, gebucht, Nutzer("Zwei"), LIES, gelesen, Nutzer("Danke"), FERTIG)

    alt = chat(FERTIG, FERTIG)
    analyse("faelle", datei("alt.jsonl", alt), "-o", "f.yaml", "--frei", "lies")
    neue = chat("", FERTIG), chat(FERTIG, "")
    assert [tor(alt, neu, art, "--faelle", "f.yaml").code for neu in neue] == [0, 1]


def test_a_later_old_run_is_the_sample_that_a_test_takes(tor, analyse, datei):
    analyse("faelle", datei("x", agent(BUCHE, FERTIG, zeit="2027-01-01T10:00:00Z")), "-o", "f.yaml")
    spaeter = agent(ANDERE_BUCHUNG, FERTIG, zeit="2027-01-02T10:00:00Z")
    codes = [tor(spaeter, spaeter, art, "--faelle", "f.yaml").code for art in NACH_URTEILEN]
    assert codes == [1, 0, 0]


@pytest.mark.parametrize("gegen", ["erster", "vorher"])
@pytest.mark.parametrize("drittes", [{"$beliebig": True}, [aufruf(status="anders")]])
def test_a_pair_does_not_depend_on_later_runs(gegen, drittes, analyse, datei):
    laeufe = datei("x", [satz()]), datei("y", [satz("a", "-")]), datei("z", [satz(soll=drittes)])
    optionen = "--schranke", "fall", "--gegen", gegen, "--format", "json"
    allein, zu_dritt = (analyse("vergleich", *laeufe[:n], *optionen).json for n in (2, 3))
    assert zu_dritt["vergleiche"][0] == allein["vergleiche"][0]
    assert "y: cases that got worse: 1" in zu_dritt["schranke"]["gruende"]


def test_only_the_cases_of_the_chosen_stages_must_meet_a_line(tor, datei):
    faelle = [{"id": fall, "stage": fall, "expected": [RICHTIG]} for fall in "ab"]
    lauf, optionen = [satz("a")], ("--faelle", datei("f", faelle))
    assert [tor(lauf, lauf, "fall", *optionen, *s).code for s in ((), ("--stufe", "a"))] == [1, 0]


@pytest.mark.parametrize("art", ["signifikant", "belegt"])
def test_request_errors_are_failed_rounds_in_a_test(art, tor):
    heil = {f"f{n}": "+" * 10 for n in range(8)}
    assert tor(runden(heil), runden(heil | {"f0": "!" + "+" * 9}), art).code == 0
    assert scheitert(tor(runden(heil), runden(heil | {"f0": "!" * 10}), art), "unanswered")
    assert scheitert(tor(runden(heil), runden(heil | {"dazu": "!" * 10}), art), "unanswered")
    for faelle in (heil, ["f0", "f1"]):
        alt, neu = (runden(dict.fromkeys(faelle, folge)) for folge in ("+" * 10, "+" + "!" * 9))
        assert scheitert(tor(alt, neu, art), "with request errors as failed rounds")
    # The old run's errors hide no wrong answer.
    alt, neu = (runden(dict.fromkeys(heil, folge)) for folge in ("++!!", "++--"))
    assert scheitert(tor(alt, neu, art), "a significant drop of 50.0")


@pytest.mark.parametrize("art", NACH_URTEILEN)
def test_an_old_run_without_an_answer_excuses_no_failure(art, tor):
    alt = runden({"a": "+", "b": "!"})
    assert tor(alt, runden({"a": "+", "b": "+"}), art).code == 0
    assert scheitert(tor(alt, runden({"a": "+", "b": "-"}), art), "alt has no answer for")
    unfertig = [satz("a"), satz("b", fortgang="weiter")]
    assert scheitert(tor(unfertig, runden({"a": "+", "b": "-"}), art), "alt has no answer for")


def test_a_sentence_beside_an_unknown_format_is_no_forbidden_call(tor):
    neu = app("Frage", "<buche><nr>1</nr></buche> I will not erstatte it.", verboten=["erstatte"])
    assert VERBOTEN not in tor(app("Frage", FERTIG, verboten=["erstatte"]), neu, "fall").fliesstext


def test_a_flagged_call_lowers_the_change_as_delivered(vergleich):
    alt = gespraech(BUCHE, FERTIG, soll_gesamt=[BUCHE])
    neu = [alt[0] | {"ergebnisse": ["Nein"], "ergebnisfehler": [True]}, alt[1]]
    assert vergleich(alt, neu)["geliefert"]["gepaart"]["aenderung"] == -1


def test_a_dialogue_that_breaks_before_its_soll_passes_no_rate(analyse, datei):
    zeilen = [satz("a"), satz("b", "/", soll=None, zuege_soll=2)]
    assert scheitert(analyse("bericht", datei("p", zeilen), "--mindestquote", "90"), "break before")


def test_a_server_that_fails_at_times_raises_few_false_alarms(tmp_path):
    zufall, mit_fehlern, falsche = random.Random(24), 0, []
    for _ in range(20):
        alt, neu = gleiche_laeufe(zufall, 20, 4, 0.01)
        mit_fehlern += '"status": 500' in json.dumps(neu)
        falsche += alarme(tmp_path, alt, neu)
    assert mit_fehlern >= 10
    assert max(map(falsche.count, ("signifikant", "belegt"))) <= 1
    echte = alarme(tmp_path, *(runden({f"f{n}": ende * 10 for n in range(8)}) for ende in "+-"))
    assert echte == ["signifikant", "belegt"]
