"""A coding agent's conversation: commands and patches as text, and long texts folded."""

import pytest

from analyse.auswertung.leseform import benannt, ergebnisform
from analyse.darstellung.faltung import gefaltet
from tests.analyse.darstellung.seite import TELEFON, ueberstand

PATCH = '*** Begin Patch\n-print("a")\n+print("<b>\x1b[31m")'


def lang(wort, zeilen=100):
    return "\n".join(f"{wort} {n}." for n in range(zeilen))


def schritt(name, argumente, ergebnis="ok", gescheitert=False):
    denken = {"type": "thinking", "thinking": lang("thought")}
    aufruf = {"type": "tool_use", "id": name, "name": name, "input": argumente}
    antwort = {"type": "tool_result", "tool_use_id": name, "content": ergebnis}
    return [
        {"role": "assistant", "content": [denken, aufruf]},
        {"role": "user", "content": [antwort | {"is_error": gescheitert}]},
    ]


@pytest.fixture
def lauf(datei):
    nachrichten = [
        {"role": "user", "content": "Mend it."},
        *schritt("read", {"path": "a.py"}, lang("read")),
        *schritt("patch", {"input": PATCH}, '{"output": "M a.py\\nM b.py", "code": 0}'),
        *schritt("write", {"content": lang("written"), "path": "b.py", "note": lang("note")}),
        *schritt("shell", {"command": ["sh", "-c", 'echo "a"']}, lang("error"), gescheitert=True),
        *schritt("wipe", {"list": lang("wiped")}),
        {"role": "assistant", "content": lang("said")},
    ]
    satz = {"id": "a", "system": lang("rule"), "messages": nachrichten, "verboten": "wipe"}
    return datei("lauf", [satz])


def test_zeige_folds_all_but_what_the_verdict_is_about(lauf, analyse):
    text = analyse("zeige", lauf, "a").out
    assert "Steps with a failed call: 3 (shell)." in text
    assert 'read {"path": "a.py"}\n' in text
    assert '  input:\n    *** Begin Patch\n    -print("a")\n    +print("<b>\\x1b[31m")\n' in text
    assert "output:\n  M a.py\n  M b.py\ncode: 0\n" in text
    assert "read 3.\n[... 92 lines left out; --alle shows all ...]\nread 96." in text
    assert all(teil in text for teil in ('path: "b.py"', "error 19.", "    wiped 50.", "said 50."))
    mitten = [f"{wort} 50." for wort in ("rule", "thought", "read", "written", "error")]
    assert not any(mitte in text for mitte in mitten)
    for optionen in (["--alle"], ["--format", "json"]):
        ganz = analyse("zeige", lauf, "a", *optionen).out
        assert all(mitte in ganz for mitte in mitten)


def test_the_page_opens_the_middle_in_place_and_leads_to_a_failed_call(lauf, oeffne):
    seite = oeffne("bericht", lauf, bei="fall=a")
    seite.set_viewport_size(TELEFON)
    text = seite.locator("dialog").inner_text()
    assert '-print("a")\n+print("<b>\\u001b[31m")' in text
    assert ("read 50." in text, "written 50." in text) == (False, False)
    assert all(teil in text for teil in ("wiped 50.\nwiped 51.", "M a.py\n  M b.py"))
    seite.click("summary:text-is('92 more lines')")
    ganz = seite.locator(".ergebnis").first.locator("pre").all_inner_texts()
    assert [zeile for teil in ganz for zeile in teil.splitlines()] == lang("read").splitlines()
    seite.click("a:text-is('step 3: shell')")
    assert 0 < seite.locator(".aufruf:focus:has(.gescheitert)").bounding_box()["y"] < 300
    assert ueberstand(seite) == [0, 0]


@pytest.mark.parametrize(
    ("argumente", "text"),
    [
        ({"a": "5", "b": [1, {}]}, 'f {"a": "5", "b": [1, {}]}'),
        ({"a": "\n", "b": ""}, 'f\n  a: "\\n"\n  b: ""'),
        ({"a": ["sh", 'x "y"']}, 'f\n  a:\n    - "sh"\n    -\n      x "y"'),
        ({"a": [1] * 50}, f"f\n  a: {[1] * 50}"),
        ({"a": [{"b": 1}] * 20}, "f\n  a:" + '\n    - {"b": 1}' * 20),
    ],
)
def test_json_stands_beside_a_name_and_text_below_it(argumente, text):
    assert benannt("f", argumente) == text


@pytest.mark.parametrize(
    ("roh", "text"),
    [
        ('[{"a":"M\\u00fcller","a":1.10,"b":1e999}]', '[{"a": "Müller", "a": 1.10, "b": 1e999}]'),
        (f'{{"a":{"9" * 5000},"b":{{"c":[-0]}}}}', f'a: {"9" * 5000}\nb: {{"c": [-0]}}'),
        ('"{\\"a\\":\\"\\\\u00fc\\"}"', '{"a": "ü"}'),
        *((text, text) for text in ('{\n "a":1\n}\n', '{"a": "\\u00fc', "[" * 9999, '"5"')),
    ],
    ids=range(7),
)
def test_a_result_in_json_is_decoded_and_says_the_same(roh, text):
    assert ergebnisform(roh) == text


def test_a_huge_line_is_folded_and_a_few_lines_are_not():
    assert "\n[... 9,200 characters left out" in gefaltet("x" * 10_000, 4)
    assert all(gefaltet(text, 4) == text for text in ("", "\n" * 99, "x" * 1000, lang("a", 12)))
