"""Credentials around a conversation: in URLs, headers, settings and command lines."""

import base64
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import pairwise
from urllib.parse import parse_qsl, unquote, urlsplit

from analyse.geheimnisse.formen import MIT_PRAEFIX
from analyse.geheimnisse.namen import (
    PASSWORTVARIABLE,
    ist_ein_wort,
    ist_fuellwert,
    ist_geheim,
    ist_verweis,
    klingt_geheim,
    passt_zum_namen,
    ueberzeugt,
    wirkt_erzeugt,
)
from analyse.geheimnisse.paare import Paar, eingepackte, passwoerter_in_urls, teile_von, zuweisungen
from analyse.geheimnisse.sieb import auszuege
from analyse.schnittstellen.lesen.anfrage import AUFTAKTFELDER, GESPRAECHSFELDER

_ANMELDUNG = re.compile(r"auth(?:entication|orization)?|credentials?")
_SITZUNGSKEKS = re.compile(r"(?:sess|session|sid|jwt)(?:_?id)?$")
_GATEWAY = re.compile(r"x-(?!idempotency)[\w-]+-key", re.IGNORECASE)
_FELD_IM_TEXT = re.compile(r'"([\w-]{1,64})"\s*:\s*"([^"]*)')
_AWS_SIGNATUR = re.compile(r"\b(?:Credential|Signature)=([^\s,/]+)")
_HTTP = ("http://", "https://")
# The conversation and the schemas are content, whatever their keys are called.
_INHALT = {*AUFTAKTFELDER, *GESPRAECHSFELDER, "function", "properties", "response_format"}


def _in_url(url: str, passt: Callable[[str, str], bool] = lambda *_: True) -> Iterator[str]:
    with suppress(ValueError):
        teile = urlsplit(url)
        yield unquote(teile.password or teile.username or "")
        for name, wert in parse_qsl(teile.query):
            if (ist_geheim(name) or name == "code") and passt(name, wert):
                yield wert
        yield from MIT_PRAEFIX.findall(teile.path)


def _in_keksen(kopfzeile: str) -> Iterator[str]:
    for keks in kopfzeile.split(";"):
        name, _, wert = (teil.strip() for teil in keks.partition("="))
        benannt = ist_geheim(name) and passt_zum_namen(name, wert)
        if benannt or _SITZUNGSKEKS.search(name.lower()) or wirkt_erzeugt(wert):
            yield wert.strip('"')


def _in_kopfzeile(name: str, wert: str) -> Iterator[str]:
    # Gateways invent headers such as x-NAME-key.
    am_gateway = _GATEWAY.fullmatch(name) and not ist_ein_wort(wert)
    if name.lower() == "cookie" and "=" in wert:
        yield from _in_keksen(wert)
    elif ist_geheim(name) or am_gateway or ueberzeugt(name, wert):
        art, _, rest = wert.strip().partition(" ")
        yield rest.strip() if rest and art.isalpha() else wert.strip()
        yield from _AWS_SIGNATUR.findall(rest)
        if art.lower() == "basic":
            with suppress(ValueError):
                yield base64.b64decode(rest).decode().partition(":")[2]


def in_paaren(paare: Iterable[tuple[str, object]]) -> Iterator[str]:
    """Any field may be a header, but an ordinary value under an ambiguous name is none."""
    for name, wert in paare:
        if isinstance(wert, str) and passt_zum_namen(name, wert):
            yield from _in_kopfzeile(name, wert)


def _in_adresse(url: str) -> Iterator[str]:
    """A URL or a connection string. Its user stays, as do options that only sound secret."""
    optionen = (paar for teil in auszuege(url) for paar in zuweisungen(teil, " " not in url))
    benannte = (wert for name, wert in optionen if ueberzeugt(name, wert) and not ist_verweis(name))
    return (wert for wert in (*passwoerter_in_urls(url), *benannte) if not ist_fuellwert(wert))


def _in_anmeldung(angaben: object) -> Iterator[str]:
    """Within `auth` or `credentials`, no name is ambiguous."""
    for teil in teile_von(angaben, lambda text: [text]):
        if isinstance(teil, dict):
            texte = ((name, wert) for name, wert in teil.items() if isinstance(wert, str))
            for name, wert in texte:
                yield from [wert] if _GATEWAY.fullmatch(name) else _in_kopfzeile(name, wert)
        elif teil.startswith(_HTTP):
            yield from _in_url(teil)


def _in_feldtext(text: str) -> Iterator[str]:
    if text.startswith(_HTTP):
        yield from _in_url(text, passt_zum_namen)
    elif text.startswith("{"):
        yield from in_paaren(_FELD_IM_TEXT.findall(text))
    if "=" in text or "@" in text:
        yield from _in_adresse(text)


def in_feldern(wert: object) -> Iterator[str]:
    """In settings at any depth: under telling names, in URLs, and in JSON that is only text."""
    if isinstance(wert, list):
        for teil in wert:
            yield from in_feldern(teil)
    elif isinstance(wert, Mapping):
        yield from in_paaren(wert.items())
        for name, teil in wert.items():
            if name in _INHALT or isinstance(teil, int | float | None):
                continue
            yield from in_feldern(teil)
            if klingt_geheim(name):
                yield from in_paaren(eingepackte({name: teil}))
            if _ANMELDUNG.fullmatch(name):
                yield from _in_anmeldung(teil)
    elif isinstance(wert, str):
        yield from _in_feldtext(wert)


def _in_programmstart(befehl: Sequence[str], umgebung: Mapping[str, str]) -> Iterator[str]:
    for name, wert in [*pairwise(befehl), *(w.partition(z)[::2] for w in befehl for z in "=:")]:
        yield from _in_kopfzeile(name.lstrip("-"), wert)
    for name, wert in umgebung.items():
        schluessel = "key" in name.lower().split("_") and not ist_ein_wort(wert)
        if schluessel or ist_geheim(name) or PASSWORTVARIABLE.search(name.lower()):
            yield wert
    # Each may be a URL of any scheme, or settings such as `host=db password=...`.
    for text in (*befehl, *umgebung.values()):
        yield from (*in_feldern(text), *passwoerter_in_urls(text))
        yield from in_paaren(zuweisungen(text, auch_blosse_worte=True))


def geheime_um(
    url: str = "",
    kopfzeilen: Iterable[Paar] = (),
    *,
    einstellungen: object = None,
    befehl: Sequence[str] = (),
    umgebung: Mapping[str, str] | None = None,
) -> list[str]:
    """The credentials in what surrounds an exchange and is not stored with it."""
    return [
        *(_in_url(url) if url else ()),
        *(wert for kopfzeile in kopfzeilen for wert in _in_kopfzeile(*kopfzeile)),
        *in_feldern(einstellungen),
        *_in_programmstart(befehl, umgebung or {}),
    ]
