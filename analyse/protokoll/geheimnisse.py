"""Credentials: where they turn up, and keeping them out of protocols and messages."""

import base64
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl, quote, unquote, urlsplit

GESCHWAERZT = "[redacted]"
# Local servers take keys such as "x" or "EMPTY". Replacing those would corrupt the answers.
MIN_LAENGE = 8

_GEHEIMER_NAME = re.compile(
    r"(?:^|[-_])(?:(?:api|access|auth|secret|subscription)[-_]?)?"
    r"(?:key|token|secret|password|passwd|auth|authorization|cookie|sig|signature|credentials?)$",
    re.IGNORECASE,
)
_HARMLOS = re.compile(
    r"(?:cache|idempotency)[-_]key$|[a-z]os_token$|(?:pad|stop)_token$", re.IGNORECASE
)
_SCHLUESSEL_IM_PFAD = re.compile(r"\b(?:sk|gsk|hf|xai)[-_][\w-]{16,}")


def ist_geheim(name: str) -> bool:
    return bool(_GEHEIMER_NAME.search(name)) and not _HARMLOS.search(name)


def in_url(url: str) -> Iterator[str]:
    teile = urlsplit(url)
    yield unquote(teile.password or teile.username or "")
    yield from (wert for name, wert in parse_qsl(teile.query) if ist_geheim(name) or name == "code")
    yield from _SCHLUESSEL_IM_PFAD.findall(teile.path)


def in_kopfzeilen(kopfzeilen: Iterable[tuple[str, str]]) -> Iterator[str]:
    for name, wert in kopfzeilen:
        if not ist_geheim(name):
            continue
        art, _, rest = wert.strip().partition(" ")
        yield rest.strip() if rest and art.isalpha() else wert.strip()
        if art.lower() == "basic":
            with suppress(ValueError):
                yield base64.b64decode(rest).decode().partition(":")[2]
        if name.lower() == "cookie":
            yield from (keks.partition("=")[2].strip() for keks in wert.split(";"))


def in_feldern(felder: object) -> Iterator[str]:
    """In a request's own fields, and in those of the remote tools that it names."""
    if isinstance(felder, list):
        for teil in felder:
            yield from in_feldern(teil)
    elif isinstance(felder, Mapping):
        yield from in_kopfzeilen((n, w) for n, w in felder.items() if isinstance(w, str))
        for name in ("tools", "mcp_servers", "headers", "extra_headers", "extra_body", "metadata"):
            yield from in_feldern(felder.get(name))
        for name in ("server_url", "url", "api_base"):
            with suppress(ValueError):
                yield from in_url(felder[name]) if isinstance(felder.get(name), str) else ()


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
