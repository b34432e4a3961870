"""Recognises the interface from a response body and reads the answer."""

from typing import Any

from msgspec import ValidationError
from msgspec.structs import replace

from analyse.begriffe import Antwort, Ende
from analyse.fehler import Zeilenfehler
from analyse.schnittstellen.anthropic import ANTHROPIC
from analyse.schnittstellen.chat import CHAT
from analyse.schnittstellen.ereignisse import lies_ereignisse
from analyse.schnittstellen.gemini import GEMINI
from analyse.schnittstellen.ollama import OLLAMA
from analyse.schnittstellen.responses import RESPONSES
from analyse.schnittstellen.schnittstelle import Schnittstelle
from analyse.schnittstellen.serverfehler import OHNE_STOPP, fehler_in, verwirft_aufruf

SCHNITTSTELLEN = (CHAT, RESPONSES, ANTHROPIC, OLLAMA, GEMINI)

_STOPPGRUENDE = {grund: ende for s in SCHNITTSTELLEN for grund, ende in s.stoppgruende.items()}


def ende_von(stopp: str | None, sonst: Ende = Ende.NORMAL) -> Ende:
    return _STOPPGRUENDE.get(stopp.strip().lower(), sonst) if stopp else sonst


def gescheitert(meldung: str, bisher: Antwort | None = None) -> Antwort:
    ende = Ende.VERWORFEN if verwirft_aufruf(meldung) else Ende.ABBRUCH
    return replace(bisher or Antwort(), ende=ende, fehler=meldung)


def _erkannt(ereignisse: list[dict[str, Any]]) -> Schnittstelle | None:
    for ereignis in ereignisse:
        for schnittstelle in SCHNITTSTELLEN:
            if schnittstelle.erkennt(ereignis):
                return schnittstelle
    return None


def _erster_fehler(ereignisse: list[dict[str, Any]]) -> str | None:
    for ereignis in ereignisse:
        # A Response carries its error as a field, and its own reader knows what that means.
        if ereignis.get("object") != "response" and (meldung := fehler_in(ereignis)):
            return meldung
    return None


def _gelesen(schnittstelle: Schnittstelle, ereignisse: list[dict[str, Any]]) -> Antwort:
    try:
        antwort = schnittstelle.lies(ereignisse)
    except ValidationError as fehler:
        grund = f"the response looks like {schnittstelle.name} but is of no known shape: {fehler}"
        raise Zeilenfehler(grund) from None
    if antwort.ende is Ende.FILTER:
        return antwort
    ende = ende_von(antwort.stopp, antwort.ende)
    return antwort if ende is antwort.ende else replace(antwort, ende=ende)


def lies_antwort(koerper: str | list[Any] | dict[str, Any], status: int | None = None) -> Antwort:
    """Raises Zeilenfehler for a body of no known shape, which says nothing about the model."""
    if isinstance(koerper, str):
        werte, strom, heil = lies_ereignisse(koerper)
    else:
        strom, heil = isinstance(koerper, list), True
        werte = koerper if isinstance(koerper, list) else [koerper]
    ereignisse = [wert for wert in werte if isinstance(wert, dict)]
    meldung = _erster_fehler(ereignisse)
    if status and not 200 <= status < 300:
        return gescheitert(f"HTTP {status}: {meldung or str(koerper).strip()[:500]}".rstrip(": "))
    if schnittstelle := _erkannt(ereignisse):
        antwort = _gelesen(schnittstelle, ereignisse)
        meldung = meldung or antwort.fehler or (None if heil else "the stream has a damaged event")
        meldung = meldung or (OHNE_STOPP if strom and not antwort.stopp else None)
        return gescheitert(meldung, antwort) if meldung else antwort
    if meldung:
        return gescheitert(meldung)
    if _ist_abgerissen(koerper, ereignisse, heil):
        return gescheitert("the response is empty or torn")
    namen = ", ".join(schnittstelle.name for schnittstelle in SCHNITTSTELLEN)
    raise Zeilenfehler(f"the response body is of no known shape (known: {namen})")


def _ist_abgerissen(koerper: object, ereignisse: list[dict[str, Any]], heil: bool) -> bool:
    if not isinstance(koerper, str) or any(e.get("type") != "ping" for e in ereignisse):
        return False
    anfang = koerper.lstrip()
    anfaenge = (":", "data:", "event:", *(() if heil else "{["))
    return any(wort.startswith(anfang[: len(wort)]) for wort in anfaenge)
