"""Runs planned rounds, a bounded number at a time, and keeps the tally."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, Protocol

from msgspec import Struct

from analyse.begriffe import UNAUFFAELLIG, Befund
from aufnahme.schreiber import Schreiber
from aufnahme.senden.sender import Sender
from aufnahme.zeile import WERKZEUGFEHLER, Beobachtung, Protokollzeile

Sende = Callable[[dict[str, Any], str, dict[str, Any]], Awaitable[Beobachtung]]
# A dialogue that resuming cannot complete: a tool failed, or a repeat has no more steps to send.
UNFERTIG = "unfinished"
_VERSATZ_S = 0.005
Schreibe = Callable[[Protokollzeile], None]


class Runde(Protocol):
    """One round of one case: the unit that is run in order, and resumed as a whole."""

    @property
    def schluessel(self) -> tuple[str, int]: ...
    @property
    def schritte(self) -> int: ...
    def erste_anfrage(self) -> tuple[str, dict[str, Any]]: ...
    async def spiele(self, sende: Sende, schreibe: Schreibe) -> None: ...


class Bilanz(Struct):
    """Rounds, including those of the recording that is being resumed."""

    geplant: int
    befunde: Counter[str]
    bewertet: int = 0
    neue_zeilen: int = 0
    letzter_fehler: str | None = None
    werkzeugfehler: int = 0
    letzter_werkzeugfehler: str | None = None

    def zaehle_zeile(self, zeile: Protokollzeile) -> None:
        self.neue_zeilen += 1
        if zeile.befund is Befund.ANFRAGEFEHLER:
            self.letzter_fehler = zeile.fehler
        elif zeile.werkzeugfehler:
            self.werkzeugfehler += 1
            self.letzter_werkzeugfehler = zeile.fehler

    def zaehle(self, befund: str, mit_soll: bool) -> None:
        self.befunde[befund] += 1
        self.bewertet += mit_soll

    @property
    def offen(self) -> int:
        return self.geplant - self.befunde.total() + self.befunde[Befund.ANFRAGEFEHLER]


def ist_endgueltig(fehler: str | None) -> bool:
    """Of a dialogue's last line: tools that were never reached deserve another try."""
    return fehler is None or fehler.startswith(WERKZEUGFEHLER)


def _befund_der_runde(zeilen: list[Protokollzeile]) -> str:
    befunde = [zeile.befund for zeile in zeilen]
    if gescheitert := next((befund for befund in befunde if befund not in UNAUFFAELLIG), None):
        return gescheitert
    if len(zeilen) < zeilen[0].zuege_soll:
        return UNFERTIG if ist_endgueltig(zeilen[-1].fehler) else Befund.ANFRAGEFEHLER
    return Befund.GELUNGEN if Befund.GELUNGEN in befunde else Befund.OHNE_SOLL


class Aufzeichnung(Struct, frozen=True):
    sender: Sender
    schreiber: Schreiber
    kopf: dict[str, Any]
    bilanz: Bilanz

    async def _spiele(self, runde: Runde, sende: Sende) -> None:
        zeilen = []

        def schreibe(zeile: Protokollzeile) -> None:
            self.schreiber.schreibe(zeile.text)
            self.bilanz.zaehle_zeile(zeile)
            zeilen.append(zeile)

        try:
            await runde.spiele(sende, schreibe)
        finally:
            # Also where a stop came after the round's last line.
            if zeilen and (len(zeilen) == runde.schritte or zeilen[-1].beendet_dialog):
                self.bilanz.zaehle(_befund_der_runde(zeilen), any(z.mit_soll for z in zeilen))

    async def _arbeite(self, offene: Iterator[Runde], weiter: Callable[[], None]) -> None:
        async with self.sender.endpunkt.client() as client:

            def sende(
                felder: dict[str, Any], pfad: str, anfrage: dict[str, Any]
            ) -> Awaitable[Beobachtung]:
                return self.sender.sende(client, self.kopf | felder, pfad, anfrage)

            while not self.sender.halt.grund and (runde := next(offene, None)):
                with self.sender.halt.unterwegs():
                    await self._spiele(runde, sende)
                    weiter()

    async def _nimm_auf(
        self, runden: Sequence[Runde], parallel: int, aufwaermen: int, weiter: Callable[[], None]
    ) -> None:
        if runden and aufwaermen:
            # With the last round's request, so that the first does not find its own prompt cached.
            async with self.sender.endpunkt.client() as client:
                with self.sender.halt.unterwegs():
                    for _ in range(aufwaermen):
                        await self.sender.sende(client, {"fall": "-"}, *runden[-1].erste_anfrage())
        offene = iter(runden)
        async with asyncio.TaskGroup() as gruppe:
            for _ in range(min(parallel, len(runden))):
                gruppe.create_task(self._arbeite(offene, weiter))
                # In step, workers would wait for each other's CPU, and time that as latency.
                await self.sender.halt.warte(_VERSATZ_S)

    async def nimm_auf(
        self, runden: Sequence[Runde], parallel: int, aufwaermen: int, weiter: Callable[[], None]
    ) -> None:
        """Returns after a stop too; the sender's `halt` then has the cause."""
        arbeit = asyncio.create_task(self._nimm_auf(runden, parallel, aufwaermen, weiter))
        with self.sender.halt.bei_signalen(arbeit), suppress(asyncio.CancelledError):
            await arbeit
