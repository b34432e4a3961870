"""The cases behind the figures of a run and of a comparison, by their ids."""

import polars as pl
from msgspec import Struct

from analyse.auswertung.bericht import Laufbericht, mit_zwei_urteilen
from analyse.auswertung.latenz import Histogramm, faelle_je_klasse
from analyse.auswertung.maengel import faelle_je_haeufung
from analyse.auswertung.seitendaten import stufen
from analyse.auswertung.seitendaten.stufen import Stufenquoten
from analyse.auswertung.vergleich import ursachen
from analyse.auswertung.vergleich.ergebnis import Vergleich
from analyse.auswertung.vergleich.fallpaare import GEPAART, faelle_je_uebergang
from analyse.auswertung.vergleich.laufpaar import NIE_GELUNGEN, paarung
from analyse.begriffe import OFFENER_AUFRUF, Hinweis
from analyse.laeufe.angleichung import Laufpaar
from analyse.laeufe.lauf import Lauf
from analyse.laeufe.tabellen import (
    BEANTWORTET,
    EIGENE,
    GELUNGEN,
    GESCHNITTEN,
    GEWERTET,
    fall_ids,
    hat,
    zaehle,
)


class Laufgruppen(Struct, frozen=True):
    """`maengel` and `rat` follow the report's lists, and the `klassen` the histogram's bins."""

    stufen: list[Stufenquoten]
    gescheitert: list[str]
    geschnitten: list[str]
    timeouts: list[str]
    hinweise: dict[str, list[str]]
    maengel: list[list[str]]
    rat: list[list[str]]
    ganze_klassen: list[list[str]]
    geschnittene_klassen: list[list[str]]
    ab_median: list[str]
    ab_p95: list[str]
    ab_max: list[str]
    anders_veroeffentlicht: list[str]
    ueberwunden: list[str]
    gescheiterte_aufrufe: list[str]
    nebenanfragen: list[str]  # none if any belongs to no round


class Paargruppen(Struct, frozen=True):
    """`getestet` is the headline's, and `uebergaenge` follows the comparison's list."""

    getestet: Stufenquoten | None
    stufen: list[Stufenquoten]
    weiter_gescheitert: list[str]
    ursachen: dict[str, list[str]]
    uebergaenge: list[list[str]]


def _mit_hinweis(lauf: Lauf, hinweis: str) -> list[str]:
    if hinweis == OFFENER_AUFRUF:
        return fall_ids(lauf.gespraeche, pl.col("offen"))
    return fall_ids(lauf.antworten, hat(Hinweis(hinweis)))


def laufgruppen(lauf: Lauf, bericht: Laufbericht, histogramm: Histogramm | None) -> Laufgruppen:
    antworten, zeiten, neben = lauf.antworten, bericht.dauer_s, lauf.nebenanfragen

    def klassen(welche: pl.Expr) -> list[list[str]]:
        return faelle_je_klasse(antworten, histogramm, welche) if histogramm else []

    def langsame(grenze: float | None) -> list[str]:
        # The quantiles are rounded to that.
        langsam = pl.col("dauer_s") >= (grenze or 0) - 1e-9
        return fall_ids(antworten, BEANTWORTET & langsam)

    anders = pl.col("veroeffentlicht") != GELUNGEN
    return Laufgruppen(
        stufen=stufen.im_lauf(lauf, bericht),
        gescheitert=fall_ids(lauf.runden, GEWERTET & ~GELUNGEN),
        geschnitten=fall_ids(antworten, GESCHNITTEN),
        timeouts=fall_ids(antworten, pl.col("timeout") & ~BEANTWORTET),
        hinweise={hinweis: _mit_hinweis(lauf, hinweis) for hinweis in bericht.hinweise},
        maengel=faelle_je_haeufung(lauf.runden, bericht.maengel),
        rat=[[] if rat.faelle is None else rat.faelle.to_list() for rat in bericht.rat],
        ganze_klassen=klassen(~GESCHNITTEN),
        geschnittene_klassen=klassen(GESCHNITTEN),
        ab_median=langsame(zeiten.median),
        ab_p95=langsame(zeiten.p95),
        ab_max=langsame(zeiten.max),
        anders_veroeffentlicht=fall_ids(mit_zwei_urteilen(lauf), anders),
        ueberwunden=lauf.ueberwundene_fehler["fall"].to_list(),
        gescheiterte_aufrufe=fall_ids(lauf.gespraeche, pl.col("gescheiterte") > 0),
        nebenanfragen=[] if zaehle(neben, EIGENE) else neben["fall"].to_list(),
    )


def paargruppen(paar: Laufpaar, vergleich: Vergleich) -> Paargruppen:
    gepaart = paarung(paar, vergleich.andere_frage)
    paare = gepaart.geteilte.filter(~pl.col("fall").is_in(vergleich.andere_frage), GEPAART)
    paare = paare.with_columns(ursache=ursachen.je_fall(paar, vergleich.anderes_soll))
    teile, je_weg = ursachen.teile(paare, paar.kopien), faelle_je_uebergang(*gepaart.runden)
    getestete = paare.filter(~pl.any_horizontal("aus_alt", "aus_neu"))
    return Paargruppen(
        getestet=next(stufen.gepaarte(getestete), None),
        stufen=list(stufen.gepaarte(paare)),
        weiter_gescheitert=fall_ids(paare, NIE_GELUNGEN),
        ursachen={name: fall_ids(paare, teil != 0) for name, teil in teile.items()},
        uebergaenge=[je_weg[weg.alt, weg.neu] for weg in vergleich.uebergaenge],
    )
