"""A spreadsheet in its program's own format. It is known by its content, and never read."""

import zipfile
from contextlib import suppress
from typing import IO

from analyse.fehler import Eingabefehler
from analyse.protokoll.entpacken import ZIP

_XLS = b"\xd0\xcf\x11\xe0"
# Of .xlsx, .xlsb, .ods and .numbers.
_TEILE = ("xl/workbook.xml", "xl/workbook.bin", "content.xml", "Index/Document.iwa", "Index.zip")


def _hat_tabellenteil(datei: IO[bytes]) -> bool:
    with (
        suppress(zipfile.BadZipFile, ValueError, NotImplementedError),
        zipfile.ZipFile(datei) as archiv,
    ):
        return not set(archiv.namelist()).isdisjoint(_TEILE)
    return False


def pruefe_keine_kalkulation(kopf: bytes, datei: IO[bytes]) -> None:
    if kopf.startswith(_XLS) or (kopf.startswith(ZIP) and _hat_tabellenteil(datei)):
        raise Eingabefehler(
            "is a spreadsheet or another office document, which is not read. For cases, save it "
            "as CSV (UTF-8). Tools are JSON or YAML, and for a run see `Any other log` in "
            "docs/import.md"
        )
