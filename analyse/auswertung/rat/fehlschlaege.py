"""Advice on tools whose results are flagged as errors, or match --fehlschlag."""

from collections import defaultdict
from collections.abc import Iterator

import polars as pl

from analyse.auswertung.rat.ergebnis import MAX_PROBEN, Lage, Rat, stichprobe
from analyse.erwartung.wertdiff import werttext
from analyse.laeufe.tabellen import BEANTWORTET
from analyse.urteil.runde import BeurteilteRunde
from analyse.urteil.rundenaufrufe import Rundenaufruf


def _gescheiterte(runde: BeurteilteRunde, werkzeug: str) -> list[Rundenaufruf]:
    """An unreadable call has advice of its own, and its name may be any text."""
    return [
        aufruf
        for aufruf in runde.aufrufe
        if aufruf.versuch.name == werkzeug and aufruf.versuch.arguments is not None
        if (ergebnis := aufruf.versuch.ergebnis) and ergebnis.ist_fehlschlag
    ]


def _steht_im_weg(runde: BeurteilteRunde, werkzeug: str, entscheidende: set[int]) -> bool:
    """The tool did not work on a later try, and the round failed after that."""
    letzter = _gescheiterte(runde, werkzeug)[-1]
    return letzter is [a for a in runde.aufrufe if a.versuch.name == werkzeug][-1] and (
        not entscheidende.isdisjoint(runde.positionen[letzter.index + 1 :])
    )


def zu_fehlschlaegen(lage: Lage, hoechstens: int) -> Iterator[Rat]:
    lauf, je_werkzeug = lage.lauf, defaultdict[str, list[BeurteilteRunde]](list)
    if (alle := lauf.gespraeche.filter(pl.col("gescheiterte") > 0)).is_empty():
        return
    proben = stichprobe(alle.sort("fall", "runde"), MAX_PROBEN)
    for runde in lauf.runden_zu(proben):
        for werkzeug in sorted(name for name in runde.werkzeuge if _gescheiterte(runde, name)):
            je_werkzeug[werkzeug].append(runde)
    faktor = alle.height / proben.height
    entscheidende = set(lage.gescheitert.filter(BEANTWORTET)["position"])
    for werkzeug, runden in sorted(je_werkzeug.items(), key=lambda p: -len(p[1]))[:hoechstens]:
        verlorene = [runde for runde in runden if _steht_im_weg(runde, werkzeug, entscheidende)]
        beispiel = lauf.runde((verlorene or runden)[0].fall, (verlorene or runden)[0].nummer)
        ergebnis = _gescheiterte(beispiel, werkzeug)[-1].versuch.ergebnis
        yield Rat(
            "fehlschlag",
            werte={
                "werkzeug": werkzeug,
                "runden": round(faktor * len(runden)),
                "geschaetzt": faktor > 1,
            },
            anzahl=round(faktor * sum(len(_gescheiterte(runde, werkzeug)) for runde in runden)),
            anteil=lage.anteil(round(faktor * len(verlorene))),
            fall=beispiel.fall,
            probe=werttext(ergebnis.text) if ergebnis and ergebnis.text else None,
            faelle=None if faktor > 1 else pl.Series([runde.fall for runde in runden]),
        )
