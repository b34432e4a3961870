"""All runs side by side, each later one against the first, and the gate on that."""

from collections.abc import Sequence

from analyse.auswertung.bericht import laufbericht
from analyse.auswertung.fallzeilen import Umfang, falltabelle
from analyse.auswertung.latenz import histogramm
from analyse.auswertung.vergleich.ergebnis import LISTEN, Gegenueberstellung, Vergleich
from analyse.auswertung.vergleich.laufpaar import vergleiche_paar
from analyse.auswertung.vergleich.schranke import Anspruch, pruefe
from analyse.laeufe.angleichung import Laufpaar
from analyse.laeufe.lauf import warnungen_von


def _wechsel(vergleiche: list[Vergleich]) -> dict[str, list[str]]:
    wechsel: dict[str, list[str]] = {}
    for vergleich in vergleiche:
        for liste in LISTEN:
            for eintrag in getattr(vergleich, liste):
                wechsel.setdefault(eintrag.fall, []).append(liste)
    return wechsel


def stelle_gegenueber(
    paare: Sequence[Laufpaar], umfang: Umfang, anspruch: Anspruch | None = None
) -> Gegenueberstellung:
    vergleiche = [vergleiche_paar(paar, umfang) for paar in paare]
    # The first run is shown as judged today, unless all others are copies of it.
    erster = min(paare, key=lambda paar: paar.kopien).alt.lauf
    laeufe = [erster, *(paar.neu.lauf for paar in paare)]
    berichte = [laufbericht(lauf) for lauf in laeufe]
    warnungen = warnungen_von(laeufe) + [text for v in vergleiche for text in v.warnungen]
    return Gegenueberstellung(
        laeufe=berichte,
        vergleiche=vergleiche,
        histogramm=histogramm([(lauf.name, lauf.antworten) for lauf in laeufe]),
        schranke=pruefe(anspruch, berichte, vergleiche) if anspruch else None,
        falltabelle=falltabelle(laeufe, umfang, _wechsel(vergleiche)) if umfang.falltabelle else [],
        warnungen=list(dict.fromkeys(warnungen)),
    )
