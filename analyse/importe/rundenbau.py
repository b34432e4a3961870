"""An agent and its sub-agents as one round, in which a sub-agent's steps follow their call."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import count
from typing import Any

from msgspec import Struct

from analyse.importe.funde import Fremdgespraech, Gespraechsschritt
from analyse.importe.gespraechsbau import OHNE_ANTWORT, Gespraechsbau
from analyse.importe.nachbau import verteile_rest
from analyse.protokoll.format import als_roh, objekt_in

# Any other id of a session may be the same in all of them.
_ZUFAELLIG = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def _aufrufe(*schritte: Gespraechsschritt) -> list[dict[str, Any]]:
    return [aufruf for schritt in schritte for aufruf in schritt.werte["aufrufe"] or ()]


class _Unteragent(Struct, eq=False):
    bau: Gespraechsbau
    schritte: list[Gespraechsschritt]

    def ist_gerufen_von(self, aufruf: dict[str, Any]) -> bool:
        if self.bau.aufruf:
            return bool(self.bau.aufruf == aufruf["id"])
        argumente = objekt_in(als_roh(aufruf["arguments"]))
        return bool(self.bau.frage) and self.bau.frage in argumente.values()

    def beginnt_vor(self, schritt: Gespraechsschritt) -> bool:
        return str(self.schritte[0].werte.get("zeit") or "") < str(schritt.werte.get("zeit") or "~")


class _Runde:
    def __init__(self, fund: Fremdgespraech, agenten: list[Gespraechsbau]) -> None:
        self._fund = fund
        self._offene = [_Unteragent(bau, s) for bau in agenten if (s := bau.schritte())]
        self._zug, self._nummern = 0, count(1)

    def _mit_nachrichten(
        self, bau: Gespraechsbau, schritte: list[Gespraechsschritt]
    ) -> Iterator[Gespraechsschritt]:
        ab = len(self._fund.nachrichten)
        self._fund.nachrichten += bau.nachrichten
        self._fund.eingeschobene.update(ab + stelle for stelle in bau.eingeschobene)
        return (Gespraechsschritt(s.werte, range(ab, ab + len(s.verlauf))) for s in schritte)

    def _nimm(self, schritt: Gespraechsschritt, nummer: int) -> None:
        schritt.werte["zug"] = self._zug
        self._fund.schritte.append(schritt)
        for stelle, aufruf in enumerate(_aufrufe(schritt) if self._offene else ()):
            gerufene = [agent for agent in self._offene if agent.ist_gerufen_von(aufruf)]
            # Several calls may give the same task.
            for agent in [a for a in gerufene if a.bau.aufruf] or gerufene[:1]:
                self._nimm_agenten(agent, {"von": nummer, "aufruf": stelle})

    def _nimm_agenten(self, agent: _Unteragent, rufer: dict[str, int]) -> None:
        """Without a caller, its steps are side requests."""
        if agent not in self._offene:
            return
        self._offene.remove(agent)
        for schritt in self._mit_nachrichten(agent.bau, agent.schritte):
            schritt.werte["unter"] = {"nummer": (nummer := next(self._nummern)), **rufer}
            schritt.werte["nebenanfrage"] = not rufer or None
            self._nimm(schritt, nummer)

    def fuelle(self, bau: Gespraechsbau, schritte: list[Gespraechsschritt]) -> None:
        """An agent that no call explains goes by its time. If it calls nothing, it is no agent."""
        alle = [*schritte, *(schritt for agent in self._offene for schritt in agent.schritte)]
        aufrufe = _aufrufe(*alle) if self._offene else []
        lose = [agent for agent in self._offene if not any(map(agent.ist_gerufen_von, aufrufe))]
        for zug, schritt in enumerate(self._mit_nachrichten(bau, schritte)):
            self._zug, self._nummern, folgende = zug, count(1), schritte[zug + 1 : zug + 2]
            self._nimm(schritt, 0)
            faellige = [a for a in lose if a.beginnt_vor(*folgende)] if folgende else self._offene
            for stelle, agent in enumerate(list(faellige), len(schritt.werte["aufrufe"] or ())):
                rufer = {"von": 0, "aufruf": stelle} if _aufrufe(*agent.schritte) else {}
                self._nimm_agenten(agent, rufer)


def als_runde(bau: Gespraechsbau) -> Fremdgespraech:
    if not (schritte := bau.schritte()):
        bau.scheitere(OHNE_ANTWORT)
        schritte = bau.schritte()
    erster = next((aufruf["id"] for schritt in schritte for aufruf in _aufrufe(schritt)), None)
    fund = Fremdgespraech(
        werte={"zug": 0} | bau.werte,
        nachrichten=[],
        schritte=[],
        geheime=bau.geheime,
        kennung=bau.sitzung if _ZUFAELLIG.fullmatch(str(bau.sitzung)) else None,
        teil=str(erster),
        gesamt=bau.gesamt,
        wegmarken=bau.wegmarken,
        beilagen=bau.beilagen,
    )
    _Runde(fund, bau.unteragenten).fuelle(bau, schritte)
    zeilen = [schritt.werte for schritt in fund.schritte]
    if unterschritte := Counter(zeile["zug"] for zeile in zeilen if "unter" in zeile):
        for marke in fund.wegmarken:
            marke.unterschritte = unterschritte[marke.zug]
    verteile_rest(zeilen, bau.gesamt)
    next(z for z in reversed(zeilen) if not z.get("nebenanfrage"))["fortgang"] = bau.fortgang
    return fund
