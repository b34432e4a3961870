"""All of a round that its alignment with another depends on.

A round's parts are its steps, each after the user's messages that it answers.
"""

from collections.abc import Hashable, Sequence
from functools import cached_property

from msgspec import Struct

from analyse.auswertung.transkript import Schrittansicht, alle_aufrufe
from analyse.begriffe import ZERBROCHEN, Aufruf, Befund
from analyse.jsonwerte import normalform
from analyse.urteil.runde import BeurteilteRunde


class Teil(Struct, frozen=True):
    art: str
    # Equal for parts that belong together whatever they call: a message, or a planned step.
    marke: str | int | None = None
    aufrufe: tuple[int, ...] = ()  # by their numbers


class Rundenform(Struct, frozen=True, dict=True):
    teile: tuple[Teil, ...]
    aufrufe: dict[int, Aufruf]  # as they are compared, by their numbers
    gezaehlte: frozenset[int]
    je_zug: bool  # steps go by their numbers alone
    bricht_ab: bool  # so nobody knows what else it would have called

    @classmethod
    def von(
        cls, runde: BeurteilteRunde, schritte: Sequence[Schrittansicht], je_zug: bool
    ) -> "Rundenform":
        teile: list[Teil] = []
        for schritt in schritte:
            teile += (Teil("frage", None if je_zug else frage) for frage in schritt.fragen)
            nummern = tuple(aufruf.nummer for aufruf in alle_aufrufe([schritt]))
            if schritt.unter:
                teile.append(Teil("versuch", None, nummern))
            else:
                teile.append(Teil("schritt", schritt.zug if je_zug else None, nummern))
        hohler = runde.hohler_aufruf
        lesbare = {
            nummer: aufruf
            for nummer, aufruf in enumerate(runde.aufrufe)
            if aufruf.versuch.arguments is not None and aufruf is not hohler
        }
        return cls(
            tuple(teile),
            {n: runde.regeln.vergleichsform(aufruf.aufruf) for n, aufruf in lesbare.items()},
            frozenset(nummer for nummer, aufruf in lesbare.items() if aufruf.zaehlt),
            je_zug,
            runde.urteil.befund is Befund.UNFERTIG
            or runde.ohne_inhalt
            or runde.gueltige[-1].befund in ZERBROCHEN,
        )

    @property
    def schluessel(self) -> Hashable:
        return self.teile, self.gezaehlte, self.bricht_ab, normalform(list(self.aufrufe.items()))

    @cached_property
    def orte(self) -> dict[int, int]:
        """From a call's number to the index of its part."""
        return {nummer: index for index, teil in enumerate(self.teile) for nummer in teil.aufrufe}
