"""Where a log says how a conversation ended, that decides its round."""

import json
from pathlib import Path

import pytest

import analyse as api
from tests.analyse.importe.test_ergebnisse import ergebnisse, reihe
from tests.analyse.importe.test_transkripte import TAU, versuch
from tests.drahtformate import Skizze
from tests.gespraeche import BUCHE, ERSTATTE, FERTIG, LIES, Nutzer, gespraech, transkript
from tests.saetze import DATEN, zeilen_von

pytestmark = pytest.mark.filterwarnings("ignore")

KAPUTT = Skizze(aufrufe=(("buche", '{"nr": '),))
GUT, SCHLECHT, OFFEN = "gelungen", "gescheitert", "ohne_soll"


def satz(fall="a", *schritte, **felder):
    return transkript(*schritte or (BUCHE, FERTIG), id=fall, **felder)


@pytest.fixture
def befunde(datei):
    def lies(saetze, **optionen):
        lauf = datei("t", saetze) if isinstance(saetze, list) else saetze
        return api.lies_lauf(lauf, je="runde", **optionen)["befund"].to_list()

    return lies


@pytest.fixture
def gruende(analyse, datei):
    def pruefe(alt, neu, *optionen, art="fall"):
        laeufe = datei("alt", alt), datei("neu", neu)
        aus = analyse("vergleich", *laeufe, "--schranke", art, *optionen, "--format", "json")
        return " / ".join(aus.json["schranke"]["gruende"])

    return pruefe


@pytest.mark.parametrize(
    ("felder", "befund"),
    [
        *(({"reward": wert}, GUT) for wert in (1, 1.0, "1.0", True, 0.9999999)),
        *(({"reward": wert}, SCHLECHT) for wert in (0, -1, "0", 0.5, 5)),
        *(({"Success": wert}, GUT) for wert in (True, "True", " yes", "PASS", 1)),
        *(({"passed": wert}, SCHLECHT) for wert in (False, "FALSE", "failed", 0)),
        *(({"resolved": wert}, OFFEN) for wert in (None, float("nan"), "", "partly", [1], {})),
        ({"success": True, "reward": 0}, SCHLECHT),
        ({"success": True, "reward": 0.7}, GUT),
        ({"score": 1}, OFFEN),
    ],
    ids=str,
)
def test_a_transcripts_outcome_as_people_write_it(felder, befund, befunde):
    assert befunde([satz(**felder)]) == [befund]


def test_a_broken_ending_only_explains_a_failure(befunde):
    saetze = [satz("a", KAPUTT, reward=lohn) for lohn in (1, 0, None)]
    saetze.append(satz("a", KAPUTT, FERTIG, reward=0))
    assert befunde(saetze) == [GUT, "formatfehler", "formatfehler", SCHLECHT]


@pytest.mark.parametrize(
    ("erfolg", "erwartet"),
    [
        ("Noten.Ton >= 0.8", [GUT, SCHLECHT, OFFEN]),
        ("noten.ton<0.8", [SCHLECHT, GUT, OFFEN]),
        ("gift=false", [GUT, SCHLECHT, OFFEN]),
        ("reward", [SCHLECHT, GUT, GUT]),
        ("soll", [OFFEN] * 3),
    ],
)
def test_erfolg_picks_a_field_in_a_log_and_in_its_copy(erfolg, erwartet, befunde, analyse):
    saetze = [
        satz(reward=0, noten={"ton": 0.8}, gift=False),
        satz(reward=1, noten={"ton": "0.3"}, gift=True),
        satz(reward=1),
    ]
    assert befunde(saetze, erfolg=erfolg) == erwartet
    analyse("bewerte", "t", "-o", "kopie")
    analyse("bewerte", "t", "-o", "gewaehlt", "--erfolg", erfolg)
    assert befunde("kopie", erfolg=erfolg, wie_gespeichert=True) == befunde("gewaehlt") == erwartet
    Path("analyse.toml").write_text(f"erfolg = '{erfolg}'")
    assert (befunde("t"), befunde("t", erfolg="")) == (erwartet, [SCHLECHT, GUT, GUT])


@pytest.mark.parametrize("befehl", [["bericht"], ["bewerte", "-o", "k"], ["faelle", "-o", "k.csv"]])
@pytest.mark.parametrize(
    ("erfolg", "meldung"),
    [
        ("note", "note; there are: reward, noten.ton"),
        *((erfolg, "--erfolg takes") for erfolg in ("reward=>1", "reward>=0,8", ">1", "a>=nan")),
    ],
)
def test_an_unusable_erfolg_is_an_error(befehl, erfolg, meldung, analyse, datei):
    aus = analyse(*befehl, datei("t", [satz(reward=1, noten={"ton": 1})]), "--erfolg", erfolg)
    assert (aus.code, meldung in aus.err, list(Path().glob("k*"))) == (2, True, [])


def test_a_copy_keeps_no_text_and_no_credential_of_a_record(analyse, datei):
    felder = {"reward": 1, "notiz": "privat", "login": {"password": 918273}, "user_id": 7}
    felder["credentials"] = {"bank": 918273}
    analyse("bewerte", datei("t", [satz(**felder)]), "-o", "p")
    assert [z["veroeffentlicht"] for z in zeilen_von("p")] == [{"reward": 1}] * 2


@pytest.mark.parametrize(("feld", "erfolg"), [("reward", None), ("note", "note")])
def test_a_chat_without_an_id_has_one_outcome(feld, erfolg, befunde, analyse):
    chat = transkript("Welche?", Nutzer("Die 1."), BUCHE, FERTIG, **{feld: 1})
    assert befunde([chat, chat | {feld: 0}], erfolg=erfolg) == [GUT, SCHLECHT]
    analyse("bewerte", "t", "-o", "kopie", "--erfolg", feld)
    assert befunde("kopie") == [GUT, SCHLECHT]


@pytest.mark.parametrize("kennung", [{"id": "a"}, {}])
def test_a_round_without_an_answer_still_counts(kennung, bericht, datei):
    gut = transkript(BUCHE, FERTIG, reward=1, **kennung)
    stumm = gut | {"messages": gut["messages"][:1], "reward": 0}
    b = bericht(datei("t", [stumm, gut, stumm]))
    assert (b["befunde"], b["faelle"], b["bewertet"]) == ({"anfragefehler": 2, GUT: 1}, 1, 3)


def test_what_is_expected_of_the_calls_comes_first(befunde, datei, analyse):
    eigene = [satz("a", BUCHE, soll=[BUCHE], reward=0), satz("b", soll_gesamt=[], reward=1)]
    assert befunde(eigene) == [GUT, "aufruf_zuviel"]
    assert befunde(eigene, erfolg="reward") == [GUT, GUT]
    faelle = datei("f", [{"id": "a", "soll_gesamt": [BUCHE]}])
    assert befunde([satz(reward=0), satz("b", reward=0)], faelle=faelle) == [GUT, OFFEN]
    assert befunde("t", faelle=faelle, erfolg="reward") == [GUT, SCHLECHT]
    analyse("bewerte", "t", "-o", "kopie", "--faelle", faelle)
    assert befunde("kopie") == [GUT, OFFEN]
    assert api.vergleiche("t", "kopie").gepaart.verbessert == 1


def test_a_reference_is_blamed_nowhere(analyse, bericht, datei):
    lauf = datei("tau", [versuch(0, 1.0, LIES, FERTIG), versuch(1, 0.0, LIES, ERSTATTE, FERTIG)])
    b = bericht(lauf)
    assert (b["befunde"], b["ausgaenge"]) == ({GUT: 1, SCHLECHT: 1}, {"reward": 2})
    assert (b["maengel"], b["rat"], b["veroeffentlicht"]) == ([], [], None)
    runde = analyse("zeige", lauf, "3", "--format", "json").json["runden"][1]
    assert (runde["ziel"], runde["unterschiede"], runde["ausgang"]["wert"]) == (None, [], 0)
    assert "own outcome is a failure (reward: 0)" in analyse("zeige", lauf, "3").out
    nach_soll = bericht(lauf, "--erfolg", "soll")
    assert (nach_soll["ausgaenge"], nach_soll["veroeffentlicht"]["gleich"]) == ({}, 1)


@pytest.mark.parametrize("befehl", [["bericht", "t"], ["vergleich", "t", "t"]])
@pytest.mark.parametrize("format", ["text", "markdown", "junit", "html"])
def test_every_format_says_whose_verdict_it_is(befehl, format, analyse, datei):
    datei("t", [satz(reward=0), satz()])
    text = analyse(*befehl, "--format", format, "--ohne-inhalte").fliesstext.replace("\\", "")
    assert "own outcome (reward) decides 1 of 2 rounds; without it" in text
    assert text.count("<system-out>") == (format == "junit")


def test_a_released_protocol_is_judged_as_its_log(befunde):
    stand = {"soll_gesamt": [ERSTATTE], "worte": "nie", "befund": "ohne_soll"}
    zeilen = [
        zeile
        for runde, lohn in enumerate((1.0, 0.0))
        for zeile in gespraech(
            BUCHE,
            FERTIG,
            runde=runde,
            veroeffentlicht={"gelungen": lohn == 1, "reward": lohn},
            **stand,
        )
    ]
    assert befunde(zeilen) == befunde(zeilen, wie_gespeichert=True) == [GUT, SCHLECHT]


def test_a_failed_call_in_a_rewarded_round_fails_no_gate(gruende):
    neu = satz(reward=1)
    neu["messages"][2]["is_error"] = True
    assert gruende([satz(reward=1)], [neu]) == ""


def test_nor_does_one_that_ends_sooner(gruende):
    lang = satz("a", "Welche?", Nutzer("Die 1."), BUCHE, FERTIG, reward=1)
    assert gruende([lang], [satz("a", BUCHE, reward=1)]) == ""


@pytest.mark.parametrize("art", ["fall", "belegt", "signifikant", "aufrufe"])
def test_a_gate_passes_nothing_that_it_has_not_checked(art, gruende, datei, befunde):
    alt, verbot = [satz(reward=1)] * 2, datei("f", [{"id": "a", "verboten": "erstatte"}])

    def gegen(*neu):
        return gruende(alt, neu, "--faelle", verbot, art=art)

    assert gegen(*alt) == ""
    assert "forbidden tool" in gegen(alt[0], satz("a", ERSTATTE, FERTIG, reward=1))
    assert "needs a threshold" in gegen(alt[0], satz(reward=0.9))
    assert "do not judge by the same outcome" in gegen(satz(), satz())
    for ohne in satz(), satz(reward=None):
        assert "lacks its outcome: 1" in gegen(alt[0], ohne)
        assert befunde("neu", faelle=verbot) == [GUT, OFFEN]


@pytest.mark.parametrize(
    ("alt", "neu", "grund"),
    [
        ({"reward": 0.9}, {"reward": 0}, "cases of alt with a score that needs a threshold"),
        ({"reward": -0.1}, {"reward": -7}, "needs a threshold"),
        ({"reward": 1}, {"success": True}, "do not judge by the same outcome"),
        ({"reward": -1}, {"reward": 1}, None),
        ({"reward": 1, "success": False}, {"reward": 1, "success": True}, None),
    ],
)
def test_a_gate_needs_one_measure_for_both_runs(alt, neu, grund, gruende):
    gefunden = gruende([satz(**alt)], [satz(**neu)])
    assert grund in gefunden if grund else not gefunden


def test_a_run_with_outcomes_against_one_without(gruende):
    mit, ohne = [satz(reward=1)], [satz()]
    assert "cases lost" in gruende(mit, ohne)
    assert "no case could be compared" in gruende(ohne, mit)
    assert gruende(mit, ohne, "--erfolg", "soll", art="aufrufe") == ""


def test_a_copy_with_a_lower_threshold_is_no_progress(analyse, datei):
    alt, neu = datei("alt", [satz(reward=1)]), datei("neu", [satz(reward=0.2)])
    analyse("bewerte", neu, "-o", "mild", "--erfolg", "reward>0")
    assert api.vergleiche(neu, "mild").ursachen == {"erwartung": 1, "lesung": 0}
    aus = analyse("vergleich", alt, "mild", "--schranke", "fall")
    assert (aus.code, "do not judge by the same outcome" in aus.err) == (1, True)
    assert analyse("vergleich", alt, "mild", "--schranke", "fall", "--erfolg", "reward>0").code == 0


def test_a_repeat_of_a_benchmark_is_compared_by_the_calls(vergleich):
    felder = {"soll_gesamt": [BUCHE], "referenz": True}
    alt = gespraech(BUCHE, FERTIG, veroeffentlicht={"reward": 0}, **felder)
    gepaart = vergleich(alt, gespraech(BUCHE, FERTIG, **felder))["gepaart"]
    assert (gepaart["alt"], gepaart["neu"]) == (1, 1)


def test_faelle_takes_a_failed_round_only_on_request(analyse, datei):
    def erwartet(*optionen):
        analyse("faelle", "t", "-o", "f.jsonl", *optionen)
        return {fall["id"]: fall["soll_gesamt"] for fall in zeilen_von("f.jsonl")}

    falsch = (ERSTATTE, FERTIG)
    datei(
        "t", [satz(reward=1), satz("a", *falsch, reward=0), satz("b", *falsch, reward=0), satz("c")]
    )
    assert erwartet() == erwartet("--uebernimm", "*") == {"a": [BUCHE]}
    assert list(erwartet("--erfolg", "soll")) == ["a", "b", "c"]
    datei("t", [satz("a", *falsch, reward=0)])
    assert erwartet("--uebernimm", "*")["a"] == [BUCHE]
    assert erwartet("--uebernimm", "a")["a"] == [ERSTATTE]


def test_promptfoos_pass_and_fail(befunde):
    echte = befunde(DATEN / "fremde-logs" / "promptfoo.json")
    assert sorted(echte) == ["abgeschnitten", "anfragefehler", "formatfehler", *[GUT] * 3, SCHLECHT]
    richter = {"pass": False, "metadata": {"graderError": True}}
    wertungen = [
        {"success": True, "score": 0.9, "namedScores": {"Ton": 0.2}},
        {"success": False, "gradingResult": {"componentResults": [richter, {"pass": False}]}},
        {"success": False, "gradingResult": {"componentResults": [richter, {"pass": True}]}},
        {"success": True, "gradingResult": {"reason": "No assertions"}},
    ]
    log = ergebnisse(*(reihe() | wertung for wertung in wertungen))
    assert befunde(log) == [GUT, SCHLECHT, OFFEN, OFFEN]
    assert befunde(log, erfolg="Ton>=0.5") == [SCHLECHT, OFFEN, OFFEN, OFFEN]


def test_inspects_scores(befunde):
    log = json.loads((DATEN / "inspect" / "roh.json").read_text())
    probe = next(p for p in log["samples"] if p["id"] == "ohne_ziel")
    noten = [{"stil": {"value": {"a": "C"}}, "includes": {"value": note}} for note in "CIP"]
    log["samples"] = [probe | {"id": n, "scores": s} for n, s in enumerate([*noten, {}])]
    assert befunde([log]) == [GUT, SCHLECHT, SCHLECHT, OFFEN]
    assert befunde([log], erfolg="includes>=0.5") == [GUT, SCHLECHT, GUT, OFFEN]
    assert befunde([log], erfolg="stil.a") == [GUT, GUT, GUT, OFFEN]


@pytest.mark.skipif(not TAU.exists(), reason="TAU_DATEN is not set")
def test_tau_benchs_own_rate(bericht):
    belohnte = sum(eintrag["reward"] for eintrag in json.loads(TAU.read_text()))
    assert bericht(TAU)["befunde"] == {GUT: belohnte, SCHLECHT: 100 - belohnte}
