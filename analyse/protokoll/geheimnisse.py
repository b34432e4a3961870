"""Credentials: where they turn up, and keeping them out of protocols and messages."""

import base64
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any
from urllib.parse import parse_qsl, quote, unquote, urlsplit

GESCHWAERZT = "[redacted]"
# Local servers take keys such as "x" or "EMPTY". Replacing those would corrupt the answers.
MIN_LAENGE = 8

_GEHEIMER_NAME = re.compile(
    r"^key$|(?:api|access|auth|secret|subscription|private|license|master|virtual|functions)_?key$"
    r"|(?:^|_)(?:token|secret|password|passwd|auth|authorization|cookie|sig|signature|credentials?)$"
)
_HARMLOS = re.compile(r"(?:[a-z]os|pad|stop|page|per)_token$")
_GATEWAY = re.compile(r"x-(?!idempotency)[\w-]+-key", re.IGNORECASE)
_WORTFUGE = re.compile(r"(?<=[a-z])(?=[A-Z])|-")
_FELD_IM_TEXT = re.compile(r'"([\w-]{1,64})"\s*:\s*"([^"]*)')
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
_SCHLUESSEL_IM_PFAD = re.compile(r"\b(?:sk|gsk|hf|xai)[-_][\w-]{16,}")


@lru_cache(maxsize=1024)
def ist_geheim(name: str) -> bool:
    name = _WORTFUGE.sub("_", name).lower()
    return bool(_GEHEIMER_NAME.search(name)) and not _HARMLOS.search(name)


def in_url(url: str) -> Iterator[str]:
    teile = urlsplit(url)
    yield unquote(teile.password or teile.username or "")
    yield from (wert for name, wert in parse_qsl(teile.query) if ist_geheim(name) or name == "code")
    yield from _SCHLUESSEL_IM_PFAD.findall(teile.path)


def in_kopfzeilen(kopfzeilen: Iterable[tuple[str, str]]) -> Iterator[str]:
    for name, wert in kopfzeilen:
        # Gateways invent headers such as x-NAME-key.
        if not (ist_geheim(name) or _GATEWAY.fullmatch(name)):
            continue
        art, _, rest = wert.strip().partition(" ")
        yield rest.strip() if rest and art.isalpha() else wert.strip()
        if art.lower() == "basic":
            with suppress(ValueError):
                yield base64.b64decode(rest).decode().partition(":")[2]
        if name.lower() == "cookie":
            yield from (keks.partition("=")[2].strip() for keks in wert.split(";"))


def in_feldern(wert: object) -> Iterator[str]:
    """In settings at any depth: under telling names, in URLs, and in JSON that is only text."""
    if isinstance(wert, list):
        for teil in wert:
            yield from in_feldern(teil)
    elif isinstance(wert, Mapping):
        yield from in_kopfzeilen((n, w) for n, w in wert.items() if isinstance(w, str))
        yield from in_feldern([teil for name, teil in wert.items() if name not in _INHALT])
    elif isinstance(wert, str) and wert.startswith(("http://", "https://")):
        with suppress(ValueError):
            yield from in_url(wert)
    elif isinstance(wert, str) and wert.startswith("{"):
        yield from in_kopfzeilen(_FELD_IM_TEXT.findall(wert))


def _schreibweisen(wert: str) -> set[str]:
    in_json = json.dumps(wert)[1:-1]
    return {wert, in_json, in_json.replace("/", "\\/"), quote(wert, safe="", errors="replace")}


class Geheimnisse:
    def __init__(self, werte: Iterable[str] = ()) -> None:
        self.werte = {wert for wert in werte if wert}
        lange = {
            form for wert in self.werte if len(wert) >= MIN_LAENGE for form in _schreibweisen(wert)
        }
        self._lange = sorted(lange, key=len, reverse=True)
        self._kurze = sorted(wert for wert in self.werte if len(wert) < MIN_LAENGE)

    def mit(self, weitere: Iterable[str]) -> "Geheimnisse":
        return Geheimnisse([*self.werte, *weitere])

    def kommen_vor(self, daten: bytes) -> bool:
        return any(form.encode(errors="replace") in daten for form in self._lange)

    def schwaerze(self, wert: Any) -> Any:
        if isinstance(wert, str):
            for form in self._lange:
                wert = wert.replace(form, GESCHWAERZT)
        elif isinstance(wert, list):
            return [self.schwaerze(teil) for teil in wert]
        elif isinstance(wert, dict):
            return {self.schwaerze(name): self.schwaerze(teil) for name, teil in wert.items()}
        return wert

    def in_meldung(self, text: str) -> str:
        """An error's text holds no answer, so short keys go too where they stand as a word."""
        text = self.schwaerze(text)
        for wert in self._kurze:
            text = re.sub(rf"(?<![\w\\-]){re.escape(wert)}(?![\w-])", GESCHWAERZT, text)
        return text


def ohne_geheime_felder(felder: Any) -> Any:
    """Blanks by name, so that a key of any length goes and requests match whatever their key."""
    if not isinstance(felder, dict):
        return felder
    return {
        n: GESCHWAERZT if isinstance(w, str) and ist_geheim(n) else w for n, w in felder.items()
    }
