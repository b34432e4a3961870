"""The wrappers around a model's reasoning."""

import re

from msgspec import Struct

from analyse.dialekte.form import Text


class Huelle(Struct, frozen=True):
    """`allein` says whether the opening marker may have been part of the prompt."""

    anfang: str
    schluss: str
    allein: bool = True


HUELLEN = (
    Huelle("<think>", "</think>"),
    Huelle("<seed:think>", "</seed:think>"),
    Huelle("<thinking>", "</thinking>"),
    Huelle("[THINK]", "[/THINK]"),
    Huelle("<|START_THINKING|>", "<|END_THINKING|>"),
    Huelle("<|channel>thought", "<channel|>"),
    Huelle("<|channel|>analysis<|message|>", "<|end|>", allein=False),
    Huelle("Here is my thought process:", "Here is my response:", allein=False),
)

_IM_SATZ = re.compile(r"\S[ `'\"(]")
_SATZ_GEHT_WEITER = re.compile(r"[ `'\"),.\-]")


def nur_erwaehnt(text: Text, von: int, bis: int) -> bool:
    """Whether a marker stands in the middle of a sentence."""
    davor = text.inhalt[max(von - 2, 0) : von]
    im_satz = _IM_SATZ.fullmatch(davor) or davor.endswith("`")
    return bool(im_satz and _SATZ_GEHT_WEITER.match(text.inhalt, bis))
