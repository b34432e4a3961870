"""The one way from file names to runs, for the commands, the API and the recorder."""

from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

import polars as pl
from msgspec.structs import replace

from analyse.begriffe import Verlaeufe
from analyse.erwartung.korrektur import Korrekturen
from analyse.erwartung.regeln import Regeln
from analyse.fehler import Eingabefehler
from analyse.laeufe.angleichung import Laufpaar, fuer_kopien, laufpaare, sind_kopien
from analyse.laeufe.ausgaenge import pruefe_erfolg
from analyse.laeufe.auswahl import Auswahl, Laufangabe, nummeriere, waehle, zerlege
from analyse.laeufe.dateileser import Dateileser, laeufe_in
from analyse.laeufe.fallabdeckung import ungetroffene, warnungen_zur_abdeckung
from analyse.laeufe.fremd.konvertierung import als_protokoll
from analyse.laeufe.lauf import Lauf
from analyse.laeufe.neubewertung import Kopie, Vorlage, schreibe_kopie
from analyse.laeufe.ordner import protokollordner, vorlagen_aus
from analyse.laeufe.prozesse import Parallelitaet
from analyse.laeufe.spalten import Summen, Zusatz
from analyse.laeufe.tabellen import NACH_AUSGANG, ist, zaehle
from analyse.meldung import Meldung, meldung
from analyse.protokoll.dateiname import kuerzestes_ende
from analyse.protokoll.quelle import Quelle
from analyse.urteil.urteilsoptionen import Urteilsoptionen

_ALLES, _STANDARD, _EIN_KERN = Auswahl(), Urteilsoptionen(), Parallelitaet()


def _eigener_pfad(datei: str, dateien: list[str]) -> str:
    """The file's name, or among files of that name, the folders that not all of those lie in."""
    name, pfade = Path(datei).name, map(Path, dateien)
    ordner = [set(pfad.parent.parts) for pfad in pfade if pfad.name == name]
    geteilte, teile = set.intersection(*ordner), Path(datei).parent.parts
    # A name is shown to others, so it must not spell out a path from the root.
    if Path(datei).is_absolute() and geteilte.isdisjoint(teile[1:2]):
        teile = Path(kuerzestes_ende(datei, dateien)).parent.parts
    return "/".join(teil for teil in teile if teil not in {*geteilte, "/"}) or name


def _mit_eindeutigen_namen(laeufe: list[Lauf]) -> list[Lauf]:
    anzahl = Counter(lauf.name for lauf in laeufe)
    dateien = [lauf.quelle.name for lauf in laeufe if anzahl[lauf.name] > 1]
    namen = [
        _eigener_pfad(lauf.quelle.name, dateien) if anzahl[lauf.name] > 1 else lauf.name
        for lauf in laeufe
    ]
    return [replace(lauf, name=name) for lauf, name in zip(laeufe, nummeriere(namen), strict=True)]


def _mit_abdeckung(laeufe: list[Lauf], auswahl: Auswahl) -> list[Lauf]:
    laeufe = [replace(lauf, ungetroffen=ungetroffene(lauf, auswahl.stufen)) for lauf in laeufe]
    laeufe[0].lesewarnungen.extend(warnungen_zur_abdeckung(laeufe))
    return laeufe


class Lader(ExitStack):
    """Holds the files' temporary copies until its `with` block ends."""

    def __init__(
        self,
        optionen: Urteilsoptionen = _STANDARD,
        parallelitaet: Parallelitaet = _EIN_KERN,
        ganze: Verlaeufe = Verlaeufe.KEINE,
    ) -> None:
        super().__init__()
        self._optionen, self._parallelitaet, self._alle_chats = optionen, parallelitaet, False
        self._ganze = ganze
        self._quellen: dict[str, Quelle] = {}

    def nimm_faelle(self, korrekturen: Korrekturen, alle_chats: bool = False) -> None:
        """For what is loaded from now on. `alle_chats` makes one round of each chat."""
        self._optionen, self._alle_chats = self._optionen.mit_faellen(korrekturen), alle_chats

    def nimm_regeln(self, regeln: Regeln) -> None:
        """For what is loaded from now on."""
        self._optionen = replace(self._optionen, regeln=regeln)

    def _quelle(self, angabe: str) -> Quelle:
        if (datei := zerlege(angabe).datei) not in self._quellen:
            kopie = als_protokoll(datei, self._parallelitaet, self._ganze)
            self._quellen[datei] = self.enter_context(kopie)
        return self._quellen[datei]

    def _laeufe_je_datei(
        self, angaben: Sequence[str], auswahl: Auswahl, zusatz: Zusatz, optionen: Urteilsoptionen
    ) -> dict[str, list[Lauf]]:
        leser = Dateileser(optionen, zusatz, self._parallelitaet, self._alle_chats)
        with self._parallelitaet.mit_denselben_prozessen():
            # All files are opened first, so that a typo in the last does not wait for the first.
            quellen = {quelle.name: quelle for quelle in map(self._quelle, angaben)}.values()
            pruefe_erfolg(optionen, quellen)
            tabellen = leser.tabellen(quellen)
        return {t.quelle.name: list(laeufe_in(t, optionen, auswahl)) for t in tabellen}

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
        ohne_erfolg = ohne(NACH_AUSGANG) if self._optionen.mit_eigenem_erfolg else []
        return [
            *(meldung("erfolg_ohne_treffer", name=name) for name in ohne_erfolg),
            *(meldung("stufe_ohne_treffer", stufe=stufe) for stufe in leere),
            *(meldung("faelle_ohne_treffer", name=name) for name in ohne_fall),
            *(meldung("befund_ohne_treffer", befund=befund) for befund in fehlende),
        ]

    def _lade(
        self,
        angaben: Sequence[str],
        auswahl: Auswahl,
        zusatz: Zusatz,
        optionen: Urteilsoptionen,
        je_einer: bool = False,
    ) -> list[Lauf]:
        dateien, laeufe = self._laeufe_je_datei(angaben, auswahl, zusatz, optionen), []
        for angabe in angaben:
            name, tag = self._quelle(angabe).name, zerlege(angabe).tag
            alle = (
                waehle([(a.namen, a) for a in dateien[name]], tag, name) if tag else dateien[name]
            )
            laeufe += [_verlange_einen(alle, angabe)] if je_einer else alle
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
        erste, *weitere = {quelle.name: quelle for quelle in map(self._quelle, angaben)}.values()
        with suppress(Eingabefehler):
            a, *zeilen = (zeile for q in (erste, *weitere) for zeile in q.zeilen([0]))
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
        if len(laeufe := self._lade(angaben, auswahl, Summen, optionen, je_einer)) < 2:
            raise Eingabefehler(
                f"{laeufe[0].quelle.name}: holds one run, and a comparison needs two"
            )
        return laufpaare(
            _mit_abdeckung(laeufe, auswahl), self._optionen, self._parallelitaet, gegen_vorigen
        )

    def _vorlagen_im_ordner(self, angabe: Laufangabe, protokolle: list[Quelle]) -> list[Vorlage]:
        """Its runs are those that its files have when they are named one by one."""
        self._quellen |= {quelle.name: quelle for quelle in protokolle}
        laeufe = self._lade([quelle.name for quelle in protokolle], _ALLES, None, self._optionen)
        if angabe.tag:
            benannte = [(replace(lauf.namen, in_datei=lauf.name), lauf) for lauf in laeufe]
            laeufe = waehle(benannte, angabe.tag, angabe.datei)
        vorlagen = vorlagen_aus(angabe.datei, laeufe)
        return [
            replace(
                v, quelle=self._verbunden(self._quelle(v.quelle.name)), gewaehlt=bool(angabe.tag)
            )
            for v in vorlagen
        ]

    def _vorlage(self, angabe: str) -> Vorlage:
        """A tag takes a pass of its own, since `TAG#2` depends on all that the file has."""
        pruefe_erfolg(self._optionen, [quelle := self._quelle(angabe)])
        laeufe = self._lade([angabe], _ALLES, None, _STANDARD) if zerlege(angabe).tag else []
        tags = {lauf.namen.kennung: lauf.namen.kennung.tag for lauf in laeufe}
        return Vorlage(self._verbunden(quelle), tags, gewaehlt=bool(tags))

    def _verbunden(self, quelle: Quelle) -> Quelle:
        return Dateileser(self._optionen, None, self._parallelitaet).verbunden(quelle)

    def kopiere(self, angabe: str, ziel: Path, ueberschreiben: bool, genannt: int | None) -> Kopie:
        teile = zerlege(angabe)
        if ordner := protokollordner(teile.datei, self):
            vorlagen = self._vorlagen_im_ordner(teile, ordner.protokolle)
        else:
            vorlagen = [self._vorlage(angabe)]
        kopie = schreibe_kopie(
            vorlagen, ziel, ueberschreiben, self._optionen, self._parallelitaet, genannt
        )
        kopie.warnungen.extend(ordner.warnungen if ordner else ())
        return kopie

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
