"""The few places of a long text at which a credential could stand, so that the rules read no more.

It takes plain text and JSON at any depth of escaping, and has to pass all that any rule finds.
"""

import re
import sys
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import accumulate, product, repeat
from typing import Any

from msgspec import Struct

from analyse.geheimnisse.formen import FORMANFAENGE, PRAEFIXE
from analyse.geheimnisse.namen import SCHLUESSELARTEN
from analyse.jsonwerte import schreibe

_UMBRUCH = r"\\++[nrt]"
_LEER = rf"(?:\s|{_UMBRUCH})*+"
_LUECKE = r"(?:[ \t]|\\++t)"
_ZUSATZ = r"(?:[-_ .:/]{,3}(?:s|\d++|confirm\w{,5}|prod\w{,6}|staging|dev|test|base)){,2}"
# Most of what source code assigns.
_SCHLICHT = (
    r"(?-i:(?!Bearer|Basic)[A-Z]?(?:[a-z]{,29}+[_.()\[\]:]){,20}+[a-z]{,29}+|''|==?)"
    rf"""(?:[\s,;](?!=\s*+\\*+["'])|{_UMBRUCH}|(?<=[a-z][(\[])\\*+["'][a-z_]++\\*+["'][\])]|\Z)"""
)
# `": X`, `= X` and `>X`. A match has to reach into the last line that a rule may need.
_ZUGEWIESEN = (
    rf"""(?:[ :]*+\\*+["'])?\]?(?:,?{_LEER}[\\"']*+value[\\"']*+)?{_LEER}"""
    rf"(?::=|[:=](?:{_LEER}[\[{{].*|{_LUECKE}*+(?!{_SCHLICHT}))"
    r"|(?:[\w:.-]{1,64}+=[^<>]{,500}+)?[<>][^<>]*+)"
)
# In a sentence, and after an option.
_GENANNT = (
    rf"""(?:(?: (?:is|to|ist|lautet))?[*:]*+{_LUECKE}++|\\*+",{_LEER}\\*+")"""
    r"""(?:\\*+["'`?\x80-\xff]|[\w-]{20}|\S{,200}?(?-i:\d|[a-z][A-Z]))"""
)
# Under a name in capitals, any word counts.
_WERT = rf"(?:{_ZUSATZ}(?:{_ZUGEWIESEN}|{_GENANNT})|(?-i:(?<=[A-Z])){_ZUSATZ}[:=])"
_PASSWORT = rf"(?:{_WERT}|{_ZUSATZ}[:=]\w)"
_ARTEN = "|".join(art[-3:] for art in SCHLUESSELARTEN.split("|"))
_MIT_ART = "|".join(f"(?<=(?:{_ARTEN}).{{{abstand}}}key)" for abstand in range(3))
# The last word of a line, as in .netrc and .pypirc.
_IN_DATEI = (
    rf"""(?P<datei>word(?:{_LUECKE}++[^\s\\"<>]{{1,200}}+(?<!=)| *+= *+[^\s\\"(\[{{]{{1,200}}+)"""
    r"""[ \t]*+(?:[\r\n"\\]|\Z))"""
)
# A column's name, with the start of the next row.
_TRENNER = r"(?:[,;|\t]|\\++t)"
_SPALTE = (
    rf"(?i:(?:pass(?:wor[dt]|wd|phrase)|pwd|kennwort|key(?:{_MIT_ART})|token|secret){_ZUSATZ})"
    r'(?:\\*+")? *+'
    rf"""(?:{_TRENNER}(?:[\w "-]|{_TRENNER}|\\++"){{,400}}+)?"""
    rf"(?:\r?\n|(?:\\++r)?\\++n)[^\n]{{,400}}?(?:{_TRENNER}|-\+-)"
)
# By stems in any case, what has to follow them.
_NAMEN = {
    "pass pwd kennw": rf"{_IN_DATEI}|(?:w?or[dt]|wd|phrase)?{_PASSWORT}|[\\\s\",]++-p"
    rf"|(?:w?or[dt]|wd|phrase)\**:\**{_LUECKE}++\S{{8}}"
    r"|(?<=--pass)word[\\\s\",]++\w",
    "key": rf"(?:{_MIT_ART}){_PASSWORT}|(?-i:(?<=_KEY)|(?<=AccountKey)){_ZUSATZ}=",
    "token secret cookie credential auth": f"(?:orization)?{_WERT}",
    "_pat=": "",
    "curl": r"\b.{,1200}?-[a-z]{,4}u",
    "mysql": r"[^\n]{,400}?-p",
    "docker": r"\W{1,30}login\b",
    "://": r"[^\s/@]*+@",
    "\\/\\": r"\\*+/[^\s/@]*+@",
    "u00": "[2-7]",  # an escape may hide any of these
}
# These belong to a value's shape.
_RAHMEN = {
    "bearer": " ",
    "orization": r"\W.{,60}?(?:Bearer|Basic|token) .",
    "private": " KEY(?: BLOCK)?-----.*",
}
_STAEMME = " ".join(_NAMEN | _RAHMEN).encode().split()
# Characters before such a place, which tell what kind of file it is, or that a table begins.
_VORLAUF: dict[str | None, int] = {"datei": 300, "tabelle": 300}
_BLOCK = 16_000  # pairs of bytes whose arrays fit the cache
# Importing numpy takes as long as searching megabytes without it.
_LANG, _LANG_OHNE_NUMPY = 2_000, 32_000


class Auswahl(Struct, frozen=True):
    """The values in which the rules may find a credential."""

    nach_namen: list[Any]
    nach_form: list[Any]


def _eines_von(tabelle: dict[str, str]) -> str:
    # A first letter that is spelled out lets `re` pass over an alternative at once.
    def stamm(wort: str) -> str:
        return f"[{re.escape(wort[0] + wort[0].upper())}](?i:{re.escape(wort[1:])})"

    teile = ((map(stamm, staemme.split()), rest) for staemme, rest in tabelle.items())
    return "|".join(f"(?:{'|'.join(staemme)})(?is:{rest})" for staemme, rest in teile)


@cache
def _muster() -> re.Pattern[bytes]:
    formen = f"(?P<form>{_eines_von(_RAHMEN)}|{FORMANFAENGE})"
    return re.compile(f"(?s:.??)(?:(?P<tabelle>{_SPALTE})|{_eines_von(_NAMEN)}|{formen})".encode())


@cache
def _tafeln() -> Any:
    """For three pairs of bytes in a row: by a pair's value, the bits of the stems that it fits."""
    import numpy as np

    tafeln, jedes = np.zeros((3, 256, 256), np.uint64), list(range(256))
    staemme = [[*map(list, zip(stamm, stamm.upper(), strict=True))] for stamm in _STAEMME]
    staemme += [[[ord(z)] for z in praefix] for praefix in PRAEFIXE]
    eigene = 2 * len(_STAEMME)
    for nummer, (stamm, versatz) in enumerate(product(staemme, (0, 1))):
        zeichen = [jedes] * versatz + stamm + [jedes] * 3
        # Prefixes are rare, so they can share theirs.
        bit = nummer if nummer < eigene else 63 - nummer % (64 - eigene)
        for paar, tafel in enumerate(tafeln):
            tafel[np.ix_(zeichen[2 * paar + 1], zeichen[2 * paar])] |= 1 << bit
    return tafeln.reshape(3, -1)


def _ist_lang(laenge: int) -> bool:
    return laenge >= (_LANG if "numpy" in sys.modules else _LANG_OHNE_NUMPY)


def _staemme_in(text: bytes) -> list[int]:
    """Where one may begin, or one byte before. Only a long text is searched for prefixes too."""
    orte: list[int] = []
    if not _ist_lang(len(text)):
        klein = text.lower()
        for stamm in _STAEMME:
            ort = klein.find(stamm)
            while ort >= 0:
                orte.append(ort)
                ort = klein.find(stamm, ort + 1)
        return sorted(orte)
    import numpy as np

    alle = np.frombuffer(text + bytes(6), "<u2", len(text) // 2 + 3)
    erste, zweite, dritte = _tafeln()
    for ab in range(0, len(alle) - 2, _BLOCK):
        paare = alle[ab : ab + _BLOCK + 2].astype(np.intp)
        passt = erste.take(paare[:-2]) & zweite.take(paare[1:-1])
        nummern = (passt != 0).nonzero()[0]
        nummern = nummern[passt[nummern] & dritte[paare[nummern + 2]] != 0]
        orte += (2 * (ab + nummern)).tolist()
    return orte


def _stellen(text: bytes) -> Iterator[re.Match[bytes]]:
    return filter(None, map(_muster().match, repeat(text), _staemme_in(text)))


def nennt_geheimes(wert: object) -> bool:
    return any(_stellen(schreibe(wert)))


def kann_form_haben(text: bytes) -> bool:
    return not _ist_lang(len(text)) or any(s.lastgroup == "form" for s in _stellen(text))


# Several kinds of rules ask for the same text.
@lru_cache(maxsize=16)
def auszuege(text: str) -> list[str]:
    """Whole lines around each place, and a table up to the next empty line."""
    strecken: list[list[int]] = []
    for stelle in _stellen(text.encode("ascii", "replace")):
        vorn = max(stelle.start() + 1 - _VORLAUF.get(stelle.lastgroup, 0), 0)
        if strecken and strecken[-1][0] <= vorn and stelle.end() < strecken[-1][1]:
            continue
        ende = "\n\n" if stelle.lastgroup == "tabelle" else "\n"
        von, bis = text.rfind("\n", 0, vorn) + 1, text.find(ende, stelle.end()) + 1 or sys.maxsize
        while strecken and von <= strecken[-1][1]:
            von, bis = min(von, strecken[-1][0]), max(bis, strecken.pop()[1])
        strecken.append([von, bis])
    return [text[von:bis] for von, bis in strecken]


def siebe(werte: list[Any]) -> Auswahl:
    rohe = list(map(schreibe, werte))
    text, enden = b"".join(rohe), list(accumulate(map(len, rohe)))
    nach_namen: dict[int, Any] = {}
    nach_form = {} if _ist_lang(len(text)) else dict(enumerate(werte))
    for stelle in _stellen(text):
        nummer = bisect_right(enden, stelle.start() + 1)
        (nach_form if stelle.lastgroup == "form" else nach_namen)[nummer] = werte[nummer]
    return Auswahl(list(nach_namen.values()), list(nach_form.values()))
