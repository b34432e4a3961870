"""One pass over a protocol, section by section, on one core or many with the same result."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Generic

from msgspec import Struct

from analyse.fehler import Eingabefehler
from analyse.laeufe.abschnitt import (
    Abschnitt,
    Abschnittsbericht,
    B_co,
    Sammler,
    Zeilenabbruch,
    bearbeite,
)
from analyse.laeufe.prozesse import Parallelitaet, verteile
from analyse.laeufe.unbekanntes import ANDERE_LOGS, zum_unbekannten
from analyse.meldung import Meldung, Warnung, am_ort
from analyse.protokoll.quelle import Quelle
from analyse.urteil import sollpruefung

ABSCHNITT = 2 * 2**20
_EINZELNE_JE_ABSCHNITT = 256
_MAX_MELDUNGEN = 10


class _Auftrag(Struct, frozen=True):
    quelle: Quelle
    neuer_sammler: Callable[[], Sammler[Any]]

    def erledige(self, abschnitt: Abschnitt) -> Abschnittsbericht:
        return bearbeite(self.quelle, abschnitt, self.neuer_sammler())


class Durchgang(Generic[B_co]):
    """Iterate for the number of lines before each section and its bundle; then read the rest.

    With `stellen`, positions and their line numbers, it visits only those lines.
    """

    def __init__(
        self,
        quelle: Quelle,
        neuer_sammler: Callable[[], Sammler[B_co]],
        parallelitaet: Parallelitaet,
        stellen: dict[int, int] | None = None,
    ) -> None:
        self._auftrag, self._parallelitaet = _Auftrag(quelle, neuer_sammler), parallelitaet
        self._name, self._groesse = quelle.name, quelle.groesse
        self._positionen, self._nummern = list(stellen or ()), list((stellen or {}).values())
        self._gruende: list[tuple[str, str]] = []  # places of skipped lines, and why
        # With the place where each came first.
        self._warnungen: dict[Warnung, str] = {}
        self._sollwarnungen: dict[Warnung, str] = {}  # apart, so that they crowd out no others
        self._sollfehler: set[int] = set()  # the hashes of all of those, named or not
        self.uebersprungen = 0

    def _abschnitte(self) -> Sequence[Abschnitt]:
        if einzelne := self._positionen:
            n = _EINZELNE_JE_ABSCHNITT
            return [einzelne[von : von + n] for von in range(0, len(einzelne), n)]
        return [range(von, von + ABSCHNITT) for von in range(0, self._groesse, ABSCHNITT)]

    def _ort(self, nummer: int) -> str:
        if self._nummern:
            return f"{self._name}, line {self._nummern[nummer - 1]}"
        return self._auftrag.quelle.ort(nummer)

    def _verbuche(self, bericht: Abschnittsbericht, davor: int) -> None:
        self.uebersprungen += len(bericht.uebersprungen)
        platz = _MAX_MELDUNGEN - len(self._gruende)
        for zeile, grund in sorted(bericht.uebersprungen.items())[:platz]:
            self._gruende.append((self._ort(davor + zeile), grund))
        for warnung, zeile in bericht.warnungen.items():
            genannte, hoechstens = self._warnungen, _MAX_MELDUNGEN
            if isinstance(warnung, Meldung) and warnung.art in sollpruefung.SOLLFEHLER:
                genannte, hoechstens = self._sollwarnungen, sollpruefung.MAX_GENANNTE
                self._sollfehler.add(hash(warnung))
            if len(genannte) < hoechstens:
                genannte.setdefault(warnung, self._ort(davor + zeile))

    def __iter__(self) -> Iterator[tuple[int, B_co]]:
        abschnitte, davor, gelesen = self._abschnitte(), 0, 0
        gesamt = len(abschnitte) * ABSCHNITT
        berichte = verteile(
            self._auftrag.erledige, abschnitte, self._parallelitaet, self._name, gesamt
        )
        try:
            for bericht in berichte:
                self._verbuche(bericht, davor)
                yield davor, bericht.buendel
                davor, gelesen = davor + bericht.zeilen, gelesen + bericht.gelesen
        except Zeilenabbruch as abbruch:
            zeile, grund = abbruch.args
            raise Eingabefehler(f"{self._ort(davor + zeile)}: {grund}") from None
        if not gelesen and self._gruende:
            ort, grund = self._gruende[0]
            quelle = self._auftrag.quelle
            rat = ANDERE_LOGS if quelle.vorbehalte else zum_unbekannten(quelle)
            raise Eingabefehler(f"{ort}: {grund}. No line of this file is usable. {rat}")
        if not gelesen:
            raise Eingabefehler(f"{self._name}: the file is empty")

    def warnungen(self) -> list[Warnung]:
        warnungen: list[Warnung] = [*self._auftrag.quelle.warnungen]
        warnungen += (f"{ort}: skipped: {grund}" for ort, grund in self._gruende)
        if weitere := self.uebersprungen - len(self._gruende):
            warnungen.append(f"{self._name}: lines skipped beyond those named: {weitere}")
        ungenannte = dict.fromkeys(sollpruefung.ungenannte(len(self._sollfehler)), self._name)
        orte = [*self._warnungen.items(), *self._sollwarnungen.items(), *ungenannte.items()]
        return warnungen + [am_ort(ort, warnung) for warnung, ort in orte]
