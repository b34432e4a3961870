"""The report on each run by itself."""

import re
from collections.abc import Sequence
from fractions import Fraction

import polars as pl
from msgspec import Struct
from msgspec.structs import asdict, replace

from analyse.auswertung import statistik
from analyse.auswertung.aufwand import Gespraechszahlen, Nebenanfragen, gespraeche, nebenanfragen
from analyse.auswertung.fallnamen import fallnamen
from analyse.auswertung.fallzeilen import Fallzeile, Umfang, erklaerte_faelle, falltabelle
from analyse.auswertung.latenz import Histogramm, Verteilung, histogramm, verteilung
from analyse.auswertung.maengel import Haeufung, haeufungen
from analyse.auswertung.rat.ergebnis import Rat
from analyse.auswertung.rat.rangfolge import ratschlaege
from analyse.auswertung.schnitte import Schnitte, schnitte
from analyse.auswertung.schranke.ergebnis import Schranke
from analyse.auswertung.schranke.quote import pruefe_quote
from analyse.auswertung.unfertige import Unfertige, unfertige
from analyse.auswertung.verbrauch import Laufverbrauch, Teilsumme, laufverbrauch
from analyse.begriffe import OFFENER_AUFRUF, UNAUFFAELLIG, Befund, Hinweis
from analyse.laeufe.fallname import Fallname
from analyse.laeufe.lauf import Lauf
from analyse.laeufe.regelwirkung import Regelwirkung, regelwirkungen
from analyse.laeufe.runden import STELLE, zaehle_je_fall
from analyse.laeufe.tabellen import (
    BEANTWORTET,
    GELUNGEN,
    NACH_AUSGANG,
    OHNE_AUSGANG,
    haeufigkeiten,
    ist,
    zaehle,
)
from analyse.laeufe.warnungen import warnungen_von
from analyse.meldung import Warnung

_MAX_K = 10
_GESCHEITERTE = [befund for befund in Befund if befund not in UNAUFFAELLIG]
_UMGEWERTET = pl.col("gespeichert") != pl.col("befund")
_OHNE_SOLL_GESPEICHERT = ist(Befund.OHNE_SOLL, spalte="gespeichert")


class Stufe(Struct, frozen=True):
    bewertet: int
    gelungen: int
    quote: float | None
    median_s: float | None


class Uebereinstimmung(Struct, frozen=True):
    """Rounds with a verdict of ours and a published one, and how many agree on success."""

    runden: int
    gleich: int


class Laufbericht(Laufverbrauch, frozen=True):
    """Rates and `befunde` count rounds; hints, dialects, cuts and times count answers."""

    tag: str
    name: str
    datei: str
    zeilen: int
    uebersprungen: int
    faelle: int
    runden: int
    bewertet: int
    gelungen: int
    quote: float | None
    intervall: tuple[float, float] | None
    anfragefehler: int  # and `unfertig`, for programs that take 0 to mean a whole run
    unfertig: int
    geplant: int | None
    fehlende_runden: int
    befunde: dict[str, int]
    stufen: dict[str, Stufe]
    dauer_s: Verteilung
    erstes_token_s: Verteilung
    schnitte: Schnitte
    hinweise: dict[str, int]
    dialekte: dict[str, int]
    maengel: list[Haeufung]
    wackelnd: list[str]
    pass_k: dict[int, float]
    gespeichert: int
    neu_beurteilt: int
    wie_gespeichert: bool
    parser: list[str]
    rat: list[Rat]
    gespraeche: Gespraechszahlen | None
    regeln: list[Regelwirkung]
    veroeffentlicht: Uebereinstimmung | None
    ausgaenge: dict[str, int]  # the rounds that their log's outcome decides, by its field
    ohne_ausgang: int  # those that have no verdict for lack of it
    # Of `neu_beurteilt`, the answers that had no `soll` then, and those that have another now.
    erstmals_mit_soll: int
    mit_anderem_soll: int
    verloren: bool
    nebenanfragen: Nebenanfragen | None
    ueberwundene_fehler: int  # failed requests that were asked again
    gescheiterte_aufrufe: int | None  # flagged, or matching --fehlschlag; a total as the tokens are
    ohne_ergebnis: Unfertige | None

    @property
    def ohne_antwort(self) -> int:
        """The request errors, as a reader understands the word."""
        return self.anfragefehler - self.unfertig


class Bericht(Struct, frozen=True):
    laeufe: list[Laufbericht]
    histogramm: Histogramm | None
    falltabelle: list[Fallzeile]
    fallnamen: dict[str, Fallname]
    warnungen: list[Warnung]
    schranke: Schranke | None


def stufenfolge(text: str) -> list[tuple[str, int, str]]:
    """A sort key that puts S2 before S10."""
    return [(wort, len(zahl), zahl) for wort, zahl in re.findall(r"(\D*)(\d*)", text)]


def _stufen(lauf: Lauf) -> dict[str, Stufe]:
    mit_soll = pl.col("mit_soll")
    quoten = lauf.runden.lazy().group_by("stufe").agg(mit_soll.sum(), (GELUNGEN & mit_soll).sum())
    antworten = lauf.antworten.select("stufe", "befund", "dauer_s").filter(BEANTWORTET)
    zeiten = dict(antworten.group_by("stufe").agg(pl.col("dauer_s").median().round(9)).rows())
    return {
        stufe: Stufe(
            bewertet, gelungen, gelungen / bewertet if bewertet else None, zeiten.get(stufe)
        )
        for stufe, bewertet, gelungen in sorted(
            quoten.collect().rows(), key=lambda r: stufenfolge(r[0])
        )
    }


def intervall_der_quote(faelle: pl.DataFrame, quote: float) -> tuple[float, float]:
    # Kish's count: the number of cases if all have equally many rounds, and fewer otherwise.
    runden = pl.col("bewertet").cast(pl.Float64)
    return statistik.wilson(quote, faelle.select(runden.sum() ** 2 / (runden**2).sum()).item())


def _pass_k(faelle: pl.DataFrame) -> dict[int, float]:
    faelle = faelle.select("gelungen", "runden").filter(pl.col("runden") > 0)
    if (ueblich := min(min(faelle["runden"].mode(), default=0), _MAX_K)) < 2:
        return {}
    gruppen = faelle.filter(pl.col("runden") >= ueblich).group_by("gelungen", "runden").len()
    anzahlen = {(gelungen, runden): n for gelungen, runden, n in gruppen.rows()}
    return {k: statistik.pass_hoch(k, anzahlen) for k in range(1, ueblich + 1)}


def mit_zwei_urteilen(lauf: Lauf) -> pl.DataFrame:
    """The rounds that have a published verdict, and another by their calls."""
    antworten = lauf.antworten.select("position", "veroeffentlicht", "erfolg").filter(~NACH_AUSGANG)
    runden = lauf.runden.filter("mit_soll")
    return runden.join(antworten.drop_nulls("veroeffentlicht"), "position", maintain_order="left")


def _uebereinstimmung(lauf: Lauf) -> Uebereinstimmung | None:
    if not lauf.antworten["veroeffentlicht"].count():
        return None
    runden = mit_zwei_urteilen(lauf)
    gleich = zaehle(runden, pl.col("veroeffentlicht") == GELUNGEN)
    return Uebereinstimmung(runden.height, gleich) if runden.height else None


def _hinweise(lauf: Lauf) -> dict[str, int]:
    listen = haeufigkeiten(lauf.antworten["hinweise"]).items()
    anzahlen = {h.value: sum(n for liste, n in listen if h in liste.split()) for h in Hinweis}
    anzahlen[OFFENER_AUFRUF] = zaehle(lauf.gespraeche, pl.col("offen"))
    return {hinweis: anzahl for hinweis, anzahl in anzahlen.items() if anzahl}


def laufbericht(lauf: Lauf, mit_rat: bool = True) -> Laufbericht:
    """Advice reads lines again. It is spared on request, unless it puts the verdicts in doubt."""
    zeilen, geschnitten, hinweise = lauf.antworten, schnitte(lauf.antworten), _hinweise(lauf)
    mit_rat |= Hinweis.UNBEKANNTES_FORMAT in hinweise
    faelle = zaehle_je_fall(lauf.runden, "bewertet", "runden", "gelungen", stelle=STELLE)
    bewertet, gelungen = faelle.select(pl.col("bewertet", "gelungen").sum()).row(0)
    quote = gelungen / bewertet if bewertet else None
    wackelt = pl.col("gelungen").is_between(0, pl.col("runden"), closed="none")
    befunde = haeufigkeiten(lauf.runden["befund"])
    verbrauch = laufverbrauch(lauf, gelungen)
    gescheiterte = zaehle(lauf.gespraeche, pl.col("gescheiterte"))
    if (ohne_flaggen := zeilen["mit_fehlerflagge"].null_count()) and gescheiterte:
        verbrauch.teilsummen["gescheiterte_aufrufe"] = Teilsumme(gescheiterte, ohne_flaggen)
    return Laufbericht(
        **asdict(verbrauch),
        tag=lauf.namen.tag,
        name=lauf.name,
        datei=lauf.quelle.name,
        zeilen=zeilen.height,
        uebersprungen=lauf.uebersprungen,
        faelle=faelle.height,
        runden=lauf.runden.height,
        bewertet=bewertet,
        gelungen=gelungen,
        quote=quote,
        intervall=None if quote is None else intervall_der_quote(faelle, quote),
        anfragefehler=zaehle(lauf.runden, ~BEANTWORTET),
        unfertig=befunde.get(Befund.UNFERTIG, 0),
        geplant=lauf.geplant,
        fehlende_runden=lauf.fehlende_runden,
        befunde=befunde,
        stufen=_stufen(lauf),
        dauer_s=verteilung(zeilen),
        erstes_token_s=verteilung(zeilen, "erstes_token_s"),
        schnitte=geschnitten,
        hinweise=hinweise,
        dialekte=haeufigkeiten(zeilen["dialekt"]),
        maengel=haeufungen(lauf.runden),
        wackelnd=lauf.runden["fall"].gather(faelle.filter(wackelt)["stelle"].sort()).to_list(),
        pass_k=_pass_k(faelle),
        gespeichert=zeilen["gespeichert"].count(),
        neu_beurteilt=zaehle(zeilen, _UMGEWERTET),
        wie_gespeichert=lauf.optionen.wie_gespeichert,
        parser=lauf.parser,
        rat=ratschlaege(lauf, geschnitten) if mit_rat else [],
        gespraeche=gespraeche(lauf),
        regeln=regelwirkungen(lauf),
        veroeffentlicht=_uebereinstimmung(lauf),
        ausgaenge=haeufigkeiten(lauf.gespraeche.filter(~OHNE_AUSGANG)["erfolg"]),
        ohne_ausgang=zaehle(lauf.gespraeche, OHNE_AUSGANG),
        erstmals_mit_soll=zaehle(zeilen, _UMGEWERTET & _OHNE_SOLL_GESPEICHERT & pl.col("mit_soll")),
        mit_anderem_soll=zaehle(
            zeilen, _UMGEWERTET & ~_OHNE_SOLL_GESPEICHERT & pl.col("aus_faellen")
        ),
        verloren=lauf.verloren,
        nebenanfragen=nebenanfragen(lauf),
        ueberwundene_fehler=lauf.ueberwundene_fehler.height,
        gescheiterte_aufrufe=None if ohne_flaggen else gescheiterte,
        ohne_ergebnis=unfertige(lauf),
    )


def genannte_faelle(bericht: Laufbericht, umfang: Umfang) -> list[str]:
    beispiele = [rat.fall for rat in bericht.rat if rat.fall]
    beispiele += bericht.ohne_ergebnis.faelle[:1] if bericht.ohne_ergebnis else ()
    return [*bericht.wackelnd[: umfang.erklaert], *beispiele]


def bericht(
    laeufe: Sequence[Lauf], umfang: Umfang, mindestquote: Fraction | None = None
) -> Bericht:
    """With a `mindestquote` it has a gate. If that fails, the failed cases are listed."""
    berichte = [laufbericht(lauf) for lauf in laeufe]
    schranke = None if mindestquote is None else pruefe_quote(laeufe, mindestquote)
    gruende = schranke.gruende if schranke else []
    if gruende and not (umfang.falltabelle or umfang.befunde):
        umfang = replace(umfang, befunde=_GESCHEITERTE)
    tabelle = falltabelle(laeufe, umfang, {}) if umfang.falltabelle or umfang.befunde else []
    genannte = [fall for bericht in berichte for fall in genannte_faelle(bericht, umfang)]
    genannte += (fall for grund in gruende for fall in grund.faelle[: umfang.erklaert])
    return Bericht(
        berichte,
        histogramm([(lauf.name, lauf.antworten) for lauf in laeufe]),
        tabelle,
        fallnamen(laeufe, [*genannte, *erklaerte_faelle(tabelle)]),
        warnungen_von(laeufe),
        schranke,
    )
