"""Puts runs on an equal footing before they are compared."""

from collections.abc import Sequence

import polars as pl
from msgspec import Struct
from msgspec.structs import replace

from analyse.erwartung.soll import lies_soll
from analyse.protokoll.zeile import lies_zeile
from analyse.tabelle.lauf import Lauf, mit_anderen_regeln
from analyse.urteil.regeln import Regeln, Vorgabe

SCHRITT = ["fall", "zug"]
Schritt = tuple[str, int]


class Seite(Struct, frozen=True):
    """A run as it is compared and as it was read.

    `anderes_soll` are its cases with a newer expectation. Those in `eigenes_soll` keep their own,
    since the newer one names a tool that this run did not offer.
    """

    lauf: Lauf
    gelesen: Lauf
    anderes_soll: Sequence[str] = ()
    eigenes_soll: Sequence[str] = ()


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


def wie_gespeichert(lauf: Lauf) -> Seite:
    regeln = Regeln(werkzeuge=lauf.lesart.regeln.werkzeuge, wie_gespeichert=True)
    gespeichert = mit_anderen_regeln(lauf, regeln)
    return Seite(gespeichert, gespeichert)


def abweichende_schritte(alt: Lauf, neu: Lauf, spalte: str) -> pl.DataFrame:
    """The steps of cases at which the runs share no value of this checksum column.

    Each comes with a line of either run: `position` and `position_neu`.
    """
    a, b = (
        lauf.zeilen.select(
            "position",
            schritt=pl.struct(SCHRITT).hash(),
            wert=pl.when(pl.col(spalte).is_not_null()).then(pl.struct(*SCHRITT, spalte).hash()),
        ).drop_nulls()
        for lauf in (alt, neu)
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
    return alt.zeilen.select(*SCHRITT, "position").join(paare, on="position").sort("position")


def abweichende_faelle(alt: Lauf, neu: Lauf, *spalten: str) -> list[str]:
    faelle = pl.concat([abweichende_schritte(alt, neu, spalte)["fall"] for spalte in spalten])
    return faelle.unique(maintain_order=True).to_list()


def mit_anderer_frage(alt: Lauf, neu: Lauf) -> list[str]:
    """A dialogue with more or fewer steps asks something else too."""
    return abweichende_faelle(alt, neu, "frage_summe", "zuege_soll")


def _nur_neu_mit_soll(alt: Lauf, neu: Lauf) -> pl.DataFrame:
    offene = alt.zeilen.select(*SCHRITT, "position", "mit_soll").filter(~pl.col("mit_soll"))
    neue = neu.zeilen.select(
        *SCHRITT, position_neu=pl.when("mit_soll").then("position")
    ).drop_nulls()
    paare = offene.unique(SCHRITT, keep="first").join(neue, on=SCHRITT)
    return paare.group_by(SCHRITT).agg(pl.col("position", "position_neu").min())


def _ist_erfuellbar(vorgabe: Vorgabe, lauf: Lauf, position: int) -> bool:
    bewertung, soll = lauf.bewertung_bei(position), lies_soll(vorgabe.soll)
    if not (soll and (werkzeuge := bewertung.umstaende.werkzeuge)) or bewertung.zeile.soll is None:
        return True
    return any(
        all(
            e.name in werkzeuge.funktionen
            for e in variante.aufrufe or ()
            if isinstance(e.name, str)
        )
        for variante in soll
    )


def _neuere_vorgaben(alt: Lauf, neu: Lauf) -> dict[Schritt, Vorgabe | None]:
    """None stands for a newer expectation that the old run could not have met."""
    schritte = pl.concat(
        [abweichende_schritte(alt, neu, "soll_summe"), _nur_neu_mit_soll(alt, neu)]
    )
    if schritte.height:
        # An expectation belongs to its question.
        schritte = schritte.filter(~pl.col("fall").is_in(mit_anderer_frage(alt, neu)))
    vorgaben = {}
    for fall, zug, position, position_neu in schritte.iter_rows():
        zeile = lies_zeile(neu.quelle.zeile_bei(position_neu))
        vorgabe = Vorgabe(zeile.soll, zeile.reihenfolge, zuege=zeile.zuege_soll or 1)
        vorgaben[fall, zug] = vorgabe if _ist_erfuellbar(vorgabe, alt, position) else None
    return vorgaben


def gegen_neuestes_soll(lauf: Lauf, spaetere: Sequence[Lauf]) -> Seite:
    neuere: dict[Schritt, Vorgabe | None] = {}
    for spaeter in spaetere:
        if neuere:
            ueberholte = set(spaeter.zeilen.filter("mit_soll").select(SCHRITT).iter_rows())
            neuere = {schritt: v for schritt, v in neuere.items() if schritt not in ueberholte}
        neuere |= _neuere_vorgaben(lauf, spaeter)
    vorgaben = {schritt: vorgabe for schritt, vorgabe in neuere.items() if vorgabe}
    regeln, angeglichen = lauf.lesart.regeln, lauf
    if vorgaben and not regeln.wie_gespeichert:
        angeglichen = mit_anderen_regeln(lauf, replace(regeln, vorgaben=regeln.vorgaben | vorgaben))
    eigene = sorted({fall for (fall, _), vorgabe in neuere.items() if not vorgabe})
    return Seite(angeglichen, lauf, sorted({fall for fall, _ in neuere}), eigene)
