"""Which recordings in a file are one run. The transport makes one for each process.

An application's workers live at the same time, or share out the questions. A process that later
asks the same again is another run, since something may have changed in between.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from math import inf

from msgspec import Struct

from analyse.jsonwerte import normalform
from analyse.runden.glied import Glied, sekunden_von


class _Aufnahme(Struct):
    glieder: list[Glied]

    @property
    def beginn(self) -> float:
        gestartet = sekunden_von(str(self.glieder[0].kopf.felder.get("beginn")))
        return gestartet or min(glied.beginn or inf for glied in self.glieder)

    @property
    def ende(self) -> float:
        return max(glied.ende or glied.beginn or 0 for glied in self.glieder)

    @property
    def faelle(self) -> set[str]:
        return {
            g.platz.fall for g in self.glieder if g.anfrage.frage and g.anfrage.bietet_werkzeuge
        } or {glied.platz.fall for glied in self.glieder}


def _gleichzeitige(aufnahmen: list[_Aufnahme]) -> list[_Aufnahme]:
    gruppen, ende = list[_Aufnahme](), -inf
    for aufnahme in sorted(aufnahmen, key=lambda aufnahme: aufnahme.beginn):
        if aufnahme.beginn >= ende:
            gruppen.append(_Aufnahme([]))
        gruppen[-1].glieder += aufnahme.glieder
        ende = max(ende, aufnahme.ende)
    return gruppen


def _vereine(aufnahmen: list[_Aufnahme]) -> list[list[Glied]]:
    laeufe, gestellte = list[list[Glied]](), set[str]()
    for gruppe in _gleichzeitige(aufnahmen):
        if not laeufe or not gestellte.isdisjoint(gruppe.faelle):
            laeufe.append([])
            gestellte = set()
        laeufe[-1] += gruppe.glieder
        gestellte |= gruppe.faelle
    return laeufe


def nach_laeufen(glieder: Iterable[Glied]) -> Iterator[list[Glied]]:
    """Each run's in the order of their lines."""
    aufnahmen: dict[tuple[str, str], list[Glied]] = defaultdict(list)
    for glied in glieder:
        aufnahmen[glied.tag, glied.kopf.id].append(glied)
    verwandte: dict[object, list[_Aufnahme]] = defaultdict(list)
    for (tag, kennung), eigene in aufnahmen.items():
        felder = eigene[0].kopf.felder
        im_prozess = kennung and "meta" in felder and felder.keys() <= {"id", "meta", "beginn"}
        verwandte[tag, normalform(felder["meta"]) if im_prozess else kennung].append(
            _Aufnahme(eigene)
        )
    for gruppe in verwandte.values():
        for lauf in _vereine(gruppe) if gruppe[1:] else [gruppe[0].glieder]:
            yield sorted(lauf, key=lambda glied: glied.position)
