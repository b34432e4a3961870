"""What real servers send beside the standard: endings, and the framing of calls."""

import json
import random

import pytest

from analyse import Eingabefehler
from analyse.protokoll.format import felder_aus
from analyse.protokoll.zeile import zeile_aus
from analyse.schnittstellen.lesen.antwort import lies_antwort
from analyse.schnittstellen.senden.chat import SENDEFORM
from analyse.urteil.beurteilung import beurteile_zeile
from tests import drahtformate as d
from tests.drahtformate import Skizze
from tests.saetze import DATEN, RICHTIG, aufruf, zeilen_von

PROBEN = zeilen_von(DATEN / "server.jsonl")
FERTIG = "data: [DONE]\n\n"
X1, X2 = '{"x": 1}', '{"x": 2}'
FEHLER = {"error": {"message": "x"}}
GO = {"message": "unexpected end of JSON input"}
OHNE_AUFRUF = {"code": "tool_use_failed", "message": "Required, but model did not call a tool"}


def beurteilt(antwort, soll=(RICHTIG,), **felder):
    werte = {"fall": "a", "antwort": antwort, "soll": list(soll), **felder}
    return beurteile_zeile(zeile_aus(felder_aus(werte)))


def delta(stopp=None, **felder):
    return {"choices": [{"delta": felder, "finish_reason": stopp}]}


def stueck(argumente=None, name=None, index=0, **felder):
    return {"index": index, "function": {"name": name, "arguments": argumente}, **felder}


def strom(stuecke, stopp="tool_calls"):
    return d.sse([*(delta(tool_calls=[teil]) for teil in stuecke), delta(stopp)])


def argumente_in(koerper):
    """Both as they are judged and as a dialogue sends them back."""
    antwort = lies_antwort(koerper)
    gelesen = [(a.name, a.arguments) for a in antwort.aufrufe]
    zurueck = (a["function"] for a in SENDEFORM.zug(koerper, antwort)[0].get("tool_calls", ()))
    assert [(f["name"], f["arguments"]) for f in zurueck] == gelesen
    return gelesen


@pytest.mark.parametrize("probe", PROBEN, ids=lambda probe: probe["fall"])
def test_samples(probe):
    zeile = beurteile_zeile(zeile_aus(felder_aus(probe)))
    assert (zeile.urteil.befund, zeile.warnungen()) == (probe["erwartet"], [])
    assert list(zeile.urteil.hinweise) == probe.get("erwartete_hinweise", [*zeile.urteil.hinweise])


@pytest.mark.parametrize("als_strom", [False, True])
@pytest.mark.parametrize(
    ("stopp", "ursprung", "befund"),
    [
        ("content_filter: PROHIBITED_CONTENT", None, "gefiltert"),
        ("content_filter: OTHER", None, "gefiltert"),
        ("function_call_filter: NEW", None, "formatfehler"),
        ("network_error", None, "anfragefehler"),
        ("error", "MAX_TOKENS", "abgeschnitten"),
        ("error", "SAFETY", "gefiltert"),
        ("error", "STOP", "anfragefehler"),
        ("stop", "MALFORMED_FUNCTION_CALL", "formatfehler"),
        ("length", "OTHER", "abgeschnitten"),
        ("stop", "new", "aufruf_fehlt"),
    ],
)
def test_joined_and_native_stop_reasons(stopp, ursprung, befund, als_strom):
    wahl = {"finish_reason": stopp, "native_finish_reason": ursprung}
    wahl["delta" if als_strom else "message"] = {"content": "x"}
    wahl |= FEHLER if stopp == "error" else {}
    zeile = beurteilt(d.sse([{"choices": [wahl]}]) if als_strom else {"choices": [wahl]})
    assert (zeile.urteil.befund, zeile.warnungen()) == (befund, [])


@pytest.mark.parametrize(
    ("koerper", "befund"),
    [
        (d.sse([delta(content="x")]) + FERTIG, "gelungen"),
        (d.sse([{"choices": [{"text": "x"}]}]) + FERTIG, "gelungen"),
        (d.sse([delta(content="x")]), "anfragefehler"),
        (d.sse([delta(content="data: [DONE]")]), "anfragefehler"),
        (d.sse([delta(content="x")]) + 'data: {"cho\n\n' + FERTIG, "anfragefehler"),
        (d.sse([delta(content="x"), FEHLER]) + FERTIG, "anfragefehler"),
        (
            d.sse([delta(content="x") | {"system_fingerprint": "fp_ollama"}]) + FERTIG,
            "anfragefehler",
        ),
        (d.sse([delta("length", content="x"), FEHLER | delta("error")]), "abgeschnitten"),
        (d.sse([delta(content="x"), FEHLER, delta("length")]), "anfragefehler"),
        (d.sse([delta(content="x"), {"error": OHNE_AUFRUF}]), "gelungen"),
        ({"error": OHNE_AUFRUF | {"failed_generation": "x"}}, "gelungen"),
        ({"error": OHNE_AUFRUF}, "keine_antwort"),
        ('{"response": "x", "done": false}\n{"error": "mismatched arg_key"}', "formatfehler"),
        ({"error": GO}, "anfragefehler"),
        ({"choices": [{"message": {"content": "x"}, "error": GO}]}, "anfragefehler"),
        (d.sse([{"error": GO}]), "formatfehler"),
        (d.sse([delta(content="x"), {"error": GO}]), "formatfehler"),
        ({"stopReason": "guardrail_intervened"}, "gefiltert"),
        ({"stopReason": "malformed_tool_use"}, "formatfehler"),
        ([{"messageStart": {}}, {"throttlingException": {"message": "x"}}], "anfragefehler"),
        ({"finish_reason": "TIMEOUT", "message": {}}, "anfragefehler"),
        ({"status": "requires_continuation", "steps": []}, "abgeschnitten"),
        ({"id": "i", "status": "failed", "errors": [{"message": "x"}]}, "anfragefehler"),
    ],
)
def test_endings(koerper, befund):
    assert beurteilt(koerper, []).urteil.befund == befund


@pytest.mark.parametrize(
    ("status", "inhaltstyp", "befund"),
    [
        (200, "application/json", "anfragefehler"),
        (200, "application/x-ndjson", "formatfehler"),
        (500, "application/json", "formatfehler"),
    ],
)
def test_a_lone_parser_error(status, inhaltstyp, befund):
    zeile = beurteilt({"error": GO["message"]}, status=status, inhaltstyp=inhaltstyp)
    assert zeile.urteil.befund == befund


def gesagt(text, stopp="tool_calls", **felder):
    return {"choices": [{"message": {"content": text}, "finish_reason": stopp, **felder}]}


WORTE = [{"type": "text", "text": "x"}]


@pytest.mark.parametrize(
    ("koerper", "stopp"),
    [
        (gesagt("x"), "tool_calls"),
        (gesagt("x", "function_call"), "function_call"),
        (gesagt("x", "stop", native_finish_reason="tool_use"), "tool_use"),
        (d.sse([delta(content="x"), delta("tool_calls")]), "tool_calls"),
        ({"type": "message", "content": WORTE, "stop_reason": "tool_use"}, "tool_use"),
        ({"output": {"message": {"content": WORTE}}, "stopReason": "tool_use"}, "tool_use"),
        ({"message": {"content": WORTE}, "finish_reason": "TOOL_CALL"}, "TOOL_CALL"),
        (
            {"steps": [{"type": "model_output", "content": WORTE}], "status": "requires_action"},
            "requires_action",
        ),
    ],
)
def test_an_announced_call_that_is_missing_is_named(koerper, stopp):
    zeile = beurteilt(koerper, [])
    assert (zeile.urteil.befund, zeile.urteil.hinweise) == ("gelungen", ())
    (warnung,) = zeile.warnungen()
    assert f'"{stopp}" announces a call' in warnung


@pytest.mark.parametrize(
    ("felder", "warnt"),
    [
        ({"roh_inhalt": "x"}, True),
        ({"antwort": gesagt("")}, True),
        ({}, False),
        ({"ohne_inhalt": True}, False),
        ({"roh_inhalt": "x", "ist": [RICHTIG]}, False),
        ({"antwort": gesagt(f"<tool_call>{json.dumps(RICHTIG)}</tool_call>")}, False),
        ({"antwort": gesagt('<tool_call>{"name"')}, False),
        ({"antwort": gesagt("x", native_finish_reason="MAX_TOKENS")}, False),
    ],
)
def test_a_call_is_missed_only_where_it_would_show(felder, warnt):
    zeile = beurteilt(**{"antwort": None, "finish_reason": "tool_calls", **felder})
    assert bool(zeile.warnungen()) == warnt


def test_an_unknown_stop_reason_is_named(analyse, datei):
    zeilen = [
        {"fall": stopp, "roh_inhalt": "x", "finish_reason": stopp} for stopp in ("eos", "neu")
    ]
    meldungen = analyse("bericht", datei("p", zeilen)).err
    assert 'line 2: the stop reason "neu" is unknown' in meldungen
    assert "eos" not in meldungen


@pytest.mark.parametrize("als_strom", [False, True])
@pytest.mark.parametrize("schreibe", d.MIT_AUFRUFEN)
def test_normal_stop_reasons_are_known(schreibe, als_strom):
    for skizze in (Skizze("x"), Skizze(aufrufe=(("f", X1),)), Skizze(am_limit=True)):
        assert beurteilt(schreibe(skizze, als_strom)).warnungen() == []


def test_bedrocks_binary_stream_is_skipped():
    with pytest.raises(Eingabefehler, match="binary"):
        beurteilt('\0\0\0\x76\0\0\0\x52\x0d:message-type\x07\0\x05event{"role":"assistant"}')


@pytest.mark.parametrize(
    ("stuecke", "erwartet"),
    [
        ([stueck('{"x"', "f", id="a"), stueck(": ", id="b"), stueck("1}", id="c")], [X1]),
        ([stueck('{"x"', "f", None, id="a"), stueck(": 1}", None, None, id="b")], [X1]),
        ([stueck(X1, "f", id="a"), stueck("", id="b")], [X1]),
        ([stueck(X1, "f", id="a"), stueck(id="b"), stueck("", "f"), stueck(X2)], [X1, X2]),
        ([stueck("", "f"), stueck(X1, index=1), stueck("", "f", 1), stueck(X2, index=2)], [X1, X2]),
        ([stueck("", "f"), stueck(X1), stueck("", "f", 1), stueck(X2)], [X1, X2]),
        ([stueck(X1, "f"), stueck(X2, index=1), stueck("", "f", 1)], [X1, X2]),
        ([stueck('{"x"', "f"), stueck(": 1}"), stueck(X1, "f")], [X1]),
        ([stueck(X1, "f", id="a"), stueck('{"x":1}')], ['{"x":1}']),
        ([stueck(X1, "f"), stueck("", "f", 1), stueck(X1), stueck(X2, index=1)], [X1, X2]),
        ([stueck("", ""), stueck(X1, "f", custom={"name": "", "input": ""})], [X1]),
        # These are the model's doing.
        ([stueck(X1, "f"), stueck(X1, "f")], [X1, X1]),
        ([stueck(X1, "f", id="a"), stueck(X1, "f", id="b")], [X1, X1]),
        ([stueck(X1 + X1, "f")], [X1 + X1]),
        ([stueck(X1, "f"), stueck(X2)], [X1 + X2]),
        ([stueck(X1, "f"), stueck('{"x"'), stueck(": 1}")], [X1 + X1]),
        ([stueck('{"x": ', "f"), stueck(X1), stueck("}")], ['{"x": {"x": 1}}']),
        ([stueck('{"x": ', "f"), stueck(X1 + "}")], ['{"x": {"x": 1}}']),
        ([stueck('{"x": ', "f"), stueck('{"x": '), stueck("1}")], ['{"x": {"x": 1}']),
    ],
)
def test_the_framing_of_streamed_calls(stuecke, erwartet):
    assert argumente_in(strom(stuecke)) == [("f", argumente) for argumente in erwartet]


def test_a_cut_is_not_taken_for_a_resending():
    koerper = strom([stueck('{"x": ', "f"), stueck(X1)], "length")
    assert beurteilt(koerper, [aufruf("f", x=1)]).urteil.befund == "abgeschnitten"


@pytest.mark.parametrize("art", ["pieces", "so far", "all at the end"])
@pytest.mark.parametrize("etikett", [{}, {"name": "f"}, {"name": "f", "id": "a"}])
def test_however_arguments_are_cut_up_they_are_what_the_model_wrote(art, etikett):
    zufall, ganz = random.Random(1), json.dumps({"x": {"x": {"y": "}"}}, "z": [{"x": 1}]})
    for _ in range(100):
        enden = [*sorted(zufall.sample(range(1, len(ganz)), zufall.randint(1, 5))), len(ganz)]
        anfaenge = [0] * len(enden) if art == "so far" else [0, *enden[:-1]]
        texte = [ganz[von:bis] for von, bis in zip(anfaenge, enden, strict=True)]
        texte += [ganz] if art == "all at the end" else []
        stuecke = [stueck("", "f", id="a"), *(stueck(text, **etikett) for text in texte)]
        assert argumente_in(strom(stuecke)) == [("f", ganz)], texte


def test_calls_that_mistral_has_run_itself_are_none():
    nachrichten = [
        {"role": "assistant", "tool_calls": [stueck("{}", "web_search", id="w")]},
        {"role": "tool", "tool_call_id": "w", "content": "found"},
        {"role": "assistant", "content": "So.", "tool_calls": [stueck(X1, "f", id="a")]},
    ]
    koerper = json.dumps({"choices": [{"messages": nachrichten, "finish_reason": "tool_calls"}]})
    assert (argumente_in(koerper), lies_antwort(koerper).text) == ([("f", X1)], "So.")


def eintrag(kennung, argumente, call_id=None):
    ids = {"id": kennung, "call_id": call_id or kennung}
    return {"type": "function_call", "name": "f", "arguments": argumente, **ids}


def response(gestreamte, schluss):
    ereignisse = [
        {
            "type": f"response.output_item.{'done' if e.get('arguments') != '' else 'added'}",
            "item": e,
        }
        for e in gestreamte
    ]
    ganz = {"status": "completed", "output": schluss}
    return d.sse([*ereignisse, {"type": "response.completed", "response": ganz}])


@pytest.mark.parametrize(
    ("gestreamte", "schluss"),
    [
        ([eintrag("a", X1), eintrag("b", X2)], [eintrag("b", X2)]),
        ([eintrag("a", X1)], [eintrag("a", X1), eintrag("b", X2)]),
        ([eintrag("a", X1), eintrag("b", X2)], [eintrag("c", X1), eintrag("d", X2)]),
        ([eintrag("a", "", "c"), eintrag("b", X1, "c"), eintrag("d", X2)], [{"type": "reasoning"}]),
    ],
)
def test_a_streamed_response_has_each_call_once(gestreamte, schluss):
    assert [a.arguments for a in lies_antwort(response(gestreamte, schluss)).aufrufe] == [X1, X2]


@pytest.mark.parametrize(
    ("eintraege", "namen"),
    [
        ([{"type": "shell_call", "action": {"commands": ["ls"]}}], ["shell"]),
        ([{"type": "shell_call", "environment": {"type": "container_reference"}}], []),
        ([{"type": "shell_call"}, {"type": "shell_call_output"}], []),
        ([{"type": "local_shell_call", "action": {"command": ["ls"]}}], ["local_shell"]),
        ([{"type": "computer_call", "actions": [{"type": "wait"}]}], ["computer"]),
        ([{"type": "tool_search_call", "execution": "server"}], []),
    ],
)
def test_built_in_tools_that_the_application_runs(eintraege, namen):
    eintraege = [e | {"id": str(n), "call_id": "c"} for n, e in enumerate(eintraege)]
    arten = ("shell", "local_shell", "computer_use_preview")
    anfrage = {"tools": [{"name": "f"}, *({"type": art} for art in arten)]}
    for koerper in (response(eintraege, []), {"object": "response", "output": eintraege}):
        urteil = beurteilt(koerper, anfrage=anfrage).urteil
        assert ([a.name for a in urteil.ist], urteil.hinweise) == (namen, ())


def test_a_streamed_fallback_voids_the_calls_before_it():
    def block(index, art, argumente=None):
        anfang = {"content_block": {"type": art, "name": "f", "input": {}}}
        yield {"type": "content_block_start", "index": index, **anfang}
        if argumente:
            yield {
                "type": "content_block_delta",
                "index": index,
                "delta": {"partial_json": argumente},
            }

    bloecke = [(0, "tool_use", X1), (1, "tool_use", '{"x'), (1, "fallback"), (2, "tool_use", X2)]
    ende = {"type": "message_delta", "delta": {"stop_reason": "tool_use"}}
    koerper = d.sse([*(e for angaben in bloecke for e in block(*angaben)), ende])
    assert [a.arguments for a in lies_antwort(koerper).aufrufe] == [X2]
