"""`ursache` against a mock whose answers depend on what its request holds."""

import json
import shlex
import signal
from pathlib import Path

import pytest

from analyse.protokoll.werkzeuge import werkzeuge_aus
from analyse.schnittstellen.adressen import schnittstelle_von
from tests import drahtformate as d
from tests.attrappe import Schleuse, fehler
from tests.drahtformate import Skizze
from tests.gespraeche import BUCHE, ERSTATTE, FERTIG, LIES, app, skizze
from tests.saetze import RICHTIG, aufruf, werkzeug, zeilen_von

ALT, SCHULD = "Be kind. Use tools.", "Always ask first."
NEU = f"Be kind. It is in Hamburg. Use tools. {SCHULD}"
GUT, SCHLECHT = skizze(RICHTIG), Skizze("Sure?")
NOTIERE = werkzeug("notiere", status="string")
CHAT = "/v1/chat/completions"
FRAGE = [{"role": "user", "content": "?"}]
SCHNITTSTELLEN = {
    CHAT: (d.chat, {"model": "m", "messages": FRAGE}),
    "/v1/responses": (d.responses, {"model": "m", "input": "?"}),
    "/v1/messages": (d.anthropic, {"model": "m", "messages": FRAGE}),
    "/api/chat": (d.ollama, {"model": "m", "messages": FRAGE}),
    "/v2/chat": (d.cohere, {"model": "m", "messages": FRAGE}),
    "/v1/models/m:generateContent": (d.gemini, {"contents": [{"parts": [{"text": "?"}]}]}),
    "/model/m/converse": (d.bedrock, {"messages": [{"role": "user", "content": [{"text": "?"}]}]}),
    "/v1/interactions": (d.interactions, {"model": "m", "input": "?"}),
}


def zeile(fall, antwort, auftakt, werkzeuge=(NOTIERE,), pfad=CHAT, soll=(RICHTIG,), **felder):
    schreibe, anfrage = SCHNITTSTELLEN[pfad]
    art = schnittstelle_von(pfad)
    liste = art.werkzeugliste(
        list(map(art.werkzeug, werkzeuge_aus(list(werkzeuge)).funktionen.values()))
    )
    for feld in reversed(art.werkzeugort):
        liste = {feld: liste}
    anfrage = art.mit_auftakt(anfrage | liste | felder, auftakt)
    return {
        "format": 1,
        "fall": fall,
        "pfad": pfad,
        "anfrage": anfrage,
        "antwort": schreibe(antwort),
        "soll": soll,
    }


def scheitert_an(wort):
    return lambda eingang: SCHLECHT if wort in json.dumps(eingang.koerper) + eingang.pfad else GUT


@pytest.fixture
def ursache(aufnahme, datei, modell):
    def suche(alt, neu, *optionen):
        dateien = datei("alt.jsonl", alt), datei("neu.jsonl", neu)
        return aufnahme("ursache", *dateien, "--url", modell.url, *optionen)

    return suche


@pytest.fixture
def zwei_laeufe(modell):
    modell.sonst = scheitert_an(SCHULD)
    return [[zeile(f"f{n}", *lauf) for n in range(3)] for lauf in ((GUT, ALT), (SCHLECHT, NEU))]


def genannte(aus):
    return [
        [(a["bereich"], a["name"], a.get("alt"), a.get("neu")) for a in ursache["aenderungen"]]
        for ursache in aus.json["ursachen"]
    ]


DER_SATZ = [[("auftakt", "system prompt", None, SCHULD)]]


def test_it_answers_in_a_few_lines(ursache, zwei_laeufe, modell):
    aus = ursache(*zwei_laeufe)
    assert aus.out.splitlines()[:4] == [
        "Undoing this sentence mends 3 of 3 cases:",
        f'  system prompt: (absent) -> "{SCHULD}"',
        "With it, 0 of 9 fresh requests succeeded; without it, 9 of 9.",
        "Cases: f0, f1, f2.",
    ]
    assert aus.err.index("Expect about") < aus.err.index("(request 1)")
    assert (aus.code, len(zeilen_von("ursache.jsonl"))) == (0, len(modell.eingaenge))


@pytest.mark.parametrize("pfad", SCHNITTSTELLEN)
def test_every_interface(pfad, ursache, modell):
    anderes = {"type": "function", "function": NOTIERE["function"] | {"description": "Vorsicht"}}
    alt = [zeile(f, GUT, ALT, pfad=pfad) for f in "ab"]
    neu = [zeile("a", SCHLECHT, NEU, pfad=pfad), zeile("b", SCHLECHT, "Be brief.", [anderes], pfad)]
    modell.sonst = lambda e: (
        SCHLECHT if SCHLECHT in (scheitert_an(SCHULD)(e), scheitert_an("Vorsicht")(e)) else GUT
    )
    assert genannte(ursache(alt, neu, "--format", "json")) == [
        *DER_SATZ,
        [("werkzeug", "notiere.description", "notiere", "Vorsicht")],
    ]
    assert {eingang.pfad for eingang in modell.eingaenge} == {pfad}


@pytest.mark.parametrize(
    ("wort", "aenderung"),
    [
        ("klein", ("modell", "model", "m", "klein")),
        ("temperature", ("parameter", "temperature", None, 2)),
        ("loesche", ("werkzeug", "loesche", None, "offered")),
        ("integer", ("werkzeug", "notiere.parameters.properties.status.type", "string", "integer")),
    ],
)
def test_every_kind_of_change(wort, aenderung, ursache, modell):
    werkzeuge = [werkzeug("loesche"), werkzeug("notiere", status="integer")]
    neu = zeile("a", SCHLECHT, NEU, werkzeuge, model="klein", temperature=2)
    modell.sonst = scheitert_an(wort)
    assert genannte(ursache([zeile("a", GUT, ALT)], [neu], "--format", "json")) == [[aenderung]]


def mit_auftakt(zeilen, auftakt):
    system = {"role": "system", "content": auftakt}
    return [
        z | {"anfrage": z["anfrage"] | {"messages": [system, *z["anfrage"]["messages"]]}}
        for z in zeilen
    ]


FREI = ("--frei", "lies")
ANDERS_GELESEN = aufruf("lies", nr=2)


@pytest.mark.parametrize(("mit_soll", "regeln"), [(False, ()), (False, FREI), (True, FREI)])
@pytest.mark.parametrize(
    ("schlechte", "zug"),
    [
        ([LIES, ERSTATTE, FERTIG], 1),
        ([ERSTATTE, FERTIG], 0),
        ([LIES, "Sure?"], 1),
        ([LIES, BUCHE, ERSTATTE, FERTIG], 2),
        ([ANDERS_GELESEN, ERSTATTE, FERTIG], 0),
    ],
)
def test_a_conversation_is_tried_where_it_went_wrong(
    schlechte, zug, regeln, mit_soll, ursache, modell, datei
):
    gute = [LIES, BUCHE, FERTIG]

    def antwort(eingang):
        text = json.dumps(eingang.koerper)
        schritte = schlechte if SCHULD in text or '\\"nr\\": 2' in text else gute
        return skizze(schritte[text.count('"assistant"')])

    modell.sonst = antwort
    if mit_soll:
        regeln += ("--faelle", datei("f.jsonl", [{"frage": "Buche.", "soll_gesamt": [BUCHE]}]))
    alt, neu = mit_auftakt(app("Buche.", *gute), ALT), mit_auftakt(app("Buche.", *schlechte), NEU)
    assert genannte(ursache(alt, neu, *regeln, "--format", "json")) == DER_SATZ
    assert json.dumps(modell.eingaenge[-1].koerper).count('"assistant"') == zug


def test_a_harmless_other_route_is_no_failure(ursache, modell):
    def antwort(eingang):
        text = str(eingang.koerper)
        return skizze(ERSTATTE if SCHULD in text else LIES if "Hamburg" in text else BUCHE)

    modell.sonst = antwort
    alt, neu = (
        mit_auftakt(app("Buche.", ruf), text) for text, ruf in ((ALT, BUCHE), (NEU, ERSTATTE))
    )
    assert genannte(ursache(alt, neu, *FREI, "--format", "json")) == DER_SATZ


@pytest.mark.parametrize("heute", [BUCHE, ERSTATTE])
def test_an_earlier_step_is_not_blamed_for_noise_or_the_server(heute, ursache, modell):
    def antwort(eingang):
        text = json.dumps(eingang.koerper)
        return skizze(
            heute if '"assistant"' in text else ANDERS_GELESEN if SCHULD in text else LIES
        )

    modell.sonst = antwort
    alt = mit_auftakt(app("Buche.", LIES, BUCHE, FERTIG), ALT)
    neu = mit_auftakt(app("Buche.", ANDERS_GELESEN, ERSTATTE, FERTIG), NEU)
    assert genannte(ursache(alt, neu, *FREI, "--format", "json")) == []


def test_two_agents_are_not_taken_for_one_that_changed(ursache, modell):
    def runde(auftakt, ziel, letzter):
        erster, *weitere = app("Buche.", aufruf(f"zu_{ziel}"), letzter, FERTIG)
        return mit_auftakt([erster], auftakt) + mit_auftakt(weitere, f"You do {ziel}.")

    def antwort(eingang):
        auftakt = eingang.koerper["messages"][0]["content"]
        spaeter = {"You do a.": BUCHE, "You do b.": ERSTATTE}
        return skizze(spaeter.get(auftakt) or aufruf("zu_b" if SCHULD in auftakt else "zu_a"))

    modell.sonst = antwort
    aus = ursache(
        runde(ALT, "a", BUCHE), runde(NEU, "b", ERSTATTE), "--frei", "zu_*", "--format", "json"
    )
    assert genannte(aus) == DER_SATZ


def test_a_round_that_failed_by_chance_hides_nothing(ursache, modell):
    modell.sonst = lambda e: skizze(
        ERSTATTE
        if SCHULD in str(e.koerper) and "assistant" in str(e.koerper)
        else BUCHE
        if "assistant" in str(e.koerper)
        else LIES
    )
    wege = ["Nein."], [LIES, ERSTATTE, FERTIG], [LIES, ERSTATTE, FERTIG]
    neu = [zeile for n, weg in enumerate(wege) for zeile in app("Buche.", *weg, runde=n)]
    alt = mit_auftakt(app("Buche.", LIES, BUCHE, FERTIG), ALT)
    assert genannte(ursache(alt, mit_auftakt(neu, NEU), "--format", "json")) == DER_SATZ


def test_what_cannot_be_split_is_not_blamed_on_the_server(ursache, modell):
    def mit_beispiel(text):
        return [{"role": "assistant", "content": text}, *FRAGE]

    modell.sonst = scheitert_an("Sure?")
    alt = zeile("a", GUT, ALT, messages=mit_beispiel("Done."))
    neu = zeile("a", SCHLECHT, NEU, messages=mit_beispiel("Sure?"))
    assert genannte(ursache([alt], [neu], "--format", "json")) == [
        [("anfrage", "messages[1].content", "Done.", "Sure?")]
    ]


@pytest.mark.parametrize(
    ("abgelehnt", "schuld", "namen"),
    [
        (lambda k: ("top_k" in k) == (k["model"] == "m"), "klein", ["model", "top_k"]),
        (lambda k: k["model"] == "m", SCHULD, ["system prompt"]),
    ],
)
def test_a_server_that_refuses_mixtures(abgelehnt, schuld, namen, ursache, modell):
    modell.sonst = lambda e: (
        fehler(404, "no such model") if abgelehnt(e.koerper) else scheitert_an(schuld)(e)
    )
    neu = zeile("a", SCHLECHT, NEU, model="klein", top_k=3)
    aus = ursache([zeile("a", GUT, ALT)], [neu], "--format", "json")
    assert (aus.code, [name for _, name, *_ in genannte(aus)[0]]) == (0, namen)


def test_the_projects_file_names_the_server(aufnahme, zwei_laeufe, datei, modell):
    Path("analyse.toml").write_text(f'[lauf]\nurl = "{modell.url}"\nmodell = "anderes"\n')
    aufnahme("ursache", *map(datei, ("alt.jsonl", "neu.jsonl"), zwei_laeufe), "--max-anfragen", 1)
    assert [eingang.koerper["model"] for eingang in modell.eingaenge] == ["m"]


def test_retries_count_against_the_bound(ursache, zwei_laeufe, modell, pausen):
    modell.sonst = fehler(500, "kaputt")
    aus = ursache(*zwei_laeufe, "--max-anfragen", 5, "--format", "json")
    assert (aus.code, aus.json["anfragen"], len(modell.eingaenge)) == (1, 5, 5)


def test_words_that_are_expected_decide(ursache, modell, datei):
    modell.sonst = lambda e: Skizze("Nein." if SCHULD in str(e.koerper) else FERTIG)
    faelle = datei("f.jsonl", [{"frage": "Buche.", "soll_gesamt": [BUCHE], "worte": "erledigt"}])
    alt, neu = (
        mit_auftakt(app("Buche.", BUCHE, FERTIG), ALT),
        mit_auftakt(app("Buche.", BUCHE, "Nein."), NEU),
    )
    assert genannte(ursache(alt, neu, "--faelle", faelle, "--format", "json")) == DER_SATZ


def test_a_history_that_the_server_held_is_written_out(ursache, modell):
    def runde(auftakt, letzte):
        erste = zeile("a", skizze(LIES), auftakt, pfad="/v1/responses", soll=[LIES])
        erste["antwort"] = json.dumps(json.loads(erste["antwort"]) | {"id": "r1"})
        eingabe = [{"type": "function_call_output", "call_id": "c0", "output": "ok"}]
        return [
            erste,
            zeile(
                "a", letzte, auftakt, pfad="/v1/responses", previous_response_id="r1", input=eingabe
            )
            | {"zug": 1},
        ]

    modell.sonst = scheitert_an(SCHULD)
    assert genannte(ursache(runde(ALT, GUT), runde(NEU, SCHLECHT), "--format", "json")) == DER_SATZ
    koerper = modell.eingaenge[0].koerper
    assert ("previous_response_id" in koerper, len(koerper["input"])) == (False, 3)


@pytest.mark.parametrize(
    ("antwort", "grund", "code"),
    [
        (GUT, "beide_gelingen", 0),
        (SCHLECHT, "beide_scheitern", 0),
        (fehler(400, "nein"), "ohne_antwort", 1),
    ],
)
def test_where_old_and_new_no_longer_differ(antwort, grund, code, ursache, zwei_laeufe, modell):
    modell.sonst = antwort
    aus = ursache(*zwei_laeufe, "--format", "json")
    assert (aus.code, aus.json["ursachen"], set(aus.json["ungeklaert"].values())) == (
        code,
        [],
        {grund},
    )
    assert len(modell.eingaenge) <= 12


def test_a_server_that_fails_midway_is_not_taken_for_noise(ursache, zwei_laeufe, modell):
    modell.folge, modell.sonst = [modell.sonst] * 20, fehler(400, "nein")
    aus = ursache(*zwei_laeufe, "--format", "json")
    assert (aus.code, set(aus.json["ungeklaert"].values())) == (1, {"ohne_antwort"})


@pytest.mark.parametrize(
    ("auftakt", "anfang", "sproede"),
    [(NEU, "Undoing either of these changes", 0), (f"{NEU} Hurry.", "No cause was confirmed", 3)],
)
def test_two_changes_act_together_and_three_make_a_case_brittle(
    auftakt, anfang, sproede, ursache, modell
):
    modell.sonst = scheitert_an(auftakt)
    aus = ursache([zeile("a", GUT, ALT)], [zeile("a", SCHLECHT, auftakt)])
    assert (aus.out.startswith(anfang), aus.out.count("Undone, it mends 1")) == (True, sproede)


@pytest.mark.parametrize(
    ("neu", "meldung"),
    [
        (zeile("a", GUT, NEU), "no case is worse"),
        (zeile("a", SCHLECHT, ALT), "do not differ"),
        (zeile("a", SCHLECHT, NEU, pfad="/v1/messages"), "on one interface"),
        (zeile("a", SCHLECHT, NEU, mcp_servers=[{"name": "crm"}]), "execute calls"),
        (zeile("a", SCHLECHT, NEU) | {"anfrage": None}, "lacks its requests"),
        (zeile("a", SCHLECHT, NEU) | {"nachgebaut": "a trace"}, "lacks its requests"),
    ],
)
def test_what_cannot_be_searched_sends_nothing(neu, meldung, ursache, modell):
    aus = ursache([zeile("a", GUT, ALT)], [neu])
    assert (aus.code, meldung in aus.err, modell.eingaenge) == (2, True, [])
    assert not Path("ursache.jsonl").exists()


@pytest.mark.parametrize("ziel", [(), ("-o", "p.jsonl")])
def test_a_search_that_is_stopped_goes_on_without_paying_twice(ziel, ursache, zwei_laeufe, modell):
    ganz = ursache(*zwei_laeufe, "-o", "ganz.jsonl", "--format", "json").json
    for anfragen in (3, 17):
        aus = ursache(
            *zwei_laeufe,
            *ziel,
            "--max-anfragen",
            anfragen,
            "--fortsetzen",
            "--parallel",
            4,
            "--format",
            "json",
        )
        assert (aus.code, aus.json["anfragen"], aus.json["ursachen"]) == (1, anfragen, [])
        assert set(aus.json["ungeklaert"].values()) == {"fraglich"}
    assert [aenderung["neu"] for aenderung in aus.json["fragliche"]] == [SCHULD]
    aus = ursache(*zwei_laeufe, *ziel, "--fortsetzen", "--format", "json")
    assert (aus.json["ursachen"], aus.json["wiederverwendet"]) == (ganz["ursachen"], 20)
    assert len(modell.eingaenge) == 2 * ganz["anfragen"]


def test_another_servers_answers_are_not_reused(ursache, zwei_laeufe, modell):
    ursache(*zwei_laeufe, "-o", "p", "--max-anfragen", 2)
    assert ursache(*zwei_laeufe, "-o", "p").code == 2
    aus = ursache(*zwei_laeufe, "-o", "p", "--fortsetzen", "--url", f"{modell.ursprung}/anders")
    assert (aus.code, len(modell.eingaenge)) == (2, 2)


def test_ctrl_c_reports_what_is_in_question(prozess, zwei_laeufe, datei, modell):
    modell.folge = [modell.sonst] * 4 + [schleuse := Schleuse()]
    suche = prozess("ursache", *map(datei, ("alt", "neu"), zwei_laeufe), "--url", modell.url)
    schleuse.erwarte()
    suche.send_signal(signal.SIGINT)
    assert any("Stopping" in zeile for zeile in suche.stderr)
    schleuse.oeffne()
    assert "Changes in question" in suche.communicate(timeout=30)[0]
    assert (suche.returncode, len(zeilen_von("ursache.jsonl"))) == (1, 5)


def test_a_comparison_prints_the_command(aufnahme, analyse, zwei_laeufe, datei, modell):
    alt, neu = ([z | {"lauf": {"url": modell.url}} for z in lauf] for lauf in zwei_laeufe)
    dateien = datei("alt.jsonl", alt), datei("neu 2.jsonl", neu)
    zeilen = analyse("vergleich", *dateien, "--ignoriere", "*.notiz").out.splitlines()
    [befehl] = [shlex.split(zeile) for zeile in zeilen if "aufnahme ursache" in zeile]
    assert "mends 3 of 3" in aufnahme(*befehl[1:]).out
    eine = datei("eine.jsonl", [zeile("f0", SCHLECHT, f"{ALT} {SCHULD}")])
    for argumente in (dateien[::-1], (dateien[0], eine), (*dateien, "--ohne-inhalte")):
        assert "aufnahme ursache" not in analyse("vergleich", *argumente).out


def test_its_answers_replace_no_file_of_cases(ursache, zwei_laeufe, datei, modell):
    faelle = datei("faelle.jsonl", [{"id": "f0", "soll": [RICHTIG]}])
    aus = ursache(*zwei_laeufe, "--faelle", faelle, "-o", faelle, "--ueberschreiben")
    assert (aus.code, modell.eingaenge) == (2, [])
    assert "is also an input" in aus.err
