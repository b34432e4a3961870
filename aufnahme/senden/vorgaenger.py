"""For requests whose history a server held: the lines of their run that they go on from."""

from msgspec import Struct

from analyse.laeufe.lauf import Lauf
from analyse.protokoll.platzhalter import GESCHWAERZT
from analyse.protokoll.zeile import Zeile
from analyse.runden.verbinder import Verbinder
from analyse.schnittstellen.adressen import ueblicher_pfad
from analyse.schnittstellen.lesen.anfrage import ANSCHLUSSFELDER
from analyse.schnittstellen.senden.abwandlung import Sendeanfrage
from analyse.schnittstellen.senden.serververlauf import ist_ausschreibbar, mit_vorgeschichte
from analyse.urteil.glied import glied_von


class Ausgeschrieben(Struct, frozen=True):
    sendung: Sendeanfrage
    alte_fragen: int | None  # the user's messages that it has gained


class Vorgaenger:
    """Holds positions, not lines. `verwaiste` go on from something that the run does not have."""

    def __init__(self, lauf: Lauf) -> None:
        self._lauf = lauf
        self._davor: dict[int, int | None] = {}
        self.verwaiste: set[int] = set()
        if lauf.quelle.enthaelt(*(f'"{feld}"' for feld in ANSCHLUSSFELDER)):
            self._verknuepfe(sorted(a.position for a in lauf.kennzahlen(mit_nebenanfragen=True)))

    def _verknuepfe(self, positionen: list[int]) -> None:
        verbinder, unbrauchbare = Verbinder(), set[int]()
        for position, zeile in zip(positionen, self._lauf.quelle.zeilen(positionen), strict=True):
            glied = glied_von(zeile, position, self._lauf.optionen)
            anfrage, gehalten = glied.anfrage, verbinder.nimm(glied).gehalten
            if anfrage.anschluss.vorgaenger or anfrage.anschluss.faden:
                davor = self._davor[position] = gehalten.position if gehalten else None
                # A conversation begins with its first request, unless that only has results.
                mitten = anfrage.anschluss.vorgaenger or (
                    anfrage.ergebnisse and not anfrage.wiederholt
                )
                if (mitten and davor is None) or davor in unbrauchbare:
                    self.verwaiste.add(position)
            if position in self.verwaiste or not ist_ausschreibbar(zeile):
                unbrauchbare.add(position)

    def _von(self, position: int) -> list[Zeile] | None:
        """The first step first. None for a request that has its whole history."""
        if position not in self._davor:
            return None
        kette = [position]
        while (davor := self._davor.get(kette[-1])) is not None:
            kette.append(davor)
        return list(self._lauf.quelle.zeilen(reversed(kette[1:])))

    def schreibe_aus(self, zeile: Zeile, position: int) -> Ausgeschrieben:
        """A line's request, fit for any server."""
        koerper = {n: wert for n, wert in zeile.anfrage.werte().items() if wert != GESCHWAERZT}
        pfad, alte_fragen = zeile.anfrage.pfad or ueblicher_pfad(koerper), zeile.anfrage.alte_fragen
        # The old server's ids mean nothing to a new one, nor do the new answers have the old calls.
        if (davor := self._von(position)) is not None:
            ganz = mit_vorgeschichte(pfad, koerper, davor)
            koerper, alte_fragen = ganz.koerper, ganz.alte_fragen if davor else None
        return Ausgeschrieben(Sendeanfrage(pfad, koerper, zeile.anfrage.abfrage), alte_fragen)
