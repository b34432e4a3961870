"""The order of the parts. A comment is read from the top, and a terminal or a log from its end."""

from collections.abc import Iterator

from analyse.auswertung.bericht import Laufbericht
from analyse.auswertung.maengel import gewicht
from analyse.auswertung.vergleich.ergebnis import Gegenueberstellung, Reihe, Vergleich
from analyse.darstellung import rat
from analyse.darstellung import wortlaut as w
from analyse.darstellung.bericht import (
    bestaendigkeit,
    fehlende_runden,
    gespraechsverlauf,
    herkunft,
    massstab,
    unfertige,
)
from analyse.darstellung.bloecke import Absatz, Ansicht, Befehl, Block, Daten, Tabelle, Titel
from analyse.darstellung.neubewertung import uebergangstabelle
from analyse.darstellung.schranke import schrankensatz
from analyse.darstellung.vergleich import faelle, verhalten
from analyse.darstellung.vergleich.eingriffe import aenderungen
from analyse.darstellung.vergleich.einleitung import einleitung, vorbehalte
from analyse.darstellung.vergleich.kennzahlen import kennzahlen
from analyse.darstellung.vergleich.reihe import (
    kurzname,
    reihenfazit,
    reihenkopf,
    rueckschritte,
    unterschiede,
    verschiebungen,
)
from analyse.darstellung.vergleich.schlagzeile import schlagzeile


def _tabellen(vergleich: Vergleich, gezeigt: int | None) -> Iterator[Block]:
    if vergleich.uebergaenge:
        yield uebergangstabelle(vergleich.uebergaenge[:gezeigt], "rounds")
        yield from w.weitere(len(vergleich.uebergaenge), gezeigt)
    # In cases, since the runs' numbers of rounds may differ.
    if maengel := sorted(vergleich.maengel, key=lambda m: gewicht(m.faelle), reverse=True):
        reihen = [[Daten(w.mangel(m)), "{:,} -> {:,}".format(*m.faelle)] for m in maengel[:gezeigt]]
        yield Tabelle(["Failures in shared cases", "cases"], reihen)
        yield from w.weitere(len(maengel), gezeigt)


def _paar(
    alt: Laufbericht, neu: Laufbericht, vergleich: Vergleich, ansicht: Ansicht
) -> Iterator[Block]:
    yield from aenderungen(vergleich, ansicht)
    if vergleich.ursachenbefehl:
        yield Befehl("To find which change did it, by asking the model", vergleich.ursachenbefehl)
    yield from verhalten.merkmale(vergleich.verhalten, ansicht)
    yield from faelle.falllisten(
        vergleich, ansicht, "verschlechtert", "rueckfaelle", "neue_aufrufe"
    )
    yield from faelle.ungepaarte_faelle(vergleich, ansicht)
    yield from faelle.falllisten(
        vergleich, ansicht, "verbessert", "anders_gescheitert", "andere_aufrufe"
    )
    yield from faelle.andere_worte(vergleich, ansicht)
    yield from kennzahlen(alt, neu, vergleich, ansicht)
    if not ansicht.knapp:
        yield from _tabellen(vergleich, ansicht.gezeigt)


def _reihe(ergebnis: Gegenueberstellung, reihe: Reihe, ansicht: Ansicht) -> Iterator[Block]:
    """On one screen it stands in for the pairs, so it has their caveats."""
    kopf, *rest = reihenkopf(ergebnis, reihe, ansicht)
    yield kopf
    if ansicht.knapp:
        for lauf in ergebnis.laeufe:
            yield from (*fehlende_runden(lauf), *unfertige(lauf, ansicht))
        if fehler := {
            lauf.name: lauf.ohne_antwort for lauf in ergebnis.laeufe if lauf.ohne_antwort
        }:
            yield Absatz(f"Request errors, left out: {w.aufzaehlung(fehler)}.", "schlecht")
        saetze = [
            f"{kurzname(ergebnis, v.neu)}: {satz.text}"
            for v in ergebnis.vergleiche
            for satz in vorbehalte(ergebnis.lauf(v.alt), ergebnis.lauf(v.neu), v)
        ]
        yield from (Absatz(satz, "schlecht") for satz in saetze[-ansicht.eintraege :])
        yield from w.weitere(len(saetze), ansicht.eintraege)
        yield from unterschiede(ergebnis, ansicht)
    yield from rest
    yield from verschiebungen(ergebnis, ansicht) if ansicht.knapp else ()
    yield from rueckschritte(ergebnis, ansicht) if ansicht.knapp else ()


def _paare(ergebnis: Gegenueberstellung, ansicht: Ansicht) -> Iterator[Block]:
    for vergleich in ergebnis.vergleiche:
        alt, neu = ergebnis.lauf(vergleich.alt), ergebnis.lauf(vergleich.neu)
        if len(ergebnis.vergleiche) > 1:
            yield Titel(f"=== {vergleich.alt} -> {vergleich.neu} ===")
        yield from einleitung(alt, neu, vergleich, ansicht)
        yield from _paar(alt, neu, vergleich, ansicht)


def _notizen(ergebnis: Gegenueberstellung, ansicht: Ansicht) -> Iterator[Block]:
    for lauf in ergebnis.laeufe:
        yield from w.regelsatz(lauf.name, lauf.regeln)
    for lauf in ergebnis.laeufe:
        yield from () if ansicht.knapp else bestaendigkeit(lauf, ansicht)
        yield from massstab(lauf)
        yield from gespraechsverlauf(lauf)
        yield from herkunft(lauf, ansicht)


def _fazit(ergebnis: Gegenueberstellung, ansicht: Ansicht) -> Iterator[Block]:
    if ergebnis.reihe:
        yield Absatz(reihenfazit(ergebnis, ergebnis.reihe, ansicht), "stark", abgesetzt=True)
        return
    for nummer, vergleich in enumerate(ergebnis.vergleiche):
        fazit = f"{vergleich.alt} -> {vergleich.neu}: {schlagzeile(vergleich).fazit}."
        yield Absatz(fazit, "stark", abgesetzt=not nummer)


def dokument(ergebnis: Gegenueberstellung, ansicht: Ansicht) -> Iterator[Block]:
    abhilfen, urteil = [], []
    if schranke := ergebnis.schranke:
        abhilfen = [Befehl(abhilfe.wann, abhilfe.befehl) for abhilfe in schranke.abhilfen]
        abhilfen = abhilfen[-1:] if ansicht.knapp else abhilfen
        urteil = [schrankensatz(schranke)]
    if ansicht.format != "text":
        yield from urteil
        yield from abhilfen
    if ergebnis.reihe:
        yield from _reihe(ergebnis, ergebnis.reihe, ansicht)
    if not (ergebnis.reihe and ansicht.knapp):
        yield from _paare(ergebnis, ansicht)
    yield from faelle.einige_faelle(ergebnis.einig, ansicht)
    if notizen := list(_notizen(ergebnis, ansicht)):
        yield from (Titel("Notes"), *notizen)
    if ergebnis.reihe and ansicht.knapp:
        yield from rat.zweifel(ergebnis.laeufe, ansicht)
    else:
        yield from rat.zweifel(ergebnis.laeufe[:-1], ansicht)
        yield from rat.ratschlaege(ergebnis.laeufe[-1], ansicht, None if ansicht.alle else 1)
    if ergebnis.histogramm and ansicht.alle:
        yield from (Titel("Latency"), ergebnis.histogramm)
    if ansicht.format == "text":
        yield from (*abhilfen, *_fazit(ergebnis, ansicht), *urteil)
