"""From files to their runs: join first, then judge.

One pass judges the lines that are in place, and only looks at the others. If there are any, the
joiner places them, and a second pass judges the file.
"""

import gc
from collections.abc import Iterable, Iterator
from functools import partial

import polars as pl
from msgspec import Struct
from msgspec.structs import replace

from analyse.laeufe.auswahl import Auswahl, Laufkennung, benenne
from analyse.laeufe.durchgang import Durchgang
from analyse.laeufe.lauf import Lauf
from analyse.laeufe.prozesse import Parallelitaet
from analyse.laeufe.runden import RUNDE, SCHLUESSEL, bereinige
from analyse.laeufe.spalten import Buendel, Gliedsammler, Spaltensammler, Zusatz
from analyse.laeufe.tabellen import VERBRAUCH, sammle
from analyse.meldung import meldung
from analyse.protokoll.quelle import Quelle
from analyse.protokoll.zeile import Platz, Zeile
from analyse.runden.aufnahmen import nach_laeufen
from analyse.runden.benennung import Benennung
from analyse.runden.glied import Glied
from analyse.runden.index import plaetze_im_lauf
from analyse.urteil.urteilsoptionen import Urteilsoptionen

_VIELE_GLIEDER = 5000


class Dateitabelle(Struct):
    """`teile` is a list so that its user can take the rows out, and hold the only reference."""

    quelle: Quelle
    teile: list[pl.DataFrame]
    durchgang: Durchgang[Buendel]
    glieder: list[Glied]


class Dateileser(Struct, frozen=True):
    optionen: Urteilsoptionen
    zusatz: Zusatz
    parallelitaet: Parallelitaet
    alle_chats: bool = False

    def _lies(self, quelle: Quelle, verbunden: bool) -> Dateitabelle:
        sammler = partial(Spaltensammler, self.optionen, self.zusatz, verbunden)
        tabelle = Dateitabelle(quelle, [], Durchgang(quelle, sammler, self.parallelitaet), [])

        def mit_gliedern() -> Iterator[tuple[int, Buendel]]:
            for davor, buendel in tabelle.durchgang:
                tabelle.glieder += buendel.glieder
                yield davor, buendel

        tabelle.teile.append(sammle(mit_gliedern(), self.zusatz))
        return tabelle

    def _mit_plaetzen(self, quelle: Quelle, glieder: list[Glied], benennung: Benennung) -> Quelle:
        plaetze: dict[int, Platz] = {}
        # A score is that of a whole chat.
        alle_chats = self.alle_chats or self.optionen.mit_eigenem_erfolg
        for lauf in nach_laeufen(glieder):
            plaetze |= plaetze_im_lauf(lauf, benennung, alle_chats)
        glieder.clear()
        geteilte, benennung.geteilte = benennung.geteilte, []
        vorbehalte = [meldung("geteilte_frage", geteilte, datei=quelle.name)] if geteilte else []
        return replace(quelle, plaetze=plaetze, vorbehalte=(*quelle.vorbehalte, *vorbehalte))

    def _verbinde(self, alle: list[Dateitabelle]) -> list[Quelle | None]:
        """Files that are read together get the same ids for the same cases."""
        korrekturen, genannte = self.optionen.korrekturen, set[str]()
        for tabelle in alle if korrekturen else ():
            genannte.update(
                tabelle.teile[0]["fall"].unique(), (g.platz.fall for g in tabelle.glieder)
            )
        benennung = Benennung(korrekturen, self.optionen.regeln.maskiere, genannte)
        return [
            self._mit_plaetzen(t.quelle, t.glieder, benennung) if t.glieder else None for t in alle
        ]

    def tabellen(self, quellen: Iterable[Quelle]) -> list[Dateitabelle]:
        o = self.optionen
        # Only these could give a round that is in its place another case.
        benennt = self.alle_chats or o.korrekturen or o.regeln.maskiere or o.mit_eigenem_erfolg
        alle = [self._lies(quelle, verbunden=quelle.fest and not benennt) for quelle in quellen]
        if not (glieder := sum(len(tabelle.glieder) for tabelle in alle)):
            return alle
        verbundene = self._verbinde(alle)
        # Steps and strands refer to each other, and the tables are about to need their room.
        if glieder > _VIELE_GLIEDER:
            gc.collect()
        paare = zip(alle, verbundene, strict=True)
        return [self._lies(quelle, verbunden=True) if quelle else t for t, quelle in paare]

    def verbunden(self, quelle: Quelle) -> Quelle:
        """Without judging, for a copy. A mask finds a line's case, but changes no stored id."""
        durchgang = Durchgang(quelle, partial(Gliedsammler, self.optionen), self.parallelitaet)
        glieder = [glied for _, teil in durchgang for glied in teil]
        masken = self.optionen.regeln.maskiere
        return self._mit_plaetzen(
            quelle, glieder, Benennung(self.optionen.korrekturen, masken, zum_speichern=True)
        )


def _unlesbare(erste: Zeile, anfaenge: list[Zeile], in_datei: int) -> int:
    """Any of a file's may be a run's, unless the copy of a folder has it from another protocol."""
    if not (eigener := erste.ursprung):
        return in_datei
    je_datei = {z.ursprung.datei: z.ursprung.unlesbar for z in anfaenge if z.ursprung}
    spaetere = in_datei - sum(je_datei.values())
    return min(in_datei, max(eigener.unlesbar, 0) + max(spaetere, 0))


def laeufe_in(tabelle: Dateitabelle, optionen: Urteilsoptionen, auswahl: Auswahl) -> Iterator[Lauf]:
    quelle, teile = tabelle.quelle, tabelle.teile
    if quelle.herkunft:
        nummern = pl.Series("zeile", quelle.herkunft, pl.UInt32).gather(teile[0]["zeile"] - 1)
        teile[0] = teile[0].with_columns(nummern)
    kennungen = teile[0].lazy().select("tag", "lauf").unique(maintain_order=True).collect().rows()
    alle = benenne(quelle.name, [Laufkennung(*kennung) for kennung in kennungen])
    if len(alle) > 1:
        teile[:] = teile[0].partition_by("tag", "lauf", maintain_order=True)
    anfaenge = list(quelle.zeilen(teil["position"][0] for teil in teile))
    for namen, antworten, erste in zip(alle, teile, anfaenge, strict=True):
        verloren = antworten["verloren"].any()
        unerreichte = 0
        if auswahl.stufen:
            unerreichte = max(erste.kopf.geplant - antworten.n_unique(RUNDE), 0)
            antworten = antworten.filter(pl.col("stufe").cast(pl.String).is_in(auswahl.stufen))
        if (nebenanfragen := antworten.filter("nebenanfrage")).height:
            antworten = antworten.filter(~pl.col("nebenanfrage"))
        alle_zeilen = antworten.select(*SCHLUESSEL, "position", "befund", "modell", *VERBRAUCH)
        antworten = bereinige(antworten)
        ersetzte = alle_zeilen.clear()
        if antworten.height < alle_zeilen.height:
            ersetzte = alle_zeilen.filter(
                ~pl.col("position").is_in(antworten["position"].implode())
            )
        yield Lauf(
            name=namen.in_datei,
            namen=namen,
            angabe=f"{quelle.name}:{namen.in_datei}" if len(alle) > 1 else quelle.name,
            quelle=quelle,
            optionen=optionen,
            erste=erste,
            antworten=antworten,
            nebenanfragen=nebenanfragen,
            ersetzte=ersetzte,
            ganz=not auswahl.stufen,
            unerreichte=unerreichte,
            uebersprungen=_unlesbare(erste, anfaenge, tabelle.durchgang.uebersprungen),
            lesewarnungen=tabelle.durchgang.warnungen(),
            verloren=verloren,
        )
