"""Cassettes of vcrpy, with bodies as text, as bytes, or parsed as pydantic-ai keeps them."""

import re
from collections.abc import Iterator
from typing import Any

from analyse.importe.funde import Fremdfund, je_eintrag, liste
from analyse.importe.httpaustausch import Httpaustausch, Httpnachricht, geheime_in, modellantwort

LUECKE = "It has no times."
ALS_YAML = re.compile(
    rb"""^["']?interactions["']?:(?: *\[\]|.{,500}?\b(?:request|response)["']?:)""",
    re.MULTILINE | re.DOTALL,
)


def erkennt(satz: dict[str, Any]) -> bool:
    return "interactions" in satz and ("version" in satz or len(satz) == 1)


def _text(wert: Any) -> str:
    return wert.decode("latin-1") if isinstance(wert, bytes) else str(wert)


def _nachricht(teil: dict[str, Any]) -> Httpnachricht:
    kopfzeilen = [
        (_text(name), _text(wert))
        for name, werte in (teil.get("headers") or {}).items()
        for wert in (werte if isinstance(werte, list) else [werte])
    ]
    # vcrpy's older stub for httpx had `content` and `status_code`.
    koerper = teil.get("parsed_body", teil.get("body", teil.get("content")))
    if "parsed_body" not in teil and isinstance(koerper, dict) and "string" in koerper:
        koerper = koerper["string"]
    return Httpnachricht(kopfzeilen, koerper)


def _austausch(eintrag: dict[str, Any]) -> Httpaustausch:
    anfrage, antwort = eintrag["request"], eintrag["response"]
    status = antwort["status_code"] if "status_code" in antwort else antwort["status"]["code"]
    beide = _nachricht(anfrage), _nachricht(antwort)
    return Httpaustausch(anfrage["method"], anfrage["uri"], *beide, int(status))


def lies(satz: dict[str, Any]) -> Iterator[Fremdfund]:
    eintraege = liste("interactions", satz["interactions"])
    geheime = geheime_in(eintraege, _austausch)
    return je_eintrag(eintraege, lambda eintrag: modellantwort(_austausch(eintrag), geheime))
