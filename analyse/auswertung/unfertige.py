"""The rounds of a run whose end nobody saw."""

from msgspec import Struct

from analyse.begriffe import Aufruf
from analyse.laeufe.lauf import Lauf
from analyse.laeufe.runden import RUNDE
from analyse.laeufe.tabellen import MIT_ERWARTUNG, UNFERTIG, fall_ids


class Unfertige(Struct, frozen=True):
    runden: int
    bewertet: int  # those with an expectation
    faelle: list[str]
    aufruf: Aufruf | None  # of the first of those cases, if it waits for a recorded result


def unfertige(lauf: Lauf) -> Unfertige | None:
    if (runden := lauf.runden.filter(UNFERTIG)).is_empty():
        return None
    return Unfertige(
        runden.height,
        runden.join(lauf.antworten.filter(MIT_ERWARTUNG), on=RUNDE, how="semi").height,
        fall_ids(runden, UNFERTIG),
        next(lauf.runden_zu(runden.head(1))).unbeantworteter,
    )
