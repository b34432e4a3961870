"""A text's sentences, and which of another's they stand for."""

import re
from collections.abc import Iterator, Sequence, Set
from difflib import SequenceMatcher

from msgspec import Struct

from analyse.erwartung.muster import maskiere

# Before the blanks that end a line, or that follow a sentence. A list's number is no sentence.
_FUGE = re.compile(
    r"""(?<=\S)(?=[ \t]*\r?\n)
    | (?: (?<=[.!?]) | (?<=[.!?]["'”)]) ) (?<!^\d\.) (?<!^\d\d\.) (?<!\ \ \d\.) (?=[ ]+[^\sa-zäöü])
    | (?<=[。\uff01\uff1f])(?=\S)""",
    re.VERBOSE | re.MULTILINE,
)
_MIN_AEHNLICH = 0.4


class Satz(Struct, frozen=True):
    davor: str | None  # the blanks, unless it is the first
    text: str
    verglichen: str  # under the masks


class Satzpaar(Struct, frozen=True):
    """A sentence in the old prompt and the new, reworded or not, or in only one."""

    alt: Satz | None
    neu: Satz | None


def saetze(text: str, masken: Sequence[str]) -> Iterator[Satz]:
    """What a mask covers is not split."""
    text = text.strip()
    ganz, anfang = maskiere(text, masken), 0
    fugen = (fuge.start() for fuge in _FUGE.finditer(text))
    for ende in (*fugen, len(text)):
        if ende > anfang and "".join(maskiere([text[:ende], text[ende:]], masken)) == ganz:
            satz = text[anfang:ende].lstrip()
            davor = text[anfang : ende - len(satz)] if anfang else None
            yield Satz(davor, satz, maskiere(satz, masken))
            anfang = ende


def _aehnlichkeit(a: Satz, b: Satz) -> float:
    x, y = (set(re.findall(r"\w+", satz.verglichen.casefold())) for satz in (a, b))
    return len(x & y) / (len(x | y) or 1)


def _umgeschriebene(alte: list[Satz], neue: list[Satz], bleibende: Set[str]) -> Iterator[Satzpaar]:
    """A stretch without any equal sentence. One that stands elsewhere was moved, not reworded."""
    mindestens = 0 if len(alte) == len(neue) == 1 else _MIN_AEHNLICH
    for alt in alte:
        naehe = [
            _aehnlichkeit(alt, neu)
            if bleibende.isdisjoint((alt.verglichen, neu.verglichen))
            else -1
            for neu in neue
        ]
        if max(naehe, default=-1) < mindestens:
            yield Satzpaar(alt, None)
            continue
        stelle = naehe.index(max(naehe))
        yield from (Satzpaar(None, neu) for neu in neue[:stelle])
        yield Satzpaar(alt, neue[stelle])
        neue = neue[stelle + 1 :]
    yield from (Satzpaar(None, neu) for neu in neue)


def satzpaare(alte: list[Satz], neue: list[Satz], bleibende: Set[str]) -> Iterator[Satzpaar]:
    """In an order that holds for both."""
    a, b = ([satz.verglichen for satz in seite] for seite in (alte, neue))
    for art, a_von, a_bis, b_von, b_bis in SequenceMatcher(None, a, b, False).get_opcodes():
        seiten = alte[a_von:a_bis], neue[b_von:b_bis]
        yield from map(Satzpaar, *seiten) if art == "equal" else _umgeschriebene(*seiten, bleibende)
