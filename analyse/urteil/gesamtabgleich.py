"""A round's calls against its `soll_gesamt`.

A free call counts where the expectation names it, and is excused where it is surplus.
"""

from collections.abc import Callable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from analyse.begriffe import Aufruf, Befund
from analyse.erwartung.aufrufpaare import moegliche_treffer, paare_rest, paare_treffer, trifft
from analyse.erwartung.matcher import passt
from analyse.erwartung.paarung import groesste_zuordnung
from analyse.erwartung.regeln import Regeln
from analyse.erwartung.soll import BELIEBIG, Aufrufliste, Erwartet, Soll, Variante
from analyse.erwartung.verdeckt import im_zweifel
from analyse.protokoll.platzhalter import hat_platzhalter
from analyse.urteil.befund import Variantentreffer, gegen_varianten, guete


class Gesamtabgleich(Struct, frozen=True):
    treffer: Variantentreffer
    gezaehlte: list[int]  # the indices of the calls that count


def _benennt(erwartet: Erwartet, aufruf: Aufruf) -> bool:
    return erwartet.name != BELIEBIG and passt(erwartet.name, aufruf.name)


def _der_reihe_nach(
    soll: Aufrufliste, entbehrlich: Sequence[bool], erfuellt: Callable[[int, int], bool]
) -> list[int] | None:
    """Calls that meet `soll` in its order, and leave out only what is dispensable."""
    wege: dict[int, list[int]] = {0: []}  # by the number of expected calls that they meet
    for i, darf_fehlen in enumerate(entbehrlich):
        laengere = {s + 1: [*weg, i] for s, weg in wege.items() if s < len(soll) and erfuellt(s, i)}
        wege = laengere | wege if darf_fehlen else laengere
    return wege.get(len(soll))


def _benannte(variante: Variante, ist: Sequence[Aufruf], frei: Sequence[bool]) -> set[int]:
    """The calls that stand for an expected one. Those that count anyway have the first choice."""
    soll = variante.aufrufe or ()

    def erfuellt(s: int, i: int) -> bool:
        return trifft(soll[s], ist[i]) and (not frei[i] or _benennt(soll[s], ist[i]))

    entbehrlich = [variante.weitere or ist_frei for ist_frei in frei]
    if variante.geordnet and (weg := _der_reihe_nach(soll, entbehrlich, erfuellt)):
        return set(weg)
    moegliche = moegliche_treffer(soll, ist)
    feste = groesste_zuordnung(moegliche, lambda s, i: not frei[i] and erfuellt(s, i))
    treffer = groesste_zuordnung(moegliche, erfuellt, feste)
    # A lookup with a wrong argument is to show as that, and not as a missing call.
    nahe = {id(a) for e, a in paare_rest(soll, ist, treffer) if e and a and _benennt(e, a)}
    return {*treffer.values(), *(i for i, aufruf in enumerate(ist) if id(aufruf) in nahe)}


def ist_noch_erfuellbar(aufrufe: Sequence[Aufruf], soll: Soll, regeln: Regeln) -> bool:
    """Whether more calls could follow so that it is met. A lookup can always be made again."""
    ist = [regeln.ohne_ignorierte(a) for a in aufrufe if not regeln.ist_frei(a.name)]

    def beginnt(variante: Variante) -> bool:
        if (erwartete := variante.aufrufe) is None or variante.weitere:
            return True
        if variante.geordnet:
            offene = iter(erwartete)
            return all(any(trifft(erwartet, aufruf) for erwartet in offene) for aufruf in ist)
        return len(paare_treffer(erwartete, tuple(ist))) == len(ist)

    return hat_platzhalter(ist) or any(map(beginnt, regeln.lockere(soll)))


def gesamtabgleich(
    aufrufe: Sequence[Aufruf], soll: Soll, regeln: Regeln, fremd: bool = False
) -> Gesamtabgleich:
    """Against the variant that the calls come closest to. `fremd` is as in `im_zweifel`."""
    ist = list(map(regeln.ohne_ignorierte, aufrufe))
    frei = [regeln.ist_frei(aufruf.name) for aufruf in ist]

    def gegen(variante: Variante) -> Gesamtabgleich:
        benannte = _benannte(variante, ist, frei) if any(frei) else set()
        gezaehlte = [i for i in range(len(ist)) if i in benannte or not frei[i]]
        treffer = gegen_varianten(tuple(ist[i] for i in gezaehlte), (variante,))
        return Gesamtabgleich(treffer, gezaehlte)

    def bester(soll: Soll) -> Gesamtabgleich:
        return max(map(gegen, soll), key=lambda abgleich: guete(abgleich.treffer))

    abgleich = bester(soll := regeln.lockere(soll) if regeln else soll)
    if abgleich.treffer.befund is not Befund.GELUNGEN and hat_platzhalter(ist):
        bestenfalls = bester(im_zweifel(soll, fremd))
        if bestenfalls.treffer.befund is Befund.GELUNGEN:
            offen = replace(bestenfalls.treffer, befund=Befund.OHNE_SOLL)
            return replace(bestenfalls, treffer=offen)
    return abgleich
