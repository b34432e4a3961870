"""What each format of case files can do: be read, and be edited with all else left as it is."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from msgspec import Struct

from analyse.erwartung.fallfelder import feldname
from analyse.protokoll.satz import Satz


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

    def je_satz(self) -> dict[int, dict[str, Any]]:
        felder: dict[int, dict[str, Any]] = defaultdict(dict)
        for aenderung in self.aenderungen:
            felder[aenderung.satz][aenderung.feld] = aenderung.wert
        return felder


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


def mit_feldern(satz: dict[str, Any], felder: dict[str, Any]) -> dict[str, Any]:
    """A field keeps its place and its spelling."""
    getippt = {feldname(name): name for name in satz}
    return satz | {getippt.get(feld, feld): wert for feld, wert in felder.items()}


def mit_zeilenende(text: str) -> str:
    return text if not text or text.endswith("\n") else text + "\n"
