"""One run against another."""

from typing import Any

import polars as pl
from msgspec import Struct
from msgspec.structs import asdict

from analyse.auswertung.faelle import Umfang, je_fall, mit_befund
from analyse.auswertung.maengel import haeufungen
from analyse.auswertung.vergleich import paare as rechnung
from analyse.auswertung.vergleich import ursachen, vorbehalte
from analyse.auswertung.vergleich.aenderungen import aenderungen
from analyse.auswertung.vergleich.angleichung import (
    Seite,
    abweichende_faelle,
    abweichende_schritte,
    mit_anderer_frage,
)
from analyse.auswertung.vergleich.ergebnis import (
    AUFNAHMEN,
    AUSWAHL,
    NEUBEWERTUNG,
    Fallwechsel,
    Vergleich,
)
from analyse.auswertung.vergleich.luecken import luecken
from analyse.auswertung.vergleich.paare import GEWINN, GEWINN_GELIEFERT
from analyse.auswertung.vergleich.rauschen import paartest
from analyse.auswertung.vergleich.wechsel import fallwechsel
from analyse.begriffe import Hinweis
from analyse.fehler import Eingabefehler
from analyse.tabelle.lauf import Lauf
from analyse.tabelle.rahmen import hat, zaehle
from analyse.tabelle.runden import RUNDE

_GEWERTET = (pl.col("runden") > 0) & (pl.col("runden_neu") > 0)
_BEANTWORTET = (pl.col("antworten") > 0) & (pl.col("antworten_neu") > 0)
_VERLOREN = (pl.col("runden") > 0) | ((pl.col("antworten") > 0) & ~_BEANTWORTET)
_SCHLECHTER = (
    (GEWINN < 0) | (GEWINN_GELIEFERT < 0) | ((pl.col("gelungen") > 0) & (pl.col("runden_neu") == 0))
)
_ANDERS_GESCHEITERT = (
    (pl.col("gelungen") == 0)
    & (pl.col("gelungen_neu") == 0)
    & (
        (pl.col("befund") != pl.col("befund_neu"))
        | pl.col("maengel").ne_missing(pl.col("maengel_neu"))
    )
)


class _Schnittmenge(Struct, frozen=True):
    """The shared cases side by side, and the rounds of those with the same question."""

    faelle: pl.DataFrame
    runden: list[pl.DataFrame]
    nur_alt: list[str]
    nur_neu: list[str]


def _nebeneinander(alt: pl.DataFrame, neu: pl.DataFrame) -> pl.DataFrame:
    """An inner join by case, through row numbers to spare memory."""
    a, b = (seite.select(pl.col("fall").hash()).with_row_index() for seite in (alt, neu))
    stellen = a.join(b, on="fall", maintain_order="left")
    links = alt if stellen.height == alt.height else alt[stellen["index"]]
    rechts = neu.drop("fall")[stellen["index_right"]]
    return links.hstack(rechts.rename(lambda name: f"{name}_neu"))


def _schnittmenge(alt: Lauf, neu: Lauf, andere_frage: list[str], nachgeholt: bool) -> _Schnittmenge:
    runden = [alt.runden, neu.runden]
    if nachgeholt:
        # The rounds that were not sent again say nothing about those that were.
        runden[0] = alt.runden.join(neu.runden, on=RUNDE, how="semi", maintain_order="left")
    faelle = _nebeneinander(*map(je_fall, runden))
    if faelle.is_empty():
        raise Eingabefehler(f"{alt.name} and {neu.name} have no case in common")
    geteilt = pl.col("fall").hash().is_in(faelle["fall"].hash().implode())
    nur_alt, nur_neu = (
        lauf.runden.select("fall").filter(~geteilt)["fall"].unique(maintain_order=True).to_list()
        for lauf in (alt, neu)
    )
    gleiche_frage = ~pl.col("fall").is_in(andere_frage)
    runden = [r.select("fall", "befund", "maengel").filter(geteilt, gleiche_frage) for r in runden]
    return _Schnittmenge(faelle, runden, nur_alt, nur_neu)


def _andere_aufrufe(alt: Lauf, neu: Lauf, ohne_soll: pl.DataFrame) -> pl.DataFrame:
    """Cases without an expectation whose calls changed, pointing at the step where they did."""
    if ohne_soll.is_empty():
        return ohne_soll
    stellen = abweichende_schritte(alt, neu, "ist_summe").sort("zug").unique("fall", keep="first")
    return ohne_soll.drop("position", "position_neu").join(
        stellen, on="fall", maintain_order="left"
    )


def _listen(alt: Lauf, neu: Lauf, faelle: pl.DataFrame, umfang: Umfang) -> dict[str, Any]:
    gezeigt = mit_befund([alt, neu], umfang.befunde)

    def liste(auswahl: pl.DataFrame) -> list[Fallwechsel]:
        return fallwechsel(alt, neu, auswahl.sort(~pl.col("belegt"), maintain_order=True), umfang)

    uebrige = faelle.filter(~_GEWERTET)
    return {
        "verbessert": liste(faelle.filter(_GEWERTET, GEWINN > 0, gezeigt)),
        "verschlechtert": liste(faelle.filter(_GEWERTET, GEWINN < 0, gezeigt)),
        "anders_gescheitert": liste(faelle.filter(_GEWERTET, _ANDERS_GESCHEITERT, gezeigt)),
        "andere_aufrufe": liste(_andere_aufrufe(alt, neu, uebrige.filter(_BEANTWORTET, gezeigt))),
        "ausgefallen": uebrige.filter(_VERLOREN)["fall"].to_list(),
        "ungewertet": uebrige.filter(~_VERLOREN)["fall"].to_list(),
    }


def vergleiche_zwei(davor: Seite, danach: Seite, kopien: bool, umfang: Umfang) -> Vergleich:
    alt, neu = davor.lauf, danach.lauf
    auswahl = alt.nur_gescheiterte or neu.nur_gescheiterte
    art = NEUBEWERTUNG if kopien else AUSWAHL if auswahl else AUFNAHMEN
    nachgeholt = art == AUSWAHL and bool(neu.nur_gescheiterte)
    fragen = mit_anderer_frage(alt, neu)
    solls = sorted(
        set(abweichende_faelle(davor.gelesen, danach.gelesen, "soll_summe")) - set(fragen)
    )
    ursache = ursachen.zwischen_aufnahmen()
    if kopien:
        ursache = ursachen.zwischen_kopien(
            solls, abweichende_faelle(alt, neu, "ist_summe") if solls else []
        )
    warnungen: list[str] = []
    eingriffe = aenderungen(davor.gelesen, danach.gelesen, fragen, solls, umfang.inhalte, warnungen)
    warnungen += vorbehalte.zu_aenderungen(davor, danach, eingriffe)
    warnungen += () if kopien else vorbehalte.zur_beurteilung(davor, danach)
    latenz, tokens = (rechnung.faktor(alt, neu, s, fragen) for s in ("dauer_s", "tokens_aus"))
    menge = _schnittmenge(alt, neu, fragen, nachgeholt)
    umformuliert = pl.col("fall").is_in(fragen)
    faelle = menge.faelle.filter(~umformuliert).with_columns(ursache=ursache)
    paare = faelle.filter(_GEWERTET)
    test, geliefert = paartest(paare, art == AUFNAHMEN), None
    if any(zaehle(lauf.zeilen, hat(Hinweis.NUR_IM_TEXT)) for lauf in (alt, neu)):
        wie_geliefert = paare.with_columns(gelungen="geliefert", gelungen_neu="geliefert_neu")
        geliefert = paartest(wie_geliefert, art == AUFNAHMEN)
    belegt = pl.col("fall").is_in(test.belegt_besser + test.belegt_schlechter)
    faelle = faelle.with_columns(belegt=belegt)
    return Vergleich(
        alt=alt.name,
        neu=neu.name,
        art=art,
        geliefert=geliefert,
        durch_server=paare.filter(GEWINN.clip(upper_bound=0) > GEWINN_GELIEFERT)["fall"].to_list(),
        luecken=luecken(
            davor.gelesen, danach.gelesen, menge.faelle, abweichende_faelle(alt, neu, "zuege_soll")
        ),
        ursachen=ursachen.aufteilung(paare, kopien),
        stufen=rechnung.je_stufe(paare),
        latenzfaktor=latenz,
        tokenfaktor=tokens,
        nachgeholt=rechnung.nachgeholt(alt, neu) if nachgeholt else [],
        aenderungen=eingriffe,
        uebergaenge=rechnung.uebergaenge(*menge.runden),
        maengel=haeufungen(*menge.runden),
        nur_alt=menge.nur_alt,
        nur_neu=menge.nur_neu,
        andere_frage=fragen,
        andere_frage_schlechter=menge.faelle.filter(umformuliert, _SCHLECHTER)["fall"].to_list(),
        anderes_soll=solls,
        warnungen=warnungen,
        **asdict(test),
        **_listen(alt, neu, faelle, umfang),
    )
