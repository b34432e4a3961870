"""HTTP archives, as proxies and browsers save them."""

import base64
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from functools import partial
from typing import Any

from analyse.importe.funde import FORMFEHLER, Fremdfund, je_eintrag, liste, zeitpunkt
from analyse.importe.httpaustausch import Httpaustausch, Httpnachricht, geheime_in, modellantwort


def erkennt(satz: dict[str, Any]) -> bool:
    return isinstance(satz.get("log"), dict) and "entries" in satz["log"]


def _nachricht(teil: dict[str, Any], inhalt: dict[str, Any]) -> Httpnachricht:
    kopfzeilen = [(zeile["name"], str(zeile["value"])) for zeile in teil.get("headers") or ()]
    kopfzeilen += [("content-type", inhalt["mimeType"])] if inhalt.get("mimeType") else ()
    text, typ = inhalt.get("text"), Httpnachricht(kopfzeilen, None).kopfzeile("content-type")
    if text and inhalt.get("encoding") == "base64":
        return Httpnachricht(kopfzeilen, base64.b64decode(text))
    # mitmproxy takes such a stream for Latin-1. Text that was decoded rightly fails this way back.
    if text and "json" not in typ.lower().replace("ndjson", "") and "charset" not in typ.lower():
        with suppress(UnicodeError):
            text = text.encode("latin-1").decode()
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
