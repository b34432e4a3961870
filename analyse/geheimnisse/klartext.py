"""The values behind a text's placeholders, given the same text in clear."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from analyse.fehler import Zeilenfehler
from analyse.geheimnisse.namen import ist_passwort
from analyse.jsonwerte import lade
from analyse.protokoll.platzhalter import MIN_LAENGE, PLATZHALTER, hat_platzhalter

_WERT = (
    rf"-----BEGIN[\s\S]*?-----END[A-Z ]+-----|\S{{{MIN_LAENGE},4096}}?"
    rf"""|(?<=["'])[^"'\n]{{{MIN_LAENGE},200}}?"""
)


class _Ungleich(Exception):
    pass


def _im_text(geschwaerzt: str, klar: str) -> Iterator[tuple[str, str]]:
    anfang, *teile = PLATZHALTER.split(geschwaerzt)
    # Atomic groups, so that many placeholders cannot make the search long.
    feste = [*map(re.escape, teile[1:-1:2]), re.escape(teile[-1]) + r"\Z"]
    muster = re.escape(anfang) + "".join(f"(?>({_WERT}){fest})" for fest in feste)
    if not (treffer := re.match(muster, klar)):
        raise _Ungleich
    return zip(teile[::2], treffer.groups(), strict=True)


def _entpackt(text: Any) -> Any:
    with suppress(ValueError, Zeilenfehler):
        if isinstance(text, str) and isinstance(wert := lade(text), dict | list):
            return wert
    return text


def _im_feld(name: str, geschwaerzt: Any, klar: Any) -> Iterable[tuple[str, str]]:
    """A password may be a whole sentence."""
    ganz = isinstance(geschwaerzt, str) and PLATZHALTER.fullmatch(geschwaerzt)
    if ganz and isinstance(klar, str) and ist_passwort(name, klar):
        return [(geschwaerzt, klar)]
    return _paare(geschwaerzt, klar)


def _paare(geschwaerzt: Any, klar: Any) -> Iterator[tuple[str, str]]:
    if geschwaerzt == klar:
        return
    if not hat_platzhalter(geschwaerzt):
        raise _Ungleich
    a, b = _entpackt(geschwaerzt), _entpackt(klar)
    if isinstance(a, dict) and isinstance(b, dict) and a.keys() == b.keys():
        yield from (paar for name in a for paar in _im_feld(name, a[name], b[name]))
    elif isinstance(a, list) and isinstance(b, list) and len(a) == len(b):
        yield from (paar for teile in zip(a, b, strict=True) for paar in _paare(*teile))
    elif isinstance(a, str) and isinstance(b, str | int) and PLATZHALTER.search(a):
        yield from _im_text(a, str(b))
    else:
        raise _Ungleich


def werte_hinter(geschwaerzt: Any, klar: Any) -> dict[str, str] | None:
    """By placeholder, the one value that stands in its place. None, if the two differ otherwise."""
    try:
        paare = set(_paare(geschwaerzt, klar))
    except _Ungleich:
        return None
    werte = dict(paare)
    mehrdeutige = {platzhalter for platzhalter, wert in paare if werte[platzhalter] != wert}
    return {p: wert for p, wert in werte.items() if p not in mehrdeutige}
