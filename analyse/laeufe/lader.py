"""The one way from file names to runs, for the commands, the API and the recorder."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

import polars as pl
from msgspec.structs import replace

from analyse.erwartung.korrektur import Korrekturen
from analyse.fehler import Eingabefehler
from analyse.laeufe.angleichung import Laufpaar, fuer_kopien, laufpaare, sind_kopien
from analyse.laeufe.auswahl import Auswahl as Auswahl
from analyse.laeufe.auswahl import Laufkennung, benenne, nummeriere, waehle, zerlege
from analyse.laeufe.durchgang import Durchgang
from analyse.laeufe.fallabdeckung import ungetroffene, warnungen_zur_abdeckung
from analyse.laeufe.fremd.konvertierung import als_protokoll
from analyse.laeufe.lauf import Lauf, zeilen_bei
from analyse.laeufe.neubewertung import Kopie, schreibe_kopie
from analyse.laeufe.prozesse import Parallelitaet
from analyse.laeufe.runden import bereinige
from analyse.laeufe.spalten import Spaltensammler, Summen, Zusatz
from analyse.laeufe.tabellen import ist, sammle, zaehle
from analyse.laeufe.verbund import KEIN_WUNSCH, Verbund, Verbundwunsch
from analyse.meldung import Meldung, meldung
from analyse.protokoll.quelle import Quelle
from analyse.schnittstellen.lesen.anfrage import ANSCHLUSSFELDER
from analyse.urteil.urteilsoptionen import Urteilsoptionen

_ALLES, _STANDARD, _EIN_KERN = Auswahl(), Urteilsoptionen(), Parallelitaet()


def _mit_eindeutigen_namen(laeufe: list[Lauf]) -> list[Lauf]:
    anzahl = Counter(lauf.name for lauf in laeufe)
    namen = [Path(lauf.quelle.name).name if anzahl[lauf.name] > 1 else lauf.name for lauf in laeufe]
    return [replace(lauf, name=name) for lauf, name in zip(laeufe, nummeriere(namen), strict=True)]


def _mit_abdeckung(laeufe: list[Lauf], auswahl: Auswahl) -> list[Lauf]:
    laeufe = [replace(lauf, ungetroffen=ungetroffene(lauf, auswahl.stufen)) for lauf in laeufe]
    laeufe[0].lesewarnungen.extend(warnungen_zur_abdeckung(laeufe))
    return laeufe


def _nur_ueber_faelle(laeufe: list[Lauf]) -> bool:
    """Whether runs share no id, as the proxy's and `lauf`'s, and only cases could pair them."""
    if not laeufe[0].optionen.korrekturen:
        return False
    erste, *weitere = (lauf.antworten["fall"] for lauf in laeufe)
    return any(not ids.is_in(erste.implode()).any() for ids in weitere)


class Lader(ExitStack):
    """Holds the files' temporary copies until its `with` block ends."""

    def __init__(
        self, optionen: Urteilsoptionen = _STANDARD, parallelitaet: Parallelitaet = _EIN_KERN
    ) -> None:
        super().__init__()
        self._optionen, self._parallelitaet = optionen, parallelitaet
        self._quellen: dict[str, Quelle] = {}
        self._verbund = Verbund(optionen.korrekturen, optionen.regeln.maskiere, parallelitaet)

    def nimm_faelle(self, korrekturen: Korrekturen, wuensche: Verbundwunsch = KEIN_WUNSCH) -> None:
        """For what is loaded from now on."""
        self._optionen = replace(self._optionen, korrekturen=korrekturen)
        self.verbinde_nach(wuensche)
        for quelle in self._quellen.values():
            self._verbund.finde_geschwaerzte_faelle(quelle)

    def verbinde_nach(self, wuensche: Verbundwunsch) -> None:
        korrekturen, masken = self._optionen.korrekturen, self._optionen.regeln.maskiere
        self._verbund = Verbund(korrekturen, masken, self._parallelitaet, wuensche)

    def _quelle(self, angabe: str) -> Quelle:
        if (datei := zerlege(angabe).datei) not in self._quellen:
            self._quellen[datei] = self.enter_context(als_protokoll(datei, self._parallelitaet))
            self._verbund.finde_geschwaerzte_faelle(self._quellen[datei])
        return self._quellen[datei]

    def _laeufe_in(
        self, quelle: Quelle, optionen: Urteilsoptionen, auswahl: Auswahl, zusatz: Zusatz
    ) -> Iterator[Lauf]:
        sammler = partial(Spaltensammler, optionen, zusatz)
        # Always in this one list, so that no second name keeps an earlier table in memory.
        teile = [sammle(durchgang := Durchgang(quelle, sammler, self._parallelitaet), zusatz)]
        # Few files need joining, and only the pass tells which without reading them twice.
        if zaehle(
            teile[0], pl.col("fall").str.starts_with(self._verbund.kennzeichen()) | pl.col("lose")
        ):
            verbunden = self.enter_context(self._verbund.verbinde(quelle))
            if verbunden is not quelle:
                quelle = verbunden
                teile = [
                    sammle(durchgang := Durchgang(quelle, sammler, self._parallelitaet), zusatz)
                ]
        if quelle.herkunft:
            nummern = pl.Series("zeile", quelle.herkunft, pl.UInt32).gather(teile[0]["zeile"] - 1)
            teile = [teile[0].with_columns(nummern)]
        kennungen = (
            teile[0].lazy().select("tag", "lauf").unique(maintain_order=True).collect().rows()
        )
        alle = benenne(quelle.name, [Laufkennung(*kennung) for kennung in kennungen])
        if len(alle) > 1:
            teile = teile[0].partition_by("tag", "lauf", maintain_order=True)
        for namen, antworten in zip(alle, teile, strict=True):
            (erste,) = zeilen_bei(quelle, antworten["position"].head(1))
            verloren, antworten = antworten["verloren"].any(), bereinige(antworten)
            if auswahl.stufen:
                antworten = antworten.filter(pl.col("stufe").cast(pl.String).is_in(auswahl.stufen))
            yield Lauf(
                name=namen.in_datei,
                namen=namen,
                angabe=f"{quelle.name}:{namen.in_datei}" if len(alle) > 1 else quelle.name,
                quelle=quelle,
                optionen=optionen,
                erste=erste,
                antworten=antworten,
                ganz=not auswahl.stufen,
                uebersprungen=durchgang.uebersprungen,
                lesewarnungen=durchgang.warnungen(),
                verloren=verloren,
            )

    def _pruefe_treffer(self, laeufe: list[Lauf], auswahl: Auswahl) -> list[Meldung]:
        """Warnings of selectors that match nothing."""
        for lauf in (lauf for lauf in laeufe if lauf.antworten.is_empty()):
            stufen = " or ".join(auswahl.stufen or ())
            raise Eingabefehler(f"{lauf.quelle.name}: {lauf.name} has no line of stage {stufen}")

        def ohne(treffer: pl.Expr) -> list[str]:
            return [lauf.name for lauf in laeufe if not zaehle(lauf.antworten, treffer)]

        def nirgends(treffer: pl.Expr) -> bool:
            return len(ohne(treffer)) == len(laeufe)

        ohne_fall = ohne(pl.col("aus_faellen")) if self._optionen.korrekturen else []
        leere = [s for s in auswahl.stufen or () if nirgends(pl.col("stufe") == s)]
        if auswahl.streng and (leere or len(ohne_fall) == len(laeufe)):
            fehler = [f"--stufe {stufe} matches no line" for stufe in leere]
            fehler += [f"--faelle names no case of {name}" for name in ohne_fall]
            raise Eingabefehler(f"{'; '.join(fehler)}; a gate passes only what it has checked")
        # No error under a gate: it cannot be mistyped, and the gate does not depend on it.
        fehlende = [
            befund
            for befund in auswahl.befunde or ()
            if nirgends(ist(befund))
            and not any(zaehle(lauf.runden, ist(befund)) for lauf in laeufe)
        ]
        return [
            *(meldung("stufe_ohne_treffer", stufe=stufe) for stufe in leere),
            *(meldung("faelle_ohne_treffer", name=name) for name in ohne_fall),
            *(meldung("befund_ohne_treffer", befund=befund) for befund in fehlende),
        ]

    def _lade(
        self, angaben: Sequence[str], auswahl: Auswahl, zusatz: Zusatz, optionen: Urteilsoptionen
    ) -> list[Lauf]:
        # All files are opened first, so that a typo in the last does not wait for the first.
        quellen = [self._quelle(angabe) for angabe in angaben]
        dateien = {
            quelle: list(self._laeufe_in(quelle, optionen, auswahl, zusatz))
            for quelle in dict.fromkeys(quellen)
        }
        laeufe = []
        for angabe, quelle in zip(angaben, quellen, strict=True):
            alle, tag = dateien[quelle], zerlege(angabe).tag
            laeufe += waehle([(a.namen, a) for a in alle], tag, quelle.name) if tag else alle
        if auswahl.tags:
            benannte = [(lauf.namen, lauf) for lauf in laeufe]
            laeufe = [lauf for tag in auswahl.tags for lauf in waehle(benannte, tag, "--tag")]
        laeufe[0].lesewarnungen.extend(self._pruefe_treffer(laeufe, auswahl))
        return _mit_eindeutigen_namen(laeufe)

    def laeufe(
        self, angaben: Sequence[str], auswahl: Auswahl = _ALLES, zusatz: Zusatz = None
    ) -> list[Lauf]:
        """The runs that `DATEI` or `DATEI:TAG` arguments name, in order."""
        return _mit_abdeckung(self._lade(angaben, auswahl, zusatz, self._optionen), auswahl)

    def lauf(self, angabe: str, auswahl: Auswahl = _ALLES, zusatz: Zusatz = None) -> Lauf:
        return _verlange_einen(self.laeufe([angabe], auswahl, zusatz), angabe)

    def _sehen_aus_wie_kopien(self, angaben: Sequence[str]) -> bool:
        """By their first lines. A wrong guess costs a second pass, never a result."""
        erste, *weitere = dict.fromkeys(map(self._quelle, angaben))
        with suppress(Eingabefehler):
            a, *zeilen = (zeile for q in (erste, *weitere) for zeile in zeilen_bei(q, [0]))
            paare = zip(zeilen, weitere, strict=True)
            return bool(weitere) and all(sind_kopien(a, erste, b, quelle) for b, quelle in paare)
        return False

    def laufpaare(
        self,
        angaben: Sequence[str],
        auswahl: Auswahl = _ALLES,
        je_einer: bool = False,
        gegen_vorigen: bool = False,
    ) -> list[Laufpaar]:
        """`je_einer` demands that each argument names one run."""
        optionen = self._optionen
        # Only a pass with the cases tells whether they meet any line.
        if not optionen.korrekturen and self._sehen_aus_wie_kopien(angaben):
            optionen = fuer_kopien(optionen)
        if je_einer:
            laeufe = [
                _verlange_einen(self._lade([a], auswahl, Summen, optionen), a) for a in angaben
            ]
        elif len(laeufe := self._lade(angaben, auswahl, Summen, optionen)) < 2:
            raise Eingabefehler(
                f"{laeufe[0].quelle.name}: holds one run, and a comparison needs two"
            )
        if Verbundwunsch.FALLNAMEN not in self._verbund.wuensche and _nur_ueber_faelle(laeufe):
            self.verbinde_nach(self._verbund.wuensche | Verbundwunsch.FALLNAMEN)
            return self.laufpaare(angaben, auswahl, je_einer, gegen_vorigen)
        return laufpaare(
            _mit_abdeckung(laeufe, auswahl), self._optionen, self._parallelitaet, gegen_vorigen
        )

    def kopiere(self, angabe: str, ziel: Path, ueberschreiben: bool, genannt: int | None) -> Kopie:
        quelle, tag = self._quelle(angabe), zerlege(angabe).tag
        # Reading joins them in any case; here it matters only for which case a line takes.
        zeichen = self._verbund.kennzeichen(True), *(f'"{feld}"' for feld in ANSCHLUSSFELDER)
        if self._optionen.korrekturen and quelle.enthaelt(*zeichen):
            quelle = self.enter_context(self._verbund.verbinde(quelle, zum_speichern=True))
        return schreibe_kopie(
            quelle, tag, ziel, ueberschreiben, self._optionen, self._parallelitaet, genannt
        )

    def laeufe_der_kopie(self, kopie: Kopie) -> list[Lauf]:
        """Only where there are cases, rounds or rules to report on, which no single line tells."""
        if self._optionen.korrekturen:
            laeufe = self._lade([str(kopie.ziel)], _ALLES, None, self._optionen)
            laeufe = [replace(lauf, ungetroffen=ungetroffene(lauf, None)) for lauf in laeufe]
            kopie.warnungen.extend(warnungen_zur_abdeckung(laeufe))
            return laeufe
        if not (self._optionen.regeln or any(ausgang.mit_ziel for ausgang in kopie.ausgaenge)):
            return []
        return self._lade([str(kopie.ziel)], _ALLES, None, fuer_kopien(self._optionen))


def _verlange_einen(laeufe: list[Lauf], angabe: str) -> Lauf:
    if len(laeufe) > 1:
        namen = ", ".join(lauf.name for lauf in laeufe)
        raise Eingabefehler(f"{angabe}: holds several runs ({namen}); choose one as DATEI:TAG")
    return laeufe[0]
