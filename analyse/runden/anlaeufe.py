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


def vereine_anlaeufe(straenge: list[Strang]) -> None:
    """Only those that got a whole answer in the end."""
    if not any(strang.anlauf_von for strang in straenge):
        return
    gruppen = _nach_fragen(straenge)
    glatte = [len(g) for g in gruppen if not any(strang.anlauf_von for strang in g)]
    runden = min(multimode(glatte), default=0)
    wiederholt = any(_ausgang(strang) is Ausgang.GANZ for g in gruppen for strang in g[:-1])
    # Without a question that shows how long the loop is, only errors may go: they blame no model.
    auch_zerbrochene = bool(glatte) or not wiederholt
    for gruppe in gruppen:
        erlaubte = len(gruppe) - runden if len(gruppe) >= runden else len(gruppe)
        for strang in [strang for strang in gruppe if _ausgang(strang) is Ausgang.GANZ]:
            erlaubte -= _hole_nach(strang, erlaubte, auch_zerbrochene)
