"""Credentials: where they turn up, and keeping them out of protocols and messages.

A name makes a value a credential. Where the name may also mean something ordinary, the value has
to look the part, since replacing an ordinary word changes evidence. `alle` waives that test, as
version 0.1 did: its protocols and checksums can be matched only so.
"""

import base64
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any
from urllib.parse import parse_qsl, quote, unquote, urlsplit

from analyse.fehler import Zeilenfehler
from analyse.jsonwerte import lade, schreibe
from analyse.protokoll.textstellen import Suche, ersetze

GESCHWAERZT = "[redacted]"
# Local servers take keys such as "x" or "EMPTY". Replacing those would corrupt the answers.
MIN_LAENGE = 8

_GEHEIMER_NAME = re.compile(
    r"^key$|(?:api|access|auth|secret|subscription|private|license|master|virtual|functions)_?key$"
    r"|(?:^|_)(?:token|secret|password|passwd|auth|authorization|cookie|sig|signature|credentials?)$"
)
_HARMLOS = re.compile(r"(?:[a-z]os|pad|stop|page|per)_token$")
_MEIST_GEWOEHNLICH = re.compile(r"^(?:key|code)$|(?:^|_)(?:sig|signature)$")
_MEHRDEUTIG = re.compile(r"^(?:token|secret)$|(?:^|_)(?:auth|authorization|credentials?)$")
_ANMELDUNG = re.compile(r"auth(?:entication|orization)?|credentials?")
_SITZUNGSKEKS = re.compile(r"(?:sess|session|sid|jwt)(?:_?id)?$")
_PASSWORTVARIABLE = re.compile(r"(?:password|passwd|secret|token|_pass|_pwd|_pat)$")
# What a model is meant to pass on to its next call.
_VERWEIS = re.compile(r"^key$|sig(?:nature)?$|(?:next|continuation|pagination|cursor|sync)_token$")
_PLATZHALTER = ("required", "optional", "disabled", "redacted", "password")
_GATEWAY = re.compile(r"x-(?!idempotency)[\w-]+-key", re.IGNORECASE)
_WORTFUGE = re.compile(r"(?<=[a-z])(?=[A-Z])|-")
_WORT_ODER_ZAHL = re.compile(r".{,5}|\d{,8}|(?=.{,30}$)(?:(?:[A-Z]?[^\dA-Z]{2,}+)+|[A-Z]+)\d{,4}")
_FELD_IM_TEXT = re.compile(r'"([\w-]{1,64})"\s*:\s*"([^"]*)')
_ZUWEISUNG = re.compile(r"""(?<![\w-])([\w-]{1,64}+)["']? ?[:=] ?(?=(["']?))""")
_ZUGEWIESENES = re.compile(r"""["']?((?:Bearer |Basic )?[^\s"'&;,]{,4096})""")
_PASSWORT_IN_URL = re.compile(r"://[^\s/:@]*:([^\s/]+)@")
_SCHLUESSEL_IM_PFAD = re.compile(r"\b(?:sk|gsk|hf|xai)[-_][\w-]{16,}")
_AWS_SIGNATUR = re.compile(r"\b(?:Credential|Signature)=([^\s,/]+)")
_GENANNTER_SCHLUESSEL = re.compile(
    r"(?:Bearer|key|token)\b[a-z ]{,16}\W{1,4}([\w~+/=-]{12,}(?:\.[\w-]{8,})*)", re.IGNORECASE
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


@lru_cache(maxsize=1024)
def _in_schlangenschrift(name: str) -> str:
    return _WORTFUGE.sub("_", name).lower()


@lru_cache(maxsize=1024)
def ist_geheim(name: str) -> bool:
    name = _in_schlangenschrift(name)
    return bool(_GEHEIMER_NAME.search(name)) and not _HARMLOS.search(name)


def wirkt_erzeugt(wert: str) -> bool:
    """Whether this is more than words, dates and short numbers."""
    teile = re.split(r"[\W_]+", unquote(wert))
    return bool(_SCHLUESSEL_IM_PFAD.match(wert)) or not all(map(_WORT_ODER_ZAHL.fullmatch, teile))


def _ist_ein_wort(wert: str) -> bool:
    return wert.isalpha() and not wirkt_erzeugt(wert)


def _passt_zum_namen(name: str, wert: str) -> bool:
    if _MEIST_GEWOEHNLICH.search(name := _in_schlangenschrift(name)):
        return wirkt_erzeugt(wert)
    return not (_MEHRDEUTIG.search(name) and _ist_ein_wort(wert))


def in_url(url: str, alle: bool = True) -> Iterator[str]:
    teile = urlsplit(url)
    yield unquote(teile.password or teile.username or "")
    for name, wert in parse_qsl(teile.query):
        if (ist_geheim(name) or name == "code") and (alle or _passt_zum_namen(name, wert)):
            yield wert
    yield from _SCHLUESSEL_IM_PFAD.findall(teile.path)


def _in_keksen(kopfzeile: str, alle: bool) -> Iterator[str]:
    for keks in kopfzeile.split(";"):
        name, _, wert = (teil.strip() for teil in keks.partition("="))
        benannt = ist_geheim(name) and _passt_zum_namen(name, wert)
        if alle or benannt or _SITZUNGSKEKS.search(name.lower()) or wirkt_erzeugt(wert):
            yield wert if alle else wert.strip('"')


def in_kopfzeilen(kopfzeilen: Iterable[tuple[str, str]], alle: bool = False) -> Iterator[str]:
    for name, wert in kopfzeilen:
        # Gateways invent headers such as x-NAME-key.
        if not (
            ist_geheim(name) or (_GATEWAY.fullmatch(name) and (alle or not _ist_ein_wort(wert)))
        ):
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
    return in_kopfzeilen((paar for paar in texte if alle or _passt_zum_namen(*paar)), alle)


def in_feldern(wert: object, alle: bool = False) -> Iterator[str]:
    """In settings at any depth: under telling names, in URLs, and in JSON that is only text."""
    if isinstance(wert, list):
        for teil in wert:
            yield from in_feldern(teil, alle)
    elif isinstance(wert, Mapping):
        yield from _in_paaren(wert.items(), alle)
        for name, teil in wert.items():
            if name not in _INHALT and not isinstance(teil, int | float | None):
                yield from in_feldern(teil, alle or bool(_ANMELDUNG.fullmatch(name)))
    elif isinstance(wert, str) and wert.startswith(("http://", "https://")):
        with suppress(ValueError):
            yield from in_url(wert, alle)
    elif isinstance(wert, str) and wert.startswith("{"):
        yield from _in_paaren(_FELD_IM_TEXT.findall(wert), alle)


def _passwoerter_in_urls(text: str) -> list[str]:
    return [form for roh in _PASSWORT_IN_URL.findall(text) for form in (roh, unquote(roh))]


def _zuweisungen(text: str, auch_blosse_worte: bool) -> Iterator[tuple[str, str]]:
    for treffer in _ZUWEISUNG.finditer(text):
        name, zitiert = treffer.groups()
        wert = ist_geheim(name) and _ZUGEWIESENES.match(text, treffer.end())
        if wert and (auch_blosse_worte or zitiert or wirkt_erzeugt(wert[1])):
            yield name, wert[1]


def in_verbindungsangabe(text: str) -> Iterator[str]:
    """In a URL of any scheme, or among settings such as `host=db password=...`."""
    yield from _passwoerter_in_urls(text)
    yield from _in_paaren(_zuweisungen(text, auch_blosse_worte=True))


def in_fehlertext(text: str) -> Iterator[str]:
    """Another program's error may quote a URL, a header or the key itself."""
    yield from _SCHLUESSEL_IM_PFAD.findall(text)
    yield from filter(wirkt_erzeugt, _GENANNTER_SCHLUESSEL.findall(text))
    yield from _passwoerter_in_urls(text)
    yield from _in_paaren(_zuweisungen(text, auch_blosse_worte=False))


def in_umgebung(umgebung: Mapping[str, str]) -> Iterator[str]:
    for name, wert in umgebung.items():
        schluessel = "key" in name.lower().split("_") and not _ist_ein_wort(wert)
        if schluessel or ist_geheim(name) or _PASSWORTVARIABLE.search(name.lower()):
            yield wert
        yield from in_verbindungsangabe(wert)
        yield from in_feldern(wert)


def _paare_in(ergebnis: object) -> Iterator[tuple[str, str]]:
    offene = [ergebnis]
    while offene:
        if isinstance(wert := offene.pop(), dict):
            yield from ((name, teil) for name, teil in wert.items() if isinstance(teil, str))
            offene += wert.values()
        elif isinstance(wert, list):
            offene += wert
        elif isinstance(wert, str):
            with suppress(ValueError, Zeilenfehler):
                if wert.lstrip().startswith(("{", "[", '"')):
                    offene.append(lade(wert))
                    continue
            yield from (("password", passwort) for passwort in _passwoerter_in_urls(wert))
            # Without quotes it may be source code, as in `password = read_password()`.
            yield from _zuweisungen(wert, auch_blosse_worte=False)


def in_ergebnis(ergebnis: object) -> Iterator[str]:
    """In what a tool returned. That is data, so ids, paging tokens and sentences stay."""
    for name, wert in _paare_in(ergebnis):
        if not ist_geheim(name) or _VERWEIS.search(_in_schlangenschrift(name)):
            continue
        ist_satz = " " in wert.removeprefix("Bearer ") and not wirkt_erzeugt(wert)
        if not ist_satz and wert.lower() not in _PLATZHALTER:
            yield from _in_paaren([(name, wert)])


def _schreibweisen(wert: str) -> set[str]:
    in_json = json.dumps(wert)[1:-1]
    return {wert, in_json, in_json.replace("/", "\\/"), quote(wert, safe="", errors="replace")}


class Geheimnisse:
    def __init__(self, werte: Iterable[str] = ()) -> None:
        self.werte = set(werte) - {"", GESCHWAERZT}
        kurze = {wert for wert in self.werte if len(wert) < MIN_LAENGE}
        lange = {form for wert in self.werte - kurze for form in _schreibweisen(wert)}
        self.suche = Suche(lange, GESCHWAERZT)
        self._kurze = Suche(kurze, GESCHWAERZT, als_wort=True)

    def mit(self, weitere: Iterable[str]) -> "Geheimnisse":
        return Geheimnisse([*self.werte, *weitere])

    def schwaerze(self, wert: Any) -> Any:
        """A text or any JSON value. JSON within a text stays valid."""
        if isinstance(wert, str):
            return ersetze(wert, self.suche.stellen(wert))
        text = schreibe(wert).decode() if self.suche.werte else ""
        stellen = list(self.suche.stellen(text))
        return lade(ersetze(text, stellen)) if stellen else wert

    def schwaerze_felder(self, felder: dict[str, Any]) -> dict[str, Any]:
        """The format's own field names stay, whatever a password is."""
        return dict(zip(felder, self.schwaerze(list(felder.values())), strict=True))

    def in_meldung(self, text: str) -> str:
        """An error's text holds no answer, so short keys go too where they stand as a word."""
        text = self.schwaerze(text)
        return ersetze(text, self._kurze.stellen(text))


def ohne_geheime_felder(felder: Any) -> Any:
    """Blanks by name, so that a key of any length goes and requests match whatever their key."""
    if not isinstance(felder, dict):
        return felder
    return {
        n: GESCHWAERZT if isinstance(w, str) and ist_geheim(n) else w for n, w in felder.items()
    }
