"""What one round offers as an expectation, or why it offers none."""

from msgspec import Struct

from analyse.begriffe import ZERBROCHEN, Aufruf, Befund
from analyse.urteil.gewohnheit import Gewohnheit, offenes_ende
from analyse.urteil.runde import BeurteilteRunde
from analyse.urteil.rundenaufrufe import Rundenaufruf

_UNFERTIG, _OHNE_INHALT, _VERBOTEN = "unfinished", "without content", "with a forbidden call"
GESCHEITERT, OHNE_ERFOLG = "with a failed call", "without success by their log"


class Beispiel(Struct, frozen=True):
    """With a `hindernis`, it has calls only if those may be accepted on request."""

    aufrufe: list[Aufruf] = []
    hindernis: str | None = None
    gescheiterte: list[str] = []  # the tools of the failed calls that `aufrufe` lacks
    endet_im_aufruf: bool = False  # where no plan says that it should

    def ohne_erfolg(self) -> "Beispiel":
        return self if self.hindernis else Beispiel(self.aufrufe, OHNE_ERFOLG)


def _hindernis(frei: BeurteilteRunde, ende: str | None, gewohnheit: Gewohnheit) -> str | None:
    if frei.ohne_inhalt:
        return _OHNE_INHALT
    if frei.urteil.befund is Befund.UNFERTIG or len(frei.eigene) < (frei.eigene[0].zuege_soll or 0):
        return _UNFERTIG
    # A plan of steps may end in a lookup.
    am_aufruf = frei.urteil.befund is Befund.KEINE_ANTWORT and frei.offen
    if frei.urteil.befund is not Befund.GELUNGEN and not am_aufruf:
        return _VERBOTEN if frei.urteil.befund is Befund.AUFRUF_ZUVIEL else frei.urteil.befund
    # A repeat's later steps answer another history than its own.
    if frei.abzweig is not None and frei.offen:
        return _UNFERTIG
    if ende and (frei.aufrufe[-1].beiseite or not gewohnheit.hoert_auf_bei(ende)):
        return _UNFERTIG
    return None


def _ist_gescheitert(aufruf: Rundenaufruf) -> bool:
    ergebnis = aufruf.versuch.ergebnis
    return bool(ergebnis and ergebnis.ist_fehlschlag)


def ganze_runde(runde: BeurteilteRunde, frei: BeurteilteRunde, gewohnheit: Gewohnheit) -> Beispiel:
    """For a `soll_gesamt`. `frei` is the round without its expectation."""
    if hindernis := _hindernis(frei, ende := offenes_ende(runde), gewohnheit):
        return Beispiel(hindernis=hindernis)
    gescheiterte = [a for a in frei.aufrufe if _ist_gescheitert(a) and not a.verworfen]
    heile = [a.aufruf for a in frei.aufrufe if a.gilt and not _ist_gescheitert(a)]
    # Without them, the round would fail its own case, or that would take no call for right.
    if any(aufruf.zaehlt for aufruf in gescheiterte) or (gescheiterte and not heile):
        return Beispiel([aufruf.aufruf for aufruf in frei.aufrufe if aufruf.gilt], GESCHEITERT)
    return Beispiel(heile, None, [aufruf.versuch.name for aufruf in gescheiterte], bool(ende))


def erste_antwort(frei: BeurteilteRunde) -> Beispiel:
    """For a `soll`."""
    erster = frei.eigene[0]
    aufrufe = [aufruf for aufruf in frei.aufrufe if frei.schritte[aufruf.index] is erster]
    hindernisse: dict[str, bool] = {
        _OHNE_INHALT: frei.ohne_inhalt,
        _UNFERTIG: erster.zug != frei.erster_zug,
        _VERBOTEN: any(aufruf.verboten for aufruf in aufrufe),
        erster.befund: erster.befund in ZERBROCHEN,
        Befund.KEINE_ANTWORT: not (aufrufe or (erster.worte or "").strip()),
    }
    if hindernis := next(filter(hindernisse.get, hindernisse), None):
        return Beispiel(hindernis=hindernis)
    gescheitert = any(map(_ist_gescheitert, aufrufe))
    return Beispiel([aufruf.aufruf for aufruf in aufrufe], GESCHEITERT if gescheitert else None)
