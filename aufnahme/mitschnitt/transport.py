"""Recording inside the application's process."""

import atexit
import time
import warnings
import zlib
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from types import ModuleType
from typing import Any

from analyse.fehler import Eingabefehler
from analyse.geheimnisse import Geheimnisse
from analyse.protokoll.format import zeittext
from analyse.schnittstellen.adressen import modellpfad
from analyse.schnittstellen.lesen.verkehr import signierte_kopfzeilen
from aufnahme.austausch import fehlertext
from aufnahme.beobachtung import neuer_kopf
from aufnahme.clienttransport import Clienttransport, bibliothek_von, httpanfrage_von
from aufnahme.mitschnitt.ablage import Ablage
from aufnahme.mitschnitt.mitschnitt import (
    AUFGELEGT,
    EIGENE_KOPFZEILEN,
    LaufendeAnfrage,
    Mitschnitt,
)
from aufnahme.schreiber import Schreiber
from aufnahme.verbindung import tls


@cache
def mitschnitt_fuer(ziel: str, tag: str | None, meta: tuple[tuple[str, str], ...]) -> Mitschnitt:
    """One recording per process, however many clients it makes."""
    # Another process may only be appending a line or mending one, which is worth a wait.
    oeffne = partial(Schreiber, Path(ziel), geduld_s=1)
    # A path that cannot be written fails now, and not in the middle of the application's work.
    with oeffne(allein=False) as schreiber:
        schreiber.pruefe_anhaengbar()
    # A torn end can be mended only while nobody else writes.
    with suppress(Eingabefehler), Schreiber(Path(ziel)) as schreiber:
        schreiber.ordne_ende()
    ablage = Ablage(oeffne, warnings.warn)
    kopf = neuer_kopf(Path(ziel), tag, dict(meta), beginn=zeittext(time.time()))
    mitschnitt = Mitschnitt(kopf, ablage.lege_ab, Geheimnisse(), ablage.bereinige)
    atexit.register(mitschnitt.beende_offene)
    return mitschnitt


class _Abzweig:
    """Hands the body on as it came, and keeps an unpacked copy."""

    def __init__(self, mitschnitt: Mitschnitt, laufend: LaufendeAnfrage, antwort: Any) -> None:
        self._mitschnitt, self._laufend, self._strom = mitschnitt, laufend, antwort.stream
        gepackt = antwort.headers.get("content-encoding", "").lower() in ("gzip", "deflate")
        self._entpacker = zlib.decompressobj(zlib.MAX_WBITS | 32) if gepackt else None
        laufend.austausch.beginne_antwort(antwort.status_code, antwort.headers.get("content-type"))

    def _nimm(self, stueck: bytes) -> bytes:
        # The client reports damaged data itself.
        with suppress(zlib.error):
            self._laufend.austausch.nimm(
                self._entpacker.decompress(stueck) if self._entpacker else stueck
            )
        return stueck

    def __iter__(self) -> Iterator[bytes]:
        with _bei_fehler(self._mitschnitt, self._laufend):
            yield from map(self._nimm, self._strom)
        self._mitschnitt.beende(self._laufend)

    async def __aiter__(self) -> AsyncIterator[bytes]:
        with _bei_fehler(self._mitschnitt, self._laufend):
            async for stueck in self._strom:
                yield self._nimm(stueck)
        self._mitschnitt.beende(self._laufend)

    def close(self) -> None:
        self._mitschnitt.beende(self._laufend, AUFGELEGT)
        self._strom.close()

    async def aclose(self) -> None:
        self._mitschnitt.beende(self._laufend, AUFGELEGT)
        await self._strom.aclose()


@contextmanager
def _bei_fehler(mitschnitt: Mitschnitt, laufend: LaufendeAnfrage | None) -> Iterator[None]:
    try:
        yield
    except BaseException as fehler:
        if laufend:
            grund = fehlertext(fehler) if isinstance(fehler, Exception) else AUFGELEGT
            mitschnitt.beende(laufend, grund)
        raise


@cache
def _abzweig_fuer(bibliothek: ModuleType) -> type:
    return type("Abzweig", (_Abzweig, bibliothek.SyncByteStream, bibliothek.AsyncByteStream), {})


def _wird_gelesen(anfrage: Any) -> bool:
    """Any other body may be an upload, which must go on streaming."""
    kopf = anfrage.headers
    kurzes_json = "json" in kopf.get("content-type", "") and "transfer-encoding" not in kopf
    return kurzes_json or modellpfad(anfrage.url.path) is not None


class Transport(Clienttransport):
    def __init__(self, mitschnitt: Mitschnitt, innen: Any) -> None:
        self._mitschnitt = mitschnitt
        self._innere: dict[tuple[ModuleType, str], Any] = {}
        self._innen = innen

    def _sender(self, anfrage: Any, klasse: str) -> Any:
        art = (bibliothek_von(anfrage), klasse)
        if art not in self._innere:
            self._innere.setdefault(art, self._innen or getattr(*art)(verify=tls()))
        return self._innere[art]

    def _beginne(self, anfrage: Any, koerper: bytes) -> LaufendeAnfrage | None:
        kopf, laufend = anfrage.headers, self._mitschnitt.beginne(httpanfrage_von(anfrage, koerper))
        # What the copy is unpacked with knows no other compression.
        fremde = any(art in kopf.get("accept-encoding", "") for art in ("br", "zstd"))
        if laufend and fremde and "accept-encoding" not in signierte_kopfzeilen(kopf.items()):
            kopf["accept-encoding"] = "gzip, deflate"
        return laufend

    def _ohne_eigene_kopfzeilen(self, anfrage: Any) -> Any:
        signierte = signierte_kopfzeilen(anfrage.headers.items())
        kopf = [
            (n, w)
            for n, w in anfrage.headers.raw
            if not (name := n.decode().lower()).startswith(EIGENE_KOPFZEILEN) or name in signierte
        ]
        return type(anfrage)(
            anfrage.method,
            anfrage.url,
            headers=kopf,
            stream=anfrage.stream,
            extensions=anfrage.extensions,
        )

    def _zapfe_an(self, anfrage: Any, laufend: LaufendeAnfrage | None, antwort: Any) -> Any:
        if laufend is None:
            return antwort
        strom = _abzweig_fuer(bibliothek_von(anfrage))(self._mitschnitt, laufend, antwort)
        return type(antwort)(
            antwort.status_code,
            headers=antwort.headers,
            stream=strom,
            extensions=antwort.extensions,
        )

    def handle_request(self, request: Any) -> Any:
        sender = self._sender(request, "HTTPTransport")
        laufend = self._beginne(request, request.read() if _wird_gelesen(request) else b"")
        with _bei_fehler(self._mitschnitt, laufend):
            antwort = sender.handle_request(self._ohne_eigene_kopfzeilen(request))
        return self._zapfe_an(request, laufend, antwort)

    async def handle_async_request(self, request: Any) -> Any:
        sender = self._sender(request, "AsyncHTTPTransport")
        laufend = self._beginne(request, await request.aread() if _wird_gelesen(request) else b"")
        with _bei_fehler(self._mitschnitt, laufend):
            antwort = await sender.handle_async_request(self._ohne_eigene_kopfzeilen(request))
        return self._zapfe_an(request, laufend, antwort)

    def _entnimm_sender(self, klasse: str) -> list[Any]:
        return [self._innere.pop(art) for art in list(self._innere) if art[1] == klasse]

    def close(self) -> None:
        for sender in self._entnimm_sender("HTTPTransport"):
            sender.close()

    async def aclose(self) -> None:
        for sender in self._entnimm_sender("AsyncHTTPTransport"):
            await sender.aclose()
