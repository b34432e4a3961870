"""A Parquet file's rows as lines of JSON."""

from collections.abc import Iterator
from typing import Any

from analyse.fehler import Eingabefehler
from analyse.jsonwerte import schreibe

ANFANG = b"PAR1"
_ZEILEN_JE_TEIL = 1000


def _ohne_leere(wert: Any) -> Any:
    """A column has the fields of all its rows, so each call would get every tool's arguments."""
    if isinstance(wert, dict):
        return {name: _ohne_leere(teil) for name, teil in wert.items() if teil is not None}
    return list(map(_ohne_leere, wert)) if isinstance(wert, list) else wert


def zeilen_in(pfad: str) -> Iterator[bytes]:
    import polars as pl

    try:
        for teil in pl.scan_parquet(pfad, glob=False).collect_batches(chunk_size=_ZEILEN_JE_TEIL):
            yield from (
                schreibe(_ohne_leere(zeile)) + b"\n" for zeile in teil.iter_rows(named=True)
            )
    except (
        pl.exceptions.PolarsError,
        pl.exceptions.PanicException,
        TypeError,
        ValueError,
    ) as fehler:
        raise Eingabefehler(f"cannot be read as Parquet ({type(fehler).__name__})") from None
