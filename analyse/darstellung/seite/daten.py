"""What the page's scripts read. Only the list is parsed at once; a case's rounds on demand."""

import re
from itertools import takewhile
from typing import Any

from markupsafe import Markup

from analyse.auswertung.bericht import stufenfolge
from analyse.auswertung.seitendaten.seite import Seitendaten
from analyse.auswertung.vergleich.ergebnis import Gegenueberstellung
from analyse.darstellung.bloecke import Ansicht
from analyse.darstellung.seite import wechsel
from analyse.darstellung.seite.bedeutungen import BEFUNDE, HINWEISE, MATCHER
from analyse.darstellung.seite.register import Register
from analyse.darstellung.zeichen import UNSICHTBAR, json_ohne_steuerzeichen
from analyse.jsonwerte import schreibe

_LANGER_NAME = 30


def _gleiche_vorn(listen: list[list[str]]) -> int:
    return len(list(takewhile(lambda worte: len(set(worte)) == 1, zip(*listen, strict=False))))


def kurznamen(seite: Seitendaten) -> dict[str, str]:
    """Long names of runs go by the words in which they differ, and the word before those."""
    worte = {lauf.name: re.split("(?=[-_/: ])", lauf.name) for lauf in seite.ergebnis.laeufe}
    if len(worte) < 2 or max(map(len, worte)) <= _LANGER_NAME:
        return {name: name for name in worte}
    vorn = max(_gleiche_vorn([alle[:-1] for alle in worte.values()]) - 1, 0)
    hinten = _gleiche_vorn([alle[:vorn:-1] for alle in worte.values()])
    return {
        name: "…" * bool(vorn) + "".join(alle[vorn : len(alle) - hinten]) + "…" * bool(hinten)
        for name, alle in worte.items()
    }


def _als_skriptinhalt(*werte: object) -> Markup:
    """A line of JSON each. Without "<", nothing in it can end its script element."""
    text = json_ohne_steuerzeichen(b"\n".join(map(schreibe, werte)).decode())
    return Markup(text.replace("<", "\\u003c"))


def _paare(seite: Seitendaten, register: Register) -> list[dict[str, Any]]:
    """A report has one, without runs."""

    def mit_stellen(alle: list[wechsel.Wechsel]) -> list[dict[str, Any]]:
        return [
            {"titel": w.titel, "ton": w.ton, "faelle": register.stellen(w.faelle)} for w in alle
        ]

    if not isinstance(ergebnis := seite.ergebnis, Gegenueberstellung):
        return [{"wechsel": mit_stellen(wechsel.im_bericht(seite))}]
    return [
        {"alt": v.alt, "neu": v.neu, "wechsel": mit_stellen(wechsel.im_vergleich(ergebnis, v, t))}
        for v, t in zip(ergebnis.vergleiche, seite.paare, strict=True)
    ]


def verzeichnis(seite: Seitendaten, register: Register, ansicht: Ansicht) -> Markup:
    faelle = [
        {
            "id": fall.fall,
            "name": ansicht.name(fall.fall),
            "stufen": fall.stufen,
            "befunde": fall.befunde,
            "gerufene": fall.gerufene,
            "erwartete": fall.erwartete,
        }
        for fall in seite.faelle
    ]
    stufen = {stufe for fall in seite.faelle for stufe in fall.stufen if stufe is not None}
    return _als_skriptinhalt(
        {
            "laeufe": [lauf.name for lauf in seite.ergebnis.laeufe],
            "kurznamen": list(kurznamen(seite).values()),
            "paare": _paare(seite, register),
            "gruppen": list(register.gruppen.items()),
            "faelle": faelle,
            "stufen": sorted(stufen, key=stufenfolge),
            "auftakte": seite.auftakte,
            "ohne_inhalte": ansicht.ohne_inhalte,
            "befunde": {str(befund): bedeutung for befund, bedeutung in BEFUNDE.items()},
            "hinweise": {str(hinweis): text for hinweis, text in HINWEISE.items()},
            "matcher": MATCHER,
            "unsichtbar": UNSICHTBAR.pattern,
        }
    )


def gespraeche(seite: Seitendaten) -> Markup:
    """In the order of the cases, of which those without rounds are the last."""
    genaue = (fall for fall in seite.faelle if fall.runden is not None)
    return _als_skriptinhalt(
        *({"runden": f.runden, "ausrichtungen": f.ausrichtungen} for f in genaue)
    )
