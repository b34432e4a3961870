"""What came from content does not show through a name."""

import pytest
import yaml

from tests.gespraeche import BUCHE, ERSTATTE, FERTIG, Nutzer, app, gespraech
from tests.saetze import aufruf

FRAGEN = ("Anna Schmidt: test result?", "Anna Schmidt: test result!", "Schmidt", "Limit")
FORMATE = ("text", "json", "markdown", "junit", "html")


def ausgaben(analyse, format, *optionen):
    befehle = ["bericht", "neu", "--schranke"], ["vergleich", "alt", "neu", "--schranke", "fall"]
    for befehl in befehle:
        for ganz in ((), ("--alle",)):
            aus = analyse(*befehl, *optionen, *ganz, "--format", format, "--ohne-inhalte")
            assert aus.code in (0, 1), aus.err
            yield (aus.out + aus.err).lower()


@pytest.mark.parametrize("format", FORMATE)
@pytest.mark.parametrize("unter_eigenen_ids", [False, True])
def test_an_id_that_was_made_from_a_question(format, unter_eigenen_ids, analyse, datei, tmp_path):
    def lauf(gerufen):
        chat = app("Hallo", gerufen, FERTIG, Nutzer("Und Frau Schmidt?"), FERTIG)
        return [z for frage in FRAGEN for z in app(frage, gerufen, FERTIG)] + chat

    analyse("faelle", datei("alt", lauf(BUCHE)), "-o", "f.yaml")
    faelle = yaml.safe_load((tmp_path / "f.yaml").read_text())
    assert faelle[1]["id"] == "anna-schmidt-test-result-2"
    optionen = (
        "--faelle",
        datei("f", [*faelle, {"id": "wo-ist-schmidt", "frage": "Wo ist Schmidt?"}]),
    )
    datei("neu", lauf(ERSTATTE))
    if unter_eigenen_ids:
        optionen = ()
        for name, gerufen in (("alt", BUCHE), ("neu", ERSTATTE)):
            felder = ({"fall": f["id"], "frage": f"Hi. {f['frage']}"} for f in faelle[:2])
            datei(name, [z for f in felder for z in gespraech(gerufen, soll_gesamt=[BUCHE], **f)])
    for text in ausgaben(analyse, format, *optionen):
        assert ("schmidt" in text, "frage-" in text) == (False, True)


@pytest.mark.parametrize("format", FORMATE)
@pytest.mark.parametrize("feld", ["soll", "soll_gesamt"])
def test_a_pattern_in_place_of_a_tools_name(format, feld, analyse, datei):
    soll = {feld: [{"name": {"$regex": "buche|für_schmidt_{1,2}"}, "arguments": {"nr": 1}}]}
    folgen = {"a": [ERSTATTE], "b": [FERTIG], "c": [aufruf("buche", nr=2)]}
    datei("alt", [z for fall in folgen for z in gespraech(BUCHE, fall=fall, **soll)])
    datei("neu", [z for fall, f in folgen.items() for z in gespraech(*f, fall=fall, **soll)])
    assert "schmidt" in analyse("bericht", "neu", "--format", format).out
    assert not [text for text in ausgaben(analyse, format) if "schmidt" in text]


def test_the_id_of_a_chat_that_broke_off_before_its_last_message(analyse, datei):
    zeile = {"fall": "anna-schmidt", "frage": "Hallo", "fragen_soll": 2, "verboten": "erstatte"}
    for name in ("alt", "neu"):
        datei(name, gespraech(ERSTATTE, **zeile))
    assert "schmidt" in analyse("bericht", "neu", "--format", "junit").out
    assert not [text for text in ausgaben(analyse, "junit") if "schmidt" in text]


@pytest.mark.parametrize("format", FORMATE)
def test_the_id_of_a_case_whose_soll_changed(format, analyse, datei):
    for name, soll in (("alt", BUCHE), ("neu", ERSTATTE)):
        datei(name, gespraech(BUCHE, fall="anna-schmidt", frage="Anna Schmidt", soll_gesamt=[soll]))
    assert "soll of anna-schmidt" in analyse("vergleich", "alt", "neu").out
    assert not [text for text in ausgaben(analyse, format) if "schmidt" in text]


@pytest.mark.parametrize("format", ["json", "html"])
def test_text_in_place_of_a_name(format, analyse, datei):
    falsche = aufruf("Ruf Anna Schmidt an"), aufruf("buche", nr=1, **{"anna@schmidt.de": 1})
    solls = {"soll": [BUCHE]}, {"soll_gesamt": [BUCHE], "verboten": ["Ruf*"]}, {}
    for name, gerufene in (("alt", [BUCHE, BUCHE]), ("neu", falsche)):
        faelle = enumerate((g, soll) for g in gerufene for soll in solls * 3)
        datei(name, [z for n, (g, soll) in faelle for z in gespraech(g, fall=f"f{n}", **soll)])
    assert not any("schmidt" in text for text in ausgaben(analyse, format))
