"""Two texts against each other, word by word."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Literal

from msgspec import Struct

_UMFELD = 8  # words and gaps kept on each side of a change
_MAX_WORTPAARE = 4_000_000
_MAX_ZUFALL = 3  # equal words between two changes
_MARKEN = {"gleich": "%s", "weg": "[-%s-]", "dazu": "{+%s+}"}


class Stueck(Struct, frozen=True):
    text: str
    art: Literal["gleich", "weg", "dazu"] = "gleich"


class _Stelle(Struct, frozen=True):
    gleich: bool
    alt: list[str]
    neu: list[str]


def _umfeld(worte: list[str], am_anfang: bool, am_ende: bool) -> str:
    vorn, hinten = (0 if am_anfang else _UMFELD), (0 if am_ende else _UMFELD)
    if len(worte) <= vorn + hinten + _UMFELD:
        return "".join(worte)
    return "".join(worte[:vorn]) + " ... " + "".join(worte[len(worte) - hinten :])


def _ist_zufall(davor: _Stelle, dazwischen: _Stelle, danach: _Stelle) -> bool:
    geaendert = max(map(len, (davor.alt, davor.neu, danach.alt, danach.neu)))
    return len(dazwischen.alt) <= min(geaendert, _MAX_ZUFALL)


def _stellen(a: list[str], b: list[str]) -> list[_Stelle]:
    """A rewritten sentence keeps a word here and there, and still is one change."""
    abgleich = SequenceMatcher(None, a, b, autojunk=len(a) * len(b) > _MAX_WORTPAARE)
    stellen: list[_Stelle] = []
    for art, a_von, a_bis, b_von, b_bis in abgleich.get_opcodes():
        stelle = _Stelle(art == "equal", a[a_von:a_bis], b[b_von:b_bis])
        if not stelle.gleich and stellen[1:] and _ist_zufall(stellen[-2], stellen[-1], stelle):
            dazwischen, davor = stellen.pop(), stellen.pop()
            stelle.alt[:0], stelle.neu[:0] = davor.alt + dazwischen.alt, davor.neu + dazwischen.neu
        stellen.append(stelle)
    return stellen


def wortstuecke(alt: str, neu: str) -> Iterator[Stueck]:
    """What went and what came, between shortened stretches of what stayed."""
    stellen = _stellen(*(re.findall(r"\S+\s*|\s+", text) for text in (alt, neu)))
    for stelle in stellen:
        if stelle.gleich:
            yield Stueck(_umfeld(stelle.alt, stelle is stellen[0], stelle is stellen[-1]))
            continue
        weg, dazu = "".join(stelle.alt), "".join(stelle.neu)
        # Words are compared with their gap, which is all that changes where text is appended.
        if weg and dazu and (wort := stelle.alt[0].rstrip()) == stelle.neu[0].rstrip():
            yield Stueck(wort)
            weg, dazu = weg[len(wort) :], dazu[len(wort) :]
        if weg:
            yield Stueck(weg, "weg")
        if dazu:
            yield Stueck(dazu, "dazu")


def wortdiff(alt: str, neu: str) -> str:
    """Marks changes as git does: [-removed-]{+added+}."""
    return "".join(_MARKEN[stueck.art] % stueck.text for stueck in wortstuecke(alt, neu)).strip()
