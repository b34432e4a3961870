"""What was changed between two runs."""

from collections.abc import Iterator

from msgspec import UNSET

from analyse.auswertung.vergleich.ergebnis import Aenderung, Vergleich, Wortwechsel
from analyse.auswertung.vergleich.wortdiff import Stueck, wortstuecke
from analyse.darstellung import wortlaut as w
from analyse.darstellung.bloecke import Ansicht, Block, Eintrag, Titel
from analyse.darstellung.sprache import FACHLICH, Sprache
from analyse.erwartung.wertdiff import pfeil, werttext, werttexte

_ZEICHEN_JE_EINTRAG = 60  # of a word diff, for each entry that a list may have
_MIN_ZEICHEN = 150
_KURZE_STELLE = 30
_URSACHEN = {"limit": "limit", "lesung": "reading", "erwartung": "expectation"}
_MAX_EINGRIFFE = 3


def ursache(name: str, vergleich: Vergleich, sprache: Sprache = FACHLICH) -> str:
    """What the limit does not explain goes by the name of what was changed, or may have been."""
    eingriffe = list(map(sprache.begriff, vergleich.eingriffe)) or ["model"]
    if "model" in vergleich.unverglichen and "model" not in eingriffe:
        eingriffe.append("model")
    if len(eingriffe) > _MAX_EINGRIFFE:
        eingriffe = [*eingriffe[: _MAX_EINGRIFFE - 1], "another change"]
    return " and ".join(_URSACHEN.get(teil) or " or ".join(eingriffe) for teil in name.split("+"))


def gekuerzt(zeile: str, ansicht: Ansicht) -> str:
    hoechstens = max(_ZEICHEN_JE_EINTRAG * ansicht.eintraege, _MIN_ZEICHEN)
    if ansicht.alle or len(zeile) <= hoechstens:
        return zeile
    return f"{zeile[:hoechstens]} ... ({len(zeile) - hoechstens:,} more characters; --alle)"


def stuecke(aenderung: Aenderung | Wortwechsel, ganz: bool) -> list[Stueck]:
    if aenderung.wortdiff:
        return list(wortstuecke(aenderung.alt or "", aenderung.neu or ""))
    alt, neu = werttexte(aenderung.alt, aenderung.neu, ganz)
    return [Stueck(alt, "weg"), Stueck(" → "), Stueck(neu, "dazu")]


def _zeilen(aenderung: Aenderung, ganz: bool) -> list[str]:
    if aenderung.bereich == "auftakt" and aenderung.alt == aenderung.neu:
        return [f"{werttext(aenderung.neu, ganz)} has moved"]
    if not aenderung.wortdiff:
        return [pfeil(aenderung.alt, aenderung.neu, ganz)]
    alle = stuecke(aenderung, ganz)
    geaenderte = [stueck for stueck in alle if stueck.art != "gleich"]
    arten = [stueck.art for stueck in geaenderte if len(stueck.text) > _KURZE_STELLE]
    if len(geaenderte) != 2 or arten != ["weg", "dazu"]:
        return [aenderung.wortdiff]
    # Where one stretch was rewritten, the old wording stands above the new.
    return [
        zeichen + "".join(stueck.text for stueck in alle if stueck.art != ohne).strip()
        for zeichen, ohne in (("- ", "dazu"), ("+ ", "weg"))
    ]


def hat_werte(aenderung: Aenderung) -> bool:
    return aenderung.alt is not UNSET or aenderung.neu is not UNSET


def titel(aenderung: Aenderung, ansicht: Ansicht) -> str:
    name = aenderung.name
    kopf = f"tool {name}" if aenderung.bereich == "werkzeug" else ansicht.sprache.begriff(name)
    if aenderung.fall is not None:
        kopf += f" of {ansicht.name(aenderung.fall)}"
    weitere = f" (one of {aenderung.varianten:,} such changes)" if aenderung.varianten > 1 else ""
    return kopf + weitere


def eintrag(aenderung: Aenderung, ansicht: Ansicht) -> Eintrag:
    if not hat_werte(aenderung):
        return Eintrag(titel(aenderung, ansicht))
    zeilen = (gekuerzt(zeile, ansicht) for zeile in _zeilen(aenderung, ansicht.alle))
    return Eintrag(f"{titel(aenderung, ansicht)}:", tuple(zeilen))


def nach_gewicht(vergleich: Vergleich) -> list[Aenderung]:
    """Model and system prompt first, so that no list is cut before them."""
    return sorted(vergleich.aenderungen, key=lambda a: a.bereich not in ("modell", "auftakt"))


def aenderungen(vergleich: Vergleich, ansicht: Ansicht) -> Iterator[Block]:
    if alle := nach_gewicht(vergleich):
        yield Titel(f"What was changed ({len(alle):,})")
        gezeigt = ansicht.gezeigt and ansicht.dringende
        yield from (eintrag(aenderung, ansicht) for aenderung in alle[:gezeigt])
        yield from w.weitere(len(alle), gezeigt)
