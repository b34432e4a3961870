"""The results that an answer's calls get: from an MCP server, or fixed ones from the case."""

from collections.abc import Sequence
from typing import Any

from analyse.begriffe import Werkzeugergebnis
from analyse.erwartung.falldatei import Zug
from analyse.erwartung.regeln import passt_auf
from analyse.protokoll.format import OHNE_WERKZEUGE, WERKZEUGFEHLER
from analyse.urteil.beurteilung import BeurteilteZeile
from aufnahme.beobachtung import Ausfuehrung
from aufnahme.senden.sitzung import Sitzung, Werkzeugausfall

# Servers insist on a result for each call before the user speaks again.
LEERES_ERGEBNIS = "{}"
NICHT_AUSGEFUEHRT = "Not executed: the call was cut off."
NICHT_ERLAUBT = Werkzeugergebnis(
    "Error: this tool must not be used, so the call was not executed.", gescheitert=True
)


def nach_soll(zug: Zug, beurteilt: BeurteilteZeile, geht_weiter: bool) -> list[Any] | None:
    """Fixed results stand in the order of `soll` and go to the calls that match."""
    if zug.ergebnisse is None and not geht_weiter:
        return None
    feste, anzahl = dict(enumerate(zug.ergebnisse or ())), len(beurteilt.urteil.ist)
    stelle = {i: s for s, i in beurteilt.variante.treffer.items()}
    if zug.soll is None:
        stelle = {i: i for i in range(anzahl)}
    ersatz = LEERES_ERGEBNIS if geht_weiter else None
    return [feste.get(stelle.get(i, -1), ersatz) for i in range(anzahl)]


def nach_werkzeug(feste: dict[str, str], beurteilt: BeurteilteZeile) -> list[str | None]:
    """A tool's own name counts before any pattern."""
    namen = [aufruf.name for aufruf in beurteilt.urteil.ist]
    passende = ([name] if name in feste else passt_auf(name, feste) for name in namen)
    return [feste[muster[0]] if muster else LEERES_ERGEBNIS for muster in passende]


async def vom_server(
    sitzung: Sitzung, beurteilt: BeurteilteZeile, verboten: Sequence[str], ausfuehrung: Ausfuehrung
) -> None:
    """Fills in `ausfuehrung` call by call, so that it is true whenever it is interrupted."""
    aufrufe = beurteilt.urteil.ist
    ausfuehrung.ergebnisse = [None] * len(aufrufe)
    ausfuehrung.ergebnisfehler = [False] * len(aufrufe)
    ausfuehrung.fehler = f"{OHNE_WERKZEUGE}the recording was interrupted"
    for nummer, aufruf in enumerate(aufrufe):
        try:
            erlaubt = not passt_auf(aufruf.name, verboten)
            ergebnis = await sitzung.fuehre_aus(aufruf) if erlaubt else NICHT_ERLAUBT
        except Werkzeugausfall as fehler:
            art = WERKZEUGFEHLER if sitzung.verbunden else OHNE_WERKZEUGE
            ausfuehrung.fehler = f"{art}the MCP server failed on {aufruf.name}: {fehler}"
            return
        ausfuehrung.ergebnisse[nummer] = ergebnis.text
        ausfuehrung.ergebnisfehler[nummer] = ergebnis.gescheitert
    ausfuehrung.fehler = None
