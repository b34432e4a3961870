"""A recorded request with another model, limit or system prompt, on whichever interface."""

import re
from typing import Any

from msgspec import Struct

from analyse.schnittstellen.adressen import schnittstelle_von
from analyse.schnittstellen.anfrage import GRENZPFADE


class Sendung(Struct, frozen=True):
    """A request as it is to be sent."""

    pfad: str
    koerper: dict[str, Any]


def _setze_grenze(anfrage: dict[str, Any], ueblich: tuple[str, ...], grenze: int) -> None:
    def behaelter(weg: tuple[str, ...]) -> dict[str, Any]:
        return anfrage if len(weg) == 1 else anfrage.get(weg[0]) or {}

    for weg in [weg for weg in GRENZPFADE if weg[-1] in behaelter(weg)] or [ueblich]:
        anfrage[weg[0]] = grenze if len(weg) == 1 else behaelter(weg) | {weg[1]: grenze}


class Abwandlung(Struct, frozen=True):
    modell: str | None
    max_tokens: int | None
    auftakt: str | None
    extra: dict[str, Any]

    def wende_an(self, sendung: Sendung) -> Sendung:
        pfad, anfrage = sendung.pfad, sendung.koerper | self.extra
        schnittstelle = schnittstelle_von(pfad)
        if (modell := self.modell) and schnittstelle.modell_im_pfad:
            pfad = re.sub(schnittstelle.modell_im_pfad, lambda _: modell, pfad)
        elif modell:
            anfrage["model"] = modell
        if self.max_tokens:
            _setze_grenze(anfrage, schnittstelle.grenze[-1], self.max_tokens)
        if self.auftakt is not None:
            anfrage = schnittstelle.mit_auftakt(anfrage, self.auftakt)
        return Sendung(pfad, anfrage)
