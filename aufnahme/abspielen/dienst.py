"""`aufnahme wiedergabe`: recorded answers over HTTP, at once or at their recorded pace."""

import asyncio
import re
from collections.abc import AsyncIterator

from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from analyse.protokoll.zeile import Zeile
from aufnahme.abspielen.antwortindex import Antwortindex
from aufnahme.austausch import Httpanfrage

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


def bediene(index: Antwortindex, im_takt: bool, anfrage: Request, koerper: bytes) -> Response:
    pfad, kopfzeilen = anfrage.scope["path"], anfrage.headers.items()
    antwort = index.beantworte(
        Httpanfrage(anfrage.method, str(anfrage.url), pfad, kopfzeilen, koerper)
    )
    kopf = {"content-type": antwort.inhaltstyp}
    if im_takt and antwort.zeile:
        return StreamingResponse(_im_takt(antwort.zeile, antwort.koerper), antwort.status, kopf)
    return Response(antwort.koerper, antwort.status, kopf)
