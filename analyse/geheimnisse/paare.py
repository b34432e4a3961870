"""The values that stand under a telling name: in JSON, and in text of no known format."""

import csv
import html
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import groupby
from typing import Any
from urllib.parse import unquote

from analyse.fehler import Zeilenfehler
from analyse.geheimnisse.namen import (
    SCHLUESSELARTEN,
    ist_code,
    ist_fuellwert,
    ist_passwort,
    klingt_geheim,
    mischt_zeichen,
    ueberzeugt,
    wirkt_erzeugt,
)
from analyse.geheimnisse.sieb import auszuege
from analyse.jsonwerte import lade
from analyse.protokoll.platzhalter import MIN_LAENGE

Paar = tuple[str, str]

# Also `env["NAME"] =`, `NAME: str = "`, `NAME :=`, `"NAME" =>` and `name: NAME, value:`.
_ZUWEISUNG = re.compile(
    r"""(?<![\w-])([\w-]{1,64}+)(?:["']\]?)?(?:,?\s++["']?value["']?(?=:))?[ \t]*+"""
    r"""(?::(?: \w++ )?=(?= ?["'])|=>(?=[ "'])|[:=])[ \t]*+"""
)
_GETIPPT = re.compile(r"[^\W_](?:[^\W_]|[!@#$%^*?~+-])*")
_SCHLUESSELART = re.compile(rf"(?:{SCHLUESSELARTEN})[ .]\Z", re.IGNORECASE)
_ERSTES_WORT = re.compile(r"""(["']?)((?:Bearer |Basic )?[^\s"'&;,]{,4096})""")
_ZITAT = re.compile(r"""(["'])(?!\s)(?:(?!\1)[^\\\n]|\\.){,4096}+\1""")
_LISTE = re.compile(rf"\[(?:\s*+{_ZITAT.pattern}\s*+,?){{1,100}}+")
_WERTFELD = re.compile(r"""\{[^{}]{,200}?["'][Vv]alue["']\s*+:\s*+""")
_ELEMENT = re.compile(r"<([\w:.-]{1,64}+)(?:\s[^<>]*+)?>([^<>]++)</")
# The closing quote is optional, so that no search starts over within a text that lacks it.
_LITERAL = re.compile(r'"(?:[^"\\\n]++|\\.)*+"?')
_MASKIERT = re.compile(r"""\\(["'\\])""")
_SPALTENNAME = re.compile(r"[\w -]*")
_PASSWORT_IN_URL = re.compile(r"://[^\s/:@]*:([^\s/]+)@")


def passwoerter_in_urls(text: str) -> list[str]:
    return [form for roh in _PASSWORT_IN_URL.findall(text) for form in (roh, unquote(roh))]


def eingepackte(felder: Mapping[str, Any]) -> Iterator[Paar]:
    """From `"token": [X]`, `"password": {"value": X}` and `"name": "password", "value": X`.

    A schema has none of these shapes.
    """
    if "value" in felder and isinstance(genannt := felder.get("name"), str):
        felder = {**felder, genannt: {"value": felder["value"]}}
    for name, huelle in felder.items():
        if isinstance(huelle, list) and klingt_geheim(name):
            texte = [teil for teil in huelle if isinstance(teil, str)]
            if name.lower().endswith("passwords"):
                yield from (("password", text) for text in texte if not ist_fuellwert(text))
            # Validators list their complaints under the field's name.
            texte = list(filter(wirkt_erzeugt, texte))
        elif isinstance(huelle, dict) and klingt_geheim(name):
            texte = [teil for teil in map(huelle.get, ("value", "Value")) if isinstance(teil, str)]
        else:
            continue
        yield from ((name, text) for text in texte if ueberzeugt(name, text))


def _lesarten(zitat: str) -> set[str]:
    """As it stands, and as a model would repeat it."""
    with suppress(ValueError):
        return {zitat[1:-1], lade(zitat)}
    return {zitat[1:-1], _MASKIERT.sub(r"\1", zitat[1:-1])}


def _ist_kein_code(name: str, wort: str) -> bool:
    getippt = _GETIPPT.fullmatch(wort) and mischt_zeichen(wort) and ist_passwort(name, wort)
    return not ist_code(wort) and bool(getippt or wirkt_erzeugt(wort))


def _zugewiesene(name: str, text: str, ab: int, auch_blosse_worte: bool) -> Iterator[Paar]:
    if liste := _LISTE.match(text, ab):
        werte = [wert for zitat in _ZITAT.finditer(liste[0]) for wert in _lesarten(zitat[0])]
        yield from eingepackte({name: werte})
    elif (feld := _WERTFELD.match(text, ab)) and (zitat := _ZITAT.match(text, feld.end())):
        yield from ((name, wert) for wert in _lesarten(zitat[0]) if ueberzeugt(name, wert))
    elif zitat := _ZITAT.match(text, ab):
        yield from ((name, wert) for wert in _lesarten(zitat[0]))
    # Also within quotes, which may be cut off or hold more than the credential.
    wort = _ERSTES_WORT.match(text, ab)
    if wort and (auch_blosse_worte or wort[1] or _ist_kein_code(name, wort[2])):
        yield name, wort[2]


def zuweisungen(text: str, auch_blosse_worte: bool) -> Iterator[Paar]:
    for treffer in _ZUWEISUNG.finditer(text):
        if not klingt_geheim(name := treffer[1]):
            continue
        von = treffer.start()
        if name.lower() == "key" and (art := _SCHLUESSELART.search(text, max(von - 16, 0), von)):
            name = art[0] + name
        yield from _zugewiesene(name, text, treffer.end(), auch_blosse_worte)


def _elemente(text: str) -> Iterator[Paar]:
    for name, inhalt in _ELEMENT.findall(text):
        if ueberzeugt(name, wert := inhalt.strip()):
            yield from ((name, wert), (name, html.unescape(wert)))


def _spalten(text: str) -> Iterator[Paar]:
    """A table is a run of lines with equally many cells, of which the first has only names."""
    zeilen = [zeile for zeile in text.splitlines() if zeile.strip("-+|:= ")]
    for trenner in filter(text.__contains__, ",;|\t") if zeilen[1:] else ():
        with suppress(csv.Error):
            for _, (kopf, *reihen) in groupby(csv.reader(zeilen, delimiter=trenner), len):
                # Source code lists a single name and a comma on each line.
                namen = [name for name in kopf if name.strip()]
                if namen[1:] and all(map(_SPALTENNAME.fullmatch, namen)):
                    zellen = (zelle for reihe in reihen for zelle in zip(kopf, reihe, strict=True))
                    paare = ((name.strip(), wert.strip()) for name, wert in zellen)
                    yield from (p for p in paare if ueberzeugt(*p) and _ist_kein_code(*p))


def _innere_texte(text: str) -> Iterator[str]:
    """JSON strings amid other text that hold quotes of their own."""
    for literal in _LITERAL.findall(text) if '\\"' in text else ():
        if '\\"' in literal:
            with suppress(ValueError):
                yield lade(literal)


def teile_von(
    wert: object, sieb: Callable[[str], Iterable[str]] = auszuege
) -> Iterator[dict[str, Any] | str]:
    """Its objects, and what may matter of its texts: at any depth, also in JSON that is text."""
    offene = [wert]
    while offene:
        if isinstance(wert := offene.pop(), dict):
            yield wert
            offene += wert.values()
        elif isinstance(wert, list | tuple):
            offene += wert
            # A command may be a list of its words.
            worte = [wort for wort in wert if isinstance(wort, str) and " " not in wort]
            if any(wort.startswith("-") for wort in worte):
                yield from sieb(" ".join(worte))
        elif isinstance(wert, str) and len(wert) > MIN_LAENGE:
            if wert.lstrip().startswith(("{", "[", '"')):
                with suppress(ValueError, Zeilenfehler):
                    offene.append(lade(wert))
                    continue
            for auszug in sieb(wert):
                yield auszug
                offene += _innere_texte(auszug)


def paare_in(teil: dict[str, Any] | str) -> Iterator[Paar]:
    if isinstance(teil, dict):
        yield from ((name, wert) for name, wert in teil.items() if isinstance(wert, str))
        yield from eingepackte(teil)
        return
    if "://" in teil:
        yield from (("password", passwort) for passwort in passwoerter_in_urls(teil))
    if ":" in teil or "=" in teil:
        # Without quotes it may be source code, as in `password = read_password()`.
        yield from zuweisungen(teil, auch_blosse_worte=False)
    if "</" in teil:
        yield from _elemente(teil)
    yield from _spalten(teil)
