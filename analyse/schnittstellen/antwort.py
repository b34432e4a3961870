"""Recognises the interface from a response body and reads the answer."""

from typing import Any

from msgspec import ValidationError
from msgspec.structs import replace

from analyse.begriffe import Antwort, Ende
from analyse.fehler import Zeilenfehler
from analyse.jsonwerte import als_text
from analyse.schnittstellen.anthropic import ANTHROPIC
from analyse.schnittstellen.chat import CHAT
from analyse.schnittstellen.ereignisse import Ereignisse
from analyse.schnittstellen.gemini import GEMINI
from analyse.schnittstellen.ollama import OLLAMA
from analyse.schnittstellen.responses import RESPONSES
from analyse.schnittstellen.schnittstelle import Schnittstelle
from analyse.schnittstellen.serverfehler import OHNE_STOPP, fehler_in, verwirft_aufruf

SCHNITTSTELLEN = (CHAT, RESPONSES, ANTHROPIC, OLLAMA, GEMINI)

_STOPPGRUENDE = {grund: ende for s in SCHNITTSTELLEN for grund, ende in s.stoppgruende.items()}


def ende_von(stopp: str | None, sonst: Ende = Ende.NORMAL) -> Ende:
    return _STOPPGRUENDE.get(stopp.strip().lower(), sonst) if stopp else sonst


def fehlschlag(meldung: str, bisher: Antwort | None = None, im_strom: bool = False) -> Antwort:
    ende = Ende.VERWORFEN if verwirft_aufruf(meldung, im_strom) else Ende.ABBRUCH
    return replace(bisher or Antwort(), ende=ende, fehler=meldung)


def _erkenne(ereignisse: Ereignisse) -> tuple[Schnittstelle, dict[str, Any]] | None:
    for ereignis in ereignisse.umrisse():
        for schnittstelle in SCHNITTSTELLEN:
            if schnittstelle.erkennt(ereignis):
                return schnittstelle, ereignis
    return None


def _erster_fehler(koerper: str, ereignisse: Ereignisse) -> str | None:
    # Decoding every event just to find no error would cost a line 14 % more.
    if '"error"' not in koerper and '"code"' not in koerper:
        return None
    # A Response carries its error as a field, and its own reader knows what that means.
    meldungen = (fehler_in(e) for e in ereignisse if e.get("object") != "response")
    return next(filter(None, meldungen), None)


def _lies_mit(
    ereignisse: Ereignisse, schnittstelle: Schnittstelle, erstes: dict[str, Any]
) -> Antwort:
    try:
        antwort = schnittstelle.lies(ereignisse, erstes)
    except (ValidationError, UnicodeError) as fehler:
        grund = f"the response looks like {schnittstelle.name} but is of no known shape: {fehler}"
        raise Zeilenfehler(grund) from None
    ende = ende_von(antwort.stopp, antwort.ende)
    return antwort if antwort.ende in (ende, Ende.FILTER) else replace(antwort, ende=ende)


def _ist_abgerissen(koerper: str, ereignisse: Ereignisse) -> bool:
    if any(ereignis.get("type") != "ping" for ereignis in ereignisse):
        return False
    anfang = koerper.strip()
    anfaenge = (":", "data:", "event:", "{", *(() if anfang.endswith("]") else "["))
    return any(wort.startswith(anfang[: len(wort)]) for wort in anfaenge)


def lies_antwort(koerper: str | list[Any] | dict[str, Any], status: int | None = None) -> Antwort:
    """Raises Zeilenfehler for a body of no known shape, which says nothing about the model."""
    koerper = koerper if isinstance(koerper, str) else als_text(koerper)
    ereignisse = Ereignisse(koerper)
    meldung = _erster_fehler(koerper, ereignisse)
    if status and not 200 <= status < 300:
        return fehlschlag(f"HTTP {status}: {meldung or koerper.strip()[:500]}".rstrip(": "))
    if erkannt := _erkenne(ereignisse):
        antwort = _lies_mit(ereignisse, *erkannt)
        meldung = meldung or antwort.fehler
        if ereignisse.beschaedigt or (ereignisse.strom and not antwort.stopp):
            meldung = meldung or ("the stream has a damaged event" if antwort.stopp else OHNE_STOPP)
        return fehlschlag(meldung, antwort, im_strom=True) if meldung else antwort
    if meldung:
        return fehlschlag(meldung, im_strom=True)
    if _ist_abgerissen(koerper, ereignisse):
        return fehlschlag("the response is empty or torn")
    namen = ", ".join(schnittstelle.name for schnittstelle in SCHNITTSTELLEN)
    raise Zeilenfehler(f"the response body is of no known shape (known: {namen})")
