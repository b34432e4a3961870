"""A round's steps as `zeige` and the page show them: each fault and sub-agent at its call.

A field that has its default is left out of the JSON.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from msgspec import Struct

from analyse.auswertung.einzelfall import Fundstelle, fundstelle
from analyse.auswertung.kuerzung import Ungekuerzt
from analyse.begriffe import Befund, Hinweis
from analyse.erwartung.aufruftext import zum_lesen
from analyse.erwartung.rundenziel import lies_worte, rundenziel_aus
from analyse.erwartung.wertdiff import Unterschied
from analyse.jsonwerte import als_text
from analyse.protokoll.zeile import Erwartung, Unterort
from analyse.urteil.aufrufdiff import (
    Fehlstelle,
    fehlstellen_der_antwort,
    fehlstellen_der_runde,
    vor_dem_schnitt,
)
from analyse.urteil.beurteilung import BeurteilteZeile
from analyse.urteil.runde import BeurteilteRunde
from analyse.urteil.rundenaufrufe import Rundenaufruf


class Sollansicht(Struct, frozen=True, omit_defaults=True):
    """What is expected of an answer or a round. No `aufrufe` are not the same as none expected."""

    aufrufe: list[str] | None = None
    geordnet: bool = False
    worte: list[str] = []
    verboten: list[str] = []
    max_zuege: int | None = None


class Aufrufansicht(Struct, frozen=True, omit_defaults=True):
    name: str
    arguments: dict[str, Any] | None  # None if it is unreadable, and then its name may be any text
    ergebnis: str | None
    zaehlt: bool
    verboten: bool
    beiseite: list[str]  # the rules that set it aside
    nummer: int  # among the calls of its round
    ungezaehlt: str | None = None  # why: a kind of rule, or `verworfen`
    gescheitert: bool = False  # its result is flagged
    unterschiede: list[Unterschied] = []
    falsche: list[str] = []  # the arguments that those are in
    unteragent: list["Schrittansicht"] = []


class Schrittansicht(Struct, frozen=True, omit_defaults=True):
    zug: int
    fragen: list[str]  # the user's messages since the step before; for a sub-agent, its task
    worte: str
    aufrufe: list[Aufrufansicht]
    befund: Befund
    unter: Unterort | None = None
    auftakt: str | None = None  # where its agent did not have it before
    denken: str = ""
    roh: str = ""  # the answer as it came, if that is more than its words
    soll: Sollansicht | None = None
    unterschiede: list[Unterschied] = []  # those that none of its calls has
    schon_falsch: list[Unterschied] | None = None
    unlesbar: Fundstelle | None = None
    fehler: str | None = None
    hinweise: tuple[Hinweis, ...] = ()
    dialekt: str | None = None
    finish_reason: str | None = None
    dauer_s: float | None = None
    tokens_aus: int | None = None
    tokengrenze: int | None = None


def _ungezaehlt(aufruf: Rundenaufruf) -> str | None:
    if aufruf.zaehlt or aufruf.verboten:
        return None
    return aufruf.beiseite[0].option if aufruf.beiseite else "verworfen"


def _wie_gekommen(beurteilt: BeurteilteZeile) -> Iterator[str]:
    if beurteilt.antwort.text:
        yield beurteilt.antwort.text
    for roh in beurteilt.antwort.aufrufe if beurteilt.urteil.bruch else ():
        argumente = roh.arguments if isinstance(roh.arguments, str) else als_text(roh.arguments)
        yield f"{roh.name} {argumente}"


class Transkript:
    """Finds the round's faults at once. `unterschiede` are those that no step or call has."""

    def __init__(self, runde: BeurteilteRunde, kurz: Ungekuerzt) -> None:
        self.runde, self._kurz = runde, kurz
        self._aufrufe: list[dict[int, Rundenaufruf]] = [{} for _ in runde.schritte]
        for nummer, aufruf in enumerate(runde.aufrufe):
            self._aufrufe[aufruf.index][nummer] = aufruf
        self._fehler_je_aufruf: dict[int, list[Unterschied]] = defaultdict(list)  # by `id`
        self._fehler_je_schritt = list(
            map(self._fehler_der_antwort, runde.antworten, self._aufrufe)
        )
        self.unterschiede = self._verorte(fehlstellen_der_runde(runde), runde.gezaehlte)

    def _verorte(
        self, stellen: Iterable[Fehlstelle], aufrufe: Sequence[Rundenaufruf]
    ) -> list[Unterschied]:
        """Notes each difference for its call, and gives back the others."""
        uebrige = []
        for stelle in stellen:
            if stelle.aufruf is None or not aufrufe:
                uebrige.append(stelle.unterschied)
            else:
                self._fehler_je_aufruf[id(aufrufe[stelle.aufruf])].append(stelle.unterschied)
        return self._kurz.unterschiede(uebrige)

    def _fehler_der_antwort(
        self, beurteilt: BeurteilteZeile, aufrufe: dict[int, Rundenaufruf]
    ) -> list[Unterschied]:
        if beurteilt.urteil.befund in (Befund.ANFRAGEFEHLER, Befund.GELUNGEN):
            return []
        lesbare = [aufruf for aufruf in aufrufe.values() if aufruf.versuch.arguments is not None]
        # A stored reading need not have the calls that the answer shows.
        dieselben = [a.versuch.name for a in lesbare] == [a.name for a in beurteilt.variante.ist]
        return self._verorte(fehlstellen_der_antwort(beurteilt), lesbare if dieselben else ())

    def _aufrufe_im_soll(self, soll: Any) -> list[str] | None:
        if soll is None:
            return None
        return [self._kurz.text(zum_lesen(t)) for t in (soll if isinstance(soll, list) else [soll])]

    def schrittsoll(self, erwartung: Erwartung) -> Sollansicht | None:
        if erwartung.soll is None:
            return None
        worte = [self._kurz.text(als_text(matcher)) for matcher in lies_worte(erwartung.worte)]
        return Sollansicht(self._aufrufe_im_soll(erwartung.soll), erwartung.reihenfolge, worte)

    def soll(self) -> Sollansicht | None:
        if not (runde := self.runde).rundenziel:
            return None
        geschrieben = rundenziel_aus(runde.rundenziel)
        return Sollansicht(
            self._aufrufe_im_soll(geschrieben.soll_gesamt),
            bool(geschrieben.reihenfolge),
            [self._kurz.text(als_text(matcher)) for matcher in runde.ziel.worte],
            runde.ziel.verboten,
            runde.ziel.max_zuege,
        )

    def _aufruf(self, nummer: int, aufruf: Rundenaufruf) -> Aufrufansicht:
        kurz, versuch, fehler = self._kurz, aufruf.versuch, self._fehler_je_aufruf[id(aufruf)]
        pfade = {unterschied.oberster_pfad for unterschied in fehler}
        return Aufrufansicht(
            name=versuch.name,
            arguments=versuch.arguments and kurz.argumente(versuch.arguments),
            ergebnis=kurz.ergebnis(versuch.ergebnis.text) if versuch.ergebnis else None,
            zaehlt=aufruf.zaehlt,
            verboten=aufruf.verboten,
            beiseite=list(map(str, aufruf.beiseite)),
            nummer=nummer,
            ungezaehlt=_ungezaehlt(aufruf),
            gescheitert=versuch.gescheitert,
            unterschiede=kurz.unterschiede(fehler),
            falsche=[name for name in versuch.arguments or () if f"{versuch.name}.{name}" in pfade],
        )

    def _schritt(self, index: int, davor: int | None) -> Schrittansicht:
        """`davor` is the index of its agent's step before."""
        kurz, schritte = self._kurz, self.runde.schritte
        schritt, beurteilt = schritte[index], self.runde.antworten[index]
        voriger = None if davor is None else schritte[davor]
        wiederholt = voriger and voriger.ersetzt and voriger.fragen == schritt.fragen
        bekannt = not schritt.auftakt or (voriger and voriger.auftakt == schritt.auftakt)
        antwort, urteil = beurteilt.antwort, beurteilt.urteil
        worte, roh = schritt.worte or "", "\n".join(_wie_gekommen(beurteilt))
        falsches, fehler = vor_dem_schnitt(beurteilt), antwort.fehler or beurteilt.zeile.fehler
        return Schrittansicht(
            zug=schritt.zug,
            fragen=[] if wiederholt else list(map(kurz.text, schritt.fragen)),
            worte=kurz.text(worte),
            aufrufe=[
                self._aufruf(nummer, aufruf) for nummer, aufruf in self._aufrufe[index].items()
            ],
            befund=urteil.befund,
            unter=schritt.unter,
            auftakt=None if bekannt else kurz.auftakt(schritt.auftakt),
            denken=kurz.text(antwort.denken),
            roh="" if roh.strip() == worte.strip() else kurz.text(roh),
            soll=self.schrittsoll(beurteilt.zeile.erwartung),
            unterschiede=self._fehler_je_schritt[index],
            schon_falsch=falsches and kurz.unterschiede(falsches),
            unlesbar=fundstelle(beurteilt),
            fehler=fehler and kurz.text(fehler),
            hinweise=urteil.hinweise,
            dialekt=urteil.dialekt,
            finish_reason=antwort.stopp,
            dauer_s=beurteilt.zeile.dauer_s,
            tokens_aus=antwort.verbrauch.tokens_aus,
            tokengrenze=beurteilt.anfrage.tokengrenze,
        )

    def schritte(self) -> list[Schrittansicht]:
        """The round's own, with their attempts, and any sub-agent's whose call is not recorded."""
        oberste: list[Schrittansicht] = []
        unteragenten: dict[object, list[Schrittansicht]] = {}
        letzte: dict[object, int] = {}
        for index, schritt in enumerate(self.runde.schritte):
            ansicht = self._schritt(index, letzte.get(agent := schritt.agent))
            letzte[agent] = index
            unteragenten.get(agent, oberste).append(ansicht)
            unterzug = schritt.unter.nummer if schritt.unter else 0
            for stelle, gezeigter in enumerate(ansicht.aufrufe):
                unteragenten[schritt.zug, unterzug, stelle] = gezeigter.unteragent
        return oberste


def alle_aufrufe(schritte: Iterable[Schrittansicht]) -> Iterator[Aufrufansicht]:
    """With those of sub-agents."""
    for aufruf in (aufruf for schritt in schritte for aufruf in schritt.aufrufe):
        yield aufruf
        yield from alle_aufrufe(aufruf.unteragent)
