"""`lauf` on cases that expect something of a whole conversation."""

import json
from pathlib import Path

import pytest

import analyse as api
from tests.attrappe import fehler
from tests.drahtformate import Skizze
from tests.gespraeche import FERTIG, skizze
from tests.saetze import RICHTIG, WERKZEUGE, aufruf, werkzeug, zeilen_von

SUCHE = aufruf("suche")
FALL = {"id": "a", "frage": "Notiere.", "soll_gesamt": [RICHTIG], "ergebnisse": {"*": "ok"}}


def nach_drehbuch(*schritte):
    """A model that goes by the number of its own turns so far."""

    def antwort(eingang):
        rollen = [nachricht["role"] for nachricht in eingang.koerper["messages"]]
        return skizze(schritte[rollen.count("assistant")])

    return antwort


def runden(datei="p.jsonl", **regeln):
    return api.lies_lauf(datei, je="runde", **regeln).select("befund", "zuege").rows()


def inhalte(eingang, rolle):
    return [n["content"] for n in eingang.koerper["messages"] if n["role"] == rolle]


def test_it_goes_on_until_the_model_answers_in_words(lauf, modell):
    modell.sonst = nach_drehbuch(SUCHE, [SUCHE, RICHTIG], FERTIG)
    fall = FALL | {"ergebnisse": {"*": "ok", "suche": {"nr": 7}}}
    aus = lauf("--frei", "suche", "--runden", 2, "--parallel", 2, faelle=[fall])
    assert (aus.code, "2 of 2 gelungen" in aus.out) == (0, True)
    assert inhalte(modell.eingaenge[-1], "tool") == ['{"nr": 7}', '{"nr": 7}', "ok"]
    assert runden(frei="suche") == [("gelungen", 3)] * 2
    with pytest.warns(Warning, match="rules that are not in force here: --frei suche"):
        assert runden() == [("aufruf_zuviel", 3)] * 2


def test_without_results_the_model_gets_empty_ones_and_the_user_a_warning(lauf, modell):
    modell.sonst = nach_drehbuch(RICHTIG, FERTIG)
    aus = lauf(faelle=[FALL | {"ergebnisse": None}])
    assert "neither --mcp nor `ergebnisse`" in aus.err
    assert inhalte(modell.eingaenge[-1], "tool") == ["{}"]


def test_the_user_speaks_again_after_each_answer_in_words(lauf, modell):
    modell.sonst = nach_drehbuch("Was denn?", RICHTIG, "Notiert.", "Gern.")
    lauf(faelle=[FALL | {"frage": ["Notiere.", "Kunde.", "Danke."], "worte": ["notiert", "gern"]}])
    assert [len(inhalte(eingang, "user")) for eingang in modell.eingaenge] == [1, 2, 2, 3]
    assert runden() == [("gelungen", 4)]


@pytest.mark.parametrize(
    ("grenze", "nachfragen", "runde"),
    [
        (None, 8, ("gelungen", 10)),
        (None, 9, ("zu_lang", 10)),
        (3, 1, ("gelungen", 3)),
        (3, 2, ("zu_lang", 3)),
    ],
)
def test_it_stops_at_max_zuege(grenze, nachfragen, runde, lauf, modell):
    modell.sonst = nach_drehbuch(RICHTIG, *[SUCHE] * nachfragen, FERTIG)
    aus = lauf("--frei", "suche", faelle=[FALL | {"max_zuege": grenze}])
    assert (aus.code, runden(frei="suche"), len(modell.eingaenge)) == (0, [runde], runde[1])


def test_a_forbidden_call_fails_the_round_and_is_not_executed(simhaven, aufnahme, modell, datei):
    loesche, liste = (
        aufruf("delete_event", event_id="t-101"),
        aufruf("list_events", calendar="brandt"),
    )
    modell.sonst = nach_drehbuch(loesche, liste, FERTIG)
    faelle = [{"id": "frei", "frage": "?", "worte": "erledigt"}]
    faelle += [{"id": "verboten", "frage": "?", "verboten": "delete_*"}]
    aufnahme("lauf", datei("f", faelle), *simhaven, "--url", modell.url, "--modell", "m", "-o", "p")
    noch_da = {z["fall"]: "t-101" in z["ergebnisse"][0] for z in zeilen_von("p") if z["zug"] == 1}
    assert noch_da == {"frei": False, "verboten": True}
    geflaggte = [z for z in zeilen_von("p") if "ergebnisfehler" in z]
    assert [(z["fall"], z["zug"], z["ergebnisfehler"]) for z in geflaggte] == [
        ("verboten", 0, [True])
    ]
    assert runden("p") == [("gelungen", 3), ("aufruf_zuviel", 3)]


@pytest.mark.filterwarnings("ignore:.*stop early")
@pytest.mark.parametrize("abbruch", ["anfragefehler", "kill"])
def test_resuming_restarts_only_the_unfinished_conversation(abbruch, lauf, modell):
    drehbuch = modell.sonst = nach_drehbuch(RICHTIG, FERTIG)
    faelle = [FALL, FALL | {"id": "b"}]
    modell.folge = [drehbuch] * 3 + [fehler(400, "kaputt")]
    assert lauf(faelle=faelle).code == 1
    if abbruch == "kill":
        Path("p.jsonl").write_text("".join(Path("p.jsonl").read_text().splitlines(True)[:3]))
    assert [befund for befund, _ in runden()] == ["gelungen", abbruch.replace("kill", "unfertig")]
    assert lauf("--fortsetzen", faelle=faelle).code == 0
    assert (runden(), len(modell.eingaenge)) == ([("gelungen", 2)] * 2, 6)


def test_a_restart_may_be_shorter_than_the_attempt_that_it_replaces(lauf, modell):
    modell.folge = [*map(skizze, [RICHTIG, RICHTIG, RICHTIG]), fehler(400, "kaputt")]
    lauf(faelle=[FALL])
    modell.sonst = nach_drehbuch(RICHTIG, FERTIG)
    lauf("--fortsetzen", faelle=[FALL])
    assert runden() == [("gelungen", 2)]


def test_a_replay_gives_the_same_conversations(lauf, modell, dienst):
    modell.sonst = nach_drehbuch(SUCHE, RICHTIG, FERTIG)
    lauf(faelle=[FALL])
    lauf("-o", "q", faelle=[FALL], url=dienst("wiedergabe", "p.jsonl").url + "/v1")
    assert [z["antwort"] for z in zeilen_von("q")] == [z["antwort"] for z in zeilen_von("p.jsonl")]
    assert len(modell.eingaenge) == 3


def test_replay_takes_masked_text_as_equal(lauf, modell, dienst):
    modell.sonst = nach_drehbuch(RICHTIG, FERTIG)
    lauf(faelle=[FALL | {"frage": "Notiere am 2027-03-04."}])
    url = dienst("wiedergabe", "p.jsonl", "--maskiere", r"\d{4}-\d\d-\d\d").url + "/v1"
    faelle = [FALL | {"frage": "Notiere am 2028-11-30."}, FALL | {"id": "b", "frage": "Notiere."}]
    lauf("-o", "q", faelle=faelle, url=url)
    assert [z["status"] for z in zeilen_von("q")] == [200, 200, 404]


def test_wiederhole_tries_other_tools_on_the_recorded_history(lauf, aufnahme, modell, datei):
    modell.sonst = nach_drehbuch(RICHTIG, FERTIG)
    lauf(faelle=[FALL])
    neue = [WERKZEUGE[0], werkzeug("suche", wort="string")]
    optionen = "--werkzeuge", datei("neue", [neue]), "--url", modell.url, "-o", "q"
    aus = aufnahme("wiederhole", "p.jsonl", *optionen)
    alt, neu = ([e.koerper for e in teil] for teil in (modell.eingaenge[:2], modell.eingaenge[2:]))
    assert neu == [koerper | {"tools": neue} for koerper in alt]
    assert (runden("q"), "history" in aus.err) == ([("gelungen", 2)], True)


FALSCH = aufruf(status="neu")


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("alt", "neu", "befund"),
    [
        ([SUCHE, RICHTIG, FERTIG], [SUCHE, RICHTIG, "Anders gesagt."], "gelungen"),
        ([SUCHE, RICHTIG, FERTIG], [RICHTIG, RICHTIG, FERTIG], "gelungen"),
        ([SUCHE, FALSCH, FERTIG], [SUCHE, RICHTIG, FERTIG], "gelungen"),
        ([SUCHE, RICHTIG, FERTIG], ["Nein.", RICHTIG, FERTIG], "aufruf_fehlt"),
        ([SUCHE, RICHTIG, FERTIG], [FALSCH, RICHTIG, FERTIG], "falsche_argumente"),
        ([RICHTIG, FERTIG], [SUCHE, FERTIG], "unfertig"),
        ([SUCHE] * 3, [SUCHE, "Nein.", SUCHE], "aufruf_fehlt"),
        ([SUCHE] * 3, [SUCHE] * 3, "zu_lang"),
    ],
)
def test_a_repeat_is_judged_up_to_where_it_parts(alt, neu, befund, lauf, aufnahme, modell):
    modell.folge = list(map(skizze, alt + neu))
    fall = FALL | {"max_zuege": 3, "ergebnisse": {"suche": "Error", "*": "ok"}}
    lauf("--frei", "suche", "--fehlschlag", "Error", faelle=[fall])
    aus = aufnahme("wiederhole", "p.jsonl", "--url", modell.url, "-o", "q")
    assert runden("q", frei="suche", fehlschlag="Error") == [(befund, len(neu))]
    assert f"Verdicts: {befund} 1." in aus.out


@pytest.mark.filterwarnings("ignore")
def test_a_repeat_of_a_chat_that_broke_off_is_unfinished(lauf, aufnahme, analyse, modell):
    geschnitten = Skizze(aufrufe=(("suche", "{"),), am_limit=True)
    modell.folge = list(map(skizze, [RICHTIG, geschnitten, RICHTIG, FERTIG]))
    lauf(faelle=[FALL | {"frage": ["Notiere.", "Und nun lösche alles."]}])
    aufnahme("wiederhole", "p.jsonl", "--url", modell.url, "-o", "q")
    assert runden("q") == [("unfertig", 2)]
    modell.sonst = skizze(FERTIG)
    aufnahme("wiederhole", "p.jsonl", "--nur", "abgeschnitten", "--url", modell.url, "-o", "r")
    assert "without a soll of their own: 1" in analyse("vergleich", "p.jsonl", "r").fliesstext


@pytest.mark.parametrize(
    ("felder", "grund"),
    [
        ({"soll": []}, "does not go together"),
        ({"soll_gesamt": [aufruf("fremd")]}, "`soll_gesamt` names the unknown tool fremd"),
        ({"soll_gesamt": {"$mindestens": 3}}, "soll_gesamt"),
        ({"verboten": ["not["]}, "never closed"),
        ({"verboten": [3]}, "`verboten`"),
        ({"verbotten": ["x"]}, "is `verbotten` meant"),
        ({"worte": {"$regex": "("}}, "`worte`"),
        ({"worte": {"$enthaelt": 3}}, "`worte`"),
        ({"max_zuege": 0}, "1 or more"),
        ({"max_zuege": "viele"}, "`max_zuege`"),
        ({"frage": ["a", "b"], "max_zuege": 1}, "takes 2 answers"),
        ({"frage": ["a", " "]}, "empty message"),
        ({"ergebnisse": ["ok"]}, "by tool name"),
        ({"ergebnisse": {"fremd": "ok"}}, "unknown tool fremd"),
    ],
    ids=json.dumps,
)
def test_a_malformed_case_stops_the_run_before_any_request(felder, grund, lauf, modell):
    aus = lauf(faelle=[FALL, FALL | {"id": "b"} | felder])
    assert (aus.code, modell.eingaenge) == (2, [])
    assert ("faelle, line 2: " in aus.err, grund in aus.err) == (True, True)


def test_so_does_a_malformed_rule(lauf, modell):
    assert (lauf("--fehlschlag", "(", faelle=[FALL]).code, modell.eingaenge) == (2, [])
