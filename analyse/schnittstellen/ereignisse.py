"""A response body as a list of JSON events: plain, server-sent events, or JSON lines."""

import re
from typing import Any

from analyse.jsonwerte import lade

_SSE = re.compile(r"(?:data|event|id|retry|error)?:")
_DATEN = re.compile(r"\n(?:data|error): ?([^\n]*(?:\ndata:[^\n]*)*)")


def ist_sse(koerper: str) -> bool:
    return _SSE.match(koerper.lstrip("\ufeff \r\n")) is not None


def _einzeln(stuecke: list[str]) -> tuple[list[Any], bool]:
    ereignisse = []
    for nummer, stueck in enumerate(stuecke, 1):
        try:
            ereignisse.append(lade(stueck))
        except ValueError:
            # Some servers leave out the blank line between events.
            zeilen = [zeile for zeile in stueck.split("\n") if _ist_nutzlast(zeile)]
            teile, heil = _einzeln(zeilen) if "\n" in stueck else ([], False)
            ereignisse += teile
            if not heil:
                # A torn last event is no damage in itself: the missing stop reason tells.
                return ereignisse, nummer == len(stuecke) and "\n" not in stueck
    return ereignisse, True


def _ist_nutzlast(stueck: str) -> bool:
    return stueck.strip() not in ("", "[DONE]")


def _aus_sse(koerper: str) -> tuple[list[Any], bool]:
    if "\r" in koerper:
        koerper = koerper.replace("\r\n", "\n").replace("\r", "\n")
    stuecke = [stueck for stueck in _DATEN.findall("\n" + koerper) if _ist_nutzlast(stueck)]
    try:
        return lade(f"[{','.join(stuecke)}]"), True
    except ValueError:
        return _einzeln([stueck.replace("\ndata:", "\n") for stueck in stuecke])


def lies_ereignisse(koerper: str) -> tuple[list[Any], bool, bool]:
    """The events, whether they came as a stream, and whether all could be decoded."""
    koerper = koerper.lstrip("\ufeff \t\r\n")
    if _SSE.match(koerper):
        ereignisse, heil = _aus_sse(koerper)
        return ereignisse, True, heil
    try:
        wert = lade(koerper)
    except ValueError:
        ereignisse, heil = _einzeln([zeile for zeile in koerper.split("\n") if zeile.strip()])
        return ereignisse, True, heil and bool(ereignisse)
    return (wert, True, True) if isinstance(wert, list) else ([wert], False, True)
