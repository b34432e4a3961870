"""Addresses within the page. A figure's cases are noted here when a template links to them."""

from collections.abc import Iterable, Sequence
from urllib.parse import urlencode

from analyse.auswertung.seitendaten.fall import Seitenfall


def adresse(**zustand: str | None) -> str:
    """The names are those that `skripte/adresse.js` reads."""
    gesetzt = {name: wert for name, wert in zustand.items() if wert is not None}
    return f"#{urlencode(gesetzt, errors='replace') or 'faelle'}"


class Register:
    def __init__(self, faelle: Sequence[Seitenfall]) -> None:
        self._stellen = {fall.fall: stelle for stelle, fall in enumerate(faelle)}
        self.gruppen: dict[str, list[int]] = {}

    def stellen(self, faelle: Iterable[str]) -> list[int]:
        """Where those of these cases stand that the page has."""
        return sorted({self._stellen[fall] for fall in faelle if fall in self._stellen})

    def gruppe(self, titel: str, faelle: Iterable[str], paar: str | None = None) -> str:
        """The title is the group's address too."""
        stellen, name, nummer = self.stellen(faelle), titel, 1
        while self.gruppen.setdefault(name, stellen) != stellen:
            name = f"{titel} ({(nummer := nummer + 1)})"
        return adresse(paar=paar, gruppe=name)
