"""What the new run lacks, where the old run is the only plan there is.

Runs may have different numbers of rounds, so everything here compares shares within a case.
"""

from fractions import Fraction
from functools import partial

import polars as pl

from analyse.auswertung.statistik import NIVEAU, vorzeichentest
from analyse.auswertung.vergleich.ergebnis import Luecken
from analyse.begriffe import UNAUFFAELLIG, Fortgang
from analyse.erwartung.rundenziel import ZIELFELDER
from analyse.laeufe.andere_fragen import abweichende_faelle, fragen_bis_zum_ende
from analyse.laeufe.angleichung import Laufpaar, Seite
from analyse.laeufe.runden import RUNDE
from analyse.laeufe.tabellen import (
    EIGENE,
    GELUNGEN,
    NACH_AUSGANG,
    erwartet,
    fall_ids,
    gehoert_zu,
    ist,
    nach_faellen,
    zaehle,
)
from analyse.protokoll.zeile import Rundenziel

_NEU = pl.col("neu")
# A hole among a round's steps counts as an end before its first.
_VOR_DEM_ANFANG = -(2**31)


def _erwartet(feld: str, ziel: Rundenziel) -> bool:
    """No calls are an expectation, but no words and no prohibitions are none."""
    wert = getattr(ziel, feld)
    return wert is not None and (wert != [] or feld == "soll_gesamt")


def _schritte(antworten: pl.DataFrame) -> pl.DataFrame:
    """The rounds' own, with a column for each thing that may be expected of the whole."""
    eigene = antworten if antworten["unterzug"].eq(0).all() else antworten.filter(EIGENE)
    return eigene.with_columns(**{f: erwartet(eigene, partial(_erwartet, f)) for f in ZIELFELDER})


def _beide(alt: pl.DataFrame, neu: pl.DataFrame, *spalten: str | pl.Expr) -> pl.DataFrame:
    return pl.concat(
        antworten.select(pl.col("fall").hash(), *spalten, neu=pl.lit(ist_neu))
        for antworten, ist_neu in ((alt, False), (neu, True))
    )


def _steigt(merkmal: pl.Expr) -> pl.Expr:
    """Whether a group's new rows have this more often than its old ones."""
    return merkmal.filter(_NEU).mean() > merkmal.filter(~_NEU).mean()


def _ohne_soll(alt: pl.DataFrame, neu: pl.DataFrame) -> list[str]:
    if neu["mit_soll"].all():
        return []
    # `soll_gesamt` takes the place of the steps' own.
    ohne = (~pl.col("mit_soll") & ~pl.col("soll_gesamt").any().over(RUNDE)).alias("ohne")
    verloren = pl.concat(
        teil.group_by("fall", "zug")
        .agg(verloren=_steigt(pl.col("ohne")) & pl.col("mit_soll").any())
        .filter("verloren")
        for teil in nach_faellen(_beide(alt, neu, "zug", "mit_soll", ohne))
    )
    return fall_ids(neu, gehoert_zu(verloren))


def _ohne_ziel(alt: pl.DataFrame, neu: pl.DataFrame) -> list[str]:
    """The cases whose new rounds more often lack a part of what is expected of the whole."""
    if not (alt["ziel"].count() or alt["mit_worten"].any()):
        return []
    teile = {feld: pl.col(feld) for feld in ZIELFELDER}
    teile["soll_gesamt"] |= pl.col("mit_soll")
    teile["worte"] |= pl.col("mit_worten")
    schritte = _beide(alt, neu, "runde", *(teil.alias(feld) for feld, teil in teile.items()))
    runden = schritte.group_by("neu", *RUNDE).agg(pl.col(list(teile)).any())
    faelle = runden.group_by("fall").agg(
        verloren=pl.any_horizontal(_steigt(~pl.col(f)) for f in teile)
    )
    return fall_ids(neu, gehoert_zu(faelle.filter("verloren")))


def _fruehe_enden(schritte: pl.DataFrame) -> pl.DataFrame:
    """The cases whose new rounds have, by some step, more often broken off than the old."""
    zug = pl.col("zug")
    schritte = schritte.with_columns(
        anfang=zug.min().over("fall"),
        altes_ende=zug.filter(~_NEU).max().over("fall"),
        letztes_soll=zug.filter(~_NEU & pl.col("mit_soll")).max().over("fall"),
    )
    # A stated plan may well end in a call.
    nicht_am_ziel = pl.col("zuege_soll").is_null() | (zug < pl.col("altes_ende"))
    ginge_weiter = (pl.col("ruft_auf") & nicht_am_ziel) | (zug < pl.col("letztes_soll"))
    runden = schritte.group_by("neu", *RUNDE).agg(
        zuege=pl.len(),
        gut=pl.col("gut").all(),
        gesamt=pl.col("gesamt").any(),
        letzter=zug.max(),
        offen=ginge_weiter.get(zug.arg_max()),
        loch=pl.len() <= zug.max() - pl.col("anfang").first(),
    )
    # `soll_gesamt` sees to the calls, so there it does not matter at which step a round ends.
    stelle = pl.when(pl.col("gesamt").all().over("fall")).then(0).otherwise("letzter")
    ende = pl.when("loch").then(_VOR_DEM_ANFANG).when("gut", "offen").then(stelle)
    ging_weiter = ((pl.col("zuege") > 1) & ~_NEU).any().over("fall")
    runden = runden.filter(ging_weiter).with_columns(ende=ende)
    stellen = runden.filter(_NEU).select("fall", bis="ende").drop_nulls().unique()
    # A round that had failed and stopped by then says nothing about going on.
    zaehlt = pl.col("gut") | (pl.col("letzter") > pl.col("bis"))
    bis_dahin = (pl.col("ende") <= pl.col("bis")).fill_null(False)
    paare = runden.join(stellen, on="fall").filter(zaehlt)
    anteile = paare.group_by("fall", "bis").agg(mehr=_steigt(bis_dahin))
    return anteile.filter("mehr")


def _fruehe_abbrueche(alt: pl.DataFrame, neu: pl.DataFrame) -> list[str]:
    gut = ist(*UNAUFFAELLIG).alias("gut")
    # Where its writer ended or stopped it, nothing is missing.
    am_ende = pl.col("fortgang") != Fortgang.WEITER.value
    ruft_auf = pl.col("ruft_auf") & ~am_ende.fill_null(False)
    gesamt = pl.col("soll_gesamt").alias("gesamt")
    schritte = _beide(alt, neu, "runde", "zug", "zuege_soll", "mit_soll", ruft_auf, gut, gesamt)
    return fall_ids(neu, gehoert_zu(pl.concat(map(_fruehe_enden, nach_faellen(schritte)))))


def _kuerzere_chats(alt: pl.DataFrame, neu: pl.DataFrame) -> list[str]:
    """A round that ends, without having failed, before a message that all old ones got to."""
    if not zaehle(alt, pl.col("fragt") & (pl.col("zug") > 0)):
        return []
    beide = fragen_bis_zum_ende(alt).join(fragen_bis_zum_ende(neu), on="fall", suffix="_neu")
    return fall_ids(neu, pl.col("fall").is_in(fall_ids(beide, pl.col("von_neu") < pl.col("von"))))


def _offene_enden(alt: pl.DataFrame, neu: pl.DataFrame) -> list[str]:
    """Conversations that succeeded to their end, and now more often pass on an unanswered call."""
    gelungene = pl.col("ziel").is_not_null() & ~NACH_AUSGANG & GELUNGEN
    runden = _beide(alt.filter(gelungene), neu.filter(gelungene), "offen")
    faelle = runden.group_by("fall").agg(mehr=_steigt(pl.col("offen")))
    return fall_ids(neu, gehoert_zu(faelle.filter("mehr")))


def _mit_weniger_runden(faelle: pl.DataFrame) -> list[str]:
    """Fewer rounds throughout are a shorter plan; fewer in some cases only are a loss."""
    # An application that retries a failed request adds a round that nobody planned.
    davor, danach = pl.col("antworten"), pl.col("antworten_neu")
    massstab = (danach / davor).filter(davor > 0).max().clip(upper_bound=1)
    geplant = pl.min_horizontal((davor * massstab).round(6).floor(), danach.max())
    return faelle.filter(pl.col("alle_neu") < geplant, davor > 0)["fall"].to_list()


def _abgebrochene(davor: Seite, danach: Seite) -> list[str]:
    alt, neu = _schritte(davor.gelesen), _schritte(danach.gelesen)
    mit_dialogen = alt.height > davor.lauf.runden.height
    # An outcome tells whether a conversation went far enough.
    offen = neu.filter(~NACH_AUSGANG) if neu["erfolg"].count() else neu
    faelle = _fruehe_abbrueche(alt, offen) if mit_dialogen else []
    if mit_dialogen and not danach.lauf.geplant and danach.gespraeche.height:
        faelle += _kuerzere_chats(alt, offen)
    faelle += _offene_enden(davor.lauf.gespraeche, danach.lauf.gespraeche)
    anders_geplant = set(abweichende_faelle(alt, neu, "zuege_soll") if faelle else ())
    return [fall for fall in dict.fromkeys(faelle) if fall not in anders_geplant]


def abbrueche_im_rauschen(abgebrochene: list[str], paar: Laufpaar) -> bool:
    """An agent that samples ends sooner here and later there. A recorder only loses steps."""
    if not abgebrochene or not (umgekehrt := len(_abgebrochene(paar.neu, paar.alt))):
        return False
    p_wert, _ = vorzeichentest({Fraction(1): len(abgebrochene), Fraction(-1): umgekehrt})
    return p_wert >= NIVEAU or umgekehrt > len(abgebrochene)


def luecken(paar: Laufpaar, faelle: pl.DataFrame) -> Luecken:
    """`faelle` has the shared cases side by side."""
    # `wiederhole --nur` leaves out steps and rounds on purpose.
    ganz = not paar.neu.lauf.erste.kopf.nur
    abgebrochene = _abgebrochene(paar.alt, paar.neu) if ganz else []
    alt, neu = _schritte(paar.alt.gelesen), _schritte(paar.neu.gelesen)
    beantwortet = pl.col("antworten") / pl.col("alle")
    seltener = pl.col("antworten_neu") / pl.col("alle_neu") < beantwortet
    return Luecken(
        runden=_mit_weniger_runden(faelle) if ganz and not paar.neu.lauf.geplant else [],
        zuege=abgebrochene,
        soll=list(dict.fromkeys([*_ohne_soll(alt, neu), *_ohne_ziel(alt, neu)])),
        antworten=fall_ids(faelle, seltener & (pl.col("antworten_neu") < pl.col("antworten"))),
    )
