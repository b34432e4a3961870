"""How an answer or a round differs from what was expected, and an answer from another."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import Any

from msgspec import UNSET, Struct

from analyse.begriffe import UNENTSCHIEDEN, ZERBROCHEN, Aufruf, Befund, Hinweis, Urteil
from analyse.erwartung.aufrufpaare import Paar, paare_rest, paare_treffer
from analyse.erwartung.matcher import passe_an, passt
from analyse.erwartung.regeln import Regeln
from analyse.erwartung.rundenziel import lies_worte
from analyse.erwartung.soll import Erwartet
from analyse.erwartung.wertdiff import Unterschied, unterschiede
from analyse.jsonwerte import normalform
from analyse.urteil.befund import Variantentreffer
from analyse.urteil.beurteilung import BeurteilteZeile
from analyse.urteil.runde import BeurteilteRunde
from analyse.urteil.vor_dem_schnitt import bisher_in, falsche_paare


def _aus_paaren(paare: list[Paar], war_unlesbar: bool, ist_unlesbar: bool) -> Iterator[Unterschied]:
    for soll, ist in paare:
        if soll and ist and passt(soll.name, ist.name):
            erwartet = passe_an(soll.arguments, ist.arguments)
            yield from unterschiede(erwartet, ist.arguments, ist.name)
        elif soll and ist:
            yield Unterschied(soll.anzeige, "werkzeug", soll.anzeige, ist.name)
        elif soll:
            # Beside an unreadable call, "absent" would be untrue.
            art = "ist_unlesbar" if ist_unlesbar else "fehlt"
            yield Unterschied(soll.anzeige, art, alt=passe_an(soll.arguments, UNSET))
        elif ist:
            art = "war_unlesbar" if war_unlesbar else "zuviel"
            yield Unterschied(ist.name, art, neu=ist.arguments)


class Fehlstelle(Struct, frozen=True):
    """A difference, and the index of the call that has it among those compared, if one does."""

    unterschied: Unterschied
    aufruf: int | None = None


def _an_aufrufen(
    paare: list[Paar], abgleich: Variantentreffer, ist_unlesbar: bool
) -> Iterator[Fehlstelle]:
    # By identity, since the same call may be made twice.
    nummern = {id(aufruf): nummer for nummer, aufruf in enumerate(abgleich.ist)}
    for soll, ist in paare:
        for unterschied in _aus_paaren([(soll, ist)], False, ist_unlesbar):
            yield Fehlstelle(unterschied, nummern.get(id(ist)))


def fehlstellen_der_antwort(beurteilt: BeurteilteZeile) -> Iterator[Fehlstelle]:
    variante, urteil = beurteilt.variante, beurteilt.urteil
    if variante.soll is None:
        return
    yield from _an_aufrufen(variante.rest(), variante, bool(urteil.bruch))
    if urteil.befund is Befund.FALSCHE_WORTE:
        erwartete = lies_worte(beurteilt.zeile.erwartung.worte)
        yield from map(Fehlstelle, _zu_worten(erwartete, beurteilt.worte))


def gegen_soll(beurteilt: BeurteilteZeile) -> list[Unterschied]:
    return [stelle.unterschied for stelle in fehlstellen_der_antwort(beurteilt)]


def vor_dem_schnitt(beurteilt: BeurteilteZeile) -> list[Unterschied] | None:
    """What was wrong already. It is empty where that is the syntax, or the order of the calls."""
    if Hinweis.SCHON_FALSCH not in beurteilt.urteil.hinweise:
        return None
    if beurteilt.lesung.kaputt:
        return []
    bisher = bisher_in(beurteilt.lesung, beurteilt.optionen.regeln)
    return list(
        _aus_paaren(list(falsche_paare(bisher, beurteilt.variante.soll or ())), False, False)
    )


def _zu_worten(erwartete: list[Any], gesagt: str) -> Iterator[Unterschied]:
    return (Unterschied("worte", "geaendert", m, gesagt) for m in erwartete if not passt(m, gesagt))


def jenseits_der_aufrufe(runde: BeurteilteRunde) -> list[Unterschied]:
    """What failed a round although its counted calls may be right."""
    befund = runde.urteil.befund
    if befund is Befund.ZU_LANG:
        zuege = sum(not schritt.agent for schritt in runde.schritte)
        grenze = runde.ziel.max_zuege or zuege
        return [Unterschied("max_zuege", "geaendert", grenze, zuege if zuege > grenze else "more")]
    if befund is Befund.FALSCHE_WORTE:
        return list(_zu_worten(runde.fehlende_worte, runde.worte))
    verbotene = (aufruf.aufruf for aufruf in runde.aufrufe if aufruf.verboten)
    return [Unterschied(aufruf.name, "verboten", neu=aufruf.arguments) for aufruf in verbotene]


def _ohne_vertauschte(paare: list[Paar]) -> Iterator[Paar]:
    """A round that broke off might still have made the call, so no other took its place."""
    for soll, ist in paare:
        vertauscht = soll and ist and not passt(soll.name, ist.name)
        yield from [(soll, None), (None, ist)] if vertauscht else [(soll, ist)]


def fehlstellen_der_runde(runde: BeurteilteRunde) -> Iterator[Fehlstelle]:
    """Their indices are those of the counted calls."""
    yield from map(Fehlstelle, gefunden := jenseits_der_aufrufe(runde))
    if not runde.abgleich or runde.urteil.befund in UNENTSCHIEDEN:
        return
    verbotene = {u.pfad for u in gefunden if u.art == "verboten"}
    paare = runde.abgleich.rest()
    if runde.urteil.befund in (*ZERBROCHEN, Befund.ZU_LANG):
        paare = list(_ohne_vertauschte(paare))
    rest = [(soll, ist) for soll, ist in paare if soll or (ist and ist.name not in verbotene)]
    yield from _an_aufrufen(rest, runde.abgleich, runde.endet_unlesbar)


def gegen_ziel(runde: BeurteilteRunde) -> list[Unterschied]:
    return [stelle.unterschied for stelle in fehlstellen_der_runde(runde)]


class Gegenstueck(Struct, frozen=True):
    """An old call and a new one by their indices, or one that has no counterpart."""

    alt: int | None
    neu: int | None
    ungleich: Paar | None = None

    @property
    def vertauscht(self) -> bool:
        """Another tool was called in its place."""
        soll, ist = self.ungleich or (None, None)
        return bool(soll and ist and soll.name != ist.name)

    def unterschiede(self, war_unlesbar: bool, ist_unlesbar: bool) -> list[Unterschied]:
        return list(
            _aus_paaren([self.ungleich] if self.ungleich else [], war_unlesbar, ist_unlesbar)
        )


def _gleiche_in_folge(alt: Sequence[Aufruf], neu: Sequence[Aufruf]) -> dict[int, int]:
    """Of a call that is made twice, the one that keeps the order is the counterpart."""
    a, b = list(map(normalform, alt)), list(map(normalform, neu))
    if len({*a}) == len(a) and len({*b}) == len(b):
        return {}
    bloecke = SequenceMatcher(None, a, b, autojunk=False).get_matching_blocks()
    return {links + n: rechts + n for links, rechts, laenge in bloecke for n in range(laenge)}


def gegenstuecke(alt: Sequence[Aufruf], neu: Sequence[Aufruf]) -> list[Gegenstueck]:
    """Which old call a new one stands for: an equal one, else the nearest to its tool, else any.

    The calls are given as `Regeln.vergleichsform` makes them.
    """
    # A model's arguments are never matchers, whatever they look like.
    davor = tuple(Erwartet(aufruf.name, {"$woertlich": aufruf.arguments}) for aufruf in alt)
    # By identity, since the same call may be made twice.
    stelle = {id(aufruf): nummer for seite in (davor, neu) for nummer, aufruf in enumerate(seite)}
    treffer = paare_treffer(davor, neu, _gleiche_in_folge(alt, neu))
    return [Gegenstueck(a, n) for a, n in treffer.items()] + [
        Gegenstueck(stelle.get(id(soll)), stelle.get(id(ist)), (soll, ist))
        for soll, ist in paare_rest(davor, neu, treffer)
    ]


def zwischen(alt: Urteil, neu: Urteil, regeln: Regeln) -> list[Unterschied]:
    paare = gegenstuecke(*(list(map(regeln.vergleichsform, urteil.ist)) for urteil in (alt, neu)))
    return [u for paar in paare for u in paar.unterschiede(bool(alt.bruch), bool(neu.bruch))]
