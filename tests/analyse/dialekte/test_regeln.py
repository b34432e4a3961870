"""The reading rules, one text each."""

import json

import pytest

from analyse import beurteile
from analyse.dialekte import leser, tabelle
from analyse.dialekte.form import Dialekt, Form, Fund
from analyse.dialekte.leser import lies_text
from tests.analyse.dialekte.schreibweisen import MINIMAX
from tests.saetze import DATEN, RICHTIG, WERKZEUGE, aufruf, hermes, werkzeug, zeilen_von

JSON = '{"name": "notiere", "arguments": {"status": "kunde"}}'


@pytest.mark.parametrize("name", ["dialekte", "weitere-dialekte", "antworten", "kursformat"])
def test_every_sample_gets_its_label_without_seeing_it(name, analyse, datei):
    proben = zeilen_von(DATEN / f"{name}.jsonl")
    blind = [
        {n: w for n, w in p.items() if n not in ("erwartet", "warum", "stufe")} for p in proben
    ]
    assert analyse("bewerte", datei("blind.jsonl", blind), "-o", "neu.jsonl").code == 0
    assert {z["fall"]: z["befund"] for z in zeilen_von("neu.jsonl")} == {
        p["fall"]: p["erwartet"] for p in proben
    }


@pytest.mark.parametrize(
    "text",
    [
        f"Ich rufe {JSON} auf: {hermes(RICHTIG)}",
        f"```xml\n{hermes(RICHTIG)}\n```",
        f"<tool_call>\n```json\n{JSON}\n```\n</tool_call>",
        f"Ohne <think> geht es auch. {hermes(RICHTIG)}",
        f"<think>a</think>{hermes(RICHTIG)}</think>",
        f'<tool_call>{{"name": "Entwurf, nein.</think>\n\n{hermes(RICHTIG)}',
        f"Ich notiere es (mit {JSON}) gleich.",
        ' to=functions.notiere json<|channel|>commentary<|message|>{"status": "kunde"}',
        f"<tool_call><function=suche><parameter=x>Entwurf\n</think>\n{hermes(RICHTIG)}",
        f'<tool_call>{{"name": kaputt</think>{hermes(RICHTIG)}',
        json.dumps({"function": {"name": "notiere", "arguments": '{"status": "kunde"}'}}),
        '<tool_call>notiere(status="kunde")</tool_call>',
        "`notiere(status='kunde',)`",
        f"notiere\n{JSON}",
        '<atem:invoke name="notiere.notiere"><atem:parameter name="status">kunde</atem:parameter>',
        ' to=self<|message|>Hm. to=notiere<|message|>{"status": "kunde"}',
        '<|open|>call index="1" tool="notiere"<|sep|><|open|>argument type="string" key="status"'
        "<|sep|>kunde<|close|>argument<|sep|>",
        f"<|tools_prefix|>[{JSON}]",
        '<｜DSML｜invoke name="notiere">{"status": "kunde"}</｜DSML｜invoke>',
        "<invoke name=notiere><parameter name='status'>kunde</parameter></invoke>",
        '<|channel|>analysis to=functions.notiere code<|message|>{"status": "kunde"}',
        'Action: notiere\nAction Input: {"status": "kunde"}'
        "\nObservation: ok\nAction: suche\nAction Input: {}",
    ],
)
def test_wrapped_calls_are_read(text):
    assert beurteile(text, [RICHTIG], werkzeuge=WERKZEUGE).befund == "gelungen"


@pytest.mark.parametrize(
    "text",
    [
        f"<tool_call>{JSON}{JSON}</tool_call>",
        f"<tool_call>{JSON}\n<tool_call>{JSON}</tool_call>",
        f"{JSON}}}",
        f"[{JSON}]]",
        f'{JSON}, "n": 3}}',
        f'{JSON}; {{"arguments": {{}}}}',
        f'{hermes(RICHTIG)}<tool_call>"name": "suche", "arguments": {{}}}}</tool_call>',
        '{"parameters": {"status": "kunde",}, "name": "notiere"}',
        '[notiere(status="kunde")], n=3)]',
        '<|channel|>commentary to=notiere<|message|>{"status": "kunde"} und<|call|>',
        f"[{JSON}, 5]",
        f"[{JSON},]",
        f'{JSON}; {{"name": "suche", "parameters": {{',
        JSON.replace('"', "'"),
        JSON.replace('"kunde"', "True"),
        JSON.replace('"kunde"', "1e999"),
        '<tool_call>{"name": "notiere", "arguments": [1]}</tool_call>',
        '[TOOL_CALLS]notiere[ARGS]{"status": "kunde"}}',
        '[TOOL_CALLS]notiere[ARGS]{"status": "kunde"}{"a": 1}',
        '[notiere("kunde")]',
        "[notiere(status=kunde)]",
        "[notiere(status='a' + 'b')]",
        "[notiere(status='a', status='b')]",
        "[notiere(status=__import__('os').getcwd())]",
        "notiere(status='kunde'))",
        "[math.pow(2, 5)]",
        "<|tool_call_begin|>call_7<|tool_call_argument_begin|>{}<|tool_call_end|>",
        '<|tool_call>call:notiere{a:1 status:<|"|>x<|"|>}<tool_call|>',
        "<tool_call>notiere<arg_key>status</arg_key></tool_call>",
        "<function=notiere><parameter=status>kunde</parameter></tool_call>",
        "Action: notiere\nAction Input: kunde",
    ],
)
def test_nothing_is_repaired(text):
    urteil = beurteile(text, [RICHTIG], werkzeuge=WERKZEUGE)
    assert urteil.befund == "formatfehler"
    assert urteil.bruch.grund
    assert 0 < urteil.bruch.stelle <= len(text)


@pytest.mark.parametrize(
    "text",
    [
        "[]",
        '{"tool_calls": []}',
        '{"name": "notiere"}',
        'Etwa {"name": "fremd", "arguments": {}}, aber das gibt es nicht.',
        '{"name": "notiere", "description": "", "parameters": {"properties": {}}}',
        f'{{"beispiel": {JSON}}}',
        "notiere(status) braucht einen Wert.",
        "Mistral schreibt [TOOL_CALLS] vor den Aufruf, Kimi <|tool_call_begin|> und so weiter.",
        "Das <tool_call>-Element und <function=notiere> nutze ich nicht.</tool_call>",
        "Action: Ich frage nach.",
        "Action: None\nAction Input: None",
        'Action: ```json\n[{"tool_name": "directly-answer", "parameters": {}}]\n```',
        "<|python_tag|>import math\nprint(math.pi)",
        "<|START_RESPONSE|>Nein.<|END_RESPONSE|>",
    ],
)
def test_words_are_no_attempt(text):
    assert beurteile(text, [], werkzeuge=WERKZEUGE).befund == "gelungen"


@pytest.mark.parametrize(
    "text",
    [
        " \n",
        "<think>hm</think>",
        "hm</think>\n<|im_end|>",
        "<think>hm",
        "<|tool_call>",
        "<|channel|>analysis<|message|>hm<|end|><|start|>assistant<|channel|>final<|message|><|return|>",
    ],
)
def test_reasoning_and_special_tokens_are_no_words(text):
    assert beurteile(text, []).befund == "keine_antwort"


@pytest.mark.parametrize(
    ("schema", "roh", "wert"),
    [
        ({"type": "string"}, " 007 ", " 007 "),
        ({"type": "integer"}, " 7 ", 7),
        ({"type": "integer"}, "007", "007"),
        ({"type": "boolean"}, "True", True),
        ({"type": "array"}, "['a', None]", ["a", None]),
        ({"type": ["string", "null"]}, "None", None),
        ({"type": ["string", "null"]}, "12", "12"),
        ({"anyOf": [{"type": "integer"}, {"type": "null"}]}, "12", 12),
        ({"enum": ["1", "2"]}, "1", "1"),
        ({"$ref": "#/properties/anderes"}, "12", "12"),
        ({}, "[1]", [1]),
        ({}, "True", "True"),
    ],
)
@pytest.mark.filterwarnings("ignore:.*violates the schema")
def test_the_schema_types_a_bare_value(schema, roh, wert):
    angebot = werkzeug("f", anderes="string")
    angebot["function"]["parameters"]["properties"]["x"] = schema
    text = f"<tool_call>f<arg_key>x</arg_key><arg_value>{roh}</arg_value></tool_call>"
    assert beurteile(text, [aufruf("f", x=wert)], werkzeuge=[angebot]).befund == "gelungen"


# The value of `a` lacks its closing tag; `{}` is the next parameter's name.
OFFENE_WERTE = [
    "<function=f>\n<parameter=a>\n1\n<parameter={}>\n2\n</parameter>\n</function>",
    "<function=f><parameter=a>1</parameter>,<parameter={}>2</parameter></function>",
    "<tool_call>f<arg_key>a</arg_key><arg_value>1<arg_key>{}</arg_key><arg_value>2</arg_value>",
    '<invoke name="f"><parameter name="a">1<parameter name="{}">2</parameter></invoke>',
    '<function name="f"><param name="a">1<param name="{}">2</param></function>',
    '<｜DSML｜invoke name="f"><｜DSML｜parameter name="a" string="true">1\n'
    '<｜DSML｜parameter name="{}" string="true">2</｜DSML｜parameter></｜DSML｜invoke>',
    '<|open|>call tool="f"<|sep|><|open|>argument key="a" type="string"<|sep|>1'
    '<|open|>argument key="{}" type="string"<|sep|>2<|close|>argument<|sep|>',
    ' to=f<|channel|>analysis <|constrain|>xml<|message|><rfl:parameter name="a">\n1\n'
    '<rfl:parameter name="{}">\n2\n</rfl:parameter><|call|>',
    f'{MINIMAX}<invoke name="f">{MINIMAX}<a>1{MINIMAX}<{{}}>2{MINIMAX}</b>{MINIMAX}</invoke>',
]


@pytest.mark.parametrize("text", OFFENE_WERTE)
@pytest.mark.parametrize("naechster", ["b", "erfunden"])
@pytest.mark.parametrize("werkzeuge", [None, [werkzeug("f", a="string", b="string")]])
def test_a_value_that_runs_into_the_next_is_unreadable(text, naechster, werkzeuge):
    urteil = beurteile(text.format(naechster), [aufruf("f", a="1", b="2")], werkzeuge=werkzeuge)
    assert urteil.befund == "formatfehler"


@pytest.mark.parametrize(
    ("wert", "befund"),
    [
        ("Nimm <parameter=x> dafür.", "gelungen"),
        ("Nimm `<parameter=a>` dafür.", "gelungen"),
        ("So:\n<parameter=b>2</parameter> und fertig.", "gelungen"),
        ("1 <parameter=b>2", "formatfehler"),
    ],
)
def test_a_value_may_speak_of_tags_but_not_open_a_missing_one(wert, befund):
    text = f"<function=f><parameter=a>{wert}</parameter></function>"
    angebot = [werkzeug("f", a="string", b="string")]
    assert beurteile(text, [aufruf("f", a=wert)], werkzeuge=angebot).befund == befund


@pytest.mark.parametrize(
    ("text", "argumente"),
    [
        ('<｜DSML｜invoke name="f"/>', {}),
        (
            '<function name="f"><param name="a"><![CDATA[</param></function>]]></param>',
            {"a": "</param></function>"},
        ),
        (
            '<|open|>call tool="f"<|sep|><|open|>argument key="a&amp;&quot;" type="string"<|sep|>'
            "&amp;<|close|>argument<|sep|>",
            {'a&"': "&amp;"},
        ),
        (
            "<ifm|tool_call>f<ifm|arg_key>a</ifm|arg_key><ifm|arg_type>string</ifm|arg_type>"
            "<ifm|arg_value>7</ifm|arg_value>",
            {"a": "7"},
        ),
        (
            '§<invoke name="f">§<a>§<item>7§</item>§<item><b>x</b>§</item>§</a>§<c>§<d>§</d>§</c>',
            {"a": [7, "<b>x</b>"], "c": {"d": ""}},
        ),
    ],
)
def test_values_without_a_schema(text, argumente):
    (gelesen,) = lies_text(text.replace("§", MINIMAX)).aufrufe
    assert (gelesen.name, gelesen.arguments) == ("f", argumente)


def test_nested_elements_follow_references_and_have_a_limit():
    knoten = {"properties": {"plz": {"type": "string"}, "mehr": {"$ref": "#/$defs/Liste"}}}
    liste = {"anyOf": [{"type": "array", "items": {"$ref": "#"}}, {"type": "null"}]}
    angebot = [{"name": "f", "parameters": knoten | {"$defs": {"Liste": liste}}}]
    text = '§<invoke name="f">§<mehr>§<item>§<plz>1067§</plz>§<mehr>§</mehr>§</item>§</mehr>'
    soll = [aufruf("f", mehr=[{"plz": "1067", "mehr": []}])]
    assert beurteile(text.replace("§", MINIMAX), soll, werkzeuge=angebot).befund == "gelungen"
    tief = ('§<invoke name="f">' + "§<a>" * 5000).replace("§", MINIMAX)
    assert lies_text(tief).bruch
    assert "nested deeper" in lies_text(f"{tief}{MINIMAX}</invoke>").grenze


def test_python_literals():
    text = r"[f(a=(1, 2), b=(3), c='\x41\u00e4\n\d', d=r'\n', e=1_000, g=-.5, h={1: ()}, "
    text += "i='''a'b''')]"
    erwartet = {
        "a": [1, 2],
        "b": 3,
        "c": "Aä\n\\d",
        "d": "\\n",
        "e": 1000,
        "g": -0.5,
        "h": {"1": []},
        "i": "a'b",
    }
    assert lies_text(text).aufrufe[0].arguments == erwartet


def test_a_forced_dialect_reads_no_other():
    assert (
        beurteile("[notiere(status='kunde')]", [RICHTIG], dialekt="hermes").befund == "aufruf_fehlt"
    )


@pytest.mark.parametrize("laenge", [1000, 1010, 1020, 5000, 70_000])
def test_long_values_cross_the_scanners_windows(laenge):
    for versatz in range(12):
        lang = aufruf(text="x" * (laenge - versatz), zahl=1.5e10, wahr=False, u="ä😀")
        assert beurteile(hermes(lang), [lang]).befund == "gelungen"


def test_a_group_in_one_pattern_shifts_no_other(monkeypatch):
    erste = {"probe": Dialekt((Form("<(pro)(be)>", lambda text, start, ende: Fund([], ende)),))}
    monkeypatch.setattr(tabelle, "DIALEKTE", erste | tabelle.DIALEKTE)
    monkeypatch.setattr(leser, "tabelle", tabelle.tabelle.__wrapped__)
    lesung = lies_text('<probe> <function=f>{"a": 1}</function>')
    assert (lesung.dialekt, [a.name for a in lesung.aufrufe]) == ("function_tag", ["f"])
