"""What an answer or a round does, as features that need no expectation.

The tables keep each feature as a number of four bytes. Its name is read again where it is shown.
"""

import re
import zlib
from array import array
from collections.abc import Iterable, Iterator
from enum import StrEnum, auto
from functools import lru_cache
from itertools import islice

from msgspec import Struct

from analyse.begriffe import Befund, Hinweis
from analyse.erwartung.muster import maskiere
from analyse.jsonwerte import normalform, textsumme
from analyse.runden.schritt import Tat
from analyse.urteil.beurteilung import BeurteilteZeile
from analyse.urteil.runde import BeurteilteRunde
from analyse.urteil.schritt import tat_von

MAX_WOERTER = 60  # of one answer, so that memory does not grow with its length
_WORT = re.compile(r"\w+(?:['\u2019]\w+)*")


class Merkmalsart(StrEnum):
    """Of features that say the same, the one of the earlier kind is shown."""

    ANFRAGEFEHLER = auto()
    OHNE_ERGEBNIS = auto()
    KAPUTTE_ARGUMENTE = auto()
    FORMATFEHLER = auto()  # of a call in text
    ABGESCHNITTEN = auto()
    GEFILTERT = auto()
    KEINE_ANTWORT = auto()
    NUR_IM_TEXT = auto()
    AUFGELEGT = auto()
    UNBEKANNTES_WERKZEUG = auto()
    SCHEMA_VERLETZT = auto()
    WERKZEUG = auto()
    ARGUMENT = auto()
    WERT = auto()
    FEHLSCHLAG = auto()
    WIEDERHOLUNG = auto()
    PARALLEL = auto()
    OHNE_AUFRUF = auto()
    WORT = auto()
    AUFRUFE = auto()
    ZUEGE = auto()
    ABWEICHUNG = auto()  # rounds agree less across the runs than within them
    EINZELGAENGER = auto()  # no other round of its case agrees with it
    ABLAUF = auto()  # as ABWEICHUNG, in all calls and their steps
    WORTLAUT = auto()  # the same, in the last words


ARTEN: list[Merkmalsart] = list(Merkmalsart)
# A round that was cut short has one of these, and no other.
ABBRUECHE = (Merkmalsart.ANFRAGEFEHLER, Merkmalsart.OHNE_ERGEBNIS)
# A code has the number of its kind above these bits, and a checksum in them.
ARTSTELLE = 27
_SUMMENBITS = (1 << ARTSTELLE) - 1
_HINWEISE = {h: Merkmalsart[h.name] for h in Hinweis if h.name in Merkmalsart.__members__}


@lru_cache(maxsize=4096)
def _code(art: Merkmalsart, werkzeug: str, argument: str) -> int:
    return ARTEN.index(art) << ARTSTELLE | textsumme(f"{werkzeug}\0{argument}") & _SUMMENBITS


class Merkmal(Struct, frozen=True, gc=False):
    art: Merkmalsart
    werkzeug: str = ""
    argument: str = ""
    inhalt: bytes = b""  # a value as JSON, or words

    @property
    def code(self) -> int:
        code = _code(self.art, self.werkzeug, self.argument)
        return code ^ zlib.crc32(self.inhalt, code) & _SUMMENBITS if self.inhalt else code


def als_codes(merkmale: Iterable[Merkmal]) -> bytes:
    return array("I", [merkmal.code for merkmal in merkmale]).tobytes()


def _zu_worten(text: str) -> Iterator[Merkmal]:
    """All of it as one, which a stock phrase shows in, and its first different words."""
    woerter = _WORT.findall(text.casefold())
    for wort in islice(dict.fromkeys([" ".join(woerter), *woerter]), MAX_WOERTER + 1):
        yield Merkmal(Merkmalsart.WORT, "", "", wort.encode(errors="replace"))


def merkmale_der_antwort(beurteilt: BeurteilteZeile) -> Iterator[Merkmal]:
    """Each call gives its tool anew, and a value follows its argument."""
    urteil, regeln, tat = beurteilt.urteil, beurteilt.optionen.regeln, tat_von(beurteilt)
    if urteil.befund is Befund.ABGESCHNITTEN or urteil.befund is Befund.GEFILTERT:
        yield Merkmal(Merkmalsart(urteil.befund))
    elif urteil.bruch:
        im_text = urteil.bruch.nativer_aufruf is None
        yield Merkmal(Merkmalsart.FORMATFEHLER if im_text else Merkmalsart.KAPUTTE_ARGUMENTE)
    elif tat is Tat.SCHWEIGT:
        yield Merkmal(Merkmalsart.KEINE_ANTWORT)
    for hinweis in urteil.hinweise:
        if art := _HINWEISE.get(hinweis):
            yield Merkmal(art)
    if urteil.ist[1:] or beurteilt.antwort.aufrufe[1:]:
        yield Merkmal(Merkmalsart.PARALLEL)
    for aufruf in map(regeln.vergleichsform, urteil.ist) if regeln else urteil.ist:
        yield Merkmal(Merkmalsart.WERKZEUG, aufruf.name)
        for name, wert in aufruf.arguments.items():
            yield Merkmal(Merkmalsart.ARGUMENT, aufruf.name, name)
            yield Merkmal(Merkmalsart.WERT, aufruf.name, name, normalform(wert))
    if tat is Tat.SPRICHT and (worte := beurteilt.worte):
        yield from _zu_worten(maskiere(worte, regeln.maskiere))


def merkmale_der_ergebnisse(runde: BeurteilteRunde) -> Iterator[Merkmal]:
    """What no single answer shows."""
    bisherige = set()
    for versuch in (aufruf.versuch for aufruf in runde.aufrufe):
        if not (ergebnis := versuch.ergebnis):
            continue
        if ergebnis.ist_fehlschlag:
            yield Merkmal(Merkmalsart.FEHLSCHLAG, versuch.name)
            yield Merkmal(Merkmalsart.FEHLSCHLAG)
        # Most rounds that are judged step by step never get here, so none of them may count.
        if not (runde.je_zug or versuch.wartet):
            aufruf = runde.regeln.vergleichsschluessel(versuch.aufruf), ergebnis.summe
            if aufruf in bisherige:
                yield Merkmal(Merkmalsart.WIEDERHOLUNG)
            bisherige.add(aufruf)
