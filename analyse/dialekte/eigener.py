"""A user's own parser. A crash in it stops the command, and is never the model's fault."""

import copy
import sys
import traceback
from collections.abc import Callable
from contextlib import redirect_stdout
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from analyse.begriffe import Bruch, Lesung
from analyse.fehler import Eingabefehler, Zeilenfehler
from analyse.jsonwerte import als_json_wert
from analyse.protokoll.aufrufe import gespeicherte_aufrufe, lies_aufrufe
from analyse.protokoll.werkzeuge import Werkzeuge

Parserfunktion = Callable[[str, list[dict[str, Any]]], Any]


class Unlesbar(Exception):
    """Raised by a user's parser: the text attempts a call, and the call cannot be read."""

    def __init__(self, grund: str = "unreadable", stelle: int | None = None) -> None:
        super().__init__(grund)
        self.bruch = Bruch(str(grund), stelle)


def absturz(fehler: BaseException, datei: str) -> str:
    rahmen = traceback.extract_tb(fehler.__traceback__)
    eigene = [r for r in rahmen if r.filename == datei]
    ort = f" at {datei}, line {eigene[-1].lineno}" if eigene else ""
    return f"{type(fehler).__name__}{ort}: {fehler}"


class Parser(Struct, frozen=True):
    datei: str
    name: str  # as it is stored: the file's name, a colon and the function's
    funktion: Parserfunktion

    def _antwort(self, text: str, werkzeuge: Werkzeuge | None) -> Any:
        # The tools are shared between lines, and results own the standard output.
        liste = copy.deepcopy(werkzeuge.in_chatform()) if werkzeuge else []
        try:
            with redirect_stdout(sys.stderr):
                return self.funktion(text, liste)
        except Unlesbar as unlesbar:
            return unlesbar
        except (Exception, SystemExit) as fehler:
            raise Eingabefehler(f"the parser raised {absturz(fehler, self.datei)}") from fehler

    def lies(self, text: str, werkzeuge: Werkzeuge | None) -> Lesung | None:
        """None where the parser says that the text is not its own."""
        antwort = self._antwort(text, werkzeuge)
        if antwort is None:
            return None
        if isinstance(antwort, Unlesbar):
            return Lesung(bruch=antwort.bruch, dialekt=self.name, von_parser=True)
        try:
            if not isinstance(antwort, list | tuple):
                raise Zeilenfehler(f"a {type(antwort).__name__}")
            rohe = gespeicherte_aufrufe(als_json_wert(antwort))
        except (Zeilenfehler, TypeError, ValueError, RecursionError) as fehler:
            raise Eingabefehler(
                f"the parser {self.name} must return a list of calls or None, "
                f"or raise analyse.Unlesbar; it returned: {fehler}"
            ) from None
        return replace(lies_aufrufe(rohe, self.name), von_parser=True)
