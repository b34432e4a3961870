"""Takes a history's entries apart, by the table of all interfaces' shapes."""

import re
from functools import lru_cache
from typing import Any

from analyse.begriffe import Rolle
from analyse.schnittstellen.bausteine import Bauart, Koerper, Medium, Unbekanntes, als_liste
from analyse.schnittstellen.lesen.antwort import SCHNITTSTELLEN

FORMEN = [schnittstelle.verlauf for schnittstelle in SCHNITTSTELLEN]
ROLLEN = {name: bauart for form in FORMEN for name, bauart in form.rollen.items()}
ERGEBNISARTEN = tuple(art for form in FORMEN for art in form.ergebnisarten)
_ARTEN = {art: bauart for form in FORMEN for art, bauart in form.arten.items()}
_SCHLUESSEL = {feld: lies for form in FORMEN for feld, lies in form.schluessel.items()}
_BEIFELDER = {feld: lies for form in FORMEN for feld, lies in form.beifelder.items()}
_UMFORMUNGEN = [form.eintraege for form in FORMEN if form.eintraege]
_TEXTFELDER = [feld for form in FORMEN for feld in form.textfelder]
_MEDIENFELDER = {feld for form in FORMEN for feld in form.medienfelder}
_MEDIENSCHLUESSEL = [{feld} for form in FORMEN for feld in form.medienschluessel]
_MEDIENART = re.compile("(?:input_)?(?:image|audio|video|file|document)(?:_url|_file)?")
_FREMDE_ROLLE = Bauart(rolle=Rolle.WERKZEUG)  # neither asks nor answers
INNENFELDER = {*_TEXTFELDER, *_SCHLUESSEL, *_BEIFELDER}


@lru_cache(maxsize=256)
def _bauart(art: str) -> Bauart | None:
    endungen = (bauart for ende, bauart in _ARTEN.items() if ende[0] == "_" and art.endswith(ende))
    return _ARTEN.get(art) or next(endungen, None)


def eintraege_in(verlauf: Any) -> list[Any]:
    """In the value of a request's field that has its history."""
    eintraege = als_liste(verlauf)
    for mit_eintraegen in _UMFORMUNGEN:
        eintraege = mit_eintraegen(eintraege)
    return eintraege


def rolle_von(eintrag: Any) -> Rolle:
    if not isinstance(eintrag, dict):
        return Rolle.NUTZER
    if name := eintrag.get("role"):
        return ROLLEN.get(str(name), _FREMDE_ROLLE).rolle
    if "type" not in eintrag:
        return Rolle.NUTZER
    return bauart.rolle if (bauart := _bauart(str(eintrag["type"]))) else Rolle.MODELL


def ist_medium(baustein: Koerper) -> bool:
    benannt = _MEDIENART.fullmatch(str(baustein.get("type"))) is not None
    return benannt or not _MEDIENFELDER.isdisjoint(baustein) or baustein.keys() in _MEDIENSCHLUESSEL


def _inhalt(baustein: Koerper, bekannt: bool) -> list[Any]:
    """The text of an unknown part counts too."""
    for feld in _TEXTFELDER:
        if feld in baustein:
            return [baustein[feld]] if bekannt else [Unbekanntes(baustein, True), baustein[feld]]
    if ist_medium(baustein):
        return [Medium(baustein)]
    return [] if baustein.get("role") or not baustein else [Unbekanntes(baustein)]


def lies_baustein(baustein: Koerper) -> list[Any]:
    """One entry or part, without reading those within it."""
    art, name = baustein.get("type"), baustein.get("role")
    bauart = None if art is None else _bauart(str(art))
    lies = bauart.lies if bauart else None
    if name:
        lies = lies or ROLLEN.get(str(name), _FREMDE_ROLLE).lies
        stuecke = lies(baustein) if lies else _inhalt(baustein, True)
        for feld, wert in baustein.items():
            if feld in _BEIFELDER and wert:
                stuecke += _BEIFELDER[feld](baustein)
        return stuecke
    if bauart is None:
        lies = next(
            (_SCHLUESSEL[f] for f, wert in baustein.items() if f in _SCHLUESSEL and wert), None
        )
    return lies(baustein) if lies else _inhalt(baustein, art is None or bauart is not None)


def stuecke_in(wert: Any) -> list[Any]:
    """All that an entry or any content holds, in its order: words, calls and `bausteine`."""
    stuecke, offene = [], [wert]
    while offene:
        if isinstance(wert := offene.pop(), dict):
            offene += reversed(lies_baustein(wert))
        elif isinstance(wert, list):
            offene += reversed(wert)
        elif wert is not None:
            stuecke.append(wert)
    return stuecke
