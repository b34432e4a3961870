"""What was changed between two runs."""

from collections.abc import Iterator

from msgspec import UNSET

from analyse.auswertung.vergleich.ergebnis import Aenderung, Vergleich
from analyse.darstellung import wortlaut as w
from analyse.darstellung.bloecke import Ansicht, Block, Eintrag, Titel
from analyse.erwartung.unterschiede import pfeil

_ZEICHEN_JE_EINTRAG = 60  # of a word diff, for each entry that a list may have
_MIN_ZEICHEN = 150
_KURZE_STELLE = 30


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


def _eintrag(aenderung: Aenderung, ansicht: Ansicht) -> Eintrag:
    kopf = f"{'tool ' if aenderung.bereich == 'werkzeug' else ''}{aenderung.name}"
    if aenderung.bereich in ("frage", "soll"):
        was, von, fall = kopf.partition(" of ")
        kopf = was + von + ansicht.name(fall)
    weitere = f" (one of {aenderung.varianten:,} such changes)" if aenderung.varianten > 1 else ""
    if aenderung.alt is UNSET and aenderung.neu is UNSET:
        return Eintrag(kopf + weitere)
    zeilen = (_gekuerzt(zeile, ansicht) for zeile in _zeilen(aenderung, ansicht.alle))
    return Eintrag(f"{kopf}{weitere}:", tuple(zeilen))


def aenderungen(vergleich: Vergleich, ansicht: Ansicht) -> Iterator[Block]:
    if alle := vergleich.aenderungen:
        yield Titel(f"What was changed ({len(alle):,})")
        gezeigt = ansicht.gezeigt and ansicht.dringende
        yield from (_eintrag(aenderung, ansicht) for aenderung in alle[:gezeigt])
        yield from w.weitere(len(alle), gezeigt)
