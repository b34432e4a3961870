"""A reason, a warning or a piece of advice as a value. `darstellung/meldungen.py` words it."""

from collections.abc import Hashable, Sequence

from msgspec import Struct


class Meldung(Struct, frozen=True):
    """Its kind, the figures and names that its wording needs, its run and the cases behind it."""

    art: str
    werte: dict[str, Hashable] = {}
    lauf: str | None = None
    faelle: Sequence[str] = ()

    def __hash__(self) -> int:
        return hash((self.art, self.lauf, *self.werte.values()))


def meldung(art: str, /, faelle: Sequence[str] = (), **werte: Hashable) -> Meldung:
    return Meldung(art, werte, faelle=faelle)


# What is wrong with an input may be text already. Nothing reads that back.
Warnung = Meldung | str
