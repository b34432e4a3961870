"""A user's regular expressions on a model's or a tool's text, each with a limit on its time."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from analyse.fehler import Eingabefehler
from analyse.jsonwerte import als_text

MAX_REGEX_S = 1
MASKE = "[masked]"
# A brace that counts nothing is text to Python, while `regex` reads {e} as "with any errors".
_KLAMMER = re.compile(r"(\\N\{|\\.)|\{(?!\d*,?\d*\})", re.DOTALL)


def regexfehler(muster: str) -> str | None:
    try:
        re.compile(muster)
    except (re.error, OverflowError, RecursionError) as fehler:
        return str(fehler)
    return None


@lru_cache(maxsize=1024)
def _uebersetze(muster: str) -> Any:
    """Python's engine has no time limit. This one is slow to load, and its cache slow to ask."""
    import regex

    try:
        return regex.compile(_KLAMMER.sub(lambda fund: fund[1] or r"\{", muster))
    except regex.error as fehler:
        raise Eingabefehler(f"the regex {als_text(muster)[:60]} cannot be used: {fehler}") from None


def _wende_an(wofuer: str, methode: str, muster: str, *argumente: Any) -> Any:
    try:
        return getattr(_uebersetze(muster), methode)(*argumente, timeout=MAX_REGEX_S)
    except TimeoutError:
        # Fatal: any verdict would be a guess, and skipping the line would raise the rate.
        raise Eingabefehler(
            f"{wofuer} {als_text(muster)[:60]} found no answer within the limit of "
            f"{MAX_REGEX_S} s; simplify it, above all repetitions of repetitions"
        ) from None


def trifft_ganz(muster: str, text: str) -> bool:
    return bool(_wende_an("`soll`: $regex", "fullmatch", muster, text))


def zeigt_fehlschlag(muster: str, ergebnis: str) -> bool:
    return bool(_wende_an("--fehlschlag", "search", muster, ergebnis))


def alle_treffer(wofuer: str, muster: str, text: str) -> list[Any]:
    """For the pattern of another program, in which a dot matches a line break too."""
    treffer: list[Any] = []
    _wende_an(wofuer, "sub", f"(?s){muster}", lambda fund: treffer.append(fund), text)
    return treffer


def maskiere(wert: Any, muster: Sequence[str], treffer: list[str] | None = None) -> Any:
    """The value with every match in its texts masked. `treffer` gains the pattern of each."""
    if not muster:
        return wert
    if isinstance(wert, dict):
        return {name: maskiere(teil, muster, treffer) for name, teil in wert.items()}
    if isinstance(wert, list):
        return [maskiere(teil, muster, treffer) for teil in wert]
    if not isinstance(wert, str):
        return wert
    # Between the masks so far, so that no pattern matches in another's mask.
    stuecke = [wert]
    for eines in muster:
        stuecke = [teil for stueck in stuecke for teil in _zerteile(eines, stueck, treffer)]
    return MASKE.join(stuecke)


def _zerteile(muster: str, text: str, treffer: list[str] | None) -> list[str]:
    stuecke, ab = [], 0

    def merke(fund: Any) -> str:
        nonlocal ab
        if fund[0]:
            stuecke.append(text[ab : fund.start()])
            ab = fund.end()
        return ""

    _wende_an("--maskiere", "sub", muster, merke, text)
    if treffer is not None:
        treffer += [muster] * len(stuecke)
    return [*stuecke, text[ab:]]
