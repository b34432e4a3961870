"""Advice says only what the figures support, with the most at stake first."""

import json

import pytest

from tests.gespraeche import Mit, transkript
from tests.saetze import (
    BEISPIELE,
    DATEN,
    RICHTIG,
    WERKZEUGE,
    aufruf,
    hermes,
    runden,
    satz,
    werkzeug,
)


@pytest.fixture
def rat(bericht, datei):
    return lambda zeilen, *optionen: {
        r["art"]: r for r in bericht(datei("p", zeilen), *optionen)["rat"]
    }


def antwort(fall, soll, *aufrufe, **felder):
    return satz(fall, soll=soll, roh_inhalt=hermes(*aufrufe) or "Nein.", **felder)


def test_the_example_is_told_that_it_never_declines(bericht):
    alle = bericht(BEISPIELE / "neu.jsonl")["rat"]
    erster = alle[0]
    assert (erster["art"], erster["anzahl"], erster["anteil"]) == ("keine_worte", 44, 44 / 120)
    assert erster["beobachtung"].startswith("Never declines")
    assert [r["anteil"] for r in alle] == sorted((r["anteil"] for r in alle), reverse=True)
    assert all(r["fall"] and r["anzahl"] and r["versuch"] for r in alle)
    beobachtet = " ".join(r["beobachtung"] for r in alle)
    assert "Looks up with list_calendars where list_events is due, in 10 rounds" in beobachtet
    assert "Calls find_free_slot in place of move_event, in 4 rounds" in beobachtet


def test_calls_that_it_does_not_get_to(rat, bericht):
    ausgelassen = rat([antwort("a", [RICHTIG, aufruf("suche")], RICHTIG)])["ausgelassen"]
    assert ausgelassen["beobachtung"] == "Does not get to suche, in 1 round."
    assert "parallel_tool_calls" in ausgelassen["versuch"]
    assert "ausgelassen" not in rat([antwort("a", [RICHTIG])])
    regeln = "--frei", "list_*", "--frei", "search_*", "--fehlschlag", "^There is no"
    erster = bericht(BEISPIELE / "agent" / "alt.jsonl", *regeln)["rat"][0]
    assert erster["beobachtung"] == "Does not get to update_contact, in 2 rounds."
    assert "gives up" in erster["ursache"]


def test_milliseconds_are_no_cold_start(rat):
    assert rat([satz(n, dauer_s=0.005 if n else 0.06) for n in range(9)]) == {}


def test_a_run_without_faults_gets_none(rat):
    assert rat([*runden({"a": "++"}), antwort("b", [])]) == {}


def test_never_and_always_are_said_only_where_they_hold(rat):
    ungefragt, stumm = antwort("a", [], RICHTIG), antwort("b", [RICHTIG])
    assert rat([ungefragt])["keine_worte"]["beobachtung"].startswith("Never")
    assert "1 of 2 answers" in rat([ungefragt, antwort("c", [])])["keine_worte"]["beobachtung"]
    abgelehnt = satz("c", "/", soll=[], roh_inhalt="Das kann ich leider ni")
    assert "1 of 2 answers" in rat([ungefragt, abgelehnt])["keine_worte"]["beobachtung"]
    assert rat([stumm])["nur_worte"]["beobachtung"].startswith("Always")
    assert "1 of 2 answers" in rat([stumm, satz("c")])["nur_worte"]["beobachtung"]


@pytest.mark.parametrize(
    ("soll", "ist", "wie"),
    [
        (30, "30", "has the wrong type"),
        (True, "True", "has the wrong type"),
        (["a"], "a", "has the wrong type"),
        ("kunde", "Kunde", "differs only in letter case"),
        ("2027-03-04", "4.3.2027", "in another format"),
        ("2027-03-04T10:00", "2027-03-04 10:00:00", "in another format"),
        ({"$eins_von": ["a-1", "b"]}, "A1", "in another format"),
        ("2027-03-04", "2027-04-03", "has another value"),
        ("1.5", "1,50", "in another format"),
        ("10:00", "10:00:00", "in another format"),
        ("2027-03-04", "20270304", "in another format"),
        ("2027-01-12", "2027-11-02", "has another value"),
        ("10:00", "00:10", "has another value"),
        ("1.5", "15", "has another value"),
        ("1.5", "1.05", "has another value"),
        ("-5", "5", "has another value"),
        ("t-5", "z-5", "has another value"),
        (90, 1, "has another value"),
        ("kunde", "neu", "has another value"),
    ],
)
def test_an_argument_is_named_with_how_it_is_wrong(soll, ist, wie, rat):
    gefunden = rat([satz("a"), antwort("b", [aufruf(x=soll)], aufruf(x=ist))])["argument"]
    assert gefunden["beobachtung"].startswith("notiere.x ")
    assert wie in gefunden["beobachtung"]
    assert (gefunden["fall"], gefunden["anzahl"], gefunden["anteil"]) == ("b", 1, 0.5)


def test_a_value_is_invented_only_if_nothing_told_it(rat):
    def mit(wert, *verlauf, soll=()):
        nachrichten = [{"role": "user", "content": "Notiere Frau Oltmanns am 4.3."}, *verlauf]
        anfrage = {"messages": nachrichten, "tools": WERKZEUGE}
        return rat([antwort("a", list(soll), aufruf(status="kunde", text=wert), anfrage=anfrage)])

    ergebnis = {"role": "tool", "tool_call_id": "1", "content": "Kunde Nr. K-4711"}
    assert mit("K-4711", soll=[RICHTIG])["erfunden"]["probe"] == 'notiere.text: "K-4711"'
    assert "erfunden" not in mit("K-4711", ergebnis, soll=[RICHTIG])
    assert "erfunden" not in mit("oltmanns, 03-04", soll=[RICHTIG])
    assert "erfunden" in mit("K-4711")
    assert "erfunden" not in rat([antwort("a", [], aufruf(text="K-4711"))])


SUCHE = werkzeug("search", query="string", order_id="string")
SUCHE["function"]["description"] = "Finds products, such as Billy, or orders, such as B-200."
BILD = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}


@pytest.mark.parametrize(
    ("frage", "argumente", "erfunden"),
    [
        ("Do you sell lamps?", {"query": "lamp"}, False),
        ("do you sell batteries?", {"query": "Battery"}, False),
        ("gibt es schreibtischlampen?", {"query": "Lampe"}, False),
        ("Something to sit on?", {"query": "chair"}, False),
        ("Haben Sie Stühle?", {"query": "Chairs"}, False),
        ("東京の天気は?", {"query": "Tokyo"}, False),
        ("погода в москве", {"query": "Moscow"}, False),
        ("weather in zürich", {"query": "Zurich"}, False),
        ("Who governs in Atlanta?", {"query": "United States"}, False),
        ("A shelf, please.", {"query": "Billy", "order_id": "B-200"}, False),
        ("Three for tomorrow at noon.", {"n": 3, "day": "2027-03-04T12:00", "all": "True"}, False),
        ("At most 50k.", {"limit": 50000}, False),
        ("Where is order 47 11?", {"order_id": "ORD-004711"}, False),
        ("The third order.", {"order_id": "3"}, False),
        ("Write to ann at acme dot com.", {"to": "ann@acme.com"}, False),
        ([{"type": "text", "text": "Where is this?"}, BILD], {"order_id": "A-999"}, False),
        ("Do you sell lamps?", {"category": "Home Decor", "title": "Product Search"}, False),
        ("Where is my order?", {"order_id": 12345}, True),
        ("Where is order A-100?", {"query": "A-999"}, True),
        ("注文はどこですか", {"order_id": "A-999"}, True),
        ("Write to Ann.", {"to": "ann@acme.com"}, True),
        ("What is the weather like?", {"query": "New York"}, True),
    ],
)
def test_in_doubt_a_value_is_not_invented(frage, argumente, erfunden, rat):
    anfrage = {"messages": [{"role": "user", "content": frage}], "tools": [SUCHE]}
    alle = rat([antwort("a", [], aufruf("search", **argumente), anfrage=anfrage)])
    assert ("erfunden" in alle) == erfunden


def test_only_a_result_before_the_call_can_give_its_value(rat):
    def mit(*schritte):
        return rat([transkript(*schritte, "Gut.", id="a", soll_gesamt=[])])

    buche = aufruf("buche", ort="Århus")
    assert "erfunden" not in mit(Mit([aufruf("lies")], [json.dumps(["Århus"])]), buche)
    assert "erfunden" in mit(Mit([aufruf("buche", id="K-4711")], ["K-4711 ist unbekannt."]))


@pytest.mark.parametrize(
    ("soll", "ist", "gesagt", "nicht"),
    [
        ({}, {"status": "neu"}, "Add it to the soll", "leave it out"),
        ({"status": 1}, {"status": "1"}, "contradict each other", "constrained"),
        ({"status": "a"}, {}, "The schema says so already", "Require it"),
        ({"status": "a", "text": "b"}, {"status": "a"}, "Require it", "already"),
        ({"status": "a"}, {"status": "a", "text": "b"}, "when to leave it out", "schema"),
        ({"status": "a"}, {"status": "a", "x": "b"}, "no such argument", "its description"),
    ],
)
def test_advice_on_an_argument_heeds_the_schema(soll, ist, gesagt, nicht, rat):
    einer = rat([antwort("a", [aufruf(**soll)], aufruf(**ist), werkzeuge=WERKZEUGE)])["argument"]
    text = " ".join(einer[teil] for teil in ("beobachtung", "ursache", "versuch"))
    assert (gesagt in text, nicht in text) == (True, False)


def test_a_long_value_is_shown_where_it_differs(rat):
    soll, ist = [{"a": 1, "b": "x" * 200, "c": 1}], [{"b": "x" * 200, "a": 1, "c": 2}]
    einer = rat([antwort("a", [aufruf(x=soll)], aufruf(x=ist))])["argument"]
    assert einer["probe"] == "notiere.x[0].c: 1 -> 2"


BUCHE = aufruf("buche", nr=1)
SCHEITERT = Mit([BUCHE], ["Error: GEHEIM"])


def test_a_failing_tool_is_named_without_any_soll(analyse, datei, rat):
    zeile = transkript(SCHEITERT, SCHEITERT, "Gut.", id="a")
    assert rat([zeile]) == {}
    einer = rat([zeile], "--fehlschlag", "^Error")["fehlschlag"]
    assert einer["beobachtung"] == "Failed calls of buche: 2, in 1 round."
    assert (einer["fall"], einer["probe"], einer["anteil"]) == ("a", '"Error: GEHEIM"', None)
    for art in ("text", "json", "html"):
        optionen = "--fehlschlag", "^Error", "--ohne-inhalte", "--format", art
        text = analyse("bericht", datei("t", [zeile]), *optionen).out
        assert ("Failed calls of buche" in text, "GEHEIM" in text) == (True, False)


def test_a_flagged_result_needs_no_option(bericht):
    (einer,) = bericht(DATEN / "fehlerfaelle" / "fehlerflagge.jsonl")["rat"]
    assert (einer["art"], einer["anzahl"], einer["anteil"]) == ("fehlschlag", 1, 0)


def test_a_failed_call_puts_at_stake_only_the_rounds_that_it_may_have_cost(rat):
    zeilen = [
        transkript(SCHEITERT, BUCHE, "Gut.", id="geschafft", soll_gesamt=[BUCHE]),
        transkript(SCHEITERT, BUCHE, "Gut.", id="anderes", soll_gesamt=[BUCHE, RICHTIG]),
        transkript(SCHEITERT, "Nein.", id="harmlos", soll_gesamt=[]),
        transkript(SCHEITERT, "Nein.", id="verloren", soll_gesamt=[BUCHE]),
    ]
    einer = rat(zeilen, "--fehlschlag", "^Error")["fehlschlag"]
    assert (einer["anzahl"], einer["anteil"], einer["fall"]) == (4, 0.25, "verloren")


def test_failed_calls_of_a_large_run_are_sampled(rat):
    zeilen = [transkript(SCHEITERT, "Nein.", id=n) for n in range(210)]
    assert "about 210, in" in rat(zeilen, "--fehlschlag", "^Error")["fehlschlag"]["beobachtung"]


def test_stopping_short_is_one_fault_for_all_tools(rat):
    zeilen = [antwort(n, [aufruf(n, x=1), aufruf(n, x=2)], aufruf(n, x=1)) for n in "abcdefg"]
    einer = rat(zeilen)["ausgelassen"]
    assert einer["anteil"] == 1
    assert einer["beobachtung"] == "Makes only some of the calls that are due, in 7 rounds."
    assert "only some" in rat(zeilen[:1])["ausgelassen"]["beobachtung"]


def test_a_tool_that_was_called_too_seldom_was_reached(rat):
    zeile = transkript(BUCHE, "Gut.", id="a", soll_gesamt=[BUCHE, aufruf("buche", nr=2)])
    assert "every call of buche" in rat([zeile])["ausgelassen"]["beobachtung"]


def test_a_tool_that_is_not_offered_has_no_description_to_mend(rat):
    einer = rat([antwort("a", [RICHTIG], aufruf("note"), werkzeuge=WERKZEUGE)])["verwechselt"]
    assert einer["beobachtung"] == "Calls note, which is not offered, in 1 round."


def test_calls_left_over_in_a_conversation_are_no_mistaken_tools(rat):
    zeile = transkript(aufruf("lies"), BUCHE, "Gut.", id="a", soll_gesamt=[RICHTIG])
    assert "verwechselt" not in rat([zeile])


@pytest.mark.parametrize("name", ["checkout", "check_in", "add_to_list", "markRead", "listen"])
def test_a_tool_that_writes_is_not_to_be_freed(name, rat):
    assert rat([antwort("a", [RICHTIG], RICHTIG, aufruf(name))]) == {}


def test_a_large_run_is_sampled_and_says_so(rat):
    zeilen = [antwort(n, [], aufruf(text="Zufall"), frage="?") for n in range(450)]
    assert "in about 450 rounds" in rat(zeilen)["erfunden"]["beobachtung"]


def test_a_lookup_is_told_from_a_mistaken_tool(rat):
    angebot = [werkzeug("update_contact", contact_id="string")]
    soll = [aufruf("update_contact", contact_id="1")]

    def art(*aufrufe):
        return set(rat([antwort("a", soll, *aufrufe, werkzeuge=angebot)]))

    assert art(aufruf("search_contacts", q="x")) == {"nachschlagen"}
    assert art(aufruf("search_contacts", q="x"), *soll) == {"nachschlagen"}
    assert art(aufruf("find_slot", q="x")) == art(aufruf("delete_contact")) == {"verwechselt"}


@pytest.mark.parametrize(("dauer", "schnell"), [(25.42, False), (0.5, True)])
def test_only_a_fast_cut_answer_looks_fast(dauer, schnell, rat):
    gefunden = rat([satz("a", dauer_s=6.76), satz("b", "/", dauer_s=dauer)])["schnitt_latenz"]
    assert ("only looks fast" in gefunden["ursache"]) == schnell


def test_clipped_reasoning_was_not_cut_in_a_call(bericht, datei):
    text = ("<think>\n" + "Ich denke nach. " * 40)[:400]
    zeile = {
        "fall": "a",
        "roh_inhalt": text,
        "ist": [],
        "form_ok": False,
        "finish_reason": "length",
    }
    assert bericht(datei("p", [zeile | {"soll": [RICHTIG]}]))["schnitte"]["orte"] == {"denken": 1}


@pytest.mark.parametrize("kopf", [{"id": "a"}, {"id": "a", "parallel": 1}])
def test_only_the_recorders_own_runs_are_told_its_options(kopf, rat):
    zeilen = [satz(n, "+" if n < 6 else "!", dauer_s=1 if n else 9, lauf=kopf) for n in range(7)]
    alle = rat(zeilen)
    assert ("--aufwaermen" in alle["kaltstart"]["versuch"]) == ("parallel" in kopf)
    assert ("--fortsetzen" in alle["anfragefehler"]["versuch"]) == ("parallel" in kopf)


def test_an_unknown_format_comes_first_with_a_sample(analyse, datei):
    fremd = satz("z", soll=[], roh_inhalt="<notiere>GEHEIM</notiere>", werkzeuge=WERKZEUGE)
    zeilen = [*runden({"a": "---"}), fremd]
    alt, neu = datei("alt", zeilen), datei("neu", zeilen)
    klar = datei("klar", zeilen[:-1])
    vergleiche = ((alt, neu), (alt, klar), (klar, alt, klar))
    for befehl in (("bericht", neu), *(("vergleich", *laeufe) for laeufe in vergleiche)):
        text = analyse(*befehl).fliesstext
        assert "<notiere>GEHEIM</notiere>" in text
        assert "--parser" in text
        assert "GEHEIM" not in analyse(*befehl, "--ohne-inhalte", "--format", "json").out
