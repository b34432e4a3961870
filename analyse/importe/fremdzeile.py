"""What an importer yields: another tool's answers as typed lines, not yet judged."""

from collections.abc import Iterable
from typing import Any

from msgspec import Struct

from analyse.begriffe import Befund
from analyse.fehler import Eingabefehler, Zeilenfehler
from analyse.protokoll.format import FORMAT, Zeilenfelder, felder_aus


class Fremdzeile(Struct, frozen=True):
    ort: str  # for messages
    felder: Zeilenfelder
    befund: Befund | None  # as the other tool published it


class Einfuhr(Struct, frozen=True):
    """`warnungen` is complete once `zeilen` has been read."""

    zeilen: Iterable[Fremdzeile]
    eingaben: list[str]
    warnungen: list[str]


def fremdzeile(ort: str, werte: dict[str, Any], befund: Befund | None = None) -> Fremdzeile:
    """A foreign file's values are of any type, so they are checked as those of a protocol are."""
    try:
        return Fremdzeile(ort, felder_aus({"format": FORMAT} | werte, []), befund)
    except Zeilenfehler as fehler:
        raise Eingabefehler(f"{ort}: {fehler}") from None
