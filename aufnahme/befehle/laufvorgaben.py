"""Which of a project's `[lauf]` defaults hold for a command."""

import os
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar

import typer

from aufnahme.befehle.optionen import Frageoptionen, Serveroptionen
from aufnahme.variablen import WIEDERGABE

if TYPE_CHECKING:
    from analyse.erwartung.projektdatei import Vorgaben

Optionen = TypeVar("Optionen", bound=Frageoptionen | Serveroptionen)

# An option also takes the place of the key that would not go with it.
_VERDRAENGT = {
    "url": "schluessel_variable",
    "mcp": "werkzeuge",
    "max_tokens": "max_completion_tokens",
    "max_completion_tokens": "max_tokens",
}
# What a run does not give, so that the file's value holds beside --wie too.
_ZUM_SERVER = {"url", "schluessel_variable", "parallel", "versuche", "timeout", "aufwaermen"}


def geltende_vorgaben(vorgaben: "Vorgaben", aufruf: typer.Context) -> dict[str, Any]:
    """The file's values for the options that were not typed."""
    quellen = {name: aufruf.get_parameter_source(name) for name in aufruf.params}
    getippt = {name for name, quelle in quellen.items() if quelle and quelle.name == "COMMANDLINE"}
    if WIEDERGABE in os.environ:
        getippt.add("url")  # a replay stands in for the file's server
    getippt |= {_VERDRAENGT[name] for name in getippt & _VERDRAENGT.keys()}
    werte = vorgaben.werte | vorgaben.werte.get("lauf", {})
    if "wie" in getippt:
        # What a server speaks goes with its URL.
        mit_url = {"schnittstelle"} if "url" in werte.keys() - getippt else set()
        getippt |= werte.keys() - _ZUM_SERVER - mit_url - {"faelle"}
    return {name: wert for name, wert in werte.items() if name not in getippt}


def mit_vorgaben(optionen: Optionen, geltende: dict[str, Any]) -> Optionen:
    return replace(optionen, **{n: wert for n, wert in geltende.items() if hasattr(optionen, n)})
