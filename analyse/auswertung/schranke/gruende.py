"""The reasons for which a gate fails a run, whatever that is held against."""

from collections.abc import Hashable, Iterator, Sequence

import polars as pl

from analyse.begriffe import Fortgang, Hinweis
from analyse.laeufe.lauf import Lauf
from analyse.laeufe.tabellen import GELUNGEN, OHNE_AUSGANG, UNFERTIG, fall_ids, hat, zaehle
from analyse.meldung import Meldung, meldung


def bei(art: str, faelle: Sequence[str], **werte: Hashable) -> Iterator[Meldung]:
    """A reason that holds if there are such cases."""
    if faelle:
        yield meldung(art, faelle, **werte)


def _bei_hinweis(art: str, lauf: Lauf, hinweis: Hinweis) -> Iterator[Meldung]:
    anzahl = zaehle(lauf.antworten, hat(hinweis))
    return bei(art, fall_ids(lauf.antworten, hat(hinweis)), name=lauf.name, anzahl=anzahl)


def unvollstaendiges(lauf: Lauf) -> Iterator[Meldung]:
    """What its own lines say that it lacks."""
    if lauf.fehlende_runden:
        yield meldung("fehlende_runden", anzahl=lauf.fehlende_runden)
    yield from bei(
        "unfertig", fall_ids(lauf.runden, UNFERTIG), anzahl=zaehle(lauf.runden, UNFERTIG)
    )
    # One that its last call decided has not shown what it would have done, or cost, after that.
    if offene := fall_ids(lauf.antworten, pl.col("fortgang") == Fortgang.OHNE_ERGEBNIS.value):
        gelungene = lauf.gespraeche.filter(GELUNGEN, pl.col("fall").is_in(offene))
        yield from bei("abgerissen", fall_ids(gelungene, pl.col("offen")))
    if lauf.verloren:
        yield meldung("zeilen_verloren")


def unklares(lauf: Lauf) -> Iterator[Meldung]:
    return bei("unklar", fall_ids(lauf.antworten, pl.col("unklar")), name=lauf.name)


def unbeurteilbares(lauf: Lauf) -> Iterator[Meldung]:
    """In an old run too: there such a round counts as failed, and so could not get worse."""
    yield from _bei_hinweis("ohne_inhalt", lauf, Hinweis.OHNE_INHALT)
    faelle = fall_ids(lauf.gespraeche, pl.col("ohne_schwelle"))
    yield from bei("ohne_schwelle", faelle, name=lauf.name)


def ungeprueftes(lauf: Lauf) -> Iterator[Meldung]:
    """The cases that were meant to get a verdict, and have none."""
    yield from bei("ohne_zeile", lauf.ungetroffen)
    yield from bei("unpruefbar", lauf.unpruefbare)
    yield from bei("ohne_ausgang", fall_ids(lauf.gespraeche, OHNE_AUSGANG))


def vorbehalte_zu(lauf: Lauf) -> Iterator[Meldung]:
    """These fail no gate, but limit what it has checked."""
    yield from _bei_hinweis("nicht_unbekanntes_format", lauf, Hinweis.UNBEKANNTES_FORMAT)
    yield from _bei_hinweis("nur_platzhalter", lauf, Hinweis.GESCHWAERZT)
