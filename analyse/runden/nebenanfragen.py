"""Requests without tools beside a run's conversations: titles, guards and summaries."""

from bisect import bisect
from collections import deque
from collections.abc import Callable, Iterator

from analyse.runden.bindung import Anfang
from analyse.runden.glied import schlicht
from analyse.runden.strang import Strang, vereinbar

_NACHBARN = 16  # on either side, the conversations that a side request may be about


def _rang(strang: Strang) -> int:
    return strang.stationen[0].erster_rang


def _handelt_von(anfang: Anfang, runde: Strang) -> bool:
    strang = anfang.strang
    if not vereinbar(strang.erstes, runde.erstes):
        return False
    spur = strang.erstes.umfeld.spur
    dazu = strang.benannt or (spur and spur == runde.erstes.umfeld.spur)
    return anfang.zitiert(runde) or bool(dazu and strang.benannt == runde.benannt)


def _anlass(strang: Strang, runden: list[Strang]) -> Strang | None:
    """The conversation that it is about. `runden` are in order."""
    if strang.davor and (davor := strang.davor.heutiger).stationen:
        return davor
    anfang, stelle = Anfang(strang), bisect(runden, _rang(strang), key=_rang)
    nachbarn = runden[max(stelle - _NACHBARN, 0) : stelle + _NACHBARN]

    def abstand(runde: Strang) -> tuple[bool, int, int]:
        raenge = _rang(runde) - _rang(strang), _rang(strang) - runde.letzte.rang
        return not anfang.zitiert(runde), len(runde.letzte.nebenanfragen), max(*raenge, 0)

    return min((r for r in nachbarn if _handelt_von(anfang, r)), key=abstand, default=None)


def _endet_ohne_werkzeuge(strang: Strang) -> bool:
    """In a message of the application's own, to a model that had tools until then."""
    frage = strang.letzte.glied.anfrage.frage
    if strang.letzte.mit_werkzeugen or not (frage and frage.neue and strang.stationen[1:]):
        return False
    return strang.ist_frei and strang.stationen[-2].glied.anfrage.bietet_werkzeuge


def _nach_zusammenfassung(strang: Strang, verfasser: Strang, runden: list[Strang]) -> None:
    """Joins a conversation to the one whose summary it starts from."""
    worte = verfasser.letzte.glied.antwort.worte
    if verfasser.mit_werkzeugen:
        verfasser.stelle_beiseite()
    davor = verfasser if verfasser.mit_werkzeugen else _anlass(verfasser, runden)
    if not (davor and davor.stationen and _rang(davor) < _rang(strang)):
        return
    if davor.letzte.danach and davor.letzte.danach.strang is not verfasser:
        return
    davor.letzte.danach = strang.stationen[0]
    neue = tuple(f for f in strang.fragen if worte not in schlicht(f))
    if davor.letzte.glied.antwort.aufrufe or strang.benannt or not neue:
        davor.nimm_auf(strang)
    else:
        strang.davor, strang.neue_fragen = davor, neue[-1:]


def verbinde_zusammenfassungen(straenge: list[Strang]) -> None:
    """A request that repeats a summary goes on from what was summarised."""
    runden = sorted((strang for strang in straenge if strang.mit_werkzeugen), key=_rang)
    ohne = (s for s in straenge if _endet_ohne_werkzeuge(s) or not s.mit_werkzeugen)
    kommende = deque(sorted((s for s in ohne if s.ist_frei), key=lambda s: s.letzte.rang))
    verfasser: deque[Strang] = deque(maxlen=2 * _NACHBARN)
    for strang in (
        [s for s in runden if s.ist_frei and s.rahmen and not s.davor] if kommende else ()
    ):
        while kommende and kommende[0].letzte.rang < _rang(strang):
            verfasser.appendleft(kommende.popleft())
        anfang = Anfang(strang)
        for einer in verfasser:
            worte = einer.heutiger.letzte.glied.antwort.worte
            # A title may well repeat the question.
            if anfang.wiederholt(worte) and not Anfang(einer.heutiger).wiederholt(worte):
                verfasser.remove(einer)
                _nach_zusammenfassung(strang, einer.heutiger, runden)
                if not strang.stationen:
                    runden.remove(strang)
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
    runden = sorted((strang for strang in straenge if strang.mit_werkzeugen), key=_rang)
    angeboten, lose = any(runde.erstes.anfrage.bietet_werkzeuge for runde in runden), []
    for strang in [s for s in _verdaechtige(straenge) if not ist_verlangt(s)]:
        gespeichert = strang.erstes.platz.nebenanfrage
        if (anlass := _anlass(strang, runden)) and (angeboten or not strang.davor):
            anlass.letzte.nebenanfragen += strang.glieder()
            strang.stationen, strang.aufgegangen = [], anlass
        elif angeboten or gespeichert:
            lose.append(strang)
    return lose
