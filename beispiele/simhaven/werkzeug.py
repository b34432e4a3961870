"""What the two worlds share: how a tool is described, how it refuses, and what time it is."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

# The clock stands still, so that results are the same in every run.
JETZT = "2027-03-01T09:00"


class Absage(Exception):
    """A tool cannot do what was asked. The message is its result."""


def text(beschreibung: str) -> dict[str, Any]:
    return {"type": "string", "description": beschreibung}


def zahl(beschreibung: str) -> dict[str, Any]:
    return {"type": "integer", "description": beschreibung}


@dataclass(frozen=True)
class Werkzeug:
    funktion: Callable[..., object]
    beschreibung: str
    pflicht: dict[str, Any] = field(default_factory=dict)
    wahl: dict[str, Any] = field(default_factory=dict)

    @property
    def schema(self) -> dict[str, Any]:
        return {
            "type": "object",
            "properties": self.pflicht | self.wahl,
            "required": [*self.pflicht],
        }
