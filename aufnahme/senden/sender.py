"""One request to a model, tried again where that can help."""

import asyncio
import random
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime

import httpx2
from msgspec import Struct

from analyse.begriffe import Befund, Sendeart
from analyse.fehler import Eingabefehler
from analyse.jsonwerte import schreibe
from analyse.protokoll.antwortbeleg import Antwortkoerper
from analyse.protokoll.format import Zeilenfelder
from analyse.schnittstellen.adressen import schnittstelle_von
from analyse.schnittstellen.lesen.serverfehler import (
    OHNE_STOPP,
    meldet_falschen_pfad,
    meldet_falschen_schluessel,
    meldet_falsches_modell,
    meldet_kein_guthaben,
    verschweigt_fehler,
)
from analyse.schnittstellen.senden.abwandlung import Sendeanfrage
from aufnahme.austausch import Austausch, fehlertext
from aufnahme.beobachtung import Aufnahmekopf, Beobachtung
from aufnahme.endpunkt import NACH_STROM, VERBINDUNG_S, Endpunkt
from aufnahme.schreiber import Abbruch
from aufnahme.senden.halt import Halt
from aufnahme.verbindung import rat_ohne_verbindung

MAX_WARTEN_S = 300
_MAX_RUECKZUG_S = 30
# So many requests in a row without a connection mean that the server is gone.
MAX_OHNE_VERBINDUNG = 10
_MAX_OHNE_ERSTE_VERBINDUNG = 3


class Geduld(Struct, frozen=True):
    versuche: int
    timeout_s: float
    insgesamt: int | None = None  # attempts at all requests


class _Ausgang(Struct, frozen=True):
    """What an attempt leaves beside its exchange: the response's headers, or what it raised."""

    kopfzeilen: httpx2.Headers
    fehler: Exception | None = None


def _verlangte_pause(kopf: httpx2.Headers) -> float | None:
    with suppress(ValueError):
        return float(kopf.get("retry-after-ms", "")) / 1000
    with suppress(ValueError):
        return float(kopf.get("retry-after", ""))
    with suppress(ValueError):
        return parsedate_to_datetime(kopf.get("retry-after", "")).timestamp() - time.time()
    return None


def _pause(versuch: int, kopf: httpx2.Headers) -> float:
    if (verlangt := _verlangte_pause(kopf)) is not None and verlangt >= 0:
        return min(verlangt, MAX_WARTEN_S)
    return min(0.25 * 2.0 ** min(versuch, 10), _MAX_RUECKZUG_S) * random.uniform(0.75, 1)


def _lohnt_wiederholung(beobachtung: Beobachtung, ausgang: _Ausgang) -> bool:
    status, fehler = beobachtung.austausch.status, ausgang.fehler
    if isinstance(fehler, TimeoutError):
        return False
    if (rat := ausgang.kopfzeilen.get("x-should-retry", "").lower()) in ("true", "false"):
        return bool(rat == "true")
    if status and status >= 400:
        return status in (408, 429) or status >= 500
    if isinstance(fehler, httpx2.TransportError):
        return True
    # Asking until a call is no longer rejected would hide the model's failures.
    ohne_stopp = beobachtung.beurteilt.antwort.fehler == OHNE_STOPP
    return ohne_stopp and not verschweigt_fehler(beobachtung.austausch.antwort or "")


def _zum_schluessel(variable: str | None) -> str:
    return f"check the key ({f'{variable}, or ' if variable else ''}--schluessel-variable)"


def _zur_adresse(pfad: str) -> str:
    return (
        "check --url, which usually ends in /v1, and the model's name, and that the server speaks "
        f"{schnittstelle_von(pfad).name} (`lauf` has --schnittstelle {'|'.join(Sendeart)})"
    )


def _fehlgriff(
    beobachtung: Beobachtung, status: int, erreicht: bool, variable: str | None
) -> str | None:
    """What the user got wrong, if no other request can fare better than this one."""
    wortlaut = beobachtung.beurteilt.antwort.fehler or ""
    if status == 401:
        return _zum_schluessel(variable)
    if meldet_kein_guthaben(status, beobachtung.austausch.antwort or "", wortlaut):
        return "check the account's credit"
    if erreicht:
        return None
    if status == 403 or meldet_falschen_schluessel(wortlaut):
        return _zum_schluessel(variable)
    if meldet_falsches_modell(wortlaut):
        return "check the model's name"
    unlesbar = not isinstance(beobachtung.beurteilt.zeile.beleg, Antwortkoerper)
    falscher_ort = unlesbar or meldet_falschen_pfad(wortlaut)
    if falscher_ort or status in (404, 405) or 300 <= status < 400:
        return _zur_adresse(beobachtung.austausch.pfad)
    return None


class Sender:
    """Shared by all workers, each with a client of its own: one large pool costs more CPU."""

    def __init__(self, endpunkt: Endpunkt, geduld: Geduld, halt: Halt) -> None:
        self.endpunkt, self._geduld, self.halt = endpunkt, geduld, halt
        self.erreicht, self.gesendet = False, 0
        self._ohne_verbindung = 0
        # New connections cost latency, so they wait until a kept one has failed and been retried.
        self._nach_strom_trennen = geduld.versuche == 1

    async def _versuche(
        self, client: httpx2.AsyncClient, url: str, austausch: Austausch
    ) -> _Ausgang:
        kopf = self.endpunkt.kopfzeilen_fuer(austausch.pfad)
        if self._nach_strom_trennen and austausch.anfrage.get("stream"):
            kopf |= NACH_STROM
        anfrage = httpx2.Request(
            "POST",
            url,
            headers={"user-agent": "aufnahme", **kopf},
            content=schreibe(austausch.anfrage),
            extensions={"timeout": {"connect": VERBINDUNG_S}},
        )
        try:
            async with asyncio.timeout(self._geduld.timeout_s):
                antwort = await client.send(anfrage, stream=True)
                await _empfange(antwort, austausch)
        except TimeoutError as fehler:
            austausch.beende(f"Timeout: no whole answer within {self._geduld.timeout_s:g} s")
            return _Ausgang(httpx2.Headers(), fehler)
        except httpx2.HTTPError as fehler:
            austausch.beende(fehlertext(fehler))
            self._nach_strom_trennen |= austausch.status is None
            return _Ausgang(httpx2.Headers(), fehler)
        austausch.beende()
        return _Ausgang(antwort.headers)

    def _pruefe(self, beobachtung: Beobachtung, fehler: Exception | None) -> None:
        status, variable = beobachtung.austausch.status, self.endpunkt.schluessel.variable
        rat = _fehlgriff(beobachtung, status, self.erreicht, variable) if status else None
        unerreichbar = isinstance(
            fehler, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError
        )
        if unerreichbar and not self.erreicht:
            rat = rat_ohne_verbindung(self.endpunkt.ursprung, fehler)
        if rat:
            raise Eingabefehler(
                f"{self.endpunkt.name}: {beobachtung.niederschrift().fehler}; {rat}"
            )

    async def sende(
        self,
        client: httpx2.AsyncClient,
        kopf: Aufnahmekopf,
        plan: Zeilenfelder,
        sendung: Sendeanfrage,
    ) -> Beobachtung:
        """The last attempt. Raises Eingabefehler for a wrong key, model or URL.

        After a stop it gives only answers, so that mere errors never replace a file's content.
        """
        self.halt.pruefe()
        hoechstens = MAX_OHNE_VERBINDUNG if self.erreicht else _MAX_OHNE_ERSTE_VERBINDUNG
        if self._ohne_verbindung >= hoechstens:
            raise Abbruch(f"{self.endpunkt.name} does not answer; check --url and the server")
        url, versuch = self.endpunkt.url_fuer(sendung.pfad, sendung.abfrage), 0
        while True:
            if self.gesendet == self._geduld.insgesamt:
                raise Abbruch("--max-anfragen is reached")
            self.gesendet += 1
            austausch = Austausch(url, sendung.pfad, sendung.koerper, versuch := versuch + 1)
            ausgang = await self._versuche(client, url, austausch)
            beobachtung = Beobachtung(kopf, plan, austausch, self.endpunkt.geheimnisse)
            if beobachtung.beurteilt.urteil.befund is not Befund.ANFRAGEFEHLER:
                self.erreicht = True
                break
            self.halt.pruefe()
            self._pruefe(beobachtung, ausgang.fehler)
            if versuch >= self._geduld.versuche or not _lohnt_wiederholung(beobachtung, ausgang):
                break
            await self.halt.warte(_pause(versuch, ausgang.kopfzeilen))
            self.halt.pruefe()
        weg = austausch.status is None and isinstance(ausgang.fehler, httpx2.TransportError)
        self._ohne_verbindung = self._ohne_verbindung + 1 if weg else 0
        return beobachtung


async def _empfange(antwort: httpx2.Response, austausch: Austausch) -> None:
    try:
        austausch.beginne_antwort(antwort.status_code, antwort.headers.get("content-type"))
        async for stueck in antwort.aiter_bytes():
            austausch.nimm(stueck)
            if austausch.fehler:
                break
    finally:
        await antwort.aclose()
