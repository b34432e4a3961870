"""One round of a case: ask, execute the calls, and feed the results back.

A dialogue goes on until a step fails. A conversation goes on until the model has answered the
user's last message in words, an answer is broken, or there have been too many.
"""

from collections.abc import Iterable
from contextlib import nullcontext

from msgspec import Struct

from analyse.begriffe import UNAUFFAELLIG, ZERBROCHEN, Fortgang
from analyse.erwartung.falldatei import Fall, Zug
from analyse.erwartung.rundenziel import lies_ziel, zieltext
from analyse.geheimnisse import Vergebene
from analyse.protokoll.format import NICHTS, Zeilenfelder, als_roh
from analyse.protokoll.zeile import Erwartung
from analyse.schnittstellen.schnittstelle import Koerper
from analyse.schnittstellen.senden.abwandlung import Sendeanfrage
from analyse.schnittstellen.senden.muster import Anfragemuster, nutzerzug
from analyse.urteil.beurteilung import BeurteilteZeile
from aufnahme.beobachtung import Ausfuehrung
from aufnahme.senden import ergebnisse
from aufnahme.senden.aufzeichnung import Schreibe, Sende
from aufnahme.senden.sitzung import Sitzung
from aufnahme.senden.werkzeugserver import Werkzeugserver


class Fallrunde(Struct, frozen=True):
    fall: Fall
    runde: int
    muster: Anfragemuster
    pfad: str
    server: Werkzeugserver | None

    @property
    def schluessel(self) -> tuple[str, int]:
        return self.fall.id, self.runde

    @property
    def schritte(self) -> int | None:
        return len(self.fall.zuege) or None

    @property
    def _max_zuege(self) -> int:
        return self.fall.max_zuege

    def _verlauf(self, bisher: list[Koerper], nummer: int, zug: Zug) -> list[Koerper]:
        return bisher + nutzerzug(zug.frage)

    def _muster_fuer(self, gestellt: int) -> Anfragemuster:
        return self.muster

    def _beilagen(self) -> Iterable[Zeilenfelder]:
        """Lines that belong below the last answer."""
        return ()

    def erste_sendung(self) -> Sendeanfrage:
        verlauf = self._verlauf([], 0, self._zug(0, 0, False))
        return Sendeanfrage(self.pfad, self._muster_fuer(1).anfrage(verlauf))

    def _zug(self, nummer: int, gestellt: int, nach_aufruf: bool) -> Zug:
        """In a conversation, the user speaks again once the model has answered in words."""
        if not (schleife := self.fall.schleife):
            return self.fall.zuege[nummer]
        return Zug(None if nach_aufruf else schleife.fragen[gestellt], None, None, None)

    def _erwartung(self, nummer: int, zug: Zug) -> Erwartung:
        return Erwartung(
            zug.soll,
            bool(zug.reihenfolge),
            self.schritte,
            worte=zug.worte,
            ziel=self.fall.ziel,
            fragen=self.fall.fragen_soll,
            herkunft=self.fall.herkunft,
        )

    def _plan(self, nummer: int, zug: Zug, muster: Anfragemuster) -> Zeilenfelder:
        return Zeilenfelder(
            fall=self.fall.id,
            stufe=self.fall.stufe,
            runde=self.runde,
            zug=nummer,
            werkzeuge=als_roh(muster.werkzeuge.in_chatform()) if muster.im_prompt else NICHTS,
            **self._erwartung(nummer, zug).felder(),
        )

    def _fortgang(self, nummer: int, gestellt: int, beurteilt: BeurteilteZeile) -> Fortgang | None:
        if beurteilt.variante.befund not in UNAUFFAELLIG:
            return None
        weitere = nummer + 1 < self.fall.max_zuege
        if not (schleife := self.fall.schleife):
            return Fortgang.WEITER if nummer + 1 < len(self.fall.zuege) else None
        if beurteilt.urteil.ist or gestellt < len(schleife.fragen):
            return Fortgang.WEITER if weitere else Fortgang.GESTOPPT
        return None

    async def _fuehre_aus(
        self,
        zug: Zug,
        beurteilt: BeurteilteZeile,
        sitzung: Sitzung | None,
        weiter: bool,
        ausfuehrung: Ausfuehrung,
    ) -> None:
        aufrufe, fall = beurteilt.urteil.ist, self.fall
        if beurteilt.urteil.befund in ZERBROCHEN or not aufrufe:
            ausfuehrung.ergebnisse = []
        elif sitzung is None and fall.schleife:
            ausfuehrung.ergebnisse = ergebnisse.nach_werkzeug(fall.schleife.ergebnisse, beurteilt)
        elif sitzung is None:
            ausfuehrung.ergebnisse = ergebnisse.nach_soll(zug, beurteilt, weiter)
        elif beurteilt.koennte_weitergehen:
            ausfuehrung.ergebnisse = [ergebnisse.NICHT_AUSGEFUEHRT for _ in aufrufe if weiter]
        else:
            verboten = lies_ziel(zieltext(fall.ziel)).verboten if fall.ziel else []
            await ergebnisse.vom_server(sitzung, beurteilt, verboten, ausfuehrung)

    async def _spiele(self, sende: Sende, schreibe: Schreibe, sitzung: Sitzung | None) -> None:
        verlauf: list[Koerper] = []
        vergebene: Vergebene = {}
        gestellt, nach_aufruf = 0, False
        for nummer in range(self._max_zuege):
            zug = self._zug(nummer, gestellt, nach_aufruf)
            verlauf = self._verlauf(verlauf, nummer, zug)
            gestellt += bool(zug.frage)
            muster = self._muster_fuer(gestellt)
            sendung = Sendeanfrage(self.pfad, muster.anfrage(verlauf))
            gesagt = await sende(self._plan(nummer, zug, muster), sendung)
            beurteilt = gesagt.beurteilt
            fortgang = self._fortgang(nummer, gestellt, beurteilt)
            # A dialogue's lines state their plan instead.
            ausfuehrung = Ausfuehrung(fortgang=fortgang if self.fall.schleife else None)
            try:
                await self._fuehre_aus(
                    zug, beurteilt, sitzung, fortgang is Fortgang.WEITER, ausfuehrung
                )
            finally:
                # The answer is paid for, whatever becomes of its calls.
                geheimnisse = gesagt.geheimnisse(ausfuehrung, vergebene)
                schreibe(zeile := gesagt.niederschrift(ausfuehrung, geheimnisse))
            for beilage in self._beilagen():
                schreibe(gesagt.beilage(beilage, ausfuehrung.fortgang, vergebene))
            if (ausfuehrung.fortgang or fortgang) is not Fortgang.WEITER or zeile.fehler:
                return
            koerper = gesagt.austausch.antwort or ""
            aufrufe = beurteilt.urteil.ist if ausfuehrung.ergebnisse else ()
            verlauf += muster.rueckmeldung(
                koerper, beurteilt.antwort, nummer, aufrufe, ausfuehrung.fuers_modell()
            )
            nach_aufruf = bool(aufrufe)

    async def spiele(self, sende: Sende, schreibe: Schreibe) -> None:
        async with self.server.sitzung() if self.server else nullcontext() as sitzung:
            await self._spiele(sende, schreibe, sitzung)
