"""The parts of a document. Their text is never markup: each renderer escapes all of it."""

from typing import Literal

from msgspec import Struct

from analyse.auswertung.latenz import Histogramm
from analyse.begriffe import Verlaeufe
from analyse.darstellung.sprache import FACHLICH, SCHLICHT, Sprache

Ton = Literal["normal", "stark", "gut", "achtung", "schlecht", "leise"]


class Ansicht(Struct, frozen=True):
    """How a result is to be shown."""

    format: str
    alle: bool = False
    ohne_inhalte: bool = False
    mit_koerpern: bool = False
    breite: int = 80
    farbe: bool = False
    namen: dict[str, str] = {}  # what to call a case in place of its id
    decknamen: dict[str, str] = {}  # without contents, for the ids that quote their question
    eintraege: int = 10  # of a list

    def name(self, fall: str) -> str:
        return self.namen.get(fall, fall)

    @property
    def verlaeufe(self) -> Verlaeufe:
        """Without contents no id may quote one, and the page shows what came before a round."""
        if self.ohne_inhalte:
            return Verlaeufe.ALLE
        return Verlaeufe.ERSTE if self.format == "html" else Verlaeufe.KEINE

    @property
    def sprache(self) -> Sprache:
        return SCHLICHT if self.format == "html" else FACHLICH

    @property
    def gezeigt(self) -> int | None:
        """The entries of a list that are shown."""
        return None if self.alle else self.eintraege

    @property
    def dringende(self) -> int:
        """The entries of a list that must not give way to the others, such as the worse cases."""
        return min(max(2 * self.eintraege, 4), 10)

    @property
    def gezeigte_stufen(self) -> int | None:
        return None if self.alle else 3 * self.eintraege + 2

    @property
    def knapp(self) -> bool:
        """Whether it is to fit a screen."""
        return self.format == "text" and not self.alle


class Daten(str):
    """A table cell that a model or a user wrote."""


class Titel(Struct, frozen=True):
    text: str


class Absatz(Struct, frozen=True):
    text: str
    ton: Ton = "normal"
    am_stueck: bool = False  # never wrapped, so that `tail -1` and `grep` get all of it
    abgesetzt: bool = False  # after an empty line


class Tabelle(Struct, frozen=True):
    """The first `links` columns are text; the rest are figures."""

    kopf: list[str]
    reihen: list[list[str]]
    links: int = 1


class Eintrag(Struct, frozen=True):
    """An item of a list: a heading, lines of data, sentences, and a command to be copied."""

    kopf: str
    daten: tuple[str, ...] = ()
    saetze: tuple[str, ...] = ()
    befehl: str | None = None


class Roh(Struct, frozen=True):
    """Text to be shown verbatim."""

    titel: str
    text: str
    ton: Ton = "leise"  # of its title


class Befehl(Struct, frozen=True):
    """A command to be copied, and when."""

    wann: str
    text: str


class Kurve(Struct, frozen=True):
    """The rates of a series, and the index of the best."""

    quoten: list[float]
    bester: int


class Einschub(Struct, frozen=True):
    """Blocks that are set off as part of the one before."""

    bloecke: "list[Block]"


Block = Titel | Absatz | Tabelle | Eintrag | Roh | Einschub | Befehl | Histogramm | Kurve
