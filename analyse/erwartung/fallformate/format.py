"""What each format of case files can do: be read, and be edited with all else left as it is."""

from collections.abc import Callable, Iterable
from typing import Any

from msgspec import Struct

from analyse.protokoll.satz import Satz

# Their values are text, whatever they look like.
TEXTFELDER = ("id", "fall", "stufe", "frage", "worte", "verboten")


class Feldaenderung(Struct, frozen=True):
    """A new value for one field. `satz` counts the file's records."""

    satz: int
    feld: str
    wert: Any


class Bearbeitung(Struct, frozen=True):
    """`vermerk` heads a new file, where the format has comments."""

    aenderungen: list[Feldaenderung]
    neue: list[dict[str, Any]]
    vermerk: str = ""


class Fallformat(Struct, frozen=True):
    """`lies` raises Textfehler. `bearbeite` gets a text that `lies` took, or an empty one."""

    lies: Callable[[str], list[Satz]]
    bearbeite: Callable[[str, Bearbeitung], str]


class Ersetzung(Struct, frozen=True, order=True):
    von: int
    bis: int
    text: str


def ersetzt(text: str, ersetzungen: Iterable[Ersetzung]) -> str:
    stuecke, ab = [], 0
    for ersetzung in sorted(ersetzungen):
        stuecke += [text[ab : ersetzung.von], ersetzung.text]
        ab = ersetzung.bis
    return "".join([*stuecke, text[ab:]])


def feldname(name: object) -> str:
    return str(name).strip().lower().replace(" ", "_")


def mit_feld(satz: dict[str, Any], feld: str, wert: Any) -> dict[str, Any]:
    """The field keeps its place and its spelling."""
    return satz | {next((name for name in satz if feldname(name) == feld), feld): wert}


def mit_zeilenende(text: str) -> str:
    return text if not text or text.endswith("\n") else text + "\n"
