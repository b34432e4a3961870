"""Advice says only what the figures support, with the most at stake first."""

import pytest

from tests.saetze import BEISPIELE, RICHTIG, WERKZEUGE, aufruf, hermes, runden, satz, werkzeug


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
