"""A first request that comes again after it failed or broke: a retry, or the next round?

A test loop asks each question equally often, whatever came of it. To take its next round for a
retry would hide a failure. So it is a retry unless the run shows such a loop.
"""

from collections import defaultdict
from statistics import multimode

from analyse.runden.glied import Ausgang
from analyse.runden.strang import Strang


def _ausgang(strang: Strang) -> Ausgang:
    return strang.stationen[0].glied.antwort.ausgang


def _nach_fragen(straenge: list[Strang]) -> list[list[Strang]]:
    gruppen: dict[object, list[Strang]] = defaultdict(list)
    for strang in (strang for strang in straenge if strang.rahmen and not strang.davor):
        erstes = strang.erstes
        gruppen[erstes.platz.fall, erstes.umfeld.spur, strang.rahmen].append(strang)
    return list(gruppen.values())


def _hole_nach(strang: Strang, erlaubte: int, auch_zerbrochene: bool) -> int:
    """Takes over the attempts before it, and gives their number."""
    station, anzahl, davor = strang.stationen[0], 0, strang.anlauf_von
    while anzahl < erlaubte and davor and len(davor.stationen) == 1 and not davor.letzte.danach:
        if not auch_zerbrochene and _ausgang(davor) is Ausgang.ZERBROCHEN:
            break
        station.versuche = davor.letzte.glieder + station.versuche
        station.erster_rang = davor.letzte.erster_rang
        davor.stationen, davor.aufgegangen = [], strang
        anzahl, davor = anzahl + 1, davor.anlauf_von
    return anzahl


def vereine_anlaeufe(straenge: list[Strang], frueher: dict[str, int]) -> None:
    """Only those that got a whole answer in the end.

    `frueher` has the rounds of each question that an earlier run repeated, and gains this run's.
    """
    gruppen = _nach_fragen(straenge)
    glatte = [len(g) for g in gruppen if not any(strang.anlauf_von for strang in g)]
    ueblich = min(multimode(glatte), default=0)
    belegt = glatte.count(ueblich) > 1
    wiederholt = any(_ausgang(strang) is Ausgang.GANZ for g in gruppen for strang in g[:-1])
    for gruppe in (gruppe for gruppe in gruppen if gruppe[1:]):
        fall, zerbrochen = gruppe[0].erstes.platz.fall, Ausgang.ZERBROCHEN in map(_ausgang, gruppe)
        # An error blames no model, so it takes more to call its sequel a loop.
        runden = ueblich if zerbrochen or belegt else 0
        runden = len(gruppe) if frueher.get(fall) == len(gruppe) else runden
        erlaubte = len(gruppe) - runden if len(gruppe) >= runden else len(gruppe)
        for strang in [strang for strang in gruppe if _ausgang(strang) is Ausgang.GANZ]:
            erlaubte -= _hole_nach(
                strang, erlaubte, auch_zerbrochene=bool(glatte) or not wiederholt
            )
        frueher.setdefault(fall, sum(bool(strang.stationen) for strang in gruppe))
