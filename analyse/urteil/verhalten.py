"""What a round did, whatever was expected of it, and whether other rounds have done the same."""

from collections import Counter
from collections.abc import Collection

from msgspec import Struct
from msgspec.structs import replace

from analyse.begriffe import UNENTSCHIEDEN, ZERBROCHEN, Befund
from analyse.erwartung.rundenziel import zieltext
from analyse.erwartung.soll import BELIEBIG
from analyse.protokoll.zeile import Rundenziel
from analyse.urteil.runde import BeurteilteRunde, verstummte


def ohne_erwartung(
    runde: BeurteilteRunde, nachgeschlagene: Collection[str] = ()
) -> BeurteilteRunde:
    """The round as a conversation of which any calls would do. Its prohibitions stay.

    Lookups with the tools in `nachgeschlagene` count, so that a diff shows them.
    """
    soll = [{"name": name, "arguments": BELIEBIG} for name in nachgeschlagene] or None
    ziel = zieltext(Rundenziel(soll, runde.ziel.verboten, max_zuege=runde.ziel.max_zuege))
    schritte = [
        replace(
            schritt,
            befund=schritt.befund if schritt.befund in ZERBROCHEN else Befund.OHNE_SOLL,
            mit_soll=False,
            ziel=ziel,
        )
        for schritt in runde.schritte
    ]
    return replace(runde, schritte=schritte, erfolg=None)


class Verhalten(Struct, frozen=True):
    aufrufe: tuple[bytes, ...]  # those that count, sorted, as the rules compare them
    abgebrochen: bool  # by a request error, or for lack of a step
    zerbrochen: bool  # its last answer is not whole, and may have held any call
    unzugestellt: bool
    nachgeschlagene: frozenset[str]  # the tools of a round that did nothing but look things up
    verstummt: int  # its empty answers

    @classmethod
    def von(cls, runde: BeurteilteRunde) -> "Verhalten":
        runde = ohne_erwartung(runde)
        nachgeschlagene = () if runde.gezaehlte else (a for a in runde.aufrufe if a.gilt)
        return cls(
            runde.vergleichsformen,
            runde.urteil.befund in UNENTSCHIEDEN,
            runde.schritte[-1].befund in ZERBROCHEN,
            runde.unzugestellt,
            frozenset(aufruf.versuch.name for aufruf in nachgeschlagene),
            len(list(verstummte(runde.schritte))),
        )

    def kam_vor(self, fruehere: Collection["Verhalten"]) -> bool:
        """What a broken round left undone is no precedent, as long as there is a whole one."""
        if self.abgebrochen:
            return any(Counter(self.aufrufe) <= Counter(f.aufrufe) for f in fruehere)
        beendete = [f for f in fruehere if not f.abgebrochen]
        gleichartige = [f for f in beendete if f.zerbrochen == self.zerbrochen]
        return any(
            f.aufrufe == self.aufrufe
            and f.nachgeschlagene <= self.nachgeschlagene
            and f.unzugestellt >= self.unzugestellt
            and f.verstummt >= self.verstummt
            for f in gleichartige or (() if self.zerbrochen else beendete)
        )
