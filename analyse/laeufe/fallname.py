"""What a case is called where its id is a hash, which tells a reader nothing."""

import re
import unicodedata

from msgspec import Struct

from analyse.protokoll.fallkennung import ist_abgeleitet
from analyse.protokoll.zeile import Zeile
from analyse.schnittstellen.lesen.anfrage import gespraech
from analyse.urteil.urteilsoptionen import Urteilsoptionen

# A UUID or a long run of hexadecimal digits, perhaps behind a word.
_HASH = re.compile(
    r"(?i:(?:[a-z]+[-_])?(?=.*[a-f])(?:[0-9a-f]{12,}|[0-9a-f]{8}(?:-[0-9a-f]{4,12}){4}))"
)
_MAX_ID = 40
_UMLAUTE = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})
_MIN_GEMEINSAME = 3


class Fallname(Struct, frozen=True, omit_defaults=True):
    """Its id in --faelle, and the user's messages.

    Beside others that ask the same, `mit` and `ohne` are words of the system prompt, or tools.
    """

    name: str | None
    frage: str | None
    mit: list[str] = []
    ohne: list[str] = []


def ist_hash(fall: str) -> bool:
    return ist_abgeleitet(fall) or _HASH.fullmatch(fall) is not None


def _worte(text: str) -> list[str]:
    gefaltet = unicodedata.normalize("NFKC", text).casefold().translate(_UMLAUTE)
    return re.findall(r"[^\W_]+", gefaltet)


def lesbare_id(frage: str) -> str:
    """From its first words."""
    kennung, *weitere = _worte(frage) or ["fall"]
    for wort in weitere:
        if len(kennung) + len(wort) >= _MAX_ID:
            break
        kennung += f"-{wort}"
    return kennung[:_MAX_ID]


def zitiert(kennung: str, fragen: list[str]) -> bool:
    """Whether an id was made from one of these questions, even if that was edited since."""
    gemacht = not {kennung, re.sub(r"-\d+$", "", kennung)}.isdisjoint(map(lesbare_id, fragen))
    return gemacht or len(set(_worte(kennung)) & set(_worte(" ".join(fragen)))) >= _MIN_GEMEINSAME


def fallname(zeile: Zeile, optionen: Urteilsoptionen) -> Fallname:
    korrektur = optionen.korrekturen.get(zeile.fall)
    name = korrektur.name if korrektur else None
    frage = " / ".join(gespraech(zeile.anfrage.koerper).fragen) or zeile.anfrage.frage
    return Fallname(None if not name or ist_hash(name) else name, frage)
