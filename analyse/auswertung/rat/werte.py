"""How a value misses the expected one."""

import re
from decimal import Decimal
from enum import StrEnum, auto
from typing import Any

from analyse.erwartung.matcher import matcher_in, passt
from analyse.jsonwerte import lade

_STUECK = re.compile(r"\d+|[^\W\d_]+")
_DEZIMALZAHL = re.compile(r"[-+]?\d+(?:[.,]\d+)?")
_ISO_BUCHSTABE = re.compile(r"(?<=\d)(?:T(?=\d)|Z\Z)")


class Abweichung(StrEnum):
    """The nearest miss first."""

    TYP = auto()
    SCHREIBUNG = auto()
    FORMAT = auto()
    WERT = auto()


def _stuecke(text: str) -> list[str]:
    """Its words and numbers, without case and leading zeros."""
    return [s.lstrip("0") if s.isdecimal() else s for s in _STUECK.findall(text.casefold())]


def _ist_anderer_typ(soll: Any, ist: Any) -> bool:
    if isinstance(soll, str) == isinstance(ist, str):
        return passt(soll, [ist]) or passt([soll], ist) or soll == ist
    text, wert = (soll, ist) if isinstance(soll, str) else (ist, soll)
    try:
        return passt(lade(text.lower() if isinstance(wert, bool) else text), wert)
    except ValueError:
        return passt([text], wert)


def _ohne_endnullen(text: str) -> list[str]:
    """Zeros for minutes or seconds say nothing."""
    stuecke = _stuecke(text)
    while stuecke[-1:] == [""]:
        stuecke.pop()
    return stuecke


def _ist_anderes_format(soll: str, ist: str) -> bool:
    """The same words and numbers, set apart or ordered in another way."""
    if _DEZIMALZAHL.fullmatch(soll) and _DEZIMALZAHL.fullmatch(ist):
        return Decimal(soll.replace(",", ".")) == Decimal(ist.replace(",", "."))
    soll, ist = (_ISO_BUCHSTABE.sub(" ", text).casefold() for text in (soll, ist))
    a, b = _ohne_endnullen(soll), _ohne_endnullen(ist)
    # Between the same separators, other pieces are another value: 03-04 is not 04-03.
    if _STUECK.split(soll) == _STUECK.split(ist):
        return bool(a) and a == b
    zusammen = "".join(_STUECK.findall(soll)) == "".join(_STUECK.findall(ist))
    return bool(a) and (sorted(a) == sorted(b) or zusammen)


def abweichung(soll: Any, ist: Any) -> Abweichung:
    art, angabe = matcher_in(soll)
    if art in ("$optional", "$text", "$bfcl_text", "$woertlich"):
        return abweichung(angabe, ist)
    if art == "$eins_von" and angabe:
        return min((abweichung(teil, ist) for teil in angabe), key=list(Abweichung).index)
    if _ist_anderer_typ(soll, ist):
        return Abweichung.TYP
    if not (isinstance(soll, str) and isinstance(ist, str)):
        return Abweichung.WERT
    if soll.casefold() == ist.casefold():
        return Abweichung.SCHREIBUNG
    return Abweichung.FORMAT if _ist_anderes_format(soll, ist) else Abweichung.WERT
