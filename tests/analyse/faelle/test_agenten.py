"""`analyse faelle` on rounds that are no straight conversation."""

import random
from pathlib import Path

import pytest
import yaml

from analyse.begriffe import Aufruf, Befund
from analyse.erwartung.regeln import Regeln
from analyse.erwartung.soll import lies_soll
from analyse.erwartung.variantenregister import Variantenregister
from analyse.urteil import gesamtabgleich
from tests.gespraeche import (
    AUSFALL,
    BUCHE,
    ERSTATTE,
    FERTIG,
    LIES,
    WERKZEUGE,
    Mit,
    Nutzer,
    app,
)
from tests.saetze import aufruf

FRAGE, KEY = "Erstatte Nummer 1.", "sk-abcdefgh0123456789xyz"
ZUSAMMENFASSUNG = "Der Kunde will sein Geld, und Nummer 1 wurde gelesen."
MIT_FAELLEN = "--faelle", "f.yaml"


def faelle():
    alle = yaml.safe_load(Path("f.yaml").read_text())
    return [{name: wert for name, wert in fall.items() if name != "herkunft"} for fall in alle]


@pytest.fixture
def nimm(analyse, datei):
    return lambda zeilen, *mehr: analyse("faelle", datei("p", zeilen), "-o", "f.yaml", *mehr)


@pytest.fixture
def schranke(analyse, datei):
    def pruefe(neu):
        return analyse("vergleich", "p", datei("neu", neu), *MIT_FAELLEN, "--schranke", "fall")

    return pruefe


def unter(auftakt, zeilen, werkzeuge=WERKZEUGE):
    for anfrage in (zeile["anfrage"] for zeile in zeilen):
        system = [{"role": "system", "content": auftakt}] if auftakt else []
        anfrage |= {"messages": system + anfrage["messages"], "tools": werkzeuge}
    return zeilen


def nebenbei(frage, antwort, runde=0):
    return unter("Fasse dich kurz.", app(frage, antwort, runde=runde), [])


def geflaggt(zeilen):
    for nachricht in (n for zeile in zeilen for n in zeile["anfrage"]["messages"]):
        nachricht |= {"is_error": True} if nachricht["content"] == "Nein" else {}
    return zeilen


@pytest.mark.parametrize("titelfrage", [FRAGE, f"Gib dem einen Titel: {FRAGE}"])
def test_a_title_does_not_make_refusing_right(nimm, schranke, titelfrage):
    def lauf(*schritte):
        return app(FRAGE, *schritte) + nebenbei(titelfrage, "Geld", runde=1)

    nimm(lauf(ERSTATTE, FERTIG))
    assert faelle() == [{"id": "erstatte-nummer-1", "frage": FRAGE, "soll_gesamt": [ERSTATTE]}]
    assert (schranke(lauf(ERSTATTE, FERTIG)).code, schranke(lauf("Nein.")).code) == (0, 1)


UMWEGE = {
    "reminder": lambda: app(FRAGE, LIES, Nutzer("Denk an die Regeln."), ERSTATTE, FERTIG),
    "retry": lambda: app(FRAGE, LIES, AUSFALL, ERSTATTE, FERTIG),
    "first retry": lambda: app(FRAGE, AUSFALL) + app(FRAGE, LIES, ERSTATTE, FERTIG, runde=1),
    "summary": lambda: [
        *app(FRAGE, LIES),
        *nebenbei(f"Fasse zusammen: {FRAGE}", ZUSAMMENFASSUNG),
        *app(f"Bisher: {ZUSAMMENFASSUNG}", ERSTATTE, FERTIG),
    ],
}


@pytest.mark.parametrize("umweg", UMWEGE)
def test_what_the_application_puts_in_is_no_part_of_the_question(nimm, bericht, umweg):
    nimm(UMWEGE[umweg]())
    assert [(f["frage"], f["soll_gesamt"]) for f in faelle()] == [(FRAGE, [LIES, ERSTATTE])]
    assert bericht("p", *MIT_FAELLEN)["befunde"] == {"gelungen": 1}


def test_a_summary_between_a_chats_turns_is_no_message_of_it(nimm, bericht):
    danach = app("Buche", BUCHE, FERTIG)
    for zeile in danach:
        zeile["anfrage"]["messages"] = [
            {"role": "user", "content": f"Bisher: {ZUSAMMENFASSUNG}"},
            *zeile["anfrage"]["messages"],
        ]
        zeile["fall"] = app(f"Bisher: {ZUSAMMENFASSUNG}", FERTIG, Nutzer("Buche"), "x")[1]["fall"]
    nimm(app(FRAGE, LIES, FERTIG) + nebenbei(f"Fasse zusammen: {FRAGE}", ZUSAMMENFASSUNG) + danach)
    assert [fall["frage"] for fall in faelle()] == [[FRAGE, "Buche"]]
    assert bericht("p", *MIT_FAELLEN)["befunde"] == {"gelungen": 1}


ROLLEN = {
    "prompts": lambda zusatz: [(f"Du dienst einem {wer}.{zusatz}",) for wer in ("Admin", "Gast")],
    "one prompt in the other": lambda z: [(f"Laden.{z} Als Admin.",), (f"Laden.{z}",)],
    "no prompt": lambda zusatz: [(f"Als Admin.{zusatz}",), ("",)],
    "tools": lambda zusatz: [(f"Laden.{zusatz}",), (f"Laden.{zusatz}", WERKZEUGE[::2])],
}


def zu_zweit(rollen, gast=(LIES,), admin=(ERSTATTE,), zusatz=""):
    zeilen = []
    for runde, (rolle, schritte) in enumerate(
        zip(ROLLEN[rollen](zusatz), (admin, gast), strict=True)
    ):
        zeilen += unter(rolle[0], app(FRAGE, *schritte, FERTIG, runde=runde), *rolle[1:])
    return zeilen


@pytest.mark.parametrize("rollen", ROLLEN)
def test_an_admin_and_a_guest_get_a_case_each(nimm, schranke, bericht, datei, rollen):
    heute, morgen = (f" Heute ist 2027-03-0{tag}. Key: {KEY}{tag}" for tag in (1, 2))
    nimm(zu_zweit(rollen, zusatz=heute) + app("Hallo", FERTIG))
    admin, gast, hallo = faelle()
    assert (admin["soll_gesamt"], gast["soll_gesamt"]) == ([ERSTATTE], [LIES])
    assert ("auftakt" in admin, "auftakt" in hallo) == (rollen != "tools", False)
    assert KEY not in Path("f.yaml").read_text()
    for zusatz in morgen, morgen.replace(f"{KEY}2", "[redacted]"):
        spaeter = datei("q", zu_zweit(rollen, zusatz=zusatz) + app("Hallo", FERTIG))
        assert bericht(spaeter, *MIT_FAELLEN)["befunde"] == {"gelungen": 3}
    for zusatz in morgen, f"{morgen} Sei nett.", " Sei nett.":
        neu = zu_zweit(rollen, gast=(ERSTATTE,), zusatz=zusatz) + app("Hallo", FERTIG)
        assert schranke(neu).code == 1
    assert schranke(zu_zweit(rollen, zusatz=" Sei nett.") + app("Hallo", FERTIG)).code == 0


@pytest.mark.parametrize("rollen", ROLLEN)
def test_accepting_hits_the_role_that_was_named(nimm, rollen):
    nimm(zu_zweit(rollen))
    admin, gast = (fall["id"] for fall in faelle())
    neu = zu_zweit(rollen, gast=(), admin=(BUCHE,))
    nimm(neu, "--uebernimm", gast)
    assert [fall["soll_gesamt"] for fall in faelle()] == [[ERSTATTE], []]
    nimm(neu, "--variante", admin)
    assert [fall["soll_gesamt"] for fall in faelle()] == [{"$eins_von": [[ERSTATTE], [BUCHE]]}, []]
    # A run of the admin alone.
    nimm(zu_zweit(rollen)[:2], "--uebernimm", "*")
    assert [fall["soll_gesamt"] for fall in faelle()] == [[ERSTATTE], []]


@pytest.mark.parametrize("auftakt", ["", "auftakt: Du dienst, "])
def test_one_case_for_both_roles_does_not_take_the_calls_of_both(nimm, auftakt):
    Path("f.yaml").write_text(text := f"- {{id: a, {auftakt}frage: {FRAGE}, soll_gesamt: []}}\n")
    ausgang = nimm(zu_zweit("prompts"), "--uebernimm", "a")
    assert (ausgang.code, Path("f.yaml").read_text()) == (1, text)
    assert "give it an `auftakt`" in ausgang.fliesstext
    assert nimm(zu_zweit("prompts", gast=(ERSTATTE,)), "--uebernimm", "a").code == 0


@pytest.mark.parametrize(("rollen", "name"), [("prompts", "with Gast"), ("tools", "without buche")])
def test_a_report_says_which_role_failed(analyse, datei, rollen, name):
    Path("f.yaml").write_text(f"- {{id: a, frage: {FRAGE}, soll_gesamt: erstatte(nr=1)}}\n")
    befehl = "bericht", datei("p", zu_zweit(rollen)), *MIT_FAELLEN
    assert f"a ({name})" in analyse(*befehl).fliesstext
    assert name not in analyse(*befehl, "--ohne-inhalte").fliesstext


@pytest.mark.parametrize("regeln", [(), ("--frei", "lies"), ("--fehlschlag", "x")])
def test_a_failed_lookup_becomes_neither_expected_nor_no_call(nimm, regeln):
    zeilen = geflaggt(app("a", Mit([LIES], ["Nein"]), FERTIG)) + app("b", FERTIG)
    assert "Rounds left out: with a failed call 1" in nimm(zeilen, *regeln).out
    assert [fall["id"] for fall in faelle()] == ["b"]


def test_a_failed_call_that_is_set_aside_is_left_out_of_its_round(nimm):
    zeilen = geflaggt(app("a", Mit([ERSTATTE], ["Nein"]), BUCHE, FERTIG))
    assert "with a failed call 1" in nimm(zeilen).err
    assert "Calls left out for failing: erstatte 1" in nimm(zeilen, "--fehlschlag", "x").out
    assert faelle()[0]["soll_gesamt"] == [BUCHE]


@pytest.mark.parametrize("feld", ["soll", "soll_gesamt"])
def test_a_failed_call_is_accepted_only_by_its_cases_id(nimm, feld):
    Path("f.yaml").write_text(f"- {{id: a, frage: a, {feld}: []}}")
    zeilen = geflaggt(app("a", Mit([ERSTATTE], ["Nein"]), FERTIG))
    assert nimm(zeilen, "--uebernimm", "*").code == 1
    assert (
        "Accepted with a call that failed, or without success: a"
        in nimm(zeilen, "--uebernimm", "a").out
    )
    assert faelle()[0][feld] == [ERSTATTE]
    ausgang = nimm(zeilen + app("a", BUCHE, FERTIG, runde=1), "--uebernimm", "a")
    assert (faelle()[0][feld], "with a failed call 1" in ausgang.out) == ([BUCHE], True)


def test_a_conversation_that_may_be_of_several_rounds_becomes_no_case(nimm):
    a, b = app("a", LIES, FERTIG), app("b", BUCHE, FERTIG)
    fremde = unter("Du hilfst aus.", app("Mach weiter", ERSTATTE, "Gut."))
    assert "perhaps part of another round 1" in nimm([a[0], b[0], *fremde, a[1], b[1]]).out
    assert [fall["id"] for fall in faelle()] == ["a", "b"]


def test_no_round_is_held_against_every_variant(nimm, monkeypatch):
    geprueft, echte = [], gesamtabgleich.gegen_varianten
    monkeypatch.setattr(
        gesamtabgleich, "gegen_varianten", lambda *a: geprueft.append(a) or echte(*a)
    )
    zeilen = [z for n in range(60) for z in app("a", aufruf("buche", nr=n), FERTIG, runde=n)]
    assert "does not pass" not in nimm(zeilen).out
    assert "Nothing to accept" in nimm(zeilen, "--uebernimm", "a").out
    assert len(faelle()[0]["soll_gesamt"]["$eins_von"]) == 60
    assert len(geprueft) < 60 * 30


def test_the_index_of_variants_misses_none_that_is_met():
    zufall, werte = random.Random(1), [1, 1.0, 2, "a1", "a2", "A", None, [1], {"x": "a1"}]
    lose = [{"$beliebig": True}, {"$text": "a"}, {"$optional": 1}, {"$woertlich": "a1"}]

    def aufrufe(werte):
        alle = [aufruf(n, x=zufall.choice(werte), y=zufall.choice(werte[:3])) for n in "fg"]
        return zufall.sample(alle, zufall.randrange(3))

    for regeln in Regeln(), Regeln(frei=("g",), ignoriere=("f.y",), maskiere=(r"\d",)):
        soll = lies_soll({"$eins_von": [aufrufe(werte + lose) for _ in range(40)]})
        register = Variantenregister(regeln, soll)
        for ist in ([Aufruf(**a) for a in aufrufe(werte)] for _ in range(40)):
            moegliche = register.kandidaten(ist)
            for variante in (v for v in soll if v not in moegliche):
                treffer = gesamtabgleich.gesamtabgleich(ist, (variante,), regeln).treffer
                assert treffer.befund is not Befund.GELUNGEN
