"""Cases as JSON: lines, a list, or pretty-printed objects. An edit rewrites only its own case."""

import json
import re
import textwrap
from collections import Counter
from contextlib import suppress
from typing import Any

from analyse.erwartung.fallfelder import ist_huelle
from analyse.erwartung.fallformate.format import (
    Bearbeitung,
    Ersetzung,
    Fallformat,
    ersetzt,
    mit_feldern,
    mit_zeilenende,
)
from analyse.fehler import Textfehler, Zeilenfehler
from analyse.jsonwerte import als_text, ohne_surrogate, ursache
from analyse.protokoll.satz import Satz

_ZWISCHEN_FAELLEN = re.compile(r"[\s,\[\]\ufeff\x1a]*")
_HUELLE = re.compile(r'\s*\{\s*"\w+"\s*:\s*\[')


def in_huelle(wert: Any) -> list[Any] | None:
    if isinstance(wert, dict) and len(wert) == 1 and ist_huelle(name := next(iter(wert))):
        return wert[name] if isinstance(wert[name], list) else None
    return None


def als_fall(wert: Any) -> Any:
    return {"frage": wert} if isinstance(wert, str) else wert


def _bereich(text: str) -> range:
    """Where the cases are: all of it, or within a key around their list."""
    with suppress(ValueError):
        if (beginn := _HUELLE.match(text)) and in_huelle(json.loads(text)) is not None:
            return range(beginn.end() - 1, text.rindex("]") + 1)
    return range(len(text))


def _stellen(text: str) -> list[Ersetzung]:
    stellen, bereich = list[Ersetzung](), _bereich(text)
    bis = bereich.start
    while (luecke := _ZWISCHEN_FAELLEN.match(text, bis)) and (von := luecke.end()) < bereich.stop:
        try:
            bis = json.JSONDecoder().raw_decode(text, von)[1]
        except ValueError as fehler:
            raise Textfehler(text.count("\n", 0, von) + 1, ursache(fehler)) from None
        stellen.append(Ersetzung(von, bis, text[von:bis]))
    return stellen


def _ohne_doppelte(paare: list[tuple[str, Any]]) -> dict[str, Any]:
    """JSON allows a key twice, but what the first one expects would go unchecked."""
    if len(objekt := dict(paare)) < len(paare):
        [(name, _)] = Counter(name for name, _ in paare).most_common(1)
        raise Zeilenfehler(f"the key {als_text(name[:60])} is given twice")
    return objekt


def pruefe_schluessel(text: str) -> None:
    with suppress(ValueError, RecursionError):
        json.loads(text, object_pairs_hook=_ohne_doppelte)


def _lies(text: str) -> list[Satz]:
    """Only for what is known to be JSON. Files are read as protocols are, to name each fault."""
    saetze, zeile, davor = [], 1, 0
    for stelle in _stellen(text):
        zeile, davor = zeile + text.count("\n", davor, stelle.von), stelle.von
        try:
            fall = json.loads(stelle.text, object_pairs_hook=_ohne_doppelte)
        except Zeilenfehler as fehler:
            raise Textfehler(zeile, str(fehler)) from None
        saetze.append(Satz(zeile, als_fall(fall)))
    return saetze


def _als_json(fall: dict[str, Any], vorbild: str) -> str:
    """On one line, or pretty-printed and indented as the case `vorbild` is."""
    text = ohne_surrogate(
        json.dumps(fall, ensure_ascii=False, indent=2 if "\n" in vorbild else None)
    )
    einzug = vorbild.rpartition("\n")[2][:-1] if "\n" in vorbild else ""
    return text if einzug.strip() else textwrap.indent(text, einzug).lstrip()


def _bearbeite(text: str, bearbeitung: Bearbeitung) -> str:
    stellen, ersetzungen = _stellen(text), []
    for satz, felder in bearbeitung.je_satz().items():
        alt = stellen[satz]
        fall = mit_feldern(als_fall(json.loads(alt.text)), felder)
        ersetzungen.append(Ersetzung(alt.von, alt.bis, _als_json(fall, alt.text)))
    neue = [_als_json(fall, stellen[-1].text if stellen else "") for fall in bearbeitung.neue]
    if not text[: _bereich(text).stop].rstrip().endswith("]"):
        return mit_zeilenende(ersetzt(text, ersetzungen)) + "".join(f"{fall}\n" for fall in neue)
    ende = stellen[-1].bis if stellen else text.index("[") + 1
    dazu = "".join(f",\n  {fall}" for fall in neue)
    return ersetzt(text, [*ersetzungen, Ersetzung(ende, ende, dazu if stellen else dazu[1:])])


JSON = Fallformat(_lies, _bearbeite)
