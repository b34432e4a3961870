"""All runs side by side, each later one against the first, and the gate on that."""

from collections.abc import Iterator, Sequence

from msgspec.structs import astuple

from analyse.auswertung.bericht import laufbericht
from analyse.auswertung.fallnamen import fallnamen
from analyse.auswertung.fallzeilen import Umfang, erklaerte_faelle, falltabelle
from analyse.auswertung.latenz import histogramm
from analyse.auswertung.vergleich.ergebnis import LISTEN, Gegenueberstellung, Vergleich
from analyse.auswertung.vergleich.laufpaar import vergleiche_paar
from analyse.auswertung.vergleich.schranke import Anspruch, Ungeprueft, pruefe
from analyse.begriffe import Schrankenart
from analyse.laeufe.angleichung import Laufpaar
from analyse.laeufe.lauf import Lauf
from analyse.laeufe.regelwirkung import warnungen_von
from analyse.laeufe.tabellen import GELUNGEN, GEWERTET

_IDLISTEN = (
    "nur_alt",
    "nur_neu",
    "ausgefallen",
    "ungewertet",
    "durch_server",
    "anderes_soll",
    "andere_frage",
    "andere_frage_schlechter",
)


def _wechsel(vergleiche: list[Vergleich]) -> dict[str, list[str]]:
    wechsel: dict[str, list[str]] = {}
    for vergleich in vergleiche:
        for liste in LISTEN:
            for eintrag in getattr(vergleich, liste):
                wechsel.setdefault(eintrag.fall, []).append(liste)
    return wechsel


def _genannte_faelle(vergleich: Vergleich, hoechstens: int | None) -> Iterator[str]:
    for liste in LISTEN:
        yield from (wechsel.fall for wechsel in getattr(vergleich, liste)[:hoechstens])
    for ids in (*(getattr(vergleich, liste) for liste in _IDLISTEN), *astuple(vergleich.luecken)):
        yield from ids[:hoechstens]


def _nie_gelungene(laeufe: list[Lauf]) -> int:
    """Cases of --faelle that fail now and did not pass in the first run, so cannot get worse."""
    if not laeufe[0].optionen.korrekturen:
        return 0
    frueher = set(laeufe[0].runden.filter(GELUNGEN)["fall"])
    gescheitert = {
        fall
        for lauf in laeufe[1:]
        for fall in set(lauf.runden.filter(GEWERTET, ~GELUNGEN)["fall"])
        & set(lauf.antworten.filter("aus_faellen")["fall"])
    }
    return len(gescheitert - frueher)


def stelle_gegenueber(
    paare: Sequence[Laufpaar], umfang: Umfang, anspruch: Anspruch | None = None
) -> Gegenueberstellung:
    mit_aufrufen = anspruch is not None and anspruch.art is Schrankenart.AUFRUFE
    vergleiche = [vergleiche_paar(paar, umfang, mit_aufrufen) for paar in paare]
    # The first run is shown as judged today, unless all others are copies of it.
    erster = min(paare, key=lambda paar: paar.kopien).alt.lauf
    laeufe = [erster, *(paar.neu.lauf for paar in paare)]
    berichte = [laufbericht(lauf) for lauf in laeufe]
    warnungen = warnungen_von(laeufe) + [text for v in vergleiche for text in v.warnungen]
    tabelle = falltabelle(laeufe, umfang, _wechsel(vergleiche)) if umfang.falltabelle else []
    genannte = [fall for v in vergleiche for fall in _genannte_faelle(v, umfang.erklaert)]
    genannte += (fall for bericht in berichte for fall in bericht.wackelnd[: umfang.erklaert])
    nach_urteilen = anspruch is not None and anspruch.art not in (None, Schrankenart.AUFRUFE)
    ungeprueft = Ungeprueft(len(erster.ungetroffen), _nie_gelungene(laeufe) if nach_urteilen else 0)
    return Gegenueberstellung(
        laeufe=berichte,
        vergleiche=vergleiche,
        histogramm=histogramm([(lauf.name, lauf.antworten) for lauf in laeufe]),
        schranke=pruefe(anspruch, berichte, vergleiche, ungeprueft) if anspruch else None,
        falltabelle=tabelle,
        fallnamen=fallnamen(laeufe, [*genannte, *erklaerte_faelle(tabelle)]),
        warnungen=list(dict.fromkeys(warnungen)),
    )
