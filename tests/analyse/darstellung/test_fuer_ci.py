"""JUnit XML, and Markdown that fits a comment."""

from xml.etree import ElementTree

import pytest

from tests.fremde_logs import PROBEN
from tests.saetze import aufruf, hermes, runden, satz


def ausgaenge(xml):
    wurzel = ElementTree.fromstring(xml)
    alle = {
        test.get("name"): next((k.tag for k in test if k.tag != "system-out"), None)
        for test in wurzel.iter("testcase")
    }
    assert int(wurzel.get("tests")) == len(alle)
    assert int(wurzel.get("failures")) == list(alle.values()).count("failure")
    return alle


def test_a_report_has_a_test_per_case(analyse, datei):
    zeilen = [*runden({"gut": "++", "wackelt": "+-", "aus": "!!"}), satz("ohne", soll=None)]
    text = analyse("bericht", datei("p", zeilen), "--format", "junit", "--befund", "gelungen").out
    assert ausgaenge(text) == {
        "gut": None,
        "wackelt": "failure",
        "aus": "error",
        "ohne": "skipped",
        "(the run is complete)": "error",
    }
    assert 'notiere.status: "kunde" -&gt; "neu"' in text


@pytest.mark.parametrize(
    ("schranke", "erwartet"),
    [
        ((), {"a": "failure"}),
        (("--schranke", "fall"), {"a": "failure", "gate": "failure"}),
        (("--schranke", "signifikant"), {"a": "skipped", "gate": None}),
    ],
)
def test_a_comparison_fails_as_its_gate_does(analyse, datei, schranke, erwartet):
    gleiche = dict.fromkeys("cdefg", "+") | {"b": "-"}
    alt, neu = (datei(n, runden(gleiche | {"a": a})) for n, a in (("alt", "+"), ("neu", "-")))
    text = analyse("vergleich", alt, neu, *schranke, "--format", "junit").out
    assert ausgaenge(text) == dict.fromkeys("cdefg") | {"b": "skipped"} | erwartet


def test_a_case_whose_calls_the_gate_could_not_check_does_not_pass(analyse, datei):
    lauf = datei("p", runden({"gut": "+", "wie-bisher": "-", "aus": "!"}))
    text = analyse("vergleich", lauf, lauf, "--schranke", "aufrufe", "--format", "junit").out
    assert ausgaenge(text) == {"gut": None, "wie-bisher": None, "aus": "skipped", "gate": None}
    spur = PROBEN / "otel-ohne-inhalt.jsonl"
    text = analyse("vergleich", spur, spur, "--schranke", "aufrufe", "--format", "junit").out
    assert ausgaenge(text) == {"ohne-inhalt": "skipped", "gate": "failure"}


def test_a_lost_case_fails(analyse, datei):
    alt, neu = datei("alt", runden({"a": "+", "b": "+"})), datei("neu", runden({"a": "+"}))
    assert ausgaenge(analyse("vergleich", alt, neu, "--format", "junit").out)["b"] == "failure"


def test_any_text_stays_text_in_xml(analyse, datei):
    boese = "]]><x/>&\x00\x1b\ufffe\ud800"
    lauf = datei("p", [satz(f"a{boese}", roh_inhalt=hermes(aufruf(status=boese)), tag=boese)])
    assert analyse("bericht", lauf, "-o", "b.xml").code == 0
    assert [e.tag for e in ElementTree.parse("b.xml").iter()][2:] == ["testcase", "failure"]
    assert "<x" not in analyse("bericht", lauf, "--format", "junit", "--ohne-inhalte").out


def test_markdown_starts_with_the_verdict_and_fits_a_comment(analyse, datei):
    riesig = hermes(aufruf(status="😀" * 70_000))
    alt = datei("alt", [satz(f"fall-{n}") for n in range(900)])
    neue = [satz("fall-0", roh_inhalt=riesig), *(satz(f"fall-{n}", "-") for n in range(1, 900))]
    befehl = "vergleich", alt, datei("neu", [*neue, "kaputt"]), "--format", "markdown", "--alle"
    text = analyse(*befehl, "--schranke", "fall").out
    assert text.startswith("**Gate failed.")
    assert 60_000 < len(text.encode()) < 65_536
    assert text.count("```") % 2 == 0
    assert "> **Warning:**" in text
    assert text.rstrip().endswith("have the rest.*")
    assert analyse(*befehl).out.startswith("**alt -> neu: 900 of 900 -> 0 of 900")
