"""Files of cases and tools as people first type them."""

import re
import zipfile
from pathlib import Path

import pytest

from analyse.erwartung.falldatei import lies_faelle
from analyse.fehler import Eingabefehler, Eingabewarnung
from analyse.protokoll.werkzeuge import lies_werkzeuge
from tests.analyse.faelle.test_formate import gelesen
from tests.gespraeche import BUCHE, FERTIG, app
from tests.saetze import aufruf

FRAGEN = ["Buche.", "Hi, du"]
LISTEN = {
    "f.txt": "Buche.\r\n\r\n Hi, du",
    "f.csv": "Question\nBuche.\nHi, du\n",
    "f.yaml": "- Buche.  # first\n- >-\n  Hi, du\n",
    "klammern.yaml": "[Buche., 'Hi, du']",
    "huelle.yaml": "questions:\n  - Buche.\n  - frage: Hi, du\n",
    "f.json": '["Buche.", "Hi, du"]',
    "huelle.json": '{"cases": [\n  "Buche.",\n  {"input": "Hi, du"}\n]}\n',
    "json.txt": '{"frage": "Buche."}\n"Hi, du"\n',
}


@pytest.mark.parametrize("name", LISTEN)
def test_bare_questions_are_cases_and_can_get_expectations(name, analyse, datei):
    assert [fall.fragen for fall in gelesen(name, LISTEN[name])] == [[frage] for frage in FRAGEN]
    lauf = datei("p", [z for frage in (*FRAGEN, "Neu.") for z in app(frage, BUCHE, FERTIG)])
    ziel = name.replace(".txt", ".yaml")
    assert analyse("faelle", lauf, "--faelle", name, "-o", ziel, "--uebernimm", "*").code == 0
    assert [fall.ziel.soll_gesamt for fall in lies_faelle(ziel)] == [[BUCHE]] * 3


@pytest.mark.parametrize("text", ["# cases\n- question: Hi\n", "id,frage\na,Hi\n"])
def test_fields_in_a_txt_are_not_asked_as_questions(text):
    with pytest.raises(Eingabefehler, match=r"name it \.yaml or \.csv"):
        gelesen("f.txt", text)


@pytest.mark.parametrize(
    "form",
    [
        "- frage: a, f(x=1)\n  soll: %s  # why\n",
        "- frage: a, f(x=1)\n  soll:\n  - %s\n\n- frage: b\n  soll: []",
        '- {frage: "a, f(x=1)", soll: %s, id: a}',
        "- frage: a, f(x=1)\n  soll: [%s]",
    ],
)
@pytest.mark.parametrize(
    ("text", "argumente"),
    [
        (r'f(a={"$regex": "\d+"})', {"a": {"$regex": r"\d+"}}),
        ('f(a={"$beliebig": true})', {"a": {"$beliebig": True}}),
        ('f(a="it\'s: #1", b=[1, 2])', {"a": "it's: #1", "b": [1, 2]}),
        ('f(a="no #1")', {"a": "no #1"}),
        ('"f(a="1")"', {"a": "1"}),
    ],
)
def test_the_quoted_form_works_when_pasted(form, text, argumente, analyse):
    zeilen = (form % text).split("\n")
    Path("f.yaml").write_text("\n".join(zeilen))
    kopf, zeile = analyse("bericht", "p", "--faelle", "f.yaml").err.splitlines()
    zeilen[int(re.search(r"line (\d+)", kopf)[1]) - 1] = zeile
    fall = gelesen("f.yaml", "\n".join(zeilen))[0]
    assert (fall.fragen, fall.zuege[0].soll) == (["a, f(x=1)"], [aufruf("f", **argumente)])


def test_all_lines_that_need_quotes_are_named_at_once():
    with pytest.raises(Eingabefehler) as fehler:
        gelesen("f.yaml", '- frage: Eilig: bitte\n  soll: f(a={"$text": "x"})\n- "Dune" da?\n')
    assert str(fehler.value).splitlines()[1:] == [
        "- frage: 'Eilig: bitte'",
        "and line 2:",
        """  soll: 'f(a={"$text": "x"})'""",
        "and line 3:",
        """- '"Dune" da?'""",
    ]


@pytest.mark.parametrize(
    "zeile",
    [
        "- %s",
        "- frage: %s",
        "  worte: %s",
        "  worte:\n    $enthaelt: %s",
        "  worte:\n  - %s",
        "  soll:\n  - name: f\n    arguments:\n      title: %s",
    ],
)
def test_text_that_would_end_at_a_hash_needs_its_quotes(zeile):
    davor = "- frage: |\n    - Größe #8\n- 'No #9'\n- Ho  #greets\n- frage: Hi # greets\n"
    davor += "  stufe: a #b\n"
    with pytest.raises(Eingabefehler, match="needs quotes") as fehler:
        gelesen("f.yaml", davor + zeile % "It's order #7")
    geheilt = zeile % "'It''s order #7'"
    assert str(fehler.value).splitlines()[-1] == geheilt.splitlines()[-1]
    assert "order #7" in str(gelesen("f.yaml", davor + geheilt)[-1])


def test_a_cell_lists_forbidden_tools():
    (fall,) = gelesen("f.csv", "question;forbidden\nHi;erstatte, loesche_*")
    assert fall.ziel.verboten == ["erstatte", "loesche_*"]


def test_tools_in_yaml():
    schema = "{type: object, properties: {a: {type: [string, null], enum: [no, null]}}}"
    Path("w.yml").write_text(f"- name: f\n  parameters: {schema}\n- name: g\n  args: [a]\n")
    with pytest.warns(Eingabewarnung, match="line 3: g is offered without arguments"):
        werkzeuge = lies_werkzeuge("w.yml")
    assert werkzeuge.schema("f")["properties"] == {
        "a": {"type": ["string", "null"], "enum": ["no", None]}
    }
    Path("w.yml").write_text("- name: f\n- name: f\n")
    with pytest.raises(Eingabefehler, match=r"w\.yml, line 2: .*twice"):
        lies_werkzeuge("w.yml")


@pytest.mark.parametrize(
    ("name", "teil"),
    [
        ("t.xlsx", "xl/workbook.xml"),
        ("t.csv", "content.xml"),
        ("t.numbers", "Index/Document.iwa"),
        ("t.xls", None),
    ],
)
def test_a_spreadsheet_is_to_be_saved_as_csv(name, teil, analyse):
    Path(name).write_bytes(b"\xd0\xcf\x11\xe0" + bytes(60))
    if teil:
        with zipfile.ZipFile(name, "w") as archiv:
            archiv.writestr(teil, "")
    for option in ([], ["--faelle"], ["--werkzeuge"]):
        aus = analyse("bericht", *option, name, *["p"] * len(option))
        assert (aus.code, "save it as CSV" in aus.err) == (2, True)
