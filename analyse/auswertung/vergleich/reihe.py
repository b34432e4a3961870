"""Three or more runs as a series, all on the cases that every one of them shares."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise

import polars as pl
from msgspec import Struct

from analyse.auswertung import statistik
from analyse.auswertung.vergleich.ergebnis import Reihe, Reihenglied, Verlernt
from analyse.auswertung.vergleich.fallpaare import differenzen, stelle_nebeneinander
from analyse.auswertung.vergleich.wie_zuvor import gemacht_aus
from analyse.laeufe.andere_fragen import mit_anderer_frage
from analyse.laeufe.angleichung import sind_kopien
from analyse.laeufe.lauf import Lauf
from analyse.laeufe.tabellen import UNFERTIG, zaehle

MIN_LAEUFE = 3


class Glied(Struct, frozen=True):
    """A run, and its counts for the shared cases, which are in one order for all runs."""

    lauf: Lauf
    faelle: pl.DataFrame

    @property
    def quote(self) -> float:
        anteile = self.faelle.group_by("runden").agg(pl.sum("gelungen")).rows()
        return float(sum(Fraction(gut, alle) for alle, gut in anteile) / self.faelle.height)


def _runden(lauf: Lauf, streng: bool) -> pl.Expr:
    unfertige = dict(lauf.runden.filter(UNFERTIG & streng)["fall"].value_counts().rows())
    return pl.col("runden") + pl.col("fall").replace_strict(unfertige, default=0)


def glieder_von(laeufe: Sequence[Lauf], streng: bool = False) -> list[Glied]:
    """`streng` takes an unfinished round for a failed one."""
    tabellen = [
        lauf.faelle.select("fall", "stufe", "gelungen", _runden(lauf, streng))
        .filter(pl.col("runden") > 0)
        .with_columns(wie_zuvor=pl.col("fall").is_in(gemacht_aus(lauf, laeufe[-1]).implode()))
        for lauf in laeufe
    ]
    umformuliert = [fall for paar in pairwise(laeufe) for fall in mit_anderer_frage(*paar)]
    geteilte = tabellen[0].select("fall").filter(~pl.col("fall").is_in(umformuliert))
    for tabelle in tabellen[1:]:
        geteilte = geteilte.join(tabelle, on="fall", how="semi", maintain_order="left")
    return [
        Glied(lauf, geteilte.join(tabelle, on="fall", maintain_order="left"))
        for lauf, tabelle in zip(laeufe, tabellen, strict=True)
    ]


def _sind_kopien(a: Glied, b: Glied) -> bool:
    return sind_kopien(a.lauf.erste, a.lauf.quelle, b.lauf.erste, b.lauf.quelle)


def _p_wert(a: Glied, b: Glied) -> float | None:
    """None for copies of one recording, and where all cases were made from one of the two."""
    paare = stelle_nebeneinander(a.faelle, b.faelle)
    paare = paare.filter(~pl.col("wie_zuvor"), ~pl.col("wie_zuvor_neu"))
    if _sind_kopien(a, b) or paare.is_empty():
        return None
    return statistik.vorzeichentest(differenzen(paare))[0]


def _gegen_den_besten(glieder: list[Glied], bester: Glied) -> dict[str, float]:
    """The best was picked after the fact, so the correction is for all pairs of runs."""
    p_werte = {g.lauf.name: _p_wert(g, bester) for g in glieder if g is not bester}
    paare = len(glieder) * (len(glieder) - 1) // 2
    return statistik.holm({name: p for name, p in p_werte.items() if p is not None}, paare)


def _verlernte(glieder: list[Glied]) -> list[Verlernt]:
    """A run can do a case if most of its rounds succeed."""
    kann = [2 * glied.faelle["gelungen"] > glied.faelle["runden"] for glied in glieder]
    gelernt = pl.any_horizontal(~davor & danach for davor, danach in pairwise(kann))
    faelle = glieder[0].faelle.select("fall", verlauf=pl.concat_list(kann))
    return [Verlernt(*reihe) for reihe in faelle.filter(gelernt, ~kann[-1]).iter_rows()]


def reihe(laeufe: Sequence[Lauf]) -> Reihe | None:
    """None without a shared case, and beside a repeat of failures, whose cases are no sample."""
    if len(laeufe) < MIN_LAEUFE or any(lauf.erste.kopf.nur for lauf in laeufe):
        return None
    glieder = glieder_von(laeufe)
    if glieder[0].faelle.is_empty():
        return None
    quoten = [glied.quote for glied in glieder]
    # No run may win by breaking off where it would fail, nor be called beaten for that.
    strenge = glieder_von(laeufe, streng=True)
    # Of equals the earliest, which cost the least to reach.
    beste = max(range(len(laeufe)), key=lambda nummer: strenge[nummer].quote)
    bester, p_werte = glieder[beste], [_gegen_den_besten(g, g[beste]) for g in (glieder, strenge)]
    korrigiert = {name: max(p, p_werte[1][name]) for name, p in p_werte[0].items()}
    zeilen = []
    for nummer, (glied, quote) in enumerate(zip(glieder, quoten, strict=True)):
        p_bester = korrigiert.get(glied.lauf.name)
        gleich = p_bester is None or p_bester >= statistik.NIVEAU
        # No noise separates copies.
        gleich = quote >= quoten[beste] or (gleich and not _sind_kopien(glied, bester))
        zeilen.append(
            Reihenglied(
                name=glied.lauf.name,
                quote=quote,
                aenderung=round(quote - quoten[nummer - 1], 12) if nummer else None,
                p_wert=_p_wert(glieder[nummer - 1], glied) if nummer else None,
                p_bester=p_bester,
                gleichauf=gleich and glied is not bester,
                faelle=zaehle(glied.lauf.faelle, pl.col("runden") > 0),
            )
        )
    return Reihe(glieder[0].faelle.height, bester.lauf.name, zeilen, _verlernte(glieder))
