"""Prices, a run's totals, the figures that moved, and the gate on the cost."""

import random
from pathlib import Path

import polars as pl
import pytest

from analyse import Eingabefehler, lies_lauf, vergleiche
from analyse.auswertung.vergleich.groessen import _wertpaar
from tests.saetze import DATEN, satz

PREISE = "[preise.m]\nein = 2\naus = 10\n"


def preise(text=PREISE):
    Path("analyse.toml").write_text(text)


def zeile(fall="a", ausgang="+", **felder):
    return satz(fall, ausgang, **{"modell": "m", "tokens_ein": 1000, "tokens_aus": 100} | felder)


def lauf(faelle=20, runden=1, **felder):
    return [zeile(f"f{n}", runde=runde, **felder) for n in range(faelle) for runde in range(runden)]


@pytest.fixture
def gegen(analyse, datei):
    return lambda alt, neu, *rest: analyse("vergleich", datei("alt", alt), datei("neu", neu), *rest)


@pytest.mark.parametrize(
    ("name", "gemeldet", "verlangt", "passt"),
    [
        ("gpt-4.1", "gpt-4.1", None, True),
        ('"gpt-4.1"', "GPT-4.1-2025-04-14", None, True),
        ("claude-x", "claude-x@20250929", None, True),
        ('"openai/gpt-4.1"', "gpt-4.1-2025-04-14", None, True),
        ("gpt-4.1", "openai/gpt-4.1", None, True),
        ("mein", "/models/a.gguf", "mein", True),
        ("gpt-4o", "gpt-4o-mini", "gpt-4o-mini", False),
        ("gpt-4o-2024-05-13", "gpt-4o-2024-08-06", "gpt-4o", False),
        ('"azure/gpt-4o"', "openai/gpt-4o", None, False),
        ("m", None, None, False),
    ],
)
def test_a_price_is_found_by_the_name_as_users_type_it(
    name, gemeldet, verlangt, passt, analyse, datei
):
    preise(f"[preise.{name}]\nein = 2\naus = 10\n[preise.gpt-4]\nein = 30\naus = 60\n")
    saetze = [zeile(modell=gemeldet, anfrage={"model": verlangt})]
    aus = analyse("bericht", datei("lauf", saetze), "--format", "json")
    assert aus.json["laeufe"][0]["kosten"] == (0.003 if passt else None)
    assert ("the cost is unknown" in aus.err) != passt


def test_the_model_that_answered_counts_before_the_one_asked_for(bericht, datei):
    preise(PREISE + "[preise.gross]\nein = 20\naus = 100\n")
    saetze = [zeile(modell="gross-20260101", anfrage={"model": "m"})]
    assert bericht(datei("lauf", saetze))["kosten"] == 0.03


def test_without_a_price_of_their_own_cached_tokens_cost_as_others_do(analyse, datei):
    preise()
    aus = analyse("bericht", datei("lauf", [zeile(tokens_cache=900)]))
    assert "cost $0.003," in aus.fliesstext
    assert '[preise."m"] has no `cache`' in " ".join(aus.err.split())


@pytest.mark.parametrize(
    ("text", "grund"),
    [
        ("preise = 3", "a table per model"),
        ("[preise]\nein = 1\naus = 2", "a table per model"),
        ("[preise.m]", "no `ein` and no `aus`"),
        ("[preise.gpt-4.1]\nein = 1", r'"gpt-4.1"\]: it has no `aus`'),
        ("[preise.m]\ninput = 1", "unknown key `input`"),
        *(
            (f"[preise.m]\naus = 1\nein = {wert}", "`ein` must be dollars")
            for wert in ('"2.50"', "-1", "nan", "inf", "true", "[1]", "{a = 1}")
        ),
        ("[preise.m]\nein = 2,50", "line 2"),
        ("[preise.openai/gpt-4o]\nein = 1", "name goes in quotes"),
        ("[preise.qwen3:8b]\nein = 1", "name goes in quotes"),
        (PREISE + "[preise.M]\nein = 1\naus = 1", "given twice"),
    ],
)
def test_a_malformed_price_is_an_error(text, grund, datei):
    preise(text)
    with pytest.raises(Eingabefehler, match=f"^analyse.toml: .*{grund}"):
        lies_lauf(datei("lauf", [zeile()]))


def test_the_api_and_rescored_copies_take_a_pyprojects_prices(analyse, datei):
    Path("pyproject.toml").write_text(PREISE.replace("[", "[tool.analyse."))
    assert vergleiche(datei("a", lauf()), datei("b", lauf(tokens_aus=400))).kostenfaktor == 2
    analyse("bewerte", "a", "-o", "kopie")
    assert vergleiche("a", "kopie").kostenfaktor == 1


def test_a_report_has_totals_and_the_cost_per_success(analyse, bericht, datei):
    preise(PREISE + "cache = 1\n")
    saetze = [zeile("a", tokens_cache=500, tokens_denken=60), zeile("b", "-"), satz("c", "!")]
    gelesen = bericht(datei("lauf", saetze), "--ohne-inhalte")
    felder = ("tokens_ein", "tokens_cache", "tokens_aus", "tokens_denken", "kosten")
    assert [gelesen[feld] for feld in felder] == [2000, 500, 200, 60, 0.0055]
    assert gelesen["kosten_je_erfolg"] == 0.0055
    for format in ("text", "markdown", "html", "junit"):
        text = analyse("bericht", "lauf", "--format", format).fliesstext.replace("`", "")
        assert "reasoning tokens 60, cost $0.0055, cost per success $0.0055." in text


def test_a_round_without_a_verdict_makes_no_success_dearer(bericht, datei):
    preise()
    gelesen = bericht(datei("lauf", [zeile("a"), zeile("b", "-"), zeile("c", soll=None)]))
    assert (gelesen["kosten"], gelesen["kosten_je_erfolg"]) == (0.009, 0.006)


def test_a_lines_cache_that_exceeds_its_input_was_counted_beside_it(bericht, datei):
    preise(PREISE + "cache = 1\n")
    gelesen = bericht(datei("lauf", [zeile(tokens_cache=3000)]))
    assert (gelesen["tokens_ein"], gelesen["kosten"]) == (4000, 0.006)


def test_a_total_with_an_unknown_part_says_so(analyse, bericht, datei, gegen):
    preise()
    gelesen = bericht(datei("lauf", saetze := [*lauf(), zeile("x", modell="anderes")]))
    assert (gelesen["kosten"], gelesen["kosten_je_erfolg"]) == (None, None)
    assert gelesen["teilsummen"] == {"kosten": {"mindestens": 0.06, "ohne_angabe": 1}}
    text = analyse("bericht", "lauf").fliesstext
    assert "cost at least $0.06. Unknown: the cost of 1 answer." in text
    assert "cost $0.06 at least $0.06" in gegen(lauf(), saetze).fliesstext


def test_replaced_answers_and_side_requests_count(bericht, datei, vergleich):
    preise()
    neben = zeile("titel", nebenanfrage=True, soll=None)
    saetze = [zeile(aufgelegt=True), zeile(ausgang="!", tokens_ein=None), zeile(), neben]
    gelesen = bericht(datei("lauf", saetze))
    assert (gelesen["runden"], gelesen["kosten"]) == (1, 0.009)
    assert vergleich([zeile()], saetze)["kostenfaktor"] == 3


def test_a_sub_agent_counts_for_its_round():
    pfad = DATEN / "fehlerfaelle" / "unteragent-tokens.jsonl"
    preise(PREISE.replace(".m]", f'."{lies_lauf(pfad)["modell"][0]}"]'))
    assert lies_lauf(pfad, je="runde")["kosten"].to_list() == [0.0012]


@pytest.mark.parametrize("format", ["text", "markdown", "html"])
def test_more_input_and_a_longer_wait_show(format, gegen):
    alt, neu = lauf(erstes_token_s=0.1), lauf(tokens_ein=10_000, erstes_token_s=0.5)
    text = gegen(alt, neu, "--format", format, "--ohne-inhalte").fliesstext.lower()
    text = " ".join(text.translate(str.maketrans("|→", "  ", ",\\")).split())
    assert "input tokens per round 1000 10000 x10.00" in text
    assert "first token per answer 0.10 s 0.50 s x5.00" in text
    assert "may be noise" not in text
    assert ("output tokens per round" in text) == (format == "markdown")


def test_junit_names_what_moved(gegen):
    text = gegen(lauf(), lauf(tokens_ein=10_000), "--format", "junit").out
    assert "input tokens per round 1,000 -&gt; 10,000, x10.00" in text


def test_a_series_names_what_moved(analyse, datei):
    dateien = datei("a", lauf()), datei("b", lauf()), datei("c", lauf(tokens_aus=120))
    text = analyse("vergleich", *dateien).fliesstext
    assert "moved a -> c: output tokens per round 100 -> 120, x1.20" in text


def test_a_cache_that_servers_mention_only_when_it_is_hit(vergleich):
    neu = [z | {"tokens_cache": None} if n else z for n, z in enumerate(lauf(tokens_cache=900))]
    assert vergleich(lauf(tokens_cache=900), neu)["groessen"]["tokens_cache"]["faktor"] == 0.05
    paar = vergleich(lauf(tokens_cache=900), lauf())["groessen"]["tokens_cache"]
    assert (paar["alt"], paar["neu"], paar["bewegt"]) == (900, None, True)


def test_a_large_ratio_on_few_rounds_shows_with_its_doubt(gegen):
    assert "x10.00 (may be noise)" in gegen(lauf(2), lauf(2, tokens_ein=10_000)).out


@pytest.mark.parametrize(("faelle", "davor", "danach"), [(40, 1, 1), (10, 5, 5), (40, 3, 1)])
def test_noise_is_no_move_and_a_half_more_is_one(faelle, davor, danach):
    zufall = random.Random(1)

    def werte(runden, faktor=1):
        paare = [
            (n, faktor * (n + 1) * zufall.lognormvariate(0, 0.3))
            for n in range(faelle)
            for _ in range(runden)
        ]
        return pl.DataFrame(paare, ["fall", "wert"], orient="row")

    assert sum(_wertpaar(werte(davor), werte(danach)).bewegt for _ in range(100)) <= 3
    assert sum(_wertpaar(werte(davor), werte(danach, 1.5)).signifikant for _ in range(20)) >= 19


@pytest.mark.parametrize(
    ("neu", "faktor"),
    [
        (lauf(runden=3), 1),
        (lauf(tokens_aus=400), 2),
        ([z | {"kosten": 0.093} if n < 2 else z for n, z in enumerate(lauf())], 4),
    ],
)
def test_the_gate_holds_the_mean_cost_of_a_round(neu, faktor, gegen):
    preise()
    aus = gegen(lauf(), neu, "--max-kostenfaktor", faktor, "--format", "json")
    assert (aus.code, aus.json["vergleiche"][0]["kostenfaktor"]) == (0, faktor)
    assert "the cost of 20 of its 20 cases" in aus.json["schranke"]["geprueft"]
    aus = gegen(lauf(), neu, "--max-kostenfaktor", faktor - 0.1)
    assert aus.code == 1
    assert f"cost x{faktor}.00, above the bound" in aus.fliesstext


@pytest.mark.parametrize(
    ("alt", "neu", "grund"),
    [
        ({}, {"modell": "gross"}, 'add [preise."gross"] with `ein` and `aus`'),
        ({"modell": "gross"}, {}, "the cost of 1 answer of alt is unknown"),
        ({}, {"tokens_aus": None}, "for lack of token counts"),
        ({}, {"tokens_ein": 0, "tokens_aus": 0}, "for lack of token counts"),
        ({"kosten": 0}, {}, "a cost where alt had none"),
        ({"frage": "So?"}, {"frage": "Anders?"}, "no case has a cost in both runs"),
    ],
)
def test_the_gate_passes_only_what_it_has_checked(alt, neu, grund, gegen):
    preise()
    gratis = [] if "frage" in alt else lauf(kosten=0)
    saetze = [*gratis, zeile(**alt)], [*gratis, zeile(**neu)]
    aus = gegen(*saetze, "--max-kostenfaktor", 1000, "--format", "json")
    assert (aus.code, aus.json["vergleiche"][0]["kostenfaktor"]) == (1, None)
    assert grund in " ".join(aus.json["schranke"]["gruende"])
    assert "gross" not in gegen(*saetze, "--max-kostenfaktor", 1000, "--ohne-inhalte").out


def test_latenz_draws_the_first_tokens_time(analyse, datei):
    aus = analyse("latenz", datei("a", lauf(erstes_token_s=0.25)), "--erstes-token")
    assert "Time to the first token" in aus.out
    assert "median 0.25 s" in aus.out
    aus = analyse("latenz", datei("b", lauf()), "--erstes-token")
    assert aus.code == 2
    assert "--strom" in aus.err
