"""`aufnahme wiedergabe`: recorded answers over HTTP, at once or at their recorded pace."""

import asyncio
import re
from collections.abc import AsyncIterator, Mapping

from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from analyse.fehler import warne
from analyse.protokoll.zeile import Zeile
from analyse.schnittstellen.lesen.verkehr import ist_modellanfrage
from aufnahme.abspielen.antwortindex import Antwortindex
from aufnahme.austausch import Httpanfrage
from aufnahme.variablen import ANBIETER, AZURE, OPENAI, UMGANGEN, WIEDERGABE

_EREIGNISENDE = re.compile(rb"(?<=\n\n)|(?<=\r\n\r\n)|(?<=\}\n)(?=\{)")


async def _im_takt(zeile: Zeile, koerper: bytes) -> AsyncIterator[bytes]:
    """Only the first token's time and the total are recorded; events are spread evenly between."""
    stuecke = [stueck for stueck in _EREIGNISENDE.split(koerper) if stueck]
    dauer, uhr = zeile.dauer_s or 0, asyncio.get_running_loop().time
    erstes = (zeile.erstes_token_s or 0) if len(stuecke) > 1 else dauer
    start, schritt = uhr() + erstes, (dauer - erstes) / max(len(stuecke) - 1, 1)
    for nummer, stueck in enumerate(stuecke):
        await asyncio.sleep(start + nummer * schritt - uhr())
        yield stueck


class Wiedergabe:
    def __init__(self, index: Antwortindex, im_takt: bool) -> None:
        self._index, self._im_takt = index, im_takt
        self._modellanfragen = self._fehltreffer = 0
        self._erster_fehltreffer: str | None = None
        self._gewarnt = False

    def urls(self, adresse: str, umgebung: Mapping[str, str]) -> dict[str, str]:
        """All providers' variables, since no key goes any further."""
        mit_azure = self._index.von_azure or any(map(umgebung.get, AZURE.variablen))
        urls = {WIEDERGABE: adresse}
        for anbieter in (a for a in ANBIETER if mit_azure or a is not AZURE):
            urls |= {variable: adresse + ende for variable, ende in anbieter.variablen.items()}
        for variable in OPENAI.variablen if self._index.von_azure else ():
            if not umgebung.get(variable):
                del urls[variable]
        return urls

    def mangel(self) -> str | None:
        """An application may take a 404 for an answer, or never ask."""
        if self._fehltreffer:
            anteil = f"{self._fehltreffer} of {self._modellanfragen}"
            return f"{anteil} requests had no answer. The first: {self._erster_fehltreffer}"
        return None if self._modellanfragen else f"no request for a model came. {UMGANGEN}"

    def __call__(self, anfrage: Request, koerper: bytes) -> Response:
        pfad, kopfzeilen = anfrage.scope["path"], anfrage.headers.items()
        eingang = Httpanfrage(anfrage.method, str(anfrage.url), pfad, kopfzeilen, koerper)
        antwort = self._index.beantworte(eingang)
        if antwort.zeile or ist_modellanfrage(eingang.methode, pfad, eingang.entpackt()):
            self._modellanfragen += 1
            self._fehltreffer += antwort.fehltreffer is not None
            self._erster_fehltreffer = self._erster_fehltreffer or antwort.fehltreffer
        elif antwort.fehltreffer and eingang.methode == "POST" and not self._gewarnt:
            self._gewarnt = True
            warne("a request was refused that is never recorded, such as one for embeddings")
        kopf = {"content-type": antwort.inhaltstyp}
        if self._im_takt and antwort.zeile:
            stuecke = _im_takt(antwort.zeile, antwort.koerper)
            return StreamingResponse(stuecke, antwort.status, kopf)
        return Response(antwort.koerper, antwort.status, kopf)
