"""A run's own requests, to be sent again with some things changed."""

import re
from collections.abc import Sequence
from typing import Any

import polars as pl
from msgspec import Struct

from analyse.begriffe import Befund
from analyse.fehler import Eingabefehler
from analyse.protokoll.geheimnisse import GESCHWAERZT
from analyse.protokoll.zeile import lies_zeile, objekt_in, rohe_felder
from analyse.schnittstellen.anfrage import GRENZPFADE, SYSTEMROLLEN, WERKZEUGABSCHNITT
from analyse.tabelle.lauf import Lauf
from analyse.tabelle.rahmen import ist, zaehle
from aufnahme.endpunkt import CHAT, Endpunkt, modellpfad
from aufnahme.senden.aufzeichnung import Schreibe, Sende

_UEBERNOMMEN = ("stufe", "zuege_soll", "soll", "reihenfolge", "werkzeuge")
_GEMINI = re.compile(r"(?<=/models/)[^/:]+(?=:)")
# Where a request that had no limit gets one.
_GRENZE_NACH_PFAD = {
    "/responses": ("max_output_tokens",),
    "/api/chat": ("options", "num_predict"),
    "/api/generate": ("options", "num_predict"),
    "enerateContent": ("generationConfig", "maxOutputTokens"),
}


class Abwandlung(Struct, frozen=True):
    modell: str | None
    max_tokens: int | None
    auftakt: str | None
    extra: dict[str, Any]


def _setze_grenze(anfrage: dict[str, Any], pfad: str, grenze: int) -> None:
    def behaelter(weg: tuple[str, ...]) -> dict[str, Any]:
        return anfrage if len(weg) == 1 else anfrage.get(weg[0]) or {}

    ueblich = next(
        (weg for ende, weg in _GRENZE_NACH_PFAD.items() if pfad.endswith(ende)), ("max_tokens",)
    )
    for weg in [weg for weg in GRENZPFADE if weg[-1] in behaelter(weg)] or [ueblich]:
        anfrage[weg[0]] = grenze if len(weg) == 1 else behaelter(weg) | {weg[1]: grenze}


def _mit_auftakt(nachrichten: list[Any], auftakt: str) -> list[Any]:
    def ist_system(nachricht: Any) -> bool:
        return isinstance(nachricht, dict) and nachricht.get("role") in SYSTEMROLLEN

    bisher = next(filter(ist_system, nachrichten), {"role": "system"})
    # Schemas that `lauf` put into the prompt are no part of the AUFTAKT.
    _, marke, schemata = str(bisher.get("content")).partition(WERKZEUGABSCHNITT)
    text = f"{auftakt}\n\n{marke}{schemata}" if marke else auftakt
    return [
        {"role": bisher["role"], "content": text},
        *(n for n in nachrichten if not ist_system(n)),
    ]


def _setze_auftakt(anfrage: dict[str, Any], pfad: str, auftakt: str) -> None:
    if "contents" in anfrage:
        anfrage.pop("system_instruction", None)
        anfrage["systemInstruction"] = {"parts": [{"text": auftakt}]}
    elif "input" in anfrage:
        anfrage["instructions"] = auftakt
        if isinstance(anfrage["input"], list):
            anfrage["input"] = _mit_auftakt(anfrage["input"], auftakt)[1:]
    elif pfad.endswith(("/messages", "/api/generate")):
        anfrage["system"] = auftakt
    elif isinstance(anfrage.get("messages"), list):
        anfrage["messages"] = _mit_auftakt(anfrage["messages"], auftakt)
    else:
        raise Eingabefehler("--auftakt: these requests have one prompt text and no system prompt")


def _neuer_pfad(alter: str, endpunkt: Endpunkt) -> str:
    if not (endpunkt.basis and (ende := modellpfad(alter))):
        return alter
    # Ollama's own interface lies beside its /v1, not below it.
    return (
        endpunkt.basis.removesuffix("/v1") if ende.startswith("/api/") else endpunkt.basis
    ) + ende


class Wiederholrunde(Struct, frozen=True):
    """Lines are fetched from the source when their turn comes."""

    schluessel: tuple[str, int]
    positionen: list[int]
    quelle: Lauf
    endpunkt: Endpunkt
    abwandlung: Abwandlung
    ganze_dialoge: bool

    def _abgewandelt(self, position: int) -> tuple[dict[str, Any], str, dict[str, Any]]:
        text, wandel = self.quelle.quelle.zeile_bei(position), self.abwandlung
        zeile, rohe = lies_zeile(text), rohe_felder(text)
        anfrage = {
            n: w for n, w in objekt_in(rohe["anfrage"]).items() if w != GESCHWAERZT
        } | wandel.extra
        pfad = _neuer_pfad(
            zeile.pfad or ("/v1/responses" if "input" in anfrage else f"/v1{CHAT}"), self.endpunkt
        )
        if wandel.modell and _GEMINI.search(pfad):
            pfad = _GEMINI.sub(lambda _: wandel.modell or "", pfad)
        elif wandel.modell:
            anfrage["model"] = wandel.modell
        if wandel.max_tokens:
            _setze_grenze(anfrage, pfad, wandel.max_tokens)
        if wandel.auftakt is not None:
            _setze_auftakt(anfrage, pfad, wandel.auftakt)
        felder = {"fall": zeile.fall, "runde": self.schluessel[1], "zug": zeile.zug}
        felder |= {
            name: getattr(zeile, name) for name in _UEBERNOMMEN if name in rohe or name == "soll"
        }
        if not self.ganze_dialoge:
            felder.pop("zuege_soll", None)
        return felder, pfad, anfrage

    @property
    def schritte(self) -> int:
        return len(self.positionen)

    def erste_anfrage(self) -> tuple[str, dict[str, Any]]:
        return self._abgewandelt(self.positionen[0])[1:]

    async def spiele(self, sende: Sende, schreibe: Schreibe) -> None:
        for position in self.positionen:
            beobachtung = await sende(*self._abgewandelt(position))
            schreibe(zeile := beobachtung.zeile())
            if zeile.befund is Befund.ANFRAGEFEHLER:
                return


def waehle(
    lauf: Lauf, nur: Sequence[Befund], faelle: Sequence[str]
) -> tuple[list[tuple[tuple[str, int], list[int]]], list[str]]:
    """The positions of the lines to send, by round, and what the user should know about them."""
    if unbekannte := set(faelle) - set(lauf.zeilen["fall"] if faelle else ()):
        raise Eingabefehler(f"{lauf.angabe}: there is no case {', '.join(sorted(unbekannte))}")
    zeilen = lauf.zeilen.filter(ist(*nur)) if nur else lauf.zeilen
    zeilen = zeilen.filter(pl.col("fall").is_in(faelle)) if faelle else zeilen
    if zeilen.is_empty():
        raise Eingabefehler(f"{lauf.angabe}: no answer is {' or '.join(nur)}")
    hinweise = []
    if (ohne := zeilen.filter(~pl.col("mit_anfrage"))).height:
        meldung = (
            f"{lauf.quelle.name}, line {ohne['zeile'][0]}: there is no `anfrage` to send again"
        )
        if (zeilen := zeilen.filter("mit_anfrage")).is_empty():
            raise Eingabefehler(meldung)
        hinweise.append(f"{meldung}. Such lines are left out: {ohne.height}.")
    if spaetere := zaehle(zeilen, pl.col("zug") > 0):
        hinweise.append(
            f"Later steps of dialogues: {spaetere}. They reuse the old run's history, "
            "not the new answers."
        )
    runden = zeilen.group_by("fall", "runde", maintain_order=True).agg(
        pl.col("position").sort_by("zug"), kurz=pl.len() < pl.col("zuege_soll").max()
    )
    if not nur and (kurze := zaehle(runden, pl.col("kurz"))):
        hinweise.append(
            f"Dialogues that stopped early in the old run: {kurze}. Their missing steps cannot be "
            "sent; any that now get that far count as unfinished."
        )
    return [((fall, runde), positionen) for fall, runde, positionen, _ in runden.rows()], hinweise
