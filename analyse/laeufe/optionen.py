"""Loads what the options name: a user's parser, cases and tools.

Only the command line or a caller names a parser, never a file's content.
"""

import os
import sys
from contextlib import redirect_stdout
from pathlib import Path
from types import ModuleType
from typing import Any

from analyse.dialekte.eigener import Parser, Parserfunktion, absturz
from analyse.dialekte.familien import DIALEKTE
from analyse.erwartung.erfolg import lies_erfolg
from analyse.erwartung.falldatei import lies_faelle
from analyse.erwartung.korrektur import korrekturen_aus
from analyse.erwartung.preise import Preise
from analyse.erwartung.regeln import KEINE_REGELN, Regeln
from analyse.fehler import Eingabefehler
from analyse.laeufe.werkzeuge_aus_lauf import werkzeuge_von
from analyse.urteil.urteilsoptionen import Urteilsoptionen

_EINGEBAUT = "eingebaut"
Pfad = str | os.PathLike[str]


class _Dateiparser(Parser, frozen=True):
    def __reduce__(self) -> tuple[Any, ...]:
        """A worker process loads the file itself."""
        return _lade_parser, (f"{self.datei}:{self.name.rpartition(':')[2]}",)


def _lade_parser(angabe: str | Parserfunktion) -> Parser:
    if not isinstance(angabe, str):
        datei = getattr(getattr(angabe, "__code__", None), "co_filename", "python")
        return Parser(datei, f"{Path(datei).name}:{getattr(angabe, '__name__', 'parser')}", angabe)
    datei, _, name = angabe.rpartition(":")
    if not (datei and name):
        raise Eingabefehler(f"--parser takes datei.py:funktion, not {angabe}")
    if not (Path(datei).is_file() and datei.endswith(".py")):
        raise Eingabefehler(f"--parser: {datei} is not a Python file")
    modul = ModuleType(f"_parser_{Path(datei).stem}")
    sys.modules[modul.__name__], modul.__file__ = modul, os.path.abspath(datei)
    try:
        # From the source each time: cached bytecode misses an edit within the same second.
        with redirect_stdout(sys.stderr):
            exec(compile(Path(datei).read_bytes(), datei, "exec"), vars(modul))
    except (Exception, SystemExit) as fehler:
        raise Eingabefehler(f"--parser: loading raised {absturz(fehler, datei)}") from None
    if not callable(funktion := getattr(modul, name, None)):
        raise Eingabefehler(f"--parser: {datei} has no function {name}")
    return _Dateiparser(datei, f"{Path(datei).name}:{name}", funktion)


def lade_optionen(
    parser: str | Parserfunktion | None = None,
    faelle: Pfad | None = None,
    werkzeuge: Pfad | None = None,
    dialekt: str | None = None,
    wie_gespeichert: bool = False,
    regeln: Regeln = KEINE_REGELN,
    preise: Preise = (),
    erfolg: str | None = None,
) -> Urteilsoptionen:
    if dialekt is not None and dialekt not in DIALEKTE:
        raise Eingabefehler(f"--dialekt must be one of {', '.join(DIALEKTE)}, not {dialekt}")
    if wie_gespeichert and (parser or faelle or dialekt):
        raise Eingabefehler("--wie-gespeichert excludes --parser, --faelle and --dialekt")
    return Urteilsoptionen(
        parser=_lade_parser(parser) if parser and parser != _EINGEBAUT else None,
        neu_lesen=bool(parser or dialekt),
        dialekt=dialekt,
        werkzeuge=werkzeuge_von(os.fspath(werkzeuge)) if werkzeuge else None,
        wie_gespeichert=wie_gespeichert,
        regeln=regeln,
        preise=preise,
        erfolg=None if erfolg in (None, "") else str(lies_erfolg(erfolg)),
    ).mit_faellen(
        korrekturen_aus(lies_faelle(os.fspath(faelle)) if faelle else [], regeln.maskiere)
    )
