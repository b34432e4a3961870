"""Cases as a spreadsheet's rows. The header names the fields, and an empty cell is no field."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from msgspec import Struct

from analyse.erwartung.aufruftext import als_aufruftext
from analyse.erwartung.fallfelder import feldname
from analyse.erwartung.fallformate.format import (
    Bearbeitung,
    Ersetzung,
    Fallformat,
    ersetzt,
    mit_zeilenende,
)
from analyse.fehler import Textfehler, Zeilenfehler
from analyse.grenzen import MAX_TEXTDATEI
from analyse.jsonwerte import als_text, lade, ohne_surrogate
from analyse.protokoll.satz import Satz

_TRENNER = ",;\t|"
_KENNSPALTEN = ("id", "fall", "frage")
_MAX_TITELZEILEN = 20
# What a spreadsheet would run as a formula, or take for a number or date and save otherwise.
_GEFAEHRDET = re.compile(
    r"'*(?:\s*[=+\-@\uff1d\uff0b\uff0d\uff20]|[\t\r]|(?![1-9]\d{0,10}\Z|0\Z)\d[\d\s.,:/eE%+-]*\Z)"
)


class _Reihe(Struct, frozen=True):
    zeile: int
    von: int
    bis: int
    zellen: list[str]


class _Blatt(Struct, frozen=True):
    trenner: str
    kopf: _Reihe
    reihen: list[_Reihe]


def _reihen(text: str, trenner: str, streng: bool = True) -> Iterator[_Reihe]:
    """Without the empty ones."""
    strom = io.StringIO(text, newline="")
    leser = csv.reader(strom, delimiter=trenner, strict=streng, skipinitialspace=True)
    zeile, von, grenze = 1, 0, csv.field_size_limit(MAX_TEXTDATEI)
    try:
        for zellen in leser:
            if any(zelle.strip() for zelle in zellen):
                yield _Reihe(zeile, von, strom.tell(), zellen)
            zeile, von = leser.line_num + 1, strom.tell()
    except csv.Error as fehler:
        grund = f"not valid CSV ({fehler}); within quotes, a quote is written twice"
        raise Textfehler(zeile, grund) from None
    finally:
        csv.field_size_limit(grenze)


def _einspaltig(text: str, trenner: str) -> bool:
    """A list of questions shows no separator, and may have commas without quotes."""
    return not any(reihe.zellen[1:] for reihe in _reihen(text, trenner, streng=False))


def _blatt(text: str) -> _Blatt:
    """The header is the first row with `id` or `frage`; the separator is the one that shows it."""
    koepfe = [
        (reihe, trenner)
        for trenner in _TRENNER
        for _, reihe in zip(range(_MAX_TITELZEILEN), _reihen(text, trenner, False), strict=False)
        if any(feldname(zelle) in _KENNSPALTEN for zelle in reihe.zellen)
    ]
    if not koepfe:
        raise Textfehler(1, "no row names the columns, such as id,frage,soll or question,expected")
    kopf, trenner = min(koepfe, key=lambda paar: (paar[0].von, -len(paar[0].zellen)))
    namen = [feldname(zelle) for zelle in kopf.zellen if zelle.strip()]
    for name in (name for name in namen if namen.count(name) > 1):
        raise Textfehler(kopf.zeile, f"the column {name} is given twice")
    if namen == ["frage"] and not kopf.zellen[1:]:
        trenner = next((t for t in _TRENNER if _einspaltig(text, t)), trenner)
    return _Blatt(trenner, kopf, [r for r in _reihen(text, trenner) if r.von > kopf.von])


def _liste_in(zelle: str) -> list[Any] | None:
    with suppress(ValueError, Zeilenfehler):
        if zelle.startswith("[") and isinstance(wert := lade(zelle), list):
            return wert
    return None


def _wert(name: str, zelle: str) -> Any:
    if zelle.startswith("'") and _GEFAEHRDET.match(zelle, 1):
        return zelle[1:]
    liste = _liste_in(zelle) if name in ("frage", "ergebnisse") else None
    if liste and (name != "frage" or all(isinstance(teil, str) for teil in liste)):
        return liste
    return zelle if name in ("frage", "ergebnisse") else zelle.strip()


def _satz(reihe: _Reihe, blatt: _Blatt) -> Satz:
    namen = list(map(feldname, blatt.kopf.zellen))
    gefuellte = [(n, zelle) for n, zelle in enumerate(reihe.zellen) if zelle.strip()]
    if gefuellte[-1][0] >= len(namen):
        grund = f"more cells than columns; put quotes around a cell with a {blatt.trenner!r}"
        raise Textfehler(reihe.zeile, f"{grund}, and write each quote within it twice")
    return Satz(reihe.zeile, {namen[n]: _wert(namen[n], zelle) for n, zelle in gefuellte})


def _lies(text: str) -> list[Satz]:
    if not text.strip():
        return []
    blatt = _blatt(text)
    return [_satz(reihe, blatt) for reihe in blatt.reihen]


def _zelle(name: str, wert: Any) -> str:
    if name == "frage" and isinstance(wert, str):
        # As JSON where the file's own line breaks, or reading it, would change it.
        treu = (
            "\r" not in wert
            and ohne_surrogate(wert) == wert
            and _wert(name, wert) != _liste_in(wert)
        )
        wert = wert if treu else [wert]
    if not isinstance(wert, str):
        return "" if wert is None else ohne_surrogate(als_aufruftext(wert) or als_text(wert))
    return f"'{wert}" if _GEFAEHRDET.match(wert) else wert


def _als_zeile(zellen: list[str], trenner: str, alle_in_anfuehrung: bool = True) -> str:
    # Quotes keep a semicolon from starting a new cell where that is the separator.
    art: Any = csv.QUOTE_ALL if alle_in_anfuehrung else csv.QUOTE_MINIMAL
    csv.writer(puffer := io.StringIO(), delimiter=trenner, quoting=art).writerow(zellen)
    return puffer.getvalue().removesuffix("\r\n") + "\n"


def _bearbeite(text: str, bearbeitung: Bearbeitung) -> str:
    blatt = _blatt(text := mit_zeilenende(text) if text.strip() else "id\n")
    namen = list(map(feldname, blatt.kopf.zellen))
    namen = ["id" if name == "fall" and "id" not in namen else name for name in namen]
    gebrauchte = [a.feld for a in bearbeitung.aenderungen] + [
        n for f in bearbeitung.neue for n in f
    ]
    namen += (weitere := [name for name in dict.fromkeys(gebrauchte) if name not in namen])
    kopf = _als_zeile(blatt.kopf.zellen + weitere, blatt.trenner, alle_in_anfuehrung=False)
    ersetzungen = [Ersetzung(blatt.kopf.von, blatt.kopf.bis, kopf)] if weitere else []
    for satz, felder in bearbeitung.je_satz().items():
        reihe = blatt.reihen[satz]
        zellen = (reihe.zellen + [""] * len(namen))[: len(namen)]
        for feld, wert in felder.items():
            zellen[namen.index(feld)] = _zelle(feld, wert)
        ersetzungen.append(Ersetzung(reihe.von, reihe.bis, _als_zeile(zellen, blatt.trenner)))
    neue = ([_zelle(name, fall.get(name)) for name in namen] for fall in bearbeitung.neue)
    return ersetzt(text, ersetzungen) + "".join(_als_zeile(z, blatt.trenner) for z in neue)


CSV = Fallformat(_lies, _bearbeite)
