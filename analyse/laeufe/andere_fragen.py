"""Where two runs' tables of answers differ: in a column, and in what their cases asked."""

import polars as pl

from analyse.begriffe import UNAUFFAELLIG, Hinweis
from analyse.erwartung.verdeckt import ersatz_fuer
from analyse.laeufe.lauf import Lauf
from analyse.laeufe.runden import RUNDE
from analyse.laeufe.tabellen import EIGENE, GINGE_WEITER, fall_ids, hat, ist

SCHRITT = ["fall", "zug", "unterzug"]


def abweichende_schritte(alt: pl.DataFrame, neu: pl.DataFrame, spalte: str) -> pl.DataFrame:
    """The steps of cases at which two tables of answers share no value of this column.

    Each comes with a line of either: `position` and `position_neu`.
    """
    keine = alt[:0][[*SCHRITT, "position"]].with_columns(position_neu="position")
    if not (alt[spalte].count() and neu[spalte].count()):
        return keine
    a, b = (
        antworten.select(
            "position",
            schritt=pl.struct(SCHRITT).hash(),
            wert=pl.when(pl.col(spalte).is_not_null()).then(pl.struct(*SCHRITT, spalte).hash()),
        ).drop_nulls()
        for antworten in (alt, neu)
    )
    if (geteilt := a["wert"].is_in(b["wert"].implode())).all():
        return keine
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


def mit_anderen_schritten(alt: pl.DataFrame, neu: pl.DataFrame) -> list[str]:
    """A dialogue with more or fewer steps asks something else too."""
    return abweichende_faelle(alt, neu, "frage_summe", "zuege_soll")


def fragen_bis_zum_ende(antworten: pl.DataFrame) -> pl.DataFrame:
    """Per case, the fewest and most messages of the user in a round that nothing cut short."""
    ganz = (ist(*UNAUFFAELLIG) & ~GINGE_WEITER).get(pl.col("zug").arg_max())
    # Step by step, since a request need not hold all messages so far.
    runden = antworten.filter(EIGENE).group_by(RUNDE).agg(ganz=ganz, fragen=pl.sum("fragt"))
    return runden.filter("ganz").group_by("fall").agg(von=pl.min("fragen"), bis=pl.max("fragen"))


def _andere_gespraeche(alt: pl.DataFrame, neu: pl.DataFrame, geplant: bool) -> set[str]:
    """Their steps shift, so they are compared at the start and by the user's messages so far."""
    erster = pl.col("zug") == 0
    faelle = set(abweichende_faelle(alt.filter(erster), neu.filter(erster), "frage_summe"))
    nummer = pl.col("zug").rank("dense").over(RUNDE)
    davor, danach = (seite.filter("fragt").with_columns(zug=nummer) for seite in (alt, neu))
    faelle.update(abweichende_faelle(davor, danach, "frage_summe"))
    # One side was stopped at a call by its plan, and the other was let go on.
    am_planende = pl.col("ruft_auf") & (pl.col("zug") + 1 == pl.col("zuege_soll"))
    ohne_plan = pl.col("zuege_soll").is_null() & pl.col("ziel").is_not_null()
    for a, b in ((alt, neu), (neu, alt)):
        faelle |= set(fall_ids(a, am_planende)) & set(fall_ids(b, ohne_plan))
    if geplant:
        beide = fragen_bis_zum_ende(alt).join(fragen_bis_zum_ende(neu), on="fall")
        faelle.update(fall_ids(beide, pl.col("bis") != pl.col("bis_right")))
    return faelle


def gespraechsfaelle(alt: Lauf, neu: Lauf) -> pl.Series:
    """Those that either run judges as a whole, or that neither judges step by step."""
    a, b = (lauf.gespraeche.filter(~pl.col("je_zug")).select("fall", "ziel") for lauf in (alt, neu))
    return pl.concat([a.join(b, on="fall", how="semi"), a.drop_nulls(), b.drop_nulls()])[
        "fall"
    ].unique()


def _nur_anders_geschwaerzt(alt: Lauf, neu: Lauf, faelle: set[str]) -> set[str]:
    """A question loses a credential only in the run whose call shows it to be one."""
    gemeint = hat(Hinweis.GESCHWAERZT) & pl.col("fall").is_in(faelle)
    faelle = {*fall_ids(alt.antworten, gemeint), *fall_ids(neu.antworten, gemeint)}
    erste = pl.col("fall").is_in(faelle) & pl.col("fall").is_first_distinct()
    davor, danach = (
        {r.fall: r.fragen for r in lauf.runden_zu(lauf.runden.filter(erste), mit_texten=True)}
        for lauf in (alt, neu)
    )
    return {f for f, a in davor.items() if len(a) == len(danach[f]) and ersatz_fuer(a, danach[f])}


def mit_anderer_frage(alt: Lauf, neu: Lauf) -> list[str]:
    a, b = alt.antworten, neu.antworten
    if (gespraeche := gespraechsfaelle(alt, neu)).is_empty():
        return mit_anderen_schritten(a, b)
    ganz = pl.col("fall").is_in(gespraeche.implode())
    geplant = bool(alt.erste.kopf.runden and neu.erste.kopf.runden)
    anders = _andere_gespraeche(a.filter(ganz), b.filter(ganz), geplant)
    anders.update(mit_anderen_schritten(a.filter(~ganz), b.filter(~ganz)))
    if not anders:
        return []
    anders -= _nur_anders_geschwaerzt(alt, neu, anders)
    return [fall for fall in a["fall"].unique(maintain_order=True) if fall in anders]
