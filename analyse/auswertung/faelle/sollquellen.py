"""A run's cases, each with what picks its rounds, and what those offer as its expectation."""

from collections.abc import Iterator
from itertools import pairwise

import polars as pl
from msgspec import Struct

from analyse.auswertung.faelle.beispiel import Beispiel, erste_antwort, ganze_runde
from analyse.begriffe import Hinweis
from analyse.erwartung.erfolg import SOLL
from analyse.geheimnisse import schwaerze, werte_hinter
from analyse.laeufe.lauf import Lauf
from analyse.laeufe.runden import RUNDE
from analyse.laeufe.tabellen import NACH_AUSGANG, hat, zaehle
from analyse.protokoll.platzhalter import hat_platzhalter
from analyse.runden.rahmen import Rahmen, rahmen_von
from analyse.runden.verlaufsende import fragen_in
from analyse.schnittstellen.lesen.nachrichtenfolge import Nachrichtenfolge
from analyse.urteil.gewohnheit import Gewohnheit
from analyse.urteil.runde import BeurteilteRunde
from analyse.urteil.verhalten import ohne_erwartung

_ZWEIFEL = {
    # What was read as words may be a call, and would be expected as none.
    Hinweis.UNBEKANNTES_FORMAT: hat(Hinweis.UNBEKANNTES_FORMAT),
    "perhaps part of another round": pl.col("unklar"),
}


class Sollquelle(Struct):
    """`name` is the id of the case that it has in the file already."""

    fall: str
    name: str | None
    hat_fall: bool
    stufe: str | None
    position: int  # of its first line
    auftakt: str
    fragen: list[str]
    wortlaute: set[str] = set()  # of its questions, which masks may have made one case
    runden: list[Beispiel] = []
    erste_antworten: list[Beispiel] = []  # for a case that is judged by its one answer
    geheime: set[str] = set()  # credentials that its lines hold in clear


def _fragen(runde: BeurteilteRunde) -> list[str]:
    """A simulated user's later messages differ in every round."""
    return runde.eigene[0].fragen if runde.antworten[0].zeile.anfrage.aufgabe else runde.fragen


def _spaeter_geschwaerzte(runde: BeurteilteRunde) -> Iterator[str]:
    """A message is stored in clear until a call shows that it holds a credential."""
    paare = zip(runde.schritte, runde.antworten, strict=True)
    anfragen = [antwort.zeile.anfrage.koerper for schritt, antwort in paare if not schritt.unter]
    if not any(map(hat_platzhalter, anfragen)):
        return
    gestellte = set(runde.fragen)
    verlaeufe = ([folge.auftakt, *fragen_in(folge)] for folge in map(Nachrichtenfolge, anfragen))
    for davor, danach in pairwise(verlaeufe):
        for frueher, spaeter in zip(davor, danach, strict=False):
            if spaeter not in gestellte:
                yield from (werte_hinter(spaeter, frueher) or {}).values()


def _geheime(runde: BeurteilteRunde) -> set[str]:
    """Stored by another program, by an earlier version, or before a call showed what they are."""
    erste, versuche = runde.antworten[0].zeile, [aufruf.versuch for aufruf in runde.aufrufe]
    werte = erste.erwartung.felder() | {
        "anfrage": erste.anfrage.werte(),
        "frage": [[s.auftakt, s.fragen, s.worte] for s in runde.schritte],
        "aufrufe": [versuch.arguments for versuch in versuche],
        "ergebnisse": [versuch.ergebnis.text for versuch in versuche if versuch.ergebnis],
    }
    return schwaerze(werte).geheimnisse.werte.union(_spaeter_geschwaerzte(runde))


def _beginne(runde: BeurteilteRunde, lauf: Lauf) -> Sollquelle:
    korrektur, erster = lauf.optionen.korrekturen.get(runde.fall), runde.eigene[0]
    name, stufe = korrektur.name if korrektur else None, runde.antworten[0].zeile.stufe
    return Sollquelle(
        runde.fall, name, bool(korrektur), stufe, erster.position, erster.auftakt, _fragen(runde)
    )


def _rolle(runde: BeurteilteRunde, lauf: Lauf) -> Rahmen | None:
    """An `auftakt` may be a part of several prompts, whose rounds then share an id."""
    if (korrektur := lauf.optionen.korrekturen.get(runde.fall)) and korrektur.auftakt:
        return rahmen_von(runde.eigene[0].auftakt, (), lauf.optionen.regeln.maskiere)
    return None


def _erfolglose(lauf: Lauf) -> set[tuple[str, int]]:
    """By their log, even where a case judges them."""
    laut_log = pl.col("veroeffentlicht")
    mit_ausgaengen = zaehle(lauf.antworten, laut_log.is_not_null() | NACH_AUSGANG)
    if lauf.optionen.erfolg == SOLL or not mit_ausgaengen:
        return set()
    return set(lauf.antworten.filter(~laut_log.any().over(RUNDE)).select(RUNDE).iter_rows())


def sollquellen_in(lauf: Lauf) -> list[Sollquelle]:
    """In the order in which the run first met them."""
    gewohnheit, erfolglose = Gewohnheit(lauf.runden_zu(lauf.runden)), _erfolglose(lauf)
    zweifel = {
        runde: grund
        for grund, bedingung in _ZWEIFEL.items()
        for runde in lauf.antworten.filter(bedingung).select(RUNDE).iter_rows()
    }
    sollquellen: dict[tuple[str, Rahmen | None], Sollquelle] = {}
    for runde in lauf.runden_zu(lauf.runden, mit_texten=True):
        rolle = runde.fall, _rolle(runde, lauf)
        sollquelle = sollquellen[rolle] = sollquellen.get(rolle) or _beginne(runde, lauf)
        sollquelle.position = min(sollquelle.position, *runde.positionen)
        sollquelle.geheime |= _geheime(runde)
        if grund := zweifel.get((runde.fall, runde.nummer)):
            ganze = erste = Beispiel(hindernis=grund)
        else:
            frei = ohne_erwartung(runde)
            ganze, erste = ganze_runde(runde, frei, gewohnheit), erste_antwort(frei)
        if (runde.fall, runde.nummer) in erfolglose:
            ganze, erste = ganze.ohne_erfolg(), erste.ohne_erfolg()
        if not ganze.hindernis:
            # Rounds with fewer messages than the case lists would count as unfinished.
            fragen = _fragen(runde)
            if not sollquelle.wortlaute or len(fragen) < len(sollquelle.fragen):
                sollquelle.fragen, sollquelle.auftakt = fragen, runde.eigene[0].auftakt
            sollquelle.wortlaute.add("\n".join(fragen))
        sollquelle.runden.append(ganze)
        sollquelle.erste_antworten.append(erste)
    return sorted(sollquellen.values(), key=lambda sollquelle: sollquelle.position)
