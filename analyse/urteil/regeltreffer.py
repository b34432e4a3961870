"""What the rules met in one line, for the report on them. Only a round shows what failed."""

from collections.abc import Iterator

from msgspec import Struct

from analyse.begriffe import Befund
from analyse.erwartung.regeln import Regel, Regeln, passt_auf
from analyse.erwartung.rundenziel import lies_ziel
from analyse.erwartung.soll import lies_soll
from analyse.schnittstellen.lesen.anfrage import gespraech
from analyse.urteil.beurteilung import BeurteilteZeile


class Regeltreffer(Struct, frozen=True, array_like=True):
    """A rule for each call, argument or text: in what was said, and in what was expected."""

    ist: list[Regel]
    soll: list[Regel]


def _in_eingabe(beurteilt: BeurteilteZeile, regeln: Regeln) -> list[Regel]:
    """Every step repeats the prompt and the questions so far; each is counted where it is new."""
    zeile, anfrage = beurteilt.zeile, beurteilt.zeile.anfrage
    if not anfrage.koerper:
        return [] if zeile.zug else regeln.masken_in([anfrage.auftakt, anfrage.frage])
    verlauf = gespraech(anfrage.koerper)
    neue = [] if verlauf.zuege_seit_frage else verlauf.fragen[-1:]
    return regeln.masken_in(neue if zeile.zug else [verlauf.auftakt, verlauf.fragen])


def regeltreffer(beurteilt: BeurteilteZeile) -> Regeltreffer:
    erwartung, regeln = beurteilt.zeile.erwartung, beurteilt.optionen.regeln

    def in_aufruf(name: str, argumente: object, erwartet: bool) -> Iterator[Regel]:
        # It excuses nothing in a step's `soll`, but a lookup that meets one is owed an answer.
        if erwartung.soll is None or beurteilt.urteil.befund is Befund.GELUNGEN:
            yield from (Regel("frei", muster) for muster in passt_auf(name, regeln.frei))
        yield from regeln.treffer_in(name, argumente, erwartet)

    soll = lies_soll(erwartung.soll)
    if soll is None and beurteilt.ziel and not (beurteilt.zeile.zug or beurteilt.zeile.unter):
        soll = lies_ziel(beurteilt.ziel).soll
    erwartete = [erwartet for variante in soll or () for erwartet in variante.aufrufe or ()]
    gesagt = [r for a in beurteilt.urteil.ist for r in in_aufruf(a.name, a.arguments, False)]
    return Regeltreffer(
        gesagt + (_in_eingabe(beurteilt, regeln) if regeln.maskiere else []),
        [regel for e in erwartete for regel in in_aufruf(e.anzeige, e.arguments, True)],
    )
