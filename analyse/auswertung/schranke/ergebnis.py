"""What a gate yields."""

from enum import StrEnum, auto

from msgspec import Struct

from analyse.begriffe import Schrankenart
from analyse.meldung import Meldung


class Zaehlweise(StrEnum):
    """Each fails more rounds than the one before."""

    BEURTEILT = auto()
    GELIEFERT = auto()  # also those that the application did not get
    MIT_FEHLERN = auto()  # also request errors


class Abhilfe(Struct, frozen=True):
    """What to do about a failed gate where the change was intended."""

    wann: str
    befehl: str


class Pruefumfang(Struct, frozen=True):
    """How much a gate has checked of a run. A count of cases is None where it was not asked to."""

    runden: int
    faelle: int
    beurteilte: int | None
    latenzfaelle: int | None = None
    max_latenzfaktor: float | None = None
    kostenfaelle: int | None = None
    max_kostenfaktor: float | None = None
    mindestquote: float | None = None


class Schranke(Struct, frozen=True):
    """`geprueft` goes by run, and `vorbehalte` say where that falls short."""

    bestanden: bool
    gruende: list[Meldung]
    geprueft: dict[str, Pruefumfang]
    vorbehalte: list[Meldung]
    art: Schrankenart | None = None
    abhilfen: list[Abhilfe] = []
    passender: Schrankenart | None = None  # the gate that fits, if this one failed within noise
