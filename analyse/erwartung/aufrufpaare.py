"""Which call answers which expectation."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import Any

from analyse.begriffe import Aufruf, Mangel
from analyse.erwartung.matcher import (
    WENIGE,
    darf_fehlen,
    kandidaten,
    matcher_in,
    passt,
    passt_soweit,
)
from analyse.erwartung.paarung import groesste_zuordnung
from analyse.erwartung.soll import Aufrufliste, Erwartet

Paar = tuple[Erwartet | None, Aufruf | None]


def trifft(soll: Erwartet, ist: Aufruf) -> bool:
    return passt(soll.name, ist.name) and passt(soll.arguments, ist.arguments)


def je_argument(erwartet: Erwartet) -> dict[str, Any] | None:
    """The expectation of each argument, unless one matcher covers them all."""
    art, angabe = matcher_in(erwartet.arguments)
    if art == "$woertlich" and isinstance(angabe, dict):
        return {name: {art: wert} for name, wert in angabe.items()}
    if art == "$mindestens" and isinstance(angabe, dict) and not matcher_in(angabe)[0]:
        return angabe
    return None if art else dict(erwartet.arguments)


def moegliche_treffer(soll: Aufrufliste, ist: Sequence[Aufruf]) -> Sequence[Sequence[int]]:
    if len(ist) <= WENIGE:
        return [range(len(ist))] * len(soll)
    return kandidaten(
        [{**(je_argument(erwartet) or {}), "\0": erwartet.name} for erwartet in soll],
        [{**aufruf.arguments, "\0": aufruf.name} for aufruf in ist],
    )


def paare_treffer(
    soll: Aufrufliste, ist: Sequence[Aufruf], anfang: dict[int, int] | None = None
) -> dict[int, int]:
    """The largest set of matching pairs, from index in `soll` to index in `ist`."""
    moegliche = moegliche_treffer(soll, ist)
    return groesste_zuordnung(moegliche, lambda s, i: trifft(soll[s], ist[i]), anfang)


def namen_passen(soll: Aufrufliste, ist: Sequence[Aufruf]) -> bool:
    """Whether each expected call has an actual one of its name."""
    if all(isinstance(erwartet.name, str) for erwartet in soll):
        return Counter(e.name for e in soll) <= Counter(a.name for a in ist)
    alle = [range(len(ist))] * len(soll)
    return len(groesste_zuordnung(alle, lambda s, i: passt(soll[s].name, ist[i].name))) == len(soll)


def in_reihenfolge(soll: Aufrufliste, ist: Sequence[Aufruf]) -> bool:
    uebrige = iter(ist)
    return all(any(trifft(erwartet, aufruf) for aufruf in uebrige) for erwartet in soll)


def _treffer_wenn_letzter(
    soll: Aufrufliste, ist: Sequence[Aufruf], passt_letzter: Callable[[Erwartet], bool]
) -> int:
    letzter = len(ist) - 1
    moegliche = [[*(i for i in k if i != letzter), letzter] for k in moegliche_treffer(soll, ist)]

    def kante(s: int, i: int) -> bool:
        return passt_letzter(soll[s]) if i == letzter else trifft(soll[s], ist[i])

    return len(groesste_zuordnung(moegliche, kante))


def letzter_ohne_partner(soll: Aufrufliste, ist: Sequence[Aufruf], treffer: int) -> bool:
    return _treffer_wenn_letzter(soll, ist, lambda _: False) == treffer


def letztem_fehlen_nur_argumente(soll: Aufrufliste, ist: Sequence[Aufruf], treffer: int) -> bool:
    def soweit(e: Erwartet) -> bool:
        return passt(e.name, ist[-1].name) and passt_soweit(e.arguments, ist[-1].arguments)

    return _treffer_wenn_letzter(soll, ist, soweit) > treffer


def _falsche_argumente(soll: Erwartet, ist: Aufruf) -> list[Mangel]:
    gegeben = ist.arguments
    if (erwartet := je_argument(soll)) is None:
        return [] if passt(soll.arguments, gegeben) else [Mangel(ist.name, "falsch")]
    fremde = () if matcher_in(soll.arguments)[0] == "$mindestens" else gegeben
    maengel = [Mangel(ist.name, "zuviel", name) for name in fremde if name not in erwartet]
    for name, wert in erwartet.items():
        if name in gegeben and not passt(wert, gegeben[name]):
            maengel.append(Mangel(ist.name, "falsch", name))
        elif name not in gegeben and not darf_fehlen(wert):
            maengel.append(Mangel(ist.name, "fehlt", name))
    return maengel


def _paare_naechste(soll: list[Erwartet], ist: list[Aufruf]) -> dict[int, int]:
    """Pairs calls of one name, those with the fewest wrong arguments first."""
    if not 2 < len(soll) + len(ist) <= 2 * WENIGE:
        return {i: i for i in range(min(len(soll), len(ist)))}
    abstaende = sorted(
        (len(_falsche_argumente(erwartet, aufruf)), s, i)
        for s, erwartet in enumerate(soll)
        for i, aufruf in enumerate(ist)
    )
    paare: dict[int, int] = {}
    for _, s, i in abstaende:
        if s not in paare and i not in paare.values():
            paare[s] = i
    return paare


def paare_rest(
    soll: Aufrufliste, ist: Sequence[Aufruf], treffer: dict[int, int], weitere: bool = False
) -> list[Paar]:
    """What did not match, paired for explaining: by name, then in order, then alone.

    With `weitere`, a call that nobody expected is no fault.
    """
    vergeben = set(treffer.values())
    offene = [aufruf for i, aufruf in enumerate(ist) if i not in vergeben]
    gruppen: dict[str, tuple[list[Erwartet], list[Aufruf]]] = defaultdict(lambda: ([], []))
    for erwartet in (e for s, e in enumerate(soll) if s not in treffer):
        name = erwartet.anzeige
        if name is not erwartet.name:
            name = next((a.name for a in offene if passt(erwartet.name, a.name)), name)
        gruppen[name][0].append(erwartet)
    for aufruf in offene:
        gruppen[aufruf.name][1].append(aufruf)
    paare: list[Paar] = []
    fehlende: list[Erwartet] = []
    uebrige: list[Aufruf] = []
    for erwartete, aufrufe in gruppen.values():
        naechste = _paare_naechste(erwartete, aufrufe)
        benutzt = set(naechste.values())
        paare += ((erwartete[s], aufrufe[i]) for s, i in sorted(naechste.items()))
        fehlende += (e for s, e in enumerate(erwartete) if s not in naechste)
        uebrige += (a for i, a in enumerate(aufrufe) if i not in benutzt and not weitere)
    paare += zip(fehlende, uebrige, strict=False)
    paare += ((erwartet, None) for erwartet in fehlende[len(uebrige) :])
    paare += ((None, aufruf) for aufruf in uebrige[len(fehlende) :])
    return paare


def maengel(paare: list[Paar]) -> tuple[Mangel, ...]:
    gefunden = []
    for soll, ist in paare:
        if soll and ist and passt(soll.name, ist.name):
            gefunden += _falsche_argumente(soll, ist)
        elif soll:
            art = "verwechselt" if ist else "nicht_aufgerufen"
            gefunden.append(Mangel(soll.anzeige, art, ist.name if ist else None))
        elif ist:
            gefunden.append(Mangel(ist.name, "unerwartet"))
    return tuple(dict.fromkeys(gefunden))
