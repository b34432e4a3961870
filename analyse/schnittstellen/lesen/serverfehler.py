"""Error bodies: the few that blame the model, and those after which no request can succeed."""

import re
from typing import Any

from analyse.jsonwerte import als_text
from analyse.schnittstellen.ereignisse import Ereignisse

OHNE_STOPP = "the stream ended without a stop reason"

_TIMEOUT = re.compile(r"time[d ]*out|HTTP (?:408|504)", re.IGNORECASE)
# A server that refuses a request may well name its `timeout` field.
_NUR_ERWAEHNT = re.compile(
    r"^HTTP 4(?!08)|(?:parameter|argument|field|property)\W+\w*timeout|timeout\W* must",
    re.IGNORECASE,
)
# llama.cpp (two wordings), Ollama (two), Groq.
_VERWORFEN = re.compile(
    r"failed to parse input at pos|does not match the expected .{0,60}format"
    r"|error parsing tool call|XML syntax error on line|tool_use_failed",
    re.IGNORECASE,
)
# Groq gives this the code of a rejected call too.
_OHNE_AUFRUF = re.compile(r"did not call a tool", re.IGNORECASE)
# Any Go program may say some of these about any JSON. So they count only as the whole message of
# a 500 or of an error in mid-stream, with Ollama's error type or none.
_OLLAMAS_PARSER = re.compile(
    r"(?:failed to parse (?:JSON|XML): |incomplete GLM tool call|mismatched arg_key"
    r"|tool '[^']*' not found|empty function name|unexpected end of JSON input"
    # An opening '<' is a gateway's HTML page, and a Go type named ...Request is our own body.
    r"|invalid character (?!'<' looking for beginning of value)'"
    r"|json: cannot unmarshal (?!.*Request))"
    r"(?!.* \((?!api_error)\w+\)$)",
    re.DOTALL,
)
# OpenAI (two), Anthropic (three).
_KEIN_GUTHABEN = re.compile(
    r"insufficient_quota|billing_hard_limit_reached|enforced_spend_limit_reached"
    r"|credit balance is too low|reached your specified (?:workspace )?API usage limits"
)
_FALSCHER_SCHLUESSEL = re.compile(r"(?:invalid|incorrect) api.key|api.key.(?:not valid|invalid)")
_FALSCHES_MODELL = re.compile(r"model_not_found|(?:invalid|unknown|not a valid|no such) model")


def fehlertext(fehler: Any) -> str:
    if not isinstance(fehler, dict):
        return fehler if isinstance(fehler, str) else als_text(fehler)
    art = fehler.get("code") if isinstance(fehler.get("code"), str) else fehler.get("type")
    meldung = fehler.get("message") or als_text(fehler)
    return f"{meldung} ({art})" if art and art != "error" else str(meldung)


def fehler_in(ereignis: dict[str, Any]) -> str | None:
    if fehler := ereignis.get("error"):
        return fehlertext(fehler)
    if ereignis.get("object") == "error" or ereignis.get("type") == "error":
        return fehlertext(ereignis)
    if "code" in ereignis and isinstance(ereignis.get("message"), str):
        return fehlertext(ereignis)
    return None


def ist_timeout(meldung: str) -> bool:
    return bool(_TIMEOUT.search(meldung)) and not _NUR_ERWAEHNT.search(meldung)


def verwirft_aufruf(meldung: str, im_strom: bool = False) -> bool:
    kern = meldung.removeprefix("HTTP 500: ")
    von_ollama = (im_strom or kern != meldung) and _OLLAMAS_PARSER.match(kern)
    return bool(von_ollama or _VERWORFEN.search(meldung))


def vermisst_aufruf(meldung: str) -> bool:
    """The request demanded a call, and the model attempted none."""
    return _OHNE_AUFRUF.search(meldung) is not None


def verworfener_text(ereignisse: Ereignisse) -> str:
    fehler = (e["error"] for e in ereignisse if isinstance(e.get("error"), dict))
    return next((t for f in fehler if isinstance(t := f.get("failed_generation"), str)), "")


def verschweigt_fehler(koerper: str) -> bool:
    """Ollama's /v1 drops the text of an error in mid-stream, which may be a rejected call."""
    return '"fp_ollama"' in koerper


def meldet_falschen_schluessel(meldung: str) -> bool:
    return _FALSCHER_SCHLUESSEL.search(meldung.lower()) is not None


def meldet_falsches_modell(meldung: str) -> bool:
    klein = meldung.lower()
    fehlt = "model" in klein and ("not found" in klein or "does not exist" in klein)
    return fehlt or _FALSCHES_MODELL.search(klein) is not None


def meldet_falschen_pfad(meldung: str) -> bool:
    return "unexpected endpoint" in meldung.lower()


def meldet_kein_guthaben(status: int, koerper: str, meldung: str) -> bool:
    """The telling word may stand in any field of the error, not only in its `meldung`."""
    if status == 402 or _KEIN_GUTHABEN.search(meldung):
        return True
    return _KEIN_GUTHABEN.search(koerper) is not None and any(
        fehler_in(e) and _KEIN_GUTHABEN.search(als_text(e)) for e in Ereignisse(koerper)
    )
