"""Harbor's jobs, one conversation in several forms, Parquet, and files that are no log."""

import gzip
import json
import sqlite3
import uuid
import zipfile
from dataclasses import replace
from pathlib import Path

import polars as pl
import pytest

from tests import agentenlogs as logs
from tests.agentenlogs import speichere, versuch
from tests.analyse.importe.test_agentenlogs import SCHLUESSEL, SKRIPT, als, befehle, runden


def _ausnahme(art):
    return {"exception_type": art, "exception_message": "Oh."}


def test_a_job_counts_each_trial_once_with_its_task_outcome_and_cost(bericht):
    schritte = [{"step_name": s, **versuch("", n)[0]} for n, s in enumerate(("eins", "zwei"))]
    versuche = {
        "a__1": versuch("a"),
        "a__2": versuch("a", 0, exception_info=_ausnahme("AgentTimeoutError")),
        "b__1": versuch("b", 0, exception_info=_ausnahme("ApiError"), reward_valid=False),
        "c__1": versuch("c", None, exception_info=_ausnahme("EnvironmentStartTimeoutError")),
        "d__1": versuch("d", verifier_result={"rewards": {"tests": 1}}),
        "e__1": versuch("e", step_results=schritte),
    }
    for name, ergebnis in versuche.items():
        speichere(f"job/{name}/result.json", ergebnis)
    for ort in ("a__1", "a__2", "b__1", "e__1/steps/eins", "e__1/steps/zwei"):
        for form in ("atif_geteilt", "claude_code", "claude_strom"):
            als(form, name=f"job/{ort}/agent/{form}")
        als("sharegpt", name=f"job/{ort}/artifacts/daten")
    assert sorted((r.fall, r.urteil.befund, len(r.aufrufe)) for r in runden("job")) == [
        ("a", "gelungen", 3),
        ("a", "zu_lang", 3),
        ("b", "anfragefehler", 3),
        ("c", "anfragefehler", 0),
        ("d", "gelungen", 0),
        ("e/eins", "gescheitert", 3),
        ("e/zwei", "gelungen", 3),
    ]
    lauf = bericht("job/a__1")
    assert (lauf["kosten"], lauf["tokens_aus"], lauf["uebersprungen"]) == (0.75, 3 * logs.AUS, 0)
    assert runden("job/a__1/agent/claude_strom.txt")[0].fall == "a"


def test_a_trial_is_one_round_whatever_else_its_agent_left(bericht):
    speichere("job/a__1/result.json", versuch("a"))
    als("codex", name="job/a__1/agent/erste")
    als("codex", replace(SKRIPT, name="zweite"), "job/a__1/agent/zweite")
    als("sharegpt", name="job/a__1/agent/heruntergeladen")
    speichere("job/getoetet__1/config.json", [{"task": {}, "trial_name": "getoetet__1"}])
    assert [(r.fall, len(r.aufrufe)) for r in runden("job")] == [("a", 6)]
    assert bericht("job")["uebersprungen"] == 1


def test_a_job_that_is_packed_file_by_file_or_linked_is_the_same():
    for name, lohn in (("a", 1), ("b", 0)):
        speichere(f"job/{name}__1/result.json", versuch(name, lohn))
        als("atif", name=f"job/{name}__1/agent/trajectory")
    for pfad in list(Path("job").rglob("*.json")):
        Path(f"{pfad}.gz").write_bytes(gzip.compress(pfad.read_bytes()))
        pfad.unlink()
    Path("job/b__1").rename("anderswo")
    Path("job/b__1").symlink_to("../anderswo")
    Path("job/im_kreis").symlink_to(".")
    assert sorted((r.fall, r.urteil.befund, len(r.aufrufe)) for r in runden("job")) == [
        ("a", "gelungen", 3),
        ("b", "gescheitert", 3),
    ]


@pytest.mark.parametrize("name", ["x" * 5000, "kreis"], ids=["long", "loop"])
def test_a_name_that_no_file_can_have_costs_no_round(name):
    schritt = {"step_name": name, **versuch("")[0]}
    speichere("o/t/result.json", versuch("t", step_results=[schritt]))
    speichere("o/m.traj.json", logs.mini_nativ(replace(SKRIPT, name=name)))
    speichere("o/a.json", [logs.atif(SKRIPT)[0] | {"continued_trajectory_ref": name}])
    Path("o/logs").mkdir()
    Path("o/kreis").symlink_to("kreis")
    assert sorted(len(runde.aufrufe) for runde in runden("o")) == [0, 3, 3]


def test_a_reward_may_have_half_an_emoji_in_its_name(bericht):
    speichere("o/t/result.json", versuch("t", verifier_result={"rewards": {"\ud83d": 1}}))
    assert bericht("o")["runden"] == 1


def test_tau2s_domains_keep_their_tasks_apart_and_a_copy_counts_once():
    for name, bereich in (("a", "airline"), ("kopie", "airline"), ("r", "retail")):
        (satz,) = logs.tau2(replace(SKRIPT, name="0"))
        satz["info"]["environment_info"]["domain_name"] = bereich
        satz["simulations"][0]["id"] = str(uuid.uuid5(uuid.NAMESPACE_OID, bereich))
        speichere(f"o/{name}.json", [satz])
    assert sorted(runde.fall for runde in runden("o")) == ["airline/0", "retail/0"]


def test_a_session_in_several_forms_counts_once_and_another_one_counts_too(analyse):
    for form in ("atif", "claude_code", "claude_strom"):
        als(form, name=f"o/{form}")
    for name in ("kopie", "kopie2"):
        als("codex", replace(SKRIPT, name="andere"), f"o/{name}")
    zeilen = Path("o/claude_strom.txt").read_text().splitlines()
    Path("o/zerrissen.txt").write_text("\n".join(zeilen[:4])[:-9])
    assert [len(runde.aufrufe) for runde in runden("o")] == [3, 3]
    ausgang = analyse("bericht", "o", "--format", "json")
    assert "part of another, which counts once: 2" in ausgang.err
    assert ausgang.json["laeufe"][0]["uebersprungen"] == 0


def test_an_id_that_every_session_may_have_makes_no_copies():
    for name in "ab":
        speichere(f"o/{name}.json", [logs.atif(SKRIPT)[0] | {"session_id": "default"}])
    assert len(runden("o")) == 2


def _transkript(nummer, argumente):
    aufruf = {"id": "c", "function": {"name": "f", "arguments": argumente}}
    antwort = {"role": "assistant", "tool_calls": [aufruf]}
    return {"id": nummer, "messages": [{"role": "user", "content": "Go."}, antwort]}


def test_parquet_gives_no_call_the_arguments_of_another_and_counts_once_beside_its_json(analyse):
    saetze = [_transkript(1, {"a": 1}), _transkript(2, {"b": "x"}), _transkript(2, {"b": "x"})]
    speichere("o/t.jsonl", saetze)
    pl.read_ndjson("o/t.jsonl", infer_schema_length=None).write_parquet("o/t.parquet")
    assert analyse("export", "o", "-o", "o/export.parquet").code == 0
    for lauf in ("o/t.parquet", "o"):
        argumente = sorted(json.dumps(r.aufrufe[0].versuch.arguments) for r in runden(lauf))
        assert argumente == ['{"a": 1}', '{"b": "x"}', '{"b": "x"}']


def test_sharegpt_as_parquet_and_with_a_broken_call():
    (satz,) = logs.sharegpt(replace(SKRIPT, zuege=SKRIPT.zuege[:1]))
    pl.DataFrame([{"conversations": json.dumps(satz["conversations"])}]).write_parquet("s.bin")
    assert [text for text, _ in befehle(runden("s.bin")[0])] == ["ls", "cat x"]
    satz["conversations"][1]["value"] = '{"name": "bash", "arguments": {"command": "l'
    assert runden(speichere("s.jsonl", [satz]))[0].schritte[0].befund == "formatfehler"


def test_typed_parts_keep_their_questions_apart_and_their_calls():
    def satz(frage):
        aufruf = json.dumps({"name": "bash", "arguments": {"command": frage}})
        teile = [{"type": "reasoning", "value": "Hm."}, {"type": "tool_call", "value": aufruf}]
        gefragt = {"role": "user", "content": [{"type": "text", "value": frage}]}
        return {"messages": [gefragt, {"role": "assistant", "content": teile}]}

    alle = runden(speichere("t.jsonl", [satz("a"), satz("b")]))
    assert sorted((r.fragen, befehle(r)) for r in alle) == [([f], [(f, False)]) for f in "ab"]
    assert len({runde.fall for runde in alle}) == 2


@pytest.mark.parametrize(
    "nachricht",
    [
        {"role": "user", "content": [{"type": "text", "words": "Go."}]},
        {"role": "user", "content": [{"type": "never_seen", "value": "Go."}]},
        {"role": "user", "message": "Go."},
        {"role": "tool", "output": "ok"},
        {"role": "assistant", "says": "Done."},
    ],
)
def test_unknown_content_is_never_read_as_empty(nachricht, bericht):
    kaputt = _transkript(2, {})
    kaputt["messages"].append(nachricht)
    lauf = bericht(speichere("t.jsonl", [_transkript(1, {}), kaputt]))
    assert (lauf["runden"], lauf["uebersprungen"]) == (1, 1)


def test_a_message_without_a_role_is_not_quoted(analyse):
    saetze = [_transkript(1, {}), {"messages": [{"content": "My password is hunter2."}]}]
    ausgang = analyse("bericht", speichere("t.jsonl", saetze))
    assert 'found the keys ["content"]' in ausgang.err
    assert "hunter2" not in ausgang.err


def _xlsx(pfad):
    with zipfile.ZipFile(pfad, "w") as archiv:
        archiv.writestr("xl/workbook.xml", "<workbook/>")


def _sqlite(pfad):
    (datenbank := sqlite3.connect(pfad)).execute("create table t (a)")
    datenbank.close()


@pytest.mark.parametrize(
    ("inhalt", "anschein"),
    [
        (_xlsx, "a spreadsheet"),
        ("prompt;tool call\nGo;ls\n", 'CSV, with the columns "prompt", "tool call"'),
        ('{"turns": [], "%s": 1}' % SCHLUESSEL, 'JSON with the keys "turns", "[redacted'),  # noqa: UP031
        ('[\n {\n  "turns": []\n }\n]', 'JSON with the keys "turns"'),
        (pl.DataFrame({"fall": ["a"]}).write_parquet, 'Parquet table with the columns "fall"'),
        (_sqlite, "an SQLite database"),
        ("<!doctype html>", "HTML"),
        ("It went well.", "plain text"),
    ],
)
def test_a_file_that_is_no_log_is_told_what_it_seems_to_be(inhalt, anschein, analyse):
    Path("o").mkdir()
    Path("o/x").write_text(inhalt) if isinstance(inhalt, str) else inhalt("o/x")
    for lauf in ("o", "o/x"):
        ausgang = analyse("bericht", lauf)
        assert ausgang.code == 2
        assert anschein in ausgang.err
        assert "Any other log" in ausgang.err
