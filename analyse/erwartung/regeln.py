"""The four rules: what does not count.

`frei` and `fehlschlag` set aside calls of a round. `ignoriere` and `maskiere` loosen how arguments
compare, on both sides, in a round and in a single answer. No rule changes anything that is stored.
"""

import re
import shlex
from collections.abc import Collection, Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict, replace

from analyse.begriffe import Aufruf
from analyse.erwartung.matcher import MASKIERT, matcher_in
from analyse.erwartung.muster import maskiere, regexfehler, zeigt_fehlschlag
from analyse.erwartung.soll import Erwartet, Soll
from analyse.fehler import Eingabefehler
from analyse.jsonwerte import normalform

Angabe = str | Iterable[str] | None
# Patterns for the keys or indices that lead to a value.
_Weg = tuple[str, ...]
_INDEX = re.compile(r"\[(\d+|\*)\]")
_TEXTMATCHER = ("$text", "$bfcl_text", "$enthaelt")


class Regel(Struct, frozen=True, array_like=True):
    option: str
    muster: str

    def __str__(self) -> str:
        return f"--{self.option} {shlex.quote(self.muster)}"


def musterfehler(muster: object) -> str | None:
    """Why this is no shell pattern for a name. One that can never match would pass in silence."""
    if not isinstance(muster, str) or not muster.strip():
        return "it must be a name or a shell pattern such as get_*"
    if muster.count("[") > muster.count("]"):
        return "its [ is never closed"
    if re.search(r"[|,^$\\(]|^\s|\s$", re.sub(r"\[.*?\]", "", muster)):
        return "it must be one shell pattern such as get_*, not a list or a regular expression"
    return None


def passt_auf(name: str, muster: Iterable[str]) -> list[str]:
    return [eines for eines in muster if fnmatchcase(name, eines)]


def ohne_treffer(muster: Iterable[str], namen: Collection[str]) -> list[str]:
    return [eines for eines in muster if not any(fnmatchcase(name, eines) for name in namen)]


@lru_cache(maxsize=1024)
def _wege(muster: str, werkzeug: str | None) -> list[_Weg]:
    """A tool's name may hold dots itself, so every split is tried. None is any tool."""
    teile = _INDEX.sub(r".\1", muster).split(".")
    return [
        tuple(teile[n:])
        for n in range(1, len(teile))
        if werkzeug is None or fnmatchcase(werkzeug, ".".join(teile[:n]))
    ]


def _ohne(wert: Any, weg: _Weg, entfernte: list[Any], erwartet: bool = False) -> Any:
    """The value without what the way leads to. In what is `erwartet`, it leads through matchers."""
    art, angabe = matcher_in(wert if erwartet else None)
    if art == "$eins_von":
        return {art: [_ohne(teil, weg, entfernte, True) for teil in angabe]}
    if art in ("$optional", "$menge", "$mindestens", "$woertlich"):
        return {art: _ohne(angabe, weg, entfernte, art != "$woertlich")}
    if art or not isinstance(wert, dict | list):
        return wert
    teile = dict(wert) if isinstance(wert, dict) else dict(enumerate(wert))
    for name in [name for name in teile if fnmatchcase(str(name), weg[0])]:
        if weg[1:]:
            teile[name] = _ohne(teile[name], weg[1:], entfernte, erwartet)
        else:
            entfernte.append(teile.pop(name))
    return teile if isinstance(wert, dict) else list(teile.values())


def _mit_masken(soll: Any, muster: Sequence[str]) -> Any:
    """Only expected texts that hold a match are loosened, so `$regex` still sees what was said."""
    art, angabe = matcher_in(soll)
    if art == "$woertlich" and isinstance(angabe, dict) and not matcher_in(angabe)[0]:
        return {name: _mit_masken({art: teil}, muster) for name, teil in angabe.items()}
    if isinstance(soll, str) or art in (*_TEXTMATCHER, "$woertlich"):
        maskiert = maskiere(soll, muster)
        angabe = {"soll": maskiert, "muster": list(muster), "genau": soll}
        return soll if maskiert == soll else {MASKIERT: angabe}
    if art == "$regex":
        return soll
    if isinstance(soll, dict):
        return {name: _mit_masken(teil, muster) for name, teil in soll.items()}
    return [_mit_masken(teil, muster) for teil in soll] if isinstance(soll, list) else soll


def _namen(erwartet: Erwartet) -> list[str] | None:
    """The tools that an expected call can name, where they can be listed."""
    art, angabe = matcher_in(erwartet.name)
    namen = angabe if art == "$eins_von" else [erwartet.name]
    return namen if namen and all(isinstance(name, str) for name in namen) else None


class Regeln(Struct, frozen=True, omit_defaults=True):
    frei: tuple[str, ...] = ()
    fehlschlag: tuple[str, ...] = ()
    ignoriere: tuple[str, ...] = ()
    maskiere: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.frei or self.fehlschlag or self.ignoriere or self.maskiere)

    def alle(self) -> list[Regel]:
        return [Regel(option, m) for option, muster in asdict(self).items() for m in muster]

    def gespeichert(self) -> dict[str, list[str]]:
        return {option: sorted(muster) for option, muster in asdict(self).items() if muster}

    def ist_frei(self, werkzeug: str) -> bool:
        return bool(passt_auf(werkzeug, self.frei))

    def ohne_freie(self, soll: Soll) -> Soll:
        def zaehlt(erwartet: Erwartet) -> bool:
            return not ((namen := _namen(erwartet)) and all(map(self.ist_frei, namen)))

        return tuple(
            replace(v, aufrufe=v.aufrufe and tuple(filter(zaehlt, v.aufrufe))) for v in soll
        )

    def fehlschlaege(self, ergebnis: str) -> list[str]:
        return [muster for muster in self.fehlschlag if zeigt_fehlschlag(muster, ergebnis)]

    def _gekuerzt(self, name: str | None, argumente: Any, erwartet: bool) -> Any:
        for weg in (weg for muster in self.ignoriere for weg in _wege(muster, name)):
            argumente = _ohne(argumente, weg, [], erwartet)
        return argumente

    def ohne_ignorierte(self, aufruf: Aufruf) -> Aufruf:
        """As it is held against a loosened expectation."""
        if not self.ignoriere:
            return aufruf
        return Aufruf(aufruf.name, self._gekuerzt(aufruf.name, aufruf.arguments, False))

    def vergleichsform(self, aufruf: Aufruf) -> Aufruf:
        """As it is held against another run's call."""
        return Aufruf(aufruf.name, maskiere(self.ohne_ignorierte(aufruf).arguments, self.maskiere))

    def vergleichsschluessel(self, aufruf: Aufruf) -> bytes:
        """Equal for calls that count as the same."""
        return normalform(self.vergleichsform(aufruf))

    def _lockere_aufruf(self, erwartet: Erwartet) -> Erwartet:
        argumente = erwartet.arguments
        if self.ignoriere:
            namen: Sequence[str | None] = _namen(erwartet) or ["", None]
            formen = [self._gekuerzt(name, argumente, True) for name in namen]
            argumente = {"$eins_von": formen} if formen[1:] else formen[0]
        if self.maskiere:
            argumente = _mit_masken(argumente, self.maskiere)
        return Erwartet(erwartet.name, argumente)

    def lockere(self, soll: Soll) -> Soll:
        return tuple(
            replace(v, aufrufe=v.aufrufe and tuple(map(self._lockere_aufruf, v.aufrufe)))
            for v in soll
        )

    def treffer_in(self, name: str, argumente: Any, erwartet: bool) -> Iterator[Regel]:
        """A rule for each argument that it leaves out of this call, or each text that it masks."""
        for muster in self.ignoriere:
            entfernte: list[Any] = []
            for weg in _wege(muster, name):
                _ohne(argumente, weg, entfernte, erwartet)
            yield from [Regel("ignoriere", muster)] * len(entfernte)
        yield from self.masken_in(argumente)

    def masken_in(self, wert: Any) -> list[Regel]:
        maskiere(wert, self.maskiere, treffer := list[str]())
        return [Regel("maskiere", muster) for muster in treffer]


KEINE_REGELN = Regeln()


def _fehler_in(regel: Regel) -> str | None:
    if not isinstance(regel.muster, str) or not regel.muster:
        return "it must be text that is not empty"
    if regel.option in ("fehlschlag", "maskiere"):
        fehler = regexfehler(regel.muster)
        return fehler and f"it is no valid regular expression ({fehler})"
    if regel.option == "ignoriere" and not re.fullmatch(r"[^.]+(\.[^.]+)+", regel.muster):
        return "it must be WERKZEUG.ARGUMENT, such as book.note or *.request_id"
    # Keys such as $ref are arguments too.
    return musterfehler(
        regel.muster.replace(".$", ".") if regel.option == "ignoriere" else regel.muster
    )


def lies_regeln(
    frei: Angabe = None,
    fehlschlag: Angabe = None,
    ignoriere: Angabe = None,
    maskiere: Angabe = None,
) -> Regeln:
    angaben = (
        [a] if a is not None and (isinstance(a, str) or not isinstance(a, Iterable)) else a or ()
        for a in (frei, fehlschlag, ignoriere, maskiere)
    )
    regeln = Regeln(*(tuple(dict.fromkeys(angabe)) for angabe in angaben))
    for regel in regeln.alle():
        if fehler := _fehler_in(regel):
            raise Eingabefehler(f"--{regel.option} {shlex.quote(str(regel.muster))}: {fehler}")
    return regeln
