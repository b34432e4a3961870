"""The page goes to others, so it names the sender's files without their folders."""

import os
import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from analyse.auswertung.bericht import Laufbericht
from analyse.auswertung.vergleich.ergebnis import Aenderung
from analyse.protokoll.dateiname import kuerzestes_ende

# From a root, with a folder, and up to a mark that ends a name.
_PFAD = re.compile(
    r"""(?<![^\s"'=(\[])(?:(?:~|\.\.|file:/*)?/|[A-Z]:[/\\]+)[\w.-]+[/\\][^"',()\[\]\n]*[\w/]"""
)


def ohne_ordner(laeufe: Sequence[Laufbericht]) -> Callable[[str], str]:
    """For sentences that may name these runs' files, or others in or near those."""
    dateien = [lauf.datei for lauf in laeufe] + [e.tag for e in laeufe if os.path.isabs(e.tag)]
    pfade = [Path(os.path.abspath(datei)) for datei in dateien]
    ordner = {Path.home(), Path.cwd()}.union(*(p.parents for p in (*pfade, *map(Path, dateien))))
    ersatz = {f"{einer}{os.sep}": "" for einer in ordner if einer.name}
    ersatz |= {str(einer): einer.name for einer in (Path.home(), Path.cwd()) if einer.name}
    ersatz |= {d.rstrip("/"): kuerzestes_ende(d, dateien) for d in dateien if "/" in d[1:]}
    muster = "|".join(map(re.escape, sorted(ersatz, key=len, reverse=True))) or "(?!)"
    return partial(re.compile(rf"(?<![\w/.-])(?:{muster})").sub, lambda treffer: ersatz[treffer[0]])


def mit_kurzen_pfaden(aenderung: Aenderung) -> Aenderung:
    """A local model goes by its path, and so may a setting's value."""
    if aenderung.bereich not in ("modell", "parameter", "meta"):
        return aenderung
    pfade = [p for w in (aenderung.alt, aenderung.neu) for p in _PFAD.findall(str(w))]

    def kurz(wert: object) -> object:
        if isinstance(wert, dict):
            return {name: kurz(teil) for name, teil in wert.items()}
        if isinstance(wert, list):
            return list(map(kurz, wert))
        if isinstance(wert, str):
            return _PFAD.sub(lambda treffer: kuerzestes_ende(treffer[0], pfade), wert)
        return wert

    return replace(aenderung, alt=kurz(aenderung.alt), neu=kurz(aenderung.neu))
