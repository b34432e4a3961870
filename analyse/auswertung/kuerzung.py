"""How texts and values enter a transcript: as they are, or shortened for the page."""

from collections.abc import Sequence
from typing import Any

from msgspec import UNSET, Struct

from analyse.auswertung.leseform import ergebnisform, leseform
from analyse.erwartung.wertdiff import Unterschied, gleicher_anfang
from analyse.jsonwerte import als_text

_VOR_DER_ABWEICHUNG = 200  # characters that are kept of what two long values share


def _ausgelassen(anzahl: int) -> str:
    return f"[... {anzahl:,} characters left out ...]"


class Ungekuerzt(Struct):
    def text(self, text: str) -> str:
        return text

    def auftakt(self, text: str) -> str:
        return text

    def argumente(self, argumente: dict[str, Any]) -> dict[str, Any]:
        return argumente

    def ergebnis(self, text: str) -> str:
        return text

    def unterschiede(self, unterschiede: Sequence[Unterschied]) -> list[Unterschied]:
        return list(unterschiede)


class Kuerzung(Ungekuerzt):
    """Values become text, since a browser would round numbers."""

    max_text: int | None
    gekuerzt: bool = False  # a text was longer than that
    auftakte: dict[str, int] = {}
    auftaktzeichen: int = 0

    def text(self, text: str) -> str:
        """Start and end stay, since a cut or a call is usually at the end."""
        if self.max_text is None or len(text) <= self.max_text:
            return text
        self.gekuerzt, halb = True, self.max_text // 2
        return f"{text[:halb]}{_ausgelassen(len(text) - 2 * halb)}{text[-halb:]}"

    def auftakt(self, text: str) -> str:
        """Each system prompt is kept once, and a step gets its number."""
        if (text := self.text(text)) not in self.auftakte:
            self.auftakte[text] = len(self.auftakte)
            self.auftaktzeichen += len(text)
        return str(self.auftakte[text])

    def argumente(self, argumente: dict[str, Any]) -> dict[str, Any]:
        return {name: self.text(leseform(wert)) for name, wert in argumente.items()}

    def ergebnis(self, text: str) -> str:
        return self.text(ergebnisform(text))

    def _unterschied(self, unterschied: Unterschied) -> Unterschied:
        """With its values as text, in which the place where they part is never left out."""
        if unterschied.art == "werkzeug":
            return unterschied
        seiten = {"alt": unterschied.alt, "neu": unterschied.neu}
        texte = {seite: als_text(wert) for seite, wert in seiten.items() if wert is not UNSET}
        gleich = gleicher_anfang(texte.get("alt", ""), texte.get("neu", "")) - _VOR_DER_ABWEICHUNG
        if self.max_text and gleich > self.max_text // 4:
            self.gekuerzt = True
            texte = {seite: _ausgelassen(gleich) + text[gleich:] for seite, text in texte.items()}
        kurz = Unterschied(
            unterschied.pfad, unterschied.art, **{s: self.text(t) for s, t in texte.items()}
        )
        kurz.oberster_pfad = unterschied.oberster_pfad
        return kurz

    def unterschiede(self, unterschiede: Sequence[Unterschied]) -> list[Unterschied]:
        return list(map(self._unterschied, unterschiede))
