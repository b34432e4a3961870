"""Runs planned rounds, a bounded number at a time, and keeps the tally."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator, Sequence
from typing import Any, Protocol

from msgspec import Struct

from analyse.begriffe import UNAUFFAELLIG, Befund
from aufnahme.austausch import erster_fehler
from aufnahme.schreiber import Schreiber
from aufnahme.senden.sender import Sender
from aufnahme.zeile import Protokollzeile

Sende = Callable[[dict[str, Any], str, dict[str, Any]], Awaitable[Protokollzeile]]
# A repeated dialogue that has no more steps to send; resuming cannot complete it.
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

    def zaehle(self, befund: str, mit_soll: bool) -> None:
        self.befunde[befund] += 1
        self.bewertet += mit_soll

    @property
    def offen(self) -> int:
        return self.geplant - self.befunde.total() + self.befunde[Befund.ANFRAGEFEHLER]


def _befund_der_runde(zeilen: list[Protokollzeile]) -> str:
    befunde = [zeile.befund for zeile in zeilen]
    if gescheitert := next((befund for befund in befunde if befund not in UNAUFFAELLIG), None):
        return gescheitert
    if len(zeilen) < (zeilen[0].bewertung.zeile.zuege_soll or 1):
        return UNFERTIG
    return Befund.GELUNGEN if Befund.GELUNGEN in befunde else Befund.OHNE_SOLL


class Aufzeichnung(Struct, frozen=True):
    sender: Sender
    schreiber: Schreiber
    kopf: dict[str, Any]
    bilanz: Bilanz

    async def _spiele(self, runde: Runde, sende: Sende) -> None:
        zeilen = []

        def schreibe(zeile: Protokollzeile) -> None:
            self.schreiber.schreibe(zeile.als_json())
            self.bilanz.neue_zeilen += 1
            zeilen.append(zeile)
            if zeile.befund is Befund.ANFRAGEFEHLER:
                self.bilanz.letzter_fehler = zeile.felder["fehler"]

        await runde.spiele(sende, schreibe)
        mit_soll = any(zeile.felder["soll"] is not None for zeile in zeilen)
        self.bilanz.zaehle(_befund_der_runde(zeilen), mit_soll)

    async def _arbeite(self, offene: Iterator[Runde], weiter: Callable[[], None]) -> None:
        async with self.sender.endpunkt.client() as client:

            def sende(
                felder: dict[str, Any], pfad: str, anfrage: dict[str, Any]
            ) -> Awaitable[Protokollzeile]:
                return self.sender.sende(client, self.kopf | felder, pfad, anfrage)

            for runde in offene:
                await self._spiele(runde, sende)
                weiter()

    async def _waerme_auf(self, runde: Runde, anfragen: int) -> None:
        async with self.sender.endpunkt.client() as client:
            for _ in range(anfragen):
                await self.sender.sende(client, {"fall": "-"}, *runde.erste_anfrage())

    async def nimm_auf(
        self, runden: Sequence[Runde], parallel: int, aufwaermen: int, weiter: Callable[[], None]
    ) -> None:
        if runden and aufwaermen:
            # With the last round's request, so that the first does not find its own prompt cached.
            await self._waerme_auf(runden[-1], aufwaermen)
        offene = iter(runden)
        try:
            async with asyncio.TaskGroup() as gruppe:
                for _ in range(min(parallel, len(runden))):
                    gruppe.create_task(self._arbeite(offene, weiter))
                    # In step, workers would wait for each other's CPU, and time that as latency.
                    await asyncio.sleep(_VERSATZ_S)
        except ExceptionGroup as fehler:
            raise erster_fehler(fehler) from None
