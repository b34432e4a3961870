"""A recorded request for another server, with another model, limit, system prompt or tools."""

from typing import Any

from msgspec import Struct

from analyse.protokoll.werkzeuge import Werkzeuge
from analyse.schnittstellen.adressen import (
    aufgenommener_pfad_unter,
    kennt_abfrage,
    mit_modell,
    modell_in,
    nennt_eigenes_modell,
    schnittstelle_von,
)
from analyse.schnittstellen.lesen.anfrage import GRENZPFADE, gespraech_in
from analyse.schnittstellen.lesen.angebot import Werkzeugtausch
from analyse.schnittstellen.schnittstelle import (
    WERKZEUGABSCHNITT,
    Koerper,
    Schnittstelle,
)
from analyse.schnittstellen.senden.muster import werkzeugabschnitt


class Sendeanfrage(Struct, frozen=True):
    """A request as it is to be sent."""

    pfad: str
    koerper: dict[str, Any]
    abfrage: str | None = None


def _setze_grenze(anfrage: Koerper, schnittstelle: Schnittstelle, grenze: int) -> None:
    def behaelter(weg: tuple[str, ...]) -> dict[str, Any]:
        wert = anfrage if len(weg) == 1 else anfrage.get(weg[0])
        return wert if isinstance(wert, dict) else {}

    # Gemini refuses its settings under both spellings at once.
    vorhandene = [weg for weg in schnittstelle.grenze if weg[1:] and behaelter(weg)]
    ueblich = (vorhandene or schnittstelle.grenze)[-1]
    for weg in [weg for weg in GRENZPFADE if weg[-1] in behaelter(weg)] or [ueblich]:
        anfrage[weg[0]] = grenze if len(weg) == 1 else behaelter(weg) | {weg[1]: grenze}


def mit_getippten(anfrage: Koerper, schnittstelle: Schnittstelle, getippte: Koerper) -> Koerper:
    """`max_tokens` goes by the limit's recorded name, and null takes a field away."""
    felder: Koerper = {"max_tokens": None} if getippte.get("max_completion_tokens") else {}
    felder |= {} if getippte.get("stream", True) else {"stream_options": None}
    felder |= getippte
    grenze = felder.pop("max_tokens") if felder.get("max_tokens") else None
    anfrage = {n: w for n, w in (anfrage | felder).items() if felder.get(n, True) is not None}
    if grenze:
        _setze_grenze(anfrage, schnittstelle, grenze)
    return anfrage


def _mit_auftakt(anfrage: Koerper, schnittstelle: Schnittstelle, auftakt: str) -> Koerper:
    """Tools that stand in the system prompt stay there."""
    _, marke, schemata = gespraech_in(anfrage).auftakt.partition(WERKZEUGABSCHNITT)
    text = f"{auftakt}\n\n{marke}{schemata}" if marke else auftakt
    return schnittstelle.mit_auftakt(anfrage, text)


def _mit_werkzeugen(
    anfrage: Koerper, schnittstelle: Schnittstelle, werkzeuge: Werkzeuge
) -> Koerper:
    """They take the place of the old ones, wherever those were."""
    if getauscht := Werkzeugtausch(schnittstelle, werkzeuge).wende_an(anfrage):
        return getauscht
    auftakt, im_prompt, _ = gespraech_in(anfrage).auftakt.partition(WERKZEUGABSCHNITT)
    if not im_prompt:
        return anfrage
    return schnittstelle.mit_auftakt(anfrage, auftakt + werkzeugabschnitt(werkzeuge))


class Abwandlung(Struct, frozen=True):
    modell: str | None = None
    max_tokens: int | None = None
    auftakt: str | None = None
    extra: dict[str, Any] = {}
    werkzeuge: Werkzeuge | None = None

    def wende_an(self, damals: Sendeanfrage, basis: str) -> Sendeanfrage:
        """`basis` is the path of the new server's base URL."""
        schnittstelle = schnittstelle_von(pfad := aufgenommener_pfad_unter(damals.pfad, basis))
        grenze = {"max_tokens": self.max_tokens} if self.max_tokens else {}
        anfrage = mit_getippten(damals.koerper, schnittstelle, self.extra | grenze)
        if self.modell and ("model" in anfrage or not modell_in(pfad)):
            anfrage["model"] = self.modell
        if self.modell and not nennt_eigenes_modell(basis, damals.pfad):
            pfad = mit_modell(pfad, self.modell)
        if self.auftakt is not None:
            anfrage = _mit_auftakt(anfrage, schnittstelle, self.auftakt)
        if self.werkzeuge:
            anfrage = _mit_werkzeugen(anfrage, schnittstelle, self.werkzeuge)
        return Sendeanfrage(
            pfad, anfrage, damals.abfrage if kennt_abfrage(basis, damals.pfad) else None
        )
