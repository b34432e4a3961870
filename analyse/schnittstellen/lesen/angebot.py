"""The tools that a request offers, wherever they stand in it, and how others take their place."""

from collections.abc import Iterator
from typing import Any

from msgspec import Raw

from analyse.jsonwerte import schreibe, zerlege
from analyse.protokoll.format import objekt_in
from analyse.protokoll.werkzeuge import Werkzeuge, werkzeuge_aus, werkzeuge_aus_json
from analyse.schnittstellen.lesen.antwort import SCHNITTSTELLEN
from analyse.schnittstellen.schnittstelle import Koerper, Schnittstelle

WERKZEUGFELDER = ("tools", "functions")
# Objects that hold the list among other settings, each with its field.
WERKZEUGHUELLEN = {s.werkzeugort[0]: s.werkzeugort[1] for s in SCHNITTSTELLEN if s.werkzeugort[1:]}

_NACHGELADEN = {art: feld for s in SCHNITTSTELLEN for art, feld in s.nachgeladen.items()}
_MARKEN = [f'"{art}"'.encode() for art in _NACHGELADEN]


def _laedt_nach(eintrag: Raw) -> bool:
    return any(map(bytes(eintrag).__contains__, _MARKEN))


def _listenfeld(eintrag: Any) -> str | None:
    feld = _NACHGELADEN.get(str(eintrag.get("type"))) if isinstance(eintrag, dict) else None
    return feld if feld and isinstance(eintrag.get(feld), list) else None


def _nachgeladene(verlauf: Raw) -> Iterator[Any]:
    """A history may be long, so only the entries that mention such a type are decoded."""
    rohe = zerlege(verlauf)
    eintraege = map(objekt_in, filter(_laedt_nach, rohe if isinstance(rohe, list) else ()))
    return (eintrag[feld] for eintrag in eintraege if (feld := _listenfeld(eintrag)))


def angebot_in(koerper: dict[str, Raw]) -> Werkzeuge | None:
    liste = koerper.get("tools") or koerper.get("functions")
    if "input" in koerper and _laedt_nach(koerper["input"]):
        weitere = list(_nachgeladene(koerper["input"]))
        if weitere and liste and bytes(liste) != b"null":
            weitere.insert(0, liste)
        liste = Raw(schreibe(weitere)) if weitere else liste
    liste = liste or next(filter(None, map(koerper.get, WERKZEUGHUELLEN)), None)
    return werkzeuge_aus_json(liste) if liste else None


def _laeuft_beim_anbieter(eintrag: Any) -> bool:
    art = eintrag.get("type") if isinstance(eintrag, dict) else None
    return art not in (None, "function", "custom") or werkzeuge_aus([eintrag]) is None


class Werkzeugtausch:
    """For one request. A tool in a namespace or in the history is replaced where it stands."""

    def __init__(self, schnittstelle: Schnittstelle, werkzeuge: Werkzeuge) -> None:
        self._schnittstelle, self._neue = schnittstelle, werkzeuge.funktionen
        self._vergeben: set[str] = set()

    def _an_ort_und_stelle(self, eintraege: list[Any], namensraum: str = "") -> Iterator[Any]:
        for eintrag in eintraege:
            if not isinstance(eintrag, dict):
                yield eintrag
            elif eintrag.get("type") == "namespace" and isinstance(eintrag.get("tools"), list):
                innere = list(self._an_ort_und_stelle(eintrag["tools"], str(eintrag.get("name"))))
                yield from [eintrag | {"tools": innere}] if innere else ()
            elif _laeuft_beim_anbieter(eintrag):
                yield eintrag
            elif namen := [
                name
                for name in (f"{namensraum}.{eintrag.get('name')}", str(eintrag.get("name")))
                if name in self._neue
            ]:
                self._vergeben.add(namen[0])
                yield self._schnittstelle.werkzeug(self._neue[namen[0]] | {"name": eintrag["name"]})

    def _im_verlauf(self, eintrag: Any) -> Any:
        if not (feld := _listenfeld(eintrag)):
            return eintrag
        return eintrag | {feld: list(self._an_ort_und_stelle(eintrag[feld]))}

    def _liste(self, bisher: Any) -> list[Any]:
        """The provider's own tools stay."""
        bisher = bisher if isinstance(bisher, list) else [bisher] if bisher else []
        uebrige = list(self._an_ort_und_stelle(list(filter(_laeuft_beim_anbieter, bisher))))
        direkte = werkzeuge_aus([e for e in bisher if not _laeuft_beim_anbieter(e)])
        anderswo = self._vergeben.difference(direkte.funktionen if direkte else ())
        neue = [self._schnittstelle.werkzeug(f) for n, f in self._neue.items() if n not in anderswo]
        return self._schnittstelle.werkzeugliste(neue) + uebrige

    def wende_an(self, anfrage: Koerper) -> Koerper | None:
        """None for a request that offers no tools as such."""
        if anfrage.get("functions"):
            return anfrage | {"functions": list(self._neue.values())}
        verlauf = anfrage.get("input")
        if nachgeladen := isinstance(verlauf, list) and any(map(_listenfeld, verlauf)):
            anfrage = anfrage | {"input": list(map(self._im_verlauf, anfrage["input"]))}
        *huelle, feld = self._schnittstelle.werkzeugort
        behaelter = anfrage.get(huelle[0]) if huelle else anfrage
        if not isinstance(behaelter, dict) or not (behaelter.get(feld) or nachgeladen):
            return None
        neu = behaelter | {feld: self._liste(behaelter.get(feld))}
        return anfrage | {huelle[0]: neu} if huelle else neu
