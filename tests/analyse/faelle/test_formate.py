"""Cases as YAML and CSV, and `soll` as call text."""

import gzip
import random
from functools import reduce
from pathlib import Path

import pytest
import yaml

import analyse
from analyse.erwartung.fallbestand import Fallbestand, lies_bestand
from analyse.erwartung.falldatei import faelle_aus_saetzen, lies_faelle
from analyse.erwartung.fallformate.format import Bearbeitung, Feldaenderung
from analyse.fehler import Eingabefehler
from analyse.protokoll.satz import Satz
from tests.saetze import aufruf

pytestmark = pytest.mark.filterwarnings("ignore:.*Windows-1252")
LIES = aufruf("lies", nr="7")
pytestmark = pytest.mark.filterwarnings("ignore:.*these fields are unused")
SUCHE = aufruf("suche", **{"$beliebig": True})
HEIKLE = [
    *("no", "Yes", "007", "12:30", "2027-03-04", "1e3", "1e-3", "0x1F", "1_000", "~", "null", "y"),
    *(
        "=1+1",
        "+49 30",
        "-x",
        "@a",
        " =a",
        "'=a",
        "'",
        "\tx",
        "a\r\nb",
        "a\rb",
        "a\n",
        "\n a",
        "1.10",
    ),
    *('["a"]', "[]", "[1]", "a: b # c", "a;b,c", '"', "\\", "ü😀", "\u2028", "\x85", "\x00", "<<"),
    *("*a", "&a", "!a", "%", "{a}", "f(x=1)", " a ", "\ufeffa", "true", "\x1b[31m", "a\n\n b"),
]


def gelesen(name, text, kodierung="utf-8"):
    Path(name).write_bytes(text.encode(kodierung))
    return lies_faelle(name)


def soll_von(name, text):
    return gelesen(name, text)[0].zuege[0].soll


@pytest.mark.parametrize(
    ("text", "soll"),
    [
        ('lies(nr="7")', [LIES]),
        ("lies(nr='7'); suche()", [LIES, aufruf("suche")]),
        ("\"[lies(nr='7'), suche()]\"", [LIES, aufruf("suche")]),
        ('|\n    lies(nr="7")\n    suche()', [LIES, aufruf("suche")]),
        ('\n    - lies(nr="7")\n    - suche()', [LIES, aufruf("suche")]),
        (
            "send-mail(from=None, to=[1, true])",
            [aufruf("send-mail", to=[1, True], **{"from": None})],
        ),
        ('\n    $eins_von:\n      - lies(nr="7")\n      - []', {"$eins_von": [LIES, []]}),
        ("""'lies(nr={"$regex": "7"})'""", [aufruf("lies", nr={"$regex": "7"})]),
        ("[{name: lies, arguments: {nr: f(x=1)}}]", [aufruf("lies", nr="f(x=1)")]),
        ("[lies(nr='7'), suche()]", [LIES, aufruf("suche")]),
        ("suche, lies (nr='7'); suche", [SUCHE, LIES, SUCHE]),
        ("'[suche, suche]'", [SUCHE, SUCHE]),
        ("[lies, {nr: '7'}]", ["lies", {"nr": "7"}]),
    ],
)
def test_call_text_stands_wherever_a_call_may(text, soll):
    assert soll_von("f.yaml", f"- id: a\n  soll: {text}\n") == soll


@pytest.mark.parametrize(
    ("text", "grund"),
    [
        ("lies(7)", "expected a keyword argument"),
        ("lies(nr=A7)", "straight quotes"),
        ("lies(nr=“7”)", "straight quotes"),
        ("lies(nr=007)", "not a valid number"),
        ("lies(nr=1) und dann", "expected another call"),
        ("lies(nr=1", "at its end"),
        ("lies, none", r"write \[\] to expect no call"),
        ("Hello, how are you?", "its text as `worte`"),
        ("none", r"write \[\] to expect no call"),
        ("lies(nr=__import__('os'))", "expected a literal"),
    ],
)
def test_bad_call_text_names_line_and_cause(text, grund):
    with pytest.raises(Eingabefehler, match=f"f.yaml, line 2: `soll_gesamt`.*{grund}"):
        gelesen("f.yaml", f"\n- id: a\n  soll_gesamt: {text}\n")


def test_the_api_takes_call_text():
    assert analyse.beurteile('[lies(nr="7")]', 'lies(nr="7")').gelungen
    assert not analyse.beurteile("[lies(nr=7)]", 'lies(nr="7")').gelungen


def test_yaml_keeps_text_as_text():
    texte = ["no", "ON", "007", "12:30", "2027-03-04", "0x1F", "1_000", "12e3", "+49", ".inf"]
    werte = ", ".join([*texte, "7", "-1.5", "1e-3", "true", "null", "!!str 7"])
    text = f"- id: 1.10\n  frage: 42\n  soll: [{{name: f, arguments: {{w: [{werte}], 1: no}}}}]"
    (fall,) = gelesen("f.yaml", text)
    assert (fall.id, fall.zuege[0].frage) == ("1.10", "42")
    erwartet = {"w": [*texte, 7, -1.5, 0.001, True, None, "7"], "1": "no"}
    assert repr(fall.zuege[0].soll[0]["arguments"]) == repr(erwartet)


@pytest.mark.parametrize(
    "text",
    [
        "- {id: &n 1.10, soll: [{name: f, arguments: {w: *n}}]}",
        "- {notiz: {&n 1.10: x}, id: *n, soll: [{name: f, arguments: {w: *n}}]}",
        "- {<<: {id: 1.10}, soll: f(w=1.1)}",
    ],
)
def test_an_aliased_or_merged_value_is_text_only_where_text_belongs(text):
    (fall,) = gelesen("f.yaml", text)
    assert (fall.id, fall.zuege[0].soll) == ("1.10", [aufruf("f", w=1.1)])


def test_a_value_too_deep_to_quote_is_refused():
    tief = reduce(lambda innen, _: [innen], range(1_000_000), [])
    with pytest.raises(Eingabefehler, match=r"f, line 3: .*nested deeper"):
        faelle_aus_saetzen("f", [Satz(3, {"id": tief})])


def _bombe(form):
    stufen = (f"- &a{n + 1} " + form.format(", ".join([f"*a{n}"] * 9)) for n in range(30))
    return "\n".join(["- &a0 {id: a}", *stufen])


@pytest.mark.parametrize(
    ("text", "meldung"),
    [
        ("- id: a\n  soll: []\n  soll: []", "line 3: .*soll is given twice"),
        ("- id: a\n  frage: Hi: there", "line 2: not valid YAML"),
        ('- id: a\n  frage: "Hi\n- id: b', "on line 2"),
        ("- id: a\n\tfrage: x", "line 2: not valid YAML"),
        ("- id: a\n  frage: \x07", "line 2: not valid YAML"),
        ("- id: !!python/object/apply:os.getcwd []", "line 1: .*is not read"),
        ("- {id: a, x: !!int z}", "line 1: .*does not fit"),
        ("- &a {id: a, x: *a}", "aliases expand"),
        (_bombe("[{}]"), "aliases expand"),
        (_bombe("{{<<: [{}]}}"), "aliases expand"),
        ("[" * 500, "nested deeper"),
        ("name: x\ncases:\n  - frage: a", "not under `cases`"),
        ("Hi.\nHo.", "line 1: not a list of cases"),
        ("- Translate: hi", "a bare question with a colon needs quotes"),
        ("- id: a\n   frage: x", "line 2: .*check its indentation"),
        ("- id: a\n  soll: f(a: 1)", "line 2: .*name each argument"),
        ("# nothing", "is empty"),
    ],
    ids=lambda wert: wert[:30],
)
def test_bad_yaml_is_refused(text, meldung):
    with pytest.raises(Eingabefehler, match=f"f.yaml.*{meldung}"):
        gelesen("f.yaml", text)


SAUBER = 'id,frage,soll\na,"Grüße, Welt","lies(nr=""7"")"\nb,Hallo,[]\nc,Und?,\n'


@pytest.mark.parametrize(
    ("text", "kodierung"),
    [
        (SAUBER, "utf-8-sig"),
        (
            'ID;Frage;Soll;\r\n;;;\r\na;Grüße, Welt;lies(nr="7");\r\nb;Hallo;[]\r\nc;Und?;;',
            "cp1252",
        ),
        ('Id\tFRAGE\tsoll\na\tGrüße, Welt\tlies(nr="7")\n\nb\tHallo\t[]\nc\tUnd?\n', "utf-16"),
        (
            "sep=,\nOur cases,,\n\n" + SAUBER.replace(",[]", ", []").replace(",soll", ", soll"),
            "utf-8",
        ),
        (SAUBER.replace("\n", "\r"), "utf-8"),
    ],
)
def test_a_spreadsheets_csv_reads_as_a_clean_one(text, kodierung):
    faelle = gelesen("f.csv", text, kodierung)
    assert [(f.id, f.zuege[0].frage, f.zuege[0].soll) for f in faelle] == [
        ("a", "Grüße, Welt", [LIES]),
        ("b", "Hallo", []),
        ("c", "Und?", None),
    ]
    Path("F.CSV.gz").write_bytes(gzip.compress(text.encode(kodierung)))
    assert lies_faelle("F.CSV.gz") == faelle


@pytest.mark.parametrize(
    ("text", "meldung"),
    [
        ("id,frage,soll\na,Grüße, Welt,[]", "line 2: more cells than columns"),
        ('id,frage\na,"x\ny"\nb,"offen\nc,z', "line 4: not valid CSV"),
        ("name,text\na,b", "line 1: no row names the columns"),
        ("id,soll,Soll\na,[],[]", "line 1: the column soll is given twice"),
        ("id,stufe\n,b", "line 2: not a case"),
    ],
)
def test_bad_csv_is_refused(text, meldung):
    with pytest.raises(Eingabefehler, match=f"f.csv, {meldung}"):
        gelesen("f.csv", text)


@pytest.mark.parametrize("name", ["f.yaml", "f.csv", "f.tsv", "f.jsonl", "f.json", "f.yml.gz"])
def test_what_is_written_reads_back_equal(name):
    zufall = random.Random(1)
    texte = HEIKLE + ["".join(zufall.choices(HEIKLE, k=3)) for _ in range(150)]
    faelle = [
        {
            "id": f"{n:03}",
            "frage": text if text.strip() else "x",
            "soll_gesamt": [aufruf("f", a=text, b={text: [text, 1e-7, 1e22, 2**70, None]})],
        }
        for n, text in enumerate(texte)
    ]
    Fallbestand().schreibe(Path(name), Bearbeitung([], faelle[:100]))
    aenderungen = [Feldaenderung(n, "soll_gesamt", faelle[-n]["soll_gesamt"]) for n in range(1, 99)]
    lies_bestand(name).schreibe(Path(name), Bearbeitung(aenderungen, faelle[100:]))
    for aenderung in aenderungen:
        faelle[aenderung.satz]["soll_gesamt"] = aenderung.wert
    zurueck = [
        {"id": f.id, "frage": f.fragen[0], "soll_gesamt": f.ziel.soll_gesamt}
        for f in lies_faelle(name)
    ]
    assert zurueck == faelle
    if name == "f.yaml":
        assert yaml.safe_load(Path(name).read_bytes()) == faelle


def test_no_written_cell_is_a_formula_or_a_number():
    faelle = [{"id": "007", "frage": "=1+1", "soll_gesamt": []}, {"id": "7", "frage": "1.10 Ü"}]
    Fallbestand().schreibe(Path("f.csv"), Bearbeitung([], faelle))
    erwartet = """\ufeffid,frage,soll_gesamt\n"'007","'=1+1","[]"\n"7","1.10 Ü",""\n"""
    assert Path("f.csv").read_text() == erwartet


def bearbeitet(name, text, *saetze, kodierung="utf-8"):
    Path(name).write_bytes(text.encode(kodierung))
    aenderungen = [Feldaenderung(n, "soll_gesamt", [aufruf("neu", ä=1)]) for n in saetze]
    lies_bestand(name).schreibe(Path(name), Bearbeitung(aenderungen, [{"id": "z"}]))
    return Path(name).read_bytes().decode(kodierung)


def test_a_yaml_edit_keeps_comments_and_layout():
    text = """\
# Kopf 😀
  -   id: a   # Grüße
      Soll_Gesamt:   # eins
      # zwei
      - name: alt  # drei
        arguments: {x: "# no"}  # vier

      # fünf
      verboten: &v [x]
  - {id: b, soll_gesamt: [], verboten: *v}
  - id: c
    verboten: *v  # sechs
  - id: d
    soll_gesamt: |
      alt()
# Ende"""
    erwartet = """\
# Kopf 😀
  -   id: a   # Grüße
      # eins
      # zwei
      # drei
      Soll_Gesamt:
        - name: neu
          arguments:
            ä: 1  # vier

      # fünf
      verboten: &v [x]
  - {id: b, soll_gesamt: [{name: neu, arguments: {ä: 1}}], verboten: *v}
  - id: c
    verboten: *v  # sechs
    soll_gesamt:
      - name: neu
        arguments:
          ä: 1
  - id: d
    soll_gesamt:
      - name: neu
        arguments:
          ä: 1
# Ende

  - id: z
"""
    windows = text.replace("\n", "\r\n")
    assert bearbeitet("f.yaml", windows, 0, 1, 2, 3) == erwartet.replace("\n", "\r\n")


@pytest.mark.parametrize(
    "text", ["[{id: a}]", "id: a", "- id: a\n...", "---", "# c", "# c\r - id: a", "&l\n - id: a"]
)
def test_a_case_can_be_added_to_any_yaml(text):
    assert bearbeitet("f.yaml", text).startswith(text)
    assert lies_faelle("f.yaml")[-1].id == "z"


def test_a_key_without_a_colon_survives_an_edit():
    bearbeitet("f.yaml", "- {id: a, frage: Hello, world}\n- {id: b, soll_gesamt}\n", 0, 1)
    *faelle, _ = lies_faelle("f.yaml")
    assert [fall.ziel.soll_gesamt for fall in faelle] == [[aufruf("neu", ä=1)]] * 2


@pytest.mark.parametrize(
    ("name", "fall"),
    [
        ("f.csv", {"id": "a\udc80"}),
        ("f.csv", {"id": "a\r\nb"}),
        ("f.yaml", {"id": "a", "notiz": reduce(lambda innen, _: [innen], range(500), [])}),
    ],
)
def test_what_a_format_cannot_hold_is_not_written(name, fall):
    with pytest.raises(Eingabefehler, match="nothing was written"):
        Fallbestand().schreibe(Path(name), Bearbeitung([], [fall]))
    assert not Path(name).exists()


def test_an_edit_that_would_change_another_case_is_refused():
    text = "- id: a\n  soll_gesamt: &s []\n- id: b\n  soll_gesamt: *s\n"
    with pytest.raises(Eingabefehler, match="nothing was written"):
        bearbeitet("f.yaml", text, 0)
    assert Path("f.yaml").read_text() == text
    assert "&s []" in bearbeitet("f.yaml", text, 1)


def test_a_csv_edit_keeps_the_other_rows_the_columns_and_the_encoding():
    text = "Titel\r\nID;Notiz;verboten\r\na;Grüße;x\r\n;;\r\nb;Maß;y\r\n"
    erwartet = (
        'Titel\r\nID;Notiz;verboten;soll_gesamt\r\na;Grüße;x\r\n;;\r\n"b";"Maß";"y";"neu(ä=1)"\r\n'
        '"z";"";"";""\r\n'
    )
    assert bearbeitet("f.csv", text, 1, kodierung="cp1252") == erwartet


def test_a_json_edit_rewrites_only_its_case():
    text = '{"id":"a",  "x": 1.0}\n\n{"id":"b","notiz":"n"}'
    neu = '{"id": "b", "notiz": "n", "soll_gesamt": [{"name": "neu", "arguments": {"ä": 1}}]}'
    assert bearbeitet("f.jsonl", text, 1) == f'{{"id":"a",  "x": 1.0}}\n\n{neu}\n{{"id": "z"}}\n'


def test_an_empty_list_and_a_blocks_comment_survive_an_edit():
    assert yaml.safe_load(bearbeitet("f.yaml", "# c\n[]\n")) == [{"id": "z"}]
    assert "# oben\n" in bearbeitet("f.yaml", "- id: a\n  soll_gesamt: | # oben\n    f()\n", 0)


def test_a_header_may_have_a_blank_for_the_underscore():
    assert gelesen("f.csv", "ID,Soll Gesamt\na,[]")[0].ziel.soll_gesamt == []


@pytest.mark.parametrize(
    ("name", "text", "zeile", "schluessel"),
    [
        ("f.jsonl", '{"id": "b"}\n\n{"id": "a", "soll": [], "soll": "f()"}\n', 3, "soll"),
        (
            "f.json",
            '[\n{"id": "b"},\n{"id": "a",\n"soll": [{"name": "g", "name": "f"}]}\n]',
            3,
            "name",
        ),
        ("f.json", '{"cases": [\n{"id": "b"},\n{"id": "a", "id": "c"}]}', 3, "id"),
    ],
)
def test_a_key_twice_in_json_is_refused(name, text, zeile, schluessel):
    with pytest.raises(Eingabefehler, match=f'{name}, line {zeile}: the key "{schluessel}" is'):
        gelesen(name, text)
