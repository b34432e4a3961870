"""The search for causes on simulated models."""

import random
from contextlib import suppress
from dataclasses import dataclass

from analyse.auswertung.ursachensuche.einzelaenderung import Art, Einzelaenderung
from analyse.auswertung.ursachensuche.ergebnis import Auswertung
from analyse.auswertung.ursachensuche.suche import Kandidaten, Suche

FAELLE, AENDERUNGEN = 12, 20
# The number of planted changes; and from those and the ones in force, the chance to succeed.
MODELLE = {
    "one change": (1, lambda schuld, da: 0.1 if schuld <= da else 0.96),
    "two that only break together": (2, lambda schuld, da: 0.1 if schuld <= da else 0.96),
    "two that must both be undone": (2, lambda schuld, da: 0.1 if schuld & da else 0.96),
    "none; all at 96 %": (0, lambda schuld, da: 0.96),
    "none; all at 50 %": (0, lambda schuld, da: 0.5),
    "none; all at 10 %": (0, lambda schuld, da: 0.1),
}


@dataclass
class Fund:
    """Causes and what mends brittle cases, each as its changes and its cases."""

    ursachen: list
    sproede: list
    ungeklaert: dict
    anfragen: int

    def nennt(self, schuld):
        """As its first cause, and no other change anywhere. Or nothing, where none is planted."""
        genannte = [aenderungen for aenderungen, _ in self.ursachen + self.sproede]
        erste = self.ursachen[0][0] if self.ursachen else set()
        return erste == schuld and all(menge <= schuld for menge in genannte)


def suche_mit(gelingt, faelle=FAELLE, aenderungen=AENDERUNGEN):
    """`gelingt` gets a case's number and the changes in force."""
    alle, namen = frozenset(range(aenderungen)), list(map(str, range(faelle)))
    suche = Suche(list(map(Kandidaten, namen)), dict.fromkeys(namen, alle))
    ablauf, antworten, anfragen = suche.ablauf(), None, 0
    with suppress(StopIteration):
        while True:
            antworten = [gelingt(int(p.fall), alle - p.ohne) for p in ablauf.send(antworten)]
            anfragen += len(antworten)
    einzelne = [[Einzelaenderung(Art.PARAMETER, "p", neu=nummer)] for nummer in sorted(alle)]
    auswertung = Auswertung(suche, {name: int(name) for name in namen}, einzelne, ())
    listen = (
        [({aenderung.neu for aenderung in u.aenderungen}, set(u.faelle)) for u in liste]
        for liste in auswertung.ursachen()
    )
    return Fund(*listen, dict(auswertung.ungeklaerte()), anfragen)


def versuch(name, saat, faelle=FAELLE):
    """Whether the search was right, and its requests."""
    zufall, (anzahl, chance) = random.Random(f"{name} {saat}"), MODELLE[name]
    schuld = set(zufall.sample(range(AENDERUNGEN), anzahl))
    fund = suche_mit(lambda _, da: zufall.random() < chance(schuld, da), faelle)
    return fund.nennt(schuld), fund.anfragen
