"""Finds the variants of a `soll` that some calls could meet, without trying them all."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import lru_cache
from typing import Any

from msgspec.structs import replace

from analyse.begriffe import Aufruf
from analyse.erwartung.matcher import WENIGE, matcher_in
from analyse.erwartung.muster import maskiere
from analyse.erwartung.regeln import Regeln
from analyse.erwartung.rundenziel import lies_ziel
from analyse.erwartung.soll import Soll, Variante


def _blaetter(wert: Any, erwartet: bool) -> Iterator[Any]:
    """In what is `erwartet`, only those that no matcher loosens."""
    if not isinstance(wert, dict | list):
        yield wert
    elif not (erwartet and matcher_in(wert)[0]):
        for teil in wert.values() if isinstance(wert, dict) else wert:
            yield from _blaetter(teil, erwartet)


class Variantenregister:
    """Files each variant under one value that it cannot do without: the rarest so far."""

    def __init__(self, regeln: Regeln, soll: Soll = ()) -> None:
        self._masken, self._ohne_masken = regeln.maskiere, replace(regeln, maskiere=())
        self._varianten: list[Variante] = []
        self._faecher: dict[Hashable, list[int]] = defaultdict(list)
        self.nimm(soll)

    def _merkmale(self, werte: list[Any], erwartet: bool) -> list[Hashable]:
        return [maskiere(blatt, self._masken) for blatt in _blaetter(werte, erwartet)]

    def nimm(self, soll: Soll) -> None:
        for variante, locker in zip(soll, self._ohne_masken.lockere(soll), strict=True):
            merkmale = self._merkmale([[e.name, e.arguments] for e in locker.aufrufe or ()], True)
            fach = min((self._faecher[m] for m in merkmale or [()]), key=len)
            fach.append(len(self._varianten))
            self._varianten.append(variante)

    def kandidaten(self, aufrufe: Iterable[Aufruf]) -> Soll:
        """In their order."""
        merkmale = {(), *self._merkmale([[a.name, a.arguments] for a in aufrufe], False)}
        nummern = (nummer for merkmal in merkmale for nummer in self._faecher.get(merkmal, ()))
        return tuple(self._varianten[nummer] for nummer in sorted(nummern))


@lru_cache(maxsize=16)
def _register(ziel: str, regeln: Regeln) -> Variantenregister:
    return Variantenregister(regeln, lies_ziel(ziel).soll or ())


def engere_wahl(
    aufrufe: Iterable[Aufruf], ziel: str, regeln: Regeln, erfuellt: Callable[[Soll], bool]
) -> Soll:
    """The `soll` of a `ziel`. Of many variants only the candidates, if the calls meet one."""
    if len(soll := lies_ziel(ziel).soll or ()) <= WENIGE:
        return soll
    kandidaten = _register(ziel, regeln).kandidaten(aufrufe)
    return kandidaten if kandidaten and erfuellt(kandidaten) else soll
