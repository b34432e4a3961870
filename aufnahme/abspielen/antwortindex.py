"""A run's recorded answers, each for the requests of the same content."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, cycle
from typing import Any

from msgspec import Struct

from analyse.erwartung.muster import maskiere
from analyse.erwartung.wertdiff import unterschiede
from analyse.fehler import Eingabefehler
from analyse.geheimnisse import Suche, geheime_um, ohne_geheime_felder, schwaerze, werte_hinter
from analyse.geheimnisse.koerper import ersetze_im_koerper
from analyse.geheimnisse.zeile import verlauf_in
from analyse.grenzen import pruefe_tiefe
from analyse.jsonwerte import lade, normalform, schreibe
from analyse.laeufe.lauf import Lauf
from analyse.protokoll.antwortbeleg import Antwortkoerper
from analyse.protokoll.platzhalter import hat_platzhalter, ohne_nummern
from analyse.protokoll.zeile import Zeile
from analyse.schnittstellen.adressen import ueblicher_pfad, zerlege_pfad
from analyse.schnittstellen.anbieter.chat import CHATPFAD
from analyse.schnittstellen.ereignisse import ist_sse
from analyse.schnittstellen.lesen.anfrage import gespraech_in
from analyse.schnittstellen.lesen.verlauf import ohne_aufrufkennungen
from aufnahme.austausch import Httpanfrage, eigener_fehler

_PFAD = "(path)"
_ORT = "(deployment)"
_KANDIDATEN = 5
_MAX_UNTERSCHIEDE = 10


class Erwiderung(Struct, frozen=True):
    status: int
    koerper: bytes
    inhaltstyp: str = "application/json"
    zeile: Zeile | None = None  # that it was recorded in
    fehltreffer: str | None = None  # why no recording fits


def ohne_aufnahme(status: int, meldung: str, **mehr: object) -> Erwiderung:
    return Erwiderung(status, eigener_fehler(meldung, **mehr), fehltreffer=meldung)


def _inhalt(pfad: str | None, anfrage: dict[str, Any]) -> dict[str, Any]:
    teile = zerlege_pfad(pfad or ueblicher_pfad(anfrage))
    ort = {_ORT: teile.ort} if teile and teile.ort else {}
    return {_PFAD: teile.ende if teile else pfad, **ort, **ohne_geheime_felder(anfrage)}


def _ohne_ort(inhalt: dict[str, Any]) -> dict[str, Any]:
    return {name: wert for name, wert in inhalt.items() if name != _ORT}


def _schluessel(inhalt: dict[str, Any]) -> bytes:
    text = ohne_nummern(normalform(inhalt).decode())
    return hashlib.blake2b(text.encode(), digest_size=16).digest()


def _fragen(inhalt: dict[str, Any]) -> str:
    return " ".join(gespraech_in(inhalt).fragen)[-2000:]


def _als_bytes(antwort: Any) -> bytes:
    if not isinstance(antwort, str):
        return schreibe(antwort)
    try:
        return antwort.encode(errors="surrogateescape")
    except UnicodeError:
        return antwort.encode(errors="backslashreplace")


def _inhaltstyp(beleg: Antwortkoerper, koerper: bytes) -> str:
    if beleg.inhaltstyp and beleg.inhaltstyp.isascii() and beleg.inhaltstyp.isprintable():
        return beleg.inhaltstyp
    if isinstance(beleg.inhalt, str) and ist_sse(beleg.inhalt):
        return "text/event-stream"
    return "application/x-ndjson" if b"}\n{" in koerper else "application/json"


class Antwortindex:
    """Holds positions, not lines. Equal requests get successive rounds, then start over."""

    def __init__(self, lauf: Lauf, masken: Sequence[str] = ()) -> None:
        self._lauf, self._masken = lauf, masken
        positionen: dict[bytes, list[int]] = defaultdict(list)
        self._nach_frage: dict[str, list[int]] = defaultdict(list)
        # By their questions, the requests that hold a placeholder.
        self._geschwaerzte: dict[tuple[str, ...], list[int]] = defaultdict(list)
        self._modelle: set[str] = set()
        self._mit_orten, self.anfragen = False, 0
        self.von_azure = False
        for _, position in sorted(
            (a.runde, a.position) for a in lauf.kennzahlen(mit_nebenanfragen=True) if a.mit_anfrage
        ):
            if (zeile := lauf.zeile_bei(position)).anfrage.nachgebaut:
                continue
            inhalt = self._inhalt_von(zeile)
            if not (gleiche := positionen[_schluessel(inhalt)]):
                self._nach_frage[_fragen(inhalt)].append(position)
                if hat_platzhalter(inhalt):
                    self._geschwaerzte[tuple(gespraech_in(inhalt).fragen)].append(position)
            gleiche.append(position)
            # A line without a path also answers on the chat's, whatever its body looks like.
            if not zeile.anfrage.pfad and inhalt[_PFAD] != CHATPFAD:
                positionen[_schluessel(inhalt | {_PFAD: CHATPFAD})].append(position)
            # A deployment chooses the model, but only where both sides name one.
            if _ORT in inhalt:
                positionen[_schluessel(_ohne_ort(inhalt))].append(position)
                self._mit_orten = True
            self.von_azure |= _ORT in inhalt or bool(zeile.anfrage.abfrage)
            self.anfragen += 1
            self._modelle.add(str(inhalt.get("model", "")))
        if not positionen:
            raise Eingabefehler(
                f"{lauf.angabe}: no line has an `anfrage` as it was sent; nothing can be served"
            )
        self._naechste: dict[bytes, Iterator[int]] = {s: cycle(p) for s, p in positionen.items()}

    def _vergleichsform(self, inhalt: dict[str, Any]) -> dict[str, Any]:
        return dict(maskiere(ohne_aufrufkennungen(inhalt), self._masken))

    def _inhalt_von(self, zeile: Zeile) -> dict[str, Any]:
        return self._vergleichsform(_inhalt(zeile.anfrage.pfad, zeile.anfrage.werte()))

    def _gesuchte(self, anfrage: Httpanfrage, gesendet: dict[str, Any]) -> Iterator[dict[str, Any]]:
        """As it would be stored, and as it came: a protocol may hold a credential in clear."""
        klar, bekannte = (
            _inhalt(anfrage.pfad, gesendet),
            geheime_um(anfrage.url, anfrage.kopfzeilen),
        )
        geheimnisse = schwaerze({"anfrage": gesendet}, bekannte).geheimnisse
        # Masks come last, as they do for what was stored.
        beide = map(self._vergleichsform, (geheimnisse.schwaerze(klar), klar))
        return beide if self._mit_orten else map(_ohne_ort, beide)

    def _zur_naechsten_frage(self, inhalt: dict[str, Any]) -> list[int]:
        worte = set(_fragen(inhalt).split())

        def naehe(frage: str) -> float:
            andere = set(frage.split())
            return len(worte & andere) / (len(worte | andere) or 1)

        return self._nach_frage[max(self._nach_frage, key=naehe)]

    def _bis_auf_geheimes(self, inhalt: dict[str, Any]) -> Iterator[dict[str, Any]]:
        """Its recorder knew other credentials than this request shows to be any."""
        fragen = gespraech_in(inhalt).fragen
        for gestellte, positionen in self._geschwaerzte.items():
            if werte_hinter(list(gestellte), fragen) is not None:
                alle = map(self._inhalt_von, map(self._lauf.zeile_bei, positionen))
                yield from (damals for damals in alle if werte_hinter(damals, inhalt) is not None)

    def _melde_fehltreffer(self, inhalt: dict[str, Any], positionen: list[int]) -> Erwiderung:
        kandidaten = (
            (z, unterschiede(self._inhalt_von(z), inhalt))
            for z in map(self._lauf.zeile_bei, positionen)
        )
        zeile, abweichungen = min(kandidaten, key=lambda kandidat: len(kandidat[1]))
        texte = [u.als_text() for u in abweichungen[:_MAX_UNTERSCHIEDE]]
        meldung = (
            f"no recording matches this request. The nearest is {zeile.fall}, step {zeile.zug}; "
            f"recorded -> sent: {'; '.join(texte)}"
        )
        return ohne_aufnahme(404, meldung, fall=zeile.fall, unterschiede=texte)

    def _spiele_ab(self, position: int, gesendet: dict[str, Any]) -> Erwiderung:
        zeile = self._lauf.zeile_bei(position)
        if not isinstance(beleg := zeile.beleg, Antwortkoerper):
            meldung = f"the recorded request got no answer: {zeile.fehler}"
            return Erwiderung(502, eigener_fehler(meldung))
        inhalt = beleg.inhalt
        if hat_platzhalter(inhalt):
            # The application gets back the credentials that its own request shows.
            damals, heute = self._inhalt_von(zeile), self._vergleichsform(gesendet)
            suche = Suche(werte_hinter(verlauf_in(damals), verlauf_in(heute)) or {})
            inhalt = ersetze_im_koerper(_als_bytes(inhalt).decode(errors="surrogateescape"), suche)
        koerper = _als_bytes(inhalt)
        return Erwiderung(beleg.status or 200, koerper, _inhaltstyp(beleg, koerper), zeile)

    def beantworte(self, anfrage: Httpanfrage) -> Erwiderung:
        if anfrage.methode == "GET" and anfrage.pfad.endswith("/models"):
            modelle = [{"id": name, "object": "model"} for name in sorted(self._modelle) if name]
            return Erwiderung(200, schreibe({"object": "list", "data": modelle}))
        try:
            if not isinstance(gesendet := lade(anfrage.entpackt()), dict):
                raise ValueError
            pruefe_tiefe(gesendet)
        except (ValueError, Eingabefehler):
            return ohne_aufnahme(400, "expected a JSON object as the request's body")
        for inhalt in self._gesuchte(anfrage, gesendet):
            if positionen := self._naechste.get(_schluessel(inhalt)):
                return self._spiele_ab(next(positionen), gesendet)
        inhalt, ungeschwaerzt = self._gesuchte(anfrage, gesendet)
        for damals in chain(*map(self._bis_auf_geheimes, (inhalt, ungeschwaerzt))):
            return self._spiele_ab(next(self._naechste[_schluessel(damals)]), gesendet)
        return self._melde_fehltreffer(inhalt, self._zur_naechsten_frage(inhalt)[:_KANDIDATEN])
