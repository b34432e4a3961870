"""An input as a plain file of lines that can be read in sections and revisited by position.

A file has one encoding. A line that does not fit it is damaged, and is never read as another.
"""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from typing import IO, Any

from msgspec import Struct

from analyse.fehler import Eingabefehler, Zeilenfehler, warne
from analyse.grenzen import MAX_ZEILE
from analyse.jsonwerte import lade
from analyse.meldung import Warnung
from analyse.protokoll import entpacken, parquet
from analyse.protokoll.dateiname import STDIN, mit_dateiname, oeffne_strom
from analyse.protokoll.kalkulation import pruefe_keine_kalkulation
from analyse.protokoll.kodierung import UTF8, finde_kodierung, kodierungswarnungen
from analyse.protokoll.satz import Satz, in_zeile, ist_leer, lade_satz
from analyse.protokoll.zeile import Platz, Zeile, lies_zeile

_PUFFER = 2**18


def _naechste_zeile(datei: IO[bytes]) -> bytes:
    zeile = entpacken.begrenzte_zeile(datei, b"\n")
    return entpacken.ZU_LANGE_ZEILE if zeile is None else zeile


class Quelle(Struct, frozen=True, dict=True):
    """`name` is what the user typed; `pfad` is that file, or its unpacked temporary copy."""

    name: str
    pfad: str
    groesse: int
    kodierung: str = UTF8
    tabelle: bool = False  # its lines were the rows of a Parquet file
    # Of a copy with other lines than its original: that, and the line that each of its own is from.
    original: "Quelle | None" = None
    herkunft: tuple[int, ...] = ()
    vorbehalte: tuple[Warnung, ...] = ()
    # Where that is not a line of the file `name`: for each, the words before its number.
    orte: tuple[str, ...] = ()
    fest: bool = False  # every line is known to state its place
    # By position, the lines that belong elsewhere than they say.
    plaetze: Mapping[int, Platz] = {}

    def zeilennummer(self, nummer: int) -> int:
        """As the user's file has it."""
        return self.herkunft[nummer - 1] if self.herkunft else nummer

    def ort(self, nummer: int) -> str:
        davor = self.orte[nummer - 1] if self.orte else f"{self.name}, line"
        return f"{davor} {self.zeilennummer(nummer)}"

    def zeilen_zwischen(self, von: int, bis: int) -> Iterator[tuple[int, bytes]]:
        """Every line that starts in this range of bytes, with its position."""
        with open(self.pfad, "rb", _PUFFER) as datei:
            if von:
                datei.seek(von - 1)
                if not datei.readline(bis - von + 1).endswith(b"\n"):
                    return
            position, bis = datei.tell(), min(bis, self.groesse)
            while position < bis and (zeile := _naechste_zeile(datei)):
                yield position, zeile
                ersetzt = zeile is entpacken.ZU_LANGE_ZEILE
                position = datei.tell() if ersetzt else position + len(zeile)

    def alle_zeilen(self) -> Iterator[bytes]:
        return (zeile for _, zeile in self.zeilen_zwischen(0, self.groesse))

    def zeilen_bei(self, positionen: Iterable[int]) -> Iterator[tuple[int, bytes]]:
        with open(self.pfad, "rb") as datei:
            for position in positionen:
                yield datei.seek(position), _naechste_zeile(datei)

    def als_utf8(self, zeile: bytes) -> bytes:
        try:
            text = zeile.decode(self.kodierung)
        except UnicodeError:
            raise Zeilenfehler("the line has bytes that do not fit the file's encoding") from None
        return zeile if self.kodierung == UTF8 else text.encode()

    def am_platz(self, position: int, zeile: Zeile) -> Zeile:
        return zeile.am_platz(platz) if (platz := self.plaetze.get(position)) else zeile

    def zeilen(self, positionen: Iterable[int]) -> Iterator[Zeile]:
        for position, roh in self.zeilen_bei(positionen):
            yield self.am_platz(position, lies_zeile(self.als_utf8(roh)))

    @property
    def warnungen(self) -> list[Warnung]:
        if self.original:
            return [*self.original.warnungen, *self.vorbehalte]
        return [*kodierungswarnungen(self.name, self.kodierung), *self.vorbehalte]

    @cached_property
    def hash(self) -> str:
        """SHA-256 of the unpacked content."""
        if self.original:
            return self.original.hash
        with open(self.pfad, "rb") as datei:
            return hashlib.file_digest(datei, "sha256").hexdigest()

    def enthaelt(self, *texte: str) -> bool:
        with open(self.pfad, "rb") as datei:
            bloecke = iter(lambda: datei.read(2**22) + datei.readline(MAX_ZEILE), b"")
            return any(text.encode() in block for block in bloecke for text in texte)


@contextmanager
def oeffne(name: str) -> Iterator[Quelle]:
    """Any temporary copy lasts as long as the block."""
    with ExitStack() as kopien:

        def kopie() -> str:
            ordner = kopien.enter_context(tempfile.TemporaryDirectory(prefix="analyse-"))
            return os.path.join(ordner, "kopie")

        with mit_dateiname(name):
            pfad = os.path.realpath(name)
            if name == STDIN or not os.path.isfile(name):
                with oeffne_strom(name) as strom, open(pfad := kopie(), "wb") as ziel:
                    shutil.copyfileobj(strom, ziel)
            with open(pfad, "rb") as datei:
                kopf = datei.read(entpacken.KOPF)
                pruefe_keine_kalkulation(kopf, datei)
                archiv = kopf.startswith(entpacken.ZIP)
                tabelle = kopf.startswith(parquet.ANFANG)
                if tabelle or not (archiv or entpacken.ist_schlicht(kopf)):
                    schlichte = (
                        parquet.zeilen_in(pfad) if tabelle else entpacken.schlichte_zeilen(datei)
                    )
                    with open(pfad := kopie(), "wb") as ziel:
                        ziel.writelines(schlichte)
            with open(pfad, "rb", _PUFFER) as zeilen:
                alle = iter(lambda: _naechste_zeile(zeilen), b"")
                kodierung = UTF8 if archiv else finde_kodierung(alle)
        yield Quelle(name, pfad, os.path.getsize(pfad), kodierung, tabelle)


def dokument_in(name: str) -> dict[str, Any] | None:
    """A shortcut for a file that is one indented object in UTF-8, which `oeffne` would copy."""
    with suppress(OSError, ValueError, Zeilenfehler), open(name, "rb") as datei:
        if datei.peek(2).startswith((b"{\n", b"{\r")) and os.path.getsize(name) <= MAX_ZEILE:
            return dict(lade(datei.read()))
    return None


def saetze(
    name: str, darf_leer_sein: bool = False, lies: Callable[[bytes], Any] = lade_satz
) -> list[Satz]:
    """All records of a small file. Any damage is fatal."""
    gelesen = []
    with oeffne(name) as quelle:
        warne(*kodierungswarnungen(name, quelle.kodierung))
        for nummer, zeile in enumerate(quelle.alle_zeilen(), 1):
            if not ist_leer(zeile):
                with in_zeile(name, nummer):
                    gelesen.append(Satz(nummer, lies(quelle.als_utf8(zeile))))
    if not (gelesen or darf_leer_sein):
        raise Eingabefehler(f"{name}: the file is empty")
    return gelesen
