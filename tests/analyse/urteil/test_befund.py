import itertools
import json
import random

import pytest

from analyse import Eingabefehler, beurteile
from analyse.erwartung.paarung import groesste_zuordnung
from tests.drahtformate import Skizze, chat
from tests.saetze import RICHTIG, WERKZEUGE, aufruf, hermes

A, B = aufruf("a", x=1), aufruf("b", x=1, y=2)
OFFEN = "<function=b><parameter=x>1</parameter><parameter=y>{}</parameter>"


@pytest.mark.parametrize(
    ("text", "soll", "normal", "am_limit"),
    [
        (hermes(A), [A], "gelungen", "gelungen"),
        (hermes(B, A), [A, B], "gelungen", "gelungen"),
        (hermes(A), [A, B], "aufruf_fehlt", "abgeschnitten"),
        (hermes(A, A), [A], "aufruf_zuviel", "aufruf_zuviel"),
        (hermes(A, aufruf("a")), [A], "aufruf_zuviel", "aufruf_zuviel"),
        (hermes(B), [A], "falsches_werkzeug", "falsches_werkzeug"),
        (hermes(aufruf("b", x=1)), [B], "falsche_argumente", "abgeschnitten"),
        (hermes(aufruf("b", x=9)), [B], "falsche_argumente", "falsche_argumente"),
        (hermes(aufruf("b", x=1), A), [A, B], "falsche_argumente", "falsche_argumente"),
        (OFFEN.format(2), [B], "gelungen", "gelungen"),
        (OFFEN.format(9), [B], "falsche_argumente", "abgeschnitten"),
        (OFFEN.format(9) + "</function>", [B], "falsche_argumente", "falsche_argumente"),
        (hermes(A)[:20], [A], "formatfehler", "abgeschnitten"),
        (hermes(A)[:20], None, "formatfehler", "abgeschnitten"),
        (hermes(A), None, "ohne_soll", "ohne_soll"),
        ("Nein.", [], "gelungen", "abgeschnitten"),
        ("", [], "keine_antwort", "abgeschnitten"),
        (hermes(A, B), {"$beliebig": True}, "gelungen", "gelungen"),
        ("Nein.", {"$beliebig": True}, "aufruf_fehlt", "abgeschnitten"),
        ("Nein.", {"$eins_von": [[A], []]}, "gelungen", "abgeschnitten"),
        (hermes(B), [{"$optional": A}, B], "gelungen", "gelungen"),
        (
            hermes(B),
            [{"name": {"$eins_von": ["a", "b"]}, "arguments": {"$beliebig": True}}],
            "gelungen",
            "gelungen",
        ),
        (hermes(A), [["a", {"x": 1}]], "gelungen", "gelungen"),
        (hermes(A), [{"function": {"name": "a", "argumente": '{"x": 1}'}}], "gelungen", "gelungen"),
    ],
)
def test_the_table_of_verdicts(text, soll, normal, am_limit):
    assert beurteile(text, soll, finish_reason="stop").befund == normal
    assert beurteile(text, soll, finish_reason="length").befund == am_limit


def test_order_matters_only_on_request():
    assert beurteile(hermes(B, A), [A, B], reihenfolge=True).befund == "falsche_reihenfolge"


@pytest.mark.parametrize(
    ("text", "soll", "grenze", "befund", "hinweise"),
    [
        ("Ich", [A], 7, "abgeschnitten", ("limit_vermutet",)),
        ("Ich", [A], 8, "abgeschnitten", ("limit_vermutet",)),
        ("Ich", [A], 9, "aufruf_fehlt", ()),
        ("Ich", [A], 6, "aufruf_fehlt", ()),
        ("Ich", [], 7, "gelungen", ("limit_vermutet",)),
        ("", [], 7, "abgeschnitten", ("limit_vermutet",)),
        (hermes(A), [A], 7, "gelungen", ("limit_vermutet", "limit_erreicht")),
        (f"<think>{hermes(A)}", [A], 99, "aufruf_fehlt", ("aufruf_im_denken",)),
    ],
)
def test_the_token_count_is_weaker_evidence(text, soll, grenze, befund, hinweise):

    urteil = beurteile(json.loads(chat(Skizze(text))), soll, tokengrenze=grenze)
    assert (urteil.befund, urteil.hinweise) == (befund, hinweise)


def test_hints_about_tools():
    urteil = beurteile(hermes(aufruf(status=5), A), [RICHTIG], werkzeuge=WERKZEUGE)
    assert urteil.hinweise == ("schema_verletzt", "unbekanntes_werkzeug")


def test_a_schemas_reference_is_never_fetched(tmp_path):
    (tmp_path / "s.json").write_text('{"type": "string"}')
    schema = {"properties": {"x": {"$ref": (tmp_path / "s.json").as_uri()}}}
    with pytest.warns(UserWarning, match="the schema of a is unusable"):
        urteil = beurteile(hermes(A), [A], werkzeuge=[{"name": "a", "parameters": schema}])
    assert urteil.hinweise == ()


def test_an_invalid_schema_is_named_once(analyse, datei):
    zeile = {"roh_inhalt": hermes(A), "werkzeuge": [{"name": "a", "parameters": {"type": "dict"}}]}
    aus = analyse("bericht", datei("p", [zeile | {"fall": fall} for fall in "xy"]))
    assert (aus.err.count("\n"), "p, line 1: the schema of a is unusable" in aus.err) == (1, True)


@pytest.mark.parametrize(
    ("soll", "gute", "schlechte"),
    [
        (5, [5.0], ["5", True, None]),
        (1, [1.0], [True]),
        ([False], [[False]], [[0], [], [False, False]]),
        (2**53 + 1, [2**53 + 1], [2**53, float(2**53)]),
        ({"a": None}, [{"a": None}], [{}]),
        ({"$eins_von": [1, {"$text": "a"}]}, [1, "A"], [2]),
        ({"k": {"$optional": 1}}, [{}, {"k": 1}], [{"k": None}]),
        ({"k": {"$beliebig": True}}, [{"k": None}], [{}]),
        ({"$text": "Große Übergabe"}, [" GROSSE\n u\u0308bergabe "], ["Grosse Ubergabe", 5]),
        ({"$bfcl_text": "New York, NY"}, ["new-york ny"], ["New York"]),
        ({"$regex": "a+"}, ["aa"], ["aab", "aa\n", 1]),
        ({"$regex": r"/a/{e}\{b{1,2}\N{DIGIT ONE}"}, ["/a/{e}{bb1"], ["/ax{bb1"]),
        ({"$ungefaehr": [3.14, 0.01]}, [3.15, 3.13], [3.151, "3.14"]),
        ({"$ungefaehr": [1, 1]}, [0], [True]),
        ({"$menge": [{"$beliebig": True}, 1, 1]}, [[1, 1, 2], [2, 1, 1]], [[1, 2, 2], [1, 1]]),
        (
            {"$woertlich": {"$regex": "a", "n": 1}},
            [{"$regex": "a", "n": 1}],
            ["a", {"$regex": "a", "n": True}],
        ),
    ],
)
def test_matching(soll, gute, schlechte):
    befunde = [
        beurteile(hermes(aufruf(x=wert)), [aufruf(x=soll)]).befund for wert in gute + schlechte
    ]
    assert befunde == ["gelungen"] * len(gute) + ["falsche_argumente"] * len(schlechte)


@pytest.mark.parametrize(
    "soll",
    [
        *(
            [aufruf(x=m)]
            for m in (
                {"$eins_vno": []},
                {"$regex": "("},
                {"$ungefaehr": [1]},
                {"$text": 1},
                {"$text": "a", "b": 1},
            )
        ),
        [{"name": "a", "argumnets": {}}],
        [{"arguments": {}}],
        ["a b"],
        "none",
        ["none"],
        [{"$regex": "a"}],
    ],
)
def test_a_malformed_expectation_is_refused(soll):
    with pytest.raises(Eingabefehler):
        beurteile("", soll)


def test_calls_pair_optimally():
    soll = [aufruf(x={"$eins_von": [1, 2]}), aufruf(x=1)]
    assert beurteile(hermes(aufruf(x=1), aufruf(x=2)), soll).befund == "gelungen"


def test_the_matching_is_as_large_as_brute_force_finds():
    zufall = random.Random(5)
    for _ in range(300):
        kanten = {(a, b) for a in range(5) for b in range(5) if zufall.random() < 0.3}
        beste = max(len(kanten & set(enumerate(p))) for p in itertools.permutations(range(5)))
        gefunden = groesste_zuordnung([range(5)] * 5, lambda *kante, k=kanten: kante in k)
        assert set(gefunden.items()) <= kanten
        assert len(set(gefunden.values())) == beste


def test_many_calls_are_paired_through_the_index():
    soll = [aufruf(n=n, wahr=True, text={"$text": "A"}) for n in range(500)]
    ist = [aufruf(n=float(n), wahr=n != 7 or 1, text="a") for n in reversed(range(500))]
    urteil = beurteile(hermes(*ist), soll)
    assert (urteil.befund, urteil.treffer) == ("falsche_argumente", 499)
    assert [(m.art, m.detail) for m in urteil.maengel] == [("falsch", "wahr")]


def test_menge_frees_the_order_of_its_own_variant_only():
    a, b, c = (aufruf(name) for name in "abc")
    soll = {"$eins_von": [{"$menge": [a, b]}, [a, c], {"$optional": {"$menge": [b, c]}}]}
    befunde = [
        beurteile(hermes(*ist), soll, reihenfolge=True).befund for ist in ([b, a], [c, a], [c, b])
    ]
    assert befunde == ["gelungen", "falsche_reihenfolge", "gelungen"]


def test_a_regex_always_returns(analyse, datei):
    titel = "Besprechung mit der Werft wegen der neuen Lieferung am!"
    urteil = beurteile(hermes(aufruf(x=titel)), [aufruf(x={"$regex": r"(\w+\s?)+"})])
    assert urteil.befund == "falsche_argumente"
    soll = [aufruf(x={"$regex": "(a|aa)+"})]
    datei("p", [{"fall": "a", "soll": soll, "roh_inhalt": hermes(aufruf(x="a" * 80 + "!"))}])
    aus = analyse("bericht", "p")
    assert (aus.code, "p, line 1: `soll`: $regex" in aus.err, "1 s" in aus.err) == (2, True, True)
