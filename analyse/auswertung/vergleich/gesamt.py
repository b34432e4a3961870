"""Each later run against the first."""

from collections.abc import Sequence

from analyse.auswertung.bericht import laufbericht
from analyse.auswertung.faelle import Umfang, falltabelle
from analyse.auswertung.latenz import histogramm
from analyse.auswertung.vergleich.angleichung import (
    Seite,
    gegen_neuestes_soll,
    sind_kopien,
    wie_gespeichert,
)
from analyse.auswertung.vergleich.ergebnis import Gegenueberstellung, Vergleich
from analyse.auswertung.vergleich.schranke import Anspruch, pruefe
from analyse.auswertung.vergleich.zweier import vergleiche_zwei
from analyse.fehler import Eingabefehler
from analyse.tabelle.lauf import Lauf, warnungen_von

_LISTEN = ("verschlechtert", "verbessert", "anders_gescheitert", "andere_aufrufe")


def _paarungen(laeufe: Sequence[Lauf]) -> list[tuple[Seite, Seite, bool]]:
    """Recordings meet today's parser and the newest `soll`; copies keep their stored verdicts."""
    kopien = [sind_kopien(laeufe[0], lauf) for lauf in laeufe[1:]]
    aufnahmen = [laeufe[0], *(a for a, kopie in zip(laeufe[1:], kopien, strict=True) if not kopie)]
    seiten = (gegen_neuestes_soll(lauf, aufnahmen[n:]) for n, lauf in enumerate(aufnahmen, 1))
    frisch = next(seiten)
    gespeichert = wie_gespeichert(laeufe[0]) if any(kopien) else frisch
    return [
        (gespeichert, wie_gespeichert(lauf), True) if kopie else (frisch, next(seiten), False)
        for lauf, kopie in zip(laeufe[1:], kopien, strict=True)
    ]


def _wechsel(vergleiche: list[Vergleich]) -> dict[str, list[str]]:
    wechsel: dict[str, list[str]] = {}
    for vergleich in vergleiche:
        for liste in _LISTEN:
            for eintrag in getattr(vergleich, liste):
                wechsel.setdefault(eintrag.fall, []).append(liste)
    return wechsel


def stelle_gegenueber(
    laeufe: Sequence[Lauf], umfang: Umfang, anspruch: Anspruch | None = None
) -> Gegenueberstellung:
    if len(laeufe) < 2:
        raise Eingabefehler(f"{laeufe[0].quelle.name}: holds one run, and a comparison needs two")
    paarungen = _paarungen(laeufe)
    vergleiche = [vergleiche_zwei(*paarung, umfang) for paarung in paarungen]
    basis = min(paarungen, key=lambda paarung: paarung[2])[0]
    gezeigte = [basis.lauf, *(seite.lauf for _, seite, _ in paarungen)]
    berichte = [laufbericht(lauf, umfang) for lauf in gezeigte]
    schranke = pruefe(anspruch, berichte, vergleiche) if anspruch else None
    warnungen = warnungen_von(gezeigte) if umfang.inhalte else []
    warnungen += (warnung for vergleich in vergleiche for warnung in vergleich.warnungen)
    regeln = laeufe[0].lesart.regeln
    if (regeln.neu_lesen or regeln.vorgaben) and any(kopie for _, _, kopie in paarungen):
        warnungen.append(
            "Re-scored copies are compared as stored, without --parser, --dialekt or --faelle."
        )
    return Gegenueberstellung(
        berichte,
        vergleiche,
        histogramm([(lauf.name, lauf.zeilen) for lauf in gezeigte]),
        schranke,
        falltabelle(gezeigte, umfang, _wechsel(vergleiche)) if umfang.falltabelle else [],
        list(dict.fromkeys(warnungen)),
    )
