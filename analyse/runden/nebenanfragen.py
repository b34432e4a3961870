"""Requests without tools beside a run's conversations: titles, guards and summaries."""

from bisect import bisect
from collections import deque
from collections.abc import Callable, Iterator
from operator import attrgetter, itemgetter

from analyse.runden.bindung import Anfang
from analyse.runden.glied import schlicht
from analyse.runden.strang import Station, Strang, vereinbar

_NACHBARN = 32  # on either side, the conversations that a side request may be about


def _rang(strang: Strang) -> int:
    return strang.stationen[0].erster_rang


class _Gespraeche:
    """A run's conversations with tools, by when they began and when they ended."""

    def __init__(self, straenge: list[Strang]) -> None:
        self.alle = sorted((strang for strang in straenge if strang.mit_werkzeugen), key=_rang)
        marken = ((rang, s) for s in self.alle for rang in {_rang(s), s.letzte.rang})
        self._marken = sorted(marken, key=itemgetter(0))

    def anlass(self, strang: Strang) -> Strang | None:
        """The one that a request without tools is about."""
        if strang.davor:
            return strang.davor.heutiger
        anfang, rang, spur = Anfang(strang), _rang(strang), strang.erstes.umfeld.spur
        stelle, funde = bisect(self._marken, rang, key=itemgetter(0)), {}
        for marke, teil in self._marken[max(stelle - _NACHBARN, 0) : stelle + _NACHBARN]:
            runde = teil.heutiger
            genannt = strang.benannt or (spur and spur == runde.erstes.umfeld.spur)
            zitiert = anfang.zitiert(teil) or anfang.nennt_aufruf(runde.letzte)
            if vereinbar(strang.erstes, runde.erstes) and (
                zitiert or (genannt and strang.benannt == runde.benannt)
            ):
                funde[
                    not genannt, not zitiert, len(runde.letzte.nebenanfragen), abs(marke - rang)
                ] = runde
        return funde[min(funde)] if funde else None


def _endet_ohne_werkzeuge(strang: Strang) -> bool:
    """In a message of the application's own, to a model that had tools until then."""
    frage = strang.letzte.glied.anfrage.frage
    if strang.letzte.mit_werkzeugen or not (frage and frage.neue and strang.stationen[1:]):
        return False
    return strang.ist_frei and strang.stationen[-2].glied.anfrage.bietet_werkzeuge


def _nach_zusammenfassung(
    strang: Strang, zusammenfassung: Station, gespraeche: _Gespraeche
) -> None:
    verfasser, worte = zusammenfassung.strang, zusammenfassung.glied.antwort.worte
    if zusammenfassung is not verfasser.letzte:
        return
    if verfasser.mit_werkzeugen:
        verfasser.stelle_beiseite()
    davor = verfasser if verfasser.mit_werkzeugen else gespraeche.anlass(verfasser)
    if not davor or davor.letzte.rang >= _rang(strang):
        return
    if davor.letzte.danach not in (None, zusammenfassung):
        return
    neue = [frage for frage in strang.fragen if worte not in schlicht(frage)]
    if davor.letzte.glied.antwort.aufrufe or not neue:
        davor.uebergib_an(strang)
    elif strang.benannt:
        strang.stationen[0].gefragt = 1
        davor.nimm_auf(strang)
    else:
        davor.letzte.danach, strang.stationen[0].gefragt = strang.stationen[0], 1
        strang.davor, strang.neue_fragen = davor, (neue[-1],)


def verbinde_zusammenfassungen(straenge: list[Strang]) -> None:
    """A request that repeats a summary goes on from what was summarised."""
    ohne = (
        s for s in straenge if s.ist_frei and (_endet_ohne_werkzeuge(s) or not s.mit_werkzeugen)
    )
    if not (kommende := deque(sorted((s.letzte for s in ohne), key=attrgetter("rang")))):
        return
    gespraeche, letzte = _Gespraeche(straenge), deque[Station](maxlen=_NACHBARN)
    for strang in [s for s in gespraeche.alle if s.ist_frei and s.rahmen and not s.davor]:
        while kommende and kommende[0].rang < _rang(strang):
            letzte.appendleft(kommende.popleft())
        anfang = Anfang(strang)
        for station in letzte:
            # A title may well repeat the question.
            worte = station.glied.antwort.worte
            if anfang.wiederholt(worte) and not Anfang(station.strang).wiederholt(worte):
                letzte.remove(station)
                _nach_zusammenfassung(strang, station, gespraeche)
                break


def _verdaechtige(straenge: list[Strang]) -> Iterator[Strang]:
    """Tools may stand in the prompt, which only a call under that prompt shows."""
    mit_werkzeugen = [strang for strang in straenge if strang.mit_werkzeugen]
    rahmen = {s.rahmen for s in mit_werkzeugen if not s.erstes.anfrage.bietet_werkzeuge}
    benannte = {strang.benannt for strang in mit_werkzeugen} - {None}
    fortgesetzte = {strang.davor.heutiger for strang in straenge if strang.davor}
    for strang in straenge:
        if strang.mit_werkzeugen or not (strang.ist_frei and strang.rahmen):
            continue
        im_chat = strang in fortgesetzte or (
            strang.davor and not strang.davor.heutiger.mit_werkzeugen
        )
        if strang.benannt in benannte or not (strang.benannt or im_chat or strang.stationen[1:]):
            yield from () if strang.rahmen in rahmen else [strang]


def stelle_nebenanfragen_beiseite(
    straenge: list[Strang], ist_verlangt: Callable[[Strang], bool]
) -> list[Strang]:
    """Into the round that they are about. Gives back those that are about none."""
    for strang in straenge:
        while _endet_ohne_werkzeuge(strang) and not strang.letzte.glied.anfrage.ergebnisse:
            strang.stelle_beiseite()
    if not (nebenanfragen := [s for s in _verdaechtige(straenge) if not ist_verlangt(s)]):
        return []
    gespraeche, lose = _Gespraeche(straenge), []
    angeboten = any(runde.erstes.anfrage.bietet_werkzeuge for runde in gespraeche.alle)
    for strang in nebenanfragen:
        if (anlass := gespraeche.anlass(strang)) and (angeboten or not strang.davor):
            anlass.letzte.nebenanfragen += tuple(strang.glieder())
            strang.stationen, strang.aufgegangen = [], anlass
        elif angeboten:
            lose.append(strang)
    return lose
