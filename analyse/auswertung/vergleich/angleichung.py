"""Puts runs on an equal footing before they are compared."""

from collections.abc import Sequence

import polars as pl
from msgspec.structs import replace

from analyse.protokoll.zeile import lies_zeile
from analyse.tabelle.lauf import Lauf, mit_anderen_regeln
from analyse.urteil.regeln import Regeln, Vorgabe

SCHRITT = ["fall", "zug"]


def _quellen(lauf: Lauf) -> set[str]:
    quellen = lauf.marke.get("quellen")
    return set(map(str, quellen)) if isinstance(quellen, list) else set()


def sind_kopien(a: Lauf, b: Lauf) -> bool:
    """Whether `bewerte` made one from the other, or both from a third."""
    von_a, von_b = _quellen(a), _quellen(b)
    if a.schluessel != b.schluessel or not (von_a or von_b):
        return False
    if a.schluessel[1] or von_a & von_b:
        return True
    return bool((von_b and a.quelle.hash() in von_b) or (von_a and b.quelle.hash() in von_a))


def wie_gespeichert(lauf: Lauf) -> Lauf:
    regeln = lauf.lesart.regeln
    return mit_anderen_regeln(lauf, Regeln(werkzeuge=regeln.werkzeuge, wie_gespeichert=True))


def abweichende_schritte(alt: Lauf, neu: Lauf, spalte: str) -> pl.DataFrame:
    """The steps of cases at which the runs share no value of this checksum column."""
    a, b = (
        lauf.zeilen.lazy()
        .select(
            "fall",
            "position",
            "zug",
            spalte,
            schritt=pl.struct(SCHRITT).hash(),
            wert=pl.struct(*SCHRITT, spalte).hash(),
        )
        .drop_nulls(spalte)
        for lauf in (alt, neu)
    )
    gemeinsame = a.select("schritt", "wert").join(b.select("wert"), on="wert", how="semi")
    nur_neue = b.join(gemeinsame.select("schritt"), on="schritt", how="anti", maintain_order="left")
    in_beiden = nur_neue.join(a.select("schritt"), on="schritt", how="semi", maintain_order="left")
    erste = in_beiden.unique("schritt", keep="first", maintain_order=True)
    return erste.select(*SCHRITT, "position").collect(engine="in-memory")


def _ohne_soll(alt: Lauf, neu: Lauf) -> pl.DataFrame:
    offene = alt.zeilen.filter(~pl.col("mit_soll")).select(SCHRITT)
    mit_soll = neu.zeilen.select(*SCHRITT, "position", "mit_soll")
    treffer = mit_soll.join(offene, on=SCHRITT, how="semi", maintain_order="left").filter(
        "mit_soll"
    )
    return treffer.unique(SCHRITT, keep="first", maintain_order=True).drop("mit_soll")


def _neuere_vorgaben(alt: Lauf, neu: Lauf) -> dict[tuple[str, int], Vorgabe]:
    schritte = pl.concat([abweichende_schritte(alt, neu, "soll_summe"), _ohne_soll(alt, neu)])
    if schritte.height:
        # An expectation belongs to its question.
        schritte = schritte.join(
            abweichende_schritte(alt, neu, "frage_summe"), on="fall", how="anti"
        )
    vorgaben = {}
    for fall, zug, position in schritte.iter_rows():
        zeile = lies_zeile(neu.quelle.zeile_bei(position))
        vorgaben[fall, zug] = Vorgabe(zeile.soll, zeile.reihenfolge)
    return vorgaben


def gegen_neuestes_soll(laeufe: Sequence[Lauf]) -> list[tuple[Lauf, list[str]]]:
    """Each run judged against the latest expectation, with the cases where that was another."""
    angeglichen = []
    for nummer, lauf in enumerate(laeufe):
        vorgaben: dict[tuple[str, int], Vorgabe] = {}
        entschieden: set[tuple[str, int]] = set()
        for spaeter in reversed(laeufe[nummer + 1 :]):
            vorgaben |= {
                s: v for s, v in _neuere_vorgaben(lauf, spaeter).items() if s not in entschieden
            }
            if spaeter is not laeufe[nummer + 1]:
                entschieden.update(spaeter.zeilen.filter("mit_soll").select(SCHRITT).iter_rows())
        regeln = lauf.lesart.regeln
        if vorgaben and not regeln.wie_gespeichert:
            korrigiert = {s: v for s, v in regeln.vorgaben.items() if v.soll is not None}
            alle = regeln.vorgaben | vorgaben | korrigiert
            lauf = mit_anderen_regeln(lauf, replace(regeln, vorgaben=alle))
        angeglichen.append((lauf, sorted({fall for fall, _ in vorgaben})))
    return angeglichen
