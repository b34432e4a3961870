"""What a case is called where its id is a hash, which tells a reader nothing."""

import re

from msgspec import Struct

from analyse.erwartung.korrektur import korrektur_fuer
from analyse.protokoll.zeile import Zeile
from analyse.schnittstellen.anfrage import gespraech, ist_abgeleitet
from analyse.urteil.urteilsoptionen import Urteilsoptionen

# A UUID or a long run of hexadecimal digits, perhaps behind a word.
_HASH = re.compile(
    r"(?i:(?:[a-z]+[-_])?(?=.*[a-f])(?:[0-9a-f]{12,}|[0-9a-f]{8}(?:-[0-9a-f]{4,12}){4}))"
)


class Fallname(Struct, frozen=True):
    """Its id in --faelle, and the user's messages."""

    name: str | None
    frage: str | None


def ist_hash(fall: str) -> bool:
    return ist_abgeleitet(fall) or _HASH.fullmatch(fall) is not None


def fallname(zeile: Zeile, optionen: Urteilsoptionen) -> Fallname:
    korrektur = korrektur_fuer(zeile, optionen.korrekturen, optionen.regeln.maskiere)
    name = korrektur.name if korrektur else None
    frage = " / ".join(gespraech(zeile.anfrage.koerper).fragen) or zeile.anfrage.frage
    return Fallname(None if not name or ist_hash(name) else name, frage)
