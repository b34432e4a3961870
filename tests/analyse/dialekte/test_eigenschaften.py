"""Seeded properties of the text reader."""

import random

import pytest

from analyse import beurteile
from analyse.dialekte.familien import DIALEKTE
from analyse.dialekte.leser import lies_text
from tests.analyse.dialekte.anfaenge import urteile_je_anfang
from tests.analyse.dialekte.schreibweisen import (
    DENKHUELLEN,
    DENKNACHRICHTEN,
    SCHREIBWEISEN,
    SPLITTER,
    zufaellige_aufrufe,
)
from tests.saetze import RICHTIG, hermes

JE_SCHREIBWEISE = pytest.mark.parametrize(("dialekt", "schreibe"), SCHREIBWEISEN)


def ungezwungen(dialekt):
    """No flag, unless the text cannot show the dialect."""
    return None if DIALEKTE[dialekt].formen else dialekt


def test_every_dialect_has_a_writer():
    assert {dialekt for dialekt, _ in SCHREIBWEISEN} == set(DIALEKTE)


@JE_SCHREIBWEISE
def test_any_call_reads_back_equal(dialekt, schreibe):
    zufall = random.Random(1)
    for _ in range(80):
        aufrufe, werkzeuge = zufaellige_aufrufe(zufall)
        anfang, schluss = zufall.choice(DENKHUELLEN)
        entwurf = schreibe([{"name": "entwurf", "arguments": {}}])
        denken = zufall.choice(["", f"{anfang}{entwurf}{schluss}\n", f"{entwurf}\n{schluss}"])
        text = denken + schreibe(aufrufe) + zufall.choice(["", "\n", "<|im_end|>", "</s>"])
        for erzwungen in (dialekt, ungezwungen(dialekt)):
            urteil = beurteile(
                text, aufrufe, werkzeuge=werkzeuge, reihenfolge=True, dialekt=erzwungen
            )
            assert urteil.befund == "gelungen", text
            # Without arguments, Xing's call is GLM's.
            assert urteil.dialekt == dialekt or (dialekt == "xing" and not erzwungen), text


@pytest.mark.parametrize(("anfang", "schluss"), DENKHUELLEN + DENKNACHRICHTEN)
def test_reasoning_holds_no_call_and_no_words(anfang, schluss):
    entwurf = hermes(RICHTIG)
    assert beurteile(f"{anfang}{entwurf}{schluss}Nein.", []).befund == "gelungen"
    assert beurteile(f"{anfang}Hm.{schluss}", []).befund == "keine_antwort"
    assert beurteile(f"{anfang}{entwurf}", [RICHTIG]).hinweise == ("aufruf_im_denken",)
    allein = beurteile(f"{entwurf}\n{schluss}", [RICHTIG]).befund
    assert allein == ("aufruf_fehlt" if (anfang, schluss) in DENKHUELLEN else "gelungen")


@JE_SCHREIBWEISE
def test_any_prefix_at_the_limit_is_cut_or_complete_and_never_wrong_already(dialekt, schreibe):
    zufall = random.Random(2)
    for geordnet in (True, False) * 2:
        aufrufe, werkzeuge = zufaellige_aufrufe(zufall)
        text = zufall.choice(["", "<think>\nHm.\n</think>\n"]) + schreibe(aufrufe)
        soll = aufrufe if geordnet else aufrufe[::-1]
        urteile = urteile_je_anfang(
            text, soll, ungezwungen(dialekt), werkzeuge=werkzeuge, reihenfolge=geordnet
        )
        assert not [text[:bis] for bis, u in enumerate(urteile) if "schon_falsch" in u.hinweise]
        befunde = [urteil.befund for urteil in urteile]
        falsche = [
            text[:bis] for bis, b in enumerate(befunde) if b not in ("abgeschnitten", "gelungen")
        ]
        assert not falsche
        assert (befunde[0], befunde[-1]) == ("abgeschnitten", "gelungen")
        # There, a bare name is a whole call of GLM's until the next character comes.
        if dialekt in ("hunyuan", "xing") and not aufrufe[-1]["arguments"]:
            continue
        assert befunde == sorted(befunde), text[: "".join(b[0] for b in befunde).find("ga") + 1]


def test_no_text_makes_the_reader_raise():
    zufall = random.Random(3)
    for _ in range(8000):
        text = zufall.choice(SCHREIBWEISEN)[1](zufaellige_aufrufe(zufall)[0])
        for _ in range(zufall.randint(1, 3)):
            von = zufall.randint(0, len(text))
            text = (
                text[:von]
                + zufall.choice([*SPLITTER, "", "\ud83d", "\0"])
                + text[von + zufall.randrange(9) :]
            )
        lesung = lies_text(text)
        assert lesung.bruch is None or 0 <= lesung.bruch.stelle <= len(text), text
