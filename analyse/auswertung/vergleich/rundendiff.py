"""Two conversations against each other, by their counted calls and whatever their steps."""

from collections.abc import Iterator

from msgspec import Struct

from analyse.auswertung.vergleich.ergebnis import Aufrufpaar
from analyse.begriffe import UNAUFFAELLIG, Befund
from analyse.erwartung.wertdiff import Unterschied
from analyse.urteil.aufrufdiff import gegenstuecke, jenseits_der_aufrufe
from analyse.urteil.runde import BeurteilteRunde
from analyse.urteil.rundenaufrufe import Rundenaufruf


class Aufrufvergleich(Struct, frozen=True):
    """The rounds part at the steps of these indices."""

    stelle_alt: int
    stelle_neu: int
    aufrufe: list[Aufrufpaar]
    unterschiede: list[Unterschied]


class _Paar(Struct, frozen=True):
    """Calls by their indices among the counted ones. Equal calls have no `unterschiede`."""

    alt: int | None
    neu: int | None
    unterschiede: list[Unterschied]


def _paare(alt: BeurteilteRunde, neu: BeurteilteRunde) -> Iterator[_Paar]:
    formen = ([r.regeln.vergleichsform(a.aufruf) for a in r.gezaehlte] for r in (alt, neu))
    for paar in gegenstuecke(*formen):
        unterschiede = paar.unterschiede(alt.endet_unlesbar, neu.endet_unlesbar)
        if paar.vertauscht:
            yield from (_Paar(paar.alt, None, unterschiede), _Paar(None, paar.neu, []))
        else:
            yield _Paar(paar.alt, paar.neu, unterschiede)


def _zug(runde: BeurteilteRunde, aufruf: Rundenaufruf) -> int:
    """A sub-agent's calls are made in the step that called it."""
    return runde.schritte[aufruf.index].zug


def _trennung(
    runde: BeurteilteRunde, andere: BeurteilteRunde, eigene: list[int], fremde: list[int]
) -> int:
    """The step of its first call without an equal, or of the one in place of the other's."""
    if stellen := eigene or fremde:
        folgende = runde.gezaehlte[min(stellen) :]
        return folgende[0].index if folgende else len(runde.schritte) - 1
    if runde.urteil.befund in UNAUFFAELLIG:
        zug = andere.schritte[andere.urteil.entscheidend].zug
        return max((n for n, schritt in enumerate(runde.schritte) if schritt.zug <= zug), default=0)
    return runde.urteil.entscheidend


def gleiche_ab(alt: BeurteilteRunde, neu: BeurteilteRunde) -> Aufrufvergleich:
    paare = sorted(
        _paare(alt, neu), key=lambda p: (p.alt if p.neu is None else p.neu, p.neu is not None)
    )
    ungleiche = [paar for paar in paare if paar.unterschiede or None in (paar.alt, paar.neu)]
    if not ungleiche and Befund.FALSCHE_REIHENFOLGE in (alt.urteil.befund, neu.urteil.befund):
        ungleiche = [paar for paar in paare if paar.alt != paar.neu]
    in_alt = [paar.alt for paar in ungleiche if paar.alt is not None]
    in_neu = [paar.neu for paar in ungleiche if paar.neu is not None]
    aufrufe = []
    for paar in paare:
        a = None if paar.alt is None else alt.gezaehlte[paar.alt]
        n = None if paar.neu is None else neu.gezaehlte[paar.neu]
        name = next(aufruf.versuch.name for aufruf in (n, a) if aufruf)
        gleich = bool(a and n and not paar.unterschiede)
        aufrufe.append(
            Aufrufpaar(name, _zug(alt, a) if a else None, _zug(neu, n) if n else None, gleich)
        )
    sonst = jenseits_der_aufrufe(neu)
    verbotene = {u.pfad for u in sonst if u.art == "verboten"}
    unterschiede = [u for paar in paare for u in paar.unterschiede if u.pfad not in verbotene]
    return Aufrufvergleich(
        _trennung(alt, neu, in_alt, in_neu),
        _trennung(neu, alt, in_neu, in_alt),
        aufrufe,
        [*sonst, *unterschiede],
    )
