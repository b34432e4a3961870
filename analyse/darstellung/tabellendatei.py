"""A flat table as Parquet or CSV. In CSV, no cell can run as a formula."""

import io
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from analyse.fehler import Eingabefehler
from analyse.protokoll.ausgabedatei import ganze_datei, schreibe_datei

# Spreadsheets also run a formula behind leading white space, and behind full-width signs.
_FORMEL = r"^(\s*[=+\-@\x{FF1D}\x{FF0B}\x{FF0D}\x{FF20}]|[\t\r])"
_STAPEL = 20_000


def _als_csv(tabelle: pl.DataFrame) -> Iterator[bytes]:
    tabelle = tabelle.with_columns(pl.col("hinweise").list.join(" "))
    tabelle = tabelle.with_columns(pl.col(pl.String).str.replace(_FORMEL, "'$1"))
    for von in range(0, max(tabelle.height, 1), _STAPEL):
        puffer = io.BytesIO()
        # Quotes keep a semicolon from starting a new cell where that is the separator.
        tabelle.slice(von, _STAPEL).write_csv(
            puffer, include_header=von == 0, quote_style="non_numeric"
        )
        yield puffer.getvalue()


def ist_parquet(ziel: Path) -> bool:
    name = ziel.name.lower()
    if not name.endswith((".parquet", ".csv", ".csv.gz", ".csv.zst")):
        raise Eingabefehler(f"{ziel}: the name must end in .parquet, .csv, .csv.gz or .csv.zst")
    return name.endswith(".parquet")


def exportiere(tabelle: pl.DataFrame, ziel: Path, ueberschreiben: bool) -> None:
    if not ist_parquet(ziel):
        schreibe_datei(ziel, _als_csv(tabelle), ueberschreiben, privat=False)
        return
    # Through memory, so that a full disk is Python's error to report and not polars'.
    puffer = io.BytesIO()
    tabelle.write_parquet(puffer)
    with ganze_datei(ziel, ueberschreiben, privat=False) as datei:
        datei.write(puffer.getbuffer())
