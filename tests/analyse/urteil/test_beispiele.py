"""The samples of docs/urteile.md earn the verdicts that the page gives them."""

import re

import pytest
import yaml

from analyse.begriffe import Befund
from tests.saetze import WURZEL, werkzeug

SEITE = (WURZEL / "docs" / "urteile.md").read_text()
WERKZEUGE = [werkzeug("show", id="integer"), werkzeug("pay", id="integer")]


def tabellenzeilen(von, bis):
    zeilen = re.findall(r"^\| (`(?!befund).*) \|$", SEITE.partition(von)[2].partition(bis)[0], re.M)
    return [zeile.split(" | ") for zeile in zeilen]


def codes(zelle):
    return re.findall("`(.*?)`", zelle)


def zeilen(fall, antwort):
    texte, *ende = map(codes, antwort.split("ended by"))
    felder = {"format": 1, "fall": fall, "anfrage": {"messages": [], "tools": WERKZEUGE}}
    if antwort == "HTTP 500":
        return [felder | {"status": 500, "antwort": "{}"}]
    stopp = ende[0][0] if ende else "stop"
    return [
        felder | {"zug": zug, "roh_inhalt": text, "finish_reason": stopp}
        for zug, text in enumerate(texte)
    ]


PROBEN = {probe[0].strip("`"): probe[2:] for probe in tabellenzeilen("# Verdicts", "\n## ")}


def test_every_verdict_has_a_sample():
    assert set(PROBEN) == set(Befund)


@pytest.mark.parametrize("befund", PROBEN)
def test_a_sample_earns_its_verdict(befund, bericht, datei):
    fall, antwort = PROBEN[befund]
    if antwort.endswith("a reward of 0"):
        nachrichten = [{"role": "assistant", "content": codes(antwort)[0]}]
        angaben = [
            datei(
                "p", [{"messages": [{"role": "user", "content": "?"}, *nachrichten], "reward": 0}]
            )
        ]
    else:
        faelle = datei("f", [yaml.safe_load("\n".join(["id: a", *codes(fall)]))])
        angaben = [datei("p", zeilen("a", antwort)), "--faelle", faelle]
    assert bericht(*angaben)["befunde"] == {befund: 1}


@pytest.mark.parametrize(("anfang", "urteil"), tabellenzeilen("### Would more", "\n## "))
def test_a_cut_sample_is_wrong_already_or_not(anfang, urteil, bericht, datei):
    (zeile,) = zeilen("a", f"{anfang}, ended by `length`")
    soll = [{"name": "show", "arguments": {"id": "7"}}]
    hinweise = bericht(datei("p", [zeile | {"soll": soll}]))["hinweise"]
    assert ("schon_falsch" in hinweise) == urteil.startswith("Yes")
