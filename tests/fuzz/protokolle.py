"""A file that is taken for a run."""

from contextlib import suppress

from analyse.fehler import Eingabefehler
from analyse.jsonwerte import schreibe
from analyse.laeufe.lader import Lader
from analyse.laeufe.spalten import Inhalte, Summen
from tests import drahtformate
from tests.fuzz.verformung import im_text
from tests.fuzz.ziel import Ziel, ablage
from tests.saetze import DATEN, WERKZEUGE, aufruf, satz, zeilen_von


def _befunde(laeufe):
    return [lauf.antworten["befund"].to_list() for lauf in laeufe]


def pruefe_lauf(quelle):
    """It loads, and its copy gets the same verdicts."""
    kopie = ablage("kopie")
    with suppress(Eingabefehler), Lader() as lader:
        lader.laeufe([str(quelle)], zusatz=Summen)
        vorher = lader.laeufe([str(quelle)], zusatz=Inhalte)
        lader.kopiere(str(quelle), kopie, True, 0)
        if not vorher[0].uebersprungen:
            assert _befunde(lader.laeufe([str(kopie)])) == _befunde(vorher)


def _pruefe(daten):
    (quelle := ablage("quelle")).write_bytes(daten)
    pruefe_lauf(quelle)


def _saat():
    koerper = drahtformate.chat(
        drahtformate.Skizze("a", "b", (("notiere", '{"status": "kunde"}'),))
    )
    anfrage = {
        "messages": [{"role": "user", "content": [{"text": "?"}]}],
        "tools": WERKZEUGE[:1],
        "max_tokens": 7,
    }
    matcher = {
        "$eins_von": [{"$regex": "a"}, {"$menge": [{"$ungefaehr": [1, 2]}]}, {"$text": "kunde"}]
    }
    saetze = [
        satz(antwort=koerper, anfrage=anfrage, lauf={"id": "a"}),
        satz(soll=[aufruf(status={"$optional": matcher})]),
        satz(dauer_s="6,42", RUNDE="1", aufrufe=[["f", "{}"]], werkzeuge=WERKZEUGE[:1]),
        [satz(), satz()],
    ]
    return map(schreibe, (*saetze, *zeilen_von(DATEN / "kursformat.jsonl")))


PROTOKOLLE = Ziel(_pruefe, _saat, im_text(), roh=0.5)
