"""The tools that a request offers, wherever they stand in it, and how others take their place."""

from collections.abc import Iterable, Iterator
from typing import Any

from msgspec import Raw

from analyse.jsonwerte import lade, schreibe, zerlege
from analyse.protokoll.werkzeuge import Werkzeuge, weitere_in, werkzeuge_aus, werkzeuge_aus_json
from analyse.schnittstellen.bausteine import als_liste, als_objekt
from analyse.schnittstellen.lesen.antwort import SCHNITTSTELLEN
from analyse.schnittstellen.schnittstelle import Koerper, Schnittstelle

WERKZEUGFELDER = ("tools", "functions")
# Objects that hold the list among other settings, each with its field.
WERKZEUGHUELLEN = {s.werkzeugort[0]: s.werkzeugort[1] for s in SCHNITTSTELLEN if s.werkzeugort[1:]}

_NACHLADUNGEN = [nachladung for s in SCHNITTSTELLEN for nachladung in s.nachgeladen]
# By the field of a history, the words without which it offers nothing.
_MARKEN = {
    feld: {
        f'"{n.art}"'.encode() for s in SCHNITTSTELLEN if feld in s.gespraech for n in s.nachgeladen
    }
    for feld in [s.gespraech[0] for s in SCHNITTSTELLEN if s.nachgeladen]
}


def _pfade_in(eintrag: Any) -> list[tuple[str, ...]]:
    art = als_objekt(eintrag).get("type")
    return [n.pfad for n in _NACHLADUNGEN if n.als_teil or n.art == art]


def _werkzeuge_bei(wert: Any, pfad: tuple[str, ...]) -> list[Any]:
    werte = [wert]
    for feld in pfad:
        werte = [teil for aussen in werte for teil in als_liste(als_objekt(aussen).get(feld))]
    return [werkzeug for werkzeug in werte if isinstance(werkzeug, dict)]


def _nachgeladene(eintraege: Iterable[Any]) -> list[Any]:
    return [w for e in eintraege for pfad in _pfade_in(e) for w in _werkzeuge_bei(e, pfad)]


def _nennt(roh: Raw, marken: set[bytes]) -> bool:
    return any(map(bytes(roh).__contains__, marken))


def angebot_in(koerper: dict[str, Raw]) -> Werkzeuge | None:
    """A history may be long, so only the entries that mention more tools are decoded."""
    liste = koerper.get("tools") or koerper.get("functions")
    for feld, marken in _MARKEN.items():
        if feld in koerper and _nennt(koerper[feld], marken):
            rohe = (roh for roh in als_liste(zerlege(koerper[feld])) if isinstance(roh, Raw))
            if weitere := _nachgeladene(lade(roh) for roh in rohe if _nennt(roh, marken)):
                liste = Raw(
                    schreibe([liste, weitere] if liste and bytes(liste) != b"null" else weitere)
                )
    liste = liste or next(filter(None, map(koerper.get, WERKZEUGHUELLEN)), None)
    return werkzeuge_aus_json(liste) if liste else None


def weitere_werkzeuge(koerper: dict[str, Raw]) -> dict[str, Any]:
    """The provider's own, of a request that may offer no others."""
    return weitere_in([lade(koerper[f]) for f in ("tools", *WERKZEUGHUELLEN) if f in koerper])


def bietet_an(koerper: dict[str, Raw]) -> bool:
    """Any tools, also those that the provider runs."""
    return any(lade(koerper[feld]) for feld in WERKZEUGFELDER if feld in koerper)


def ruft_selbst_auf(anfrage: Koerper) -> bool:
    """Whether the provider would execute calls on an MCP server, without asking first."""
    werkzeuge = map(als_objekt, als_liste(anfrage.get("tools")))
    return bool(anfrage.get("mcp_servers")) or any(
        w.get("type") == "mcp" and w.get("require_approval") not in (None, "always")
        for w in werkzeuge
    )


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

    def _getauscht(self, wert: Any, pfad: tuple[str, ...]) -> list[Any]:
        """The value with the new tools, or nothing where it held just one that is gone."""
        if isinstance(wert, list):
            return [[neu for teil in wert for neu in self._getauscht(teil, pfad)]]
        if not pfad:
            return list(self._an_ort_und_stelle([wert]))
        if pfad[0] not in als_objekt(wert):
            return [wert]
        return [wert | {pfad[0]: neu} for neu in self._getauscht(wert[pfad[0]], pfad[1:])]

    def _im_verlauf(self, eintrag: Any) -> list[Any]:
        """Servers refuse a message that is left empty."""
        eintraege = [eintrag]
        for pfad in _pfade_in(eintrag):
            eintraege = self._getauscht(eintraege, pfad)[0]
        return [neu for neu in eintraege if neu == eintrag or neu.get("content") != []]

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
        verlauf = anfrage.get(ort := self._schnittstelle.gespraech[0])
        if nachgeladen := isinstance(verlauf, list) and _nachgeladene(verlauf):
            anfrage = anfrage | {ort: [neu for e in anfrage[ort] for neu in self._im_verlauf(e)]}
        *huelle, feld = self._schnittstelle.werkzeugort
        behaelter = anfrage.get(huelle[0]) if huelle else anfrage
        if not isinstance(behaelter, dict) or not (behaelter.get(feld) or nachgeladen):
            return None
        neu = behaelter | {feld: self._liste(behaelter.get(feld))}
        return anfrage | {huelle[0]: neu} if huelle else neu
