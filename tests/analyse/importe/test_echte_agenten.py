"""Other people's logs, against the counts that were taken from them by other means."""

import os
from pathlib import Path

import pytest

from tests.analyse.importe.test_agentenlogs import runden

ECHTE = Path(os.environ.get("AGENTEN_DATEN", "")).resolve()
pytestmark = pytest.mark.skipif(
    "AGENTEN_DATEN" not in os.environ, reason="AGENTEN_DATEN is not set"
)


@pytest.mark.parametrize(
    ("name", "antworten", "aufrufe", "gescheiterte", "zahlen"),
    [
        ("harbor", 57, 60, 7, {"runden": 1, "gelungen": 0, "kosten": 0.4363, "tokens_aus": 10_488}),
        ("claude-code", 6, 4, 1, {"runden": 1, "tokens_aus": 844}),
        ("codex", 7, 5, 2, {"tokens_ein": 26_740, "tokens_aus": 408}),
        ("tau2/plain.json", 171, 79, 8, {"faelle": 10, "gelungen": 12, "kosten": 0.2065}),
        ("mini-swe-agent", 874, 828, 67, {"runden": 21, "gelungen": 17, "kosten": 11.365}),
        ("sharegpt/glaive_toolcall_en_demo.json", 957, 211, None, {}),
        ("sharegpt/reason_tool_use_demo_50.jsonl", 112, 68, 0, {}),
    ],
)
def test_every_sample_gives_its_counts(name, antworten, aufrufe, gescheiterte, zahlen, bericht):
    lauf = bericht(ECHTE / name)
    assert (lauf["zeilen"], lauf["gescheiterte_aufrufe"]) == (antworten, gescheiterte)
    assert {name: round(lauf[name], 4) for name in zahlen} == zahlen
    assert lauf["uebersprungen"] == 0
    assert sum(len(runde.aufrufe) for runde in runden(ECHTE / name, False)) == aufrufe


def test_the_harbor_trials_three_forms_give_the_same_calls():
    (agent,) = ECHTE.glob("harbor/*/*/agent")
    formen = (agent / "trajectory.json", agent / "claude-code.txt", agent / "sessions")
    erste, *andere = (
        [(a.index, a.versuch.aufruf, a.versuch.ergebnis) for a in runden(form)[0].aufrufe]
        for form in formen
    )
    assert (len(erste), andere) == (60, [erste, erste])


def test_tau2s_two_runs_show_no_change_and_their_cost(analyse):
    text = analyse("vergleich", ECHTE / "tau2/plain.json", ECHTE / "tau2/enhanced.json").fliesstext
    assert "12 of 20 -> 11 of 20" in text
    assert "not significant" in text
    assert "cost $0.207 $0.215" in text
