"""Among an application's requests: those for a model's answer, and those that only look like it."""

import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from analyse.fehler import Zeilenfehler
from analyse.protokoll.entpacken import entpackter_koerper
from analyse.protokoll.format import objekt_in
from analyse.schnittstellen.adressen import zerlege_pfad
from analyse.schnittstellen.anbieter.bedrock import BINAERE_PFADE, BINAERER_STROM

Kopfzeilen = Iterable[tuple[str, str]]

# These take a model's request too, and answer with something else.
KEINE_ANTWORT = re.compile(r"count.?tokens|input_tokens|tokenize|/compact|/threads|/batches", re.I)
_VERLAUF = re.compile(rb'"(?:messages|contents)"\s*:\s*\[')
_LETZTES_WORT = re.compile(r"(?<=[/:])[A-Za-z_-]{1,24}(?=/?$)")
_SIGNIERTE = re.compile(r"SignedHeaders=([^\s,]+)")
_ABRUF = re.compile(r"/(?:responses|interactions)/[^/]+/?$")
_NICHT_AUFGENOMMEN = {
    BINAERE_PFADE: BINAERER_STROM,
    re.compile(r"/batches/?$|:batchGenerateContent$"): "a batch has its answers in a file",
    re.compile(r"/threads/(?:[^/]+/)?runs"): "the Assistants' runs are no known interface",
    re.compile(r"(?<!/api)/v1/chat/?$"): "of Cohere's chat, only version 2 is known",
}


def _kopfzeile(kopfzeilen: Kopfzeilen, name: str) -> str:
    return next((wert for n, wert in kopfzeilen if n.lower() == name), "")


def entpackte_anfrage(kopfzeilen: Kopfzeilen, koerper: bytes) -> bytes:
    """A damaged body stays as it is, for the server to refuse."""
    with suppress(Zeilenfehler):
        if kodierung := _kopfzeile(kopfzeilen, "content-encoding"):
            return entpackter_koerper(koerper, kodierung)
    return koerper


def signierte_kopfzeilen(kopfzeilen: Kopfzeilen) -> list[str]:
    """AWS refuses a request in which one of these was changed."""
    treffer = _SIGNIERTE.search(_kopfzeile(kopfzeilen, "authorization"))
    return treffer[1].split(";") if treffer else []


def hat_verlauf(anfrage: dict[str, Any]) -> bool:
    verlauf = anfrage.get("messages") or anfrage.get("contents")
    return isinstance(verlauf, list) and any(
        isinstance(n, dict) and "role" in n for n in verlauf[:1]
    )


def ist_modellanfrage(methode: str, pfad: str, koerper: bytes) -> bool:
    if methode != "POST" or not (teile := zerlege_pfad(pfad)):
        return False
    return not teile.adresse.verlangt or teile.adresse.passt_zu(_objekt(koerper))


def _objekt(koerper: bytes) -> dict[str, Any]:
    with suppress(Zeilenfehler):
        return objekt_in(koerper)
    return {}


def _warum_nicht(methode: str, pfad: str, kopfzeilen: Kopfzeilen, koerper: bytes) -> str | None:
    if _kopfzeile(kopfzeilen, "upgrade").lower() == "websocket":
        return "a WebSocket is not supported"
    if methode == "GET" and _ABRUF.search(pfad):
        return "an answer that is fetched later, as in the background, has no request beside it"
    if methode != "POST":
        return None
    if grund := next((g for muster, g in _NICHT_AUFGENOMMEN.items() if muster.search(pfad)), None):
        return grund
    if KEINE_ANTWORT.search(pfad):
        return None
    if zerlege_pfad(pfad) and "prompt" in _objekt(koerper):
        return "a cloud's model was asked in a form of its own, without `messages`"
    if _VERLAUF.search(koerper) and hat_verlauf(_objekt(koerper)):
        # The rest of a path may hold a key.
        ende = f" (it ends in {wort[0]})" if (wort := _LETZTES_WORT.search(pfad)) else ""
        return f"its path is that of no known interface{ende}"
    return None


def nicht_aufgenommen(
    methode: str, pfad: str, kopfzeilen: Kopfzeilen, koerper: bytes
) -> str | None:
    """For a request that is none for a model's answer: a warning, if it looks like one."""
    grund = _warum_nicht(methode, pfad, kopfzeilen, koerper)
    return grund and f"what looks like a model's traffic is not recorded: {grund}"
