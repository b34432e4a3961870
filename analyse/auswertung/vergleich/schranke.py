"""The gate for CI. Whatever it cannot check, it fails."""

from collections.abc import Iterator

from msgspec import Struct

from analyse.auswertung.bericht import Laufbericht
from analyse.auswertung.vergleich.ergebnis import NEUBEWERTUNG, Vergleich
from analyse.begriffe import Schrankenart


class Anspruch(Struct, frozen=True):
    art: Schrankenart | None = None
    max_latenzfaktor: float | None = None


def _ausfaelle(alt: Laufbericht, neu: Laufbericht, vergleich: Vergleich) -> Iterator[str]:
    if verloren := len(vergleich.nur_alt) + len(vergleich.ausgefallen):
        yield f"cases lost, unanswered or without soll: {verloren}"
    # Counted apart: a new `soll` can leave old dialogues unfinished, which must hide no outage.
    arten = {"request errors": [lauf.anfragefehler - lauf.unfertig for lauf in (alt, neu)]}
    if vergleich.art != NEUBEWERTUNG:
        arten["unfinished dialogues"] = [alt.unfertig, neu.unfertig]
    for art, (davor, danach) in arten.items():
        if danach * alt.runden > davor * neu.runden:
            yield f"more {art}: {danach} of {neu.runden}, against {davor} of {alt.runden}"
    if neu.uebersprungen > alt.uebersprungen:
        yield f"more unreadable lines: {neu.uebersprungen}, against {alt.uebersprungen}"


def _rueckschritte(art: Schrankenart, vergleich: Vergleich) -> Iterator[str]:
    if not (gepaart := vergleich.gepaart):
        yield "no case could be compared"
    elif art is Schrankenart.FALL or vergleich.p_wert is None:
        if gepaart.verschlechtert:
            yield f"cases that got worse: {gepaart.verschlechtert}"
    elif vergleich.signifikant and gepaart.aenderung < 0:
        yield f"a significant drop of {-100 * gepaart.aenderung:.1f} points"


def verstoesse(
    anspruch: Anspruch, alt: Laufbericht, neu: Laufbericht, vergleich: Vergleich
) -> list[str]:
    gruende = list(_ausfaelle(alt, neu, vergleich))
    if anspruch.art:
        gruende += _rueckschritte(anspruch.art, vergleich)
    if (hoechstens := anspruch.max_latenzfaktor) is not None:
        if vergleich.latenzfaktor is None:
            gruende.append("there are no latencies to hold against the bound")
        elif not vergleich.latenzfaktor <= hoechstens:
            gruende.append(
                f"latency x{vergleich.latenzfaktor:.2f}, above the bound of x{hoechstens:g}"
            )
    return [f"{vergleich.neu}: {grund}" for grund in gruende]
