"""Which lines of a run count, and how they add up to rounds and cases.

A later line replaces an earlier request error of its step, and a restarted dialogue its unfinished
attempt. A retry replaces the answer that was not waited for. Any other repeat is one more round.
"""

from typing import Any

import msgspec
import polars as pl

from analyse.begriffe import UNAUFFAELLIG, Fortgang
from analyse.laeufe.tabellen import (
    BEANTWORTET,
    BEFUND,
    GELUNGEN,
    GESCHNITTEN,
    GEWERTET,
    GINGE_WEITER,
    TEIL,
    UNFERTIG,
    ist,
    nach_faellen,
)
from analyse.runden.schritt import Schritt
from analyse.urteil.runde import BeurteilteRunde

SCHLUESSEL = ("fall", "runde", "zug")
RUNDE = ("fall", "runde")
FOLGE = ("zug", "unterzug", "position")
_GEPLANT = pl.col("zuege_soll").fill_null(1)
# A dialogue may fail before it reaches its first `soll`. Other rounds show that its case has one.
_ZAEHLT = pl.col("mit_soll") | (
    ~ist(*UNAUFFAELLIG) & ~UNFERTIG & pl.col("mit_soll").any().over("fall")
)
STELLE = pl.int_range(pl.len(), dtype=pl.UInt32)
_ZAEHLER = {
    "bewertet": pl.col("mit_soll"),
    "alle": pl.col("befund").is_not_null(),
    "antworten": BEANTWORTET,
    "runden": GEWERTET,
    "gelungen": GELUNGEN & GEWERTET,
    "geschnitten": GESCHNITTEN & GEWERTET,
    "geliefert": pl.col("geliefert") & GEWERTET,
}
_VERGLICHENE = [name for name in _ZAEHLER if name != "bewertet"]
_SCHRITTSPALTEN = ("befund", "mit_soll", "zuege_soll", "unzugestellt", "fortgang", "tat")
_ALS_SCHRITT = pl.struct(_SCHRITTSPALTEN)
URTEIL: dict[str, Any] = {
    "befund": BEFUND,
    "entscheidend": pl.UInt32,
    **dict.fromkeys(("mit_soll", "geliefert"), pl.Boolean),
}


def _maske(antworten: pl.DataFrame, stellen: pl.Series) -> pl.Series:
    return pl.repeat(False, antworten.height, eager=True).scatter(stellen, True)


def _ohne_ersetzte(antworten: pl.DataFrame) -> pl.DataFrame:
    """Drops abandoned attempts at a dialogue, then request errors that were made good."""
    # An answer that was not waited for may arrive after its retry.
    erwartet = ~pl.col("aufgelegt")
    letzte = pl.struct(SCHLUESSEL).is_last_distinct() & ~erwartet.any().over(SCHLUESSEL)
    antworten = antworten.filter(erwartet | letzte)
    beginn = pl.col("zug") == pl.col("zug").min().over(RUNDE)
    gilt = BEANTWORTET | pl.struct(SCHLUESSEL).is_last_distinct()
    # A first request that failed began no attempt, so its retry abandons none.
    antworten = antworten.filter(gilt | ~beginn)
    antworten = antworten.with_columns(beginn=beginn, damals=pl.coalesce("gespeichert", "befund"))
    antworten = antworten.with_columns(anlauf=pl.col("beginn").cum_sum().over(RUNDE).clip(1))
    anlauf = (*RUNDE, "anlauf")
    unfertig = (pl.len() < _GEPLANT.max()) & ist(*UNAUFFAELLIG, spalte="damals").all()
    aufgegeben = (
        unfertig
        | (pl.col("fortgang") == Fortgang.WEITER).fill_null(False).last()
        | ~BEANTWORTET.last()
    ).over(anlauf)
    ueberholt = pl.col("anlauf") < pl.col("anlauf").max().over(RUNDE)
    return antworten.filter(~(ueberholt & aufgegeben)).filter(gilt)


def _zaehlende_stellen(antworten: pl.DataFrame) -> pl.DataFrame:
    """Where the lines that count stand, and how many earlier ones share their key."""
    if antworten.select(pl.struct(SCHLUESSEL).hash().n_unique()).item() == antworten.height:
        return antworten.select("stelle", frueher=pl.lit(0, pl.UInt32))
    platz = pl.max_horizontal(
        pl.col("anlauf").rank("dense").over(RUNDE), pl.col("stelle").cum_count().over(SCHLUESSEL)
    )
    return _ohne_ersetzte(antworten).select("stelle", frueher=(platz - 1).cast(pl.UInt32))


def bereinige(antworten: pl.DataFrame) -> pl.DataFrame:
    """The lines that count. A repeated key is marked `doppelt` and moved to a round of its own.

    Uses up its argument, column by column, so that the table never exists twice.
    """
    schmal = antworten.select(
        pl.col("fall").hash(),
        *("runde", "zuege_soll", "fortgang", "befund", "gespeichert", "aufgelegt"),
        zug=pl.col("zug").cast(pl.Int64) * 2**16 + pl.col("unterzug"),
    )
    bleiben = pl.concat(
        map(_zaehlende_stellen, nach_faellen(schmal.with_row_index("stelle")))
    ).sort("stelle")
    del schmal
    if bleiben.height < antworten.height:
        maske = _maske(antworten, bleiben["stelle"])
        antworten = pl.DataFrame(
            [antworten.drop_in_place(name).filter(maske) for name in antworten.columns]
        )
    if not bleiben["frueher"].max():
        return antworten
    runde, davor = pl.col("runde"), pl.lit(bleiben["frueher"])
    return antworten.with_columns(
        runde=runde + davor * (runde.max() - runde.min() + 1),
        doppelt=pl.col("doppelt") | (davor > 0),
    )


def _urteile(verlaeufe: pl.Series) -> pl.DataFrame:
    """A run has few different courses of a round, so each is judged once."""
    arten = verlaeufe.unique()
    runden = msgspec.convert(arten.to_list(), list[list[Schritt]])
    urteile = [BeurteilteRunde("", 0, schritte).urteil for schritte in runden]
    nummern = verlaeufe.hash().replace_strict(
        arten.hash(), range(len(arten)), return_dtype=pl.UInt32
    )
    return pl.DataFrame(msgspec.to_builtins(urteile), URTEIL)[nummern]


def _dialoge(schritte: pl.DataFrame, beurteilte: pl.DataFrame) -> pl.DataFrame:
    runden = (
        schritte.sort("zug", "unterzug", maintain_order=True)
        .group_by(RUNDE)
        .agg("stelle", verlauf=_ALS_SCHRITT)
    )
    ganze = runden.join(beurteilte, on=RUNDE).select(*RUNDE, "stelle", *URTEIL)
    uebrige = runden.join(beurteilte, on=RUNDE, how="anti")
    uebrige = uebrige.hstack(_urteile(uebrige["verlauf"])).drop("verlauf")
    return (
        pl.concat([ganze, uebrige])
        .with_columns(pl.col("stelle").list.get("entscheidend"), mit_soll=_ZAEHLT)
        .select("stelle", *URTEIL)
    )


def runden_aus(antworten: pl.DataFrame, gespraeche: pl.DataFrame) -> pl.DataFrame:
    """One row per round, with its verdict and the position of the line that decides it.

    Those in `gespraeche` have been judged already.
    """
    runden = antworten.select(*RUNDE, "stufe", "maengel", "position", "doppelt")
    mehrere = (pl.col("zug") != 0) | (_GEPLANT > 1) | GINGE_WEITER
    # Without dialogues nothing needs grouping, and the rounds share the answers' columns.
    if gespraeche.is_empty() and not antworten.select(mehrere.any()).item():
        teile = (teil.select(pl.concat_list(_ALS_SCHRITT)) for teil in antworten.iter_slices(TEIL))
        return runden.hstack(pl.concat(_urteile(teil.to_series()) for teil in teile))
    schritte = antworten.select(
        pl.col("fall").hash(),
        *("runde", "zug", "unterzug", *_SCHRITTSPALTEN),
        stelle=STELLE,
    )
    beurteilte = gespraeche.select(pl.col("fall").hash(), "runde", *URTEIL)
    urteile = pl.concat(_dialoge(teil, beurteilte) for teil in nach_faellen(schritte)).sort(
        "stelle"
    )
    runden = runden.filter(_maske(antworten, urteile["stelle"])).hstack(urteile.drop("stelle"))
    maengel = gespraeche.select(*RUNDE, "maengel").drop_nulls()
    return runden.update(maengel, on=RUNDE) if maengel.height else runden


def zaehle_je_fall(runden: pl.DataFrame, *zaehler: str, **kleinste: pl.Expr) -> pl.DataFrame:
    """Per case, in any order: these counts of its rounds, and the least of each other value."""
    spalten = {name: _ZAEHLER[name] for name in zaehler} | kleinste
    teile = nach_faellen(runden.select(pl.col("fall").hash(), **spalten))
    summen = [pl.sum(name) for name in zaehler] + [pl.min(name) for name in kleinste]
    return pl.concat(teil.group_by("fall").agg(summen).drop("fall") for teil in teile)


def faelle_aus(runden: pl.DataFrame) -> pl.DataFrame:
    """Per case: counts of rounds, and the verdict and position of the round that stands for it."""
    gescheitert = BEANTWORTET & ~ist(*UNAUFFAELLIG)
    rang = pl.when(gescheitert).then(0).when(BEANTWORTET).then(1).otherwise(2).cast(pl.UInt64)
    # Packed into one number, so that a plain minimum picks the round.
    faelle = zaehle_je_fall(runden, *_VERGLICHENE, stelle=STELLE, vertreter=rang * 2**32 + STELLE)
    faelle = faelle.sort("stelle")
    vertreter = runden.select("fall", "stufe", "befund", "maengel", "position")
    if faelle.height < runden.height:
        vertreter = vertreter[faelle["vertreter"] % 2**32]
    return faelle.drop("stelle", "vertreter").hstack(vertreter)
