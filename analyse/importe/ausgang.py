"""What a format hands over as `veroeffentlicht`: all that `--erfolg` may pick, and no text."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from analyse.erwartung.erfolg import UEBLICHE, als_wert
from analyse.geheimnisse import klingt_geheim

# Every line of a conversation repeats them.
_MAX_FELDER = 100


def _werte(felder: dict[str, Any], davor: str = "") -> Iterator[tuple[str, bool | float]]:
    for name, roh in felder.items():
        if klingt_geheim(name):
            continue
        if isinstance(roh, dict):
            yield from _werte(roh, f"{davor}{name}.")
        elif (wert := als_wert(roh)) is not None:
            yield davor + name, wert


def ausgangsfelder(felder: dict[str, Any]) -> dict[str, Any]:
    """Truth values and numbers, nested ones as `a.b`. A usual field stays even without a value."""
    uebliche = {n: als_wert(w) for name, w in felder.items() if (n := name.lower()) in UEBLICHE}
    andere = {name: wert for name, wert in felder.items() if uebliche.get(name.lower()) is None}
    return uebliche | dict(islice(_werte(andere), _MAX_FELDER))
