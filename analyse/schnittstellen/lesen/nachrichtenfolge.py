"""A request's history as typed messages. Histories are long, so each is decoded when asked for."""

from collections.abc import Iterator

from msgspec import Raw

from analyse.begriffe import Nachricht, Rolle
from analyse.jsonwerte import lade, schreibe, zerlege
from analyse.schnittstellen.lesen.anfrage import AUFTAKTFELDER, ERGEBNISMARKE, GESPRAECHSFELDER
from analyse.schnittstellen.lesen.nachrichten import als_nachrichten, rolle_von, text_in
from analyse.schnittstellen.lesen.spur import rohaufrufe_in
from analyse.schnittstellen.lesen.verlauf import ergebnisse_in
from analyse.schnittstellen.schnittstelle import MODELLROLLEN, SYSTEMROLLEN


def _rohe(koerper: dict[str, Raw]) -> list[Raw]:
    if (feld := next((koerper[f] for f in GESPRAECHSFELDER if f in koerper), None)) is None:
        return []
    if isinstance(rohe := zerlege(feld), list) and (not rohe or b'"role"' in bytes(rohe[0])):
        return rohe
    return [Raw(schreibe(eintrag)) for eintrag in als_nachrichten(lade(feld))]


def _nachricht(roh: Raw) -> Nachricht:
    rolle, text = rolle_von(wert := lade(roh)), text_in(wert)
    if rolle in SYSTEMROLLEN:
        return Nachricht(Rolle.SYSTEM, text)
    if rolle in MODELLROLLEN:
        worte = "" if wert.get("type") == "reasoning" else text
        return Nachricht(Rolle.MODELL, worte, tuple(rohaufrufe_in(wert)))
    ergebnisse = tuple(ergebnisse_in(wert))
    if rolle == "user" and not text.startswith(ERGEBNISMARKE):
        return Nachricht(Rolle.NUTZER, text, (), ergebnisse)
    return Nachricht(Rolle.WERKZEUG, "", (), ergebnisse)


class Nachrichtenfolge:
    """`rohe` are the entries as they were sent, one for each message."""

    def __init__(self, koerper: dict[str, Raw]) -> None:
        self._koerper, self.rohe = koerper, _rohe(koerper)
        self._gelesene: dict[int, Nachricht] = {}

    def __len__(self) -> int:
        return len(self.rohe)

    def __getitem__(self, stelle: int) -> Nachricht:
        if stelle not in self._gelesene:
            self._gelesene[stelle] = _nachricht(self.rohe[stelle])
        return self._gelesene[stelle]

    def __iter__(self) -> Iterator[Nachricht]:
        return map(self.__getitem__, range(len(self)))

    @property
    def auftakt(self) -> str:
        """The system prompt: its own field, and the system's messages before any other."""
        texte = [text_in(lade(self._koerper[f])) for f in AUFTAKTFELDER if f in self._koerper]
        for nachricht in self:
            if nachricht.rolle is not Rolle.SYSTEM:
                break
            texte.append(nachricht.text)
        return "\n".join(texte)
