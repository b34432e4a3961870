"""How an answer's calls differ from those expected, or from another answer's."""

from collections.abc import Iterator

from msgspec import UNSET

from analyse.begriffe import Urteil
from analyse.erwartung.aufrufpaare import Paar, paare_rest, paare_treffer
from analyse.erwartung.matcher import passe_an, passt
from analyse.erwartung.soll import Erwartet
from analyse.erwartung.unterschiede import Unterschied, unterschiede
from analyse.urteil.befund import Variantentreffer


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


def gegen_soll(variante: Variantentreffer, urteil: Urteil) -> list[Unterschied]:
    if variante.soll is None:
        return []
    paare = paare_rest(variante.soll, urteil.ist, variante.treffer)
    return list(_aus_paaren(paare, war_unlesbar=False, ist_unlesbar=bool(urteil.bruch)))


def zwischen(alt: Urteil, neu: Urteil) -> list[Unterschied]:
    # A model's arguments are never matchers, whatever they look like.
    davor = tuple(Erwartet(aufruf.name, {"$woertlich": aufruf.arguments}) for aufruf in alt.ist)
    paare = paare_rest(davor, neu.ist, paare_treffer(davor, neu.ist))
    return list(_aus_paaren(paare, bool(alt.bruch), bool(neu.bruch)))
