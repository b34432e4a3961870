"""One request to a model, tried again where that can help."""

import asyncio
import random
import re
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

import httpx
from msgspec import Struct

from analyse.begriffe import Befund
from analyse.fehler import Eingabefehler
from analyse.jsonwerte import schreibe
from analyse.schnittstellen.serverfehler import OHNE_STOPP
from aufnahme.austausch import Austausch, fehlertext
from aufnahme.endpunkt import NACH_STROM, VERBINDUNG_S, Endpunkt
from aufnahme.schreiber import Abbruch
from aufnahme.zeile import Protokollzeile

MAX_WARTEN_S = 300
_GEMINI_STROM = ":streamGenerateContent"
_MAX_RUECKZUG_S = 30
# So many requests in a row without a connection mean that the server is gone.
_MAX_OHNE_VERBINDUNG = 10
_MAX_OHNE_ERSTE_VERBINDUNG = 3
_SCHLUESSEL = "check the key (OPENAI_API_KEY, or --schluessel-variable)"
_ADRESSE = "check --url, which usually ends in /v1, and the model's name"
_FALSCHER_SCHLUESSEL = re.compile(r"(?:invalid|incorrect) api.key|api.key.(?:not valid|invalid)")
_FALSCHES_MODELL = (
    "model_not_found",
    "invalid model",
    "unknown model",
    "not a valid model",
    "no such model",
)


class Geduld(Struct, frozen=True):
    versuche: int
    timeout_s: float


def _verlangte_pause(kopf: httpx.Headers) -> float | None:
    with suppress(ValueError):
        return float(kopf.get("retry-after-ms", "")) / 1000
    with suppress(ValueError):
        return float(kopf.get("retry-after", ""))
    with suppress(ValueError):
        return parsedate_to_datetime(kopf.get("retry-after", "")).timestamp() - time.time()
    return None


def _pause(versuch: int, kopf: httpx.Headers) -> float:
    if (verlangt := _verlangte_pause(kopf)) is not None and verlangt >= 0:
        return min(verlangt, MAX_WARTEN_S)
    return min(0.25 * 2.0 ** min(versuch, 10), _MAX_RUECKZUG_S) * random.uniform(0.75, 1)


def _lohnt_wiederholung(
    zeile: Protokollzeile, status: int | None, fehler: Exception | None
) -> bool:
    if zeile.befund is not Befund.ANFRAGEFEHLER or isinstance(fehler, TimeoutError):
        return False
    if status and status >= 400:
        return status in (408, 429) or status >= 500
    return isinstance(fehler, httpx.TransportError) or zeile.bewertung.antwort.fehler == OHNE_STOPP


def _fehlgriff(zeile: Protokollzeile, status: int, erreicht: bool) -> str | None:
    """What the user got wrong, if no other request can fare better than this one."""
    meldung = (zeile.bewertung.antwort.fehler or "").lower()
    if status == 401:
        return _SCHLUESSEL
    if status == 402 or "insufficient_quota" in meldung:
        return "check the account's credit"
    if erreicht:
        return None
    if status == 403 or _FALSCHER_SCHLUESSEL.search(meldung):
        return _SCHLUESSEL
    kein_modell = "model" in meldung and ("not found" in meldung or "does not exist" in meldung)
    if kein_modell or any(wendung in meldung for wendung in _FALSCHES_MODELL):
        return "check the model's name"
    falscher_ort = zeile.unbekannte_form or "unexpected endpoint" in meldung
    return _ADRESSE if falscher_ort or status in (404, 405) or 300 <= status < 400 else None


class Sender:
    """Shared by all workers, each with a client of its own: one large pool costs more CPU."""

    def __init__(self, endpunkt: Endpunkt, geduld: Geduld) -> None:
        self.endpunkt, self._geduld = endpunkt, geduld
        self.erreicht = False
        self._ohne_verbindung = 0
        # New connections cost latency, so they wait until a kept one has failed and been retried.
        self._nach_strom_trennen = geduld.versuche == 1

    async def _versuche(
        self, client: httpx.AsyncClient, austausch: Austausch
    ) -> tuple[httpx.Headers, Exception | None]:
        kopf = self.endpunkt.kopfzeilen_fuer(austausch.pfad)
        if self._nach_strom_trennen and austausch.anfrage.get("stream"):
            kopf |= NACH_STROM
        anfrage = httpx.Request(
            "POST",
            self.endpunkt.url(austausch.pfad, "alt=sse" if _GEMINI_STROM in austausch.pfad else ""),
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
            return httpx.Headers(), fehler
        except httpx.HTTPError as fehler:
            austausch.beende(fehlertext(fehler))
            self._nach_strom_trennen |= austausch.status is None
            return httpx.Headers(), fehler
        austausch.beende()
        return antwort.headers, None

    def _pruefe(self, zeile: Protokollzeile, status: int | None, fehler: Exception | None) -> None:
        if zeile.befund is not Befund.ANFRAGEFEHLER:
            self.erreicht = True
            return
        rat = _fehlgriff(zeile, status, self.erreicht) if status else None
        unerreichbar = isinstance(
            fehler, httpx.ConnectError | httpx.ConnectTimeout | httpx.ProxyError
        )
        if unerreichbar and not self.erreicht:
            rat = "check --url, and that the server is running"
        if rat:
            raise Eingabefehler(f"{self.endpunkt.name}: {zeile.bewertung.antwort.fehler}; {rat}")

    async def sende(
        self, client: httpx.AsyncClient, felder: dict[str, Any], pfad: str, anfrage: dict[str, Any]
    ) -> Protokollzeile:
        """The last attempt as a line. Raises Eingabefehler for a wrong key, model or URL."""
        hoechstens = _MAX_OHNE_VERBINDUNG if self.erreicht else _MAX_OHNE_ERSTE_VERBINDUNG
        if self._ohne_verbindung >= hoechstens:
            raise Abbruch(f"{self.endpunkt.name} does not answer; check --url and the server")
        versuch = 0
        while True:
            austausch = Austausch(pfad, anfrage, versuch := versuch + 1)
            kopf, fehler = await self._versuche(client, austausch)
            zeile = Protokollzeile(felder, austausch, self.endpunkt.geheimnisse)
            self._pruefe(zeile, austausch.status, fehler)
            if versuch >= self._geduld.versuche or not _lohnt_wiederholung(
                zeile, austausch.status, fehler
            ):
                weg = austausch.status is None and isinstance(fehler, httpx.TransportError)
                self._ohne_verbindung = self._ohne_verbindung + 1 if weg else 0
                return zeile
            await asyncio.sleep(_pause(versuch, kopf))


async def _empfange(antwort: httpx.Response, austausch: Austausch) -> None:
    try:
        austausch.beginne_antwort(antwort.status_code, antwort.headers.get("content-type"))
        async for stueck in antwort.aiter_bytes():
            austausch.nimm(stueck)
            if austausch.fehler:
                break
    finally:
        await antwort.aclose()
