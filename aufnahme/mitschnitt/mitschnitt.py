"""Gives an application's requests their case, step and round, and writes their lines."""

import threading
from collections import defaultdict, deque
from collections.abc import Callable, Iterable
from typing import Any
from urllib.parse import unquote

from msgspec import Struct

from analyse.begriffe import Befund
from analyse.fehler import Eingabefehler, Zeilenfehler
from analyse.jsonwerte import lade
from analyse.protokoll.felder import ganzzahl
from analyse.protokoll.format import Zeilenfelder, anfragefelder
from analyse.protokoll.geheimnisse import Geheimnisse, in_kopfzeilen, in_url
from analyse.schnittstellen.adressen import modellpfad
from analyse.schnittstellen.anfrage import (
    Gespraech,
    fallkennung,
    gespraech_in,
)
from analyse.schnittstellen.schwaerzung import in_werkzeugergebnissen
from analyse.schnittstellen.verlauf import Anschluss, anschluss_von
from analyse.urteil.beurteilung import BeurteilteZeile
from aufnahme.austausch import Austausch
from aufnahme.beobachtung import Aufnahmekopf, Beobachtung

EIGENE_KOPFZEILEN = "x-aufnahme-"
AUFGELEGT = "the client hung up before the answer was complete"
_MAX_GEMERKTE = 100
_MAX_GEHALTENE = 100_000


class LaufendeAnfrage(Struct, frozen=True):
    felder: Zeilenfelder
    austausch: Austausch
    geheimnisse: Geheimnisse
    anschluss: Anschluss


def ist_modellanfrage(methode: str, pfad: str) -> bool:
    return methode == "POST" and modellpfad(pfad) is not None


def _lies_anfrage(koerper: bytes) -> tuple[Any, Gespraech]:
    """A body that is no JSON object is kept as text."""
    try:
        if isinstance(anfrage := lade(koerper), dict):
            return anfrage, gespraech_in(anfrage)
    except (ValueError, Zeilenfehler, RecursionError):
        pass
    text = koerper.decode(errors="surrogateescape")
    return text, Gespraech("", [text], 0, 0)


def _zahl(kopf: dict[str, str], name: str) -> int | None:
    try:
        return ganzzahl(f"X-Aufnahme-{name.title()}", kopf.get(EIGENE_KOPFZEILEN + name))
    except Zeilenfehler as fehler:
        raise Eingabefehler(f"the header {fehler}") from None


def _text(kopf: dict[str, str], name: str) -> str | None:
    return unquote(kopf.get(EIGENE_KOPFZEILEN + name, "")) or None


class Mitschnitt:
    def __init__(
        self, kopf: Aufnahmekopf, schreibe: Callable[[bytes], None], geheimnisse: Geheimnisse
    ) -> None:
        self._kopf, self._schreibe, self._geheimnisse = kopf, schreibe, geheimnisse
        # Re-entrant, since collecting an abandoned stream may end its request at any moment.
        self._sperre = threading.RLock()
        self._offene: dict[int, LaufendeAnfrage] = {}
        self._runden: dict[str, int] = defaultdict(int)
        # By step, the rounds that have come up to it, each with the id or name of its last call.
        self._wartende: dict[tuple[str, int], dict[int, bytes]] = defaultdict(dict)
        self._gescheiterte: dict[tuple[str, int], list[int]] = defaultdict(list)
        self._zuletzt_gescheitert: dict[str, int] = {}
        self._vorlauf: dict[str, int] = {}
        # A model can echo a tool's credential after the result has left the requests.
        self._gemerkte: deque[str] = deque(maxlen=_MAX_GEMERKTE)
        # By the id of an answer or a conversation that the server holds, its latest step.
        self._gehaltene: dict[str, Zeilenfelder] = {}
        self.zeilen = 0

    def _voriger_schritt(self, anschluss: Anschluss) -> Zeilenfelder | None:
        if not (kennung := anschluss.vorgaenger or anschluss.faden):
            return None
        # A client may go on at a stream's last event, before the stream has been closed.
        for laufend in reversed(list(self._offene.values())):
            im_faden = anschluss.faden and laufend.anschluss.faden == anschluss.faden
            if im_faden or (
                kennung not in self._gehaltene
                and f'"{kennung}"' in (laufend.austausch.antwort or "")
            ):
                return laufend.felder
        return self._gehaltene.get(kennung)

    def _halte(self, laufend: LaufendeAnfrage, antwort_id: str | None) -> None:
        for kennung in filter(None, (antwort_id, laufend.anschluss.faden)):
            self._gehaltene.pop(kennung, None)
            self._gehaltene[kennung] = laufend.felder
        while len(self._gehaltene) > _MAX_GEHALTENE:
            del self._gehaltene[next(iter(self._gehaltene))]

    def _zug(self, fall: str | None, verlauf: Gespraech) -> int:
        if fall is None:
            return verlauf.zuege_seit_frage
        # Turns in a case's first request are examples in the prompt, not steps.
        return max(verlauf.zuege - self._vorlauf.setdefault(fall, verlauf.zuege), 0)

    def _runde(self, schritt: tuple[str, int], erneuter_versuch: bool, koerper: bytes) -> int:
        """A retry takes the round that failed, and so replaces that line."""
        fall, zug = schritt
        wartende = self._wartende[schritt]
        # Without the SDK's word for it, a later step is a retry if its case has just failed there.
        erneuter_versuch |= self._zuletzt_gescheitert.pop(fall, None) == zug > 0
        if erneuter_versuch and self._gescheiterte.get(schritt):
            return self._gescheiterte[schritt].pop()
        if wartende:
            # The latest round whose calls this request repeats, or else simply the latest.
            passende = (r for r, ruf in reversed(wartende.items()) if ruf and ruf in koerper)
            del wartende[runde := next(passende, next(reversed(wartende)))]
        else:
            runde, self._runden[fall] = self._runden[fall], self._runden[fall] + 1
        self._wartende[fall, zug + 1][runde] = b""
        return runde

    def _merke(self, fall: str, beurteilt: BeurteilteZeile, zug: int, runde: int) -> None:
        if beurteilt.urteil.befund is Befund.ANFRAGEFEHLER:
            self._gescheiterte[fall, zug].append(runde)
            self._zuletzt_gescheitert[fall] = zug
        elif (aufrufe := beurteilt.urteil.ist) and runde in self._wartende[fall, zug + 1]:
            kennung = next((a.id for a in beurteilt.antwort.aufrufe[-1:]), None) or aufrufe[-1].name
            self._wartende[fall, zug + 1][runde] = kennung.encode(errors="replace")

    def beginne(
        self, url: str, pfad: str, kopfzeilen: Iterable[tuple[str, str]], koerper: bytes
    ) -> LaufendeAnfrage:
        """Raises Eingabefehler for a malformed header of ours."""
        paare = [(name.lower(), wert) for name, wert in kopfzeilen]
        kopf, (anfrage, verlauf) = dict(paare), _lies_anfrage(koerper)
        genannt, runde, zug = _text(kopf, "fall"), _zahl(kopf, "runde"), _zahl(kopf, "zug")
        zaehler = kopf.get("x-stainless-retry-count", "")
        versuche = 1 + int(zaehler) if zaehler.isdecimal() and len(zaehler) < 4 else 1
        fall, stufe = genannt or fallkennung(verlauf.fragen), _text(kopf, "stufe")
        anschluss = anschluss_von(anfragefelder(anfrage))
        gefunden = set(in_werkzeugergebnissen(anfrage))
        with self._sperre:
            self._gemerkte += gefunden.difference(self._gemerkte)
            # A new message of the user starts a new case here too, unless the case is named.
            davor = self._voriger_schritt(anschluss)
            if davor and (genannt == davor.fall if genannt else not verlauf.fragen):
                fall, stufe = davor.fall, stufe or davor.stufe
                runde = davor.runde if runde is None else runde
                zug = (davor.zug or 0) + 1 if zug is None else zug
            zug = self._zug(genannt, verlauf) if zug is None else zug
            runde = self._runde((fall, zug), versuche > 1, koerper) if runde is None else runde
        felder = Zeilenfelder(
            fall=fall, stufe=stufe, runde=runde, zug=zug, aufgabe=_text(kopf, "aufgabe")
        )
        geheimnisse = self._geheimnisse.mit([*in_url(url), *in_kopfzeilen(paare)])
        laufend = LaufendeAnfrage(
            felder, Austausch(pfad, anfrage, versuche), geheimnisse, anschluss
        )
        return self._offene.setdefault(id(laufend), laufend)

    def beende(self, laufend: LaufendeAnfrage, fehler: str | None = None) -> None:
        """Only the first call for a request counts."""
        felder, austausch = laufend.felder, laufend.austausch
        # Under the lock, so that the next step finds this one either open or held.
        with self._sperre:
            if self._offene.pop(id(laufend), None) is None:
                return
            austausch.beende(fehler)
            beobachtung = Beobachtung(self._kopf, felder, austausch, laufend.geheimnisse)
            if beobachtung.beurteilt.urteil.befund is not Befund.ANFRAGEFEHLER:
                self._halte(laufend, beobachtung.beurteilt.antwort.id)
        zeile = beobachtung.niederschrift(gemerkte=self._gemerkte.copy())
        with self._sperre:
            self._merke(felder.fall, beobachtung.beurteilt, felder.zug or 0, felder.runde or 0)
            self._schreibe(zeile.text)
            self.zeilen += 1

    def beende_offene(self) -> None:
        for laufend in list(self._offene.values()):
            self.beende(laufend, AUFGELEGT)
