"""What `bewerte` changed, in counts of lines."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from msgspec import Struct

from analyse.laeufe.fallname import Fallname
from analyse.laeufe.lauf import Lauf
from analyse.laeufe.neubewertung import Kopie, Umwertung, Zeilenbilanz
from analyse.laeufe.regelwirkung import Regelwirkung, regelwarnungen, wirkungen_je_lauf
from analyse.laeufe.tabellen import MIT_MASSSTAB, haeufigkeiten
from analyse.meldung import Warnung


class Uebergang(Struct, frozen=True):
    alt: str
    neu: str
    anzahl: int


class Neubewertung(Struct, frozen=True):
    """`umwertungen` names the first changed lines."""

    ziel: str
    zeilen: int
    uebersprungen: int
    gespeichert: int
    geaendert: int
    befunde: dict[str, int]
    uebergaenge: list[Uebergang]
    umwertungen: list[Umwertung]
    parser: dict[str, int]
    runden: dict[str, int]  # the verdicts of those that are judged as a whole
    regeln: dict[str, list[Regelwirkung]]  # by run
    fallnamen: dict[str, Fallname]
    warnungen: list[Warnung]
    tags: list[str]  # of the runs that it has from a folder of protocols


def neubewertung(kopie: Kopie, laeufe: Sequence[Lauf]) -> Neubewertung:
    """`laeufe` are those of the copy, if it has more to tell than its lines."""
    runden = Counter[str]()
    for lauf in laeufe:
        runden.update(haeufigkeiten(lauf.gespraeche.filter(MIT_MASSSTAB)["befund"]))

    def zaehle_nach(merkmal: Callable[[Zeilenbilanz], Any]) -> dict[Any, int]:
        anzahlen = Counter(filter(None, map(merkmal, kopie.ausgaenge.elements())))
        return dict(sorted(anzahlen.items(), key=lambda paar: (-paar[1], paar[0])))

    wege = zaehle_nach(lambda a: a.alt not in (None, a.neu) and (a.alt, a.neu))
    return Neubewertung(
        ziel=str(kopie.ziel),
        zeilen=kopie.ausgaenge.total(),
        uebersprungen=kopie.uebersprungen,
        gespeichert=sum(anzahl for ausgang, anzahl in kopie.ausgaenge.items() if ausgang.alt),
        geaendert=sum(wege.values()),
        befunde=zaehle_nach(lambda a: a.neu),
        uebergaenge=[Uebergang(alt, neu, anzahl) for (alt, neu), anzahl in wege.items()],
        umwertungen=kopie.umwertungen,
        parser=zaehle_nach(lambda a: a.parser),
        runden=dict(runden.most_common()),
        regeln=wirkungen_je_lauf(laeufe),
        fallnamen=kopie.fallnamen,
        warnungen=[*kopie.warnungen, *regelwarnungen(laeufe)],
        tags=kopie.tags,
    )
