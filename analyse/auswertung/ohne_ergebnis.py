"""The rounds of a run that ended for want of a call's result."""

from msgspec import Struct

from analyse.begriffe import Aufruf
from analyse.laeufe.lauf import Lauf
from analyse.laeufe.tabellen import OHNE_ERGEBNIS, fall_ids


class OhneErgebnis(Struct, frozen=True):
    runden: int
    bewertet: int  # those with an expectation
    faelle: list[str]
    aufruf: Aufruf | None  # of the first of those cases


def ohne_ergebnis(lauf: Lauf) -> OhneErgebnis | None:
    if (runden := lauf.runden.filter(OHNE_ERGEBNIS)).is_empty():
        return None
    return OhneErgebnis(
        runden.height,
        runden["mit_soll"].to_list().count(True),
        fall_ids(runden, OHNE_ERGEBNIS),
        next(lauf.runden_zu(runden.head(1))).unbeantworteter,
    )
