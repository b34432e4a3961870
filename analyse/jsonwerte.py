"""Reading, writing and comparing JSON values.

msgspec does the work. The standard library steps in for what Python programs write and msgspec
refuses: NaN and lone surrogates. No other module needs to know that.
"""

import json
import math
import zlib
from collections.abc import Callable
from typing import Any, NoReturn, TypeVar

import msgspec
from msgspec import Raw

from analyse.fehler import Zeilenfehler
from analyse.grenzen import ZU_TIEF

T = TypeVar("T")
Jsontext = str | bytes | Raw
Zerlegt = list[Raw] | dict[str, Raw] | str | int | float | bool | None

_kodiere = msgspec.json.Encoder().encode
_kodiere_sortiert = msgspec.json.Encoder(order="sorted").encode


def _leser(typ: Any, duldsam: Callable[[Any], T]) -> Callable[[Jsontext], T]:
    schnell: Callable[[Jsontext], T] = msgspec.json.Decoder(typ).decode

    def lies(text: Jsontext) -> T:
        try:
            try:
                return schnell(text)
            except ValueError:
                return duldsam(text if isinstance(text, str) else bytes(text))
        except RecursionError:
            raise Zeilenfehler(ZU_TIEF) from None

    return lies


def leser_fuer(typ: type[T]) -> Callable[[Jsontext], T]:
    """For JSON that was written from a value of this type."""
    return _leser(typ, lambda text: msgspec.convert(json.loads(text), typ))


def _zerlege_duldsam(text: str | bytes) -> Any:
    # Given bytes, `json` would guess their encoding.
    if isinstance(wert := json.loads(text if isinstance(text, str) else text.decode()), dict):
        return {name: Raw(json.dumps(teil).encode()) for name, teil in wert.items()}
    return [Raw(json.dumps(teil).encode()) for teil in wert] if isinstance(wert, list) else wert


# The value of a JSON text, as tolerant as Python's own reader. Raises ValueError.
lade: Callable[[Jsontext], Any] = _leser(Any, json.loads)
# The same, but the entries of a list or an object stay undecoded.
zerlege: Callable[[Jsontext], Zerlegt] = _leser(Zerlegt, _zerlege_duldsam)


def _keine_konstante(name: str) -> NoReturn:
    raise ValueError(f"{name} is not JSON")


def _endliche_zahl(text: str) -> float:
    if math.isinf(zahl := float(text)):
        raise ValueError("a number is out of range")
    return zahl


STRIKT = json.JSONDecoder(parse_constant=_keine_konstante, parse_float=_endliche_zahl)
_lade_strikt = _leser(Any, STRIKT.decode)


def lade_strikt(text: str) -> Any:
    """The value of a JSON text that a model wrote. Raises ValueError."""
    try:
        return _lade_strikt(text)
    except Zeilenfehler as fehler:
        raise ValueError(str(fehler)) from None


def ursache(fehler: ValueError) -> str:
    """Why a text is not JSON, without a position."""
    if isinstance(fehler, json.JSONDecodeError):
        meldung = fehler.msg.removesuffix(" starting at").removesuffix(" at")
        return meldung[0].lower() + meldung[1:]
    return str(fehler).partition(":")[0]


def schreibe(wert: object) -> bytes:
    try:
        return _kodiere(wert)
    except UnicodeError:
        return json.dumps(wert, default=_einfacher_wert).encode()


def sauberes_json(wert: object) -> bytes:
    """JSON that any reader takes: NaN becomes null, and a lone surrogate a question mark."""
    try:
        return _kodiere(wert)
    except UnicodeError:
        return _kodiere(lade(als_text(wert).encode(errors="replace")))


def _einfacher_wert(wert: object) -> object:
    if isinstance(wert, Raw):
        return lade(wert)
    if isinstance(wert, msgspec.Struct):
        felder = {n: w for n, w in msgspec.structs.asdict(wert).items() if w is not msgspec.UNSET}
        return list(felder.values()) if wert.__struct_config__.array_like else felder
    raise TypeError(f"{type(wert).__name__} is not a JSON value")


_fuer_menschen = json.JSONEncoder(ensure_ascii=False, default=_einfacher_wert).encode


def als_text(wert: object) -> str:
    """JSON on one line, spaced for people."""
    return _fuer_menschen(wert)


def als_json_wert(wert: object) -> Any:
    """A caller's value as it would come back from a file, NaN included. Raises TypeError."""
    return json.loads(json.dumps(wert, default=msgspec.to_builtins))


def ohne_surrogate(text: str) -> str:
    """The text with lone surrogates spelled out, since UTF-8 cannot hold them."""
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()


def ist_gleich(a: object, b: object) -> bool:
    """Strict JSON equality: 5 equals 5.0, but true is not 1."""
    if a != b:
        return False
    if isinstance(a, dict) and isinstance(b, dict):
        return all(ist_gleich(wert, b[name]) for name, wert in a.items())
    if isinstance(a, list) and isinstance(b, list):
        return all(map(ist_gleich, a, b))
    return isinstance(a, bool) == isinstance(b, bool)


def mit_ganzen_zahlen(wert: Any) -> Any:
    """The value with 5.0 written as 5."""
    if isinstance(wert, dict):
        return {name: mit_ganzen_zahlen(teil) for name, teil in wert.items()}
    if isinstance(wert, list | tuple):
        return [mit_ganzen_zahlen(teil) for teil in wert]
    return int(wert) if isinstance(wert, float) and wert.is_integer() else wert


def normalform(wert: object) -> bytes:
    """Bytes that are equal for equal values, whatever their key order.

    Only a whole number from 1e16 up differs between its two spellings.
    """
    try:
        text = _kodiere_sortiert(wert)
        if b".0" in text:
            return _kodiere_sortiert(mit_ganzen_zahlen(lade(text)))
        return text
    except UnicodeError:
        return json.dumps(mit_ganzen_zahlen(lade(schreibe(wert))), sort_keys=True).encode()


def textsumme(text: str) -> int:
    return zlib.crc32(text.encode(errors="surrogatepass"))


def pruefsumme(wert: object) -> int:
    """Tells whether one case's value changed. Too short to tell all cases apart."""
    return zlib.crc32(normalform(wert))
