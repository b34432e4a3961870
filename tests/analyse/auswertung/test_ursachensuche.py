"""The search for causes, and undoing single changes, without a socket."""

import random
from statistics import median

import pytest

from analyse.auswertung.ursachensuche.saetze import saetze as zerlege
from analyse.auswertung.ursachensuche.zerlegung import Anfragepaar, Anfrageseite
from analyse.schnittstellen.senden.abwandlung import Sendeanfrage
from tests.saetze import werkzeug
from tests.simulierte_suche import MODELLE, suche_mit, versuch


@pytest.mark.parametrize("name", MODELLE)
def test_simulated_models(name):
    richtige, anfragen = zip(*(versuch(name, saat) for saat in range(100)), strict=True)
    assert sum(richtige) >= (90 if name.startswith("two") else 95)
    assert name != "one change" or median(anfragen) <= 120


def test_causes_are_ranked_and_the_rest_is_explained():
    def gelingt(fall, da):
        schuld = {3} if fall < 2 else {17} if fall < 7 else {1, 2, 4, 5}
        return {7: True, 8: False}.get(fall, not schuld & da)

    fund = suche_mit(gelingt, faelle=10)
    assert fund.ursachen == [({17}, {2, 3, 4, 5, 6}), ({3}, {0, 1})]
    assert fund.ungeklaert == {7: "beide_gelingen", 8: "beide_scheitern", 9: "verstreut"}


@pytest.mark.parametrize(
    ("mittel", "ursachen", "erstes"),
    [
        ([{0, 2}, {2, 3}], [], ({2}, {0, 1})),
        ([{2}, {0, 2, 3}], [({2}, {0})], ({0}, {1})),
        ([{1, 2, 3}] * 2, [], ({1}, {0, 1})),
    ],
)
@pytest.mark.parametrize("nur_einzeln", [False, True])
def test_a_case_that_several_changes_each_mend_is_brittle(mittel, ursachen, erstes, nur_einzeln):
    """With `nur_einzeln`, other mixtures fail, as they may in a small model."""

    def gelingt(fall, da):
        return bool(mittel[fall] - da) and not (nur_einzeln and len(da) == 1)

    fund = suche_mit(gelingt, faelle=2, aenderungen=4)
    assert fund.ursachen == ursachen
    assert (erstes in fund.sproede, len(fund.sproede[0][1])) == (True, len(erstes[1]))


def saetze(text, masken=()):
    return [satz.text for satz in zerlege(text, masken)]


def test_what_a_sentence_is():
    text = 'Use tools, e.g. find. Say "Hi." Go!\r\n\r\n1. Be kind.\n- v1.2 is out\n你好。再见。'
    assert saetze(text) == [
        "Use tools, e.g. find.",
        'Say "Hi."',
        "Go!",
        "1. Be kind.",
        "- v1.2 is out",
        "你好。",
        "再见。",
    ]
    assert saetze("A. <k>B. C.\nD.</k> E.", ["(?s)<k>.*</k>"]) == ["A.", "<k>B. C.\nD.</k> E."]


def seite(auftakt="", funktionen=(), **felder):
    system = [{"role": "system", "content": auftakt}] if auftakt else []
    koerper = {"model": "m", "messages": [*system, {"role": "user", "content": "?"}], **felder}
    if funktionen:
        koerper["tools"] = [{"type": "function", "function": f} for f in funktionen]
    sendung = Sendeanfrage("/v1/chat/completions", koerper)
    return Anfrageseite(sendung)


def zufaellige_seite(zufall):
    alle = ["Be kind.", "Be very kind.", "Use tools.", "Never guess an id.", "It is in Hamburg."]
    auftakt = zufall.choice(" \n").join(zufall.sample([*alle, "你好。再见。"], zufall.randrange(4)))
    auftakt = auftakt and zufall.choice(["%s", "%s\n", "\n%s"]) % auftakt
    funktionen = [
        werkzeug(name, **{zufall.choice("xy"): "string"})["function"]
        | {"description": zufall.choice("ab")}
        for name in zufall.sample("fgh", zufall.randrange(4))
    ]
    felder = {"model": zufall.choice("mn"), "temperature": zufall.choice([0, 1])}
    felder |= zufall.choice([{}, {"stream": True, "stream_options": {}}, {"options": {"top_k": 3}}])
    return seite(auftakt, funktionen, **felder)


def test_undoing_all_gives_the_old_request_and_none_the_new():
    zufall = random.Random(1)
    for _ in range(300):
        alt, neu = zufaellige_seite(zufall), zufaellige_seite(zufall)
        paar = Anfragepaar(alt, neu, ())
        assert paar.anfrage(lambda _: False) == neu.sendung
        assert paar.anfrage(lambda _: True) == alt.sendung


def test_each_change_is_undone_by_itself():
    alt = seite("Today is 1. Be kind.\nUse tools. Ask first.\n", temperature=0)
    neu = seite("Today is 2. Be very kind.\n\nUse tools. It rains. Thanks!\n", user="x")
    paar = Anfragepaar(alt, neu, [r"Today is \d"])
    erstes = [
        paar.anfrage(aenderung.__eq__)
        .koerper["messages"][0]["content"]
        .removeprefix("Today is 2. ")
        for aenderung in paar.aenderungen()
    ]
    assert erstes == [
        "Be very kind.\n\nUse tools. It rains. Thanks!\n",  # the temperature
        "Be very kind.\nUse tools. It rains. Thanks!\n",
        "Be kind.\n\nUse tools. It rains. Thanks!\n",
        "Be very kind.\n\nUse tools. Ask first. It rains. Thanks!\n",
        "Be very kind.\n\nUse tools. Thanks!\n",
        "Be very kind.\n\nUse tools. It rains.\n",
    ]


def paar_aus(pfad, alt, neu):
    return Anfragepaar(*(Anfrageseite(Sendeanfrage(pfad, k)) for k in (alt, neu)), ())


def block(text, **mehr):
    return {"type": "text", "text": text, **mehr}


def system(text):
    return {"role": "system", "content": text}


FRAGE, CACHE = {"role": "user", "content": "?"}, {"cache_control": {"type": "ephemeral"}}
FUNKTION = {"type": "function", "name": "f", "parameters": {"a": 1, "b": 2}}


@pytest.mark.parametrize(
    ("pfad", "alt", "neu", "arten"),
    [
        (
            "/v1/messages",
            {"system": [block("Shop."), block("Never refund. Be kind.", **CACHE)]},
            {"system": [block("Shop."), block("Be kind. Never refund.", **CACHE)]},
            {"umstellung"},
        ),
        (
            "/v1/chat/completions",
            {"messages": [system("Shop."), FRAGE]},
            {"messages": [system("Shop."), FRAGE, system("Hurry.")]},
            {"satz"},
        ),
        (
            "/v1/responses",
            {"tools": [FUNKTION]},
            {"tools": [FUNKTION | {"parameters": {"b": 2, "a": 1}}, {"type": "web_search"}]},
            {"schema", "werkzeug"},
        ),
        (
            "/v1/models/m:generateContent",
            {"tools": [{"functionDeclarations": [{"name": "f"}]}], "generationConfig": {"topK": 1}},
            {"tools": [{"functionDeclarations": [{"name": "f", "description": "F."}]}]},
            {"beschreibung", "parameter"},
        ),
    ],
)
def test_all_else_goes_out_as_it_was_recorded(pfad, alt, neu, arten):
    paar = paar_aus(pfad, alt, neu)
    assert [str(paar.anfrage(lambda _, z=z: z).koerper) for z in (True, False)] == [
        str(alt),
        str(neu),
    ]
    assert ({aenderung.art for aenderung in paar.aenderungen()}, paar.rest()) == (arten, None)


def test_one_edit_of_a_template_is_one_change():
    def schluessel(name):
        alt, neu = (f"The customer is {name}{ende}. Be kind{ende}." for ende in ("", ", always"))
        return [a.schluessel for a in Anfragepaar(seite(alt), seite(neu), ()).aenderungen()]

    assert schluessel("Ann") == schluessel("Bob")
    assert len(set(schluessel("Ann"))) == 2
