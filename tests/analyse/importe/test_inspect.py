import json
import warnings
from pathlib import Path

import pytest

import analyse as api
from analyse.importe.inspect_log import kopf_und_proben
from tests.saetze import DATEN, aufruf, zeilen_von

LOGS = DATEN / "inspect"
BEFUNDE = {
    "richtig": "gelungen",
    "falsch": "falsche_argumente",
    "repariert": "formatfehler",
    "geschnitten": "abgeschnitten",
    "lang": "gelungen",
    "worte": "gelungen",
    "ohne_ziel": "gescheitert",
    "ausfall": "anfragefehler",
}


def befunde():
    """Of each round: that of its first answer if this is broken, else its own."""
    erste = (zeile for zeile in zeilen_von("p") if not zeile["zug"])
    kaputte = {(z["fall"], z["runde"]): z["befund"] for z in erste if z["befund"] != "ohne_soll"}
    with warnings.catch_warnings(action="ignore"):
        runden = api.lies_lauf("p", je="runde").select("fall", "runde", "befund").rows()
    return {(fall, runde): befund for fall, runde, befund in runden} | kaputte


@pytest.mark.parametrize("log", ["roh.eval", "roh.json"])
def test_the_raw_response_is_judged(log, analyse):
    assert analyse("import", "inspect", LOGS / log, "-o", "p").code == 0
    assert befunde() == {
        (fall, runde): befund for fall, befund in BEFUNDE.items() for runde in (0, 1)
    }
    assert not [
        rest for rest in ("attachment://", "extra_headers") if rest in Path("p").read_text()
    ]


@pytest.mark.parametrize("log", ["roh.eval", "ohne_roh.eval"])
@pytest.mark.parametrize("faelle", [[], [{"id": "falsch", "stufe": "s", "soll": "notiere(...)"}]])
def test_an_import_is_what_reading_the_log_gives(log, faelle, analyse, antworten, datei):
    optionen = {"faelle": datei("f", faelle)} if faelle else {}
    wahl = ["--faelle", "f"] * bool(faelle)
    analyse("import", "inspect", LOGS / log, "-o", "p", "--tag", "t", *wahl)
    for je in ("antwort", "runde"):
        gelesene = antworten(LOGS / log, je=je, **optionen)
        assert [r | {"zeile": 0} for r in antworten("p", je=je)] == [
            r | {"zeile": 0, "tag": "t"} for r in gelesene
        ]


def test_without_raw_responses_the_repair_is_named(analyse):
    aus = analyse("import", "inspect", LOGS / "ohne_roh.eval", "-o", "p")
    assert "may have repaired" in aus.err
    assert {fall: b for (fall, _), b in befunde().items()} == BEFUNDE | {"repariert": "gelungen"}


def test_logs_with_and_without_raw_responses_differ_in_no_setting(analyse):
    for log in ("roh", "ohne_roh"):
        analyse("import", "inspect", LOGS / f"{log}.eval", "-o", log)
    (v,) = analyse("vergleich", "ohne_roh", "roh", "--format", "json").json["vergleiche"]
    assert (v["aenderungen"], v["andere_frage"], v["gepaart"]["verschlechtert"]) == ([], [], 1)


def test_cases_supply_expectations_and_steps(analyse, datei):
    faelle = datei(
        "f", [{"id": "ohne_ziel", "zuege": [{"soll": [aufruf(notiz="e")]}, {"soll": []}]}]
    )
    analyse("import", "inspect", LOGS / "roh.eval", "--faelle", faelle, "-o", "p")
    zeilen = [z for z in zeilen_von("p") if (z["fall"], z["runde"]) == ("ohne_ziel", 0)]
    assert [(z["zug"], z["befund"], z.get("ergebnisse")) for z in zeilen] == [
        (0, "gelungen", ["stored"]),
        (1, "gelungen", None),
    ]


def test_a_conversation_takes_all_of_a_samples_answers(analyse, bericht, datei):
    faelle = datei("f", [{"id": "ohne_ziel", "soll_gesamt": [aufruf(notiz="e")]}])
    analyse("import", "inspect", LOGS / "roh.eval", "--faelle", faelle, "-o", "p")
    zeilen = [z for z in zeilen_von("p") if z["fall"] == "ohne_ziel"]
    assert ([z["zug"] for z in zeilen], bericht(datei("q", zeilen))["gelungen"]) == ([0, 1] * 2, 2)


@pytest.mark.parametrize(
    "inhalt",
    [b"", b"[]", b'{"eval": 1}', b'{"a": 1}\n{"a": 2}', (LOGS / "roh.eval").read_bytes()[:9000]],
    ids=len,
)
def test_anything_else_is_refused(inhalt, analyse):
    Path("log").write_bytes(inhalt)
    aus = analyse("import", "inspect", "log", "-o", "p")
    assert (aus.code, "Inspect log" in aus.err, Path("p").exists()) == (2, True, False)


def _abgewandelt(analyse, datei, aendere):
    log = json.loads((LOGS / "roh.json").read_text())
    log["samples"] = [probe := next(p for p in log["samples"] if p["id"] == "richtig")]
    aendere(probe, next(e for e in probe["events"] if e["event"] == "model"))
    analyse("import", "inspect", datei("log.json", [log]), "-o", "p")
    return befunde()["richtig", 0]


@pytest.mark.parametrize(
    ("aendere", "befund"),
    [
        (
            lambda p, e: e["call"]["response"]["choices"][0].update(finish_reason="abort"),
            "anfragefehler",
        ),
        (lambda p, e: p.update(target='[{"name": "Alice"}]'), "gescheitert"),
        (lambda p, e: p.update(target='[{"name": "Alice", "alter": 3}]'), "gescheitert"),
        (
            lambda p, e: p["events"].insert(0, e | {"role": "nutzer", "call": None, "output": {}}),
            "gelungen",
        ),
    ],
)
def test_aborts_other_targets_and_other_roles(aendere, befund, analyse, datei):
    assert _abgewandelt(analyse, datei, aendere) == befund


@pytest.mark.parametrize("log", ["roh.eval", "ohne_roh.eval"])
def test_a_tools_error_keeps_its_text_and_flag(log, analyse, datei):
    kopf, *proben = kopf_und_proben(LOGS / log, log)
    probe = next(probe for probe in proben if probe["id"] == "richtig")
    fehler = {"error": {"type": "unknown", "message": "Disk full; password: Pa55-0123456789"}}
    for teil in (*probe["events"], *probe["events_data"]["messages"]):
        if "tool" in (teil.get("event"), teil.get("role")):
            teil |= fehler | {"result": "", "content": ""}
    analyse("import", "inspect", datei("log.json", [kopf | {"samples": [probe]}]), "-o", "p")
    erste, zweite = zeilen_von("p")
    text = "Disk full; password: [redacted]"
    assert (erste["ergebnisse"], erste["ergebnisfehler"]) == ([text], [True])
    assert "ergebnisfehler" not in zweite
    if log == "ohne_roh.eval":
        ergebnis = {"role": "tool", "tool_call_id": "c1", "content": text, "is_error": True}
        assert zweite["anfrage"]["messages"][-1] == ergebnis


def test_calls_with_one_id_each_get_their_own_result(analyse, datei):
    kopf, *proben = kopf_und_proben(LOGS / "ohne_roh.eval", "")
    probe = next(p for p in proben if p["id"] == "richtig")
    antwort, lauf, _ = (e for e in probe["events"] if e["event"] in ("model", "tool"))
    probe["events"] = [antwort, lauf | {"result": "a"}, antwort, lauf | {"result": "b"}]
    analyse("import", "inspect", datei("log.json", [kopf | {"samples": [probe]}]), "-o", "p")
    assert [zeile["ergebnisse"] for zeile in zeilen_von("p")] == [["a"], ["b"]]


@pytest.mark.parametrize("log", ["roh.eval", "ohne_roh.eval"])
def test_other_models_are_sub_agents_or_side_requests(log, bericht, datei):
    kopf, *proben = kopf_und_proben(LOGS / log, "")
    probe = next(p for p in proben if p["id"] == "richtig")
    erste, lauf, letzte = (e for e in probe["events"] if e["event"] in ("model", "tool"))

    def andere(kosten, *aufrufe, **felder):
        nachricht = {"content": "So.", "tool_calls": aufrufe}
        ausgabe = {"choices": [{"message": nachricht}], "usage": {"total_cost": kosten}}
        return erste | {"model": "klein", "output": ausgabe, "call": None} | felder

    loescht = {"id": "x", "function": "loesche", "arguments": {}}
    probe["events"] = [
        *(andere(1), erste, lauf, andere(2, loescht, timestamp=lauf["timestamp"]), letzte),
        *(andere(4, loescht, role="user"), {"type": "scorers"}, andere(8)),
    ]
    gelesen = bericht(datei("log.json", [kopf | {"samples": [probe]}]))
    assert (gelesen["teilsummen"]["kosten"]["mindestens"], gelesen["runden"]) == (3, 1)
    assert (gelesen["nebenanfragen"]["anzahl"], gelesen["befunde"]) == (1, {"aufruf_zuviel": 1})
    assert bericht("log.json", "--frei", "loesche")["gelungen"] == 1


def test_parts_that_are_no_text_never_pass_for_none(analyse, datei):
    kopf, *proben = kopf_und_proben(LOGS / "ohne_roh.eval", "")
    probe = next(p for p in proben if p["id"] == "richtig")
    ereignis = next(e for e in probe["events"] if e["event"] == "model")
    bild, text = {"type": "image", "image": "data:,a"}, {"type": "text", "text": "Ja."}
    chiffre = {"type": "reasoning", "reasoning": "gAAA", "redacted": True, "summary": "Hm."}
    suche = {"type": "tool_use", "tool_type": "mcp_call", "id": "s", "name": "f", "arguments": "{}"}

    def mit(nummer, teile):
        ausgabe = {"choices": [{"message": {"role": "assistant", "content": teile}}]}
        frage = [{"role": "user", "content": [text, bild | {"image": str(nummer)}]}]
        return probe | {"id": nummer, "events": [ereignis | {"input": frage, "output": ausgabe}]}

    proben = [
        mit(0, [chiffre, suche, text, bild]),
        mit(1, [bild]),
        mit(2, [{"type": "neu", "wert": "x"}]),
    ]
    aus = analyse("bewerte", datei("log", [kopf | {"samples": proben}]), "-o", "p")
    worte, nur_bild, _ = zeilen_von("p")
    assert (worte["roh_inhalt"], worte["denken"], nur_bild["ohne_inhalt"]) == ("Ja.", "Hm.", True)
    assert worte["anbieteraufrufe"] == [aufruf("f")]
    assert worte["anfrage"]["messages"] != nur_bild["anfrage"]["messages"]
    assert 'entry 3: skipped: the model\'s message has the unknown part "neu"' in aus.err
