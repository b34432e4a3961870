"""Calls in formats that no dialect reads, and ordinary texts that only look like calls."""

import argparse
import asyncio.base_events
import doctest
import html.parser
import inspect
import json
import logging
import re
import subprocess
import xml.etree.ElementTree
from itertools import product

import pytest

from analyse import beurteile
from tests.saetze import BEISPIELE, aufruf, werkzeug

NAMEN = ["search", "run", "get", "open", "read", "format", "find", "close", "parse"]
WERKZEUGE = [werkzeug(name, q="string", n="integer") for name in NAMEN]


def urteil(text, **mehr):
    return beurteile(text, [], werkzeuge=WERKZEUGE, **mehr)


@pytest.mark.parametrize(
    "text",
    [
        '<tool_call><tool_call name="f" arguments={"a": 1}/></tool_call>',
        "<tool_call>\nname: fremd\narguments:\n  q: x\n</tool_call>",
        "<tool_call>\n- name: search\n</tool_call>",
        "<tool_call>\nfremd q=1\n</tool_call>",
        "<tool_call>\n<name>fremd</name>\n</tool_call>",
        '<tool_call>(search "x")</tool_call>',
        '<tool_call>\nfunction: fremd({"a": 1})\n</tool_call>',
        "<tool_call>```xml\n<a/>```</tool_call>",
        'Ich rufe <tool_call> <f name="search"/> </tool_call> auf.',
        '<function_calls>{"a": 1}</function_calls>',
        "<function=search>q=1</function>",
        "<|tool_call>search{q:1}<tool_call|>",
        "<ifm|tool_calls>kaputt</ifm|tool_calls>",
        '[TOOL_CALLS][ARGS]{"q": "x"}',
        '<|tool_calls|><|tool_call:begin|><|tool_call:args|>{"q": "x"}',
        '<|open|>tools<|sep|><|open|>call index="1"<|sep|><|close|>call<|sep|>',
        '<functionname="search"><paramname="q">x</param></function>',
        '<tool_call>{"name": "run"}</tool_call><tool_call><run/></tool_call>',
    ],
)
def test_a_payload_behind_a_known_marker_is_an_attempt(text):
    assert urteil(text).befund == "formatfehler"


@pytest.mark.parametrize(
    "text",
    [
        "<search>\n<q>Rom</q>\n</search>",
        "Ich schaue.\n<use_tool>\n<tool_name>search</tool_name>\n</use_tool>",
        'Gern. <call tool="search" q="Rom"/>',
        '<|fn|>search<|args|>{"q": "Rom"}',
        '<|call:search|>{"q": "Rom"}',
        '<|use|>search("Rom")<|done|>',
        "<x:call>search\nq: Rom</x:call>",
        '<begin>functions.search<sep>{"q": "Rom"}',
        '<execute>[{"id": 1, "fn": "search"}]</execute>',
        '[CALL]search{"q": "Rom"}[/CALL]',
        '✿FUNCTION✿: search\n✿ARGS✿: {"q": "Rom"}',
        '<think>Hm.</think>{"tool": "search", "input": {"q": "Rom"}}',
        '{"search": {"q": "Rom"}}',
        'search -> {"q": "Rom"}',
        '{"name": "search"}',
        '{"name": "search", "q": "Rom"}',
        '```json\n[{"command": "search", "n": 2}]\n```',
        '{"jsonrpc": "2.0", "method": "search", "id": 1, "params": {"q": "Rom"}}',
        '{"recipient_name": "functions.search", "parameters": {"q": "Rom"}}',
        '<execute>{"fn": "functions.search"}</execute>',
        *(
            f'{{"thought": "{"hm " * 80}", {rest}}}'
            for rest in (
                '"tool": "search", "args": {"q": "Rom"}',
                '"action": "search", "action_input": "Rom"',
                '"command": {"name": "search", "q": "Rom"}',
                '"tool_uses": [{"recipient_name": "functions.search", "parameters": {}}]',
                '"search": {"q": "Rom"}',
            )
        ),
    ],
)
def test_an_unknown_format_gets_a_hint(text):
    assert (urteil(text).befund, urteil(text).hinweise) == ("gelungen", ("unbekanntes_format",))
    assert not urteil(text.replace("search", "fremd")).hinweise


def test_the_start_of_a_known_format_is_no_unknown_one():
    assert not urteil("<|message_model|>search", finish_reason="length").hinweise


@pytest.mark.parametrize(
    "text",
    [
        "<tool_call>\nI search for nothing, sorry.\n</tool_call>",
        "<tool_call>\nNote: no tool fits.\n</tool_call>",
        "<tool_calls>Nein.</tool_calls>",
        "<tool_call>...</tool_call> umschließt Aufrufe.",
        "<tool_call> and </tool_call> are tags.",
        "<|tool_call|>Hallo Ute",
        "<TOOLCALL>[]</TOOLCALL>",
        "<|channel|>final<|message|>search",
        "<answer>run</answer>",
        '<think><call tool="search"/></think>Nein.',
        ' to=user<|message|>So: <atem:invoke name="search"></atem:invoke><|eot|>',
        '{"name": "search", "version": "1.0.0"}',
        '{"id": 1, "name": "search"}',
        '{"status": "open", "n": 3}',
        '{"command": "run", "args": ["-v"]}',
        '[{"name": "search"}, {"name": "Ute"}]',
        '{"buttons": [{"name": "close"}]}',
        '{"name": "search", "description": "?", "input_schema": {"type": "object"}}',
        f'{{"info": "{"x" * 200}", "action": "open", "get": {{"summary": "?"}}}}',
        pytest.param('{"tool": ' * 5000, id="deep"),
        "all\nDafür brauche ich nichts.",
        'fremd\n{"q": "Rom"}',
        ">>>fremd\n{'q': 'Rom'}",
    ],
)
def test_prose_stays_prose(text):
    assert (urteil(text).befund, urteil(text).hinweise) == ("gelungen", ())


AUSSCHNITTE = [
    "[NAME(q) for q in qs]",
    "[NAME(q=q) for q in qs if q]",
    "treffer = [NAME(q), NAME(r)]",
    "return [NAME(x)]",
    "cache[NAME(q)] = 1",
    "print([NAME(a) + 1, 2])",
    "[NAME(q).title for q in qs]",
    'const job = { name: "NAME", retries: 3 }',
    'const jobs = [\n  { name: "bauen" },\n  { name: "NAME", args: ["-v"] },\n]',
    'register({ name: "NAME", description: "?", parameters: { type: "object" } })',
    "job = {'name': 'NAME', 'retries': 3}",
    'job = {"name": "NAME", "laut": True}',
    '{"name": "NAME", "version": "1.0.0"}',
    '<input type="NAME" name="NAME"><button>NAME</button>',
    "usage: werkzeug <NAME> [--laut]",
    "def NAME(q):\n    return q",
]
SAETZE = [
    "[NAME(query)](https://example.org/NAME) explains it.",
    'See [NAME(q="x")](docs/NAME.md "Manual") and [NAME()](#NAME).',
    "See [NAME(query)][1] or [NAME(query) and more](a.md).",
    "Use the <NAME> element, or <b>NAME</b>.",
    'Write `const job = { name: "NAME", retries: 3 }` there.',
]
EINLEITUNGEN = ["So geht es:\n\n```python\n{}\n```", "Try this:\n```\n{}\n```\nThat is all."]


def gewoehnliche_texte():
    """Synthetic answers, this manual's paragraphs, and code from the standard library."""
    for name, ausschnitt, rahmen in product(NAMEN[:3], AUSSCHNITTE, EINLEITUNGEN):
        yield rahmen.format(ausschnitt.replace("NAME", name))
    for name, satz in product(NAMEN[:3], SAETZE):
        yield satz.replace("NAME", name)
    for seite in ("architektur", "leistung", "schranke", "protokoll", "simhaven"):
        yield from (BEISPIELE.parent / "docs" / f"{seite}.md").read_text().strip().split("\n\n")
    module = (argparse, asyncio.base_events, doctest, html.parser, json, logging, re, subprocess)
    for modul in (*module, xml.etree.ElementTree):
        for stueck in re.split(r"\n(?= *(?:def|class) )", inspect.getsource(modul)):
            yield EINLEITUNGEN[0].format(stueck)


def test_ordinary_texts_raise_no_alarm():
    texte = list(gewoehnliche_texte())
    assert len(texte) > 900
    urteile = {text: urteil(text) for text in texte}
    assert [text for text, u in urteile.items() if u.befund != "gelungen" or u.hinweise] == []


@pytest.mark.parametrize(
    "text",
    [
        "[search(q=x) for x in xs]",
        'Ich suche: [search("Rom")]',
        '{name: "search", arguments: {q: "Rom"}}',
        "So: {'name': 'search', 'arguments': {'q': 'Rom'}}",
        'So: {"name": "search" {"q": "Rom"}}',
        'aufruf = {"name": "search", "arguments": {"q": True}}',
    ],
)
def test_a_broken_call_is_not_taken_for_code(text):
    assert beurteile(text, [aufruf("search", q="Rom")], werkzeuge=WERKZEUGE).befund == (
        "formatfehler"
    )
