"""A reason or a warning as a value. `darstellung/meldungen.py` words it."""

from collections.abc import Hashable, Sequence

from msgspec import Struct


class Meldung(Struct, frozen=True):
    """Its kind, the figures and names that its wording needs, its run and the cases behind it.

    `--ohne-inhalte` keeps those of a gate and of a comparison, so they must quote no content.
    """

    art: str
    werte: dict[str, Hashable] = {}
    lauf: str | None = None
    faelle: Sequence[str] = ()

    def __hash__(self) -> int:
        return hash((self.art, self.lauf, *self.werte.values()))


def meldung(art: str, /, faelle: Sequence[str] = (), **werte: Hashable) -> Meldung:
    """A value may be another `Meldung`, or a tuple of values."""
    return Meldung(art, werte, faelle=faelle)


# What is wrong with an input may be text already. Nothing reads that back.
Warnung = Meldung | str


def am_ort(ort: str, warnung: Warnung) -> Warnung:
    if isinstance(warnung, str):
        return f"{ort}: {warnung}"
    return meldung("am_ort", ort=ort, was=warnung)
