"""The joiner's result for a whole run: the place of each line that is not where it says it is.

The evidence, strongest first: what is stated and the history (`verbinder`), the same request again
(`verbinder`, `anlaeufe`), a waiting call (`unteragenten`), and the lack of tools (`nebenanfragen`).
"""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import count, filterfalse
from operator import attrgetter

from msgspec.structs import replace

from analyse.protokoll.zeile import Laufkopf, Platz, Unterort
from analyse.runden.anlaeufe import vereine_anlaeufe
from analyse.runden.benennung import Benennung
from analyse.runden.chats import Chat, vereine_chats
from analyse.runden.glied import Ausgang, Glied
from analyse.runden.nebenanfragen import stelle_nebenanfragen_beiseite, verbinde_zusammenfassungen
from analyse.runden.strang import Station, Strang, ist_fest
from analyse.runden.unteragenten import binde_unteragenten, vereine_genannte
from analyse.runden.verbinder import Verbinder

Belegung = tuple[Glied, Platz]


def _der_reihe_nach(glieder: Sequence[Glied]) -> Sequence[Glied]:
    """A line is written when its answer ends. A repeat sends a chat's turns in any order."""
    if all(glied.beginn is not None for glied in glieder) and not glieder[0].kopf.geplant:
        return sorted(glieder, key=lambda glied: glied.beginn or 0)
    if not glieder[0].kopf.geplant:
        return glieder
    laengen: dict[tuple[str, int], int] = {}
    for glied in glieder:
        frage = glied.anfrage.frage
        laengen.setdefault(
            (glied.platz.fall, glied.platz.runde), len(frage.fruehere) if frage else 0
        )
    return sorted(glieder, key=lambda glied: laengen[glied.platz.fall, glied.platz.runde])


def _oberste(straenge: Iterable[Strang]) -> list[Strang]:
    return [strang for strang in straenge if strang.stationen and not strang.aufrufer]


def _straenge(glieder: Sequence[Glied], benennung: Benennung) -> tuple[list[Strang], list[Strang]]:
    """Those that are rounds or turns of a chat, and the side requests that belong to none."""
    verbinder = Verbinder(benennung.hat_frage)
    alle = list(dict.fromkeys(verbinder.nimm(glied).strang for glied in _der_reihe_nach(glieder)))
    del verbinder
    vereine_anlaeufe(alle, benennung.anlaeufe)
    verbinde_zusammenfassungen(_oberste(alle))
    binde_unteragenten(_oberste(alle), benennung.hat_eigenen_fall)
    for strang in _oberste(alle):
        if strang.davor and (davor := strang.davor.heutiger) is not strang:
            strang.davor, strang.fragen = davor, (*davor.fragen, *strang.neue_fragen)
    mit_werkzeugen = [strang for strang in _oberste(alle) if strang.mit_werkzeugen]
    gestellte = cache(lambda: {benennung.vergleichbar(s.fragen) for s in mit_werkzeugen})
    lose = stelle_nebenanfragen_beiseite(
        _oberste(alle), lambda s: benennung.verlangt(s, gestellte())
    )
    ohne = set(lose)
    vereine_genannte([strang for strang in _oberste(alle) if strang not in ohne])
    return [strang for strang in _oberste(alle) if strang not in ohne], lose


def _nummern(ids: dict[Strang, str], glieder: Sequence[Glied]) -> dict[Strang, int]:
    """A round keeps its number. Those of what proved to be no round close up."""
    ort = attrgetter("platz.fall", "platz.runde")
    bleibende = [strang for strang, fall in ids.items() if strang.erstes.platz.fall == fall]
    entfallene: dict[str, list[int]] = {}
    for fall, nummer in sorted(set(map(ort, glieder)).difference(ort(s.erstes) for s in bleibende)):
        entfallene.setdefault(fall, []).append(nummer)
    nummern, belegte = dict[Strang, int](), set[tuple[str, int]]()
    for strang in sorted(bleibende, key=lambda strang: "runde" not in strang.erstes.angegeben):
        (fall, nummer), genannt = ort(strang.erstes), "runde" in strang.erstes.angegeben
        nummer -= 0 if genannt else bisect(entfallene.get(fall, ()), nummer)
        strang.doppelt = genannt and (fall, nummer) in belegte
        if (fall, nummer) not in belegte:
            nummern[strang] = nummer
            belegte.add((fall, nummer))
    zaehler: dict[str, Iterator[int]] = defaultdict(count)
    for strang, fall in ids.items():
        if strang not in nummern:
            nummern[strang] = next(n for n in zaehler[fall] if (fall, n) not in belegte)
    return nummern


def _versuche(station: Station, platz: Platz, orte: Iterator[Unterort]) -> Iterator[Belegung]:
    """A failed request shares its place with the next attempt, whose line then replaces it."""
    gescheiterte: list[Glied] = []
    for glied in station.glieder:
        gescheiterte.append(glied)
        if glied is station.glied or glied.antwort.ausgang is not Ausgang.GESCHEITERT:
            ort = next(orte)
            unter = ort if glied is station.glied else replace(ort, ersetzt=True)
            eigener = replace(platz, unter=unter if ort.nummer else None)
            yield from ((eines, eigener) for eines in gescheiterte)
            gescheiterte = []


def _darunter(
    station: Station, platz: Platz, nummern: Iterator[int], ort: Unterort
) -> Iterator[Belegung]:
    """`ort` is the station's own."""
    for agent in sorted(station.unteragenten, key=lambda agent: agent.aufruf):
        for schritt in agent.strang.stationen:
            orte = (Unterort(nummer, von=ort.nummer, aufruf=agent.aufruf) for nummer in nummern)
            belegungen = list(_versuche(schritt, platz, orte))
            yield from belegungen
            yield from _darunter(schritt, platz, nummern, belegungen[-1][1].unter or ort)
    for glied in station.nebenanfragen:
        yield glied, replace(platz, unter=replace(ort, nummer=next(nummern)), nebenanfrage=True)


def _belege(
    strang: Strang, runde: Platz, chat: Chat | None, delegierte: tuple[str, ...]
) -> Iterator[Belegung]:
    runde = replace(
        runde, stufe=strang.erstes.platz.stufe, unklar=strang.unklar, doppelt=strang.doppelt
    )
    for station in strang.stationen:
        platz, glied = replace(runde, zug=station.zug), station.glied
        bricht_ab = bool(chat and chat.bricht_ab) and station is strang.letzte
        if ist_fest(glied):
            gespeichert = replace(glied.platz, fall=runde.fall, runde=runde.runde, kopf=runde.kopf)
            yield glied, replace(gespeichert, zug=station.zug, bricht_ab=bricht_ab)
        else:
            davor = sum(g.antwort.ausgang is not Ausgang.GESCHEITERT for g in station.versuche)
            orte = map(Unterort, count(-davor))
            eigener = replace(
                platz,
                gefragt=station.gefragt,
                bricht_ab=bricht_ab,
                delegierte=() if platz.zug else delegierte,
            )
            yield from _versuche(station, eigener, orte)
        yield from _darunter(station, platz, count(1), Unterort(0))


def _delegierte(runden: Iterable[Strang]) -> tuple[str, ...]:
    """The tools that the run's agents offer only after a handoff, or as sub-agents."""
    namen: set[str] = set()
    for runde in runden:
        erste, *spaetere = (glied.anfrage.werkzeuge for glied in runde.glieder())
        namen.update(*(set(werkzeuge) - set(erste) for werkzeuge in set(spaetere) - {erste}))
    return tuple(sorted(namen))


def _kopf(glieder: Sequence[Glied], vereinte: int) -> Laufkopf | None:
    """None, where each line's own will do. A repeat plans a round for each turn of a chat."""
    kopf = glieder[0].kopf
    if 0 < vereinte < kopf.geplant:
        geplant = kopf.geplant - vereinte
        return replace(kopf, felder=kopf.felder | {"geplant": geplant}, geplant=geplant)
    return kopf if any(glied.kopf.id != kopf.id for glied in glieder) else None


def _mitgezogene(
    beiwerk: list[Glied], glieder: Sequence[Glied], plaetze: dict[int, Platz]
) -> dict[int, Platz]:
    """A line that states the step to which it belongs goes where that goes."""
    ort = attrgetter("platz.fall", "platz.runde", "platz.zug")
    ziele = {ort(g): plaetze[g.position] for g in glieder if beiwerk and g.position in plaetze}
    return {
        glied.position: replace(
            glied.platz, fall=ziel.fall, runde=ziel.runde, zug=ziel.zug, kopf=ziel.kopf
        )
        for glied in beiwerk
        if (ziel := ziele.get(ort(glied)))
    }


def plaetze_im_lauf(
    glieder: Sequence[Glied], benennung: Benennung, alle_chats: bool = False
) -> dict[int, Platz]:
    """By position. `alle_chats` makes one round of each chat, even if no case lists it."""
    beiwerk = [g for g in glieder if ist_fest(g) and (g.platz.unter or g.platz.nebenanfrage)]
    if not (glieder := list(filterfalse(set(beiwerk).__contains__, glieder))):
        return {}
    straenge, lose = _straenge(glieder, benennung)
    namenlose = [strang for strang in straenge if not strang.benannt]
    gelistete, chats = benennung.chats(namenlose), {}
    if gelistete or alle_chats:
        mit_frage = [strang for strang in namenlose if strang.fragen and not strang.zweig_von]
        chats = vereine_chats(
            mit_frage, gelistete, benennung.vergleichbar, benennung.hat_fall, alle_chats
        )
    benannte = benennung.benenne(_oberste(namenlose), chats)
    ids = {strang: strang.benannt or benannte[strang] for strang in _oberste(straenge)}
    nummern, kopf = _nummern(ids, glieder), _kopf(glieder, len(straenge) - len(ids))
    plaetze, delegierte = dict[int, Platz](), _delegierte(ids)
    for strang, fall in ids.items():
        runde = Platz(fall, nummern[strang], 0, kopf=kopf)
        belegungen = _belege(strang, runde, chats.get(strang), delegierte)
        plaetze |= {glied.position: platz for glied, platz in belegungen if platz != glied.platz}
    for glied in (glied for strang in lose for glied in strang.glieder()):
        plaetze[glied.position] = replace(glied.platz, unter=None, nebenanfrage=True, kopf=kopf)
    return plaetze | _mitgezogene(beiwerk, glieder, plaetze)
