"""How a conversation ended by its log's account, and which of the log's fields says so."""

import operator
import re
from functools import lru_cache
from typing import Any

from msgspec import Struct

from analyse.fehler import Eingabefehler
from analyse.protokoll.format import objekt_in

SOLL = "soll"  # as `--erfolg`, it sets outcomes aside
GELUNGEN = "gelungen"  # the field for a format's own verdict
MASSGEBLICH = "massgeblich"  # names the field that decides, where a format has no usual one
UEBLICHE = ("reward", GELUNGEN, "success", "passed", "resolved")

_WORTE = {
    **dict.fromkeys(("true", "yes", "pass", "passed", "success", "correct", "resolved"), True),
    **dict.fromkeys(("false", "no", "fail", "failed", "failure", "incorrect", "unresolved"), False),
}
_ZAHL = r"[+-]?(?:\d{1,9}(?:\.\d*)?|\.\d+)(?:e[+-]?\d\d?)?"
_ANGABE = re.compile(r"([^<>=!]+?)\s*(?:(>=|<=|==?|>|<)\s*(\S+))?")
_VERGLEICHE = {
    ">=": operator.ge,
    "<=": operator.le,
    ">": operator.gt,
    "<": operator.lt,
    "=": operator.eq,
    "==": operator.eq,
}
# As tau-bench tells a success.
_TOLERANZ = 1e-6


class Rundenausgang(Struct, frozen=True, omit_defaults=True):
    """`erfolg` is its field, with any threshold. Without a `wert`, the log owes it."""

    erfolg: str
    wert: bool | float | None = None
    gelungen: bool | None = None
    ohne_schwelle: bool = False  # it is not 1, 0 or -1, and nobody has said what is enough


def als_wert(wert: Any) -> bool | float | None:
    """A truth value or a number, also in words."""
    if isinstance(wert, bool):
        return wert
    text = str(wert).strip().lower() if isinstance(wert, str | int | float) else ""
    return float(text) if re.fullmatch(_ZAHL, text) else _WORTE.get(text)


class Erfolg(Struct, frozen=True):
    """What `--erfolg` asks of a field. Without a comparison, that is true or 1."""

    feld: str
    vergleich: str = ""
    schwelle: float = 1

    def __str__(self) -> str:
        return f"{self.feld}{self.vergleich}{self.schwelle:.12g}" if self.vergleich else self.feld

    def ausgang(self, felder: dict[str, Any]) -> Rundenausgang:
        if (wert := als_wert(felder.get(self.feld))) is None:
            return Rundenausgang(str(self))
        if self.vergleich:
            return Rundenausgang(str(self), wert, _VERGLEICHE[self.vergleich](wert, self.schwelle))
        gelungen = abs(wert - 1) <= _TOLERANZ
        return Rundenausgang(self.feld, wert, gelungen, not gelungen and wert not in (0, -1))


def lies_erfolg(angabe: object) -> Erfolg:
    teile = _ANGABE.fullmatch(angabe.strip().lower()) if isinstance(angabe, str) else None
    if not teile or (schwelle := als_wert(teile[3] or 1)) is None:
        raise Eingabefehler(
            f"--erfolg takes {SOLL}, a field's name, or a name with a threshold as in "
            f"'score>=0.8', not {angabe}"
        )
    return Erfolg(teile[1], teile[2] or "", float(schwelle))


def felder_in(veroeffentlicht: bytes) -> dict[str, Any]:
    return {name.lower(): wert for name, wert in objekt_in(veroeffentlicht).items()}


def massgebliche(felder: dict[str, Any]) -> list[str]:
    """Those that decide unless `--erfolg` names one."""
    if eigenes := felder.get(MASSGEBLICH):
        return [str(eigenes).lower()]
    return [name for name in UEBLICHE if name in felder]


@lru_cache(maxsize=256)
def ausgang_in(veroeffentlicht: bytes, erfolg: str | None) -> Rundenausgang | None:
    """Remembered, since every line of a round has the same."""
    felder = felder_in(veroeffentlicht)
    if erfolg:
        return lies_erfolg(erfolg).ausgang(felder)
    alle = [Erfolg(name).ausgang(felder) for name in massgebliche(felder)]
    # A clear word comes before a score. Then a failure: `success` may only say that nothing raised.
    return min(alle, key=lambda a: (a.wert is None, a.ohne_schwelle, a.gelungen), default=None)
