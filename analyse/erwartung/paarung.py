"""A maximum matching in a bipartite graph whose edges are costly to test."""

from collections import deque
from collections.abc import Callable, Mapping, Sequence
from functools import cache


def _erweitere(
    start: int,
    kandidaten: Sequence[Sequence[int]],
    passt: Callable[[int, int], bool],
    partner: dict[int, int],
    besitzer: dict[int, int],
    erschoepft: set[int],
) -> None:
    erreicht_von: dict[int, int] = {}
    offen = deque([start])
    while offen:
        links = offen.popleft()
        for rechts in kandidaten[links]:
            if rechts in erreicht_von or rechts in erschoepft or not passt(links, rechts):
                continue
            erreicht_von[rechts] = links
            if rechts in besitzer:
                offen.append(besitzer[rechts])
                continue
            frei: int | None = rechts
            while frei is not None:
                links = besitzer[frei] = erreicht_von[frei]
                partner[links], frei = frei, partner.get(links)
            return
    # No later path can pass through what a failed search has reached.
    erschoepft.update(erreicht_von)


def groesste_zuordnung(
    kandidaten: Sequence[Sequence[int]],
    passt: Callable[[int, int], bool],
    anfang: Mapping[int, int] | None = None,
) -> dict[int, int]:
    """Pairs as many left indices as possible, each with one of its right candidates.

    What `anfang` pairs keeps a partner, though perhaps another.
    """
    partner = dict(anfang or {})
    besitzer = {rechts: links for links, rechts in partner.items()}
    for links, rechte in enumerate(kandidaten):
        for rechts in () if links in partner else rechte:
            if rechts not in besitzer and passt(links, rechts):
                partner[links], besitzer[rechts] = rechts, links
                break
    if partner and len(partner) < len(kandidaten):
        gemerkt, erschoepft = cache(passt), set[int]()
        for links in range(len(kandidaten)):
            if links not in partner:
                _erweitere(links, kandidaten, gemerkt, partner, besitzer, erschoepft)
    return partner
