"""A dialogue sends the model's turn back as it came."""

import json

import pytest

from tests.attrappe import Erwiderung
from tests.drahtformate import Skizze, sse
from tests.saetze import RICHTIG

DIALOG = {
    "id": "d",
    "zuege": [{"frage": "?", "soll": [RICHTIG], "ergebnisse": ["ok"]}, {"soll": []}],
}
AUFRUF = {
    "id": "c",
    "type": "function",
    "function": {"name": "notiere", "arguments": '{ "status":"kunde"}'},
    "extra_content": {"google": {"thought_signature": "U0lH"}},
}
STUECKE = [
    {"tool_calls": [AUFRUF | {"index": 0, "function": {"name": "notiere", "arguments": "{ "}}]},
    {
        "tool_calls": [
            {"index": 0, "function": {"name": "notiere", "arguments": '"status":"kunde"}'}}
        ]
    },
]
GEDANKE = {"type": "reasoning.text", "index": 0, "format": "f"}
VERSCHLUESSELT = [{"type": "reasoning.encrypted", "index": 0, "data": daten} for daten in "AB"]


def denken(text, **mehr):
    return {"type": "thinking", "thinking": [{"type": "text", "text": text}], **mehr}


@pytest.mark.parametrize("strom", [False, True])
@pytest.mark.parametrize(
    ("felder", "deltas"),
    [
        (
            {"reasoning_content": "hahah", "kanal": "k", "neu": "ab"},
            [
                {"reasoning_content": "ha", "kanal": "k", "neu": "a"},
                {"reasoning_content": "ha", "kanal": "k", "neu": "b"},
                {"reasoning_content": "h", "neu": None},
            ],
        ),
        (
            {"reasoning_details": [GEDANKE | {"text": "Hm.", "signature": "S"}, *VERSCHLUESSELT]},
            [
                {"reasoning_details": [teil]}
                for teil in (
                    GEDANKE | {"text": "H", "signature": ""},
                    GEDANKE | {"text": "m."},
                    GEDANKE | {"signature": "S"},
                    *VERSCHLUESSELT,
                )
            ],
        ),
        (
            {"content": [denken("Hm.", signature="S"), {"type": "text", "text": "Ja."}]},
            [{"content": c} for c in ("", [denken("H")], [denken("m.", signature="S")], "J", "a.")],
        ),
    ],
)
def test_reasoning_signatures_and_unknown_fields(felder, deltas, strom, lauf, modell):
    zug = {"role": "assistant", "content": None, **felder, "tool_calls": [AUFRUF]}
    wahlen = [*({"delta": d} for d in deltas + STUECKE), {"delta": {}, "finish_reason": "stop"}]
    ganz = json.dumps({"choices": [{"message": zug, "finish_reason": "stop"}]})
    koerper = sse([{"choices": [wahl]} for wahl in wahlen]) if strom else ganz
    modell.folge = [Erwiderung(koerper), Skizze("Fertig.")]
    assert "1 of 1 gelungen" in lauf(faelle=[DIALOG]).out
    assert modell.eingaenge[1].koerper["messages"][1] == zug
