"""What the test of behaviour yields. The field names are those of the JSON output."""

from msgspec import Struct

from analyse.urteil.merkmale import Merkmalsart


class Merkmalswechsel(Struct, frozen=True):
    """A finding. `ort` is its tool or argument, to which `name` adds a value or words.

    `alt` and `neu` are shares of rounds, or the means of a count. For agreement they are the
    shares of pairs of rounds that agree, within a run and across the two.
    """

    art: Merkmalsart
    name: str
    ort: str
    alt: float
    neu: float
    p_wert: float
    faelle: list[str]  # those that moved this way, the furthest first
    gezaehlt: bool  # it is a change in the counted calls, or a fault that became commoner


class Verhaltenstest(Struct, frozen=True):
    p_wert: float
    signifikant: bool
    merkmale: list[Merkmalswechsel]
    faelle: int
    zu_wenige: bool  # no change could show in so few rounds
    p_abweichung: float  # that of this feature, whether or not it is a finding
    gepaart: bool  # if not, the runs' cases differ, and those may be the cause


class WieZuvor(Struct, frozen=True):
    """The paired cases that were made from one of the runs, which meets them by construction."""

    laeufe: list[str]
    faelle: int
    geaenderte: list[str]
    p_wert: float | None  # None where so few rounds cannot tell a change from noise
    signifikant: bool
    schlechtere: list[str]
    ungeprueft: list[str]  # those of them that p does not cover
