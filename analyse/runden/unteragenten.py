"""Puts each sub-agent under its call, and each agent that takes over behind the one before.

An agent that also starts conversations of its own in the run needs a firm tie. Any other belongs
to the one call that can have caused it.
"""

from collections import deque
from collections.abc import Callable, Iterator

from analyse.runden.bindung import Anfang, Bindung, Schluss, Staerke
from analyse.runden.strang import Station, Strang, Unteragent

_MAX_ENDEN = 32  # conversations that have just ended, and may be taken over


def _rueckkehr(station: Station) -> Station:
    return station.rueckkehr or station.danach or station


def _wartet_bis(station: Station) -> int:
    return _rueckkehr(station).erster_rang if station.danach else 0


class _Umschau:
    """Goes through a run in order, and knows the steps that could have caused what begins now."""

    def __init__(self) -> None:
        self._wartende: list[Station] = []
        self._enden: deque[Schluss] = deque(maxlen=_MAX_ENDEN)
        self._letzter_anfang = 0
        self._laut_spur: dict[tuple[str, str], Bindung] = {}

    def merke(self, station: Station) -> None:
        aufrufe, spur = station.glied.antwort.aufrufe, station.glied.umfeld.spur
        if station.danach is None:
            self._enden.append(Schluss.von(station))
        if aufrufe and (station.rueckkehr or station.danach):
            self._wartende.append(station)
        for nummer, aufruf in enumerate(aufrufe if spur else ()):
            for name in filter(None, (aufruf.id, aufruf.name)):
                self._laut_spur[str(spur), name] = Bindung(Staerke.GENANNT, station, nummer)

    def bindungen(self, strang: Strang) -> list[Bindung]:
        anfang, rang, umfeld = Anfang(strang), strang.stationen[0].erster_rang, strang.erstes.umfeld
        self._wartende = [s for s in self._wartende if _wartet_bis(s) > rang]
        if genannte := self._laut_spur.get((umfeld.spur or "", umfeld.aufruf or "")):
            return [genannte]
        alle = [b for s in self._wartende for b in anfang.an_wartende(s, _rueckkehr(s))]
        alle += anfang.an_schluesse(self._enden, self._letzter_anfang)
        self._letzter_anfang = rang if strang.mit_werkzeugen else self._letzter_anfang
        # A trace that names only the tool leaves a choice among its calls.
        if genannte := self._laut_spur.get((umfeld.spur or "", umfeld.werkzeug or "")):
            return [b for b in alle if b.staerke is Staerke.FEST] or [genannte]
        return alle


def _mit_bindungen(straenge: list[Strang]) -> Iterator[tuple[Strang, list[Bindung]]]:
    umschau = _Umschau()
    stationen = (station for strang in straenge for station in strang.stationen)
    vergangene = deque(sorted(stationen, key=lambda station: station.wartet_ab.rang))
    freie = (strang for strang in straenge if strang.ist_frei and not strang.zweig_von)
    for strang in sorted(freie, key=lambda strang: strang.stationen[0].erster_rang):
        while vergangene[0].wartet_ab.rang < strang.stationen[0].erster_rang:
            umschau.merke(vergangene.popleft())
        yield strang, umschau.bindungen(strang)


def _besetzt(bindung: Bindung) -> int:
    return sum(agent.aufruf == bindung.aufruf for agent in bindung.station.unteragenten)


def _beste(bindungen: list[Bindung]) -> list[Bindung]:
    """Of equal ones, those whose call has the fewest sub-agents yet.

    First the call that returned soonest, since a sub-agent that begins later may need the others.
    """
    guete = max((*b.guete, -_besetzt(b)) for b in bindungen)
    beste = (b for b in bindungen if (*b.guete, -_besetzt(b)) == guete)
    return sorted(beste, key=lambda b: (_wartet_bis(b.station), -b.station.rang))


def _ist_entschieden(beste: list[Bindung]) -> bool:
    """Rounds of one case that gave the same task can change places without harm."""
    runden = {bindung.station.strang.oberster for bindung in beste}
    faelle = {(runde.benannt or runde.fragen, runde.rahmen) for runde in runden}
    erste = beste[0]
    return len(runden) == 1 or (len(faelle) == 1 and (erste.texte > 0 or not erste.station.danach))


def _binde(strang: Strang, station: Station, aufruf: int) -> None:
    if station.danach is None:
        station.strang.uebergib_an(strang)
    else:
        strang.aufrufer = station
        station.unteragenten += (Unteragent(aufruf, strang),)


def _gilt_noch(bindung: Bindung, strang: Strang, war_letzte: set[Station]) -> bool:
    """Only one can take over."""
    vergeben = bindung.station in war_letzte and bindung.station.danach is not None
    eigener = bindung.station.strang.oberster is strang
    return not eigener and (not vergeben or bindung.staerke is Staerke.GENANNT)


def binde_unteragenten(
    straenge: list[Strang], hat_eigenen_fall: Callable[[Strang, Strang], bool]
) -> None:
    """`hat_eigenen_fall` tells whether a case is for a conversation, and not for its caller."""
    alle, selbstaendige = [], set()
    for strang, bindungen in _mit_bindungen(straenge):
        if bindungen or strang.davor:
            alle.append((strang, bindungen))
        else:
            selbstaendige.add(strang.rahmen)
    war_letzte = {b.station for _, bindungen in alle for b in bindungen if not b.station.danach}
    # A title that is asked for during a handoff must not take the place of the one who takes over.
    for strang, bindungen in sorted(alle, key=lambda paar: not paar[0].mit_werkzeugen):
        voriger = strang.davor.heutiger if strang.davor else None
        if voriger and not voriger.aufrufer:
            continue
        bindungen = [bindung for bindung in bindungen if _gilt_noch(bindung, strang, war_letzte)]
        bindungen = [
            b
            for b in bindungen
            if voriger
            or b.staerke >= Staerke.FEST
            or not (strang.rahmen in selbstaendige or hat_eigenen_fall(strang, b.station.strang))
        ]
        if bindungen and _ist_entschieden(beste := _beste(bindungen)):
            _binde(strang, beste[0].station, beste[0].aufruf)
        elif voriger and voriger.aufrufer:
            # A sub-agent's own chat.
            voriger.nimm_auf(strang)
        else:
            strang.unklar = bool(bindungen) and strang.mit_werkzeugen


def vereine_genannte(straenge: list[Strang]) -> None:
    """Conversations that state one case and round are one round, unless they begin alike."""
    runden: dict[tuple[str, int], Strang] = {}
    for strang in (s for s in straenge if s.benannt and s.ist_frei and s.rahmen):
        if "runde" in (erstes := strang.erstes).angegeben:
            ort, anfang = (erstes.platz.fall, erstes.platz.runde), (strang.fragen, strang.rahmen)
            runde = runden.setdefault(ort, strang)
            if anfang != (runde.fragen, runde.rahmen):
                runde.uebergib_an(strang)
