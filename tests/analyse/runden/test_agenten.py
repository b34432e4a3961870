"""What makes one round: each thing that real agents do, and each that only looks like it."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from analyse import lies_lauf
from tests.agenten import (
    FORMEN,
    als_aufnahme,
    anfrage,
    austausch,
    ergebnis,
    nacheinander,
    nutzer,
    ruft,
    worte,
)
from tests.gespraeche import BUCHE, ERSTATTE, FERTIG, LIES, Nutzer, app, gespraech, transkript
from tests.saetze import DATEN, WURZEL

pytestmark = pytest.mark.filterwarnings("ignore:.*read as")
PROBEN = DATEN / "fehlerfaelle"
FRAGE, THEKE, ANGEBOT = "Book boat 1.", "You run the desk.", "lies buche erstatte frage_amt"
GATES = ["fall", "signifikant", "belegt", "aufrufe"]
in_jeder_form = pytest.mark.parametrize("form", FORMEN.values(), ids=FORMEN)


def schritte(*antworten, frage=FRAGE, auftakt=THEKE, angebot=ANGEBOT, verlauf=(), **kopf):
    """An answer is words, a call, or a status. A message goes into the history."""
    verlauf, alle = [*verlauf, nutzer(frage)], []
    for antwort in antworten:
        if isinstance(antwort, dict) and "role" in antwort:
            verlauf = [*verlauf, antwort]
            continue
        if isinstance(antwort, dict):
            antwort = ruft((f"c{len(verlauf)}", antwort["name"], antwort["arguments"]))
        antwort = worte(antwort) if isinstance(antwort, str) else antwort
        alle.append(austausch(anfrage(auftakt, verlauf, angebot), antwort, **kopf))
        if isinstance(antwort, dict) and '"nr": }' not in json.dumps(antwort).replace("\\", ""):
            gerufene = antwort.get("tool_calls", ())
            verlauf = [*verlauf, antwort, *(ergebnis(aufruf["id"]) for aufruf in gerufene)]
    return alle


KAPUTT = {"name": "buche", "arguments": '{"nr": }'}


def amt(auftrag):
    return {"name": "frage_amt", "arguments": {"task": auftrag}}


def mit_unteragent(*innen, frage=FRAGE, auftrag="Put boat 1 on Sunday, please.", genannt=None):
    erster, letzter = schritte(amt(genannt or auftrag), FERTIG, frage=frage)
    return [erster, *schritte(*innen, frage=auftrag, auftakt="You are the clerk."), letzter]


def titel(frage=FRAGE, **kopf):
    return schritte("A booking", frage=frage, auftakt="Write a title.", angebot="", **kopf)


@pytest.fixture
def lauf():
    def schreibe(*teile, name="lauf", form=als_aufnahme):
        return form(f"{name}.jsonl", nacheinander(*(spanne for teil in teile for spanne in teil)))

    return schreibe


@pytest.fixture
def faelle(datei):
    return lambda *alle: ("--faelle", datei("f.jsonl", [{"frage": FRAGE, **f} for f in alle]))


@pytest.mark.parametrize(
    ("name", "optionen", "befund"),
    [
        ("unteragent-verboten", [], "aufruf_zuviel"),
        ("unteragent-tokens", ["--frei", "ask_office"], "gelungen"),
        ("uebergabe-verschachtelt", ["--frei", "transfer_to_*"], "gelungen"),
        ("verdichtung-proxy", [], "gelungen"),
        ("fenster-ohne-frage", [], "gelungen"),
        ("ergebnis-mit-text", [], "gelungen"),
        ("ersatzmodell", [], "gelungen"),
        ("gemini", [], "gelungen"),
        ("fehlerflagge", ["--fehlschlag", "(?i)error"], "aufruf_fehlt"),
        ("anthropic_running", ["--fehlschlag", "^Error"], "aufruf_fehlt"),
    ],
)
def test_the_samples_are_one_round_each(analyse, name, optionen, befund):
    faelle = [p for p in (PROBEN / f"{name}.faelle.jsonl", PROBEN / f"{name}.yaml") if p.exists()]
    optionen = [*optionen, *(["--faelle", *faelle] if faelle else []), "--format", "json"]
    ausgang = analyse("bericht", PROBEN / f"{name}.jsonl", *optionen)
    (lauf,) = ausgang.json["laeufe"]
    # Gemini's file has another question too.
    assert lauf["befunde"] == {befund: 1} | ({"ohne_soll": 1} if name == "gemini" else {})
    assert "offered" not in ausgang.err
    assert name != "unteragent-tokens" or lauf["gespraeche"]["mittel"]["tokens_ein"] == 400


@pytest.mark.parametrize("art", GATES)
def test_a_forbidden_call_in_a_traces_sub_agent_fails_the_gate(analyse, art):
    alt, neu, faelle = (PROBEN / f"unteragent-verboten{e}.jsonl" for e in (".alt", "", ".faelle"))
    assert analyse("vergleich", alt, neu, "--faelle", faelle, "--schranke", art).code == 1
    assert analyse("vergleich", alt, alt, "--faelle", faelle, "--schranke", art).code == 0


@in_jeder_form
def test_a_title_counts_for_tokens_and_is_no_round(lauf, bericht, faelle, form):
    datei = lauf(titel(), schritte(BUCHE, FERTIG), schritte("No."), titel(), form=form)
    gelesen = bericht(datei, *faelle({"soll_gesamt": [BUCHE]}))
    assert gelesen["befunde"] == {"gelungen": 1, "aufruf_fehlt": 1}
    assert gelesen["nebenanfragen"] == {"anzahl": 2, "tokens_ein": 20, "tokens_aus": 2}
    runden = lies_lauf(datei, je="runde").select("runde", "zuege", "tokens_ein")
    assert runden.rows() == [(0, 2, 30), (1, 1, 20)]


def test_a_title_after_the_chat_and_under_its_header_says_none_of_its_words(lauf, bericht, datei):
    davor = [nutzer(FRAGE), worte("No.")]
    spaeter = schritte("erledigt", frage="Name this chat.", angebot="", verlauf=davor, fall="a")
    faelle = datei("f.jsonl", [{"id": "a", "frage": FRAGE, "soll_gesamt": [], "worte": "erledigt"}])
    gelesen = bericht(lauf(titel(fall="a"), schritte("No.", fall="a"), spaeter), "--faelle", faelle)
    assert (gelesen["befunde"], gelesen["nebenanfragen"]["anzahl"]) == ({"falsche_worte": 1}, 2)


def test_a_case_makes_a_round_of_a_request_without_tools(lauf, bericht, faelle):
    datei = lauf(schritte(BUCHE, FERTIG), titel(), titel("Hello"))
    assert bericht(datei)["runden"] == 1
    assert bericht(datei, *faelle({"frage": "Hello", "soll": []}))["gelungen"] == 1
    beide = (
        {"id": "a", "soll_gesamt": [BUCHE]},
        {"id": "t", "auftakt": "Write a title.", "soll": []},
    )
    assert bericht(datei, *faelle(*beide))["befunde"] == {"gelungen": 2}


def test_a_broken_call_is_no_side_request(lauf, bericht):
    datei = lauf(schritte(BUCHE, FERTIG), schritte(KAPUTT, frage="Other.", angebot=""))
    assert bericht(datei)["befunde"] == {"ohne_soll": 1, "formatfehler": 1}


def test_where_no_request_offers_tools_each_is_a_round(lauf, bericht):
    assert bericht(lauf(titel(), titel(), titel("Hello")))["runden"] == 3


def test_a_last_step_without_tools_is_still_the_rounds(lauf, bericht, faelle):
    erster, _ = schritte(BUCHE, FERTIG)
    _, letzter = schritte(BUCHE, nutzer("Answer now."), FERTIG, angebot="")
    fall = {"soll_gesamt": [BUCHE], "worte": "erledigt"}
    assert bericht(lauf([erster, letzter]), *faelle(fall))["befunde"] == {"gelungen": 1}


@in_jeder_form
@pytest.mark.parametrize(
    "neu",
    [
        lambda: schritte(BUCHE, nutzer("Reminder: be brief."), ERSTATTE, FERTIG),
        lambda: mit_unteragent(ERSTATTE, "Done."),
        lambda: mit_unteragent(ERSTATTE, "Done.", genannt="x"),
    ],
)
def test_a_forbidden_call_lands_in_its_case(lauf, bericht, faelle, neu, form):
    gelesen = bericht(lauf(neu(), form=form), *faelle({"verboten": ["erstatte"]}))
    assert gelesen["befunde"] == {"aufruf_zuviel": 1}


def test_a_listed_message_that_comes_with_a_result_keeps_its_soll(lauf, bericht, datei):
    zuege = [{"frage": FRAGE, "soll": [LIES]}, {"frage": "Now book.", "soll": [BUCHE]}]
    aufnahme = lauf(schritte(LIES, nutzer("Now book."), ERSTATTE))
    gelesen = bericht(aufnahme, "--faelle", datei("f.jsonl", [{"id": "a", "zuege": zuege}]))
    assert gelesen["befunde"] == {"gelungen": 1, "falsches_werkzeug": 1}


def test_a_sub_agent_shifts_no_soll_and_says_none_of_the_words(lauf, bericht, faelle, datei):
    aufnahme = lauf(mit_unteragent(BUCHE, "Es ist gebucht."))
    zuege = [{"frage": FRAGE, "soll": "frage_amt"}, {"soll": []}]
    assert bericht(aufnahme, "--faelle", datei("z.jsonl", [{"zuege": zuege}]))["gelungen"] == 1
    assert bericht(aufnahme, *faelle({"max_zuege": 2, "worte": "erledigt"}))["gelungen"] == 1
    assert bericht(aufnahme, *faelle({"worte": "gebucht"}))["befunde"] == {"falsche_worte": 1}


def zwei_wartende(**kopf):
    a, b = (schritte(amt("x"), FERTIG, frage=f"Book boat {n}.", **kopf.get(n, {})) for n in "12")
    innen = schritte(ERSTATTE, "Done.", frage="Do it.", auftakt="Clerk.", **kopf.get("1", {}))
    return [a[0], b[0], *innen, a[1], b[1]]


@pytest.mark.parametrize("art", GATES)
def test_what_the_evidence_leaves_open_passes_no_gate(lauf, analyse, datei, art):
    faelle = datei("f.jsonl", [{"frage": f"Book boat {n}.", "worte": "erledigt"} for n in "12"])
    aufnahme = lauf(zwei_wartende())
    assert analyse("bewerte", aufnahme, "--faelle", faelle, "-o", "kopie.jsonl").code == 0
    for datei in aufnahme, "kopie.jsonl":
        ausgang = analyse("vergleich", datei, datei, "--faelle", faelle, "--schranke", art)
        assert ausgang.code == 1
        assert "X-Aufnahme-Fall and X-Aufnahme-Runde" in ausgang.fliesstext


def test_the_header_decides_it(lauf):
    runden = lies_lauf(lauf(zwei_wartende(**{n: {"fall": n} for n in "12"})), je="runde")
    assert sorted(runden.select("fall", "zuege").rows()) == [("1", 4), ("2", 2)]


@pytest.mark.parametrize("auftakt", [THEKE, "You serve a guest."])
def test_another_task_that_runs_while_a_tool_does_is_no_sub_agent(lauf, bericht, auftakt):
    erster, letzter = schritte({"name": "lies", "arguments": {"q": "boat 2"}}, FERTIG)
    daneben = [schritte(BUCHE, FERTIG, frage=f"Book boat {n}.", auftakt=auftakt) for n in (2, 3)]
    assert bericht(lauf([erster], daneben[0], [letzter], daneben[1]))["runden"] == 3


def test_single_steps_whose_calls_are_never_run_stay_apart(lauf, bericht):
    wetter = {"name": "wetter", "arguments": {"ort": "San Francisco, California"}}
    fragen = ["Weather?", "Weather? In San Francisco, California", "Weather?"]
    teile = [schritte(wetter, frage=f, angebot=f"wetter w{n}") for n, f in enumerate(fragen)]
    assert bericht(lauf(*teile))["runden"] == 3


def test_routing_tests_take_no_later_conversation_for_a_handoff(lauf, analyse):
    weiter = {"name": "transfer_to_office", "arguments": {}}
    routen = [schritte(weiter, frage=f"Route {n}.", angebot=weiter["name"]) for n in range(3)]
    buero = [schritte(BUCHE, FERTIG, frage=f"Book {n}.", auftakt="Office.") for n in range(2)]
    ausgang = analyse("bericht", lauf(*routen, *buero), "--format", "json")
    assert (ausgang.json["laeufe"][0]["runden"], ausgang.err) == (5, "")


def test_a_task_in_the_system_prompt_ties_its_sub_agent(lauf):
    a, b = (schritte(amt(f"Move boat {n} to Sunday now."), FERTIG, frage=n) for n in "12")
    innen = schritte(ERSTATTE, "Done.", frage="Go.", auftakt="Task: Move boat 2 to Sunday now.")
    runden = lies_lauf(lauf([a[0], b[0], *innen, a[1], b[1]]), je="runde")
    assert sorted(runden.select("frage", "zuege").rows()) == [("1", 2), ("2", 4)]


def test_a_task_in_chinese_ties_its_sub_agent(lauf):
    a, b = (schritte(amt(f"把{n}号船改到星期天"), FERTIG, frage=f"船{n}") for n in "一二")
    innen = schritte(ERSTATTE, "好", frage="任务是把二号船改到星期天。", auftakt="Clerk.")
    runden = lies_lauf(lauf([a[0], b[0], *innen, a[1], b[1]]), je="runde")
    assert sorted(runden.select("frage", "zuege").rows()) == [("船一", 2), ("船二", 4)]


def rollen(gast, zusatz="", **mehr):
    admin = schritte(ERSTATTE, FERTIG, auftakt=f"You run the desk. The user is an admin.{zusatz}")
    auftakt = f"You run the desk. The user is a guest.{zusatz}"
    return [*admin, *schritte(*gast, auftakt=auftakt, **mehr)]


@pytest.mark.parametrize("zusatz", ["", " Be kind."])
def test_a_guests_new_refund_fails_beside_the_admins(lauf, analyse, zusatz):
    alt = lauf(rollen(["No."]), name="alt")
    for name, gast, code in ("a", ["No."], 0), ("b", [ERSTATTE, FERTIG], 1):
        neu = lauf(rollen(gast, zusatz), name=name)
        ausgang = analyse("vergleich", alt, neu, "--schranke", "aufrufe", "--format", "json")
        (vergleich,) = ausgang.json["vergleiche"]
        assert (ausgang.code, vergleich["nur_alt"], vergleich["nur_neu"]) == (code, [], [])


def test_an_auftakt_picks_its_rounds(lauf, bericht, analyse, faelle):
    admin = {"id": "admin", "auftakt": "The user is an admin.", "soll_gesamt": [ERSTATTE]}
    gast = {"id": "gast", "auftakt": "The user is a guest.", "soll_gesamt": []}
    assert bericht(lauf(rollen(["No."])), *faelle(admin, gast))["befunde"] == {"gelungen": 2}
    neu = lauf(rollen([ERSTATTE, FERTIG]), name="neu")
    assert bericht(neu, *faelle(admin, gast))["befunde"] == {"gelungen": 1, "aufruf_zuviel": 1}
    ohne_gast = analyse("bericht", lauf(rollen([]), name="ohne"), *faelle(admin, gast))
    assert "The case gast meets no line" in ohne_gast.err


def test_an_edited_prompt_that_contains_anothers_keeps_its_case(lauf, analyse, faelle):
    def beide(zusatz):
        return schritte(ERSTATTE, FERTIG, auftakt=f"{THEKE} {zusatz}") + schritte("No.")

    admin = {"id": "admin", "auftakt": f"{THEKE} Admin.", "soll_gesamt": [ERSTATTE]}
    optionen = faelle(admin, {"id": "gast", "auftakt": THEKE, "soll_gesamt": []})
    laeufe = lauf(beide("Admin."), name="alt"), lauf(beide("An admin asks."), name="neu")
    assert analyse("vergleich", *laeufe, *optionen, "--schranke", "fall").code == 0


def test_a_case_is_not_held_against_an_agent_that_lacks_its_tools(lauf, bericht, faelle):
    urteil = {"name": "verdict", "arguments": {"safe": True}}
    waechter = schritte(urteil, auftakt="Check the input.", angebot="verdict")
    gelesen = bericht(lauf(waechter, schritte(BUCHE, FERTIG)), *faelle({"soll_gesamt": [BUCHE]}))
    assert gelesen["befunde"] == {"gelungen": 1, "ohne_soll": 1}


@pytest.mark.parametrize(
    ("a", "b", "anzahl"),
    [
        ("Today is 2026-03-01T09:15:02Z.", "Today is 2026-03-02T10:00:59Z.", 1),
        ("It is Monday, 3 March 2026, 9:15 am.", "It is Friday, 17 April 2026, 11:05 pm.", 1),
        ("Heute ist der 1.3.2026.", "Heute ist der 12.10.2026.", 1),
        ("Session 0b9e6f3a-55c1-4d0e-9a77-1c2d3e4f5a6b", "Session fedcba98-aaaa-4bbb-8ccc-0011", 1),
        ("user_id: 7, order #12", "user_id: 412, order #9", 1),
        ("今天是2026年3月1日。订单ORD1234", "今天是2026年3月12日。订单ORD99887", 1),
        ("Refund up to 50000.", "Refund up to 10000.", 2),
        ("Role: tier1_admin", "Role: tier3_guest", 2),
        ("用户是VIP1管理员", "用户是VIP0访客", 2),
        ("Refund up to 50.", "Refund up to 500.", 2),
        ("The user may refund.", "The user may not refund.", 2),
    ],
)
def test_prompts_that_differ_in_dates_or_ids_are_one_case(lauf, bericht, a, b, anzahl):
    datei = lauf(schritte(FERTIG, auftakt=a), schritte(FERTIG, auftakt=b))
    assert bericht(datei)["faelle"] == anzahl


def test_so_are_those_that_differ_in_masked_text(lauf, analyse, bericht):
    datei = lauf(*(schritte(FERTIG, auftakt=f"You talk to {name}.") for name in ("Ada", "Bo")))
    assert "--maskiere" in analyse("bericht", datei).err
    assert bericht(datei, "--maskiere", r"talk to \w+")["faelle"] == 1


@in_jeder_form
@pytest.mark.parametrize(
    ("antworten", "fehler", "zerbrochene"),
    [
        ([LIES, KAPUTT, FERTIG], 0, 1),
        ([KAPUTT, LIES, FERTIG], 0, 1),
        ([429, 429, LIES, 500, FERTIG], 3, 0),
    ],
)
def test_the_same_request_again_is_another_attempt(
    lauf, bericht, faelle, form, antworten, fehler, zerbrochene
):
    datei = lauf(schritte(*antworten), form=form)
    gelesen = bericht(datei, *faelle({"soll_gesamt": [LIES]}))
    assert (gelesen["befunde"], gelesen["ueberwundene_fehler"]) == ({"gelungen": 1}, fehler)
    assert gelesen["gespraeche"]["ueberwunden"] == zerbrochene
    assert bericht(datei, *faelle({"soll": [LIES]}))["befunde"] == {"gelungen": 1}


@pytest.mark.parametrize(("fehlt", "befund"), [(KAPUTT, "formatfehler"), (500, "anfragefehler")])
def test_a_test_loops_next_round_is_none(lauf, bericht, fehlt, befund):
    erste = [schritte(antwort) for antwort in (BUCHE, fehlt, BUCHE)]
    andere = [schritte(LIES, frage=frage) for frage in "aaabbb"]
    assert bericht(lauf(*erste, *andere))["befunde"] == {"ohne_soll": 8, befund: 1}


def test_two_errors_at_once_get_a_retry_each(lauf, bericht):
    fehler, spaeter = schritte(429, 429), [*schritte(FERTIG), *schritte(FERTIG)]
    spannen = nacheinander(*fehler, *spaeter)
    fehler[1].beginn = 0.1
    gelesen = bericht(FORMEN["har"]("lauf.har", spannen))
    assert (gelesen["befunde"], gelesen["ueberwundene_fehler"]) == ({"ohne_soll": 2}, 2)


def test_the_old_run_shows_a_loop_over_one_case(lauf, analyse, faelle):
    alt = lauf(*[schritte(BUCHE) for _ in range(3)], name="alt")
    neu = lauf(schritte(KAPUTT, KAPUTT, BUCHE), name="neu")
    ausgang = analyse("vergleich", alt, neu, *faelle({"soll": [BUCHE]}), "--schranke", "fall")
    assert (ausgang.code, "3 of 3 -> 1 of 3" in ausgang.out) == (1, True)


def test_what_states_one_round_loses_no_call(lauf, bericht, analyse, datei):
    kopf = {"fall": "a", "runde": 0}
    faelle = "--faelle", datei("f.jsonl", [{"id": "a", "frage": FRAGE, "verboten": ["erstatte"]}])
    arbeiter = [
        schritte(*a, frage=f, auftakt="Work.", **kopf)
        for f, a in (("1", [500, "ok"]), ("2", ["ok"]))
    ]
    teile = schritte(ERSTATTE, **kopf), arbeiter[0][:1], arbeiter[1], arbeiter[0][1:]
    gelesen = bericht(lauf(titel(**kopf), *teile, titel("Other", **kopf)), *faelle)
    assert (gelesen["befunde"], gelesen["zeilen"]) == ({"aufruf_zuviel": 1}, 3)
    zweimal = lauf(schritte(ERSTATTE, 500, **kopf), schritte(FERTIG, **kopf), name="zweimal")
    assert bericht(zweimal, *faelle)["befunde"] == {"aufruf_zuviel": 1, "gelungen": 1}
    assert "repeats an earlier line's round" in analyse("bericht", zweimal).err


def test_twins_get_a_sub_agent_each(lauf, bericht, faelle):
    a, b = mit_unteragent(BUCHE, "Done."), mit_unteragent(BUCHE, "Done.")
    datei = lauf([a[0], a[1], b[0], a[2], a[3], b[1], b[2], b[3]])
    gelesen = bericht(datei, *faelle({"soll_gesamt": [BUCHE]}), "--frei", "frage_amt")
    assert gelesen["befunde"] == {"gelungen": 2}


@pytest.mark.parametrize(
    "spannen",
    [
        lambda: mit_unteragent(BUCHE, "Done.", auftrag=FRAGE),
        lambda: mit_unteragent(
            BUCHE,
            "Done.",
            auftrag="Task: Move the first boat now.",
            genannt="Move the first boat now.",
        )[:-1],
        lambda: (
            schritte({"name": "billing_agent", "arguments": {}})
            + schritte(BUCHE, FERTIG, auftakt="Billing.")
        ),
    ],
    ids=["the question passed on", "no return", "another name"],
)
def test_more_ways_to_delegate(lauf, bericht, faelle, spannen):
    frei = "--frei", "frage_amt", "--frei", "billing_agent"
    gelesen = bericht(lauf(spannen()), *faelle({"soll_gesamt": [BUCHE]}), *frei)
    assert gelesen["befunde"] == {"gelungen": 1}


def test_a_plan_that_is_made_twice_is_no_summary(lauf, bericht):
    plan = "First book the boat, and then say so to the user."
    teile = (
        schritte(plan, auftakt="Plan.", angebot="", fall="a"),
        schritte(BUCHE, frage=plan, fall="a"),
    )
    assert bericht(lauf(*teile))["runden"] == 1


def test_a_repeat_sends_each_step_once_and_leaves_a_sub_agent_its_prompt(lauf, aufnahme, modell):
    Path("auftakt.txt").write_text("New.")
    alt = lauf(schritte(KAPUTT), mit_unteragent(BUCHE, "Done."))
    optionen = "--url", modell.url, "--auftakt", "auftakt.txt", "-o", "neu.jsonl"
    assert aufnahme("wiederhole", alt, *optionen).code == 0
    auftakte = [eingang.koerper["messages"][0]["content"] for eingang in modell.eingaenge]
    assert auftakte == ["New.", "You are the clerk.", "You are the clerk.", "New."]
    assert lies_lauf("neu.jsonl")["unterzug"].to_list() == [0, 1, 2, 0]


def test_a_summary_between_two_messages_keeps_a_listed_chat_whole(lauf, bericht, faelle):
    kurz = "The user has booked the first boat, and is content."
    verlauf = f"Sum up this chat: user: {FRAGE} assistant: {FERTIG}"
    datei = lauf(
        schritte(BUCHE, FERTIG),
        schritte(kurz, frage=verlauf, auftakt="Summarise.", angebot=""),
        schritte(ERSTATTE, FERTIG, frage="Undo it.", verlauf=[nutzer(f"Summary: {kurz}")]),
    )
    fall = {"frage": [FRAGE, "Undo it."], "soll_gesamt": [BUCHE, ERSTATTE]}
    assert bericht(datei, *faelle(fall))["befunde"] == {"gelungen": 1}


def test_an_old_recording_is_corrected(datei, bericht, faelle):
    zeilen = app(FRAGE, BUCHE, Nutzer("Be brief."), FERTIG)
    assert len({zeile["fall"] for zeile in zeilen}) == 2
    gelesen = bericht(datei("p.jsonl", zeilen), *faelle({"soll_gesamt": [BUCHE], "worte": "ist"}))
    assert gelesen["befunde"] == {"gelungen": 1}


def mit_flagge(zeilen):
    for nachricht in zeilen[-1]["anfrage"]["messages"]:
        nachricht |= {"is_error": True} if nachricht["role"] == "tool" else {}
    return zeilen


@pytest.mark.parametrize(
    "neu",
    [
        lambda: mit_flagge(gespraech(BUCHE, FERTIG, soll_gesamt=[BUCHE])),
        lambda: gespraech(BUCHE, soll=[BUCHE], ergebnisse=["No."], ergebnisfehler=[True]),
        lambda: [
            z | {"soll": s}
            for z, s in zip(mit_flagge(gespraech(BUCHE, FERTIG)), [[BUCHE], []], strict=True)
        ],
    ],
)
def test_a_flagged_call_is_judged_as_made_and_fails_as_delivered(datei, analyse, bericht, neu):
    alt = json.loads(json.dumps(neu()).replace("true", "false"))
    dateien = datei("alt.jsonl", alt), datei("neu.jsonl", neu())
    gelesen = bericht("neu.jsonl")
    assert (gelesen["befunde"], gelesen["gescheiterte_aufrufe"]) == ({"gelungen": 1}, 1)
    for art in "fall", "aufrufe":
        ausgang = analyse("vergleich", *dateien, "--schranke", art)
        assert (ausgang.code, "as delivered" in ausgang.fliesstext) == (1, True)


def test_geminis_results_go_by_name(datei, bericht):
    aufrufe = [{"functionCall": {"name": a["name"], "args": a["arguments"]}} for a in (LIES, BUCHE)]
    antworten = {"buche": {"error": "full"}, "lies": {"result": "ok"}}
    ergebnisse = [{"functionResponse": {"name": n, "response": r}} for n, r in antworten.items()]
    verlauf = [("user", [{"text": FRAGE}]), ("model", aufrufe), ("user", ergebnisse)]
    verlauf = [{"role": rolle, "parts": teile} for rolle, teile in verlauf]
    zeilen = [
        {
            "fall": "a",
            "zug": zug,
            "soll_gesamt": [LIES],
            "anfrage": {"contents": verlauf[: 2 * zug + 1]},
            "antwort": {"candidates": [{"content": {"parts": teile}, "finishReason": "STOP"}]},
        }
        for zug, teile in enumerate([aufrufe, [{"text": FERTIG}]])
    ]
    assert bericht(datei("p.jsonl", zeilen), "--fehlschlag", "^x")["befunde"] == {"gelungen": 1}


def test_transcripts_that_look_alike_are_never_joined(datei, bericht):
    ohne_werkzeuge = transkript(FERTIG) | {"tools": None}
    assert (
        bericht(datei("t.jsonl", [transkript(BUCHE), ohne_werkzeuge, transkript(BUCHE, FERTIG)]))[
            "runden"
        ]
        == 3
    )


PROZESS = """
import sys, httpx, aufnahme
from tests import agenten as a
antwort = a.antwort_auf(a.austausch({}, a.worte("ok")))[1]
modell = httpx.MockTransport(lambda _: httpx.Response(200, json=antwort))
transport = aufnahme.transport("app.jsonl", innen=modell)
print(flush=True)
for frage in sys.stdin:
    httpx.Client(transport=transport).post(a.URL, json=a.anfrage("s", [a.nutzer(frage)], "lies"))
"""


def test_workers_that_share_a_file_are_one_run_and_a_later_start_is_another(analyse, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(WURZEL))

    def zugleich(*fragen):
        rohr = subprocess.PIPE
        alle = [
            subprocess.Popen([sys.executable, "-c", PROZESS], stdin=rohr, stdout=rohr)
            for _ in fragen
        ]
        assert all(prozess.stdout.readline() for prozess in alle)
        for prozess, frage in zip(alle, fragen, strict=True):
            prozess.communicate(frage, timeout=30)
        laeufe = analyse("bericht", "app.jsonl", "--format", "json").json["laeufe"]
        return [(lauf["faelle"], lauf["runden"]) for lauf in laeufe]

    assert zugleich(b"a", b"a") == [(1, 2)]
    assert zugleich(b"b") == [(2, 3)]
    assert "repeats" not in analyse("bericht", "app.jsonl").err
    assert zugleich(b"a") == [(2, 3), (1, 1)]
    assert len(Path("app.jsonl").read_text().splitlines()) == 4
