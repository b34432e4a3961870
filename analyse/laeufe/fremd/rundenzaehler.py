"""Numbers the rounds that a log states. All others are the joiner's."""

from collections import Counter
from collections.abc import Hashable
from typing import Any

from msgspec import Struct

from analyse.jsonwerte import pruefsumme
from analyse.protokoll import felder
from analyse.protokoll.format import anfragefelder
from analyse.schnittstellen.lesen.anfrage import gespraech

GLEICHE_ID = (
    "Records with the same id begin with different questions, and still count as rounds of one "
    "case. If they are not, give each an id of its own."
)


class Rundenangabe(Struct, frozen=True, gc=False, array_like=True):
    """What a line states of its round. Without a number, its first step opens the next."""

    fall: str
    tag: str | None
    lauf: str
    runde: int | None
    erste: bool
    frage: int | None = None  # a checksum, of a first step's


def rundenangabe(werte: dict[str, Any]) -> Rundenangabe:
    """Raises Zeilenfehler."""
    erste = not (werte["zug"] or "unter" in werte)
    koerper = anfragefelder(werte.get("anfrage", {})) if erste and "aufgabe" not in werte else None
    return Rundenangabe(
        felder.text("fall", werte["fall"]) or "",
        felder.text("tag", werte.get("tag")),
        str(werte.get("lauf", {}).get("id", "")),
        felder.ganzzahl("runde", werte.get("runde")),
        erste,
        pruefsumme(gespraech(koerper).fragen) if koerper else None,
    )


class Rundenzaehler:
    """Takes the lines in their order. A folder is one run, whatever their tags."""

    def __init__(self, im_ordner: bool) -> None:
        self._im_ordner, self._runden = im_ordner, Counter[Hashable]()
        self._umbenannte: dict[Hashable, int] = {}
        self._fragen: dict[Hashable, int] = {}
        self.mehrdeutig = False  # an id has come with different questions

    def runde(self, angabe: Rundenangabe, datei: str) -> int:
        if angabe.frage:
            erste = self._fragen.setdefault((angabe.fall, angabe.tag), angabe.frage)
            self.mehrdeutig |= erste != angabe.frage
        fall = (angabe.fall, None if self._im_ordner else angabe.tag)
        if angabe.runde is None:
            self._runden[fall] += angabe.erste
            return self._runden[fall] - 1
        if not self._im_ordner:
            return angabe.runde
        # Each file of a folder counts its rounds from the start.
        eigene = (datei, angabe.fall, angabe.tag, angabe.lauf, angabe.runde)
        if eigene not in self._umbenannte:
            self._umbenannte[eigene] = self._runden[fall]
            self._runden[fall] += 1
        return self._umbenannte[eigene]
