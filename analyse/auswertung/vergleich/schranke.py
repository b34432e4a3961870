"""The gate on a comparison. It passes only what it has checked, and says what that was."""

from collections.abc import Iterator, Sequence

import polars as pl
from msgspec import Struct
from msgspec.structs import replace

from analyse.auswertung.bericht import Laufbericht
from analyse.auswertung.schranke.ergebnis import Pruefumfang, Schranke, Zaehlweise
from analyse.auswertung.schranke.gruende import (
    bei,
    unbeurteilbares,
    ungeprueftes,
    unklares,
    unvollstaendiges,
    vorbehalte_zu,
)
from analyse.auswertung.statistik import MIN_GEAENDERTE
from analyse.auswertung.verbrauch import ohne_kosten
from analyse.auswertung.vergleich.ausgaenge import ungleich_beurteilte
from analyse.auswertung.vergleich.ergebnis import (
    Paartest,
    Schrankentest,
    Vergleich,
    Vergleichsart,
)
from analyse.auswertung.vergleich.fallpaare import langsamere
from analyse.auswertung.vergleich.groessen import teurere
from analyse.auswertung.vergleich.platzhalter import mit_verschobenen_nummern
from analyse.auswertung.verhalten.ergebnis import Verhaltenstest, WieZuvor
from analyse.begriffe import OHNE_URTEILE, TESTENDE, Befund, Schrankenart
from analyse.erwartung.preise import tabellenkopf
from analyse.laeufe.angleichung import Laufpaar
from analyse.laeufe.lauf import Lauf
from analyse.laeufe.tabellen import (
    BEANTWORTET,
    GELUNGEN,
    GEWERTET,
    OHNE_AUSGANG,
    fall_ids,
    ist,
)
from analyse.meldung import Meldung, meldung

_MIT_RAUSCHEN: dict[Schrankenart | None, Schrankenart] = {
    Schrankenart.FALL: Schrankenart.BELEGT,
    Schrankenart.AUFRUFE: Schrankenart.VERHALTEN,
}
_EINZELNE = {"schlechter", "schlechter_ohne_test", "neue_aufrufe"}


class Anspruch(Struct, frozen=True):
    art: Schrankenart | None = None
    max_latenzfaktor: float | None = None
    max_kostenfaktor: float | None = None


class Pruefling(Struct, frozen=True):
    """A pair of runs, with the report on each and their comparison."""

    paar: Laufpaar
    alt: Laufbericht
    neu: Laufbericht
    vergleich: Vergleich


def verluste(alt: Lauf, neu: Lauf, vergleich: Vergleich) -> Iterator[Meldung]:
    """Where the new run has less than the old. Every gate fails on that."""
    yield from bei("verlorene_faelle", vergleich.nur_alt + vergleich.sonst(vergleich.ausgefallen))
    yield from unvollstaendiges(neu)
    yield from bei("weniger_runden", vergleich.luecken.runden)
    yield from bei("abgebrochen", vergleich.luecken.zuege, alt=alt.name)
    yield from bei("soll_verloren", vergleich.luecken.soll)
    if neu.uebersprungen > alt.uebersprungen:
        yield meldung("mehr_unlesbare", danach=neu.uebersprungen, davor=alt.uebersprungen)
    for lauf in (alt, neu):
        yield from unklares(lauf)


def _mehr_anfragefehler(pruefling: Pruefling, art: Schrankenart | None) -> Iterator[Meldung]:
    alt, neu, vergleich = pruefling.alt, pruefling.neu, pruefling.vergleich
    davor, danach = alt.ohne_antwort, neu.ohne_antwort
    if danach * alt.runden > davor * neu.runden:
        ids = fall_ids(pruefling.paar.neu.lauf.runden, ist(Befund.ANFRAGEFEHLER))
        yield meldung(
            "mehr_anfragefehler",
            ids,
            danach=danach,
            runden=neu.runden,
            davor=davor,
            alte=alt.runden,
        )
    # Errors that only moved to other cases leave the run's share as it was.
    elif art:
        yield from bei("verschobene_anfragefehler", vergleich.sonst(vergleich.luecken.antworten))


def _neues_verhalten(vergleich: Vergleich) -> Iterator[Meldung]:
    yield from bei("neue_aufrufe", vergleich.mit_neuen_aufrufen, alt=vergleich.alt)
    yield from bei("neue_faelle", vergleich.nur_neu, alt=vergleich.alt)
    if not vergleich.nach_aufrufen:
        yield meldung("nichts_verglichen")


def _anderes_verhalten(test: Verhaltenstest | None) -> Iterator[Meldung]:
    if not test:
        yield meldung("kein_verhaltenstest")
    elif test.signifikant:
        faelle = dict.fromkeys(fall for merkmal in test.merkmale for fall in merkmal.faelle)
        yield meldung("anderes_verhalten", list(faelle), p=test.p_wert)
    elif test.zu_wenige:
        yield meldung("zu_wenige_fuer_verhalten")


def _nicht_wie_zuvor(zuvor: WieZuvor) -> Iterator[Meldung]:
    if zuvor.signifikant:
        yield from bei("nicht_wie_zuvor", zuvor.schlechtere, p=zuvor.p_wert)
    else:
        yield from bei("zuvor_ohne_test", zuvor.ungeprueft)


def _belegte_einbrueche(test: Paartest, faelle: list[str], einzeln: bool) -> Iterator[Meldung]:
    if test.getestet and test.signifikant and test.getestet.aenderung < 0:
        yield meldung("einbruch", faelle, punkte=-100 * test.getestet.aenderung)
    if einzeln:
        yield from bei("belegt_schlechter", test.belegt_schlechter)


def _getestete(gezaehlt: Schrankentest, faelle: list[str], einzeln: bool) -> Iterator[Meldung]:
    """A run meets what was accepted from it by construction, so a fall from there may be noise."""
    gruende = list(_belegte_einbrueche(gezaehlt.test, faelle, einzeln))
    if any(_belegte_einbrueche(gezaehlt.beleg, [], einzeln)):
        return iter(gruende)
    return bei("seit_annahme", list(dict.fromkeys(f for grund in gruende for f in grund.faelle)))


def _einbrueche(art: Schrankenart, gezaehlt: Schrankentest) -> Iterator[Meldung]:
    test, belegt = gezaehlt.test, art is Schrankenart.BELEGT
    if not test.gepaart:
        yield from () if art is Schrankenart.AUFRUFE else [meldung("nichts_verglichen")]
        return
    schlechtere = gezaehlt.ohne_zuvor if art in TESTENDE else gezaehlt.schlechtere
    getestet = test.getestet if art in TESTENDE else test.gepaart
    wenige = not getestet or getestet.faelle < MIN_GEAENDERTE
    if gezaehlt.zaehlweise is Zaehlweise.MIT_FEHLERN:
        # Errors fail these gates only beyond noise, which few cases can show only one by one.
        if art in TESTENDE:
            yield from _getestete(gezaehlt, schlechtere, belegt or wenige)
    elif art is Schrankenart.FALL or test.p_wert is None:
        yield from bei("schlechter", schlechtere)
    else:
        if art in TESTENDE:
            yield from _getestete(gezaehlt, schlechtere, belegt)
        if wenige:
            ungeprueft = gezaehlt.zu_wenige_runden if belegt else schlechtere
            yield from bei("schlechter_ohne_test", ungeprueft)


def _rueckschritte(art: Schrankenart, tests: list[Schrankentest]) -> Iterator[Meldung]:
    """Each once, under the first way of counting that shows it."""
    gruende: dict[Meldung, Zaehlweise] = {}
    for test in tests:
        for grund in _einbrueche(art, test):
            gruende.setdefault(grund, test.zaehlweise)
    for grund, zaehlweise in gruende.items():
        yield replace(grund, werte=grund.werte | {"zaehlweise": zaehlweise})


def _ohne_vorlage(pruefling: Pruefling) -> list[str]:
    """The cases that fail now, and may have succeeded if the old run had got to their end."""
    alt, neu = pruefling.paar.alt.lauf.runden, pruefling.paar.neu.lauf.runden
    offene = pl.col("fall").is_in(pruefling.vergleich.ungewertet)
    faelle = fall_ids(alt.filter(offene), ~BEANTWORTET.any().over("fall"))
    return fall_ids(neu, pl.col("fall").is_in(faelle) & GEWERTET & ~GELUNGEN)


def _an_faellen(art: Schrankenart, pruefling: Pruefling) -> Iterator[Meldung]:
    vergleich = pruefling.vergleich
    for seite in (pruefling.paar.alt, pruefling.paar.neu):
        yield from unbeurteilbares(seite.lauf)
    if art is Schrankenart.AUFRUFE:
        yield from _neues_verhalten(vergleich)
    if art is Schrankenart.VERHALTEN:
        yield from _anderes_verhalten(vergleich.verhalten)
    else:
        if art in TESTENDE and vergleich.wie_zuvor:
            yield from _nicht_wie_zuvor(vergleich.wie_zuvor)
        yield from _rueckschritte(art, vergleich.schrankentests)
    if art not in OHNE_URTEILE:
        yield from bei("ohne_vorlage", _ohne_vorlage(pruefling), alt=vergleich.alt)
    yield from bei("andere_frage_schlechter", vergleich.andere_frage_schlechter)
    yield from bei("verbotene", list(vergleich.verbotene), neu=True)
    yield from ungeprueftes(pruefling.paar.neu.lauf)
    if not pruefling.paar.kopien:
        yield from bei("ungleich_beurteilt", ungleich_beurteilte(pruefling.paar))
        yield from bei("verschobene_nummern", mit_verschobenen_nummern(pruefling.paar, art))


def _an_latenzen(grenze: float, pruefling: Pruefling) -> Iterator[Meldung]:
    davor, danach = (
        lauf.zeilen - lauf.dauer_s.anzahl - lauf.ohne_antwort
        for lauf in (pruefling.alt, pruefling.neu)
    )
    if danach > davor:
        ids = fall_ids(pruefling.paar.neu.lauf.antworten, BEANTWORTET & pl.col("dauer_s").is_null())
        yield meldung("mehr_ohne_latenz", ids, danach=danach, davor=davor)
    median, mittel = pruefling.vergleich.latenzfaktor, pruefling.vergleich.latenzmittel
    if median is None or mittel is None:
        yield meldung("keine_latenzen")
    elif not (median <= grenze and mittel <= grenze):
        alt, neu = pruefling.paar.alt.lauf, pruefling.paar.neu.lauf
        faelle = langsamere(alt, neu, pruefling.vergleich.andere_frage, grenze)
        if median <= grenze:
            yield meldung("latenzmittel", faelle, faktor=mittel, grenze=grenze)
        else:
            yield meldung("latenz", faelle, faktor=median, grenze=grenze)


def _ohne_kosten(lauf: Lauf) -> Iterator[Meldung]:
    zeilen, name = ohne_kosten(lauf), lauf.name
    gezaehlt = pl.col("tokens_ein").is_not_null() & pl.col("tokens_aus").is_not_null()
    if modelle := zeilen.filter(gezaehlt)["modell"].to_list():
        faelle, tabelle = fall_ids(zeilen, gezaehlt), tabellenkopf(modelle[0])
        yield meldung("ohne_preis", faelle, name=name, anzahl=len(modelle), tabelle=tabelle)
    anzahl = zeilen.height - len(modelle)
    yield from bei("ohne_tokens", fall_ids(zeilen, ~gezaehlt), name=name, anzahl=anzahl)


def _an_kosten(grenze: float, pruefling: Pruefling) -> Iterator[Meldung]:
    alt, neu, vergleich = pruefling.paar.alt.lauf, pruefling.paar.neu.lauf, pruefling.vergleich
    paar, faktor = vergleich.groessen.get("kosten"), vergleich.kostenfaktor
    if unbekannte := [*_ohne_kosten(alt), *_ohne_kosten(neu)]:
        yield from unbekannte
    elif not (paar and paar.faelle):
        yield meldung("keine_kosten")
    elif faktor is None:
        yield meldung("kosten_statt_keiner", alt=pruefling.alt.name)
    elif not faktor <= grenze:
        ohne, auswahl = vergleich.andere_frage, vergleich.art is Vergleichsart.AUSWAHL
        faelle = teurere(alt, neu, ohne, auswahl, grenze)
        yield meldung("kosten", faelle, faktor=faktor, grenze=grenze)


def _gruende(anspruch: Anspruch, pruefling: Pruefling) -> Iterator[Meldung]:
    geduldet = anspruch.art in TESTENDE and pruefling.vergleich.abbrueche_im_rauschen
    yield from (
        v for v in pruefling.vergleich.verluste if not (geduldet and v.art == "abgebrochen")
    )
    if anspruch.art not in TESTENDE:
        yield from _mehr_anfragefehler(pruefling, anspruch.art)
    if anspruch.art:
        yield from _an_faellen(anspruch.art, pruefling)
    if anspruch.max_latenzfaktor is not None:
        yield from _an_latenzen(anspruch.max_latenzfaktor, pruefling)
    if anspruch.max_kostenfaktor is not None:
        yield from _an_kosten(anspruch.max_kostenfaktor, pruefling)


def _umfang(anspruch: Anspruch, pruefling: Pruefling) -> Pruefumfang:
    neu, vergleich, grenze = pruefling.neu, pruefling.vergleich, anspruch.max_latenzfaktor
    beurteilte = None
    if anspruch.art is Schrankenart.AUFRUFE:
        beurteilte = vergleich.nach_aufrufen
    elif anspruch.art is Schrankenart.VERHALTEN:
        beurteilte = (
            vergleich.verhalten.faelle if vergleich.verhalten and vergleich.verhalten.gepaart else 0
        )
    elif anspruch.art:
        gepaart = vergleich.schrankentests[0].test.gepaart
        beurteilte = gepaart.faelle if gepaart else 0
    latenzfaelle = None if grenze is None else vergleich.latenzfaelle
    kosten, kostengrenze = vergleich.groessen.get("kosten"), anspruch.max_kostenfaktor
    kostenfaelle = None if kostengrenze is None else kosten.faelle if kosten else 0
    return Pruefumfang(
        neu.runden, neu.faelle, beurteilte, latenzfaelle, grenze, kostenfaelle, kostengrenze
    )


def _nie_gelungene(pruefling: Pruefling) -> set[str]:
    """Cases of --faelle that fail now and are not known to have passed, so cannot get worse."""
    alt, neu = pruefling.paar.alt.lauf, pruefling.paar.neu.lauf
    if not alt.optionen.korrekturen:
        return set()
    faelle = set(fall_ids(neu.runden, GEWERTET & ~GELUNGEN))
    faelle &= set(fall_ids(neu.antworten, pl.col("aus_faellen")))
    rueckfaelle = (wechsel.fall for wechsel in pruefling.vergleich.rueckfaelle)
    return faelle.difference(fall_ids(alt.runden, GELUNGEN), rueckfaelle)


def _vorbehalte(art: Schrankenart | None, prueflinge: Sequence[Pruefling]) -> Iterator[Meldung]:
    erster = prueflinge[0].alt.name
    if vorher := any(pruefling.alt.name != erster for pruefling in prueflinge):
        yield meldung("gegen_vorigen")
    for pruefling in prueflinge if art else ():
        neu = pruefling.paar.neu.lauf
        if art is Schrankenart.BELEGT:
            faelle = pruefling.vergleich.schrankentests[0].zu_wenige_runden
            yield from bei("nicht_einzeln", faelle, name=neu.name)
        ohne = fall_ids(pruefling.paar.alt.lauf.gespraeche, OHNE_AUSGANG)
        yield from bei("nicht_ohne_ausgang", ohne, name=pruefling.alt.name)
        yield from vorbehalte_zu(neu)
    if art not in (None, *OHNE_URTEILE):
        faelle = sorted({fall for pruefling in prueflinge for fall in _nie_gelungene(pruefling)})
        geaendert = any(pruefling.vergleich.anderes_soll for pruefling in prueflinge)
        yield from bei("nie_gelungen", faelle, anderes_soll=geaendert, alt=erster, vorher=vorher)


def _im_rauschen(art: Schrankenart | None, vergleich: Vergleich) -> bool:
    if art is Schrankenart.AUFRUFE:
        return vergleich.verhalten is not None and not vergleich.verhalten.signifikant
    tests = [gezaehlt.test for gezaehlt in vergleich.schrankentests]
    belegt = any(list(_belegte_einbrueche(test, [], einzeln=True)) for test in tests)
    anders = vergleich.wie_zuvor and vergleich.wie_zuvor.signifikant
    return vergleich.art is Vergleichsart.AUFNAHMEN and not (belegt or anders)


def _passender(
    art: Schrankenart | None, gruende: list[Meldung], prueflinge: Sequence[Pruefling]
) -> Schrankenart | None:
    """Only where single cases are all that failed it."""
    if not (gruende and {grund.art for grund in gruende} <= _EINZELNE):
        return None
    gescheiterte = (p.vergleich for p in prueflinge if any(g.lauf == p.neu.name for g in gruende))
    return _MIT_RAUSCHEN.get(art) if all(_im_rauschen(art, v) for v in gescheiterte) else None


def pruefe(anspruch: Anspruch, prueflinge: Sequence[Pruefling]) -> Schranke:
    gruende = [replace(g, lauf=p.neu.name) for p in prueflinge for g in _gruende(anspruch, p)]
    geprueft = {pruefling.neu.name: _umfang(anspruch, pruefling) for pruefling in prueflinge}
    vorbehalte = list(_vorbehalte(anspruch.art, prueflinge))
    passender = _passender(anspruch.art, gruende, prueflinge)
    return Schranke(not gruende, gruende, geprueft, vorbehalte, anspruch.art, passender=passender)
