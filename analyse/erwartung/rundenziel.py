"""What is expected of a whole round, and of words, checked and ready to judge by."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from operator import is_
from typing import Any

from msgspec import Struct
from msgspec.structs import astuple

from analyse.erwartung.fallfelder import RUNDENFELDER
from analyse.erwartung.matcher import matcher_in, pruefe
from analyse.erwartung.regeln import musterfehler
from analyse.erwartung.soll import Soll, lies_soll
from analyse.fehler import Sollfehler, Zeilenfehler
from analyse.jsonwerte import als_text, lade, normalform
from analyse.protokoll.zeile import Rundenziel

ZIELFELDER = (*RUNDENFELDER, "worte")  # a single step may have `worte` too
_FUER_WORTE = ("$enthaelt", "$text", "$bfcl_text", "$regex", "$woertlich", "$beliebig")


class Ziel(Struct, frozen=True):
    soll: Soll | None
    verboten: list[str]
    worte: list[Any]
    max_zuege: int | None
    referenz: bool = False


@contextmanager
def im_feld(name: str) -> Iterator[None]:
    """Names the field in any fault of its value."""
    try:
        yield
    except Zeilenfehler as fehler:
        rest = fehler.rest if isinstance(fehler, Sollfehler) else f": {fehler}"
        raise Sollfehler(rest, name) from None


def _wortmatcher(wert: Any) -> Any:
    art, angabe = matcher_in(wert)
    if isinstance(wert, str):
        return {"$enthaelt": wert}
    if art == "$eins_von" and isinstance(angabe, list) and angabe:
        return {art: list(map(_wortmatcher, angabe))}
    if art not in _FUER_WORTE:
        pruefe(wert)
        raise Zeilenfehler(
            f'expected text or a matcher for text, such as {{"$enthaelt": "..."}}, '
            f"found {als_text(wert)[:60]}"
        )
    return wert


def lies_worte(wert: Any) -> list[Any]:
    """The matchers that must all hold. Nobody knows a model's exact words, so text is a part."""
    if wert is None:
        return []
    with im_feld("worte"):
        worte = list(map(_wortmatcher, wert if isinstance(wert, list) else [wert]))
        pruefe(worte)
    return worte


def _verbotene(wert: Any) -> list[str]:
    alle = wert if isinstance(wert, list) else [] if wert is None else [wert]
    for muster in alle:
        if fehler := musterfehler(muster):
            raise Zeilenfehler(f"`verboten` has {als_text(muster)[:60]}: {fehler}")
    return alle


class _Dasselbe(Struct, frozen=True):
    """Compares by the identity of its values, which costs nothing however large they are."""

    ziel: Rundenziel

    def __hash__(self) -> int:
        return id(self.ziel.soll_gesamt)

    def __eq__(self, anderes: Any) -> bool:
        return all(map(is_, astuple(self.ziel), astuple(anderes.ziel)))


@lru_cache(maxsize=16)
def _text(dasselbe: _Dasselbe) -> str:
    return normalform(dasselbe.ziel).decode()


def zieltext(ziel: Rundenziel) -> str:
    """Equal for equal expectations. A case gives all its lines the very same values."""
    return _text(_Dasselbe(ziel))


def rundenziel_aus(text: str) -> Rundenziel:
    return Rundenziel(**lade(text))


@lru_cache(maxsize=1024)
def lies_ziel(text: str) -> Ziel:
    """Remembered, since every line of a round has the same."""
    ziel = rundenziel_aus(text)
    if ziel.max_zuege is not None and ziel.max_zuege < 1:
        raise Zeilenfehler(f"`max_zuege` must be 1 or more, not {ziel.max_zuege}")
    with im_feld("soll_gesamt"):
        soll = lies_soll(ziel.soll_gesamt, ziel.reihenfolge or False)
    verboten, worte = _verbotene(ziel.verboten), lies_worte(ziel.worte)
    return Ziel(soll, verboten, worte, ziel.max_zuege, ziel.referenz)
