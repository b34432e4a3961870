"""One request and its response, as they pass."""

import math
import time
from bisect import bisect_left
from typing import Any

from msgspec import Struct

from analyse.begriffe import Ende
from analyse.fehler import Zeilenfehler
from analyse.grenzen import MAX_ZEILE
from analyse.jsonwerte import schreibe
from analyse.protokoll.format import zeittext
from analyse.schnittstellen.adressen import dauerhafte_abfrage
from analyse.schnittstellen.lesen.antwort import lies_antwort
from analyse.schnittstellen.lesen.verkehr import entpackte_anfrage

# The line also holds the request, and the body once more as derived fields.
MAX_ANTWORT = MAX_ZEILE * 3 // 4


def _als_text(daten: bytes) -> str:
    # Bytes that are not UTF-8 survive as lone surrogates and are replayed as they came.
    return daten.decode(errors="surrogateescape")


def _hat_tokens(daten: bytes) -> bool:
    try:
        antwort = lies_antwort(_als_text(daten))
    except Zeilenfehler:
        return False
    return bool(antwort.text or antwort.denken or antwort.aufrufe)


class Httpanfrage(Struct, frozen=True):
    """An application's request, to a server or a transport of ours."""

    methode: str
    url: str
    pfad: str
    kopfzeilen: list[tuple[str, str]]
    koerper: bytes

    def entpackt(self) -> bytes:
        return entpackte_anfrage(self.kopfzeilen, self.koerper)


class Austausch:
    """The clock starts when it is made."""

    def __init__(self, url: str, pfad: str, anfrage: Any, versuche: int = 1) -> None:
        self.pfad, self.anfrage, self.versuche = pfad, anfrage, versuche
        self.abfrage = dauerhafte_abfrage(url)
        self.zeit = zeittext(time.time())
        self.status: int | None = None
        self.inhaltstyp: str | None = None
        self.fehler: str | None = None
        self.dauer_s: float | None = None
        self.aufgelegt = False  # the client stopped waiting, and the answer is read without it
        self._daten = bytearray()
        self._ankuenfte: list[tuple[int, float]] = []
        self._start = time.perf_counter()

    def laufzeit(self) -> float:
        return round(time.perf_counter() - self._start, 4)

    def beginne_antwort(self, status: int, inhaltstyp: str | None) -> None:
        self.status, self.inhaltstyp = status, inhaltstyp

    def nimm(self, stueck: bytes) -> None:
        if self.fehler or len(self._daten) + len(stueck) > MAX_ANTWORT:
            self.fehler = f"the response is larger than the limit of {MAX_ANTWORT // 2**20} MiB"
            return
        self._daten += stueck
        self._ankuenfte.append((len(self._daten), self.laufzeit()))

    def stille_s(self) -> float:
        """Since the last piece arrived. Without any, there is no end to it."""
        return self.laufzeit() - self._ankuenfte[-1][1] if self._ankuenfte else math.inf

    def ist_ganz(self) -> bool:
        try:
            return lies_antwort(self.antwort or "").ende is not Ende.ABBRUCH
        except Zeilenfehler:
            return False

    def beende(self, fehler: str | None = None) -> None:
        self.dauer_s, self.fehler = self.laufzeit(), self.fehler or fehler

    @property
    def antwort(self) -> str | None:
        return None if self.status is None else _als_text(bytes(self._daten))

    def erstes_token_s(self) -> float | None:
        """When the first text, reasoning or call arrived. Roles and keep-alives do not count."""
        if not any(art in (self.inhaltstyp or "") for art in ("event-stream", "ndjson")):
            return None
        ankuenfte = self._ankuenfte
        erste = bisect_left(ankuenfte, True, key=lambda a: _hat_tokens(bytes(self._daten[: a[0]])))
        return ankuenfte[erste][1] if erste < len(ankuenfte) else None


def erster_fehler(fehler: BaseException) -> BaseException:
    while isinstance(fehler, BaseExceptionGroup):
        fehler = fehler.exceptions[0]
    return fehler


def fehlertext(fehler: BaseException) -> str:
    return f"{type(fehler).__name__}: {fehler}".removesuffix(": ")


def eigener_fehler(meldung: str, **mehr: object) -> bytes:
    """A response body in a shape that the SDKs of OpenAI and Anthropic both show."""
    return schreibe({"type": "error", "error": {"type": "aufnahme", "message": meldung, **mehr}})
