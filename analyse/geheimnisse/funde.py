"""Where credentials turn up: in URLs, headers, settings, error messages and conversations.

`alle` takes any value under a telling name, and looks in no more places than version 0.1 did: its
protocols and checksums can be matched only so.
"""

import base64
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from urllib.parse import parse_qsl, unquote, urlsplit

from analyse.geheimnisse.namen import (
    SCHLUESSEL_MIT_PRAEFIX,
    ist_ein_wort,
    ist_fuellwert,
    ist_geheim,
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

_ANMELDUNG = re.compile(r"auth(?:entication|orization)?|credentials?")
_SITZUNGSKEKS = re.compile(r"(?:sess|session|sid|jwt)(?:_?id)?$")
_PASSWORTVARIABLE = re.compile(r"(?:password|passwd|secret|token|_pass|_pwd|_pat)$")
_GATEWAY = re.compile(r"x-(?!idempotency)[\w-]+-key", re.IGNORECASE)
_FELD_IM_TEXT = re.compile(r'"([\w-]{1,64})"\s*:\s*"([^"]*)')
_URL = re.compile(r"[\w+.:-]{1,64}+//\S++")
_AWS_SIGNATUR = re.compile(r"\b(?:Credential|Signature)=([^\s,/]+)")
_GENANNTER_SCHLUESSEL = re.compile(
    r"(?:Bearer|key|token)\b[a-z ]{,16}\W{1,4}([\w~+/=-]{12,}(?:\.[\w-]{8,})*)", re.IGNORECASE
)
_VARIABLE = re.compile(
    r"""(?<![\w-])([A-Z][A-Z0-9_]{,63}+)=["']?(?![%{<\[(/]|\$(?:[{(]|\w++(?![^\s"'/;])))"""
    r"""([^\s"'(\[]{1,4096}+)(?![(\[])"""
)
_VARIABLE_MIT_ZITAT = re.compile(r"""(?<![\w-])([A-Z][A-Z0-9_]{,63}+)=(["'])([^\n$]{1,200}?)\2""")
_IM_SATZ = re.compile(
    r"\b(?:pass(?:wor[dt]|phrase)|kennwort|(?:api|secret|access)[ _-]?(?:key|token))"
    r"""(?: (?:is|to|ist|lautet))?\**:?\**[ \t]+"""
    r"""(?:["'`“„‘]([^"'`”“’\n]{1,200})["'`”“’]|([^\s"'`]{1,200}))""",
    re.IGNORECASE,
)
_STICHWORTE = (
    "pass",
    "pwd",
    "_pat",
    "kennw",
    "key",
    "token",
    "secret",
    "auth",
    "cred",
    "cookie",
    "://",
)
# The conversation and the schemas are content, whatever their keys are called.
_INHALT = (
    "messages",
    "input",
    "contents",
    "prompt",
    "system",
    "function",
    "properties",
    "response_format",
)


def in_url(url: str, alle: bool = True) -> Iterator[str]:
    teile = urlsplit(url)
    yield unquote(teile.password or teile.username or "")
    for name, wert in parse_qsl(teile.query):
        if (ist_geheim(name) or name == "code") and (alle or passt_zum_namen(name, wert)):
            yield wert
    yield from SCHLUESSEL_MIT_PRAEFIX.findall(teile.path)


def _in_keksen(kopfzeile: str, alle: bool) -> Iterator[str]:
    for keks in kopfzeile.split(";"):
        name, _, wert = (teil.strip() for teil in keks.partition("="))
        benannt = ist_geheim(name) and passt_zum_namen(name, wert)
        if alle or benannt or _SITZUNGSKEKS.search(name.lower()) or wirkt_erzeugt(wert):
            yield wert if alle else wert.strip('"')


def in_kopfzeilen(kopfzeilen: Iterable[tuple[str, str]], alle: bool = False) -> Iterator[str]:
    for name, wert in kopfzeilen:
        # Gateways invent headers such as x-NAME-key.
        am_gateway = _GATEWAY.fullmatch(name) and (alle or not ist_ein_wort(wert))
        if not (ist_geheim(name) or am_gateway or (not alle and ueberzeugt(name, wert))):
            continue
        if name.lower() == "cookie" and "=" in wert:
            yield from _in_keksen(wert, alle)
            if not alle:
                continue
        art, _, rest = wert.strip().partition(" ")
        yield rest.strip() if rest and art.isalpha() else wert.strip()
        yield from _AWS_SIGNATUR.findall(rest)
        if art.lower() == "basic":
            with suppress(ValueError):
                yield base64.b64decode(rest).decode().partition(":")[2]


def _in_paaren(paare: Iterable[tuple[str, object]], alle: bool = False) -> Iterator[str]:
    texte = ((name, wert) for name, wert in paare if isinstance(wert, str))
    return in_kopfzeilen((paar for paar in texte if alle or passt_zum_namen(*paar)), alle)


def _in_adresse(url: str) -> Iterator[str]:
    """Of any scheme. Its user name stays, and so do options that only sound like a credential."""
    optionen = zuweisungen(url, auch_blosse_worte=True)
    benannte = (wert for name, wert in optionen if ueberzeugt(name, wert) and not ist_verweis(name))
    return (wert for wert in (*passwoerter_in_urls(url), *benannte) if not ist_fuellwert(wert))


def _in_feldtext(text: str, alle: bool) -> Iterator[str]:
    if text.startswith(("http://", "https://")):
        with suppress(ValueError):
            yield from in_url(text, alle)
    elif text.startswith("{"):
        yield from _in_paaren(_FELD_IM_TEXT.findall(text), alle)
    elif not alle and _URL.fullmatch(text):
        yield from _in_adresse(text)


def in_feldern(wert: object, alle: bool = False) -> Iterator[str]:
    """In settings at any depth: under telling names, in URLs, and in JSON that is only text."""
    if isinstance(wert, list):
        for teil in wert:
            yield from in_feldern(teil, alle)
    elif isinstance(wert, Mapping):
        yield from _in_paaren(wert.items(), alle)
        for name, teil in wert.items():
            if name in _INHALT or isinstance(teil, int | float | None):
                continue
            yield from in_feldern(teil, alle)
            if not alle and klingt_geheim(name):
                yield from _in_paaren(eingepackte({name: teil}))
            if not alle and _ANMELDUNG.fullmatch(name):
                yield from in_feldern(teil, alle=True)
    elif isinstance(wert, str):
        yield from _in_feldtext(wert, alle)


def in_verbindungsangabe(text: str) -> Iterator[str]:
    """In a URL of any scheme, or among settings such as `host=db password=...`."""
    yield from passwoerter_in_urls(text)
    yield from _in_paaren(zuweisungen(text, auch_blosse_worte=True))


def in_fehlertext(text: str) -> Iterator[str]:
    """Another program's error may quote a URL, a header or the key itself."""
    yield from SCHLUESSEL_MIT_PRAEFIX.findall(text)
    yield from filter(wirkt_erzeugt, _GENANNTER_SCHLUESSEL.findall(text))
    yield from passwoerter_in_urls(text)
    yield from _in_paaren(zuweisungen(text, auch_blosse_worte=False))


def in_umgebung(umgebung: Mapping[str, str]) -> Iterator[str]:
    for name, wert in umgebung.items():
        schluessel = "key" in name.lower().split("_") and not ist_ein_wort(wert)
        if schluessel or ist_geheim(name) or _PASSWORTVARIABLE.search(name.lower()):
            yield wert
        yield from in_verbindungsangabe(wert)
        yield from in_feldern(wert)


def in_ergebnis(ergebnis: object) -> Iterator[str]:
    """In what a tool returned. That is data, so ids, paging tokens and sentences stay."""
    for teil in teile_von(ergebnis):
        for name, wert in paare_in(teil):
            if klingt_geheim(name) and not (ist_verweis(name) or ist_fuellwert(wert)):
                yield from _in_paaren([(name, wert)])


def nennt_geheimes(text: str) -> bool:
    """A text that does not is spared the search by name."""
    return any(map(text.lower().__contains__, _STICHWORTE))


def _in_saetzen(text: str) -> Iterator[str]:
    for name, wert in _VARIABLE.findall(text) if "=" in text else ():
        benannt = _PASSWORTVARIABLE.search(name.lower()) and not ist_verweis(name)
        if benannt and not ist_fuellwert(wert) and passt_zum_namen(name, wert):
            yield wert
    for name, _, zitat in _VARIABLE_MIT_ZITAT.findall(text) if "=" in text else ():
        if " " in zitat and ist_passwort(name, zitat):
            yield zitat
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
        yield from _in_paaren(paar for paar in paare if not ist_verweis(paar[0]))
        yield from _in_saetzen(teil) if isinstance(teil, str) else ()


def in_argumenten(argumente: object) -> Iterator[str]:
    yield from in_worten(argumente)
    for teil in teile_von(argumente):
        paare = teil.items() if isinstance(teil, dict) else ()
        yield from (str(w) for n, w in paare if type(w) in (str, int) and ist_passwort(n, str(w)))
