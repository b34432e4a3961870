"""Credentials within a conversation: in what was said, called and returned, and in errors."""

import re
from collections.abc import Iterator
from itertools import filterfalse

from analyse.geheimnisse.formen import MIT_PRAEFIX, PEM, schluessel_in
from analyse.geheimnisse.namen import (
    PASSWORTVARIABLE,
    ist_fuellwert,
    ist_passwort,
    ist_verweis,
    klingt_geheim,
    mischt_zeichen,
    passt_zum_namen,
    ueberzeugt,
    wirkt_erzeugt,
)
from analyse.geheimnisse.paare import (
    eingepackte,
    paare_in,
    passwoerter_in_urls,
    teile_von,
    zuweisungen,
)
from analyse.geheimnisse.zugang import in_paaren
from analyse.jsonwerte import lade, schreibe

_ANMELDUNG = re.compile(
    r"(?:(Authorization\W{1,12})(?:Bearer|Basic)|Bearer) ([\w.~+/|:%-]{7,}[\w-]=*)", re.I
)
_GENANNTER_SCHLUESSEL = re.compile(
    r"(?:Bearer|key|token)\b[a-z ]{,16}\W{1,4}([\w~+/=-]{12,}(?:\.[\w-]{8,})*)", re.IGNORECASE
)
_VARIABLE = re.compile(
    r"""(?<![\w-])([A-Z][A-Z0-9_]{,63}+)=["']?(?![%{<\[(/]|\$(?:[{(]|\w++(?![^\s"'/;])))"""
    r"""([^\s"'(\[]{1,4096}+)(?![(\[])"""
)
_VARIABLE_MIT_ZITAT = re.compile(r"""(?<![\w-])([A-Z][A-Z0-9_]{,63}+)=(["'])([^\n$]{1,200}?)\2""")
# As in YAML. More words on the line make it a message, as after `INVALID_PASSWORD:`.
_VARIABLE_ALS_ZEILE = re.compile(
    r"""(?<![\w-])([A-Z][A-Z0-9_]{,63}+):[ \t]++(["']?)(\w[^\s"'(\[]{,200}+)\2[ \t]*+(?:#|\r?$)""",
    re.MULTILINE,
)
_CURL = re.compile(
    r"""\bcurl\b(?:[^\n|;]|\\\r?\n){,300}?\s(?:-[a-zA-Z]{,4}u|--(?:proxy-)?user)[ =]?["']?"""
    r"""[^\s"':]{,200}+:(?![$%{<\[])([^\s"'`]{1,200}+)"""
)
_IM_SATZ = re.compile(
    r"\b(?:pass(?:wor[dt]|phrase)|kennwort|(?:api|secret|access)[ _-]?(?:key|token))"
    r"""(?: (?:is|to|ist|lautet))?\**:?\**[ \t]+"""
    r"""(?:["'`“„‘]([^"'`”“’\n]{1,200})["'`”“’]|([^\s"'`]{1,200}))""",
    re.IGNORECASE,
)
_STICHWORTE = "pass pwd _pat kennw key token secret auth cred cookie curl ://".split()  # noqa: SIM905


def _mit_schema(text: str) -> Iterator[str]:
    """Outside a header these are ordinary words, and a template names its value in capitals."""
    for kopfzeile, wert in _ANMELDUNG.findall(text):
        if not re.fullmatch(r"[A-Z_]+", wert) if kopfzeile else wirkt_erzeugt(wert):
            yield wert


def nach_form(wert: object) -> Iterator[str]:
    """In a text or any JSON value."""
    text = wert if isinstance(wert, str) else schreibe(wert).decode()
    yield from schluessel_in(text)
    if "bearer " in (klein := text.lower()) or "authorization" in klein:
        yield from _mit_schema(text)
    if "PRIVATE KEY" in text:
        texte = (teil for teil in teile_von(lade(schreibe(wert))) if isinstance(teil, str))
        yield from (block for teil in texte for block in PEM.findall(teil))


def in_fehlertext(text: str) -> Iterator[str]:
    """Another program's error may quote a URL, a header or the key itself."""
    yield from MIT_PRAEFIX.findall(text)
    yield from filter(wirkt_erzeugt, _GENANNTER_SCHLUESSEL.findall(text))
    yield from passwoerter_in_urls(text)
    yield from in_paaren(zuweisungen(text, auch_blosse_worte=False))


def in_ergebnis(ergebnis: object) -> Iterator[str]:
    """In what a tool returned. That is data, so ids, paging tokens and sentences stay."""
    for teil in teile_von(ergebnis):
        for name, wert in paare_in(teil):
            if klingt_geheim(name) and not (ist_verweis(name) or ist_fuellwert(wert)):
                yield from in_paaren([(name, wert)])


def nennt_geheimes(text: str) -> bool:
    """A text that does not is spared the search by name."""
    return any(map(text.lower().__contains__, _STICHWORTE))


def _in_saetzen(text: str) -> Iterator[str]:
    for name, wert in _VARIABLE.findall(text) if "=" in text else ():
        benannt = PASSWORTVARIABLE.search(name.lower()) and not ist_verweis(name)
        if benannt and not ist_fuellwert(wert) and passt_zum_namen(name, wert):
            yield wert
    for name, _, zitat in _VARIABLE_MIT_ZITAT.findall(text) if "=" in text else ():
        if " " in zitat and ist_passwort(name, zitat):
            yield zitat
    yield from (w for n, _, w in _VARIABLE_ALS_ZEILE.findall(text) if ist_passwort(n, w))
    yield from filterfalse(ist_fuellwert, _CURL.findall(text))
    for zitat, wort in _IM_SATZ.findall(text):
        if zitat and not ist_fuellwert(zitat):
            yield zitat
        elif (wort := wort.rstrip(".,;:?)")) and mischt_zeichen(wort):
            yield wort


def in_worten(gesagt: object) -> Iterator[str]:
    """In anything that was said, by any side. Prompts give examples, so values must convince."""
    for teil in teile_von(gesagt):
        if isinstance(teil, str) and not nennt_geheimes(teil):
            continue
        paare = ((n, wert) for n, wert in paare_in(teil) if ueberzeugt(n, wert))
        yield from in_paaren(paar for paar in paare if not ist_verweis(paar[0]))
        yield from _in_saetzen(teil) if isinstance(teil, str) else ()


def in_argumenten(argumente: object) -> Iterator[str]:
    yield from in_worten(argumente)
    for teil in teile_von(argumente):
        paare = [*teil.items(), *eingepackte(teil)] if isinstance(teil, dict) else ()
        yield from (str(w) for n, w in paare if type(w) in (str, int) and ist_passwort(n, str(w)))
