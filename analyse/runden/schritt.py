"""One answer in its round: what was newly asked, what was said and called, and what came back.

The tables keep steps without their texts, so that memory does not grow with those. A text is then
empty, and `worte` is None unless something is expected of them.
"""

from enum import StrEnum, auto
from typing import Any

from msgspec import Struct

from analyse.begriffe import Aufruf, Befund, Fortgang, Werkzeugergebnis
from analyse.erwartung.erfolg import Rundenausgang
from analyse.protokoll.zeile import Unterort


class Tat(StrEnum):
    """What kind of answer it is. One that is unreadable may have acted."""

    HANDELT = auto()
    SCHLAEGT_NACH = auto()
    SPRICHT = auto()
    SCHWEIGT = auto()


class Ergebnis(Werkzeugergebnis, frozen=True, array_like=True, omit_defaults=True):
    """With the patterns of --fehlschlag that set its call aside."""

    fehlschlaege: tuple[str, ...] = ()
    summe: int = 0  # of its text

    @property
    def ist_fehlschlag(self) -> bool:
        """By its flag, or by a pattern."""
        return self.gescheitert or bool(self.fehlschlaege)


class Versuch(Struct, frozen=True, array_like=True, omit_defaults=True):
    """An attempted call. One that is unreadable has no `arguments`."""

    name: str
    arguments: dict[str, Any] | None
    id: str | None = None
    ergebnis: Ergebnis | None = None
    wartet: bool = False  # it is the interface's own way to wait, and so no action

    @property
    def aufruf(self) -> Aufruf:
        return Aufruf(self.name, self.arguments or {})

    @property
    def gescheitert(self) -> bool:
        return self.ergebnis is not None and self.ergebnis.gescheitert


class Schritt(Struct, frozen=True, omit_defaults=True):
    """A round that is judged only step by step needs no more than the first six fields."""

    befund: Befund
    mit_soll: bool = False
    zuege_soll: int | None = None
    unzugestellt: bool = False  # the application did not get the answer as it is judged
    fortgang: Fortgang | None = None
    tat: Tat = Tat.HANDELT

    position: int = 0  # of its line
    zug: int = 0
    unter: Unterort | None = None  # None for the round's own step of this number
    nebenanfrage: bool = False

    auftakt: str = ""
    fragen: list[str] = []  # the user's messages since the step before; in a first step, all
    eingeschoben: int = 0  # the first so many of those are the application's, such as a reminder
    mitgebracht: list[Ergebnis] = []  # by its request, for calls of the steps before
    worte: str | None = None
    versuche: list[Versuch] = []
    nebenversuche: list[Versuch] = []  # that count only if they are forbidden

    ziel: str | None = None  # what it expects of its round
    ausgang: Rundenausgang | None = None
    fremdes_soll: bool = False
    fragen_soll: int | None = None
    lesbar: bool = True
    wortlos: bool = False  # it is known to have no words
    abgezweigt: bool = False
    ohne_inhalt: bool = False
    aufgelegt: bool = False

    @property
    def mit_fehlerflagge(self) -> bool:
        return any(v.gescheitert for v in self.versuche) or any(
            e.gescheitert for e in self.mitgebracht
        )

    @property
    def wartet_vergeblich(self) -> bool:
        """No result was at hand for a call. A repeat has the mark whatever its answer."""
        ruft_auf = self.tat in (Tat.HANDELT, Tat.SCHLAEGT_NACH)
        return self.fortgang is Fortgang.OHNE_ERGEBNIS and ruft_auf

    @property
    def ersetzt(self) -> bool:
        """Its request was sent again."""
        return self.unter is not None and self.unter.ersetzt

    @property
    def agent(self) -> tuple[int, int, int] | None:
        """For a sub-agent's step, its call: by the caller's `zug` and number, and its index."""
        if self.unter is None or self.unter.von is None:
            return None
        return self.zug, self.unter.von, self.unter.aufruf
