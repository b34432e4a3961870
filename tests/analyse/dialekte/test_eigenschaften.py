"""Seeded properties of the text reader."""

import random

import pytest

from analyse import beurteile
from analyse.dialekte.denken import HUELLEN
from analyse.dialekte.familien import DIALEKTE
from analyse.dialekte.leser import lies_text
from tests.analyse.dialekte.schreibweisen import SCHREIBWEISEN, SPLITTER, zufaellige_aufrufe

JE_SCHREIBWEISE = pytest.mark.parametrize(("dialekt", "schreibe"), SCHREIBWEISEN)


def test_every_dialect_has_a_writer():
    assert {dialekt for dialekt, _ in SCHREIBWEISEN} == set(DIALEKTE)
    assert len(DIALEKTE) == 16


@JE_SCHREIBWEISE
def test_any_call_reads_back_equal(dialekt, schreibe):
    zufall = random.Random(1)
    for _ in range(150):
        aufrufe, werkzeuge = zufaellige_aufrufe(zufall)
        huelle = zufall.choice(HUELLEN)
        entwurf = schreibe([{"name": "entwurf", "arguments": {}}])
        denken = zufall.choice(
            ["", f"{huelle.anfang}{entwurf}{huelle.schluss}\n", f"{entwurf}\n</think>"]
        )
        text = denken + schreibe(aufrufe) + zufall.choice(["", "\n", "<|im_end|>", "</s>"])
        for erzwungen in (None, dialekt):
            urteil = beurteile(
                text, aufrufe, werkzeuge=werkzeuge, reihenfolge=True, dialekt=erzwungen
            )
            assert (urteil.befund, urteil.dialekt) == ("gelungen", dialekt), text


@JE_SCHREIBWEISE
def test_any_prefix_at_the_limit_is_cut_or_complete(dialekt, schreibe):
    zufall = random.Random(2)
    for _ in range(12):
        aufrufe, werkzeuge = zufaellige_aufrufe(zufall)
        text = zufall.choice(["", "<think>\nHm.\n</think>\n"]) + schreibe(aufrufe)
        befunde = [
            beurteile(text[:bis], aufrufe, werkzeuge=werkzeuge, finish_reason="length").befund
            for bis in range(len(text) + 1)
        ]
        falsche = [
            text[:bis] for bis, b in enumerate(befunde) if b not in ("abgeschnitten", "gelungen")
        ]
        assert not falsche
        assert (befunde[0], befunde[-1]) == ("abgeschnitten", "gelungen")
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
