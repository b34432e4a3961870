"""One run against another."""

import polars as pl
from msgspec import Struct

from analyse.auswertung import statistik
from analyse.auswertung.bericht import parser_von
from analyse.auswertung.faelle import Umfang, je_fall, mit_befund
from analyse.auswertung.maengel import haeufungen
from analyse.auswertung.vergleich import paare as rechnung
from analyse.auswertung.vergleich.aenderungen import aenderungen
from analyse.auswertung.vergleich.angleichung import abweichende_schritte
from analyse.auswertung.vergleich.ergebnis import (
    AUFNAHMEN,
    AUSWAHL,
    NEUBEWERTUNG,
    Aenderung,
    Vergleich,
)
from analyse.auswertung.vergleich.paare import DURCH_LIMIT, GEWINN
from analyse.auswertung.vergleich.wechsel import fallwechsel
from analyse.fehler import Eingabefehler
from analyse.tabelle.lauf import Lauf
from analyse.tabelle.runden import RUNDE


class Seite(Struct, frozen=True):
    """A run as it is compared, as it was read, and the cases whose `soll` was replaced between."""

    lauf: Lauf
    gelesen: Lauf
    anderes_soll: list[str]


def _abweichende(alt: Lauf, neu: Lauf, spalte: str) -> list[str]:
    return abweichende_schritte(alt, neu, spalte)["fall"].unique(maintain_order=True).to_list()


def _ursache(alt: Lauf, neu: Lauf, art: str, solls: list[str]) -> pl.Expr:
    if art == NEUBEWERTUNG:
        anders_gelesen = pl.col("fall").is_in(_abweichende(alt, neu, "ist_summe") if solls else [])
        erwartung = pl.when(anders_gelesen).then(pl.lit("lesung+erwartung"))
        ursache = pl.when(pl.col("fall").is_in(solls)).then(
            erwartung.otherwise(pl.lit("erwartung"))
        )
        return pl.when(GEWINN != 0).then(ursache.otherwise(pl.lit("lesung")))
    gemischt = pl.when(DURCH_LIMIT == 0).then(pl.lit("modell")).otherwise(pl.lit("limit+modell"))
    ursache = pl.when(DURCH_LIMIT == GEWINN).then(pl.lit("limit"))
    return pl.when(GEWINN != 0).then(ursache.otherwise(gemischt))


def _ursachen(paare: pl.DataFrame, art: str) -> dict[str, float]:
    teile = {"limit": DURCH_LIMIT, "modell": GEWINN - DURCH_LIMIT}
    if art == NEUBEWERTUNG:
        namen = sorted({"lesung", "erwartung", *paare["ursache"].drop_nulls().unique()})
        teile = {n: pl.when(pl.col("ursache") == n).then(GEWINN).otherwise(0) for n in namen}
    if paare.is_empty():
        return {}
    return {n: rechnung.mittel(rechnung.anteile(paare, t), paare.height) for n, t in teile.items()}


def _warnungen(
    alt: Lauf, neu: Lauf, art: str, alle: list[Aenderung], solls: list[str]
) -> list[str]:
    warnungen = []
    if any(aenderung.bereich == "auftakt" for aenderung in alle):
        warnungen.append(
            f"{alt.name} and {neu.name} do not share one AUFTAKT (system prompt). Unless that is "
            "the change under test, they are not comparable."
        )
    if any((aenderung.bereich, aenderung.name) == ("lauf", "parallel") for aenderung in alle):
        warnungen.append(
            f"{alt.name} and {neu.name} ran at different concurrency; their latencies are not alike."
        )
    if art == NEUBEWERTUNG:
        return warnungen
    for einer, anderer in ((alt, neu), (neu, alt)):
        for parser in sorted(set(parser_von(einer)) - set(parser_von(anderer))):
            warnungen.append(
                f"{einer.name} was read with the parser {parser}, which {anderer.name} has not "
                "met. Pass --parser to treat both alike."
            )
    if solls:
        gespeichert = alt.lesart.regeln.wie_gespeichert
        folge = "The stored verdicts ignore that" if gespeichert else "All runs meet the newest one"
        warnungen.append(f"Cases whose soll differs between the runs: {len(solls)}. {folge}.")
    return warnungen


def _verbunden(
    alt: Lauf, neu: Lauf, runden_alt: pl.DataFrame
) -> tuple[pl.DataFrame, list[str], list[str]]:
    """The shared cases side by side, and those of only one run."""
    a, b = je_fall(runden_alt), je_fall(neu.runden)
    gemeinsame = a.join(b, on="fall", suffix="_neu", maintain_order="left")
    if gemeinsame.is_empty():
        raise Eingabefehler(f"{alt.name} and {neu.name} have no case in common")

    def nur_in(runden: pl.DataFrame) -> list[str]:
        eigene = runden.select("fall").join(
            gemeinsame, on="fall", how="anti", maintain_order="left"
        )
        return eigene["fall"].unique(maintain_order=True).to_list()

    ganz = gemeinsame.height == a.height == b.height and runden_alt is alt.runden
    return (gemeinsame, [], []) if ganz else (gemeinsame, nur_in(alt.runden), nur_in(neu.runden))


def _andere_aufrufe(alt: Lauf, neu: Lauf, ohne_soll: pl.DataFrame) -> pl.DataFrame:
    """Cases without an expectation whose calls changed, pointing at the step where they did."""
    if ohne_soll.is_empty():
        return ohne_soll
    schritte = abweichende_schritte(alt, neu, "ist_summe").unique(
        "fall", keep="first", maintain_order=True
    )
    davor = alt.zeilen.select("fall", "zug", "position").unique(["fall", "zug"], keep="first")
    stellen = davor.join(schritte, on=["fall", "zug"], suffix="_neu").drop("zug")
    return ohne_soll.drop("position", "position_neu").join(
        stellen, on="fall", maintain_order="left"
    )


def vergleiche_zwei(davor: Seite, danach: Seite, kopien: bool, umfang: Umfang) -> Vergleich:
    alt, neu = davor.lauf, danach.lauf
    art = (
        NEUBEWERTUNG
        if kopien
        else AUSWAHL
        if alt.nur_gescheiterte or neu.nur_gescheiterte
        else AUFNAHMEN
    )
    runden_alt = alt.runden
    if art == AUSWAHL and neu.nur_gescheiterte:
        # The rounds that were not sent again say nothing about those that were.
        runden_alt = runden_alt.join(neu.runden, on=RUNDE, how="semi", maintain_order="left")
    gemeinsame, nur_alt, nur_neu = _verbunden(alt, neu, runden_alt)
    fragen = _abweichende(alt, neu, "frage_summe")
    solls = _abweichende(alt, neu, "soll_summe") if kopien else davor.anderes_soll
    solls = sorted({*solls, *danach.anderes_soll})
    gemeinsame = gemeinsame.filter(~pl.col("fall").is_in(fragen))
    gewertet = (pl.col("runden") > 0) & (pl.col("runden_neu") > 0)
    gemeinsame = gemeinsame.with_columns(
        ursache=pl.when(gewertet).then(_ursache(alt, neu, art, solls))
    )
    paare, uebrige = gemeinsame.filter(gewertet), gemeinsame.filter(~gewertet)
    beantwortet = (pl.col("antworten") > 0) & (pl.col("antworten_neu") > 0)
    verloren = (pl.col("runden") > 0) | ((pl.col("antworten") > 0) & ~beantwortet)

    differenzen = rechnung.anteile(paare, GEWINN)
    getestet = art == AUFNAHMEN and not paare.is_empty()
    p_wert, exakt = statistik.vorzeichentest(differenzen) if getestet else (None, False)
    geaenderte = sum(anzahl for wert, anzahl in differenzen.items() if wert)
    warnungen: list[str] = []
    eingriffe = aenderungen(davor.gelesen, danach.gelesen, fragen, solls, umfang.inhalte, warnungen)

    gezeigt = mit_befund([alt, neu], umfang.befunde)
    nie = (pl.col("gelungen") == 0) & (pl.col("gelungen_neu") == 0)
    anders = (pl.col("befund") != pl.col("befund_neu")) | pl.col("maengel").ne_missing(
        pl.col("maengel_neu")
    )
    geteilte = [
        runden
        if not (nur_alt or nur_neu or fragen)
        else runden.join(gemeinsame, on="fall", how="semi")
        for runden in (runden_alt, neu.runden)
    ]
    return Vergleich(
        alt=alt.name,
        neu=neu.name,
        art=art,
        gepaart=rechnung.paarquote(paare) if paare.height else None,
        intervall=statistik.gepaartes_intervall(differenzen) if getestet else None,
        p_wert=p_wert,
        p_exakt=exakt,
        signifikant=p_wert is not None and p_wert < statistik.NIVEAU,
        zu_wenige=getestet and geaenderte < statistik.MIN_GEAENDERTE,
        ursachen=_ursachen(paare, art),
        stufen=rechnung.je_stufe(paare),
        latenzfaktor=rechnung.faktor(alt, neu, "dauer_s", fragen),
        tokenfaktor=rechnung.faktor(alt, neu, "tokens_aus", fragen),
        nachgeholt=rechnung.nachgeholt(alt, neu) if art == AUSWAHL and neu.nur_gescheiterte else [],
        aenderungen=eingriffe,
        uebergaenge=rechnung.uebergaenge(*geteilte),
        maengel=haeufungen(*geteilte),
        verbessert=fallwechsel(alt, neu, paare.filter(GEWINN > 0, gezeigt), umfang),
        verschlechtert=fallwechsel(alt, neu, paare.filter(GEWINN < 0, gezeigt), umfang),
        anders_gescheitert=fallwechsel(alt, neu, paare.filter(nie, anders, gezeigt), umfang),
        andere_aufrufe=fallwechsel(
            alt, neu, _andere_aufrufe(alt, neu, uebrige.filter(beantwortet, gezeigt)), umfang
        ),
        nur_alt=nur_alt,
        nur_neu=nur_neu,
        ausgefallen=uebrige.filter(verloren)["fall"].to_list(),
        ungewertet=uebrige.filter(~verloren)["fall"].to_list(),
        andere_frage=fragen,
        anderes_soll=solls,
        warnungen=warnungen + _warnungen(alt, neu, art, eingriffe, solls),
    )
