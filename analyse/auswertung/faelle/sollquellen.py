"""A run's cases, each with the rounds that are fit to become its expectation."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from msgspec import Struct

from analyse.begriffe import ZERBROCHEN, Aufruf, Befund, Fortgang, Hinweis
from analyse.geheimnisse import schwaerze, werte_hinter
from analyse.laeufe.lauf import Lauf
from analyse.laeufe.tabellen import hat
from analyse.protokoll.platzhalter import hat_platzhalter
from analyse.schnittstellen.lesen.anfrage import gespraech
from analyse.urteil.runde import BeurteilteRunde
from analyse.urteil.verhalten import ohne_erwartung

# By a call to these, pydantic-ai and smolagents hand over their result.
_SCHLUSSWERKZEUGE = ("final_result", "final_answer")
_UNFERTIG = "unfinished"


class Vorbild(Struct):
    """`name` is the id of the case that it has in the file already."""

    fall: str
    name: str | None
    hat_fall: bool
    stufe: str | None
    fragen: list[str] = []
    wortlaute: set[str] = set()  # of its questions, where masks have made them one case
    runden: list[list[Aufruf]] = []  # the calls of each that count or are free
    erste_antworten: list[list[Aufruf]] = []  # for a case that is judged by its one answer
    endet_im_aufruf: bool = False  # one of those rounds, where no plan says that it should
    ausgelassen: list[str] = []  # for each other round, why
    geheime: set[str] = set()  # credentials that its lines hold in clear


def _endet_offen(runde: BeurteilteRunde) -> bool:
    """A plan of steps, or the source of an import, may say that nothing was to follow."""
    letzter = runde.schritte[-1]
    geplant = runde.je_zug or letzter.zuege_soll or letzter.fortgang is Fortgang.BEENDET
    return not geplant and bool(letzter.versuche)


class _Gewohnheit:
    """Tells an application that stops at a call from a recording that stopped there."""

    def __init__(self, runden: list[BeurteilteRunde]) -> None:
        self._fortgesetzte = {
            aufruf.versuch.name
            for runde in runden
            for aufruf in runde.aufrufe
            if aufruf.index + 1 < len(runde.schritte)
        }
        self._enden = Counter(r.aufrufe[-1].versuch.name for r in runden if _endet_offen(r))

    def hoert_auf_bei(self, werkzeug: str) -> bool:
        if not self._fortgesetzte or werkzeug.startswith(_SCHLUSSWERKZEUGE):
            return True
        return werkzeug not in self._fortgesetzte and self._enden[werkzeug] > 1


def _hindernis(
    runde: BeurteilteRunde, frei: BeurteilteRunde, gewohnheit: _Gewohnheit
) -> str | None:
    """`frei` is the round without its expectation."""
    if (runde := runde).ohne_inhalt:
        return "without content"
    if frei.urteil.unfertig or len(runde.schritte) < (runde.schritte[0].zuege_soll or 0):
        return _UNFERTIG
    # A plan of steps may end in a lookup.
    am_aufruf = frei.urteil.befund is Befund.KEINE_ANTWORT and frei.offen
    if frei.urteil.befund is not Befund.GELUNGEN and not am_aufruf:
        verboten = frei.urteil.befund is Befund.AUFRUF_ZUVIEL
        return "with a forbidden call" if verboten else frei.urteil.befund
    # A repeat's later steps answer another history than its own.
    if frei.abzweig is not None and frei.offen:
        return _UNFERTIG
    if _endet_offen(runde):
        letzter = frei.aufrufe[-1]
        weiter = letzter.beiseite or not gewohnheit.hoert_auf_bei(letzter.versuch.name)
        return _UNFERTIG if weiter else None
    return None


def _fragen(lauf: Lauf, positionen: list[int]) -> Iterator[str]:
    """Step by step, since a request need not hold all messages so far."""
    for nummer, zeile in enumerate(lauf.quelle.zeilen(positionen)):
        bisher = gespraech(zeile.anfrage.koerper)
        if nummer:
            yield from bisher.fragen[len(bisher.fragen) - bisher.neue_fragen :]
        else:
            yield from bisher.fragen or filter(None, [zeile.anfrage.frage])
        # A simulated user's later messages differ in every round.
        if zeile.anfrage.aufgabe:
            return


def _ohne_wiederholte(runde: BeurteilteRunde) -> list[int]:
    """A step that was asked again after a broken answer brings the same message twice."""
    schritte = runde.schritte
    ganze = [
        p for p, s in zip(runde.positionen, schritte, strict=True) if s.befund not in ZERBROCHEN
    ]
    return ganze or runde.positionen[:1]


def _erste_antwort(
    lauf: Lauf, runde: BeurteilteRunde, frei: BeurteilteRunde
) -> Iterator[list[Aufruf]]:
    """Its calls, if it is fit to become a `soll`."""
    erster = frei.schritte[0]
    aufrufe = [aufruf for aufruf in frei.aufrufe if aufruf.index == 0]
    ganz = erster.befund not in ZERBROCHEN and erster.zug == frei.erster_zug
    erlaubt = not (frei.ohne_inhalt or any(aufruf.verboten for aufruf in aufrufe))
    if ganz and erlaubt and (aufrufe or lauf.beurteile_bei(runde.positionen[0]).worte.strip()):
        yield [aufruf.aufruf for aufruf in aufrufe]


def _geheime(lauf: Lauf, runde: BeurteilteRunde) -> set[str]:
    """Stored by another program, by an earlier version, or before a call showed what they are."""
    letzte = lauf.zeile_bei(runde.positionen[-1])
    werte = letzte.erwartung.felder() | {
        "anfrage": letzte.anfrage.werte(),
        "frage": letzte.anfrage.frage,
        "aufrufe": [aufruf.versuch.arguments for aufruf in runde.aufrufe],
    }
    geheime, zuletzt = schwaerze(werte).geheimnisse.werte, gespraech(letzte.anfrage.koerper).fragen
    for zeile in lauf.quelle.zeilen(runde.positionen) if hat_platzhalter(zuletzt) else ():
        for spaeter, frueher in zip(zuletzt, gespraech(zeile.anfrage.koerper).fragen, strict=False):
            geheime.update((werte_hinter(spaeter, frueher) or {}).values())
    return geheime


def _vorbild(
    lauf: Lauf, ganze: list[BeurteilteRunde], gewohnheit: _Gewohnheit, zweifelhafte: set[int]
) -> Vorbild:
    erste, optionen = lauf.zeile_bei(ganze[0].positionen[0]), lauf.optionen
    korrektur = optionen.korrekturen.get(erste.fall)
    name = korrektur.name if korrektur else None
    vorbild = Vorbild(erste.fall, name, bool(korrektur), erste.stufe)
    for runde in ganze:
        # What was read as words may be a call, and would be expected as none.
        if zweifelhafte.intersection(runde.positionen):
            vorbild.ausgelassen.append(Hinweis.UNBEKANNTES_FORMAT)
            continue
        frei = ohne_erwartung(runde)
        vorbild.geheime |= _geheime(lauf, runde)
        vorbild.erste_antworten += _erste_antwort(lauf, runde, frei)
        if hindernis := _hindernis(runde, frei, gewohnheit):
            vorbild.ausgelassen.append(hindernis)
            continue
        # Rounds with fewer messages than the case lists would count as unfinished.
        fragen = list(_fragen(lauf, _ohne_wiederholte(runde)))
        if not vorbild.runden or len(fragen) < len(vorbild.fragen):
            vorbild.fragen = fragen
        if optionen.regeln.maskiere:
            vorbild.wortlaute.add("\n".join(fragen))
        vorbild.endet_im_aufruf |= _endet_offen(runde)
        vorbild.runden.append([aufruf.aufruf for aufruf in frei.aufrufe if aufruf.gilt])
    return vorbild


def vorbilder_in(lauf: Lauf) -> list[Vorbild]:
    """In the order in which the run first met them."""
    alle = sorted(lauf.runden_zu(lauf.runden), key=lambda runde: min(runde.positionen))
    gewohnheit, nach_fall = _Gewohnheit(alle), defaultdict(list)
    for runde in alle:
        nach_fall[runde.fall].append(runde)
    zweifelhafte = set(lauf.antworten.filter(hat(Hinweis.UNBEKANNTES_FORMAT))["position"])
    return [_vorbild(lauf, ganze, gewohnheit, zweifelhafte) for ganze in nach_fall.values()]
