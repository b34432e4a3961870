"""Is my expectation wrong?"""

import pytest

from tests.saetze import aufruf, hermes, satz, werkzeug

ANGEBOT = [werkzeug("notiere", ["status"], status="string", n="integer", ort="object")]
ANGEBOT[0]["function"]["parameters"]["properties"]["status"]["enum"] = ["neu", "kunde"]


@pytest.fixture
def warnungen(analyse, datei):
    def lies(*optionen, **felder):
        zeile = satz("fall-7", "-", werkzeuge=ANGEBOT, **felder)
        return analyse("bericht", datei("p", [zeile]), *optionen, "--format", "json").json[
            "warnungen"
        ]

    return lies


@pytest.mark.parametrize(
    ("soll", "grund"),
    [
        (aufruf(status="kunde", n="30"), 'notiere.n: "30" is not of type "integer"'),
        (aufruf(status="Kunde"), 'notiere.status: "Kunde" is not one of'),
        (aufruf(n=1), 'notiere: "status" is a required property'),
        (aufruf("fremd"), "names fremd, which is not offered"),
        (aufruf(status={"$eins_von": ["Neu", "Kunde"]}), "notiere.status"),
        (aufruf(status={"$text": "Kunde"}, n="30"), "notiere.n"),
        (aufruf(n={"$beliebig": True}), '"status" is a required'),
        (aufruf(**{"$mindestens": {"n": "30"}}), "notiere.n"),
    ],
)
@pytest.mark.parametrize("feld", ["soll", "soll_gesamt"])
def test_a_soll_that_no_good_call_meets_is_named(soll, grund, feld, warnungen):
    (warnung,) = warnungen(**{"soll": None, feld: [soll]})
    assert warnung.startswith("p, line 1: the soll of fall-7 ")
    assert grund in warnung


@pytest.mark.parametrize(
    "soll",
    [
        [aufruf(status={"$text": "Kunde"})],
        [aufruf(status={"$eins_von": ["Kunde", "kunde"]})],
        [aufruf(status="kunde", n={"$optional": ""}, ort={"x": {"$regex": "a"}})],
        [aufruf(**{"$mindestens": {"n": 3}})],
        [aufruf(**{"$beliebig": True})],
        [aufruf({"$regex": "x.*"})],
        {"$eins_von": [[aufruf("fremd")], [aufruf(status="kunde")]]},
    ],
)
def test_matchers_raise_no_false_alarm(soll, warnungen):
    assert warnungen(soll=soll) == []


def test_an_ignored_argument_may_be_missing(warnungen):
    assert warnungen("--ignoriere", "notiere.status", soll=[aufruf(n=1)]) == []


def test_an_answer_that_meets_a_wrong_soll_does_not_hide_it(warnungen):
    falsch = aufruf(status="Kunde")
    assert len(warnungen(soll=[falsch], roh_inhalt=hermes(falsch))) == 1


def test_many_such_cases_crowd_out_no_other_warning(analyse, datei):
    zeilen = [satz(n, "-", werkzeuge=ANGEBOT, soll=[aufruf(n=1)]) for n in range(25)]
    ausgang = analyse("bericht", datei("p", [*zeilen, satz("z", finish_reason="seltsam")]))
    assert ausgang.err.count("the soll of") == 10
    assert "beyond those named: 15" in ausgang.err
    assert "seltsam" in ausgang.err


def test_lauf_warns_before_it_sends(aufnahme, modell, datei):
    faelle = datei("f.jsonl", [{"id": "fall-7", "frage": "?", "soll": [aufruf(status="Kunde")]}])
    optionen = "--werkzeuge", datei("w.json", [ANGEBOT]), "--url", modell.url, "--modell", "m"
    ausgang = aufnahme("lauf", faelle, *optionen, "-o", "p")
    assert ausgang.code == 0
    assert "warning: the soll of fall-7 violates the schema of notiere.status" in ausgang.err
