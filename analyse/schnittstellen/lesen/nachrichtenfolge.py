"""A request's history as typed messages. Histories are long, so each is decoded when asked for."""

from collections.abc import Iterator

from msgspec import Raw

from analyse.begriffe import Nachricht, Rolle
from analyse.jsonwerte import lade, schreibe, zerlege
from analyse.schnittstellen.lesen.anfrage import AUFTAKTFELDER, GESPRAECHSFELDER, nachrichten_in
from analyse.schnittstellen.lesen.bauplan import eintraege_in
from analyse.schnittstellen.lesen.nachrichten import lies_nachricht, text_in


def _ist_eintrag(roh: Raw) -> bool:
    return b'"role"' in bytes(roh) or eintraege_in([wert := lade(roh)])[0] is wert


def _rohe(koerper: dict[str, Raw]) -> list[Raw]:
    if (feld := next((koerper[f] for f in GESPRAECHSFELDER if f in koerper), None)) is None:
        return []
    if isinstance(rohe := zerlege(feld), list) and all(map(_ist_eintrag, rohe[:1])):
        return rohe
    return [Raw(schreibe(eintrag)) for eintrag in nachrichten_in(koerper)]


class Nachrichtenfolge:
    """`rohe` are the entries as they were sent, one for each message."""

    def __init__(self, koerper: dict[str, Raw]) -> None:
        self._koerper, self.rohe = koerper, _rohe(koerper)
        self._gelesene: dict[int, Nachricht] = {}

    def __len__(self) -> int:
        return len(self.rohe)

    def __getitem__(self, stelle: int) -> Nachricht:
        if stelle not in self._gelesene:
            self._gelesene[stelle] = lies_nachricht(lade(self.rohe[stelle]))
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
        return "\n".join(filter(None, texte))
