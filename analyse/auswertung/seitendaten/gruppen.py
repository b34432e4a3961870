"""The cases behind the figures of a run and of a comparison, by their ids."""

import polars as pl
from msgspec import Struct

from analyse.auswertung.bericht import Laufbericht, mit_zwei_urteilen
from analyse.auswertung.latenz import Histogramm, faelle_je_klasse
from analyse.auswertung.maengel import faelle_je_haeufung
from analyse.auswertung.vergleich.ergebnis import Vergleich
from analyse.auswertung.vergleich.fallpaare import GEPAART, faelle_je_uebergang
from analyse.auswertung.vergleich.laufpaar import NIE_GELUNGEN, paarung
from analyse.begriffe import OFFENER_AUFRUF, Hinweis
from analyse.laeufe.angleichung import Laufpaar
from analyse.laeufe.lauf import Lauf
from analyse.laeufe.tabellen import BEANTWORTET, EIGENE, GELUNGEN, GESCHNITTEN, GEWERTET, hat


class Laufgruppen(Struct, frozen=True):
    """`maengel` follows the report's list, and `klassen` the histogram's bins."""

    gescheitert: list[str]
    geschnitten: list[str]
    timeouts: list[str]
    hinweise: dict[str, list[str]]
    maengel: list[list[str]]
    klassen: list[list[str]]
    ab_median: list[str]
    ab_p95: list[str]
    anders_veroeffentlicht: list[str]
    ueberwunden: list[str]
    gescheiterte_aufrufe: list[str]
    nebenanfragen: list[str]


class Paargruppen(Struct, frozen=True):
    """`uebergaenge` follows the comparison's list."""

    gepaart: list[str]
    weiter_gescheitert: list[str]
    uebergaenge: list[list[str]]


def _ids(rahmen: pl.DataFrame, *bedingungen: pl.Expr) -> list[str]:
    faelle = rahmen.select(pl.col("fall").filter(*bedingungen)).to_series()
    return faelle.unique(maintain_order=True).to_list()


def _mit_hinweis(lauf: Lauf, hinweis: str) -> list[str]:
    if hinweis == OFFENER_AUFRUF:
        return _ids(lauf.gespraeche, pl.col("offen"))
    return _ids(lauf.antworten, hat(Hinweis(hinweis)))


def _langsame(lauf: Lauf, grenze: float | None) -> list[str]:
    return [] if grenze is None else _ids(lauf.antworten, BEANTWORTET, pl.col("dauer_s") >= grenze)


def laufgruppen(lauf: Lauf, bericht: Laufbericht, histogramm: Histogramm | None) -> Laufgruppen:
    return Laufgruppen(
        gescheitert=_ids(lauf.runden, GEWERTET, ~GELUNGEN),
        geschnitten=_ids(lauf.antworten, GESCHNITTEN),
        timeouts=_ids(lauf.antworten, pl.col("timeout"), ~BEANTWORTET),
        hinweise={hinweis: _mit_hinweis(lauf, hinweis) for hinweis in bericht.hinweise},
        maengel=faelle_je_haeufung(lauf.runden, bericht.maengel),
        klassen=faelle_je_klasse(lauf.antworten, histogramm) if histogramm else [],
        ab_median=_langsame(lauf, bericht.dauer_s.median),
        ab_p95=_langsame(lauf, bericht.dauer_s.p95),
        anders_veroeffentlicht=_ids(mit_zwei_urteilen(lauf), pl.col("veroeffentlicht") != GELUNGEN),
        ueberwunden=lauf.ueberwundene_fehler["fall"].unique(maintain_order=True).to_list(),
        gescheiterte_aufrufe=_ids(lauf.gespraeche, pl.col("gescheiterte") > 0),
        nebenanfragen=_ids(lauf.nebenanfragen, ~EIGENE),
    )


def paargruppen(paar: Laufpaar, vergleich: Vergleich) -> Paargruppen:
    gepaart = paarung(paar, vergleich.andere_frage)
    faelle = gepaart.geteilte.filter(~pl.col("fall").is_in(vergleich.andere_frage), GEPAART)
    je_weg = faelle_je_uebergang(*gepaart.runden)
    return Paargruppen(
        gepaart=faelle["fall"].to_list(),
        weiter_gescheitert=_ids(faelle, NIE_GELUNGEN),
        uebergaenge=[je_weg[weg.alt, weg.neu] for weg in vergleich.uebergaenge],
    )
