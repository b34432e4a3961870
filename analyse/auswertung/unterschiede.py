"""Differences for people to read. deepdiff is slow, so this runs only for what is shown."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import Any

from msgspec import UNSET, Struct
from msgspec.structs import replace

from analyse.begriffe import Aufruf, Urteil
from analyse.erwartung.aufrufpaare import Paar, paare_rest, paare_treffer
from analyse.erwartung.matcher import angepasst, passt
from analyse.erwartung.soll import Erwartet
from analyse.jsonwerte import gleich
from analyse.urteil.befund import Abgleich

_UMFELD = 8  # words and gaps kept on each side of a change
_MAX_WORTPAARE = 4_000_000


class Unterschied(Struct, frozen=True):
    """`art` is geaendert, fehlt, zuviel, werkzeug, war_unlesbar or ist_unlesbar.

    A side that has no value is left out.
    """

    pfad: str
    art: str
    alt: Any = UNSET
    neu: Any = UNSET


def _pfad(wurzel: str, schritte: Sequence[str | int]) -> str:
    teile = (f"[{schritt}]" if isinstance(schritt, int) else f".{schritt}" for schritt in schritte)
    return (wurzel + "".join(teile)).removeprefix(".")


def _schritte(ebene: Any) -> list[str | int]:
    """deepdiff's own path refuses keys that it cannot quote."""
    schritte = []
    while (ebene := ebene.up) is not None:
        schritte.append((ebene.t1_child_rel or ebene.t2_child_rel).param)
    return schritte[::-1]


def unterschiede(alt: Any, neu: Any, wurzel: str = "") -> list[Unterschied]:
    if gleich(alt, neu):
        return []
    from deepdiff import DeepDiff

    baum = DeepDiff(
        alt,
        neu,
        view="tree",
        threshold_to_diff_deeper=0,
        ignore_private_variables=False,
        zip_ordered_iterables=True,
    )
    gefunden = []
    for art, ebenen in baum.items():
        for ebene in ebenen:
            pfad = _pfad(wurzel, _schritte(ebene))
            if art.endswith("_removed"):
                gefunden.append(Unterschied(pfad, "fehlt", alt=ebene.t1))
            elif art.endswith("_added"):
                gefunden.append(Unterschied(pfad, "zuviel", neu=ebene.t2))
            elif not gleich(ebene.t1, ebene.t2):
                gefunden.append(Unterschied(pfad, "geaendert", ebene.t1, ebene.t2))
    return sorted(gefunden, key=lambda unterschied: unterschied.pfad)


def _aus_paar(paar: Paar, mit_werten: bool) -> list[Unterschied]:
    soll, ist = paar
    if soll and ist and passt(soll.name, ist.name):
        erwartet = angepasst(soll.arguments, ist.arguments)
        alle = unterschiede(erwartet, ist.arguments, ist.name)
        return alle if mit_werten else _nur_namen(ist.name, erwartet, ist.arguments)
    if soll and ist:
        return [Unterschied(soll.anzeige, "werkzeug", soll.anzeige, ist.name)]
    if soll:
        erwartet = angepasst(soll.arguments, UNSET) if mit_werten else UNSET
        return [Unterschied(soll.anzeige, "fehlt", alt=erwartet)]
    return (
        [Unterschied(ist.name, "zuviel", neu=ist.arguments if mit_werten else UNSET)] if ist else []
    )


def _aus_paaren(
    paare: list[Paar], mit_werten: bool, ist_unlesbar: bool, war_unlesbar: bool = False
) -> list[Unterschied]:
    gefunden = []
    for soll, ist in paare:
        teile = _aus_paar((soll, ist), mit_werten)
        # Beside an unreadable call, "absent" would be untrue.
        if (ist is None and ist_unlesbar) or (soll is None and war_unlesbar):
            teile = [replace(u, art="war_unlesbar" if ist else "ist_unlesbar") for u in teile]
        gefunden += teile
    return gefunden


def _nur_namen(werkzeug: str, alt: dict[str, Any], neu: dict[str, Any]) -> list[Unterschied]:
    """Keys below the arguments' own may be data, so they stay out too."""
    arten = {
        name: "fehlt" if name not in neu else "zuviel" if name not in alt else "geaendert"
        for name in sorted(alt.keys() | neu.keys())
        if not gleich(alt.get(name, UNSET), neu.get(name, UNSET))
    }
    return [Unterschied(f"{werkzeug}.{name}", art) for name, art in arten.items()]


def gegen_soll(abgleich: Abgleich, urteil: Urteil, mit_werten: bool) -> list[Unterschied]:
    if abgleich.soll is None:
        return []
    paare = paare_rest(abgleich.soll, urteil.ist, abgleich.treffer)
    return _aus_paaren(paare, mit_werten, ist_unlesbar=urteil.bruch is not None)


def _als_erwartung(aufruf: Aufruf) -> Erwartet:
    """A model's arguments are never matchers, whatever they look like."""
    return Erwartet(aufruf.name, {"$woertlich": aufruf.arguments})


def zwischen(alt: Urteil, neu: Urteil, mit_werten: bool) -> list[Unterschied]:
    """From one answer's calls to another's."""
    davor = tuple(map(_als_erwartung, alt.ist))
    paare = paare_rest(davor, neu.ist, paare_treffer(davor, neu.ist))
    return _aus_paaren(paare, mit_werten, neu.bruch is not None, alt.bruch is not None)


def _umfeld(worte: list[str], am_anfang: bool, am_ende: bool) -> str:
    vorn, hinten = (0 if am_anfang else _UMFELD), (0 if am_ende else _UMFELD)
    if len(worte) <= vorn + hinten + _UMFELD:
        return "".join(worte)
    return "".join(worte[:vorn]) + " ... " + "".join(worte[len(worte) - hinten :])


def wortdiff(alt: str, neu: str) -> str:
    """Marks changes as git does, [-removed-]{+added+}, and shortens what stayed."""
    a, b = (re.findall(r"\S+\s*|\s+", text) for text in (alt, neu))
    abgleich = SequenceMatcher(None, a, b, autojunk=len(a) * len(b) > _MAX_WORTPAARE)
    teile = []
    for art, a_von, a_bis, b_von, b_bis in abgleich.get_opcodes():
        if art == "equal":
            teile.append(
                _umfeld(a[a_von:a_bis], a_von + b_von == 0, (a_bis, b_bis) == (len(a), len(b)))
            )
            continue
        if weg := "".join(a[a_von:a_bis]):
            teile.append(f"[-{weg}-]")
        if dazu := "".join(b[b_von:b_bis]):
            teile.append(f"{{+{dazu}+}}")
    return "".join(teile).strip()
