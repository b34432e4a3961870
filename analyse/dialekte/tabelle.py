"""The patterns of all dialects and wrappers, joined so that one search finds the next of any."""

import re
from collections import defaultdict
from functools import cache

from msgspec import Struct

from analyse.dialekte.denken import HUELLEN, Huelle
from analyse.dialekte.familien import DIALEKTE
from analyse.dialekte.form import SONDERTOKEN, ZUGENDE, Form
from analyse.dialekte.netz import markenfolge


class Dialektform(Struct, frozen=True):
    dialekt: str
    form: Form


class Schlussmarke(Struct, frozen=True):
    """The end of reasoning whose start was in the prompt."""


Eintrag = Dialektform | Huelle | Schlussmarke


class Tabelle(Struct, frozen=True):
    suche: re.Pattern[str]
    eintraege: dict[str | None, Eintrag]  # by the last group that `suche` matched
    am_anfang: dict[re.Pattern[str], Dialektform]
    marken: re.Pattern[str]


SCHLUSSMARKEN = "|".join(huelle.schluss for huelle in HUELLEN if huelle.allein)
_RAHMEN = [muster for dialekt in DIALEKTE.values() for muster in dialekt.rahmen]


@cache
def rahmen() -> re.Pattern[str]:
    """Special tokens and wrappers, which are no answer in words."""
    marken = {marke: None for dialekt in DIALEKTE.values() for marke in dialekt.marken}
    mit_schluss = (marke.replace("<", "</?", 1) if marke[0] == "<" else marke for marke in marken)
    antwort = ("</?(?:response|answer)>", "Here(?: is|'s) my response:")
    return re.compile(
        "|".join([*_RAHMEN, SCHLUSSMARKEN, ZUGENDE, *mit_schluss, *antwort, SONDERTOKEN])
    )


def _suche(muster: list[str]) -> re.Pattern[str]:
    """Sorted by first character, so that a letter of prose is tried only against a few of them."""
    nach_anfang = defaultdict(list)
    for nummer, eines in enumerate(muster):
        laenge = 2 if eines[0] == "\\" else 1
        # An empty group at the end tells which one matched.
        nach_anfang[eines[:laenge]].append(f"{eines[laenge:]}(?P<z{nummer}>)")
    return re.compile("|".join(f"{a}(?:{'|'.join(reste)})" for a, reste in nach_anfang.items()))


@cache
def tabelle(erzwungen: str | None) -> Tabelle:
    dialekte = {erzwungen: DIALEKTE[erzwungen]} if erzwungen else DIALEKTE
    formen = [
        Dialektform(name, form)
        for name, dialekt in dialekte.items()
        for form in dialekt.formen + (dialekt.nur_erzwungen if erzwungen else ())
    ]
    zeilen: dict[str, Eintrag] = {huelle.anfang: huelle for huelle in HUELLEN}
    zeilen |= {huelle.schluss: Schlussmarke() for huelle in HUELLEN if huelle.allein}
    for eintrag in formen:
        if not eintrag.form.am_anfang:
            zeilen.setdefault(eintrag.form.muster, eintrag)
    marken = dict.fromkeys(marke for dialekt in dialekte.values() for marke in dialekt.marken)
    return Tabelle(
        _suche(list(zeilen)),
        {f"z{nummer}": eintrag for nummer, eintrag in enumerate(zeilen.values())},
        {re.compile(e.form.muster): e for e in formen if e.form.am_anfang},
        markenfolge(list(marken), _RAHMEN),
    )
