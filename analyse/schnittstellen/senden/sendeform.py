"""What `lauf` must know of an interface to hold a conversation on it."""

from collections.abc import Callable, Sequence
from typing import Any

from msgspec import Struct

from analyse.begriffe import Antwort, Aufruf, Werkzeugergebnis
from analyse.schnittstellen.adressen import adresse_von, gesendeter_pfad_unter
from analyse.schnittstellen.schnittstelle import Koerper, Schnittstelle

# One turn of the model, as entries of a history.
Modellzug = list[Koerper]


class Ausgefuehrt(Struct, frozen=True):
    aufruf: Aufruf
    ergebnis: Werkzeugergebnis
    ersatzkennung: str  # for a call that came without an id


class Sendeform(Struct, frozen=True, kw_only=True):
    schnittstelle: Schnittstelle
    pfad: str  # below the base URL
    felder: dict[str, str]  # by the option that sets it
    vorgaben: dict[str, Any] = {}
    im_strom: dict[str, Any] = {}  # beside `stream`
    # From a response's body and what was read from it. The turn goes back as it came, unknown
    # fields included, since servers check their reasoning and signatures.
    zug: Callable[[str, Antwort], Modellzug]
    # The turn, and the results of its calls. A result needs a native call to answer, so calls
    # that came as text take the place of that text.
    mit_ergebnissen: Callable[[Modellzug, Sequence[Ausgefuehrt]], list[Koerper]]

    def pfad_unter(self, basis: str) -> str:
        """Where the interface's SDK adds /v1 itself, a base URL may have it or not."""
        eigenes_v1 = adresse_von(self.pfad).eigenes_v1
        return gesendeter_pfad_unter(f"/v1{self.pfad}", basis) if eigenes_v1 else basis + self.pfad
