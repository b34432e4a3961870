"""A recorded request with another model, limit, system prompt or tools, on whichever interface."""

import re
from typing import Any

from msgspec import Struct

from analyse.protokoll.werkzeuge import Werkzeuge, werkzeuge_aus
from analyse.schnittstellen.adressen import schnittstelle_von
from analyse.schnittstellen.anfrage import GRENZPFADE, gespraech_in
from analyse.schnittstellen.chatanfrage import werkzeugabschnitt
from analyse.schnittstellen.schnittstelle import (
    WERKZEUGABSCHNITT,
    Koerper,
    Schnittstelle,
    ist_system,
)


class Sendung(Struct, frozen=True):
    """A request as it is to be sent."""

    pfad: str
    koerper: dict[str, Any]


def _setze_grenze(anfrage: dict[str, Any], ueblich: tuple[str, ...], grenze: int) -> None:
    def behaelter(weg: tuple[str, ...]) -> dict[str, Any]:
        return anfrage if len(weg) == 1 else anfrage.get(weg[0]) or {}

    for weg in [weg for weg in GRENZPFADE if weg[-1] in behaelter(weg)] or [ueblich]:
        anfrage[weg[0]] = grenze if len(weg) == 1 else behaelter(weg) | {weg[1]: grenze}


def _mit_werkzeugen(
    anfrage: Koerper, schnittstelle: Schnittstelle, werkzeuge: Werkzeuge
) -> Koerper:
    """They take the place of the old ones, wherever those were. The provider's own tools stay."""
    funktionen = list(werkzeuge.funktionen.values())
    if anfrage.get("functions"):
        return anfrage | {"functions": funktionen}
    if bisher := anfrage.get("tools"):
        bisher = bisher if isinstance(bisher, list) else [bisher]
        eingebaute = [eintrag for eintrag in bisher if _laeuft_beim_anbieter(eintrag)]
        neue = schnittstelle.werkzeugliste(list(map(schnittstelle.werkzeug, funktionen)))
        return anfrage | {"tools": neue + eingebaute}
    auftakt, im_prompt, _ = gespraech_in(anfrage).auftakt.partition(WERKZEUGABSCHNITT)
    if not im_prompt:
        return anfrage
    system = {"role": "system", "content": auftakt + werkzeugabschnitt(werkzeuge)}
    return anfrage | {"messages": [system, *(n for n in anfrage["messages"] if not ist_system(n))]}


def _laeuft_beim_anbieter(eintrag: Any) -> bool:
    art = eintrag.get("type") if isinstance(eintrag, dict) else None
    return art not in (None, "function", "custom") or werkzeuge_aus([eintrag]) is None


class Abwandlung(Struct, frozen=True):
    modell: str | None
    max_tokens: int | None
    auftakt: str | None
    extra: dict[str, Any]
    werkzeuge: Werkzeuge | None = None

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
        if self.werkzeuge:
            anfrage = _mit_werkzeugen(anfrage, schnittstelle, self.werkzeuge)
        return Sendung(pfad, anfrage)
