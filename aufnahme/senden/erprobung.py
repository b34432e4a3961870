"""Sends the trials that a search asks for, and keeps each answer as a round of a protocol."""

import hashlib
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Sequence

from msgspec import Struct

from analyse.auswertung.ursachensuche.proben import KEINE, Ablauf, Probe
from analyse.begriffe import Befund
from analyse.jsonwerte import schreibe
from analyse.laeufe.lauf import Lauf
from analyse.protokoll.format import Zeilenfelder
from analyse.protokoll.zeile import ORTSANGABEN, Zeile
from analyse.schnittstellen.senden.abwandlung import Sendeanfrage
from aufnahme.senden.aufzeichnung import Aufzeichnung, Schreibe, Sende
from aufnahme.senden.pruefplan import Pruefplan


class _Proberunde(Struct):
    plan: Zeilenfelder
    sendung: Sendeanfrage
    schluessel: tuple[str, int]
    zeile: Zeile | None = None
    schritte: int = 1

    def erste_sendung(self) -> Sendeanfrage:
        return self.sendung

    async def spiele(self, sende: Sende, schreibe: Schreibe) -> None:
        schreibe(zeile := (await sende(self.plan, self.sendung)).niederschrift())
        # As it is stored, like the answers that it is held against.
        self.zeile = zeile.beurteilt.zeile


class Erprobung:
    """Answers that `uebernimm` has are used first, each once."""

    def __init__(self, plan: Pruefplan, aufzeichnung: Aufzeichnung) -> None:
        self._plan, self._aufzeichnung = plan, aufzeichnung
        self._bezahlte: dict[str, deque[Zeile]] = defaultdict(deque)
        self._runden = Counter[str]()
        self.wiederverwendet = 0
        self.unbeantwortete: set[str] = set()  # the cases with a trial that got no answer

    @property
    def gesendet(self) -> int:
        return self._aufzeichnung.sender.gesendet

    def uebernimm(self, lauf: Lauf) -> None:
        for antwort in sorted(
            lauf.kennzahlen(mit_nebenanfragen=True), key=lambda antwort: antwort.runde
        ):
            self._runden[kennung := antwort.fall.rpartition("#")[2]] = antwort.runde + 1
            if antwort.befund != Befund.ANFRAGEFEHLER:
                self._bezahlte[kennung].append(lauf.zeile_bei(antwort.position))

    def _runde(self, probe: Probe) -> _Proberunde:
        """Equal requests are rounds of one case, whose id ends in their checksum."""
        sendung = self._plan.anfrage(
            probe.fall, probe.ohne, self._aufzeichnung.sender.endpunkt.basis
        )
        kennung = hashlib.sha256(schreibe([probe.fall, sendung])).hexdigest()[:12]
        fall = f"{probe.fall}#{kennung}"
        stufe = {KEINE: "neu", self._plan.mengen[probe.fall]: "alt"}.get(probe.ohne, "gemischt")
        plan = Zeilenfelder(
            fall=fall,
            stufe=stufe,
            runde=self._runden[kennung],
            zug=0,
            angegeben=sorted(ORTSANGABEN),
        )
        runde = _Proberunde(plan, sendung, (fall, self._runden[kennung]))
        if self._bezahlte[kennung]:
            runde.zeile = self._bezahlte[kennung].popleft()
            self.wiederverwendet += 1
        else:
            self._runden[kennung] += 1
        return runde

    async def _frage(
        self, proben: Sequence[Probe], parallel: int, weiter: Callable[[], None]
    ) -> list[bool | None] | None:
        """None after a stop, or at the bound."""
        runden, aufzeichnung = list(map(self._runde, proben)), self._aufzeichnung
        aufzeichnung.runden = [runde for runde in runden if not runde.zeile]
        await aufzeichnung.nimm_auf(parallel, 0, weiter)
        ausgaenge = [
            self._plan.prueflinge[probe.fall].stelle.gelingt(runde.zeile)
            for probe, runde in zip(proben, runden, strict=True)
            if runde.zeile
        ]
        if len(ausgaenge) < len(proben):
            return None
        self.unbeantwortete |= {p.fall for p, a in zip(proben, ausgaenge, strict=True) if a is None}
        return ausgaenge

    async def fuehre_aus(
        self, ablauf: Ablauf[None], parallel: int, weiter: Callable[[], None]
    ) -> bool:
        """Whether the search came to its end."""
        try:
            proben = next(ablauf)
            while (ausgaenge := await self._frage(proben, parallel, weiter)) is not None:
                proben = ablauf.send(ausgaenge)
        except StopIteration:
            return True
        return False
