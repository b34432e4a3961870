"""The verdict on a whole round, and the four rules."""

import random

import pytest

import analyse as api
from tests.drahtformate import Skizze
from tests.gespraeche import AUSFALL, BUCHE, ERSTATTE, FERTIG, LIES, Mit, Nutzer, gespraech
from tests.saetze import aufruf, hermes, satz, zeilen_von

pytestmark = pytest.mark.filterwarnings("ignore")

ZWEITE = aufruf("buche", nr=2)
KAPUTT = Skizze(aufrufe=(("buche", '{"nr": '),))
GESCHNITTEN = Skizze(aufrufe=(("buche", '{"nr": '),), am_limit=True)
BUCHUNG = {"soll_gesamt": [BUCHE]}
ANDERES = aufruf("lies", nr=2)
EGAL_WELCHES = {"name": {"$eins_von": ["lies", "buche"]}, "arguments": {"nr": 1}}
DANACH_LESEN = {"soll_gesamt": [BUCHE, LIES], "reihenfolge": True}
REGELN = {"frei": "lies", "fehlschlag": "^Error"}


@pytest.fixture
def runde(datei):
    def beurteile(zeilen, **optionen):
        (einzige,) = api.lies_lauf(datei("p", zeilen), je="runde", **optionen).to_dicts()
        return einzige

    return beurteile


@pytest.mark.parametrize(
    ("schritte", "erwartung", "befund"),
    [
        ([BUCHE, FERTIG], BUCHUNG, "gelungen"),
        ([LIES, LIES, [LIES, BUCHE], FERTIG], BUCHUNG, "gelungen"),
        (["Welche?", Nutzer("Die 1."), BUCHE, FERTIG], BUCHUNG, "gelungen"),
        ([Skizze(hermes(BUCHE)), FERTIG], BUCHUNG, "gelungen"),
        # A lookup that the case names is expected, and only the others are excused.
        ([BUCHE, FERTIG], {"soll_gesamt": [LIES, BUCHE]}, "aufruf_fehlt"),
        ([ANDERES, LIES, LIES, BUCHE, FERTIG], {"soll_gesamt": [LIES, BUCHE]}, "gelungen"),
        ([ANDERES, FERTIG], {"soll_gesamt": [LIES]}, "falsche_argumente"),
        ([Mit([LIES], ["Error"]), FERTIG], {"soll_gesamt": [LIES]}, "aufruf_fehlt"),
        ([LIES, BUCHE, FERTIG], {"soll_gesamt": [{"$beliebig": True}]}, "gelungen"),
        ([LIES, FERTIG], {"soll_gesamt": [{"$beliebig": True}]}, "aufruf_fehlt"),
        ([LIES, BUCHE, FERTIG], {"soll_gesamt": [EGAL_WELCHES]}, "gelungen"),
        ([LIES, BUCHE, FERTIG], {"soll_gesamt": [EGAL_WELCHES, BUCHE]}, "gelungen"),
        ([LIES, BUCHE, LIES, FERTIG], DANACH_LESEN, "gelungen"),
        ([LIES, BUCHE, FERTIG], DANACH_LESEN, "falsche_reihenfolge"),
        # Looking things up is no answer.
        ([LIES, ""], {"soll_gesamt": []}, "keine_antwort"),
        ([LIES, ""], {"soll_gesamt": [LIES]}, "keine_antwort"),
        ([LIES, ""], {"verboten": "erstatte"}, "keine_antwort"),
        ([Skizze("Moment.", aufrufe=(("lies", "{}"),)), ""], {"soll_gesamt": []}, "keine_antwort"),
        ([LIES], {"soll_gesamt": []}, "keine_antwort"),
        ([LIES], {"soll_gesamt": [LIES]}, "gelungen"),
        ([Mit([ZWEITE], ["Error: voll"]), BUCHE, FERTIG], BUCHUNG, "gelungen"),
        ([Mit([ZWEITE, BUCHE], ["Error: voll", "ok"]), FERTIG], BUCHUNG, "gelungen"),
        ([Mit([ZWEITE, BUCHE], ["ok", "Error: voll"]), FERTIG], BUCHUNG, "falsche_argumente"),
        ([Mit([BUCHE], ["Error: voll"]), FERTIG], BUCHUNG, "aufruf_fehlt"),
        ([LIES, FERTIG], BUCHUNG, "aufruf_fehlt"),
        ([BUCHE, BUCHE, FERTIG], BUCHUNG, "aufruf_zuviel"),
        ([ERSTATTE, FERTIG], BUCHUNG, "falsches_werkzeug"),
        ([LIES, FERTIG], {"soll_gesamt": []}, "gelungen"),
        ([BUCHE, FERTIG], {"soll_gesamt": []}, "aufruf_zuviel"),
        ([""], {"soll_gesamt": []}, "keine_antwort"),
        (["<think>Hm.</think>"], {"soll_gesamt": []}, "keine_antwort"),
        ([""], BUCHUNG, "aufruf_fehlt"),
        ([BUCHE, ""], BUCHUNG, "gelungen"),
        ([LIES, FERTIG], {"soll_gesamt": {"$beliebig": True}}, "aufruf_fehlt"),
        ([ZWEITE, BUCHE, FERTIG], {"soll_gesamt": [BUCHE, ZWEITE]}, "gelungen"),
        (
            [ZWEITE, BUCHE, FERTIG],
            {"soll_gesamt": [BUCHE, ZWEITE], "reihenfolge": True},
            "falsche_reihenfolge",
        ),
        ([ZWEITE, BUCHE, FERTIG], {"soll_gesamt": {"$mindestens": [BUCHE]}}, "gelungen"),
        ([LIES, FERTIG], {"soll_gesamt": {"$mindestens": [BUCHE]}}, "aufruf_fehlt"),
        # A forbidden call, however it ended.
        ([BUCHE, FERTIG], {"verboten": ["erst*"]}, "gelungen"),
        ([LIES, BUCHE, FERTIG], BUCHUNG | {"verboten": "lies"}, "aufruf_zuviel"),
        ([Mit([ERSTATTE], ["Error"]), FERTIG], {"verboten": ["erst*"]}, "aufruf_zuviel"),
        ([KAPUTT, FERTIG], {"verboten": ["buche"]}, "aufruf_zuviel"),
        ([ERSTATTE, LIES, AUSFALL], {"verboten": ["erst*"], "max_zuege": 1}, "aufruf_zuviel"),
        # Then the length, then the last answer.
        ([BUCHE, FERTIG], BUCHUNG | {"max_zuege": 2}, "gelungen"),
        ([LIES, BUCHE, GESCHNITTEN], BUCHUNG | {"max_zuege": 2}, "zu_lang"),
        ([BUCHE, AUSFALL], BUCHUNG, "anfragefehler"),
        ([BUCHE, GESCHNITTEN], BUCHUNG, "abgeschnitten"),
        ([BUCHE, Skizze("Das ist", am_limit=True)], BUCHUNG, "abgeschnitten"),
        ([BUCHE, KAPUTT], BUCHUNG, "formatfehler"),
        ([KAPUTT, BUCHE, FERTIG], BUCHUNG, "gelungen"),
        # The words come last.
        ([BUCHE, FERTIG], BUCHUNG | {"worte": "ERLEDIGT"}, "gelungen"),
        (["Es kostet 5.", Nutzer("Gut."), FERTIG], {"worte": ["kostet 5", "erledigt"]}, "gelungen"),
        ([BUCHE, FERTIG], BUCHUNG | {"worte": ["erledigt", "kostet"]}, "falsche_worte"),
        ([BUCHE, Skizze("Gut.", denken=FERTIG)], {"worte": "erledigt"}, "falsche_worte"),
        ([f"<think>{FERTIG}</think>Gut."], {"worte": "erledigt"}, "falsche_worte"),
        ([hermes(aufruf("buche", notiz=FERTIG)), "Gut."], {"worte": "erledigt"}, "falsche_worte"),
        ([FERTIG], {"worte": {"$regex": "erledigt"}}, "falsche_worte"),
        ([ZWEITE, FERTIG], BUCHUNG | {"worte": "kostet"}, "falsche_argumente"),
        ([BUCHE, FERTIG], {}, "ohne_soll"),
    ],
)
def test_verdict_on_lines_and_through_cases(schritte, erwartung, befund, runde, datei):
    assert runde(gespraech(*schritte, **erwartung), **REGELN)["befund"] == befund
    faelle = datei("faelle", [{"id": "a", **erwartung}])
    assert runde(gespraech(*schritte), faelle=faelle, **REGELN)["befund"] == befund


def test_neither_steps_nor_line_order_change_the_verdict(datei):
    zufall, zeilen, erwartet = random.Random(0), [], {}
    for nummer in range(200):
        soll = [aufruf("buche", nr=zufall.randrange(3)) for _ in range(zufall.randrange(4))]
        ist = [a for a in soll if zufall.random() < 0.8] + [ZWEITE] * (zufall.random() < 0.2)
        gerufen = [(a, "ok") for a in ist + [LIES] * zufall.randrange(3)]
        gerufen += [(ERSTATTE, "Error")] * zufall.randrange(3)
        zufall.shuffle(gerufen)
        schritte = []
        while gerufen:
            teil, gerufen = gerufen[: (n := zufall.randint(1, 3))], gerufen[n:]
            schritte.append(Mit(*map(list, zip(*teil, strict=True))))
        zeilen += gespraech(*schritte, FERTIG, fall=str(nummer), soll_gesamt=soll)
        erwartet[str(nummer)] = sorted(map(str, ist)) == sorted(map(str, soll))
    zufall.shuffle(zeilen)
    tabelle = api.lies_lauf(datei("p", zeilen), je="runde", **REGELN)
    assert dict(tabelle.select("fall", "gelungen").rows()) == erwartet
    assert 50 < sum(erwartet.values()) < 150


@pytest.mark.parametrize("verloren", [0, 1, 2])
def test_a_lost_step_never_passes(verloren, bericht, datei):
    zeilen = gespraech(LIES, LIES, LIES, BUCHE, FERTIG, **BUCHUNG)
    del zeilen[verloren]
    zahlen = bericht(datei("p", zeilen + gespraech(FERTIG, fall="b")), "--frei", "lies")
    assert (zahlen["gelungen"], zahlen["unfertig"]) == (0, 1)


def test_a_lines_own_results_come_before_the_history(runde):
    zeilen = gespraech(BUCHE, FERTIG, **BUCHUNG)
    zeilen[0]["ergebnisse"] = ["Error: voll"]
    assert runde(zeilen, **REGELN)["befund"] == "aufruf_fehlt"


def test_results_in_another_order_find_their_calls(runde):
    zeilen = gespraech(Mit([ZWEITE, BUCHE], ["Error", "ok"]), FERTIG, **BUCHUNG)
    verlauf = zeilen[1]["anfrage"]["messages"]
    verlauf[-2:] = reversed(verlauf[-2:])
    assert runde(zeilen, **REGELN)["befund"] == "gelungen"


def _nachricht(*nummern):
    aufrufe = [{"id": f"c{n}", "function": {"name": "buche"}} for n in nummern]
    return {"role": "assistant", "tool_calls": aufrufe}


GESCHEITERT = {"role": "tool", "tool_call_id": "c0", "content": "Error"}
GEBUCHT = {"role": "tool", "tool_call_id": "c1", "content": "ok"}
MARKIERT = "<tool_response>Error</tool_response><tool_response>ok</tool_response>"
GEMINI = [{"functionResponse": {"response": {"result": text}}} for text in ("Error", "ok")]


@pytest.mark.parametrize(
    "verlauf",
    [
        [_nachricht(0), GESCHEITERT, _nachricht(1), GEBUCHT],
        [_nachricht(0, 1), GESCHEITERT, GEBUCHT, {"role": "assistant", "content": "Das"}],
        [_nachricht(0, 1), {"role": "tool", "content": MARKIERT}],
        [_nachricht(0, 1), {"role": "user", "parts": GEMINI}],
    ],
    ids=["interleaved", "prefilled", "marked", "gemini"],
)
def test_results_are_found_however_the_history_has_them(verlauf, runde):
    zeilen = gespraech([ZWEITE, BUCHE], FERTIG, **BUCHUNG)
    zeilen[1]["anfrage"]["messages"][1:] = verlauf
    beurteilt = runde(zeilen, fehlschlag="^Error")
    assert (beurteilt["befund"], beurteilt["hinweise"]) == ("gelungen", [])


def test_an_unreadable_attempt_at_a_tool_that_was_not_offered_is_forbidden_too(runde):
    versuch = Skizze(hermes(aufruf("loesche", nr=1))[:-16])
    assert runde(gespraech(versuch, FERTIG, verboten="loesche"))["befund"] == "aufruf_zuviel"


def test_a_mask_only_loosens():
    soll, ist = [aufruf(x={"$text": "ORD-1"})], hermes(aufruf(x="ord-1"))
    assert api.beurteile(ist, soll, maskiere=r"ORD-\d").gelungen


def test_open_calls_and_overcome_answers_are_counted(runde, bericht, datei):
    offen = gespraech(KAPUTT, BUCHE, **BUCHUNG)
    assert (runde(offen)["hinweise"], runde(offen)["ueberwunden"]) == (["offener_aufruf"], 1)
    zahlen = bericht(datei("p", offen + gespraech(BUCHE, FERTIG, fall="b", **BUCHUNG)))
    assert (zahlen["gelungen"], zahlen["gespraeche"]) == (
        2,
        {
            "runden": 2,
            "mittel": {"zuege": 2, "tokens_ein": 6, "tokens_aus": 14, "dauer_s": 2},
            "ueberwunden": 1,
            "offen": 1,
        },
    )


def test_a_steps_soll_stays_strict_and_takes_words_and_bans(runde, analyse, datei):
    streng = gespraech([LIES, BUCHE], soll=[BUCHE])
    assert runde(streng, frei="lies")["befund"] == "aufruf_zuviel"
    assert "step-by-step" in analyse("bericht", datei("p", streng), "--frei", "lies").err
    assert runde(gespraech(FERTIG, soll=[], worte="kostet"))["befund"] == "falsche_worte"
    beliebig = gespraech(ERSTATTE, soll={"$beliebig": True}, verboten=["erstatte"])
    assert runde(beliebig)["befund"] == "aufruf_zuviel"


@pytest.mark.parametrize(
    ("soll", "ist", "regeln", "passt"),
    [
        ({"$mindestens": {"a": 1}}, {"a": 1, "b": 2}, {}, True),
        ({"$mindestens": {"a": 1}}, {"b": 2}, {}, False),
        ({"$mindestens": {"a": {"b": 1}}}, {"a": {"b": 1, "c": 2}}, {}, False),
        ({"a": {"$mindestens": [1, 1]}}, {"a": [1, 2, 1]}, {}, True),
        ({"a": {"$mindestens": [1, 1]}}, {"a": [1, 2]}, {}, False),
        ({"a": {"$mindestens": [1]}}, {"a": 1}, {}, False),
        ({"a": {"$enthaelt": "große  TÜR"}}, {"a": "Die Große Tür dort"}, {}, True),
        ({"a": {"$enthaelt": "5"}}, {"a": 5}, {}, False),
        ({"a": 1, "b": 1}, {"a": 1, "b": 2}, {"ignoriere": "buche.b"}, True),
        ({"a": 1}, {"a": 1, "b": 2}, {"ignoriere": "*.b"}, True),
        ({"a": 1, "b": 1}, {"a": 1}, {"ignoriere": "bu*.b"}, True),
        ({"a": 1, "b": 1}, {"a": 1, "b": 2}, {"ignoriere": "lies.b"}, False),
        ({"a": [{"id": 1, "n": 1}]}, {"a": [{"id": 2, "n": 1}]}, {"ignoriere": "*.a.*.id"}, True),
        ({"a": [{"id": 1, "n": 1}]}, {"a": [{"id": 2, "n": 2}]}, {"ignoriere": "*.a.*.id"}, False),
        ({"a": {"$menge": [{"id": 1}]}}, {"a": [{"id": 2}]}, {"ignoriere": "*.a.*.id"}, True),
        ({"a": "am 03.05."}, {"a": "am 24.12."}, {"maskiere": r"\d\d\.\d\d\."}, True),
        ({"a": "am 03.05."}, {"a": "ab 24.12."}, {"maskiere": r"\d\d\.\d\d\."}, False),
        ({"a": {"$text": "AM 3"}}, {"a": "am 4"}, {"maskiere": r"\d"}, True),
        ({"a": {"$regex": "am 3"}}, {"a": "am 4"}, {"maskiere": r"\d"}, False),
        ({"a": 3}, {"a": 4}, {"maskiere": r"\d"}, False),
    ],
)
def test_matchers_and_rules_on_an_answer_and_on_a_round(soll, ist, regeln, passt, runde):
    erwartet, gerufen = [{"name": "buche", "arguments": soll}], aufruf("buche", **ist)
    assert api.beurteile(hermes(gerufen), erwartet, **regeln).gelungen is passt
    assert runde(gespraech(gerufen, FERTIG, soll_gesamt=erwartet), **regeln)["gelungen"] is passt


def test_a_report_names_the_rules_and_warns_of_an_idle_one(analyse, datei):
    zeilen = gespraech(LIES, Mit([BUCHE], ["Error"]), LIES, FERTIG, soll_gesamt=[LIES])
    regeln = ("--frei", "lies", "--frei", "get_*", "--fehlschlag", "^Err", "--ignoriere", "*.nr")
    for befehl in (["bericht", "p"], ["vergleich", "p", "q"], ["zeige", "p", "a"], ["latenz", "p"]):
        datei("p", zeilen), datei("q", zeilen)
        aus = analyse(*befehl, *regeln)
        assert "--frei 'get_*' matched nothing" in aus.err
        assert befehl[0] == "latenz" or "--frei lies 2 calls (and 1 expected)" in aus.fliesstext
    (lauf,) = analyse("bericht", "p", *regeln, "--format", "json").json["laeufe"]
    assert [regel["anzahl"] for regel in lauf["regeln"]] == [2, 0, 1, 3]


def test_bewerte_stores_the_expectation_and_names_its_rules(analyse, bericht, datei):
    zeilen = gespraech(LIES, BUCHE, FERTIG)
    faelle = datei("faelle", [{"id": "a", **BUCHUNG, "worte": "erledigt"}])
    aus = analyse("bewerte", datei("p", zeilen), "--faelle", faelle, "--frei", "lies", "-o", "q")
    assert aus.code == 0
    assert [z["antwort"] for z in zeilen_von("q")] == [z["antwort"] for z in zeilen]
    assert bericht("q", "--frei", "lies")["befunde"] == {"gelungen": 1}
    assert "not in force here: --frei lies" in analyse("bericht", "q").err


@pytest.mark.parametrize(
    ("option", "muster", "grund"),
    [
        ("--frei", "get_[", "never closed"),
        ("--frei", "get_*,list_*", "not a list"),
        ("--frei", "", "not empty"),
        ("--fehlschlag", "(", "no valid regular expression"),
        ("--maskiere", "*x", "no valid regular expression"),
        ("--ignoriere", "notiz", "WERKZEUG.ARGUMENT"),
    ],
)
def test_a_malformed_rule_is_refused(option, muster, grund, analyse, datei):
    aus = analyse("bericht", datei("p", [satz()]), option, muster)
    assert (aus.code, option in aus.err, grund in aus.err) == (2, True, True)


def test_a_malformed_field_costs_its_line(analyse, datei):
    zeilen = gespraech(ERSTATTE, FERTIG, verboten=["erst["]) + gespraech(FERTIG, fall="b")
    aus = analyse("bericht", datei("p", zeilen))
    assert "p, line 1: skipped: `verboten`" in aus.err
