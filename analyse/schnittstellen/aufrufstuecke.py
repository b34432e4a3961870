"""Calls in the form of Chat Completions, whole or as a stream's deltas.

How a server numbers, labels and repeats the pieces is its framing. What they say is the model's.
"""

from functools import cached_property
from typing import Any

import msgspec
from msgspec import Struct

from analyse.begriffe import Rohaufruf
from analyse.jsonwerte import ist_gleich, lade_strikt
from analyse.schnittstellen.schnittstelle import verbinde


class Funktion(Struct, gc=False):
    name: str | None = None
    arguments: Any = None
    input: str | None = None

    def __bool__(self) -> bool:
        """Some servers fill the fields that they do not use with empty values."""
        return bool(self.name or self.input) or self.arguments not in (None, "")


class Aufrufstueck(Struct, gc=False):
    index: int | None = None
    id: str | int | None = None
    function: Funktion | None = None
    custom: Funktion | None = None


_NICHTS = Funktion()


def _objekt_in(text: str) -> Any:
    try:
        return lade_strikt(text) if text.rstrip().endswith("}") else None
    except ValueError:
        return None


def _bricht_nur_ab(text: str) -> bool:
    try:
        msgspec.json.decode(text)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as fehler:
        return "truncated" in str(fehler)
    return False


def argumenttext(stuecke: list[str], am_limit: bool = False) -> str:
    """The pieces joined, or the last one where it resends all before it.

    A nested object may begin like the whole, so what makes sense when joined is never a resending.
    """
    ganz = verbinde(stuecke := list(filter(None, stuecke)))
    if len(stuecke) < 2 or not (letztes := stuecke[-1]).lstrip().startswith("{"):
        return ganz
    if _objekt_in(ganz) is not None or (am_limit and _bricht_nur_ab(ganz)):
        return ganz
    davor = verbinde(stuecke[:-1])
    if letztes.startswith(davor) or all(map(str.startswith, stuecke[1:], stuecke)):
        return letztes
    objekt = _objekt_in(davor)
    return letztes if objekt is not None and ist_gleich(objekt, _objekt_in(letztes)) else ganz


class Entwurf:
    """A call that may still be arriving. `herkunft` has the numbers of its pieces."""

    def __init__(self, kennung: str | None = None) -> None:
        self.id = self.letzte_id = kennung
        self.name = ""
        self.stuecke: list[str] = []
        self.objekt: Any = None
        self.freitext = False
        self.herkunft: list[int] = []

    def ergaenze(self, nummer: int, teil: Aufrufstueck, funktion: Funktion) -> None:
        self.herkunft.append(nummer)
        if teil.id:
            self.letzte_id = str(teil.id)
            self.id = self.id or self.letzte_id
        if funktion is teil.custom:
            self.freitext = True
        if funktion.name and funktion.name != self.name:
            self.name += funktion.name
        argumente = funktion.input if self.freitext else funktion.arguments
        if not isinstance(argumente, str):
            self.objekt = self.objekt if argumente is None else argumente
        elif argumente:
            self.stuecke.append(argumente)

    @property
    def fertig(self) -> bool:
        if not self.stuecke:
            return self.objekt is not None
        geschlossen = self.stuecke[-1].rstrip().endswith("}")
        return geschlossen and _objekt_in(argumenttext(self.stuecke)) is not None

    def wiederholt_sich_in(self, funktion: Funktion) -> bool:
        neu = funktion.arguments
        return isinstance(neu, str) and argumenttext([*self.stuecke, neu]) == neu

    def als_rohaufruf(self, am_limit: bool) -> Rohaufruf:
        if self.freitext:
            return Rohaufruf(self.name, {"input": verbinde(self.stuecke)}, self.id)
        text = argumenttext(self.stuecke, am_limit)
        return Rohaufruf(self.name, text if text or self.objekt is None else self.objekt, self.id)


def _beginnt_neu(teil: Aufrufstueck, funktion: Funktion, bisher: Entwurf) -> bool:
    """For a piece with a name, in the place of an earlier call."""
    if not bisher.name:
        return False
    if teil.id and bisher.id:
        return str(teil.id) != bisher.id
    if not (bisher.stuecke and bisher.stuecke[-1].rstrip().endswith("}")):
        return False
    if funktion.name != bisher.name or bisher.letzte_id != bisher.id:
        return True
    if not str(funktion.arguments).startswith("{"):
        return False
    # The same call twice comes the same way twice: each whole, and each with an id or neither.
    anders = bisher.id or len(bisher.stuecke) > 1 or not bisher.fertig
    return not (anders and bisher.wiederholt_sich_in(funktion))


class _Sortierung:
    """Finds each delta its call."""

    def __init__(self, teile: list[Aufrufstueck]) -> None:
        self._teile = teile
        self.entwuerfe: list[Entwurf] = []
        self._nach_index: dict[int | None, Entwurf] = {}
        self._nach_id: dict[str | int | None, Entwurf] = {}

    def _beginne(self, teil: Aufrufstueck, kennung: str | None = None) -> Entwurf:
        self.entwuerfe.append(entwurf := Entwurf(kennung))
        self._nach_index[teil.index] = entwurf
        return entwurf

    def _mit_namen(self, teil: Aufrufstueck, funktion: Funktion) -> Entwurf:
        bisher = self._nach_index.get(teil.index)
        if teil.index is None and teil.id:
            bisher = self._nach_id.get(teil.id)
        if bisher is None:
            return self._beginne(teil)
        if not _beginnt_neu(teil, funktion, bisher):
            return bisher
        # Its id may have come ahead of its name.
        voraus = not teil.id and bisher.letzte_id != bisher.id
        return self._beginne(teil, bisher.letzte_id if voraus else None)

    def _ohne_namen(self, teil: Aufrufstueck, funktion: Funktion) -> Entwurf:
        bisher, letzter = self._nach_index.get(teil.index), self._nach_index.get(None)
        if teil.id and (teil.index is None or bisher is None):
            return self._nach_id.get(teil.id) or bisher or self._beginne(teil)
        if letzter is None:
            return self._beginne(teil)
        if bisher is None:
            # Arguments may come ahead of their name, but only when the call before is done.
            voraus = funktion and letzter.fertig and teil.index in self._benannte
            return self._beginne(teil) if voraus else letzter
        if bisher is letzter or teil.id or not str(funktion.arguments or "").strip():
            return bisher
        verirrt = bisher.fertig and not (letzter.fertig or bisher.wiederholt_sich_in(funktion))
        return letzter if verirrt else bisher

    @cached_property
    def _benannte(self) -> set[int | None]:
        return {teil.index for teil in self._teile if teil.function and teil.function.name}

    def sortiere(self) -> list[Entwurf]:
        entwurf = None
        for nummer, teil in enumerate(self._teile):
            funktion = teil.function
            # Nearly every piece only goes on with the arguments.
            stueck = None if funktion is None or funktion.name or teil.id else funktion.arguments
            am_platz = entwurf is self._nach_index.get(teil.index)
            if entwurf and am_platz and stueck and type(stueck) is str:
                entwurf.stuecke.append(stueck)
                entwurf.herkunft.append(nummer)
            elif _ist_aufruf(teil):
                funktion = funktion or teil.custom or _NICHTS
                entwurf = (self._mit_namen if funktion.name else self._ohne_namen)(teil, funktion)
                entwurf.ergaenze(nummer, teil, funktion)
                self._nach_index[None] = self._nach_id[teil.id] = entwurf
        return self.entwuerfe


def _ist_aufruf(teil: Aufrufstueck) -> bool:
    return bool(teil.id or teil.function or teil.custom)


def _ganzer_aufruf(teil: Aufrufstueck) -> Rohaufruf:
    kennung = str(teil.id) if teil.id else None
    if teil.custom and not teil.function:
        return Rohaufruf(teil.custom.name, {"input": teil.custom.input or ""}, kennung)
    funktion = _NICHTS if teil.function is None else teil.function
    return Rohaufruf(funktion.name, funktion.arguments, kennung)


def aufrufe_aus(teile: list[Aufrufstueck], strom: bool, am_limit: bool) -> tuple[Rohaufruf, ...]:
    if strom:
        return tuple(entwurf.als_rohaufruf(am_limit) for entwurf in _Sortierung(teile).sortiere())
    return tuple(map(_ganzer_aufruf, filter(_ist_aufruf, teile)))


def stuecke_je_aufruf(stuecke: list[dict[str, Any]], strom: bool) -> list[list[dict[str, Any]]]:
    """The pieces as they came, grouped as `aufrufe_aus` groups them."""
    teile = msgspec.convert(stuecke, list[Aufrufstueck], strict=False)
    if not strom:
        return [[stueck] for stueck, teil in zip(stuecke, teile, strict=True) if _ist_aufruf(teil)]
    return [[stuecke[n] for n in entwurf.herkunft] for entwurf in _Sortierung(teile).sortiere()]
