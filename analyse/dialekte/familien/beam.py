"""Beam: harmony's header with the constraint `xml`, then a tag per argument."""

from analyse.dialekte.familien import harmony
from analyse.dialekte.form import NAME, Dialekt, Form, Fund, Text
from analyse.dialekte.scanner.tags import ATTRIBUT, Tagleser, auf_eigener_zeile

_KOPF = rf"(?={NAME}\s*+<\|channel\|>\w++\s*+<\|constrain\|>xml\s*+<\|message\|>(?!\s*+\{{))"
_WERTE = Tagleser(
    "<rfl:parameter",
    rf"{ATTRIBUT}\s*+>",
    "</rfl:parameter>",
    *harmony.SCHLUSS,
    wandle=auf_eigener_zeile,
)


def _lies(text: Text, _start: int, stelle: int) -> Fund:
    name = harmony.empfaenger(text, stelle)
    return _WERTE.lies(text, name[1], name.end())


BEAM = Dialekt(tuple(Form(kopf, _lies) for kopf in harmony.mit_empfaenger(_KOPF)))
