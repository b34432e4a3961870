"""The derived id, which a case gets where nobody has named it."""

import hashlib
import re
from collections.abc import Iterable

from analyse.jsonwerte import normalform
from analyse.protokoll.platzhalter import ohne_nummern

ABGELEITET = "frage-"
_ABGELEITET = re.compile(ABGELEITET + "[0-9a-f]{12}")


def fallkennung(fragen: Iterable[str]) -> str:
    """An id that the same conversation gets in every run, whatever came before it."""
    return ABGELEITET + hashlib.sha256(normalform(list(map(ohne_nummern, fragen)))).hexdigest()[:12]


def ist_abgeleitet(fall: str) -> bool:
    return _ABGELEITET.fullmatch(fall) is not None
