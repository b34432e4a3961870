"""A run case by case: the unit of every statistic, and the table of cases in a report."""

from collections.abc import Sequence

import polars as pl
from msgspec import Struct

from analyse.auswertung.einzelfall import Einzelheit, einzelheit
from analyse.begriffe import UNAUFFAELLIG, Befund
from analyse.tabelle.lauf import Lauf
from analyse.tabelle.rahmen import BEANTWORTET, GELUNGEN, GESCHNITTEN, ist, nach_faellen

GEWERTET = pl.col("mit_soll") & BEANTWORTET
GESCHEITERT = BEANTWORTET & ~ist(*UNAUFFAELLIG)
MAX_EINZELHEITEN = 20_000
ERKLAERT_FUER_PROGRAMME = 200


class Umfang(Struct, frozen=True):
    """How much a result holds.

    `erklaert` is the number of cases per list that get a diff, or None for all. `falltabelle`
    asks for a row per case. `befunde` narrows the lists of cases, never a figure.
    """

    erklaert: int | None = 10
    inhalte: bool = True
    falltabelle: bool = False
    befunde: Sequence[Befund] = ()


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


def je_fall(runden: pl.DataFrame) -> pl.DataFrame:
    """Per case: counts of rounds, and the verdict and position of the round that stands for it."""
    # Packed into one number, so that a plain minimum picks the round.
    rang = pl.when(GESCHEITERT).then(0).when(BEANTWORTET).then(1).otherwise(2).cast(pl.UInt64)
    zaehler = runden.with_row_index("stelle").select(
        "stelle",
        pl.col("fall").hash(),
        vertreter=rang * 2**32 + pl.col("stelle"),
        runden=GEWERTET,
        gelungen=GELUNGEN & GEWERTET,
        geschnitten=GESCHNITTEN & GEWERTET,
        geliefert=pl.col("geliefert") & GEWERTET,
        antworten=BEANTWORTET,
    )
    summen = pl.col("stelle", "vertreter").min(), pl.col(pl.Boolean).sum(), pl.len().alias("alle")
    faelle = pl.concat(
        teil.group_by("fall").agg(summen).drop("fall") for teil in nach_faellen(zaehler)
    ).sort("stelle")
    vertreter = runden.select("fall", "stufe", "befund", "maengel", "position")[
        faelle["vertreter"] % 2**32
    ]
    return faelle.drop("stelle", "vertreter").hstack(vertreter)


def mit_befund(laeufe: Sequence[Lauf], befunde: Sequence[Befund]) -> pl.Expr:
    """Whether a case has a round with one of these verdicts in any of the runs."""
    if not befunde:
        return pl.lit(True)
    faelle = pl.concat([lauf.runden.filter(ist(*befunde))["fall"] for lauf in laeufe])
    return pl.col("fall").is_in(faelle.implode())


def _staende(lauf: Lauf, befunde: Sequence[Befund]) -> dict[str, tuple[str, Stand, int]]:
    spalten = ("fall", "stufe", "gelungen", "runden", "befund", "position")
    staende = {
        fall: (stufe, Stand(gelungen, runden, befund), position)
        for fall, stufe, gelungen, runden, befund, position in je_fall(lauf.runden)
        .select(spalten)
        .iter_rows()
    }
    if befunde:
        gesuchte = lauf.runden.filter(ist(*befunde)).unique("fall", keep="first")
        for fall, befund, position in gesuchte.select("fall", "befund", "position").iter_rows():
            stufe, stand, _ = staende[fall]
            staende[fall] = (stufe, Stand(stand.gelungen, stand.runden, befund), position)
    return staende


def falltabelle(
    laeufe: Sequence[Lauf], umfang: Umfang, wechsel: dict[str, list[str]]
) -> list[Fallzeile]:
    """Changed cases come first, then failing ones, so they are the last to lose their details."""
    je_lauf = [_staende(lauf, umfang.befunde) for lauf in laeufe]
    alle = pl.concat([lauf.runden.select("fall") for lauf in laeufe]).unique(maintain_order=True)
    faelle = alle.filter(mit_befund(laeufe, umfang.befunde))["fall"].to_list()

    def rang(fall: str) -> tuple[bool, bool]:
        gut = all(s[fall][1].befund == Befund.GELUNGEN for s in je_lauf if fall in s)
        return fall not in wechsel, gut

    genau = MAX_EINZELHEITEN // len(laeufe) if umfang.falltabelle else umfang.erklaert
    tabelle = []
    for nummer, fall in enumerate(sorted(faelle, key=rang)):
        funde = [staende.get(fall) for staende in je_lauf]
        erklaert = umfang.erklaert is None or nummer < (genau or 0)
        einzelheiten = [
            einzelheit(lauf.name, lauf.bewertung_bei(fund[2]), umfang.inhalte)
            if fund and erklaert
            else None
            for lauf, fund in zip(laeufe, funde, strict=True)
        ]
        stufe = next(fund[0] for fund in funde if fund)
        staende = [fund[1] if fund else None for fund in funde]
        tabelle.append(Fallzeile(fall, stufe, staende, einzelheiten, wechsel.get(fall, [])))
    return tabelle
