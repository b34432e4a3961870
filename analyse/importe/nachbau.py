"""A request in the form of Chat Completions, for logs that keep only its parts."""

from typing import Any

from analyse.jsonwerte import lade, schreibe


def aus_json(wert: Any) -> Any:
    """An attribute is JSON text, or has been given its structure already."""
    return lade(wert) if isinstance(wert, str) else wert


def json_oder_text(wert: Any) -> str:
    return wert if isinstance(wert, str) else schreibe(wert).decode()


def chataufruf(kennung: Any, name: Any, argumente: Any) -> dict[str, Any]:
    funktion = {"name": name, "arguments": json_oder_text({} if argumente is None else argumente)}
    return {"id": kennung, "type": "function", "function": funktion}


def antwortfelder(nachricht: dict[str, Any]) -> dict[str, Any]:
    """A line's fields for a message of the model in that form."""
    aufrufe = nachricht.get("tool_calls") or ()
    return {
        "roh_inhalt": nachricht.get("content") or nachricht.get("refusal") or "",
        "denken": nachricht.get("reasoning_content") or None,
        "aufrufe": [
            {"name": f.get("name"), "arguments": f.get("arguments"), "id": aufruf.get("id")}
            for aufruf in aufrufe
            for f in [aufruf["function"]]
        ],
    }
