"""Expected values: strict JSON equality, loosened only by matchers."""

import math
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

from msgspec import Struct

from analyse.erwartung.muster import maskiere, regexfehler, trifft_ganz
from analyse.erwartung.paarung import groesste_zuordnung
from analyse.fehler import Sollfehler, Zeilenfehler
from analyse.grenzen import MAX_TIEFE, ZU_TIEF, pruefe_tiefe
from analyse.jsonwerte import als_text, ist_gleich, mit_ganzen_zahlen, normalform
from analyse.protokoll.platzhalter import hat_platzhalter

# Up to here, trying every pair is quicker than building an index.
WENIGE = 16
# What --maskiere puts around an expected text: that text, its masked form and the patterns.
MASKIERT = "$maskiert"
# Put around an expected value that a redacted one may have equalled.
VERDECKT = "$verdeckt"
_BFCL_ZEICHEN = str.maketrans("'", '"', " ,./-_*^")


def _normaler_text(text: object) -> str | None:
    if not isinstance(text, str):
        return None
    gefaltet = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold())
    return " ".join(gefaltet.split())


def _bfcl_text(text: object) -> str | None:
    return text.translate(_BFCL_ZEICHEN).lower() if isinstance(text, str) else None


_TEXTFORMEN = {"$text": _normaler_text, "$bfcl_text": _bfcl_text}


def _ist_zahl(wert: object) -> bool:
    return type(wert) is int or (type(wert) is float and math.isfinite(wert))


def _liegt_nahe(angabe: list[float], ist: Any) -> bool:
    if not _ist_zahl(ist):
        return False
    # As decimals, so that 3.15 is within 0.01 of 3.14.
    wert, mitte, toleranz = (Fraction(str(zahl)) for zahl in (ist, *angabe))
    return abs(wert - mitte) <= toleranz


def _genaue_form(wert: Any) -> bytes:
    return normalform(mit_ganzen_zahlen(wert))


def _merkmal(soll: Any) -> tuple[Callable[[Any], Any], Any] | None:
    """A function and its result, which is the same for all values that match."""
    art, angabe = matcher_in(soll)
    if art in _TEXTFORMEN:
        return _TEXTFORMEN[art], _TEXTFORMEN[art](angabe)
    text = _genaue_form(angabe if art == "$woertlich" else soll)
    return (_genaue_form, text) if art == "$woertlich" or b'"$' not in text else None


def kandidaten(
    soll: Sequence[dict[str, Any]], ist: Sequence[dict[str, Any]]
) -> list[Sequence[int]]:
    """For each expected object, the actual ones that could match, without trying all pairs."""
    if len(ist) <= WENIGE:
        return [range(len(ist))] * len(soll)
    register: dict[tuple[Any, ...], dict[tuple[Any, ...], list[int]]] = {}
    gefunden: list[Sequence[int]] = []
    for felder in soll:
        merkmale = {name: m for name in sorted(felder) if (m := _merkmal(felder[name]))}
        if (plan := tuple((name, m[0]) for name, m in merkmale.items())) not in register:
            register[plan] = defaultdict(list)
            for i, werte in enumerate(ist):
                register[plan][tuple(n in werte and form(werte[n]) for n, form in plan)].append(i)
        gefunden.append(register[plan][tuple(m[1] for m in merkmale.values())])
    return gefunden


def _mindestens(soll: Any, ist: Any) -> bool:
    if type(ist) is not type(soll):
        return False
    if isinstance(soll, dict):
        return _passt_objekt(soll, {name: ist[name] for name in soll if name in ist})
    alle = kandidaten([{"": wert} for wert in soll], [{"": wert} for wert in ist])
    return len(groesste_zuordnung(alle, lambda s, i: passt(soll[s], ist[i]))) == len(soll)


def _menge(elemente: list[Any], ist: Any) -> bool:
    return isinstance(ist, list) and len(ist) == len(elemente) and _mindestens(elemente, ist)


def _enthaelt(teil: str, ist: Any) -> bool:
    return isinstance(ist, str) and str(_normaler_text(teil)) in str(_normaler_text(ist))


def _ist_toleranz(angabe: Any) -> bool:
    paar = isinstance(angabe, list) and len(angabe) == 2 and all(map(_ist_zahl, angabe))
    return paar and angabe[1] >= 0


class _Matcher(Struct, frozen=True):
    passt: Callable[[Any, Any], bool]
    gueltig: Callable[[Any], bool]
    verlangt: str
    verschachtelt: bool = False


def _textmatcher(normalisiere: Callable[[object], str | None]) -> _Matcher:
    return _Matcher(
        lambda soll, ist: normalisiere(soll) == normalisiere(ist),
        lambda angabe: isinstance(angabe, str),
        "text",
    )


MATCHER = {
    "$eins_von": _Matcher(
        lambda werte, ist: any(passt(wert, ist) for wert in werte),
        lambda angabe: isinstance(angabe, list),
        "a list",
        verschachtelt=True,
    ),
    "$optional": _Matcher(lambda s, ist: passt(s, ist), lambda _: True, "", verschachtelt=True),
    "$beliebig": _Matcher(lambda _s, _ist: True, lambda angabe: angabe is True, "true"),
    "$text": _textmatcher(_normaler_text),
    "$bfcl_text": _textmatcher(_bfcl_text),
    "$regex": _Matcher(
        lambda muster, ist: isinstance(ist, str) and trifft_ganz(muster, ist),
        lambda angabe: isinstance(angabe, str) and not regexfehler(angabe),
        "a valid regular expression",
    ),
    "$ungefaehr": _Matcher(_liegt_nahe, _ist_toleranz, "[number, tolerance]"),
    "$menge": _Matcher(_menge, lambda a: isinstance(a, list), "a list", verschachtelt=True),
    "$woertlich": _Matcher(ist_gleich, lambda _: True, ""),
    "$mindestens": _Matcher(
        _mindestens,
        lambda a: isinstance(a, list | dict) and not matcher_in(a)[0],
        "a list or an object",
        verschachtelt=True,
    ),
    "$enthaelt": _Matcher(
        _enthaelt, lambda angabe: bool(_normaler_text(angabe)), "text that is not empty"
    ),
    MASKIERT: _Matcher(
        lambda a, ist: passt(a["genau"], ist) or passt(a["soll"], maskiere(ist, a["muster"])),
        lambda _: False,
        "nothing from a file; pass --maskiere",
    ),
    VERDECKT: _Matcher(
        lambda s, ist: hat_platzhalter(ist) or passt(s, ist), lambda _: False, "nothing from a file"
    ),
}


def matcher_in(wert: object) -> tuple[str, Any]:
    """The matcher's name and what it is given; the name is empty for any other value."""
    if isinstance(wert, dict) and len(wert) == 1:
        for name in wert:
            if name in MATCHER:
                return name, wert[name]
    return "", None


def darf_fehlen(soll: object) -> bool:
    name, angabe = matcher_in(soll)
    return name == "$optional" or (name == "$eins_von" and any(map(darf_fehlen, angabe)))


def mit_blaettern(soll: Any, ersatz: Callable[[Any], Any]) -> Any:
    """With each single value replaced, and each matcher that holds no further expectation."""
    art, _ = matcher_in(soll)
    if isinstance(soll, dict) and (not art or MATCHER[art].verschachtelt):
        return {name: mit_blaettern(teil, ersatz) for name, teil in soll.items()}
    return [mit_blaettern(t, ersatz) for t in soll] if isinstance(soll, list) else ersatz(soll)


def passt(soll: Any, ist: Any) -> bool:
    typ = type(soll)
    if typ is dict:
        if len(soll) == 1 and (art := next(iter(soll))) in MATCHER:
            return MATCHER[art].passt(soll[art], ist)
        return type(ist) is dict and _passt_objekt(soll, ist)
    if typ is list:
        return type(ist) is list and len(soll) == len(ist) and all(map(passt, soll, ist))
    return soll == ist and (typ is bool) == (type(ist) is bool)


def _passt_objekt(soll: dict[str, Any], ist: dict[str, Any]) -> bool:
    for name, wert in soll.items():
        if name not in ist:
            if not darf_fehlen(wert):
                return False
        elif not passt(wert, ist[name]):
            return False
    return ist.keys() <= soll.keys()


def passt_soweit(soll: Any, ist: Any) -> bool:
    """Whether `ist` matches, or would if it only had more keys."""
    name, angabe = matcher_in(soll)
    if name in ("$optional", "$eins_von"):
        return any(passt_soweit(s, ist) for s in (angabe if name == "$eins_von" else [angabe]))
    if name == "$woertlich" and isinstance(angabe, dict) and isinstance(ist, dict):
        return all(n in angabe and ist_gleich(angabe[n], wert) for n, wert in ist.items())
    if name == "$mindestens" and isinstance(angabe, dict) and isinstance(ist, dict):
        return passt_soweit(angabe, {n: wert for n, wert in ist.items() if n in angabe})
    if name or not (isinstance(soll, dict) and isinstance(ist, dict)):
        return passt(soll, ist)
    return all(n in soll and passt_soweit(soll[n], wert) for n, wert in ist.items())


def _pruefe_matcher(soll: dict[str, Any], name: str, tiefe: int) -> None:
    if name not in MATCHER or len(soll) > 1:
        fehler = "is not a matcher" if name not in MATCHER else "must be its object's only key"
        raise Sollfehler(
            f': {name} {fehler}; wrap a literal value in {{"$woertlich": ...}}. '
            f"The matchers are {', '.join(n for n in MATCHER if n not in (MASKIERT, VERDECKT))}"
        )
    matcher, angabe = MATCHER[name], soll[name]
    if not matcher.gueltig(angabe):
        raise Sollfehler(f": {name} takes {matcher.verlangt}, not {als_text(angabe)[:60]}")
    (pruefe if matcher.verschachtelt else pruefe_tiefe)(angabe, tiefe + 1)


def pruefe(soll: Any, tiefe: int = 1) -> None:
    """Refuses a misspelt or malformed matcher, which would otherwise fail every answer."""
    if isinstance(soll, dict):
        for name in soll:
            if name[:1] == "$" and (name in MATCHER or len(soll) == 1):
                return _pruefe_matcher(soll, name, tiefe)
        soll = soll.values()
    elif not isinstance(soll, list):
        return None
    if tiefe > MAX_TIEFE:
        raise Zeilenfehler(ZU_TIEF)
    for teil in soll:
        if type(teil) is not str:
            pruefe(teil, tiefe + 1)
    return None


def passe_an(soll: Any, ist: Any) -> Any:
    """`soll` with all that `ist` satisfies replaced by `ist`, so that a diff shows only faults."""
    if passt(soll, ist):
        return ist
    name, angabe = matcher_in(soll)
    if name == "$woertlich":
        return angabe
    if name == MASKIERT:
        return angabe["soll"]
    if name == "$mindestens" and isinstance(angabe, dict) and isinstance(ist, dict):
        return ist | passe_an(angabe, {n: wert for n, wert in ist.items() if n in angabe})
    if name == "$optional" or (name == "$eins_von" and len(angabe) == 1):
        return passe_an(angabe if name == "$optional" else angabe[0], ist)
    if not name and isinstance(soll, dict) and isinstance(ist, dict):
        noetig = {n: wert for n, wert in soll.items() if n in ist or not darf_fehlen(wert)}
        return {n: passe_an(wert, ist[n]) if n in ist else wert for n, wert in noetig.items()}
    if isinstance(soll, list) and isinstance(ist, list):
        return [*map(passe_an, soll, ist), *soll[len(ist) :]]
    return soll
