"""An HTTP request and its response as a recording has them: is it a model's, and what is kept."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import unquote, urlsplit

from msgspec import Struct

from analyse.fehler import Zeilenfehler
from analyse.geheimnisse import geheime_um
from analyse.geheimnisse.namen import wirkt_erzeugt
from analyse.importe.funde import FORMFEHLER, Fremdantwort
from analyse.jsonwerte import lade
from analyse.protokoll.entpacken import entpackter_koerper
from analyse.protokoll.platzhalter import GESCHWAERZT
from analyse.schnittstellen.adressen import dauerhafte_abfrage, zerlege_pfad
from analyse.schnittstellen.anbieter.bedrock import BINAERE_PFADE, BINAERER_STROM
from analyse.schnittstellen.lesen.anfrage import GESPRAECHSFELDER, versuche_laut
from analyse.schnittstellen.lesen.verkehr import KEINE_ANTWORT, hat_verlauf

_MIN_KENNUNG = 16


class Httpnachricht(Struct, frozen=True):
    """`koerper` is text, bytes that may be compressed, a parsed value, or None if it is lost."""

    kopfzeilen: list[tuple[str, str]]
    koerper: Any

    def kopfzeile(self, name: str) -> str:
        return next((wert for n, wert in self.kopfzeilen if n.lower() == name), "")

    @property
    def inhalt(self) -> Any:
        if not isinstance(self.koerper, bytes):
            return self.koerper
        daten = entpackter_koerper(self.koerper, self.kopfzeile("content-encoding"))
        return daten.decode(errors="surrogateescape")


class Httpaustausch(Struct, frozen=True):
    methode: str
    url: str
    anfrage: Httpnachricht
    antwort: Httpnachricht
    status: int

    def geheime(self) -> list[str]:
        return geheime_um(self.url, [*self.anfrage.kopfzeilen, *self.antwort.kopfzeilen])


def _gesendet(anfrage: Httpnachricht) -> dict[str, Any] | None:
    with suppress(ValueError):
        wert = lade(inhalt) if isinstance(inhalt := anfrage.inhalt, str) else inhalt
        return wert if isinstance(wert, dict) else None
    return None


def _gilt_einem_modell(pfad: str, gesendet: dict[str, Any] | None) -> bool:
    """Gateways and clouds have paths of their own, and other services a /messages too."""
    if not (teile := zerlege_pfad(pfad)):
        return hat_verlauf(gesendet or {})
    if teile.adresse.verlangt:
        return teile.adresse.passt_zu(gesendet or {})
    return gesendet is None or not gesendet.keys().isdisjoint(("model", *GESPRAECHSFELDER))


def _ohne_kennungen(pfad: str) -> str:
    """A gateway may take its key as a part of the path."""
    bekannt = zerlege_pfad(pfad)
    ende = bekannt.ort + bekannt.ende if bekannt else "/" + pfad.rpartition("/")[2]
    teile = pfad[: pfad.rfind(ende)].split("/")
    sichere = (GESCHWAERZT if len(t) >= _MIN_KENNUNG and wirkt_erzeugt(t) else t for t in teile)
    return "/".join(sichere) + ende


def modellantwort(austausch: Httpaustausch, geheime: list[str]) -> Iterator[Fremdantwort]:
    """Nothing, for any other request. Of the headers only the content type is kept."""
    pfad = unquote(urlsplit(austausch.url).path)
    if austausch.methode.upper() != "POST" or KEINE_ANTWORT.search(pfad):
        return
    if BINAERE_PFADE.search(pfad):
        raise Zeilenfehler(BINAERER_STROM)
    if not _gilt_einem_modell(pfad, gesendet := _gesendet(austausch.anfrage)):
        return
    if gesendet is None and austausch.anfrage.koerper:
        raise Zeilenfehler("the request's body is not a JSON object")
    inhalt, gescheitert = austausch.antwort.inhalt, not 200 <= austausch.status < 300
    werte = {
        "pfad": _ohne_kennungen(pfad),
        "abfrage": dauerhafte_abfrage(austausch.url),
        "anfrage": gesendet,
        "versuche": versuche_laut(austausch.anfrage.kopfzeilen),
        "status": austausch.status or None,
        "inhaltstyp": austausch.antwort.kopfzeile("content-type") or None,
        "antwort": inhalt if austausch.status else None,
        "fehler": None if austausch.status else "the request got no response",
        "ohne_inhalt": gesendet is None or (inhalt is None and not gescheitert) or None,
    }
    yield Fremdantwort(werte=werte, geheime=geheime)


def geheime_in(eintraege: list[Any], austausch_aus: Callable[[Any], Httpaustausch]) -> list[str]:
    """Of a whole recording, since one request's key may turn up in another's error."""
    geheime: set[str] = set()
    for eintrag in eintraege:
        with suppress(*FORMFEHLER):
            geheime.update(austausch_aus(eintrag).geheime())
    return list(geheime)
