"""Puts runs on an equal footing before they are compared.

Of two recordings, both are held against the newer one's `soll`, since a looser expectation is no
progress. Re-scored copies of one are compared as stored, since their verdicts are all that differs.
"""

from collections.abc import Sequence
from functools import cache, partial

import polars as pl
from msgspec import Struct
from msgspec.structs import replace

from analyse.erwartung.korrektur import Fallkorrektur, Korrekturen
from analyse.erwartung.soll import lies_soll
from analyse.jsonwerte import ohne_surrogate
from analyse.laeufe.durchgang import Durchgang
from analyse.laeufe.lauf import Lauf
from analyse.laeufe.neueres_soll import neuere_erwartungen
from analyse.laeufe.prozesse import Parallelitaet
from analyse.laeufe.spalten import Spaltensammler, Summen
from analyse.laeufe.tabellen import sammle
from analyse.protokoll.quelle import Quelle
from analyse.protokoll.zeile import Zeile
from analyse.schnittstellen.lesen.anfrage import lies_anfrage
from analyse.urteil.urteilsoptionen import Urteilsoptionen


class Seite(Struct, frozen=True):
    """A run as it is compared, and its tables as they were before any newer `soll`."""

    lauf: Lauf
    gelesen: pl.DataFrame
    gespraeche: pl.DataFrame
    neueres_soll: int = 0  # cases
    unerfuellbar: int = 0  # of those, cases whose newer `soll` names a tool that was not offered


class Laufpaar(Struct, frozen=True):
    alt: Seite
    neu: Seite
    kopien: bool
    optionen: Urteilsoptionen  # as the user gave them
    # Both runs against the newest `soll`, as a table of all runs needs them.
    gezeigte: tuple[Lauf, Lauf]
    parallelitaet: Parallelitaet

    def faelle_damals(self, faelle: pl.Series) -> pl.DataFrame:
        """These cases of the old run, judged by what its own lines expect."""
        lauf = self.alt.lauf
        if faelle.is_empty():
            return lauf.faelle.clear()
        betroffen = lauf.antworten["fall"].is_in(faelle.implode())
        lauf = replace(lauf, antworten=lauf.antworten.filter(betroffen))
        return _mit_optionen(
            lauf, replace(lauf.optionen, korrekturen={}), self.parallelitaet
        ).faelle


def _unveraendert(lauf: Lauf) -> Seite:
    return Seite(lauf, lauf.antworten, lauf.gespraeche)


def sind_kopien(a: Zeile, quelle_a: Quelle, b: Zeile, quelle_b: Quelle) -> bool:
    """Whether `bewerte` made the run of one line from the other's, or both from a third."""
    von_a, von_b = (set(zeile.marke.quellen if zeile.marke else ()) for zeile in (a, b))
    if (a.erster_tag, a.kopf.id) != (b.erster_tag, b.kopf.id) or not (von_a or von_b):
        return False
    if a.kopf.id or von_a & von_b:
        return True
    return bool((von_b and quelle_a.hash in von_b) or (von_a and quelle_b.hash in von_a))


def fuer_kopien(optionen: Urteilsoptionen) -> Urteilsoptionen:
    return Urteilsoptionen(
        werkzeuge=optionen.werkzeuge,
        wie_gespeichert=True,
        regeln=optionen.regeln,
        preise=optionen.preise,
        erfolg=optionen.erfolg,
    )


def _beurteile_erneut(
    lauf: Lauf, optionen: Urteilsoptionen, betroffen: pl.Series, parallelitaet: Parallelitaet
) -> Lauf:
    """Only the answers concerned are read again. They keep their place in the run."""
    orte = lauf.antworten.select("position", "zeile", "runde", "stufe", "doppelt").filter(betroffen)
    stellen = dict(orte.select("position", "zeile").iter_rows())
    durchgang = Durchgang(
        lauf.quelle, partial(Spaltensammler, optionen, Summen), parallelitaet, stellen
    )
    neue = orte.join(sammle(durchgang, Summen), on="position").select(lauf.antworten.columns)
    return replace(
        lauf,
        optionen=optionen,
        antworten=pl.concat([lauf.antworten.filter(~betroffen), neue]).sort("position"),
        uebersprungen=lauf.uebersprungen + durchgang.uebersprungen,
        lesewarnungen=lauf.lesewarnungen + durchgang.warnungen(),
    )


def _mit_optionen(lauf: Lauf, optionen: Urteilsoptionen, parallelitaet: Parallelitaet) -> Lauf:
    if lauf.optionen == optionen:
        return lauf
    return _beurteile_erneut(
        lauf, optionen, lauf.antworten["position"].is_not_null(), parallelitaet
    )


def _ist_erfuellbar(korrektur: Fallkorrektur, zeile: Zeile, optionen: Urteilsoptionen) -> bool:
    """A renamed tool is no progress either, so there each run keeps its own `soll`."""
    werkzeuge = lies_anfrage(zeile.anfrage, optionen.werkzeuge).werkzeuge
    eigenes = zeile.erwartung.aufrufe
    neueres = korrektur.ziel.soll_gesamt if korrektur.ziel else korrektur.zuege[zeile.zug].soll
    if eigenes is None or neueres is None or werkzeuge is None:
        return True
    return any(
        all(e.name in werkzeuge.funktionen for e in v.aufrufe or () if isinstance(e.name, str))
        for v in lies_soll(neueres) or ()
    )


def _gegen_neueres_soll(lauf: Lauf, neuerer: Lauf, parallelitaet: Parallelitaet) -> Seite:
    optionen = lauf.optionen
    korrekturen: Korrekturen = {}
    faelle, unerfuellbare = set(), set()
    for erwartung in neuere_erwartungen(lauf, neuerer):
        zeile, korrektur = erwartung.zeile, erwartung.korrektur
        faelle.add(zeile.fall)
        if _ist_erfuellbar(korrektur, zeile, optionen):
            bisher = korrekturen.get(zeile.fall) or optionen.korrekturen.get(zeile.fall)
            korrekturen[zeile.fall] = (bisher or Fallkorrektur()).ergaenze(korrektur)
        else:
            unerfuellbare.add(zeile.fall)
    seite = Seite(lauf, lauf.antworten, lauf.gespraeche, len(faelle), len(unerfuellbare))
    if not korrekturen or optionen.wie_gespeichert:
        return seite
    optionen = replace(optionen, korrekturen=optionen.korrekturen | korrekturen)
    betroffen = lauf.antworten["fall"].is_in(list(map(ohne_surrogate, korrekturen)))
    return replace(seite, lauf=_beurteile_erneut(lauf, optionen, betroffen, parallelitaet))


def laufpaare(
    laeufe: Sequence[Lauf],
    optionen: Urteilsoptionen,
    parallelitaet: Parallelitaet,
    gegen_vorigen: bool,
) -> list[Laufpaar]:
    """Each later run with the first, or with the one before it."""
    basis = {neu: neu - 1 if gegen_vorigen else 0 for neu in range(1, len(laeufe))}
    kopien = {
        neu: sind_kopien(
            laeufe[alt].erste, laeufe[alt].quelle, laeufe[neu].erste, laeufe[neu].quelle
        )
        for neu, alt in basis.items()
    }

    @cache
    def wie_gespeichert(nummer: int) -> Seite:
        return _unveraendert(_mit_optionen(laeufe[nummer], fuer_kopien(optionen), parallelitaet))

    @cache
    def frisch(nummer: int) -> Lauf:
        return _mit_optionen(laeufe[nummer], optionen, parallelitaet)

    @cache
    def angeglichen(nummer: int, an: int) -> Seite:
        return _gegen_neueres_soll(frisch(nummer), frisch(an), parallelitaet)

    aufnahmen = sorted({n for paar in basis.items() if not kopien[paar[0]] for n in paar})

    @cache
    def gezeigt(nummer: int) -> Lauf:
        if not (spaetere := [n for n in aufnahmen if n > nummer]):
            return frisch(nummer)
        # The next run may have cases that the last one lacks.
        lauf, letzter = angeglichen(nummer, spaetere[0]).lauf, frisch(spaetere[-1])
        return _gegen_neueres_soll(lauf, letzter, parallelitaet).lauf if spaetere[1:] else lauf

    def paar(alt: int, neu: int) -> Laufpaar:
        if kopien[neu]:
            a, b = wie_gespeichert(alt), wie_gespeichert(neu)
            return Laufpaar(a, b, True, optionen, (a.lauf, b.lauf), parallelitaet)
        a, b = angeglichen(alt, neu), _unveraendert(frisch(neu))
        return Laufpaar(a, b, False, optionen, (gezeigt(alt), gezeigt(neu)), parallelitaet)

    return [paar(alt, neu) for neu, alt in basis.items()]
