"""A response body as a list of JSON events: plain, server-sent events, or JSON lines."""

import re
from collections.abc import Iterator
from functools import cache
from types import GenericAlias
from typing import Any, TypeVar, cast

import msgspec

from analyse.jsonwerte import lade, zerlege

T = TypeVar("T")

_SSE = re.compile(r"(?:data|event|id|retry|error)?:")
_ZEILENFUGE = re.compile(r"\n(?<=[}\r\n]\n)\{")
_DATEN = re.compile(r"\n(?:data|error): ?+(?!\s*+\[DONE\]|\n|\Z)(.*+(?:\ndata:.*+)*+)")


def ist_sse(koerper: str) -> bool:
    return _SSE.match(koerper.lstrip("\ufeff \r\n")) is not None


def _stuecke(koerper: str) -> tuple[list[str], bool]:
    """Each event's JSON text, and whether they came as a stream."""
    koerper = koerper.lstrip("\ufeff \t\r\n")
    if koerper.startswith("{") and not _ZEILENFUGE.search(koerper):
        return [koerper], False
    if "\r" in koerper:
        koerper = koerper.replace("\r\n", "\n").replace("\r", "\n")
    if _SSE.match(koerper):
        return _DATEN.findall("\n" + koerper), True
    return koerper.split("\n") if koerper.startswith("{") else [koerper], True


def _werte_in(stueck: str) -> Iterator[Any]:
    """The event's values, and None for what is no JSON."""
    try:
        wert = lade(stueck := stueck.replace("\ndata:", "\n"))
        yield from wert if isinstance(wert, list) else [wert]
    except ValueError:
        # Some servers leave out the blank line between events.
        for zeile in stueck.split("\n"):
            if zeile.strip() not in ("", "[DONE]"):
                try:
                    yield lade(zeile)
                except ValueError:
                    yield None


@cache
def _dekoder(typ: Any) -> Any:
    return msgspec.json.Decoder(GenericAlias(list, typ), strict=False)


class Ereignisse:
    """Decodes straight into an interface's own types, unless something is amiss."""

    def __init__(self, koerper: str) -> None:
        self.koerper = koerper
        self._stuecke, self.strom = _stuecke(koerper)
        self.beschaedigt = self._abgerissen = False

    @property
    def abgeschlossen(self) -> bool:
        """Whether the server has closed the stream behind a whole event. Ask after reading it."""
        letzte_daten = self.koerper.rpartition("\ndata:")[2]
        return letzte_daten.lstrip().startswith("[DONE]") and not self._abgerissen

    def __iter__(self) -> Iterator[dict[str, Any]]:
        """The events that decode. A torn last one is no damage: the missing stop reason tells."""
        kaputt = False
        for stueck in self._stuecke:
            for wert in _werte_in(stueck):
                self.beschaedigt, kaputt = self.beschaedigt or kaputt, wert is None
                if isinstance(wert, dict):
                    yield wert
        self._abgerissen = kaputt

    def umrisse(self) -> Iterator[dict[str, Any]]:
        """The events as far as recognising them needs: their keys, `type` and `object`."""
        # A shortcut: the first one is not decoded in depth.
        try:
            erstes: Any = zerlege(self._stuecke[0]) if self._stuecke else None
        except ValueError:
            erstes = None
        if isinstance(erstes, dict):
            for name in ("type", "object"):
                if name in erstes:
                    erstes[name] = lade(erstes[name])
            yield erstes
        yield from self

    def als(self, typ: type[T]) -> list[T]:
        """Raises msgspec's ValidationError where a field has the wrong type."""
        dekoder = _dekoder(cast(Any, typ))
        try:
            ereignisse: list[T] = dekoder.decode(f"[{','.join(self._stuecke)}]")
        except (ValueError, RecursionError):
            # Event by event, which also notes the damage.
            ereignisse = msgspec.convert(list(self), dekoder.type, strict=False)
        return ereignisse
