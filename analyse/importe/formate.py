"""The foreign formats that every command takes as they are, each recognised by its records."""

from collections.abc import Callable, Iterable
from typing import Any

from msgspec import Struct

from analyse.importe import tau_bench, transkript
from analyse.importe.transkript import Rundenzaehler
from analyse.protokoll.format import Zeilenfelder


class Fremdformat(Struct, frozen=True):
    """`lies` raises Zeilenfehler for a damaged record. `luecke` says what cannot be told."""

    name: str
    erkennt: Callable[[dict[str, Any]], bool]
    lies: Callable[[dict[str, Any], Rundenzaehler], Iterable[Zeilenfelder]]
    luecke: str


_OHNE_STOPP = (
    "There are no stop reasons, tokens or times, so a cut call cannot be told from a format error."
)

FORMATE = (
    Fremdformat("transcripts", transkript.erkennt, transkript.lies, _OHNE_STOPP),
    Fremdformat("tau-bench results", tau_bench.erkennt, tau_bench.lies, _OHNE_STOPP),
)


def format_von(satz: object) -> Fremdformat | None:
    return next((f for f in FORMATE if isinstance(satz, dict) and f.erkennt(satz)), None)
