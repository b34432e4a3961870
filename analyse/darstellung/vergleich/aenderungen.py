"""What was changed between two runs."""

import re
from collections.abc import Iterator
from typing import Literal

from msgspec import UNSET, Struct

from analyse.auswertung.vergleich.ergebnis import Aenderung, Vergleich
from analyse.darstellung import wortlaut as w
from analyse.darstellung.bloecke import Ansicht, Block, Eintrag, Titel
from analyse.erwartung.unterschiede import pfeil, werttexte

_ZEICHEN_JE_EINTRAG = 60  # of a word diff, for each entry that a list may have
_MIN_ZEICHEN = 150
_KURZE_STELLE = 30
_MARKIERTES = re.compile(r"(\[-.*?-\]|\{\+.*?\+\})", re.DOTALL)


def _gekuerzt(zeile: str, ansicht: Ansicht) -> str:
    hoechstens = max(_ZEICHEN_JE_EINTRAG * ansicht.eintraege, _MIN_ZEICHEN)
    if ansicht.alle or len(zeile) <= hoechstens:
        return zeile
    return f"{zeile[:hoechstens]} ... ({len(zeile) - hoechstens:,} more characters; --alle)"


def _zeilen(aenderung: Aenderung, ganz: bool) -> list[str]:
    if not (diff := aenderung.wortdiff):
        return [pfeil(aenderung.alt, aenderung.neu, ganz)]
    # Where one stretch was rewritten, the old wording stands above the new.
    davor, _, danach = diff.partition("-]{+")
    vorn, _, weg = davor.rpartition("[-")
    dazu, _, hinten = danach.partition("+}")
    einzige = diff.count("[-") == diff.count("{+") == 1
    if einzige and min(len(weg), len(dazu)) > _KURZE_STELLE:
        return [f"- {vorn}{weg}{hinten}", f"+ {vorn}{dazu}{hinten}"]
    return [diff]


class Stueck(Struct, frozen=True):
    text: str
    art: Literal["gleich", "weg", "dazu"] = "gleich"


def stuecke(aenderung: Aenderung, ganz: bool) -> Iterator[Stueck]:
    """For a renderer that can mark what went and what came."""
    if not aenderung.wortdiff:
        alt, neu = werttexte(aenderung.alt, aenderung.neu, ganz)
        yield from (Stueck(alt, "weg"), Stueck(" → "), Stueck(neu, "dazu"))
        return
    for text in _MARKIERTES.split(aenderung.wortdiff):
        if _MARKIERTES.fullmatch(text):
            yield Stueck(text[2:-2], "weg" if text[0] == "[" else "dazu")
        else:
            yield Stueck(text)


def hat_werte(aenderung: Aenderung) -> bool:
    return aenderung.alt is not UNSET or aenderung.neu is not UNSET


def titel(aenderung: Aenderung, ansicht: Ansicht) -> str:
    kopf = f"{'tool ' if aenderung.bereich == 'werkzeug' else ''}{aenderung.name}"
    if aenderung.bereich in ("frage", "soll"):
        was, von, fall = kopf.partition(" of ")
        kopf = was + von + ansicht.name(fall)
    weitere = f" (one of {aenderung.varianten:,} such changes)" if aenderung.varianten > 1 else ""
    return kopf + weitere


def _eintrag(aenderung: Aenderung, ansicht: Ansicht) -> Eintrag:
    if not hat_werte(aenderung):
        return Eintrag(titel(aenderung, ansicht))
    zeilen = (_gekuerzt(zeile, ansicht) for zeile in _zeilen(aenderung, ansicht.alle))
    return Eintrag(f"{titel(aenderung, ansicht)}:", tuple(zeilen))


def aenderungen(vergleich: Vergleich, ansicht: Ansicht) -> Iterator[Block]:
    if alle := vergleich.aenderungen:
        yield Titel(f"What was changed ({len(alle):,})")
        gezeigt = ansicht.gezeigt and ansicht.dringende
        yield from (_eintrag(aenderung, ansicht) for aenderung in alle[:gezeigt])
        yield from w.weitere(len(alle), gezeigt)
