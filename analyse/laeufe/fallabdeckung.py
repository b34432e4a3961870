"""The cases of --faelle that meet no line, and what they may have been meant for."""

from collections.abc import Iterator, Sequence
from difflib import get_close_matches

import polars as pl

from analyse.erwartung.korrektur import Fallkorrektur
from analyse.erwartung.wertdiff import pfeil
from analyse.jsonwerte import ohne_surrogate
from analyse.laeufe.fallname import fallname
from analyse.laeufe.lauf import Lauf
from analyse.meldung import Meldung, meldung
from analyse.protokoll.fallkennung import ist_abgeleitet

_MAX_ERKLAERTE = 10
_MAX_VERGLICHENE = 2000
_VERGLICHENE_LAENGE = 200


def _erste_zeilen(lauf: Lauf) -> pl.DataFrame:
    zeilen = lauf.antworten.select("fall", "position", "aus_faellen")
    return zeilen.unique(["fall", "aus_faellen"], keep="first", maintain_order=True)


def getroffene(lauf: Lauf) -> Iterator[tuple[str, Fallkorrektur]]:
    """The run's ids, each with the case of --faelle that applies to it."""
    for fall in _erste_zeilen(lauf).filter("aus_faellen")["fall"]:
        if korrektur := lauf.optionen.korrekturen.get(fall):
            yield fall, korrektur


def ungetroffene(lauf: Lauf, stufen: Sequence[str] | None) -> list[str]:
    """Where stages are selected, only the cases of those."""
    if not (korrekturen := lauf.optionen.korrekturen):
        return []
    namen = {korrektur.name for _, korrektur in getroffene(lauf)}
    return [
        kennung
        for kennung, fall in korrekturen.items()
        if kennung == fall.name not in namen and (not stufen or fall.stufe in stufen)
    ]


def _kandidaten(laeufe: Sequence[Lauf]) -> dict[str, str]:
    """The questions of the runs' cases by their ids: of those without a case, if there are any."""
    mit_fall: dict[str, str] = {}
    ohne_fall: dict[str, str] = {}
    for lauf in laeufe:
        orte = _erste_zeilen(lauf).sort("aus_faellen", maintain_order=True).head(_MAX_VERGLICHENE)
        zeilen = lauf.quelle.zeilen(orte["position"])
        for zeile, aus_faellen in zip(zeilen, orte["aus_faellen"], strict=True):
            fragen = mit_fall if aus_faellen else ohne_fall
            fragen[zeile.fall] = fallname(zeile, lauf.optionen).frage or ""
    return ohne_fall or mit_fall


def _naechstes(fall: Fallkorrektur, kandidaten: dict[str, str]) -> Meldung:
    kurze = {frage[-_VERGLICHENE_LAENGE:]: k for k, frage in kandidaten.items() if frage}
    if not (fall.frage and kurze):
        return meldung("naechste_id", get_close_matches(fall.name or "", kandidaten, 1, 0))
    kennung = kurze[get_close_matches(fall.frage[-_VERGLICHENE_LAENGE:], kurze, 1, 0)[0]]
    if kandidaten[kennung] == fall.frage and ist_abgeleitet(kennung):
        return meldung("frage_vergeben")
    fragen = ohne_surrogate(pfeil(fall.frage, kandidaten[kennung]))
    return meldung("naechste_frage", [] if ist_abgeleitet(kennung) else [kennung], fragen=fragen)


def warnungen_zur_abdeckung(laeufe: Sequence[Lauf]) -> Iterator[Meldung]:
    """Of the cases that no run has."""
    nirgends = set.intersection(*(set(lauf.ungetroffen) for lauf in laeufe))
    faelle = [laeufe[0].optionen.korrekturen[n] for n in laeufe[0].ungetroffen if n in nirgends]
    kandidaten = _kandidaten(laeufe) if faelle else {}
    namen = [ohne_surrogate(str(fall.name)) for fall in faelle]
    for fall, name in zip(faelle[:_MAX_ERKLAERTE], namen, strict=False):
        yield meldung("fall_ohne_zeile", [name], naechstes=_naechstes(fall, kandidaten))
    if weitere := namen[_MAX_ERKLAERTE:]:
        yield meldung("weitere_ohne_zeile", weitere)
