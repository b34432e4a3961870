"""All runs side by side, their pairs compared, and the gate on those."""

from collections.abc import Iterator, Sequence

from msgspec.structs import astuple

from analyse.auswertung.bericht import Laufbericht, genannte_faelle, laufbericht
from analyse.auswertung.fallnamen import fallnamen
from analyse.auswertung.fallzeilen import Umfang, erklaerte_faelle, falltabelle
from analyse.auswertung.latenz import histogramm
from analyse.auswertung.vergleich.einigkeit import einigkeiten
from analyse.auswertung.vergleich.ergebnis import LISTEN, Gegenueberstellung, Vergleich
from analyse.auswertung.vergleich.laufpaar import vergleiche_paar
from analyse.auswertung.vergleich.reihe import reihe
from analyse.auswertung.vergleich.schranke import Anspruch, Pruefling, pruefe
from analyse.laeufe.angleichung import Laufpaar
from analyse.laeufe.lauf import Lauf
from analyse.laeufe.warnungen import warnungen_von

_IDLISTEN = (
    "nur_alt",
    "nur_neu",
    "ausgefallen",
    "ungewertet",
    "durch_server",
    "anderes_soll",
    "andere_frage",
    "andere_frage_schlechter",
    "unpruefbar",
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
    yield from list(vergleich.verbotene)[:hoechstens]
    for merkmal in vergleich.verhalten.merkmale if vergleich.verhalten else ():
        yield from merkmal.faelle[:hoechstens]
    for ids in (*(getattr(vergleich, liste) for liste in _IDLISTEN), *astuple(vergleich.luecken)):
        yield from ids[:hoechstens]


def _prueflinge(
    paare: Sequence[Laufpaar], vergleiche: list[Vergleich], gezeigte: dict[int, Laufbericht]
) -> Iterator[Pruefling]:
    """A later run's `soll` may have changed the reports that are shown, which go by `id`."""
    for paar, vergleich in zip(paare, vergleiche, strict=True):
        alt, neu = (
            gezeigte.get(id(lauf)) or laufbericht(lauf, mit_rat=False)
            for lauf in (paar.alt.lauf, paar.neu.lauf)
        )
        yield Pruefling(paar, alt, neu, vergleich)


def gezeigte_laeufe(paare: Sequence[Laufpaar]) -> list[Lauf]:
    """A run is shown as judged today, unless it is compared only with copies of it."""
    laeufe: dict[str, Lauf] = {}
    for paar in paare:
        for lauf in paar.gezeigte:
            if not paar.kopien or lauf.name not in laeufe:
                laeufe[lauf.name] = lauf
    return list(laeufe.values())


def stelle_gegenueber(
    paare: Sequence[Laufpaar], umfang: Umfang, anspruch: Anspruch | None = None
) -> Gegenueberstellung:
    art = anspruch.art if anspruch else None
    vergleiche = [vergleiche_paar(paar, umfang, art) for paar in paare]
    laeufe = gezeigte_laeufe(paare)
    berichte = [laufbericht(lauf, umfang.rat_fuer_alle or lauf is laeufe[-1]) for lauf in laeufe]
    warnungen = warnungen_von(laeufe) + [text for v in vergleiche for text in v.warnungen]
    tabelle = falltabelle(laeufe, umfang, _wechsel(vergleiche)) if umfang.falltabelle else []
    als_reihe, einig = reihe(laeufe), einigkeiten(laeufe, umfang.erklaert)
    genannte = [fall for v in vergleiche for fall in _genannte_faelle(v, umfang.erklaert)]
    genannte += (fall for bericht in berichte for fall in genannte_faelle(bericht, umfang))
    for liste in (einig, als_reihe.verlernt if als_reihe else []):
        genannte += (eintrag.fall for eintrag in liste[: umfang.erklaert])
    prueflinge = _prueflinge(paare, vergleiche, dict(zip(map(id, laeufe), berichte, strict=True)))
    return Gegenueberstellung(
        laeufe=berichte,
        vergleiche=vergleiche,
        histogramm=histogramm([(lauf.name, lauf.antworten) for lauf in laeufe]),
        schranke=pruefe(anspruch, list(prueflinge)) if anspruch else None,
        falltabelle=tabelle,
        fallnamen=fallnamen(laeufe, [*genannte, *erklaerte_faelle(tabelle)]),
        warnungen=list(dict.fromkeys(warnungen)),
        bester=als_reihe.bester if als_reihe else None,
        reihe=als_reihe,
        einig=einig,
    )
