"""Runs planned rounds, a bounded number at a time, and keeps the tally."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Protocol

from httpx2 import AsyncClient
from msgspec import Struct
from msgspec.structs import replace

from analyse.begriffe import Aufruf, Befund, Fortgang
from analyse.fehler import warne
from analyse.geheimnisse import Geheimnisse
from analyse.protokoll.format import WERKZEUGFEHLER, Zeilenfelder, fehlen_ergebnisse
from analyse.protokoll.zeile import Zeile
from analyse.schnittstellen.senden.abwandlung import Sendeanfrage
from analyse.urteil.runde import BeurteilteRunde, Rundenurteil
from analyse.urteil.schritt import schritte_aus
from aufnahme.beobachtung import Aufnahmekopf, Beobachtung, Protokollzeile
from aufnahme.nachtrag import NICHT_BEREINIGT, nachgeschwaerzt
from aufnahme.schreiber import Schreiber
from aufnahme.senden.sender import Sender

Sende = Callable[[Zeilenfelder, Sendeanfrage], Awaitable[Beobachtung]]
Schreibe = Callable[[Protokollzeile], None]
_VERSATZ_S = 0.005
_OHNE_FALL = Zeilenfelder(fall="-")


class GeplanteRunde(Protocol):
    """One round of one case: the unit that is run in order, and resumed as a whole."""

    @property
    def schluessel(self) -> tuple[str, int]: ...
    @property
    def schritte(self) -> int | None: ...
    def erste_sendung(self) -> Sendeanfrage: ...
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
    unbeantworteter: Aufruf | None = None  # the last call that lacked a recorded result

    def zaehle_zeile(self, zeile: Protokollzeile) -> None:
        self.neue_zeilen += 1
        if zeile.beurteilt.urteil.befund is Befund.ANFRAGEFEHLER:
            self.letzter_fehler = zeile.fehler
        elif fehlen_ergebnisse(zeile.fehler):
            self.werkzeugfehler += 1
            self.letzter_werkzeugfehler = zeile.fehler

    def zaehle(self, urteil: Rundenurteil) -> None:
        self.befunde[urteil.befund] += 1
        self.bewertet += urteil.mit_soll

    @property
    def offen(self) -> int:
        return self.geplant - self.befunde.total() + self.befunde[Befund.ANFRAGEFEHLER]


def ist_endgueltig(runde: GeplanteRunde, gesendet: int, letzte: Zeile, fehler: str | None) -> bool:
    """A repeat may have no more steps to send, and a tool's failure would only come again."""
    if fehler:
        return fehler.startswith(WERKZEUGFEHLER)
    return gesendet == runde.schritte or letzte.fortgang in (
        Fortgang.BEENDET,
        Fortgang.OHNE_ERGEBNIS,
    )


class Aufzeichnung(Struct):
    sender: Sender
    schreiber: Schreiber
    kopf: Aufnahmekopf
    runden: Sequence[GeplanteRunde]  # those that are left
    bilanz: Bilanz

    def _bereinige(self, zeilen: list[Protokollzeile], geheimnisse: Geheimnisse) -> None:
        neue = {zeile.text: nachgeschwaerzt(zeile.text, geheimnisse) for zeile in zeilen}
        try:
            self.schreiber.ersetze_zeilen({alt: neu for alt, neu in neue.items() if alt != neu})
        except OSError as fehler:
            warne(f"{NICHT_BEREINIGT}: {fehler}")
        else:
            zeilen[:] = [replace(zeile, text=neue[zeile.text]) for zeile in zeilen]

    async def _spiele(self, runde: GeplanteRunde, sende: Sende) -> None:
        zeilen: list[Protokollzeile] = []

        def schreibe(zeile: Protokollzeile) -> None:
            beantwortet = zeile.beurteilt.urteil.befund is not Befund.ANFRAGEFEHLER
            self.schreiber.schreibe(zeile.text, beantwortet)
            self.bilanz.zaehle_zeile(zeile)
            if zeilen and (neue := zeile.geheimnisse.werte - zeilen[-1].geheimnisse.werte):
                self._bereinige(zeilen, zeile.geheimnisse.nur(neue))
            zeilen.append(zeile)

        try:
            await runde.spiele(sende, schreibe)
        finally:
            # Also where a stop came after the round's last line.
            if zeilen:
                schritte = schritte_aus(enumerate(zeile.beurteilt for zeile in zeilen))
                gespielt = BeurteilteRunde(*runde.schluessel, schritte, self.kopf.regeln)
                urteil, letzte = gespielt.urteil, zeilen[-1]
                if urteil.befund is not Befund.UNFERTIG:
                    self.bilanz.zaehle(urteil)
                elif ist_endgueltig(runde, len(zeilen), letzte.beurteilt.zeile, letzte.fehler):
                    self.bilanz.zaehle(urteil)
                    self.bilanz.unbeantworteter = gespielt.unbeantworteter

    async def _arbeite(
        self, client: AsyncClient, offene: Iterator[GeplanteRunde], weiter: Callable[[], None]
    ) -> None:
        async with client:
            sende = partial(self.sender.sende, client, self.kopf)
            while not self.sender.halt.grund and (runde := next(offene, None)):
                with self.sender.halt.unterwegs():
                    await self._spiele(runde, sende)
                    weiter()

    async def _waerme_auf(self, runde: GeplanteRunde, anfragen: int) -> None:
        async with self.sender.endpunkt.client() as client:
            with self.sender.halt.unterwegs():
                for _ in range(anfragen):
                    await self.sender.sende(client, self.kopf, _OHNE_FALL, runde.erste_sendung())

    async def _verteile(self, parallel: int, weiter: Callable[[], None]) -> None:
        offene = iter(self.runden)
        # Outside the group, which would wrap the error of an unusable proxy.
        clients = [self.sender.endpunkt.client() for _ in self.runden[:parallel]]
        async with asyncio.TaskGroup() as gruppe:
            for client in clients:
                gruppe.create_task(self._arbeite(client, offene, weiter))
                # In step, workers would wait for each other's CPU, and time that as latency.
                await self.sender.halt.warte(_VERSATZ_S)

    async def nimm_auf(self, parallel: int, aufwaermen: int, weiter: Callable[[], None]) -> None:
        """Returns after a stop too; the sender's `halt` then has the cause."""

        async def alles() -> None:
            if self.runden and aufwaermen:
                # With the last round's request, so that the first does not find its prompt cached.
                await self._waerme_auf(self.runden[-1], aufwaermen)
            await self._verteile(parallel, weiter)

        arbeit = asyncio.create_task(alles())
        with self.sender.halt.bei_signalen(arbeit), suppress(asyncio.CancelledError):
            await arbeit
