"""The page's summary says what is known, hides nothing that matters, and names no folder."""

import html
import re

import pytest

from analyse.darstellung.ratstexte import TEXTE
from analyse.darstellung.sprache import SCHLICHT
from tests.gespraeche import WERKZEUGE
from tests.saetze import runden, satz


@pytest.fixture
def offen(analyse):
    """The summary's text, without what is folded."""

    def text(*befehl):
        seite = analyse(*befehl, "--format", "html").out
        seite = seite[seite.index("<main>") : seite.index('<div class="anhang">')]
        seite = re.sub(r"(?s)</summary>.*?</details>|<[^>]*>", " ", seite)
        return html.unescape(" ".join(seite.split()))

    return text


def anfrage(auftakt="Hilf.", **felder):
    verlauf = [{"role": "system", "content": auftakt}, {"role": "user", "content": "?"}]
    return {"anfrage": {"model": "m", "messages": verlauf, "tools": WERKZEUGE, **felder}}


@pytest.mark.parametrize(
    ("alt", "neu", "unbekannt"),
    [
        ({}, {}, "model, system prompt, tools, parameters"),
        ({"auftakt": "Hilf."}, {"auftakt": "Hilf."}, "model, tools, parameters"),
        (anfrage(), {"frage": "?"}, "model, system prompt, tools, parameters"),
        (anfrage(), anfrage(), None),
    ],
)
def test_only_what_both_logs_record_is_called_the_same(alt, neu, unbekannt, offen, datei):
    text = offen("vergleich", datei("a", [satz(**alt)]), datei("b", [satz("a", "-", **neu)]))
    assert ("of the same model" in text, "are the same" in text) == (not unbekannt,) * 2
    assert not unbekannt or f"do not show whether these differ: {unbekannt}." in text


def test_a_change_does_not_take_the_credit_of_a_model_that_no_log_names(analyse, datei):
    paar = datei("a", [satz("a", "-", auftakt="Hilf.")]), datei("b", [satz(auftakt="Eile.")])
    assert "By cause: system prompt or model +100.0" in analyse("vergleich", *paar).fliesstext


def test_no_fold_hides_the_system_prompt_or_a_stage_that_moved(offen, analyse, datei):
    def lauf(name, folge):
        felder = anfrage(f"Sei {name}.", **{f"regler{n}": name for n in range(12)})
        return datei(name, [satz(f"f{n}", a, stufe=f"S{n}", **felder) for n, a in enumerate(folge)])

    paar = lauf("knapp", "+" * 8 + "-" * 8), lauf("genau", "+" * 7 + "-" + "+" * 8)
    text = offen("vergleich", *paar)
    assert re.findall(r"\bS(\d+) knapp", text) == [str(n) for n in range(7, 16)]
    assert "Sei genau." in text
    assert "10 more changes: regler" in text
    assert "Sei genau." in analyse("vergleich", *paar).out


def test_the_gate_shows_all_reasons_of_a_pair_and_says_what_a_series_is_held_against(offen, datei):
    alt = datei("a", runden({"a": "++", "b": "++", "c": "++", "d": "++"}))
    neu = datei("b", [*runden({"a": "--", "b": "!!"}), satz("c", "w", verboten="suche")])
    text = offen("vergleich", alt, neu, "--schranke", "fall", "--max-kostenfaktor", "2")
    assert ("cases that got worse" in text, "more reason" in text) == (True, False)
    reihe = "vergleich", alt, neu, datei("c", runden({"a": "++"})), "--schranke", "fall"
    assert "each run against the first, and not against the one before" in offen(*reihe)
    assert "each run against the one before" in offen(*reihe, "--gegen", "vorher")


@pytest.mark.parametrize(
    ("enden", "kurze"),
    [
        (("v1-q4", "v2-q4", "v10-q4"), "…-prompt-v1… → …-prompt-v10…"),
        (("v1", "v1-b", "v1-c"), "…-prompt-v1 → …-prompt-v1-c"),
    ],
)
def test_long_names_go_by_the_words_in_which_they_differ(enden, kurze, offen, datei):
    namen = [f"qwen3-coder-30b-instruct-prompt-{ende}" for ende in enden]
    text = offen("vergleich", *(datei(name, [satz()]) for name in namen))
    assert f"{kurze}: no change" in text
    assert f"3 {namen[2]}" in text


def test_all_advice_keeps_a_remedy(offen, datei):
    for text in TEXTE.values():
        for gesetzt in ("", "x"):
            namen = re.findall(r"{(\w+)", text.versuch)
            werte = {name: gesetzt for name in namen if name not in ("tipp", "soll")}
            assert SCHLICHT(text.versuch, **werte).strip(), text
    assert "Try: Raise the limit." in offen("bericht", datei("a", runden({"a": "/"})))


@pytest.mark.parametrize("optionen", [(), ("--ohne-inhalte",)])
def test_the_file_names_no_folder_of_the_sender(optionen, analyse, datei, tmp_path):
    laeufe = []
    for n, ordner in enumerate(("anna berg/kunde/eins", "anna berg/kunde/zwei", "anna berg/logs")):
        (tmp_path / ordner).mkdir(parents=True)
        modell = f"/home/anna berg/stand{n}/modell.gguf"
        felder = anfrage(model=modell, lora=[{"path": f"C:\\Users\\anna\\lora{n}"}])
        felder |= {"tag": modell} if n == 2 else {}
        zeilen = [satz("a", "/", **felder), *[satz("b", "+-"[n % 2], **felder)] * 2, {"format": 1}]
        laeufe.append(datei(f"{ordner}/lauf.jsonl", zeilen))
    angaben = tmp_path / laeufe[0], tmp_path / laeufe[1], f"{tmp_path}/anna berg/logs/"
    regel = ("--maskiere", f"{tmp_path}/anna berg/kunde/[a-z]+")
    for befehl in (("vergleich", *angaben, "--schranke", "fall", *regel), ("bericht", laeufe[0])):
        seite = analyse(*befehl, *optionen, "--format", "html").out
        assert not re.findall(rf".{{0,40}}(?:anna|{tmp_path.name}).{{0,40}}", seite)
        assert optionen or "lauf.jsonl, line 4: skipped" in seite
    seite = analyse("vergleich", laeufe[0], angaben[1], *optionen, "--format", "html").out
    assert "<title>eins → zwei</title>" in seite
    assert optionen or "stand1/modell.gguf" in seite


def test_a_setting_that_is_no_path_stays(offen, datei):
    werte = ("ja / nein/vielleicht", "org/modell", "/ende", "https://example.org/a/b")
    paar = (datei(n, [satz(**anfrage(stop=s))]) for n, s in (("a", "x"), ("b", ", ".join(werte))))
    assert ", ".join(werte) in offen("vergleich", *paar)
