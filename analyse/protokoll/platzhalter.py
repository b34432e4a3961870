"""What stands in for a credential.

Placeholders are numbered by first appearance in a conversation, so they tell its credentials apart
and give nothing of them away.
"""

import re
from collections.abc import Iterator
from itertools import count

from analyse.jsonwerte import schreibe

GESCHWAERZT = "[redacted]"
# In an expectation, a credential of which nobody can tell the number.
UNBEKANNTER = "[redacted-?]"
ANFANG = GESCHWAERZT.removesuffix("]")
MIN_LAENGE = 6  # of any value that is replaced

PLATZHALTER = re.compile(r"(\[redacted(?:-\d+)?\])")


def hat_platzhalter(wert: object) -> bool:
    return ANFANG.encode() in schreibe(wert)


def platzhalter_in(wert: object) -> set[str]:
    return set(PLATZHALTER.findall(schreibe(wert).decode()))


def freie_platzhalter(belegt: str) -> Iterator[str]:
    """In order, without those that this text has."""
    alle = (f"{ANFANG}-{nummer}]" if nummer > 1 else GESCHWAERZT for nummer in count(1))
    return (platzhalter for platzhalter in alle if platzhalter not in belegt)


def ohne_nummern(text: str) -> str:
    return PLATZHALTER.sub(GESCHWAERZT, text) if ANFANG in text else text
