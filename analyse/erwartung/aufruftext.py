"""A `soll` as people type it: `get_order(order_id="7")`, wherever a call may stand."""

import re
from collections.abc import Callable
from typing import Any

from analyse.begriffe import Aufruf
from analyse.dialekte.form import NAME, Text
from analyse.dialekte.scanner.python import Pythonleser
from analyse.erwartung.matcher import matcher_in
from analyse.erwartung.soll import BELIEBIG
from analyse.fehler import Sollfehler, Zeilenfehler
from analyse.grenzen import pruefe_tiefe
from analyse.jsonwerte import als_text, ist_gleich
from analyse.protokoll import felder
from analyse.protokoll.aufrufe import Aufruffehler

AUFRUFBEGINN = rf"{NAME}[ \t]*+\("
_TRENNER = r"[ \t\r]*+[,;\n][\s,;]*+"
_BEGINN = re.compile(rf"\s*+(?:\[\s*+)?(?:{NAME}{_TRENNER})*{NAME}\s*+(?:\(|\]?\s*+\Z)")
_KOPF = re.compile(rf"({NAME})[ \t]++\(")
_NUR_NAME = re.compile(rf"{NAME}(?=[ \t\r]*+(?:[,;\n\]]|\Z))")
_WEITERER = re.compile(rf"{_TRENNER}(?={AUFRUFBEGINN}|{_NUR_NAME.pattern})")
_RAT = {
    "unterminated string": "YAML takes a blank and # for a comment, "
    "unless the whole text is in quotes",
    "expected a keyword argument": 'name each argument, as in f(id="7")',
}
_UM_AUFRUFE = ("$eins_von", "$optional", "$menge", "$mindestens")
_AUSLASSUNG = re.compile(r"\s*+(?:\.\.\.|…)\s*+\)")
# Each could mean "no call" as well as "no expectation", and none is taken for a tool's name.
_VERNEINUNG = re.compile(
    r"\s*+(?:(?:no|none|keine?[nr]?)(?:[ _-](?:tool|call|aufruf|werkzeug)\w*+)*"
    r"|null|nil|nan|n/?a|nothing|nichts|nein|false|empty|leer|-++)\s*+",
    re.IGNORECASE,
)


class _Sollleser(Pythonleser):
    """Also takes `f(...)` or a bare name, for any arguments."""

    def aufruf(self) -> Aufruf:
        if kopf := self.passend(_KOPF):
            return Aufruf(kopf[1], self.argumente(kopf[1], ")", self._schluesselwort))
        if name := self.passend(_NUR_NAME):
            _pruefe_verneinung(name[0])
            return Aufruf(name[0], dict(BELIEBIG))
        return super().aufruf()

    def aufrufe(self) -> list[Aufruf]:
        aufrufe = super().aufrufe()
        while trenner := _WEITERER.match(self.inhalt, self.stelle):
            self.stelle = trenner.end()
            aufrufe += super().aufrufe()
        return aufrufe

    def argumente(
        self, name: str, schluss: str, lies_schluessel: Callable[[dict[str, Any]], str]
    ) -> dict[str, Any]:
        if self.passend(_AUSLASSUNG):
            return dict(BELIEBIG)
        return super().argumente(name, schluss, lies_schluessel)


def _ist_aufruftext(wert: Any) -> bool:
    return isinstance(wert, str) and bool(_BEGINN.match(wert) or _VERNEINUNG.fullmatch(wert))


def ende_der_aufrufe(text: str, ab: int) -> int | None:
    """Of the call text that starts there, if any does."""
    leser = _Sollleser(Text(text, None), ab)
    try:
        leser.aufrufe()
    except (Aufruffehler, Zeilenfehler):
        return None
    return leser.stelle


def _pruefe_verneinung(text: str) -> None:
    if _VERNEINUNG.fullmatch(text):
        raise Sollfehler(
            f" is {als_text(text.strip())}; write [] to expect no call, or leave it empty "
            "to expect nothing"
        )


def _aufrufe_in(text: str) -> list[Any]:
    _pruefe_verneinung(text)
    leser = _Sollleser(Text(text, None), 0)
    try:
        aufrufe = leser.aufrufe()
        if text[leser.stelle :].strip(" \t\r\n;,"):
            raise leser.fehler("expected another call, or nothing")
    except Aufruffehler as fehler:
        rest = text[fehler.stelle :].strip()
        stelle = f"at {als_text(rest[:30])}" if rest else "at its end"
        rat = _RAT.get(fehler.grund, rest and 'write text in straight quotes, as in f(id="7")')
        grund = f"{fehler.grund} {stelle}{rat and '; '}{rat}"
        raise Sollfehler(f" is not call text: {grund}") from None
    return [{"name": aufruf.name, "arguments": aufruf.arguments} for aufruf in aufrufe]


def _entfaltet(wert: Any) -> Any:
    """A text of several calls becomes a list, which a list of calls then takes in."""
    if _ist_aufruftext(wert):
        aufrufe = _aufrufe_in(wert)
        return aufrufe[0] if len(aufrufe) == 1 else aufrufe
    art, angabe = matcher_in(wert)
    if art == "$eins_von" and isinstance(angabe, list):
        return {art: list(map(_entfaltet, angabe))}
    if art in _UM_AUFRUFE:
        return {art: _entfaltet(angabe)}
    if not isinstance(wert, list):
        return wert
    # A pair [name, arguments] is one call, and its arguments are data.
    ist_paar = len(wert) == 2 and isinstance(wert[0], str) and "(" not in wert[0]
    if ist_paar and not _ist_aufruftext(wert[1]):
        return wert
    return [
        aufruf
        for teil in wert
        for aufruf in (_aufrufe_in(teil) if _ist_aufruftext(teil) else [_entfaltet(teil)])
    ]


def soll_aus(name: str, wert: Any) -> Any:
    """The field's value as a line stores it: JSON, without any call text."""
    try:
        if wert is False or _ist_aufruftext(wert):
            return _aufrufe_in(wert or "false")
        if isinstance(wert, str) and not (felder.fehlt(wert) or wert.lstrip()[0] in "[{"):
            raise Sollfehler(
                f' must be calls, as in f(id="7"), not {als_text(wert)[:60]}; for an answer in '
                "words write [], and its text as `worte`"
            )
        pruefe_tiefe(wert := felder.struktur(name, wert))
        return _entfaltet(wert)
    except Sollfehler as fehler:
        raise Sollfehler(fehler.rest, name) from None


def _argumenttext(argumente: dict[str, Any]) -> str:
    paare = (f"{name}={als_text(wert)}" for name, wert in argumente.items())
    return "..." if argumente == BELIEBIG else ", ".join(paare)


def zum_lesen(soll: Any) -> str:
    """One expected call as call text, or else as JSON. It is never read back."""
    match soll:
        case {"name": str(name), "arguments": dict(argumente), **rest} if not rest:
            return f"{name}({_argumenttext(argumente)})"
    return als_text(soll)


def als_aufruftext(soll: Any) -> str | None:
    """Only for a plain list of calls that would be read back equal."""
    try:
        text = "; ".join(f"{a['name']}({_argumenttext(a['arguments'])})" for a in soll)
        return text if ist_gleich(_aufrufe_in(text), soll) else None
    except (Zeilenfehler, TypeError, KeyError, AttributeError):
        return None
