"""What a terminal shows by default: one screen, and nothing that misleads."""

import re

import pytest

from tests.saetze import BEISPIELE, aufruf, runden, satz

ALT, NEU = BEISPIELE / "alt.jsonl", BEISPIELE / "neu.jsonl"


@pytest.fixture
def text(analyse, datei):
    def vergleiche(alt, neu, *optionen):
        return analyse("vergleich", datei("alt", alt), datei("neu", neu), *optionen)

    return vergleiche


def passt_auf_den_schirm(ausgabe):
    zeilen = ausgabe.splitlines()
    return len(zeilen) <= 60 and max(map(len, zeilen)) <= 80


@pytest.mark.parametrize("laeufe", [(ALT, NEU), (NEU, ALT)])
def test_the_readmes_pair_fits_and_ends_in_its_verdict(laeufe, analyse):
    ausgabe = analyse("vergleich", *laeufe).out
    assert passt_auf_den_schirm(ausgabe)
    assert re.search(r"(better|worse), [+-]21.7 points, significant", ausgabe.splitlines()[-1])
    assert "format errors" not in ausgabe
    assert "format errors" in analyse("vergleich", *laeufe, "--alle").out
    *_, fazit, tor = analyse("vergleich", *laeufe, "--schranke", "fall").out.splitlines()
    assert (fazit, tor[:4]) == (ausgabe.splitlines()[-1], "Gate")


def test_six_runs_with_long_tags_fit_and_no_tag_is_broken(analyse, datei):
    tags = [f"granite-4.0-350m-lora-r16-lr2e4-checkpoint-{500 * k}" for k in range(1, 7)]
    dateien = [
        datei(
            f"c{k}",
            [satz(f"fall-{n}", "+-"[(n * (7 + k)) % 100 >= q], tag=tag) for n in range(100)],
        )
        for k, (tag, q) in enumerate(zip(tags, (21, 43, 61, 80, 71, 55), strict=True))
    ]
    ausgabe = analyse("vergleich", *dateien).out
    assert passt_auf_den_schirm(ausgabe)
    assert all(f"{k} {tag}\n" in ausgabe for k, tag in enumerate(tags, 1))
    assert "Learnt and lost again" in ausgabe
    assert ausgabe.count("*") == 1
    assert analyse("vergleich", *dateien, "--alle").out.count("=== ") == 5


def test_worse_cases_come_first_and_like_ones_are_grouped(text):
    alt = {f"f{n}": "+" for n in range(30)} | {"gut": "-"}
    ausgabe = text(runden(alt), runden({f"f{n}": "-w"[n > 27] for n in range(30)} | {"gut": "+"}))
    stellen = (
        "28 cases, gelungen -> falsche_argumente",
        "2 cases, gelungen -> falsches_w",
        "Better",
    )
    assert sorted(stellen, key=ausgabe.fliesstext.index) == list(stellen)


def test_a_group_that_moves_between_failures_says_which_way(text):
    alt = runden({f"f{n}": "ww" + "+" * (1 + n % 2) for n in range(50)})
    neu = runden({f"f{n}": "---" + "+" * (n % 2) for n in range(50)})
    wie = "50 cases, falsches_werkzeug -> falsche_argumente, failing more often"
    assert wie in text(alt, neu).fliesstext


def test_faults_are_counted_in_cases(text):
    ausgabe = text(runden({"a": "ww", "b": "ww"}), runden({"a": "w", "b": "w"}), "--alle")
    assert "suche called instead of notiere 2 -> 2" in ausgabe.fliesstext


def test_a_case_says_how_many_of_its_rounds_failed(text):
    ausgabe = text(runden({"a": "+/+"}), runden({"a": "www"})).fliesstext
    assert "a: 1 of 3 failed (abgeschnitten) -> 3 of 3 failed (falsches_werkzeug)" in ausgabe


def test_other_sets_of_cases_lead_with_the_paired_rates(text):
    ausgabe = text(runden({"a": "-", "b": "+", "c": "+", "d": "+"}), runden({"a": "+", "b": "+"}))
    assert ausgabe.out.startswith("alt -> neu: 50.0 % -> 100.0 % gelungen in the paired cases\n")
    assert "75.0 %" not in ausgabe.out


def test_a_gain_that_rests_on_a_new_soll_says_so_first_and_last(text):
    neu = [satz("a", "-", soll=[aufruf(status="neu")]), satz("b")]
    ausgabe = text(runden({"a": "+", "b": "-"}), neu).fliesstext
    vorbehalt = "+50.0 points rest on a changed soll, in 1 case"
    assert vorbehalt in ausgabe.partition("Change:")[0]
    assert ausgabe.endswith(f"{vorbehalt}.")


def test_a_new_prompt_is_the_cause_and_no_warning(text):
    davor = "Call a tool only when the user has given every value that it needs."
    danach = "Never guess a value; if the user left one out, ask for it first."
    ausgabe = text([satz(auftakt=davor)], [satz("a", "-", auftakt=danach)])
    assert ausgabe.err == ""
    assert "By cause: system prompt" in ausgabe.fliesstext
    assert f"- {davor} + {danach}" in ausgabe.fliesstext


@pytest.mark.parametrize("luecke", [" ", "\n"])
def test_an_appended_sentence_leaves_the_last_word_alone(luecke, vergleich):
    alt, dazu = "You manage the calendars and contacts.", f"{luecke}Never guess an id; look it up."
    v = vergleich([satz(auftakt=alt)], [satz(auftakt=alt + dazu)])
    assert v["aenderungen"][0]["wortdiff"] == f"{alt}{{+{dazu}+}}"


def test_a_case_failing_in_both_shows_what_is_still_wrong(text):
    assert 'notiere.status: "kunde" -> "neu"' in text([satz("a", "w")], [satz("a", "-")]).out


def test_supplying_a_soll_changes_no_stored_verdict(analyse, datei):
    lauf = datei("p", [satz(n, soll=None, befund="ohne_soll") for n in "ab"])
    faelle = "--faelle", datei("f.jsonl", [{"id": n, "soll": []} for n in "ab"])
    for ausgang in (
        analyse("bericht", lauf, *faelle),
        analyse("bewerte", lauf, *faelle, "-o", "z"),
    ):
        assert "2 answers" in ausgang.out
        assert "stored verdicts" not in ausgang.out


def test_not_significant_says_how_many_cases_it_takes(text):
    alt, neu = ("+" * n + "-" * (20 - n) for n in (10, 12))
    ausgabe = text(*(runden(dict(enumerate(folge))) for folge in (alt, neu))).fliesstext
    assert "A change of this size needs about 96 cases" in ausgabe


def test_histograms_have_equal_bars_round_ticks_one_scale_and_marks(analyse):
    ausgabe = analyse("latenz", ALT, NEU).out
    assert passt_auf_den_schirm(ausgabe)
    assert {len(balken) for balken in re.findall("[▁-█▒]+", ausgabe)} == {1, 3}  # 1: the legend
    assert re.findall(r"(\d+)┤", ausgabe) == ["30", "15"] * 2
    assert re.findall(r"└.*\n(.*)", ausgabe)[0].split() == ["2", "s", "3", "s", "5", "s", "10", "s"]
    assert len(re.findall("median▲ +▲p95", ausgabe)) == 2
    (geschnitten,) = re.findall("▒ cut(.*)", ausgabe)
    assert sum(map(int, geschnitten.split())) == 48
    zahlen = re.findall(r"\d+", "".join(re.findall("[│┤](.*)", ausgabe.partition("neu:")[0])))
    assert sum(map(int, zahlen)) == 126


def test_one_cut_answer_is_no_full_line_high(analyse, datei):
    zeilen = [*(satz(n) for n in range(30)), satz("x", "/", dauer_s=2.0)]
    unterste = re.findall("│(.*)", analyse("latenz", datei("p", zeilen)).out)[-1]
    assert unterste.split() == ["███", "..."]
