"""The verdict on a round: one try at a case, as its steps in order. The first that applies decides.

1. A forbidden call, however it ended.
2. More answers than allowed.
3. Step by step, the first failed step. As a whole, the last answer, if that is broken.
4. Steps are missing. Nobody knows how those would have ended, so it counts as a request error.
5. The counted calls, against `soll_gesamt`.
6. The words. A message that got only lookups is owed an answer.
7. No verdict, where only a redacted value could tell.

A repeat is judged as a whole only up to the answer that parts from the history it was given.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property, reduce

from msgspec import Struct
from msgspec.structs import replace

from analyse.begriffe import UNAUFFAELLIG, ZERBROCHEN, Aufruf, Befund, Fortgang, Mangel
from analyse.erwartung.matcher import passt
from analyse.erwartung.regeln import KEINE_REGELN, Regel, Regeln, passt_auf
from analyse.erwartung.rundenziel import Ziel, lies_ziel, rundenziel_aus, zieltext
from analyse.jsonwerte import normalform
from analyse.protokoll.zeile import Rundenziel
from analyse.schnittstellen.lesen.verlauf import ordne_zu
from analyse.urteil.befund import Variantentreffer
from analyse.urteil.gesamtabgleich import Gesamtabgleich, gesamtabgleich
from analyse.urteil.schritt import Schritt, verstummte
from analyse.urteil.versuche import Versuch

_OHNE_ZIEL = Ziel(None, [], [], None)
# What further steps could have mended.
_VORLAEUFIG = (Befund.AUFRUF_FEHLT, Befund.FALSCHE_WORTE, Befund.KEINE_ANTWORT)


class Rundenaufruf(Struct, frozen=True):
    """An attempted call in its round. `index` is its step's; `beiseite` are rules that match."""

    index: int
    versuch: Versuch
    mit_ergebnis: bool
    verboten: bool
    beiseite: list[Regel]
    # Unreadable, left unanswered in a broken answer that the round got over, after its parting, or
    # listed only for being forbidden.
    verworfen: bool

    @property
    def zaehlt(self) -> bool:
        return not (self.verworfen or self.beiseite)

    @property
    def gilt(self) -> bool:
        """It counts, or would if its tool were not free."""
        return not self.verworfen and all(regel.option == "frei" for regel in self.beiseite)

    @property
    def aufruf(self) -> Aufruf:
        return Aufruf(self.versuch.name, self.versuch.arguments or {})


class Rundenurteil(Struct, frozen=True):
    befund: Befund
    entscheidend: int  # the index of the step that stands for the round
    mit_soll: bool
    unfertig: bool
    geliefert: bool  # it succeeded, and the application got every answer, and every call as a call


class Runde(Struct, frozen=True, dict=True):
    """`erster_zug` is the number of a first step in this run."""

    schritte: Sequence[Schritt]
    regeln: Regeln = KEINE_REGELN
    erster_zug: int = 0

    @cached_property
    def rundenziel(self) -> str | None:
        """Any of its lines may carry it, or a part of it."""
        texte = list(dict.fromkeys(s.ziel for s in self.schritte if s.ziel))
        if len(texte) < 2:
            return texte[0] if texte else None
        return zieltext(reduce(Rundenziel.ergaenze, map(rundenziel_aus, texte)))

    @cached_property
    def ziel(self) -> Ziel:
        return lies_ziel(self.rundenziel) if self.rundenziel else _OHNE_ZIEL

    @cached_property
    def je_zug(self) -> bool:
        return any(schritt.mit_soll for schritt in self.schritte)

    @property
    def als_ganzes(self) -> bool:
        return self.rundenziel is not None and not self.je_zug

    @property
    def ist_gespraech(self) -> bool:
        return self.als_ganzes or (not self.je_zug and len(self.schritte) > 1)

    @property
    def endet_unlesbar(self) -> bool:
        letzter = self.schritte[-1].beitrag
        return letzter is not None and not letzter.lesbar

    @property
    def ohne_inhalt(self) -> bool:
        return any(schritt.beitrag and schritt.beitrag.ohne_inhalt for schritt in self.schritte)

    @cached_property
    def abzweig(self) -> int | None:
        beitraege = (schritt.beitrag for schritt in self.schritte if self.als_ganzes)
        return next((i for i, b in enumerate(beitraege) if b and b.abgezweigt), None)

    @cached_property
    def _eigene(self) -> Sequence[Schritt]:
        return self.schritte if self.abzweig is None else self.schritte[: self.abzweig + 1]

    def _aufrufe_im_schritt(self, index: int) -> Iterator[Rundenaufruf]:
        schritt = self.schritte[index]
        if not (beitrag := schritt.beitrag):
            return
        folgende = [] if beitrag.abgezweigt else self.schritte[index + 1 : index + 2]
        naechste = [s.beitrag for s in folgende if s.beitrag and s.zug == schritt.zug + 1]
        kennungen = [versuch.id for versuch in beitrag.versuche]
        vermerke = ordne_zu(kennungen, beitrag.ergebnisse, naechste[0].vorige if naechste else [])
        ueberwunden = bool(folgende) and schritt.befund in ZERBROCHEN
        fremd = index >= len(self._eigene)
        for versuch, vermerk in zip(beitrag.versuche, vermerke, strict=True):
            beiseite = [Regel("frei", m) for m in passt_auf(versuch.name, self.regeln.frei)]
            beiseite += (Regel("fehlschlag", m) for m in (vermerk.fehlschlaege if vermerk else ()))
            yield Rundenaufruf(
                index,
                versuch,
                mit_ergebnis=vermerk is not None,
                verboten=bool(passt_auf(versuch.name, self.ziel.verboten)),
                beiseite=[] if self.je_zug else beiseite,
                verworfen=fremd or versuch.arguments is None or (ueberwunden and vermerk is None),
            )

    @cached_property
    def _nach_regeln(self) -> list[Rundenaufruf]:
        alle: list[Rundenaufruf] = []
        for index, schritt in enumerate(self.schritte):
            alle += self._aufrufe_im_schritt(index)
            for versuch in schritt.beitrag.nebenversuche if schritt.beitrag else ():
                # A history repeats what was recorded too.
                verboten = passt_auf(versuch.name, self.ziel.verboten)
                if verboten and all(aufruf.versuch.name != versuch.name for aufruf in alle):
                    alle.append(Rundenaufruf(index, versuch, False, True, [], verworfen=True))
        return alle

    @cached_property
    def _gesamtabgleich(self) -> Gesamtabgleich | None:
        if (soll := self.ziel.soll) is None:
            return None
        ist = [aufruf.aufruf for aufruf in self._nach_regeln if aufruf.gilt]
        soll = self.regeln.ohne_freie(soll) if self.ziel.referenz else soll
        fremd = any(schritt.beitrag and schritt.beitrag.fremdes_soll for schritt in self.schritte)
        return gesamtabgleich(ist, soll, self.regeln, fremd)

    @property
    def abgleich(self) -> Variantentreffer | None:
        return self._gesamtabgleich.treffer if self._gesamtabgleich else None

    @cached_property
    def aufrufe(self) -> list[Rundenaufruf]:
        alle = list(self._nach_regeln)
        geltende = [stelle for stelle, aufruf in enumerate(alle) if aufruf.gilt]
        for nummer in self._gesamtabgleich.gezaehlte if self._gesamtabgleich else ():
            alle[geltende[nummer]] = replace(alle[geltende[nummer]], beiseite=[])
        return alle

    @property
    def werkzeuge(self) -> set[str]:
        """All that it attempted to call, however that ended."""
        beitraege = [schritt.beitrag for schritt in self.schritte if schritt.beitrag]
        return {versuch.name for b in beitraege for versuch in (*b.versuche, *b.nebenversuche)}

    @cached_property
    def gezaehlte(self) -> list[Rundenaufruf]:
        return [aufruf for aufruf in self.aufrufe if aufruf.zaehlt]

    @property
    def hohler_aufruf(self) -> Rundenaufruf | None:
        """Some servers and tracers write {} for arguments that were cut."""
        letzter = self.aufrufe[-1] if self.aufrufe else None
        geschnitten = letzter and self.schritte[letzter.index].befund is Befund.ABGESCHNITTEN
        return letzter if letzter and geschnitten and letzter.versuch.arguments == {} else None

    @property
    def vergleichsformen(self) -> tuple[bytes, ...]:
        """The counted calls as they are held against another round's, in any order."""
        hohler = self.hohler_aufruf
        aufrufe = (aufruf.aufruf for aufruf in self.gezaehlte if aufruf is not hohler)
        return tuple(sorted(normalform(self.regeln.vergleichsform(a)) for a in aufrufe))

    @property
    def offen(self) -> bool:
        """Its last call has no result. Steps that were planned one by one may well end so."""
        geplant = self.je_zug or (self.schritte[-1].zuege_soll and not self.als_ganzes)
        lesbare = [aufruf for aufruf in self.aufrufe if not aufruf.verworfen]
        return bool(lesbare) and not (geplant or lesbare[-1].mit_ergebnis)

    @property
    def ueberwunden(self) -> int:
        """Broken answers that did not end it."""
        return sum(s.befund in ZERBROCHEN for s in self._eigene[:-1]) if self.als_ganzes else 0

    @property
    def worte(self) -> str:
        return "\n".join(s.beitrag.worte for s in self._eigene if s.beitrag and s.beitrag.worte)

    @cached_property
    def fehlende_worte(self) -> list[object]:
        return [matcher for matcher in self.ziel.worte if not passt(matcher, self.worte)]

    @property
    def _ginge_weiter(self) -> bool:
        if self.abzweig is not None:
            return self._endet_im_aufruf
        return self.schritte[-1].fortgang in (Fortgang.WEITER, Fortgang.GESTOPPT)

    @property
    def _endet_im_aufruf(self) -> bool:
        letzter = self._eigene[-1]
        return bool(letzter.beitrag and letzter.beitrag.versuche)

    @property
    def _endet_vor_dem_ergebnis(self) -> bool:
        """The application gave up on an answer whose calls it would have gone on from."""
        letzter = self._eigene[-1].beitrag
        return self.als_ganzes and bool(letzter and letzter.aufgelegt and letzter.versuche)

    def _zu_lang(self) -> bool:
        if self.ziel.max_zuege is None:
            return self._eigene[-1].fortgang is Fortgang.GESTOPPT and self._ginge_weiter
        antworten = sum(schritt.befund is not Befund.ANFRAGEFEHLER for schritt in self._eigene)
        return antworten + self._ginge_weiter > self.ziel.max_zuege

    def _gescheiterter_schritt(self) -> int | None:
        indizes = range(len(self._eigene))
        kandidaten = indizes[-1:] if self.als_ganzes else indizes
        return next((i for i in kandidaten if self.schritte[i].befund not in UNAUFFAELLIG), None)

    def _ist_letztes_wort(self, index: int) -> bool:
        """Not if the application asks again, as opposed to a planned chat's next message."""
        folgende = [schritt.beitrag for schritt in self._eigene[index + 1 : index + 2]]
        return all(beitrag and beitrag.fragen and beitrag.fragen.neu for beitrag in folgende)

    @cached_property
    def _schweigt_bei(self) -> int | None:
        """An empty answer, or the last of a round without any word that ends in no counted call."""
        for index in verstummte(self._eigene) if self.rundenziel or self.je_zug else ():
            if self._ist_letztes_wort(index) and not self._eigene[index].mit_soll:
                return index
        letzter = len(self._eigene) - 1
        if not (self.als_ganzes and all(s.beitrag and s.beitrag.wortlos for s in self._eigene)):
            return None
        gehandelt = any(a.index == letzter for a in self.gezaehlte) or not all(
            a.verworfen or self.regeln.ist_frei(a.versuch.name) for a in self.aufrufe
        )
        return None if gehandelt else letzter

    @property
    def _unpruefbar(self) -> bool:
        """Whether its calls are right depends on a value that was redacted."""
        if self.abgleich and self.abgleich.befund is Befund.OHNE_SOLL:
            return True
        return any(s.mit_soll and s.befund is Befund.OHNE_SOLL for s in self.schritte)

    def _inhalt(self) -> Befund:
        if self.abgleich and self.abgleich.befund not in UNAUFFAELLIG:
            return self.abgleich.befund
        if self.fehlende_worte:
            return Befund.FALSCHE_WORTE
        if self._schweigt_bei is not None:
            return Befund.KEINE_ANTWORT
        if self._unpruefbar:
            return Befund.OHNE_SOLL
        gelungen = self.rundenziel or any(s.befund is Befund.GELUNGEN for s in self.schritte)
        return Befund.GELUNGEN if gelungen else Befund.OHNE_SOLL

    def _fragen_fehlen(self) -> bool:
        staende = [s.beitrag.fragen for s in self._eigene if s.beitrag and s.beitrag.fragen]
        return bool(staende) and sum(stand.neu for stand in staende) < staende[0].geplant

    def _unfertig(self) -> bool:
        zu_kurz = len(self.schritte) < max(schritt.zuege_soll or 1 for schritt in self.schritte)
        if not self.als_ganzes:
            return zu_kurz or self._ginge_weiter
        # A lost step may have held any call.
        loch = self._eigene[-1].zug - self.erster_zug >= len(self._eigene)
        if loch or self.ohne_inhalt or self._fragen_fehlen():
            return True
        if self.abzweig is not None:
            return self._ginge_weiter and self._inhalt() in _VORLAEUFIG
        # A dialogue that was stopped for failing a `soll` that it no longer has.
        angehalten = zu_kurz and self._endet_im_aufruf
        return self._ginge_weiter or (
            angehalten and self._inhalt() in (*_VORLAEUFIG, Befund.GELUNGEN)
        )

    @cached_property
    def urteil(self) -> Rundenurteil:
        mit_soll, letzter = self.je_zug or self.rundenziel is not None, len(self._eigene) - 1

        def gescheitert(befund: Befund, index: int, unfertig: bool = False) -> Rundenurteil:
            gewertet = mit_soll and befund is not Befund.OHNE_SOLL
            return Rundenurteil(befund, index, gewertet, unfertig, geliefert=False)

        if verbotene := [aufruf for aufruf in self.aufrufe if aufruf.verboten]:
            return gescheitert(Befund.AUFRUF_ZUVIEL, verbotene[0].index)
        if self._zu_lang():
            return gescheitert(Befund.ZU_LANG, letzter)
        if (index := self._gescheiterter_schritt()) is not None:
            return gescheitert(self.schritte[index].befund, index)
        if self._endet_vor_dem_ergebnis:
            return gescheitert(Befund.ANFRAGEFEHLER, letzter)
        gelungene = [i for i, s in enumerate(self.schritte) if s.befund is Befund.GELUNGEN]
        index = gelungene[-1] if gelungene else letzter
        if self._unfertig():
            return gescheitert(Befund.ANFRAGEFEHLER, index, unfertig=True)
        if (befund := self._inhalt()) is not Befund.GELUNGEN:
            stumm = self._schweigt_bei if befund is Befund.KEINE_ANTWORT else None
            return gescheitert(befund, letzter if stumm is None else stumm)
        geliefert = not any(schritt.unzugestellt for schritt in self.schritte)
        return Rundenurteil(befund, index, mit_soll, unfertig=False, geliefert=geliefert)

    @property
    def maengel(self) -> tuple[Mangel, ...] | None:
        """None where they are those of the step that decides."""
        if verbotene := [aufruf.versuch.name for aufruf in self.aufrufe if aufruf.verboten]:
            return tuple(Mangel(name, "verboten") for name in dict.fromkeys(verbotene))
        if self.abgleich and self.urteil.befund is self.abgleich.befund:
            return self.abgleich.maengel()
        return None


def beurteile_runde(schritte: Sequence[Schritt], regeln: Regeln = KEINE_REGELN) -> Rundenurteil:
    return Runde(schritte, regeln).urteil
