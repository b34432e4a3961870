"""The steps and calls that a round's verdict rests on. Without evidence, none is named."""

from collections.abc import Iterator

from analyse.begriffe import UNAUFFAELLIG, ZERBROCHEN, Aufruf, Befund
from analyse.erwartung.aufrufpaare import paare_rest, trifft
from analyse.erwartung.matcher import passt
from analyse.erwartung.soll import Aufrufliste, Erwartet
from analyse.urteil.befund import Variantentreffer
from analyse.urteil.runde import BeurteilteRunde


def _zu_frueher(abgleich: Variantentreffer) -> int:
    """The call that came before one that it was to follow."""
    uebrige = iter(abgleich.ist)
    return next(
        abgleich.treffer[stelle]
        for stelle, erwartet in enumerate(abgleich.soll or ())
        if not any(trifft(erwartet, aufruf) for aufruf in uebrige)
    )


def entscheidender_schritt(runde: BeurteilteRunde) -> int | None:
    """Its index. A call or a word that is missing, or a log's outcome, has no step."""
    urteil, befund = runde.urteil, runde.urteil.befund
    if befund in (*UNAUFFAELLIG, Befund.UNFERTIG):
        return None
    if befund is Befund.ZU_LANG:
        antworten = [
            index
            for index, schritt in enumerate(runde.gueltige)
            if not schritt.agent and schritt.befund is not Befund.ANFRAGEFEHLER
        ]
        zuviel = antworten[runde.ziel.max_zuege :] if runde.ziel.max_zuege else []
        return zuviel[0] if zuviel else urteil.entscheidend
    eigene = (*ZERBROCHEN, Befund.KEINE_ANTWORT, runde.schritte[urteil.entscheidend].befund)
    if befund in eigene or any(aufruf.verboten for aufruf in runde.aufrufe):
        return urteil.entscheidend
    if befund is Befund.FALSCHE_REIHENFOLGE and runde.abgleich:
        return runde.gezaehlte[_zu_frueher(runde.abgleich)].index
    return None


def _gemeinter(soll: Aufrufliste, aufruf: Aufruf) -> Erwartet | None:
    """The expected call of its tool that it comes closest to, and of equals the first."""
    gleichnamige = tuple(erwartet for erwartet in soll if passt(erwartet.name, aufruf.name))
    return next((e for e, ist in paare_rest(gleichnamige, [aufruf], {}) if ist), None)


def vergebliche_aufrufe(runde: BeurteilteRunde) -> Iterator[int]:
    """The numbers of those that failed or were unreadable, and stand for one that is missing."""
    if not (abgleich := runde.abgleich) or runde.urteil.befund in UNAUFFAELLIG:
        return
    fehlende = {
        id(soll): soll
        for soll, ist in abgleich.rest()
        if soll and not (ist and passt(soll.name, ist.name))
    }
    # In doubt, an attempt belongs to a call that was made in the end.
    soll = (*(e for e in abgleich.soll or () if id(e) not in fehlende), *fehlende.values())
    for nummer, aufruf in enumerate(runde.aufrufe if fehlende else ()):
        misslungen = any(regel.option == "fehlschlag" for regel in aufruf.beiseite)
        if misslungen or aufruf.versuch.arguments is None:
            gemeinter = _gemeinter(soll, runde.regeln.ohne_ignorierte(aufruf.aufruf))
            yield from [nummer] if id(gemeinter) in fehlende else ()


def richtige_aufrufe(runde: BeurteilteRunde) -> list[int]:
    """The numbers of those that meet an expectation."""
    gezaehlte = [nummer for nummer, aufruf in enumerate(runde.aufrufe) if aufruf.zaehlt]
    if runde.abgleich:
        return sorted(gezaehlte[stelle] for stelle in runde.abgleich.treffer.values())
    return [
        n for n in gezaehlte if runde.schritte[runde.aufrufe[n].index].befund is Befund.GELUNGEN
    ]
