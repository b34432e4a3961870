"""A request's history as typed messages, on every interface."""

import pytest

import analyse as api
from analyse.begriffe import Nachricht, Rohaufruf, Rolle
from analyse.fehler import Zeilenfehler
from analyse.protokoll.format import anfragefelder
from analyse.schnittstellen.lesen.anfrage import gespraech_in
from analyse.schnittstellen.lesen.antwort import SCHNITTSTELLEN
from analyse.schnittstellen.lesen.nachrichten import lies_nachricht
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
        ("messages", {"role": "tool", "content": '{"isError": true}'}, (None, None, True)),
        ("messages", {"role": "tool", "content": '{"isError": false}'}, (None, None, False)),
        ("contents", gemini(result={"content": [], "isError": True}), (None, "f", True)),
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


def modell(*teile, **felder):
    return {"role": "assistant", "content": list(teile), **felder}


@pytest.mark.parametrize(
    "eintrag",
    [
        modell("So.", reasoning="Hm.", reasoning_content="Hm."),
        modell("So.", reasoning="Hm.", function_call={"name": "", "arguments": ""}),
        modell("So.", tool_plan="Hm."),
        modell("So.", thinking="Hm."),
        modell({"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": "So."}),
        modell({"reasoningContent": {"reasoningText": {"text": "Hm."}}}, {"text": "So."}),
        modell({"type": "reasoning", "text": "Hm."}, {"type": "refusal", "refusal": "So."}),
        modell({"type": "tool_use", "name": "f"}, {"type": "fallback"}, "So.", thinking="Hm."),
        {"role": "model", "parts": [{"text": "Hm.", "thought": True}, {"text": "So."}]},
    ],
)
def test_reasoning_is_apart_from_the_words(eintrag):
    assert lies_nachricht(eintrag, streng=True) == Nachricht(Rolle.MODELL, "So.", denken="Hm.")


def test_a_custom_tools_text_is_its_input():
    frei = {"name": "f", "input": "x"}
    for eintrag in [
        modell(tool_calls=[{"id": "c", "type": "custom", "custom": frei}]),
        {"type": "custom_tool_call", "call_id": "c", **frei},
    ]:
        assert lies_nachricht(eintrag).aufrufe == (Rohaufruf("f", {"input": "x"}, "c"),)


@pytest.mark.parametrize(
    "eintrag",
    [
        modell({"type": "mcp_tool_use", "name": "f", "input": {}}),
        modell({"toolUse": {"type": "server_tool_use", "name": "f"}}),
        modell({"type": "never_seen", "function": {"name": "f"}}),
        {"type": "mcp_call", "name": "f", "arguments": "{}"},
        {"type": "mcp_approval_request", "name": "f", "arguments": "{}"},
    ],
)
def test_a_call_that_the_application_does_not_run_is_apart_and_still_forbidden(eintrag, datei):
    nachricht = lies_nachricht(eintrag)
    assert (nachricht.aufrufe, [a.name for a in nachricht.anbieteraufrufe]) == ((), ["f"])
    anfrage = {"input": [{"role": "user", "content": "?"}, eintrag]}
    zeile = {"fall": "a", "anfrage": anfrage, "roh_inhalt": "Done.", "verboten": ["f"]}
    assert api.lies_lauf(datei("p", [zeile]), je="runde")["befund"].to_list() == ["aufruf_zuviel"]


@pytest.mark.parametrize(
    "eintrag",
    [
        modell({"type": "never_seen", "text": "So."}),
        modell({"type": "tool_call", "name": "f"}),
        {"role": "user", "content": [{"type": "text", "txt": "So?"}]},
        modell({"toolCall": {"name": "f"}}),
        modell(5),
        modell("So.", parts=[{"type": "tool-f"}]),
    ],
)
def test_a_message_to_be_judged_has_no_unknown_part(eintrag):
    with pytest.raises(Zeilenfehler, match="unknown part"):
        lies_nachricht(eintrag, streng=True)


def test_a_change_of_settings_is_no_turn_of_the_model():
    verlauf = gespraech_in({"input": ["Why?", {"type": "configuration_update"}]})
    assert (verlauf.zuege, verlauf.neue_fragen) == (0, 1)


@pytest.mark.parametrize("tabelle", ["rollen", "arten", "schluessel", "beifelder"])
def test_each_shape_is_listed_once(tabelle):
    namen = [name for s in SCHNITTSTELLEN for name in getattr(s.verlauf, tabelle)]
    assert len(namen) == len(set(namen))
