"""For requests whose history a server held: the lines of their run that they go on from."""

from collections.abc import Iterable

from analyse.begriffe import Befund
from analyse.laeufe.lauf import Kennzahlen, Lauf
from analyse.protokoll.zeile import Zeile
from analyse.schnittstellen.lesen.anfrage import ANSCHLUSSFELDER, gespraech
from analyse.schnittstellen.lesen.verlauf import anschluss_von, letzte_ergebnisse
from analyse.schnittstellen.senden.serververlauf import ist_ausschreibbar
from analyse.urteil.belege import antwort_von


class Vorgaenger:
    """Holds positions, not lines. `verwaiste` go on from something that the run does not have."""

    def __init__(self, lauf: Lauf) -> None:
        self._lauf = lauf
        self._davor: dict[int, int | None] = {}
        self.verwaiste: set[int] = set()
        if lauf.quelle.enthaelt(*(f'"{feld}"' for feld in ANSCHLUSSFELDER)):
            self._verknuepfe(sorted(lauf.kennzahlen(), key=lambda antwort: antwort.position))

    def _verknuepfe(self, antworten: Iterable[Kennzahlen]) -> None:
        # By the id of an answer or a conversation, its latest line. Local servers repeat ids.
        gehalten: dict[str | None, int] = {}
        unbrauchbare: set[int] = set()
        for antwort in antworten:
            zeile = self._lauf.zeile_bei(position := antwort.position)
            anschluss = anschluss_von(zeile.anfrage.koerper)
            if kennung := anschluss.vorgaenger or anschluss.faden:
                davor = self._davor[position] = gehalten.get(kennung)
                # A conversation begins with its first request, unless that only has results.
                verloren = davor is None and (anschluss.vorgaenger or _nur_ergebnisse(zeile))
                if verloren or davor in unbrauchbare:
                    self.verwaiste.add(position)
            if position in self.verwaiste or not ist_ausschreibbar(zeile):
                unbrauchbare.add(position)
            if antwort.befund is not Befund.ANFRAGEFEHLER:
                kennungen = filter(None, (antwort_von(zeile).id, anschluss.faden))
                gehalten |= dict.fromkeys(kennungen, position)

    def von(self, position: int) -> list[Zeile] | None:
        """The first step first. None for a request that has its whole history."""
        if position not in self._davor:
            return None
        kette = [position]
        while (davor := self._davor.get(kette[-1])) is not None:
            kette.append(davor)
        return list(map(self._lauf.zeile_bei, reversed(kette[1:])))


def _nur_ergebnisse(zeile: Zeile) -> bool:
    return (
        bool(letzte_ergebnisse(zeile.anfrage.koerper))
        and not gespraech(zeile.anfrage.koerper).zuege
    )
