"""The verdict on a round. The first that applies decides.

1. A forbidden call, however it ended.
2. More answers than allowed.
3. Step by step, the first failed step. As a whole, the last answer, if that is broken.
4. Steps are missing. Nobody knows how those would have ended, so it is unfinished, and in no rate.
5. The counted calls, against `soll_gesamt`.
6. The words. A message that got only lookups is owed an answer.
7. No verdict, where only a redacted value could tell.

Where its log's outcome decides, that takes the place of 3 to 7.
A sub-agent's calls count as the round's, but neither its words nor the number of its answers.
A repeat is judged as a whole only up to the answer that parts from the history it was given.
A round that ends for want of a result lacks steps, unless that call completes or spoils its calls.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from analyse.begriffe import UNAUFFAELLIG, ZERBROCHEN, Befund, Fortgang, Mangel
from analyse.erwartung.matcher import passt
from analyse.runden.schritt import Schritt, Tat
from analyse.urteil.beurteilung import BeurteilteZeile
from analyse.urteil.gesamtabgleich import ist_noch_erfuellbar
from analyse.urteil.rundenaufrufe import RundeMitRegeln

# What further steps could have mended.
_VORLAEUFIG = (Befund.AUFRUF_FEHLT, Befund.FALSCHE_WORTE, Befund.KEINE_ANTWORT)


class Rundenurteil(Struct, frozen=True):
    befund: Befund
    entscheidend: int  # the index of the step that stands for the round
    mit_soll: bool  # it counts in the rate
    geliefert: bool  # it succeeded, for the application too


def verstummte(schritte: Sequence[Schritt]) -> Iterator[int]:
    """The empty answers that leave the user's message with nothing but lookups."""
    gehandelt = False
    for index, schritt in enumerate(schritte):
        if schritt.unter is None and schritt.tat is Tat.SCHWEIGT and not gehandelt:
            yield index
        if schritt.tat is Tat.HANDELT or not (schritt.unter or schritt.tat is Tat.SCHLAEGT_NACH):
            gehandelt = schritt.tat is Tat.HANDELT


class BeurteilteRunde(RundeMitRegeln, frozen=True, dict=True):
    erster_zug: int = 0  # the number of a first step in its run
    antworten: Sequence[BeurteilteZeile] = ()  # one for each step, if it was read to be shown

    @property
    def endet_unlesbar(self) -> bool:
        return not self.schritte[-1].lesbar

    @property
    def ohne_inhalt(self) -> bool:
        return any(schritt.ohne_inhalt for schritt in self.schritte)

    @property
    def ueberwunden(self) -> int:
        """Broken answers that did not end it."""
        schritte = (s for s in self.gueltige[:-1] if self.als_ganzes or s.unter)
        return sum(schritt.befund in ZERBROCHEN for schritt in schritte)

    @cached_property
    def _eigene(self) -> dict[int, Schritt]:
        """By their indices."""
        eigene = set(map(id, self.eigene))
        return {index: s for index, s in enumerate(self.gueltige) if id(s) in eigene}

    @property
    def worte(self) -> str:
        gesagte = (
            s for s in self.gueltige if not (s.agent or (s.ersetzt and s.befund in ZERBROCHEN))
        )
        return "\n".join(schritt.worte for schritt in gesagte if schritt.worte)

    @cached_property
    def fehlende_worte(self) -> list[object]:
        return [matcher for matcher in self.ziel.worte if not passt(matcher, self.worte)]

    @property
    def _ohne_ergebnis(self) -> bool:
        return any(s.wartet_vergeblich for s in self._eigene.values()) and self.abzweig is None

    @property
    def _offener_aufruf_erfuellt(self) -> bool:
        """A call without a result was the last that is expected, and nothing else is."""
        letzte = (a for a in self.gezaehlte if self.schritte[a.index].wartet_vergeblich)
        erfuellt = self.abgleich is not None and self._inhalt() is Befund.GELUNGEN
        erfuellt &= not (self.ziel.verboten or self.ziel.max_zuege)
        return (
            erfuellt and any(not a.versuch.ergebnis for a in letzte) and not self._fehlen_schritte()
        )

    def _noch_zu_retten(self) -> bool:
        """Under --fehlschlag, a call's result might have set it aside."""
        geltende = (aufruf.versuch for aufruf in self.aufrufe if aufruf.gilt)
        sichere = [v.aufruf for v in geltende if v.ergebnis or not self.regeln.fehlschlag]
        return self.ziel.soll is None or ist_noch_erfuellbar(sichere, self.ziel.soll, self.regeln)

    @property
    def _ginge_weiter(self) -> bool:
        if self.abzweig is not None:
            return bool(self.gueltige[-1].versuche)
        return self.schritte[-1].fortgang in (Fortgang.WEITER, Fortgang.GESTOPPT)

    @property
    def _endet_vor_dem_ergebnis(self) -> bool:
        """The application gave up on an answer whose calls it would have gone on from."""
        return self.als_ganzes and self.gueltige[-1].aufgelegt and bool(self.gueltige[-1].versuche)

    def _zu_lang(self) -> bool:
        if self.ziel.max_zuege is None:
            return self.gueltige[-1].fortgang is Fortgang.GESTOPPT and self._ginge_weiter
        antworten = sum(s.befund is not Befund.ANFRAGEFEHLER for s in self.gueltige if not s.agent)
        return antworten + self._ginge_weiter > self.ziel.max_zuege

    def _gescheiterter_schritt(self) -> int | None:
        kandidaten = [len(self.gueltige) - 1] if self.als_ganzes else self._eigene
        return next((i for i in kandidaten if self.schritte[i].befund not in UNAUFFAELLIG), None)

    def _ist_letztes_wort(self, index: int) -> bool:
        """Not if the application asks again, as opposed to a planned chat's next message."""
        folgender = next((s for i, s in self._eigene.items() if i > index), None)
        return folgender is None or bool(folgender.fragen_soll and folgender.fragen)

    @cached_property
    def _schweigt_bei(self) -> int | None:
        """An empty answer, or the last of a round without any word that ends in no counted call."""
        for index in verstummte(self.gueltige) if self.rundenziel or self.je_zug else ():
            if self._ist_letztes_wort(index) and not self.schritte[index].mit_soll:
                return index
        letzter = len(self.gueltige) - 1
        if not (self.als_ganzes and all(schritt.wortlos for schritt in self._eigene.values())):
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

    def _fehlen_schritte(self) -> bool:
        """A lost step may have held any call."""
        eigene = list(self._eigene.values())
        if self.gueltige[-1].zug - self.erster_zug >= len(eigene) + bool(self.gueltige[-1].ersetzt):
            return True
        geplant = next((schritt.fragen_soll for schritt in eigene if schritt.fragen_soll), 0)
        return self.ohne_inhalt or sum(len(schritt.fragen) for schritt in eigene) < geplant

    def _unfertig(self) -> bool:
        zu_kurz = len(self.eigene) < max(schritt.zuege_soll or 1 for schritt in self.schritte)
        if self._ohne_ergebnis:
            alles_geprueft = self.je_zug and not (zu_kurz or self.rundenziel)
            return not (alles_geprueft or self._offener_aufruf_erfuellt) and self._noch_zu_retten()
        if not self.als_ganzes:
            return zu_kurz or self._ginge_weiter
        if self._fehlen_schritte():
            return True
        if self.abzweig is not None:
            return self._ginge_weiter and self._inhalt() in _VORLAEUFIG
        # A dialogue that was stopped for failing a `soll` that it no longer has.
        angehalten = zu_kurz and bool(self.schritte[-1].versuche)
        return self._ginge_weiter or (
            angehalten and self._inhalt() in (*_VORLAEUFIG, Befund.GELUNGEN)
        )

    def _nach_ausgang(self, gelungen: bool | None) -> Befund:
        """A log's own limit of steps only explains a failure, as a broken ending does."""
        if self._zu_lang() and (self.ziel.max_zuege or not gelungen):
            return Befund.ZU_LANG
        if gelungen:
            return Befund.GELUNGEN
        if (ende := self.gueltige[-1].befund) in ZERBROCHEN:
            return ende
        return Befund.OHNE_SOLL if gelungen is None else Befund.GESCHEITERT

    @cached_property
    def urteil(self) -> Rundenurteil:
        mit_soll, letzter = self.je_zug or self.als_ganzes, len(self.gueltige) - 1

        def gescheitert(befund: Befund, index: int) -> Rundenurteil:
            gewertet = mit_soll and befund not in (Befund.OHNE_SOLL, Befund.UNFERTIG)
            return Rundenurteil(befund, index, gewertet, geliefert=False)

        if verbotene := [aufruf for aufruf in self.aufrufe if aufruf.verboten]:
            return gescheitert(Befund.AUFRUF_ZUVIEL, verbotene[0].index)
        if self.ausgang:
            befund = self._nach_ausgang(self.ausgang.gelungen)
            return replace(gescheitert(befund, letzter), geliefert=befund is Befund.GELUNGEN)
        if self._zu_lang():
            return gescheitert(Befund.ZU_LANG, letzter)
        if (index := self._gescheiterter_schritt()) is not None:
            return gescheitert(self.schritte[index].befund, index)
        if self._endet_vor_dem_ergebnis:
            return gescheitert(Befund.ANFRAGEFEHLER, letzter)
        gelungene = [i for i, s in enumerate(self.schritte) if s.befund is Befund.GELUNGEN]
        index = gelungene[-1] if gelungene else letzter
        if self._unfertig():
            return gescheitert(Befund.UNFERTIG, index)
        if (befund := self._inhalt()) is not Befund.GELUNGEN:
            stumm = self._schweigt_bei if befund is Befund.KEINE_ANTWORT else None
            return gescheitert(befund, letzter if stumm is None else stumm)
        return Rundenurteil(befund, index, mit_soll, geliefert=not self.unzugestellt)

    @property
    def maengel(self) -> tuple[Mangel, ...] | None:
        """None where they are those of the step that decides."""
        if verbotene := [aufruf.versuch.name for aufruf in self.aufrufe if aufruf.verboten]:
            return tuple(Mangel(name, "verboten") for name in dict.fromkeys(verbotene))
        if self.abgleich and self.urteil.befund is self.abgleich.befund:
            return self.abgleich.maengel()
        return None
