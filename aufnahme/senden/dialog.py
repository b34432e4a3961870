"""One round of a case: ask, execute the calls, feed the results back, until a step fails."""

from contextlib import nullcontext
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from analyse.begriffe import UNAUFFAELLIG, Befund, Hinweis
from analyse.erwartung.falldatei import Fall, Zug
from analyse.protokoll.geheimnisse import GESCHWAERZT
from analyse.protokoll.zeile import lies_zeile
from analyse.schnittstellen.modellzug import Nachricht
from analyse.urteil.bewertung import Bewertung, bewerte
from analyse.urteil.regeln import Regeln
from aufnahme.senden.aufzeichnung import Schreibe, Sende
from aufnahme.senden.nachrichten import Vorlage
from aufnahme.senden.sitzung import Sitzung, Werkzeugausfall
from aufnahme.senden.werkzeugserver import Werkzeugserver
from aufnahme.zeile import OHNE_WERKZEUGE, WERKZEUGFEHLER, Ausfuehrung, Beobachtung

# Servers insist on a result for each call before the user speaks again.
LEERES_ERGEBNIS = "{}"
NICHT_AUSGEFUEHRT = "Not executed: the call was cut off."
_NICHT_AUSFUEHREN = (
    Befund.ANFRAGEFEHLER,
    Befund.GEFILTERT,
    Befund.ABGESCHNITTEN,
    Befund.FORMATFEHLER,
)


def _feste_ergebnisse(zug: Zug, bewertung: Bewertung, geht_weiter: bool) -> list[Any] | None:
    """Fixed results stand in the order of `soll` and go to the calls that match."""
    if zug.ergebnisse is None and not geht_weiter:
        return None
    feste, anzahl = dict(enumerate(zug.ergebnisse or ())), len(bewertung.urteil.ist)
    stelle = {i: s for s, i in bewertung.abgleich.treffer.items()}
    if zug.soll is None:
        stelle = {i: i for i in range(anzahl)}
    ersatz = LEERES_ERGEBNIS if geht_weiter else None
    return [feste.get(stelle.get(i, -1), ersatz) for i in range(anzahl)]


def _koennte_weitergehen(bewertung: Bewertung) -> bool:
    """An unclosed call at the limit may satisfy a loose `soll` and still be cut."""
    return bewertung.lesung.offen and Hinweis.LIMIT_ERREICHT in bewertung.urteil.hinweise


def _bewertung_von(gesagt: Beobachtung) -> Bewertung:
    """A replay says the marker where `soll` has a credential, so only their stored forms match."""
    bewertung = gesagt.bewertung
    if gesagt.befund in UNAUFFAELLIG or GESCHWAERZT not in str(bewertung.urteil.ist):
        return bewertung
    return replace(bewertung, abgleich=bewerte(lies_zeile(gesagt.zeile().text), Regeln()).abgleich)


async def _fuehre_aus(
    zug: Zug,
    bewertung: Bewertung,
    sitzung: Sitzung | None,
    geht_weiter: bool,
    ausfuehrung: Ausfuehrung,
) -> None:
    """Fills in `ausfuehrung` call by call, so that it is true whenever it is interrupted."""
    aufrufe = bewertung.urteil.ist
    if bewertung.urteil.befund in _NICHT_AUSFUEHREN or not aufrufe:
        ausfuehrung.ergebnisse = []
    elif sitzung is None:
        ausfuehrung.ergebnisse = _feste_ergebnisse(zug, bewertung, geht_weiter)
    elif _koennte_weitergehen(bewertung):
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
    vorlage: Vorlage
    pfad: str
    server: Werkzeugserver | None

    @property
    def schluessel(self) -> tuple[str, int]:
        return self.fall.id, self.runde

    @property
    def schritte(self) -> int:
        return len(self.fall.zuege)

    def erste_anfrage(self) -> tuple[str, dict[str, Any]]:
        return self.pfad, self.vorlage.anfrage(
            [{"role": "user", "content": self.fall.zuege[0].frage}]
        )

    def _felder(self, nummer: int, zug: Zug) -> dict[str, Any]:
        felder = {
            "fall": self.fall.id,
            "stufe": self.fall.stufe,
            "runde": self.runde,
            "zug": nummer,
            "zuege_soll": len(self.fall.zuege),
            "soll": zug.soll,
        }
        if zug.reihenfolge:
            felder["reihenfolge"] = True
        if self.vorlage.im_prompt:
            felder["werkzeuge"] = self.vorlage.werkzeuge.in_chatform()
        return felder

    async def _spiele(self, sende: Sende, schreibe: Schreibe, sitzung: Sitzung | None) -> None:
        verlauf: list[Nachricht] = []
        for nummer, zug in enumerate(self.fall.zuege):
            verlauf += [{"role": "user", "content": zug.frage}] if zug.frage else []
            anfrage = self.vorlage.anfrage(verlauf)
            gesagt = await sende(self._felder(nummer, zug), self.pfad, anfrage)
            bewertung = _bewertung_von(gesagt)
            geht_weiter = bewertung.abgleich.befund in UNAUFFAELLIG and nummer + 1 < len(
                self.fall.zuege
            )
            ausfuehrung = Ausfuehrung()
            try:
                await _fuehre_aus(zug, bewertung, sitzung, geht_weiter, ausfuehrung)
            finally:
                # The answer is paid for, whatever becomes of its calls.
                schreibe(zeile := gesagt.zeile(ausfuehrung))
            if not geht_weiter or zeile.fehler:
                return
            verlauf += self.vorlage.rueckmeldung(bewertung, ausfuehrung.ergebnisse or [])

    async def spiele(self, sende: Sende, schreibe: Schreibe) -> None:
        async with self.server.sitzung() if self.server else nullcontext() as sitzung:
            await self._spiele(sende, schreibe, sitzung)
