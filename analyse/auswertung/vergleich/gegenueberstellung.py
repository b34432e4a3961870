"""All runs side by side, their pairs compared, and the gate on those."""

from collections.abc import Iterator, Sequence

from msgspec.structs import astuple

from analyse.auswertung.bericht import genannte_faelle, laufbericht
from analyse.auswertung.fallnamen import fallnamen
from analyse.auswertung.fallzeilen import Umfang, erklaerte_faelle, falltabelle
from analyse.auswertung.latenz import histogramm
from analyse.auswertung.vergleich.einigkeit import einigkeiten
from analyse.auswertung.vergleich.ergebnis import LISTEN, Gegenueberstellung, Vergleich
from analyse.auswertung.vergleich.laufpaar import vergleiche_paar
from analyse.auswertung.vergleich.reihe import reihe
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


def _nie_gelungene(paare: Sequence[Laufpaar]) -> int:
    """Cases of --faelle that fail now and did not pass in the old run, so cannot get worse."""
    gescheitert = set()
    for alt, neu in ((paar.alt.lauf, paar.neu.lauf) for paar in paare):
        if alt.optionen.korrekturen:
            faelle = set(neu.runden.filter(GEWERTET, ~GELUNGEN)["fall"])
            faelle &= set(neu.antworten.filter("aus_faellen")["fall"])
            gescheitert |= faelle - set(alt.runden.filter(GELUNGEN)["fall"])
    return len(gescheitert)


def gezeigte_laeufe(paare: Sequence[Laufpaar]) -> list[Lauf]:
    """A run is shown as judged today, unless it is compared only with copies of it."""
    laeufe: dict[str, Lauf] = {}
    for paar in paare:
        for lauf in (paar.alt.lauf, paar.neu.lauf):
            if not paar.kopien or lauf.name not in laeufe:
                laeufe[lauf.name] = lauf
    return list(laeufe.values())


def stelle_gegenueber(
    paare: Sequence[Laufpaar], umfang: Umfang, anspruch: Anspruch | None = None
) -> Gegenueberstellung:
    mit_aufrufen = anspruch is not None and anspruch.art is Schrankenart.AUFRUFE
    vergleiche = [vergleiche_paar(paar, umfang, mit_aufrufen) for paar in paare]
    laeufe = gezeigte_laeufe(paare)
    berichte = [laufbericht(lauf, umfang.rat_fuer_alle or lauf is laeufe[-1]) for lauf in laeufe]
    warnungen = warnungen_von(laeufe) + [text for v in vergleiche for text in v.warnungen]
    tabelle = falltabelle(laeufe, umfang, _wechsel(vergleiche)) if umfang.falltabelle else []
    als_reihe, einig = reihe(laeufe), einigkeiten(laeufe, umfang.erklaert)
    genannte = [fall for v in vergleiche for fall in _genannte_faelle(v, umfang.erklaert)]
    genannte += (fall for bericht in berichte for fall in genannte_faelle(bericht, umfang))
    for liste in (einig, als_reihe.verlernt if als_reihe else []):
        genannte += (eintrag.fall for eintrag in liste[: umfang.erklaert])
    nach_urteilen = anspruch is not None and anspruch.art not in (None, Schrankenart.AUFRUFE)
    nie_gelungen = _nie_gelungene(paare) if nach_urteilen else 0
    ungeprueft = Ungeprueft(len(laeufe[0].ungetroffen), nie_gelungen)
    return Gegenueberstellung(
        laeufe=berichte,
        vergleiche=vergleiche,
        histogramm=histogramm([(lauf.name, lauf.antworten) for lauf in laeufe]),
        schranke=pruefe(anspruch, berichte, vergleiche, ungeprueft) if anspruch else None,
        falltabelle=tabelle,
        fallnamen=fallnamen(laeufe, [*genannte, *erklaerte_faelle(tabelle)]),
        warnungen=list(dict.fromkeys(warnungen)),
        bester=als_reihe.bester if als_reihe else None,
        reihe=als_reihe,
        einig=einig,
    )
