"""Recognises the interface from a response body and reads the answer."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from msgspec import ValidationError
from msgspec.structs import replace

from analyse.begriffe import Antwort, Ende
from analyse.fehler import Zeilenfehler
from analyse.jsonwerte import als_text
from analyse.schnittstellen.anbieter.anthropic import ANTHROPIC
from analyse.schnittstellen.anbieter.bedrock import BEDROCK, BINAERER_STROM, ist_binaerer_strom
from analyse.schnittstellen.anbieter.chat import CHAT
from analyse.schnittstellen.anbieter.cohere import COHERE
from analyse.schnittstellen.anbieter.gemini import GEMINI
from analyse.schnittstellen.anbieter.interactions import INTERACTIONS
from analyse.schnittstellen.anbieter.ollama import OLLAMA
from analyse.schnittstellen.anbieter.responses import RESPONSES
from analyse.schnittstellen.ereignisse import Ereignisse
from analyse.schnittstellen.lesen.serverfehler import (
    OHNE_STOPP,
    fehler_in,
    vermisst_aufruf,
    verwirft_aufruf,
    verworfener_text,
)
from analyse.schnittstellen.schnittstelle import Schnittstelle

SCHNITTSTELLEN = (CHAT, RESPONSES, ANTHROPIC, OLLAMA, GEMINI, BEDROCK, COHERE, INTERACTIONS)

_STOPPGRUENDE = {grund: ende for s in SCHNITTSTELLEN for grund, ende in s.stoppgruende.items()}
# These tell what became of the model's answer, which an error or a plain "stop" does not.
_GENAU = (Ende.LIMIT, Ende.FILTER, Ende.VERWORFEN)
_MIT_AUFRUF = frozenset(("tool_calls", "tool_call", "tool_use", "function_call", "requires_action"))


@lru_cache(maxsize=256)
def _bedeutung(stopp: str) -> Ende | None:
    """Gemini's OpenAI endpoint joins two reasons, as in `content_filter: SAFETY`."""
    enden = [_STOPPGRUENDE.get(teil.strip()) for teil in reversed(stopp.lower().split(":"))]
    if None in enden and not any(ende and ende is not Ende.NORMAL for ende in enden):
        return None
    return min(filter(None, enden), key=lambda ende: (ende not in _GENAU, ende is Ende.NORMAL))


def ende_von(stopp: str | None, sonst: Ende = Ende.NORMAL) -> Ende:
    ende = _bedeutung(stopp) if stopp else None
    return sonst if ende is None or ende is Ende.NORMAL else ende


def ankuendigung(antwort: Antwort) -> str | None:
    """The stop reason, if it says that the answer ends in a call."""
    for stopp in antwort.stopp, antwort.stopp_des_anbieters:
        if stopp and stopp.lower() in _MIT_AUFRUF:
            return stopp if antwort.ende is Ende.NORMAL else None
    return None


def unbekannter_stopp(antwort: Antwort) -> str | None:
    """A warning, where the verdict had to guess what the stop reason means."""
    if not antwort.stopp or _bedeutung(antwort.stopp) or antwort.ende in _GENAU:
        return None
    deutung = "a normal end" if antwort.ende is Ende.NORMAL else "an abort"
    return f"the stop reason {als_text(antwort.stopp[:60])} is unknown, and is taken for {deutung}"


def fehlschlag(meldung: str, bisher: Antwort | None = None, im_strom: bool = False) -> Antwort:
    bisher = bisher or Antwort()
    if vermisst_aufruf(meldung):
        return replace(bisher, text=bisher.text or "", ende=Ende.NORMAL, fehler=meldung)
    ende = Ende.VERWORFEN if verwirft_aufruf(meldung, im_strom) else Ende.ABBRUCH
    return replace(bisher, ende=ende, fehler=meldung)


def _gescheitert(
    ereignisse: Ereignisse, meldung: str, im_strom: bool, bisher: Antwort | None = None
) -> Antwort:
    antwort = fehlschlag(meldung, bisher, im_strom)
    if antwort.ende is Ende.NORMAL and not antwort.text:
        return replace(antwort, text=verworfener_text(ereignisse))
    return antwort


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
    ende, ursprung = ende_von(antwort.stopp, antwort.ende), antwort.stopp_des_anbieters
    if ursprung and ende not in _GENAU and ende_von(ursprung) in _GENAU:
        return replace(antwort, stopp=ursprung, ende=ende_von(ursprung))
    return antwort if antwort.ende in (ende, Ende.FILTER) else replace(antwort, ende=ende)


def _bis_zum_fehler(ereignisse: Ereignisse) -> Iterator[dict[str, Any]]:
    for ereignis in ereignisse:
        yield ereignis
        if fehler_in(ereignis):
            return


def _endete_vor_dem_fehler(ereignisse: Ereignisse) -> bool:
    """A router follows the limit with an error that only says so again."""
    davor = Ereignisse("\n".join(map(als_text, _bis_zum_fehler(ereignisse))))
    erkannt = None if ereignisse.beschaedigt else _erkenne(davor)
    return erkannt is not None and _lies_mit(davor, *erkannt).ende in _GENAU


def _ist_abgerissen(koerper: str, ereignisse: Ereignisse) -> bool:
    if any(ereignis.get("type") != "ping" for ereignis in ereignisse):
        return False
    anfang = koerper.strip()
    anfaenge = (":", "data:", "event:", "{", *(() if anfang.endswith("]") else "["))
    return any(wort.startswith(anfang[: len(wort)]) for wort in anfaenge)


def lies_antwort(
    koerper: str | list[Any] | dict[str, Any],
    status: int | None = None,
    inhaltstyp: str | None = None,
) -> Antwort:
    """Raises Zeilenfehler for a body of no known shape, which says nothing about the model."""
    koerper = koerper if isinstance(koerper, str) else als_text(koerper)
    ereignisse = Ereignisse(koerper)
    meldung = _erster_fehler(koerper, ereignisse)
    if status and not 200 <= status < 300:
        meldung = f"HTTP {status}: {meldung or koerper.strip()[:500]}".rstrip(": ")
        return _gescheitert(ereignisse, meldung, im_strom=False)
    if erkannt := _erkenne(ereignisse):
        antwort = _lies_mit(ereignisse, *erkannt)
        meldung = meldung or antwort.fehler
        if meldung and antwort.ende in _GENAU and _endete_vor_dem_fehler(ereignisse):
            return replace(antwort, fehler=meldung)
        if ereignisse.strom and not antwort.stopp and not ereignisse.abgeschlossen:
            meldung = meldung or OHNE_STOPP
        if ereignisse.beschaedigt:
            meldung = meldung or "the stream has a damaged event"
        return _gescheitert(ereignisse, meldung, ereignisse.strom, antwort) if meldung else antwort
    if meldung:
        # Ollama's stream of a single line looks like a plain body.
        return _gescheitert(ereignisse, meldung, ereignisse.strom or "ndjson" in (inhaltstyp or ""))
    if ist_binaerer_strom(koerper):
        raise Zeilenfehler(BINAERER_STROM)
    if _ist_abgerissen(koerper, ereignisse):
        return fehlschlag("the response is empty or torn")
    namen = ", ".join(schnittstelle.name for schnittstelle in SCHNITTSTELLEN)
    raise Zeilenfehler(f"the response body is of no known shape (known: {namen})")
