"""A project's defaults, from `analyse.toml` or from `[tool.analyse]` in `pyproject.toml`."""

import os
import re
import tomllib
from pathlib import Path
from typing import Any

from msgspec import Struct

from analyse.erwartung.erfolg import lies_erfolg
from analyse.erwartung.laufvorgaben import LAUFSCHLUESSEL, lies_laufvorgaben, unbekannter_schluessel
from analyse.erwartung.preise import Preise, lies_preise
from analyse.erwartung.regeln import Angabe, Regeln, lies_regeln
from analyse.fehler import Eingabefehler, warne
from analyse.protokoll.textdatei import lies_textdatei

EIGENE_DATEI, PROJEKTDATEI = "analyse.toml", "pyproject.toml"
_REGELN = Regeln.__struct_fields__
_DATEIEN = ("faelle", "werkzeuge")
_SCHLUESSEL = (*_REGELN, *_DATEIEN, "erfolg", "preise", "lauf")
_ABSCHNITT = re.compile(r"""(?:tool["']?\s*\.\s*|^\s*)["']?analyse["']?\s*[\].=]""", re.MULTILINE)
_MODELL_OHNE_ZITAT = re.compile(r"""^\s*\[[\w.]*preise\.[\w.-]*[^\w.\]"'-]""", re.MULTILINE)


class Vorgaben(Struct, frozen=True):
    datei: str = ""
    werte: dict[str, Any] = {}

    def wert(self, name: str, angegeben: Any) -> Any:
        """What was given wins, and replaces the default instead of adding to it."""
        return self.werte.get(name) if angegeben is None else angegeben

    def regeln(self, **angaben: Angabe) -> Regeln:
        return lies_regeln(**angaben | {n: self.wert(n, angaben.get(n)) for n in _REGELN})

    @property
    def preise(self) -> Preise:
        preise: Preise = self.werte.get("preise", ())
        return preise


def _geprueft(name: str, wert: Any, ordner: Path) -> Any:
    if name == "parser":
        raise Eingabefehler("a file never names code to load; pass --parser")
    if name == "preise":
        return lies_preise(wert)
    if name == "lauf":
        return lies_laufvorgaben(wert, ordner, _SCHLUESSEL)
    if name == "erfolg":
        return str(lies_erfolg(wert))
    if name in _DATEIEN:
        if not (isinstance(wert, str) and wert):
            raise Eingabefehler(f"`{name}` must be a file's name in quotes")
        return os.fspath(ordner / wert)
    if name in LAUFSCHLUESSEL:
        raise Eingabefehler(f"`{name}` goes below a line [lauf]")
    if name not in _REGELN:
        raise Eingabefehler(unbekannter_schluessel(name, _SCHLUESSEL))
    if not all(isinstance(teil, str) for teil in (wert if isinstance(wert, list) else [wert])):
        raise Eingabefehler(f"`{name}` must be text, or a list of texts")
    lies_regeln(**{name: wert})
    return wert


def _lies(pfad: Path) -> Vorgaben | None:
    ist_projekt = pfad.name == PROJEKTDATEI
    # Whatever is wrong with a project's file that has nothing for us must not stop us.
    if not pfad.is_file() or (ist_projekt and not _ABSCHNITT.search(pfad.read_text("latin-1"))):
        return None
    text = lies_textdatei(str(pfad)).text
    try:
        werte: Any = tomllib.loads(text)
        if ist_projekt and (werte := dict(werte.get("tool", {})).get("analyse")) is None:
            return None
        return Vorgaben(str(pfad), {n: _geprueft(n, w, pfad.parent) for n, w in werte.items()})
    except tomllib.TOMLDecodeError as fehler:
        rat = "; a regular expression goes in single quotes" if "\\" in str(fehler) else ""
        if _MODELL_OHNE_ZITAT.search(text):
            rat += '; a model\'s name goes in quotes, as in [preise."openai/gpt-4.1"]'
        raise Eingabefehler(f"{pfad}: not valid TOML: {fehler}{rat}") from None
    except (AttributeError, TypeError, ValueError, RecursionError):
        raise Eingabefehler(f"{pfad}: the defaults must be one table of keys") from None
    except Eingabefehler as fehler:
        raise Eingabefehler(f"{pfad}: {fehler}") from None


def lies_vorgaben(ordner: Path = Path()) -> Vorgaben:
    eigene, im_projekt = (_lies(ordner / name) for name in (EIGENE_DATEI, PROJEKTDATEI))
    if eigene and im_projekt:
        warne(f"{im_projekt.datei}: [tool.analyse] is not read, since there is an {EIGENE_DATEI}.")
    return eigene or im_projekt or Vorgaben()
