"""The table of cases in a report, and how much of it is explained."""

from collections.abc import Sequence

import polars as pl
from msgspec import Struct

from analyse.auswertung.einzelfall import Einzelheit, einzelheit, mit_rundenurteil
from analyse.begriffe import Befund
from analyse.laeufe.lauf import Lauf
from analyse.laeufe.tabellen import ist

MAX_EINZELHEITEN = 20_000
ERKLAERT_FUER_PROGRAMME = 200


class Umfang(Struct, frozen=True):
    """How much a result holds.

    `erklaert` is the number of cases per list that get a diff, or None for all. `falltabelle`
    asks for a row per case. `befunde` narrows the lists of cases, never a figure. `rat_fuer_alle`
    asks a comparison for advice on every run, not only on the last.
    """

    erklaert: int | None = 10
    falltabelle: bool = False
    befunde: Sequence[Befund] = ()
    rat_fuer_alle: bool = False


class Stand(Struct, frozen=True, gc=False):
    """One case in one run. `befund` is that of its first failed round, if it has one."""

    gelungen: int
    runden: int
    befund: str


class Fallzeile(Struct, frozen=True):
    """`staende` and `einzelheiten` have an entry per run."""

    fall: str
    stufe: str
    staende: list[Stand | None]
    einzelheiten: list[Einzelheit | None]
    wechsel: list[str]


def mit_befund(laeufe: Sequence[Lauf], befunde: Sequence[Befund]) -> pl.Expr:
    """Whether a case has a round with one of these verdicts in any of the runs."""
    if not befunde:
        return pl.lit(True)
    faelle = pl.concat([lauf.runden.filter(ist(*befunde))["fall"] for lauf in laeufe])
    return pl.col("fall").is_in(faelle.implode())


class _Fallort(Struct, frozen=True, gc=False):
    """`position` is that of the answer to show."""

    stufe: str
    stand: Stand
    position: int


def _orte(lauf: Lauf, befunde: Sequence[Befund]) -> dict[str, _Fallort]:
    gesuchte = lauf.runden.filter(ist(*befunde)).unique("fall", keep="first")
    faelle = lauf.faelle.update(gesuchte.select("fall", "befund", "position"), on="fall")
    return {
        f["fall"]: _Fallort(
            f["stufe"],
            Stand(f["gelungen"], f["runden"], f["befund"]),
            f["position"],
        )
        for f in faelle.iter_rows(named=True)
    }


def einzelheiten_bei(lauf: Lauf, positionen: list[int]) -> dict[int, Einzelheit]:
    """For the answers that decided their rounds."""
    gespraeche, alle = lauf.runde_je_position(positionen), {}
    for position in positionen:
        einzeln, runde = (
            einzelheit(lauf.name, lauf.beurteile_bei(position)),
            gespraeche.get(position),
        )
        alle[position] = mit_rundenurteil(einzeln, runde) if runde else einzeln
    return alle


def falltabelle(
    laeufe: Sequence[Lauf], umfang: Umfang, wechsel: dict[str, list[str]]
) -> list[Fallzeile]:
    """Changed cases come first, then failing ones, so they are the last to lose their details."""
    je_lauf = [_orte(lauf, umfang.befunde) for lauf in laeufe]
    ids = pl.concat([lauf.runden.select("fall") for lauf in laeufe]).unique(maintain_order=True)
    faelle = ids.filter(mit_befund(laeufe, umfang.befunde))["fall"].to_list()

    def rang(fall: str) -> tuple[bool, bool]:
        gut = all(s[fall].stand.befund == Befund.GELUNGEN for s in je_lauf if fall in s)
        return fall not in wechsel, gut

    genau = MAX_EINZELHEITEN // len(laeufe) if umfang.falltabelle else umfang.erklaert
    faelle.sort(key=rang)
    erklaerte = faelle if umfang.erklaert is None else faelle[:genau]
    genaue = [
        einzelheiten_bei(lauf, [orte[fall].position for fall in erklaerte if fall in orte])
        for lauf, orte in zip(laeufe, je_lauf, strict=True)
    ]
    tabelle = []
    for fall in faelle:
        funde = [staende.get(fall) for staende in je_lauf]
        einzelheiten = [
            alle.get(fund.position) if fund else None
            for alle, fund in zip(genaue, funde, strict=True)
        ]
        stufe = next(fund.stufe for fund in funde if fund)
        staende = [fund.stand if fund else None for fund in funde]
        tabelle.append(Fallzeile(fall, stufe, staende, einzelheiten, wechsel.get(fall, [])))
    return tabelle


def erklaerte_faelle(tabelle: list[Fallzeile]) -> list[str]:
    return [zeile.fall for zeile in tabelle if any(zeile.einzelheiten)]
