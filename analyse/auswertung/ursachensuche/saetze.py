"""Two system prompts, sentence by sentence."""

import re
from collections.abc import Callable, Iterator, Sequence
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

    @property
    def gleich(self) -> bool:
        return bool(self.alt and self.neu and self.alt.verglichen == self.neu.verglichen)


def _saetze(text: str, masken: Sequence[str]) -> Iterator[Satz]:
    """What a mask covers is not split."""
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


def _umgeschriebene(alte: list[Satz], neue: list[Satz]) -> Iterator[Satzpaar]:
    """A stretch without any equal sentence."""
    if len(alte) == len(neue) == 1:
        yield Satzpaar(alte[0], neue[0])
        return
    for alt in alte:
        naehe = [_aehnlichkeit(alt, neu) for neu in neue]
        if max(naehe, default=0) < _MIN_AEHNLICH:
            yield Satzpaar(alt, None)
            continue
        stelle = naehe.index(max(naehe))
        yield from (Satzpaar(None, neu) for neu in neue[:stelle])
        yield Satzpaar(alt, neue[stelle])
        neue = neue[stelle + 1 :]
    yield from (Satzpaar(None, neu) for neu in neue)


def satzpaare(alt: str, neu: str, masken: Sequence[str]) -> Iterator[Satzpaar]:
    """In an order that holds for both prompts."""
    alte, neue = (list(_saetze(text.strip(), masken)) for text in (alt, neu))
    a, b = ([satz.verglichen for satz in seite] for seite in (alte, neue))
    for art, a_von, a_bis, b_von, b_bis in SequenceMatcher(None, a, b, False).get_opcodes():
        seiten = alte[a_von:a_bis], neue[b_von:b_bis]
        yield from map(Satzpaar, *seiten) if art == "equal" else _umgeschriebene(*seiten)


def _raender(text: str) -> tuple[str, str]:
    return text.removesuffix(text.lstrip()), text.removeprefix(text.rstrip())


class Auftaktpaar:
    def __init__(self, alt: str, neu: str, masken: Sequence[str]) -> None:
        self.paare = list(satzpaare(alt, neu, masken))
        self._raender = _raender(alt or neu), _raender(neu or alt)

    def andere_fuge(self) -> tuple[str, str] | None:
        """The first place where both have other blanks."""
        innere = ((p.alt.davor, p.neu.davor) for p in self.paare if p.alt and p.neu)
        for alt, neu in (*zip(*self._raender, strict=True), *innere):
            if alt is not None and neu is not None and alt != neu:
                return alt, neu
        return None

    def text(self, zurueck: Callable[[Satzpaar], bool], alte_fugen: bool) -> str:
        stuecke = []
        for paar in self.paare:
            if satz := paar.alt if not paar.gleich and zurueck(paar) else paar.neu:
                seiten = (paar.alt, paar.neu) if alte_fugen else (paar.neu, paar.alt)
                fugen = (seite.davor for seite in seiten if seite and seite.davor is not None)
                stuecke += [next(fugen, " "), satz.text]
        vorn, hinten = self._raender[not alte_fugen]
        return "".join([vorn, *stuecke[1:], hinten]) if stuecke else ""
