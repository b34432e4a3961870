"""One message of a request's history, on whichever interface: who says it, and its text."""

import hashlib
from typing import Any

from analyse.jsonwerte import normalform

_MEDIEN = ("image", "audio", "video", "document")
_MEDIENFELDER = ("image_url", "source", "inlineData", "input_audio")
_TEXTFELDER = ("content", "text", "parts", "guardContent", "citationsContent")
_ROLLEN = {
    "message": "user",
    "user_input": "user",
    "system_input": "system",
    "model_output": "assistant",
    "function_result": "tool",
}


def _medium(teil: dict[str, Any]) -> str:
    """The same words about another picture are another question."""
    return f"[{hashlib.sha256(normalform(teil)).hexdigest()[:12]}]"


def _hat_art(teil: Any, arten: tuple[str, ...]) -> bool:
    return isinstance(teil, dict) and teil.get("type") in arten


def text_in(inhalt: Any) -> str:
    if isinstance(inhalt, str):
        return inhalt
    if isinstance(inhalt, list):
        return "".join(map(text_in, inhalt))
    if not isinstance(inhalt, dict) or (art := inhalt.get("type")) == "tool_result":
        return ""
    if art == "user_input" and isinstance(teile := inhalt.get("content"), list):
        return "".join(_medium(t) if _hat_art(t, _MEDIEN) else text_in(t) for t in teile)
    for feld in _TEXTFELDER:
        if feld in inhalt:
            return text_in(inhalt[feld])
    # Bedrock names a block's kind by its only key.
    medien = _MEDIENFELDER + _MEDIEN if len(inhalt) == 1 else _MEDIENFELDER
    return "" if inhalt.keys().isdisjoint(medien) else _medium(inhalt)


def rolle_von(nachricht: Any) -> str:
    if not isinstance(nachricht, dict):
        return "user"
    if rolle := nachricht.get("role"):
        return str(rolle)
    art = str(nachricht.get("type", "message"))
    return _ROLLEN.get(art) or ("tool" if art.endswith("_output") else "assistant")


def als_nachrichten(verlauf: Any) -> list[Any]:
    """Interactions also takes the parts of the user's message in place of a history."""
    eintraege = verlauf if isinstance(verlauf, list) else [verlauf]
    erster = eintraege[0] if eintraege else None
    if isinstance(erster, dict) and "role" not in erster and _hat_art(erster, ("text", *_MEDIEN)):
        return [{"type": "user_input", "content": eintraege}]
    return eintraege
