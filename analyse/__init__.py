"""Judge, report and compare recorded LLM tool calls. The names here are the whole public API."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from analyse.api import beurteile, lies_lauf, vergleiche
    from analyse.begriffe import Aufruf, Befund, Urteil
    from analyse.dialekte.eigener import Unlesbar
    from analyse.fehler import Eingabefehler

__all__ = [
    "Aufruf",
    "Befund",
    "Eingabefehler",
    "Unlesbar",
    "Urteil",
    "beurteile",
    "lies_lauf",
    "vergleiche",
]


def __getattr__(name: str) -> object:
    # On first use, so that the commands start quickly.
    if name not in __all__:
        raise AttributeError(f"module 'analyse' has no attribute {name!r}")
    return getattr(import_module("analyse.api"), name)
