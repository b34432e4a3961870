"""The requests that `ursache` varies: for each worse case, those of the step that went wrong."""

from collections.abc import Sequence

from msgspec import Struct

from analyse.auswertung.ursachensuche.ergebnis import Grund
from analyse.auswertung.ursachensuche.proben import Menge
from analyse.auswertung.ursachensuche.pruefstelle import Pruefstelle, pruefstellen
from analyse.auswertung.ursachensuche.zerlegung import Anfragepaar, Anfrageseite, Einzelaenderung
from analyse.laeufe.lauf import Lauf
from analyse.schnittstellen.lesen.anfrage import lies_anfrage
from analyse.schnittstellen.senden.abwandlung import Sendeanfrage
from aufnahme.senden.vorgaenger import Vorgaenger


class Pruefling(Struct, frozen=True):
    stelle: Pruefstelle
    paar: Anfragepaar
    aenderungen: Menge


def _seite(lauf: Lauf, vorgaenger: Vorgaenger, position: int) -> Anfrageseite | None:
    zeile = lauf.zeile_bei(position)
    if not zeile.anfrage.koerper or zeile.anfrage.nachgebaut or position in vorgaenger.verwaiste:
        return None
    werkzeuge = lies_anfrage(zeile.anfrage, None).werkzeuge
    sendung = vorgaenger.schreibe_aus(zeile, position).sendung
    return Anfrageseite(sendung, werkzeuge.funktionen if werkzeuge else {})


class Pruefplan:
    """A change has one number in all cases. `uebergangene` have no request to vary."""

    def __init__(self, alt: Lauf, neu: Lauf, faelle: Sequence[str]) -> None:
        self._laeufe = [(lauf, Vorgaenger(lauf)) for lauf in (alt, neu)]
        self._masken = neu.optionen.regeln.maskiere
        self._nummern: dict[bytes, int] = {}
        self.aenderungen: list[Einzelaenderung] = []
        self.prueflinge: dict[str, Pruefling] = {}
        self.namen: list[list[str]] = []  # of each case's, the best first
        self.uebergangene: dict[str, Grund] = {}
        for fall, stellen in pruefstellen(alt, neu, faelle).items():
            sendbare = list(filter(None, map(self._pruefling, stellen)))
            geaenderte = (pruefling for pruefling in sendbare if pruefling.aenderungen)
            if benannte := dict(zip((fall, f"{fall}, earlier"), geaenderte, strict=False)):
                self.prueflinge |= benannte
                self.namen.append(list(benannte))
            else:
                self.uebergangene[fall] = Grund.OHNE_AENDERUNG if sendbare else Grund.NICHT_SENDBAR

    def _nummer(self, aenderung: Einzelaenderung) -> int:
        nummer = self._nummern.setdefault(aenderung.schluessel, len(self.aenderungen))
        if nummer == len(self.aenderungen):
            self.aenderungen.append(aenderung)
        return nummer

    def _pruefling(self, stelle: Pruefstelle) -> Pruefling | None:
        alt = _seite(*self._laeufe[0], stelle.alt.position)
        neu = _seite(*self._laeufe[1], stelle.neu.position)
        if not (alt and neu and alt.bauart == neu.bauart):
            return None
        paar = Anfragepaar(alt, neu, self._masken)
        return Pruefling(stelle, paar, frozenset(map(self._nummer, paar.aenderungen())))

    def anfrage(self, name: str, ohne: Menge, basis: str) -> Sendeanfrage:
        return self.prueflinge[name].paar.anfrage(lambda a: self._nummer(a) in ohne, basis)
