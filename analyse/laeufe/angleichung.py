"""Puts runs on an equal footing before they are compared.

Recordings are held against the newest `soll`, since a looser expectation is no progress. Re-scored
copies of one recording are compared as stored, since their verdicts are all that differs.
"""

from collections.abc import Iterator, Sequence
from functools import cache, partial

import polars as pl
from msgspec import Struct
from msgspec.structs import replace

from analyse.erwartung.korrektur import (
    Fallkorrektur,
    Korrekturen,
    Sollkorrektur,
    korrektur_fuer,
    korrigiere,
)
from analyse.erwartung.soll import lies_soll
from analyse.erwartung.ziel import rundenziel_aus
from analyse.jsonwerte import ohne_surrogate
from analyse.laeufe.abweichungen import (
    SCHRITT,
    abweichende_schritte,
    mit_anderen_schritten,
    mit_anderer_frage,
)
from analyse.laeufe.durchgang import Durchgang
from analyse.laeufe.lauf import Lauf, zeilen_bei
from analyse.laeufe.spalten import Spaltensammler, Summen
from analyse.laeufe.tabellen import sammle
from analyse.laeufe.verteilung import Betrieb
from analyse.protokoll.quelle import Quelle
from analyse.protokoll.zeile import Zeile
from analyse.schnittstellen.anfrage import lies_anfrage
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


def sind_kopien(a: Zeile, quelle_a: Quelle, b: Zeile, quelle_b: Quelle) -> bool:
    """Whether `bewerte` made the run of one line from the other's, or both from a third."""
    von_a, von_b = (set(zeile.marke.quellen if zeile.marke else ()) for zeile in (a, b))
    if (a.tag, a.kopf.id) != (b.tag, b.kopf.id) or not (von_a or von_b):
        return False
    if a.kopf.id or von_a & von_b:
        return True
    return bool((von_b and quelle_a.hash in von_b) or (von_a and quelle_b.hash in von_a))


def fuer_kopien(optionen: Urteilsoptionen) -> Urteilsoptionen:
    return Urteilsoptionen(
        werkzeuge=optionen.werkzeuge, wie_gespeichert=True, regeln=optionen.regeln
    )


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


def _ist_erfuellbar(korrektur: Fallkorrektur, zeile: Zeile, optionen: Urteilsoptionen) -> bool:
    """A renamed tool is no progress either, so there each run keeps its own `soll`."""
    werkzeuge = lies_anfrage(zeile.anfrage, optionen.werkzeuge).werkzeuge
    erwartung = zeile.erwartung
    eigenes = (
        erwartung.ziel.soll_gesamt if erwartung.ziel and erwartung.soll is None else erwartung.soll
    )
    neueres = korrektur.ziel.soll_gesamt if korrektur.ziel else korrektur.zuege[zeile.zug].soll
    if eigenes is None or neueres is None or werkzeuge is None:
        return True
    return any(
        all(e.name in werkzeuge.funktionen for e in v.aufrufe or () if isinstance(e.name, str))
        for v in lies_soll(neueres) or ()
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
    schritte = schritte.filter(~pl.col("fall").is_in(mit_anderen_schritten(antworten, neueste)))
    return schritte.group_by(SCHRITT).agg(pl.col("position", "position_neu").min())


def _neuere_schritte(
    lauf: Lauf, neueste: pl.DataFrame, laeufe: Sequence[Lauf]
) -> Iterator[tuple[Zeile, Fallkorrektur]]:
    """For each step with a newer `soll`, a line of this run and that expectation."""
    orte = neueste.select("herkunft", "stelle", position_neu="position")
    schritte = _ueberholte_schritte(lauf.antworten, neueste).join(orte, on="position_neu")
    for (herkunft,), teil in schritte.sort("position").group_by("herkunft"):
        eigene = zeilen_bei(lauf.quelle, teil["position"])
        for zeile, neue in zip(
            eigene, zeilen_bei(laeufe[herkunft].quelle, teil["stelle"]), strict=True
        ):
            neu = korrigiere(
                neue, lauf.optionen.korrekturen, lauf.optionen.regeln.maskiere
            ).erwartung
            # No `worte` is a newer expectation too, which None would leave open.
            zug = Sollkorrektur(neu.soll, neu.reihenfolge, neu.zuege or 1, neu.worte or [])
            yield zeile, Fallkorrektur({zeile.zug: zug})


class _Fallziel(Struct, frozen=True):
    """What the latest run that expects anything of a case expects of its whole round."""

    herkunft: int
    ziel: str | None


def _mit_zielen_von(
    laeufe: Sequence[Lauf], herkunft: int, spaetere: dict[str, _Fallziel]
) -> dict[str, _Fallziel]:
    lauf = laeufe[herkunft]
    ziele = dict.fromkeys(lauf.antworten.filter("mit_soll")["fall"])
    ziele |= dict(lauf.gespraeche.select("fall", "ziel").drop_nulls().iter_rows())
    return {fall: _Fallziel(herkunft, ziel) for fall, ziel in ziele.items()} | spaetere


def _neuere_ziele(
    lauf: Lauf, neueste: dict[str, _Fallziel], laeufe: Sequence[Lauf]
) -> Iterator[tuple[Zeile, Fallkorrektur]]:
    """For each case with a newer expectation of the whole, a line of this run and that."""
    if not neueste:
        return
    eigene = set(lauf.gespraeche.select("fall", "ziel").iter_rows())
    anders_gefragt = cache(lambda herkunft: set(mit_anderer_frage(lauf, laeufe[herkunft])))
    erste = lauf.antworten.select("fall", "position").unique(
        "fall", keep="first", maintain_order=True
    )
    for fall, position in erste.iter_rows():
        neu = neueste.get(fall)
        if (
            neu
            and neu.ziel
            and (fall, neu.ziel) not in eigene
            and fall not in anders_gefragt(neu.herkunft)
        ):
            yield lauf.zeile_bei(position), Fallkorrektur(ziel=rundenziel_aus(neu.ziel))


def _gegen_neueres_soll(
    lauf: Lauf, neuere: list[tuple[Zeile, Fallkorrektur]], betrieb: Betrieb
) -> Seite:
    optionen = lauf.optionen
    korrekturen: Korrekturen = {}
    faelle, unerfuellbare = set(), set()
    for zeile, korrektur in neuere:
        faelle.add(zeile.fall)
        if _ist_erfuellbar(korrektur, zeile, optionen):
            bisher = korrekturen.get(zeile.fall) or korrektur_fuer(
                zeile, optionen.korrekturen, optionen.regeln.maskiere
            )
            korrekturen[zeile.fall] = (bisher or Fallkorrektur()).ergaenze(korrektur)
        else:
            unerfuellbare.add(zeile.fall)
    seite = Seite(lauf, lauf.antworten, lauf.gespraeche, len(faelle), len(unerfuellbare))
    if not korrekturen or optionen.wie_gespeichert:
        return seite
    optionen = replace(optionen, korrekturen=optionen.korrekturen | korrekturen)
    betroffen = lauf.antworten["fall"].is_in(list(map(ohne_surrogate, korrekturen)))
    return replace(seite, lauf=_beurteile_erneut(lauf, optionen, betroffen, betrieb))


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
    seiten, neueste = [Seite(laeufe[-1], laeufe[-1].antworten, laeufe[-1].gespraeche)], None
    ziele: dict[str, _Fallziel] = {}
    mit_zielen = any(lauf.gespraeche["ziel"].count() for lauf in laeufe[1:])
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
        ziele = _mit_zielen_von(laeufe, herkunft, ziele) if mit_zielen else {}
        neuere = [*_neuere_schritte(lauf, tabelle, laeufe), *_neuere_ziele(lauf, ziele, laeufe)]
        seiten.insert(0, _gegen_neueres_soll(lauf, neuere, betrieb))
    return seiten


def laufpaare(
    laeufe: Sequence[Lauf], optionen: Urteilsoptionen, betrieb: Betrieb, gegen_vorigen: bool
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
        lauf = _mit_optionen(laeufe[nummer], fuer_kopien(optionen), betrieb)
        return Seite(lauf, lauf.antworten, lauf.gespraeche)

    frisch: dict[int, Seite] = {}
    if nummern := sorted({n for paar in basis.items() if not kopien[paar[0]] for n in paar}):
        aufnahmen = [_mit_optionen(laeufe[nummer], optionen, betrieb) for nummer in nummern]
        frisch = dict(zip(nummern, _mit_neuestem_soll(aufnahmen, betrieb), strict=True))
    return [
        Laufpaar(wie_gespeichert(alt), wie_gespeichert(neu), True, optionen)
        if kopien[neu]
        else Laufpaar(frisch[alt], frisch[neu], False, optionen)
        for neu, alt in basis.items()
    ]
