"""Follows an application's requests from their start to their lines."""

import math
import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial
from typing import Any
from urllib.parse import unquote

from msgspec import Raw, Struct
from msgspec.structs import replace

from analyse.fehler import Eingabefehler, Zeilenfehler, warne
from analyse.geheimnisse import Geheimnisse, geheime_um
from analyse.geheimnisse.koerper import in_anbieterergebnissen, in_werkzeugergebnissen
from analyse.jsonwerte import lade, sauberes_json
from analyse.protokoll.felder import ganzzahl
from analyse.protokoll.format import Zeilenfelder, anfragefelder
from analyse.protokoll.zeile import zeile_aus
from analyse.runden.glied import Glied
from analyse.schnittstellen.lesen.anfrage import Anfrageverlauf, gespraech, versuche_laut
from analyse.schnittstellen.lesen.verkehr import ist_modellanfrage, nicht_aufgenommen
from analyse.urteil.glied import glied_von
from analyse.urteil.urteilsoptionen import Urteilsoptionen
from aufnahme.austausch import Austausch, Httpanfrage
from aufnahme.beobachtung import Aufnahmekopf, Ausfuehrung, Beobachtung, Protokollzeile
from aufnahme.mitschnitt.orte import Angaben, Ort, Orte
from aufnahme.nachtrag import Bereinigung, Gleichgefragte, summe

EIGENE_KOPFZEILEN = "x-aufnahme-"
AUFGELEGT = "the client hung up before the answer was complete"
_MAX_GEMERKTE = 100
_MAX_FRAGEN = 1000
_OPTIONEN = Urteilsoptionen()


class LaufendeAnfrage(Struct):
    plan: Zeilenfelder
    felder: dict[str, Raw]  # of its body
    fragen: list[str]
    gleichgefragte: Gleichgefragte
    austausch: Austausch
    geheimnisse: Geheimnisse
    kopf: Aufnahmekopf
    ort: Ort | None = None


class _GeleseneAnfrage(Struct, frozen=True):
    wert: Any
    felder: dict[str, Raw]
    verlauf: Anfrageverlauf


def _lies_anfrage(koerper: bytes) -> _GeleseneAnfrage:
    """A body that is no JSON object is kept as text."""
    with suppress(ValueError, Zeilenfehler, RecursionError):
        if isinstance(anfrage := lade(koerper), dict):
            felder = anfragefelder(lade(sauberes_json(anfrage)))
            return _GeleseneAnfrage(anfrage, felder, gespraech(felder))
    text = koerper.decode(errors="surrogateescape")
    return _GeleseneAnfrage(text, {}, Anfrageverlauf("", [text], 0, 0))


def _glied(laufend: LaufendeAnfrage) -> Glied:
    """Of what has arrived so far. The line of an exchange that cannot be read says why."""
    a = laufend.austausch
    felder = replace(
        laufend.plan,
        anfrage=laufend.felder,
        angegeben=laufend.plan.angegeben or [],
        zeit=a.zeit,
        dauer_s=a.dauer_s,
        versuche=a.versuche,
        aufgelegt=a.aufgelegt,
        status=a.status,
        inhaltstyp=a.inhaltstyp,
        antwort=a.antwort,
        fehler=a.fehler or "no answer",
    )
    for fassung in felder, replace(felder, antwort=None):
        with suppress(Zeilenfehler, RecursionError):
            return glied_von(zeile_aus(fassung), 0, _OPTIONEN)
    return glied_von(zeile_aus(replace(felder, antwort=None, anfrage=None)), 0, _OPTIONEN)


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
        bereinige: Callable[[Bereinigung], None],
    ) -> None:
        self._bereinige = bereinige
        self._kopf, self._schreibe, self._geheimnisse = kopf, schreibe, geheimnisse
        # Re-entrant, since collecting an abandoned stream may end its request at any moment.
        self._sperre = threading.RLock()
        self._offene: dict[int, LaufendeAnfrage] = {}
        self._orte = Orte()
        # A model can echo a tool's credential after the result has left the requests.
        self._gemerkte: deque[str] = deque(maxlen=_MAX_GEMERKTE)
        self._gleichgefragte = lru_cache(_MAX_FRAGEN)(lambda _summe: Gleichgefragte())
        self._warnungen: set[str] = set()

    def _ort(self, laufend: LaufendeAnfrage) -> Ort:
        """A client may go on at a stream's last event, and close the stream only later."""
        if laufend.ort is None:
            dauer_s = laufend.austausch.laufzeit()
            for frueher in (o for o in list(self._offene.values()) if o.ort is None):
                still = dauer_s <= frueher.austausch.stille_s() < math.inf
                if still and frueher is not laufend and frueher.austausch.ist_ganz():
                    frueher.ort = self._orte.ort(_glied(frueher))
            laufend.ort = self._orte.ort(_glied(laufend))
        return laufend.ort

    def _warne_einmal(self, warnung: str | None) -> None:
        with self._sperre:
            if warnung is None or warnung in self._warnungen:
                return
            self._warnungen.add(warnung)
        warne(warnung)

    def neuer_start(self) -> None:
        """Nothing that comes now goes on from what came before."""
        self._orte.neuer_start()

    def beginne(self, anfrage: Httpanfrage, server: str | None = None) -> LaufendeAnfrage | None:
        """None if it is not recorded. Raises Eingabefehler for a malformed header of ours."""
        methode, url, pfad = anfrage.methode, anfrage.url, anfrage.pfad
        paare = [(name.lower(), wert) for name, wert in anfrage.kopfzeilen]
        if not ist_modellanfrage(methode, pfad, koerper := anfrage.entpackt()):
            self._warne_einmal(nicht_aufgenommen(methode, pfad, paare, koerper))
            return None
        kopf, gelesen = dict(paare), _lies_anfrage(koerper)
        angaben = Angaben(
            _text(kopf, "fall"),
            _text(kopf, "stufe"),
            _zahl(kopf, "runde"),
            _zahl(kopf, "zug"),
            _text(kopf, "aufgabe"),
        )
        gefunden = set(in_werkzeugergebnissen(gelesen.wert))
        with self._sperre:
            self._gemerkte += gefunden.difference(self._gemerkte)
            plan = self._orte.vermutet(angaben, gelesen.verlauf)
            gleiche = self._gleichgefragte(hash((gelesen.verlauf.auftakt, *gelesen.verlauf.fragen)))
        laufend = LaufendeAnfrage(
            plan,
            gelesen.felder,
            gelesen.verlauf.fragen,
            gleiche,
            Austausch(url, pfad, gelesen.wert, versuche_laut(paare)),
            self._geheimnisse.mit(geheime_um(url, paare)),
            replace(self._kopf, lauf=self._kopf.lauf | {"url": server}) if server else self._kopf,
        )
        return self._offene.setdefault(id(laufend), laufend)

    def gib_auf(self, laufend: LaufendeAnfrage) -> None:
        """For the application the request has failed, so a retry may take its place from now on."""
        with self._sperre:
            laufend.austausch.aufgelegt = True
            self._ort(laufend)

    def beende(self, laufend: LaufendeAnfrage, fehler: str | None = None) -> None:
        """Only the first call for a request counts."""
        austausch = laufend.austausch
        # Under the lock, so that the next step finds this one either open or placed.
        with self._sperre:
            if self._offene.pop(id(laufend), None) is None:
                return
            austausch.beende(fehler)
            ort = self._ort(laufend)
            plan = replace(laufend.plan, stufe=laufend.plan.stufe or ort.runde.stufe)
            beobachtung = Beobachtung(laufend.kopf, plan, austausch, laufend.geheimnisse)
            self._gemerkte += set(in_anbieterergebnissen(austausch.antwort)) - set(self._gemerkte)
            vergebene, bekannte = ort.runde.vergebene, set(ort.runde.vergebene)
            (gleiche := laufend.gleichgefragte).ergaenze(vergebene)
            gemerkte = [*self._gemerkte, *gleiche.verratene]
            geheimnisse = beobachtung.geheimnisse(Ausfuehrung(), vergebene, gemerkte)
            neue = vergebene.keys() - bekannte
            gefragte = {w: vergebene[w] for w in neue if any(w in f for f in laufend.fragen)}
            felder = self._orte.felder(ort, partial(geheimnisse.schwaerze, laufend.fragen))
        zeile = beobachtung.niederschrift(Ausfuehrung(), geheimnisse, **felder)
        with self._sperre:
            self._schreibe(zeile)
            (zeilen := ort.runde.zeilen).summen.add(summe(zeile.text))
            if neue and len(zeilen.summen) > 1:
                self._bereinige(partial(zeilen.bereinige, geheimnisse.nur(neue)))
            for andere in gleiche.nimm(zeilen, gefragte):
                self._bereinige(partial(andere.bereinige, geheimnisse.nur(gefragte)))

    def beende_offene(self) -> None:
        for laufend in list(self._offene.values()):
            self.beende(laufend, AUFGELEGT)
