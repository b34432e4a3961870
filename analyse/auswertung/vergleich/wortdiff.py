"""Two texts against each other, word by word."""

import re
from difflib import SequenceMatcher

_UMFELD = 8  # words and gaps kept on each side of a change
_MAX_WORTPAARE = 4_000_000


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
