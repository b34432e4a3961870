"""Replay inside the application's process. No connection is opened."""

import weakref
from collections.abc import Callable, Sequence
from typing import Any

from analyse.begriffe import Verlaeufe
from analyse.darstellung.meldungen import in_worten
from analyse.fehler import warne
from analyse.laeufe.lader import Lader
from analyse.schnittstellen.adressen import modellpfad
from aufnahme.abspielen.antwortindex import Antwortindex, Erwiderung, ohne_aufnahme
from aufnahme.austausch import Httpanfrage
from aufnahme.clienttransport import Clienttransport, bibliothek_von, httpanfrage_von

NIE_AUFGENOMMEN = "is no request for a model's answer, and so is never recorded"
_OHNE_LAUF = ohne_aufnahme(404, "there is no such recording")


class Abspieler(Clienttransport):
    """It outlasts its clients, so that several can share it and its place in the rounds."""

    def __init__(self, lauf: str | None, masken: Sequence[str]) -> None:
        """Without a run, every request is a miss."""
        self._beantworte: Callable[[Httpanfrage], Erwiderung] = lambda _: _OHNE_LAUF
        self.fehltreffer: list[str] = []
        if lauf is not None:
            weakref.finalize(self, (lader := Lader(ganze=Verlaeufe.ALLE)).close)
            gelesen = lader.lauf(lauf)
            warne(*map(in_worten, gelesen.lesewarnungen))
            self._beantworte = Antwortindex(gelesen, masken).beantworte

    def _antwort(self, anfrage: Any, koerper: bytes) -> Any:
        antwort = self._beantworte(eingang := httpanfrage_von(anfrage, koerper))
        if antwort.fehltreffer and not modellpfad(eingang.pfad):
            antwort = ohne_aufnahme(404, f"{eingang.pfad} {NIE_AUFGENOMMEN}")
        if antwort.fehltreffer:
            self.fehltreffer.append(antwort.fehltreffer)
        bibliothek, kopf = bibliothek_von(anfrage), {"content-type": antwort.inhaltstyp}
        strom = bibliothek.ByteStream(antwort.koerper)
        return bibliothek.Response(antwort.status, headers=kopf, stream=strom)

    def handle_request(self, request: Any) -> Any:
        return self._antwort(request, request.read())

    async def handle_async_request(self, request: Any) -> Any:
        return self._antwort(request, await request.aread())
