"""One run against another."""

from typing import Any

import polars as pl
from msgspec import Struct

from analyse.auswertung import statistik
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
from analyse.auswertung.vergleich.paare import GEWINN
from analyse.auswertung.vergleich.wechsel import fallwechsel
from analyse.fehler import Eingabefehler
from analyse.tabelle.lauf import Lauf
from analyse.tabelle.runden import RUNDE

_GEWERTET = (pl.col("runden") > 0) & (pl.col("runden_neu") > 0)
_BEANTWORTET = (pl.col("antworten") > 0) & (pl.col("antworten_neu") > 0)
_VERLOREN = (pl.col("runden") > 0) | ((pl.col("antworten") > 0) & ~_BEANTWORTET)
_ANDERS_GESCHEITERT = (
    (pl.col("gelungen") == 0)
    & (pl.col("gelungen_neu") == 0)
    & (
        (pl.col("befund") != pl.col("befund_neu"))
        | pl.col("maengel").ne_missing(pl.col("maengel_neu"))
    )
)


class _Schnittmenge(Struct, frozen=True):
    """The cases with the same question in both runs, side by side, and their rounds."""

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
    return _Schnittmenge(faelle.filter(gleiche_frage), runden, nur_alt, nur_neu)


def _test(paare: pl.DataFrame, art: str) -> dict[str, Any]:
    if art != AUFNAHMEN or paare.is_empty():
        return {}
    differenzen = rechnung.anteile(paare, GEWINN)
    p_wert, exakt = statistik.vorzeichentest(differenzen)
    return {
        "intervall": statistik.gepaartes_intervall(differenzen),
        "p_wert": p_wert,
        "p_exakt": exakt,
        "signifikant": p_wert < statistik.NIVEAU,
        "zu_wenige": sum(n for d, n in differenzen.items() if d) < statistik.MIN_GEAENDERTE,
    }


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
        return fallwechsel(alt, neu, auswahl, umfang)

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
    faelle = menge.faelle.with_columns(ursache=ursache)
    paare = faelle.filter(_GEWERTET)
    return Vergleich(
        alt=alt.name,
        neu=neu.name,
        art=art,
        gepaart=rechnung.paarquote(paare) if paare.height else None,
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
        anderes_soll=solls,
        warnungen=warnungen,
        **_test(paare, art),
        **_listen(alt, neu, faelle, umfang),
    )
