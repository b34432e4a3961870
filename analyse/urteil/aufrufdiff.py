"""How an answer or a round differs from what was expected, and an answer from another."""

from collections.abc import Iterable, Iterator
from typing import Any

from msgspec import UNSET

from analyse.begriffe import Aufruf, Befund, Hinweis, Urteil
from analyse.erwartung.aufrufpaare import Paar, paare_rest, paare_treffer
from analyse.erwartung.matcher import passe_an, passt
from analyse.erwartung.regeln import Regeln
from analyse.erwartung.soll import Aufrufliste, Erwartet
from analyse.erwartung.unterschiede import Unterschied, unterschiede
from analyse.erwartung.ziel import lies_worte
from analyse.urteil.beurteilung import BeurteilteZeile
from analyse.urteil.runde import Runde
from analyse.urteil.vor_dem_schnitt import bisher_in, falsche_paare


def aus_paaren(paare: list[Paar], war_unlesbar: bool, ist_unlesbar: bool) -> Iterator[Unterschied]:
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


def gegen_soll(beurteilt: BeurteilteZeile) -> list[Unterschied]:
    if beurteilt.variante.soll is None:
        return []
    gefunden = list(aus_paaren(beurteilt.variante.rest(), False, bool(beurteilt.urteil.bruch)))
    if beurteilt.urteil.befund is Befund.FALSCHE_WORTE:
        gefunden += _zu_worten(lies_worte(beurteilt.zeile.erwartung.worte), beurteilt.worte)
    return gefunden


def vor_dem_schnitt(beurteilt: BeurteilteZeile) -> list[Unterschied] | None:
    """What was wrong already. It is empty where that is the syntax, or the order of the calls."""
    if Hinweis.SCHON_FALSCH not in beurteilt.urteil.hinweise:
        return None
    if beurteilt.lesung.kaputt:
        return []
    bisher = bisher_in(beurteilt.lesung, beurteilt.optionen.regeln)
    return list(
        aus_paaren(list(falsche_paare(bisher, beurteilt.variante.soll or ())), False, False)
    )


def _zu_worten(erwartete: list[Any], gesagt: str) -> Iterator[Unterschied]:
    return (Unterschied("worte", "geaendert", m, gesagt) for m in erwartete if not passt(m, gesagt))


def jenseits_der_aufrufe(runde: Runde) -> list[Unterschied]:
    """What failed a round although its counted calls may be right."""
    befund = runde.urteil.befund
    if befund is Befund.ZU_LANG:
        grenze, zuege = runde.ziel.max_zuege or len(runde.schritte), len(runde.schritte)
        return [Unterschied("max_zuege", "geaendert", grenze, zuege if zuege > grenze else "more")]
    if befund is Befund.FALSCHE_WORTE:
        return list(_zu_worten(runde.fehlende_worte, runde.worte))
    verbotene = (aufruf.aufruf for aufruf in runde.aufrufe if aufruf.verboten)
    return [Unterschied(aufruf.name, "verboten", neu=aufruf.arguments) for aufruf in verbotene]


def gegen_ziel(runde: Runde) -> list[Unterschied]:
    gefunden = jenseits_der_aufrufe(runde)
    if not runde.abgleich or runde.urteil.befund is Befund.ANFRAGEFEHLER:
        return gefunden
    verbotene = {u.pfad for u in gefunden if u.art == "verboten"}
    rest = [
        (soll, ist)
        for soll, ist in runde.abgleich.rest()
        if soll or (ist and ist.name not in verbotene)
    ]
    return [*gefunden, *aus_paaren(rest, False, runde.endet_unlesbar)]


def als_erwartet(aufrufe: Iterable[Aufruf]) -> Aufrufliste:
    """A model's arguments are never matchers, whatever they look like."""
    return tuple(Erwartet(aufruf.name, {"$woertlich": aufruf.arguments}) for aufruf in aufrufe)


def zwischen(alt: Urteil, neu: Urteil, regeln: Regeln) -> list[Unterschied]:
    davor = als_erwartet(map(regeln.vergleichsform, alt.ist))
    danach = list(map(regeln.vergleichsform, neu.ist))
    paare = paare_rest(davor, danach, paare_treffer(davor, danach))
    return list(aus_paaren(paare, bool(alt.bruch), bool(neu.bruch)))
