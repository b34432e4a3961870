"""The figures of all runs side by side, each with the address of its cases."""

from collections.abc import Callable, Iterable

from markupsafe import Markup
from msgspec import Struct

from analyse.auswertung.bericht import Laufbericht
from analyse.auswertung.seitendaten.seite import Seitendaten
from analyse.darstellung import kennzahlen
from analyse.darstellung.kennzahlen import Kennzahl
from analyse.darstellung.seite.bedeutungen import BEFUNDE, HINWEISE
from analyse.darstellung.seite.register import Register, ziel


class _Abschnitt(Struct, frozen=True):
    zahlen: Callable[[Laufbericht], Iterable[Kennzahl]]
    bedeutungen: dict[str, str] = {}  # of the names that are terms
    hoechstens: int | None = None  # of each run
    mit_nullen: bool = False  # also rows that are zero throughout


_ABSCHNITTE = {
    "In all": _Abschnitt(kennzahlen.umfang, mit_nullen=True),
    "Rounds by verdict": _Abschnitt(kennzahlen.befunde, {n: b.kurz for n, b in BEFUNDE.items()}),
    "Tokens": _Abschnitt(kennzahlen.tokens),
    "Cost": _Abschnitt(kennzahlen.kosten),
    "Errors and times": _Abschnitt(kennzahlen.betrieb),
    "Answers": _Abschnitt(kennzahlen.hinweise, HINWEISE),
    "Rounds by their commonest faults": _Abschnitt(kennzahlen.maengel, hoechstens=15),
}

# A time leads to the cases that took at least as long.
_LANGSAME = {
    "latency, median": "at or above the median latency",
    "latency, p95": "at or above the 95th percentile of latency",
    "latency, max": "the slowest answer",
}


class Zelle(Struct, frozen=True):
    text: str
    ziel: Markup


class Zahlenreihe(Struct, frozen=True):
    name: str
    begriff: str  # the German term that `name` explains
    je_lauf: dict[str, Zelle] = {}


def _reihen(
    abschnitt: _Abschnitt, seite: Seitendaten, register: Register
) -> dict[str, Zahlenreihe]:
    laeufe = seite.ergebnis.laeufe
    je_lauf = [list(abschnitt.zahlen(lauf)) for lauf in laeufe]
    reihen: dict[str, Zahlenreihe] = {}
    for zahl in (zahl for zahlen in je_lauf for zahl in zahlen[: abschnitt.hoechstens]):
        if zahl.wert or abschnitt.mit_nullen:
            bedeutung = abschnitt.bedeutungen.get(zahl.name)
            reihen[zahl.name] = Zahlenreihe(bedeutung or zahl.name, zahl.name if bedeutung else "")
    for lauf, gruppen, zahlen in zip(laeufe, seite.laeufe, je_lauf, strict=True):
        for zahl in zahlen:
            if (reihe := reihen.get(zahl.name)) and zahl.wert is not None:
                verweis = ziel(lauf=lauf.name, befund=zahl.befund) if zahl.wert else Markup()
                if zahl.faelle:
                    titel = f"{lauf.name}: {_LANGSAME.get(zahl.name, reihe.name)}"
                    verweis = register.gruppe(titel, zahl.faelle(gruppen), lauf=lauf.name)
                reihe.je_lauf[lauf.name] = Zelle(zahl.text, verweis)
    return reihen


def zahlentafel(seite: Seitendaten, register: Register) -> dict[str, dict[str, Zahlenreihe]]:
    """By section and by the figure's name. The pictures take their figures from it too."""
    return {titel: _reihen(abschnitt, seite, register) for titel, abschnitt in _ABSCHNITTE.items()}
