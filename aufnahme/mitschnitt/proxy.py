"""Passes an application's requests to one server and records those that go to a model."""

import asyncio
import re
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager, suppress
from urllib.parse import unquote

import httpx2
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from analyse.fehler import Eingabefehler
from analyse.schnittstellen.adressen import gesendeter_pfad_unter
from aufnahme.austausch import Austausch, Httpanfrage, fehlertext
from aufnahme.endpunkt import NACH_STROM, VERBINDUNG_S
from aufnahme.mitschnitt.mitschnitt import (
    AUFGELEGT,
    EIGENE_KOPFZEILEN,
    LaufendeAnfrage,
    Mitschnitt,
)
from aufnahme.mitschnitt.wege import Weg
from aufnahme.server import fehlerantwort

# These belong to one connection, or to a body that is passed on unpacked.
_JE_VERBINDUNG = {"connection", "keep-alive", "te", "trailer", "transfer-encoding", "upgrade"}
_JE_VERBINDUNG |= {"proxy-authorization", "proxy-authenticate", "proxy-connection"}
_NICHT_HINAUF = _JE_VERBINDUNG | {"content-length", "host", "accept-encoding", "expect"}
_NICHT_HINAB = _JE_VERBINDUNG | {"content-length", "content-encoding"}
_STROM = re.compile(rb'"stream"\s*:\s*true')
_STILLE_S = 0.2
_NACHLAUF_S = 600


def zielpfad(pfad: str, basis: str) -> str:
    if not pfad.startswith("/") or ".." in re.split(r"[/\\]", unquote(pfad)):
        raise Eingabefehler("the path leaves the server's base URL")
    return gesendeter_pfad_unter(pfad, basis)


def _wartete_noch(austausch: Austausch) -> bool:
    """A client that hangs up on a flowing stream means to stop the model, which is passed on."""
    return austausch.stille_s() >= _STILLE_S and not austausch.ist_ganz()


class _Weitergabe(Response):
    """One request on its way up and back."""

    def __init__(
        self, proxy: "Proxy", anfrage: httpx2.Request, laufend: LaufendeAnfrage | None
    ) -> None:
        self._proxy, self._anfrage, self._laufend = proxy, anfrage, laufend
        self._begonnen = False

    def _beende(self, fehler: str | None = None) -> None:
        if self._laufend:
            self._proxy.mitschnitt.beende(self._laufend, fehler)

    async def _reiche_durch(self, antwort: httpx2.Response, send: Send) -> None:
        if self._laufend:
            self._laufend.austausch.beginne_antwort(
                antwort.status_code, antwort.headers.get("content-type")
            )
        kopf = [
            (n.lower(), w) for n, w in antwort.headers.raw if n.decode().lower() not in _NICHT_HINAB
        ]
        self._begonnen = True
        await send({"type": "http.response.start", "status": antwort.status_code, "headers": kopf})
        async for stueck in antwort.aiter_bytes():
            if self._laufend:
                self._laufend.austausch.nimm(stueck)
            await send({"type": "http.response.body", "body": stueck, "more_body": True})

    async def _hinauf(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            async with self._proxy.client() as client:
                antwort = await client.send(self._anfrage, stream=True)
                async with aclosing(antwort):
                    await self._reiche_durch(antwort, send)
        except httpx2.HTTPError as fehler:
            self._beende(fehlertext(fehler))
            # Once begun, a response is left unfinished, so that the client sees it break too.
            if not self._begonnen:
                meldung = f"{self._proxy.endpunkt.name} gave no answer ({type(fehler).__name__})"
                await fehlerantwort(502, meldung)(scope, receive, send)
            return
        # The line is there by the time the client has its answer.
        self._beende()
        await send({"type": "http.response.body", "body": b""})

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        arbeit = asyncio.ensure_future(self._hinauf(scope, receive, send))
        aufgelegt = asyncio.ensure_future(receive())
        try:
            await asyncio.wait((arbeit, aufgelegt), return_when=asyncio.FIRST_COMPLETED)
            if not arbeit.done() and self._laufend and _wartete_noch(self._laufend.austausch):
                # The model goes on, and its answer is paid for.
                self._proxy.mitschnitt.gib_auf(self._laufend)
                await asyncio.wait((arbeit,), timeout=_NACHLAUF_S)
        finally:
            self._beende(AUFGELEGT if aufgelegt.done() else "the proxy was stopped")
            arbeit.cancel()
            aufgelegt.cancel()
        with suppress(asyncio.CancelledError):
            await arbeit


class Proxy:
    def __init__(self, weg: Weg, mitschnitt: Mitschnitt) -> None:
        self.weg, self.endpunkt, self.mitschnitt = weg, weg.endpunkt, mitschnitt
        self._freie = [self.endpunkt.client()]
        self.modellanfragen = 0
        self.abweisung: str | None = None

    @asynccontextmanager
    async def client(self) -> AsyncIterator[httpx2.AsyncClient]:
        """A client per request in flight: one shared pool costs CPU with the square of its size."""
        client = self._freie.pop() if self._freie else self.endpunkt.client()
        try:
            yield client
        finally:
            self._freie.append(client)

    def _kopfzeilen(self, anfrage: Request, koerper: bytes) -> httpx2.Headers:
        kopf = httpx2.Headers(
            [
                (name, wert)
                for name, wert in anfrage.headers.raw
                if name.decode() not in _NICHT_HINAUF
                and not name.decode().startswith(EIGENE_KOPFZEILEN)
            ]
        )
        kopf.update({"accept-encoding": "gzip", **self.endpunkt.kopfzeilen})
        if _STROM.search(koerper):
            kopf.update(NACH_STROM)
        return kopf

    def __call__(self, anfrage: Request, koerper: bytes) -> Response:
        try:
            gesendet = anfrage.scope["raw_path"].decode("latin-1")
            pfad = self.weg.mit_version(zielpfad(gesendet, self.weg.basis))
            url = self.endpunkt.url(pfad, anfrage.scope["query_string"].decode("latin-1"))
            hinauf = httpx2.Request(
                anfrage.method,
                url,
                headers=self._kopfzeilen(anfrage, koerper),
                content=koerper,
                extensions={"timeout": {"connect": VERBINDUNG_S}},
            )
            kopf = httpx2.Headers(anfrage.headers.raw).multi_items()
            if einwand := self.weg.einwand(url, kopf):
                self.abweisung = einwand
                return fehlerantwort(403, einwand)
            eingang = Httpanfrage(anfrage.method, url, unquote(pfad), kopf, koerper)
            laufend = self.mitschnitt.beginne(eingang, self.endpunkt.name)
        except Eingabefehler as fehler:
            return fehlerantwort(400, str(fehler))
        except httpx2.InvalidURL:
            return fehlerantwort(400, "the URL is malformed")
        self.modellanfragen += laufend is not None
        return _Weitergabe(self, hinauf, laufend)
