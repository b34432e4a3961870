"""Reasons, warnings and advice are values, and each has words for either reader."""

import re
from pathlib import Path

import pytest

import analyse as paket
from analyse.auswertung.fallzeilen import Umfang
from analyse.auswertung.vergleich.gegenueberstellung import stelle_gegenueber
from analyse.auswertung.vergleich.schranke import Anspruch
from analyse.begriffe import Schrankenart
from analyse.darstellung import meldungen, ratstexte
from analyse.darstellung.meldungen import WORTLAUTE, in_worten
from analyse.darstellung.sprache import FACHLICH, SCHLICHT
from analyse.erwartung.regeln import Regel
from analyse.laeufe.lader import Lader
from analyse.meldung import meldung
from tests.saetze import runden

QUELLEN = "".join(
    pfad.read_text(encoding="utf-8")
    for pfad in Path(paket.__file__).parent.rglob("*.py")
    if pfad != Path(meldungen.__file__)
)


def test_every_kind_has_a_wording_and_every_wording_a_use():
    arten = re.findall(r'\b(?:meldung|bei|_bei_hinweis|zum_lauf)\(\s*"(\w+)"', QUELLEN)
    assert set(arten) == set(WORTLAUTE)


@pytest.mark.parametrize("wert", [0, 2])
def test_no_wording_for_the_page_names_an_option(wert):
    zum_rat = [m for t in ratstexte.TEXTE.values() for m in (t.beobachtung, t.ursache, t.versuch)]
    for muster in (*WORTLAUTE.values(), *zum_rat):
        werte = dict.fromkeys(set(re.findall(r"\{(\w+)", muster)) - {"tipp", "soll"}, wert)
        werte["regel"] = "x"
        assert FACHLICH(muster, **werte)
        assert not re.findall(r"--[a-z]+|\bsoll\b|`", SCHLICHT(muster, **werte)), muster


@pytest.mark.parametrize(
    ("warnung", "fachlich", "schlicht"),
    [
        (
            meldung("anderer_parser", name="--faelle", parser="{soll}", anderer="a soll"),
            "--faelle was read with the parser {soll}, which a soll has not met. "
            "Pass --parser to treat both alike.",
            "--faelle was read with the parser {soll}, which a soll has not met.",
        ),
        (
            meldung("regel_ohne_treffer", regel=Regel("frei", "get_*"), nur_runden=False),
            "--frei 'get_*' matched nothing.",
            "The rule for the free tool 'get_*' matched nothing.",
        ),
    ],
)
def test_the_page_changes_our_words_and_none_of_the_users(warnung, fachlich, schlicht):
    assert (in_worten(warnung), in_worten(warnung, SCHLICHT)) == (fachlich, schlicht)


def test_a_reason_has_its_run_and_its_cases(datei):
    alt = datei("alt", runden({"gut": "+", "schlechter": "+", "weg": "+", "fehler": "++"}))
    neu = datei("neu", runden({"gut": "+", "schlechter": "-", "fehler": "+!"}))
    with Lader() as lader:
        paare = lader.laufpaare([str(alt), str(neu)])
        schranke = stelle_gegenueber(paare, Umfang(0), Anspruch(Schrankenart.FALL)).schranke
    assert [(grund.art, grund.lauf, grund.faelle) for grund in schranke.gruende] == [
        ("verlorene_faelle", "neu", ["weg"]),
        ("mehr_anfragefehler", "neu", ["fehler"]),
        ("schlechter", "neu", ["schlechter"]),
    ]
