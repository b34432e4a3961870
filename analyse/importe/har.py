"""HTTP archives, as proxies and browsers save them."""

import base64
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from functools import partial
from typing import Any

from analyse.importe.funde import FORMFEHLER, Fremdfund, je_eintrag, liste, zeitpunkt
from analyse.importe.httpaustausch import Httpaustausch, Httpnachricht, geheime_in, modellantwort

# A browser's Windows-1252 keeps the five bytes that Python's lacks as they are.
_ALS_LATIN1 = {ord(z): n for n in range(0x80, 0xA0) for z in bytes([n]).decode("cp1252", "ignore")}
# The end of a word, as in "Spaß…", whose bytes would happen to be UTF-8 too.
_WORTENDE = re.compile("[Ç-ï][…«»\xa0\u2013\u2014\u2018-\u201d\u2039\u203a]+")


def erkennt(satz: dict[str, Any]) -> bool:
    return isinstance(satz.get("log"), dict) and "entries" in satz["log"]


def _als_utf8(text: str) -> str:
    """Undoes a reading as Latin-1 (mitmproxy) or Windows-1252 (Chromium), where there was one."""
    if text.isascii() or _WORTENDE.sub("", text).isascii():
        return text
    try:
        return text.translate(_ALS_LATIN1).encode("latin-1").decode()
    except UnicodeError:
        return text


def _nachricht(teil: dict[str, Any], inhalt: dict[str, Any]) -> Httpnachricht:
    kopfzeilen = [(zeile["name"], str(zeile["value"])) for zeile in teil.get("headers") or ()]
    kopfzeilen += [("content-type", inhalt["mimeType"])] if inhalt.get("mimeType") else ()
    text, kopfzeile = inhalt.get("text"), Httpnachricht(kopfzeilen, None).kopfzeile
    if text and inhalt.get("encoding") == "base64":
        return Httpnachricht(kopfzeilen, base64.b64decode(text))
    # Both guess the encoding of what is not JSON. A text that has its stated length is right.
    if text and not re.search(r"(?<!nd)json|utf-?8", kopfzeile("content-type").lower()):
        laenge = str(len(text.encode(errors="surrogatepass")))
        stimmt = kopfzeile("content-length") == laenge and not kopfzeile("content-encoding")
        text = text if stimmt else _als_utf8(text)
    # A browser leaves out what it did not keep.
    return Httpnachricht(kopfzeilen, text or None)


def _austausch(eintrag: dict[str, Any]) -> Httpaustausch:
    anfrage, antwort = eintrag["request"], eintrag.get("response") or {}
    return Httpaustausch(
        anfrage["method"],
        anfrage["url"],
        _nachricht(anfrage, anfrage.get("postData") or {}),
        _nachricht(antwort, antwort.get("content") or {}),
        max(int(antwort.get("status", 0)), 0),
    )


def _lies_eintrag(geheime: list[str], eintrag: dict[str, Any]) -> Iterator[Fremdfund]:
    for antwort in modellantwort(_austausch(eintrag), geheime):
        with suppress(*FORMFEHLER):
            beginn = datetime.fromisoformat(eintrag["startedDateTime"])
            antwort.beginn = zeitpunkt(beginn.timestamp())
        if isinstance(dauer := eintrag.get("time"), int | float) and dauer > 0:
            antwort.werte["dauer_s"] = round(dauer / 1000, 6)
        yield antwort


def lies(satz: dict[str, Any]) -> Iterator[Fremdfund]:
    eintraege = liste("entries", satz["log"]["entries"])
    return je_eintrag(eintraege, partial(_lies_eintrag, geheime_in(eintraege, _austausch)))
