"""Error bodies, and the few that blame the model rather than the request."""

import re
from typing import Any

from analyse.jsonwerte import als_text

OHNE_STOPP = "the stream ended without a stop reason"

# llama.cpp (two wordings), Ollama (two), Groq.
_VERWORFEN = re.compile(
    r"failed to parse input at pos|does not match the expected .{0,60}format"
    r"|error parsing tool call|XML syntax error on line|tool_use_failed",
    re.IGNORECASE,
)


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


def verwirft_aufruf(meldung: str) -> bool:
    return _VERWORFEN.search(meldung) is not None
