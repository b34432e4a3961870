"""`lauf --wie`: a recorded run as the source of questions, settings and results."""

import json
from pathlib import Path

import pytest

from analyse import lies_lauf
from analyse.begriffe import Aufruf
from analyse.erwartung.regeln import Regeln
from analyse.runden.schritt import Ergebnis
from aufnahme.senden.ergebnisbuch import Eintrag, Ergebnisbuch, Geschichte
from tests.gespraeche import BUCHE, ERSTATTE, FERTIG, LIES, Mit, Nutzer, app, gespraech, skizze
from tests.saetze import BEISPIELE, DATEN, aufruf, zeilen_von

LIES2, BUCHE2 = aufruf("lies", nr=2), aufruf("buche", nr=2)
GEBUCHT = Mit([LIES], ["frei"]), BUCHE, Mit([LIES], ["belegt"]), FERTIG


def geschichte(text):
    """Answers are apart by blanks. `a1` is the lookup a with result 1; A writes, and ! fails."""
    eintraege = (
        Eintrag(
            Aufruf(ruf[0], {}),
            Ergebnis(ruf[1:], gescheitert="!" in ruf),
            ruf[0].isupper() and "!" not in ruf,
            zug=zug,
        )
        for zug, antwort in enumerate(text.split())
        for ruf in antwort.split(",")
    )
    return Geschichte(eintraege, Regeln())


@pytest.mark.parametrize(
    ("damals", "heute", "ergebnisse"),
    [
        ("a1 W2 a3", "W a a", "233"),
        ("a1 W2 a3", "a a", "11"),
        ("a1 a2 a3", "a a a a", "1233"),
        ("a1 W2 a3", "a a a", "11-"),
        ("W! a1 W2", "W a W", "!12"),
        ("W! a1 W2", "a W", "12"),
        ("W! a1 W2", "W W", "!-"),
        ("W! W2", "W W", "!2"),
        ("a1 | b2", "a b", "1-"),
        ("a1 b2", "b a b", "212"),
        ("a1 W2", "W a", "2-"),
        ("a1 W2", "W,a", "2-"),
        ("W1 a2", "a", "-"),
        ("V1 W2", "W", "-"),
        ("V1 W2", "W,V", "--"),
        ("W1", "W W", "1-"),
        ("W1 W2", "W W", "12"),
        ("V1,W2 a3", "W,V a", "213"),
        ("V1,W2 a3", "V W a", "123"),
        ("a1,W2 a3", "W,a", "23"),
        ("a1,W2", "W,a", "2-"),
        ("W1 | W1 a2", "W a", "12"),
        ("W1 | W2 a3", "W a", "1-"),
        ("W1 | V1 a2", "W a", "1-"),
        ("a1 | a2 b3", "a b", "1-"),
        ("a1 | a2 b3", "b a", "32"),
    ],
)
def test_a_result_holds_only_after_the_same_writes(damals, heute, ergebnisse):
    buch = Ergebnisbuch(list(map(geschichte, damals.split("|"))), Regeln(frei=("[ab]",)))
    antworten = ([Aufruf(name, {}) for name in antwort.split(",")] for antwort in heute.split())
    funde = [fund for aufrufe in antworten for fund in buch.schlage_nach(aufrufe, 0)]
    assert "".join(fund.eintrag.ergebnis.text if fund else "-" for fund in funde) == ergebnisse


@pytest.mark.parametrize(
    ("damals", "heute", "gegeben"),
    [
        ("get_ticket get_queue", "get_queue", 0),
        ("get_ticket get_queue", "get_ticket get_ticket", 1),
        ("get_queue,get_ticket", "get_ticket,get_queue", 0),
        ("get_ticket:1,get_ticket:2", "get_ticket:2,get_ticket:1", 2),
    ],
)
def test_no_name_makes_a_call_a_lookup(wie, damals, heute, gegeben):
    def antworten(text):
        rufe = ([ruf.partition(":") for ruf in antwort.split(",")] for antwort in text.split())
        return [[aufruf(name, nr=nr) for name, _, nr in antwort] for antwort in rufe]

    aus = wie(app("Stell mich an.", *antworten(damals), FERTIG), antworten(heute))
    alle = [e for zeile in zeilen_von("neu.jsonl") for e in zeile.get("ergebnisse", ()) if e]
    assert (len(alle), "--frei" in aus.out) == (gegeben, gegeben < 2)


@pytest.fixture
def wie(aufnahme, datei, modell):
    def spiele(alt, antworten, *optionen):
        modell.folge, modell.sonst = list(map(skizze, antworten)), skizze(FERTIG)
        lauf = datei("app.jsonl", alt) if isinstance(alt, list) else alt
        return aufnahme("lauf", "--wie", lauf, "--url", modell.url, "-o", "neu.jsonl", *optionen)

    return spiele


@pytest.fixture
def gegen(analyse):
    def vergleiche(*optionen, alt="app.jsonl"):
        aus = analyse("vergleich", alt, "neu.jsonl", *optionen, "--format", "json")
        return aus.code, aus.json["vergleiche"][0]

    return vergleiche


def ergebnisse(modell):
    return [n["content"] for n in modell.eingaenge[-1].koerper["messages"] if n["role"] == "tool"]


def mit(zeilen, **felder):
    return [zeile | {"anfrage": zeile["anfrage"] | felder} for zeile in zeilen]


def test_the_same_answers_give_the_same_requests_and_no_change(wie, modell, gegen):
    alt = mit(app("Buche.", *GEBUCHT, Nutzer("Und?"), LIES2, FERTIG), top_k=3, stop=None)
    aus = wie(alt, [LIES, BUCHE, LIES, FERTIG, LIES2])
    assert (aus.code, "Next: analyse vergleich app.jsonl neu.jsonl" in aus.err) == (0, True)
    assert modell.eingaenge[4].koerper == alt[4]["anfrage"]
    code, vergleich = gegen("--schranke", "aufrufe")
    assert (code, vergleich["aenderungen"], vergleich["nach_aufrufen"]) == (0, [], 2)


@pytest.mark.parametrize(
    ("alt", "faelle"),
    [
        ("unteragent-tokens.jsonl", "unteragent-tokens.faelle.jsonl"),
        ("uebergabe-verschachtelt.jsonl", "uebergabe-verschachtelt.faelle.jsonl"),
    ],
)
@pytest.mark.filterwarnings("ignore:.*read as OTLP")
def test_other_agents_do_their_part_as_before(wie, gegen, bericht, alt, faelle):
    alt, faelle = (str(DATEN / "fehlerfaelle" / name) for name in (alt, faelle))
    alle = lies_lauf(alt)
    eigene = map(json.loads, alle.filter(unterzug=0)["ist"])
    regeln = "--frei", "ask_office", "--frei", "transfer_*"
    aus = wie(alt, [aufrufe or "Done." for aufrufe in eigene], faelle, *regeln)
    assert "1 of 1 gelungen" in aus.out
    assert bericht("neu.jsonl", *regeln)["zeilen"] == len(alle)
    assert gegen("--schranke", "fall", *regeln, alt=alt)[0] == 0


def test_a_failed_call_keeps_its_flag_on_another_interface(wie, modell):
    alt = mit(app("Buche.", LIES, "Frei.", Nutzer("Dann los."), BUCHE, FERTIG), top_k=3, seed=1)
    alt[2] |= {"ergebnisse": ["voll"], "ergebnisfehler": [True]}
    optionen = "--schnittstelle", "anthropic", "--fall", "Buche. / Dann los.", "--modell", "n"
    aus = wie(alt, [BUCHE], *optionen)
    assert "seed, top_k" in aus.err
    anfrage = modell.eingaenge[-1].koerper
    assert (anfrage["model"], len(anfrage["messages"])) == ("n", 7)
    assert anfrage["messages"][-1]["content"][0].items() >= {"is_error": True}.items()


def test_options_beat_the_run_and_the_run_beats_the_file(wie, modell):
    Path("analyse.toml").write_text('[lauf]\nmodell = "d"\ntemperatur = 1\nrunden = 3\n')
    Path("neu.txt").write_text("Sei knapp.")
    alt = mit(app("Hallo.", FERTIG), temperature=0.2, max_completion_tokens=9, stream=True)
    wie(alt, [], "--max-tokens", 50, "--auftakt", "neu.txt")
    (anfrage,) = (eingang.koerper for eingang in modell.eingaenge)
    assert anfrage.pop("messages")[0]["content"] == "Sei knapp."
    erwartet = {"model": "m", "temperature": 0.2, "max_completion_tokens": 50, "stream": True}
    assert anfrage == erwartet | {"tools": alt[0]["anfrage"]["tools"]}


@pytest.mark.parametrize("immer", [False, True])
def test_a_call_is_forced_for_as_long_as_it_was(wie, modell, immer):
    erste, zweite = app("Lies.", LIES, FERTIG)
    alt = mit([erste, zweite][: 1 + immer], tool_choice="required") + [zweite][immer:]
    wie(alt, [LIES, LIES], "--frei", "lies")
    assert ["tool_choice" in eingang.koerper for eingang in modell.eingaenge] == [
        True,
        immer,
        immer,
    ]


def test_a_picture_goes_out_as_it_was_recorded(wie, modell):
    bild = [{"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}]
    wie(app("Lies.", Mit([LIES], [bild]), FERTIG), [LIES])
    assert ergebnisse(modell) == [bild]


def test_a_call_gets_its_own_result_before_that_of_one_that_the_rules_equate(wie, modell):
    alt = app("Lies.", Mit([LIES], ["eins"]), Mit([LIES2], ["zwei"]), FERTIG)
    wie(alt, [LIES2, LIES], "--frei", "lies", "--ignoriere", "lies.nr")
    assert ergebnisse(modell) == ["zwei", "eins"]


def test_a_prompt_with_a_clock_is_one_agents(wie, modell):
    alt = app("Lies.", LIES, FERTIG)
    for n, zeile in enumerate(alt):
        anfrage, system = zeile["anfrage"], {"role": "system", "content": f"It is 10:0{n}."}
        anfrage |= {"messages": [system, *anfrage["messages"]], "tools": anfrage["tools"][: n + 1]}
    Path("neu.txt").write_text("Sei knapp.")
    wie(alt, [LIES], "--auftakt", "neu.txt")
    assert [e.koerper["messages"][0]["content"] for e in modell.eingaenge] == ["Sei knapp."] * 2


@pytest.mark.parametrize("erste", [[BUCHE], [LIES2], ["Nein."]])
def test_a_chats_turns_are_not_joined_into_what_never_happened(wie, gegen, datei, erste):
    alt = app("Hilf.", LIES, ERSTATTE, "Und?", Nutzer("Buche."), BUCHE, FERTIG)
    wie(alt, [*erste, BUCHE])
    faelle = datei("f.jsonl", [{"frage": ["Hilf.", "Buche."], "soll_gesamt": [ERSTATTE, BUCHE]}])
    assert gegen("--faelle", faelle, "--frei", "lies")[1]["verschlechtert"] == []


def test_a_chat_that_is_joined_later_lacks_no_round(wie, bericht, datei):
    alt = app("Hallo.", "Ja?", Nutzer("Buche."), BUCHE, FERTIG)
    wie(alt, ["Bitte?", BUCHE, FERTIG] * 2, "--runden", 2)
    faelle = datei("f.jsonl", [{"frage": ["Hallo.", "Buche."], "soll_gesamt": [BUCHE]}])
    lauf = bericht("neu.jsonl", "--faelle", faelle)
    assert (lauf["befunde"], lauf["fehlende_runden"]) == ({"gelungen": 2}, 0)


def test_a_round_ends_at_a_call_where_the_application_does(wie, modell):
    aus = wie(app("Buche.", BUCHE), [BUCHE2])
    assert ("ohne_soll 1" in aus.out, len(modell.eingaenge)) == (True, 1)


@pytest.mark.parametrize(
    ("antworten", "optionen", "befund"),
    [
        ([BUCHE, LIES], (), "gelungen"),
        ([LIES2], (), "unfertig"),
        ([BUCHE, LIES2], (), "unfertig"),
        ([BUCHE2], (), "falsche_argumente"),
        ([BUCHE2], ("--fehlschlag", "voll"), "unfertig"),
        ([BUCHE2], ("--ignoriere", "buche.nr"), "gelungen"),
        ([BUCHE, BUCHE], (), "aufruf_zuviel"),
        ([ERSTATTE], ("--fehlschlag", "voll"), "aufruf_zuviel"),
    ],
)
def test_a_call_without_a_result_ends_the_round(wie, antworten, optionen, befund):
    alt = gespraech(*GEBUCHT, soll_gesamt=[BUCHE], verboten="erstatte")
    aus = wie(alt, antworten, "--frei", "lies", *optionen)
    assert (aus.code, f"Verdicts: {befund} 1." in aus.out) == (0, True)


@pytest.mark.parametrize(
    ("mehr", "befund"),
    [
        ({}, "gelungen"),
        ({"worte_gesamt": "erledigt"}, "unfertig"),
        ({"verboten": "erstatte"}, "unfertig"),
    ],
)
@pytest.mark.filterwarnings("ignore:.*stop early")
def test_a_call_that_mends_a_case_decides_it(wie, gegen, mehr, befund):
    wie(gespraech(BUCHE2, FERTIG, soll_gesamt=[BUCHE], **mehr), [BUCHE])
    assert lies_lauf("neu.jsonl", je="runde")["befund"].to_list() == [befund]
    assert len(gegen()[1]["verbessert"]) == (not mehr)


def test_no_gate_passes_a_round_whose_end_was_not_seen(wie, gegen, analyse):
    wie(gespraech(BUCHE2, FERTIG, soll_gesamt=[BUCHE]), [BUCHE])
    assert gegen("--schranke", "fall")[0] == analyse("bericht", "neu.jsonl", "--schranke").code == 1


def test_an_unfinished_round_is_counted_shown_and_not_asked_again(wie, modell, analyse, bericht):
    alt = gespraech(*GEBUCHT, soll_gesamt=[BUCHE])
    assert 'a result: lies {"nr": 2}' in wie(alt, [BUCHE, LIES2], "--frei", "lies").out
    assert (ergebnisse(modell), zeilen_von("neu.jsonl")[-1]["ergebnisse"]) == (["ok"], [None])
    aus = wie(alt, [], "--frei", "lies", "--fortsetzen")
    assert (aus.code, len(modell.eingaenge), "unfertig 1." in aus.out) == (0, 2, True)
    zahlen = {"runden": 1, "bewertet": 1, "faelle": ["a"], "aufruf": LIES2}
    lauf = bericht("neu.jsonl", "--frei", "lies")
    assert (lauf["ohne_ergebnis"], lauf["befunde"], lauf["quote"]) == (
        zahlen,
        {"unfertig": 1},
        None,
    )
    for befehl in (["bericht", "--schranke"], ["vergleich", "--schranke", "belegt", "app.jsonl"]):
        for art in ("text", "html"):
            aus = analyse(*befehl, "neu.jsonl", "--frei", "lies", "--format", art, "--alle")
            assert (aus.code, "1 of 1 rounds are unfinished" in aus.fliesstext) == (1, True)
        text = analyse(*befehl, "neu.jsonl", "--frei", "lies", "--ohne-inhalte")
        assert not any(w in text.out + text.err for w in ("request error", "anfragef", '"nr"'))
    text = analyse("vergleich", "app.jsonl", "neu.jsonl", "--frei", "lies").out
    assert text.startswith("app -> neu: not decided")


def test_a_model_that_strays_shows_other_calls_and_is_not_called_unchanged(wie, gegen, analyse):
    alt = [zeile for n in range(7) for zeile in app(f"Buche {n}.", BUCHE, FERTIG)]
    wie(alt, [BUCHE2])
    code, vergleich = gegen("--schranke", "verhalten")
    assert (code, len(vergleich["andere_aufrufe"]), len(vergleich["ohne_ergebnis"])) == (1, 7, 1)
    assert "No change" not in analyse("vergleich", "app.jsonl", "neu.jsonl").out


def test_each_model_is_asked_the_stage_as_often_as_recorded(wie, modell):
    wie(str(BEISPIELE / "alt.jsonl"), [], "--modell", "a", "--modell", "b", "--fall", "s4-wetter")
    orte = [(z["tag"], z["stufe"], z["runde"], z["soll"]) for z in zeilen_von("neu.jsonl")]
    assert orte == [(tag, "S4", runde, []) for tag in "ab" for runde in (0, 1)]


def test_a_server_gives_all_results_instead(wie, modell, simhaven):
    wie(app("Buche.", *GEBUCHT), [aufruf("list_calendars")], *simhaven)
    assert json.loads(ergebnisse(modell)[0])[0]["key"] == "brandt"


def test_what_a_log_lacks_is_asked_for_before_anything_is_sent(wie, modell):
    zeile = {"fall": "a", "frage": "Buche.", "soll": [BUCHE], "roh_inhalt": "Nein."}
    assert "pass --modell" in wie([zeile], []).err
    assert "pass --werkzeuge" in wie([zeile], [], "--modell", "m").err
    assert "no round has its question" in wie([zeile | {"frage": None}], []).err
    assert not modell.eingaenge
