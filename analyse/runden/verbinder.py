"""Links each exchange to the step that it goes on from, by what is stated and by its history.

It looks only back, so the recorder uses it live. `index` adds what only a whole run can tell.
"""

from collections import deque
from collections.abc import Callable, Iterator
from itertools import count, islice

from analyse.protokoll.fallkennung import fallkennung
from analyse.runden.glied import Ausgang, Glied
from analyse.runden.strang import (
    Fragen,
    Station,
    Strang,
    benannter_fall,
    folgt_auf,
    ist_fest,
    vereinbar,
)

FENSTER = 10_000  # the exchanges that a request may go on from
_MAX_KANDIDATEN = 32
_MAX_PAUSE_S = 120  # before an application asks its first request again
# Shorter ids and answers recur in other conversations.
_EIGENE_ID, _EIGENE_WORTE = 12, 40

Schluessel = tuple[object, ...]


def _schluessel_der_antwort(glied: Glied) -> Iterator[Schluessel]:
    """What a later request may have kept of it."""
    anfrage, antwort, platz = glied.anfrage, glied.antwort, glied.platz
    yield "runde", platz.fall, platz.runde, glied.kopf.id
    if antwort.ausgang is not Ausgang.GANZ or not antwort.aufrufe:
        yield _schluessel_der_wiederholung(glied)
    if antwort.ausgang is Ausgang.GESCHEITERT:
        return
    for kennung in filter(None, (antwort.id, anfrage.anschluss.faden, glied.umfeld.faden)):
        yield "gehalten", kennung
    yield "roh", anfrage.roh, antwort.marke, antwort.kennung
    yield "roh", anfrage.roh, antwort.marke
    yield "stand", anfrage.stand, antwort.marke
    yield "marke", antwort.marke
    yield "fall", platz.fall
    if antwort.kennung:
        yield "aufruf", antwort.kennung


def _schluessel_der_wiederholung(glied: Glied) -> Schluessel:
    """Neither the model nor its settings need be the same."""
    anfrage = glied.anfrage
    rahmen = anfrage.frage.rahmen if anfrage.frage else anfrage.bietet_werkzeuge
    return "erneut", glied.platz.fall, anfrage.stand, anfrage.anschluss.vorgaenger, rahmen


def _naehe(glied: Glied, station: Station) -> tuple[bool, ...]:
    """Chooses among steps that the same evidence points to."""
    davor, umfeld = station.glied, glied.umfeld
    return (
        davor.antwort.kennung == glied.anfrage.ergebnis_zu,
        (davor.umfeld.spur, davor.umfeld.gespraech) == (umfeld.spur, umfeld.gespraech),
        davor.umfeld.aufruf == umfeld.aufruf,
        davor.platz.fall == glied.platz.fall,
        davor.kopf.id == glied.kopf.id,
        davor.anfrage.roh == glied.anfrage.roh,
        folgt_auf(glied, davor),
        davor.platz.runde == glied.platz.runde,
    )


def _ist_offen(station: Station, glied: Glied) -> bool:
    """A request without tools may be a side request, and so keeps no other from its step."""
    if (danach := station.danach) is None:
        return not (station.beansprucht and glied.anfrage.stand == station.glied.anfrage.stand)
    nebenbei = station.mit_werkzeugen and not danach.mit_werkzeugen and danach.danach is None
    return nebenbei and glied.anfrage.bietet_werkzeuge


def _ist_eingeschoben(glied: Glied, davor: Station) -> bool:
    """A message that comes with a result, or in place of one, is the application's."""
    return bool(glied.anfrage.ergebnisse or davor.glied.antwort.aufrufe)


def _erster_zug(glied: Glied) -> int:
    """Above 0, it shows that steps are missing. Words put in the model's mouth are no step."""
    anfrage, zug = glied.anfrage, glied.platz.zug
    if "zug" in glied.angegeben:
        return zug
    mit_verlauf = anfrage.wiederholt or anfrage.ergebnisse or anfrage.anschluss.vorgaenger
    return (
        max(zug - (anfrage.vorgabe is not None), 0) if mit_verlauf or benannter_fall(glied) else 0
    )


class Verbinder:
    """`hat_fall` tells whether a case lists these messages, wherever the last of them came."""

    def __init__(self, hat_fall: Callable[[Fragen], bool] = lambda _: False) -> None:
        self._hat_fall, self._raenge = hat_fall, count()
        self._stationen: dict[int, list[Station]] = {}
        self._fenster: deque[tuple[Station, list[int]]] = deque()

    def _merke(self, station: Station) -> None:
        schluessel = list(map(hash, _schluessel_der_antwort(station.glied)))
        for einer in schluessel:
            self._stationen.setdefault(einer, []).append(station)
        self._fenster.append((station, schluessel))
        for einer in self._fenster.popleft()[1] if len(self._fenster) > FENSTER else ():
            del (stationen := self._stationen[einer])[0]
            if not stationen:
                del self._stationen[einer]

    def _neueste(self, *schluessel: object) -> Iterator[Station]:
        return reversed(self._stationen.get(hash(schluessel), ()))

    def _finde(
        self, glied: Glied, schluessel: Schluessel, passt: Callable[[Glied], bool] = lambda _: True
    ) -> Station | None:
        neueste = islice(self._neueste(*schluessel), _MAX_KANDIDATEN**2)
        offene = (s for s in neueste if _ist_offen(s, glied) and passt(s.glied))
        moegliche = islice((s for s in offene if vereinbar(s.glied, glied)), _MAX_KANDIDATEN)
        return max(moegliche, key=lambda station: _naehe(glied, station), default=None)

    def _gehaltene(self, glied: Glied) -> Station | None:
        """Local servers repeat their ids, so it is the latest."""
        anfrage, anschluss = glied.anfrage, glied.anfrage.anschluss
        im_faden = glied.umfeld.faden if anfrage.wiederholt or anfrage.vorgabe else None
        if not (kennung := anschluss.vorgaenger or anschluss.faden or im_faden):
            return None
        alle = self._neueste("gehalten", kennung)
        return next((s for s in alle if s.glied.umfeld.datei == glied.umfeld.datei), None)

    def _genau_wiederholte(self, glied: Glied) -> Station | None:
        anfrage = glied.anfrage
        if not anfrage.wiederholt:
            return None
        roh = "roh", anfrage.roh_davor, anfrage.wiederholt[0]
        if not (station := self._finde(glied, genau := (*roh, anfrage.ergebnis_zu))):
            return self._finde(glied, roh)
        for andere in islice(self._neueste(*genau), _MAX_KANDIDATEN):
            gleich = andere.glied.umfeld == station.glied.umfeld and vereinbar(andere.glied, glied)
            if gleich and andere.danach is None and andere.rang < station.rang:
                station.zwilling = andere
        return station

    def _vor_dem_ergebnis(self, glied: Glied) -> Iterator[Station | None]:
        """Applications repair the model's turn, trim the history, or rewrite all of it."""
        anfrage, platz = glied.anfrage, glied.platz

        def im_fall(davor: Glied) -> bool:
            return davor.platz.fall == platz.fall

        def derselbe_aufruf(davor: Glied) -> bool:
            return bool(anfrage.ergebnis_zu) and davor.antwort.kennung == anfrage.ergebnis_zu

        def wartet(davor: Glied) -> bool:
            return bool(davor.antwort.aufrufe) or davor.antwort.ausgang is not Ausgang.GANZ

        for marke in anfrage.wiederholt:
            yield self._finde(glied, ("stand", anfrage.stand_davor, marke))
            yield self._finde(glied, ("marke", marke), lambda d: im_fall(d) or derselbe_aufruf(d))
        if anfrage.ergebnis_zu and (
            len(anfrage.ergebnis_zu) >= _EIGENE_ID or not anfrage.wiederholt
        ):
            yield self._finde(glied, ("aufruf", anfrage.ergebnis_zu))
        im_fall_davor = "fall", platz.fall
        yield self._finde(
            glied, im_fall_davor, lambda d: wartet(d) and d.anfrage.stand == anfrage.stand_davor
        )
        # Trimming may leave neither the question nor an id.
        if anfrage.wiederholt and platz.fall == fallkennung([]):
            yield self._finde(glied, ("marke", anfrage.wiederholt[0]), wartet)

    def _vor_der_frage(self, glied: Glied, fruehere: Fragen) -> Iterator[Station | None]:
        """The turn before, in a chat whose history may have been trimmed or summarised."""
        anfrage = glied.anfrage
        im_fall = "fall", benannter_fall(glied) or fallkennung(fruehere)
        if not anfrage.wiederholt:
            return
        marke = anfrage.wiederholt[0]
        yield self._finde(glied, im_fall, lambda davor: davor.antwort.marke == marke)
        for schluessel in ("stand", anfrage.stand_davor, marke), ("marke", marke):
            if station := self._finde(glied, schluessel):
                bekannt = set(fruehere) <= set(station.strang.fragen)
                if bekannt or len(station.glied.antwort.worte) >= _EIGENE_WORTE:
                    yield station
        if fruehere and not benannter_fall(glied):
            yield self._finde(glied, im_fall)

    def _laut_platz(self, glied: Glied) -> Station | None:
        """Its writer has put it behind another step, though its history does not show why."""
        platz = glied.platz
        if not platz.zug:
            return None
        station = self._in_seiner_runde(glied)
        im_platz = station and station.danach is None and station.glied.platz.zug < platz.zug
        # A recorder's round is evidence by itself. A log's lines have none, and all say 0.
        if station and glied.kopf.id:
            return station if im_platz else None
        davor = self._finde(glied, ("fall", platz.fall), lambda d: d.platz.zug + 1 == platz.zug)
        return davor or (
            station if station and im_platz and station.glied.antwort.aufrufe else None
        )

    def _in_seiner_runde(self, glied: Glied) -> Station | None:
        alle = self._neueste("runde", glied.platz.fall, glied.platz.runde, glied.kopf.id)
        return next((s for s in alle if s.glied is not glied and vereinbar(s.glied, glied)), None)

    def _zweigt_ab(self, glied: Glied) -> bool:
        """It repeats just a step that has been taken further already."""
        if not (wiederholt := glied.anfrage.wiederholt):
            return False
        verbrauchte = self._neueste("roh", glied.anfrage.roh_davor, wiederholt[0])
        return any(vereinbar(s.glied, glied) for s in islice(verbrauchte, _MAX_KANDIDATEN))

    def _vermutete(self, glied: Glied) -> Station | None:
        anfrage = glied.anfrage
        kandidaten = self._vor_dem_ergebnis(glied)
        if anfrage.frage and not anfrage.ergebnisse:
            kandidaten = self._vor_der_frage(glied, anfrage.frage.fruehere)
        return next(filter(None, kandidaten), None)

    def _vergeblich_gefragte(self, glied: Glied) -> Station | None:
        """The step that was asked just so, and got no whole answer or only the start of one."""
        anfrage = glied.anfrage

        def passt(davor: Glied) -> bool:
            if anfrage.anschluss.fortsetzung or anfrage.vorgabe == davor.antwort.marke:
                return True
            spaeter = glied.erneut or folgt_auf(glied, davor)
            return spaeter and davor.antwort.ausgang is not Ausgang.GANZ

        return self._finde(glied, _schluessel_der_wiederholung(glied), passt)

    def _beginne(self, glied: Glied, davor: Station | None, zug: int) -> Station:
        frage = glied.anfrage.frage
        neue, fruehere = (frage.neue, frage.fruehere) if frage else ((), ())
        strang = Strang(neue, (davor.strang.fragen if davor else fruehere) + neue)
        if davor and neue and _ist_offen(davor, glied):
            strang.davor = davor.strang
        station = self._haenge_an(strang, glied, davor if strang.davor else None, zug)
        station.gefragt = len(neue) if glied.anfrage.ergebnisse and strang.davor else None
        return station

    def _haenge_an(self, strang: Strang, glied: Glied, davor: Station | None, zug: int) -> Station:
        station = Station(strang, zug, glied, rang := next(self._raenge), rang)
        if davor:
            davor.danach, davor.rueckkehr = station, davor.rueckkehr or station
        strang.stationen.append(station)
        return station

    def _fragt_neu(self, glied: Glied, davor: Station) -> bool:
        if not (frage := glied.anfrage.frage) or not frage.neue:
            return False
        # A transcript has two messages of the model in a row, and the first had this question.
        if glied.umfeld.faden and glied.anfrage.vorgabe:
            return False
        if fall := benannter_fall(glied):
            return fall != davor.strang.benannt
        fragen = (*davor.strang.fragen, *frage.neue)
        return not _ist_eingeschoben(glied, davor) or self._hat_fall(fragen)

    def _setze_fort(self, glied: Glied, davor: Station, schritte: int = 1) -> Station:
        if self._fragt_neu(glied, davor):
            return self._beginne(glied, davor, 0)
        zug = glied.platz.zug if "zug" in glied.angegeben else davor.zug + schritte
        if not _ist_offen(davor, glied):
            # A second branch. It lacks the steps before it, which then shows.
            zweig = Strang(davor.strang.neue_fragen, davor.strang.fragen, zweig_von=davor.strang)
            return self._haenge_an(zweig, glied, None, zug)
        if davor.danach is davor.strang.letzte:
            davor.strang.stelle_beiseite()
        station = self._haenge_an(davor.strang, glied, davor, zug)
        if glied.anfrage.frage and _ist_eingeschoben(glied, davor):
            station.gefragt = 0
        return station

    def _wiederhole(self, glied: Glied, station: Station) -> Station:
        """Nothing but the whole run tells a first request's retry from the next round."""
        davor, anfrage = station.glied, glied.anfrage
        sicher = glied.erneut or "runde" in glied.angegeben or anfrage.anschluss.fortsetzung
        if sicher or station.zug or station.strang.davor or davor.antwort.marke == anfrage.vorgabe:
            station.versuche += (davor,)
            station.glied, station.rang = glied, next(self._raenge)
            return station
        neue = self._beginne(glied, None, 0)
        pause = 0 if glied.beginn is None else glied.beginn - (davor.ende or glied.beginn)
        if pause <= _MAX_PAUSE_S and davor.umfeld.spur == glied.umfeld.spur:
            neue.strang.anlauf_von, station.beansprucht = station.strang, True
        return neue

    def _an_festem_platz(self, glied: Glied, gehalten: Station | None) -> Station:
        """Only the turn before is left to find, for a case that lists the chat."""
        if davor := self._in_seiner_runde(glied):
            return self._haenge_an(davor.strang, glied, davor, glied.platz.zug)
        davor = gehalten or self._genau_wiederholte(glied)
        if not davor and (frage := glied.anfrage.frage):
            davor = next(filter(None, self._vor_der_frage(glied, frage.fruehere)), None)
        return self._beginne(glied, None if glied.platz.zug else davor, glied.platz.zug)

    def _station_fuer(self, glied: Glied, gehalten: Station | None) -> Station:
        if ist_fest(glied):
            return self._an_festem_platz(glied, gehalten)
        if "zug" in glied.angegeben and not (glied.platz.zug or glied.erneut):
            return self._beginne(glied, None, 0)
        davor = gehalten or self._genau_wiederholte(glied)
        erwartet = davor and davor.danach is None and not glied.erneut
        if not erwartet and (station := self._vergeblich_gefragte(glied)):
            return self._wiederhole(glied, station)
        if not davor and self._zweigt_ab(glied):
            return self._beginne(glied, None, glied.platz.zug)
        if davor := davor or self._vermutete(glied):
            return self._setze_fort(glied, davor)
        if davor := self._laut_platz(glied):
            return self._setze_fort(glied, davor, glied.platz.zug - davor.glied.platz.zug)
        return self._beginne(glied, None, _erster_zug(glied))

    def nimm(self, glied: Glied) -> Station:
        """Takes a run's exchanges in the order in which they began."""
        station = self._station_fuer(glied, gehalten := self._gehaltene(glied))
        station.gehalten = gehalten.glied if gehalten else None
        self._merke(station)
        return station
