"""Follows an application's requests from their start to their lines."""

import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any
from urllib.parse import unquote

from msgspec import Struct

from analyse.begriffe import Befund
from analyse.fehler import Eingabefehler, Zeilenfehler, warne
from analyse.geheimnisse import Geheimnisse, Vergebene, geheime_um
from analyse.geheimnisse.koerper import in_anbieterergebnissen, in_werkzeugergebnissen
from analyse.jsonwerte import lade, sauberes_json
from analyse.protokoll.felder import ganzzahl
from analyse.protokoll.format import Zeilenfelder, anfragefelder
from analyse.schnittstellen.lesen.anfrage import (
    Anfrageverlauf,
    fallkennung,
    gespraech,
    versuche_laut,
)
from analyse.schnittstellen.lesen.spur import Spur
from analyse.schnittstellen.lesen.verkehr import ist_modellanfrage, nicht_aufgenommen
from analyse.schnittstellen.lesen.verlauf import Anschluss, anschluss_von
from aufnahme.austausch import Austausch, Eingang
from aufnahme.beobachtung import Aufnahmekopf, Ausfuehrung, Beobachtung, Protokollzeile
from aufnahme.mitschnitt.rundenbuch import Angaben, Buchung, Rundenbuch

EIGENE_KOPFZEILEN = "x-aufnahme-"
AUFGELEGT = "the client hung up before the answer was complete"
_MAX_GEMERKTE = 100
_MAX_GEHALTENE = 100_000


class _Rundengeheimnisse(Struct):
    """The placeholders that a round has given out, and the case and number that its lines have.

    A derived id is a hash of the questions, so it is made again from what is stored of them.
    """

    vergebene: Vergebene
    ort: dict[str, Any] | None = None


class LaufendeAnfrage(Struct, frozen=True):
    buchung: Buchung
    angaben: Angaben
    fragen: list[str]
    runde: _Rundengeheimnisse
    aufgabe: str | None
    austausch: Austausch
    geheimnisse: Geheimnisse
    anschluss: Anschluss


class _GeleseneAnfrage(Struct, frozen=True):
    wert: Any
    verlauf: Anfrageverlauf
    spur: Spur
    anschluss: Anschluss


def _lies_anfrage(koerper: bytes) -> _GeleseneAnfrage:
    """A body that is no JSON object is kept as text."""
    with suppress(ValueError, Zeilenfehler, RecursionError):
        if isinstance(anfrage := lade(koerper), dict):
            felder = anfragefelder(lade(sauberes_json(anfrage)))
            return _GeleseneAnfrage(anfrage, gespraech(felder), Spur(felder), anschluss_von(felder))
    text = koerper.decode(errors="surrogateescape")
    return _GeleseneAnfrage(text, Anfrageverlauf("", [text], 0, 0), Spur({}), anschluss_von({}))


def _zahl(kopf: dict[str, str], name: str) -> int | None:
    try:
        return ganzzahl(f"X-Aufnahme-{name.title()}", kopf.get(EIGENE_KOPFZEILEN + name))
    except Zeilenfehler as fehler:
        raise Eingabefehler(f"the header {fehler}") from None


def _text(kopf: dict[str, str], name: str) -> str | None:
    return unquote(kopf.get(EIGENE_KOPFZEILEN + name, "")) or None


class Mitschnitt:
    def __init__(
        self,
        kopf: Aufnahmekopf,
        schreibe: Callable[[Protokollzeile], None],
        geheimnisse: Geheimnisse,
    ) -> None:
        self._kopf, self._schreibe, self._geheimnisse = kopf, schreibe, geheimnisse
        # Re-entrant, since collecting an abandoned stream may end its request at any moment.
        self._sperre = threading.RLock()
        self._offene: dict[int, LaufendeAnfrage] = {}
        self._buch = Rundenbuch()
        # A model can echo a tool's credential after the result has left the requests.
        self._gemerkte: deque[str] = deque(maxlen=_MAX_GEMERKTE)
        # By the id of an answer or a conversation that the server holds, its latest step.
        self._gehaltene: dict[str, Buchung] = {}
        self._runden: dict[tuple[str, int], _Rundengeheimnisse] = {}
        self._warnungen: set[str] = set()

    def _voriger_schritt(self, anschluss: Anschluss) -> Buchung | None:
        if not (kennung := anschluss.vorgaenger or anschluss.faden):
            return None
        # A client may go on at a stream's last event, before the stream has been closed.
        offene = [o for o in list(self._offene.values()) if not o.austausch.aufgelegt]
        for laufend in reversed(offene):
            im_faden = anschluss.faden and laufend.anschluss.faden == anschluss.faden
            if im_faden or (
                kennung not in self._gehaltene
                and f'"{kennung}"' in (laufend.austausch.antwort or "")
            ):
                return laufend.buchung
        return self._gehaltene.get(kennung)

    def _halte(self, laufend: LaufendeAnfrage, antwort_id: str | None) -> None:
        for kennung in filter(None, (antwort_id, laufend.anschluss.faden)):
            self._gehaltene.pop(kennung, None)
            self._gehaltene[kennung] = laufend.buchung
        while len(self._gehaltene) > _MAX_GEHALTENE:
            del self._gehaltene[next(iter(self._gehaltene))]

    def _runde(self, buchung: Buchung, gehalten: Buchung | None) -> _Rundengeheimnisse:
        """A history that the server holds keeps its placeholders into the user's next message."""
        davor = self._runden.get((gehalten.fall, gehalten.runde)) if gehalten else None
        neue = _Rundengeheimnisse(davor.vergebene if davor else {})
        runde = self._runden.setdefault((buchung.fall, buchung.runde), neue)
        if len(self._runden) > _MAX_GEHALTENE:
            del self._runden[next(iter(self._runden))]
        return runde

    def _ort(self, laufend: LaufendeAnfrage, geheimnisse: Geheimnisse) -> dict[str, Any]:
        buchung, runde = laufend.buchung, laufend.runde
        if runde.ort is None:
            runde.ort, fall = {}, fallkennung(geheimnisse.schwaerze(laufend.fragen))
            if fall != buchung.fall == fallkennung(laufend.fragen):
                gezaehlt = laufend.angaben.runde is None
                nummer = self._buch.neue_runde(fall) if gezaehlt else buchung.runde
                runde.ort = {"fall": fall, "runde": nummer}
        return runde.ort

    def _warne_einmal(self, warnung: str | None) -> None:
        with self._sperre:
            if warnung is None or warnung in self._warnungen:
                return
            self._warnungen.add(warnung)
        warne(warnung)

    def beginne(self, anfrage: Eingang) -> LaufendeAnfrage | None:
        """None if it is not recorded. Raises Eingabefehler for a malformed header of ours."""
        methode, url, pfad = anfrage.methode, anfrage.url, anfrage.pfad
        paare = [(name.lower(), wert) for name, wert in anfrage.kopfzeilen]
        if not ist_modellanfrage(methode, pfad, koerper := anfrage.entpackt()):
            self._warne_einmal(nicht_aufgenommen(methode, pfad, paare, koerper))
            return None
        kopf, gelesen = dict(paare), _lies_anfrage(koerper)
        versuche = versuche_laut(paare)
        angaben = Angaben(
            _text(kopf, "fall"),
            _text(kopf, "stufe"),
            _zahl(kopf, "runde"),
            _zahl(kopf, "zug"),
            erneut=versuche > 1,
        )
        gefunden = set(in_werkzeugergebnissen(gelesen.wert))
        with self._sperre:
            self._gemerkte += gefunden.difference(self._gemerkte)
            gehalten = self._voriger_schritt(gelesen.anschluss)
            buchung = self._buch.trage_ein(
                angaben, gelesen.verlauf, gelesen.spur, koerper, gehalten
            )
            runde = self._runde(buchung, gehalten)
        geheimnisse = self._geheimnisse.mit(geheime_um(url, paare))
        austausch = Austausch(url, pfad, gelesen.wert, versuche)
        laufend = LaufendeAnfrage(
            buchung,
            angaben,
            gelesen.verlauf.fragen,
            runde,
            _text(kopf, "aufgabe"),
            austausch,
            geheimnisse,
            gelesen.anschluss,
        )
        return self._offene.setdefault(id(laufend), laufend)

    def gib_auf(self, laufend: LaufendeAnfrage) -> None:
        """For the application the request has failed, so a retry may take its place from now on."""
        with self._sperre:
            laufend.austausch.aufgelegt = True
            self._buch.scheitere(laufend.buchung)

    def beende(self, laufend: LaufendeAnfrage, fehler: str | None = None) -> None:
        """Only the first call for a request counts."""
        b, austausch = laufend.buchung, laufend.austausch
        felder = Zeilenfelder(
            fall=b.fall, stufe=b.stufe, runde=b.runde, zug=b.zug, aufgabe=laufend.aufgabe
        )
        # Under the lock, so that the next step finds this one either open or held.
        with self._sperre:
            if self._offene.pop(id(laufend), None) is None:
                return
            austausch.beende(fehler)
            beobachtung = Beobachtung(self._kopf, felder, austausch, laufend.geheimnisse)
            self._gemerkte += set(in_anbieterergebnissen(austausch.antwort)) - set(self._gemerkte)
            if not austausch.aufgelegt:
                self._buch.schliesse(laufend.buchung, beobachtung.beurteilt)
                if beobachtung.beurteilt.urteil.befund is not Befund.ANFRAGEFEHLER:
                    self._halte(laufend, beobachtung.beurteilt.antwort.id)
            geheimnisse = beobachtung.geheimnisse(
                Ausfuehrung(), laufend.runde.vergebene, self._gemerkte
            )
            ort = self._ort(laufend, geheimnisse)
        zeile = beobachtung.niederschrift(alle=geheimnisse, **ort)
        with self._sperre:
            self._schreibe(zeile)

    def beende_offene(self) -> None:
        for laufend in list(self._offene.values()):
            self.beende(laufend, AUFGELEGT)
