"""One round of a case: ask, execute the calls, feed the results back, until a step fails."""

from contextlib import nullcontext
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from analyse.begriffe import UNAUFFAELLIG, ZERBROCHEN, Hinweis
from analyse.erwartung.falldatei import Fall, Zug
from analyse.protokoll.format import NICHTS, OHNE_WERKZEUGE, WERKZEUGFEHLER, Zeilenfelder, als_roh
from analyse.schnittstellen.abwandlung import Sendung
from analyse.schnittstellen.chatanfrage import Anfragemuster, nutzerzug
from analyse.schnittstellen.modellzug import Nachricht, modellzug
from analyse.urteil.beurteilung import BeurteilteZeile
from aufnahme.beobachtung import Ausfuehrung, Beobachtung
from aufnahme.senden.aufzeichnung import Schreibe, Sende
from aufnahme.senden.sitzung import Sitzung, Werkzeugausfall
from aufnahme.senden.werkzeugserver import Werkzeugserver

# Servers insist on a result for each call before the user speaks again.
LEERES_ERGEBNIS = "{}"
NICHT_AUSGEFUEHRT = "Not executed: the call was cut off."


def _feste_ergebnisse(zug: Zug, beurteilt: BeurteilteZeile, geht_weiter: bool) -> list[Any] | None:
    """Fixed results stand in the order of `soll` and go to the calls that match."""
    if zug.ergebnisse is None and not geht_weiter:
        return None
    feste, anzahl = dict(enumerate(zug.ergebnisse or ())), len(beurteilt.urteil.ist)
    stelle = {i: s for s, i in beurteilt.variante.treffer.items()}
    if zug.soll is None:
        stelle = {i: i for i in range(anzahl)}
    ersatz = LEERES_ERGEBNIS if geht_weiter else None
    return [feste.get(stelle.get(i, -1), ersatz) for i in range(anzahl)]


def _beurteilung(gesagt: Beobachtung) -> BeurteilteZeile:
    """A replay says the marker where `soll` has a credential, so only their stored forms match."""
    beurteilt = gesagt.beurteilt
    if (
        beurteilt.urteil.befund in UNAUFFAELLIG
        or Hinweis.GESCHWAERZT not in beurteilt.urteil.hinweise
    ):
        return beurteilt
    return replace(beurteilt, variante=gesagt.niederschrift().beurteilt.variante)


async def _fuehre_aus(
    zug: Zug,
    beurteilt: BeurteilteZeile,
    sitzung: Sitzung | None,
    geht_weiter: bool,
    ausfuehrung: Ausfuehrung,
) -> None:
    """Fills in `ausfuehrung` call by call, so that it is true whenever it is interrupted."""
    aufrufe = beurteilt.urteil.ist
    if beurteilt.urteil.befund in ZERBROCHEN or not aufrufe:
        ausfuehrung.ergebnisse = []
    elif sitzung is None:
        ausfuehrung.ergebnisse = _feste_ergebnisse(zug, beurteilt, geht_weiter)
    elif beurteilt.koennte_weitergehen:
        ausfuehrung.ergebnisse = [NICHT_AUSGEFUEHRT for _ in aufrufe if geht_weiter]
    else:
        ausfuehrung.ergebnisse = [None] * len(aufrufe)
        ausfuehrung.fehler = f"{OHNE_WERKZEUGE}the recording was interrupted"
        for nummer, aufruf in enumerate(aufrufe):
            try:
                ausfuehrung.ergebnisse[nummer] = await sitzung.fuehre_aus(aufruf)
            except Werkzeugausfall as fehler:
                art = WERKZEUGFEHLER if sitzung.verbunden else OHNE_WERKZEUGE
                ausfuehrung.fehler = f"{art}the MCP server failed on {aufruf.name}: {fehler}"
                return
        ausfuehrung.fehler = None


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
    def schritte(self) -> int:
        return len(self.fall.zuege)

    def erste_sendung(self) -> Sendung:
        return Sendung(self.pfad, self.muster.anfrage(nutzerzug(self.fall.zuege[0].frage)))

    def _plan(self, nummer: int, zug: Zug) -> Zeilenfelder:
        return Zeilenfelder(
            fall=self.fall.id,
            stufe=self.fall.stufe,
            runde=self.runde,
            zug=nummer,
            zuege_soll=self.schritte,
            soll=zug.soll,
            reihenfolge=zug.reihenfolge or None,
            werkzeuge=als_roh(self.muster.werkzeuge.in_chatform())
            if self.muster.im_prompt
            else NICHTS,
        )

    async def _spiele(self, sende: Sende, schreibe: Schreibe, sitzung: Sitzung | None) -> None:
        verlauf: list[Nachricht] = []
        for nummer, zug in enumerate(self.fall.zuege):
            verlauf += nutzerzug(zug.frage)
            sendung = Sendung(self.pfad, self.muster.anfrage(verlauf))
            gesagt = await sende(self._plan(nummer, zug), sendung)
            beurteilt, ausfuehrung = _beurteilung(gesagt), Ausfuehrung()
            geht_weiter = beurteilt.variante.befund in UNAUFFAELLIG and nummer + 1 < self.schritte
            try:
                await _fuehre_aus(zug, beurteilt, sitzung, geht_weiter, ausfuehrung)
            finally:
                # The answer is paid for, whatever becomes of its calls.
                schreibe(zeile := gesagt.niederschrift(ausfuehrung))
            if not geht_weiter or zeile.fehler:
                return
            antwort = modellzug(gesagt.austausch.antwort or "", beurteilt.antwort)
            ergebnisse = ausfuehrung.ergebnisse or []
            verlauf += self.muster.rueckmeldung(antwort, beurteilt.urteil.ist, nummer, ergebnisse)

    async def spiele(self, sende: Sende, schreibe: Schreibe) -> None:
        async with self.server.sitzung() if self.server else nullcontext() as sitzung:
            await self._spiele(sende, schreibe, sitzung)
