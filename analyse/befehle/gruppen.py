"""Lets commands share options: a parameter whose type is a dataclass stands for its fields."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any


def mit_gruppen(befehl: Callable[..., None]) -> Callable[..., None]:
    """The command as typer wants it, with a parameter per option."""
    eigene = inspect.signature(befehl).parameters
    gruppen = {
        name: inspect.signature(parameter.annotation).parameters
        for name, parameter in eigene.items()
        if hasattr(parameter.annotation, "__dataclass_fields__")
    }

    @wraps(befehl)
    def flach(**werte: Any) -> None:
        for name, felder in gruppen.items():
            werte[name] = eigene[name].annotation(**{feld: werte.pop(feld) for feld in felder})
        befehl(**werte)

    alle = [parameter for name, parameter in eigene.items() if name not in gruppen]
    alle += (parameter for felder in gruppen.values() for parameter in felder.values())
    alle = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in alle]
    vars(flach)["__signature__"] = inspect.Signature(alle)
    return flach
