"""Would more tokens have helped?"""

import json
import random

import polars as pl
import pytest

from analyse import beurteile, lies_lauf
from analyse.dialekte.familien import DIALEKTE
from tests.analyse.dialekte.anfaenge import urteile_je_anfang
from tests.analyse.dialekte.schreibweisen import SCHREIBWEISEN, zufaellige_aufrufe
from tests.drahtformate import Skizze, chat
from tests.saetze import BEISPIELE, RICHTIG, WERKZEUGE, aufruf, hermes, satz, werkzeug

JE_SCHREIBWEISE = pytest.mark.parametrize(("dialekt", "schreibe"), SCHREIBWEISEN)
LANG = "und dann noch ein langer Text"


def geschnitten(text, soll, dialekt=None, **mehr):
    erzwungen = dialekt if dialekt and not DIALEKTE[dialekt].formen else None
    mehr = {"werkzeuge": WERKZEUGE} | mehr
    return beurteile(text, soll, finish_reason="length", dialekt=erzwungen, **mehr)


def schon_falsch(text, soll, *weitere, **mehr):
    urteil = geschnitten(text, soll, *weitere, **mehr)
    assert urteil.befund == "abgeschnitten", text
    return "schon_falsch" in urteil.hinweise


def test_the_examples_hint_agrees_with_the_higher_limit():
    alt, neu = (lies_lauf(BEISPIELE / f"{name}.jsonl") for name in ("alt", "neu"))
    paare = alt.filter(befund="abgeschnitten").join(neu, on=["fall", "runde", "zug"])
    gruppen = paare.group_by(pl.col("hinweise").list.contains("schon_falsch"))
    assert sorted(gruppen.agg(pl.len(), pl.sum("gelungen_right")).rows()) == [
        (False, 32, 26),
        (True, 16, 0),
    ]


@JE_SCHREIBWEISE
def test_a_draft_in_reasoning_that_the_prompt_opened_is_not_wrong_already(dialekt, schreibe):
    entwurf = schreibe([aufruf("suche"), aufruf(status="neu", text=LANG)])
    skizze = entwurf.replace('"neu"', "...")
    for text in (entwurf, skizze):
        urteil = geschnitten("Etwa so:\n" + text.rpartition("langer")[0], [RICHTIG], dialekt)
        assert (urteil.befund, urteil.hinweise) == ("abgeschnitten", ())


@pytest.mark.parametrize(
    ("text", "soll"),
    [
        (
            f"Etwa {hermes(aufruf('suche'))} Nein.\n</think>{hermes(RICHTIG, RICHTIG)}",
            [RICHTIG] * 2,
        ),
        (f"Nicht [suche()], sondern {hermes(RICHTIG, RICHTIG)}", [RICHTIG] * 2),
        ("notiere(status, text) speichert eine Notiz.", []),
        ('`notiere(status="neu")` würde das speichern.', []),
        (json.dumps(WERKZEUGE[0]["function"]), []),
        ('[{"name": "notiere"}, {"name": "suche"}]', []),
        (json.dumps(RICHTIG) + '\n{"sicher": true}', [RICHTIG]),
        (
            "<function=notiere><parameter=text>a</parameter><p>b</parameter></function>",
            [aufruf(text="a</parameter><p>b")],
        ),
    ],
)
@pytest.mark.filterwarnings("ignore:.*violates the schema")
def test_a_right_answer_that_begins_like_a_wrong_one_is_never_wrong_already(text, soll):
    urteile = urteile_je_anfang(text, soll, werkzeuge=WERKZEUGE)
    assert beurteile(text, soll, werkzeuge=WERKZEUGE).gelungen
    assert not [urteil for urteil in urteile if "schon_falsch" in urteil.hinweise]


def test_a_cut_key_may_be_of_any_length_but_not_be_followed_by_more():
    schluessel = "k" * 5_000
    anfang = f"<|tool_call>call:notiere{{text:{{{schluessel}"
    soll = [aufruf(text={schluessel: 1})]
    assert not schon_falsch(anfang, soll, werkzeuge=None)
    assert not schon_falsch(f"{anfang}:tru \n", soll, werkzeuge=None)
    assert schon_falsch(f"{anfang}:tru x", soll, werkzeuge=None)


def test_once_the_reasoning_has_closed_a_marked_call_is_the_answer():
    assert schon_falsch(f"Hm.</think>Gern.\n{ANFANG}", [RICHTIG])
    assert schon_falsch(f"<think></think>Gern.\n{ANFANG}", [RICHTIG])


def test_no_prefix_of_native_arguments_is_wrong_already():
    zufall = random.Random(6)
    for _ in range(60):
        aufrufe, _ = zufaellige_aufrufe(zufall)
        *davor, (name, text) = [(a["name"], json.dumps(a["arguments"], indent=1)) for a in aufrufe]
        for bis in range(len(text)):
            koerper = chat(Skizze(aufrufe=(*davor, (name, text[:bis])), am_limit=True))
            assert "schon_falsch" not in beurteile(json.loads(koerper), aufrufe).hinweise


@JE_SCHREIBWEISE
def test_a_fault_before_the_cut_shows_in_every_dialect(dialekt, schreibe):
    def bis_in_den_text(*aufrufe):
        return "<think></think>" + schreibe(list(aufrufe)).rpartition("langer")[0]

    richtig = aufruf(status="kunde", text=LANG)
    text = bis_in_den_text(richtig)
    assert not schon_falsch(text, [richtig], dialekt)
    assert not schon_falsch(text, [aufruf(status="kunde", text="anders")], dialekt)
    assert schon_falsch(text, [aufruf(status="neu", text=LANG)], dialekt)
    assert schon_falsch(text, [aufruf(status="kunde")], dialekt)
    # Without brackets or a marker, it could have become a sentence.
    assert schon_falsch(text, [], dialekt) == ("</think>notiere(" not in text)
    # One writer puts the name last.
    assert schon_falsch(text, [aufruf("suche", status="kunde", text=LANG)], dialekt) == (
        "notiere" in text
    )
    zwei = bis_in_den_text(aufruf("suche"), richtig)
    assert not schon_falsch(zwei, [richtig, aufruf("suche")], dialekt)
    assert schon_falsch(zwei, [richtig], dialekt)
    assert schon_falsch(zwei, [richtig, aufruf("suche")], dialekt, reihenfolge=True)


@pytest.mark.parametrize(
    ("aufrufe", "erwartet"),
    [
        ((("notiere", '{"status": "ku'),), False),
        ((("notiere", '{"status": "neu", "te'),), True),
        ((("suche", '{"a'),), True),
        ((("suche", ""), ("notiere", "{")), True),
        ((("notiere", '{"status" "kunde", "te'),), True),
        ((("notiere", "{"), ("notiere", '{"status": "ku')), True),
    ],
)
def test_native_calls(aufrufe, erwartet):
    koerper = json.loads(chat(Skizze(aufrufe=aufrufe, am_limit=True)))
    urteil = beurteile(koerper, [RICHTIG])
    assert (urteil.befund, "schon_falsch" in urteil.hinweise) == ("abgeschnitten", erwartet)
    assert all(a.name != "notiere" for a in urteil.ist)


ANFANG = '<tool_call>{"name": "notiere", "arguments": {"status": "neu", "text": "a'


@pytest.mark.parametrize(
    ("text", "soll", "mehr"),
    [
        (ANFANG, None, {}),
        (ANFANG, {"$beliebig": True}, {}),
        (ANFANG, {"$mindestens": [RICHTIG]}, {}),
        (ANFANG, {"$eins_von": [[RICHTIG], [aufruf(status="neu", text="ab")]]}, {}),
        (ANFANG, [aufruf(**{"$mindestens": {"status": {"$text": "NEU"}}})], {}),
        (ANFANG, [aufruf(status="kunde", text="ab")], {"ignoriere": "*.status"}),
        (ANFANG, [aufruf(status="alt", text="ab")], {"maskiere": "alt|neu"}),
        ('<tool_call>{"name": "notiere", "arguments": {"n": 1', [aufruf(n=15)], {}),
        ("[notiere(n=1e", [aufruf(n=1e3)], {}),
        ("<function=notiere><parameter=text>a</parameter>", [aufruf(text="a</parameter>b")], {}),
        ("<think>" + ANFANG, [], {}),
        ('<|tool_call>call:suche{n:<|"|>a<|"|>,n:', [aufruf("suche", n=2)], {}),
        (ANFANG.replace("text", "status"), [aufruf(status="ab")], {}),
        ("<function=suche><parameter=n>1</parameter><parameter=n>", [aufruf("suche", n=2)], {}),
        ("Etwa so:\n" + ANFANG.removeprefix("<tool_call>"), [RICHTIG], {}),
        ("[TOOL_CALLS][", [], {}),
        ("Siehe [notiere(stat", [], {}),
        ('{"name": "notiere", "version": 1', [], {}),
        ('Action: ```json\n[{"tool_name": "directly', [], {}),
    ],
)
@pytest.mark.filterwarnings("ignore:.*violates the schema")
def test_in_doubt_it_was_not_wrong(text, soll, mehr):
    assert not schon_falsch(text, soll, **mehr)


@pytest.mark.parametrize(
    "text",
    [
        "<tool_call>{'name': 'notiere', 'argu",
        '<tool_call>{"name": "notiere", "arguments": {"status": kunde, "te',
        f"{hermes(RICHTIG)[:-12]}}}</tool_call>",
        '[notiere("kunde", text="a',
        "<function=notiere><parameter=status>a\n<parameter=text>b</parameter><parameter=c>d",
    ],
)
def test_broken_syntax_is_a_format_error_unless_the_server_states_the_limit(text, bericht, datei):
    assert schon_falsch(text, None)
    vermutet = satz(roh_inhalt=text, tokens_aus=9, tokengrenze=9, werkzeuge=WERKZEUGE)
    am_ende = vermutet | {"fall": "b", "roh_inhalt": ANFANG}
    lauf = bericht(datei("p", [vermutet, am_ende]))
    assert lauf["befunde"] == {"abgeschnitten": 1, "formatfehler": 1}


@pytest.mark.parametrize("form", ["text", "json", "html", "junit"])
def test_a_name_that_breaks_off_is_content(form, analyse, datei):
    lauf = datei("p", [satz("a", "/", roh_inhalt='<tool_call>{"name": "Dear Anna, my address')])
    assert "Dear Anna" in analyse("bericht", lauf, "--format", "junit").out
    assert "Anna" not in analyse("bericht", lauf, "--ohne-inhalte", "--alle", "--format", form).out


def test_the_reports_say_how_much_a_limit_can_win_and_where_it_went_wrong(analyse, datei):
    assert (
        "a higher limit can win at most 32"
        in analyse("bericht", BEISPIELE / "alt.jsonl").fliesstext
    )
    angebot = [werkzeug("notiere", status="string", text="string", n="integer")]
    zeile = satz("a", "/", roh_inhalt=ANFANG, soll=[aufruf(status="kunde", text="ab", n=1)])
    ausgang = analyse("zeige", datei("p", [zeile | {"werkzeuge": angebot}]), "a")
    assert ausgang.fliesstext.count("wrong before the cut") == 1
    assert 'wrong before the cut: notiere.status: "kunde" -> "neu"' in ausgang.fliesstext
