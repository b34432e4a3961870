"""A user's own parser. Only the command line or a caller names one, never a file's content."""

import copy
import importlib.util
import sys
import traceback
from collections.abc import Callable
from contextlib import redirect_stdout
from functools import cache
from pathlib import Path
from typing import Any

from msgspec import Struct

from analyse.begriffe import Bruch, Lesung
from analyse.fehler import Eingabefehler, Zeilenfehler
from analyse.jsonwerte import lade, schreibe
from analyse.protokoll.aufrufe import gespeicherte_aufrufe, lies_aufrufe
from analyse.protokoll.werkzeuge import Werkzeuge

Parserfunktion = Callable[[str, list[dict[str, Any]]], Any]


class Unlesbar(Exception):
    """Raised by a user's parser: the text attempts a call, and the call cannot be read."""

    def __init__(self, grund: str = "unreadable", stelle: int | None = None) -> None:
        super().__init__(grund)
        self.bruch = Bruch(str(grund), stelle)


def _absturz(fehler: BaseException, datei: str) -> str:
    rahmen = traceback.extract_tb(fehler.__traceback__)
    eigene = [r for r in rahmen if Path(r.filename).name == Path(datei).name]
    ort = f" at {datei}, line {eigene[-1].lineno}" if eigene else ""
    return f"{type(fehler).__name__}{ort}: {fehler}"


@cache
def _geladen(datei: str, funktion: str) -> Parserfunktion:
    angaben = importlib.util.spec_from_file_location(f"_parser_{Path(datei).stem}", datei)
    if not (Path(datei).is_file() and angaben and angaben.loader):
        raise Eingabefehler(f"--parser: {datei} is not a Python file")
    modul = sys.modules[angaben.name] = importlib.util.module_from_spec(angaben)
    try:
        with redirect_stdout(sys.stderr):
            angaben.loader.exec_module(modul)
    except (Exception, SystemExit) as fehler:
        raise Eingabefehler(f"--parser: loading raised {_absturz(fehler, datei)}") from None
    gefunden: Parserfunktion | None = getattr(modul, funktion, None)
    if not callable(gefunden):
        raise Eingabefehler(f"--parser: {datei} has no function {funktion}")
    return gefunden


class Parser(Struct, frozen=True):
    """Holds a file's parser by name only, so that each worker process can load it itself."""

    datei: str
    funktion: str
    direkt: Parserfunktion | None = None

    @property
    def name(self) -> str:
        return f"{Path(self.datei).name}:{self.funktion}"

    def _antwort(self, text: str, werkzeuge: Werkzeuge | None) -> Any:
        funktion = self.direkt or _geladen(self.datei, self.funktion)
        # The tools are shared between lines, and results own the standard output.
        liste = copy.deepcopy(werkzeuge.in_chatform()) if werkzeuge else []
        try:
            with redirect_stdout(sys.stderr):
                return funktion(text, liste)
        except Unlesbar as unlesbar:
            return unlesbar
        except (Exception, SystemExit) as fehler:
            raise Eingabefehler(f"the parser raised {_absturz(fehler, self.datei)}") from fehler

    def lies(self, text: str, werkzeuge: Werkzeuge | None) -> Lesung | None:
        """None where the parser says that the text is not its own."""
        antwort = self._antwort(text, werkzeuge)
        if antwort is None:
            return None
        if isinstance(antwort, Unlesbar):
            return Lesung(bruch=antwort.bruch, dialekt=self.name)
        try:
            if not isinstance(antwort, list | tuple):
                raise Zeilenfehler(f"a {type(antwort).__name__}")
            rohe = gespeicherte_aufrufe(lade(schreibe(antwort)))
        except (Zeilenfehler, TypeError, RecursionError) as fehler:
            raise Eingabefehler(
                f"the parser {self.name} must return a list of calls or None, "
                f"or raise analyse.Unlesbar; it returned: {fehler}"
            ) from None
        return lies_aufrufe(rohe, self.name)


def lade_parser(angabe: str | Parserfunktion) -> Parser:
    if not isinstance(angabe, str):
        datei = getattr(getattr(angabe, "__code__", None), "co_filename", "python")
        return Parser(datei, getattr(angabe, "__name__", "parser"), angabe)
    datei, _, funktion = angabe.rpartition(":")
    if not (datei and funktion):
        raise Eingabefehler(f"--parser takes datei.py:funktion, not {angabe}")
    _geladen(datei, funktion)
    return Parser(datei, funktion)


def ist_parsername(dialekt: object) -> bool:
    return isinstance(dialekt, str) and ":" in dialekt
