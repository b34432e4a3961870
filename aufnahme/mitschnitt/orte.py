"""The case, round and step that a line gets while it is recorded. Reading may correct them."""

from collections import Counter
from collections.abc import Callable
from itertools import count
from weakref import WeakKeyDictionary

from msgspec import Struct

from analyse.geheimnisse import Vergebene
from analyse.protokoll.fallkennung import fallkennung
from analyse.protokoll.format import Zeilenfelder
from analyse.runden.glied import Ausgang, Glied
from analyse.runden.strang import Station, Strang
from analyse.runden.verbinder import Verbinder
from analyse.schnittstellen.lesen.anfrage import Anfrageverlauf
from aufnahme.nachtrag import Gespraechszeilen


class Angaben(Struct, frozen=True):
    """What a request's headers say."""

    fall: str | None
    stufe: str | None
    runde: int | None
    zug: int | None
    aufgabe: str | None


class LaufendeRunde(Struct):
    """`fall` and `nummer` stay open until its first line shows what is a credential in it."""

    vergebene: Vergebene
    zeilen: Gespraechszeilen
    stufe: str | None
    fall: str | None = None
    nummer: int | None = None
    zug: int = 0  # of its latest line


class Ort(Struct, frozen=True):
    runde: LaufendeRunde
    zug: int


class Orte:
    def __init__(self) -> None:
        self._verbinder, self._ohne_nummer = Verbinder(), count(-1, -1)
        self._runden: WeakKeyDictionary[Strang, LaufendeRunde] = WeakKeyDictionary()
        self._anzahl = Counter[str]()
        self._vorlauf: dict[tuple[str, int], int] = {}
        self._start: int | None = None
        self._erste_runde = self._genannte_runden = 0

    def neuer_start(self) -> None:
        """The application starts, and will count its rounds from 0 again."""
        self._start = 0 if self._start is None else self._start + 1
        self._erste_runde = self._genannte_runden

    def _runde(self, genannte: int | None) -> int:
        if genannte is None:
            return next(self._ohne_nummer)
        self._genannte_runden = max(self._genannte_runden, self._erste_runde + genannte + 1)
        return self._erste_runde + genannte

    def vermutet(self, angaben: Angaben, verlauf: Anfrageverlauf) -> Zeilenfelder:
        """What a request tells by itself."""
        zug = verlauf.zuege_seit_frage
        if angaben.fall:
            # Turns in a case's first request are examples in the prompt, not steps.
            beispiele = self._vorlauf.setdefault(
                (angaben.fall, hash(verlauf.auftakt)), verlauf.zuege
            )
            zug = max(verlauf.zuege - beispiele, 0)
        return Zeilenfelder(
            fall=angaben.fall or fallkennung(verlauf.fragen),
            stufe=angaben.stufe,
            runde=self._runde(angaben.runde),
            zug=zug if angaben.zug is None else angaben.zug,
            angegeben=[n for n in ("runde", "zug") if getattr(angaben, n) is not None] or None,
            aufgabe=angaben.aufgabe,
            umfeld=None if self._start is None else {"start": self._start},
        )

    def _neue_runde(self, station: Station) -> LaufendeRunde:
        """A conversation keeps its placeholders into the user's next message."""
        strang, glied = station.strang, station.glied
        runde = LaufendeRunde({}, Gespraechszeilen(), glied.platz.stufe, zug=station.zug)
        if davor := strang.zweig_von or strang.davor:
            bisher = self._runden[davor]
            runde.vergebene, runde.zeilen = dict(bisher.vergebene), bisher.zeilen
        runde.fall = self._runden[strang.zweig_von].fall if strang.zweig_von else strang.benannt
        runde.nummer = glied.platz.runde if "runde" in glied.angegeben else None
        return runde

    def ort(self, glied: Glied) -> Ort:
        station = self._verbinder.nimm(glied)
        if (runde := self._runden.get(station.strang)) is None:
            runde = self._runden[station.strang] = self._neue_runde(station)
        # A retry takes the place of a request that failed, and follows an answer that broke.
        elif not (station.versuche and station.versuche[-1].antwort.ausgang is Ausgang.GESCHEITERT):
            runde.zug += 1
        return Ort(runde, glied.platz.zug if "zug" in glied.angegeben else runde.zug)

    def felder(self, ort: Ort, geschwaerzte_fragen: Callable[[], list[str]]) -> dict[str, object]:
        """A derived id is a hash of the questions, so it is made of what is stored of them."""
        runde = ort.runde
        runde.fall = runde.fall or fallkennung(geschwaerzte_fragen())
        if runde.nummer is None:
            runde.nummer = self._anzahl[runde.fall]
            self._anzahl[runde.fall] += 1
        fall = runde.zeilen.umbenannt.get(runde.fall, runde.fall)
        return {"fall": fall, "runde": runde.nummer, "zug": ort.zug}
