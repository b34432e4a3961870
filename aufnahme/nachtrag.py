"""A credential that only a later step shows to be one goes from the lines before that step too."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import islice

from msgspec import Struct

from analyse.fehler import Zeilenfehler
from analyse.geheimnisse import Geheimnisse, Schwaerzung, ohne_testdaten
from analyse.jsonwerte import lade
from analyse.protokoll.fallkennung import fallkennung
from analyse.protokoll.format import anfragefelder, rohe_felder, zeilentext
from analyse.schnittstellen.lesen.anfrage import gespraech
from aufnahme.beobachtung import KENNFELDER

NICHT_BEREINIGT = "a credential could not be removed from earlier lines of the recording"
# Given the stored lines, those that must change, each with its new text.
Bereinigung = Callable[[Iterable[bytes]], dict[bytes, bytes]]
# They can be derived again, and so make room for the mark.
_ENTBEHRLICH = ("treffer", "schritte_soll", "schritte_ist", "gelungen", "hinweise")


def mit_vermerk(zeile: bytes) -> bytes:
    felder = {name: wert for name, wert in rohe_felder(zeile).items() if name not in _ENTBEHRLICH}
    return zeilentext(felder | {"verloren": True})


def summe(zeile: bytes) -> int:
    """The same once the line has got the mark of a loss."""
    with suppress(Zeilenfehler):
        zeile = mit_vermerk(zeile)
    return hash(zeile)


def nachgeschwaerzt(text: bytes, geheimnisse: Geheimnisse) -> bytes:
    if not geheimnisse.suche.ahnt(text.decode()):
        return text
    werte = lade(text)
    inhalt = {name: wert for name, wert in werte.items() if name not in KENNFELDER}
    neuer = Schwaerzung(inhalt, geheimnisse.nur(ohne_testdaten(geheimnisse.werte, werte))).felder()
    return text if neuer == inhalt else zeilentext(werte | neuer)


def _kennung(anfrage: object) -> str:
    return fallkennung(gespraech(anfragefelder(anfrage)).fragen)


class Gespraechszeilen(Struct):
    """Those of an application's conversation, by their hashes, so that they take no memory."""

    summen: set[int] = set()
    umbenannt: dict[str, str] = {}  # a derived id is a hash, against which guesses could be tried

    def bereinige(self, geheimnisse: Geheimnisse, zeilen: Iterable[bytes]) -> dict[bytes, bytes]:
        eigene = islice((z for z in zeilen if summe(z) in self.summen), len(self.summen))
        neue = {text: nachgeschwaerzt(text, geheimnisse) for text in eigene}
        for alt, neu in ((lade(a), lade(n)) for a, n in neue.items() if a is not n):
            if alt["fall"] == _kennung(alt.get("anfrage")) != _kennung(neu.get("anfrage")):
                kennung = _kennung(neu["anfrage"])
                fruehere = [f for f, bisher in self.umbenannt.items() if bisher == alt["fall"]]
                self.umbenannt |= dict.fromkeys([alt["fall"], *fruehere], kennung)
        for bisher, kennung in self.umbenannt.items():
            neue = {a: n.replace(bisher.encode(), kennung.encode()) for a, n in neue.items()}
        self.summen = set(map(summe, neue.values()))
        return {alt: neu for alt, neu in neue.items() if alt != neu}
