"""A round as it was spoken: per step the user's new messages, the answer, and the results."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from analyse.protokoll.zeile import Anfragebeleg
from analyse.schnittstellen.lesen.anfrage import Anfrageverlauf, gespraech
from analyse.schnittstellen.lesen.verlauf import anschluss_von, letzte_ergebnisse, ordne_zu
from analyse.urteil.beurteilung import BeurteilteZeile
from analyse.urteil.runde import Runde, Rundenaufruf
from analyse.urteil.schritt import eigene_ergebnisse


class Ausfuehrung(Struct, frozen=True):
    """A call, and what its tool returned, if that was recorded."""

    aufruf: Rundenaufruf
    ergebnis: str | None


class Wortwechsel(Struct, frozen=True):
    """`fragen` are the user's messages since the step before, and `auftakt` a new system prompt."""

    auftakt: str | None
    fragen: list[str]
    schritt: BeurteilteZeile
    ausfuehrungen: list[Ausfuehrung]


def _gespraech(beleg: Anfragebeleg) -> Anfrageverlauf:
    if beleg.koerper:
        return gespraech(beleg.koerper)
    return Anfrageverlauf(beleg.auftakt or "", [beleg.frage] if beleg.frage else [], 0, 0)


def _neue_fragen(beleg: Anfragebeleg, alle: list[str], bisher: list[str]) -> list[str]:
    anschluss = anschluss_von(beleg.koerper)
    mit_verlauf = not (anschluss.vorgaenger or anschluss.faden) and alle[: len(bisher)] == bisher
    return alle[len(bisher) :] if mit_verlauf else alle


def _ausfuehrungen(
    aufrufe: list[Rundenaufruf], schritt: BeurteilteZeile, danach: BeurteilteZeile | None
) -> list[Ausfuehrung]:
    kennungen, spaetere = [aufruf.versuch.id for aufruf in aufrufe], []
    if danach and danach.zeile.zug == schritt.zeile.zug + 1 and not schritt.zeile.abgezweigt:
        spaetere = letzte_ergebnisse(danach.zeile.anfrage.koerper, kennungen)
    ergebnisse = ordne_zu(kennungen, eigene_ergebnisse(schritt.zeile), spaetere)
    return [
        Ausfuehrung(aufruf, ergebnis.text if ergebnis else None)
        for aufruf, ergebnis in zip(aufrufe, ergebnisse, strict=True)
    ]


def transkript(runde: Runde, schritte: Sequence[BeurteilteZeile]) -> Iterator[Wortwechsel]:
    bisher = Anfrageverlauf("", [], 0, 0)
    for index, schritt in enumerate(schritte):
        danach = schritte[index + 1] if index + 1 < len(schritte) else None
        aufrufe = [aufruf for aufruf in runde.aufrufe if aufruf.index == index]
        jetzt = _gespraech(schritt.zeile.anfrage)
        yield Wortwechsel(
            jetzt.auftakt if jetzt.auftakt != bisher.auftakt else None,
            _neue_fragen(schritt.zeile.anfrage, jetzt.fragen, bisher.fragen),
            schritt,
            _ausfuehrungen(aufrufe, schritt, danach),
        )
        bisher = jetzt
