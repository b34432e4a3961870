"""The logs of coding agents, tau2-bench and ShareGPT, on synthetic files in the tools' shapes."""

import json
import random
from dataclasses import replace
from pathlib import Path

import pytest

from analyse.importe.agenten.programmtexte import ist_gescheitert
from analyse.laeufe.lader import Lader
from analyse.protokoll.fallkennung import fallkennung
from tests import agentenlogs as logs
from tests.agentenlogs import Befehl, Skript, Zug, speichere

ZITAT = 'Done. It calls [lade(pfad="x")] now, and sends {"name": "a", "arguments": {}} on.'
SKRIPT = Skript(
    "Fix the build.",
    [
        Zug("I look.", [Befehl("ls"), Befehl("cat x", "No such file", 1)]),
        Zug("I patch.", [Befehl("sed -i s/a/b/ y\nmake", "")]),
        Zug(ZITAT),
    ],
)
HELFER = Skript("Look into y.", [Zug("I look.", [Befehl("cat y", "?", 2)]), Zug("It is a.")], "h")
RUFT_HELFER = Skript("Fix it.", [Zug("", [Befehl("ls"), Befehl(HELFER.frage)]), Zug("Done.")])
FORMEN = {
    "claude_code": ".jsonl",
    "claude_strom": ".txt",
    "codex": ".jsonl",
    "atif": ".json",
    "atif_geteilt": ".json",
    "mini_nativ": ".json",
    "tau2": ".json",
}
SCHLUESSEL = "sk-" + "a1B2" * 10


def runden(pfad, mit_texten=True):
    with Lader() as lader:
        lauf = lader.lauf(str(pfad))
        return list(lauf.runden_zu(lauf.runden, mit_texten))


def befehle(runde):
    return [(a.versuch.arguments["command"], a.versuch.gescheitert) for a in runde.aufrufe]


def agenten(runde):
    return [schritt.agent for schritt in runde.schritte]


def als(form, skript=SKRIPT, name="log"):
    return speichere(name + FORMEN.get(form, ".jsonl"), getattr(logs, form)(skript))


def zufaelliges(zufall):
    def befehl():
        return Befehl(
            f"echo {zufall.random()}",
            "Exit code: 1?"[zufall.randrange(1, 9) :],
            zufall.randrange(2),
        )

    zuege = [Zug("So.", [befehl() for _ in range(zufall.randint(1, 3))]) for _ in range(5)]
    return Skript("Go.", [*zuege[: zufall.randrange(6)], Zug("Done.")])


@pytest.mark.parametrize("form", FORMEN)
def test_every_form_gives_the_same_answers_calls_and_tokens(form, bericht):
    zufall = random.Random(form)
    for skript in (*(zufaelliges(zufall) for _ in range(3)), SKRIPT):
        (runde,) = runden(als(form, skript))
        assert befehle(runde) == [(b.text, bool(b.code)) for z in skript.zuege for b in z.befehle]
        assert [schritt.worte for schritt in runde.schritte] == [zug.worte for zug in skript.zuege]
        assert runde.fragen == ([] if form == "claude_strom" else [skript.frage])
    lauf = bericht("log" + FORMEN[form])
    assert (lauf["tokens_ein"], lauf["tokens_aus"]) == (3 * logs.EIN, 3 * logs.AUS)
    assert lauf["kosten"] == (0.75 if form in ("claude_strom", "mini_nativ", "tau2") else None)


@pytest.mark.parametrize("form", [*FORMEN, "mini_im_text", "sharegpt"])
def test_a_copy_has_the_same_rounds_and_no_credential(form, analyse):
    geheim = [Befehl("env", f"OPENAI_API_KEY={SCHLUESSEL}\nDB_PASSWORD=Xk29fLq0zz")]
    zuege = [Zug("", [Befehl("login Xk29fLq0zz")]), Zug("", geheim), Zug(f"It is {SCHLUESSEL}.")]
    datei = als(form, Skript("Go.", zuege))
    assert analyse("bewerte", datei, "-o", "kopie.jsonl").code == 0
    kopie = Path("kopie.jsonl").read_text()
    assert SCHLUESSEL not in kopie
    assert "Xk29fLq0zz" not in kopie
    assert list(map(befehle, runden("kopie.jsonl"))) == list(map(befehle, runden(datei)))


def test_forms_of_one_session_pair_by_their_question():
    faelle = {runden(als(form))[0].fall for form in ("claude_code", "codex", "atif", "sharegpt")}
    assert len(faelle) == 1


def test_streams_have_no_question_and_so_pair_by_their_files():
    for name in ("a", "b/c"):
        als("claude_strom", replace(SKRIPT, name=name), f"lauf/{name}")
    assert sorted(runde.fall for runde in runden("lauf")) == ["a", "b/c"]
    assert runden("lauf/a.txt")[0].fall == "ohne-frage"


@pytest.mark.parametrize("form", ["claude_code", "claude_strom", "codex"])
def test_a_damaged_line_costs_only_itself(form, bericht):
    zeilen = (pfad := Path(als(form))).read_text().splitlines()
    stelle = next(n for n, zeile in enumerate(zeilen) if "I patch." in zeile)
    fremde = zeilen[stelle].replace('"type": "text"', '"type": "x"').replace("output_text", "x")
    zeilen[stelle:stelle] = [zeilen[stelle][:-9], fremde.replace('"uuid": "', '"uuid": "x')]
    pfad.write_text("\n".join(zeilen))
    assert len(runden(pfad)[0].aufrufe) == 3
    assert bericht(pfad)["uebersprungen"] == 2


def test_what_a_terminal_adds_to_a_stream_is_no_damage(bericht):
    (pfad := Path(als("claude_strom"))).write_text(f"bash: no job control\n{pfad.read_text()}")
    assert bericht(pfad)["uebersprungen"] == 0


def test_a_torn_or_malformed_trajectory_in_a_folder_is_counted(bericht):
    for name in "abc":
        als("mini_nativ", replace(SKRIPT, name=name), f"lauf/{name}")
    Path("lauf/a.json").write_text(Path("lauf/a.json").read_text()[:-200])
    speichere("lauf/b.json", [logs.mini_nativ(SKRIPT)[0] | {"messages": [5]}])
    Path("lauf/d.json").write_text(Path(als("atif")).read_text()[:-200])
    lauf = bericht("lauf")
    assert (lauf["runden"], lauf["uebersprungen"]) == (1, 3)


def test_a_stream_that_was_cut_off_is_no_finished_round(bericht):
    lauf = bericht(speichere("s.jsonl", logs.claude_strom(SKRIPT)[:-1]))
    assert runden("s.jsonl")[0].urteil.befund == "unfertig"
    assert lauf["tokens_aus"] is None


@pytest.mark.parametrize(
    ("getippt", "frage"),
    [
        ("<ide_opened_file>a.py</ide_opened_file>\nFix it.", "Fix it."),
        ("<command-name>/review</command-name>",) * 2,
    ],
)
def test_a_question_may_follow_the_editors_note_or_be_a_command(getippt, frage):
    assert runden(als("claude_code", replace(SKRIPT, frage=getippt)))[0].fragen == [frage]


def test_the_oldest_rollouts_have_bare_items():
    teile = [z["payload"] for z in logs.codex(SKRIPT) if z["type"] == "response_item"]
    kopf = {"id": SKRIPT.sitzung, "timestamp": "2025-08-01T00:00:00Z", "instructions": None}
    (runde,) = runden(speichere("alt.jsonl", [kopf, {"record_type": "state"}, *teile]))
    assert befehle(runde) == befehle(runden(als("codex"))[0])


def test_claude_codes_own_messages_are_no_questions():
    zeilen = logs.claude_code(SKRIPT)
    eigene = ["<command-name>/model</command-name>", "<local-command-stdout>ok", "Caveat: no."]
    zeilen[1:1] = (
        zeilen[1] | {"uuid": text, "isMeta": ":" in text, "message": {"content": text}}
        for text in eigene
    )
    notiz = {"role": "user", "content": "<task-notification>done</task-notification>"}
    zeilen.insert(-1, zeilen[1] | {"uuid": "n", "message": notiz})
    (runde,) = runden(speichere("mit.jsonl", zeilen))
    assert (runde.fragen, runde.fall) == ([SKRIPT.frage], runden(als("claude_code"))[0].fall)
    assert runde.schritte[-1].fragen == [notiz["content"]]


def _schluss(*zeilen):
    return runden(speichere("s.txt", [*logs.claude_strom(SKRIPT)[:-1], *zeilen]))[0].urteil.befund


def test_how_claude_code_ended():
    *_, antwort, schluss = logs.claude_strom(SKRIPT)
    fehler = {"model": "<synthetic>", "content": [{"type": "text", "text": "API Error: 400"}]}
    kaputt = {"type": "tool_use", "name": "f", "input": {"__unparsedToolInput": {"raw": "{"}}}
    assert _schluss(schluss) == "ohne_soll"
    assert _schluss(schluss | {"subtype": "error_max_turns"}) == "zu_lang"
    assert _schluss(schluss | {"stop_reason": "max_tokens"}) == "abgeschnitten"
    assert _schluss(antwort | {"message": fehler}) == "anfragefehler"
    assert _schluss(antwort | {"message": {"id": "x", "content": [kaputt]}}) == "formatfehler"


@pytest.mark.parametrize("ordner", ["p/s/subagents", "p"])
def test_claude_codes_sub_agents_stand_under_their_call_and_count_once(ordner, bericht):
    eigene = {"sessionId": RUFT_HELFER.sitzung, "isSidechain": True}
    speichere("p/s.jsonl", logs.claude_code(RUFT_HELFER))
    for name, skript in {"h": HELFER, "w": Skript("Warmup", [Zug("Ready.")], "w")}.items():
        speichere(f"{ordner}/agent-{name}.jsonl", logs.claude_code(skript, agentId=name, **eigene))
    for lauf in ("p", "p/s.jsonl"):
        (runde,) = runden(lauf)
        assert agenten(runde) == [None, (0, 0, 1), (0, 0, 1), None]
        assert befehle(runde)[-1] == ("cat y", True)
    lauf = bericht("p")
    assert (lauf["nebenanfragen"]["anzahl"], lauf["tokens_aus"]) == (1, 5 * logs.AUS)


def _weiter(zeilen, name, minute):
    """A session's lines, and then those of a further question."""
    neue = logs.claude_code(Skript(name, [Zug("", [Befehl(name)]), Zug("So.")], name))[1:]
    spaeter = [z | {"timestamp": z["timestamp"].replace(":00:", f":0{minute}:")} for z in neue]
    return [*zeilen, *spaeter]


def _stand(antworten, kosten):
    zahlen = {"inputTokens": antworten * logs.EIN, "outputTokens": antworten * logs.AUS}
    return {"type": "cost-state", "totalCostUSD": kosten, "modelUsage": {"m": zahlen}}


@pytest.mark.parametrize("mit_stand", [True, False])
def test_what_a_fork_copied_counts_once_and_stays_with_its_sub_agents(mit_stand, bericht):
    stamm = logs.claude_code(RUFT_HELFER)
    sitzungen = {
        "z": [*_weiter([*stamm, *[_stand(4, 1)] * mit_stand], "z", 3), _stand(6, 1.5)],
        "a": [*_weiter(stamm, "a", 1), _stand(6, 3)],
        "b": [*_weiter(stamm, "b", 2), _stand(2, 4)],  # its totals began anew
        "leer": stamm,
    }
    for name, zeilen in sitzungen.items():
        kopf = {"sessionId": replace(SKRIPT, name=name).sitzung}
        speichere(f"p/{name}.jsonl", [zeile | kopf for zeile in zeilen])
    helfer = logs.claude_code(HELFER, agentId="h", isSidechain=True)
    kopf = {"sessionId": replace(SKRIPT, name="z").sitzung}
    speichere("p/z/subagents/agent-h.jsonl", [zeile | kopf for zeile in helfer])
    assert {fallkennung(runde.fragen) == runde.fall for runde in runden("p")} == {True}
    assert sorted([text for text, _ in befehle(runde)] for runde in runden("p")) == [
        ["a"],
        ["b"],
        ["ls", HELFER.frage, "cat y", "z"],
    ]
    lauf = bericht("p")
    assert lauf["befunde"] == {"ohne_soll": 3}
    if mit_stand:
        assert (lauf["tokens_ein"], round(lauf["kosten"], 9)) == (10 * logs.EIN, 7.5)
    else:
        assert lauf["teilsummen"]["kosten"] == {"mindestens": 5.5, "ohne_angabe": 2}
    assert len(runden("p/a.jsonl")[0].aufrufe) == 3


def test_what_a_fork_of_codex_copied_counts_once(bericht):
    weiter = logs.codex(replace(SKRIPT, zuege=[*SKRIPT.zuege, Zug("More.")]))
    kopf, _, frage, *_ = logs.codex(Skript("And?", [], "abzweig"))
    speichere("s/rollout-a.jsonl", stamm := logs.codex(SKRIPT))
    speichere("s/rollout-b.jsonl", [kopf, *stamm, frage, *weiter[len(stamm) :]])
    assert sorted(runde.fragen for runde in runden("s")) == [["And?"], [SKRIPT.frage]]
    assert bericht("s")["tokens_ein"] == 4 * logs.EIN


def test_codexs_sub_agent_is_found_on_the_next_day_without_its_copied_history():
    start = Befehl("spawn", json.dumps({"agent_id": HELFER.sitzung}))
    rufer = Skript("Fix it.", [Zug("", [Befehl("ls"), start]), Zug("Done.")])
    eltern = logs.codex(rufer)
    kopf, *eigene = logs.codex(HELFER, parent_thread_id=rufer.sitzung)
    kopf["payload"]["subagent_history_start_ordinal"] = 1 + len(eltern)
    zeilen = [zeile | {"ordinal": n} for n, zeile in enumerate([kopf, *eltern, *eigene])]
    speichere("s/2026/01/31/rollout-a.jsonl", eltern)
    speichere("s/2026/02/01/rollout-b.jsonl", zeilen)
    (runde,) = runden("s")
    assert agenten(runde) == [None, (0, 0, 1), (0, 0, 1), None]


def test_a_patch_is_free_text_and_a_turn_may_end_in_an_error():
    zeilen = logs.codex(Skript("Go.", []))
    for art, inhalt in [
        ("response_item", {"type": "custom_tool_call", "name": "p", "call_id": "c", "input": "**"}),
        ("response_item", {"type": "custom_tool_call_output", "call_id": "c", "output": "ok"}),
        ("event_msg", {"type": "task_complete", "error": {"message": f"401: key {SCHLUESSEL}"}}),
    ]:
        zeilen.append({"type": art, "payload": inhalt})
    (runde,) = runden(speichere("c.jsonl", zeilen))
    assert [s.befund for s in runde.schritte] == ["ohne_soll", "anfragefehler"]
    assert runde.aufrufe[0].versuch.arguments == {"input": "**"}
    assert SCHLUESSEL not in runde.antworten[-1].zeile.fehler


@pytest.mark.parametrize(
    ("ausgabe", "gescheitert"),
    [
        ("Exit code: 2\nWall time: 1 s\nOutput:\n", True),
        ("Exit code: 0\nOutput:\nExit code: 1", False),
        ("Chunk ID: a\nWall time: 1 s\nProcess exited with code 1\nOutput:\n", True),
        ("Chunk ID: a\nWall time: 1 s\nOutput:\nProcess exited with code 1", None),
        ('{"output":"x","metadata":{"exit_code":1,"duration_seconds":0.1}}', True),
        ('{"output":"x","metadata":{"exit_code":0,"duration_seconds":0.1}}', False),
        ("Output: x\nExit Code: 127\nSignal: (none)\nProcess Group PGID: 7", True),
        ("Output: x\nExit Code: 1\nand more", None),
        ('{\n  "returncode": -1,\n  "output": ""}', True),
        ("apply_patch verification failed: no such line", True),
        ("x\n[Command finished with exit code 2]", True),
        ("x\n[The command completed with exit code 0.]", False),
        ("The test failed.", None),
    ],
)
def test_only_the_frame_of_an_output_tells_a_failure(ausgabe, gescheitert):
    assert ist_gescheitert(ausgabe) is gescheitert


def test_failed_calls_are_unknown_where_a_log_flags_none(analyse, bericht, antworten):
    for n in range(8):
        (verlauf,) = logs.atif(replace(SKRIPT, name=str(n)))
        speichere(f"o/mit/{n}.json", [verlauf])
        for ergebnis in (e for s in verlauf["steps"][1:3] for e in s["observation"]["results"]):
            del ergebnis["extra"]
        speichere(f"o/ohne/{n}.json", [verlauf | {"session_id": None}])
    assert bericht("o/ohne")["gescheiterte_aufrufe"] is None
    assert bericht("o/ohne", "--fehlschlag", "No such")["gescheiterte_aufrufe"] == 8
    assert {runde["gescheiterte"] for runde in antworten("o", je="runde")} == {1, None}
    assert "failed calls at least 8" in analyse("bericht", "o").fliesstext
    (v,) = analyse("vergleich", "o/mit", "o/ohne", "--format", "json").json["vergleiche"]
    assert "fehlschlag" not in [merkmal["art"] for merkmal in v["verhalten"]["merkmale"]]


@pytest.mark.parametrize("wie", ["eingebettet", "datei", "sidechain"])
def test_atifs_sub_agents(wie):
    (verlauf,), (helfer,) = logs.atif(RUFT_HELFER), logs.atif(HELFER)
    ergebnis = verlauf["steps"][1]["observation"]["results"][1]
    if wie == "sidechain":
        verlauf["steps"][:0] = (s | {"extra": {"is_sidechain": True}} for s in helfer["steps"])
    else:
        helfer["steps"][0]["message"] = "In other words."
        verweis = (
            {"trajectory_path": "/logs/agent/h.json"} if wie == "datei" else {"trajectory_id": "h"}
        )
        ergebnis["subagent_trajectory_ref"] = [verweis]
    if wie == "eingebettet":
        verlauf["subagent_trajectories"] = [helfer | {"trajectory_id": "h"}]
    if wie == "datei":
        speichere("o/h.json", [helfer])
    speichere("o/t.json", [verlauf])
    (runde,) = runden("o")
    assert agenten(runde) == [None, (0, 0, 1), (0, 0, 1), None]


def test_atif_goes_on_in_another_file_of_its_folder_and_in_no_other(bericht):
    (anfang,), (rest,) = logs.atif(RUFT_HELFER), logs.atif(HELFER)
    rest["steps"][:0] = (schritt | {"is_copied_context": True} for schritt in anfang["steps"])
    speichere("o/b.json", [rest | {"continued_trajectory_ref": "../fremd.json"}])
    speichere("o/a.json", [anfang | {"continued_trajectory_ref": "b.json"}])
    als("atif", name="fremd")
    assert [len(runde.schritte) for runde in runden("o")] == [4]
    assert bericht("o")["uebersprungen"] == 1


def test_mini_swe_agent_runs_one_block_and_rejects_all_else(bericht):
    skript = replace(SKRIPT, zuege=[*SKRIPT.zuege, Zug(ZITAT, [Befehl("make", "no", 2)])])
    (runde,) = runden(datei := speichere("m.json", logs.mini_im_text(skript)))
    assert [s.befund == "formatfehler" for s in runde.schritte] == [True, False, True, False]
    assert befehle(runde) == [("sed -i s/a/b/ y\nmake", False), ("make", True)]
    assert runde.fragen == [skript.frage]
    assert [rat["art"] for rat in bericht(datei)["rat"]] == ["abgewiesen", "fehlschlag"]


def test_a_changed_template_is_a_change_and_its_cases_still_pair(analyse):
    for name, vorlage in (("a", "Fix {{task}}"), ("b", "Test {{task}}; password: Xk29fLq0zz")):
        (verlauf,) = logs.mini_nativ(replace(SKRIPT, frage=vorlage))
        verlauf["info"]["config"] = {"agent": {"instance_template": vorlage}}
        speichere(f"{name}/m.json", [verlauf])
    (v,) = analyse("vergleich", "a", "b", "--format", "json").json["vergleiche"]
    assert [(a["name"], a["neu"]) for a in v["aenderungen"]] == [
        ("instance_template", "Test {{task}}; password: [redacted]")
    ]


def test_mini_swe_agents_own_pattern_counts():
    (verlauf,) = logs.mini_im_text(Skript("Go.", [Zug("So <run>ls\n-l</run>")]))
    verlauf["info"]["config"] = {"agent": {"action_regex": "<run>(.*?)</run>"}}
    assert befehle(runden(speichere("m.json", [verlauf]))[0]) == [("ls\n-l", False)]


@pytest.mark.parametrize(
    ("pfad", "bericht"),
    [
        ("logs/aufgabe/report.json", {"resolved": True}),
        ("trajs/logs/x", None),
        ("logs/run_evaluation/lauf/m/aufgabe/report.json", {"aufgabe": {"resolved": False}}),
        ("trajs/m.lauf.json", {"submitted_ids": ["aufgabe"], "resolved_ids": ["aufgabe"]}),
    ],
)
def test_swe_benchs_report_decides_and_submitting_does_not(pfad, bericht):
    skript = replace(SKRIPT, zuege=SKRIPT.zuege[:2])
    speichere("o/trajs/aufgabe/aufgabe.traj.json", logs.mini_nativ(skript))
    speichere(f"o/{pfad}", [bericht])
    soll = "gescheitert" if "run_ev" in pfad else "gelungen" if bericht else "ohne_soll"
    assert [runde.urteil.befund for runde in runden("o")] == [soll]


def test_a_summary_that_was_written_again_is_read_again():
    als("mini_nativ", replace(SKRIPT, zuege=SKRIPT.zuege[:2]), "o/aufgabe.traj")
    for geloeste, befund in (([], "gescheitert"), (["aufgabe"], "gelungen")):
        speichere("o/summary.json", [{"submitted_ids": ["aufgabe"], "resolved_ids": geloeste}])
        assert runden("o")[0].urteil.befund == befund


def test_tau2_as_a_folder_or_as_lines_goes_by_task_and_can_expect_its_actions(bericht):
    (ergebnisse,) = logs.tau2(SKRIPT, lohn=0)
    aktionen = [
        {"name": "bash", "arguments": {"command": "ls", "x": 1}, "compare_args": ["command"]},
        {"name": "restart_phone", "arguments": {}, "requestor": "user"},
        *({"name": "bash", "arguments": {}, "compare_args": []} for _ in range(2)),
    ]
    ergebnisse["tasks"][0]["evaluation_criteria"] = {
        "actions": aktionen,
        "communicate_info": ["DONE"],
    }
    (lauf,) = ergebnisse.pop("simulations")
    speichere("o/results.json", [ergebnisse])
    speichere("o/simulations/x.json", [lauf])
    assert (bericht("o")["gelungen"], bericht("o", "--erfolg", "soll")["gelungen"]) == (0, 1)
    enden = ("max_steps", "infrastructure_error", "user_stop")
    laeufe = [lauf | {"trial": n, "termination_reason": ende} for n, ende in enumerate(enden)]
    alle = runden(speichere("zeilen.jsonl", laeufe))
    assert {(r.fall, r.nummer): r.urteil.befund for r in alle} == {
        ("aufgabe", 0): "zu_lang",
        ("aufgabe", 1): "anfragefehler",
        ("aufgabe", 2): "gescheitert",
    }
