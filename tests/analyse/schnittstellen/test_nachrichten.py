"""A request's history as typed messages, on every interface."""

import pytest

from analyse.begriffe import Rohaufruf
from analyse.protokoll.format import anfragefelder
from analyse.schnittstellen.lesen.nachrichtenfolge import Nachrichtenfolge
from analyse.schnittstellen.lesen.verlauf import anschluss_von


def gelesen(eintrag, feld="messages"):
    (nachricht,) = Nachrichtenfolge(anfragefelder({feld: [eintrag]}))
    return nachricht


def block(rolle="user", **felder):
    return {"role": rolle, "content": [felder]}


def gemini(**antwort):
    return {"role": "user", "parts": [{"functionResponse": {"name": "f", "response": antwort}}]}


def shell(**ende):
    return {"type": "shell_call_output", "call_id": "c", "output": [{"outcome": ende}]}


@pytest.mark.parametrize(
    ("feld", "eintrag", "erwartet"),
    [
        ("messages", block(type="tool_result", tool_use_id="c", is_error=True), ("c", None, True)),
        ("messages", block(type="tool_result", is_error=False), (None, None, False)),
        ("messages", block(type="tool_result", status="failed"), (None, None, True)),
        ("messages", block(type="tool_result", status="running"), (None, None, False)),
        ("messages", block(toolResult={"toolUseId": "c", "status": "error"}), ("c", None, True)),
        ("messages", block(toolResult={"status": "success"}), (None, None, False)),
        ("messages", {"role": "tool", "tool_call_id": "c", "is_error": True}, ("c", None, True)),
        ("messages", {"role": "tool", "name": "f", "isError": True}, (None, "f", True)),
        ("messages", {"role": "tool", "tool_name": "f", "content": "Error"}, (None, "f", False)),
        ("contents", gemini(error="No."), (None, "f", True)),
        ("contents", gemini(error=None, result=1), (None, "f", False)),
        ("input", {"type": "function_result", "name": "f", "is_error": True}, (None, "f", True)),
        ("input", {"type": "apply_patch_call_output", "status": "failed"}, (None, None, True)),
        ("input", {"type": "function_call_output", "output": "Error"}, (None, None, False)),
        ("input", shell(type="exit", exit_code=1), ("c", None, True)),
        ("input", shell(type="timeout"), ("c", None, True)),
        ("input", shell(type="exit", exit_code=0), ("c", None, False)),
    ],
)
def test_a_result_has_its_id_name_and_flag(feld, eintrag, erwartet):
    assert [(e.id, e.name, e.gescheitert) for e in gelesen(eintrag, feld).ergebnisse] == [erwartet]


@pytest.mark.parametrize("argumente", ['{"x":  1}', {"x": 1}, {}])
def test_a_call_has_its_id_and_its_arguments_as_sent(argumente):
    f = {"name": "f", "arguments": argumente}
    for feld, eintrag in [
        ("messages", {"role": "assistant", "tool_calls": [{"id": "c", "function": f}]}),
        ("messages", block("assistant", type="tool_use", id="c", name="f", input=argumente)),
        (
            "messages",
            block("assistant", toolUse={"toolUseId": "c", "name": "f", "input": argumente}),
        ),
        (
            "contents",
            {
                "role": "model",
                "parts": [{"functionCall": {"id": "c", "name": "f", "args": argumente}}],
            },
        ),
        ("input", {"type": "function_call", "id": "item", "call_id": "c", **f}),
        ("input", {"type": "function_call", "id": "c", **f}),
    ]:
        assert gelesen(eintrag, feld).aufrufe == (Rohaufruf("f", argumente, "c"),)


@pytest.mark.parametrize(("marke", "erwartet"), [("[redacted]", True), (None, False)])
def test_a_continuation_is_known_by_its_token(marke, erwartet):
    anfrage = {"contents": [], "continuationToken": marke}
    assert anschluss_von(anfragefelder(anfrage)).fortsetzung is erwartet
