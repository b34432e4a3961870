"""What each interface tells the reader about itself."""

from collections.abc import Callable
from typing import Any

from msgspec import Struct

from analyse.begriffe import Antwort, Ende
from analyse.schnittstellen.ereignisse import Ereignisse


class Schnittstelle(Struct, frozen=True):
    """A plain answer is read as a stream of one event.

    `erkennt` sees the outline of one event. `lies` sees all events, and that outline.
    `stoppgruende` is keyed in lower case and leaves out the normal ones.
    The remaining fields say where things stand in a request.
    """

    name: str
    erkennt: Callable[[dict[str, Any]], bool]
    lies: Callable[[Ereignisse, dict[str, Any]], Antwort]
    stoppgruende: dict[str, Ende]
    grenze: tuple[tuple[str, ...], ...]
    auftakt: tuple[str, ...] = ()
    gespraech: tuple[str, ...] = ("messages",)


def verbunden(stuecke: list[str]) -> str:
    """The pieces of a stream, with surrogate pairs that were split between events made whole."""
    text = "".join(stuecke)
    if len(stuecke) < 2 or text.isascii():
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
