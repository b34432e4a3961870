"""Simhaven's tools by name, each time with fresh data, and how one is called."""

import json
from typing import Any

import jsonschema_rs

from .kalender import Kalenderwelt
from .kontakte import Kontaktwelt
from .werkzeug import Absage, Werkzeug

Welt = dict[str, Werkzeug]


def neue_welt() -> Welt:
    werkzeuge = [*Kalenderwelt().werkzeuge(), *Kontaktwelt().werkzeuge()]
    return {werkzeug.funktion.__name__: werkzeug for werkzeug in werkzeuge}


def rufe_auf(welt: Welt, name: str, argumente: dict[str, Any]) -> tuple[str, bool]:
    """The result's text, and whether it is a refusal."""
    if not (werkzeug := welt.get(name)):
        return f"There is no tool {name}.", True
    try:
        jsonschema_rs.validate(werkzeug.schema | {"additionalProperties": False}, argumente)
        return json.dumps(werkzeug.funktion(**argumente), ensure_ascii=False), False
    except jsonschema_rs.ValidationError as fehler:
        return f"Invalid arguments: {fehler.message}.", True
    except (Absage, OverflowError) as absage:
        return str(absage), True
