"""One run against another.

Change, causes and tests all rest on the paired cases: those with the same question, a `soll` and an
answer in both runs. Every other case is named in a list of its own.
"""

import polars as pl
from msgspec import Struct
from msgspec.structs import asdict, replace

from analyse.auswertung.fallzeilen import Umfang, mit_befund
from analyse.auswertung.maengel import haeufungen
from analyse.auswertung.schranke.ergebnis import Zaehlweise
from analyse.auswertung.schranke.verbote import neue_verbotene
from analyse.auswertung.vergleich import einzelne, fallpaare, ursachen
from analyse.auswertung.vergleich.eingriffe import aenderungen
from analyse.auswertung.vergleich.ergebnis import Fallwechsel, Vergleich, Vergleichsart
from analyse.auswertung.vergleich.fallpaare import GEPAART, GESUNKEN, GEWINN, GEWINN_GELIEFERT
from analyse.auswertung.vergleich.groessen import aufwandspaar, groessen, kostenfaktor
from analyse.auswertung.vergleich.luecken import abbrueche_im_rauschen, luecken
from analyse.auswertung.vergleich.massstab import am_massstab
from analyse.auswertung.vergleich.neue_aufrufe import neue_aufrufe
from analyse.auswertung.vergleich.rauschen import Paartests
from analyse.auswertung.vergleich.schranke import verluste
from analyse.auswertung.vergleich.vorbehalte import vorbehalte
from analyse.auswertung.vergleich.wechsel import fallwechsel, rueckfaelle, wortwechsel
from analyse.auswertung.vergleich.wie_zuvor import gemacht_aus, wie_zuvor
from analyse.begriffe import UNZUGESTELLT, Hinweis, Schrankenart
from analyse.fehler import Eingabefehler
from analyse.laeufe.andere_fragen import abweichende_faelle, mit_anderer_frage
from analyse.laeufe.angleichung import Laufpaar
from analyse.laeufe.runden import RUNDE, faelle_aus
from analyse.laeufe.tabellen import BEANTWORTET, GELUNGEN, UNFERTIG, fall_ids, hat, zaehle

_BEANTWORTET = (pl.col("antworten") > 0) & (pl.col("antworten_neu") > 0)
_VERLOREN = (pl.col("runden") > 0) | ((pl.col("antworten") > 0) & ~_BEANTWORTET)
NIE_GELUNGEN = (pl.col("gelungen") == 0) & (pl.col("gelungen_neu") == 0)
_ANDERER_MANGEL = (pl.col("befund") != pl.col("befund_neu")) | pl.col("maengel").ne_missing(
    pl.col("maengel_neu")
)
_SCHLECHTER = GESUNKEN | ((pl.col("gelungen") > 0) & ~GEPAART)
_NUR_BEURTEILT = GELUNGEN & ~pl.col("geliefert")
_DURCH_SERVER = GEWINN.clip(upper_bound=0) > GEWINN_GELIEFERT


def _mit_anderem_soll(paar: Laufpaar) -> set[str]:
    alt, neu = paar.alt, paar.neu
    faelle = set(abweichende_faelle(alt.gelesen, neu.gelesen, "soll_summe"))
    if not (alt.gespraeche["ziel"].count() or neu.gespraeche["ziel"].count()):
        return faelle
    a, b = (
        pl.concat(
            [
                seite.gespraeche.select("fall", pl.col("ziel").cast(pl.String)).drop_nulls(),
                seite.gelesen.filter("mit_soll", pl.col("ziel").is_null()).select(
                    "fall", ziel=pl.lit("")
                ),
            ]
        ).unique()
        for seite in (alt, neu)
    )
    return faelle | (set(a["fall"]) & set(b["fall"])) - set(a.join(b, on=["fall", "ziel"])["fall"])


def _art(paar: Laufpaar) -> Vergleichsart:
    if paar.kopien:
        return Vergleichsart.NEUBEWERTUNG
    gewaehlt = paar.alt.lauf.erste.kopf.nur or paar.neu.lauf.erste.kopf.nur
    return Vergleichsart.AUSWAHL if gewaehlt else Vergleichsart.AUFNAHMEN


def _ist_nachgeholt(paar: Laufpaar) -> bool:
    return _art(paar) is Vergleichsart.AUSWAHL and bool(paar.neu.lauf.erste.kopf.nur)


def _ist_in(faelle: pl.DataFrame) -> pl.Expr:
    return pl.col("fall").hash().is_in(faelle["fall"].hash().implode())


class Paarung(Struct, frozen=True):
    """The shared cases side by side, and each run's rounds of those that ask alike."""

    geteilte: pl.DataFrame
    runden: list[pl.DataFrame]


def paarung(paar: Laufpaar, umformulierte: list[str]) -> Paarung:
    alt, neu = paar.alt.lauf.runden, paar.neu.lauf.runden
    if _ist_nachgeholt(paar):
        # Rounds that were not sent again say nothing about those that were.
        alt = alt.join(neu, on=RUNDE, how="semi", maintain_order="left")
    geteilte = fallpaare.stelle_nebeneinander(faelle_aus(alt), faelle_aus(neu))
    a, b, mit_rauschen = paar.alt.lauf, paar.neu.lauf, _art(paar) is Vergleichsart.AUFNAHMEN
    geteilte = geteilte.with_columns(
        aus_alt=pl.col("fall").is_in(gemacht_aus(a, b).implode()) & mit_rauschen,
        aus_neu=pl.col("fall").is_in(gemacht_aus(b, a).implode()) & mit_rauschen,
    )
    gleich_gefragt = _ist_in(geteilte) & ~pl.col("fall").is_in(umformulierte)
    runden = [r.select("fall", "befund", "maengel").filter(gleich_gefragt) for r in (alt, neu)]
    return Paarung(geteilte, runden)


def vergleiche_paar(
    paar: Laufpaar, umfang: Umfang, schranke: Schrankenart | None = None
) -> Vergleich:
    """With a `schranke`, also what only that gate needs."""
    mit_aufrufen = schranke is Schrankenart.AUFRUFE
    alt, neu, art = paar.alt.lauf, paar.neu.lauf, _art(paar)
    fragen = mit_anderer_frage(alt, neu)
    solls = sorted(_mit_anderem_soll(paar) - set(fragen))
    eingriffe = aenderungen(paar, fragen, solls)

    gepaart = paarung(paar, fragen)
    geteilte, runden = gepaart.geteilte, gepaart.runden
    ohne_inhalt = [
        f for lauf in (alt, neu) for f in fall_ids(lauf.antworten, hat(Hinweis.OHNE_INHALT))
    ]
    if geteilte.is_empty() and ohne_inhalt:
        grund = "answers whose content was not logged have none"
        raise Eingabefehler(f"{alt.name} and {neu.name} have no case in common; {grund}")
    unbekannt = pl.col("fall").is_in(ohne_inhalt)
    pruefbar = _BEANTWORTET & ~unbekannt
    geteilt, umformuliert = _ist_in(geteilte), pl.col("fall").is_in(fragen)
    mit_rauschen, verhalten = art is Vergleichsart.AUFNAHMEN, None
    if mit_rauschen:
        # Loaded only now, so that numpy takes no memory beside the processes that read.
        from analyse.auswertung.verhalten.pruefung import verhaltenstest

        # Where most questions differ, as a simulated user's do, nothing else is left to check.
        gefragte = geteilte if 2 * len(fragen) > geteilte.height else geteilte.filter(~umformuliert)
        verhalten = verhaltenstest(alt, neu, gefragte.filter(~unbekannt))
    # Before the large lists exist, to spare memory.
    uebergaenge, maengel = fallpaare.uebergaenge(*runden), haeufungen(*runden)
    latenz, tokens = fallpaare.faktoren(alt, neu, fragen)
    wertpaare = groessen(alt, neu, fragen, auswahl=art is Vergleichsart.AUSWAHL)
    faelle = geteilte.filter(~umformuliert).with_columns(ursache=ursachen.je_fall(paar, solls))
    paare, uebrige = faelle.filter(GEPAART), faelle.filter(~GEPAART)

    tests = Paartests(art)
    test, geliefert = tests.teste(paare, Zaehlweise.BEURTEILT), None
    if any(
        zaehle(lauf.antworten, hat(*UNZUGESTELLT)) or zaehle(lauf.runden, _NUR_BEURTEILT)
        for lauf in (alt, neu)
    ):
        geliefert = tests.teste(paare, Zaehlweise.GELIEFERT)
    mit_urteilen = schranke is not None and schranke is not Schrankenart.VERHALTEN
    gemessene = am_massstab(paar, geteilte, schranke) if schranke and mit_urteilen else geteilte
    gemessene_paare = gemessene.filter(~umformuliert & GEPAART)
    rueckfaellige = gemessene_paare.filter(GEWINN < 0).join(
        paare.filter(GEWINN < 0), on="fall", how="anti", maintain_order="left"
    )
    nie_beantwortet = ~BEANTWORTET.any().over("fall")

    def gelistet(auswahl: pl.DataFrame) -> pl.DataFrame:
        if auswahl.is_empty():
            return auswahl
        belegt = pl.col("fall").is_in(test.belegt_besser + test.belegt_schlechter)
        auswahl = auswahl.filter(mit_befund([alt, neu], umfang.befunde)).with_columns(belegt=belegt)
        return auswahl.sort(~pl.col("belegt"), maintain_order=True)

    def liste(auswahl: pl.DataFrame, nur_aufrufe: bool = False) -> list[Fallwechsel]:
        return fallwechsel(alt, neu, gelistet(auswahl), umfang, nur_aufrufe)

    gefunden = verhalten.merkmale if verhalten else []
    andere_aufrufe = einzelne.andere_aufrufe(alt, neu, uebrige.filter(pruefbar), gefunden)
    if unfertige := fall_ids(neu.runden, UNFERTIG):
        # An unfinished round has no verdict, but the calls that it made are known.
        offene = faelle.filter(pl.col("fall").is_in(unfertige), ~_ist_in(andere_aufrufe))
        andere_aufrufe = pl.concat([andere_aufrufe, neue_aufrufe(alt, neu, offene)], how="diagonal")
    gleiche_aufrufe = faelle.filter(pruefbar, ~_ist_in(andere_aufrufe))
    andere_worte = einzelne.andere_worte(alt, neu, gleiche_aufrufe, gefunden)
    neue = (
        neue_aufrufe(alt, neu, geteilte.filter(~unbekannt)) if mit_aufrufen else geteilte.clear()
    ).with_columns(ursache=None)

    vergleich = Vergleich(
        **asdict(test),
        alt=alt.name,
        neu=neu.name,
        art=art,
        verhalten=verhalten,
        wie_zuvor=wie_zuvor(alt, neu, paare, verhalten) if verhalten else None,
        geliefert=geliefert,
        durch_server=fall_ids(paare, _DURCH_SERVER),
        luecken=(fehlend := luecken(paar, geteilte)),
        abbrueche_im_rauschen=abbrueche_im_rauschen(fehlend.zuege, paar),
        ursachen=ursachen.aufteilung(paare, paar.kopien),
        stufen=fallpaare.paarquoten(paare, pl.col("stufe_neu")),
        latenzfaktor=latenz.wert,
        tokenfaktor=tokens.wert,
        kostenfaktor=kostenfaktor(alt, neu, wertpaare),
        groessen=wertpaare,
        aufwand=aufwandspaar(wertpaare) if art is not Vergleichsart.AUSWAHL else None,
        nachgeholt=fallpaare.nachgeholte_antworten(alt, neu) if _ist_nachgeholt(paar) else [],
        aenderungen=eingriffe.liste,
        unverglichen=eingriffe.unverglichen,
        uebergaenge=uebergaenge,
        maengel=maengel,
        verbessert=liste(paare.filter(GEWINN > 0)),
        verschlechtert=liste(paare.filter(GEWINN < 0)),
        anders_gescheitert=liste(paare.filter(NIE_GELUNGEN, _ANDERER_MANGEL)),
        andere_aufrufe=liste(andere_aufrufe),
        andere_worte=wortwechsel(alt, neu, gelistet(andere_worte), umfang),
        neue_aufrufe=liste(neue, nur_aufrufe=True),
        mit_neuen_aufrufen=neue["fall"].to_list(),
        nach_aufrufen=zaehle(geteilte, pruefbar) if mit_aufrufen else 0,
        nicht_nach_aufrufen=fall_ids(geteilte, ~pruefbar) if mit_aufrufen else [],
        nur_alt=fall_ids(alt.runden, ~geteilt),
        nur_neu=fall_ids(neu.runden, ~geteilt),
        ausgefallen=fall_ids(uebrige, _VERLOREN)
        + fall_ids(neu.runden.filter(~geteilt), nie_beantwortet),
        ohne_ergebnis=unfertige,
        ungewertet=fall_ids(uebrige, ~_VERLOREN),
        andere_frage=fragen,
        andere_frage_schlechter=fall_ids(gemessene, umformuliert & _SCHLECHTER),
        anderes_soll=solls,
        warnungen=list(vorbehalte(paar, eingriffe)),
        eingriffe=ursachen.eingriffe_in(eingriffe.liste),
        durch_soll=ursachen.durch_soll(paar, paare, solls),
        weiter_gescheitert=zaehle(paare, NIE_GELUNGEN),
        latenzfaelle=latenz.faelle,
        latenzmittel=latenz.mittel,
        verbotene=neue_verbotene(alt, neu),
        ohne_zeile=neu.ungetroffen,
        unpruefbar=neu.unpruefbare,
        rueckfaelle=rueckfaelle(neu, rueckfaellige, umfang),
        schrankentests=list(tests.der_schranke(gemessene_paare, paare)) if mit_urteilen else [],
    )
    return replace(vergleich, verluste=list(verluste(alt, neu, vergleich)))
