"""Requests on every interface: offered tools, limits, and the history."""

import pytest

from analyse.geheimnisse.koerper import in_werkzeugergebnissen
from analyse.protokoll.format import anfragefelder, felder_aus
from analyse.protokoll.werkzeuge import werkzeuge_aus
from analyse.protokoll.zeile import zeile_aus
from analyse.runden.verlaufsende import verlaufsende
from analyse.schnittstellen.lesen.anfrage import gespraech_in, lies_anfrage, prompt_von
from analyse.schnittstellen.lesen.nachrichtenfolge import Nachrichtenfolge
from analyse.schnittstellen.lesen.verlauf import ohne_aufrufkennungen
from analyse.schnittstellen.senden.abwandlung import Abwandlung, Sendeanfrage
from analyse.urteil.beurteilung import beurteile_zeile
from analyse.urteil.glied import glied_von
from analyse.urteil.urteilsoptionen import Urteilsoptionen
from tests import drahtformate as d
from tests.drahtformate import Skizze
from tests.saetze import WERKZEUGE

SCHEMA = {"type": "object", "required": ["x"]}
F = {"type": "function", "name": "f", "parameters": SCHEMA}
ERGEBNIS = '{"access_token": "geheim-0123456789"}'


def bedrock(kennung):
    aufruf = {"toolUse": {"toolUseId": kennung, "name": "f", "input": {"x": 1}}}
    inhalt = [{"json": {"access_token": "geheim-0123456789"}}]
    return {
        "system": [{"text": "Be brief."}, {"cachePoint": {"type": "default"}}],
        "messages": [
            {"role": "user", "content": [{"text": "Why?"}]},
            {"role": "assistant", "content": [{"text": "So."}, aufruf]},
            {
                "role": "user",
                "content": [{"toolResult": {"toolUseId": kennung, "content": inhalt}}],
            },
        ],
        "inferenceConfig": {"maxTokens": 7},
        "toolConfig": {"tools": [{"toolSpec": {"name": "f", "inputSchema": {"json": SCHEMA}}}]},
    }


def cohere(kennung):
    aufruf = {"id": kennung, "function": {"name": "f", "arguments": '{"x": 1}'}}
    return {
        "messages": [
            {"role": "system", "content": "Be brief."},
            {"role": "user", "content": "Why?"},
            {"role": "assistant", "tool_plan": "So.", "tool_calls": [aufruf]},
            {"role": "tool", "tool_call_id": kennung, "content": ERGEBNIS},
        ],
        "max_tokens": 7,
        "tools": [{"type": "function", "function": {"name": "f", "parameters": SCHEMA}}],
    }


def interactions(kennung):
    return {
        "system_instruction": "Be brief.",
        "input": [
            {"type": "user_input", "content": [{"type": "text", "text": "Why?"}]},
            {"type": "thought", "signature": "U0lH"},
            {
                "type": "model_output",
                "content": [{"type": "text", "text": 'password: "not-a-t00l"'}],
            },
            {"type": "function_call", "id": kennung, "name": "f", "arguments": {"x": 1}},
            {"type": "function_result", "call_id": kennung, "result": ERGEBNIS},
        ],
        "generation_config": {"max_output_tokens": 7},
        "tools": [F],
    }


NEUE = {"/model/m/converse": bedrock, "/v2/chat": cohere, "/v1/interactions": interactions}


def zeile(anfrage, antwort=None):
    antwort = antwort or d.chat(Skizze("x"))
    return zeile_aus(felder_aus({"fall": "a", "anfrage": anfrage, "antwort": antwort}))


def letzte_ergebnisse(felder):
    return verlaufsende(Nachrichtenfolge(felder)).ergebnisse


def glied(anfrage, antwort=None):
    return glied_von(zeile(anfrage, antwort), 0, Urteilsoptionen())


def hinweise(anfrage, *aufrufe):
    eintraege = [{"type": "function_call", "name": "f", **aufruf} for aufruf in aufrufe]
    antwort = {"object": "response", "status": "completed", "output": eintraege}
    beurteilt = beurteile_zeile(zeile(anfrage, antwort))
    return [*beurteilt.urteil.hinweise, *beurteilt.warnungen()]


@pytest.mark.parametrize("schreibe", NEUE.values())
def test_the_history_reads_alike(schreibe):
    felder, verlauf = anfragefelder(anfrage := schreibe("c")), gespraech_in(anfrage)
    assert (verlauf.auftakt, verlauf.fragen, verlauf.zuege) == ("Be brief.", ["Why?"], 1)
    assert [(e.id, e.text) for e in letzte_ergebnisse(felder)] == [("c", ERGEBNIS)]
    assert set(in_werkzeugergebnissen(anfrage)) == {"geheim-0123456789"}
    assert ohne_aufrufkennungen(anfrage) == ohne_aufrufkennungen(schreibe("other"))
    antwort = getattr(d, schreibe.__name__)(Skizze(aufrufe=(("f", '{"x": 1}'),)))
    assert glied(anfrage).anfrage.wiederholt[0] == glied(anfrage, antwort).antwort.marke


@pytest.mark.parametrize(("pfad", "schreibe"), NEUE.items())
def test_limit_prompt_and_tools_are_read_and_replaced(pfad, schreibe):
    def gelesen(anfrage):
        beleg = zeile(anfrage).anfrage
        angebot, eingabe = lies_anfrage(beleg, None), prompt_von(beleg)
        assert "required" not in str(eingabe.parameter)
        return angebot.tokengrenze, eingabe.auftakt, angebot.werkzeuge.funktionen

    neue = werkzeuge_aus(WERKZEUGE)
    sendung = Abwandlung(None, 9, "New.", {}, neue).wende_an(Sendeanfrage(pfad, schreibe("c")), "")
    assert gelesen(schreibe("c")) == (7, "Be brief.", {"f": {"name": "f", "parameters": SCHEMA}})
    assert gelesen(sendung.koerper) == (9, "New.", neue.funktionen)
    assert sendung.koerper.keys() == schreibe("c").keys()


@pytest.mark.parametrize(
    "mit_bild",
    [
        lambda b: {"input": [{"type": "text", "text": "?"}, {"type": "image", "uri": b}]},
        lambda b: {
            "messages": [{"role": "user", "content": [{"image": {"source": {"bytes": b}}}]}]
        },
    ],
)
def test_another_picture_is_another_question(mit_bild):
    (a,), (b,) = (gespraech_in(mit_bild(bild)).fragen for bild in "ab")
    assert a != b


@pytest.mark.parametrize("huelle", ["generationConfig", "generation_config"])
@pytest.mark.parametrize("name", ["maxOutputTokens", "max_output_tokens", "temperature"])
def test_geminis_limit_in_any_spelling(huelle, name):
    alt = Sendeanfrage("/v1/models/m:generateContent", {huelle: {name: 1}})
    neu = Abwandlung(None, 9, None, {}).wende_an(alt, "").koerper
    assert (list(neu), lies_anfrage(zeile(neu).anfrage, None).tokengrenze) == ([huelle], 9)


@pytest.mark.parametrize(
    "eintrag",
    [
        {"type": "additional_tools", "role": "developer", "tools": [F]},
        {"type": "tool_search_output", "tools": [{"type": "namespace", "name": "n", "tools": [F]}]},
        {"type": "system_input", "added_tools": [F]},
        {"type": "configuration_update", "tools": {"add": [{"definition": F}]}},
        {
            "type": "configuration_update",
            "tools": {"replace": [{"reference": {}}, {"definition": F}]},
        },
    ],
)
@pytest.mark.parametrize("oben", [{}, {"tools": None}, {"tools": [{"name": "g"}]}])
def test_tools_in_the_history_are_offered_and_replaced(eintrag, oben):
    anfrage = {"input": [{"role": "user", "content": "additional_tools"}, eintrag], **oben}
    assert hinweise(anfrage, {"arguments": "{}"}) == ["schema_verletzt"]
    abwandlung = Abwandlung(None, None, "New.", {}, werkzeuge_aus([{"name": "f"}]))
    neu = abwandlung.wende_an(Sendeanfrage("/v1/responses", anfrage), "").koerper
    assert (hinweise(neu, {"arguments": "{}"}), neu["tools"], len(neu["input"])) == ([], [], 2)


def anthropics_hinweise(anfrage, **aufruf):
    block = {"type": "tool_use", "name": "f", "input": {}, **aufruf}
    antwort = {"type": "message", "stop_reason": "tool_use", "content": [block]}
    return list(beurteile_zeile(zeile(anfrage, antwort)).urteil.hinweise)


@pytest.mark.parametrize("verdichtet", [False, True])
def test_a_tool_that_anthropic_is_given_later_is_offered_and_replaced(verdichtet):
    werkzeug = {"type": "tool_definition", "definition": {"name": "f", "input_schema": SCHEMA}}
    block = {"type": "tool_addition", "tool": werkzeug}
    block = {"type": "compaction", "tool_changes": [block]} if verdichtet else block
    nachrichten = [{"role": "user", "content": "?"}, {"role": "system", "content": [block]}]
    anfrage = {"messages": nachrichten, "tools": [{"name": "g"}]}

    def mit(name):
        abwandlung = Abwandlung(None, None, None, {}, werkzeuge_aus([{"name": name}]))
        return abwandlung.wende_an(Sendeanfrage("/v1/messages", anfrage), "").koerper

    assert anthropics_hinweise(anfrage) == ["schema_verletzt"]
    assert (anthropics_hinweise(mit("f")), mit("f")["tools"]) == ([], [])
    assert anthropics_hinweise(mit("g")) == ["unbekanntes_werkzeug"]
    assert len(mit("g")["messages"]) == 1 + verdichtet


@pytest.mark.parametrize(
    ("aufruf", "erwartet"),
    [
        ({"name": "navigate", "toolset_name": "browser"}, []),
        ({"name": "navigate"}, []),
        ({"name": "wait", "toolset_name": "browser"}, []),
        ({"name": "wait"}, ["schema_verletzt"]),
        ({"name": "fly", "toolset_name": "browser"}, ["unbekanntes_werkzeug"]),
        ({"name": "zoom", "toolset_name": "computer"}, ["unbekanntes_werkzeug"]),
    ],
)
def test_a_toolset_offers_its_members(aufruf, erwartet):
    werkzeuge = [{"name": "wait", "input_schema": SCHEMA}, {"type": "browser_toolset_20260801"}]
    assert anthropics_hinweise({"tools": werkzeuge}, **aufruf) == erwartet


@pytest.mark.parametrize("name", ["video_read", "video_metadata"])
@pytest.mark.parametrize("wer", ["client", "server"])
def test_a_video_is_read_by_the_application_or_the_provider(name, wer):
    eintrag = {"type": f"{name}_call", "call_id": "c", "execution": wer, "video_id": "a"}
    antwort = {"object": "response", "status": "completed", "output": [eintrag]}
    urteil = beurteile_zeile(zeile({"tools": [F, {"type": "video_read"}]}, antwort)).urteil
    erwartet = [(name, {"video_id": "a"})] if wer == "client" else []
    assert ([(a.name, a.arguments) for a in urteil.ist], urteil.hinweise) == (erwartet, ())


def test_each_namespace_has_its_own_schema():
    raeume = [
        {"type": "namespace", "name": n, "tools": [F | {"parameters": {"required": [n]}}]}
        for n in "ab"
    ]
    a, b = ({"namespace": n, "arguments": {n: 1}} for n in "ab")
    assert hinweise({"tools": raeume}, a, b) == []
    assert hinweise({"tools": raeume}, a | {"namespace": "b"}) == ["schema_verletzt"]
    assert hinweise({"tools": raeume}, a | {"namespace": "c"}) == ["unbekanntes_werkzeug"]
    assert list(werkzeuge_aus(raeume).funktionen) == ["f", "b.f"]


@pytest.mark.parametrize(
    ("schema", "gut", "schlecht"),
    [
        ({"type": "INTEGER", "format": "enum", "enum": ["101", "201"]}, 101, 102),
        ({"type": "INTEGER", "enum": ["1"], "nullable": True}, None, "1"),
        ({"type": "STRING", "enum": ["1"]}, "1", None),
        ({"anyOf": [{"type": "STRING"}], "nullable": True}, None, 1),
        ({"type": "ARRAY", "minItems": "1"}, [1], []),
    ],
)
def test_geminis_schemas(schema, gut, schlecht):
    anfrage = {"tools": [F | {"parameters": {"properties": {"x": schema}}}]}
    assert hinweise(anfrage, {"arguments": {"x": gut}}) == []
    assert hinweise(anfrage, {"arguments": {"x": schlecht}}) == ["schema_verletzt"]


def dokument(daten, **felder):
    return {"type": "document", "document": {"data": daten, **felder}}


def vom_werkzeug(*teile):
    return {"role": "tool", "tool_call_id": "c", "content": list(teile)}


@pytest.mark.parametrize(
    ("nachricht", "text"),
    [
        (vom_werkzeug(dokument("Error")), "Error"),
        (vom_werkzeug(dokument({"result": "Error"}), {"type": "text", "text": "x"}), "Error\nx"),
        (vom_werkzeug(dokument({"a": 1})), '{"a": 1}'),
        (
            vom_werkzeug({"type": "document", "document": 1}),
            '[{"type": "document", "document": 1}]',
        ),
        (vom_werkzeug({"type": "document", "source": {"type": "text", "data": "Error"}}), "Error"),
        ({"type": "function_result", "result": {"result": "Error"}}, "Error"),
        ({"type": "function_result", "result": {"result": 1, "a": 2}}, '{"result": 1, "a": 2}'),
    ],
)
def test_a_result_is_unwrapped(nachricht, text):
    assert [e.text for e in letzte_ergebnisse(anfragefelder({"messages": [nachricht]}))] == [text]


def test_a_wrapper_tells_histories_apart():
    a, b = ({"messages": [vom_werkzeug(dokument("x", id=kennung))]} for kennung in "ab")
    assert glied(a).anfrage.roh != glied(b).anfrage.roh


@pytest.mark.parametrize(
    ("text", "grenze"), [("64", 64), ("9" * 5000, None)], ids=["short", "long"]
)
def test_a_limit_as_text(text, grenze):
    assert lies_anfrage(zeile({"max_tokens": text}).anfrage, None).tokengrenze == grenze
