"""Whether a placeholder stands for the same thing in two runs.

Its number says only in which order a conversation met its credentials. One more in the system
prompt, or a lookup of another, makes equal calls differ and different ones equal.
"""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator

import polars as pl

from analyse.begriffe import Hinweis, Schrankenart
from analyse.laeufe.angleichung import Laufpaar
from analyse.laeufe.tabellen import fall_ids, hat
from analyse.protokoll.platzhalter import PLATZHALTER, ohne_nummern, platzhalter_in
from analyse.urteil.runde import BeurteilteRunde

_UMFELD = 80  # characters before a placeholder, whose last word is its name


def _herkuenfte(runde: BeurteilteRunde) -> Iterator[tuple[str, Hashable]]:
    """Each placeholder that the model was given, with its place, in the order of appearance."""
    for schritt in runde.schritte:
        # These get reworded, so they are only counted.
        for art, text in ("auftakt", schritt.auftakt), ("fragen", " ".join(schritt.fragen)):
            alle = dict.fromkeys(PLATZHALTER.findall(text))
            yield from ((p, (art, nummer, len(alle))) for nummer, p in enumerate(alle))
        for versuch in schritt.versuche:
            text = versuch.ergebnis.text if versuch.ergebnis else ""
            for ort in PLATZHALTER.finditer(text):
                aufruf = ohne_nummern(runde.regeln.vergleichsschluessel(versuch.aufruf).decode())
                worte = re.findall(r"\w+", text[max(ort.start() - _UMFELD, 0) : ort.start()])
                yield ort[0], (aufruf, *worte[-1:])


def _verglichene(runde: BeurteilteRunde, nach_aufrufen: bool) -> set[str]:
    """Those of its calls, where their numbers decide."""
    erwartet = [runde.rundenziel, *(a.zeile.erwartung.soll for a in runde.antworten)]
    alle = platzhalter_in([runde.regeln.vergleichsform(a.aufruf) for a in runde.gezaehlte])
    # A case finds those of its questions under any number.
    return alle if nach_aufrufen else alle & platzhalter_in(erwartet) - platzhalter_in(runde.fragen)


def mit_verschobenen_nummern(paar: Laufpaar, art: Schrankenart) -> list[str]:
    """The cases whose calls have a placeholder that each run got from somewhere else."""
    alt, neu, nach_aufrufen = paar.alt.lauf, paar.neu.lauf, art is Schrankenart.AUFRUFE
    faelle = [f for lauf in (alt, neu) for f in fall_ids(lauf.antworten, hat(Hinweis.GESCHWAERZT))]
    verglichene: set[tuple[str, str]] = set()
    davor, danach = (defaultdict[tuple[str, str], set[Hashable]](set) for _ in (alt, neu))
    for lauf, orte in ((alt, davor), (neu, danach)) if faelle else ():
        gemeinte = lauf.runden.filter(pl.col("fall").is_in(faelle))
        for runde in lauf.runden_zu(gemeinte, mit_texten=True):
            verglichene |= {(runde.fall, p) for p in _verglichene(runde, nach_aufrufen)}
            for platzhalter, erster in dict(reversed([*_herkuenfte(runde)])).items():
                orte[runde.fall, platzhalter].add(erster)
    beide = verglichene & davor.keys() & danach.keys()
    return sorted({fall for fall, p in beide if davor[fall, p].isdisjoint(danach[fall, p])})
