"""A round of `lauf --wie`: a recorded round's questions, and the recorded results for its calls.

Each request has the settings of the recorded step that the round has got to, so that a forced call
is released and another agent takes over where the application did that.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, islice, pairwise

from msgspec import Struct, to_builtins
from msgspec.structs import replace

from analyse.begriffe import ZERBROCHEN, Aufruf, Befund, Fortgang
from analyse.erwartung.falldatei import MAX_ZUEGE, Zug
from analyse.erwartung.regeln import Regeln
from analyse.protokoll.format import Zeilenfelder
from analyse.protokoll.zeile import Erwartung
from analyse.schnittstellen.schnittstelle import Koerper
from analyse.schnittstellen.senden.muster import Anfragemuster
from analyse.urteil.beurteilung import BeurteilteZeile
from analyse.urteil.gewohnheit import Gewohnheit
from aufnahme.beobachtung import Ausfuehrung
from aufnahme.senden.dialog import Fallrunde
from aufnahme.senden.ergebnisbuch import Ergebnisbuch, Fund
from aufnahme.senden.sitzung import Sitzung
from aufnahme.senden.vorbild import Etappe, Unterzeile, Vorbild
from aufnahme.senden.werkzeugserver import Werkzeugserver

# Of a question that was asked all day, so many other rounds may lend results.
_MAX_LEIHENDE = 50
_ZWANG = "tool_choice"


class Spielstand(Struct):
    """How far a round has got: to the step `zug` of `vorbild`. The rest is for its next request."""

    buch: Ergebnisbuch
    vorbild: Vorbild
    muster: Anfragemuster
    verlauf: list[Koerper] | None = None  # in place of its own
    zug: int = 0
    gestellt: int = 1
    unterzeilen: list[list[Unterzeile]] = []  # for each call of the last answer

    def gehe_zu(self, vorbild: Vorbild, zug: int, von_vorn: bool = False) -> None:
        etappe = vorbild.etappen[zug]
        self.vorbild, self.zug, self.muster = vorbild, zug, etappe.muster
        self.verlauf = etappe.verlauf if von_vorn else None

    def loese_zwang(self) -> None:
        """Whatever the answer was, `tool_choice` goes on as it did after this step."""
        naechste = self.vorbild.etappen[self.zug :][:2][-1].muster.parameter
        parameter = {n: w for n, w in self.muster.parameter.items() if n != _ZWANG}
        parameter |= {_ZWANG: naechste[_ZWANG]} if _ZWANG in naechste else {}
        self.muster = replace(self.muster, parameter=parameter)

    def ohne_aufruf(self, befund: Befund) -> int | None:
        """Where the application went on to from the next answer like this, with no write before."""
        etappen = self.vorbild.etappen[self.zug :]
        for zug, (davor, etappe) in enumerate(pairwise(etappen), self.zug):
            if etappe.frage or zug in self.vorbild.geschichte.schreibende:
                break
            zerbrochen = befund in ZERBROCHEN or davor.schritt.befund in ZERBROCHEN
            gleich = davor.schritt.befund is befund if zerbrochen else not davor.schritt.versuche
            if gleich and etappe.verlauf and befund is not Befund.ANFRAGEFEHLER:
                return zug + 1
        return None


def _gleiche(a: Iterable[Aufruf], b: Iterable[Aufruf], regeln: Regeln) -> bool:
    eine, andere = (sorted(regeln.vergleichsschluessel(x) for x in s) for s in (a, b))
    return eine == andere


class Nachspielrunde(Fallrunde, frozen=True):
    """`vorbilder` are the rounds that may lend it results, its own first."""

    vorbilder: Sequence[Vorbild]
    modell: str | None
    gewohnheit: Gewohnheit
    stand: Spielstand

    @property
    def _etappen(self) -> list[Etappe]:
        return self.vorbilder[0].etappen

    @property
    def _max_zuege(self) -> int:
        if not self.fall.schleife or (self.fall.ziel and self.fall.ziel.max_zuege):
            return self.fall.max_zuege
        gestoppt = self._etappen[-1].schritt.fortgang is Fortgang.GESTOPPT
        return len(self._etappen) + (0 if gestoppt else MAX_ZUEGE)

    def _zug(self, nummer: int, gestellt: int, nach_aufruf: bool) -> Zug:
        return super()._zug(nummer, gestellt, nach_aufruf or bool(self.stand.verlauf))

    def _verlauf(self, bisher: list[Koerper], nummer: int, zug: Zug) -> list[Koerper]:
        aufgenommener = self.stand.verlauf if nummer else self._etappen[0].verlauf
        return list(aufgenommener) if aufgenommener else super()._verlauf(bisher, nummer, zug)

    def _muster_fuer(self, gestellt: int) -> Anfragemuster:
        stand, modell = self.stand, {"model": self.modell} if self.modell else {}
        if gestellt > stand.gestellt:
            fragende = [zug for zug, etappe in enumerate(self._etappen) if etappe.frage and zug]
            stand.gehe_zu(self.vorbilder[0], fragende[gestellt - 2])
            stand.gestellt = gestellt
        return replace(stand.muster, parameter=stand.muster.parameter | modell)

    def _erwartung(self, nummer: int, zug: Zug) -> Erwartung:
        alle = [etappe.erwartung for etappe in self._etappen]
        ohne_soll = replace(alle[0], soll=None, worte=None, reihenfolge=False)
        eigene = alle[nummer] if nummer < len(alle) else ohne_soll
        # Only this shows that a round which ends early has left a `soll` unchecked.
        bis = max((n + 1 for n, e in enumerate(alle) if n and e.soll is not None), default=None)
        return replace(eigene, ziel=self.fall.ziel, zuege=eigene.zuege or bis)

    def _plan(self, nummer: int, zug: Zug, muster: Anfragemuster) -> Zeilenfelder:
        return replace(
            super()._plan(nummer, zug, muster),
            aufgabe=self.vorbilder[0].aufgabe,
            alte_fragen=self.vorbilder[0].alte_fragen,
            gefragt=0 if self.stand.verlauf else None,
        )

    def _fortgang(self, nummer: int, gestellt: int, beurteilt: BeurteilteZeile) -> Fortgang | None:
        """It goes on as the application did, which knew no `soll`."""
        if not (schleife := self.fall.schleife):
            return super()._fortgang(nummer, gestellt, beurteilt)
        urteil, damals = beurteilt.urteil, [etappe.schritt for etappe in self._etappen[nummer:]]
        von_selbst = self.stand.ohne_aufruf(urteil.befund)
        if urteil.befund in ZERBROCHEN and not von_selbst:
            nur_worte = urteil.befund is Befund.ABGESCHNITTEN and not beurteilt.lesung.versucht
            if not (nur_worte and damals[1:] and damals[0].befund is urteil.befund):
                return None
        if not (urteil.ist or gestellt < len(schleife.fragen) or von_selbst):
            return Fortgang.BEENDET
        if len(damals) == 1 and urteil.ist and damals[0].fortgang in (None, Fortgang.BEENDET):
            aufrufe = (versuch.aufruf for versuch in damals[0].versuche)
            if _gleiche(urteil.ist, aufrufe, beurteilt.optionen.regeln):
                return damals[0].fortgang
        return Fortgang.WEITER if nummer + 1 < self._max_zuege else Fortgang.GESTOPPT

    def _ruecke_vor(self, funde: list[Fund | None], befund: Befund) -> None:
        stand, nach_geschichte = self.stand, {v.geschichte: v for v in self.vorbilder}
        stand.loese_zwang()
        stand.verlauf, stand.unterzeilen = None, [[] for _ in funde]
        if not funde and (zug := stand.ohne_aufruf(befund)):
            stand.gehe_zu(stand.vorbild, zug, von_vorn=True)
        for stelle, fund in enumerate(funde):
            if fund and (eintrag := fund.eintrag).zug >= 0:
                vorbild = nach_geschichte[fund.geschichte]
                stand.unterzeilen[stelle] = vorbild.etappen[eintrag.zug].unterzeilen[eintrag.stelle]
                neu = stand.zug <= eintrag.zug < len(vorbild.etappen) - 1 and not stand.verlauf
                if neu or eintrag.uebergibt:
                    stand.gehe_zu(vorbild, eintrag.zug + 1, eintrag.uebergibt)

    async def _fuehre_aus(
        self,
        zug: Zug,
        beurteilt: BeurteilteZeile,
        sitzung: Sitzung | None,
        weiter: bool,
        ausfuehrung: Ausfuehrung,
    ) -> None:
        aufrufe = () if beurteilt.urteil.befund in ZERBROCHEN else beurteilt.urteil.ist
        funde = self.stand.buch.schlage_nach(aufrufe, self.stand.gestellt)
        self._ruecke_vor(funde, beurteilt.urteil.befund)
        offene = [aufruf.name for aufruf, fund in zip(aufrufe, funde, strict=True) if not fund]
        if self.fall.schleife and offene and all(map(self.gewohnheit.endet_bei, offene)):
            ausfuehrung.fortgang = ausfuehrung.fortgang and Fortgang.BEENDET
        elif sitzung and not self.stand.verlauf:
            return await super()._fuehre_aus(zug, beurteilt, sitzung, weiter, ausfuehrung)
        elif offene and weiter:
            ausfuehrung.fortgang = Fortgang.OHNE_ERGEBNIS
        # A chat's next message may be a round of its own, whose history is the recorded one.
        if not (aufrufe or weiter or sitzung):
            ausfuehrung.abgezweigt = (
                self.stand.buch.geschrieben != self.vorbilder[0].geschichte.ende
            )
        ergebnisse = [fund.eintrag.ergebnis if fund and not sitzung else None for fund in funde]
        ausfuehrung.ergebnisse = [e.text if e else None for e in ergebnisse]
        ausfuehrung.ergebnisfehler = [bool(e and e.gescheitert) for e in ergebnisse]

    def _beilagen(self) -> Iterator[Zeilenfelder]:
        """The lines of the sub-agents whose results were given, so that their calls count."""
        nummern = count(1)
        for stelle, zeilen in enumerate(() if self.server else self.stand.unterzeilen):
            neue = {0: 0} | {zeile.ort.nummer: next(nummern) for zeile in zeilen}
            for zeile in zeilen:
                von = neue[zeile.ort.von or 0]
                aufruf = zeile.ort.aufruf if von else stelle
                unter = replace(zeile.ort, nummer=neue[zeile.ort.nummer], von=von, aufruf=aufruf)
                yield replace(zeile.felder, unter=to_builtins(unter))


class Nachspiel(Struct, frozen=True):
    """What all rounds share. `basis` is the path of the server's base URL."""

    vorbilder: Sequence[Vorbild]
    regeln: Regeln
    gewohnheit: Gewohnheit
    basis: str
    server: Werkzeugserver | None

    def _runde(self, alle: list[Vorbild], nummer: int, modell: str | None) -> Nachspielrunde:
        eigenes = alle[nummer % len(alle)]
        andere = (v for v in alle if v is not eigenes and v.rolle == eigenes.rolle)
        vorbilder, muster = [eigenes, *islice(andere, _MAX_LEIHENDE)], eigenes.etappen[0].muster
        stand = Spielstand(
            Ergebnisbuch([v.geschichte for v in vorbilder], self.regeln), eigenes, muster
        )
        runde = eigenes.fall, nummer, muster, muster.form.pfad_unter(self.basis), self.server
        return Nachspielrunde(*runde, vorbilder, modell, self.gewohnheit, stand)

    def runden(self, modell: str | None, anzahl: int | None) -> list[Nachspielrunde]:
        """Without a number, a case is asked as often as it was recorded."""
        faelle: dict[str, list[Vorbild]] = defaultdict(list)
        for vorbild in self.vorbilder:
            faelle[vorbild.fall.id].append(vorbild)
        runden = (
            self._runde(alle, nummer, modell)
            for alle in faelle.values()
            for nummer in range(anzahl or len(alle))
        )
        return sorted(runden, key=lambda runde: runde.runde)
