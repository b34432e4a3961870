import random

import pytest

from tests.saetze import DATEN, WERKZEUGE, aufruf, hermes, runden, satz, werkzeug, zeilen_von

ALT, NEU = DATEN / "alt.jsonl", DATEN / "neu.jsonl"


def faelle(liste):
    return [wechsel["fall"] for wechsel in liste]


def anfrage(frage="Frage", auftakt="Sei knapp.", **felder):
    nachrichten = [{"role": "system", "content": auftakt}, {"role": "user", "content": frage}]
    return {"model": "m", "messages": nachrichten, "tools": WERKZEUGE, **felder}


SUCHE = {"type": "web_search_20250305", "name": "web_search"}


@pytest.mark.parametrize(
    ("alt", "neu", "name"),
    [
        (WERKZEUGE, [*WERKZEUGE, {"type": "web_search"}], "web_search"),
        ([], [{"type": "mcp", "server_label": "wiki"}], "wiki"),
        ([SUCHE], [SUCHE | {"max_uses": 2}], "web_search.max_uses"),
        ([{"functionDeclarations": WERKZEUGE, "googleSearch": {}}], WERKZEUGE, "googleSearch"),
    ],
)
def test_a_tool_that_the_provider_runs_is_a_change(alt, neu, name, analyse, datei):
    a, b = (datei(n, [satz(anfrage=anfrage(tools=w))]) for n, w in (("a", alt), ("b", neu)))
    (v,) = analyse("vergleich", a, b, "--format", "json").json["vergleiche"]
    assert [(a["bereich"], a["name"]) for a in v["aenderungen"]] == [("werkzeug", name)]


def test_the_two_real_runs(analyse):
    ergebnis = analyse("vergleich", ALT, NEU, "--format", "json").json
    (v,) = ergebnis["vergleiche"]
    kennzahlen = [
        (x["gelungen"], x["bewertet"], x["schnitte"]["anzahl"], "formatfehler" in x["befunde"])
        for x in ergebnis["laeufe"]
    ]
    assert kennzahlen == [(2, 24, 12, False), (8, 24, 0, False)]
    assert [(w["fall"], w["ursache"]) for w in v["verbessert"]] == [
        (f"fall0{n}", "limit") for n in (4, 5, 7)
    ]
    assert (v["verschlechtert"], v["p_wert"], v["ursachen"]) == (
        [],
        0.25,
        {"limit": 0.25, "modell": 0},
    )
    assert [a["name"] for a in v["aenderungen"]] == ["max_tokens", "list_calendars.description"]
    text = analyse("vergleich", ALT, NEU)
    assert text.out.startswith("alt -> neu: 2 of 24 -> 8 of 24")
    assert "3 changed cases cannot show significance" in text.out
    assert "max_tokens: 40 -> 200" in text.out


def test_line_order_does_not_matter(vergleich):
    alt, neu = zeilen_von(ALT), zeilen_von(NEU)
    erwartet = vergleich(alt, neu)
    random.Random(8).shuffle(neu)
    assert vergleich(alt, neu) == erwartet


def test_a_worse_case_shows_its_argument(analyse, datei):
    dateien = datei("a", runden({"x": "++"})), datei("b", runden({"x": "+-"}))
    assert 'notiere.status: "kunde" -> "neu"' in analyse("vergleich", *dateien).out


@pytest.mark.parametrize(
    ("alt", "neu", "pfade"),
    [
        ({"a": 1, "b": [True]}, {"a": 1.0, "b": [1]}, ["notiere.b[0]"]),
        ({"__a": {"x": 1}}, {"__a": {"y": 1}}, ["notiere.__a.x", "notiere.__a.y"]),
        ({"a'\"": {"$text": "a"}}, {"a'\"": {"$text": "A"}}, ["notiere.a'\".$text"]),
    ],
)
def test_diffs_are_as_strict_as_the_verdict(alt, neu, pfade, vergleich):
    seiten = ([satz(roh_inhalt=hermes(aufruf(**a)), soll=None)] for a in (alt, neu))
    assert [u["pfad"] for u in vergleich(*seiten)["andere_aufrufe"][0]["unterschiede"]] == pfade


def test_causes_add_up_with_unequal_rounds_and_an_outage(vergleich):
    alt = {
        "limit": "//",
        "modell": "+",
        "beides": "/-",
        "anders": "/",
        "weg": "+",
        "teils": "+!",
        "nur_alt": "+",
    }
    neu = {
        "limit": "+++",
        "modell": "+--",
        "beides": "++!",
        "anders": "-",
        "weg": "!!",
        "teils": "!+",
        "nur_neu": "-",
    }
    v = vergleich(runden(alt), runden(neu))
    assert [(w["fall"], w["ursache"]) for w in v["verbessert"] + v["verschlechtert"]] == [
        ("limit", "limit"),
        ("beides", "limit+modell"),
        ("modell", "modell"),
    ]
    assert v["ursachen"] == pytest.approx({"limit": 1.5 / 5, "modell": (0.5 - 2 / 3) / 5})
    assert sum(v["ursachen"].values()) == pytest.approx(v["gepaart"]["aenderung"])
    assert v["gepaart"]["neu"] - v["gepaart"]["alt"] == pytest.approx(v["gepaart"]["aenderung"])
    assert (v["nur_alt"], v["nur_neu"], v["ausgefallen"]) == (["nur_alt"], ["nur_neu"], ["weg"])
    assert faelle(v["anders_gescheitert"]) == ["anders"]


def test_swapped_rounds_are_no_transition(vergleich):
    v = vergleich(runden({"a": "+-", "b": "//"}), runden({"a": "-+", "b": "++"}))
    assert v["uebergaenge"] == [{"alt": "abgeschnitten", "neu": "gelungen", "anzahl": 2}]


def test_a_looser_expectation_is_no_progress(vergleich):
    v = vergleich([satz("a", "-")], [satz("a", "-", soll=[aufruf(status={"$beliebig": True})])])
    assert (v["verbessert"], v["gepaart"]["alt"], v["anderes_soll"]) == ([], 1, ["a"])
    assert [a["bereich"] for a in v["aenderungen"]] == ["soll"]
    assert "newer soll" in v["warnungen"][0]


def test_a_renamed_tool_is_no_progress(vergleich):
    umbenannt = aufruf("merke", status="kunde")
    neu = satz(soll=[umbenannt], roh_inhalt=hermes(umbenannt), werkzeuge=[werkzeug("merke")])
    v = vergleich([satz(werkzeuge=WERKZEUGE)], [neu])
    assert (v["verbessert"], v["gepaart"]["alt"]) == ([], 1)
    assert "did not offer" in v["warnungen"][0]


def test_a_changed_question_leaves_the_test(vergleich):
    alt = [satz(fall, "-", anfrage=anfrage()) for fall in "ab"]
    v = vergleich(alt, [satz("a", anfrage=anfrage("Leichter")), satz("b", anfrage=anfrage())])
    assert (v["andere_frage"], faelle(v["verbessert"]), v["gepaart"]["faelle"]) == (["a"], ["b"], 1)


def test_each_change_appears_once(vergleich):
    def lauf(kopf, modell, **felder):
        return [
            satz(
                fall,
                runde=runde,
                lauf=kopf,
                modell=modell,
                anfrage=anfrage(fall, seed=runde, **felder),
            )
            for fall in "abc"
            for runde in range(2)
        ]

    alt = lauf({"id": "1", "parallel": 1, "meta": {"stand": "a"}}, "m", temperature=0)
    werkzeuge = [werkzeug("notiere", ["status"], status="integer", text="string")]
    neu = lauf(
        {"id": "2", "parallel": 8, "meta": {"stand": "b"}},
        "n",
        temperature=0.0,
        model="n",
        auftakt="Sei immer ausführlich und freundlich, bitte.",
        tools=werkzeuge,
    )
    v = vergleich(alt, neu)
    namen = [
        "model",
        "system prompt",
        "notiere.parameters.properties.status.type",
        "suche",
        "meta.stand",
        "parallel",
    ]
    assert [a["name"] for a in v["aenderungen"]] == namen
    assert (
        v["aenderungen"][1]["wortdiff"]
        == "Sei [-knapp.-]{+immer ausführlich und freundlich, bitte.+}"
    )
    assert ["AUFTAKT" in v["warnungen"][0], "concurrency" in v["warnungen"][1]] == [True, True]


def test_equal_outputs_are_no_copies(vergleich):
    assert vergleich(runden({"a": "+"}, tag="t"), runden({"a": "+"}, tag="t"))["p_wert"] == 1


VIELE = {f"f{n}": "+" for n in range(10)}


@pytest.mark.parametrize(
    ("neu", "fall", "signifikant"),
    [
        (VIELE, 0, 0),
        (VIELE | {"dazu": "-"}, 0, 0),
        (VIELE | {"f0": "-"}, 1, 0),
        (dict.fromkeys(VIELE, "-"), 1, 1),
        (VIELE | {"f0": "+!"}, 1, 0),
        (dict.fromkeys(VIELE, "!"), 1, 1),
        ({"f0": "+"}, 1, 1),
        ({"fremd": "+"}, 1, 1),
    ],
)
def test_the_gate(neu, fall, signifikant, analyse, datei):
    dateien = datei("a", runden(VIELE)), datei("b", runden(neu))
    assert analyse("vergleich", *dateien, "--schranke", "fall").code == fall
    assert analyse("vergleich", *dateien, "--schranke", "signifikant").code == signifikant


def test_the_gate_fails_what_it_cannot_check(analyse, datei):
    assert (
        analyse(
            "vergleich", datei("a", [satz()]), datei("b", [satz(soll=None)]), "--schranke", "fall"
        ).code
        == 1
    )
    assert (
        analyse("vergleich", "a", datei("b", [satz(dauer_s=None)]), "--max-latenzfaktor", 2).code
        == 1
    )
    assert (
        analyse(
            "vergleich",
            "a",
            datei("b", [satz("a", "-")]),
            "--schranke",
            "fall",
            "--befund",
            "gefiltert",
        ).code
        == 1
    )


def test_the_latency_bound(analyse, datei):
    dateien = datei("a", [satz()]), datei("b", [satz(dauer_s=1.5)])
    assert [analyse("vergleich", *dateien, "--max-latenzfaktor", x).code for x in (1.4, 1.5)] == [
        1,
        0,
    ]


def test_three_runs_in_one_file(analyse, datei):
    datei("p", [satz("a", ausgang, tag=tag) for tag, ausgang in zip("xyz", "-+/", strict=True)])
    vergleiche = analyse("vergleich", "p", "--format", "json").json["vergleiche"]
    assert [(v["alt"], v["neu"], faelle(v["verbessert"])) for v in vergleiche] == [
        ("x", "y", ["a"]),
        ("x", "z", []),
    ]
    assert analyse("vergleich", "p").out.startswith("Best of 3: y, 100.0 % on 1 shared case.")
    assert analyse("vergleich", "p", "--tag", "y", "--tag", "x").out.startswith("y -> x")
    assert analyse("vergleich", "p:x").code == 2


def test_long_lists_are_cut_with_a_count(analyse, datei):
    dateien = (datei(name, [satz(n, ausgang) for n in range(25)]) for name, ausgang in ("a+", "b-"))
    assert "9 and 15 more (--alle)" in analyse("vergleich", *dateien).fliesstext
    listen = analyse("vergleich", "a", "b", "--alle").out.partition("What to try next")[0]
    assert listen.count('"kunde" -> "neu"') == 25


def test_a_dropped_step_is_no_progress(vergleich):
    v = vergleich([satz(zuege_soll=2), satz("a", "-", zug=1, zuege_soll=2)], [satz(zuege_soll=1)])
    assert (v["verbessert"], v["andere_frage"]) == ([], ["a"])


def test_dialogues_that_a_new_soll_leaves_unfinished_hide_no_outage(analyse, datei):
    locker = [aufruf(status={"$beliebig": True})]
    alt = [satz("d", "-", zuege_soll=2), *runden({"e": "++"})]
    neu = [
        *(satz("d", "-", soll=locker, zug=n, zuege_soll=2) for n in (0, 1)),
        *runden({"e": "+!"}),
    ]
    aus = analyse("vergleich", datei("a", alt), datei("b", neu), "--schranke", "fall")
    assert (aus.code, "more request errors: 1 of 3, against 0" in aus.fliesstext) == (1, True)
