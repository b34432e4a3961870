"""What a question is asked under. One question under two of these is two cases."""

import re
from collections.abc import Iterable
from functools import lru_cache

from msgspec import Struct

from analyse.erwartung.muster import MASKE, maskiere
from analyse.protokoll.platzhalter import ohne_nummern
from analyse.protokoll.zeile import Anfrage
from analyse.schnittstellen.lesen.anfrage import lies_anfrage
from analyse.schnittstellen.lesen.nachrichtenfolge import Nachrichtenfolge

_MONAT = (
    r"(?:jan|feb|m[aä]r|apr|ma[iy]|ju[nl]|aug|sep|o[ck]t|nov|de[cz])"
    r"(?:uary?|ruary?|ch|z|il|[eyi]|ust|t?ember|t|ober)?\b\.?"
)
_DATEN_UND_IDS = (
    r"\d{4}年\d\d?月\d\d?日",
    r"\d{4}-\d\d-\d\d(?:T[\d:.]+)?|\d\d?[./]\d\d?[./]\d{2,4}|\d{4}/\d\d?/\d\d?",
    r"\d\d?:\d\d(?::[\d.]+)?(?: ?[ap]m\b)?",
    rf"(?:\d\d?(?:st|nd|rd|th|\.)? (?:of )?)?{_MONAT}(?: \d\d?(?:st|nd|rd|th)?\b)?,?(?: \d{{4}})?",
    r"(?:mon|tues|wednes|thurs|fri|satur|sun)day|(?:mon|diens|donners|frei|sams|sonn)tag|mittwoch",
    r"(?:mon|tue|wed|thu|fri|sat|sun)\b",
    # A number of up to six digits may be a limit, and a word with a digit or two a level.
    r"\d{7,}\b|(?=[\w-]{0,80}[a-z])(?=(?:[a-z_-]{0,20}\d){3})[\w-]+",
)
_WECHSELND = re.compile(rf"\b(?:{'|'.join(_DATEN_UND_IDS)})|\[redacted\]", re.IGNORECASE | re.ASCII)
_BENANNTE_ID = re.compile(
    r"(?ia)((?:[\W_](?:id|nr|no|number|session|request|ticket|customer|order))\W{1,4}|#)[\w-]{0,80}\d[\w-]*"
)


class Rahmen(Struct, frozen=True, gc=False, cache_hash=True):
    """The system prompt as it is compared, and the names of the offered tools."""

    auftakt: str
    werkzeuge: tuple[str, ...] = ()

    def naehe(self, anderer: "Rahmen") -> float:
        """From 0 to 2: the shares of tools and of words that both have."""
        worte = _anteil(self.auftakt.split(), anderer.auftakt.split())
        return _anteil(self.werkzeuge, anderer.werkzeuge) + worte


def _anteil(eine: Iterable[str], andere: Iterable[str]) -> float:
    a, b = set(eine), set(andere)
    return len(a & b) / len(a | b) if a or b else 1


def ohne_wechselndes(text: str) -> str:
    return _WECHSELND.sub(MASKE, _BENANNTE_ID.sub(rf"\1{MASKE}", f" {text}"))


@lru_cache(maxsize=64)
def rahmen_von(auftakt: str, werkzeuge: tuple[str, ...], masken: tuple[str, ...]) -> Rahmen:
    text = ohne_wechselndes(maskiere(ohne_nummern(auftakt), masken))
    return Rahmen(" ".join(text.split()), werkzeuge)


def ist_anderer_agent(erste: Anfrage, spaetere: Anfrage, masken: tuple[str, ...]) -> bool:
    """One agent may change its prompt or its tools within a round, but not both."""
    auftakte = {
        rahmen_von(Nachrichtenfolge(a.koerper).auftakt, (), masken) for a in (erste, spaetere)
    }
    angebote = {(w := lies_anfrage(a, None).werkzeuge) and w.summe for a in (erste, spaetere)}
    return len(auftakte) == len(angebote) == 2
