"""Addresses within the page. A figure's cases are noted here when a template links to them."""

from collections.abc import Iterable
from urllib.parse import urlencode

from markupsafe import Markup

from analyse.auswertung.seitendaten.seite import Seitendaten


def ziel(**zustand: str | None) -> Markup:
    """A link's attribute. The names are those that `skripte/adresse.js` reads."""
    gesetzt = {name: wert for name, wert in zustand.items() if wert is not None}
    return Markup('href="#{}"').format(urlencode(gesetzt, errors="replace"))


class Register:
    def __init__(self, seite: Seitendaten) -> None:
        self._stellen = {fall.fall: stelle for stelle, fall in enumerate(seite.faelle)}
        self._verengt = bool(seite.befunde)
        self.gruppen: dict[str, list[int]] = {}

    def stellen(self, faelle: Iterable[str]) -> list[int]:
        """Where those of these cases stand that the page has."""
        return sorted({self._stellen[fall] for fall in faelle if fall in self._stellen})

    def gruppe(self, titel: str, faelle: Iterable[str], **zustand: str | None) -> Markup:
        """A link's attribute, or none where the page lacks some of the cases and does not say so.

        The title says which cases they are, and is their address too.
        """
        stellen = self.stellen(alle := set(faelle))
        if not stellen or (len(stellen) < len(alle) and not self._verengt):
            return Markup()
        if len(stellen) < len(alle):
            titel += f" ({len(stellen):,} of these {len(alle):,} cases are in this file)"
        name, nummer = titel, 1
        while self.gruppen.setdefault(name, stellen) != stellen:
            name = f"{titel} ({(nummer := nummer + 1)})"
        return ziel(**zustand, gruppe=name)
