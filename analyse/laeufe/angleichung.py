"""Puts runs on an equal footing before they are compared.

Recordings are held against the newest `soll`, since a looser expectation is no progress. Re-scored
copies of one recording are compared as stored, since their verdicts are all that differs.
"""

from collections.abc import Iterator, Sequence
from functools import partial

import polars as pl
from msgspec import Struct
from msgspec.structs import replace

from analyse.erwartung.korrektur import Korrekturen, Sollkorrektur, korrigiere
from analyse.erwartung.soll import lies_soll
from analyse.jsonwerte import ohne_surrogate
from analyse.laeufe.durchgang import Betrieb, Durchgang
from analyse.laeufe.lauf import Lauf, zeilen_bei
from analyse.laeufe.spalten import Spaltensammler, Summen
from analyse.laeufe.tabellen import sammle
from analyse.protokoll.quelle import Quelle
from analyse.protokoll.zeile import Zeile
from analyse.schnittstellen.anfrage import lies_anfrage
from analyse.urteil.urteilsoptionen import Urteilsoptionen

SCHRITT = ["fall", "zug"]


class Seite(Struct, frozen=True):
    """A run as it is compared, and its answers as they were before any newer `soll`."""

    lauf: Lauf
    gelesen: pl.DataFrame
    neueres_soll: int = 0  # cases
    unerfuellbar: int = 0  # of those, cases whose newer `soll` names a tool that was not offered


class Laufpaar(Struct, frozen=True):
    alt: Seite
    neu: Seite
    kopien: bool
    optionen: Urteilsoptionen  # as the user gave them


def sind_kopien(a: Zeile, quelle_a: Quelle, b: Zeile, quelle_b: Quelle) -> bool:
    """Whether `bewerte` made the run of one line from the other's, or both from a third."""
    von_a, von_b = (set(zeile.marke.quellen if zeile.marke else ()) for zeile in (a, b))
    if (a.tag, a.kopf.id) != (b.tag, b.kopf.id) or not (von_a or von_b):
        return False
    if a.kopf.id or von_a & von_b:
        return True
    return bool((von_b and quelle_a.hash in von_b) or (von_a and quelle_b.hash in von_a))


def fuer_kopien(optionen: Urteilsoptionen) -> Urteilsoptionen:
    return Urteilsoptionen(werkzeuge=optionen.werkzeuge, wie_gespeichert=True)


def abweichende_schritte(alt: pl.DataFrame, neu: pl.DataFrame, spalte: str) -> pl.DataFrame:
    """The steps of cases at which two tables of answers share no value of this column.

    Each comes with a line of either: `position` and `position_neu`.
    """
    a, b = (
        antworten.select(
            "position",
            schritt=pl.struct(SCHRITT).hash(),
            wert=pl.when(pl.col(spalte).is_not_null()).then(pl.struct(*SCHRITT, spalte).hash()),
        ).drop_nulls()
        for antworten in (alt, neu)
    )
    geteilt = a["wert"].is_in(b["wert"].implode())
    offene = a.filter(~geteilt).join(a.filter(geteilt), on="schritt", how="anti")
    paare = (
        offene.group_by("schritt")
        .agg(pl.col("position").min())
        .join(b.select("schritt", position_neu="position"), on="schritt")
        .group_by("position")
        .agg(pl.col("position_neu").min())
    )
    return alt.select(*SCHRITT, "position").join(paare, on="position").sort("position")


def abweichende_faelle(alt: pl.DataFrame, neu: pl.DataFrame, *spalten: str) -> list[str]:
    faelle = pl.concat([abweichende_schritte(alt, neu, spalte)["fall"] for spalte in spalten])
    return faelle.unique(maintain_order=True).to_list()


def mit_anderer_frage(alt: pl.DataFrame, neu: pl.DataFrame) -> list[str]:
    """A dialogue with more or fewer steps asks something else too."""
    return abweichende_faelle(alt, neu, "frage_summe", "zuege_soll")


def _beurteile_erneut(
    lauf: Lauf, optionen: Urteilsoptionen, betroffen: pl.Series, betrieb: Betrieb
) -> Lauf:
    """Only the answers concerned are read again. They keep their place in the run."""
    orte = lauf.antworten.select("position", "zeile", "runde", "stufe", "doppelt").filter(betroffen)
    stellen = dict(orte.select("position", "zeile").iter_rows())
    durchgang = Durchgang(lauf.quelle, partial(Spaltensammler, optionen, Summen), betrieb, stellen)
    neue = orte.join(sammle(durchgang, Summen), on="position").select(lauf.antworten.columns)
    return replace(
        lauf,
        optionen=optionen,
        antworten=pl.concat([lauf.antworten.filter(~betroffen), neue]).sort("position"),
        uebersprungen=lauf.uebersprungen + durchgang.uebersprungen,
        lesewarnungen=lauf.lesewarnungen + durchgang.warnungen(),
    )


def _mit_optionen(lauf: Lauf, optionen: Urteilsoptionen, betrieb: Betrieb) -> Lauf:
    if lauf.optionen == optionen:
        return lauf
    return _beurteile_erneut(lauf, optionen, lauf.antworten["position"].is_not_null(), betrieb)


def _ist_erfuellbar(korrektur: Sollkorrektur, zeile: Zeile, optionen: Urteilsoptionen) -> bool:
    """A renamed tool is no progress either, so there each run keeps its own `soll`."""
    werkzeuge = lies_anfrage(zeile.anfrage, optionen.werkzeuge).werkzeuge
    if zeile.erwartung.soll is None or werkzeuge is None:
        return True
    return any(
        all(e.name in werkzeuge.funktionen for e in v.aufrufe or () if isinstance(e.name, str))
        for v in lies_soll(korrektur.soll) or ()
    )


def _ueberholte_schritte(antworten: pl.DataFrame, neueste: pl.DataFrame) -> pl.DataFrame:
    """The steps whose newest `soll` is another, each with a line of its own and one that has it."""
    ohne_soll = antworten.select(*SCHRITT, "position", "mit_soll").filter(~pl.col("mit_soll"))
    ergaenzte = ohne_soll.unique(SCHRITT, keep="first").select(*SCHRITT, "position")
    ergaenzte = ergaenzte.join(neueste.select(*SCHRITT, position_neu="position"), on=SCHRITT)
    schritte = pl.concat([abweichende_schritte(antworten, neueste, "soll_summe"), ergaenzte])
    if schritte.is_empty():
        return schritte
    # An expectation belongs to its question.
    schritte = schritte.filter(~pl.col("fall").is_in(mit_anderer_frage(antworten, neueste)))
    return schritte.group_by(SCHRITT).agg(pl.col("position", "position_neu").min())


def _neuere_korrekturen(
    lauf: Lauf, neueste: pl.DataFrame, laeufe: Sequence[Lauf]
) -> Iterator[tuple[Zeile, Sollkorrektur]]:
    """For each step with a newer `soll`, a line of this run and that expectation."""
    orte = neueste.select("herkunft", "stelle", position_neu="position")
    schritte = _ueberholte_schritte(lauf.antworten, neueste).join(orte, on="position_neu")
    for (herkunft,), teil in schritte.sort("position").group_by("herkunft"):
        eigene = zeilen_bei(lauf.quelle, teil["position"])
        for zeile, neue in zip(
            eigene, zeilen_bei(laeufe[herkunft].quelle, teil["stelle"]), strict=True
        ):
            erwartung = korrigiere(neue, lauf.optionen.korrekturen).erwartung
            yield zeile, Sollkorrektur(erwartung.soll, erwartung.reihenfolge, erwartung.zuege or 1)


def _gegen_neueres_soll(
    lauf: Lauf, neueste: pl.DataFrame, laeufe: Sequence[Lauf], betrieb: Betrieb
) -> Seite:
    korrekturen: Korrekturen = {}
    faelle, unerfuellbare = set(), set()
    for zeile, korrektur in _neuere_korrekturen(lauf, neueste, laeufe):
        faelle.add(zeile.fall)
        if _ist_erfuellbar(korrektur, zeile, lauf.optionen):
            korrekturen[zeile.fall, zeile.zug] = korrektur
        else:
            unerfuellbare.add(zeile.fall)
    gelesen = lauf.antworten
    if korrekturen and not lauf.optionen.wie_gespeichert:
        optionen = replace(lauf.optionen, korrekturen=lauf.optionen.korrekturen | korrekturen)
        betroffen = gelesen["fall"].is_in([ohne_surrogate(fall) for fall, _ in korrekturen])
        lauf = _beurteile_erneut(lauf, optionen, betroffen, betrieb)
    return Seite(lauf, gelesen, len(faelle), len(unerfuellbare))


def _zur_selben_frage(neueste: pl.DataFrame, antworten: pl.DataFrame) -> pl.DataFrame:
    """Where later runs word a step differently, the newest with these answers' wording."""
    if neueste["herkunft"].n_unique() < 2:
        return neueste
    eigene = antworten.select(*SCHRITT, eigene="frage_summe").unique()
    gleiche = (pl.col("frage_summe") == pl.col("eigene")).fill_null(True)
    passende = (
        neueste.join(eigene, on=SCHRITT, maintain_order="left").filter(gleiche).drop("eigene")
    )
    return passende.filter(pl.col("herkunft") == pl.col("herkunft").max().over(SCHRITT))


def _mit_neuestem_soll(laeufe: Sequence[Lauf], betrieb: Betrieb) -> list[Seite]:
    """From the last run back, each against one table of the newest expectations so far."""
    seiten, neueste = [Seite(laeufe[-1], laeufe[-1].antworten)], None
    je_frage = [*SCHRITT, "frage_summe"]
    for herkunft in range(len(laeufe) - 1, 0, -1):
        dazu = laeufe[herkunft].antworten.select(
            *SCHRITT,
            "soll_summe",
            "frage_summe",
            "zuege_soll",
            stelle="position",
            herkunft=herkunft,
        )
        dazu, lauf = dazu.drop_nulls("soll_summe"), laeufe[herkunft - 1]
        if neueste is not None:
            dazu = pl.concat(
                [neueste, dazu.join(neueste, on=je_frage, how="anti", nulls_equal=True)]
            )
        # Positions repeat between files, so the rows' numbers stand in for them.
        tabelle = _zur_selben_frage(neueste := dazu, lauf.antworten).with_row_index("position")
        seiten.insert(0, _gegen_neueres_soll(lauf, tabelle, laeufe, betrieb))
    return seiten


def laufpaare(
    laeufe: Sequence[Lauf], optionen: Urteilsoptionen, betrieb: Betrieb
) -> list[Laufpaar]:
    erster, *spaetere = laeufe
    kopien = [sind_kopien(erster.erste, erster.quelle, b.erste, b.quelle) for b in spaetere]

    def wie_gespeichert(lauf: Lauf) -> Seite:
        lauf = _mit_optionen(lauf, fuer_kopien(optionen), betrieb)
        return Seite(lauf, lauf.antworten)

    if aufnahmen := [lauf for lauf, kopie in zip(spaetere, kopien, strict=True) if not kopie]:
        aufnahmen = [_mit_optionen(lauf, optionen, betrieb) for lauf in (erster, *aufnahmen)]
        frisch, *seiten = _mit_neuestem_soll(aufnahmen, betrieb)
    gespeichert = wie_gespeichert(erster) if any(kopien) else frisch
    return [
        Laufpaar(gespeichert, wie_gespeichert(lauf), True, optionen)
        if kopie
        else Laufpaar(frisch, seiten.pop(0), False, optionen)
        for lauf, kopie in zip(spaetere, kopien, strict=True)
    ]
