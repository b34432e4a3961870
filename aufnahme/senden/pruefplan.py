"""The requests that `ursache` varies: for each worse case, those of the step that went wrong."""

from collections.abc import Sequence

from msgspec import Struct

from analyse.auswertung.ursachensuche.einzelaenderung import Art, Einzelaenderung
from analyse.auswertung.ursachensuche.ergebnis import Grund
from analyse.auswertung.ursachensuche.proben import KEINE, Ablauf, Menge, Probe
from analyse.auswertung.ursachensuche.pruefstelle import Fallstellen, Pruefstelle, pruefstellen
from analyse.auswertung.ursachensuche.suche import Kandidaten
from analyse.auswertung.ursachensuche.zerlegung import Anfragepaar, Anfrageseite
from analyse.fehler import warne
from analyse.laeufe.lauf import Lauf
from analyse.schnittstellen.lesen.anfrage import lies_anfrage
from analyse.schnittstellen.lesen.angebot import ruft_selbst_auf
from analyse.schnittstellen.senden.abwandlung import Sendeanfrage
from aufnahme.senden.vorgaenger import Vorgaenger


class Pruefling(Struct, frozen=True):
    stelle: Pruefstelle
    paar: Anfragepaar
    nur_rest: bool = False  # all single changes are undone already


class _Unsendbar(Exception):
    def __init__(self, grund: Grund) -> None:
        self.grund = grund


def _seite(lauf: Lauf, vorgaenger: Vorgaenger, position: int) -> Anfrageseite:
    zeile = lauf.zeile_bei(position)
    if not zeile.anfrage.ist_echt or position in vorgaenger.verwaiste:
        raise _Unsendbar(Grund.NICHT_SENDBAR)
    sendung, rahmen = (
        vorgaenger.schreibe_aus(zeile, position).sendung,
        lies_anfrage(zeile.anfrage, None),
    )
    if ruft_selbst_auf(sendung.koerper):
        raise _Unsendbar(Grund.FUEHRT_AUS)
    return Anfrageseite(sendung, None if rahmen.nativ else rahmen.werkzeuge)


class Pruefplan:
    """A change has one number in all cases. `uebergangene` have no request to vary."""

    def __init__(self, alt: Lauf, neu: Lauf, faelle: Sequence[str]) -> None:
        self._laeufe = [(lauf, Vorgaenger(lauf)) for lauf in (alt, neu)]
        self._masken = neu.optionen.regeln.maskiere
        self._nummern: dict[bytes, int] = {}
        self.aenderungen: list[list[Einzelaenderung]] = []  # each in its forms
        self.prueflinge: dict[str, Pruefling] = {}
        self.mengen: dict[str, Menge] = {}
        self.kandidaten: list[Kandidaten] = []
        self.uebergangene = dict.fromkeys(faelle, Grund.NICHT_SENDBAR)
        self.am_modell = KEINE  # parameters that are undone with the model, and never else
        for fall, stellen in pruefstellen(alt, neu, faelle).items():
            try:
                self.kandidaten.append(self._kandidaten(fall, stellen))
                del self.uebergangene[fall]
            except _Unsendbar as fehler:
                self.uebergangene[fall] = fehler.grund

    def _paar(self, stelle: Pruefstelle) -> Anfragepaar | None:
        if not stelle.alt:
            return None
        alt = _seite(*self._laeufe[0], stelle.alt.position)
        neu = _seite(*self._laeufe[1], stelle.neu.position)
        if alt.bauart != neu.bauart:
            raise _Unsendbar(Grund.NICHT_SENDBAR)
        return Anfragepaar(alt, neu, self._masken)

    def _nimm(self, name: str, pruefling: Pruefling, alle: Sequence[Einzelaenderung]) -> str:
        for aenderung in alle:
            if (
                nummer := self._nummern.setdefault(aenderung.schluessel, len(self._nummern))
            ) == len(self.aenderungen):
                self.aenderungen.append([])
            if aenderung not in self.aenderungen[nummer]:
                self.aenderungen[nummer].append(aenderung)
        self.prueflinge[name] = pruefling
        self.mengen[name] = frozenset(self._nummern[aenderung.schluessel] for aenderung in alle)
        return name

    def _kandidaten(self, fall: str, stellen: Fallstellen) -> Kandidaten:
        paar, *paare = list(map(self._paar, (stellen.eigene, *stellen.fruehere)))
        fruehere = [
            self._nimm(f"{fall}, earlier {nummer}", Pruefling(stelle, frueher), alle)
            for nummer, (stelle, frueher) in enumerate(zip(stellen.fruehere, paare, strict=True), 1)
            if frueher and (alle := frueher.aenderungen())
        ]
        eigene = rest = None
        if paar and (alle := paar.aenderungen()):
            eigene = self._nimm(fall, Pruefling(stellen.eigene, paar), alle)
        # Later in a conversation, histories differ by chance too.
        if (
            paar
            and (eigene or fruehere or not stellen.eigene.neu.zug)
            and (uebriges := paar.rest())
        ):
            rest = self._nimm(f"{fall}, rest", Pruefling(stellen.eigene, paar, True), [uebriges])
        if not (eigene or rest or fruehere):
            raise _Unsendbar(Grund.OHNE_AENDERUNG)
        return Kandidaten(eigene, rest, fruehere)

    def von_art(self, art: Art) -> Menge:
        return frozenset(n for n, formen in enumerate(self.aenderungen) if formen[0].art is art)

    def anfrage(self, name: str, ohne: Menge, basis: str) -> Sendeanfrage:
        paar = self.prueflinge[name].paar
        if self.prueflinge[name].nur_rest:
            return paar.alte_anfrage(basis) if ohne else paar.anfrage(lambda _: True, basis)
        ohne |= self.am_modell if ohne & self.von_art(Art.MODELL) else KEINE
        return paar.anfrage(lambda aenderung: self._nummern[aenderung.schluessel] in ohne, basis)

    def klaere_modell(self) -> Ablauf[None]:
        """A server may lack the old model, or refuse one model the other's parameters."""
        modelle, parameter = self.von_art(Art.MODELL), self.von_art(Art.PARAMETER)
        gemischte = (n for n, menge in self.mengen.items() if menge & modelle and menge - modelle)
        if (name := next(gemischte, None)) is None or None in (yield [Probe(name, KEINE)]):
            return
        mengen = dict.fromkeys((modelle | parameter, modelle, parameter))
        [beide, *einzelne] = yield [Probe(name, menge) for menge in mengen]
        if beide is None:
            warne("the server refuses the old model, so that change is not undone.")
        if parameter and None in (einzelne[-1:] if beide is None else einzelne):
            self.am_modell = parameter
        feste = self.am_modell | (modelle if beide is None else KEINE)
        self.mengen.update({name: menge - feste for name, menge in self.mengen.items()})
